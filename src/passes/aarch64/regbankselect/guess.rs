//! LLVM's heuristic for each kind of choice. Each looks only at its neighbours, and is never revisited.

use super::facts::{Ground, Side};
use super::mapping::{Choice, ChoiceKind, is_atomic, usual_banks};
use super::search::{Search, users};
use crate::mir::target::aarch64::op;
use crate::mir::target::{Bank, Leaning};
use crate::mir::{InstId, Reg};
use crate::passes::record::Editor;

/// How many of a load's uses must be floating point for it to get an FPR.
#[derive(Clone, Copy, PartialEq)]
pub enum LoadRule {
    AnyUse,
    AllUses,
}

pub struct Guess {
    pub side: Side,
    pub ground: Ground,
    pub decider: Option<InstId>,
    pub search: Search,
}

type Finding = (Side, Ground, Option<InstId>);

struct Guesser<'e, 'a> {
    editor: &'e Editor<'a>,
    inst: InstId,
    choice: Choice,
    search: Search,
}

pub fn guess(editor: &Editor, inst: InstId, choice: Choice, load_rule: LoadRule) -> Guess {
    let mut guesser = Guesser {
        editor,
        inst,
        choice,
        search: Search::default(),
    };
    let is_float_in_ir = editor.float_accesses.contains(&inst);
    let (side, ground, decider) = match choice.kind {
        ChoiceKind::Load if is_atomic(editor, inst) => (Side::Gpr, Ground::Atomic, None),
        ChoiceKind::Load | ChoiceKind::IndexedLoad if is_float_in_ir => {
            (Side::Fpr, Ground::IrType, None)
        }
        ChoiceKind::Load if load_rule == LoadRule::AllUses => guesser.load_by_all_uses(),
        ChoiceKind::Load => guesser.load_by_any_use(),
        ChoiceKind::IndexedLoad => (Side::Gpr, Ground::NoIrType, None),
        ChoiceKind::Store => guesser.by_source(),
        ChoiceKind::Phi => guesser.phi(),
        ChoiceKind::Select => guesser.select(),
        ChoiceKind::FromFloat => guesser.conversion(),
        ChoiceKind::ToFloat | ChoiceKind::InsertedLane => guesser.where_it_is(),
        ChoiceKind::Splat => guesser.splat(),
        ChoiceKind::Lanes => guesser.lanes(),
        ChoiceKind::Pieces => by_fp_use(guesser.direct_fp_use()),
        ChoiceKind::Placeholder => (Side::Gpr, Ground::Habit, None),
    };
    if let Some(decider) = decider {
        guesser.search.see(decider);
    }
    guesser.search.seen.retain(|&seen| seen != inst);
    Guess {
        side,
        ground,
        decider,
        search: guesser.search,
    }
}

fn by_fp_use(user: Option<InstId>) -> Finding {
    if user.is_some() {
        (Side::Fpr, Ground::FpUse, user)
    } else {
        (Side::Gpr, Ground::NoFpUse, None)
    }
}

impl Guesser<'_, '_> {
    fn source(&self) -> Option<InstId> {
        self.editor.def(self.choice.value.into())
    }

    fn is_in_fpr(&self) -> bool {
        self.editor.is_in(self.choice.value, Bank::Fpr)
    }

    fn direct_fp_use(&mut self) -> Option<InstId> {
        users(self.editor, self.inst).find_map(|user| self.search.reads_fp(self.editor, user))
    }

    fn load_by_any_use(&mut self) -> Finding {
        let editor = self.editor;
        let search = &mut self.search;
        let mut users = users(editor, self.inst);
        by_fp_use(users.find_map(|user| {
            search
                .fp_use_behind(editor, user, 0)
                .or_else(|| search.welcomes_fp(editor, user))
        }))
    }

    fn load_by_all_uses(&mut self) -> Finding {
        match self.search.other_use(self.editor, self.inst, 0) {
            Some(user) => (Side::Gpr, Ground::OtherUse, Some(user)),
            None if self
                .search
                .seen
                .iter()
                .all(|&user| self.editor[user].opcode.is_phi()) =>
            {
                (Side::Gpr, Ground::Unused, None)
            }
            None => (Side::Fpr, Ground::AllUsesFp, None),
        }
    }

    fn conversion(&mut self) -> Finding {
        // Each user gets a search of its own, since a search remembers only the PHIs that led nowhere.
        let other = users(self.editor, self.inst)
            .inspect(|&user| self.search.see(user))
            .find(|&user| Search::default().welcomes_fp(self.editor, user).is_none());
        if other.is_some() {
            (Side::Gpr, Ground::OtherUse, other)
        } else {
            (Side::Fpr, Ground::AllUsesFp, None)
        }
    }

    fn by_source(&mut self) -> Finding {
        match self.search.made_as_fp(self.editor, self.choice.value) {
            Some(source) => (Side::Fpr, Ground::FpSource, Some(source)),
            None => (Side::Gpr, Ground::NoFpSource, self.source()),
        }
    }

    fn where_it_is(&self) -> Finding {
        (
            Side::fpr_if(self.is_in_fpr()),
            Ground::WhereItIs,
            self.source(),
        )
    }

    /// An input that comes round a back edge has no bank yet, and so no say.
    fn phi(&mut self) -> Finding {
        let editor = self.editor;
        let mut inputs = editor[self.inst].inputs().map(|(_, input)| input.reg);
        let first = inputs.find(|&input| {
            if let Some(source) = editor.def(input) {
                self.search.see(source);
            }
            editor.bank(input).is_some()
        });
        let Some(first) = first else {
            return self.by_source();
        };
        (
            Side::fpr_if(editor.is_in(first, Bank::Fpr)),
            Ground::FirstInput,
            editor.def(first),
        )
    }

    /// The users have one vote between them, and each of the two values has one.
    fn select(&mut self) -> Finding {
        let editor = self.editor;
        let is_fp = |value: Reg| {
            editor.is_in(value, Bank::Fpr) || Search::default().made_as_fp(editor, value).is_some()
        };
        let mut votes = u32::from(self.direct_fp_use().is_some());
        for (_, value) in editor[self.inst].inputs().skip(1).take(2) {
            if let Some(source) = editor.def(value.reg) {
                self.search.see(source);
            }
            votes += u32::from(is_fp(value.reg));
        }
        if votes >= 2 {
            (Side::Fpr, Ground::Majority, None)
        } else {
            (Side::Gpr, Ground::Minority, None)
        }
    }

    fn splat(&mut self) -> Finding {
        match self.source() {
            Some(load) if self.editor[load].opcode == op::G_LOAD => {
                (Side::Fpr, Ground::Loaded, Some(load))
            }
            _ if self.choice.value_type.bits() == 8 => (Side::Gpr, Ground::Width, None),
            _ if self.is_in_fpr() => self.where_it_is(),
            _ => self.by_source(),
        }
    }

    /// The first lane speaks for all of them.
    fn lanes(&mut self) -> Finding {
        let editor = self.editor;
        let is_constant = |lane: Reg| {
            editor
                .def(lane)
                .is_some_and(|def| editor[def].opcode == op::G_CONSTANT)
        };
        if editor[self.inst]
            .inputs()
            .all(|(_, lane)| is_constant(lane.reg))
        {
            (Side::Gpr, Ground::Constants, None)
        } else if self.choice.value_type.bits() < 32 {
            (Side::Fpr, Ground::Width, None)
        } else if self
            .source()
            .is_some_and(|source| usual_banks(editor, source).has(Leaning::FLOATING))
        {
            (Side::Fpr, Ground::FpSource, self.source())
        } else {
            self.where_it_is()
        }
    }
}
