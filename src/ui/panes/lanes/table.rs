//! Draws lanes as rows, in as many groups side by side as fit.

use super::played::Lane;
use crate::analysis::{PerSide, Side};
use crate::exec::Word;
use crate::ui::theme::{ALARM, FAINT, PLAIN, STRONG, clipped};
use ratatui::text::{Line, Span};

const LABEL_WIDTH: usize = 4;
const CELL_WIDTH: usize = 11;
const GROUP_WIDTH: usize = LABEL_WIDTH + 3 * CELL_WIDTH + 2;

#[derive(Default)]
pub struct Table {
    pub lanes: Vec<Lane>,
    pub titles: PerSide<String>,
    pub is_mask: bool,
}

pub fn groups_in(width: usize) -> usize {
    (width / GROUP_WIDTH).max(1)
}

impl Lane {
    /// A side is set against the input, or else against the left side.
    pub fn differs(&self, side: Side) -> bool {
        let reference = self.input.or(self.sides.left);
        let both = reference.zip(self.sides[side]);
        self.is_active && both.is_some_and(|(reference, own)| reference.contradicts(own))
    }
}

impl Table {
    pub fn heading(&self, groups: usize) -> Line<'static> {
        let titles = ["input", &self.titles.left, &self.titles.right];
        let cells = titles.map(|title| format!(" {:<10}", clipped(title, CELL_WIDTH - 1)));
        Line::styled(format!("lane{}  ", cells.concat()).repeat(groups), STRONG)
    }

    /// The lanes go across first, so that scrolling keeps them in order.
    pub fn row(&self, row: usize, groups: usize) -> Line<'static> {
        let mut spans = Vec::new();
        for (number, lane) in self
            .lanes
            .iter()
            .enumerate()
            .skip(row * groups)
            .take(groups)
        {
            let (mark, style) = if lane.is_active {
                ('●', PLAIN)
            } else {
                ('○', FAINT)
            };
            spans.push(Span::styled(format!("{number:>2} {mark}"), style));
            spans.push(Span::styled(
                format!(" {:<10}", self.text(lane.input)),
                style,
            ));
            for side in Side::BOTH {
                let text = self.text(lane.sides[side]);
                spans.push(match lane.differs(side) {
                    true => Span::styled(format!(" {:<10}", text + "✗"), ALARM),
                    false => Span::styled(format!(" {text:<10}"), style),
                });
            }
            spans.push(Span::raw("  "));
        }
        Line::from(spans)
    }

    fn text(&self, word: Option<Word>) -> String {
        let Some(word) = word else {
            return "·".to_owned();
        };
        let stand_in = if word.is_opaque() { "~" } else { "" };
        match (self.is_mask, word.undefined) {
            (true, undefined) if undefined & 1 != 0 => "?".to_owned(),
            (true, _) => format!("{stand_in}{}", word.bits),
            (false, u32::MAX) => "undefined".to_owned(),
            (false, _) => format!("{stand_in}{}", &word.to_string()["0x".len()..]),
        }
    }
}
