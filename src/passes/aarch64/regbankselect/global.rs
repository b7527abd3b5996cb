//! The `global` rule: every choice at once, as a minimum cut.
//!
//! Each free choice is a node, and all that is fixed collapses into one node for each bank. A use joins the node of
//! its value to the node of the bank that it needs, at the weight of its block. The cheapest cut is then the
//! cheapest set of copies.

use super::facts::{BankFacts, Side, Solved};
use super::guess::LoadRule;
use super::mapping::Need;
use super::tally::Tally;
use super::value_type::ValueType;
use super::{PASS, Selector, Visit};
use crate::measure::Loops;
use crate::mir::target::{Bank, Opcode};
use crate::mir::{Function, InstId, Reg, VReg};
use crate::passes::Kind;
use crate::passes::min_cut::{FORBIDDEN, Network, Node};
use crate::passes::record::{DecisionId, Editor, Settings};
use rustc_hash::FxHashMap;

pub struct Plan {
    pub decision: DecisionId,
    pub choices: FxHashMap<InstId, Planned>,
}

#[derive(Clone, Copy)]
pub struct Planned {
    pub side: Side,
    pub llvm_side: Side,
    /// The weighted copies at this choice, with every other choice as planned.
    pub copies_if_gpr: u64,
    pub copies_if_fpr: u64,
}

/// `None` if the pass cannot get through the function. Running it then shows where.
pub fn plan(editor: &mut Editor) -> Option<Plan> {
    let (llvm22, llvm22_copies) = rehearse(editor, LoadRule::AnyUse)?;
    let (all_uses, all_uses_copies) = rehearse(editor, LoadRule::AllUses)?;
    let graph = Graph::new(editor, &llvm22, &all_uses);
    let best = graph.cut(&[]);

    // A flipped choice is held on its other side, and the rest are solved again around it.
    let flipped = graph
        .choices
        .iter()
        .filter(|(inst, ..)| editor.is_to_flip(Kind::Bank, *inst));
    let held: Vec<_> = flipped
        .map(|&(_, site, _)| (site, best[site].other()))
        .collect();
    let around_flips = (!held.is_empty()).then(|| graph.cut(&held));
    let cut = around_flips.as_ref().unwrap_or(&best);

    // For each site, the weight that ties it to GPRs and to FPRs.
    let mut ties = vec![[0; 2]; cut.len()];
    let mut copies = 0;
    for &(left, right, weight) in graph.uses.iter().filter(|(left, right, _)| left != right) {
        ties[left][cut[right] as usize] += weight;
        ties[right][cut[left] as usize] += weight;
        copies += if cut[left] == cut[right] { 0 } else { weight };
    }
    let planned = graph.choices.iter().map(|&(inst, site, llvm_side)| {
        let side = if editor.is_to_flip(Kind::Bank, inst) {
            best[site]
        } else {
            cut[site]
        };
        let [copies_if_fpr, copies_if_gpr] = ties[site];
        (
            inst,
            Planned {
                side,
                llvm_side,
                copies_if_gpr,
                copies_if_fpr,
            },
        )
    });
    let choices: FxHashMap<_, _> = planned.collect();
    let facts = BankFacts::Plan {
        verdict: Solved::Solved,
        choices: choices.len() as u32,
        copies,
        llvm22_copies,
        all_uses_copies,
    };
    Some(Plan {
        decision: editor.note(None, facts),
        choices,
    })
}

/// Runs a rival on a copy of the function.
fn rehearse(function: &Function, load_rule: LoadRule) -> Option<(Vec<Visit>, u64)> {
    let settings = Settings::default();
    let mut editor = Editor::new(
        &PASS,
        PASS.llvm_rule(function.llvm()),
        function.clone(),
        &settings,
    );
    let mut selector = Selector::new(&mut editor, load_rule, None);
    selector.visit_all().ok()?;
    Some((
        selector.visits,
        Tally::of(&editor, function.inst_capacity()).weighted,
    ))
}

/// A node of the graph: 0 for all that is fixed in GPRs, 1 for FPRs, and then the choices.
type Site = usize;

fn fixed(bank: Bank) -> Site {
    usize::from(bank == Bank::Fpr)
}

#[derive(Default)]
struct Graph {
    /// Each with the side that `llvm22` takes.
    choices: Vec<(InstId, Site, Side)>,
    /// The repairs and PHI inputs that may cross, with their weights.
    uses: Vec<(Site, Site, u64)>,
    /// The input's own copies, such as those to argument registers. They need no repair, so they only break ties.
    copies: Vec<(Site, Site)>,
    /// llc can miscompile a PHI of under 32 bits with an input in the other bank, so the cut may not add one.
    inseparable: Vec<(Site, Site)>,
}

impl Graph {
    fn new(function: &Function, llvm22: &[Visit], all_uses: &[Visit]) -> Graph {
        let loops = Loops::of(function);
        let mut graph = Graph::default();
        let mut homes: FxHashMap<VReg, Site> = FxHashMap::default();
        let home = |homes: &FxHashMap<VReg, Site>, reg: Reg| {
            reg.as_virtual()
                .and_then(|reg| homes.get(&reg).copied())
                .or_else(|| function.bank(reg).map(fixed))
        };

        for (visit, rival) in llvm22.iter().zip(all_uses) {
            // Where the rivals disagree both answers are evidently possible, and the cut must be able to match either.
            let is_free = visit.mapping.choice.is_some_and(|choice| choice.is_free)
                || visit.side != rival.side;
            let chosen = visit.side.map(|side| {
                if is_free {
                    graph.add_choice(visit.inst, side)
                } else {
                    fixed(side.bank())
                }
            });
            let weight = function
                .block_of(visit.inst)
                .map_or(1, |block| loops.weight(block));
            for &(index, value, need) in &visit.mapping.needs {
                let needed = match need {
                    Need::Fixed(bank) => Some(fixed(bank)),
                    Need::Chosen => chosen,
                    Need::SameAs(source) => home(&homes, source),
                };
                if visit.assigned.contains(&index) {
                    homes.extend(needed.map(|site| (value, site)));
                } else if !function[visit.inst].opcode.is_debug() {
                    graph.uses.extend(
                        home(&homes, value.into())
                            .zip(needed)
                            .map(|(own, needed)| (own, needed, weight)),
                    );
                }
            }
        }

        for inst in function.insts().map(|inst| &function[inst]) {
            let ends = |input: Reg| home(&homes, input).zip(home(&homes, inst.result()?));
            if inst.opcode.is_phi() {
                let is_narrow = inst
                    .result()
                    .and_then(|phi| ValueType::of(function, phi))
                    .is_some_and(|phi| phi.bits() < 32);
                for ((input, phi), block) in inst
                    .phi_inputs()
                    .filter_map(|(_, input, block)| Some((ends(input.reg)?, block)))
                {
                    graph.uses.push((input, phi, loops.weight(block)));
                    if is_narrow && graph.under_llvm22(input) == graph.under_llvm22(phi) {
                        graph.inseparable.push((input, phi));
                    }
                }
            } else if inst.opcode == Opcode::COPY {
                graph
                    .copies
                    .extend(inst.reg(1).and_then(|input| ends(input.reg)));
            }
        }
        graph
    }

    /// The fixed site that stands for the bank which `llvm22` gives to this one.
    fn under_llvm22(&self, site: Site) -> Site {
        site.checked_sub(2)
            .map_or(site, |choice| fixed(self.choices[choice].2.bank()))
    }

    fn add_choice(&mut self, inst: InstId, llvm_side: Side) -> Site {
        let site = 2 + self.choices.len();
        self.choices.push((inst, site, llvm_side));
        site
    }

    /// Ties go to the fewest of the input's own copies crossing, and then to the fewest departures from `llvm22`.
    fn cut(&self, held: &[(Site, Side)]) -> Vec<Side> {
        let per_copy = self.choices.len() as u64 + 1;
        let per_use = per_copy * (self.copies.len() as u64 + 1);
        let mut network = Network::default();
        let free = self.choices.iter().map(|_| network.add_node());
        let nodes: Vec<_> = [Node::SECOND, Node::FIRST]
            .into_iter()
            .chain(free)
            .collect();
        let mut join = |left: Site, right: Site, cost: u64| {
            network.join(nodes[left], nodes[right], cost.min(FORBIDDEN))
        };
        for &(left, right, weight) in self.uses.iter() {
            join(left, right, weight.saturating_mul(per_use));
        }
        for &(left, right) in self.copies.iter() {
            join(left, right, per_copy);
        }
        for &(_, site, side) in self.choices.iter() {
            join(site, fixed(side.bank()), 1);
        }
        for &(left, right) in self.inseparable.iter() {
            join(left, right, FORBIDDEN);
        }
        for &(site, side) in held.iter() {
            join(site, fixed(side.bank()), FORBIDDEN);
        }
        let cut = network.cut();
        nodes
            .iter()
            .map(|&node| Side::fpr_if(cut.is_in_first(node)))
            .collect()
    }
}
