//! What a compiler printed: a function after each pass, the lineage between those, and the assembly.

pub mod assembly;
pub mod lineage;
