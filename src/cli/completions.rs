use super::{Arguments, Outcome, output};
use anyhow::Result;
use clap::CommandFactory;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mirstep completions bash > ~/.local/share/bash-completion/completions/mirstep"
)]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn execute(self) -> Result<Outcome> {
        // clap_complete panics if it cannot write, as when a pipe has closed.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut Arguments::command(),
            "mirstep",
            &mut script,
        );
        output::deliver(None, &String::from_utf8(script)?)?;
        Ok(Outcome::Fine)
    }
}
