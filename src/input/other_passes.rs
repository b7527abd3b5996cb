//! Recognises the names of LLVM's other machine passes, so that their work is not taken for that of mirstep's.

/// How such names start, in lower case and with nothing between their words.
const STEMS: [&str; 37] = [
    "sifold",
    "sishrink",
    "sipeephole",
    "siloadstore",
    "silower",
    "siwqm",
    "siwholequad",
    "siopt",
    "siinsert",
    "siform",
    "sifixvgpr",
    "sipre",
    "sipost",
    "simemory",
    "gcndpp",
    "amdgpurewrite",
    "amdgpuprepare",
    "machinecse",
    "machinesink",
    "machinelicm",
    "machinesched",
    "machinecp",
    "machinecopyprop",
    "earlymachinelicm",
    "earlytaildup",
    "peepholeopt",
    "deadmielim",
    "detectdeadlanes",
    "finalizeisel",
    "phinodeelim",
    "phielim",
    "twoaddress",
    "registercoalesc",
    "virtregrewriter",
    "postrapseudos",
    "prologepilog",
    "branchfold",
];
/// These come up in any report about registers. They name the pass only straight after "before" or "after".
const LOOSE_STEMS: [&str; 7] = [
    "regalloc",
    "registeralloc",
    "greedy",
    "coalesc",
    "schedul",
    "folding",
    "sinking",
];
const MOST_WORDS: usize = 3;

/// What the verifier's banner says the first time that it runs, which is once `si-fix-sgpr-copies` is done too.
pub const FIRST_VERIFIED: &str = "Instruction Selection";
/// Each pass's name for `-run-pass`, and its title, as the banners of `-print-after-all` pair them.
const TITLES: &str = include_str!("pass_titles.txt");

/// Such as `si-fold-operands`, for the `SI Fold Operands` of a backtrace or of the verifier's banner.
pub fn name_of(title: &str) -> Option<&'static str> {
    let mut rows = TITLES.lines().filter_map(|row| row.split_once(' '));
    Some(rows.find(|&(_, own)| own == title)?.0)
}

/// The name again, if it is that of a pass in a compile's pipeline. llc has others, which write files.
pub fn in_pipeline(name: &str) -> Option<&'static str> {
    let mut names = TITLES.lines().filter_map(|row| row.split(' ').next());
    names.find(|&own| own == name)
}

fn squeezed(name: &str) -> String {
    name.replace([' ', '-'], "").to_lowercase()
}

fn has_stem(name: &str, stems: &[&str]) -> bool {
    let name = squeezed(name);
    stems.iter().any(|stem| name.starts_with(stem))
}

/// The pass that the first few words name, as `si-fold-operands`, `SIFoldOperands` or `SI Fold Operands` do.
pub fn at_start_of(words: &[&str]) -> Option<String> {
    for length in 1..=words.len().min(MOST_WORDS) {
        let name = words[..length].join(" ");
        if has_stem(&name, &STEMS) || has_stem(&name, &LOOSE_STEMS) {
            // A stem may end a word before the name does.
            let is_capital = |word: &&&str| word.starts_with(|first: char| first.is_uppercase());
            let more = words[length..].iter().take(1).filter(is_capital).count();
            let length = if length > 1 { length + more } else { length };
            return Some(words[..length].join(" "));
        }
    }
    None
}

/// The first pass that a text names in one word.
pub fn first_in(text: &str) -> Option<String> {
    let mut words = text.split(|next: char| !next.is_ascii_alphanumeric() && next != '-');
    let name = words.find(|word| has_stem(word, &STEMS))?;
    Some(name.trim_matches('-').to_owned())
}
