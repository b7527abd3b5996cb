use super::{FileArguments, Outcome};
use anyhow::{Result, bail};

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    input: FileArguments,
}

impl Check {
    pub fn execute(self) -> Result<Outcome> {
        self.input.open()?;
        bail!("`check` is not available yet")
    }
}
