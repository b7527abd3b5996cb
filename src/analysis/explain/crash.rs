use super::{Narrator, Scene};
use crate::passes::{Crash, Trace};

/// Where and why llc would not get through this run, if it would not.
pub fn describe_crash(trace: &Trace) -> Option<String> {
    let crash = trace.crash()?;
    let line = trace[crash]
        .subject
        .map(|inst| format!("\n    {}", trace.function.inst_text(inst)))
        .unwrap_or_default();
    Some(format!(
        "in {}: {}{line}",
        trace.function.name,
        Narrator::new(trace).explain(trace, crash)
    ))
}

pub(super) fn explain(scene: &Scene, crash: Crash) -> String {
    let cause = match crash {
        Crash::NoClass(reg) if reg.is_virtual() => {
            format!("asks for the class of {}, which has none", scene.reg(reg))
        }
        Crash::NoClass(reg) => format!(
            "asks for the class of {}, but only virtual registers have one",
            scene.reg(reg)
        ),
        Crash::NoDefinition(reg) => {
            format!(
                "looks at the instruction that defines {}, and there is none",
                scene.reg(reg)
            )
        }
        Crash::NoEquivalent(class) => format!(
            "needs a class like {} in another bank, and there is none",
            class.name()
        ),
        Crash::NotImplemented(opcode) => {
            format!(
                "has to move {} to the VALU, which LLVM does not implement",
                opcode.name()
            )
        }
        Crash::EndlessScan => {
            return format!(
                "llc never finishes. While the pass is looking at {}, a waterfall loop moves it to another block, \
                 and the pass goes round that block for ever, looking for the end of the first. mirstep stops.",
                scene.subject()
            );
        }
        Crash::UnexpectedOperand => "takes an operand to be of a kind that it is not".to_owned(),
        Crash::NoCallFrame => {
            "searches the block for the start and end of the call, and runs off the block"
                .to_owned()
        }
    };
    let function = scene.trace[scene.id].facts.llvm_function();
    format!(
        "llc crashes here, or goes on with garbage. At {}, the pass {cause} ({function}). mirstep stops.",
        scene.subject()
    )
}
