//! The verdict on a function that is right but slow.

use super::claim::Claim;
use super::markdown::{code, prose};
use super::study::Study;
use super::verdict::{Verdict, Weight};
use crate::analysis::check::{Code, Severity};
use crate::pipeline::assembly::{Assembly, Cost};
use crate::study::blame::Blame;
use crate::study::compare::compilers::Alike;

impl Study<'_> {
    pub fn has_cost(&self) -> bool {
        self.compiled.overhead().is_some_and(|cost| cost > 0) || self.costly_claim().is_some()
    }

    /// Later passes may remove a move, and then it costs nothing.
    fn costly_claim(&self) -> Option<&Claim> {
        let is_removed = self.compiled.overhead() == Some(0);
        self.claims.iter().find(|claim| {
            let finding = &claim.finding;
            finding.severity == Severity::Warning
                && !(is_removed && finding.code == Code::BankCopyInLoop)
        })
    }

    pub fn of_cost(&self) -> Option<Verdict> {
        let Some(costs) = self.compiled.assembly().and_then(Assembly::costs) else {
            return Some(self.of_claim(self.costly_claim()?, Weight::Cost));
        };
        let headline = format!("The loops of {} have {costs}.", self.name());
        let mut verdict = Verdict::new(Weight::Cost, headline);
        match &self.compiled.blame {
            Some(blame) if blame.is_reproduced() => {
                verdict.say(self.main_maker(blame));
                verdict.say(self.share_of_pass(blame));
                verdict.say(self.other_compilers());
                verdict.say(self.advice_in_brief());
            }
            Some(blame) => verdict.say(format!(
                "Which pass made them is unknown, since {} does not reproduce the build.",
                prose(&blame.compiler.as_ref()?.name())
            )),
            None => verdict.say("Which pass made them is unknown.".to_owned()),
        }
        Some(verdict)
    }

    /// A waterfall loop accounts for its readfirstlanes, and outweighs its one branch.
    fn main_maker(&self, blame: &Blame) -> Option<String> {
        let groups = blame.groups(self.trace());
        let main = groups
            .iter()
            .max_by_key(|group| (group.cost == Cost::Waterfall, group.members.len()))?;
        let number = main.members.len() as u32;
        let verb = if number == 1 { "comes" } else { "come" };
        let who = match main.insertion {
            _ if main.members[0].inst.is_inline => "inline assembly".to_owned(),
            maker => maker?.who(self.trace()),
        };
        Some(prose(&format!(
            "{} {verb} from {who}.",
            main.cost.counted(number)
        )))
    }

    fn share_of_pass(&self, blame: &Blame) -> Option<String> {
        let trace = self.trace();
        let pass = code(trace.pass.name);
        if let Some(cause) = blame.cause_sentence(trace) {
            return Some(prose(&cause));
        }
        let raiser = blame
            .relevant_allocation()
            .and_then(|own| own.raisers.first());
        if let Some(&id) = raiser {
            let label = code(&trace.label(id));
            return Some(format!(
                "The allocator's share follows pressure on VGPRs that {pass} raised, at {label}."
            ));
        }
        let mut insertions = blame.costly().map(|(_, costly)| costly.insertion);
        insertions
            .all(|own| own.is_some_and(|own| own.writer.is_none()))
            .then(|| format!("{pass} inserted none of them."))
    }

    fn other_compilers(&self) -> Option<String> {
        let has_cost = |group: &Alike| {
            let assembly = group.assembly.as_ref();
            assembly.is_some_and(|assembly| assembly.overhead() > 0)
        };
        let history = self.compiled.history(has_cost)?;
        history.sentence("Of the versions tried, such a cost shows")
    }
}
