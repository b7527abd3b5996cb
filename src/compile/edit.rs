//! Changes that a recipe makes to LLVM IR before it is compiled.

use super::scalar::{self, ScalarValue};
use crate::input::ir_text;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Edit {
    /// Only these functions and what they reach are compiled.
    Only(Vec<String>),
    /// With no value, the attribute is removed.
    Attribute {
        functions: Vec<String>,
        key: String,
        value: Option<String>,
    },
    /// Values are read from the first lane, as an edit to the source would have it.
    Scalar(Vec<ScalarValue>),
}

impl Edit {
    /// The error says why it cannot be made.
    pub(super) fn apply(&self, ir: &str) -> Result<String, String> {
        match self {
            Edit::Only(functions) => {
                let roots: Vec<_> = functions.iter().map(String::as_str).collect();
                Ok(ir_text::with_only(ir, &ir_text::reached_from(ir, &roots)))
            }
            Edit::Attribute {
                functions,
                key,
                value,
            } => ir_text::with_attribute(ir, functions, key, value.as_deref())
                .ok_or_else(|| "the IR does not define the function".to_owned()),
            Edit::Scalar(values) => scalar::apply(ir, values)
                .ok_or_else(|| "the value could not be found in the IR".to_owned()),
        }
    }
}
