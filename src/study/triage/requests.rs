//! What the reporter would have to send for a firmer answer.

use super::answer::Whereabouts;
use super::case::Case;
use super::diagnosis::Weight;
use super::subject::Subject;
use crate::analysis::doubt;
use crate::input::lit_log::{CheckFailure, Fault};
use crate::input::symptoms::Crash;
use crate::mir::target::{Arch, Llvm};
use crate::open::guesses::is_cpu_guessed;

pub enum Request<'c> {
    /// The LLVM IR, or the way in which their front end gives it.
    Ir,
    /// The whole function, before the pass.
    Input,
    /// What their compiler's pass makes of it.
    Output,
    /// Their compiler's dumps, since none here reproduces the build.
    Dumps,
    /// The same compile with the machine verifier on, which names the pass.
    Verification,
    CommandLine,
    Version,
    WholeLog(&'c CheckFailure),
    Test(&'c CheckFailure),
}

impl Case<'_> {
    pub fn requests(&self) -> Vec<Request<'_>> {
        let contents = &self.input.contents;
        if let Some(failure) = contents.failures.first() {
            return Vec::from_iter(self.request_for(failure));
        }
        let lead = self.lead();
        let mut requests = Vec::new();
        let has_ir = self.input.ir.is_some() || contents.compile_error.is_some();
        let whereabouts = contents.complaints.first().map(|own| self.whereabouts(own));
        let is_elsewhere = matches!(
            whereabouts,
            Some(Whereabouts::After(_) | Whereabouts::FinalCode | Whereabouts::GlobalIsel)
        ) || self
            .symptoms
            .crash
            .as_ref()
            .is_some_and(Crash::is_in_selection)
            || !self.left_out.is_empty()
            || self.other_passes.is_some();
        if matches!(whereabouts, Some(Whereabouts::FinalCode)) && !has_ir {
            requests.push(Request::Verification);
        }
        let has_input = lead.is_some_and(is_certain);
        let is_clean = lead.is_some_and(|own| own.weight() == Weight::Clean);
        if !has_ir && (!has_input || is_clean) {
            requests.push(Request::Ir);
        }
        if !has_input && !is_elsewhere && self.input.ir.is_none() {
            requests.push(Request::Input);
        }
        if let Some(lead) = lead {
            // Their output is of use where the run here does not show what they saw.
            if has_input && is_clean && lead.after.is_none() && self.input.ir.is_none() {
                requests.push(Request::Output);
            }
            if lead
                .compiles
                .blame
                .as_ref()
                .is_some_and(|own| !own.is_reproduced())
            {
                requests.push(Request::Dumps);
            }
        }

        let lacks_cpu = match lead {
            Some(lead) => is_cpu_guessed(&lead.function.subtarget),
            None => {
                self.pass.arch == Arch::Amdgpu
                    && self.input.target.cpu.is_none()
                    && self.input.build().is_none()
            }
        };
        if lacks_cpu {
            requests.push(Request::CommandLine);
        }
        let compilers = self
            .left_out
            .first()
            .or(lead.and_then(|own| own.compiles.compilers.as_ref()));
        let is_moot = compilers
            .is_some_and(|all| all.answered().count() == Llvm::ALL.len() && all.are_alike());
        if self.version_source().is_guess() && !is_moot || lead.is_some_and(Subject::departs) {
            requests.push(Request::Version);
        }
        requests
    }

    fn request_for<'c>(&self, failure: &'c CheckFailure) -> Option<Request<'c>> {
        let flags = failure.flags.as_ref();
        let runs_others = flags.is_some_and(|own| own.runs_only_others_than(self.pass.name));
        match failure.fault {
            Fault::BadTest | Fault::UnexpectedPass => None,
            _ if runs_others
                || failure.test.is_empty()
                || !self.input.function_names().is_empty() =>
            {
                None
            }
            Fault::Unexplained if failure.command.is_none() => Some(Request::WholeLog(failure)),
            _ => Some(Request::Test(failure)),
        }
    }
}

fn is_certain(subject: &Subject) -> bool {
    let trace = subject.trace();
    subject.is_whole() && trace.ids().all(|id| doubt(trace, id).is_none())
}
