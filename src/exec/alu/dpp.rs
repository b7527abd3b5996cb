//! DPP: an arithmetic instruction whose first source comes from another lane.

use super::Alu;
use super::encoding::given_operands;
use super::name;
use crate::exec::permute::{self, Bounds, Fetch};
use crate::exec::program::Decoder;
use crate::exec::registers::{Kind, PERMUTED, Place, Source};
use crate::exec::wave::Wave;
use crate::exec::word::{Channel, lanes_of};
use crate::mir::target::OperandName;

pub struct Dpp {
    pattern: permute::Dpp,
    source: Source,
    /// The arithmetic reads its first source from here.
    permuted: Place,
    alu: Alu,
    /// What a lane that is skipped gets.
    old: Source,
}

impl Dpp {
    pub fn decode(inst: &Decoder) -> Option<Dpp> {
        let plain = inst
            .name
            .strip_suffix("_dpp")
            .or(inst.name.strip_suffix("_DPP_PSEUDO"))?;
        let explicit = inst.inst.explicit_count();
        let is_unnamed = |&index: &usize| inst.operand_name(index) == OperandName::UNNAMED;
        let first_control = explicit - (0..explicit).rev().take_while(is_unnamed).count();
        let controls = inst.inst.operands[first_control..explicit].iter();
        let controls: Vec<_> = controls
            .map(|operand| operand.as_imm())
            .collect::<Option<_>>()?;
        let (&[control, row_mask, bank_mask, bound_control], fetches_inactive) =
            controls.split_first_chunk()?;
        if fetches_inactive.len() > 1 {
            return None;
        }

        // The old value comes first, except where the instruction adds to its result.
        let first_input = (0..explicit).find(|&index| inst.target(index).is_none())?;
        let given = given_operands(inst);
        let (old, given) = if is_unnamed(&first_input) {
            (inst.source(first_input), given.get(1..)?)
        } else {
            (None, given.as_slice())
        };
        let sources = given.get(..given.len().checked_sub(controls.len())?)?;
        let mut alu = Alu::single(inst, name::meaning(plain)?, sources)?;
        let adds_to_result = plain.starts_with("V_FMAC") || plain.starts_with("V_MAC");
        let old = if adds_to_result {
            inst.named(OperandName::SRC2)
        } else {
            old
        };

        let first = alu.inputs.first_mut()?;
        let source = first.source;
        let permuted = Place {
            first: PERMUTED,
            shift: 0,
            bits: alu.meaning.inputs[0].bits().max(32),
            kind: Kind::Vector,
            is_sgpr: false,
        };
        first.source = Source::Register(permuted);
        Some(Dpp {
            pattern: permute::Dpp {
                control: control as u32,
                row_mask: row_mask as u32,
                bank_mask: bank_mask as u32,
                bounds: Bounds {
                    reads_zero: bound_control != 0,
                    fetches_inactive: fetches_inactive == [1],
                },
            },
            source,
            permuted,
            alu,
            old: old.unwrap_or(Source::UNDEFINED),
        })
    }

    pub fn run(&self, wave: &mut Wave) {
        let exec = wave.exec;
        let fetch = |lane| self.pattern.fetch(lane, exec);
        let mut skipped = 0;
        for lane in lanes_of(exec) {
            skipped |= u64::from(fetch(lane) == Fetch::Skip) << lane;
        }
        for index in 0..self.permuted.channels() {
            let source = wave.channel(self.source, index);
            wave.channels[PERMUTED + index] =
                permute::gathered(exec, &source, &Channel::UNDEFINED, fetch);
        }
        let olds = wave.channels(self.old, 2);

        wave.exec = exec & !skipped;
        Alu::run_together(std::slice::from_ref(&self.alu), wave);
        wave.exec = exec;
        // A physical register is its own old value, even where that is marked `undef`.
        if let Some(output) = &self.alu.output
            && !output.place.is_physical()
            && skipped != 0
        {
            for (index, old) in olds.into_iter().enumerate() {
                wave.write_lanes(output.place, index, skipped, old);
            }
        }
    }
}
