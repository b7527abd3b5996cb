//! The target that a lit test or a pasted command asks for. The command is only read, never run.

use super::codegen::Codegen;
use super::form::triple_in;
use super::lit_condition::Features;
use super::{lit_script, shell};
use crate::mir::TargetRequest;
use crate::mir::target::{Arch, Provenance};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunLine {
    pub target: TargetRequest,
    pub is_unoptimised: bool,
    pub codegen: Codegen,
    /// Whether the triple is from `-march`, which leaves the rest of the module's own.
    pub names_only_arch: bool,
    /// From `-run-pass` or `-passes`. It is empty for a compile.
    pub only_passes: Vec<String>,
    /// The file that it compiles, without its folders.
    pub file: Option<String>,
    /// Whether the compiler is clang or hipcc, and not llc.
    pub is_clang: bool,
}

impl RunLine {
    /// The first RUN line that names llc, unless that is for a target that mirstep lacks and a later one is not.
    pub fn find(text: &str) -> RunLine {
        // A test that runs llc only under `%if asserts` still names its target there.
        let script = lit_script::commands(text, Features::Usual);
        let mut lines = RunLine::all_in(&script);
        if lines.is_empty() {
            lines = RunLine::all_in(&lit_script::commands(text, Features::All));
        }
        let is_foreign = |line: &RunLine| line.target.triple.is_some() && line.arch().is_none();
        let place = match lines.first().is_some_and(is_foreign) {
            true => lines.iter().position(|line| line.arch().is_some()),
            false => None,
        };
        let found = lines.into_iter().nth(place.unwrap_or(0));
        let mut found = found.unwrap_or_default();
        if found.target.triple.is_none()
            && let Some(of_opt) = RunLine::target_of_opt(&script)
        {
            found.target.triple = of_opt.triple;
            found.target.cpu = found.target.cpu.or(of_opt.cpu);
            found.target.features = found.target.features.or(of_opt.features);
        }
        found.with_system_of(text)
    }

    /// Of the first `opt` that names a triple. It spells a target as llc does, but its other options mean other things.
    fn target_of_opt(script: &[String]) -> Option<TargetRequest> {
        for mut words in script.iter().flat_map(|line| shell::commands(line)) {
            let Some(opt) = words
                .iter_mut()
                .find(|word| program_name(word) == Some("opt"))
            else {
                continue;
            };
            "llc".clone_into(opt);
            let target = RunLine::of_words(&words, Provenance::RunLine)?.target;
            if target.triple.is_some() {
                return Some(target);
            }
        }
        None
    }

    /// The llc whose output a test checks under this prefix: on the same RUN line, or else the last before it.
    pub fn find_for_prefix(text: &str, prefix: &str) -> Option<RunLine> {
        let commands = lit_script::commands(text, Features::Usual);
        let place = commands
            .iter()
            .position(|command| checks_prefix(command, prefix))?;
        let found = RunLine::all_in(&commands[..=place]).pop()?;
        Some(found.with_system_of(text))
    }

    fn all_in(script: &[String]) -> Vec<RunLine> {
        let mut lines = Vec::new();
        for words in script.iter().flat_map(|line| shell::commands(line)) {
            let found = RunLine::of_words(&words, Provenance::RunLine);
            lines.extend(found.filter(|found| !found.is_clang));
        }
        lines
    }

    /// Completes a triple that `-march` began with that of the test's own module.
    pub fn with_system_of(mut self, text: &str) -> RunLine {
        if self.names_only_arch
            && let Some(triple) = &mut self.target.triple
            && let Some((_, system)) = triple_in(text).and_then(|own| own.split_once('-'))
        {
            *triple = format!("{triple}-{system}");
        }
        self
    }

    pub fn arch(&self) -> Option<Arch> {
        Arch::of_triple(self.target.triple.as_deref()?)
    }

    /// Whether it names the passes to run, and this is not among them.
    pub fn runs_only_others_than(&self, pass: &str) -> bool {
        !self.only_passes.is_empty() && !self.only_passes.iter().any(|own| own.contains(pass))
    }

    pub fn uses_global_isel(&self) -> bool {
        let is_on = |flag: &String| {
            ["-global-isel", "-global-isel=1", "-global-isel=true"].contains(&flag.as_str())
        };
        self.codegen.flags.iter().any(is_on)
    }

    /// The first llc or clang command in a paste that names a CPU, or else the first that names anything.
    pub fn find_in_paste(text: &str) -> RunLine {
        let has = |sign: &str| memchr::memmem::find(text.as_bytes(), sign.as_bytes()).is_some();
        if has("DEFINE:") || has("%if ") {
            let of_script = RunLine::find(text);
            if of_script.target.cpu.is_some() {
                return of_script;
            }
        }
        let options = [
            "-mcpu",
            "-mtriple",
            "-march",
            "-offload-arch",
            "-target",
            "-amdgpu-target",
            "-run-pass",
        ];
        let mut starts = Vec::new();
        for option in options {
            starts.extend(memchr::memmem::find_iter(text.as_bytes(), option).take(MOST_COMMANDS));
        }
        starts.sort();
        let of_start = |start| {
            let command = command_around(text, start);
            let provenance = match command.contains("RUN:") {
                true => Provenance::RunLine,
                false => Provenance::PastedCommand,
            };
            RunLine::of_command(&command, provenance)
        };
        starts
            .into_iter()
            .filter_map(of_start)
            .min_by_key(|found| (found.target.cpu.is_none(), found.arch().is_none()))
            .unwrap_or_default()
    }

    /// The first compiler in a line that names a CPU, or else the first. `None` if the line runs no compiler.
    pub fn of_command(line: &str, provenance: Provenance) -> Option<RunLine> {
        // The words before it may be a sentence, whose apostrophes are no quotes.
        let first = line
            .split([' ', '\t', '`', '|', ';', '&', '<'])
            .find(|word| program(word).is_some())?;
        let commands = shell::commands(&line[nom::Offset::offset(line, first)..]);
        commands
            .iter()
            .filter_map(|words| RunLine::of_words(words, provenance))
            .min_by_key(|found| found.target.cpu.is_none())
    }

    /// `not`, `env` and the like may come before the compiler.
    fn of_words(words: &[String], provenance: Provenance) -> Option<RunLine> {
        let start = words.iter().position(|word| program(word).is_some())?;
        let is_llc = program(&words[start]) == Some("llc");
        let mut found = RunLine {
            is_clang: !is_llc,
            ..RunLine::default()
        };
        let mut words = words[start + 1..].iter().map(String::as_str).peekable();
        while let Some(word) = words.next() {
            if matches!(word, ">" | "-o") {
                words.next();
                continue;
            }
            if !word.starts_with('-') {
                found.file = found.file.or_else(|| source_file(word));
                continue;
            }
            let option = word.trim_start_matches('-');
            let (name, attached) = match option.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                None => (option, None),
            };
            let mut value = || {
                let value = attached.or_else(|| words.next()).unwrap_or_default();
                value.trim_end_matches([',', '.', '"', '\'']).to_owned()
            };
            match name {
                "mtriple" | "triple" | "target" => {
                    found.target.triple = Some(value());
                    found.names_only_arch = false;
                }
                // clang's -march names a CPU of the host.
                "march" if is_llc => {
                    found.names_only_arch = found.target.triple.is_none();
                    found.target.triple.get_or_insert(value());
                }
                "mcpu" | "target-cpu" | "offload-arch" | "amdgpu-target" => {
                    // clang takes a list, and features after a colon.
                    let list = value();
                    let first = list.split([':', ',']).next();
                    found.target.cpu = first.map(|cpu| (cpu.to_owned(), provenance));
                }
                "mattr" | "target-feature" => found.target.add_features(&value()),
                "mwavefrontsize64" => found.target.add_features("+wavefrontsize64"),
                "O0" | "O1" | "O2" | "O3" => found.set_level(&name[1..]),
                "O" if is_llc => found.set_level(&value()),
                "run-pass" | "passes" => {
                    let list = value();
                    found.only_passes.extend(list.split(',').map(str::to_owned));
                }
                "mllvm" => found.codegen.add(&value()),
                _ if is_llc => {
                    let is_value = |next: &&str| attached.is_none() && Codegen::takes(name, next);
                    match words.next_if(is_value) {
                        Some(value) => found.codegen.add(&format!("{word}={value}")),
                        None => found.codegen.add(word),
                    }
                }
                _ => {}
            }
        }
        Some(found)
    }

    /// The last level that is given counts.
    fn set_level(&mut self, digit: &str) {
        self.is_unoptimised = digit == "0";
        self.codegen.level = digit.parse().ok().filter(|level| (1..=3).contains(level));
    }
}

/// Whether a command runs FileCheck with this prefix, which is `CHECK` unless it names others.
pub fn checks_prefix(command: &str, prefix: &str) -> bool {
    let Some((_, options)) = command.split_once("FileCheck") else {
        return false;
    };
    if !options.contains("-check-prefix") {
        return prefix == "CHECK";
    }
    let mut words = options.split([' ', '=', ',', '"', '\'']);
    words.any(|word| word == prefix)
}

fn source_file(word: &str) -> Option<String> {
    let name = word.rsplit(['/', '\\']).next()?;
    let (_, extension) = name.rsplit_once('.')?;
    let known = ["ll", "bc", "mir", "hip", "cu", "cl", "c", "cc", "cpp"];
    known.contains(&extension).then(|| name.to_owned())
}

/// A log may repeat its command many times.
const MOST_COMMANDS: usize = 50;

/// Such as `llc`, of `/usr/bin/llc-22`.
fn program_name(word: &str) -> Option<&str> {
    if word.starts_with('-') || source_file(word).is_some() {
        return None;
    }
    let path = word.trim_matches(['"', '\'', '(']);
    let file = path.rsplit(['/', '\\', '%']).next()?;
    file.split(['-', '.', '+', '_']).next()
}

/// The compiler that a word names.
fn program(word: &str) -> Option<&str> {
    program_name(word).filter(|name| ["llc", "clang", "amdclang", "hipcc"].contains(name))
}

/// The line that holds this byte, joined to those that a backslash ties it to.
fn command_around(text: &str, at: usize) -> String {
    let mut breaks = text[..at]
        .rmatch_indices('\n')
        .filter(|&(end, _)| !text[..end].trim_end_matches(' ').ends_with('\\'));
    let mut command = String::new();
    for line in text[breaks.next().map_or(0, |(end, _)| end + 1)..].lines() {
        let continued = line.trim_end().strip_suffix('\\');
        command.extend([
            continued
                .unwrap_or(line)
                .trim_start_matches(['>', '#', ';', '+', ' ']),
            " ",
        ]);
        if continued.is_none() {
            break;
        }
    }
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_a_continued_command_up_to_the_pipe() {
        let text = "# RUN: opt -mcpu=other\n# RUN: not llc -O0 -mtriple amdgcn \\\n# RUN: --mcpu=gfx90a -mattr=+a -mattr=-b | x -mcpu=y\n";
        let target = TargetRequest {
            triple: Some("amdgcn".into()),
            cpu: Some(("gfx90a".into(), Provenance::RunLine)),
            features: Some("+a,-b".into()),
            llvm: None,
        };
        assert_eq!(
            RunLine::find(text),
            RunLine {
                target,
                is_unoptimised: true,
                ..RunLine::default()
            }
        );
    }

    #[test]
    fn opt_gives_its_target_and_nothing_else() {
        let opt =
            "; RUN: opt -S -O0 -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030 -passes=instcombine %s";
        for text in [format!("{opt}\n"), format!("{opt} | llc\n")] {
            let found = RunLine::find(&text);
            assert_eq!(found.target.triple.as_deref(), Some("amdgcn-amd-amdpal"));
            assert_eq!(found.target.cpu.unwrap().0, "gfx1030");
            assert!(found.only_passes.is_empty() && !found.is_unoptimised);
        }
    }

    #[test]
    fn finds_a_clang_command_inside_a_sentence() {
        let found = RunLine::find_in_paste(
            "It's built with `hipcc -O3 --offload-arch=gfx90a:xnack- k.hip`, as usual.\n",
        );
        assert_eq!(
            found.target.cpu,
            Some(("gfx90a".into(), Provenance::PastedCommand))
        );
    }
}
