//! Saving to a file. An existing file is replaced only when the user says so.

use super::prompt::Purpose;
use super::{Choice, Explorer};
use crate::driver::write_whole;
use crate::mir::print_module;
use crate::ui::menu::Item;
use anyhow::Result;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub enum Document {
    Mir,
}

impl Explorer {
    pub(super) fn pick_document(&mut self) {
        let rule = self.session.runs[self.side].recipe.title();
        let entries = [(Document::Mir, format!("The MIR after the pass, under {rule}"))];
        self.show(
            "Save",
            entries
                .into_iter()
                .map(|(document, text)| Item::prose(text).choosing(Choice::AskWhereToSave(document)))
                .collect(),
        );
    }

    pub(super) fn ask_where_to_save(&mut self, document: Document) {
        let stem = self.input_function().name.replace(|c: char| !c.is_alphanumeric(), "_");
        let ending = match document {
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
            Item::prose("Keep it, and choose another name").choosing(Choice::AskWhereToSave(document)),
            Item::prose("Overwrite it").choosing(Choice::Overwrite(document, path)),
        ];
        self.show("Overwrite?", items);
        Ok(())
    }

    pub(super) fn write(&mut self, document: Document, path: &Path) -> Result<()> {
        let trace = self.session.trace(self.side);
        let text = match document {
            Document::Mir => {
                anyhow::ensure!(
                    trace.crash().is_none(),
                    "llc crashes on this function, so there is no MIR after the pass"
                );
                print_module(&self.input.module, [&trace.function])
            }
        };
        write_whole(path, &text)?;
        self.say(format!("Saved {}", path.display()));
        Ok(())
    }
}
