//! Says each change in the terms of the compiler that the user runs.

use crate::open::{Input, Producer};
use crate::study::change::{Change, SCHEDULING, WAVES_PER_EU};
use crate::study::flips::Value;

const TRITON_READ: &str = "`x = tl.inline_asm_elementwise(\"\", \"=v,0\", [x], dtype=x.dtype, is_pure=True, pack=1)` and then \
    `x = tl.core.extern_elementwise(\"\", \"\", [x], {(tl.int32,): (\"llvm.amdgcn.readfirstlane.i32\", tl.int32)}, is_pure=True)`.";

pub struct How {
    pub text: String,
    /// False where the producer offers no way to set it.
    pub can_be_set: bool,
}

fn by(text: String) -> How {
    How {
        text,
        can_be_set: true,
    }
}

fn no_way(text: &str) -> How {
    How {
        text: text.to_owned(),
        can_be_set: false,
    }
}

impl Change {
    pub fn title(&self) -> String {
        match self {
            Change::Flag(flag) => flag.clone(),
            Change::Attribute {
                key,
                value: Some(value),
            } => format!("{key}={value}"),
            Change::Attribute { key, value: None } => format!("no {key}"),
            Change::Compiler(llc) => format!("LLVM {}", llc.major().unwrap_or_default()),
            Change::Scalar(fix) => {
                let places: Vec<_> = fix.values.iter().map(Value::place).collect();
                format!("make the value at {} scalar", places.join(" and "))
            }
            Change::Flips(fix) => format!("flip {}", fix.flips.join(" and ")),
            Change::Rule(rule) => format!("the rule {}", rule.name),
        }
    }

    pub fn how(&self, input: &Input) -> How {
        let producer = input.producer();
        match self {
            Change::Flag(flag) => with_flag(&producer, flag),
            Change::Attribute { key, value } => with_attribute(input, key, value.as_deref()),
            Change::Compiler(llc) => by(match producer.name() {
                Some(name) => format!(
                    "Measured with {}, on this IR, respelled where it is too new for that. A release of {} with that LLVM may also write other IR.",
                    llc.name(),
                    name.split(' ').next().unwrap_or_default()
                ),
                None => format!(
                    "Compile with {}. IR that is too new for it was respelled.",
                    llc.name()
                ),
            }),
            Change::Rule(_) => no_way("No compiler has this rule as an option."),
            Change::Scalar(fix) => {
                let mut edits: Vec<_> = fix
                    .values
                    .iter()
                    .map(|value| edit(&producer, value))
                    .collect();
                edits.push(format!("In the pass, that is {}.", as_options(&fix.flips)));
                How {
                    text: edits.join("\n"),
                    can_be_set: producer != Producer::Iree,
                }
            }
            Change::Flips(fix) => {
                let mut text = format!(
                    "Measured with {}. No compiler has a switch for that, so the value must be made scalar in the source.",
                    as_options(&fix.flips)
                );
                match fix.values.first() {
                    Some(value) => text += &format!(" It is computed at {}", value.source),
                    None => text += " With debug locations (-g), mirstep could name the line.",
                }
                no_way(&text)
            }
        }
    }

    /// What must hold for the change to be right.
    pub fn condition(&self) -> Option<String> {
        let (Change::Scalar(fix) | Change::Flips(fix)) = self else {
            return None;
        };
        Some(match &fix.doubt {
            None => "This is right only if the value is uniform, and mirstep can show that it is."
                .to_owned(),
            Some(reason) => format!(
                "This is right only if the value is uniform, which mirstep cannot show: {reason}."
            ),
        })
    }
}

fn as_options(flips: &[String]) -> String {
    let options: Vec<_> = flips.iter().map(|flip| format!("--flip {flip}")).collect();
    format!("`{}`", options.join(" "))
}

fn with_flag(producer: &Producer, flag: &str) -> How {
    match producer {
        Producer::Triton(_) => no_way("Triton offers no way to set this flag."),
        Producer::Clang => by(format!(
            "Give clang `-mllvm {flag}`. It applies to the whole file."
        )),
        Producer::Iree => by(format!(
            "Give iree-compile `-{flag}`, which it passes on to LLVM."
        )),
        Producer::Unknown => by(format!("Give llc `{flag}`.")),
    }
}

fn with_attribute(input: &Input, key: &str, value: Option<&str>) -> How {
    let producer = input.producer();
    let Some(value) = value else {
        return match producer.name() {
            Some(name) => no_way(&format!("{name} offers no way to remove this attribute.")),
            None => by(format!("Remove \"{key}\" from the function's attributes.")),
        };
    };
    let waves = value.split(',').next().unwrap_or(value);
    let options = input
        .build()
        .map(|build| &build.options)
        .filter(|options| !options.is_empty());
    let takes_attributes = options.is_none_or(|options| options.contains_key("llvm_fn_attrs"));
    match producer {
        Producer::Triton(_) if key == WAVES_PER_EU => {
            by(format!("Launch the kernel with `waves_per_eu={waves}`."))
        }
        Producer::Triton(_) if takes_attributes => by(format!(
            "Launch the kernel with `llvm_fn_attrs=\"{key}={value}\"`."
        )),
        Producer::Triton(_) => no_way(
            "This Triton offers no way to set it. Later ones have the option `llvm_fn_attrs`.",
        ),
        Producer::Clang if key == WAVES_PER_EU => by(format!(
            "Give the kernel `__attribute__((amdgpu_waves_per_eu({waves}, {waves})))`."
        )),
        Producer::Clang if key == SCHEDULING => with_flag(&producer, &format!("-{key}={value}")),
        Producer::Clang => {
            no_way("clang has no attribute for this. It infers it from the kernel's use of AGPRs.")
        }
        Producer::Iree => by(format!(
            "Add `llvm_func_attrs = {{\"{key}\" = \"{value}\"}}` to the dispatch's translation_info."
        )),
        Producer::Unknown => by(format!(
            "Give the function the attribute \"{key}\"=\"{value}\"."
        )),
    }
}

fn edit(producer: &Producer, value: &Value) -> String {
    // The instruction itself is never put in inline assembly: LLVM would leave out the wait states around it.
    let is_uniform = value.in_ir.is_uniform;
    let what = match producer {
        Producer::Triton(_) => TRITON_READ,
        Producer::Clang if is_uniform => {
            "`asm(\"\" : \"+v\"(x)); x = __builtin_amdgcn_readfirstlane(x);`. Without the empty asm, clang deletes the \
             builtin, since it knows that x is uniform."
        }
        Producer::Clang => "`__builtin_amdgcn_readfirstlane`, which takes 32 bits at a time.",
        Producer::Iree => "a readfirstlane, for which IREE offers no way.",
        Producer::Unknown if is_uniform => {
            "`call i32 asm \"\", \"=v,0\"(i32 %x)` and then `@llvm.amdgcn.readfirstlane`. Without the empty asm, LLVM \
             deletes the intrinsic, since it knows that x is uniform."
        }
        Producer::Unknown => "`@llvm.amdgcn.readfirstlane`.",
    };
    let mut text = format!(
        "At {}, pass the value x that is computed at column {} through {what}",
        value.place(),
        value.in_ir.position.column
    );
    if let Some(line) = value.line() {
        text += &format!("\nThat line is `{line}`.");
    }
    text
}
