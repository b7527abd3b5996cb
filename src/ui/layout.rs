//! How the screen is shared among the panes, as data.

use super::panes::{Spec, code, decisions, findings, pipeline, summary, table, why};
use super::selection::Depth;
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
    depth: Depth,
    least_width: u16,
    alone: Node,
    with_guest: Node,
}

const CODE: Node = Pane(&code::SPEC);
const DECISIONS: Node = Pane(&decisions::SPEC);
const FINDINGS: Node = Pane(&findings::SPEC);
const PIPELINE: Node = Pane(&pipeline::SPEC);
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
static PLANS: [Plan; 6] = [
    Plan {
        depth: Depth::Summary,
        least_width: 0,
        alone: Pane(&summary::SPEC),
        with_guest: Guest,
    },
    Plan {
        depth: Depth::Pipeline,
        least_width: 180,
        alone: PIPELINE,
        with_guest: Columns(&[(Is(Fill(3)), PIPELINE), (Is(Fill(2)), Guest)]),
    },
    Plan {
        depth: Depth::Pipeline,
        least_width: 0,
        alone: PIPELINE,
        with_guest: Rows(&[(Is(Fill(3)), PIPELINE), (Is(Fill(2)), Guest)]),
    },
    Plan {
        depth: Depth::Decisions,
        least_width: 180,
        alone: Rows(&[
            (Is(Fill(1)), LIST_AND_CODE),
            (Lower, Columns(&[(Is(Fill(3)), WHY), (Is(Length(66)), TABLE), (Is(Fill(2)), FINDINGS)])),
        ]),
        with_guest: WIDE_WITH_GUEST,
    },
    Plan {
        depth: Depth::Decisions,
        least_width: 140,
        alone: Rows(&[
            (Is(Fill(1)), LIST_AND_CODE),
            (Lower, Columns(&[(Is(Fill(1)), WHY), (Is(Length(66)), TABLE)])),
        ]),
        with_guest: WIDE_WITH_GUEST,
    },
    Plan {
        depth: Depth::Decisions,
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

/// The pane that a depth is about. It has the focus until another takes it.
pub fn home(depth: Depth) -> &'static Spec {
    match depth {
        Depth::Summary => &summary::SPEC,
        Depth::Pipeline => &pipeline::SPEC,
        Depth::Decisions => &code::SPEC,
    }
}

pub fn arrange(area: Rect, depth: Depth, guest: Option<&'static Spec>) -> Placed {
    let mut placed = Vec::new();
    if let Some(plan) = PLANS
        .iter()
        .find(|plan| plan.depth == depth && area.width >= plan.least_width)
    {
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
