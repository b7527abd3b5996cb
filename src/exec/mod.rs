//! An interpreter for AMDGPU's Machine IR, which runs one work-group. It imports only `mir`, and shares
//! no logic with the passes, since it judges them.
//!
//! A `Program` is a function decoded once. A `Launch` says what the work-group is given. `Program::run`
//! makes a `Run` of the two.

mod alu;
mod call;
mod control;
mod cross_lane;
mod cursor;
mod generic;
mod group;
mod launch;
pub mod matrix;
mod memory;
mod mode;
mod moves;
mod opaque;
mod per_lane;
mod permute;
mod product;
mod program;
mod registers;
mod run;
#[cfg(test)]
mod tests;
mod wave;
mod wide_halves;
mod word;

pub use alu::truncates_literal;
pub use generic::{GenericProgram, Liberty, Visits, is_generic, with_visible_assumptions};
pub use launch::{
    Argument, Filling, Launch, Parameter, Scalar, parameters, special, stated_range,
    uniform_vgpr_arguments,
};
pub use memory::{Accessor, Overrun, Race, RaceKind, Space};
pub use product::shape_of;
pub use program::{Program, Semantics};
pub use run::{Buffer, Caution, Effect, End, Keep, Role, Run, Step, Stop};
pub use word::{Channel, Word, lanes_of};
