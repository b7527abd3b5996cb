use super::Shown;
use crate::analysis::values::{caution_words, returned_registers, stop_words};
use crate::analysis::{assumptions, count};
use crate::cli::check::describe_finding;
use crate::cli::output;
use crate::exec::{Buffer, Channel, End, lanes_of};
use crate::study::execute::Stage;

const PER_ROW: usize = 8;
const MOST_ROWS: usize = 64;
const MOST_WRITES: usize = 16;

impl Shown<'_> {
    pub fn text(&self) -> String {
        let function = &self.execution.function;
        let run = &self.execution.run;
        let mut sections = vec![self.heading(), self.ending()];
        if self.options.compare {
            sections.push(self.comparison());
        }
        for &reg in &self.registers {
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
        sections.extend(
            run.buffers()
                .iter()
                .filter(|buffer| !buffer.words.is_empty())
                .map(words_of),
        );
        let elsewhere = run.count_of_unshown_writes();
        if elsewhere > 0 {
            sections.push(format!(
                "{} written outside what is shown.\n",
                count(elsewhere, "word")
            ));
        }
        sections.join("\n")
    }

    fn heading(&self) -> String {
        let function = &self.execution.function;
        let rule = self.execution.trace.rule.name;
        let stage = match self.options.stage {
            Stage::Before => "before the pass".to_owned(),
            Stage::After => format!("after {rule}"),
            Stage::Final => format!("final code after {rule}"),
        };
        let target = assumptions(&function.subtarget);
        format!(
            "{} · {stage} · {target} · seed {}\n",
            function.name, self.options.seed
        )
    }

    fn ending(&self) -> String {
        let function = &self.execution.function;
        let run = &self.execution.run;
        let wave = format!("A wave of {}", self.lane_count());
        let steps = count(run.step_count, "step");
        let mut sentences = vec![match run.end {
            End::Finished => format!("{wave} ran to the end in {steps}."),
            End::Stopped(stop, inst) => format!(
                "{wave} did not run to the end. After {steps} it stopped {}. What follows is as it stood then.",
                stop_words(function, stop, inst)
            ),
        }];
        sentences.extend(
            caution_words(function, run)
                .into_iter()
                .map(|(_, sentence)| sentence),
        );
        if !run.cautions.is_empty() {
            sentences.push("A value that starts with ~ is opaque: it stands in for one that mirstep cannot compute.".to_owned());
        }
        textwrap::fill(&sentences.join("\n"), output::prose()) + "\n"
    }

    fn comparison(&self) -> String {
        let trace = &self.execution.trace;
        match &self.execution.difference {
            Some(finding) => {
                describe_finding(&trace.function, Some(trace), finding, &self.metadata)
            }
            None => format!(
                "{}\n",
                textwrap::fill(&self.execution.extent, output::prose())
            ),
        }
    }

    fn register(&self, title: &str, active: u64, channels: &[Channel]) -> String {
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

fn words_of(buffer: &Buffer) -> String {
    let mut text = format!(
        "Argument {} points to {}:\n",
        buffer.argument,
        count(buffer.words.len(), "word")
    );
    for (row, words) in buffer.words.chunks(PER_ROW).enumerate().take(MOST_ROWS) {
        let cells: String = words.iter().map(|word| format!(" {word:>10}")).collect();
        text += &format!("  word {:>3}:{cells}\n", row * PER_ROW);
    }
    if buffer.words.len() > MOST_ROWS * PER_ROW {
        text += "  --json has the rest.\n";
    }
    text
}
