//! An operand of an MFMA or a WMMA, gathered from the lanes into the matrix that it is.

use crate::analysis::values::Recording;
use crate::exec::matrix::{Element, Matrix};
use crate::exec::{Channel, Word, shape_of};
use crate::mir::target::OperandName;
use crate::mir::{Function, Operand};
use crate::render::execution::cell;
use crate::study::execute::{Entry, element_name};
use crate::ui::theme::{FAINT, PLAIN, STRONG};
use ratatui::text::{Line, Span};

const LABEL_WIDTH: usize = 4;

/// A letter of `D = A × B + C`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    A,
    B,
    C,
    D,
}

impl Term {
    /// `None` stands for the table of lanes.
    pub fn after(term: Option<Term>) -> Option<Term> {
        match term {
            None => Some(Term::A),
            Some(Term::A) => Some(Term::B),
            Some(Term::B) => Some(Term::C),
            Some(Term::C) => Some(Term::D),
            Some(Term::D) => None,
        }
    }

    fn operand(self) -> (Matrix, OperandName) {
        match self {
            Term::A => (Matrix::A, OperandName::SRC0),
            Term::B => (Matrix::B, OperandName::SRC1),
            Term::C => (Matrix::C, OperandName::SRC2),
            Term::D => (Matrix::C, OperandName::VDST),
        }
    }
}

pub struct Grid {
    /// Such as `A is %12, 32 × 8 f16`.
    pub title: String,
    /// The blocks of an instruction that has several follow one another.
    rows: Vec<Vec<String>>,
    rows_in_block: usize,
    cell_width: usize,
}

impl Grid {
    /// `None` unless the step ran a matrix instruction.
    pub fn of(function: &Function, recording: &Recording, step: usize, term: Term) -> Option<Grid> {
        let inst = &function[recording.run.steps[step].inst];
        let (shape, modifiers) = shape_of(inst, &function.subtarget)?;
        let (matrix, name) = term.operand();
        let operand = inst.named(name)?;
        let element = match (shape.element(matrix), term) {
            (Element::Unsigned(bits), Term::A) if modifiers.are_signed[0] => Element::Signed(bits),
            (Element::Unsigned(bits), Term::B) if modifiers.are_signed[1] => Element::Signed(bits),
            (element, _) => element,
        };
        let as_of = if term == Term::D {
            step
        } else {
            step.saturating_sub(1)
        };
        let channels = channels_of(operand, recording, as_of);
        let half = if matrix == Matrix::C && modifiers.in_high_half {
            16
        } else {
            0
        };

        let (height, width) = shape.dimensions(matrix);
        let mut rows = Vec::new();
        for row in 0..shape.blocks * height {
            let text = |column| {
                let at = shape.locate(matrix, row / height, row % height, column);
                let word = |index| {
                    channels
                        .get(at.register + index)
                        .map_or(Word::UNDEFINED, |channel: &Channel| channel.lane(at.lane))
                };
                let entry = match operand {
                    Operand::Imm(bits) => Entry::Known(bits as u64),
                    _ if element.bits() == 64 => Entry::of([word(0), word(1)], 64),
                    _ => Entry::of(
                        [word(0).field(at.shift + half, element.bits())],
                        element.bits(),
                    ),
                };
                cell(element, entry)
            };
            rows.push((0..width).map(text).collect::<Vec<_>>());
        }
        let name = match operand {
            Operand::Reg(read) => function.reg_name(read.reg),
            _ => "a constant".to_owned(),
        };
        let blocks = match shape.blocks {
            1 => String::new(),
            blocks => format!("{blocks} blocks of "),
        };
        Some(Grid {
            title: format!(
                "{term:?} is {name}, {blocks}{height} × {width} {}",
                element_name(element)
            ),
            rows_in_block: height,
            cell_width: rows.iter().flatten().map(String::len).fold(2, usize::max) + 1,
            rows,
        })
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// The columns on a page, when as many as fit are shown at once. The pages go round.
    pub fn columns(&self, page: usize, width: usize) -> std::ops::Range<usize> {
        let count = self.rows.first().map_or(1, Vec::len);
        let fitting = (width.saturating_sub(LABEL_WIDTH) / self.cell_width).max(1);
        let first = page % count.div_ceil(fitting) * fitting;
        first..count.min(first + fitting)
    }

    pub fn has_pages(&self, width: usize) -> bool {
        self.columns(0, width) != self.columns(1, width)
    }

    pub fn heading(&self, columns: std::ops::Range<usize>) -> Line<'static> {
        let numbers: String = columns
            .map(|column| format!("{column:>0$}", self.cell_width))
            .collect();
        Line::styled(format!("{:LABEL_WIDTH$}{numbers}", "row"), STRONG)
    }

    pub fn row(&self, row: usize, columns: std::ops::Range<usize>) -> Line<'static> {
        let label = format!("{:>3} ", row % self.rows_in_block);
        let mut spans = vec![Span::styled(label, STRONG)];
        for text in &self.rows[row][columns] {
            let style = if text == "0" { FAINT } else { PLAIN };
            spans.push(Span::styled(format!("{text:>0$}", self.cell_width), style));
        }
        Line::from(spans)
    }
}

/// What an operand's register, or its part of one, holds once a step has run.
fn channels_of(operand: Operand, recording: &Recording, step: usize) -> &[Channel] {
    let Operand::Reg(read) = operand else {
        return &[];
    };
    let first = read.part.map_or(0, |part| part.bits().start as usize / 32);
    let whole = recording.value(read.reg, step);
    whole
        .and_then(|channels| channels.get(first..))
        .unwrap_or_default()
}
