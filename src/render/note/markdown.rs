//! Writes Markdown in which a reporter's text cannot become markup, a link or a mention.

use crate::analysis::readable_name;
use crate::input::{other_passes, printable};

const LONGEST_SPAN: usize = 240;

#[derive(Default)]
pub struct Note(pub String);

impl Note {
    /// The argument is Markdown already.
    pub fn paragraph(&mut self, markdown: &str) {
        self.0.extend([markdown, "\n\n"]);
    }

    /// Nothing at all if the section is empty.
    pub fn section(&mut self, function: &str, section: Note) {
        if !section.0.is_empty() {
            self.paragraph(&format!("#### In {function}"));
            self.0 += &section.0;
        }
    }

    /// Each row starts with its name. A column whose filled cells are all alike is left out, and so is a table of none.
    pub fn table(&mut self, heading: &str, columns: &[&str], rows: &[Vec<String>]) {
        let differs = |&column: &usize| {
            let mut filled = rows
                .iter()
                .map(|row| &row[column])
                .filter(|cell| !cell.is_empty());
            filled
                .next()
                .is_some_and(|first| filled.any(|cell| cell != first))
        };
        let kept: Vec<_> = (0..columns.len()).filter(differs).collect();
        if kept.len() < 2 {
            return;
        }
        let line = |cell: &dyn Fn(usize) -> String| {
            let cells: Vec<_> = kept.iter().map(|&column| cell(column)).collect();
            format!("| {} |", cells.join(" | "))
        };
        let mut lines = vec![
            line(&|column| columns[column].to_owned()),
            line(&|_| "---".to_owned()),
        ];
        for row in rows {
            lines.push(line(&|column| row[column].replace('|', "\\|")));
        }
        self.paragraph(&format!("**{heading}**"));
        self.paragraph(&lines.join("\n"));
    }

    /// Nothing at all if there are no items. Past `most`, they are only counted.
    pub fn list(&mut self, heading: &str, items: impl IntoIterator<Item = String>, most: usize) {
        let mut items = items.into_iter();
        let shown: String = items
            .by_ref()
            .take(most)
            .map(|item| format!("- {item}\n"))
            .collect();
        let rest = match items.count() {
            0 => String::new(),
            count => format!("- and {count} more\n"),
        };
        if !shown.is_empty() {
            self.0
                .push_str(&format!("**{heading}**\n\n{shown}{rest}\n"));
        }
    }
}

fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ").trim().to_owned()
}

pub fn code(text: &str) -> String {
    let mut line = one_line(text);
    if let Some((end, _)) = line.char_indices().nth(LONGEST_SPAN) {
        line.replace_range(end.., "…");
    }
    whole_code(&line)
}

/// For a command, which is no use cut short.
pub fn whole_code(line: &str) -> String {
    let longest_run = line
        .split(|next| next != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let ticks = "`".repeat(longest_run + 1);
    let pad = if longest_run > 0 || line.is_empty() {
        " "
    } else {
        ""
    };
    format!("{ticks}{pad}{line}{pad}{ticks}")
}

/// A sentence of mirstep's own that may name things from the input. Whatever is not a plain word becomes code.
pub fn prose(sentence: &str) -> String {
    // The sentence's own quotations stay whole, unless a backtick from the input leaves one open.
    if !sentence.matches('`').count().is_multiple_of(2) {
        return words(sentence);
    }
    let mut markdown = String::new();
    for (place, part) in sentence.split('`').enumerate() {
        let is_quoted = place % 2 == 1;
        let written = if is_quoted {
            whole_code(&one_line(part))
        } else {
            words(part)
        };
        let is_apart = !is_quoted && part.starts_with(char::is_whitespace);
        // Two spans that touch would run together.
        if is_apart || markdown.ends_with('`') && written.starts_with('`') {
            markdown.push(' ');
        }
        markdown += &written;
        if !is_quoted && !written.is_empty() && part.ends_with(char::is_whitespace) {
            markdown.push(' ');
        }
    }
    markdown.trim().to_owned()
}

fn words(sentence: &str) -> String {
    let word = |word: &str| {
        let start = word.len() - word.trim_start_matches('(').len();
        let mut core = word[start..].trim_end_matches([',', '.', ';', ':', ')', '?']);
        // A call keeps its own parentheses.
        while core.matches('(').count() > core.matches(')').count()
            && word[start + core.len()..].starts_with(')')
        {
            core = &word[start..=start + core.len()];
        }
        let is_version = core
            .chars()
            .all(|next| next.is_ascii_digit() || next == '.');
        let is_plain = is_version
            || core
                .chars()
                .all(|next| next.is_alphanumeric() || "-'\"→−·=+".contains(next))
                && !core.starts_with("--");
        if is_plain {
            word.to_owned()
        } else {
            format!(
                "{}{}{}",
                &word[..start],
                code(core),
                &word[start + core.len()..]
            )
        }
    };
    sentence
        .split_whitespace()
        .map(word)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Such as "`%2`, `%3` and 6 more".
pub fn names(all: &[impl AsRef<str>], most: usize) -> String {
    let shown = all
        .iter()
        .take(most)
        .map(|name| code(name.as_ref()))
        .collect::<Vec<_>>()
        .join(", ");
    if all.len() > most {
        format!("{shown} and {} more", all.len() - most)
    } else {
        shown
    }
}

/// Such as " in `f`", or nothing.
pub fn in_function(name: Option<&str>) -> String {
    match name {
        Some(name) => format!(" in {}", code(&readable_name(name))),
        None => String::new(),
    }
}

/// A pass by its name, and by its title too if that is what a banner gave.
pub fn pass_name(pass: &str) -> String {
    match other_passes::name_of(pass) {
        Some(name) => format!("{} ({})", code(name), code(pass)),
        None => code(pass),
    }
}

pub fn first_sentence(text: &str) -> &str {
    text.find(". ").map_or(text, |end| &text[..=end])
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    #[test]
    fn a_quoted_instruction_stays_one_span() {
        let sentence = "It depends on `%0 = COPY $vgpr0`, in bb.1.";
        assert_eq!(
            prose(sentence),
            "It depends on `%0 = COPY $vgpr0`, in `bb.1`."
        );
    }

    #[test]
    fn a_call_keeps_its_parentheses() {
        assert_eq!(
            prose("It is in f() (see g(x))."),
            "It is in `f()` (see `g(x)`)."
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn text_from_a_report_never_becomes_markup(text in "[a`@<>*_\\[\\]()#|&!\\\\~/:. \n]{0,24}") {
            for markdown in [code(&text), prose(&text)] {
                for event in Parser::new_ext(&format!("See {markdown} here"), Options::ENABLE_STRIKETHROUGH) {
                    match event {
                        Event::Text(plain) => prop_assert!(!plain.contains(['@', '<', '`', '#', '/']), "{markdown}"),
                        Event::Code(_) | Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                        other => prop_assert!(false, "{markdown} gives {other:?}"),
                    }
                }
            }
        }
    }
}
