//! One stage: the pressure along its code, and the values that are live where one bank is fullest.

use super::Subject;
use super::stages::Stages;
use crate::measure::{Loops, Peak, Profile, Role, Roles};
use crate::mir::target::Bank;
use crate::mir::{BlockId, Function, InstId, Reg};
use crate::passes::DecisionId;
use crate::pipeline::Moment;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Which peak to look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Focus {
    pub stage: usize,
    /// `Bank::Either` stands for all vector registers.
    pub bank: Bank,
    pub is_in_loops: bool,
}

pub struct View {
    pub focus: Focus,
    /// Whether or not that is the focus.
    pub peak_in_loops: Option<u32>,
    pub function: Arc<Function>,
    pub loops: Loops,
    pub profile: Profile,
    /// `None` if the bank is never used.
    pub peak: Option<Peak>,
    pub peak_source: Option<String>,
    /// The header of the innermost loop around the peak.
    pub peak_loop: Option<BlockId>,
    /// By role, the widest first, and likewise by source line within a role.
    pub groups: Vec<Group<Value>>,
}

#[derive(Clone)]
pub struct Value {
    pub reg: Reg,
    /// As the stage prints it, such as `%12`.
    pub name: String,
    pub bank: Bank,
    /// How many of its 32-bit registers count.
    pub registers: u32,
    pub role: Role,
    /// In the stage. `None` for an argument.
    pub definition: Option<Definition>,
    /// That of its definition, or else of an instruction that reads it.
    pub source: Option<String>,
    /// Its definition as the trace has it, if it was there by then.
    pub traced: Option<InstId>,
    pub decisions: Vec<DecisionId>,
}

#[derive(Clone)]
pub struct Definition {
    pub inst: InstId,
    pub opcode: String,
    pub text: String,
}

/// Those with one role and one source line.
pub struct Group<T> {
    pub role: Role,
    pub source: Option<String>,
    pub registers: u32,
    pub members: Vec<T>,
}

impl<T: AsRef<Value>> Group<T> {
    pub fn all_of(members: impl IntoIterator<Item = T>) -> Vec<Group<T>> {
        let mut groups = BTreeMap::new();
        let mut by_role: BTreeMap<Role, u32> = BTreeMap::new();
        for member in members {
            let Value {
                role,
                ref source,
                registers,
                ..
            } = *member.as_ref();
            let group = groups
                .entry((role, source.clone()))
                .or_insert_with(|| Group {
                    role,
                    source: source.clone(),
                    registers: 0,
                    members: Vec::new(),
                });
            group.registers += registers;
            group.members.push(member);
            *by_role.entry(role).or_default() += registers;
        }
        let mut groups = Vec::from_iter(groups.into_values());
        groups.sort_by_key(|group| {
            (
                Reverse(by_role[&group.role]),
                group.role,
                Reverse(group.registers),
            )
        });
        for group in &mut groups {
            group
                .members
                .sort_by_key(|member| Reverse(member.as_ref().registers));
        }
        groups
    }

    pub fn by_role(groups: &[Group<T>]) -> impl Iterator<Item = &[Group<T>]> {
        groups.chunk_by(|upper, lower| upper.role == lower.role)
    }

    pub fn total(groups: &[Group<T>]) -> u32 {
        groups.iter().map(|group| group.registers).sum()
    }
}

impl AsRef<Value> for Value {
    fn as_ref(&self) -> &Value {
        self
    }
}

impl View {
    pub fn of(subject: Subject, focus: Focus) -> View {
        let Focus { stage, bank, .. } = focus;
        let stages = Stages::of(subject);
        let function = stages.function(stage);
        let profile = Profile::of(&function);
        let loops = Loops::of(&function);
        let in_loops = profile.peak_among(bank, |inst| loops.holds(&function, inst));
        let mut view = View {
            focus,
            peak_in_loops: in_loops.as_ref().map(|peak| peak.registers),
            loops,
            peak: if focus.is_in_loops {
                in_loops
            } else {
                profile.peak(bank)
            },
            peak_source: None,
            peak_loop: None,
            groups: Vec::new(),
            function,
            profile,
        };
        if let Some(peak) = &view.peak {
            let roles = view.roles();
            let values = peak
                .live
                .iter()
                .map(|live| view.value(&stages, &roles, live.reg, live.registers));
            let groups = Group::all_of(values);
            view.peak_loop = roles.loop_at(peak.slot);
            view.groups = groups;
            view.peak_source = stages.source(Moment {
                stage,
                inst: peak.inst,
            });
        }
        view
    }

    pub(super) fn roles(&self) -> Roles<'_> {
        Roles::of(&self.function, &self.profile.liveness, &self.loops)
    }

    /// As it is seen from the peak.
    pub(super) fn value(&self, stages: &Stages, roles: &Roles, reg: Reg, registers: u32) -> Value {
        let usage = roles.value(reg, self.peak.as_ref().map_or(0, |peak| peak.slot));
        let moment = |&inst: &InstId| Moment {
            stage: self.focus.stage,
            inst,
        };
        let mut mentions = usage.definitions.iter().chain(&usage.readers).map(moment);
        let traced = usage
            .definitions
            .iter()
            .map(moment)
            .find_map(|at| stages.traced(at));
        Value {
            reg,
            name: self.function.reg_name(reg),
            bank: self.function.bank(reg).unwrap_or(self.focus.bank),
            registers,
            role: usage.role,
            definition: usage.definitions.first().map(|&inst| Definition {
                inst,
                opcode: self.function.opcode_name(inst).to_owned(),
                text: self.text_of(inst),
            }),
            source: mentions.find_map(|at| stages.source(at)),
            traced,
            decisions: traced
                .map(|inst| stages.decisions(inst))
                .unwrap_or_default(),
        }
    }

    /// Without its place in the source and its memory operands.
    pub fn text_of(&self, inst: InstId) -> String {
        let text = self.function.inst_text(inst);
        let end = [", debug-location ", " debug-location ", " :: "]
            .iter()
            .filter_map(|tail| text.find(tail))
            .min();
        text[..end.unwrap_or(text.len())].to_owned()
    }

    pub fn widest_values(&self) -> Vec<&Value> {
        let mut values = Vec::from_iter(self.values());
        values.sort_by_key(|value| Reverse(value.registers));
        values
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.groups.iter().flat_map(|group| &group.members)
    }
}
