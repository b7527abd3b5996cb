//! How the screen is shared among the panes, as data.

use super::panes::{Spec, code, decisions, findings, table, why};
use ratatui::layout::Constraint::{self, Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};

enum Node {
    Pane(&'static Spec),
    /// Whichever pane the user has opened that has no place of its own.
    Guest,
    Rows(&'static [(Size, Node)]),
    Columns(&'static [(Size, Node)]),
}

#[derive(Clone, Copy)]
enum Size {
    Is(Constraint),
    /// Five twelfths of the height, within bounds that suit a few paragraphs.
    Lower,
}

use Node::{Columns, Guest, Pane, Rows};
use Size::{Is, Lower};

/// The arrangements for screens of at least some width.
struct Plan {
    least_width: u16,
    alone: Node,
    with_guest: Node,
}

const CODE: Node = Pane(&code::SPEC);
const DECISIONS: Node = Pane(&decisions::SPEC);
const FINDINGS: Node = Pane(&findings::SPEC);
const TABLE: Node = Pane(&table::SPEC);
const WHY: Node = Pane(&why::SPEC);

const LIST_AND_CODE: Node = Columns(&[(Is(Percentage(22)), DECISIONS), (Is(Fill(1)), CODE)]);
const WIDE_WITH_GUEST: Node = Rows(&[
    (Is(Fill(1)), LIST_AND_CODE),
    (
        Is(Fill(1)),
        Columns(&[(Is(Percentage(30)), WHY), (Is(Fill(1)), Guest)]),
    ),
]);

#[rustfmt::skip]
static PLANS: [Plan; 3] = [
    Plan {
        least_width: 180,
        alone: Rows(&[
            (Is(Fill(1)), LIST_AND_CODE),
            (Lower, Columns(&[(Is(Fill(3)), WHY), (Is(Length(66)), TABLE), (Is(Fill(2)), FINDINGS)])),
        ]),
        with_guest: WIDE_WITH_GUEST,
    },
    Plan {
        least_width: 140,
        alone: Rows(&[
            (Is(Fill(1)), LIST_AND_CODE),
            (Lower, Columns(&[(Is(Fill(1)), WHY), (Is(Length(66)), TABLE)])),
        ]),
        with_guest: WIDE_WITH_GUEST,
    },
    Plan {
        least_width: 0,
        alone: Rows(&[
            (Is(Fill(1)), CODE),
            (Lower, Columns(&[(Is(Fill(3)), DECISIONS), (Is(Fill(5)), WHY)])),
        ]),
        with_guest: Rows(&[(Is(Fill(1)), CODE), (Is(Fill(2)), Guest)]),
    },
];

/// The panes on a screen, each with its area.
pub type Placed = Vec<(&'static Spec, Rect)>;

pub fn arrange(area: Rect, guest: Option<&'static Spec>) -> Placed {
    let mut placed = Vec::new();
    if let Some(plan) = PLANS.iter().find(|plan| area.width >= plan.least_width) {
        let root = match guest {
            Some(_) => &plan.with_guest,
            None => &plan.alone,
        };
        place(root, area, guest, &mut placed);
    }
    placed
}

fn place(node: &Node, area: Rect, guest: Option<&'static Spec>, placed: &mut Placed) {
    let constraint = |&(size, _): &(Size, Node)| match size {
        Is(constraint) => constraint,
        Lower => Length((area.height.saturating_add(3).saturating_mul(5) / 12).clamp(4, 16)),
    };
    let (parts, layout) = match *node {
        Pane(spec) => return placed.push((spec, area)),
        Guest => return placed.extend(guest.map(|spec| (spec, area))),
        Rows(parts) => (parts, Layout::vertical(parts.iter().map(constraint))),
        Columns(parts) => (parts, Layout::horizontal(parts.iter().map(constraint))),
    };
    for ((_, part), &share) in parts.iter().zip(layout.split(area).iter()) {
        place(part, share, guest, placed);
    }
}
