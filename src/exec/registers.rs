//! Gives every register of a function its place in one array of channels.

use super::launch::Frame;
use super::mode::FloatMode;
use super::wide_halves::wide_halves;
use super::word::{Value, hash_text};
use crate::mir::target::amdgpu::class;
use crate::mir::{Function, Operand, Reg, RegFlags, RegOperand};
use rustc_hash::FxHashMap;

/// How a register takes a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One value for the wave, whatever EXEC is.
    Scalar,
    /// A value for each lane. Only the active lanes are written.
    Vector,
    /// `vreg_1`: a vector of booleans, which a copy converts to and from a lane mask.
    Boolean,
    /// A physical scalar register before the pass. It holds a value for each lane if it is given one.
    Either,
}

/// A register, or a part of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub first: usize,
    /// 16 for the high half of a channel.
    pub shift: u32,
    pub bits: u32,
    pub kind: Kind,
    /// Whether its class is scalar. Before the pass, it may still hold a value for each lane.
    pub is_sgpr: bool,
}

impl Place {
    pub fn channels(self) -> usize {
        self.bits.div_ceil(32) as usize
    }

    pub fn holds_one_value(self) -> bool {
        matches!(self.kind, Kind::Scalar | Kind::Either)
    }

    pub fn is_scc(self) -> bool {
        self.first == SCC
    }

    pub fn is_exec(self) -> bool {
        (EXEC..EXEC + 2).contains(&self.first)
    }

    pub fn is_physical(self) -> bool {
        self.first < FIRST_FREE
    }

    /// `None` if the register has no such bits.
    pub fn part(self, bits: std::ops::Range<u32>) -> Option<Place> {
        let start = self.shift + bits.start;
        (bits.end <= self.bits).then_some(Place {
            first: self.first + start as usize / 32,
            shift: start % 32,
            bits: bits.end - bits.start,
            ..self
        })
    }
}

/// What an instruction reads.
#[derive(Clone, Copy, Debug)]
pub enum Source {
    Register(Place),
    Constant(Value),
}

impl Source {
    pub const UNDEFINED: Source = Source::Constant(Value::UNDEFINED);
    pub const ZERO: Source = Source::Constant(Value::known(0));

    pub fn place(self) -> Option<Place> {
        match self {
            Source::Register(place) => Some(place),
            Source::Constant(_) => None,
        }
    }
}

pub const EXEC: usize = 0;
pub const VCC: usize = 2;
pub const SCC: usize = 4;
pub const M0: usize = 5;
pub const STACK_POINTER: usize = 6;
pub const SCRATCH_DESCRIPTOR: usize = 7;
/// Takes the writes to registers that hold nothing.
const SINK: usize = 11;
/// Holds what DPP has fetched from other lanes.
pub const PERMUTED: usize = SINK + 30;
pub const TTMPS: usize = SINK + 32;
pub const SGPRS: usize = TTMPS + 16;
pub const VGPRS: usize = SGPRS + 128;
const AGPRS: usize = VGPRS + 1024;
pub const FIRST_FREE: usize = AGPRS + 256;

/// The top halves of the flat addresses of LDS and scratch.
pub const LDS_APERTURE: u32 = 0x7e57_1d50;
pub const SCRATCH_APERTURE: u32 = 0x7e57_5c70;

pub struct Layout<'a> {
    pub function: &'a Function,
    virtuals: Vec<Place>,
    /// How physical scalar registers behave.
    physical_scalars: Kind,
    pub frame: Frame,
    /// Until the frame is laid out, a spill slot is run as one more register.
    spill_slots: FxHashMap<String, Place>,
    pub float_mode: FloatMode,
    pub channel_count: usize,
}

impl<'a> Layout<'a> {
    /// `per_lane` marks the SGPRs that hold a value for each lane. It is given only before the pass.
    pub fn of(function: &'a Function, per_lane: Option<&[bool]>) -> Layout<'a> {
        let mut layout = Layout {
            function,
            virtuals: Vec::new(),
            physical_scalars: per_lane.map_or(Kind::Scalar, |_| Kind::Either),
            frame: Frame::of(function),
            spill_slots: FxHashMap::default(),
            float_mode: FloatMode::of(function),
            channel_count: FIRST_FREE,
        };
        let wide_halves = wide_halves(function);
        for reg in function.all_regs() {
            let class = function.class(reg);
            let is_per_lane = per_lane.is_some_and(|marks| marks[reg.index()]);
            let (kind, bits) = match class {
                Some(class::VREG_1) => (Kind::Boolean, 32),
                Some(class::VGPR_16) if wide_halves.contains(&reg) => (Kind::Vector, 32),
                Some(class) if class.has_vectors() || is_per_lane => (Kind::Vector, class.bits()),
                Some(class) => (Kind::Scalar, class.bits()),
                None => (Kind::Vector, 32),
            };
            let place = layout.fresh_like(Place {
                first: 0,
                shift: 0,
                bits,
                kind,
                is_sgpr: class.is_some_and(|class| !class.has_vectors()),
            });
            layout.virtuals.push(place);
        }
        for (name, bytes) in std::mem::take(&mut layout.frame.spill_slots) {
            let place = layout.fresh_like(Place {
                first: 0,
                shift: 0,
                bits: 8 * bytes.min(128),
                kind: Kind::Vector,
                is_sgpr: false,
            });
            layout.spill_slots.insert(name, place);
        }
        layout
    }

    pub fn spill_slot(&self, operand: Operand) -> Option<Place> {
        let Operand::Other(text) = operand else {
            return None;
        };
        self.spill_slots.get(self.function.text(text)).copied()
    }

    pub fn fresh_like(&mut self, model: Place) -> Place {
        let place = Place {
            first: self.channel_count,
            shift: 0,
            ..model
        };
        self.channel_count += place.channels();
        place
    }

    fn scalar(&self, first: usize, bits: u32) -> Place {
        Place {
            first,
            shift: 0,
            bits,
            kind: self.physical_scalars,
            is_sgpr: true,
        }
    }

    pub fn exec(&self) -> Place {
        self.scalar(EXEC, self.function.subtarget.wave_size)
    }

    pub fn vcc(&self) -> Place {
        self.scalar(VCC, self.function.subtarget.wave_size)
    }

    pub fn scc(&self) -> Place {
        self.scalar(SCC, 1)
    }

    pub fn m0(&self) -> Place {
        self.scalar(M0, 32)
    }

    /// `None` for a register that mirstep keeps no value in.
    pub fn named(&self, name: &str) -> Option<Place> {
        let (first, bits) = match name {
            "exec" => (EXEC, 64),
            "exec_lo" => (EXEC, 32),
            "exec_hi" => (EXEC + 1, 32),
            "vcc" => (VCC, 64),
            "vcc_lo" => (VCC, 32),
            "vcc_hi" => (VCC + 1, 32),
            "scc" => (SCC, 1),
            "m0" => (M0, 32),
            "sp_reg" | "fp_reg" => (STACK_POINTER, 32),
            "private_rsrc_reg" => (SCRATCH_DESCRIPTOR, 128),
            _ => return self.numbered(name),
        };
        Some(self.scalar(first, bits))
    }

    /// Such as `sgpr4_sgpr5` or `vgpr2_hi16`.
    fn numbered(&self, name: &str) -> Option<Place> {
        let head = name.split('_').next()?;
        let (file, number) = head.split_at_checked(4)?;
        let (channels, kind) = match file {
            "ttmp" => (TTMPS..SGPRS, self.physical_scalars),
            "sgpr" => (SGPRS..VGPRS, self.physical_scalars),
            "vgpr" => (VGPRS..AGPRS, Kind::Vector),
            "agpr" => (AGPRS..FIRST_FREE, Kind::Vector),
            _ => return None,
        };
        let count = name.matches(file).count();
        let first = channels.start + usize::from(number.parse::<u16>().ok()?);
        let (shift, bits) = match name.rsplit('_').next()? {
            "lo16" => (0, 16),
            "hi16" => (16, 16),
            _ => (0, 32 * count as u32),
        };
        (first + count <= channels.end).then_some(Place {
            first,
            shift,
            bits,
            kind,
            is_sgpr: kind != Kind::Vector,
        })
    }

    pub fn whole(&self, reg: Reg) -> Option<Place> {
        match reg {
            Reg::Virtual(reg) => Some(self.virtuals[reg.index()]),
            Reg::Physical(reg) => self.named(reg.name()),
        }
    }

    fn place(&self, operand: RegOperand) -> Option<Place> {
        let whole = self.whole(operand.reg)?;
        match operand.part {
            Some(part) => whole.part(part.bits()),
            None => Some(whole),
        }
    }

    pub fn target(&self, operand: RegOperand) -> Place {
        self.place(operand).unwrap_or(self.scalar(SINK, 64))
    }

    pub fn source(&self, operand: Operand) -> Source {
        match operand {
            Operand::Imm(number) => Source::Constant(Value::known(number as u64)),
            Operand::Reg(read) if read.has(RegFlags::UNDEF) => Source::UNDEFINED,
            Operand::Reg(read) => match (self.place(read), read.reg) {
                (Some(place), _) => Source::Register(place),
                (None, Reg::Physical(reg)) => Source::Constant(fixed_value(reg.name())),
                (None, Reg::Virtual(_)) => Source::UNDEFINED,
            },
            Operand::Other(text) => {
                let text = self.function.text(text);
                let address = self.frame.address(text).map(Value::known);
                Source::Constant(address.unwrap_or_else(|| stand_in(text)))
            }
            Operand::Block(_) | Operand::Part(_) | Operand::RegMask(_) => Source::ZERO,
        }
    }

    /// The physical registers that the function mentions, by name.
    pub fn physical_places(&self) -> FxHashMap<&'static str, Place> {
        let mut places = FxHashMap::default();
        for inst in self.function.insts() {
            for (_, operand) in self.function[inst].inputs() {
                if let Reg::Physical(reg) = operand.reg
                    && !places.contains_key(reg.name())
                    && let Some(place) = self.named(reg.name())
                {
                    places.insert(reg.name(), place);
                }
            }
        }
        places
    }
}

/// Whether it has only physical registers. Not every version of LLVM prints that.
pub fn is_allocated(function: &Function) -> bool {
    let mut regs = function.insts().flat_map(|inst| function[inst].regs());
    !regs.any(|(_, operand)| operand.reg.is_virtual())
}

/// What a read-only or unmodelled register reads as.
fn fixed_value(name: &str) -> Value {
    match name {
        "sgpr_null" | "sgpr_null64" => Value::known(0),
        "src_shared_base" => Value::known(u64::from(LDS_APERTURE) << 32),
        "src_private_base" => Value::known(u64::from(SCRATCH_APERTURE) << 32),
        "noreg" => Value::UNDEFINED,
        _ => stand_in(name),
    }
}

/// For a symbol, whose address only the linker knows.
fn stand_in(text: &str) -> Value {
    const ALIGNED: u64 = !0xff;
    Value::known(hash_text(text) & ALIGNED).opaque_if(true)
}
