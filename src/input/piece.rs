//! The separate things that one text holds.

use super::kind::Kind;
use super::lines::{Line, Mark};
use super::stage::{Neighbourhood, Stage};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
pub enum Form {
    #[strum(to_string = "MIR file")]
    MirFile,
    #[strum(to_string = "dump")]
    Dump,
    #[strum(to_string = "fragment")]
    Fragment,
    #[strum(to_string = "CHECK lines")]
    CheckLines,
    #[strum(to_string = "verifier report")]
    VerifierReport,
    #[strum(to_string = "test failure")]
    CheckFailure,
    #[strum(to_string = "LLVM IR")]
    Ir,
    #[strum(to_string = "diff")]
    Diff,
    #[strum(to_string = "assembly")]
    Assembly,
}

impl Form {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn is_mir(self) -> bool {
        matches!(
            self,
            Form::MirFile | Form::Dump | Form::Fragment | Form::CheckLines
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    pub line: usize,
    pub form: Form,
    pub stage: Stage,
    pub function: Option<String>,
    /// For a piece from another pass: that pass, as the text names it.
    pub other_pass: Option<String>,
}

impl Piece {
    pub fn new(line: usize, form: Form) -> Piece {
        Piece {
            line,
            form,
            stage: Stage::Unstated,
            function: None,
            other_pass: None,
        }
    }

    /// Such as "dump at line 14, before the pass".
    pub fn describe(&self) -> String {
        let stage = match self.stage {
            Stage::Before => ", before the pass",
            Stage::After => ", after the pass",
            Stage::Elsewhere => ", at another pass",
            Stage::Unstated => "",
        };
        format!("{} at line {}{stage}", self.form.name(), self.line)
    }
}

/// A piece with the lines that it is made of.
#[derive(Clone)]
pub struct Passage<'a> {
    pub piece: Piece,
    /// The pass that its banner places it beside.
    pub beside: Option<&'static Neighbourhood>,
    pub header: Vec<Line<'a>>,
    pub body: Vec<Line<'a>>,
    /// Whether the text shows where the function ends.
    pub is_closed: bool,
}

impl<'a> Passage<'a> {
    pub fn new(piece: Piece) -> Passage<'a> {
        Passage {
            piece,
            beside: None,
            header: Vec::new(),
            body: Vec::new(),
            is_closed: false,
        }
    }

    /// One run of lines may hold a test and its CHECK lines, both sides of a diff, or two versions with nothing between.
    pub fn untangle(self, checks_show_output: bool) -> Vec<Passage<'a>> {
        let parts = self
            .part_checks(checks_show_output)
            .into_iter()
            .flat_map(Passage::part_diff);
        let parts = parts.flat_map(Passage::part_at_repeats);
        parts
            .filter(|part| part.body.iter().any(|line| line.kind == Kind::Instruction))
            .collect()
    }

    fn with_body(&self, body: Vec<Line<'a>>) -> Passage<'a> {
        let piece = self.piece.clone();
        let header = self.header.clone();
        Passage {
            piece,
            beside: self.beside,
            header,
            body,
            is_closed: self.is_closed,
        }
    }

    fn part_checks(mut self, checks_show_output: bool) -> Vec<Passage<'a>> {
        let (checks, plain): (Vec<_>, Vec<_>) = std::mem::take(&mut self.body)
            .into_iter()
            .partition(|line| line.directive.is_some());
        let mut parts = vec![self.with_body(plain)];
        if let Some(first) = parts[0]
            .body
            .first()
            .map(|line| line.number)
            .filter(|_| self.piece.form == Form::CheckLines)
        {
            parts[0].piece.form = Form::Fragment;
            parts[0].piece.line = first;
        }
        let has_input = parts[0]
            .body
            .iter()
            .any(|line| line.kind == Kind::Instruction);
        for group in checks.chunk_by(|_, next| next.kind != Kind::Name) {
            let mut part = self.with_body(
                group
                    .iter()
                    .filter(|line| line.kind != Kind::Name)
                    .cloned()
                    .collect(),
            );
            part.piece.form = Form::CheckLines;
            part.piece.line = group[0].number;
            part.is_closed = false;
            if checks_show_output && has_input {
                parts[0].piece.stage = Stage::Before;
                part.piece.stage = Stage::After;
            }
            parts.push(part);
        }
        parts
    }

    fn part_diff(self) -> Vec<Passage<'a>> {
        let has = |mark| {
            self.body
                .iter()
                .any(|line| line.kind.is_body() && line.mark == mark)
        };
        if [Mark::Context, Mark::Added, Mark::Removed]
            .into_iter()
            .filter(|&mark| has(mark))
            .count()
            < 2
        {
            return vec![self];
        }
        let side = |hidden| {
            self.with_body(
                self.body
                    .iter()
                    .filter(|line| line.mark != hidden)
                    .cloned()
                    .collect(),
            )
        };
        let mut old = side(Mark::Added);
        let mut new = side(Mark::Removed);
        let is_by_this_pass = self.beside.is_some() && self.piece.stage == Stage::After;
        if self.piece.form == Form::CheckLines
            || self.piece.form == Form::Dump && self.beside.is_some() && !is_by_this_pass
        {
            return vec![new];
        } else if self.piece.stage != Stage::Elsewhere {
            old.piece.stage = Stage::Before;
            new.piece.stage = Stage::After;
        }
        vec![old, new]
    }

    fn part_at_repeats(self) -> Vec<Passage<'a>> {
        if self.is_closed {
            return vec![self];
        }
        let mut seen = FxHashSet::default();
        let mut starts = vec![0];
        for (at, line) in self.body.iter().enumerate() {
            if introduced_name(line).is_some_and(|name| !seen.insert(name)) {
                starts.push(at);
                seen = introduced_name(line).into_iter().collect();
            }
        }
        // More than two versions is no comparison, but code that has left SSA form.
        let [_, second] = starts[..] else {
            return vec![self];
        };
        let mut parts =
            [&self.body[..second], &self.body[second..]].map(|body| self.with_body(body.to_vec()));
        parts[1].piece.line = self.body[second].number;
        parts[1].piece.stage = Stage::Unstated;
        parts.into()
    }
}

/// The block or whole virtual register that a line defines.
pub fn introduced_name<'a>(line: &'a Line) -> Option<&'a str> {
    let name = line.text.split([':', ' ', '(']).next()?;
    let is_register = name.starts_with('%') && !name.contains(['.', '?']);
    (line.kind == Kind::Label || line.kind == Kind::Instruction && is_register).then_some(name)
}
