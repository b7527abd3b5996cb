//! Where in the pipeline a piece of MIR is from, going by its banner or by the words that introduce it.

use super::other_passes;
use crate::mir::target::Arch;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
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
    // The verifier first runs, and prints this, once si-fix-sgpr-copies is done too.
    if banner.starts_with("# after instruction selection") {
        return (Stage::After, Some(&NEIGHBOURHOODS[0]));
    }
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

/// The pass that a banner names, such as `SI Fold Operands`.
pub fn pass_in_banner(banner: &str) -> Option<String> {
    let (_, rest) = banner
        .split_once("After ")
        .or_else(|| banner.split_once("Before "))?;
    let name = rest.split(['(', '*', ':']).next()?.split(" on ").next()?;
    Some(name.trim().to_owned())
}

/// Whether a text names one of mirstep's passes anywhere.
pub fn names_own_pass(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut names = NEIGHBOURHOODS.iter().flat_map(|place| place.own);
    names.any(|name| text.contains(name.trim()))
}

/// What the words above a piece say of it.
#[derive(Debug, PartialEq)]
pub struct Caption {
    pub stage: Stage,
    pub other_pass: Option<String>,
}

/// "Before this patch" and "after it" are two compilers' outputs, and not a pass's two sides.
const CHANGE_WORDS: [&str; 12] = [
    "patch",
    "change",
    "commit",
    "pr",
    "fix",
    "revert",
    "upgrade",
    "upgrading",
    "update",
    "updating",
    "bump",
    "llvm",
];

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

/// A word that stands next to a pass's name wins. Otherwise the last one does, being nearest to the code.
pub fn of_words(sentence: &str) -> Option<Caption> {
    let sentence = sentence.replace("=>", " → ").replace("->", " → ");
    let fillers = ["", "the", "this", "that", "running", "to", "my", "of"];
    let written: Vec<_> = sentence
        .split(|next: char| !next.is_alphanumeric() && !"-→".contains(next))
        .filter(|word| !fillers.contains(&word.to_lowercase().as_str()))
        .collect();
    // A long sentence that is finished introduces nothing, and may use such a word in passing.
    let introduces = written.len() <= 4 || !sentence.trim_end().ends_with(['.', '?', '!']);

    let mut best: Option<Mention> = None;
    for at in 0..written.len() {
        if let Some(found) = mention(&written[at..])
            && best
                .as_ref()
                .is_none_or(|best| found.names_pass || !best.names_pass)
        {
            best = Some(found);
        }
    }
    let best = best.filter(|best| best.names_pass || introduces)?;
    Some(best.caption)
}

struct Mention {
    caption: Caption,
    names_pass: bool,
}

/// What the first of these words says, going by those that follow it.
fn mention(words: &[&str]) -> Option<Mention> {
    let word = words[0].to_lowercase();
    let next = words.get(1).copied().unwrap_or_default().to_lowercase();
    let stage = match word.as_str() {
        word if BEFORE_WORDS.contains(&word) => Stage::Before,
        word if AFTER_WORDS.contains(&word) => Stage::After,
        "into" if next.is_empty() || next == "following" => Stage::After,
        _ => return None,
    };
    let is_number = next.len() > 4 && next.bytes().all(|byte| byte.is_ascii_digit());
    if is_number || CHANGE_WORDS.contains(&next.as_str()) {
        return None;
    }
    let said = |stage, other_pass, names_pass| {
        Some(Mention {
            caption: Caption { stage, other_pass },
            names_pass,
        })
    };
    if stage == Stage::Before && next.contains("i1") && next.ends_with("copies") {
        return said(Stage::After, None, true);
    }
    if let Some(pass) = other_passes::at_start_of(&words[1..]) {
        return said(Stage::Elsewhere, Some(pass), true);
    }
    let names_selection = next.ends_with("isel") || matches!(&*next, "instruction" | "selection");
    if word == "after" && names_selection {
        return said(Stage::Before, None, false);
    }
    let names_pass =
        matches!(&*next, "pass" | "si" | "it" | "regbankselect") || next.contains("sgpr");
    said(stage, None, names_pass)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stage_of(sentence: &str) -> Option<Stage> {
        of_words(sentence).map(|caption| caption.stage)
    }

    #[test]
    fn another_pass_or_a_patch_is_not_this_pass() {
        for caption in [
            "After finalize-isel:",
            "Before `SIFoldOperands`",
            "after SI Shrink Instructions we get",
            "Output of the register coalescer:",
        ] {
            assert_eq!(stage_of(caption), Some(Stage::Elsewhere), "{caption}");
        }
        assert_eq!(stage_of("After SI Fix SGPR copies:"), Some(Stage::After));
        assert_eq!(stage_of("After this patch:"), None);
        assert_eq!(stage_of("Before #169038:"), None);
    }

    #[test]
    fn the_word_beside_the_pass_wins() {
        assert_eq!(
            stage_of("Before the pass, and after my patch:"),
            Some(Stage::Before)
        );
        assert_eq!(
            stage_of("Right after instruction selection we have"),
            Some(Stage::Before)
        );
        assert_eq!(stage_of("the input then becomes"), Some(Stage::After));
        assert_eq!(stage_of("The loop is:"), None);
        assert_eq!(
            stage_of("# The new V_OR_B32 is placed after its first use."),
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
