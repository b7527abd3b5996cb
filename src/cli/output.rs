//! Writing that cannot panic, as `println!` does when a pipe closes.

use crate::input::printable;
use crate::open::write_whole;
use anyhow::Result;
use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::Path;

pub fn stdout() -> BufWriter<StdoutLock<'static>> {
    BufWriter::new(io::stdout().lock())
}

pub fn to_stderr(message: &str) {
    // If standard error is gone, there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "{}", printable(message));
}

pub fn warn(message: impl std::fmt::Display) {
    to_stderr(&format!("warning: {message}"));
}

/// To the file, or to standard output when there is none or it is `-`.
pub fn deliver(path: Option<&Path>, text: &str) -> Result<()> {
    match path.filter(|path| *path != Path::new("-")) {
        Some(path) => write_whole(path, text),
        None => Ok(io::stdout().write_all(text.as_bytes())?),
    }
}

/// Prints a command's whole answer. Its outcome stands even if the reader has gone, as `head` does.
pub fn conclude(text: &str, outcome: super::Outcome) -> Result<super::Outcome> {
    match deliver(None, text) {
        Err(error) if !is_closed_pipe(&error) => Err(error),
        _ => Ok(outcome),
    }
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Wrapped, and with its last line ended.
pub fn paragraph(text: &str) -> String {
    textwrap::fill(text, prose()) + "\n"
}

/// On standard error, and only if that is a terminal.
pub fn spinner(message: &'static str) -> indicatif::ProgressBar {
    let spinner = indicatif::ProgressBar::new_spinner().with_message(message);
    spinner.enable_steady_tick(std::time::Duration::from_millis(120));
    spinner
}

/// Breaks lines only at spaces, so that a code or the name of a pass stays whole.
pub fn prose() -> textwrap::Options<'static> {
    let options = textwrap::Options::new(110).word_separator(textwrap::WordSeparator::AsciiSpace);
    options.word_splitter(textwrap::WordSplitter::NoHyphenation)
}
