//! From what a person has to MIR and diagnostics.
//!
//! A `.mir` file goes straight to the parser. Anything else is a paste: `lines` undresses each line, `scan` cuts
//! the text into pieces, `paste` chooses among them, and `body` respells each for the parser.

pub mod bitcode;
mod body;
mod check_lines;
pub mod codegen;
pub mod form;
pub mod guess;
mod inline_asm;
pub mod ir_body;
pub mod ir_text;
mod kind;
mod lines;
pub mod listing;
mod lit_condition;
pub mod lit_log;
mod lit_script;
pub mod other_passes;
pub mod paste;
pub mod pasted_ir;
mod piece;
mod run_line;
mod scan;
mod shell;
mod source;
mod stage;
pub mod standalone;
pub mod symptoms;
pub mod version;

pub use body::respelt;
pub use kind::{DUMP_END, DUMP_START};
pub use piece::{Form, Piece};
pub use run_line::RunLine;
pub use scan::{Complaint, scan};
pub use source::{Source, printable};
pub use stage::Stage;

fn pattern(text: &str) -> regex_lite::Regex {
    regex_lite::Regex::new(text).expect("the pattern is valid")
}
