//! `docs/exec.md` lists the fields, and programs rely on them.

use super::Shown;
use crate::analysis::check::{FindingRecord, finding_json};
use crate::analysis::values::{caution_words, returned_registers, stop_words};
use crate::exec::{Caution, Channel, End, Stop};
use crate::study::execute::Stage;
use serde::Serialize;

/// A word that is undefined or opaque is null.
type Words = Vec<Option<u32>>;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Record<'a> {
    Run {
        function: &'a str,
        stage: Stage,
        rule: &'a str,
        seed: u64,
        lanes: usize,
        steps: usize,
        finished: bool,
        exact: bool,
        stop: Option<Stop>,
        message: Option<String>,
    },
    Caution {
        caution: Caution,
        message: String,
    },
    Difference(Box<FindingRecord>),
    Write {
        register: String,
        instruction: String,
        lanes: Vec<Option<Words>>,
    },
    Return {
        register: String,
        lanes: Vec<Option<Words>>,
    },
    Buffer {
        argument: usize,
        words: Words,
    },
}

impl Shown<'_> {
    pub fn json(&self) -> serde_json::Result<String> {
        let execution = self.execution;
        let function = &execution.function;
        let trace = &execution.trace;
        let run = &execution.run;
        let stop = match run.end {
            End::Finished => None,
            End::Stopped(stop, inst) => Some((stop, inst)),
        };
        let mut records = vec![Record::Run {
            function: &function.name,
            stage: self.options.stage,
            rule: trace.rule.name,
            seed: self.options.seed,
            lanes: self.lane_count(),
            steps: run.step_count,
            finished: stop.is_none(),
            exact: run.is_exact(),
            stop: stop.map(|(stop, _)| stop),
            message: stop
                .map(|(stop, inst)| format!("It stopped {}.", stop_words(function, stop, inst))),
        }];
        for (caution, message) in caution_words(function, run) {
            records.push(Record::Caution { caution, message });
        }
        if let Some(finding) = &execution.difference {
            let record = finding_json(&trace.function, Some(trace), finding, &self.metadata);
            records.push(Record::Difference(Box::new(record)));
        }
        for &reg in &self.registers {
            records.extend(self.writes(reg).map(|(step, channels)| Record::Write {
                register: function.reg_name(reg),
                instruction: function.inst_text(step.inst),
                lanes: self.lanes(step.exec, channels),
            }));
        }
        let active = run.returned().map_or(0, |end| end.lanes);
        for (register, channels) in returned_registers(function, run) {
            let lanes = self.lanes(active, channels);
            records.push(Record::Return { register, lanes });
        }
        records.extend(run.buffers().into_iter().map(|buffer| Record::Buffer {
            argument: buffer.argument,
            words: buffer.words.iter().map(|word| word.as_known()).collect(),
        }));
        records
            .iter()
            .map(|record| Ok(serde_json::to_string(record)? + "\n"))
            .collect()
    }

    /// An inactive lane is null.
    fn lanes(&self, active: u64, channels: &[Channel]) -> Vec<Option<Words>> {
        let words = |lane| {
            channels
                .iter()
                .map(|channel| channel.lane(lane).as_known())
                .collect()
        };
        (0..self.lane_count())
            .map(|lane| (active >> lane & 1 != 0).then(|| words(lane)))
            .collect()
    }
}
