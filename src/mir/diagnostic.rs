use std::ops::Range;

/// Something wrong or doubtful in an input, and the bytes of the input that show it.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub message: String,
    pub span: Option<Range<usize>>,
}

impl Diagnostic {
    /// `piece` must be a slice of `source`.
    pub fn at(source: &str, piece: &str, message: impl Into<String>) -> Diagnostic {
        let start = nom::Offset::offset(source, piece);
        Diagnostic {
            message: message.into(),
            span: Some(start..start + piece.len()),
        }
    }

    pub fn foreign_triple(triple: &str) -> Diagnostic {
        Diagnostic::general(format!(
            "mirstep models AMDGPU (amdgcn) and AArch64, but this is MIR for `{triple}`"
        ))
    }

    pub fn general(message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            message: message.into(),
            span: None,
        }
    }
}
