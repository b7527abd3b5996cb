//! Matrix instructions, `D = A × B + C`: MFMA on gfx908 to gfx950, and WMMA on gfx11 and gfx12.
//!
//! A `Shape` comes from the name of an opcode or an intrinsic, and says which lane and register hold
//! each element. A `Multiplication` gathers the elements, multiplies, and scatters the result. Nothing
//! here knows of waves or of instructions, so machine code and the IR get the same bits.
//!
//! **Rounding.** Each element of D starts as C's. The products are added to it in double precision, in
//! the order of K, and the sum is rounded to nearest once. The hardware keeps fewer bits on the way, so
//! its last bits may differ unless every partial sum is exact. A sum of doubles is a chain of fused
//! multiply-adds. Integer sums are exact, and then wrap, or saturate if the instruction clamps.

mod element;
mod layout;
mod multiplication;
mod shape;
#[cfg(test)]
mod tests;

pub use element::Element;
pub use layout::{Location, Matrix};
pub use multiplication::{Modifiers, Multiplication};
pub use shape::{Family, Shape};

/// One register, in every lane. A wave of 32 uses the first half.
pub type Lanes = [u32; 64];
