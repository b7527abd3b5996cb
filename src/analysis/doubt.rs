//! Which decisions rest on text that the input lacks, or on names that the tables lack.

use crate::mir::target::{Arch, OperandName, Trait};
use crate::mir::{Constraint, Function, InstId, Reg, VReg};
use crate::passes::fix_sgpr_copies::{
    AgprTest, CopyResult, Folding, OperandFix, PhiFate, SgprFacts,
};
use crate::passes::{DecisionId, Facts, Trace};

/// What is missing that a decision depends on, if anything is.
pub fn doubt(trace: &Trace, id: DecisionId) -> Option<String> {
    let subtarget = &trace.function.subtarget;
    if let Some(name) = &subtarget.unknown_cpu {
        return Some(format!("LLVM {} has no CPU {name}", subtarget.llvm));
    }
    let gaps = &trace.function.gaps;
    if !gaps.lacks_lines && !gaps.has_unclear {
        return need_of_ir(trace, id);
    }
    // What a decision does follows from its parents, and from whatever made the outermost one necessary.
    let causes = trace.causes(trace.outermost(id));
    let mut earlier = trace
        .ancestry(id)
        .chain(causes)
        .filter(|&earlier| earlier != id);
    own_doubt(trace, id).or_else(|| {
        let (earlier, reason) =
            earlier.find_map(|earlier| Some((earlier, passed_on_doubt(trace, earlier)?)))?;
        Some(format!(
            "it follows from {}, where {reason}",
            trace.label(earlier)
        ))
    })
}

/// A PHI's inputs are each settled by themselves, so only a doubt about its bank reaches them.
fn passed_on_doubt(trace: &Trace, id: DecisionId) -> Option<String> {
    match trace[id].facts {
        Facts::Sgpr(SgprFacts::Phi { .. }) => agpr_test_doubt(trace, id),
        _ => own_doubt(trace, id),
    }
}

fn agpr_test_doubt(trace: &Trace, phi: DecisionId) -> Option<String> {
    let is_test = |&step: &DecisionId| {
        matches!(
            trace[step].facts,
            Facts::Sgpr(SgprFacts::AgprUses { .. } | SgprFacts::Accumulator { .. })
        )
    };
    own_doubt(trace, trace.children(Some(phi)).next().filter(is_test)?)
}

fn own_doubt(trace: &Trace, id: DecisionId) -> Option<String> {
    let function = &trace.function;
    let subject = trace.origin(trace[id].subject?);
    let inputs = || {
        function[subject]
            .inputs()
            .filter_map(|(_, input)| input.reg.as_virtual())
    };
    let result = function[subject].result();
    let guessed = |reg: VReg| {
        let is_guess = function.gaps.guessed_classes.contains(&reg);
        is_guess.then(|| format!("the class of {} is not shown", function.reg_name(reg)))
    };
    let undefined = |reg: VReg| {
        let is_undefined = function.gaps.undefined.contains(&reg);
        is_undefined
            .then(|| format!("the definition of {} is not shown", function.reg_name(reg)))
            .or_else(|| guessed(reg))
    };
    let cut = || {
        function
            .gaps
            .lacks_lines
            .then(|| "the lines that are not shown could change it".to_owned())
    };
    let unclear_user = |user: Option<InstId>| unclear(function, trace.origin(user?));

    let particular = match trace[id].facts {
        Facts::Sgpr(facts) => match facts {
            SgprFacts::ScalarCopy {
                verdict: CopyResult::MadeScalar,
                result,
                ..
            } => unseen_users(function, result),
            SgprFacts::ScalarCopy { user, .. } => unclear_user(user),
            SgprFacts::Chain { source, result, .. } => source
                .as_virtual()
                .and_then(undefined)
                .or_else(|| unseen_users(function, result)),
            SgprFacts::SpecialCopy { source, .. } => source.as_virtual().and_then(undefined),
            SgprFacts::ScalarInput { input, .. } | SgprFacts::VectorInput { input, .. } => {
                return undefined(input)
                    .or_else(|| unknown_class(function, input))
                    .or_else(|| guessed(result?.as_virtual()?));
            }
            SgprFacts::Fold {
                verdict: Folding::AlreadyVector,
                ..
            } => None,
            SgprFacts::Fold { .. } => result.and_then(|result| unseen_users(function, result)),
            // A scalar PHI moves to the VALU if anything that feeds it does.
            SgprFacts::Phi {
                verdict: PhiFate::Scalar,
                ..
            } => inputs().find_map(undefined).or_else(cut),
            SgprFacts::Phi { .. } => trace
                .children(Some(id))
                .find_map(|step| own_doubt(trace, step)),
            SgprFacts::AgprUses {
                verdict: AgprTest::AlreadyAgpr,
                ..
            } => None,
            SgprFacts::AgprUses {
                refused_by: Some(user),
                ..
            } => {
                // One use that is shown is enough to refuse, whatever else is cut from its line.
                let is_unknown = function[user].is_unknown();
                return unclear_user(is_unknown.then_some(user))
                    .or_else(|| guessed(result?.as_virtual()?));
            }
            SgprFacts::AgprUses { result, .. } => unseen_users(function, result.into()),
            SgprFacts::M0Write { .. } | SgprFacts::Accumulator { .. } => cut(),
            SgprFacts::Writelane { .. } => inputs().find_map(undefined),
            _ => None,
        },
        _ => inputs()
            .find_map(undefined)
            .or_else(|| unseen_users(function, result?))
            .or_else(cut),
    };
    let guessed_operand = || {
        function[subject]
            .operands
            .iter()
            .find_map(|operand| guessed(operand.as_virtual()?))
    };
    unclear(function, subject)
        .or(particular)
        .or_else(guessed_operand)
        .or_else(|| need_of_ir(trace, id))
}

fn unclear(function: &Function, inst: InstId) -> Option<String> {
    if function.gaps.cut.contains(&inst) {
        Some("some operands are cut from an instruction that it depends on".to_owned())
    } else if function.gaps.overlong.contains(&inst) {
        Some(format!(
            "in LLVM {}, {} has fewer operands",
            function.llvm(),
            function.opcode_name(inst)
        ))
    } else if function[inst].is_unknown() {
        Some(format!(
            "LLVM {} has no opcode {}",
            function.llvm(),
            function.opcode_name(inst)
        ))
    } else {
        function[inst]
            .operands
            .iter()
            .find_map(|operand| unknown_class(function, operand.as_virtual()?))
    }
}

fn unknown_class(function: &Function, reg: VReg) -> Option<String> {
    let Constraint::Unknown(name) = function[reg].constraint else {
        return None;
    };
    Some(format!(
        "LLVM {} has no class {}",
        function.llvm(),
        function.text(name)
    ))
}

/// For a verdict that was reached by looking at every user of a register.
fn unseen_users(function: &Function, reg: Reg) -> Option<String> {
    let reg = reg.as_virtual()?;
    let reached = function
        .gaps
        .leads_to_unclear
        .get(&reg)
        .and_then(|&inst| unclear(function, inst));
    reached.or_else(|| {
        function.gaps.lacks_lines.then(|| {
            format!(
                "{} may have users that are not shown",
                function.reg_name(reg)
            )
        })
    })
}

/// A dump does not show the IR function.
fn need_of_ir(trace: &Trace, id: DecisionId) -> Option<String> {
    let function = &trace.function;
    let subject = &function[trace[id].subject.filter(|_| function.gaps.lacks_ir)?];
    let missing = match trace[id].facts {
        // A shader gets a waterfall loop for the descriptor, and nothing else.
        Facts::Sgpr(SgprFacts::Legalize {
            verdict: OperandFix::Addr64,
            ..
        }) => "the calling convention",
        Facts::Sgpr(SgprFacts::Waterfall {
            opcode,
            operand,
            second_value,
            ..
        }) if (opcode.is(Trait::MUBUF) || opcode.is(Trait::MTBUF))
            && (operand == OperandName::SOFFSET || second_value.is_some()) =>
        {
            "the calling convention"
        }
        Facts::Sgpr(SgprFacts::Accumulator { .. }) => {
            "any attribute that limits the function's registers"
        }
        _ if function.subtarget.arch == Arch::AArch64
            && subject.opcode.name() == "G_LOAD"
            && function.text(subject.memory).contains(['%', '@']) =>
        {
            "the IR type of the value that it loads"
        }
        _ => return None,
    };
    Some(format!("{missing} is not shown"))
}
