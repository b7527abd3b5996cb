//! The command that repeats a witness.

use crate::analysis::check::Finding;
use crate::exec::{Argument, Launch};
use crate::mir::Function;
use crate::open::{Input, Options};
use crate::passes::Trace;
use std::path::Path;

impl Options {
    /// The arguments with which another command would read this file in the same way.
    pub fn to_reopen(&self, file: &Path) -> Vec<String> {
        let path = |path: &Path| path.to_string_lossy().into_owned();
        let is_like_option = path(file).starts_with('-') && file != Path::new("-");
        let mut words = vec![if is_like_option {
            path(&Path::new(".").join(file))
        } else {
            path(file)
        }];
        let mut add = |name: &str, values: Vec<String>| {
            words.extend(values.into_iter().map(|value| format!("{name}={value}")));
        };
        add(
            "--llvm",
            Vec::from_iter(self.llvm.map(|llvm| llvm.number().to_string())),
        );
        add("--mtriple", Vec::from_iter(self.mtriple.clone()));
        add("--march", Vec::from_iter(self.march.clone()));
        add("--mcpu", Vec::from_iter(self.mcpu.clone()));
        add("--mattr", self.mattr.clone());
        add(
            "-O",
            Vec::from_iter(self.level.map(|level| level.to_string())),
        );
        add("--llc-flag", self.llc_flags.clone());
        add("--test", Vec::from_iter(self.test.as_deref().map(path)));
        add("--llc", Vec::from_iter(self.llc.as_deref().map(path)));
        words
    }
}

impl Input {
    /// Gives each witness its command. `trace` is `None` for MIR that was checked as it is.
    pub fn add_commands(
        &self,
        function: &Function,
        trace: Option<&Trace>,
        findings: &mut [Finding],
    ) {
        for witness in findings
            .iter_mut()
            .filter_map(|finding| finding.witness.as_mut())
        {
            let mut words = self.reopening.clone();
            words.push(format!("--function={}", function.name));
            if let Some(trace) = trace {
                if trace.rule.name != trace.pass.llvm_rule(trace.function.llvm()).name {
                    words.push(format!("--rule={}", trace.rule.name));
                }
                let flipped = trace.ids().filter(|&id| trace[id].is_flipped);
                words.extend(flipped.map(|id| format!("--flip={}", trace.label(id))));
            }
            words.push(format!("--seed={}", witness.seed));
            words.extend(witness.launch_options.iter().cloned());
            if witness.is_final {
                words.push("--stage=final".to_owned());
            }
            words.push(match &witness.register {
                Some(register) => format!("--show={register}"),
                None => "--compare".to_owned(),
            });
            let words: Vec<_> = words.iter().map(|word| quoted(word)).collect();
            witness.command = Some(format!("mirstep exec {}", words.join(" ")));
        }
    }
}

/// What a chosen launch has beside its seed. It has no files or lists.
pub fn launch_options(launch: &Launch) -> Vec<String> {
    let mut words = Vec::new();
    for argument in &launch.arguments {
        words.push(match argument {
            Argument::Integer(number) => format!("--arg={number}"),
            Argument::Float(number) => format!("--arg={number:?}"),
            Argument::Filled(filling) => format!("--arg={filling}"),
            _ => "--arg=_".to_owned(),
        });
    }
    match launch.threads {
        Some([x, 1, 1]) => words.push(format!("--threads={x}")),
        Some([x, y, z]) => words.push(format!("--threads={x},{y},{z}")),
        None => {}
    }
    if launch.group != [0; 3] {
        let [x, y, z] = launch.group;
        words.push(format!("--group={x},{y},{z}"));
    }
    words
}

/// An option is spelled as people type it, with only its value in quotes.
fn quoted(word: &str) -> String {
    let quote = |text: &str| match text
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"%+,-./:_".contains(&byte))
    {
        true => text.to_owned(),
        false => shlex::try_quote(text).unwrap_or_default().into_owned(),
    };
    match word
        .split_once('=')
        .filter(|(name, _)| name.starts_with('-'))
    {
        Some((name, value)) if value.starts_with('-') => format!("{name}={}", quote(value)),
        Some((name, value)) => format!("{name} {}", quote(value)),
        None => quote(word),
    }
}
