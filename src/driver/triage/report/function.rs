//! The part of the note that is about one function.

use super::markdown::{Note, code, names, prose, whole_code};
use super::phi_copies;
use super::study::{Study, supported};
use crate::analysis::check::{Code, Finding, Severity, check_after_only, needing_input};
use crate::analysis::{Narrator, assumptions, count, doubt};
use crate::driver::compare::Score;
use crate::driver::verify::{Agreement, Verifier};
use crate::input::Stage;
use crate::llc::Llc;
use crate::mir::Function;
use crate::passes::Kind;
use crate::passes::Trace;
use anyhow::Result;

const MOST_FINDINGS: usize = 4;
const MOST_DECISIONS: usize = 2;

impl Study<'_> {
    pub fn write(&self, note: &mut Note, llc: Option<&Llc>) -> Result<()> {
        note.paragraph(&format!(
            "#### {} and {}",
            code(&self.function.name),
            code(self.trace().pass.name)
        ));
        note.list("Assumed", self.assumed(), usize::MAX);
        self.write_output(note);
        let mut narrator = Narrator::new(self.trace());
        if self.has_input {
            let heading = format!("Decisions under {}", code(self.trace().rule.name));
            note.list(
                &heading,
                self.main_decisions(&mut narrator),
                MOST_FINDINGS + MOST_DECISIONS,
            );
        }
        self.write_findings(note, &mut narrator);
        if self.has_input {
            self.write_rules(note);
            note.paragraph(&self.agreement(llc)?);
        }
        Ok(())
    }

    fn assumed(&self) -> Vec<String> {
        let trace = self.trace();
        let gaps = &self.function.gaps;
        let level = if self.input.settings.is_unoptimised {
            ", at `-O0`"
        } else {
            ""
        };
        let mut items = vec![format!(
            "{}{level}",
            prose(&assumptions(&self.function.subtarget))
        )];
        if self
            .input
            .origin(self.function)
            .is_some_and(|origin| origin.piece.stage == Stage::Unstated)
        {
            items.push(match self.has_input {
                true => "That this is the MIR before the pass; the text does not say".to_owned(),
                false => "That this is the MIR after the pass, since it has that pass's copies"
                    .to_owned(),
            });
        }
        if self
            .input
            .origin(self.function)
            .is_some_and(|origin| origin.piece.stage == Stage::Elsewhere)
        {
            items.push(
                "That this dump stands for the MIR at the pass, though other passes lie between"
                    .to_owned(),
            );
        }
        if gaps.lacks_lines {
            let blocks: Vec<_> = gaps
                .missing_blocks
                .iter()
                .map(|&block| self.function.block_name(block))
                .collect();
            items.push("That the lines not shown change nothing".to_owned());
            if !blocks.is_empty() {
                items.push(format!(
                    "The edges of {}, from the PHIs and branches shown",
                    names(&blocks, 4)
                ));
            }
        }
        let mut doubts = trace
            .ids()
            .filter(|_| self.has_input)
            .filter_map(|id| doubt(trace, id));
        if let Some(first) = doubts.next() {
            let uncertain = doubts.count() + 1;
            let all = count(trace.decisions.len(), "decision");
            items.push(format!(
                "{uncertain} of {all} cannot be certain; for the first, {}",
                prose(&first)
            ));
        }
        items
    }

    /// The scores, which choose between two outcomes. A pass without them shows its first changes.
    fn main_decisions(&self, narrator: &mut Narrator) -> Vec<String> {
        let trace = self.trace();
        let scores: Vec<_> = trace.of_kind(Kind::Score).collect();
        let changes = || {
            trace
                .children(None)
                .filter(|&id| !trace[id].edits().is_empty())
        };
        let mut items = vec![match (trace.decisions.len(), trace.edits.len()) {
            (0, _) => "The pass has nothing to decide here".to_owned(),
            (decisions, edits) => {
                format!(
                    "{}, counting sub-steps, and {}",
                    count(decisions, "decision"),
                    count(edits, "edit")
                )
            }
        }];
        if self.after.is_none() {
            items.extend(phi_copies::describe(
                &trace.function,
                &phi_copies::find(&trace.function, |copy| trace.is_inserted(copy)),
            ));
        }
        let explained = |id| {
            format!(
                "{}: {}",
                code(&trace.label(id)),
                prose(&narrator.explain(trace, id))
            )
        };
        let shown = if scores.is_empty() {
            changes().collect()
        } else {
            scores
        };
        items.extend(shown.into_iter().take(MOST_DECISIONS).map(explained));
        items
    }

    fn write_findings(&self, note: &mut Note, narrator: &mut Narrator) {
        let trace = self.trace();
        let mut described = |finding: &Finding| match (self.has_input, finding.decision) {
            (false, _) => state(self.function, finding),
            (true, None) => format!(
                "{} It is in the input already.",
                state(&trace.function, finding)
            ),
            (true, Some(id)) if trace.crash() == Some(id) => state(&trace.function, finding),
            (true, Some(id)) => {
                let cause = prose(&narrator.explain(trace, id));
                format!(
                    "{}\n  - Cause, {}: {cause}",
                    state(&trace.function, finding),
                    code(&trace.label(id))
                )
            }
        };
        let items = self.findings.iter().enumerate().map(|(at, finding)| {
            if at < MOST_FINDINGS {
                described(finding)
            } else {
                String::new()
            }
        });
        note.list("Findings", items, MOST_FINDINGS);
        // The pass may rewrite the very instruction that the verifier refused.
        if self.has_input && !self.input.contents.complaints.is_empty() {
            let as_given = supported(self.function, check_after_only(self.function));
            let invalid = as_given
                .iter()
                .filter(|finding| finding.code == Code::InvalidOperand);
            note.list(
                "Invalid as given, before the pass runs",
                invalid.map(|finding| state(self.function, finding)),
                MOST_FINDINGS,
            );
        }
        if self.findings.is_empty() {
            let extent = if self.function.gaps.lacks_lines {
                " in the lines shown"
            } else {
                ""
            };
            note.paragraph(&format!("The checker finds nothing{extent}."));
        }
        if let Some(coverage) = self
            .coverage
            .as_ref()
            .filter(|coverage| !coverage.has_difference)
        {
            note.paragraph(&prose(&coverage.sentence("across the pass")));
        }
        if !self.has_input {
            let skipped = needing_input(self.function.subtarget.arch);
            if !skipped.is_empty() {
                note.paragraph(&format!(
                    "Not checked, for want of the MIR before the pass: {}.",
                    names(&skipped, skipped.len())
                ));
            }
        }
    }

    fn write_rules(&self, note: &mut Note) {
        let row = |(trace, _): &(Trace, _)| {
            let Score {
                copies,
                crossings,
                findings,
                ..
            } = Score::of(trace);
            let errors = supported(&trace.function, findings)
                .into_iter()
                .filter(|finding| finding.severity == Severity::Error);
            let mut errors: Vec<_> = errors.map(|finding| finding.code.to_string()).collect();
            errors.dedup();
            let errors = if errors.is_empty() {
                "none".to_owned()
            } else {
                names(&errors, errors.len())
            };
            format!(
                "\n| {} | {copies} | {crossings} | {errors} |",
                code(trace.rule.name)
            )
        };
        if self.runs.len() > 1 {
            let extent = if self.function.gaps.lacks_lines {
                ", on the lines shown"
            } else {
                ""
            };
            note.paragraph(&format!("**Rules compared{extent}**"));
            let rows: String = self.runs.iter().map(row).collect();
            note.paragraph(&format!(
                "| Rule | Copies added | Bank moves in loops | Errors |\n|---|--:|--:|---|{rows}"
            ));
        }
    }

    fn agreement(&self, llc: Option<&Llc>) -> Result<String> {
        let Some(llc) = llc.filter(|_| !self.function.gaps.lacks_lines) else {
            let reason = if self.function.gaps.lacks_lines {
                "it cannot load a fragment"
            } else {
                "none was found"
            };
            return Ok(format!("Not checked against llc: {reason}."));
        };
        let name = format!(
            "llc {}",
            llc.version().map_or("of unknown version".to_owned(), prose)
        );
        let rule = code(
            self.trace()
                .pass
                .llvm_rule(self.trace().function.llvm())
                .name,
        );
        Ok(
            match Verifier::new(self.input, std::slice::from_ref(self.function), llc)?
                .run()
                .remove(0)
            {
                Agreement::Same => format!("{name} gives the same MIR as {rule}."),
                Agreement::BothCrash => format!("{name} crashes, as predicted."),
                Agreement::Differs(how) => {
                    format!(
                        "{name} disagrees with {rule}: {}",
                        how.lines().map(code).collect::<Vec<_>>().join(", ")
                    )
                }
                Agreement::NoAnswer(why) => format!("{name} gave no answer: {}", code(&why)),
            },
        )
    }
}

pub fn state(function: &Function, finding: &Finding) -> String {
    let place = finding
        .inst
        .map(|inst| format!(" At {}.", code(&function.inst_text(inst))))
        .unwrap_or_default();
    let command = finding
        .witness
        .as_ref()
        .and_then(|witness| witness.command.as_ref());
    let repeat = command
        .map(|command| format!(" Repeat with {}.", whole_code(command)))
        .unwrap_or_default();
    format!(
        "{} {}: {}{place}{repeat}",
        finding.severity.name(),
        code(finding.code.name()),
        prose(&finding.message)
    )
}
