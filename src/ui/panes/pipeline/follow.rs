//! Follows the cursor's instruction to the next pass that touches it. Where that ends, its register leads on.

use super::listing::Functions;
use crate::analysis::count;
use crate::pipeline::{Difference, Fate, Moment};
use crate::ui::selection::Stop;

/// Where following leads, and what to say of it.
pub enum Lead {
    To(Stop, String),
    /// Nothing touches it again.
    Assembly(Stop),
    Nowhere(String),
}

fn fate_of(differences: &[Difference], line: Moment) -> Fate {
    let difference = &differences[line.stage];
    let place = difference.place_of(line);
    place.map_or(Fate::Same, |place| difference.lines[place].fate)
}

fn verb(fate: Fate) -> &'static str {
    match fate {
        Fate::Same => "keeps",
        Fate::Moved => "moves",
        Fate::Changed | Fate::Former => "changes",
        Fate::Inserted => "inserts",
        Fate::Removed => "removes",
    }
}

fn arrive(from: &Stop, stage: usize, line: Moment, fate: Fate) -> Lead {
    let stop = Stop {
        stage,
        line: Some(line),
        ..from.clone()
    };
    let mut notice = format!(
        "{} {} it",
        from.blame.pipeline.stages[stage].pass,
        verb(fate)
    );
    match fate {
        Fate::Removed => notice += ". > goes on with the register under the cursor",
        Fate::Inserted => notice += ". < goes on with the register under the cursor",
        _ => {}
    }
    Lead::To(stop, notice)
}

pub fn forwards(stop: &Stop, differences: &[Difference], functions: &Functions) -> Lead {
    let pipeline = &stop.blame.pipeline;
    let Some(mut line) = stop.line else {
        return Lead::Nowhere("There is no line to follow".to_owned());
    };
    if line.stage < stop.stage && pipeline.children(line).is_empty() {
        let heir = |other: Moment| pipeline.children(other).first().copied();
        return by_register(stop, line, functions, stop.stage, heir);
    }
    while line.stage < pipeline.last() {
        let Some(&child) = pipeline.children(line).first() else {
            return arrive(stop, line.stage + 1, line, Fate::Removed);
        };
        line = child;
        let fate = fate_of(differences, line);
        if fate != Fate::Same {
            return arrive(stop, line.stage, line, fate);
        }
    }
    Lead::Assembly(Stop::on(&stop.blame, line))
}

pub fn backwards(stop: &Stop, differences: &[Difference], functions: &Functions) -> Lead {
    let pipeline = &stop.blame.pipeline;
    let Some(line) = stop.line else {
        return Lead::Nowhere("There is no line to follow".to_owned());
    };
    for earlier in pipeline.past(line).filter(|at| at.stage < stop.stage) {
        match fate_of(differences, earlier) {
            _ if earlier.stage == 0 => return arrive(stop, 0, earlier, Fate::Inserted),
            Fate::Same => {}
            fate => return arrive(stop, earlier.stage, earlier, fate),
        }
    }
    match stop.stage.checked_sub(1) {
        Some(stage) => by_register(stop, line, functions, stage, |other| {
            pipeline.past(other).nth(1)
        }),
        None => Lead::Nowhere("This is the first pass".to_owned()),
    }
}

/// Goes over to the nearest line that has the cursor's register, and that `across` finds on the other side of the pass.
fn by_register(
    stop: &Stop,
    line: Moment,
    functions: &Functions,
    stage: usize,
    across: impl Fn(Moment) -> Option<Moment>,
) -> Lead {
    let function = functions.at_stage(line.stage);
    let Some(register) = functions.register(line, stop.register) else {
        return Lead::Nowhere("This line has no register to follow".to_owned());
    };
    let name = function.reg_name(register);
    let mut mentions = Vec::new();
    for inst in function.insts() {
        let mut registers = function[inst].regs();
        let place = registers.position(|(_, operand)| operand.reg == register);
        mentions.extend(place.map(|place| (inst, place)));
    }
    mentions.sort_by_key(|(inst, _)| inst.index().abs_diff(line.inst.index()));
    for (inst, register) in mentions {
        if let Some(other) = across(Moment { inst, ..line }) {
            let stop = Stop {
                stage,
                line: Some(other),
                register,
                blame: stop.blame.clone(),
            };
            return Lead::To(
                stop,
                format!("Following {name}, by the nearest line that has it"),
            );
        }
    }
    Lead::Nowhere(format!("No line on the other side of this pass has {name}"))
}

/// Such as "amdgpu-isel → greedy → 4 instructions of assembly": the passes that touch the line.
pub fn history(stop: &Stop, differences: &[Difference]) -> Vec<String> {
    let pipeline = &stop.blame.pipeline;
    let Some(line) = stop.line else {
        return Vec::new();
    };
    let mut life: Vec<_> = pipeline.past(line).collect();
    life.reverse();
    let heir = |&at: &Moment| pipeline.children(at).first().copied();
    life.extend(std::iter::successors(heir(&line), heir));
    let mut passes = Vec::new();
    for &at in &life {
        if at.stage == 0 || fate_of(differences, at) != Fate::Same {
            passes.push(pipeline.stages[at.stage].pass.clone());
        }
    }
    let last = life[life.len() - 1];
    let in_assembly = stop.blame.places_of(line).len();
    passes.push(match pipeline.stages.get(last.stage + 1) {
        Some(remover) if in_assembly == 0 => format!("removed by {}", remover.pass),
        _ => format!("{} of assembly", count(in_assembly, "instruction")),
    });
    passes
}
