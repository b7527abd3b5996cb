//! Phase 2: for each VGPR-to-SGPR copy, is its chain long enough to be worth keeping scalar?
//!
//! score = chain − (copies back to VGPRs + sibling copies + readfirstlanes)

use super::chain::{Chain, Chains};
use super::{Choice, Fixer, SgprFacts};
use crate::mir::InstId;
use crate::mir::target::Opcode;
use crate::passes::record::{Crash, DecisionId, Editor, Step};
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
    fn new(chains: Chains, editor: &Editor) -> Scoreboard {
        let mut groups = FxHashMap::default();
        let mut candidates = Vec::new();
        for chain in chains.all {
            let fresh_group = groups.len();
            let source = editor[chain.copy].reg(1).unwrap_or(chain.source);
            let bits_read = (source.reg, source.part);
            candidates.push(Candidate {
                source_group: *groups.entry(bits_read).or_insert(fresh_group),
                chain,
                busiest: None,
                is_below_threshold: false,
                has_moved: false,
                forced: None,
                last_scored: None,
            });
        }
        Scoreboard {
            candidates,
            reaching: chains.reaching,
        }
    }

    /// The other copies that reach this one's busiest member, and have not moved.
    fn siblings(&self, of: usize) -> Vec<usize> {
        let Some(busiest) = self.candidates[of].busiest else {
            return Vec::new();
        };
        let mut siblings = Vec::new();
        for &other in &self.reaching[busiest.index()] {
            let other = other as usize;
            if other != of && !self.candidates[other].has_moved {
                siblings.push(other);
            }
        }
        siblings
    }

    /// Among equals the first wins.
    fn busiest_member(&self, of: usize) -> Option<InstId> {
        let mut busiest = None;
        let mut most = 0;
        for &member in &self.candidates[of].chain.members {
            let copies = self.reaching[member.index()].len();
            if busiest.is_none() || copies > most {
                busiest = Some(member);
                most = copies;
            }
        }
        busiest
    }

    /// One copy for each source among the siblings, since copies of the same bits will be merged.
    fn distinct_siblings(&mut self, of: usize, editor: &Editor) -> Vec<InstId> {
        let Some(busiest) = self.busiest_member(of) else {
            return Vec::new();
        };
        self.candidates[of].busiest = Some(busiest);
        let mut is_counted = vec![false; self.candidates.len()];
        let mut copies = Vec::new();
        for sibling in self.siblings(of) {
            let Candidate {
                chain,
                source_group,
                ..
            } = &self.candidates[sibling];
            let was_removed = editor[chain.copy].opcode == Opcode::IMPLICIT_DEF;
            if !is_counted[*source_group] && !was_removed {
                is_counted[*source_group] = true;
                copies.push(chain.copy);
            }
        }
        copies
    }
}

impl Fixer<'_, '_> {
    /// Queues the losers for the VALU, and returns the copies that stay with their last scores.
    pub(super) fn score(&mut self, chains: Chains) -> Step<Vec<(InstId, Option<DecisionId>)>> {
        let mut board = Scoreboard::new(chains, self.editor);
        let mut losers = Vec::new();
        for candidate in 0..board.candidates.len() {
            if self.score_one(&mut board, candidate, None)? == Choice::Valu {
                losers.push(candidate);
            }
        }

        // A loser takes its chain away from its siblings, which may then lose too.
        let mut is_leaving = vec![false; self.editor.inst_capacity()];
        while let Some(loser) = losers.pop() {
            if board.candidates[loser].has_moved {
                continue;
            }
            let cause = board.candidates[loser].last_scored;
            let leaving = std::mem::take(&mut board.candidates[loser].chain.members);
            for inst in &leaving {
                is_leaving[inst.index()] = true;
            }
            for sibling in board.siblings(loser) {
                let candidate = &mut board.candidates[sibling];
                if candidate.is_below_threshold {
                    continue;
                }
                candidate
                    .chain
                    .members
                    .retain(|inst| !is_leaving[inst.index()]);
                if self.score_one(&mut board, sibling, cause)? == Choice::Valu {
                    losers.push(sibling);
                }
            }
            for inst in &leaving {
                is_leaving[inst.index()] = false;
            }
            board.candidates[loser].has_moved = true;
            self.queue_because(board.candidates[loser].chain.copy, cause);
        }

        let mut staying = Vec::new();
        for candidate in &board.candidates {
            if !candidate.has_moved {
                staying.push((candidate.chain.copy, candidate.last_scored));
            }
        }
        Ok(staying)
    }

    /// `departed` is the score of the sibling whose move calls for this one, if it is not the first.
    fn score_one(
        &mut self,
        board: &mut Scoreboard,
        place: usize,
        departed: Option<DecisionId>,
    ) -> Step<Choice> {
        let sibling_copies = board.distinct_siblings(place, self.editor);
        let candidate = &mut board.candidates[place];
        let copy = candidate.chain.copy;
        let result = self.editor.reg_operand(copy, 0)?.reg;

        let chain = candidate.chain.members.len() as u32;
        let copies_back = candidate.chain.copies_back.len() as u32;
        let siblings = sibling_copies.len() as u32;
        let readfirstlanes = self
            .editor
            .class(result)
            .ok_or(Crash::NoClass(result))?
            .bits()
            / 32;
        let score = chain.saturating_sub(copies_back + siblings + readfirstlanes);
        let (by_score, reversed) = if score < THRESHOLD {
            (Choice::Valu, Choice::Readfirstlane)
        } else {
            (Choice::Readfirstlane, Choice::Valu)
        };

        let kind = match departed {
            None => Kind::Score,
            Some(_) => Kind::Rescore,
        };
        if self.editor.is_to_flip(kind, copy) {
            candidate.forced = Some(reversed);
        }
        let verdict = candidate.forced.unwrap_or(by_score);
        candidate.is_below_threshold = verdict == Choice::Valu;

        let source = self.editor[copy]
            .reg(1)
            .unwrap_or(candidate.chain.source)
            .reg;
        let threshold = THRESHOLD;
        let facts = match departed {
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
        };
        let editor = &mut *self.editor;
        let decision = editor.note(copy, facts);
        editor.offer_flip(decision, candidate.forced.is_some());
        editor.set_cause(decision, departed.or(candidate.chain.collected_by));
        editor.give_evidence(
            decision,
            Role::Chain,
            candidate.chain.members.iter().copied(),
        );
        editor.give_evidence(
            decision,
            Role::CopyBack,
            candidate.chain.copies_back.iter().copied(),
        );
        editor.give_evidence(decision, Role::Sibling, sibling_copies);
        candidate.last_scored = Some(decision);
        Ok(verdict)
    }
}
