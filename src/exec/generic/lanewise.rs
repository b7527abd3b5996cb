//! Operations in which each lane and each element is computed alone.

use super::super::alu::Type;
use super::super::run::Stop;
use super::super::word::{Channel, Word, lanes_of, mix};
use super::liberty::{Liberty, nudged};
use super::machine::{Action, Machine};
use super::register::Register;

/// The widest integer that is computed with.
pub const MOST_BITS: u32 = 128;

#[derive(Clone, Copy)]
pub enum Outcome {
    Exact(u128),
    /// A float that a compiler may round otherwise.
    Rounded(Type, u64),
    /// Right, but a compiler may choose another value altogether.
    Chosen(u128),
    /// mirstep cannot say what it is. The bits stand in.
    Opaque(u128),
    Poison,
    UndefinedBehaviour,
}

impl Outcome {
    pub fn poison_if(condition: bool, bits: u128) -> Outcome {
        if condition {
            Outcome::Poison
        } else {
            Outcome::Exact(bits)
        }
    }
}

/// From the inputs' bits, each extended with zeros.
pub type Meaning = Box<dyn Fn([u128; 3]) -> Outcome + Send + Sync>;

/// Poison in any input gives poison. `None` if a type is too wide.
pub fn lanewise(result: Register, inputs: &[Register], meaning: Meaning) -> Option<Action> {
    let inputs = inputs.to_vec();
    let fits = |register: &Register| register.bits <= MOST_BITS;
    if inputs.len() > 3 || !fits(&result) || !inputs.iter().all(fits) {
        return None;
    }
    Some(Box::new(move |machine| {
        for index in 0..result.count {
            let mut elements = [result; 3];
            for (element, input) in elements.iter_mut().zip(&inputs) {
                *element = input.element(index);
            }
            compute(
                machine,
                result.element(index),
                &elements[..inputs.len()],
                &meaning,
            )?;
        }
        Ok(())
    }))
}

/// The inputs of one element, in every lane.
struct Inputs {
    bits: [[u128; 3]; 64],
    poison: u64,
    opaque: u64,
}

impl Inputs {
    fn add(&mut self, input: usize, shift: u32, width: u32, channel: &Channel, lanes: u64) {
        let mask = u32::MAX >> (32 - width);
        if let Some((known, words)) = channel.known()
            && lanes & !known == 0
        {
            for lane in lanes_of(lanes) {
                self.bits[lane][input] |= u128::from(words[lane] & mask) << shift;
            }
            return;
        }
        for lane in lanes_of(lanes) {
            let word = channel.lane(lane);
            self.bits[lane][input] |= u128::from(word.bits & mask) << shift;
            self.poison |= u64::from(word.undefined & mask != 0) << lane;
            self.opaque |= u64::from(word.opaque & mask != 0) << lane;
        }
    }
}

fn compute(
    machine: &mut Machine,
    result: Register,
    elements: &[Register],
    meaning: &Meaning,
) -> Result<(), Stop> {
    let is_same = |element: &Register| machine.read(*element).iter().all(Channel::is_same);
    let is_uniform = elements.iter().all(is_same);
    let lanes = if is_uniform { 1 } else { machine.lanes() };
    let mut inputs = Inputs {
        bits: [[0; 3]; 64],
        poison: 0,
        opaque: 0,
    };
    for (input, &element) in elements.iter().enumerate() {
        for (shift, channel) in (0..).step_by(32).zip(machine.read(element)) {
            inputs.add(input, shift, (element.bits - shift).min(32), channel, lanes);
        }
    }

    let mut results = [0_u128; 64];
    let mut poison = inputs.poison;
    let mut opaque = inputs.opaque;
    for lane in lanes_of(lanes & !inputs.poison) {
        let bit = 1 << lane;
        results[lane] = match (meaning(inputs.bits[lane]), machine.liberty) {
            (Outcome::Exact(bits), _) => bits,
            (Outcome::Rounded(_, bits), Liberty::Plain) => bits.into(),
            (Outcome::Chosen(bits), Liberty::Plain) => bits,
            (Outcome::Rounded(format, bits), Liberty::Nudged { round }) => {
                nudged(format, bits, mix(0, result.first as u64), round).into()
            }
            (Outcome::Rounded(_, bits), Liberty::Marked) => {
                opaque |= bit;
                bits.into()
            }
            (Outcome::Chosen(bits) | Outcome::Opaque(bits), _) => {
                opaque |= bit;
                bits
            }
            // The bits of an opaque input prove nothing.
            (Outcome::Poison | Outcome::UndefinedBehaviour, _) if opaque & bit != 0 => 0,
            (Outcome::Poison, _) => {
                poison |= bit;
                0
            }
            (Outcome::UndefinedBehaviour, _) => return Err(Stop::UndefinedBehaviour),
        };
    }

    for (shift, place) in (0..).step_by(32).zip(result.channels()) {
        let mask = u32::MAX >> (32 - (result.bits - shift).min(32));
        let bits = |lane: usize| (results[lane] >> shift) as u32 & mask;
        let word = |lane: usize| {
            if poison >> lane & 1 != 0 {
                Word::UNDEFINED
            } else {
                Word::known(bits(lane)).opaque_if(opaque >> lane & 1 != 0)
            }
        };
        let channel = if is_uniform {
            Channel::Same(word(0))
        } else if opaque == 0 {
            Channel::from_bits(lanes & !poison, std::array::from_fn(bits))
        } else {
            Channel::in_lanes(lanes, word)
        };
        machine.set(place, channel);
    }
    Ok(())
}
