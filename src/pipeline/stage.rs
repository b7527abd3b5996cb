//! A function after one pass. A few facts of each instruction are kept, and the rest is parsed again when it is asked for.

use super::assembly::Cost;
use super::{Dump, Location};
use crate::input::{DUMP_START, respelt};
use crate::measure::{BankMoves, Loops};
use crate::mir::target::{Opcode, Trait, amdgpu::op};
use crate::mir::{BlockId, Function, Inst, InstId, Operand, parse_dump};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, OnceLock};

pub struct Stage {
    /// The pass that left it.
    pub pass: String,
    /// One for each instruction, by its `InstId`. Debug values and the headers of bundles are no instructions.
    pub steps: Vec<Step>,
    /// False if the pass only renumbered, or changed flags such as `killed`.
    pub changes_code: bool,
    dump: Dump,
    model: Arc<Function>,
    function: OnceLock<Arc<Function>>,
}

#[derive(Clone)]
pub struct Step {
    /// What it was at the stage before. Several may have the same one.
    pub parent: Option<InstId>,
    pub opcode: Opcode,
    /// The header of the innermost loop around it.
    pub in_loop: Option<BlockId>,
    /// What it adds to the bank moves in loops.
    pub bank_moves: u8,
    /// Whether its classes or registers leave no way to stay in one bank.
    pub must_cross: bool,
    pub is_spill: bool,
    pub is_scratch_access: bool,
    /// Whether it ends a trip of a waterfall loop, or takes the lanes of that trip out of EXEC.
    pub closes_waterfall: bool,
    pub location: Option<Arc<Location>>,
}

impl Step {
    pub fn is_readfirstlane(&self) -> bool {
        self.opcode == op::V_READFIRSTLANE_B32
    }
}

impl Stage {
    /// The function is given too, for matching with its neighbours.
    pub(super) fn read(dump: &Dump, model: &Arc<Function>) -> std::io::Result<(Stage, Function)> {
        let (function, body) = parse(&dump.text()?, model);
        let stage = Stage {
            pass: dump.pass.clone(),
            steps: steps_of(&function, &body),
            changes_code: true,
            dump: dump.clone(),
            model: model.clone(),
            function: OnceLock::new(),
        };
        Ok((stage, function))
    }

    /// It is kept from then on.
    pub fn function(&self) -> &Arc<Function> {
        self.function.get_or_init(|| Arc::new(self.parsed()))
    }

    /// For one look. It is parsed again unless it has been kept.
    pub fn look(&self) -> Arc<Function> {
        match self.function.get() {
            Some(kept) => kept.clone(),
            None => Arc::new(self.parsed()),
        }
    }

    /// The dump has been read once, so it is taken to be there still.
    pub fn parsed(&self) -> Function {
        let (mut function, body) = parse(&self.dump.text().unwrap_or_default(), &self.model);
        // A dump names metadata that it does not show. Its comment says the same.
        for (place, step) in self.steps.iter().enumerate().take(function.inst_capacity()) {
            let inst = InstId::at(place);
            if let (Some(_), Some(comment)) = (&step.location, comment_of(&function[inst], &body)) {
                function[inst].debug_location = function.keep(comment);
            }
        }
        function
    }

    /// In loops. Before its expansion, a spill of any width is one scratch access.
    pub fn count(&self, cost: Cost) -> u32 {
        let in_loops = self.steps.iter().filter(|step| step.in_loop.is_some());
        match cost {
            Cost::BankMove => self
                .steps
                .iter()
                .map(|step| u32::from(step.bank_moves))
                .sum(),
            Cost::Scratch => in_loops.filter(|step| step.is_scratch_access).count() as u32,
            Cost::Readfirstlane => in_loops.filter(|step| step.is_readfirstlane()).count() as u32,
            Cost::Waterfall => self.waterfall_loops().len() as u32,
        }
    }

    pub fn waterfall_loops(&self) -> FxHashSet<BlockId> {
        let closers = self.steps.iter().filter(|step| step.closes_waterfall);
        closers.filter_map(|step| step.in_loop).collect()
    }

    /// Whether the pass chooses physical registers or their banks.
    pub fn allocates(&self) -> bool {
        let name = plain(&self.pass);
        let signs = ["greedy", "virtregrewriter", "regalloc", "rewriteagprcopy"];
        signs.iter().any(|sign| name.contains(sign))
    }

    /// Whether the pass puts the physical registers in place of the virtual ones.
    pub fn rewrites_registers(&self) -> bool {
        plain(&self.pass).contains("virtregrewriter")
    }

    /// The pass that is answerable. The rewriter only shows what the allocator chose.
    pub fn author(&self) -> &str {
        if self.rewrites_registers() {
            "greedy"
        } else {
            &self.pass
        }
    }
}

impl Dump {
    /// Whether it is from this pass, under the name that either pass manager gives it.
    pub fn is_from(&self, pass: &str) -> bool {
        plain(&self.pass).starts_with(&plain(pass))
    }
}

fn plain(pass: &str) -> String {
    pass.replace('-', "").to_lowercase()
}

/// The function, and the text that its instructions' offsets point into.
fn parse(dump: &str, model: &Function) -> (Function, String) {
    let mut body = String::with_capacity(dump.len());
    for line in dump.lines().map(without_slot_index) {
        let is_code = if body.is_empty() {
            line.starts_with("bb.")
        } else {
            !line.starts_with('}') && !is_annotation(line)
        };
        if !is_code {
            continue;
        }
        if line.starts_with("INLINEASM") || line.contains("<regmask") {
            body += &respelt(line, model.subtarget.arch, model.llvm());
        } else {
            body += line;
        }
        body.push('\n');
    }
    let is_compilers = dump
        .lines()
        .next()
        .is_some_and(|top| top.contains(DUMP_START));
    (parse_dump(model, &body, is_compilers), body)
}

fn is_annotation(line: &str) -> bool {
    let is_bundle = || line.starts_with("BUNDLE") || line.contains(" BUNDLE ");
    line.starts_with("DBG_") || (line.contains('{') && is_bundle())
}

/// Around register allocation, each line starts with a number such as `48B`.
fn without_slot_index(line: &str) -> &str {
    let rest = line.trim_start_matches(|next: char| next.is_ascii_digit());
    match rest.strip_prefix('B') {
        Some(code) if rest.len() < line.len() => code.trim_ascii(),
        _ => line.trim_ascii(),
    }
}

fn comment_of<'a>(inst: &Inst, body: &'a str) -> Option<&'a str> {
    let line = body[inst.source_offset as usize..].lines().next()?;
    Some(line.rsplit_once("; ")?.1)
}

fn steps_of(function: &Function, body: &str) -> Vec<Step> {
    let loops = Loops::of(function);
    let moves = BankMoves::of(function, &loops);
    let mut locations: FxHashMap<&str, Option<Arc<Location>>> = FxHashMap::default();
    let mut steps = Vec::with_capacity(function.inst_capacity());
    for id in (0..function.inst_capacity()).map(InstId::at) {
        let inst = &function[id];
        let location = comment_of(inst, body).and_then(|comment| {
            let read = || Location::of_comment(comment).map(Arc::new);
            locations.entry(comment).or_insert_with(read).clone()
        });
        let is_waterfall_end = |inst: InstId| function[inst].opcode == op::SI_WATERFALL_LOOP;
        let block = function.block_of(id);
        steps.push(Step {
            parent: None,
            opcode: inst.opcode,
            in_loop: block.and_then(|block| loops.around(block).next()),
            bank_moves: moves.at(id).try_into().unwrap_or(u8::MAX),
            must_cross: BankMoves::forced(function, id) > 0,
            is_spill: is_spill(function, id),
            is_scratch_access: is_scratch_access(function, id),
            closes_waterfall: is_waterfall_end(id)
                || function.next(id).is_some_and(is_waterfall_end),
            location,
        });
    }
    steps
}

pub(super) fn is_spill(function: &Function, inst: InstId) -> bool {
    function.opcode_name(inst).starts_with("SI_SPILL_")
        || function.text(function[inst].memory).contains(" %stack.")
}

/// An SGPR is spilled to a lane of a VGPR, and some VGPRs to AGPRs.
fn is_scratch_access(function: &Function, id: InstId) -> bool {
    let inst = &function[id];
    let name = function.opcode_name(id);
    let memory = function.text(inst.memory);
    let is_private = memory.contains("addrspace 5") || memory.contains(" %stack.");
    let is_access = inst.is(Trait::LOAD) || inst.is(Trait::STORE);
    name.starts_with("SCRATCH_") || (is_private && is_access && !name.starts_with("SI_SPILL_S"))
}

pub(super) fn is_frame_index(function: &Function, operand: Operand) -> bool {
    matches!(operand, Operand::Other(text) if function.text(text).starts_with("%stack."))
}
