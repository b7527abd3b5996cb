use super::{FileArguments, Outcome};
use anyhow::{Result, bail};

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    input: FileArguments,
}

impl Export {
    pub fn execute(self) -> Result<Outcome> {
        self.input.open()?;
        bail!("`export` is not available yet")
    }
}
