//! Which LLVM wrote a text, going by what it names and by syntax that only some versions write.

use super::pattern;
use crate::mir::target::Llvm;
use memchr::memmem;
use regex_lite::Regex;
use std::sync::LazyLock;

/// In bytes. A kernel's first instructions show how types are spelled.
const BODY_SAMPLE: usize = 4 << 10;
const MOST_MENTIONS: usize = 50;

/// Evidence for a version, which mirstep may not know.
#[derive(Clone, Debug, PartialEq)]
pub struct Clue {
    pub major: u32,
    /// Reads on from the version, as in "from Triton 3.9.0".
    pub reason: String,
}

/// The versions that could have written a text, each bound with the sign that sets it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fit {
    least: Option<(u32, &'static str)>,
    most: Option<(u32, &'static str)>,
}

enum Written {
    From(u32),
    Until(u32),
}

use Written::{From, Until};

/// What to look for, what to call it, and who writes it.
type Sign = (&'static str, &'static str, Written);

const KEYS: [Sign; 7] = [
    ("\nhasEHCatchret:", "hasEHCatchret", Until(20)),
    ("\nhasFakeUses:", "hasFakeUses", From(20)),
    ("\nhasEHContTarget:", "hasEHContTarget", From(21)),
    (" savePoint:       ''", "savePoint", Until(21)),
    (" isWholeWaveFunction:", "isWholeWaveFunction", From(22)),
    (" noSignedZerosFPMath:", "noSignedZerosFPMath", Until(22)),
    (" minNumAGPRs:", "minNumAGPRs", From(23)),
];
const INSTRUCTIONS: [Sign; 5] = [
    (" ASYNCMARK", "ASYNCMARK", From(23)),
    ("\", sideeffect attdialect", "INLINEASM's words", From(23)),
    ("\", attdialect", "INLINEASM's words", From(23)),
    ("_32(i32)", "the type i32", From(24)),
    (" denormal_fpenv(", "denormal_fpenv", From(23)),
];
/// A log of every pass shows which passes there are.
const BANNERS: [Sign; 6] = [
    ("(expandvp) ***", "the pass expandvp", Until(19)),
    (
        "(amdgpu-reserve-wwm-regs) ***",
        "the pass amdgpu-reserve-wwm-regs",
        From(20),
    ),
    (
        "(amdgpu-annotate-kernel-features) ***",
        "the pass amdgpu-annotate-kernel-features",
        Until(20),
    ),
    (
        "(inline-asm-prepare) ***",
        "the pass inline-asm-prepare",
        From(23),
    ),
    ("(prolog-epilog) ", "the pass prolog-epilog", From(24)),
    (
        "(amdgpu-prepare-agpr-alloc) ",
        "the pass amdgpu-prepare-agpr-alloc",
        From(22),
    ),
];
const ATTRIBUTES: [Sign; 2] = [
    (" denormal_fpenv(", "denormal_fpenv", From(23)),
    (", target_mem: ", "target_mem", From(23)),
];
const ASSEMBLY: [Sign; 4] = [
    (".num_vgpr, ", "num_vgpr", From(20)),
    ("; NumSgprs:", "NumSgprs", Until(19)),
    (".num_named_barrier, ", "num_named_barrier", From(22)),
    ("-amdhsa-unknown-gfx", "the target's name", From(24)),
];

impl Fit {
    /// `header` is the first function's YAML.
    fn of_keys(header: &str) -> Fit {
        let mut fit = Fit::of(header, &KEYS);
        // Whoever prints this key, which is false by default, prints all the keys that they have.
        if header.contains("\nhasEHCatchret:   false") && fit.least.is_none() {
            fit.most = Some((19, "the lack of hasFakeUses"));
        }
        fit
    }

    pub fn of_assembly(text: &str) -> Fit {
        let mut fit = Fit::of(text, &ASSEMBLY).and_triple(text);
        if fit.least < Some((23, "")) && has_local_symbols_for_kernel(text) {
            fit.least = Some((23, "local resource symbols"));
        }
        match fit.least {
            Some((20, _)) => fit.most = Some((21, "the lack of num_named_barrier")),
            Some((22, _)) if first_kernel(text).is_some() => {
                fit.most = Some((22, "the lack of local resource symbols"));
            }
            _ => {}
        }
        fit
    }

    pub fn of_ir(text: &str) -> Fit {
        Fit::of(text, &ATTRIBUTES).and_triple(text)
    }

    fn of(text: &str, signs: &[Sign]) -> Fit {
        Fit::default().and(text, signs)
    }

    fn and(mut self, text: &str, signs: &[Sign]) -> Fit {
        for (sign, name, written) in signs {
            if memmem::find(text.as_bytes(), sign.as_bytes()).is_none() {
                continue;
            }
            match *written {
                From(major) => self.least = self.least.max(Some((major, name))),
                Until(major) if self.most.is_none_or(|(most, _)| major < most) => {
                    self.most = Some((major, name));
                }
                Until(_) => {}
            }
        }
        self
    }

    fn and_triple(mut self, text: &str) -> Fit {
        let names_cpu = |start: usize| {
            let next = text.as_bytes().get(start + "amdgpu".len());
            next.is_some_and(u8::is_ascii_digit) && text[..start].ends_with(['"', '='])
        };
        if memmem::find_iter(text.as_bytes(), "amdgpu").any(names_cpu) {
            self.least = Some((24, "the triple"));
        }
        self
    }

    fn allows(self, major: u32) -> bool {
        self.least.is_none_or(|(least, _)| least <= major)
            && self.most.is_none_or(|(most, _)| major <= most)
    }

    /// A version that is named wins, if the syntax allows it. Otherwise it is the nearest to the default that fits.
    pub fn settle(self, named: Option<Clue>) -> Option<Clue> {
        if let Some(named) = named.filter(|named| self.allows(named.major)) {
            return Some(named);
        }
        let default = Llvm::DEFAULT.number();
        let (major, reason) = match (self.least, self.most) {
            (Some((least, _)), Some((most, _))) if least == most => {
                (least, "from its syntax".to_owned())
            }
            (Some((least, sign)), _) if least > default => (least, format!("from {sign}")),
            (_, Some((most, sign))) if most < default => (most, format!("from {sign}")),
            _ => return None,
        };
        Some(Clue { major, reason })
    }
}

fn first_kernel(assembly: &str) -> Option<&str> {
    let (_, rest) = assembly.split_once(".amdhsa_kernel ")?;
    rest.lines().next().map(str::trim)
}

/// Earlier versions make them local only for a function that is local itself, which a kernel never is.
fn has_local_symbols_for_kernel(assembly: &str) -> bool {
    first_kernel(assembly).is_some_and(|name| assembly.contains(&format!(".set .L{name}.")))
}

/// It reads little past the first function's header, as most files are opened in a few milliseconds.
pub fn of_mir_file(text: &str) -> Option<Clue> {
    let find = |text: &str, key: &str| memmem::find(text.as_bytes(), key.as_bytes());
    let name = find(text, "\nname:").unwrap_or(0);
    let body = find(&text[name..], "\nbody:").map_or(text.len(), |length| name + length);
    let module = &text[..name];
    // The triple and the RUN lines come before the first function, and most of a module after it.
    let top = &module[..find(module, "define ").unwrap_or(module.len())];
    let header = &text[name..body];
    let sample = &text.as_bytes()[body..text.len().min(body + BODY_SAMPLE)];

    let mut fit = Fit::of_keys(header).and(&String::from_utf8_lossy(sample), &INSTRUCTIONS);
    if fit.most.is_none() {
        fit = fit.and_triple(top);
    }
    // 23 and 24 write the same keys, so only an instruction somewhere can tell them apart.
    if fit.least.is_some_and(|(least, _)| least == 23) {
        fit = fit.and(text, &INSTRUCTIONS);
    }
    // A test outlives the compiler that first wrote it.
    if find(top, "RUN:").is_some() {
        fit.most = None;
        return fit.and_triple(top).settle(None);
    }
    let is_pinned = fit.least.map(|bound| bound.0) == fit.most.map(|bound| bound.0);
    let named = match fit.least {
        Some(_) if is_pinned => None,
        _ => ident(module),
    };
    fit.settle(named)
}

pub fn of_ir(text: &str) -> Option<Clue> {
    let is_test = text.contains("RUN:");
    Fit::of_ir(text).settle(ident(text).filter(|_| !is_test))
}

/// `name` is the file's, which may name its producer.
pub fn of_paste(name: &str, text: &str) -> Option<Clue> {
    let mut fit = Fit::of(text, &INSTRUCTIONS)
        .and(text, &BANNERS)
        .and_triple(text);
    // Early snapshots of 22 have the first of these too.
    if text.contains("(expand-fp) ***") && !text.contains("(amdgpu-lower-intrinsics) ***") {
        let is_whole =
            text.contains("(amdgpu-isel) ***") && text.contains("(amdgpu-codegenprepare) ***");
        fit.most = is_whole.then_some((21, "the pass expand-fp")).or(fit.most);
    }
    fit.least = fit.least.max(Fit::of(text, &KEYS).least);
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let in_name = || {
        let clue = only_mention(file)?;
        let reason = format!("{} in the file's name", clue.reason);
        Some(Clue { reason, ..clue })
    };
    fit.settle(only_mention(text).or_else(in_name))
}

/// From `llvm.ident` or `.ident`. A module that was linked with older libraries has theirs too.
pub fn ident(text: &str) -> Option<Clue> {
    let lines = memmem::find_iter(text.as_bytes(), "clang version ")
        .take(MOST_MENTIONS)
        .filter(|&start| !text[..start].ends_with("Apple "))
        .filter_map(|start| mention_at(&text[start..]));
    lines.max_by_key(|clue| clue.major)
}

/// From a bitcode file's own stamp, such as `LLVM22.1.8`.
pub fn of_bitcode(producer: &str) -> Option<Clue> {
    let version = producer.strip_prefix("LLVM")?;
    Some(Clue {
        major: version.split('.').next()?.parse().ok()?,
        reason: "from the bitcode".to_owned(),
    })
}

pub fn of_triton(release: &str) -> Option<Clue> {
    Some(Clue {
        major: Llvm::major_in_triton(release)?,
        reason: format!("from Triton {release}"),
    })
}

/// A report that names several versions, as in "fine in 21, broken in 22", does not say whose its MIR is.
fn only_mention(text: &str) -> Option<Clue> {
    let words = [
        "LLVM version ",
        "clang version ",
        "llc-",
        "Triton",
        "triton",
        "ROCm",
        "rocm-",
    ];
    let mut clues = Vec::new();
    for word in words {
        let starts = memmem::find_iter(text.as_bytes(), word).take(MOST_MENTIONS);
        let starts = starts.filter(|&start| !text[..start].ends_with("Apple "));
        clues.extend(starts.filter_map(|start| mention_at(&text[start..])));
    }
    let first = clues.first()?;
    let all_agree = clues.iter().all(|clue| clue.major == first.major);
    all_agree.then(|| first.clone())
}

fn mention_at(text: &str) -> Option<Clue> {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"^([A-Za-z]+)(?:[ _]version)?[-=: "]+v?([0-9]+)((?:\.[0-9]+)*(?:git)?)"#)
    });
    let line = text.lines().next()?;
    let found = MENTION.captures(line)?;
    let release = format!("{}{}", &found[2], &found[3]);
    let (major, name) = match &found[1] {
        "Triton" | "triton" => return of_triton(&release),
        "ROCm" | "rocm" => (llvm_of_rocm(&release)?, "ROCm"),
        name => (found[2].parse().ok()?, name),
    };
    Some(Clue {
        major,
        reason: format!("from {name} {release}"),
    })
}

fn llvm_of_rocm(release: &str) -> Option<u32> {
    let mut numbers = release.split('.');
    match (numbers.next()?, numbers.next()?) {
        ("6", "4") => Some(19),
        ("7", "0" | "1") => Some(20),
        ("7", "2") => Some(22),
        ("10", "0") => Some(23),
        ("10", "1") => Some(24),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn major(clue: Option<Clue>) -> Option<u32> {
        clue.map(|clue| clue.major)
    }

    #[test]
    fn the_compiler_that_printed_the_mir_wins_over_the_front_end() {
        let ident = "--- |\n  !0 = !{!\"clang version 19.1.7\"}\n...\n---\nname: f\n";
        let keys = "  noSignedZerosFPMath: false\n  isWholeWaveFunction: false\n";
        assert_eq!(major(of_mir_file(&format!("{ident}body: |\n"))), Some(19));
        assert_eq!(
            major(of_mir_file(&format!("{ident}{keys}body: |\n"))),
            Some(22)
        );
    }

    #[test]
    fn only_a_kernels_local_symbols_are_a_sign_of_23() {
        let helper = "\t.set .Lhelper.num_named_barrier, 0\n\t.amdhsa_kernel k\n";
        let of = |rest: &str| major(Fit::of_assembly(&format!("{helper}{rest}")).settle(None));
        assert_eq!(of("\t.set k.num_vgpr, 1\n"), Some(22));
        assert_eq!(of("\t.set .Lk.num_vgpr, 1\n"), Some(23));
    }

    #[test]
    fn a_tests_old_keys_are_no_evidence() {
        let function = "---\nname: f\nhasEHCatchret:   false\nbody: |\n";
        assert_eq!(major(of_mir_file(function)), Some(19));
        assert_eq!(of_mir_file(&format!("# RUN: llc %s\n{function}")), None);
    }

    #[test]
    fn a_report_that_names_two_versions_names_none() {
        assert_eq!(major(of_paste("a", "Seen with ROCm 7.0.2.")), Some(20));
        assert_eq!(major(of_paste("a", "pip install triton==3.8.0")), Some(23));
        assert_eq!(of_paste("a", "Fine with llc-21, but not llc-22."), None);
        assert_eq!(of_paste("a", "Apple clang version 17.0.0"), None);
        assert_eq!(major(of_paste("a", "LLVM version 26.0.0git")), Some(26));
    }
}
