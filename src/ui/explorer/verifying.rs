//! Asking llc whether it agrees with mirstep's pass.

use super::Explorer;
use super::jobs::sequel;
use crate::mir::target::Llvm;
use crate::study::verify::{Agreement, Verifier};
use crate::ui::menu::Item;

/// llc's verdict on this function, in a few words for the header.
#[derive(Clone, Copy)]
pub struct Verdict {
    llvm: Llvm,
    pub words: &'static str,
    pub is_bad: bool,
}

impl Explorer {
    /// If it is about the cursor's side.
    pub(super) fn verdict(&self) -> Option<Verdict> {
        let run = &self.selection.model().runs[self.selection.side()];
        self.verdict.filter(|verdict| verdict.llvm == run.llvm())
    }

    pub(super) fn start_verifying(&mut self) {
        let subject = self.model().runs[self.selection.side()].subject.clone();
        self.start_task("asking llc… Esc stops", move |options| {
            let llc = subject.input.find_llc(options)?;
            let function = std::slice::from_ref(subject.function());
            let agreement = Verifier::new(&subject.input, function, &llc, options)?
                .run()
                .remove(0);
            let llvm = subject.function().subtarget.llvm;
            let caution = llc.version_caution(subject.input.llvm());
            sequel(move |explorer| {
                explorer.show_agreement(llvm, agreement, caution);
                Ok(())
            })
        });
    }

    fn show_agreement(&mut self, llvm: Llvm, agreement: Agreement, caution: Option<String>) {
        let (words, fault) = match agreement {
            Agreement::Same => ("✓ llc agrees", None),
            Agreement::BothCrash => ("✓ llc crashes too", None),
            Agreement::Differs(how) => ("✗ llc differs", Some(how)),
            Agreement::NoAnswer(why) => ("✗ llc gave no answer", Some(why)),
        };
        self.verdict = Some(Verdict {
            llvm,
            words,
            is_bad: fault.is_some(),
        });
        let notes: Vec<_> = fault.into_iter().chain(caution).map(Item::prose).collect();
        if !notes.is_empty() {
            self.show(words, notes);
        }
    }
}
