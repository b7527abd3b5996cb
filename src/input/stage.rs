//! Where in the pipeline a piece of MIR is from, going by its banner or by the words that introduce it.

use crate::mir::target::Arch;

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    Before,
    After,
    /// A dump of some other pass.
    Elsewhere,
    Unstated,
}

/// A pass and its neighbours, as both pass managers and the verifier name them, in lower case.
pub struct Neighbourhood {
    pub pass: &'static str,
    pub arch: Arch,
    own: &'static [&'static str],
    previous: &'static [&'static str],
    next: &'static [&'static str],
}

pub static NEIGHBOURHOODS: [Neighbourhood; 3] = [
    Neighbourhood {
        pass: "si-fix-sgpr-copies",
        arch: Arch::Amdgpu,
        own: &[
            "si-fix-sgpr-copies",
            "si fix sgpr copies",
            "sifixsgprcopies",
        ],
        previous: &[
            "amdgpu dag->dag",
            "selectiondagiselpass",
            "amdgpuiseldagtodag",
            "at end of isel",
        ],
        next: &["si lower i1 copies", "siloweri1copies"],
    },
    Neighbourhood {
        pass: "regbankselect",
        arch: Arch::AArch64,
        own: &[" regbankselect"],
        previous: &["aarch64postlegalizerlowering"],
        next: &[" instructionselect"],
    },
    Neighbourhood {
        pass: "aarch64-post-select-optimize",
        arch: Arch::AArch64,
        own: &["aarch64 post select optimizer", "aarch64postselectoptimize"],
        previous: &[" instructionselect"],
        next: &[],
    },
];

pub fn of_banner(banner: &str) -> (Stage, Option<&'static Neighbourhood>) {
    let banner = banner.to_lowercase();
    // The new pass manager ends its banner with the function's name, which may be anything.
    let banner = banner.split(" on ").next().unwrap_or_default();
    let names = |names: &[&str]| names.iter().any(|name| banner.contains(name));
    let is_before = banner.contains("before ");
    let stage = |place: &Neighbourhood| match is_before {
        true if names(place.own) => Some(Stage::Before),
        true => names(place.next).then_some(Stage::After),
        false if names(place.own) => Some(Stage::After),
        false => names(place.previous).then_some(Stage::Before),
    };
    NEIGHBOURHOODS
        .iter()
        .find_map(|place| Some((stage(place)?, Some(place))))
        .unwrap_or((Stage::Elsewhere, None))
}

const BEFORE_WORDS: [&str; 6] = [
    "before",
    "input",
    "original",
    "originally",
    "entering",
    "prior",
];
const AFTER_WORDS: [&str; 9] = [
    "after",
    "afterwards",
    "output",
    "becomes",
    "became",
    "result",
    "results",
    "produces",
    "→",
];

/// A word that stands next to the pass's name wins. Otherwise the last one does, being nearest to the code.
pub fn of_words(sentence: &str) -> Option<Stage> {
    let sentence = sentence
        .to_lowercase()
        .replace("=>", " → ")
        .replace("->", " → ");
    let words = sentence.split(|next: char| !next.is_alphanumeric() && !"-→".contains(next));
    let words: Vec<_> = words
        .filter(|word| !matches!(*word, "" | "the" | "this" | "that" | "running" | "to"))
        .collect();
    let stage_at = |at: usize| {
        let next = words.get(at + 1).copied().unwrap_or_default();
        let names_pass =
            matches!(next, "pass" | "si" | "it" | "regbankselect") || next.contains("sgpr");
        let names_selection = next.ends_with("isel") || matches!(next, "instruction" | "selection");
        match words[at] {
            "after" if names_selection => Some((Stage::Before, false)),
            word if BEFORE_WORDS.contains(&word) => Some((Stage::Before, names_pass)),
            word if AFTER_WORDS.contains(&word) => Some((Stage::After, names_pass)),
            "into" if at + 1 == words.len() || next == "following" => Some((Stage::After, false)),
            _ => None,
        }
    };
    // A long sentence that is finished introduces nothing, and may use such a word in passing.
    let introduces = words.len() <= 4 || !sentence.trim_end().ends_with(['.', '?', '!']);
    let found = (0..words.len())
        .filter_map(stage_at)
        .max_by_key(|&(_, names_pass)| names_pass);
    found
        .filter(|&(_, names_pass)| names_pass || introduces)
        .map(|(stage, _)| stage)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_word_beside_the_pass_wins() {
        assert_eq!(
            of_words("Before the pass, and after my patch:"),
            Some(Stage::Before)
        );
        assert_eq!(
            of_words("Right after instruction selection we have"),
            Some(Stage::Before)
        );
        assert_eq!(of_words("the input then becomes"), Some(Stage::After));
        assert_eq!(of_words("The loop is:"), None);
        assert_eq!(
            of_words("# The new V_OR_B32 is placed after its first use."),
            None
        );
    }

    #[test]
    fn a_function_named_after_the_pass_does_not_fool_the_banner() {
        assert_eq!(
            of_banner("; *** IR Dump After MachineCSEPass on sifixsgprcopies ***").0,
            Stage::Elsewhere
        );
        assert_eq!(
            of_banner("; *** IR Dump After SelectionDAGISelPass on f ***").0,
            Stage::Before
        );
    }
}
