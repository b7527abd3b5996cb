//! The text of the tour. A question lists verdicts, and the trace says which is right.

use super::lanes::Figure;
use super::page::Moment::{At, End, Input};
use super::page::{Answer, Lesson, View, after, answer, ask, lesson, remark, tell};
use crate::ui::panes::{accumulators, registers};

const SCORED: &[Answer] = &[
    answer("A readfirstlane: the chain stays scalar", "readfirstlane"),
    answer("The chain moves to the VALU", "valu"),
];
const AGPR_TEST: &[Answer] = &[answer("Yes", "made-agpr"), answer("No", "refused")];

#[rustfmt::skip]
pub static LESSONS: &[Lesson] = &[
    lesson("The three banks", "short-chain", &[
        tell(Input, "Above is a function in Machine IR (MIR), as LLVM holds it on the way to an AMD GPU. Each line is an instruction: \
            result = OPCODE inputs. %0 is a virtual register, and after the colon is its class. $vgpr0 is a real, physical register.\n\
            Press e at any time to have the words on the page explained."),
        tell(Input, "A GPU runs 32 or 64 threads in step. Together they are a wave, and each is a lane. A VGPR (vgpr_32) has a slot for \
            each lane, so its value can differ between lanes: be divergent. An SGPR (sreg_32) has one slot, so its value is the same \
            for all: uniform.")
            .drawing(Figure::Banks),
        tell(Input, "Some GPUs have a third bank, the AGPRs (agpr_32). They are like VGPRs, but serve the matrix unit, and return in \
            later lessons.\n\
            Instructions that start with S run on the scalar unit, once for the whole wave, which is cheap. Those with V run on the \
            vector unit, the VALU, for every lane. Each bank has one colour throughout mirstep."),
    ]),
    lesson("The illegal copy", "short-chain", &[
        tell(At("chain:%2"), "The marked line copies %0, a VGPR, to %2, an SGPR. Which of the 64 lanes should the one slot get? No \
            instruction makes such a copy, so it is illegal. An early step of LLVM writes them anyway, and leaves them to a later \
            step, or pass, called si-fix-sgpr-copies. This tour runs that pass.")
            .remarking(&[remark("= COPY %0", "illegal")]),
        ask("score:%2", "The pass has two fixes. It can take one lane's value for all, which costs an instruction, and leave the add \
            scalar. Or it can do the add on the VALU, which reads %0 where it is. Take a guess: which does it pick here?",
            &[answer("It takes one lane's value", "readfirstlane"), answer("It does the add on the VALU", "valu")])
            .remarking(&[remark("S_ADD_I32", "needs the copy")])
            .because("Spending one instruction to keep one add scalar would save nothing. The next two lessons show each fix, and \
                the one after them shows how the pass chooses."),
    ]),
    lesson("Readfirstlane", "threshold", &[
        tell(Input, "The first fix, V_READFIRSTLANE_B32, copies the first running lane of a VGPR to an SGPR. That is right only for a \
            uniform value, and the pass does not check. Here %0 is uniform: it is made from an SGPR, and is in a VGPR only because \
            this GPU's scalar unit cannot convert a float.")
            .remarking(&[remark("V_CVT_U32_F32", "uniform")])
            .drawing(Figure::FirstLane),
        ask("readfirstlane:%2", "The copy feeds five scalar instructions, and the pass has chosen to keep them scalar. A readfirstlane \
            reads 32 bits, and %0 is a vgpr_32. How many does it take?",
            &[answer("One", "one-read"), answer("One for each half", "read-per-channel")])
            .because("One V_READFIRSTLANE_B32 takes the place of the copy. A wider value would take one for each 32 bits."),
    ]),
    lesson("The move to the VALU", "short-chain", &[
        ask("move:%2", "Now the second fix. The scalar instructions that depend on an illegal copy are its chain, here just the add. \
            To move a chain to the VALU, the pass first gives the copy a VGPR result, so that it would copy a VGPR to a VGPR. What \
            becomes of it?",
            &[answer("It stays, with a vector result", "vector-result"), answer("It is erased, and the add reads %0", "copy-removed")])
            .because("Both ends of the copy would be in the same class, so it has nothing left to do."),
        tell(At("move:%3"), "A scalar instruction cannot read a VGPR, so the add is next. S_ADD_I32 becomes V_ADD_U32_e64, with a new \
            VGPR as its result. Each user of that result that needs an SGPR would follow in turn. So one copy can move a great deal \
            of code."),
    ]),
    lesson("The score", "readfirstlane-or-valu", &[
        tell(Input, "The pass chooses by a score: the scalar instructions in the copy's chain, less 1 for each readfirstlane, less 1 \
            for each copy of a result back to a VGPR, less 1 for each sibling, which is another illegal copy into the same chain. At \
            3 or more the chain stays scalar. This function has two illegal copies, to %3 and to %11, and they are not siblings."),
        ask("score:%3", "The chain of %3 is marked, and so is its copy back. Work out the score. What happens?", SCORED),
        ask("score:%11", "And the copy to %11?", SCORED),
        tell(End, "Here is the result: a readfirstlane in front of the long chain, and vector instructions in place of the short one."),
    ]),
    lesson("A miscompile in LLVM 22", "lost-lanes", &[
        tell(Input, "This is what LLVM 22 selects for a small hash of %0, an argument that differs between lanes. It has chosen scalar \
            instructions for a divergent value, which is a mistake, and counts on this pass to move them to the VALU.")
            .remarking(&[remark("COPY $vgpr0", "divergent")]),
        ask("score:%2", "The score counts instructions, and never asks whether the lanes agree. The chain has six, and one copy \
            back. What happens?", SCORED),
        tell(End, "So every lane hashes lane 0's argument. Versions 19 to 21 select vector instructions here, and are right. \
            mirstep check finds such faults by running the code before and after the pass. In the explorer, E shows the lanes.")
            .remarking(&[remark("V_READFIRSTLANE_B32", "lane 0 only")])
            .drawing(Figure::LostLanes),
    ]),
    lesson("Siblings", "siblings", &[
        ask("score:%2", "Two copies feed this chain of five, so keeping it scalar takes a readfirstlane for each. They are siblings, \
            and each loses 1 for the other. Alone, a copy would score 5 − 1 − 1 = 3. What happens to %2?", SCORED),
        tell(End, "Both copies lost, and the whole chain is on the VALU. When only one sibling loses, it takes the shared instructions \
            with it, and the others are scored again on what is left."),
    ]),
    lesson("SCC and the constant bus", "scc-and-bus", &[
        tell(Input, "A scalar compare has no result register. It sets SCC, one bit for the whole wave, and the select on the next \
            line reads that bit to choose %1 or %2. The illegal copy to %3 is about to send the compare to the VALU.")
            .remarking(&[remark("S_CMP_EQ_U32", "sets SCC"), remark("S_CSELECT_B32", "reads SCC")]),
        ask("move:%4", "On the VALU each lane has its own answer, so the compare now writes %5, a lane mask: SGPRs with a bit for each \
            lane. Nothing sets SCC any more. The select reads no VGPR. What becomes of it?",
            &[answer("It stays scalar", "no-vector-form"), answer("It moves to the VALU too", "select")])
            .because("A chain runs through SCC as it does through a register. The select becomes V_CNDMASK_B32_e64, in which each \
                lane chooses by its own bit of %5."),
        tell(End, "Two copies have appeared as well. SGPRs reach a vector instruction over the constant bus, which on this CPU carries \
            only one. The mask %5 takes that place, so %1 and %2 must go into VGPRs first. From gfx10 on, the bus carries two.")
            .remarking(&[remark("= COPY %2", "off the bus"), remark("= COPY %1", "off the bus"), remark("V_CNDMASK_B32", "the mask takes the bus")]),
    ]),
    lesson("PHIs", "scalar-phi", &[
        tell(Input, "A function is made of blocks, bb.0 to bb.2 here. A PHI picks a value by the block that control came from: %2 is \
            %1 after bb.0, and %3 after bb.2. Its inputs turn into copies at the ends of those blocks, so a scalar PHI with a VGPR \
            input hides an illegal copy."),
        ask("score:%2", "The pass has written that copy out, in bb.2, and scores it like any other. No scalar instruction uses the \
            PHI. What happens?", SCORED),
        tell(At("move:%2/2"), "So the PHI becomes a VGPR. Its other input is an SGPR, and gets a copy to a VGPR in bb.0. That \
            direction is legal: every lane gets the same value."),
    ]),
    lesson("When LLVM keeps a PHI in AGPRs", "agpr-phi", &[
        tell(Input, "An MFMA is a matrix instruction: result = A × B + accumulator. In a loop (↻), a PHI carries the accumulator from \
            one trip to the next. This MFMA works in AGPRs (areg_128) but the PHI is in VGPRs, so the value changes bank twice on \
            every trip (⇄). Each 32 bits takes one instruction, a bank move, so that is 8 of them."),
        ask("agpr-uses:%3", "LLVM moves a PHI to AGPRs if all that reads it is a copy to AGPRs. Look at what reads %3. Does it move?",
            AGPR_TEST),
        tell(End, "The accumulator now stays in AGPRs from trip to trip. It goes in once before the loop and comes out once after it, \
            and the count under the code has gone from 8 to 0."),
    ]),
    lesson("Waterfalls", "waterfall", &[
        ask("move:%3", "A buffer load must have its descriptor, which says where the buffer is, in SGPRs. Here the descriptor has just \
            moved to VGPRs, and may really differ between lanes. Can the load move to the VALU as the add did?",
            &[answer("Yes, it has a vector twin", "direct"), answer("No, its operand has to be made scalar", "no-vector-form")]),
        tell(End, "The fix needs EXEC, a register with a bit for each lane. A vector instruction acts only in the lanes whose bit is \
            set. So a new loop can take the first waiting lane's descriptor, and switch on just the lanes that share it.")
            .remarking(&[
                remark("S_MOV_B64 $exec", "save EXEC"),
                remark("V_READFIRSTLANE_B32 %0.sub0", "the first lane's"),
                remark("V_CMP_EQ_U64", "who shares it?"),
                remark("S_AND_B64", "in both halves"),
                remark("S_AND_SAVEEXEC_B64", "only those run"),
            ]),
        tell(End, "Those lanes load, and are then left out. The loop goes round until none is left, and then EXEC is put back. \
            This is a waterfall loop: always right, but up to 64 trips for one load.")
            .remarking(&[
                remark("BUFFER_LOAD", "SGPRs now"),
                remark("S_XOR_B64_term", "now the other lanes"),
                remark("SI_WATERFALL_LOOP", "again, if any lane is on"),
                remark("$exec = S_MOV_B64", "put EXEC back"),
            ])
            .drawing(Figure::Waterfall),
    ]),
    lesson("The matmul regression", "matmul", &[
        tell(Input, "This loop has two accumulators, each carried by four PHIs of class av_32: a VGPR or an AGPR, whichever suits. A \
            REG_SEQUENCE packs four of them into AGPRs for an MFMA. As it stands, all of it could stay in AGPRs.")
            .remarking(&[remark("%10:av_32 = PHI", "one of four"), remark("REG_SEQUENCE %10", "packs")]),
        ask("agpr-uses:%10", "LLVM's test passes a use that is a COPY to AGPRs. At any other use it looks at the class of the PHI \
            itself, and not at what the user makes of it: that class must be AGPRs already. %10 is av_32, and only the REG_SEQUENCE \
            reads it. Does it pass?", AGPR_TEST)
            .because("The REG_SEQUENCE is no COPY, so the test looks at the class of %10 itself. That is av_32, not AGPRs, and it makes \
                no difference that the REG_SEQUENCE puts the value in AGPRs."),
        tell(At("phi:%10"), "So LLVM 22 copies the PHI's inputs to VGPRs. The value now leaves the AGPRs and returns on every trip. A \
            real kernel has hundreds of such PHIs, so it can also run out of registers, and spill to memory."),
        tell(End, "The explorer draws this when you press a. Under llvm22 each trip has 8 bank moves (✗) for each accumulator. \
            preserve-agpr, mirstep's own rule, gives a whole accumulator one bank.")
            .showing(View::Pane(&accumulators::SPEC)),
        tell(At("phi:%10"), "A smaller change is result-class, on the right: copy each input to the PHI's own class, av_32, and not to \
            VGPRs. That is enough here. preserve-agpr goes further where the VALU also works on an accumulator.")
            .beside("result-class"),
    ]),
    lesson("What later passes do to a copy", "matmul.log", &[
        after("si-fix-sgpr-copies", "A COPY is only a request. This is the pipeline: the same function after each pass, with a bar for \
            its bank moves. Our pass has just added (+) eight copies to VGPRs. Each value must also come back, which makes 16 moves a trip."),
        after("register-coalescer", "The coalescer removes (-) a copy when both ends can share one register. That is why most copies \
            cost nothing. Here av_32 values join the AGPRs beside them. But a VGPR is never an AGPR, so the detour stays, and so do 16 moves."),
        after("virtregrewriter", "The allocator has chosen real registers, and each changed line (~) stands under what it was (‹). Now \
            the detour is plain: each value goes from an AGPR to a VGPR, and straight back to another AGPR."),
        after("machine-cp", "Copy propagation sees that too. It makes the second copy read the first one's source, and removes the \
            first. So 16 moves become 8, from AGPR to AGPR. Judge a change by the final code: in the explorer, 1 shows it, and 2 the pipeline."),
    ]),
    lesson("Pressure, occupancy and spills", "register-pressure", &[
        tell(Input, "A value is live from the instruction that writes it to the last that reads it, and holds its registers all that \
            time. %3 to %10 take four VGPRs each. They are loaded here and read only after the loop, so they are live all through it.")
            .remarking(&[remark("= GLOBAL_LOAD", "live until bb.2")]),
        tell(Input, "Register pressure is how many registers are live at once. The chart draws it along the code, where ━ is the loop. \
            At the peak (▲) there are 71 VGPRs: two accumulators of 16, three operands, an address, and 32 that the loop never uses.")
            .showing(View::Pane(&registers::SPEC)),
        tell(Input, "The waves on a SIMD share 512 vector registers for each lane. How many waves fit is the occupancy, and while one \
            waits for memory another can run. This kernel asks for 8, so its budget is 512 ÷ 8 = 64: the dotted line. With 71, rounded \
            up to 72, only 7 would fit. Work-groups share the LDS too, and that can be the tighter limit.")
            .showing(View::Pane(&registers::SPEC)),
        tell(Input, "What is above the line does not fit. The register allocator spills it: it stores some values in scratch memory, \
            and loads them again when they are needed. Where AGPRs are free it parks values there instead, at a bank move each way. \
            Either is cheap for a value that the loop does not use, and is paid on every trip for one that it does.")
            .showing(View::Pane(&registers::SPEC)),
        tell(Input, "So the cure is to load the bias after the loop, or to ask for fewer waves. In the explorer, P opens this pane: v \
            goes on to what was spilled, the peak after each pass, and the live ranges. `mirstep survey` gives the occupancy of every \
            kernel in a cache, with what limits it.")
            .showing(View::Pane(&registers::SPEC)),
    ]),
    lesson("Why not just skip the copies?", "divergent-loop", &[
        tell(Input, "Why not leave av_32 PHIs alone, as skip-av does on the right? LLVM did for some weeks while 22 was being written, \
            and took it back because of loops like this one. The counter %6 is an SGPR. Each lane leaves when it passes that lane's \
            %0, and then stores the counter through the PHI %9.")
            .remarking(&[remark("S_ADD_I32", "count"), remark("%9:av_32 = PHI", "exit")])
            .beside("skip-av"),
        ask("input:%9", "A lane that has left keeps its VGPRs as they were, but the SGPR counts on. What does LLVM 22, on the left, do \
            with the PHI's input %6?",
            &[answer("It copies it to a VGPR inside the loop", "copied"), answer("It leaves it as it is", "kept")])
            .beside("skip-av"),
        tell(End, "Without that copy, the move lands after the loop, and every lane gets the last count. So a rule may choose the \
            copy's bank, but must never drop it.")
            .beside("skip-av")
            .drawing(Figure::LoopExit),
    ]),
    lesson("AArch64: folding a lane copy", "aarch64-umov-fold", &[
        tell(Input, "An Arm processor has two banks too: GPRs for integers, and FPRs for floats and vectors. Here DUP takes one element \
            of a vector into an FPR, and a COPY takes it on to a GPR. One instruction, UMOV, does both, so the pass folds %3 and %4 \
            into one."),
        ask("fold:%7", "%6 and %7 look the same. But see what reads %7. Does LLVM 22, on the left, fold them too?",
            &[answer("Yes", "folded"), answer("No", "copied-back")])
            .beside("always-fold"),
    ]),
    lesson("AArch64: a bank for a load", "aarch64-load-bank", &[
        ask("bank:%3", "The pass regbankselect gives each register a bank, and adds a copy wherever a user needs the other. A load can \
            fill either. LLVM 22 takes an FPR if any use is floating point, even through a G_PHI. Where does %3 go?",
            &[answer("A GPR", "gpr"), answer("An FPR", "fpr")]),
        tell(End, "That serves one G_FADD after the loop, and costs two bank moves on every trip. The rule on the right weighs all the \
            choices together, and counts a move in a loop ten times.")
            .beside("global"),
    ]),
    lesson("The explorer", "matmul", &[
        tell(Input, "This is the explorer itself, and its keys work. Its second line is the result. Press v for what is worth a look, \
            and Enter to go there.")
            .showing(View::Explorer),
        tell(Input, "It runs two rules side by side. Press d to go to where they first differ. Outside the tour, the arrows step \
            through every decision.")
            .showing(View::Explorer),
        tell(At("phi:%10"), "The cursor is on %10. Press w to ask why it is in its bank. The answer leads back, a decision at a time, \
            and Enter goes to any of them.")
            .showing(View::Explorer),
        tell(At("accumulator:%21"), "This decision is a choice. Press f to flip it: the rest of the pass runs again, and a table says \
            what changed. To find any other command, press : and type a few letters.")
            .showing(View::Explorer),
    ]),
    lesson("From a bug report to a test", "lost-lanes", &[
        tell(Input, "A report says: \"Since LLVM 22, all lanes get the same hash.\" Save it as it is, Markdown and all, and run \
            `mirstep issue.md`. The header counts errors. Press ! to read them, and Enter to go to the decision behind one.")
            .showing(View::Explorer),
        tell(At("readfirstlane:%2"), "This decision keeps only lane 0. Press w to see what led to it: the score, and behind that a \
            divergent value. Press f to test that: with the score flipped, the right side has no error.")
            .showing(View::Explorer),
        tell(At("score:%2"), "The title of the explanation names the function in LLVM that makes this decision. It is in \
            llvm/lib/Target/AMDGPU/SIFixSGPRCopies.cpp. Here the pass only trusted its input, so the lasting fix is in instruction \
            selection.")
            .showing(View::Explorer),
        tell(At("readfirstlane:%2"), "A fix needs a test. Press S and choose the reduced lit test: mirstep removes all that the error \
            does not need, and writes the RUN and CHECK lines. After your fix, LLVM's update_mir_test_checks.py rewrites those.")
            .showing(View::Explorer),
    ]),
];
