//! Turns a FileCheck pattern back into the MIR that it matches.

use crate::mir::CUT;

pub const ANY_REGISTER: &str = "%?";

/// `[[COPY:%[0-9]+]]` and `[[COPY]]` become `%COPY`. What any other pattern matched counts as cut.
pub fn to_mir(pattern: &str) -> String {
    let mut mir = String::new();
    let mut rest = pattern;
    while let Some(start) = rest
        .as_bytes()
        .windows(2)
        .position(|pair| matches!(pair, b"[[" | b"{{"))
    {
        mir.push_str(&rest[..start]);
        let is_variable = rest[start..].starts_with('[');
        let Some((inside, tail)) =
            enclosed(&rest[start + 2..], if is_variable { ']' } else { '}' })
        else {
            return mir + CUT;
        };
        let sigil = if mir.ends_with('%') { "" } else { "%" };
        if is_variable {
            mir.extend([
                sigil,
                inside
                    .split(':')
                    .next()
                    .unwrap_or(inside)
                    .trim_start_matches(['#', '$']),
            ]);
        } else if inside.starts_with('%') || sigil.is_empty() {
            // `body` gives each of these a name of its own.
            mir.extend([sigil, &ANY_REGISTER[1..]]);
        } else if !inside.trim_matches([' ', '^', '$']).is_empty() {
            mir.push_str(if tail.starts_with(" /*") { "0" } else { CUT });
        }
        rest = tail;
    }
    (mir + rest).trim().to_owned()
}

/// Splits at the doubled closer. In `[0-9]]]` the first bracket belongs to the pattern.
fn enclosed(text: &str, closer: char) -> Option<(&str, &str)> {
    let end = text.find(&format!("{closer}{closer}"))?;
    Some((&text[..end], text[end..].trim_start_matches(closer)))
}
