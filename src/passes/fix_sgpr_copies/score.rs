//! Phase 2: for each VGPR-to-SGPR copy, is its chain long enough to be worth keeping scalar?
//!
//! score = chain − (copies back to VGPRs + sibling copies + readfirstlanes)

use super::chain::{Chain, Chains};
use super::{Choice, Fixer, SgprFacts};
use crate::mir::InstId;
use crate::passes::record::{DecisionId, Step};
use crate::passes::{Kind, Role};
use rustc_hash::FxHashMap;

/// A copy that scores less than this takes its chain to the VALU.
const THRESHOLD: u32 = 3;

struct Candidate {
    chain: Chain,
    /// Equal for copies of the same bits, which the register allocator will merge into one.
    source_group: usize,
    /// The member that most other chains reach too. Their copies are this one's siblings.
    busiest: Option<InstId>,
    is_below_threshold: bool,
    has_moved: bool,
    /// Set by a flip, and proof against rescoring.
    forced: Option<Choice>,
    last_scored: Option<DecisionId>,
}

struct Scoreboard {
    candidates: Vec<Candidate>,
    reaching: Vec<Vec<u32>>,
}

impl Scoreboard {
    fn siblings(&self, of: usize) -> impl Iterator<Item = usize> {
        let reaching = self.candidates[of]
            .busiest
            .into_iter()
            .flat_map(|inst| &self.reaching[inst.index()]);
        reaching
            .map(|&other| other as usize)
            .filter(move |&other| other != of && !self.candidates[other].has_moved)
    }
}

impl Fixer<'_, '_> {
    /// Queues the losers for the VALU, and returns the copies that stay with their last scores.
    pub(super) fn score(&mut self, chains: Chains) -> Step<Vec<(InstId, Option<DecisionId>)>> {
        let mut board = self.scoreboard(chains);
        let mut losers = Vec::new();
        for candidate in 0..board.candidates.len() {
            if self.score_one(&mut board, candidate, None)? == Choice::Valu {
                losers.push(candidate);
            }
        }

        let mut is_leaving = vec![false; self.editor.inst_capacity()];
        while let Some(loser) = losers.pop() {
            if board.candidates[loser].has_moved {
                continue;
            }
            let undecided: Vec<_> = board
                .siblings(loser)
                .filter(|&other| !board.candidates[other].is_below_threshold)
                .collect();
            let (leaving, cause) = (
                std::mem::take(&mut board.candidates[loser].chain.members),
                board.candidates[loser].last_scored,
            );
            leaving
                .iter()
                .for_each(|inst| is_leaving[inst.index()] = true);
            for sibling in undecided {
                board.candidates[sibling]
                    .chain
                    .members
                    .retain(|inst| !is_leaving[inst.index()]);
                if self.score_one(&mut board, sibling, cause)? == Choice::Valu {
                    losers.push(sibling);
                }
            }
            leaving
                .iter()
                .for_each(|inst| is_leaving[inst.index()] = false);
            board.candidates[loser].has_moved = true;
            self.queue_because(board.candidates[loser].chain.copy, cause);
        }
        let staying = board
            .candidates
            .iter()
            .filter(|candidate| !candidate.has_moved);
        Ok(staying
            .map(|candidate| (candidate.chain.copy, candidate.last_scored))
            .collect())
    }

    fn scoreboard(&self, chains: Chains) -> Scoreboard {
        let mut groups = FxHashMap::default();
        let candidates = chains.all.into_iter().map(|chain| {
            let (source, fresh) = (
                self.editor[chain.copy]
                    .reg(1)
                    .map(|read| (read.reg, read.part)),
                groups.len(),
            );
            let source_group = *groups.entry(source).or_insert(fresh);
            Candidate {
                chain,
                source_group,
                busiest: None,
                is_below_threshold: false,
                has_moved: false,
                forced: None,
                last_scored: None,
            }
        });
        Scoreboard {
            candidates: candidates.collect(),
            reaching: chains.reaching,
        }
    }

    /// `departed` is the score of the sibling whose move calls for this one, if it is not the first.
    fn score_one(
        &mut self,
        board: &mut Scoreboard,
        place: usize,
        departed: Option<DecisionId>,
    ) -> Step<Choice> {
        // Among equals the first wins, and `max_by_key` takes the last.
        let members = board.candidates[place].chain.members.iter().rev().copied();
        let busiest = members.max_by_key(|inst| board.reaching[inst.index()].len());
        let mut sibling_copies = Vec::new();
        if busiest.is_some() {
            board.candidates[place].busiest = busiest;
            let mut is_counted = vec![false; board.candidates.len()];
            let siblings = board
                .siblings(place)
                .map(|sibling| &board.candidates[sibling]);
            let distinct = siblings
                .filter(|sibling| !std::mem::replace(&mut is_counted[sibling.source_group], true));
            sibling_copies.extend(distinct.map(|sibling| sibling.chain.copy));
        }

        let candidate = &mut board.candidates[place];
        let copy = candidate.chain.copy;
        let (result, source) = (
            self.editor.reg_operand(copy, 0)?.reg,
            self.editor.reg_operand(copy, 1)?.reg,
        );
        let readfirstlanes = self.editor.virtual_class(result)?.bits() / 32;
        let [chain, copies_back, siblings] = [
            &candidate.chain.members,
            &candidate.chain.copies_back,
            &sibling_copies,
        ]
        .map(|insts| insts.len() as u32);
        let score = chain.saturating_sub(copies_back + siblings + readfirstlanes);
        let is_flipped = self.editor.is_to_flip(
            if departed.is_none() {
                Kind::Score
            } else {
                Kind::Rescore
            },
            copy,
        );
        let by_score = if (score < THRESHOLD) != is_flipped {
            Choice::Valu
        } else {
            Choice::Readfirstlane
        };
        candidate.forced = if is_flipped {
            Some(by_score)
        } else {
            candidate.forced
        };
        let (verdict, threshold) = (candidate.forced.unwrap_or(by_score), THRESHOLD);
        candidate.is_below_threshold = verdict == Choice::Valu;

        let decision = self.editor.note(
            copy,
            match departed {
                None => SgprFacts::Score {
                    verdict,
                    source,
                    chain,
                    copies_back,
                    siblings,
                    readfirstlanes,
                    score,
                    threshold,
                },
                Some(_) => SgprFacts::Rescore {
                    verdict,
                    source,
                    chain,
                    copies_back,
                    siblings,
                    readfirstlanes,
                    score,
                    threshold,
                },
            },
        );
        self.editor.offer_flip(decision, candidate.forced.is_some());
        self.editor
            .set_cause(decision, departed.or(candidate.chain.collected_by));
        self.editor.give_evidence(
            decision,
            Role::Chain,
            candidate.chain.members.iter().copied(),
        );
        self.editor.give_evidence(
            decision,
            Role::CopyBack,
            candidate.chain.copies_back.iter().copied(),
        );
        self.editor
            .give_evidence(decision, Role::Sibling, sibling_copies);
        candidate.last_scored = Some(decision);
        Ok(verdict)
    }
}
