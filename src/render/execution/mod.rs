//! A run of a work-group, as text.

mod buffers;
mod faults;

pub use buffers::cell;

use crate::analysis::values::{caution_words, returned_registers, stop_words};
use crate::analysis::{assumptions, count, readable_name};
use crate::exec::{Channel, End, lanes_of};
use crate::mir::Reg;
use crate::study::execute::{Execution, Stage};
use buffers::buffer_text;

const PER_ROW: usize = 8;
const MOST_WRITES: usize = 16;
const MOST_FAULTS: usize = 8;

impl Execution {
    /// `comparison` is what `--compare` found.
    pub fn text(
        &self,
        shown: &[Reg],
        comparison: Option<String>,
        prose: &textwrap::Options,
    ) -> String {
        let function = &self.function;
        let run = &self.run;
        let mut sections = vec![self.heading(), textwrap::fill(&self.ending(), prose) + "\n"];
        sections.extend(self.faults(prose));
        sections.extend(comparison);
        for &reg in shown {
            let name = function.reg_name(reg);
            let total = self.writes(reg).count();
            for (number, (step, channels)) in self.writes(reg).enumerate().take(MOST_WRITES) {
                let line = self
                    .metadata
                    .in_source_terms(&function.inst_text(step.inst));
                let title = format!("{name}, write {} of {total}", number + 1);
                sections.push(format!(
                    "{line}\n{}",
                    self.register(&title, step.exec, channels)
                ));
            }
            if total == 0 {
                sections.push(format!("{name} is never written.\n"));
            } else if total > MOST_WRITES {
                sections.push(format!("--json has all {total} writes of {name}.\n"));
            }
        }
        let active = run.returned().map_or(0, |end| end.lanes);
        for (name, channels) in returned_registers(function, run) {
            sections.push(self.register(&format!("{name} at the end"), active, channels));
        }
        for (buffer, array) in &self.buffers {
            if !buffer.words.is_empty() {
                sections.push(buffer_text(buffer, array.as_ref()));
            }
        }
        let elsewhere = run.count_of_writes_outside(self.buffers.iter().map(|(buffer, _)| buffer));
        if elsewhere > 0 {
            sections.push(format!(
                "{} written outside what is shown.\n",
                count(elsewhere, "word")
            ));
        }
        sections.join("\n")
    }

    fn heading(&self) -> String {
        let function = &self.function;
        let rule = self.trace.rule.name;
        let stage = match self.stage {
            Stage::Ir => "the IR".to_owned(),
            Stage::Before => "before the pass".to_owned(),
            Stage::After => format!("after {rule}"),
            Stage::Final => format!("final code after {rule}"),
        };
        let target = assumptions(&function.subtarget);
        let group = match self.launch.group {
            [0, 0, 0] => String::new(),
            [x, y, z] => format!(" · group {x},{y},{z}"),
        };
        format!(
            "{} · {stage} · {target}{group} · seed {}\n",
            readable_name(&function.name),
            self.launch.seed
        )
    }

    fn ending(&self) -> String {
        let run = &self.run;
        let waves = match run.wave_count {
            1 => format!("A wave of {}", self.lane_count()),
            waves => format!("{waves} waves of {}", self.lane_count()),
        };
        let steps = count(run.instruction_count, "step");
        let mut sentences = vec![match run.end {
            End::Finished => format!("{waves} ran to the end in {steps}."),
            End::Stopped(stop, inst) => format!(
                "{waves} did not run to the end. After {steps} {} stopped {}. What follows is as it stood then.",
                self.stopper(),
                stop_words(&self.function, stop, inst)
            ),
        }];
        for (_, sentence) in caution_words(&self.function, run) {
            sentences.push(sentence);
        }
        if run.has_opaque_values() {
            sentences.push("A value that starts with ~ is opaque: it stands in for one that mirstep cannot compute.".to_owned());
        }
        sentences.join("\n")
    }

    fn stopper(&self) -> String {
        match self.run.stopped_wave {
            Some(wave) if self.run.wave_count > 1 => format!("wave {wave}"),
            _ => "it".to_owned(),
        }
    }

    fn faults(&self, prose: &textwrap::Options) -> Vec<String> {
        let run = &self.run;
        let mut sections = Vec::new();
        for race in run.races.iter().take(MOST_FAULTS) {
            let mut text = textwrap::fill(&self.race_sentence(race), prose) + "\n";
            text += &self.origin(race.first);
            if race.first.inst != race.second.inst {
                text += &self.origin(race.second);
            }
            sections.push(text);
        }
        for overrun in run.overruns.iter().take(MOST_FAULTS) {
            let sentence = textwrap::fill(&self.overrun_sentence(overrun), prose);
            sections.push(format!("{sentence}\n{}", self.origin(overrun.accessor)));
        }
        if run.races.len().max(run.overruns.len()) > MOST_FAULTS {
            sections.push("--json has more of these.\n".to_owned());
        }
        if !run.races.is_empty() && self.launch.leaves_inputs_to_seed() {
            sections
                .push("Inputs that come from the seed may be the cause of a race.\n".to_owned());
        }
        sections
    }

    fn register(&self, title: &str, active: u64, channels: &[Channel]) -> String {
        let title = match self.run.wave_count {
            1 => title.to_owned(),
            _ => format!("{title}, in wave {}", self.launch.watched_wave),
        };
        let mut text = String::new();
        for (index, channel) in channels.iter().enumerate() {
            let word = if channels.len() > 1 {
                format!(", word {index}")
            } else {
                String::new()
            };
            let first = channel.lane(lanes_of(active).next().unwrap_or(0));
            if lanes_of(active).all(|lane| channel.lane(lane) == first) {
                text += &format!(
                    "{title}{word}: {first} in {}\n",
                    count(active.count_ones(), "active lane")
                );
                continue;
            }
            text += &format!("{title}{word}:\n");
            for start in (0..self.lane_count()).step_by(PER_ROW) {
                let cell = |lane: usize| match active >> lane & 1 {
                    0 => format!(" {:>10}", "·"),
                    _ => format!(" {:>10}", channel.lane(lane)),
                };
                let cells: String = (start..start + PER_ROW).map(cell).collect();
                text += &format!("  lane {start:>2}:{cells}\n");
            }
        }
        text
    }
}
