use super::{FileArguments, Outcome};
use anyhow::{Result, bail};

#[derive(clap::Args)]
pub struct Report {
    #[command(flatten)]
    input: FileArguments,
}

impl Report {
    pub fn execute(self) -> Result<Outcome> {
        self.input.open()?;
        bail!("`report` is not available yet")
    }
}
