//! The small parsers that the others are built from.

use nom::branch::alt;
use nom::bytes::complete::{tag, take, take_until};
use nom::character::complete::{char, hex_digit1};
use nom::combinator::{map_res, recognize};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

/// The text at fault, and what is wrong with it.
pub struct Fault<'a>(pub &'a str, pub String);

pub type Read<'a, T> = Result<T, Fault<'a>>;

/// The part of a line that is still to be read.
#[derive(Clone, Copy)]
pub struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    /// Runs a parser, and stays put if it does not match.
    #[inline]
    pub fn accept<T>(
        &mut self,
        mut parser: impl Parser<&'a str, Output = T, Error = ()>,
    ) -> Option<T> {
        let (rest, value) = parser.parse(self.0).ok()?;
        self.0 = rest;
        Some(value)
    }

    #[inline]
    pub fn expect<T>(
        &mut self,
        what: &str,
        parser: impl Parser<&'a str, Output = T, Error = ()>,
    ) -> Read<'a, T> {
        self.accept(parser).ok_or_else(|| self.expected(what))
    }

    #[cold]
    pub fn expected(self, what: &str) -> Fault<'a> {
        let found = match identifier(self.0) {
            Ok((_, word)) => word,
            Err(_) => &self.0[..self.0.chars().next().map_or(0, char::len_utf8)],
        };
        Fault(found, format!("expected {what}"))
    }

    /// A `/* comment */` counts as a blank.
    #[inline]
    pub fn skip_blanks(&mut self) {
        self.0 = self.0.trim_ascii_start();
        if self.0.starts_with('/') {
            self.skip_comments();
        }
    }

    #[cold]
    fn skip_comments(&mut self) {
        while let Some(comment) = self.0.strip_prefix("/*")
            && let Some((_, rest)) = comment.split_once("*/")
        {
            self.0 = rest.trim_ascii_start();
        }
    }

    /// Takes a piece of punctuation and the blanks around it.
    #[inline]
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
    #[inline]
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

    #[inline]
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
#[inline]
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

/// For each byte, whether it may be in a `word`.
static IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0_u8;
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'$');
        byte += 1;
    }
    table
};

/// A name with no dots: an opcode, flag, class or register.
#[inline]
pub fn word(input: &str) -> IResult<&str, &str, ()> {
    ascii_run(input, |byte| IN_WORD[usize::from(byte)])
}

#[inline]
pub fn digits(input: &str) -> IResult<&str, &str, ()> {
    ascii_run(input, |byte| byte.is_ascii_digit())
}

pub fn decimal(input: &str) -> IResult<&str, i128, ()> {
    let (rest, _) = digits(input.strip_prefix('-').unwrap_or(input))?;
    // A number that is too long for this is too long for an operand as well.
    let number = input[..input.len() - rest.len()].parse();
    Ok((rest, number.unwrap_or(i128::MAX)))
}

pub fn hexadecimal(input: &str) -> IResult<&str, i128, ()> {
    let digits = preceded(alt((tag("0x"), tag("0X"))), hex_digit1);
    map_res(digits, |digits| i128::from_str_radix(digits, 16)).parse(input)
}

/// `str::lines`, with a search that is several times faster.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    let mut start = 0;
    ends.map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line
    })
}

pub fn identifier(input: &str) -> IResult<&str, &str, ()> {
    ascii_run(input, |byte| IN_WORD[usize::from(byte)] || byte == b'.')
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
