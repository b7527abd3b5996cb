//! The target that a lit test or a pasted command asks for. The command is only read, never run.

use super::codegen::Codegen;
use super::form::triple_in;
use super::lit_script;
use crate::mir::TargetRequest;
use crate::mir::target::{Arch, Provenance};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunLine {
    pub target: TargetRequest,
    pub is_unoptimised: bool,
    pub codegen: Codegen,
    /// Whether the triple is from `-march`, which leaves the rest of the module's own.
    pub names_only_arch: bool,
}

impl RunLine {
    /// The first RUN line that names llc, unless that is for a target that mirstep lacks and a later one is not.
    pub fn find(text: &str) -> RunLine {
        let is_llc = |word: &str| program(word) == Some("llc");
        let mut lines = lit_script::commands(text)
            .filter(|command| command.split_whitespace().any(is_llc))
            .filter_map(|command| RunLine::of_command(&command, Provenance::RunLine));
        let is_ours = |line: &RunLine| {
            line.target
                .triple
                .as_deref()
                .and_then(Arch::of_triple)
                .is_some()
        };
        let mut found = lines.next().unwrap_or_default();
        if found.target.triple.is_some() && !is_ours(&found) {
            found = lines.find(is_ours).unwrap_or(found);
        }
        if found.names_only_arch
            && let Some(triple) = &mut found.target.triple
            && let Some((_, system)) = triple_in(text).and_then(|own| own.split_once('-'))
        {
            *triple = format!("{triple}-{system}");
        }
        found
    }

    /// The first llc or clang command in a paste that names a CPU, or else the first that names anything.
    pub fn find_in_paste(text: &str) -> RunLine {
        let options = [
            "-mcpu",
            "-mtriple",
            "-march",
            "-offload-arch",
            "-target-cpu",
            "-amdgpu-target",
        ];
        let starts = options.iter().flat_map(|option| {
            memchr::memmem::find_iter(text.as_bytes(), option).take(MOST_COMMANDS)
        });
        let mut starts: Vec<_> = starts.collect();
        starts.sort();
        let of_start = |start| {
            let command = command_around(text, start);
            RunLine::of_command(
                &command,
                if command.contains("RUN:") {
                    Provenance::RunLine
                } else {
                    Provenance::PastedCommand
                },
            )
        };
        starts
            .into_iter()
            .filter_map(of_start)
            .min_by_key(|found| found.target.cpu.is_none())
            .unwrap_or_default()
    }

    /// `None` if the line runs no compiler.
    pub fn of_command(line: &str, provenance: Provenance) -> Option<RunLine> {
        let start = line
            .split([' ', '\t', '`'])
            .find(|word| program(word).is_some())?;
        let command = line[nom::Offset::offset(line, start) + start.len()..]
            .split('`')
            .next()?;
        // The shell needs no blanks around these.
        let command = &command
            .replace(['|', ';'], " | ")
            .replace('>', " > ")
            .replace('<', " < ");
        // A sentence around the command may leave a quote open.
        let words = shlex::split(command)
            .unwrap_or_else(|| command.split_whitespace().map(str::to_owned).collect());
        let mut found = RunLine::default();
        let mut words = words
            .iter()
            .map(String::as_str)
            .take_while(|word| !matches!(*word, "|" | "&&"))
            .peekable();
        let is_llc = program(start) == Some("llc");
        while let Some(word) = words.next() {
            let Some(option) = word
                .strip_prefix('-')
                .map(|option| option.trim_start_matches('-'))
            else {
                continue;
            };
            let (name, attached) = option
                .split_once('=')
                .map_or((option, None), |(name, value)| (name, Some(value)));
            let mut value = || {
                attached
                    .or_else(|| words.next())
                    .unwrap_or_default()
                    .trim_end_matches([',', '.', ')'])
                    .to_owned()
            };
            match name {
                "mtriple" | "triple" | "target" => {
                    found.target.triple = Some(value());
                    found.names_only_arch = false;
                }
                "march" => {
                    found.names_only_arch = found.target.triple.is_none();
                    found.target.triple.get_or_insert(value());
                }
                "mcpu" | "target-cpu" | "offload-arch" | "amdgpu-target" => {
                    // clang takes a list, and features after a colon.
                    found.target.cpu = value()
                        .split([':', ','])
                        .next()
                        .map(|cpu| (cpu.to_owned(), provenance));
                }
                "mattr" | "target-feature" => found.target.add_features(&value()),
                "mwavefrontsize64" => found.target.add_features("+wavefrontsize64"),
                "O0" => found.is_unoptimised = true,
                "O1" | "O2" | "O3" => found.codegen.level = name[1..].parse().ok(),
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
}

/// A log may repeat its command many times.
const MOST_COMMANDS: usize = 50;

/// The compiler that a word such as `/usr/bin/llc-22` names.
fn program(word: &str) -> Option<&'static str> {
    let name = word
        .trim_matches(['"', '\'', '('])
        .rsplit(['/', '\\', '%'])
        .next()?
        .split(['-', '.', '+', '_'])
        .next()?;
    ["llc", "clang", "amdclang", "hipcc"]
        .into_iter()
        .find(|&program| program == name)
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
