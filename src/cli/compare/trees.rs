//! `mirstep compare OLD NEW`, for whole trees of builds.

use super::super::survey::of_paths;
use super::{Outcome, output};
use crate::input::printable;
use crate::open::{Build, Options, builds_in};
use crate::render;
use crate::study::survey::{Pairing, ProblemKind, Surveyor, Verdict, has_code, is_surveyed};
use crate::toolchain::Disassembler;
use anyhow::{Result, ensure};
use std::path::Path;

/// Whether it is anything but one input that can be compiled: a folder of several builds, or code with no IR.
pub fn is_tree(path: &Path, options: &Options) -> bool {
    if !path.is_dir() {
        let is_text = path.extension().is_some_and(|extension| extension == "txt");
        return is_surveyed(path) && !is_text && Build::around(path).is_none();
    }
    let mut builds = builds_in(path);
    if let Some(wanted) = &options.function
        && builds.iter().any(|build| build.name() == *wanted)
    {
        builds.retain(|build| build.name() == *wanted);
    }
    match builds.len() {
        0 => has_code(path),
        number => number > 1,
    }
}

pub fn execute(
    paths: [&Path; 2],
    options: &Options,
    wants_json: bool,
    fails_if_worse: bool,
) -> Result<Outcome> {
    let surveyor = Surveyor {
        disassembler: Disassembler::find(None, &paths.map(Path::to_owned), options.cancel.clone()),
        cpu: options.mcpu.clone(),
    };
    let survey = |path: &Path| of_paths(&surveyor, &[path.to_owned()], options.function.as_deref());
    let (old, new) = (survey(paths[0])?, survey(paths[1])?);
    let mut problems = old.problems.iter().chain(&new.problems);
    let is_whole = problems.all(|problem| matches!(problem.kind, ProblemKind::NoAssembly));
    let pairing = Pairing::of(paths, [old.rows, new.rows]);

    let text = if wants_json {
        let objects = render::trees::json(&pairing);
        objects.iter().map(|object| format!("{object}\n")).collect()
    } else {
        printable(&render::trees::text(&pairing)).to_string()
    };
    let is_worse = pairing
        .pairs
        .iter()
        .any(|pair| pair.verdict() == Verdict::Worse);
    if fails_if_worse && is_worse {
        return output::conclude(&text, Outcome::FoundFault);
    }
    output::conclude(&text, Outcome::Fine)?;
    ensure!(
        !pairing.pairs.is_empty(),
        "no kernel of one tree has a partner in the other"
    );
    ensure!(
        is_whole || !fails_if_worse,
        "no kernel that could be read is worse, but some could not be read in full"
    );
    Ok(Outcome::Fine)
}
