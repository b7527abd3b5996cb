//! IREE's dump of intermediates: `NAME.optimized.ll`, and `NAME.rocmasm`, which opens with its llc command.

use super::{Build, Producer, read_text};
use crate::input::RunLine;
use crate::mir::target::Provenance;
use std::path::{Path, PathBuf};

const ENDINGS: [&str; 5] = [".optimized.ll", ".linked.ll", ".rocmasm", ".hsaco", ".o"];
/// In lines, from the top of a file.
const LAST_COMMAND: usize = 4;

pub fn around(file: &Path) -> Option<Build> {
    let path = file.to_str()?;
    let stem = ENDINGS.iter().find_map(|end| path.strip_suffix(end))?;
    let existing =
        |end: &str| Some(PathBuf::from(format!("{stem}{end}"))).filter(|path| path.is_file());
    let ir = existing(".optimized.ll")?;
    let assembly = existing(".rocmasm");

    let stated = assembly
        .as_deref()
        .and_then(|path| command_in(path, "; llc "));
    let command = stated.or_else(|| {
        // The IR opens with the opt command that made it, which names the target too.
        let mut command = RunLine {
            target: command_in(&ir, "; opt ")?.target,
            ..RunLine::default()
        };
        command.codegen.level = Some(3);
        Some(command)
    });
    if command.is_none() && assembly.is_none() {
        return None;
    }
    Some(Build {
        is_recorded: command.is_some(),
        command: command.unwrap_or_default(),
        ..Build::new(Producer::Iree, ir, assembly)
    })
}

fn command_in(path: &Path, start: &str) -> Option<RunLine> {
    let text = read_text(path).ok()?;
    let mut lines = text.lines().take(LAST_COMMAND);
    let options = lines.find_map(|line| line.strip_prefix(start))?;
    RunLine::of_command(&format!("llc {options}"), Provenance::Build)
}
