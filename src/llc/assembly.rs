//! Finishes a compile, and measures the assembly.
