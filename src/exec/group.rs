//! A work-group: it owns memory, and takes its waves in turn from one barrier to the next.

use super::launch::{Interface, Launch};
use super::memory::Memory;
use super::run::{Caution, End, Keep, Run, Stop};
use super::wave::Wave;

/// A wave gives way after this many instructions, in case it spins on what another will write.
const TURN: usize = 1 << 16;

/// What came of one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    WentOn,
    AtBarrier,
    Ended,
}

/// Where one wave is in its code.
pub trait Interpreter {
    fn step(&mut self, wave: &mut Wave, memory: &mut Memory) -> Result<Progress, Stop>;
}

struct Member<I> {
    wave: Wave,
    interpreter: I,
    progress: Progress,
}

/// `new` makes each wave's interpreter. Fails if the launch does not fit the function.
pub fn run<I: Interpreter>(
    interface: &Interface,
    channel_count: usize,
    launch: &Launch,
    keep: Keep,
    new: impl Fn() -> I,
) -> Result<Run, String> {
    let (waves, mut memory) = interface.start(launch, channel_count, keep)?;
    let mut members = Vec::new();
    for wave in waves {
        members.push(Member {
            wave,
            interpreter: new(),
            progress: Progress::WentOn,
        });
    }
    let may_lack_waves = interface.may_lack_waves(launch);
    let stopped = run_to_end(&mut members, &mut memory, may_lack_waves).err();
    let waves: Vec<_> = members.into_iter().map(|member| member.wave).collect();
    let end = match stopped {
        Some((stop, wave)) => End::Stopped(stop, waves[wave].inst),
        None => End::Finished,
    };
    let stopped_wave = stopped.map(|(_, wave)| wave);
    Ok(Run::of(
        waves,
        launch.watched_wave,
        memory,
        end,
        stopped_wave,
    ))
}

/// The first wave that stops ends the run.
fn run_to_end<I: Interpreter>(
    members: &mut [Member<I>],
    memory: &mut Memory,
    may_lack_waves: bool,
) -> Result<(), (Stop, usize)> {
    loop {
        while members
            .iter()
            .any(|member| member.progress == Progress::WentOn)
        {
            for (index, member) in members.iter_mut().enumerate() {
                member.take_turn(memory).map_err(|stop| (stop, index))?;
            }
        }
        if members
            .iter()
            .all(|member| member.progress == Progress::Ended)
        {
            return Ok(());
        }
        // As in the hardware, a barrier does not wait for a wave that has ended.
        memory.pass_barrier();
        for member in members.iter_mut() {
            if member.progress == Progress::AtBarrier {
                member.progress = Progress::WentOn;
                if may_lack_waves {
                    member.wave.caution(Caution::MissingWaves);
                }
            }
        }
    }
}

impl<I: Interpreter> Member<I> {
    fn take_turn(&mut self, memory: &mut Memory) -> Result<(), Stop> {
        for _ in 0..TURN {
            if self.progress != Progress::WentOn {
                break;
            }
            self.progress = self.interpreter.step(&mut self.wave, memory)?;
        }
        Ok(())
    }
}
