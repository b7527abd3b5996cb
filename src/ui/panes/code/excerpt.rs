//! Fits a line of MIR into a few columns, giving up what matters least first.

use std::ops::Range;

/// How much a line has given up. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Cut {
    Nothing,
    /// The debug location and the memory operands.
    Asides,
    ImplicitOperands,
    /// Such as `killed`.
    Flags,
    /// `%subreg.sub0` becomes `sub0`.
    Prefixes,
}

const CUTS: [Cut; 5] = [
    Cut::Nothing,
    Cut::Asides,
    Cut::ImplicitOperands,
    Cut::Flags,
    Cut::Prefixes,
];

/// Each of these takes the rest of the line with it.
const ENDINGS: [(Cut, &str); 4] = [
    (Cut::Asides, " :: "),
    (Cut::Asides, " debug-location "),
    (Cut::ImplicitOperands, " implicit "),
    (Cut::ImplicitOperands, " implicit-def "),
];

const WORDS: [(Cut, &str); 4] = [
    (Cut::Flags, "killed "),
    (Cut::Flags, "renamable "),
    (Cut::Flags, "nofpexcept "),
    (Cut::Prefixes, "%subreg."),
];

/// What stands in each column: the character at a byte of the line, or else an ellipsis.
pub struct Excerpt(pub Vec<Option<usize>>);

impl Excerpt {
    /// With every operand, if it fits with no more than `most` given up.
    pub fn whole(text: &str, room: usize, most: Cut) -> Option<Excerpt> {
        let cuts = CUTS.into_iter().filter(|&cut| cut <= most);
        cuts.map(|cut| columns(text, cut, room + 1))
            .find(|columns| columns.len() <= room)
            .map(Excerpt)
    }

    /// As much as fits, from the start.
    pub fn of(text: &str, room: usize) -> Excerpt {
        Excerpt::whole(text, room, Cut::Prefixes)
            .unwrap_or_else(|| Excerpt::clipped(columns(text, Cut::Prefixes, room + 1), room))
    }

    /// The text just as it is, from a later column.
    pub fn scrolled(text: &str, first_column: usize, room: usize) -> Excerpt {
        let bytes = text.char_indices().map(|(byte, _)| Some(byte));
        Excerpt::clipped(bytes.skip(first_column).take(room + 1).collect(), room)
    }

    /// The text just as it is, from as far left as shows these bytes.
    pub fn around(text: &str, bytes: &Range<usize>, room: usize) -> Excerpt {
        let start = text[..bytes.start].chars().count();
        let end = text[..bytes.end].chars().count();
        let first_column = (end + 1).saturating_sub(room).min(start.saturating_sub(1));
        let mut excerpt = Excerpt::scrolled(text, first_column, room);
        if let Some(first) = excerpt.0.first_mut().filter(|_| first_column > 0) {
            *first = None;
        }
        excerpt
    }

    fn clipped(mut columns: Vec<Option<usize>>, room: usize) -> Excerpt {
        if columns.len() > room {
            columns.truncate(room.saturating_sub(1));
            if room > 0 {
                columns.push(None);
            }
        }
        Excerpt(columns)
    }

    pub fn shows(&self, text: &str, bytes: &Range<usize>) -> bool {
        let shown = self.0.iter().flatten().filter(|byte| bytes.contains(byte));
        shown.count() == text[bytes.clone()].chars().count()
    }
}

/// At most `limit` of them.
fn columns(text: &str, cut: Cut, limit: usize) -> Vec<Option<usize>> {
    let mut columns = Vec::new();
    let mut is_quoted = false;
    let mut resume = 0;
    for (byte, character) in text.char_indices() {
        if columns.len() >= limit {
            break;
        }
        is_quoted ^= character == '"';
        let rest = &text[byte..];
        let lost = |&(least, part): &(Cut, &str), text: &str| {
            !is_quoted && least <= cut && text.starts_with(part)
        };
        let after_comma = rest.strip_prefix(',').unwrap_or(rest);
        if ENDINGS.iter().any(|ending| lost(ending, after_comma)) {
            columns.push(None);
            break;
        }
        let starts_word = byte == 0 || text[..byte].ends_with(' ');
        if let Some((_, word)) = WORDS.iter().find(|word| starts_word && lost(word, rest)) {
            resume = byte + word.len();
        }
        if byte >= resume {
            columns.push(Some(byte));
        }
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str, excerpt: Excerpt) -> String {
        let character = |byte: usize| text[byte..].chars().next();
        let columns = excerpt.0.into_iter();
        columns
            .map(|byte| byte.and_then(character).unwrap_or('…'))
            .collect()
    }

    #[test]
    fn operands_are_the_last_to_go() {
        let text = "%3 = OP killed %1, %subreg.sub0, implicit $exec, debug-location !7 :: (load)";
        for wanted in [
            text,
            "%3 = OP killed %1, %subreg.sub0, implicit $exec…",
            "%3 = OP killed %1, %subreg.sub0…",
            "%3 = OP %1, %subreg.sub0…",
            "%3 = OP %1, sub0…",
            "%3 = OP %1, s…",
        ] {
            let room = wanted.chars().count();
            assert_eq!(shown(text, Excerpt::of(text, room)), wanted);
        }
    }

    #[test]
    fn a_string_keeps_its_words() {
        let text = "INLINEASM &\"a killed implicit é\", killed %1";
        let wanted = "INLINEASM &\"a killed implicit é\", %1";
        assert_eq!(shown(text, Excerpt::of(text, 38)), wanted);
    }

    #[test]
    fn a_far_word_is_brought_into_view() {
        let text = "%3 = OP %1, %2, %44, %5, %6";
        assert_eq!(
            shown(text, Excerpt::around(text, &(16..19), 9)),
            "…%2, %44…"
        );
    }
}
