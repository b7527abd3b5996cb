//! Small kernels that each teach one thing. They are part of the binary, so they open from any folder.

use super::{Input, Options};
use anyhow::Result;
use std::path::PathBuf;

pub struct Sample {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! samples {
    ($($name:literal),* $(,)?) => {
        &[$(Sample { name: $name, text: include_str!(concat!("../../samples/", $name, ".mir")) }),*]
    };
}

pub static SAMPLES: &[Sample] = samples![
    "matmul",
    "readfirstlane-or-valu",
    "scalar-phi",
    "short-chain",
    "threshold",
    "siblings",
    "scc-and-bus",
    "agpr-phi",
    "waterfall",
    "register-pressure",
    "divergent-loop",
    "lost-lanes",
    "phi-reached-twice",
    "strict-wwm",
    "true16",
    "never-m0",
    "aarch64-umov-fold",
    "aarch64-load-bank",
];

/// It shows the pipeline where there is no compiler.
static LOG_SAMPLE: Sample = Sample {
    name: "matmul.log",
    text: include_str!("../../samples/matmul.log"),
};

impl Sample {
    pub fn all() -> impl Iterator<Item = &'static Sample> {
        SAMPLES.iter().chain([&LOG_SAMPLE])
    }

    pub fn named(name: &str) -> Option<&'static Sample> {
        Sample::all().find(|sample| sample.name == name)
    }

    /// The comment after its first line.
    pub fn title(&self) -> &'static str {
        self.text
            .lines()
            .nth(1)
            .unwrap_or_default()
            .trim_start_matches("# ")
    }

    /// A sample names its own target, so of the options only those about llc apply.
    pub fn open(&self, options: &Options) -> Result<Input> {
        let options = Options {
            llc: options.llc.clone(),
            llc_timeout: options.llc_timeout,
            ..Options::default()
        };
        let mut file = PathBuf::from(self.name);
        if file.extension().is_none() {
            file.set_extension("mir");
        }
        Input::from_bytes(&file.to_string_lossy(), self.text.as_bytes(), &options)
    }
}
