//! The findings of both sides as one list, in which a finding that both have stands once.

use super::Model;
use crate::analysis::Side;
use crate::analysis::check::{Finding, Severity};
use crate::mir::InstId;

#[derive(Clone, Copy)]
pub struct Found<'a> {
    /// The left, if both have it.
    pub side: Side,
    pub finding: &'a Finding,
    pub is_on_both: bool,
}

impl Model {
    /// The worst come first.
    pub fn findings(&self) -> Vec<Found<'_>> {
        let mut only_right: Vec<_> = self.runs.right.findings().iter().collect();
        let mut all = Vec::new();
        for finding in self.runs.left.findings() {
            let twin = only_right
                .iter()
                .position(|right| self.is_same_finding(finding, right));
            if let Some(place) = twin {
                only_right.remove(place);
            }
            all.push(Found {
                side: Side::Left,
                finding,
                is_on_both: twin.is_some(),
            });
        }
        all.extend(only_right.into_iter().map(|finding| Found {
            side: Side::Right,
            finding,
            is_on_both: false,
        }));
        all.sort_by_key(|found| found.finding.severity);
        all
    }

    pub fn errors(&self) -> Vec<Found<'_>> {
        let mut all = self.findings();
        all.retain(|found| found.finding.severity == Severity::Error);
        all
    }

    /// Their messages may differ, since each side numbers the registers that it makes.
    fn is_same_finding(&self, left: &Finding, right: &Finding) -> bool {
        if (left.code, left.severity) != (right.code, right.severity) {
            return false;
        }
        let is_twin = |inst: InstId| self.pairing.inst(Side::Left, inst) == right.inst;
        let is_about_same_line = right.inst.is_some() && left.inst.is_some_and(is_twin);
        left.message == right.message || (is_about_same_line && left.severity == Severity::Error)
    }
}
