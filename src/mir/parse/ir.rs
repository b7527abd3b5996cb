//! The little that a machine pass needs from the IR module: the triple, conventions and attributes.

use super::tokens::{Cursor, digits, identifier, lines, quoted};
use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::take_till;
use nom::character::complete::{char, space0};
use nom::combinator::opt;
use nom::sequence::preceded;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct IrModule<'a> {
    pub triple: Option<&'a str>,
    /// For each function, the text before its name, and the rest of the module after it.
    definitions: FxHashMap<String, (&'a str, &'a str)>,
    attribute_groups: FxHashMap<&'a str, &'a str>,
    /// The metadata nodes that start with a number, each with its text from that number on.
    number_nodes: FxHashMap<&'a str, &'a str>,
}

#[derive(Default)]
pub struct Definition {
    pub convention: String,
    pub attributes: Vec<(String, String)>,
    pub parameters: Option<String>,
    pub work_group_size: Option<[u32; 3]>,
}

impl<'a> IrModule<'a> {
    pub fn read(text: &'a str) -> IrModule<'a> {
        let mut module = IrModule::default();
        let onwards = |piece: &str| &text[nom::Offset::offset(text, piece)..];
        for line in lines(text).map(str::trim_ascii_start) {
            if let Some((before, name)) = line
                .strip_prefix("define ")
                .and_then(|rest| rest.split_once('@'))
            {
                if let Ok((after, name)) = alt((quoted, identifier)).parse(name) {
                    module
                        .definitions
                        .insert(unquote(name), (before, onwards(after)));
                }
            } else if let Some((group, body)) = line
                .strip_prefix("attributes ")
                .and_then(|rest| rest.split_once('='))
            {
                module.attribute_groups.insert(group.trim(), onwards(body));
            } else if line.starts_with("target triple") {
                module.triple = line.split('"').nth(1);
            } else if line.starts_with('!')
                && let Ok((node, _)) = digits(&line[1..])
                && let Some(numbers) = node.strip_prefix(" = !{i32 ")
            {
                let name = &line[..line.len() - node.len()];
                module.number_nodes.insert(name, numbers);
            }
        }
        module
    }

    /// The numbers of the functions that have no names, in order.
    pub fn unnamed_functions(&self) -> Vec<u32> {
        let mut numbers: Vec<_> = self
            .definitions
            .keys()
            .filter_map(|name| name.parse().ok())
            .collect();
        numbers.sort();
        numbers
    }

    pub fn defines(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    pub fn definition(&self, name: &str) -> Definition {
        let Some((before, after)) = self.definitions.get(name) else {
            return Definition::default();
        };
        let convention = before
            .split_whitespace()
            .find(|word| word.starts_with("amdgpu_") || word.ends_with("cc"));
        let after = &statement_up_to('{', after);
        let mut attributes = Vec::new();
        for word in after.split_whitespace() {
            if let Some(group) = self.attribute_groups.get(word) {
                attributes.extend(string_attributes(&statement_up_to('}', group)));
            }
        }
        attributes.extend(string_attributes(after));
        Definition {
            convention: convention.unwrap_or_default().to_owned(),
            attributes,
            parameters: parameter_list(after).map(str::to_owned),
            work_group_size: self.work_group_size(after),
        }
    }

    fn work_group_size(&self, definition: &str) -> Option<[u32; 3]> {
        let (_, rest) = definition.split_once("!reqd_work_group_size ")?;
        let numbers = self.number_nodes.get(rest.split_whitespace().next()?)?;
        let mut numbers = numbers.split([',', '}']);
        let mut next = || numbers.next()?.trim_start_matches(" i32 ").parse().ok();
        Some([next()?, next()?, next()?])
    }
}

/// The text before a mark that is outside strings and parentheses, on one line and without its comments.
fn statement_up_to(mark: char, text: &str) -> String {
    let mut statement = String::new();
    let mut depth = 0;
    for (number, line) in text.lines().enumerate() {
        // A fragment may lack the mark.
        if number > 0
            && ["define ", "declare ", "attributes "]
                .iter()
                .any(|start| line.trim_start().starts_with(start))
        {
            break;
        }
        let mut is_in_string = false;
        for next in line.chars() {
            match next {
                '"' => is_in_string = !is_in_string,
                _ if is_in_string => {}
                ';' => break,
                '(' => depth += 1,
                ')' => depth -= 1,
                _ if next == mark && depth <= 0 => return statement,
                _ => {}
            }
            statement.push(next);
        }
        statement.push(' ');
    }
    statement
}

fn parameter_list(after_name: &str) -> Option<&str> {
    let list = after_name.trim_start().strip_prefix('(')?;
    let mut depth = 1;
    let end = list.find(|next| {
        depth += i32::from(next == '(') - i32::from(next == ')');
        depth == 0
    })?;
    Some(&list[..end])
}

/// Every `"key"` and `"key"="value"` in the text.
fn string_attributes(text: &str) -> impl Iterator<Item = (String, String)> {
    let mut cursor = Cursor(text);
    let attribute = || {
        preceded(
            take_till(|next| next == '"'),
            (quoted, opt(preceded((space0, char('='), space0), quoted))),
        )
    };
    std::iter::from_fn(move || cursor.accept(attribute()))
        .map(|(key, value)| (unquote(key), unquote(value.unwrap_or_default())))
}

/// Drops the quotes of an IR string, and decodes its `\XX` escapes.
fn unquote(text: &str) -> String {
    let mut pieces = text.trim_matches('"').split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece
            .get(..2)
            .and_then(|digits| u8::from_str_radix(digits, 16).ok())
        {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece.bytes().skip(2))),
            None => bytes.extend(piece.bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
