//! Register pressure through a compile: its peaks after each pass, what is live at one, and what did not fit.

mod evictions;
mod stages;
mod view;

pub use evictions::{Eviction, Refuge};
pub use view::{Focus, Group, Value, View};

use crate::analysis::Metadata;
use crate::measure::{Budget, Pressure, Profile};
use crate::mir::target::{Bank, amdgpu::feature};
use crate::passes::Trace;
use crate::study::blame::Blame;
use rayon::prelude::*;
use stages::Stages;

/// What the study reads.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub trace: &'a Trace,
    /// The whole compile. Without it there are two stages: before mirstep's pass, and after.
    pub blame: Option<&'a Blame>,
    pub metadata: &'a Metadata,
}

pub struct Registers {
    pub budget: Budget,
    pub has_agprs: bool,
    /// One for each stage.
    pub passes: Vec<PassPeaks>,
    /// The stage that the allocator is given, or else the last.
    pub usual_stage: usize,
    /// `None` if the allocator was not followed. The widest is first.
    pub evictions: Option<Vec<Eviction>>,
}

pub struct PassPeaks {
    pub pass: String,
    pub peaks: Pressure,
}

impl Registers {
    pub fn of(subject: Subject) -> Registers {
        let stages = Stages::of(subject);
        let measure = |stage: usize| {
            if !stages.changes_code(stage) {
                return None;
            }
            Some(Profile::of(&stages.function(stage)).peaks())
        };
        let measured: Vec<_> = (0..stages.count()).into_par_iter().map(measure).collect();
        let mut peaks = Pressure::default();
        let mut passes = Vec::new();
        for (stage, own) in measured.into_iter().enumerate() {
            peaks = own.unwrap_or(peaks);
            passes.push(PassPeaks {
                pass: stages.pass(stage).to_owned(),
                peaks,
            });
        }

        let function = &subject.trace.function;
        let given = stages.before_allocation();
        let mut registers = Registers {
            budget: Budget::of(function),
            has_agprs: function.subtarget.has(feature::MAI_INSTS),
            usual_stage: given.unwrap_or(passes.len() - 1),
            passes,
            evictions: None,
        };
        if let (Some(given), Some(blame)) = (given, subject.blame) {
            let view = View::of(subject, registers.focus_on(given));
            registers.evictions = Some(evictions::find(&blame.pipeline, &stages, &view));
        }
        registers
    }

    /// `Bank::Either` stands for all vector registers.
    pub fn budget_of(&self, bank: Bank) -> u32 {
        let agprs = if self.has_agprs { self.budget.agprs } else { 0 };
        match bank {
            Bank::Sgpr => self.budget.sgprs,
            Bank::Agpr => agprs,
            Bank::Either => self.budget.vgprs + agprs,
            _ => self.budget.vgprs,
        }
    }

    /// Those that say something of their own, at some stage.
    pub fn banks(&self) -> Vec<Bank> {
        let mut banks = vec![Bank::Vgpr];
        if self.passes.iter().any(|own| own.peaks.agprs > 0) {
            banks.push(Bank::Agpr);
        }
        if self
            .passes
            .iter()
            .any(|own| own.peaks.vectors > own.peaks.vgprs)
        {
            banks.push(Bank::Either);
        }
        banks.push(Bank::Sgpr);
        banks
    }

    /// The whole function's peak in the tightest bank.
    pub fn focus_on(&self, stage: usize) -> Focus {
        Focus {
            stage,
            bank: self.tightest_bank(stage),
            is_in_loops: false,
        }
    }

    /// All vector registers together, unless they fit and one bank alone does not.
    fn tightest_bank(&self, stage: usize) -> Bank {
        let peaks = self.passes[stage].peaks;
        if peaks.vectors == peaks.vgprs && !self.banks().contains(&Bank::Either) {
            return Bank::Vgpr;
        }
        let is_over = |&bank: &Bank| peaks.of(bank) > self.budget_of(bank);
        [Bank::Either, Bank::Vgpr, Bank::Agpr]
            .into_iter()
            .find(is_over)
            .unwrap_or(Bank::Either)
    }

    /// The last run of a pass.
    pub fn stage_after(&self, pass: &str) -> Option<usize> {
        self.passes.iter().rposition(|own| own.pass == pass)
    }

    /// The stage, up to this one, that last raised a bank's peak from within its budget to beyond it.
    pub fn first_over_budget(&self, stage: usize, bank: Bank) -> Option<usize> {
        let is_over = |&stage: &usize| self.passes[stage].peaks.of(bank) > self.budget_of(bank);
        (0..=stage).rev().take_while(is_over).last()
    }
}
