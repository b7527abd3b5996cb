//! Writes MIR in a form that llc loads.

use super::{
    BlockId, Constraint, Function, InstId, Module, Operand, Reg, RegFlags, RegName, RegOperand,
};

pub fn print_module<'a>(
    module: &Module,
    functions: impl IntoIterator<Item = &'a Function>,
) -> String {
    written(|out| write_module(out, module, functions))
}

pub fn write_module<'a>(
    out: &mut String,
    module: &Module,
    functions: impl IntoIterator<Item = &'a Function>,
) {
    out.push_str(&module.preamble);
    for function in functions {
        function.write_document(out);
    }
}

#[inline]
fn write_number(out: &mut String, number: impl itoa::Integer) {
    out.push_str(itoa::Buffer::new().format(number));
}

fn written(write: impl FnOnce(&mut String)) -> String {
    let mut out = String::new();
    write(&mut out);
    out
}

impl Function {
    pub fn reg_name(&self, reg: impl Into<Reg>) -> String {
        written(|out| self.write_reg(out, reg.into()))
    }

    pub fn block_name(&self, block: BlockId) -> String {
        format!("bb.{}", self[block].number)
    }

    /// The line that opens a block.
    pub fn block_label(&self, block: BlockId) -> String {
        format!(
            "{}{}:",
            self.block_name(block),
            self.text(self[block].label)
        )
    }

    pub fn opcode_name(&self, inst: InstId) -> &str {
        if self[inst].is_unknown() {
            self.text(self[inst].unknown_opcode)
        } else {
            self[inst].opcode.name()
        }
    }

    pub fn constraint_name(&self, constraint: Constraint) -> &str {
        match constraint {
            Constraint::Class(class) => class.name(),
            Constraint::Bank(bank) => bank.name(),
            Constraint::Unknown(name) => self.text(name),
            Constraint::Generic | Constraint::Unstated => "_",
        }
    }

    pub fn inst_text(&self, inst: InstId) -> String {
        written(|out| self.write_inst(out, inst, &[]))
    }

    pub fn operand_text(&self, operand: Operand) -> String {
        written(|out| self.write_operand(out, operand, &[]))
    }

    pub fn body_text(&self) -> String {
        written(|out| self.write_body(out))
    }

    fn write_document(&self, out: &mut String) {
        out.extend(["---\n", &self.header[0]]);
        self.write_register_list(out);
        out.extend([&self.header[1], "body:             |\n"]);
        self.write_body(out);
        out.push_str("...\n");
    }

    fn write_register_list(&self, out: &mut String) {
        let mut heading = "registers:\n";
        for info in self.vregs.iter().filter(|info| info.is_listed) {
            let RegName::Number(number) = info.name else {
                continue;
            };
            out.extend([std::mem::take(&mut heading), "  - { id: "]);
            write_number(out, number);
            out.extend([", class: ", self.constraint_name(info.constraint)]);
            if !info.preferred.is_empty() {
                out.extend([", preferred-register: '", self.text(info.preferred), "'"]);
            }
            if !info.flags.is_empty() {
                out.extend([", flags: [ ", self.text(info.flags), " ]"]);
            }
            out.push_str(" }\n");
        }
    }

    fn write_body(&self, out: &mut String) {
        // A register with no definition has to show its class where it is read.
        let mut is_undefined = vec![true; self.vregs.len()];
        for inst in self.insts() {
            for (_, output) in self[inst].outputs() {
                if let Reg::Virtual(reg) = output.reg {
                    is_undefined[reg.index()] = false;
                }
            }
        }

        let mut gap = "";
        for &block in &self.layout {
            out.extend([
                std::mem::replace(&mut gap, "\n"),
                "  ",
                &self.block_label(block),
                "\n",
            ]);
            self.write_block_lists(out, block);
            let mut in_bundle = false;
            for inst in self.insts_of(block) {
                out.push_str(if in_bundle { "      " } else { "    " });
                self.write_inst(out, inst, &is_undefined);
                in_bundle |= self[inst].opens_bundle;
                out.push_str(if self[inst].opens_bundle {
                    " {\n"
                } else {
                    "\n"
                });
                if in_bundle && (self[inst].closes_bundle || self.next(inst).is_none()) {
                    out.push_str("    }\n");
                    in_bundle = false;
                }
            }
        }
    }

    fn write_block_lists(&self, out: &mut String, block: BlockId) {
        let block = &self[block];
        if block.successors.are_stated {
            let edges = block
                .successors
                .edges
                .iter()
                .map(|&(successor, probability)| {
                    let probability =
                        probability.map(|probability| format!("({probability:#010x})"));
                    format!(
                        " %{}{}",
                        self.block_name(successor),
                        probability.unwrap_or_default()
                    )
                });
            out.extend([
                "    successors:",
                &edges.collect::<Vec<_>>().join(","),
                "\n",
            ]);
        }
        if !block.live_ins.is_empty() {
            let regs = block
                .live_ins
                .iter()
                .map(|&(reg, lanes)| format!("${}{}", reg.name(), self.text(lanes)));
            out.extend(["    liveins: ", &regs.collect::<Vec<_>>().join(", "), "\n"]);
        }
        if block.successors.are_stated || !block.live_ins.is_empty() {
            out.push('\n');
        }
    }

    fn write_inst(&self, out: &mut String, id: InstId, is_undefined: &[bool]) {
        let inst = &self[id];
        let results = inst.operands.iter().map_while(|operand| operand.as_reg());
        let mut result_count = 0;
        for result in
            results.take_while(|operand| operand.is_def() && !operand.has(RegFlags::IMPLICIT))
        {
            out.push_str(if result_count == 0 { "" } else { ", " });
            self.write_reg_operand(out, result, true);
            result_count += 1;
        }
        out.push_str(if result_count == 0 { "" } else { " = " });
        if !inst.flags.is_empty() {
            out.extend([self.text(inst.flags), " "]);
        }
        out.push_str(self.opcode_name(id));

        let mut separator = " ";
        for &operand in &inst.operands[result_count..] {
            out.push_str(std::mem::replace(&mut separator, ", "));
            self.write_operand(out, operand, is_undefined);
        }
        for (keyword, text) in [
            ("", inst.attachments),
            ("debug-location ", inst.debug_location),
        ] {
            if !text.is_empty() {
                out.extend([
                    std::mem::replace(&mut separator, ", "),
                    keyword,
                    self.text(text),
                ]);
            }
        }
        if !inst.memory.is_empty() {
            out.extend([" :: ", self.text(inst.memory)]);
        }
    }

    fn write_operand(&self, out: &mut String, operand: Operand, is_undefined: &[bool]) {
        match operand {
            Operand::Reg(register) => {
                out.push_str(
                    match (register.has(RegFlags::IMPLICIT), register.is_def()) {
                        (true, true) => "implicit-def ",
                        (true, false) => "implicit ",
                        (false, true) => "def ",
                        (false, false) => "",
                    },
                );
                let lacks_def = operand
                    .as_virtual()
                    .is_some_and(|reg| is_undefined.get(reg.index()) == Some(&true));
                self.write_reg_operand(out, register, register.is_def() || lacks_def);
            }
            Operand::Imm(value) => write_number(out, value),
            Operand::Block(block) => {
                out.push_str("%bb.");
                write_number(out, self[block].number);
            }
            Operand::Part(part) => out.extend(["%subreg.", part.name()]),
            Operand::RegMask(text) | Operand::Other(text) => out.push_str(self.text(text)),
        }
    }

    fn write_reg_operand(&self, out: &mut String, operand: RegOperand, shows_class: bool) {
        if !operand
            .without(RegFlags::DEF | RegFlags::IMPLICIT)
            .flags
            .is_empty()
        {
            for (word, flag) in RegFlags::WORDS {
                if operand.has(flag) {
                    out.extend([word, " "]);
                }
            }
        }
        self.write_reg(out, operand.reg);
        if let Some(part) = operand.part {
            out.extend([".", part.name()]);
        }
        let info = operand.reg.as_virtual().map(|reg| &self[reg]);
        if let Some(info) =
            info.filter(|info| shows_class && info.constraint != Constraint::Unstated)
        {
            out.extend([":", self.constraint_name(info.constraint)]);
        }
        if let Some(tie) = operand.tied_to {
            out.push_str(&format!("(tied-def {})", tie.index()));
        } else if let Some(info) = info.filter(|info| !info.value_type.is_empty())
            && (shows_class || operand.has(RegFlags::SHOWS_TYPE))
        {
            out.extend(["(", self.text(info.value_type), ")"]);
        }
    }

    #[inline]
    fn write_reg(&self, out: &mut String, reg: Reg) {
        match reg {
            Reg::Physical(reg) => out.extend(["$", reg.name()]),
            Reg::Virtual(reg) => {
                out.push('%');
                match self[reg].name {
                    RegName::Number(number) => write_number(out, number),
                    RegName::Word(word) => out.push_str(self.text(word)),
                }
            }
        }
    }
}
