//! The text of the tour. A question lists verdicts, and the trace says which is right.

use super::lanes::Figure;
use Moment::{At, End, Input};

pub struct Lesson {
    pub title: &'static str,
    pub sample: &'static str,
    /// A rule to show beside LLVM's.
    pub beside: Option<&'static str>,
    pub pages: &'static [Page],
}

/// What the listing shows.
#[derive(Clone, Copy)]
pub enum Moment {
    Input,
    /// After the decision with this id, or before it while its question is open.
    At(&'static str),
    End,
}

pub struct Page {
    pub moment: Moment,
    pub text: &'static str,
    pub figure: Option<Figure>,
    /// Each answer with its verdict.
    pub answers: &'static [(&'static str, &'static str)],
}

const fn tell(moment: Moment, text: &'static str) -> Page {
    Page {
        moment,
        text,
        figure: None,
        answers: &[],
    }
}

const fn draw(moment: Moment, figure: Figure, text: &'static str) -> Page {
    Page {
        figure: Some(figure),
        ..tell(moment, text)
    }
}

const fn ask(
    id: &'static str,
    text: &'static str,
    answers: &'static [(&'static str, &'static str)],
) -> Page {
    Page {
        answers,
        ..tell(At(id), text)
    }
}

const fn lesson(title: &'static str, sample: &'static str, pages: &'static [Page]) -> Lesson {
    Lesson {
        title,
        sample,
        beside: None,
        pages,
    }
}

const SCORED: &[(&str, &str)] = &[
    ("A readfirstlane: the chain stays scalar", "readfirstlane"),
    ("The chain moves to the VALU", "valu"),
];

#[rustfmt::skip]
pub static LESSONS: &[Lesson] = &[
    lesson("The three banks", "short-chain", &[
        tell(Input, "Above is a function in Machine IR (MIR), as LLVM holds it on the way to an AMD GPU. Each line is an instruction: \
            result = OPCODE inputs. %0 is a virtual register, and after the colon is its class. $vgpr0 is a real, physical register.\n\
            Press e at any time to have the words on the page explained."),
        draw(Input, Figure::Banks, "A GPU runs 32 or 64 threads in step. Together they are a wave, and each is a lane. A VGPR (vgpr_32) has a \
            slot for each lane, so it can hold a divergent value. An SGPR (sreg_32) has one slot, so it holds only uniform ones."),
        tell(Input, "The third bank, the AGPRs (agpr_32), is like the VGPRs, but serves the matrix unit. It returns in later lessons.\n\
            Instructions that start with S run on the scalar unit, once for the whole wave, which is cheap. Those with V run on the vector \
            unit, the VALU, for every lane. Each bank has one colour throughout mirstep."),
    ]),
    lesson("The illegal copy", "short-chain", &[
        tell(At("chain:%2"), "The marked line copies %0, a VGPR, to %2, an SGPR. Which of the 64 lanes should the one slot get? No instruction \
            makes such a copy, so it is illegal. LLVM's instruction selection writes them anyway, and leaves them to a pass called \
            si-fix-sgpr-copies. This tour runs that pass."),
        ask("score:%2", "The pass has two fixes. It can read just the first lane, with a readfirstlane, and keep the S_ADD_I32 scalar. Or it can \
            move the add, the copy's chain, to the VALU. Take a guess: which does it pick to save one add?", SCORED),
    ]),
    lesson("Readfirstlane", "threshold", &[
        draw(Input, Figure::FirstLane, "V_READFIRSTLANE_B32 copies the first active lane of a VGPR to an SGPR. That is right only for a uniform \
            value. The pass trusts that it is one, since scalar instructions were selected to use it."),
        ask("readfirstlane:%2", "Here the copy feeds five scalar instructions, and the pass has chosen to keep them scalar. A readfirstlane reads \
            32 bits, and %0 is a vgpr_32. How many does it take?", &[("One", "one-read"), ("One for each half", "read-per-channel")]),
    ]),
    lesson("The move to the VALU", "short-chain", &[
        ask("move:%2", "Back to the short chain, which is to move to the VALU. First its copy gets a VGPR result, and so would copy a VGPR to a \
            VGPR. What becomes of it?", &[("It stays, with a vector result", "vector-result"), ("It is erased, and the add reads %0", "copy-removed")]),
        tell(At("move:%3"), "A scalar instruction cannot read a VGPR, so the add is next. S_ADD_I32 becomes V_ADD_U32_e64, with a new VGPR as its \
            result. Each user of that result that needs an SGPR would follow in turn. So one copy can move a great deal of code."),
    ]),
    lesson("The score", "readfirstlane-or-valu", &[
        tell(Input, "The pass chooses by a score: the scalar instructions in the copy's chain, less 1 for each readfirstlane, less 1 for each copy \
            of a result back to a VGPR. At 3 or more the chain stays scalar. This function has two illegal copies, to %3 and to %11."),
        ask("score:%3", "The chain of %3 is marked, and so is its copy back. Work out the score. What happens?", SCORED),
        ask("score:%11", "And the copy to %11?", SCORED),
        tell(End, "Here is the result: a readfirstlane in front of the long chain, and vector instructions in place of the short one."),
    ]),
    lesson("Siblings", "siblings", &[
        ask("score:%2", "Two copies feed this chain of five, so keeping it scalar takes a readfirstlane for each. They are siblings, and each \
            loses 1 for the other. Alone, a copy would score 5 − 1 − 1 = 3. What happens to %2?", SCORED),
        tell(End, "Both copies lost, and the whole chain is on the VALU. When only one sibling loses, it takes the shared instructions with it, \
            and the others are scored again on what is left."),
    ]),
    lesson("PHIs", "scalar-phi", &[
        tell(Input, "A function is made of blocks, bb.0 to bb.2 here. A PHI picks a value by the block that control came from: %2 is %1 after \
            bb.0, and %3 after bb.2. Its inputs turn into copies at the ends of those blocks, so a scalar PHI with a VGPR input hides an \
            illegal copy."),
        ask("score:%2", "The pass has written that copy out, in bb.2, and scores it like any other. No scalar instruction uses the PHI. What \
            happens?", SCORED),
        tell(At("move:%2/2"), "So the PHI becomes a VGPR. Its other input is an SGPR, and gets a copy to a VGPR in bb.0. That direction is legal: \
            every lane gets the same value."),
    ]),
    lesson("When LLVM keeps a PHI in AGPRs", "agpr-phi", &[
        tell(Input, "An MFMA is a matrix instruction: result = A × B + accumulator. In a loop (↻), a PHI carries the accumulator from one trip to \
            the next. This MFMA works in AGPRs (areg_128) but the PHI is in VGPRs, so the value crosses banks twice on every trip."),
        ask("agpr-uses:%3", "LLVM moves a PHI to AGPRs if every use of it is an AGPR or a copy to one. Look at what reads %3. Does it move?",
            &[("Yes", "made-agpr"), ("No", "refused")]),
    ]),
    lesson("Waterfalls", "waterfall", &[
        ask("move:%3", "A buffer load must have its descriptor, which says where the buffer is, in SGPRs. Here the descriptor has just moved to \
            VGPRs, and may really differ between lanes. Can the load move to the VALU as the add did?",
            &[("Yes, it has a vector twin", "direct"), ("No, its operand has to be made scalar", "no-vector-form")]),
        draw(End, Figure::Waterfall, "The fix is a waterfall loop. Each trip reads the first waiting lane's descriptor, and loads for every lane \
            that shares it. That is always right, but can take 64 trips."),
    ]),
    Lesson { beside: Some("preserve-agpr"), ..lesson("The matmul regression", "matmul", &[
        tell(At("phi:%7"), "This loop has two accumulators, each carried by four PHIs of class av_32: a VGPR or an AGPR, whichever suits. On the left \
            is LLVM 22's rule for PHIs, and on the right mirstep's own, preserve-agpr."),
        ask("agpr-uses:%10", "%10 is read only by a REG_SEQUENCE, which packs four values into AGPRs for the MFMA. LLVM's test wants each use to \
            be an AGPR already, or a COPY to one. Does %10 pass?", &[("Yes", "made-agpr"), ("No", "refused")]),
        tell(At("phi:%10"), "So LLVM 22 copies the PHI's inputs to VGPRs. The accumulator now leaves the AGPRs and returns on every trip. With hundreds \
            of such PHIs, a real kernel ran out of registers and became 18 times slower. preserve-agpr gives the whole accumulator one bank."),
        tell(End, "This is the end of the loop after the pass. Under each side is its count of bank copies in loops. Each of those is a move on \
            every trip, and LLVM 22 has two for each PHI: one out of the AGPRs, and one back in at the REG_SEQUENCE."),
    ]) },
    Lesson { beside: Some("skip-av"), ..lesson("Why not just skip the copies?", "divergent-loop", &[
        tell(Input, "Before LLVM 22 the pass skipped av_32 PHIs, as skip-av does on the right, and matmuls were fast. But look at this loop. The \
            counter %6 is an SGPR, each lane leaves when it passes that lane's %0, and then stores the counter through the PHI %9."),
        ask("input:%9", "A lane that has left keeps its VGPRs as they were, but the SGPR counts on. What does LLVM 22, on the left, do with the \
            PHI's input %6?", &[("It copies it to a VGPR inside the loop", "copied"), ("It leaves it as it is", "kept")]),
        draw(End, Figure::LoopExit, "Without that copy, the move lands after the loop, and every lane gets the last count. So a rule may choose \
            the copy's bank, but must never drop it."),
    ]) },
    Lesson { beside: Some("always-fold"), ..lesson("AArch64: folding a lane copy", "aarch64-umov-fold", &[
        tell(Input, "An Arm processor has two banks too: GPRs for integers, and FPRs for floats and vectors. Here DUP takes one element of a \
            vector into an FPR, and a COPY takes it on to a GPR. One instruction, UMOV, does both, so the pass folds %3 and %4 into one."),
        ask("fold:%7", "%6 and %7 look the same. But see what reads %7. Does LLVM 22, on the left, fold them too?",
            &[("Yes", "folded"), ("No", "copied-back")]),
    ]) },
    Lesson { beside: Some("global"), ..lesson("AArch64: a bank for a load", "aarch64-load-bank", &[
        ask("bank:%3", "The pass regbankselect gives each register a bank, and adds a copy wherever a user needs the other. A load can fill \
            either. LLVM 22 takes an FPR if any use is floating point, even through a G_PHI. Where does %3 go, on the left?",
            &[("A GPR", "gpr"), ("An FPR", "fpr")]),
        tell(End, "That serves one G_FADD after the loop, and costs two bank copies on every trip. The rule on the right weighs all the \
            choices together, and counts a copy in a loop ten times."),
    ]) },
];
