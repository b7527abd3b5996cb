//! `docs/exec.md` lists the fields, and programs rely on them.

use crate::analysis::Metadata;
use crate::analysis::check::{FindingRecord, finding_json};
use crate::analysis::values::{caution_words, returned_registers, stop_words};
use crate::exec::{Accessor, Caution, Channel, End, RaceKind, Space, Stop};
use crate::mir::Reg;
use crate::study::execute::{Array, Entry, Execution, Number, Stage, element_name};
use serde::Serialize;
use serde_json::Value;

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
        waves: usize,
        threads: [u32; 3],
        group: [u32; 3],
        total_steps: usize,
    },
    Race {
        race: RaceKind,
        space: Space,
        argument: Option<usize>,
        offset: u64,
        first: Access,
        second: Access,
        message: String,
    },
    Overrun {
        argument: usize,
        offset: i64,
        writes: bool,
        access: Access,
        message: String,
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
        #[serde(flatten)]
        numbers: Option<Numbers<'a>>,
    },
}

#[derive(Serialize)]
struct Access {
    wave: u8,
    lane: u8,
    instruction: String,
    source: Option<String>,
}

#[derive(Serialize)]
struct Numbers<'a> {
    #[serde(rename = "type")]
    element: &'static str,
    shape: &'a [usize],
    numbers: Vec<Value>,
}

impl Numbers<'_> {
    /// JSON has no infinity or NaN, so those are strings.
    fn of(array: &Array) -> Numbers<'_> {
        let number = |entry: &Entry| match entry {
            Entry::Known(bits) => match Number::of(array.element, *bits) {
                Number::Integer(integer) => serde_json::Number::from_i128(integer).into(),
                Number::Float(float) if float.is_finite() => float.into(),
                Number::Float(float) => float.to_string().into(),
            },
            Entry::Opaque | Entry::Undefined => Value::Null,
        };
        Numbers {
            element: element_name(array.element),
            shape: &array.shape,
            numbers: array.entries.iter().map(number).collect(),
        }
    }
}

/// An execution, with the registers that were asked for.
pub struct Shown<'a> {
    pub execution: &'a Execution,
    pub registers: &'a [Reg],
    /// The input's, which a finding refers to.
    pub metadata: &'a Metadata,
}

impl<'a> Shown<'a> {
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
            stage: execution.stage,
            rule: trace.rule.name,
            seed: execution.launch.seed,
            lanes: self.execution.lane_count(),
            steps: run.step_count,
            finished: stop.is_none(),
            exact: run.is_exact(),
            stop: stop.map(|(stop, _)| stop),
            message: stop
                .map(|(stop, inst)| format!("It stopped {}.", stop_words(function, stop, inst))),
            waves: run.wave_count,
            threads: run.threads,
            group: execution.launch.group,
            total_steps: run.instruction_count,
        }];
        self.add_faults(&mut records);
        for (caution, message) in caution_words(function, run) {
            records.push(Record::Caution { caution, message });
        }
        if let Some(finding) = &execution.difference {
            let record = finding_json(&trace.function, Some(trace), finding, self.metadata);
            records.push(Record::Difference(Box::new(record)));
        }
        for &reg in self.registers {
            records.extend(execution.writes(reg).map(|(step, channels)| Record::Write {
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
        records.extend(
            execution
                .buffers
                .iter()
                .map(|(buffer, array)| Record::Buffer {
                    numbers: array.as_ref().map(Numbers::of),
                    argument: buffer.argument,
                    words: buffer.words.iter().map(|word| word.as_known()).collect(),
                }),
        );
        records
            .iter()
            .map(|record| Ok(serde_json::to_string(record)? + "\n"))
            .collect()
    }

    fn add_faults(&self, records: &mut Vec<Record<'a>>) {
        let execution = self.execution;
        let function = &execution.function;
        let access = |Accessor { wave, lane, inst }| Access {
            wave,
            lane,
            instruction: function.inst_text(inst),
            source: execution
                .metadata
                .source_line(function.text(function[inst].debug_location))
                .map(|line| line.to_string()),
        };
        for race in &execution.run.races {
            let in_buffer = execution.run.locate(race.address);
            records.push(Record::Race {
                race: race.kind,
                space: race.space,
                argument: in_buffer.map(|(argument, _)| argument),
                offset: in_buffer.map_or(race.address, |(_, offset)| offset),
                first: access(race.first),
                second: access(race.second),
                message: execution.race_sentence(race),
            });
        }
        for overrun in &execution.run.overruns {
            records.push(Record::Overrun {
                argument: overrun.argument,
                offset: overrun.offset,
                writes: overrun.is_write,
                access: access(overrun.accessor),
                message: execution.overrun_sentence(overrun),
            });
        }
    }

    /// An inactive lane is null.
    fn lanes(&self, active: u64, channels: &[Channel]) -> Vec<Option<Words>> {
        let words = |lane| {
            channels
                .iter()
                .map(|channel| channel.lane(lane).as_known())
                .collect()
        };
        (0..self.execution.lane_count())
            .map(|lane| (active >> lane & 1 != 0).then(|| words(lane)))
            .collect()
    }
}
