//! The commands in a lit test's RUN lines, as lit would spell them out. They are only read, never run.

use super::lit_condition::{self, Features};

/// Substitutions can double a command at each step.
const LONGEST_COMMAND: usize = 1 << 16;
/// A suite may let substitutions use ones that are defined after them, which takes another round.
const MOST_ROUNDS: usize = 10;
/// Stands for `%%` while substitutions are made. No cleaned text holds it.
const PERCENT: &str = "\0";

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Run,
    /// A REDEFINE too: it changes a value and keeps its place.
    Define,
    End,
    /// It says where the test runs, and hides any other keyword on its line.
    Other,
}

const KEYWORDS: [(&str, Keyword); 7] = [
    ("RUN:", Keyword::Run),
    ("DEFINE:", Keyword::Define),
    ("END.", Keyword::End),
    ("XFAIL:", Keyword::Other),
    ("REQUIRES:", Keyword::Other),
    ("UNSUPPORTED:", Keyword::Other),
    ("ALLOW_RETRIES:", Keyword::Other),
];

struct Directive {
    keyword: Keyword,
    text: String,
}

struct Substitution {
    name: String,
    value: String,
}

/// In order, for a build with these features.
pub fn commands(text: &str, features: Features) -> Vec<String> {
    let mut substitutions = Vec::new();
    let mut commands = Vec::new();
    for directive in directives(text) {
        if directive.keyword == Keyword::Define {
            define(&mut substitutions, &directive.text);
        } else {
            commands.push(expand(directive.text, &substitutions, features));
        }
    }
    commands
}

/// The RUN and DEFINE lines, each joined to those that continue it.
fn directives(text: &str) -> Vec<Directive> {
    // A large test has its script at the top, and the rest need not be read by the line.
    let Some(last) = memchr::memmem::find_iter(text.as_bytes(), b"RUN:").last() else {
        return Vec::new();
    };
    let end = text[last..].find('\n').map_or(text.len(), |end| last + end);

    let mut all: Vec<Directive> = Vec::new();
    for (keyword, rest) in text[..end].lines().filter_map(first_keyword) {
        match (keyword, all.last_mut()) {
            (Keyword::End, _) if rest.trim().is_empty() => break,
            (Keyword::End | Keyword::Other, _) => {}
            (_, Some(open)) if open.keyword == keyword && open.text.ends_with('\\') => {
                open.text.pop();
                if keyword == Keyword::Define {
                    open.text.push(' ');
                }
                open.text.push_str(rest.trim_end());
            }
            _ => all.push(Directive {
                keyword,
                text: rest.trim_end().to_owned(),
            }),
        }
    }
    all
}

fn first_keyword(line: &str) -> Option<(Keyword, &str)> {
    let mut first: Option<(usize, Keyword, &str)> = None;
    for (word, keyword) in KEYWORDS {
        if let Some(start) = line.find(word)
            && first.is_none_or(|(earliest, ..)| start < earliest)
        {
            first = Some((start, keyword, &line[start + word.len()..]));
        }
    }
    first.map(|(_, keyword, rest)| (keyword, rest))
}

fn define(substitutions: &mut Vec<Substitution>, definition: &str) {
    let Some((name, value)) = definition.split_once('=') else {
        return;
    };
    let name = name.trim().to_owned();
    let value = value.trim().to_owned();
    match substitutions.iter_mut().find(|known| known.name == name) {
        Some(known) => known.value = value,
        None if name.starts_with("%{") => substitutions.push(Substitution { name, value }),
        None => {}
    }
}

fn expand(mut command: String, substitutions: &[Substitution], features: Features) -> String {
    for _ in 0..MOST_ROUNDS {
        let before = command.clone();
        command = lit_condition::resolve(&command.replace("%%", PERCENT), features);
        // The last to be defined comes first, so that it may use the others.
        for Substitution { name, value } in substitutions.iter().rev() {
            let growth = command.matches(name).count() * value.len();
            if command.len() + growth <= LONGEST_COMMAND {
                command = command.replace(name, &value.replace("%%", PERCENT));
            }
        }
        if command == before {
            break;
        }
    }
    command.replace(PERCENT, "%").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn script(text: &str) -> Vec<String> {
        commands(text, Features::Usual)
    }

    #[test]
    fn a_doubled_percent_sign_starts_no_substitution() {
        let text = "DEFINE: %{a} = 1\nRUN: echo %{a} %%{a}\n";
        assert_eq!(script(text), ["echo 1 %{a}"]);
    }

    #[test]
    fn the_first_keyword_of_a_line_counts_and_end_stops_the_script() {
        let text =
            "DEFINE: %{a} = 1\nRUN: echo REDEFINE: %{a} = 2\nRUN: b %{a}\n; END.\nRUN: never\n";
        assert_eq!(script(text), ["echo REDEFINE: 1 = 2", "b 1"]);
    }

    #[test]
    fn a_definition_that_uses_itself_ends() {
        let text = "DEFINE: %{a} = %{a} %{a} %{a} %{a}\nRUN: %{a}\n";
        assert!(script(text)[0].len() <= LONGEST_COMMAND);
    }
}
