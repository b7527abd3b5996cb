//! What a person says about a run, on the command line or at the explorer's prompt.

use super::array::{Format, element_named};
use super::{Request, Stage, npy};
use crate::exec::{Argument, Launch};
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::collections::BTreeMap;
use std::io::Read;

const MOST_BUFFER_BYTES: u64 = 16 << 20;

#[derive(Clone, clap::Args)]
pub struct RunOptions {
    /// Which code to run
    #[arg(long, value_enum, default_value_t = Stage::After)]
    pub stage: Stage,
    /// The next argument: a number, @FILE for a buffer with those bytes or that .npy array, a list such as 3,8,5 that repeats over the lanes, `lane` for each lane's number, a type such as f32 or bf16 for a seeded buffer of small numbers, or _ to leave it to the seed
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    pub arguments: Vec<String>,
    /// Chooses the other arguments, the live-in registers and the rest of memory
    #[arg(long, value_name = "NUMBER", default_value_t = 0)]
    pub seed: u64,
    /// The work-group's size [default: as the build or the function states it, or else one wave]
    #[arg(long, value_name = "X[,Y,Z]", value_parser = size)]
    pub threads: Option<[u32; 3]>,
    /// Which work-group of the grid to run
    #[arg(long, value_name = "X[,Y,Z]", value_parser = position, default_value = "0")]
    pub group: [u32; 3],
    /// The wave whose registers are shown
    #[arg(long, value_name = "NUMBER", default_value_t = 0)]
    pub wave: usize,
    /// Show an argument's buffer as numbers, such as 0=f32 or 2=bf16:64x32; may be repeated
    #[arg(long = "type", value_name = "ARG=TYPE[:SHAPE]", value_parser = typed_argument)]
    pub formats: Vec<(usize, Format)>,
    /// Also run the pass's input, or for the final code the IR, and say where the two first differ
    #[arg(long)]
    pub compare: bool,
    /// Print this register each time that it is written; may be repeated
    #[arg(long = "show", value_name = "REGISTER")]
    pub shown: Vec<String>,
    /// Stop when a wave has run this many instructions [default: 1000000, or 100000 where each step is remembered]
    #[arg(long, value_name = "NUMBER")]
    pub steps: Option<usize>,
}

impl RunOptions {
    /// Reads the files that the arguments name.
    pub fn request<'a>(&self, rule: Option<&'a str>) -> Result<Request<'a>> {
        ensure!(
            !self.compare || matches!(self.stage, Stage::After | Stage::Final),
            "--compare sets a stage beside an earlier one; choose after or final"
        );
        let mut arguments = Vec::new();
        let mut formats = BTreeMap::new();
        for (index, text) in self.arguments.iter().enumerate() {
            let (argument, format) = read_argument(text)?;
            arguments.push(argument);
            formats.extend(format.map(|format| (index, format)));
        }
        // Remembering a step takes memory.
        let keeps_steps = !self.shown.is_empty();
        let usual_limit = if keeps_steps || self.compare && self.stage == Stage::After {
            100_000
        } else {
            1_000_000
        };
        Ok(Request {
            stage: self.stage,
            rule,
            launch: Launch {
                arguments,
                seed: self.seed,
                step_limit: self.steps.unwrap_or(usual_limit),
                threads: self.threads,
                group: self.group,
                watched_wave: self.wave,
            },
            file_formats: formats,
            asked_formats: self.formats.iter().cloned().collect(),
            keeps_steps,
            compares: self.compare,
        })
    }
}

/// A number, a list with one for each lane, `@FILE`, a type, `lane`, or `_` for one that the seed gives.
fn read_argument(text: &str) -> Result<(Argument, Option<Format>)> {
    if let Some(path) = text.strip_prefix('@') {
        return read_buffer(path).with_context(|| format!("--arg: cannot read {path}"));
    }
    if let Ok(filling) = text.parse() {
        return Ok((Argument::Filled(filling), None));
    }
    let integer = |text: &str| match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    };
    let integers: Option<Vec<_>> = text.split(',').map(integer).collect();
    let argument = match (text, integers.as_deref(), text.parse()) {
        ("_", ..) => Argument::Seeded,
        ("lane", ..) => Argument::PerLane((0..64).collect()),
        (_, Some(&[number]), _) => Argument::Integer(number),
        (_, Some(numbers), _) => Argument::PerLane(numbers.to_vec()),
        (_, None, Ok(number)) => Argument::Float(number),
        _ => bail!(
            "--arg: `{text}` is not a number, a list of integers, @FILE, a type, `lane` or `_`"
        ),
    };
    Ok((argument, None))
}

fn read_buffer(path: &str) -> Result<(Argument, Option<Format>)> {
    let mut bytes = Vec::new();
    let most = MOST_BUFFER_BYTES + npy::MOST_HEADER_BYTES;
    std::fs::File::open(path)?
        .take(most + 1)
        .read_to_end(&mut bytes)?;
    let check_size = |bytes: &[u8], most: u64| {
        ensure!(bytes.len() as u64 <= most, "it is over the limit of 16 MiB");
        Ok(())
    };
    check_size(&bytes, most)?;
    let (bytes, format) = if npy::is_array(&bytes) {
        let (format, data) = npy::read(&bytes)?;
        (data, Some(format))
    } else {
        (bytes, None)
    };
    check_size(&bytes, MOST_BUFFER_BYTES)?;
    Ok((Argument::Bytes(bytes.into()), format))
}

fn size(text: &str) -> Result<[u32; 3]> {
    three_numbers(text, 1)
}

fn position(text: &str) -> Result<[u32; 3]> {
    three_numbers(text, 0)
}

fn three_numbers(text: &str, omitted: u32) -> Result<[u32; 3]> {
    let mut numbers = [omitted; 3];
    for (index, part) in text.split(',').enumerate() {
        let number = numbers
            .get_mut(index)
            .context("there are at most three dimensions")?;
        *number = part.trim().parse()?;
    }
    Ok(numbers)
}

/// Splits `2=TEXT` into the argument's number and the text.
pub fn numbered(text: &str) -> Result<(usize, &str)> {
    let split = text.split_once('=');
    let numbered = split.and_then(|(index, rest)| Some((index.parse().ok()?, rest)));
    numbered.context("it starts with the argument's number, counted from 0, and `=`")
}

fn typed_argument(text: &str) -> Result<(usize, Format)> {
    let (index, rest) = numbered(text)?;
    let (name, shape) = match rest.split_once(':') {
        Some((name, shape)) => {
            let sizes: Result<Vec<usize>, _> = shape.split('x').map(str::parse).collect();
            (
                name,
                Some(sizes.map_err(|_| anyhow!("a shape is written as 64x32"))?),
            )
        }
        None => (rest, None),
    };
    let element = element_named(name)?;
    Ok((index, Format { element, shape }))
}
