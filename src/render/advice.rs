//! Advice in sentences, and as JSON. `docs/advice.md` lists the fields, and programs rely on them.

use super::figures::thousands;
use crate::analysis::count;
use crate::open::Input;
use crate::pipeline::assembly::{Assembly, Cost};
use crate::study::advise::{Advice, Reach, Timing, Yardstick, failure_in};
use crate::study::change::Trial;
use crate::study::finish::Finished;
use crate::study::values::Verdict;
use serde_json::{Value as Json, json};

pub const ESTIMATES: &str = "Cycles are estimates, and counts are static: nothing was run on a GPU. Time the kernel \
    before you keep a change.";

/// Lines that start with a space are code, and stay as they are.
pub fn wrap(text: &str, width: usize, indent: &str) -> String {
    let options = textwrap::Options::new(width)
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false)
        .initial_indent(indent)
        .subsequent_indent(indent);
    let mut lines = Vec::new();
    for line in text.lines() {
        lines.push(if line.starts_with(' ') {
            format!("{indent}{line}")
        } else {
            textwrap::fill(line, &options)
        });
    }
    lines.join("\n")
}

/// Such as "cycles 4,100 → 3,048 (-26%), loop instructions 482 → 193".
pub fn gain(before: &Assembly, after: &Assembly) -> String {
    let mut parts = Vec::new();
    if let (Some(old), Some(new)) = (Timing::of(before), Timing::of(after))
        && old.cycles != new.cycles
    {
        let percent = 100.0 * (f64::from(new.cycles) / f64::from(old.cycles.max(1)) - 1.0);
        parts.push(format!(
            "cycles {} → {} ({percent:+.0}%)",
            thousands(old.cycles),
            thousands(new.cycles)
        ));
    }
    parts.push(after.changes_from(before));
    parts.retain(|part| !part.is_empty());
    parts.join(", ")
}

/// What a change gives up, a sentence for each.
pub(super) fn costs(before: &Assembly, after: &Assembly) -> Vec<String> {
    let mut costs = Vec::new();
    let (old, new) = (before.measures, after.measures);
    if let (Some(old), Some(new)) = (old.occupancy, new.occupancy)
        && new < old
    {
        costs.push(format!(
            "It costs {} on each SIMD.",
            count((old - new) as usize, "wave")
        ));
    }
    let outside = |assembly: &Assembly| {
        let all = assembly.instructions.iter();
        all.filter(|inst| inst.depth == 0 && inst.cost == Some(Cost::Scratch))
            .count()
    };
    if outside(after) > outside(before) {
        costs.push(format!(
            "It spills more outside the loops, which the cycles leave out: scratch accesses there {} → {}.",
            outside(before),
            outside(after)
        ));
    }
    if new.scratch_accesses > old.scratch_accesses {
        costs.push("It spills more inside the loops, where the estimate is weakest.".to_owned());
    }
    costs
}

impl Trial {
    /// Such as "loop instructions 35 → 20". `None` unless both compiles ended.
    pub fn gain(&self) -> Option<String> {
        Some(gain(self.before.as_ref().ok()?, self.after.as_ref().ok()?))
    }

    pub fn costs(&self) -> Vec<String> {
        match (&self.before, &self.after) {
            (Ok(before), Ok(after)) => costs(before, after),
            _ => Vec::new(),
        }
    }

    /// Where the code does not come from the compiler that the input's own does.
    pub fn route_remark(&self, input: &Input) -> Option<String> {
        let own = input.recipe()?.compiler.name();
        if self.compiler.name() == own {
            return None;
        }
        Some(format!(
            "This code is finished from MIR by {}, since the LLVM that {own} generates code with takes only IR.",
            self.compiler.name()
        ))
    }

    pub fn check_sentence(&self) -> String {
        let Some(check) = &self.check else {
            return "It has not been checked.".to_owned();
        };
        let complaint = failure_in(&check.verdict).filter(|failure| failure.is_verifiers());
        let opening = match (&check.verdict, complaint) {
            (_, Some(complaint)) => return format!("It fails the verifier: {complaint}"),
            (Verdict::Differs(difference), _) if check.is_builds_fault => {
                return format!(
                    "It computes other values, and so does the unchanged code. {}",
                    difference.sentence()
                );
            }
            (Verdict::Differs(difference), _) => {
                return format!("It computes other values. {}", difference.sentence());
            }
            _ if check.is_verified => "It passes the verifier.",
            _ => "The verifier could not judge it.",
        };
        format!("{opening} {}", check.verdict.sentence())
    }

    fn check_json(&self) -> Json {
        let values = match self.check.as_ref().map(|check| &check.verdict) {
            Some(Verdict::Same(_)) => "same",
            Some(Verdict::Differs(_)) => "different",
            Some(Verdict::NotCompared(_)) | None => "not-compared",
        };
        json!({
            "verified": self.check.as_ref().is_some_and(|check| check.is_verified),
            "values": values,
            "message": self.check_sentence(),
        })
    }
}

impl Reach {
    pub fn heading(self) -> &'static str {
        match self {
            Reach::User => "What you can set",
            Reach::Assembly => "What no option gives, and --write can ship",
            Reach::OtherCompiler => "For comparison, another compiler",
        }
    }
}

impl Advice {
    /// The figures as they stand, and their cause.
    pub fn standing(&self) -> String {
        let blame = match &self.blame {
            Ok(blame) => blame,
            Err(error) if self.before().is_some() => {
                return format!("The cause of its cost is not known: {error}");
            }
            Err(error) => {
                return format!("It could not be compiled, so nothing was tried: {error}");
            }
        };
        let mut text = blame.basis();
        if !blame.has_builds_loops() {
            text += " The figures below are that compile's, and may not hold for your compiler.";
        } else if let Some(cause) = blame.cause_sentence(&self.trace) {
            text += &format!(" {cause}");
        }
        text
    }

    /// What the changes are ranked by. `None` if none was tried.
    pub fn ranking(&self) -> Option<String> {
        self.trials.first()?;
        let before = self.before()?;
        let Some(timing) = Timing::of(before) else {
            return Some("Changes are ranked by counts and occupancy, since these loops have no estimate of cycles.".to_owned());
        };
        let loops = match timing.loops {
            1 => "the hot loop".to_owned(),
            several => format!("each of the {several} hot loops, added up"),
        };
        let mut text = format!(
            "Changes are ranked by the estimated cycles of a trip round {loops}, and by the occupancy."
        );
        if before.measures.occupancy > Some(1) {
            text += " The cycles are those of a wave alone. Here several share a SIMD and hide part of them, so the gain will be less.";
        }
        Some(text)
    }

    /// The lines under an advised change: what it gains and costs, how to make it, and how it was checked.
    pub fn details(&self, trial: &Trial, input: &Input) -> Vec<String> {
        let mut details = Vec::from_iter(trial.gain());
        details.extend(trial.costs());
        details.push(trial.how(input).text);
        details.extend(trial.condition());
        if let Some(mut remark) = trial.route_remark(input) {
            remark += " Both sides above are that one's.";
            if let (Some(own), Ok(after), Ok(before)) = (self.before(), &trial.after, &trial.before)
                && own.measures != before.measures
            {
                remark += &format!(" Against the build: {}.", gain(own, after));
            }
            details.push(remark);
        }
        details.push(trial.check_sentence());
        details
    }

    /// Why there is no advice, and what is held back.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::from_iter(self.own_flag_remark());
        if self.before().is_some() && !self.has_loops() {
            remarks.push("It has no loops, so nothing was tried.".to_owned());
        } else if self.blame.is_ok() && self.helpful().next().is_none() {
            remarks.push("Nothing that was tried helps.".to_owned());
        }
        if self.is_cut_short {
            remarks.push("The compiles ran out before every single change was tried; --compiles allows more.".to_owned());
        }
        if let Some(error) = self.wrong.iter().find_map(|fix| fix.error.as_ref()) {
            remarks.push(format!(
                "Keeping a value scalar would save work, but is wrong here, so it is not advised. {}",
                error.message
            ));
        }
        for trial in self.trials.iter().filter(|trial| trial.is_rejected()) {
            let verdict = if trial.is_bug() {
                "That is a bug in the compiler"
            } else {
                "The value is not uniform, then"
            };
            remarks.push(format!(
                "The code is quicker with {}, but wrong, so that is not advised. {} {verdict}.",
                trial.title(),
                trial.check_sentence()
            ));
        }
        remarks
    }

    fn own_flag_remark(&self) -> Option<String> {
        let (flag, trial) = self.flag_at_fault()?;
        Some(format!(
            "The cost comes with the input's own flag `{flag}`. Without it: {}.",
            trial.gain()?
        ))
    }

    /// One object for each change that is advised, and one for each that its check shows to be wrong.
    pub fn json(&self, input: &Input) -> Vec<Json> {
        let Ok(blame) = &self.blame else {
            return Vec::new();
        };
        let measures = |finished: &Finished| finished.as_ref().ok().map(|own| own.measures);
        let cycles = |finished: &Finished| Some(Timing::of(finished.as_ref().ok()?)?.cycles);
        let object = |kind: &str, trial: &Trial| {
            let how = trial.how(input);
            json!({
                "kind": kind,
                "function": self.trace.function.name,
                "change": trial.title(),
                "changes": Vec::from_iter(trial.changes.iter().map(|change| change.title())),
                "how": how.text,
                "can_be_set": how.can_be_set,
                "condition": trial.condition(),
                "ranked_by": self.merit(trial).map_or(Yardstick::Counts, |merit| merit.yardstick),
                "before": measures(&trial.before),
                "after": measures(&trial.after),
                "hot_cycles": {"before": cycles(&trial.before), "after": cycles(&trial.after)},
                "costs": trial.costs(),
                "check": trial.check_json(),
                "best": self.best().is_some_and(|best| std::ptr::eq(best, trial)),
                "reproduced": blame.has_builds_loops(),
                "cause": blame.cause_label(&self.trace),
            })
        };
        let mut all: Vec<_> = self
            .helpful()
            .map(|trial| object("advice", trial))
            .collect();
        all.extend(
            self.trials
                .iter()
                .filter(|trial| trial.is_bug())
                .map(|trial| object("bug", trial)),
        );
        all
    }
}
