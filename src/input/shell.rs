//! Cuts a line of shell into commands and their words. Nothing is expanded, and nothing is run.

/// A redirection is a word of its own, `<` or `>`, before its file.
pub fn commands(line: &str) -> Vec<Vec<String>> {
    let mut splitter = Splitter::default();
    let mut rest = line;
    while let Some(next) = rest.chars().next() {
        rest = &rest[next.len_utf8()..];
        match next {
            // A sentence around the command may leave a quote open, and that one is only a character.
            '\'' | '"' if rest.contains(next) => {
                let (quoted, after) = rest.split_once(next).unwrap_or_default();
                splitter.word.push_str(quoted);
                rest = after;
            }
            // Before anything else, it is part of a Windows path.
            '\\' if rest.starts_with([' ', '\'', '"', ';', '|', '&', '(', ')']) => {
                splitter.word.push_str(&rest[..1]);
                rest = &rest[1..];
            }
            '<' | '>' => {
                splitter.end_word();
                splitter.words.push(next.to_string());
                rest = rest.trim_start_matches([next, '&']);
            }
            '&' if rest.starts_with('>') => splitter.end_word(),
            '|' | ';' | '&' | '(' | ')' | '`' => splitter.end_command(),
            ' ' | '\t' => splitter.end_word(),
            _ => splitter.word.push(next),
        }
    }
    splitter.end_command();
    splitter.commands
}

#[derive(Default)]
struct Splitter {
    commands: Vec<Vec<String>>,
    words: Vec<String>,
    word: String,
}

impl Splitter {
    fn end_word(&mut self) {
        if !self.word.is_empty() {
            self.words.push(std::mem::take(&mut self.word));
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        if !self.words.is_empty() {
            self.commands.push(std::mem::take(&mut self.words));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_need_no_blanks_and_quotes_hide_them() {
        let found = commands(r#"sed 's/a;b/|/'<in|c:\bin\llc "-mattr=+a" 2>&1&&x"#);
        let expected = [
            &["sed", "s/a;b/|/", "<", "in"][..],
            &[r"c:\bin\llc", "-mattr=+a", "2", ">", "1"],
            &["x"],
        ];
        assert_eq!(found, expected);
    }
}
