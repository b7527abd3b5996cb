//! The options that change what code is generated, as against those that could load code or write a file.

/// Options of llc that take a number, a word or nothing, and only steer code generation.
const HARMLESS: [&str; 27] = [
    "global-isel",
    "global-isel-abort",
    "new-reg-bank-select",
    "fast-isel",
    "fp-contract",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "enable-unsafe-fp-math",
    "enable-no-nans-fp-math",
    "enable-no-infs-fp-math",
    "enable-no-signed-zeros-fp-math",
    "enable-misched",
    "enable-post-misched",
    "misched",
    "misched-cluster",
    "pre-RA-sched",
    "disable-machine-sink",
    "lsr-exp-narrow",
    "greedy-reverse-local-assignment",
    "greedy-regclass-priority-trumps-globalness",
    "enable-ipra",
    "sgpr-regalloc",
    "vgpr-regalloc",
    "frame-pointer",
    "relocation-model",
    "structurizecfg-skip-uniform-regions",
    "aarch64-neon-syntax",
];
/// In the name of an `-amdgpu-` option, these may mean a file or a log.
const SUSPECT_WORDS: [&str; 10] = [
    "print",
    "dump",
    "file",
    "path",
    "dir",
    "log",
    "splitting",
    "plugin",
    "lib",
    "out",
];
/// These say what llc is to read, print or check, which mirstep decides for itself.
const ROUTINE: [&str; 14] = [
    "o",
    "x",
    "filetype",
    "run-pass",
    "passes",
    "start-before",
    "start-after",
    "stop-before",
    "stop-after",
    "simplify-mir",
    "verify-machineinstrs",
    "print-before",
    "print-after",
    "print-after-all",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Codegen {
    /// From `-O1` to `-O3`.
    pub level: Option<u8>,
    /// Each is one word, with one dash.
    pub flags: Vec<String>,
    /// What was asked for, but is not known to be harmless.
    pub dropped: Vec<String>,
}

impl Codegen {
    /// Takes an option such as `-amdgpu-mfma-vgpr-form=0`, in place of an earlier value for it.
    pub fn add(&mut self, word: &str) {
        let option = word.trim_start_matches('-');
        let (name, value) = option.split_once('=').unwrap_or((option, ""));
        if name.is_empty() || ROUTINE.contains(&name) {
            return;
        }
        if is_harmless(name, value) {
            self.flags
                .retain(|flag| flag[1..].split('=').next() != Some(name));
            self.flags.push(format!("-{option}"));
        } else {
            self.dropped.push(format!("-{option}"));
        }
    }

    /// Whether this option, given bare, takes the next word for its value.
    pub fn takes(option: &str, next: &str) -> bool {
        let is_number = !next.is_empty() && next.chars().all(|digit| digit.is_ascii_digit());
        let takes_word = option.ends_with("-strategy")
            || option.ends_with("-regalloc")
            || option.starts_with("denormal-")
            || matches!(
                option,
                "fp-contract"
                    | "misched"
                    | "pre-RA-sched"
                    | "frame-pointer"
                    | "relocation-model"
                    | "aarch64-neon-syntax"
            );
        is_number || takes_word
    }

    /// Drops the flag that a compiler's error is about. False if it is about none.
    pub fn drop_refused(&mut self, refusal: &str) -> bool {
        let is_named = |flag: &String| {
            let name = flag.split('=').next().unwrap_or(flag);
            refusal.contains(&format!("argument '{flag}'"))
                || refusal.contains(&format!("{name} option"))
        };
        let Some(place) = self.flags.iter().position(is_named) else {
            return false;
        };
        self.dropped.push(self.flags.remove(place));
        true
    }

    /// The level and the flags, as llc takes them.
    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::from_iter(self.level.map(|level| format!("-O{level}")));
        words.extend(self.flags.iter().cloned());
        words
    }
}

fn is_harmless(name: &str, value: &str) -> bool {
    let is_word = |text: &str| {
        text.chars()
            .all(|next| next.is_ascii_alphanumeric() || "-_,".contains(next))
    };
    let is_of_amdgpu = name.starts_with("amdgpu-") || name.starts_with("amdhsa-");
    let is_suspect = name.split('-').any(|word| SUSPECT_WORDS.contains(&word));
    // An option that mirstep has not heard of could take a bare word for the name of a file.
    let is_number = value.chars().all(|next| next.is_ascii_digit());
    let is_setting = is_number || matches!(value, "true" | "false") || name.ends_with("-strategy");
    is_word(name)
        && is_word(value)
        && (HARMLESS.contains(&name) || is_of_amdgpu && is_setting && !is_suspect)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_could_load_code_or_write_a_file_is_dropped() {
        let dangerous = [
            "-load=evil.so",
            "-load-pass-plugin=evil.so",
            "-pass-remarks-output=x",
            "-amdgpu-module-splitting-print-module-dotcfg=1",
            "-amdgpu-new-option=name",
            "-fp-contract=../x",
        ];
        let mut codegen = Codegen::default();
        for word in dangerous {
            codegen.add(word);
        }
        for word in [
            "--amdgpu-mfma-vgpr-form",
            "-amdgpu-sched-strategy=max-ilp",
            "-amdgpu-mfma-vgpr-form=0",
            "-o",
        ] {
            codegen.add(word);
        }
        assert_eq!(codegen.dropped, dangerous);
        assert_eq!(
            codegen.flags,
            ["-amdgpu-sched-strategy=max-ilp", "-amdgpu-mfma-vgpr-form=0"]
        );
    }
}
