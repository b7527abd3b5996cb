//! The folder that `advise --write` leaves. Whatever comes from an input is data in it, never code.

use super::advice::ESTIMATES;
use crate::analysis::{count, readable_name};
use crate::input::printable;
use crate::open::{Input, Options, Producer, write_folder};
use crate::study::advise::{Advice, Reach};
use crate::study::change::Trial;
use crate::study::shipment::Shipment;
use anyhow::{Context, Result};
use serde_json::json;
use std::hash::BuildHasher;
use std::path::Path;

const LOADER_NAME: &str = "mirstep_kernels.py";
const LOADER: &str = include_str!("mirstep_kernels.py");
/// `FORMAT` in the loader.
const FORMAT: u32 = 1;
/// In characters. A C++ symbol can be longer than a file's name may be.
const LONGEST_STEM: usize = 80;
const WIDTH: usize = 100;
/// With these, `survey` gives the folder's real occupancy.
const LAUNCH_OPTIONS: [&str; 3] = ["shared", "num_warps", "warp_size"];

/// The files of any number of kernels, from any number of builds.
#[derive(Default)]
pub struct Folder {
    files: Vec<(String, String)>,
    kernels: Vec<String>,
}

/// For the explorer: writes one change, or else the best, and says so.
pub fn write(
    input: &Input,
    advice: &Advice,
    trial: Option<&Trial>,
    path: &Path,
    options: &Options,
) -> Result<String> {
    let shipment = match trial {
        Some(trial) => Shipment::of(input, advice, trial, options)?,
        None => Shipment::of_best(input, advice, options)?.context(NOTHING_TO_WRITE)?,
    };
    let mut folder = Folder::default();
    folder.add(input, &shipment);
    folder.write(path)
}

pub const NOTHING_TO_WRITE: &str =
    "no change that is known to be right beats the build, so nothing was written";

impl Folder {
    pub fn is_empty(&self) -> bool {
        self.kernels.is_empty()
    }

    fn has(&self, name: &str) -> bool {
        self.files.iter().any(|(known, _)| known == name)
    }

    pub fn add(&mut self, input: &Input, shipment: &Shipment) {
        let stem = stem(input, shipment);
        let extension = if shipment.triton_ir.is_some() {
            "amdgcn"
        } else {
            "s"
        };
        let assembly = format!("{stem}.{extension}");
        if self.has(&assembly) {
            return;
        }
        self.kernels
            .push(format!("{assembly}, with {}", shipment.trial.title()));
        self.files
            .push((format!("{stem}.txt"), note(input, shipment, &assembly)));
        self.files.push((assembly, shipment.text.clone()));
        if let Some(ir) = &shipment.triton_ir {
            self.files
                .push((format!("{stem}.json"), entry(input, shipment, ir)));
            if !self.has(LOADER_NAME) {
                self.files.push((LOADER_NAME.to_owned(), LOADER.to_owned()));
            }
        }
    }

    /// Returns what to tell the user.
    pub fn write(&self, path: &Path) -> Result<String> {
        write_folder(path, &self.files)?;
        let mut text = match self.kernels.as_slice() {
            [only] => format!("Wrote {only}, and a note, to {}.", path.display()),
            several => format!(
                "Wrote {}, each with a note, to {}.",
                count(several.len(), "kernel"),
                path.display()
            ),
        };
        if self.has(LOADER_NAME) {
            text += " Put that folder on PYTHONPATH, and `import mirstep_kernels` before the first launch.";
        }
        Ok(text)
    }
}

fn cpu(shipment: &Shipment) -> &str {
    shipment
        .original
        .figures
        .target
        .cpu
        .as_deref()
        .unwrap_or_default()
}

/// The same for the same kernel, wherever its source lies, so that a later write replaces an earlier one.
fn stem(input: &Input, shipment: &Shipment) -> String {
    let is_plain = |next: &char| next.is_ascii_alphanumeric() || *next == '_';
    let name: String = shipment
        .function
        .chars()
        .filter(is_plain)
        .take(LONGEST_STEM)
        .collect();
    let ir = input.ir.as_deref().unwrap_or(input.source.text.as_bytes());
    let lines = ir.split(|&byte| byte == b'\n');
    let code: Vec<_> = lines.filter(|line| !line.starts_with(b"!")).collect();
    let flags = input.build().map(|build| &build.command.codegen.flags);
    let identity = (
        &shipment.function,
        code,
        cpu(shipment),
        flags,
        input.producer().name(),
    );
    format!(
        "{name}_{:012x}",
        rustc_hash::FxBuildHasher.hash_one(identity) >> 16
    )
}

fn entry(input: &Input, shipment: &Shipment, ir: &str) -> String {
    let option = |key: &str| input.build().and_then(|build| build.options.get(key));
    let release = match input.producer() {
        Producer::Triton(release) => release,
        _ => None,
    };
    let mut entry = json!({
        "mirstep_format": FORMAT,
        "name": shipment.function,
        "triton_version": release,
        "arch": cpu(shipment),
        "enable_fp_fusion": option("enable_fp_fusion") != Some(&json!(false)),
    });
    for key in LAUNCH_OPTIONS {
        entry[key] = json!(option(key));
    }
    entry["ir"] = json!(ir);
    format!("{entry:#}\n")
}

fn note(input: &Input, shipment: &Shipment, file: &str) -> String {
    let trial = &shipment.trial;
    let producer = input.producer();
    let mut title = vec![
        readable_name(&shipment.function).to_string(),
        cpu(shipment).to_owned(),
    ];
    title.extend(producer.name());
    let mut parts = vec![title.join(" · "), format!("Changed: {}.", trial.title())];
    if Reach::of(&trial.changes, input) == Reach::User {
        parts.push(format!(
            "You can get the same code without this folder, so do that instead. {}",
            trial.how(input).text
        ));
    }
    parts.extend(trial.condition());
    if let Ok(after) = &trial.after {
        let mut measured = format!(
            "Measured against the build: {}.",
            super::advice::gain(&shipment.original, after)
        );
        for cost in super::advice::costs(&shipment.original, after) {
            measured += &format!(" {cost}");
        }
        parts.push(measured);
    }
    parts.extend(trial.route_remark(input));
    parts.push(format!("Checked: {}", trial.check_sentence()));
    parts.push(match &shipment.triton_ir {
        Some(_) => format!(
            "To use it, put this folder on PYTHONPATH and `import mirstep_kernels` before the first launch. Triton then \
             takes {file} for exactly this IR, CPU and release, and compiles anything else as usual."
        ),
        None if matches!(producer, Producer::Triton(_)) => format!(
            "{file} is the finished assembly. mirstep can have Triton load it only from release 3.8 on, for a build that \
             is taken as it stands."
        ),
        None => format!(
            "{file} holds this function and what it calls. `clang -target amdgcn-amd-amdhsa -mcpu={} {file} -o kernel.hsaco` \
             makes a code object of it, for hipModuleLoad.",
            cpu(shipment)
        ),
    });
    parts.push(ESTIMATES.to_owned());
    let wrapped: Vec<_> = parts
        .iter()
        .map(|part| super::advice::wrap(part, WIDTH, ""))
        .collect();
    printable(&(wrapped.join("\n\n") + "\n")).to_string()
}
