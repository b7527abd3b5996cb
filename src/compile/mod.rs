//! A compile is a value: a `Recipe`, which the `Session` runs once.

pub mod respell;
