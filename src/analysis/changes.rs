//! Edits as a reader thinks of them: lines that came, went or changed, and registers that changed class.

use crate::mir::{Function, InstId, VReg};
use crate::passes::{Edit, Replay, Trace};

#[derive(Debug, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Change {
    Insert {
        block: String,
        text: String,
    },
    Erase {
        block: String,
        text: String,
    },
    Move {
        block: String,
        text: String,
    },
    Rewrite {
        before: String,
        after: String,
    },
    Class {
        register: String,
        before: String,
        after: String,
    },
    Replace {
        before: String,
        after: String,
    },
    AddBlock {
        block: String,
    },
}

impl std::fmt::Display for Change {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Change::Insert { block, text } => write!(out, "+ {text}  ({block})"),
            Change::Erase { block, text } => write!(out, "- {text}  ({block})"),
            Change::Move { block, text } => write!(out, "↑ {text}  ({block})"),
            Change::Rewrite { after, .. } => write!(out, "~ {after}"),
            Change::Class {
                register,
                before,
                after,
            } => write!(out, "~ {register}: {before} → {after}"),
            Change::Replace { before, after } => write!(out, "~ {before} → {after}"),
            Change::AddBlock { block } => write!(out, "+ {block}:"),
        }
    }
}

/// For each decision, what it changed itself, apart from its sub-steps.
pub fn changes_by_decision(trace: &Trace) -> Vec<Vec<Change>> {
    let mut all: Vec<Vec<Change>> = trace.ids().map(|_| Vec::new()).collect();
    let mut replay = Replay::at_end(trace);
    let mut next = 0;
    while let Some(edit) = trace.edits.get(next) {
        let first = next;
        let owner = trace.owner(next);
        next += 1;
        let change = match rewritten(edit) {
            None => describe(replay.seek(trace, first), edit),
            Some(inst) => {
                while trace.edits.get(next).and_then(rewritten) == Some(inst)
                    && trace.owner(next) == owner
                {
                    next += 1;
                }
                let [before, after] =
                    [first, next].map(|moment| replay.seek(trace, moment).inst_text(inst));
                Some(Change::Rewrite { before, after })
            }
        };
        if let Some(owner) = owner {
            all[owner.index()].extend(change);
        }
    }
    all
}

fn rewritten(edit: &Edit) -> Option<InstId> {
    edit.inst().filter(|_| {
        !matches!(
            edit,
            Edit::Insert { .. } | Edit::Erase { .. } | Edit::Move { .. }
        )
    })
}

fn describe(function: &Function, edit: &Edit) -> Option<Change> {
    let class = |constraint| function.constraint_name(constraint).to_owned();
    let with_class = |reg: VReg| {
        format!(
            "{}:{}",
            function.reg_name(reg),
            class(function[reg].constraint)
        )
    };
    Some(match *edit {
        Edit::Insert { inst, at } => Change::Insert {
            block: function.block_name(at.block),
            text: function.inst_text(inst),
        },
        Edit::Erase { inst, from } => Change::Erase {
            block: function.block_name(from.block),
            text: function.inst_text(inst),
        },
        Edit::Move { inst, to, .. } => Change::Move {
            block: function.block_name(to.block),
            text: function.inst_text(inst),
        },
        Edit::Constrain { reg, old, new } => Change::Class {
            register: function.reg_name(reg),
            before: class(old),
            after: class(new),
        },
        Edit::Supersede { old, new } => Change::Replace {
            before: with_class(old),
            after: with_class(new),
        },
        Edit::AddBlock { block, .. } => Change::AddBlock {
            block: function.block_name(block),
        },
        Edit::Property { name, .. } => Change::Rewrite {
            before: format!("{name}: false"),
            after: format!("{name}: true"),
        },
        _ => return None,
    })
}
