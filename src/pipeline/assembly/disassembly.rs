//! Reads what `llvm-objdump -d` prints for AMDGPU, where each instruction's comment has its address and its encoding.

use super::code::{Code, Line, lines, lines_with, split_comment};

/// Such as `0000000000001800 <matmul>:`.
fn symbol(line: &str) -> Option<&str> {
    let (address, name) = line.trim_ascii().strip_suffix(">:")?.split_once('<')?;
    let is_address = address
        .trim_ascii_end()
        .bytes()
        .all(|digit| digit.is_ascii_hexdigit());
    if is_address { Some(name) } else { None }
}

/// `--symbolize-operands` makes these.
fn is_block(name: &str) -> bool {
    let number = name.strip_prefix('L').unwrap_or_default();
    number.parse::<u32>().is_ok() || name.starts_with(".L") || name.starts_with("BB")
}

const SECTION_HEADING: &str = "Disassembly of section ";

/// Those in sections of code, each with the offset of its first line.
pub fn symbols(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let sections = Vec::from_iter(lines_with(text, SECTION_HEADING));
    let is_in_code = move |start: usize| {
        let earlier = &sections[..sections.partition_point(|section| section.0 < start)];
        earlier
            .last()
            .is_none_or(|(_, heading)| heading.contains(" .text"))
    };
    let all = lines_with(text, ">:").filter_map(|(start, line)| Some((start, symbol(line)?)));
    all.filter(move |&(start, name)| !is_block(name) && is_in_code(start))
}

/// `text` starts at the function's symbol. It goes on through symbols that it jumps to, which are labels.
pub fn function<'a>(text: &'a str, name: &'a str) -> (Code<'a>, usize) {
    let mut code = Code {
        name,
        ..Code::default()
    };
    let mut addresses = Vec::new();
    let mut jumps = Vec::new();
    let mut furthest_target = 0;
    let mut far_target = FarTarget::default();
    let mut pending_symbol = None;
    let mut end = text.len();
    for (number, (start, line)) in (0..).zip(lines(text)).skip(1) {
        if let Some(name) = symbol(line) {
            pending_symbol.get_or_insert((start, name));
            continue;
        }
        if line.starts_with(SECTION_HEADING) || line.contains("file format") {
            end = start;
            break;
        }
        let (words, comment) = split_comment(line);
        let Some((address, encoding)) = placement(comment) else {
            continue;
        };
        if !words.starts_with(|first: char| first.is_ascii_lowercase()) {
            code.has_unknown_words |= !has_ended(&code.lines);
            continue;
        }
        let mut inst = Line::of(words, "", number);
        if let Some((symbol_start, label)) = pending_symbol.take() {
            if !is_block(label) && address > furthest_target && has_ended(&code.lines) {
                end = symbol_start;
                break;
            }
            inst.label = label;
        }
        let target = if inst.is_branch() {
            // The low half counts words from the next instruction.
            address.checked_add_signed(4 + 4 * i64::from(encoding as i16))
        } else {
            far_target.follow(&inst, address)
        };
        if let Some(target) = target {
            jumps.push((code.lines.len(), target));
            if inst.is_branch() {
                furthest_target = furthest_target.max(target);
            }
        }
        addresses.push((address, comment));
        code.lines.push(inst);
    }

    for (from, target) in jumps {
        if let Ok(place) = addresses.binary_search_by_key(&target, |&(address, _)| address) {
            code.jumps.push((from, place));
            if code.lines[place].label.is_empty() {
                let written = addresses[place]
                    .1
                    .split([' ', ':'])
                    .nth(1)
                    .unwrap_or_default();
                code.lines[place].label = written.trim_start_matches('0');
            }
        }
    }
    code.resources.is_kernel = code.lines.iter().any(|line| line.mnemonic == "s_endpgm");
    code.is_cut_off = end == text.len() && !has_ended(&code.lines);
    (code, end)
}

/// Functions are padded after their last instruction.
fn has_ended(lines: &[Line]) -> bool {
    let is_padding = |line: &&Line| {
        matches!(line.mnemonic, "s_nop" | "s_code_end") || line.operands == "v0, s0, v0, vcc"
    };
    let last = lines.iter().rev().find(|line| !is_padding(line));
    last.is_some_and(|line| line.never_falls_through() || line.mnemonic == "s_trap")
}

/// The address and the first word, from `// 000000001800: C0060080 00000000`.
fn placement(comment: &str) -> Option<(u64, u64)> {
    let (address, encoding) = comment.strip_prefix("// ")?.split_once(": ")?;
    Some((hexadecimal(address)?, hexadecimal(encoding.get(..8)?)?))
}

fn hexadecimal(digits: &str) -> Option<u64> {
    u64::from_str_radix(digits, 16).ok()
}

/// A long branch takes the program counter, adds a distance, and jumps there.
#[derive(Default)]
struct FarTarget {
    counter: Option<u64>,
    target: Option<u64>,
}

impl FarTarget {
    fn follow(&mut self, inst: &Line, address: u64) -> Option<u64> {
        match inst.mnemonic {
            "s_getpc_b64" => self.counter = address.checked_add(4),
            "s_add_u32" | "s_add_co_u32" if self.counter.is_some() => {
                let distance = inst.operands.rsplit("0x").next().and_then(hexadecimal)?;
                self.target = self
                    .counter
                    .take()?
                    .checked_add_signed((distance as i32).into());
            }
            "s_swappc_b64" => self.target = None,
            "s_setpc_b64" => return self.target.take(),
            _ => {}
        }
        None
    }
}
