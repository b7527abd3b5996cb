//! The part of the note that is about one function.

use super::Means;
use super::claim::{Basis, Claim, error_codes};
use super::markdown::{Note, code, names, prose, whole_code};
use super::study::{Run, Study};
use crate::analysis::check::needing_input;
use crate::analysis::{Narrator, span};
use crate::study::compare::Score;
use crate::study::verify::{Agreement, Verifier};
use anyhow::Result;

const MOST_FINDINGS: usize = 4;
const MOST_GROUPS: usize = 5;

impl Study<'_> {
    pub fn write(&self, note: &mut Note, means: &Means) -> Result<()> {
        note.paragraph(&format!("#### In {}", self.name()));
        note.list("Findings", self.findings(), MOST_FINDINGS);
        self.write_output(note);
        self.write_rules(note);
        note.list("The final code", self.final_code(), MOST_GROUPS + 1);
        note.list("Each version tried", self.compilers(), usize::MAX);
        note.list(
            "What helps, by static counts",
            self.advice_in_full(),
            usize::MAX,
        );
        note.paragraph(&self.extent(means)?.join(" "));
        Ok(())
    }

    /// Findings that are alike are said once.
    fn findings(&self) -> Vec<String> {
        let mut groups: Vec<(&Claim, usize)> = Vec::new();
        for claim in &self.claims {
            match groups.iter_mut().find(|(first, _)| first.is_like(claim)) {
                Some((_, more)) => *more += 1,
                None => groups.push((claim, 0)),
            }
        }
        let trace = self.trace();
        let mut narrator = Narrator::new(trace);
        let mut explained = Vec::from_iter(trace.crash());
        let mut items = Vec::new();
        for (claim, more) in groups {
            let mut item = claim.statement();
            if more > 0 {
                item += &format!(" And {more} more like it.");
            }
            match claim.finding.decision {
                Some(id) if explained.contains(&id) => {}
                Some(id) => {
                    let explanation = prose(&narrator.explain(trace, id));
                    item += &format!("\n  - Cause, {}: {explanation}", code(&trace.label(id)));
                    explained.push(id);
                }
                None if claim.basis == Basis::Output && !self.has_input => {}
                None => item += &format!(" {}", self.cause_of(claim)),
            }
            items.push(item);
        }
        if let Some(finding) = &self.compiled.late_finding {
            let level = finding.severity.name();
            let mut item = format!(
                "{level} {}: {}",
                code(finding.code.name()),
                prose(&finding.message)
            );
            if let Some(command) = finding
                .witness
                .as_ref()
                .and_then(|own| own.command.as_ref())
            {
                item += &format!(" Repeat with {}.", whole_code(command));
            }
            items.insert(0, item);
        }
        items
    }

    /// Only where the rule matters, or the loops have moves that no rule removes.
    fn write_rules(&self, note: &mut Note) {
        if !self.has_input || self.runs.len() < 2 {
            return;
        }
        let cells: Vec<_> = self.runs.iter().map(|run| self.cells_of(run)).collect();
        if self.runs[0].moves == 0 && cells.iter().all(|own| *own == cells[0]) {
            return;
        }
        let extent = match self.function.gaps.lacks_lines {
            true => ", on the lines shown",
            false => "",
        };
        let mut table =
            "| Rule | Copies added | Bank moves in loops | Faults |\n|---|--:|--:|---|".to_owned();
        for (run, cells) in self.runs.iter().zip(cells) {
            table += &format!("\n| {} | {cells} |", code(run.trace.rule.name));
        }
        note.paragraph(&format!("**Rules compared{extent}**"));
        note.paragraph(&table);
    }

    fn cells_of(&self, run: &Run) -> String {
        let score = Score::of(&run.trace);
        let mut faults = Vec::new();
        for fault in error_codes(&run.trace, score.findings) {
            let is_doubted = |claim: &Claim| claim.finding.code == fault && claim.doubt.is_some();
            faults.push(match self.claims.iter().any(is_doubted) {
                true => format!("{} (uncertain)", code(fault.name())),
                false => code(fault.name()),
            });
        }
        if faults.is_empty() {
            faults.push("none".to_owned());
        }
        format!(
            "{} | {} | {}",
            score.copies,
            score.crossings,
            faults.join(", ")
        )
    }

    fn final_code(&self) -> Vec<String> {
        let Some(blame) = &self.compiled.blame else {
            return Vec::new();
        };
        let mut items = vec![prose(&blame.basis())];
        if !blame.is_reproduced() {
            return items;
        }
        if !blame.agrees {
            items[0] += " Its dump after the pass differs from mirstep's run, so a decision that is named may be wrong.";
        }
        for group in blame.groups(self.trace()) {
            items.push(prose(&group.describe(self.trace()).join("; ")));
        }
        items
    }

    fn compilers(&self) -> Vec<String> {
        let groups = self.compiled.compilers.iter().flat_map(|all| &all.groups);
        let mut items = Vec::new();
        for group in groups {
            let outcome = match (&group.fault, &group.assembly) {
                (Some(fault), _) => code(&fault.describe()),
                (None, Some(assembly)) => assembly.summary(),
                (None, None) => "compiles".to_owned(),
            };
            items.push(format!("LLVM {}: {outcome}", span(&group.majors)));
        }
        // One that all agree on is in the verdict already, unless it is a failure to answer.
        if items.len() == 1 && self.compiled.is_sound() {
            items.clear();
        }
        items
    }

    /// What was checked, and what was not.
    fn extent(&self, means: &Means) -> Result<Vec<String>> {
        if !self.has_input {
            let skipped = needing_input(self.function.subtarget.arch);
            let skipped = names(&skipped, skipped.len());
            return Ok(vec![format!(
                "Not checked, for want of the MIR before the pass: {skipped}."
            )]);
        }
        if self.function.gaps.lacks_lines {
            let sentence =
                "Values were not compared, and llc was not asked: it cannot load a fragment.";
            return Ok(vec![sentence.to_owned()]);
        }
        let mut sentences = Vec::new();
        if let Some(coverage) = self.coverage.as_ref().filter(|own| !own.has_difference) {
            sentences.push(prose(&coverage.sentence("across the pass")));
        }
        if self.compiled.late_finding.is_none() {
            sentences.extend(self.compiled.late_extent.as_deref().map(prose));
        }
        sentences.push(self.agreement(means)?);
        Ok(sentences)
    }

    fn agreement(&self, means: &Means) -> Result<String> {
        let Some(llc) = means.llc else {
            return Ok("Not checked against llc: none was found.".to_owned());
        };
        let name = prose(&llc.name());
        let llvm = self.function.llvm();
        if self.would_hang() {
            return Ok("Not checked against llc, which would not finish.".to_owned());
        } else if llc.major().is_some_and(|major| major != llvm.number()) {
            return Ok(format!(
                "Not checked against llc: {name} is not LLVM {llvm}."
            ));
        }
        let rule = code(self.trace().pass.llvm_rule(llvm).name);
        // llc fails on a module that defines a function of which it is given no MIR.
        let alone = self.alone()?;
        let verifier = Verifier::new(&alone, &alone.module.functions, llc, means.options)?;
        Ok(match verifier.run().remove(0) {
            Agreement::Same => format!("{name} gives the same MIR as {rule}."),
            Agreement::BothCrash => format!("{name} crashes, as predicted."),
            Agreement::Differs(how) => {
                let lines: Vec<_> = how.lines().map(code).collect();
                format!("{name} disagrees with {rule}: {}.", lines.join(", "))
            }
            Agreement::NoAnswer(why) => format!("{name} gave no answer: {}.", code(&why)),
        })
    }
}
