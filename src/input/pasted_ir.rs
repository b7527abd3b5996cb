//! Finds the whole modules of LLVM IR in a paste, and takes off what was written around and beside them.

use super::lines::past_margin;
use super::pattern;
use regex_lite::{Captures, Regex};
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// Quote marks, line numbers and the like, before one line.
const MOST_MARGINS: usize = 4;

pub struct PastedIr {
    /// Of its first function, in the paste.
    pub line: usize,
    pub text: String,
}

/// A function, a declaration or the like, whose last line has not come yet.
struct Entity {
    /// IR has labels that look like line numbers, so a line loses no more margins than the first had.
    margins: usize,
    is_function: bool,
    depth: i32,
}

#[derive(Default)]
struct Reader {
    found: Vec<PastedIr>,
    text: String,
    first_function: Option<usize>,
    /// Lines are left out, or it is only what a pass printed of a module.
    is_partial: bool,
    open: Option<Entity>,
}

pub fn modules(text: &str) -> Vec<PastedIr> {
    let mut reader = Reader::default();
    if text.contains("define ") {
        for (number, line) in (1..).zip(text.lines()) {
            reader.read(number, line.trim());
        }
        reader.end_module();
    }
    reader.found
}

impl Reader {
    fn read(&mut self, number: usize, line: &str) {
        let margins = match &self.open {
            Some(entity) => entity.margins,
            None => MOST_MARGINS,
        };
        let (bare, margins) = without_margins(line, margins);
        if bare.starts_with("```") || bare.starts_with("~~~") {
            return self.end_module();
        }
        let is_removed = line.starts_with('-') && self.open.is_some();
        let code = without_note(bare);
        if self.open.is_none() {
            if bare.contains("*** IR Dump") {
                self.end_module();
                self.is_partial = true;
                return;
            } else if code.is_empty() {
                return;
            } else if !starts_entity(code) {
                return self.end_module();
            }
            let is_function = code.starts_with("define ");
            if is_function {
                self.first_function.get_or_insert(number);
            }
            self.open = Some(Entity {
                margins,
                is_function,
                depth: 0,
            });
        }
        if !is_removed {
            self.add(code);
        }
    }

    fn add(&mut self, code: &str) {
        self.is_partial |= matches!(code, "..." | "…" | "[...]");
        self.text.extend([code, "\n"]);
        let Some(entity) = &mut self.open else {
            return;
        };
        for unquoted in code.split('"').step_by(2) {
            entity.depth += unquoted.matches(['{', '(', '[']).count() as i32;
            entity.depth -= unquoted.matches(['}', ')', ']']).count() as i32;
        }
        if entity.depth <= 0 && (!entity.is_function || code.ends_with('}')) {
            self.open = None;
        }
    }

    fn end_module(&mut self) {
        let text = std::mem::take(&mut self.text);
        let ends_block = |word| matches!(word, "ret" | "br" | "unreachable");
        let is_whole =
            self.open.is_none() && !self.is_partial && text.split_whitespace().any(ends_block);
        if let Some(line) = self.first_function.filter(|_| is_whole) {
            let text = without_dangling_metadata(&text);
            self.found.push(PastedIr { line, text });
        }
        self.first_function = None;
        self.is_partial = false;
        self.open = None;
    }
}

/// With how many it had.
fn without_margins(mut line: &str, most: usize) -> (&str, usize) {
    for count in 0..most {
        match line.strip_prefix('+').or_else(|| past_margin(line)) {
            Some(rest) => line = rest.trim_start(),
            None => return (line, count),
        }
    }
    (line, most)
}

fn starts_entity(code: &str) -> bool {
    let keywords = [
        "target triple",
        "target datalayout",
        "source_filename",
        "module asm",
        "attributes #",
    ];
    let is_function = code.starts_with("define ") || code.starts_with("declare ");
    let value = code.split_once(" = ").map(|(_, value)| value);
    match code.chars().next() {
        Some('@' | '!') => value.is_some(),
        Some('%') => value.is_some_and(|value| value.starts_with("type ")),
        Some('$') => value.is_some_and(|value| value.starts_with("comdat ")),
        _ if is_function => code.contains('@') && code.contains('('),
        _ => keywords.iter().any(|keyword| code.starts_with(keyword)),
    }
}

/// Drops a comment, or a remark that someone wrote beside the line.
fn without_note(line: &str) -> &str {
    let marks = [
        ";", "//", "<<", "<-", "<=", "←", "^^", "^~", "# ", "</code>", "</pre>",
    ];
    let mut is_quoted = false;
    for (at, next) in line.char_indices() {
        is_quoted ^= next == '"';
        if !is_quoted && marks.iter().any(|mark| line[at..].starts_with(mark)) {
            return line[..at].trim_end();
        }
    }
    if line == "^" { "" } else { line }
}

/// People paste a function without the metadata at the end of its module, and llc refuses the loose ends.
fn without_dangling_metadata(ir: &str) -> String {
    static ATTACHMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r",? ![a-zA-Z][\w.]* (!\d+)"));
    let definitions = ir.lines().filter_map(|line| line.split_once(" = "));
    let defined: FxHashSet<_> = definitions.map(|(name, _)| name).collect();
    let keep_if_defined = |found: &Captures| match defined.contains(&found[1]) {
        true => found[0].to_owned(),
        false => String::new(),
    };
    ATTACHMENT.replace_all(ir, keep_if_defined).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str = "define void @f() {\nbr label %1\n1:\nret void\n}\n";

    fn texts(paste: &str) -> Vec<String> {
        modules(paste).into_iter().map(|ir| ir.text).collect()
    }

    #[test]
    fn margins_and_notes_come_off_and_a_numbered_label_stays() {
        let dressed = |dress: &dyn Fn(usize, &str) -> String| -> String {
            let lines = PLAIN.lines().enumerate();
            lines.map(|(at, line)| dress(at, line) + "\n").collect()
        };
        let pastes = [
            format!("I define it so:\n{PLAIN}It crashes.\n"),
            dressed(&|_, line| format!("> > {line}")),
            dressed(&|_, line| format!("+{line}")),
            dressed(&|at, line| format!("{at}: {line}")),
            dressed(&|_, line| format!("    {line}  <<< here")),
            PLAIN.replace("%1", "%1, !llvm.loop !4 // why?"),
        ];
        for paste in pastes {
            assert_eq!(texts(&paste), [PLAIN], "{paste}");
        }
    }

    #[test]
    fn a_function_with_lines_left_out_is_no_module() {
        assert!(texts(&PLAIN.replace("1:", "...")).is_empty());
        assert!(texts(&PLAIN.replace('}', "```")).is_empty());
        assert!(texts(&format!("; *** IR Dump After SROAPass on f ***\n{PLAIN}")).is_empty());
    }
}
