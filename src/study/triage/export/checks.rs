//! CHECK lines in the style of LLVM's `update_mir_test_checks.py`. What llc respells when it loads MIR is left open.

use crate::mir::target::Opcode;
use crate::mir::target::amdgpu::reg;
use crate::mir::{BlockId, DefUse, Function, InstId, Operand, RegFlags, VReg};
use crate::passes::Trace;
use rustc_hash::FxHashMap;

const REST_OF_OPERAND: &str = "{{[^,]*}}";
const BLANK_LINE: &str = "{{  $}}";

struct Writer<'a> {
    function: &'a Function,
    lists: DefUse,
    variables: FxHashMap<VReg, String>,
    /// How many variables each opcode has named.
    counts: FxHashMap<&'a str, u32>,
}

pub fn lines(trace: &Trace, prefix: &str) -> String {
    let function = &trace.function;
    let name = function.header[0]
        .lines()
        .find_map(|line| line.strip_prefix("name:"))
        .unwrap_or_default()
        .trim();
    // llc quotes a name only where YAML needs it.
    let name = if name.starts_with('\'') {
        format!("{{{{'?}}}}{}", literal(name.trim_matches('\'')))
    } else {
        literal(name)
    };
    let mut text = format!("  ; {prefix}-LABEL: name: {name}\n");
    if trace.crash().is_some() {
        return text;
    }
    let mut writer = Writer {
        function,
        lists: DefUse::of(function),
        variables: FxHashMap::default(),
        counts: FxHashMap::default(),
    };
    let mut patterns = Vec::new();
    for (place, &block) in function.layout.iter().enumerate() {
        if place > 0 {
            patterns.push(BLANK_LINE.to_owned());
        }
        writer.block(
            block,
            function.layout.get(place + 1).is_some(),
            &mut patterns,
        );
    }
    for (place, pattern) in patterns.iter().enumerate() {
        text.push_str(&format!(
            "  ; {prefix}{}: {pattern}\n",
            if place == 0 { "" } else { "-NEXT" }
        ));
    }
    text
}

fn literal(text: &str) -> String {
    text.replace("{{", "{{[{][{]}}").replace("[[", "{{\\[\\[}}")
}

impl<'a> Writer<'a> {
    fn block(&mut self, block: BlockId, has_next: bool, patterns: &mut Vec<String>) {
        let function = self.function;
        let label = if function[block].label.is_empty() {
            ""
        } else {
            "{{.*}}"
        };
        patterns.push(format!("{}{label}:", function.block_name(block)));
        let opening = patterns.len();
        let share = if function.successors(block).count() == 1 {
            ""
        } else {
            "({{0x[0-9a-f]+}})"
        };
        let successors: Vec<_> = function
            .successors(block)
            .map(|next| format!(" %{}{share}", function.block_name(next)))
            .collect();
        // llc says that a block has no successors where it would otherwise guess some.
        if !successors.is_empty() || has_next && function.falls_through(block) {
            patterns.push(format!("  successors:{}", successors.join(",")));
        }
        if !function[block].live_ins.is_empty() {
            let regs: Vec<_> = function[block]
                .live_ins
                .iter()
                .map(|(reg, lanes)| {
                    format!(
                        "${}{}",
                        reg.name(),
                        if lanes.is_empty() {
                            ""
                        } else {
                            REST_OF_OPERAND
                        }
                    )
                })
                .collect();
            patterns.push(format!("  liveins: {}", regs.join(", ")));
        }
        if patterns.len() > opening && function.insts_of(block).next().is_some() {
            patterns.push(BLANK_LINE.to_owned());
        }
        for inst in function.insts_of(block) {
            patterns.push(format!("  {}", self.instruction(inst)));
            if function[inst].closes_bundle {
                patterns.push("  }".to_owned());
            }
        }
    }

    fn instruction(&mut self, id: InstId) -> String {
        let function = self.function;
        let inst = &self.function[id];
        let opcode = function.opcode_name(id);
        if opcode.starts_with("INLINEASM") || inst.opcode.is_debug() || opcode == "CFI_INSTRUCTION"
        {
            return opcode.to_owned();
        }
        let is_result = |operand: &&Operand| {
            operand
                .as_reg()
                .is_some_and(|reg| reg.is_def() && !reg.has(RegFlags::IMPLICIT))
        };
        let (results, inputs) = inst
            .operands
            .split_at(inst.operands.iter().take_while(is_result).count());
        // A PHI may read its own result, before the variable has a value.
        let inputs: Vec<_> = inputs
            .iter()
            .map(|&operand| self.input(operand, inst.opcode))
            .collect();
        let results: Vec<_> = results
            .iter()
            .map(|&operand| self.result(operand, opcode))
            .collect();

        let results = if results.is_empty() {
            String::new()
        } else {
            results.join(", ") + " = "
        };
        let flags = match function.text(inst.flags) {
            "" => String::new(),
            flag if !flag.contains(' ') => format!("{flag} "),
            _ => "{{[-a-z ]+}} ".to_owned(),
        };
        let has_more = !inst.debug_location.is_empty() || !inst.attachments.is_empty();
        let memory = if inst.memory.is_empty() || has_more {
            ""
        } else {
            " :: ({{.*}})"
        };
        format!("{results}{flags}{opcode} {}", inputs.join(", "))
            .trim_end()
            .to_owned()
            + memory
    }

    fn result(&mut self, operand: Operand, opcode: &'a str) -> String {
        let text = self.function.operand_text(operand).replacen("def ", "", 1);
        let Some(reg) = operand.as_virtual() else {
            return text;
        };
        let pattern = self
            .variables
            .get(&reg)
            .map(|variable| format!("[[{variable}]]"))
            .unwrap_or_else(|| {
                let stem = match opcode.trim_start_matches("G_") {
                    "IMPLICIT_DEF" => "DEF",
                    stem => stem,
                };
                let count = self.counts.entry(stem).or_default();
                let gap = if stem.ends_with(|last: char| last.is_ascii_digit()) {
                    "_"
                } else {
                    ""
                };
                let variable = if *count == 0 {
                    format!("{stem}{gap}")
                } else {
                    format!("{stem}{gap}{count}")
                };
                *count += 1;
                self.variables.insert(reg, variable.clone());
                format!("[[{variable}:%[0-9]+]]")
            });
        text.replacen(&self.function.reg_name(reg), &pattern, 1)
    }

    fn input(&self, operand: Operand, opcode: Opcode) -> String {
        let function = self.function;
        let text = function.operand_text(operand);
        let takes_parts = matches!(
            opcode.name(),
            "REG_SEQUENCE" | "INSERT_SUBREG" | "SUBREG_TO_REG" | "EXTRACT_SUBREG"
        );
        match operand {
            Operand::Reg(register) => {
                let Some(reg) = register.reg.as_virtual() else {
                    let is_respelt =
                        function.subtarget.wave_size == 32 && register.reg == reg::VCC.into();
                    return if is_respelt {
                        text + "{{(_lo)?}}"
                    } else {
                        text
                    };
                };
                let pattern = self
                    .variables
                    .get(&reg)
                    .map_or("%{{[0-9]+}}".to_owned(), |variable| {
                        format!("[[{variable}]]")
                    });
                let bare = function.operand_text(register.without(RegFlags::SHOWS_TYPE).into());
                // llc decides for itself where to repeat a type or a class.
                let is_open = !function[reg].value_type.is_empty() || self.lists.def(reg).is_none();
                bare.replacen(&function.reg_name(reg), &pattern, 1)
                    + if is_open { REST_OF_OPERAND } else { "" }
            }
            Operand::Imm(_) if takes_parts => REST_OF_OPERAND.to_owned(),
            Operand::Other(_) if text.starts_with("%fixed-stack.") => {
                "%fixed-stack.{{[0-9]+}}".to_owned()
            }
            Operand::Other(_) if text.starts_with(['f', 'd', 'h', 'b']) && !text.contains('(') => {
                format!(
                    "{} {REST_OF_OPERAND}",
                    text.split(' ').next().unwrap_or_default()
                )
            }
            _ => literal(&text),
        }
    }
}
