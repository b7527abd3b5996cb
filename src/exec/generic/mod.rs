//! An interpreter for the IR, in the form of generic MIR. It is the reference that every later stage is held to.
//!
//! It shares the work-group, memory, lane patterns and matrix layouts with the machine's interpreter,
//! but none of its arithmetic. Poison is an undefined word, and undefined behaviour stops the run, so
//! neither is ever a difference. Each instruction is decoded once, into an `Action`.

mod access;
mod buffer;
mod constant;
mod cross_lane;
mod cursor;
mod decode;
mod float;
mod integer;
mod intrinsics;
mod lanewise;
mod liberty;
mod machine;
mod moves;
mod objects;
mod order;
mod pointer;
mod promises;
mod register;
mod routine;
#[cfg(test)]
mod tests;

pub use liberty::Liberty;
pub use promises::with_visible_assumptions;

use super::call::reachable;
use super::group;
use super::launch::{Interface, Launch};
use super::registers::{FIRST_FREE, Layout};
use super::run::{Keep, Run};
use crate::mir::{Constraint, Function, Module, VRegInfo};
use cursor::Cursor;
use objects::LdsObjects;
use routine::Routine;
use std::cell::RefCell;

/// A function of generic MIR and those that it calls, decoded.
pub struct GenericProgram {
    /// The function itself is the first.
    routines: Vec<Routine>,
    interface: Interface,
    lds: LdsObjects,
}

/// By the index of a block's id, the most times that one wave ran the block.
pub type Visits = Vec<u32>;

impl GenericProgram {
    /// `flags` are the compiler's, some of which relax floating point.
    pub fn new(function: &Function, module: &Module, flags: &[String]) -> GenericProgram {
        let functions = reachable(function, &module.functions);
        let lds = LdsObjects::of(&module.preamble, &functions);
        let interface = Interface::of(&Layout::of(function, None));
        let surroundings = decode::Surroundings {
            functions: &functions,
            ir: &module.preamble,
            flags,
            interface: &interface,
            lds: &lds,
            multiplications: Default::default(),
        };
        let routines = functions
            .iter()
            .map(|function| Routine::of(function, &surroundings));
        GenericProgram {
            routines: routines.collect(),
            interface,
            lds,
        }
    }

    /// Fails if the launch does not fit the function.
    pub fn run(
        &self,
        launch: &Launch,
        keep: Keep,
        liberty: Liberty,
    ) -> Result<(Run, Visits), String> {
        let visits = RefCell::new(vec![0; self.routines[0].blocks.len()]);
        let run = group::run(&self.interface, FIRST_FREE, launch, keep, || {
            Cursor::new(self, liberty, &visits)
        })?;
        Ok((run, visits.into_inner()))
    }
}

/// Whether selection has yet to finish with the function.
pub fn is_generic(function: &Function) -> bool {
    let lacks_class =
        |reg: &VRegInfo| matches!(reg.constraint, Constraint::Generic | Constraint::Bank(_));
    function.vregs.iter().any(lacks_class) && !function.has_property("selected")
}
