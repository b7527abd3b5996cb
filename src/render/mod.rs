//! Sentences, tables, JSON and Markdown, for both front ends. It knows nothing of how anything was found.

pub mod advice;
mod assembly;
mod blame;
mod builds;
mod change;
pub mod execution;
pub mod figures;
pub mod note;
pub mod registers;
mod rules;
pub mod shipment;
pub mod survey;
pub mod trees;
mod values;
mod verification;
mod versions;

pub use versions::TOO_FEW_COMPILERS;
