//! `mirstep compare A B`.

use super::super::table::Table;
use super::{Outcome, output};
use crate::analysis::readable_name;
use crate::input::printable;
use crate::open::{Foresight, Input, Options};
use crate::pipeline::assembly::Cost;
use crate::study::compare::builds::{Contrast, contrast};
use anyhow::{Context, Result};
use std::io::Write;
use std::path::Path;

const NAMES: [&str; 2] = Contrast::NAMES;

pub fn execute(paths: [&Path; 2], options: &Options, wants_json: bool) -> Result<Outcome> {
    for path in paths {
        options.toolbox().distrust(path);
    }
    let options = &Options {
        foresight: Foresight::Dumps,
        ..options.clone()
    };
    let spinner = output::spinner("compiling both");
    let open = |place: usize| Input::open(paths[place], options).context(NAMES[place]);
    let (first, second) = rayon::join(|| open(0), || open(1));
    spinner.finish_and_clear();
    let inputs = [&first?, &second?];
    for warning in inputs.iter().flat_map(|input| &input.warnings) {
        output::to_stderr(warning);
    }
    let spinner = output::spinner("following both compiles");
    let contrasts = contrast(inputs, options);
    spinner.finish_and_clear();

    let mut outcome = Outcome::Fine;
    let mut sections = Vec::new();
    if !wants_json {
        sections.push(format!(
            "A: {}\nB: {}\n",
            paths[0].display(),
            paths[1].display()
        ));
    }
    for contrast in contrasts? {
        match contrast {
            Err(error) => {
                output::to_stderr(&format!("error: {error:#}"));
                outcome = Outcome::FoundFault;
            }
            Ok(contrast) if wants_json => {
                sections.extend(contrast.json().iter().map(|object| format!("{object}\n")))
            }
            Ok(contrast) => sections.push(describe(&contrast)),
        }
    }
    let mut out = output::stdout();
    let separator = if wants_json { "" } else { "\n" };
    write!(out, "{}", printable(&sections.join(separator)))?;
    out.flush()?;
    Ok(outcome)
}

fn describe(contrast: &Contrast) -> String {
    let name = readable_name(&contrast.halves[0].trace.function.name);
    let mut settings = Table::new(&[&name, NAMES[0], NAMES[1]], "");
    for setting in contrast.settings() {
        let mut cells = vec![setting.name];
        cells.extend(setting.values.map(|value| value.unwrap_or("-".to_owned())));
        settings.add(cells, "");
    }
    let mut loops = Table::of_assembly("final code");
    for (name, half) in NAMES.iter().zip(&contrast.halves) {
        loops.add_assembly(name, &Ok(half.blame.measured().clone()), "");
    }
    for trial in &contrast.trials {
        let name = format!("{} with {}", contrast.costlier_name(), trial.title());
        loops.add_assembly(&name, &trial.after, "");
    }
    let mut parts = vec![settings.text(), loops.text()];
    for (name, half) in NAMES.iter().zip(&contrast.halves) {
        let history = half.blame.cost_by_pass(Cost::BankMove);
        if half.blame.has_builds_loops() && history.iter().any(|&(_, moves)| moves > 0) {
            let steps: Vec<_> = history
                .iter()
                .map(|(pass, moves)| format!("{moves} after {pass}"))
                .collect();
            parts.push(output::paragraph(&format!(
                "Bank moves in the loops of {name}: {}.",
                steps.join(", ")
            )));
        }
    }
    parts.extend(
        contrast
            .explanation()
            .iter()
            .map(|text| output::paragraph(text)),
    );
    parts.join("\n")
}
