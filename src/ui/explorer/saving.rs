//! Saving to a file. An existing file is replaced only when the user says so.

use super::jobs::sequel;
use super::prompt::Purpose;
use super::{Choice, Explorer};
use crate::analysis::check::Code;
use crate::analysis::tally;
use crate::mir::print_module;
use crate::open::{Input, write_whole};
use crate::render::note;
use crate::study::triage;
use crate::ui::menu::Item;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub enum Document {
    Report,
    Test,
    /// Cut down to what a finding needs.
    ReducedTest(Code),
    Mir,
}

impl Explorer {
    pub(super) fn pick_document(&mut self) {
        let rule = self.model().title(self.selection.side());
        let mut entries = vec![
            (Document::Report, "A triage report, in Markdown".to_owned()),
            (Document::Test, format!("A lit test of what {rule} does")),
            (
                Document::Mir,
                format!("The MIR after the pass, under {rule}"),
            ),
        ];
        let model = self.model();
        let findings = model.runs[self.selection.side()].findings().iter();
        for (code, _) in tally(findings.map(|finding| finding.code)) {
            let text = format!("A reduced lit test that still shows {code}");
            entries.push((Document::ReducedTest(code), text));
        }
        self.show(
            "Save",
            entries
                .into_iter()
                .map(|(document, text)| {
                    Item::prose(text).choosing(Choice::AskWhereToSave(document))
                })
                .collect(),
        );
    }

    pub(super) fn ask_where_to_save(&mut self, document: Document) {
        let stem = self
            .file
            .subject
            .function()
            .name
            .replace(|c: char| !c.is_alphanumeric(), "_");
        let ending = match document {
            Document::Report => "report.md",
            Document::Test | Document::ReducedTest(_) => "test.mir",
            Document::Mir => "after.mir",
        };
        self.ask(Purpose::Save(document), &format!("{stem}-{ending}"));
    }

    pub(super) fn save(&mut self, document: Document, path: PathBuf) -> Result<()> {
        if path.symlink_metadata().is_err() {
            return self.write(document, &path);
        }
        let items = vec![
            Item::prose(format!("{} exists already.", path.display())),
            Item::gap(),
            Item::prose("Keep it, and choose another name")
                .choosing(Choice::AskWhereToSave(document)),
            Item::prose("Overwrite it").choosing(Choice::Overwrite(document, path)),
        ];
        self.show("Overwrite?", items);
        Ok(())
    }

    pub(super) fn write(&mut self, document: Document, path: &Path) -> Result<()> {
        let run = self.model().runs[self.selection.side()].clone();
        let subject = run.subject.clone();
        let mut cautions = Vec::new();
        let text = match document {
            Document::Report => {
                let path = path.to_owned();
                self.start_saving(
                    "saving… Esc leaves llc out",
                    &path.clone(),
                    move |options| {
                        let note = subject.input.llc_if_any(options).and_then(|llc| {
                            let means = triage::Means {
                                options,
                                llc: llc.as_ref(),
                                is_quick: false,
                            };
                            triage::investigate(
                                &subject.input,
                                Some(subject.place),
                                &means,
                                note::write,
                            )
                        });
                        write_whole(&path, &note?)?;
                        sequel(move |explorer| {
                            explorer.say(format!("Saved {}", path.display()));
                            Ok(())
                        })
                    },
                );
                return Ok(());
            }
            Document::ReducedTest(code) => {
                let path = path.to_owned();
                self.start_task("reducing… Esc stops", move |_| {
                    let reduction = triage::Reduction {
                        code: code.name(),
                        progress: &mut |_| {},
                    };
                    let rule = Some(run.trace.rule.name);
                    let test = triage::export(&run.input_alone()?, None, rule, Some(reduction))?;
                    let (text, cautions) = (test.text, test.cautions);
                    sequel(move |explorer| explorer.deliver(&path, &text, cautions))
                });
                return Ok(());
            }
            Document::Test => {
                // The flips are this side's, and not those of the command line.
                let mut input = Input::clone(&subject.input);
                input.settings.clone_from(&run.settings);
                let test =
                    triage::export(&input, Some(subject.place), Some(run.trace.rule.name), None)?;
                cautions = test.cautions;
                test.text
            }
            Document::Mir => {
                ensure!(
                    run.trace.crash().is_none(),
                    "llc crashes on this function, so there is no MIR after the pass"
                );
                print_module(&subject.input.module, [&run.trace.function])
            }
        };
        self.deliver(path, &text, cautions)
    }

    fn deliver(&mut self, path: &Path, text: &str, cautions: Vec<String>) -> Result<()> {
        write_whole(path, text)?;
        let saved = format!("Saved {}", path.display());
        if cautions.is_empty() {
            self.say(saved)
        } else {
            self.show(saved, cautions.into_iter().map(Item::prose).collect())
        }
        Ok(())
    }
}
