use super::{Outcome, RuleArgument, output};
use crate::open::{Build, Foresight, Input, Options, builds_in};
use crate::study::survey::has_code;
use crate::ui::{self, App, Explorer, Loading, Opening};
use anyhow::{Result, ensure};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

/// In bytes. A larger file takes long enough that the user may want to leave.
const LARGE_FILE: u64 = 4 << 20;

#[derive(clap::Args)]
pub struct Explore {
    /// The file or build folder to explore, or - for standard input [default: choose among the samples]
    file: Option<PathBuf>,
    /// A second build of the same kernel, to show on the right
    #[arg(value_name = "NEW", conflicts_with = "beside")]
    second: Option<PathBuf>,
    /// Open at this decision, by its id in `mirstep trace` or its number
    #[arg(long, value_name = "ID", requires = "file")]
    step: Option<String>,
    /// What to show on the right: a rule, the pass of a version of LLVM such as 21, or a flag [default: preserve-agpr]
    #[arg(
        long,
        value_name = "WHAT",
        requires = "file",
        allow_hyphen_values = true
    )]
    beside: Option<String>,
    #[command(flatten)]
    rule: RuleArgument,
    #[command(flatten)]
    options: Options,
}

impl Explore {
    pub fn execute(mut self) -> Result<Outcome> {
        self.options.foresight = Foresight::Nothing;
        let Some(file) = self.file else {
            return on_terminal(App::on_samples(&self.options), "FILE");
        };
        self.options.toolbox().distrust(&file);
        let opening = Opening {
            path: Some(file.clone()).filter(|path| path != Path::new("-")),
            rule: self.rule.rule,
            beside: self.beside,
            second: self.second,
            step: self.step,
            ..Opening::default()
        };
        let mut builds = builds_in(&file);
        if let Some(wanted) = &self.options.function
            && builds.iter().any(|build| build.name() == *wanted)
        {
            builds.retain(|build| build.name() == *wanted);
        }
        let has_only_final_code = builds.is_empty() && file.is_dir() && has_code(&file);
        if (builds.len() > 1 || has_only_final_code) && std::io::stdout().is_terminal() {
            return on_terminal(
                App::on_builds(&file, &builds, &self.options, opening),
                "FILE",
            );
        }
        if is_slow_to_open(&file) && has_terminal() {
            let loading = Loading::new(&file, &self.options, opening);
            return on_terminal(App::loading(loading, &self.options), "FILE");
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

/// The screen comes up before such an input is open.
fn is_slow_to_open(file: &Path) -> bool {
    let extension = file.extension().and_then(|extension| extension.to_str());
    let is_ir = matches!(extension, Some("ll" | "llir" | "bc"));
    let is_large = file.metadata().is_ok_and(|own| own.len() > LARGE_FILE);
    file.is_dir() || is_ir || is_large || Build::around(file).is_some()
}

fn is_dumb() -> bool {
    std::env::var_os("TERM").is_some_and(|kind| kind == "dumb")
}

fn has_terminal() -> bool {
    std::io::stdout().is_terminal() && !is_dumb()
}

fn on_terminal(app: App, file: &str) -> Result<Outcome> {
    ensure!(
        std::io::stdout().is_terminal(),
        "the explorer needs a terminal; `mirstep trace {file}` lists the same decisions as text"
    );
    ensure!(
        !is_dumb(),
        "the explorer needs a terminal that can move its cursor, and TERM is dumb; `mirstep trace {file}` lists the same decisions as text"
    );
    for loss in ui::take_over(app)? {
        output::warn(loss);
    }
    Ok(Outcome::Fine)
}
