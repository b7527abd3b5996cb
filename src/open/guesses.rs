//! Tells an error that holds whatever the CPU from one that rests on mirstep's guess at it.

use super::Input;
use crate::analysis::check::{Finding, Severity, check_after_only, check_run};
use crate::input::guess::Evidence;
use crate::mir::Function;
use crate::mir::target::amdgpu::feature;
use crate::mir::target::{Arch, Cpu, Provenance, Subtarget};
use crate::passes::{Replay, Trace};

pub fn is_cpu_guessed(subtarget: &Subtarget) -> bool {
    subtarget.arch == Arch::Amdgpu
        && matches!(
            subtarget.provenance,
            Provenance::Opcodes(_)
                | Provenance::Mention
                | Provenance::FileName
                | Provenance::Nowhere
        )
}

impl Input {
    /// For each finding, why it is uncertain, if it is an error that some other fitting CPU would not have.
    /// `trace` is `None` for MIR that was checked as it is.
    pub fn cpu_doubts(
        &self,
        function: &Function,
        trace: Option<&Trace>,
        findings: &[Finding],
    ) -> Vec<Option<String>> {
        let mut doubts = vec![None; findings.len()];
        let is_error = |finding: &Finding| finding.severity == Severity::Error;
        // MIR that was compiled here is that CPU's, wherever its name came from.
        if self.ir.is_some()
            || !is_cpu_guessed(&function.subtarget)
            || !findings.iter().any(is_error)
        {
            return doubts;
        }
        let given = match trace {
            Some(trace) => Replay::at_start(trace).into_function(),
            None => function.clone(),
        };
        let identity = |finding: &Finding, trace: Option<&Trace>| {
            let origin = |inst| trace.map_or(inst, |trace| trace.origin(inst));
            (finding.code, finding.inst.map(origin))
        };
        for subtarget in other_subtargets(&given) {
            let cpu = subtarget.cpu.map_or("another", Cpu::name);
            let mut other = given.clone();
            other.subtarget = subtarget;
            let rerun =
                trace.map(|trace| trace.pass.run(trace.rule, other.clone(), &self.settings));
            let theirs = match &rerun {
                Some(rerun) => check_run(rerun),
                None => check_after_only(&other),
            };
            for (finding, doubt) in findings.iter().zip(&mut doubts) {
                let is_same =
                    |their: &Finding| identity(their, rerun.as_ref()) == identity(finding, trace);
                if doubt.is_none() && is_error(finding) && !theirs.iter().any(is_same) {
                    *doubt = Some(format!(
                        "the CPU is a guess, and on {cpu}, which fits the code too, this is no fault"
                    ));
                }
            }
        }
        doubts
    }

    /// In a paste, such an error becomes a warning. A `.mir` file with no CPU is checked as llc would take it.
    pub fn soften_guesses(
        &self,
        function: &Function,
        trace: Option<&Trace>,
        findings: &mut [Finding],
    ) {
        if self.origin(function).is_none() {
            return;
        }
        let doubts = self.cpu_doubts(function, trace, findings);
        for (finding, doubt) in findings.iter_mut().zip(doubts) {
            if let Some(doubt) = doubt {
                finding.severity = Severity::Warning;
                finding.message += &format!(" This is uncertain: {doubt}.");
            }
        }
        findings.sort_by_key(|finding| finding.severity);
    }
}

/// One of each family of CPUs that the code fits.
fn other_subtargets(function: &Function) -> Vec<Subtarget> {
    let own = &function.subtarget;
    let evidence = Evidence::of(std::iter::once(function));
    let fitting = match own.provenance {
        Provenance::Opcodes(fitting) => fitting.members().collect(),
        _ => evidence.fitting(),
    };
    let on = |cpu, features: &str| {
        Subtarget::new(
            own.arch,
            own.llvm,
            &own.triple,
            Some(cpu),
            own.provenance,
            features,
        )
    };
    let family = |subtarget: &Subtarget| {
        let has_agprs = subtarget.has(feature::MAI_INSTS);
        (subtarget.generation, has_agprs, subtarget.aligns_vgprs())
    };
    let mut others: Vec<Subtarget> = Vec::new();
    for cpu in fitting {
        let plain = on(cpu, &own.requested_features);
        let is_alike = |known: &Subtarget| family(known) == family(&plain);
        if is_alike(own) || others.iter().any(is_alike) {
            continue;
        }
        let mut features = evidence.features(&plain);
        features.push(&own.requested_features);
        others.push(on(cpu, features.join(",").trim_end_matches(',')));
    }
    // The newest are the likeliest, and the first that differs is the one named.
    others.sort_by_key(|other| std::cmp::Reverse(other.generation));
    others
}
