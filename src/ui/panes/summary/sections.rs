//! The summary's text. Every figure and every sentence about one comes from a study, as the commands print it.

use super::{Entry, Target};
use crate::analysis::check::Severity;
use crate::analysis::{Side, count, short_name};
use crate::pipeline::assembly::{Assembly, Basis, Cost, Figures, Loop};
use crate::render::advice::gain;
use crate::render::figures;
use crate::study::advise::{Advice, Timing};
use crate::study::blame::{Blame, Experiment, Lever};
use crate::study::change::{Change, Trial};
use crate::ui::model::{Advised, FinalCheck, Model, Run};
use crate::ui::selection::{Cell, Place, Selection};
use crate::ui::theme::{self, ACCENT, ALARM, FAINT, PLAIN, STRONG, clipped};
use ratatui::style::Style;
use ratatui::text::Line;
use std::sync::Arc;

const MOST_ERRORS: usize = 3;
const MOST_ADVICE: usize = 4;
const MOST_LOOPS: usize = 8;
const MOST_FUNCTIONS: usize = 8;

struct Page<'a> {
    model: &'a Model,
    side: Side,
    run: &'a Run,
    width: u16,
    entries: Vec<Entry>,
}

pub fn entries(selection: &Selection, width: u16) -> Vec<Entry> {
    let model = selection.model();
    let mut page = Page {
        model,
        side: selection.side(),
        run: &model.runs[selection.side()],
        width,
        entries: Vec::new(),
    };
    page.errors();
    page.final_code();
    page.other_side();
    page.cause();
    page.advice();
    page.pipeline();
    page.checks();
    page.costs();
    page.loops();
    page.functions();
    page.entries
}

impl Page<'_> {
    fn set(&self, text: &str, style: Style) -> Vec<Line<'static>> {
        let mut lines = theme::paragraphs(text, self.width);
        for span in lines.iter_mut().flat_map(|line| &mut line.spans) {
            span.style = style.patch(span.style);
        }
        lines
    }

    fn add(&mut self, text: &str, style: Style, target: Option<Target>) {
        self.entries.push(Entry {
            lines: self.set(text, style),
            details: Vec::new(),
            target,
        });
    }

    fn say(&mut self, text: &str) {
        self.add(text, PLAIN, None);
    }

    /// Under the last entry, and as a part of it.
    fn go_on(&mut self, text: &str, style: Style) {
        let lines = self.set(text, style);
        if let Some(entry) = self.entries.last_mut() {
            entry.lines.extend(lines);
        }
    }

    /// The same, but only while that entry is selected.
    fn detail(&mut self, text: &str) {
        let lines = self.set(&format!("  {}", text.replace('\n', "\n  ")), FAINT);
        if let Some(entry) = self.entries.last_mut() {
            entry.details.extend(lines);
        }
    }

    fn heading(&mut self, text: &str) {
        if !self.entries.is_empty() {
            self.say("");
        }
        self.add(text, ACCENT, None);
    }

    fn errors(&mut self) {
        let mut errors = self.run.findings().to_vec();
        errors.retain(|finding| finding.severity == Severity::Error);
        if errors.is_empty() {
            return;
        }
        self.heading(&count(errors.len(), "error"));
        for finding in errors.iter().take(MOST_ERRORS) {
            let place = Place {
                side: self.side,
                decision: finding.decision,
                line: finding.inst.map(Cell::Inst),
            };
            let message = self.model.in_source_terms(self.side, &finding.message);
            self.add(
                &finding.code.to_string(),
                ALARM,
                Some(Target::Finding(place)),
            );
            self.go_on(&message, PLAIN);
        }
        if errors.len() > MOST_ERRORS {
            self.say("! lists them all.");
        }
    }

    fn final_code(&mut self) {
        let blame = self.run.blame();
        let producer = self.run.subject.input.producer().name();
        self.heading(&match (
            &self.run.shipped,
            producer,
            blame.as_ref().map(|own| &own.compiler),
        ) {
            (Some(_), Some(producer), _) => format!("The final code, as {producer} built it"),
            (Some(_), None, _) => "The final code, as it was built".to_owned(),
            (None, _, Some(Some(compiler))) => format!("The final code, from {}", compiler.name()),
            (None, _, Some(None)) => "The final code, from the log's last dump".to_owned(),
            (None, _, None) => "The final code".to_owned(),
        });
        if let Some(lines) = self.run.with_final_code(headline) {
            self.add(&lines[0], STRONG, None);
            for line in &lines[1..] {
                self.say(line);
            }
        }
        match (self.model.blame(self.side), blame) {
            (None, None) if self.run.shipped.is_none() => self.add("Compiling…", FAINT, None),
            (Some(Err(why)), _) => self.add(
                &format!("The compile could not be followed: {why}"),
                ALARM,
                None,
            ),
            (_, Some(blame)) if !blame.is_reproduced() => {
                let text = format!("{} What follows is about that compile.", blame.basis());
                self.add(&text, ALARM, None);
            }
            _ => {}
        }
    }

    /// Where the other side is not just another run of the pass.
    fn other_side(&mut self) {
        let runs = &self.model.runs;
        if Arc::ptr_eq(&runs.left.subject.input, &runs.right.subject.input) {
            return;
        }
        let codes = runs
            .as_ref()
            .map(|run| run.with_final_code(Assembly::clone));
        let (Some(left), Some(right)) = (codes.left, codes.right) else {
            return;
        };
        let mut changes = gain(&left, &right);
        if left.has_same_code(&right) {
            changes = "the same code".to_owned();
        } else if changes.is_empty() {
            changes = "other code, with the same figures".to_owned();
        }
        let [from, to] =
            Side::BOTH.map(|side| clipped(&self.model.title(side), usize::from(self.width) / 2));
        self.add(&format!("{from} → {to}: {changes}."), STRONG, None);
    }

    fn cause(&mut self) {
        let trace = &self.run.trace;
        let blame = match self.model.blame(self.side) {
            Some(Ok(blame)) => blame,
            Some(Err(_)) => return,
            None if self.run.with_final_code(Assembly::overhead) == Some(0) => return,
            None => {
                self.heading("The cause");
                return self.add(
                    "Following the compile, and trying other rules…",
                    FAINT,
                    Some(Target::Awaited),
                );
            }
        };
        let Some(place) = blame.chief_place(self.run) else {
            return;
        };
        self.heading("The cause");
        let inst = &blame.assembly.instructions[place];
        let groups = blame.groups(trace);
        let mut holders = groups.iter();
        let group = holders.find(|group| {
            group
                .members
                .iter()
                .any(|member| std::ptr::eq(member.inst, inst))
        });
        let title = group.map(|group| group.title(trace)).unwrap_or_default();
        self.add(&title, STRONG, Some(Target::Cause(place)));
        match (blame.cause_sentence(trace), blame.relevant_allocation()) {
            (Some(cause), _) => self.go_on(&cause, PLAIN),
            (None, Some(allocation)) => self.go_on(
                &format!("{} {}", allocation.in_brief(), blame.answer(trace)),
                PLAIN,
            ),
            (None, None) => self.go_on(&blame.answer(trace), PLAIN),
        }
        if !blame.agrees {
            let doubt = "The compiler's dump after the pass differs from mirstep's run, so a decision that is named may be wrong.";
            self.go_on(doubt, ALARM);
        }
    }

    fn advice(&mut self) {
        let (Some(blame), true) = (self.run.blame(), self.model.is_advised(self.side)) else {
            return;
        };
        let advised = self.run.answers.so_far::<Advised>();
        let outcome = self.run.answers.get::<Advised>();
        self.heading(&match advised.as_ref().and_then(|own| own.progress) {
            Some(done) if outcome.is_none() => {
                format!("What helps ({} so far)", count(done, "compile"))
            }
            _ => "What helps".to_owned(),
        });
        let start = self.entries.len();
        let advice = advised.as_ref().map(|own| &own.advice);
        if let Some(advice) = advice {
            for trial in advice.helpful().take(MOST_ADVICE) {
                self.trial(advice, trial);
            }
        }
        self.rules_that_help(&blame, advice, start);
        // The cycles above are those of one loop, and these are not.
        if let Some(advice) = advice
            && self.entries.len() > start
            && let Some(timing) = advice.before().and_then(Timing::of)
            && timing.loops > 1
        {
            self.add(&advice.ranking().unwrap_or_default(), FAINT, None);
        }
        match (outcome, advice) {
            (None, _) if self.entries.len() == start => self.add("Trying changes…", FAINT, None),
            (Some(Err(why)), _) => self.add(&why, FAINT, None),
            (Some(Ok(_)), Some(advice)) => {
                for remark in advice.remarks() {
                    self.say(&remark);
                }
            }
            _ => {}
        }
    }

    /// What it gives up, and what it rests on, are never left to the details.
    fn trial(&mut self, advice: &Advice, trial: &Trial) {
        let input = &self.run.subject.input;
        let title = clipped(&trial.title(), self.width.into());
        let target = Target::Beside(trial.changes.clone());
        self.add(&title, STRONG, Some(target));
        let mut always = Vec::from_iter(trial.gain());
        always.extend(trial.costs());
        always.extend(trial.condition());
        for line in &always {
            self.go_on(&format!("  {line}"), PLAIN);
        }
        for detail in advice.details(trial, input) {
            if !always.contains(&detail) {
                self.detail(&detail);
            }
        }
    }

    /// The search for the cause has tried these already, so they are known before any advice is.
    fn rules_that_help(&mut self, blame: &Blame, advice: Option<&Advice>, start: usize) {
        for experiment in &blame.experiments {
            let Lever::Rule(rule) = experiment.lever else {
                continue;
            };
            let change = Change::Rule(rule);
            let target = Target::Beside(vec![change.clone()]);
            let mut listed = self.entries[start..]
                .iter()
                .filter_map(|entry| entry.target.as_ref());
            if listed.any(|own| own.is(&target)) {
                continue;
            }
            let is_it =
                |trial: &&Trial| matches!(&trial.changes[..], [only] if only.is_same(&change));
            match advice.and_then(|advice| Some((advice, advice.trials.iter().find(is_it)?))) {
                Some((advice, trial)) if advice.helps(trial) && !trial.is_rejected() => {
                    self.trial(advice, trial)
                }
                Some(_) => {}
                None => {
                    self.add(&change.title(), STRONG, Some(target));
                    let Experiment {
                        cost,
                        before,
                        after,
                        ..
                    } = experiment;
                    self.go_on(&format!("  {} {before} → {after}", cost.plural()), PLAIN);
                }
            }
        }
    }

    fn pipeline(&mut self) {
        if self.run.blame().is_none() {
            return;
        }
        let cost = self.model.costs_to_show().first().copied();
        self.heading(&match cost {
            Some(cost) => format!("Through the pipeline: {}", cost.in_loops()),
            None => "Through the pipeline".to_owned(),
        });
        for side in Side::BOTH {
            let title = clipped(&self.model.title(side), usize::from(self.width) / 3);
            let mut story = match (
                self.model.runs[side]
                    .blame()
                    .map(Ok)
                    .or(self.model.blame(side)),
                cost,
            ) {
                _ if side == Side::Right && self.model.are_sides_alike() => {
                    "makes the same decisions".to_owned()
                }
                (Some(Ok(blame)), Some(cost)) => story(&blame, cost),
                (Some(Ok(blame)), None) => format!(
                    "{}, and no cost after any",
                    count(blame.pipeline.stages.len(), "dump")
                ),
                (Some(Err(why)), _) => why,
                (None, _) if self.run.is_from_whole_log => continue,
                (None, _) => "compiling…".to_owned(),
            };
            if self.model.runs[side].is_unreproduced() {
                story += ", but in a compile that does not reproduce the build";
            }
            self.add(
                &format!("{title}: {story}"),
                PLAIN,
                Some(Target::Pipeline(side)),
            );
        }
        if let Some(caution) = self.model.unlike_compilers() {
            self.add(&caution, FAINT, None);
        }
    }

    fn checks(&mut self) {
        self.heading("Checks");
        let has_errors = self.run.standing().has_errors();
        match self.run.answers.get::<FinalCheck>() {
            Some(Ok(check)) => self.say(&check.0.join("\n")),
            Some(Err(why)) => self.say(&format!("The final code was not run: {why}")),
            None if self.run.is_from_whole_log => self.say("A log's final code is not run."),
            None if has_errors => self.add("The final code has not been run yet.", FAINT, None),
            None => self.add(
                "No error after the pass so far. The final code has not been run yet.",
                FAINT,
                None,
            ),
        }
        if let Some(how) = self.run.subject.input.how_it_was_built() {
            let reproduced = self.run.blame().filter(|blame| blame.is_reproduced());
            let basis = reproduced
                .map(|blame| blame.basis() + " ")
                .unwrap_or_default();
            self.say(&(basis + &how));
        }
        for warning in &self.run.subject.input.warnings {
            self.add(warning, STRONG, None);
        }
    }

    fn costs(&mut self) {
        if self.model.blame(self.side).is_none() {
            return;
        }
        let Some(blame) = self
            .run
            .blame()
            .filter(|blame| blame.assembly.overhead() > 0)
        else {
            return;
        };
        self.heading("Each cost in the final loops");
        for group in blame.groups(&self.run.trace) {
            let lines = group.describe(&self.run.trace);
            self.add(&lines[0], PLAIN, Some(Target::Cause(group.place)));
            self.go_on(&format!("  {}", lines[1..].join("\n  ")), FAINT);
        }
        if let Some(allocation) = blame.relevant_allocation() {
            self.say(&allocation.describe(&self.run.trace));
        }
    }

    fn loops(&mut self) {
        let figures = self.run.with_final_code(|code| code.figures.clone());
        let Some(figures) = figures.filter(|figures| !figures.loops.is_empty()) else {
            return;
        };
        self.heading("Each loop");
        for found in figures.loops.iter().take(MOST_LOOPS) {
            let counts = format!(
                "{}: {}",
                figures::loop_name(found),
                figures::loop_counts(found)
            );
            self.add(&counts, PLAIN, Some(Target::Loops));
            self.go_on(&format!("  {}", figures::cycles(&figures, found)), FAINT);
        }
        if let Some(more @ 1..) = figures.loops.len().checked_sub(MOST_LOOPS) {
            self.add(&format!("and {more} more"), PLAIN, Some(Target::Loops));
        }
    }

    fn functions(&mut self) {
        let subject = &self.run.subject;
        let functions = &subject.input.module.functions;
        if functions.len() == 1 {
            return;
        }
        self.heading(&format!(
            "{} (p lists them, worst first)",
            count(functions.len() - 1, "other function")
        ));
        let others = (0..functions.len()).filter(|&place| place != subject.place);
        for place in others.take(MOST_FUNCTIONS) {
            let name = short_name(&functions[place].name, self.width.into());
            self.add(&name, PLAIN, Some(Target::Function(place)));
        }
    }
}

/// The loops' cost, then the hottest loop's cycles and the occupancy where they are known.
fn headline(code: &Assembly) -> Vec<String> {
    let figures = &code.figures;
    let mut lines = vec![format!("It has {}.", code.summary())];
    lines.extend(
        figures
            .hottest_loop()
            .and_then(|found| trip(figures, found)),
    );
    if let Some(occupancy) = figures::occupancy(figures) {
        let caution = figures::occupancy_caution(figures).map(|caution| format!(" {caution}"));
        lines.push(format!(
            "Waves to a SIMD: {occupancy}.{}",
            caution.unwrap_or_default()
        ));
    }
    lines
}

fn trip(figures: &Figures, found: &Loop) -> Option<String> {
    let label = &found.label;
    Some(if figures.basis(found) == Basis::SeveralWaves {
        let cycles = figures::thousands(found.estimate.as_ref()?.cycles);
        format!("A wave alone would go round its hottest loop, {label}, in about {cycles} cycles.")
    } else {
        let cycles = figures::brief_cycles(figures, found)?;
        format!("A trip round its hottest loop, {label}, takes about {cycles} cycles.")
    })
}

/// Such as "amdgpu-isel 0 → greedy 320 → machine-cp 288".
fn story(blame: &Blame, cost: Cost) -> String {
    let mut history = blame.cost_by_pass(cost);
    let at_end = blame.assembly.count(cost);
    match history.as_slice() {
        [(_, only)] if *only == at_end => return format!("{at_end} after every pass"),
        [.., (_, last)] if *last != at_end => history.push(("assembly", at_end)),
        _ => {}
    }
    let stops: Vec<_> = history
        .iter()
        .map(|(pass, number)| format!("{pass} {number}"))
        .collect();
    stops.join(" → ")
}
