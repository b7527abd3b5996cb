//! Which memory accesses the IR marks as floating point. AArch64's `regbankselect` asks this of each load.
//!
//! Pointers have no pointee type, so LLVM takes a global's declared type, or that of one load or store
//! through the same pointer: the first in its use list.

use super::tokens::{identifier, opaque, quoted};
use crate::mir::{Function, InstId};
use nom::Parser;
use nom::branch::alt;
use rustc_hash::{FxHashMap, FxHashSet};

/// Real types nest far less. It stops a type that contains itself.
const DEEPEST_STRUCT: usize = 64;

#[derive(Default)]
pub struct IrTypes<'a> {
    /// The text after `=` of each global and each named type, by the name with its sigil.
    declarations: FxHashMap<&'a str, &'a str>,
    bodies: FxHashMap<&'a str, Vec<&'a str>>,
}

impl<'a> IrTypes<'a> {
    pub fn read(module: &'a str) -> IrTypes<'a> {
        let mut types = IrTypes::default();
        let mut lines = module.lines().map(str::trim_ascii);
        while let Some(line) = lines.next() {
            if let Some((_, rest)) = line
                .strip_prefix("define ")
                .and_then(|rest| rest.split_once('@'))
            {
                let body = if line.ends_with('}') {
                    Vec::new()
                } else {
                    lines.by_ref().take_while(|line| *line != "}").collect()
                };
                types
                    .bodies
                    .extend(name_at(rest).map(|name| (name.trim_matches('"'), body)));
            } else if let Some(declaration) = line.split_once(" = ") {
                types.declarations.extend([declaration]);
            }
        }
        types
    }

    pub fn float_accesses(&self, function: &Function) -> FxHashSet<InstId> {
        let pointers = self
            .bodies
            .get(function.name.as_str())
            .map(|body| pointees(body))
            .unwrap_or_default();
        let is_float_access = |&inst: &InstId| {
            let memory = function.text(function[inst].memory);
            let Some((_, address)) = memory.split_once(" from ") else {
                return false;
            };
            let pointee = match address.strip_prefix("%ir.") {
                Some(local) => name_at(local).and_then(|name| pointers.get(name).copied()),
                None => self.first_element_of_global(address),
            };
            pointee.is_some_and(is_float)
        };
        function.insts().filter(is_float_access).collect()
    }

    /// Goes into any number of structs, and then into one array.
    fn first_element_of_global(&self, address: &str) -> Option<&'a str> {
        let name = &address[..1 + name_at(address.strip_prefix('@')?)?.len()];
        let declaration = self.declarations.get(name)?;
        let after_keyword = |word: &str| Some(declaration.find(word)? + word.len());
        let mut text = &declaration[["global ", "constant ", "alias "]
            .into_iter()
            .filter_map(after_keyword)
            .min()?..];
        for _ in 0..DEEPEST_STRUCT {
            text = match (
                text.strip_prefix('%'),
                text.trim_start_matches('<').strip_prefix('{'),
            ) {
                (Some(named), _) => self
                    .declarations
                    .get(&text[..1 + name_at(named)?.len()])?
                    .strip_prefix("type ")?,
                (_, Some(fields)) => fields.trim_ascii_start(),
                _ if text.starts_with('[') => return Some(text.split_once(" x ")?.1),
                _ => return Some(text),
            };
        }
        None
    }
}

fn name_at(text: &str) -> Option<&str> {
    alt((quoted, identifier))
        .parse(text)
        .ok()
        .map(|(_, name)| name)
}

/// For each local pointer, the type of the access that heads its use list.
///
/// Reading IR puts each new use in front. Uses above the definition are resolved later, which reverses them.
fn pointees<'a>(body: &[&'a str]) -> FxHashMap<&'a str, &'a str> {
    let result = |line: &'a str| name_at(line.strip_prefix('%')?);
    let defined_at: FxHashMap<_, _> = body
        .iter()
        .enumerate()
        .filter_map(|(at, line)| Some((result(line)?, at)))
        .collect();
    let mut pointees = FxHashMap::default();
    for (at, (pointer, accessed)) in body
        .iter()
        .enumerate()
        .filter_map(|(at, line)| Some((at, access(line)?)))
    {
        if defined_at
            .get(pointer)
            .is_none_or(|&definition| definition < at)
            || !pointees.contains_key(pointer)
        {
            pointees.insert(pointer, accessed);
        }
    }
    pointees
}

/// The pointer of a load or store, and text that starts with the type accessed.
fn access(line: &str) -> Option<(&str, &str)> {
    let rest = line
        .strip_prefix("store ")
        .or_else(|| Some(line.split_once(" = load ")?.1))?;
    let accessed = rest
        .trim_start_matches("atomic ")
        .trim_start_matches("volatile ");
    let mut depth = 0;
    let comma = accessed.find(|next| {
        depth += i32::from("([{<".contains(next)) - i32::from(")]}>".contains(next));
        next == ',' && depth == 0
    })?;
    let (_, address) = opaque(b',')(&accessed[comma + 1..]).ok()?;
    Some((name_at(address.rsplit_once(" %")?.1)?, accessed))
}

/// Whether the text starts with a floating-point type, or a vector of one.
fn is_float(text: &str) -> bool {
    let lane = text
        .strip_prefix('<')
        .and_then(|vector| vector.trim_start_matches("vscale x ").split_once(" x "));
    let lane = lane
        .filter(|(count, _)| count.parse::<u32>().is_ok())
        .map_or(text, |(_, lane)| lane);
    identifier(lane).is_ok_and(|(rest, name)| {
        [
            "half",
            "bfloat",
            "float",
            "double",
            "fp128",
            "x86_fp80",
            "ppc_fp128",
        ]
        .contains(&name)
            && !rest.trim_start_matches('>').starts_with('*')
    })
}
