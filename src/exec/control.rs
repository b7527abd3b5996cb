//! Branches, returns, and the pseudo instructions that stand for updates of EXEC.

use super::opaque::Inputs;
use super::program::Decoder;
use super::registers::{Place, Source};
use super::run::Stop;
use super::wave::Wave;
use super::word::Value;
use crate::mir::BlockId;
use crate::mir::target::Trait;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Next,
    Jump(BlockId),
    Return,
    Barrier,
}

pub enum Control {
    Jump(BlockId),
    /// Taken if whether the register is nonzero is as wanted.
    Branch {
        register: Place,
        if_nonzero: bool,
        target: BlockId,
    },
    /// The lanes that fail the condition wait in `waiting`. If no lane is left, the wave jumps.
    If {
        waiting: Place,
        condition: Source,
        target: BlockId,
    },
    /// The lanes that waited run now, and the others wait in their turn.
    Else {
        waiting: Place,
        resumed: Source,
        target: BlockId,
    },
    /// Adds the active lanes that meet the condition to those that have left a loop.
    Break {
        result: Place,
        condition: Source,
        earlier: Source,
    },
    /// Turns off the lanes that have left, and goes round again if any remain.
    Loop {
        left: Source,
        header: BlockId,
    },
    /// Turns the waiting lanes on again.
    Rejoin(Source),
    SetExec(Source),
    /// Turns every lane on, and saves EXEC.
    EnterWholeWave(Place),
    Barrier,
    /// Orders the lanes' accesses to memory.
    Fence,
    Return(Inputs),
    Stop(Stop),
}

impl Control {
    pub fn decode(inst: &Decoder) -> Option<Control> {
        let layout = inst.layout;
        let branch = |register, if_nonzero| {
            Some(Control::Branch {
                register,
                if_nonzero,
                target: inst.block()?,
            })
        };
        Some(match inst.name.trim_end_matches("_pad_s_nop") {
            "S_BRANCH" => Control::Jump(inst.block()?),
            "S_CBRANCH_SCC0" => branch(layout.scc(), false)?,
            "S_CBRANCH_SCC1" => branch(layout.scc(), true)?,
            "S_CBRANCH_VCCZ" => branch(layout.vcc(), false)?,
            "S_CBRANCH_VCCNZ" => branch(layout.vcc(), true)?,
            "S_CBRANCH_EXECZ" => branch(layout.exec(), false)?,
            "S_CBRANCH_EXECNZ" | "SI_WATERFALL_LOOP" => branch(layout.exec(), true)?,
            "SI_IF" => Control::If {
                waiting: inst.target(0)?,
                condition: inst.source(1)?,
                target: inst.block()?,
            },
            "SI_ELSE" => Control::Else {
                waiting: inst.target(0)?,
                resumed: inst.source(1)?,
                target: inst.block()?,
            },
            "SI_IF_BREAK" => Control::Break {
                result: inst.target(0)?,
                condition: inst.source(1)?,
                earlier: inst.source(2)?,
            },
            "SI_LOOP" => Control::Loop {
                left: inst.source(0)?,
                header: inst.block()?,
            },
            "SI_END_CF" => Control::Rejoin(inst.source(0)?),
            "SI_INIT_EXEC" => Control::SetExec(inst.source(0)?),
            "ENTER_STRICT_WWM" => Control::EnterWholeWave(inst.target(0)?),
            "EXIT_STRICT_WWM" => Control::SetExec(inst.source(1)?),
            "S_BARRIER" => Control::Barrier,
            "S_BARRIER_WAIT" if is_for_work_group(inst) => Control::Barrier,
            "S_BARRIER_SIGNAL_IMM" if is_for_work_group(inst) => Control::Fence,
            "ATOMIC_FENCE" | "MEMBARRIER" | "WAVE_BARRIER" => Control::Fence,
            "SI_BR_UNDEF" => Control::Stop(Stop::UndefinedCondition),
            "S_TRAP" | "ENDPGM_TRAP" | "SIMULATED_TRAP" => Control::Stop(Stop::Trap),
            _ if inst.inst.is(Trait::RETURN) && !inst.inst.is(Trait::CALL) => {
                Control::Return(Inputs::returned(inst))
            }
            _ => return None,
        })
    }

    /// Lanes rejoin at the top of the block, unless the block itself computes their mask.
    pub fn prologue(&self, is_written_above: impl Fn(Place) -> bool) -> Option<Control> {
        match *self {
            Control::Rejoin(mask) | Control::Else { resumed: mask, .. } => {
                (!mask.place().is_some_and(is_written_above)).then_some(Control::Rejoin(mask))
            }
            _ => None,
        }
    }

    pub fn run(&self, wave: &mut Wave) -> Result<Flow, Stop> {
        let exec = wave.exec;
        match *self {
            Control::Jump(target) => return Ok(Flow::Jump(target)),
            Control::Branch {
                register,
                if_nonzero,
                target,
            } => {
                let value = wave.read_one(Source::Register(register), register.bits);
                let is_nonzero = wave.follow(value.field(0, register.bits).is_nonzero())? != 0;
                return Ok(jump_if(is_nonzero == if_nonzero, target));
            }
            Control::If {
                waiting,
                condition,
                target,
            } => {
                let taken = lanes_in(wave, condition, exec)?;
                return split(wave, taken, (waiting, exec & !taken), target);
            }
            Control::Else {
                waiting,
                resumed,
                target,
            } => {
                let resumed = lanes_in(wave, resumed, wave.all_lanes())?;
                return split(wave, resumed, (waiting, exec & !resumed), target);
            }
            Control::Break {
                result,
                condition,
                earlier,
            } => {
                let now = lanes_in(wave, condition, exec)?;
                let earlier = wave.read_mask(earlier).masked(!now);
                wave.write_one(result, earlier.joined(Value::known(now), 0));
            }
            Control::Loop { left, header } => {
                let remaining = exec & !lanes_in(wave, left, exec)?;
                wave.set_exec(Value::known(remaining))?;
                return Ok(jump_if(remaining != 0, header));
            }
            Control::Rejoin(waiting) => {
                let waiting = lanes_in(wave, waiting, wave.all_lanes() & !exec)?;
                wave.set_exec(Value::known(exec | waiting))?;
            }
            Control::SetExec(mask) => wave.set_exec(wave.read_mask(mask))?,
            Control::EnterWholeWave(saved) => {
                wave.write_one(saved, Value::known(exec));
                wave.set_exec(Value::known(u64::MAX))?;
            }
            Control::Return(ref inputs) => {
                wave.show_return(inputs.read(wave));
                return Ok(Flow::Return);
            }
            Control::Barrier => return Ok(Flow::Barrier),
            Control::Fence => wave.fence(),
            Control::Stop(stop) => return Err(stop),
        }
        Ok(Flow::Next)
    }
}

/// From gfx12 on a barrier is a signal and a wait, and each names the barrier.
fn is_for_work_group(inst: &Decoder) -> bool {
    let id = inst.inst.operands.first().and_then(|id| id.as_imm());
    id.is_some_and(|id| id as i16 == -1)
}

/// Which of these lanes are set in a mask. The other lanes' bits may be undefined.
fn lanes_in(wave: &mut Wave, mask: Source, lanes: u64) -> Result<u64, Stop> {
    wave.follow(wave.read_mask(mask).masked(lanes))
}

fn split(
    wave: &mut Wave,
    running: u64,
    (register, waiting): (Place, u64),
    skip_to: BlockId,
) -> Result<Flow, Stop> {
    wave.write_one(register, Value::known(waiting));
    wave.set_exec(Value::known(running))?;
    Ok(jump_if(running == 0, skip_to))
}

fn jump_if(is_taken: bool, target: BlockId) -> Flow {
    if is_taken {
        Flow::Jump(target)
    } else {
        Flow::Next
    }
}
