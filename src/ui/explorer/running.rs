//! Running the cursor's side, as `exec` and `check --final` do.

use super::jobs::sequel;
use super::prompt::Purpose;
use super::{Choice, Explorer};
use crate::analysis::check::Severity;
use crate::analysis::register_named;
use crate::study::execute::{RunOptions, execute};
use crate::ui::commands::Action;
use crate::ui::menu::Item;
use crate::ui::model::{FinalCheck, Request};
use crate::ui::panes::lanes::Played;
use crate::ui::selection::{Cell, Place};
use anyhow::{Context, Result};
use clap::{Args, FromArgMatches};
use std::sync::Arc;

/// In columns. The text is wrapped before the menu knows its own width.
const TEXT_WIDTH: usize = 74;

fn run_options(line: &str) -> Result<Result<RunOptions, clap::Error>> {
    let words = shlex::split(line).context("a quote is not closed")?;
    let command = clap::Command::new("exec")
        .no_binary_name(true)
        .term_width(TEXT_WIDTH);
    let matches = RunOptions::augment_args(command).try_get_matches_from(words);
    Ok(matches.and_then(|matches| RunOptions::from_arg_matches(&matches)))
}

impl Explorer {
    pub(super) fn ask_how_to_run(&mut self) {
        self.ask(Purpose::Execute, &self.last_run.clone());
    }

    pub(super) fn start_running(&mut self, line: String) -> Result<()> {
        let chosen = match run_options(&line)? {
            Ok(chosen) => chosen,
            Err(help_or_error) => {
                self.show("exec", vec![Item::verbatim(help_or_error.to_string())]);
                return Ok(());
            }
        };
        self.last_run = line;
        let side = self.selection.side();
        let title = format!("exec {} · {}", self.last_run, self.model().title(side));
        let runs = self.model().runs.clone();
        let lanes = Request::of::<Played>().slot(&self.model());
        self.start_task("running… Esc stops", move |options| {
            let run = &runs[side];
            let request = chosen.request(Some(run.trace.rule.name))?;
            let execution = execute(&run.input_alone()?, options, &request)?;
            let mut registers = Vec::new();
            for name in &chosen.shown {
                let register = register_named(&execution.function, name);
                registers.push(
                    register
                        .with_context(|| format!("--show: this stage has no register {name}"))?,
                );
            }
            let mut comparison = None;
            if chosen.compare {
                let difference = execution.difference.as_ref();
                let text = difference.map_or(&execution.extent, |finding| &finding.message);
                comparison = Some(textwrap::fill(text, TEXT_WIDTH) + "\n");
            }
            let text = execution.text(&registers, comparison, &textwrap::Options::new(TEXT_WIDTH));
            let played = Played::on(&runs, &request.launch);
            sequel(move |explorer| {
                let mut items = vec![Item::verbatim(text.trim_end())];
                if let Ok(played) = played {
                    lanes.fill(Ok(Arc::new(played)));
                    explorer.drop_stale_enquiries();
                    explorer.selection.mark_all_as_new();
                    items.extend([
                        Item::gap(),
                        Item::prose("E now steps through this input, lane by lane."),
                    ]);
                }
                explorer.show(title, items);
                Ok(())
            })
        });
        Ok(())
    }

    pub(super) fn show_final_check(&mut self) {
        let model = self.model();
        let side = self.selection.side();
        let run = &model.runs[side];
        let title = format!("check --final · {}", model.title(side));
        let extent = match run.answers.get::<FinalCheck>() {
            Some(Ok(check)) => check.0.join("\n"),
            Some(Err(why)) => {
                return self.show(
                    title,
                    vec![Item::prose(format!("The final code was not run: {why}"))],
                );
            }
            None => {
                self.start_request(Request::about::<FinalCheck>(side));
                self.show(title, vec![Item::prose("Compiling and running…")]);
                self.refresh = Some(Action::CheckFinal);
                return;
            }
        };
        let mut items = Vec::new();
        for finding in run
            .findings()
            .iter()
            .filter(|own| own.severity == Severity::Error)
        {
            let place = Place {
                side,
                decision: finding.decision,
                line: finding.inst.map(Cell::Inst),
            };
            let text = format!(
                "• {}: {}",
                finding.code,
                model.in_source_terms(side, &finding.message)
            );
            items.extend([Item::prose(text).choosing(Choice::Jump(place)), Item::gap()]);
        }
        items.push(Item::prose(extent));
        self.show(title, items);
    }
}
