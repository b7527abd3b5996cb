//! Instructions with no meaning here. Each result is a hash of the opcode and the inputs, so two
//! runs that give the instruction the same inputs can still be compared.

use super::alu::plain_name;
use super::control::Flow;
use super::memory::{FlatAddress, Memory, Space};
use super::program::Decoder;
use super::registers::{Place, Source};
use super::run::{Caution, Role};
use super::wave::Wave;
use super::word::{Channel, Word, hash_text, lanes_of, mix};
use crate::mir::target::amdgpu::reg;
use crate::mir::target::{Bank, OperandName, Trait};
use crate::mir::{Function, Inst, Operand};

const MODE_SETTERS: [&str; 3] = ["s_setreg", "s_denorm_mode", "s_round_mode"];

pub struct Opaque {
    name_hash: u64,
    inputs: Inputs,
    results: Vec<Place>,
    is_seen_outside: bool,
    /// The memory that it may write.
    spoils: Vec<Space>,
    sets_float_mode: bool,
    /// A named barrier, or one in inline assembly.
    may_wait_for_waves: bool,
    returns: bool,
}

/// The values that an instruction is given.
pub struct Inputs {
    operands: Vec<Input>,
    /// The pass may rewrite an address as other operands, so it counts as their sum.
    address: Option<FlatAddress>,
    /// The hardware reads M0 whatever the instruction's implicit operands have been changed to.
    m0: Option<Source>,
}

struct Input {
    index: usize,
    source: Source,
    channels: usize,
    /// LLVM reads the first lane of such an operand, on the promise that the lanes agree.
    takes_one_value: bool,
    /// It fills the lanes that DPP leaves alone, and is undefined where there are none.
    is_filler: bool,
    /// Each lane reads only its own bit.
    is_condition: bool,
}

impl Inputs {
    /// The registers that a return names as its results.
    pub fn returned(inst: &Decoder) -> Inputs {
        let mut inputs = Inputs::of(inst);
        if inst.name.starts_with("S_SETPC") || inst.name.starts_with("S_ENDPGM") {
            let explicit = inst.inst.explicit_count();
            inputs.operands.retain(|input| input.index >= explicit);
        }
        inputs
    }

    fn of(inst: &Decoder) -> Inputs {
        let address = FlatAddress::decode(inst);
        let is_address = |index| {
            let parts = [OperandName::VADDR, OperandName::SADDR, OperandName::OFFSET];
            address.is_some() && parts.contains(&inst.operand_name(index))
        };
        // These get a waterfall loop instead, so each lane does use its own value.
        let repeats_for_each_value = [Trait::IMAGE, Trait::MUBUF, Trait::MTBUF, Trait::CALL]
            .into_iter()
            .any(|family| inst.inst.is(family));
        let reads_m0 = inst
            .inst
            .signature()
            .implicit_inputs()
            .any(|input| input == reg::M0);
        let mut operands = Vec::new();
        for (index, &operand) in inst.inst.operands.iter().enumerate() {
            if !is_value(inst, operand) || is_address(index) || (reads_m0 && operand.is_implicit())
            {
                continue;
            }
            let source = inst.layout.source(operand);
            let wanted = inst.operand_class(index);
            let place = source.place();
            let bits = place.map(|place| place.bits);
            let is_sgpr = place.is_some_and(|place| place.is_sgpr);
            let is_scalar_operand = match wanted {
                Some(class) => class.is(Bank::Sgpr) && !repeats_for_each_value,
                None if operand.is_implicit() => false,
                None => {
                    is_sgpr && (inst.inst.is(Trait::SALU) || inst.name.starts_with("INLINEASM"))
                }
            };
            operands.push(Input {
                index,
                source,
                channels: bits
                    .or(wanted.map(|class| class.bits()))
                    .unwrap_or(32)
                    .div_ceil(32) as usize,
                is_filler: index == 1 && inst.name.contains("_dpp")
                    || (inst.name.contains("PERMLANE")
                        && inst.operand_name(index) == OperandName::VDST_IN),
                is_condition: inst.inst.is(Trait::VALU)
                    && operand.is_implicit()
                    && place.is_some_and(|place| place.first == inst.layout.vcc().first),
                takes_one_value: is_scalar_operand
                    || (is_sgpr && place.is_some_and(Place::is_physical)),
            });
        }
        Inputs {
            operands,
            address,
            m0: reads_m0.then(|| Source::Register(inst.layout.m0())),
        }
    }

    pub fn read(&self, wave: &Wave) -> Vec<(Role, Vec<Channel>)> {
        let mut values = Vec::new();
        if let Some(address) = &self.address {
            values.push((Role::Address, address.read(wave).0.into()));
        }
        if let Some(m0) = self.m0 {
            values.push((Role::M0, vec![Channel::Same(wave.read_one(m0, 32).word(0))]));
        }
        for input in &self.operands {
            let mut channels = wave.channels(input.source, input.channels);
            if input.is_filler
                && channels
                    .iter()
                    .all(|channel| channel.is_undefined(wave.exec))
            {
                continue;
            } else if input.is_condition {
                channels = wave.read_booleans(input.source).0.into();
            } else if input.takes_one_value {
                for channel in &mut channels {
                    *channel = Channel::Same(channel.agreed(wave.exec));
                }
            }
            values.push((Role::Operand(input.index), channels));
        }
        values
    }
}

/// Leaves out results, state that every instruction reads, and what only describes other operands.
fn is_value(inst: &Decoder, operand: Operand) -> bool {
    match operand {
        Operand::Reg(read) => {
            let name = read.reg.as_physical().map_or("", |reg| reg.name());
            let is_state =
                operand.is_implicit() && matches!(name, "exec" | "exec_lo" | "mode" | "flat_scr");
            !read.is_def() && !is_state && name != "noreg"
        }
        Operand::Imm(_) => !inst.name.starts_with("INLINEASM"),
        Operand::Other(text) => {
            !inst.name.starts_with("INLINEASM") || inst.layout.function.text(text).starts_with('&')
        }
        Operand::Block(_) | Operand::Part(_) | Operand::RegMask(_) => false,
    }
}

impl Opaque {
    /// `None` if the instruction decides what runs next, for which no stand-in will do.
    pub fn decode(inst: &Decoder) -> Option<Opaque> {
        let is = |wanted| inst.inst.is(wanted) && !inst.inst.is_unknown();
        let outputs = inst.inst.outputs();
        let results: Vec<_> = outputs
            .map(|(_, output)| inst.layout.target(output))
            .collect();
        let steers =
            inst.block().is_some() || is(Trait::BRANCH) || inst.name.starts_with("S_SET_GPR_IDX");
        if steers || inst.name.contains("MOVREL") || results.iter().any(|result| result.is_exec()) {
            return None;
        }
        let is_foreign =
            is(Trait::CALL) || inst.inst.is_unknown() || inst.name.starts_with("INLINEASM");
        let spoils = if is_foreign && may_store(inst.layout.function, inst.inst) {
            vec![Space::Global, Space::Lds, Space::Scratch]
        } else if !is(Trait::STORE) || inst.name.starts_with("EXP") {
            Vec::new()
        } else if is(Trait::DS) || inst.name.contains("_LDS") {
            vec![Space::Lds]
        } else if inst.name.starts_with("FLAT") {
            vec![Space::Global, Space::Lds, Space::Scratch]
        } else if inst.name.starts_with("SCRATCH") {
            vec![Space::Scratch]
        } else {
            vec![Space::Global]
        };
        Some(Opaque {
            name_hash: hash_text(&family_name(inst.name)),
            inputs: Inputs::of(inst),
            results,
            is_seen_outside: is_foreign || is(Trait::STORE) || is(Trait::SIDE_EFFECTS),
            spoils,
            sets_float_mode: assembly(inst.layout.function, inst.inst)
                .is_some_and(|text| MODE_SETTERS.iter().any(|name| text.contains(name))),
            may_wait_for_waves: inst.name.starts_with("S_BARRIER")
                || assembly(inst.layout.function, inst.inst)
                    .is_some_and(|text| text.contains("s_barrier")),
            returns: is(Trait::RETURN),
        })
    }

    pub fn run(&self, wave: &mut Wave, memory: &mut Memory) -> Flow {
        let inputs = self.inputs.read(wave);
        let channels: Vec<_> = inputs.iter().flat_map(|(_, channels)| channels).collect();
        let mut hashes = [None; 64];
        for lane in lanes_of(wave.exec) {
            hashes[lane] = channels.iter().try_fold(self.name_hash, |hash, channel| {
                let word = channel.lane(lane);
                (word.undefined == 0).then(|| mix(hash, word.bits.into()))
            });
        }
        let mut count = 0;
        for &result in &self.results {
            for index in 0..result.channels() {
                count += 1;
                let word = |hash: Option<u64>| match hash {
                    Some(hash) => Word::known(mix(hash, count) as u32).opaque_if(true),
                    None => Word::UNDEFINED,
                };
                let channel = if result.holds_one_value() {
                    Channel::Same(word(hash_of_all(wave.exec, &hashes)))
                } else {
                    Channel::in_lanes(wave.exec, |lane| word(hashes[lane]))
                };
                wave.write_channel(result, index, channel);
            }
        }

        if self.is_seen_outside {
            wave.show(wave.exec, inputs);
        }
        wave.caution(Caution::OpaqueInstruction);
        if self.spoils.contains(&Space::Global) {
            wave.caution(Caution::UnknownStore);
        }
        for &space in &self.spoils {
            memory.spoil(space);
        }
        wave.mode.is_unknown |= self.sets_float_mode;
        if self.may_wait_for_waves {
            wave.caution(Caution::MissingWaves);
            memory.assume_synchronised();
        }
        if self.returns {
            Flow::Return
        } else {
            Flow::Next
        }
    }
}

/// For a scalar result. If the lanes agree, it does not depend on how many of them are active.
fn hash_of_all(lanes: u64, hashes: &[Option<u64>]) -> Option<u64> {
    let mut all: Vec<u64> = lanes_of(lanes)
        .map(|lane| hashes[lane])
        .collect::<Option<_>>()?;
    all.dedup();
    all.into_iter().reduce(mix)
}

/// Inline assembly often claims to write memory only to keep loads and stores on their side of it.
pub fn may_store(function: &Function, inst: &Inst) -> bool {
    const STORES: [&str; 6] = ["store", "write", "atomic", "swappc", "lds", "ds_"];
    assembly(function, inst).is_none_or(|text| STORES.iter().any(|word| text.contains(word)))
}

/// The text of inline assembly, in lower case.
fn assembly(function: &Function, inst: &Inst) -> Option<String> {
    if !inst.opcode.name().starts_with("INLINEASM") {
        return None;
    }
    Some(
        function
            .operand_text(*inst.operands.first()?)
            .to_lowercase(),
    )
}

/// One name for the forms of an instruction that differ only in where the operands are.
fn family_name(name: &str) -> String {
    const FORMS: [&str; 4] = ["SADDR", "vgprcd", "mac", "agpr"];
    let words = plain_name(name).split('_');
    words.filter(|word| !FORMS.contains(word)).collect()
}
