use super::{FileArguments, Outcome};
use anyhow::{Result, bail};

#[derive(clap::Args)]
pub struct Compare {
    #[command(flatten)]
    input: FileArguments,
}

impl Compare {
    pub fn execute(self) -> Result<Outcome> {
        self.input.open()?;
        bail!("`compare` is not available yet")
    }
}
