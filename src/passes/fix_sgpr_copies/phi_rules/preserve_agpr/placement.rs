//! Given the bank of an accumulator's MFMAs, finds the cheapest bank for each of its registers.

use super::accumulators::{
    Accumulator, carried_inputs, channels, copy_chain, is_bank_move, is_bankless,
};
use crate::measure::Loops;
use crate::mir::target::{Bank, Class, Opcode, Relation};
use crate::mir::{BlockId, Inst, InstId, Mention, Reg, RegOperand, VReg};
use crate::passes::min_cut::{FORBIDDEN, Network, Node};
use crate::passes::record::Editor;
use rustc_hash::FxHashMap;

/// A move is priced in these units, so that a new instruction can count for one and settle ties.
const MOVE: u64 = 1 << 16;

pub struct Placement {
    /// The 32-bit moves between banks, each weighted by how often its block runs.
    pub cost: u64,
    /// Those of the moves that are inside loops, unweighted.
    pub loop_moves: u32,
    /// Whether every MFMA has a form for this bank.
    pub is_native: bool,
    /// The MFMAs, then the moves that become plain copies because an end changes bank.
    pub opcodes: Vec<(InstId, Opcode)>,
    pub banks: Vec<(VReg, Bank)>,
    /// Operands that need a copy, because they insist on the bank that their register is not in.
    pub copies: Vec<(Mention, Bank)>,
    /// Whether later passes will leave it so. SIFoldOperands moves a VGPR PHI to AGPRs if an input is a copy from
    /// them, which then costs a move at each use. That cannot be prevented where a loop writes that input.
    pub is_steady: bool,
}

/// Two things that cost a move for each channel if they are in different banks.
struct Link {
    ends: [Node; 2],
    channels: u32,
    block: BlockId,
    /// The operand that would need a copy. COPY, PHI, REG_SEQUENCE and INSERT_SUBREG make the move themselves.
    operand: Option<Mention>,
}

struct Web<'a> {
    editor: &'a Editor<'a>,
    home: Bank,
    nodes: FxHashMap<VReg, Node>,
    links: Vec<Link>,
}

pub fn other(bank: Bank) -> Bank {
    if bank == Bank::Agpr {
        Bank::Vgpr
    } else {
        Bank::Agpr
    }
}

pub fn place(editor: &Editor, loops: &Loops, accumulator: &Accumulator, home: Bank) -> Placement {
    let mut network = Network::default();
    let nodes = accumulator
        .members
        .iter()
        .map(|&(reg, _)| (reg, network.add_node()))
        .collect();
    let mut web = Web {
        editor,
        home,
        nodes,
        links: Vec::new(),
    };
    let mut opcodes = Vec::new();
    let mut is_native = true;
    for &(reg, def) in &accumulator.members {
        if let Some(index) = editor[def].signature().sum_operand() {
            let (opcode, bank) = form_for(editor, editor[def].opcode, home);
            opcodes.push((def, opcode));
            is_native &= bank == home;
            network.join(web.nodes[&reg], web.terminal(bank), FORBIDDEN);
            web.demand(Mention::new(def, index), bank);
        } else {
            web.link_inputs(reg, def);
        }
        web.link_uses(reg);
    }
    if !is_native {
        // The MFMAs cannot come along, so all that this bank can mean is that the PHIs are in it.
        for (reg, _) in accumulator.phis(editor) {
            network.join(web.nodes[&reg], web.terminal(home), FORBIDDEN);
        }
    }
    let price = |link: &Link| u64::from(link.channels) * loops.weight(link.block);
    for link in &web.links {
        network.join(
            link.ends[0],
            link.ends[1],
            price(link) * MOVE + u64::from(link.operand.is_some()),
        );
    }

    let cut = network.cut();
    let bank = |node: Node| {
        if cut.is_in_first(node) {
            other(home)
        } else {
            home
        }
    };
    let crossings = || {
        web.links
            .iter()
            .filter(|link| bank(link.ends[0]) != bank(link.ends[1]))
    };
    let is_rebanked = |reg: Reg| {
        web.member(reg)
            .is_some_and(|node| !editor.is_in(reg, bank(node)))
    };
    let moves = accumulator
        .members
        .iter()
        .map(|&(_, def)| def)
        .filter(|&def| is_bank_move(&editor[def]));
    let outdated = moves.filter(|&def| editor[def].regs().any(|(_, end)| is_rebanked(end.reg)));
    opcodes.extend(outdated.map(|def| (def, Opcode::COPY)));
    let banks = accumulator
        .members
        .iter()
        .map(|&(reg, _)| (reg, bank(web.nodes[&reg])));
    let vgpr_phis: Vec<_> = accumulator
        .phis(editor)
        .filter(|(reg, _)| bank(web.nodes[reg]) == Bank::Vgpr)
        .map(|(_, phi)| phi)
        .collect();
    // A starting value in AGPRs would unsteady them, so it is given a class that allows either bank.
    let feeds = vgpr_phis
        .iter()
        .flat_map(|&phi| editor[phi].phi_inputs())
        .filter_map(|(_, input, _)| input.reg.as_virtual());
    let loosened =
        feeds.filter(|feed| !web.nodes.contains_key(feed) && is_needlessly_agpr(editor, *feed));
    Placement {
        cost: cut.cost / MOVE,
        loop_moves: crossings()
            .filter(|link| loops.depth(link.block) > 0)
            .map(|link| link.channels)
            .sum(),
        is_native,
        is_steady: !vgpr_phis
            .iter()
            .any(|&phi| web.is_fed_from_agprs(loops, phi)),
        opcodes,
        banks: banks
            .chain(loosened.map(|feed| (feed, Bank::Either)))
            .collect(),
        copies: crossings()
            .filter_map(|link| Some((link.operand?, bank(link.ends[1]))))
            .collect(),
    }
}

/// The MFMA's opcode for a sum in `home` if the CPU has one, and the bank that the opcode keeps its sum in.
fn form_for(editor: &Editor, opcode: Opcode, home: Bank) -> (Opcode, Bank) {
    let relation = if home == Bank::Agpr {
        Relation::AGPR_FORM
    } else {
        Relation::VGPR_FORM
    };
    let exists = |form: &Opcode| editor.subtarget.can_encode(*form);
    let form = opcode
        .under(editor.llvm())
        .related(relation)
        .filter(exists)
        .unwrap_or(opcode);
    (
        form,
        editor
            .subtarget
            .operand_class(form, 0)
            .and_then(only_bank)
            .unwrap_or(home),
    )
}

fn is_needlessly_agpr(editor: &Editor, reg: VReg) -> bool {
    let is_indifferent =
        |inst: &Inst| inst.opcode.takes_any_bank() || inst.opcode == Opcode::IMPLICIT_DEF;
    editor.is_in(reg, Bank::Agpr)
        && editor
            .lists()
            .mentions(reg)
            .all(|at| is_indifferent(&editor[at.inst]) || editor[at.inst].opcode.is_debug())
}

/// The one vector bank that a class allows, if it does not allow both.
fn only_bank(class: Class) -> Option<Bank> {
    (class.has_vgprs() != class.has_agprs()).then(|| {
        if class.has_vgprs() {
            Bank::Vgpr
        } else {
            Bank::Agpr
        }
    })
}

impl Web<'_> {
    /// The cut settles ties in favour of the second bank, so that is the home.
    fn terminal(&self, bank: Bank) -> Node {
        if bank == self.home {
            Node::SECOND
        } else {
            Node::FIRST
        }
    }

    fn member(&self, reg: Reg) -> Option<Node> {
        self.nodes.get(&reg.as_virtual()?).copied()
    }

    /// Whether an input of a PHI is an AGPR that a loop writes outside the accumulator, or a copy of one.
    fn is_fed_from_agprs(&self, loops: &Loops, phi: InstId) -> bool {
        let editor = self.editor;
        let is_looped_agpr = |reg: Reg| {
            self.member(reg).is_none()
                && editor.is_in(reg, Bank::Agpr)
                && !is_bankless(editor, reg)
                && editor.def(reg).is_some_and(|def| loops.holds(editor, def))
        };
        let mut inputs = editor[phi].phi_inputs();
        inputs.any(|(_, input, _)| copy_chain(editor, input.reg).any(is_looped_agpr))
    }

    fn link(&mut self, ends: [Node; 2], at: Mention, needs_copy: bool) {
        let editor = self.editor;
        let inst = &self.editor[at.inst];
        if let (Some(read), Some(block)) = (inst.reg(at.index()), editor.block_reading(at)) {
            self.links.push(Link {
                ends,
                channels: channels(editor, read),
                block,
                operand: needs_copy.then_some(at),
            });
        }
    }

    /// An operand that takes only this bank.
    fn demand(&mut self, at: Mention, bank: Bank) {
        // A fragment may not say what class a register has.
        let read = self.editor[at.inst]
            .reg(at.index())
            .filter(|read| self.editor.class_read(*read).is_ok());
        let Some(RegOperand { reg, .. }) = read else {
            return;
        };
        let fixed = || {
            self.terminal(if self.editor.is_in(reg, bank) {
                bank
            } else {
                other(bank)
            })
        };
        self.link(
            [self.member(reg).unwrap_or_else(fixed), self.terminal(bank)],
            at,
            true,
        );
    }

    fn link_inputs(&mut self, reg: VReg, def: InstId) {
        let editor = self.editor;
        for (index, input) in carried_inputs(&editor[def]) {
            let fixed = || {
                editor
                    .class(input.reg)
                    .and_then(only_bank)
                    .filter(|_| !is_bankless(editor, input.reg))
            };
            if let Some(source) = self
                .member(input.reg)
                .or_else(|| Some(self.terminal(fixed()?)))
            {
                self.link([source, self.nodes[&reg]], Mention::new(def, index), false);
            }
        }
    }

    fn link_uses(&mut self, reg: VReg) {
        let editor = self.editor;
        for at in editor.lists().real_uses(editor, reg) {
            let user = &editor[at.inst];
            let is_carried = carried_inputs(user).any(|(index, _)| index == at.index());
            if is_carried
                && user
                    .result()
                    .is_some_and(|result| self.member(result).is_some())
            {
                continue;
            }
            let heir = user
                .result()
                .and_then(|result| editor.class(result))
                .filter(|class| class.has_vectors());
            match heir.filter(|_| is_carried && user.opcode.takes_any_bank()) {
                // Outside an accumulator, the register allocator prefers VGPRs.
                Some(heir) => {
                    self.link(
                        [
                            self.nodes[&reg],
                            self.terminal(only_bank(heir).unwrap_or(Bank::Vgpr)),
                        ],
                        at,
                        false,
                    );
                }
                // An operand with no class of its own, as in inline assembly, takes what it has now.
                None => {
                    let accepted = editor
                        .subtarget
                        .operand_class(user.opcode, at.index())
                        .or(editor.class(reg));
                    if let Some(bank) = accepted.and_then(only_bank) {
                        self.demand(at, bank);
                    }
                }
            }
        }
    }
}
