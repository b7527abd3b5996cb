use rustc_hash::FxHashSet;
use std::ops::Range;

/// Something wrong or doubtful in an input, and the bytes of the input that show it.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub message: String,
    pub span: Option<Range<usize>>,
    /// Set where the trouble is a thing that a newer LLVM may have, such as "opcode `V_NEW`".
    pub unknown: Option<String>,
}

impl Diagnostic {
    /// `piece` must be a slice of `source`.
    pub fn at(source: &str, piece: &str, message: impl Into<String>) -> Diagnostic {
        let start = nom::Offset::offset(source, piece);
        Diagnostic {
            message: message.into(),
            span: Some(start..start + piece.len()),
            unknown: None,
        }
    }

    /// The same warning, about something that this version of LLVM lacks.
    pub fn about_unknown(self, thing: String) -> Diagnostic {
        Diagnostic {
            unknown: Some(thing),
            ..self
        }
    }

    /// A newer compiler's output has many unknown names. This folds their warnings into the first of them.
    pub fn merge_unknown(all: Vec<Diagnostic>) -> Vec<Diagnostic> {
        const NAMED: usize = 3;
        let mut merged = Vec::new();
        let mut first = None;
        let mut seen = FxHashSet::default();
        let mut others = Vec::new();
        for diagnostic in all {
            match &diagnostic.unknown {
                None => merged.push(diagnostic),
                Some(thing) if !seen.insert(thing.clone()) => {}
                Some(thing) if first.is_some() => others.push(thing.clone()),
                Some(_) => {
                    first = Some(merged.len());
                    merged.push(diagnostic);
                }
            }
        }
        if let Some(first) = first {
            let message = &mut merged[first].message;
            if !others.is_empty() {
                *message += &format!(
                    ". Also unknown: {}",
                    others[..others.len().min(NAMED)].join(", ")
                );
            }
            if others.len() > NAMED {
                *message += &format!(" and {} more", others.len() - NAMED);
            }
        }
        merged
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
            unknown: None,
        }
    }
}
