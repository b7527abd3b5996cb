//! Why a register is in its bank: the decisions behind it, back to the value that started them.

use super::uniformity::{Uniformities, Uniformity};
use super::{Narrator, headline};
use crate::measure::Loops;
use crate::mir::target::{Arch, Bank};
use crate::mir::{Constraint, DefUse, Function, InstId, Reg, VReg};
use crate::passes::Kind;
use crate::passes::{DecisionId, Edit, Trace};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::VecDeque;

/// How many links are shown from each end of a long chain.
const SHOWN_AT_EACH_END: usize = 12;

pub struct Link {
    pub decision: Option<DecisionId>,
    pub inst: Option<InstId>,
    pub text: String,
}

impl Link {
    fn remark(text: String) -> Link {
        Link {
            decision: None,
            inst: None,
            text,
        }
    }

    fn at_line(function: &Function, inst: InstId, text: String) -> Link {
        Link {
            decision: None,
            inst: Some(inst),
            text: format!("← {text}\n    {}", function.inst_text(inst)),
        }
    }
}

pub fn why(input: &Function, trace: &Trace, narrator: &mut Narrator, reg: VReg) -> Vec<Link> {
    let mut links = vec![Link::remark(fate(input, trace, reg))];
    let about = |&id: &DecisionId| {
        trace[id].parent.is_none()
            && trace[id]
                .subject
                .is_some_and(|inst| trace.function[inst].result() == Some(reg.into()))
    };
    let placed = placing_edit(trace, reg).and_then(|edit| trace.owner(edit));
    match placed
        .or_else(|| lane_read_behind(trace, reg))
        .or_else(|| trace.ids().rfind(about))
    {
        Some(decision) => links.extend(links_from(input, trace, narrator, decision)),
        None => links.extend(origin_of_value(input, reg)),
    }
    links
}

/// A decision, the decisions that led to it, and the value behind the first of them.
pub fn links_from(
    input: &Function,
    trace: &Trace,
    narrator: &mut Narrator,
    start: DecisionId,
) -> Vec<Link> {
    // A sub-step is explained by what caused its parent, as well as by the parent.
    let mut chain: Vec<_> = trace.causes(start).collect();
    let sub_steps = trace
        .children(Some(start))
        .filter(|&step| !trace[step].edits().is_empty())
        .last();
    let value = chain
        .iter()
        .rev()
        .copied()
        .chain(sub_steps)
        .find_map(|id| trace[id].facts.value_read()?.as_virtual());
    // The score says all that the collecting of its chain does.
    chain.retain(|&id| id == start || trace[id].facts.kind() != Kind::Chain);

    let hidden = SHOWN_AT_EACH_END..chain.len().saturating_sub(SHOWN_AT_EACH_END);
    let mut links = Vec::new();
    for (place, &id) in chain.iter().enumerate() {
        if !hidden.contains(&place) {
            let is_telling = place == 0 || trace[id].facts.kind() != Kind::Move;
            let detail = if is_telling {
                format!("\n    {}", narrator.explain(trace, id))
            } else {
                String::new()
            };
            let text = format!("← {}: {}{detail}", trace.label(id), headline(trace, id));
            links.push(Link {
                decision: Some(id),
                inst: None,
                text,
            });
        } else if place == hidden.start {
            links.push(Link::remark(format!(
                "← {} more, each moved because it reads the next",
                hidden.len()
            )));
        }
    }
    links.extend(
        value
            .and_then(|value| as_in_input(input, trace, value))
            .into_iter()
            .flat_map(|value| origin_of_value(input, value)),
    );
    links
}

fn fate(input: &Function, trace: &Trace, reg: VReg) -> String {
    let function = &trace.function;
    let name = function.reg_name(reg);
    let class = |reg: VReg| function.constraint_name(function[reg].constraint);
    let successor = |&old: &VReg| {
        trace.edits.iter().find_map(|edit| {
            if let Edit::Supersede { old: own, new } = *edit {
                (own == old).then_some(new)
            } else {
                None
            }
        })
    };
    let last = std::iter::successors(Some(reg), successor)
        .take(function.vregs.len())
        .last()
        .unwrap_or(reg);
    let replaced = if last == reg {
        String::new()
    } else {
        format!(
            " The pass replaces it with {}, which is {}.",
            function.reg_name(last),
            class(last)
        )
    };
    match input
        .vregs
        .get(reg.index())
        .map(|info| input.constraint_name(info.constraint))
    {
        None => format!(
            "{name} is {}, and was made by the pass.{replaced}",
            class(reg)
        ),
        Some(original) if last != reg => format!("{name} is {original} in the input.{replaced}"),
        Some(original) if original != class(reg) => {
            format!(
                "{name} is {original} in the input, and {} after the pass.",
                class(reg)
            )
        }
        Some(original) => format!("{name} is {original} in the input, and stays so."),
    }
}

/// The last edit that made the register, replaced it, or changed its bank.
fn placing_edit(trace: &Trace, reg: VReg) -> Option<usize> {
    let bank = |constraint| match constraint {
        Constraint::Class(class) => class.bank(),
        Constraint::Bank(bank) => Some(bank),
        _ => None,
    };
    trace.edits.iter().rposition(|edit| match *edit {
        Edit::AddReg { reg: own, .. } | Edit::Supersede { old: own, .. } => own == reg,
        Edit::Constrain { reg: own, old, new } => own == reg && bank(old) != bank(new),
        _ => false,
    })
}

/// For a register that stayed scalar, the nearest readfirstlane upstream that let it.
pub fn lane_read_behind(trace: &Trace, reg: VReg) -> Option<DecisionId> {
    let function = &trace.function;
    let reads = trace.of_kind(Kind::Readfirstlane);
    let read_by: FxHashMap<_, _> = reads
        .flat_map(|id| trace.inserted_by(id).map(move |inst| (inst, id)))
        .collect();
    if read_by.is_empty() {
        return None;
    }
    let lists = DefUse::of(function);
    let mut pending = VecDeque::from([reg]);
    let mut seen = FxHashSet::default();
    while let Some(reg) = pending.pop_front() {
        let Some(def) = lists
            .def(reg)
            .filter(|&def| function.is_in(reg, Bank::Sgpr) && seen.insert(def))
        else {
            continue;
        };
        if let Some(&decision) = read_by.get(&def) {
            return Some(decision);
        }
        pending.extend(
            function[def]
                .inputs()
                .filter_map(|(_, input)| input.reg.as_virtual()),
        );
    }
    None
}

fn as_in_input(input: &Function, trace: &Trace, reg: VReg) -> Option<VReg> {
    if reg.index() < input.vregs.len() {
        return Some(reg);
    }
    let maker = trace.owner(
        trace
            .edits
            .iter()
            .position(|edit| matches!(*edit, Edit::AddReg { reg: own, .. } if own == reg))?,
    )?;
    input[trace.origin(trace[maker].subject?)]
        .result()?
        .as_virtual()
}

/// The instruction that computes a value, and what makes that value differ between lanes.
fn origin_of_value(input: &Function, reg: VReg) -> Vec<Link> {
    let lists = DefUse::of(input);
    let loops = Loops::of(input);
    let forwarded = |&def: &InstId| {
        let only_forwards = input[def].opcode.takes_any_bank();
        let sources = input[def]
            .inputs()
            .filter(|_| only_forwards)
            .filter_map(|(_, read)| lists.def(read.reg.as_virtual()?));
        sources
            .filter(|&source| source != def)
            .min_by_key(|&source| Reverse(input.block_of(source).map(|block| loops.depth(block))))
    };
    let mut seen = FxHashSet::default();
    let Some(def) = std::iter::successors(lists.def(reg), forwarded)
        .take_while(|&def| seen.insert(def))
        .last()
    else {
        return Vec::new();
    };
    let name = input.reg_name(reg);
    let place = match input[def].result().and_then(|result| input.bank(result)) {
        Some(Bank::Either) => ", which may write either vector bank".to_owned(),
        Some(bank) => format!(", which writes {}s", bank.name().to_uppercase()),
        None => String::new(),
    };
    let by = if input[def].result() == Some(Reg::from(reg)) {
        "is defined"
    } else {
        "gets its value, through copies,"
    };
    let opening = format!("{name} {by} by this {}{place}.", input.opcode_name(def));
    if input.subtarget.arch != Arch::Amdgpu {
        return vec![Link::at_line(input, def, opening)];
    }
    let uniformities = Uniformities::of(input);
    let (verdict, source) = match uniformities.of_reg(reg) {
        Uniformity::Divergent(_)
            if uniformities.in_whole_rows(input).of_reg(reg) == Uniformity::Uniform =>
        {
            let text = format!(
                "{opening} LLVM takes the value for divergent, since it comes from a work-item id. It is uniform {}.",
                super::uniformity::whole_rows(input.subtarget.wave_size)
            );
            return vec![Link::at_line(input, def, text)];
        }
        Uniformity::Uniform => {
            let text = format!("{opening} The value is uniform: every lane holds the same.");
            return vec![Link::at_line(input, def, text)];
        }
        Uniformity::Divergent(source) => ("The value is divergent", source),
        Uniformity::Unknown(source) => ("Whether the lanes agree is unknown", source),
    };
    let cause = source.cause.words();
    if source.inst == def {
        return vec![Link::at_line(
            input,
            def,
            format!("{opening} {verdict}: it {cause}."),
        )];
    }
    let root = format!("{verdict}, since it depends on this instruction, which {cause}.");
    vec![
        Link::at_line(input, def, opening),
        Link::at_line(input, source.inst, root),
    ]
}
