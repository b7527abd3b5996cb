//! Flags that nobody reads keep later passes from merging or moving the instructions around them.

use super::facts::{FlagsFate, SelectedFacts};
use crate::mir::target::aarch64::reg::NZCV;
use crate::mir::target::{Opcode, Relation};
use crate::mir::{BlockId, InstId, Position, RegFlags, RegOperand};
use crate::passes::Role;
use crate::passes::record::{Crash, Editor, Step, operands};

pub fn drop_dead_flags(editor: &mut Editor, block: BlockId) -> Step {
    let mut is_live = editor
        .successors(block)
        .any(|next| editor[next].live_ins.iter().any(|&(reg, _)| reg == NZCV));
    let mut reader = None;
    let insts: Vec<_> = editor
        .insts_backwards(block)
        .filter(|&inst| !editor[inst].opcode.is_debug())
        .collect();
    for inst in insts {
        let written = editor[inst]
            .outputs()
            .find(|(_, output)| output.reg == NZCV.into());
        if let Some((index, flags)) = written {
            let opcode = editor[inst].opcode;
            let plain_opcode = editor[inst].signature().related(Relation::WITHOUT_FLAGS);
            let verdict = match plain_opcode {
                _ if is_live => FlagsFate::Live,
                Some(_) => FlagsFate::Dropped,
                None if flags.has(RegFlags::DEAD) => FlagsFate::AlreadyDead,
                None => FlagsFate::MarkedDead,
            };
            let decision = editor.open(
                Some(inst),
                SelectedFacts::Flags {
                    verdict,
                    opcode,
                    plain_opcode,
                    reader,
                },
            );
            editor.give_evidence(decision, Role::ReadsFlags, reader);
            match plain_opcode {
                _ if is_live => {}
                Some(plain) => stop_setting_flags(editor, block, inst, plain, index)?,
                None => editor.set_operand(inst, index, flags.with(RegFlags::DEAD)),
            }
            editor.close();
        }

        let is_read = |input: RegOperand| input.reg == NZCV.into() && !input.has(RegFlags::UNDEF);
        if editor[inst].inputs().any(|(_, input)| is_read(input)) {
            is_live = true;
            reader = Some(inst);
        } else if editor[inst].clobbers(NZCV) {
            is_live = false;
            reader = None;
        }
    }
    Ok(())
}

fn stop_setting_flags(
    editor: &mut Editor,
    block: BlockId,
    inst: InstId,
    plain: Opcode,
    flags_index: usize,
) -> Step {
    editor.set_opcode(inst, plain);
    editor.remove_operand(inst, flags_index);

    // In the plain form, register 31 may mean SP instead of zero, so its result can need another class.
    let result = editor.reg_operand(inst, 0)?.reg;
    editor.virtual_class(result)?;
    let class = editor
        .subtarget
        .operand_class(plain, 0)
        .ok_or(Crash::UnexpectedOperand)?;
    if !editor.constrain(result, class) {
        let fitting = editor.new_reg(class);
        let after = Position {
            block,
            before: editor.next(inst),
        };
        editor.build(
            after,
            Opcode::COPY,
            operands![RegOperand::write(result), fitting],
        );
        editor.set_reg(inst, 0, fitting);
    }
    Ok(())
}
