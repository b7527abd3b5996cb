use super::{Outcome, RuleArgument, output};
use crate::open::{Input, Options, builds_in};
use crate::ui::{self, App, Explorer, Opening};
use anyhow::{Result, ensure};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Explore {
    /// The file or build folder to explore, or - for standard input [default: choose among the samples]
    file: Option<PathBuf>,
    /// Open at this decision, by its id in `mirstep trace` or its number
    #[arg(long, value_name = "ID", requires = "file")]
    step: Option<String>,
    /// What to show on the right: a rule, or a version of LLVM such as 21 [default: preserve-agpr]
    #[arg(long, value_name = "RULE|VERSION", requires = "file")]
    beside: Option<String>,
    #[command(flatten)]
    rule: RuleArgument,
    #[command(flatten)]
    options: Options,
}

impl Explore {
    pub fn execute(self) -> Result<Outcome> {
        let Some(file) = self.file else {
            return on_terminal(App::on_samples(&self.options), "FILE");
        };
        self.options.toolbox().distrust(&file);
        let opening = Opening {
            path: Some(file.clone()).filter(|path| path != Path::new("-")),
            rule: self.rule.rule,
            beside: self.beside,
            step: self.step,
        };
        let mut builds = builds_in(&file);
        if let Some(wanted) = &self.options.function
            && builds.iter().any(|build| build.name() == *wanted)
        {
            builds.retain(|build| build.name() == *wanted);
        }
        if builds.len() > 1 && std::io::stdout().is_terminal() {
            return on_terminal(
                App::on_builds(&file, &builds, &self.options, opening),
                "FILE",
            );
        }
        let spinner = output::spinner("Opening");
        let opened = Input::open(&file, &self.options).and_then(|input| {
            for warning in &input.warnings {
                spinner.suspend(|| output::to_stderr(warning));
            }
            spinner.set_message("Running the pass");
            Explorer::new(input, &self.options, opening)
        });
        spinner.finish_and_clear();
        on_terminal(
            App::exploring(opened?, &self.options),
            &file.to_string_lossy(),
        )
    }
}

/// Learn the pass in short lessons
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mirstep tour")]
pub struct Tour {}

impl Tour {
    pub fn execute(self) -> Result<Outcome> {
        on_terminal(App::on_tour(&Options::default())?, "FILE")
    }
}

fn on_terminal(app: App, file: &str) -> Result<Outcome> {
    ensure!(
        std::io::stdout().is_terminal(),
        "the explorer needs a terminal; `mirstep trace {file}` lists the same decisions as text"
    );
    ensure!(
        std::env::var_os("TERM").is_none_or(|kind| kind != "dumb"),
        "the explorer needs a terminal that can move its cursor, and TERM is dumb; `mirstep trace {file}` lists the same decisions as text"
    );
    ui::take_over(app)?;
    Ok(Outcome::Fine)
}
