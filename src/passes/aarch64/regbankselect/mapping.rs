//! Which bank each operand of an instruction needs, and which operands could take either.
//!
//! Vectors need FPRs, and the tables say where each opcode usually has its scalars. This file holds the exceptions.

use super::value_type::ValueType;
use crate::mir::target::aarch64::{class, feature, op};
use crate::mir::target::{Bank, Leaning, Opcode, UsualBanks};
use crate::mir::{Function, InstId, Operand, Reg, VReg};
use crate::passes::record::{Crash, Editor, Step};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    Fixed(Bank),
    /// All such operands of an instruction get the bank that its one choice picks.
    Chosen,
    SameAs(Reg),
}

impl Need {
    pub fn source(self) -> Option<Reg> {
        if let Need::SameAs(source) = self {
            Some(source)
        } else {
            None
        }
    }
}

#[derive(Clone, Copy)]
pub struct Choice {
    pub kind: ChoiceKind,
    /// The first operand that it covers.
    pub value: VReg,
    pub value_type: ValueType,
    /// Whether instruction selection copes with both answers. If not, LLVM's heuristic has to stand.
    pub is_free: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ChoiceKind {
    Load,
    IndexedLoad,
    Store,
    Phi,
    Select,
    /// The integer that a conversion from floating point makes.
    FromFloat,
    /// The integer that a conversion to floating point reads.
    ToFloat,
    Splat,
    InsertedLane,
    Lanes,
    Pieces,
    /// An undefined or frozen value, which no instruction computes.
    Placeholder,
}

pub struct Mapping {
    /// Each generic register operand that matters, with its index.
    pub needs: Vec<(usize, VReg, Need)>,
    pub choice: Option<Choice>,
}

impl Mapping {
    pub fn of(editor: &Editor, inst: InstId) -> Step<Mapping> {
        let mut mapping = Mapping {
            needs: usual_needs(editor, inst),
            choice: None,
        };
        let type_at = |index| ValueType::of(editor, editor[inst].reg(index)?.reg);
        let bits_at = |index| type_at(index).map(ValueType::bits);
        let last = editor[inst].explicit_count().saturating_sub(1);
        let opcode = editor[inst].opcode;
        let has_bank = |index: usize| {
            editor[inst]
                .reg(index)
                .is_some_and(|operand| editor.bank(operand.reg).is_some())
        };

        match opcode {
            // A copy reads from any bank. Its result follows a register that has a class, or else its own type.
            op::COPY => {
                mapping.needs.retain(|need| need.0 == 0);
                match type_at(1) {
                    None if has_bank(0) => mapping.needs.clear(),
                    None => mapping.set_all(Need::SameAs(editor.reg_operand(inst, 1)?.reg)),
                    Some(_) => {}
                }
            }
            _ if is_hint(opcode) => {
                mapping.needs.retain(|need| need.0 == 0);
                mapping.set_all(Need::SameAs(editor.reg_operand(inst, 1)?.reg));
            }
            // These too read from any bank, so a PHI's inputs are never repaired.
            op::G_PHI | op::PHI | op::REG_SEQUENCE if (0..=last).any(has_bank) => {
                mapping.needs.retain(|need| need.0 == 0 && !has_bank(0));
                mapping.offer(editor, ChoiceKind::Phi, |_| true, Some(16));
            }
            op::G_TRUNC if type_at(1).is_some_and(is_quad) => {
                mapping.set_all(Need::Fixed(Bank::Fpr))
            }
            op::G_EXTRACT if bits_at(1) == Some(128) => {
                let is_pair =
                    editor.class(editor.reg_operand(inst, 1)?.reg) == Some(class::XSEQPAIRSCLASS);
                mapping.set_all(Need::Fixed(if is_pair { Bank::Gpr } else { Bank::Fpr }));
            }
            op::G_UNMERGE_VALUES
                if type_at(last).is_some_and(|whole| whole.is_vector() || is_quad(whole)) =>
            {
                mapping.set_all(Need::Fixed(Bank::Fpr));
            }
            op::G_INTRINSIC if is_wide_lane_sum(editor, inst) => {
                mapping.set_all(Need::Fixed(Bank::Fpr))
            }
            _ => mapping.offer_scalars(editor, inst),
        }

        // No register of either bank is this wide, so llc stops with "unable to map instruction".
        let is_too_wide =
            |&&(_, reg, _): &&_| ValueType::of(editor, reg).is_some_and(|value| value.bits() > 512);
        match mapping.needs.iter().find(is_too_wide) {
            Some(&(_, reg, _)) if !opcode.is_phi() => Err(Crash::NoClass(reg.into())),
            _ => Ok(mapping),
        }
    }

    /// The instructions that exist for scalars of both banks.
    fn offer_scalars(&mut self, editor: &Editor, inst: InstId) {
        let bits_at = |index| Some(ValueType::of(editor, editor[inst].reg(index)?.reg)?.bits());
        let keeps_size = bits_at(0) == bits_at(editor[inst].explicit_count().saturating_sub(1));
        let word = Some(32);
        let access = (!is_atomic(editor, inst)).then_some(8);
        let (kind, covers, free_from): (_, fn(usize) -> bool, _) = match editor[inst].opcode {
            op::G_LOAD => (ChoiceKind::Load, |index| index == 0, access),
            op::G_INDEXED_LOAD => (ChoiceKind::IndexedLoad, |index| index == 0, word),
            op::G_STORE => (ChoiceKind::Store, |index| index == 0, access),
            op::G_INDEXED_STORE => (ChoiceKind::Store, |index| index == 1, word),
            op::G_SELECT => (ChoiceKind::Select, |index| index != 1, word),
            op::G_SITOFP | op::G_UITOFP if keeps_size => {
                (ChoiceKind::ToFloat, |index| index == 1, word)
            }
            op::G_DUP => (ChoiceKind::Splat, |index| index == 1, word),
            op::G_INSERT_VECTOR_ELT => (ChoiceKind::InsertedLane, |index| index == 2, Some(8)),
            op::G_BUILD_VECTOR => (ChoiceKind::Lanes, |index| index > 0, word),
            op::G_UNMERGE_VALUES => (ChoiceKind::Pieces, |_| true, None),
            // No input of this PHI has a bank, so they all get theirs here.
            op::G_PHI | op::PHI => (ChoiceKind::Phi, |_| true, None),
            op::G_IMPLICIT_DEF | op::G_FREEZE => (ChoiceKind::Placeholder, |_| true, word),
            _ if usual_banks(editor, inst).has(Leaning::FOLLOWS_USERS) => {
                if bits_at(0) == Some(16) && editor[inst].opcode != op::G_INTRINSIC {
                    return self.set_all(Need::Fixed(Bank::Fpr));
                } else if !keeps_size && !editor.subtarget.has(feature::FPRCVT) {
                    return;
                }
                (ChoiceKind::FromFloat, |index| index == 0, word)
            }
            _ => return,
        };
        // What is usually in an FPR, such as a vector, has no alternative.
        if self
            .needs
            .iter()
            .find(|need| covers(need.0))
            .is_some_and(|need| need.2 == Need::Fixed(Bank::Gpr))
        {
            self.offer(editor, kind, covers, free_from);
        }
    }

    /// `free_from` is the fewest bits at which instruction selection copes with both banks, if it ever does.
    fn offer(
        &mut self,
        function: &Function,
        kind: ChoiceKind,
        covers: fn(usize) -> bool,
        free_from: Option<u32>,
    ) {
        for (_, value, need) in self.needs.iter_mut().filter(|need| covers(need.0)) {
            *need = Need::Chosen;
            if let (None, Some(value_type)) = (self.choice, ValueType::of(function, *value)) {
                let is_free = free_from.is_some_and(|least_bits| is_plain(value_type, least_bits));
                self.choice = Some(Choice {
                    kind,
                    value: *value,
                    value_type,
                    is_free,
                });
            }
        }
    }

    fn set_all(&mut self, need: Need) {
        for entry in self.needs.iter_mut() {
            entry.2 = need;
        }
    }
}

fn usual_needs(function: &Function, inst: InstId) -> Vec<(usize, VReg, Need)> {
    let usual = usual_banks(function, inst);
    let result_count = function[inst].outputs().count();
    let needs = function[inst]
        .regs()
        .enumerate()
        .filter_map(|(place, (index, operand))| {
            let reg = operand.reg.as_virtual()?;
            let value = ValueType::of(function, operand.reg)?;
            let place = if operand.is_def() {
                place
            } else {
                place.saturating_sub(result_count)
            };
            let bank = if value.is_vector() {
                Bank::Fpr
            } else {
                usual.bank(operand.is_def(), place, value.bits())
            };
            Some((index, reg, Need::Fixed(bank)))
        });
    needs.collect()
}

pub fn usual_banks(function: &Function, inst: InstId) -> UsualBanks {
    match intrinsic(function, inst) {
        Some(name) => UsualBanks::of_intrinsic(name),
        None => UsualBanks::of_opcode(function[inst].opcode),
    }
}

fn intrinsic(function: &Function, inst: InstId) -> Option<&str> {
    let Operand::Other(text) = *function[inst]
        .operands
        .iter()
        .find(|operand| operand.as_reg().is_none())?
    else {
        return None;
    };
    function
        .text(text)
        .strip_prefix("intrinsic(@")?
        .strip_suffix(')')
}

/// `saddlv` is the one intrinsic whose banks depend on its types, so the tables cannot hold them.
pub fn is_wide_lane_sum(function: &Function, inst: InstId) -> bool {
    let vector = || ValueType::of(function, function[inst].reg(2)?.reg);
    intrinsic(function, inst).is_some_and(|name| name.starts_with("llvm.aarch64.neon.saddlv"))
        && vector().is_some_and(|vector| vector.lane_bits >= 16 && vector.lanes >= Some(4))
}

/// These only tell the optimiser something about a value, and pass it on.
pub fn is_hint(opcode: Opcode) -> bool {
    matches!(
        opcode,
        op::G_ASSERT_ZEXT | op::G_ASSERT_SEXT | op::G_ASSERT_ALIGN
    )
}

pub fn is_atomic(function: &Function, inst: InstId) -> bool {
    let orderings = [
        "unordered",
        "monotonic",
        "acquire",
        "release",
        "acq_rel",
        "seq_cst",
    ];
    function
        .text(function[inst].memory)
        .split(' ')
        .any(|word| orderings.contains(&word))
}

fn is_quad(value: ValueType) -> bool {
    !value.is_vector() && value.bits() == 128
}

/// A number that fills a register of either bank, or a part of one down to `least_bits`.
fn is_plain(value: ValueType, least_bits: u32) -> bool {
    value.fits_gpr()
        && !value.is_pointer
        && value.bits().is_power_of_two()
        && value.bits() >= least_bits
}
