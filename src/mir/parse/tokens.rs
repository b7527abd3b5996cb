//! The small parsers that the others are built from.

use nom::branch::alt;
use nom::bytes::complete::{take, take_until};
use nom::character::complete::char;
use nom::combinator::recognize;
use nom::sequence::delimited;
use nom::{IResult, Parser};

/// The text at fault, and what is wrong with it.
pub struct Fault<'a>(pub &'a str, pub String);

pub type Read<'a, T> = Result<T, Fault<'a>>;

/// The part of a line that is still to be read.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    /// Runs a parser, and stays put if it does not match.
    pub fn accept<T>(
        &mut self,
        mut parser: impl Parser<&'a str, Output = T, Error = ()>,
    ) -> Option<T> {
        let (rest, value) = parser.parse(self.0).ok()?;
        self.0 = rest;
        Some(value)
    }

    pub fn expect<T>(
        &mut self,
        what: &str,
        parser: impl Parser<&'a str, Output = T, Error = ()>,
    ) -> Read<'a, T> {
        self.accept(parser).ok_or_else(|| self.expected(what))
    }

    pub fn expected(self, what: &str) -> Fault<'a> {
        let found = match identifier(self.0) {
            Ok((_, word)) => word,
            Err(_) => &self.0[..self.0.chars().next().map_or(0, char::len_utf8)],
        };
        Fault(found, format!("expected {what}"))
    }

    /// A `/* comment */` counts as a blank.
    pub fn skip_blanks(&mut self) {
        self.0 = self.0.trim_ascii_start();
        while let Some(comment) = self.0.strip_prefix("/*")
            && let Some((_, rest)) = comment.split_once("*/")
        {
            self.0 = rest.trim_ascii_start();
        }
    }

    /// Takes a piece of punctuation and the blanks around it.
    pub fn eat(&mut self, mark: &str) -> bool {
        self.skip_blanks();
        let Some(rest) = self.0.strip_prefix(mark) else {
            return false;
        };
        self.0 = rest;
        self.skip_blanks();
        true
    }

    /// Takes a word and the colon after it, or else nothing.
    pub fn eat_key(&mut self, key: &str) -> bool {
        let Some(mut rest) = self.0.strip_prefix(key).map(Cursor) else {
            return false;
        };
        let is_key = rest.eat(":");
        if is_key {
            *self = rest;
        }
        is_key
    }

    pub fn at_end(&mut self) -> bool {
        self.skip_blanks();
        self.0.is_empty() || self.0.starts_with(';')
    }

    /// What has been read since `start`.
    pub fn since(self, start: Cursor<'a>) -> &'a str {
        start.0[..start.0.len() - self.0.len()].trim_ascii_end()
    }
}

/// `take_while1` over bytes, which is several times faster than over characters.
fn ascii_run(input: &str, belongs: impl Fn(u8) -> bool) -> IResult<&str, &str, ()> {
    match input
        .bytes()
        .position(|byte| !belongs(byte))
        .unwrap_or(input.len())
    {
        0 => Err(nom::Err::Error(())),
        length => Ok((&input[length..], &input[..length])),
    }
}

/// A name with no dots: an opcode, flag, class or register.
pub fn word(input: &str) -> IResult<&str, &str, ()> {
    ascii_run(input, |byte| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'$')
    })
}

pub fn identifier(input: &str) -> IResult<&str, &str, ()> {
    ascii_run(input, |byte| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'$' | b'.')
    })
}

/// LLVM writes a quote inside a string as `\22`, so a backslash never hides the end.
pub fn quoted(input: &str) -> IResult<&str, &str, ()> {
    recognize(delimited(char('"'), take_until("\""), char('"'))).parse(input)
}

/// Text that mirstep only carries along. It ends at `::`, a comment, a brace, or a `stop` outside brackets.
pub fn opaque(stop: u8) -> impl Fn(&str) -> IResult<&str, &str, ()> {
    move |input| {
        let mut at = 0;
        let mut depth = 0_usize;
        while let Some(&byte) = input.as_bytes().get(at) {
            let next = input.as_bytes().get(at + 1);
            match byte {
                b'"' | b'`' | b'/' if byte != b'/' || next == Some(&b'*') => {
                    let comment = recognize((take_until("*/"), take(2_usize)));
                    let backquoted = recognize((char('`'), take_until("`"), char('`')));
                    at += alt((quoted, backquoted, comment))
                        .parse(&input[at..])?
                        .1
                        .len()
                        - 1;
                }
                b'(' | b'<' | b'[' => depth += 1,
                b'{' if depth > 0 || input[..at].ends_with('!') => depth += 1,
                b')' | b'>' | b']' | b'}' if depth > 0 => depth -= 1,
                b';' | b'{' | b'}' | b')' => break,
                b':' if depth == 0 && next == Some(&b':') => break,
                _ if depth == 0 && byte == stop => break,
                _ => {}
            }
            at += 1;
        }
        let text = input[..at].trim_ascii_end();
        if text.is_empty() || depth > 0 {
            Err(nom::Err::Error(()))
        } else {
            Ok((&input[text.len()..], text))
        }
    }
}
