//! Says each change in the terms of the compiler that the user runs.

use super::figures::in_a_series;
use crate::analysis::span;
use crate::analysis::uniformity::whole_rows;
use crate::mir::target::{Llvm, MfmaForm};
use crate::open::{Input, Producer};
use crate::passes::{PASSES, Rule};
use crate::study::change::{Change, SCHEDULING, Trial, WAVES_PER_EU};
use crate::study::flips::Certainty;
use crate::study::scalar::{Site, SourceEdit};

/// A kernel cannot hold the dictionary that `extern_elementwise` takes, so this needs a function of its own.
const TRITON_FIRST_LANE: &str = r#"    @tl.core.extern
    def first_lane(x, _semantic=None):
        x = tl.inline_asm_elementwise("", "=v,0", [x], x.dtype, True, 1, _semantic=_semantic)
        forms = {(x.dtype,): (f"llvm.amdgcn.readfirstlane.i{x.dtype.int_bitwidth}", x.dtype)}
        return tl.core.extern_elementwise("", "", [x], forms, True, _semantic=_semantic)"#;

pub struct How {
    pub text: String,
    /// False where the producer offers no way to set it.
    pub can_be_set: bool,
}

impl Trial {
    pub fn title(&self) -> String {
        Change::title_of_all(&self.changes)
    }

    pub fn how(&self, input: &Input) -> How {
        let can_be_set = self.changes.iter().all(|change| change.can_be_set(input));
        let mut lines = Vec::new();
        let mut launch_attributes = Vec::new();
        let mut lacking = Vec::new();
        for change in self
            .changes
            .iter()
            .filter(|change| change.can_be_set(input) == can_be_set)
        {
            match (change, input.producer()) {
                (
                    Change::Attribute {
                        key,
                        value: Some(value),
                    },
                    Producer::Triton(_),
                ) if can_be_set && key != WAVES_PER_EU => {
                    launch_attributes.push((key.as_str(), value.as_str()));
                }
                _ if can_be_set => lines.push(change.instruction(input)),
                (Change::Flag(_), _) => lacking.push(format!("set {}", change.lever())),
                (Change::NoFlag(_) | Change::Attribute { value: None, .. }, _) => {
                    lacking.push(format!("remove {}", change.lever()));
                }
                _ => lines.push(change.obstacle(input)),
            }
        }
        if let Some(series) = in_a_series(&lacking, "or") {
            lines.push(format!(
                "{} offers no way to {series}.",
                producer_name(input)
            ));
        }
        if !launch_attributes.is_empty() {
            lines.insert(0, launch_with(input, launch_attributes));
        }
        let asks_for_agprs = |change: &Change| matches!(change, Change::Flag(flag) if *flag == MfmaForm::Agpr.flag());
        if self.changes.iter().any(asks_for_agprs)
            && matches!(input.producer(), Producer::Triton(_))
            && input.llvm() >= Llvm::V24
        {
            lines.push("A Gluon kernel can ask for AGPRs with `mfma(…, cd_regclass=\"a\")`, which was not measured.".to_owned());
        }
        if self.is_respelled {
            lines.push("The IR is too new for it, and was respelled.".to_owned());
        }
        lines.dedup();
        How {
            text: lines.join("\n"),
            can_be_set,
        }
    }

    /// What must hold for the change to be right.
    pub fn condition(&self) -> Option<String> {
        let start = "This is right only if the value is uniform";
        Some(
            match self.changes.iter().filter_map(Change::certainty).max()? {
                Certainty::Uniform => format!("{start}, and mirstep can show that it is."),
                Certainty::InWholeRows { wave_size } => {
                    format!(
                        "{start}. mirstep can show that it is, {}.",
                        whole_rows(*wave_size)
                    )
                }
                Certainty::Doubtful(reason) => {
                    format!("{start}, which mirstep cannot show: {reason}.")
                }
            },
        )
    }
}

impl Change {
    pub fn title_of_all(changes: &[Change]) -> String {
        let titles: Vec<_> = changes.iter().map(Change::title).collect();
        titles.join(" + ")
    }

    pub fn title(&self) -> String {
        match self {
            Change::Flag(flag) => flag.clone(),
            Change::NoFlag(flag) => format!("no {flag}"),
            Change::Attribute {
                key,
                value: Some(value),
            } => format!("{key}={value}"),
            Change::Attribute { key, value: None } => format!("no {key}"),
            Change::Compiler(llc) => format!("LLVM {}", llc.major().unwrap_or_default()),
            Change::Scalar(edit) => {
                let mut places: Vec<_> = edit.sites.iter().map(Site::brief).collect();
                places.dedup();
                format!("make the value {} scalar", places.join(" and "))
            }
            Change::Flips(fix) => format!("flip {}", fix.flips.join(" and ")),
            Change::Rule(rule) => format!("the rule {}", rule.name),
        }
    }

    /// For a change that can be set.
    fn instruction(&self, input: &Input) -> String {
        let producer = input.producer();
        match self {
            Change::Flag(flag) => with_flag(&producer, flag),
            Change::NoFlag(flag) => format!("Compile without `{flag}`."),
            Change::Attribute { key, value: Some(value) } => with_attribute(&producer, key, value),
            Change::Attribute { key, value: None } => match producer {
                Producer::Triton(_) => "Launch the kernel without `waves_per_eu`.".to_owned(),
                Producer::Clang => "Remove the kernel's `amdgpu_waves_per_eu`, or the second number of its `__launch_bounds__`.".to_owned(),
                _ => format!("Remove \"{key}\" from the function's attributes."),
            },
            Change::Compiler(llc) => match producer.name() {
                Some(name) => format!(
                    "Measured with {}, on this IR. A release of {} with that LLVM may also write other IR.",
                    llc.name(),
                    name.split(' ').next().unwrap_or_default()
                ),
                None => format!("Compile with {}.", llc.name()),
            },
            Change::Scalar(edit) => source_edit(&producer, edit),
            Change::Flips(_) | Change::Rule(_) => self.obstacle(input),
        }
    }

    /// For a change that cannot.
    fn obstacle(&self, input: &Input) -> String {
        let producer = input.producer();
        let name = producer_name(input);
        match self {
            Change::Rule(rule) => where_rule_is(rule),
            Change::Flips(fix) => format!(
                "Measured with {}. No compiler has a switch for that, so the value must be made scalar in the source.",
                as_options(&fix.flips)
            ),
            Change::Scalar(_) => format!("{name} offers no way to ask for a readfirstlane."),
            Change::Attribute { key, .. } if matches!(producer, Producer::Triton(_)) => {
                format!(
                    "This Triton offers no way to set {key}. Later ones have the option `llvm_fn_attrs`."
                )
            }
            _ => format!("{name} offers no way to set {}.", self.lever()),
        }
    }
}

fn producer_name(input: &Input) -> String {
    match input.producer() {
        Producer::Triton(_) => "Triton".to_owned(),
        other => other.name().unwrap_or_default(),
    }
}

fn where_rule_is(rule: &Rule) -> String {
    let mut majors = Vec::new();
    for llvm in Llvm::ALL {
        if PASSES
            .iter()
            .any(|pass| std::ptr::eq(pass.llvm_rule(llvm), rule))
        {
            majors.push(llvm.number());
        }
    }
    if majors.is_empty() {
        return format!("No compiler has the rule {}.", rule.name);
    }
    format!(
        "{} is the rule of LLVM {}, but no option chooses it.",
        rule.name,
        span(&majors)
    )
}

fn as_options(flips: &[String]) -> String {
    let options: Vec<_> = flips.iter().map(|flip| format!("--flip {flip}")).collect();
    format!("`{}`", options.join(" "))
}

fn with_flag(producer: &Producer, flag: &str) -> String {
    match producer {
        Producer::Clang => format!("Give clang `-mllvm {flag}`. It applies to the whole file."),
        Producer::Iree => format!("Give iree-compile `-{flag}`, which it passes on to LLVM."),
        _ => format!("Give llc `{flag}`."),
    }
}

/// One option holds all the attributes, so those that the build has are repeated.
fn launch_with<'a>(input: &'a Input, mut attributes: Vec<(&'a str, &'a str)>) -> String {
    let own = input
        .build()
        .and_then(|build| build.options.get("llvm_fn_attrs")?.as_array());
    for pair in own.into_iter().flatten() {
        if let (Some(key), Some(value)) = (pair[0].as_str(), pair[1].as_str())
            && attributes.iter().all(|&(other, _)| other != key)
        {
            attributes.push((key, value));
        }
    }
    let settings: Vec<_> = attributes
        .iter()
        .map(|(key, value)| format!("{key}={value}"))
        .collect();
    format!(
        "Launch the kernel with `llvm_fn_attrs={:?}`.",
        settings.join(",")
    )
}

fn with_attribute(producer: &Producer, key: &str, value: &str) -> String {
    let waves = value.split(',').next().unwrap_or(value);
    match producer {
        Producer::Triton(_) => format!("Launch the kernel with `waves_per_eu={waves}`."),
        Producer::Clang if key == SCHEDULING => with_flag(producer, &format!("-{key}={value}")),
        Producer::Clang => {
            format!("Give the kernel `__attribute__((amdgpu_waves_per_eu({waves}, {waves})))`.")
        }
        Producer::Iree => format!(
            "Add `llvm_func_attrs = {{\"{key}\" = \"{value}\"}}` to the dispatch's translation_info."
        ),
        Producer::Unknown => format!("Give the function the attribute \"{key}\"=\"{value}\"."),
    }
}

impl Site {
    fn brief(&self) -> String {
        match &self.place {
            Some(place) if self.is_inlined => format!(
                "in {}() at {}:{}",
                place.function, place.file, place.position.line
            ),
            Some(place) => format!("at {}:{}", place.file, place.position.line),
            None => self
                .statement
                .split(' ')
                .next()
                .unwrap_or_default()
                .to_owned(),
        }
    }
}

/// The instruction itself is never put in inline assembly: LLVM would leave out the wait states around it.
fn source_edit(producer: &Producer, edit: &SourceEdit) -> String {
    let mut lines = Vec::new();
    for site in &edit.sites {
        let value = match &site.place {
            Some(place) => format!(
                "that is computed {}, column {},",
                site.brief(),
                place.position.column
            ),
            None => format!("that the IR has as `{}`", site.statement),
        };
        let through = match producer {
            Producer::Triton(_) => "`first_lane(x)`.",
            Producer::Clang if site.needs_hiding => {
                "`asm(\"\" : \"+v\"(x)); x = __builtin_amdgcn_readfirstlane(x);`. Without the empty asm, clang deletes \
                 the builtin, since it knows that x is uniform."
            }
            Producer::Clang => "`__builtin_amdgcn_readfirstlane(x)`.",
            _ if site.needs_hiding => {
                "`call i32 asm \"\", \"=v,0\"(i32 %x)` and then `@llvm.amdgcn.readfirstlane`. Without the empty asm, the \
                 optimiser deletes the intrinsic, since it knows that x is uniform."
            }
            _ => "`@llvm.amdgcn.readfirstlane`.",
        };
        lines.push(format!("Pass the value x {value} through {through}"));
        if *producer == Producer::Clang && !site.is_int {
            lines.push(
                "The builtin takes an int, so cast the bits of x to ints, and read each."
                    .to_owned(),
            );
        } else if matches!(producer, Producer::Triton(_)) && !site.is_int {
            lines.push(
                "That takes an integer, so cast the bits of x to one and back, unless it is one."
                    .to_owned(),
            );
        }
        lines.extend(
            site.line
                .as_ref()
                .map(|line| format!("That line is:\n    {line}")),
        );
    }
    if matches!(producer, Producer::Triton(_)) {
        lines.push(format!(
            "Define `first_lane` beside the kernel:\n{TRITON_FIRST_LANE}"
        ));
    }
    lines.push(format!(
        "In the pass, that is {}.",
        as_options(&edit.fix.flips)
    ));
    lines.join("\n")
}
