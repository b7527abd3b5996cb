//! Finishes a compile, and measures the assembly.

use super::{Failure, Flags, Llc};
use crate::mir::target::Arch;
use std::collections::BTreeMap;

pub const VGPR_FORM_FLAG: &str = "-amdgpu-mfma-vgpr-form";

/// The counts cover every loop of the function, and each instruction counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Measures {
    pub loop_instructions: u32,
    /// Moves to, from or between AGPRs. On AArch64, moves between a GPR and an FPR.
    pub bank_moves: u32,
    pub scratch_accesses: u32,
    /// llc states these only for AMDGPU, and occupancy only for a kernel.
    pub vgprs: Option<u32>,
    pub agprs: Option<u32>,
    pub occupancy: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assembly {
    pub measures: Measures,
    /// The labels and instructions of the innermost loop with the most MFMAs, or else the deepest and longest.
    pub hot_loop: Vec<String>,
}

impl Llc {
    /// Compiles MIR that a pass has been through to assembly.
    pub fn finish_after(
        &self,
        pass: &str,
        arch: Arch,
        flags: &Flags,
        mir: &str,
    ) -> Result<String, Failure> {
        let start = format!("-start-after={pass}");
        let selector = if arch == Arch::AArch64 {
            &["-global-isel"][..]
        } else {
            &[]
        };
        self.run(
            &flags.with(&[&["-x", "mir", &start, "-o", "-"], selector].concat()),
            mir.as_bytes(),
        )
    }

    /// Compiles LLVM IR to assembly with every MFMA selected in its VGPR form.
    pub fn compile_in_vgpr_form(&self, flags: &Flags, ir: &[u8]) -> Result<String, Failure> {
        self.run(&flags.with(&[VGPR_FORM_FLAG, "-o", "-"]), ir)
    }
}

/// A basic block, with what llc's comments say of the loop that it is in.
#[derive(Default)]
struct Block<'a> {
    label: &'a str,
    /// The header's label without its prefix, such as `BB0_1`.
    header: Option<&'a str>,
    depth: u32,
    is_inner_header: bool,
    /// With their comments, which say what is a spill.
    instructions: Vec<&'a str>,
}

impl Assembly {
    /// `None` if the text has no such function.
    pub fn of_function(text: &str, name: &str) -> Option<Assembly> {
        let mut functions = text.split("-- Begin function ").skip(1);
        let body = functions.find(|body| body.lines().next() == Some(name))?;
        let blocks = blocks(body);
        let in_loops = || {
            blocks
                .iter()
                .filter(|block| block.header.is_some())
                .flat_map(|block| &block.instructions)
        };
        let count = |is_counted: fn(&str) -> bool| {
            in_loops().filter(|line| is_counted(line)).count() as u32
        };
        let stated = |key: &str| {
            body.lines()
                .find_map(|line| line.strip_prefix(key)?.trim().parse().ok())
        };
        let measures = Measures {
            loop_instructions: count(|_| true),
            bank_moves: count(is_bank_move),
            scratch_accesses: count(|line| {
                line.starts_with("scratch_")
                    || line.contains("Folded Spill")
                    || line.contains("Folded Reload")
            }),
            vgprs: stated("; NumVgprs:"),
            agprs: stated("; NumAgprs:"),
            occupancy: stated("; Occupancy:"),
        };
        Some(Assembly {
            measures,
            hot_loop: hot_loop(&blocks),
        })
    }
}

fn blocks(body: &str) -> Vec<Block<'_>> {
    let mut blocks = vec![Block::default()];
    for line in body.lines() {
        let label = line
            .split_once(':')
            .map(|(label, _)| label.trim_start_matches([';', '/', ' ']));
        if let Some(label) = label.filter(|label| {
            [".LBB", "LBB", "%bb."]
                .iter()
                .any(|start| label.starts_with(start))
        }) {
            blocks.push(Block {
                label,
                ..Block::default()
            });
        }
        let Some(block) = blocks.last_mut() else {
            continue;
        };
        if let Some(instruction) = line
            .strip_prefix('\t')
            .filter(|rest| rest.starts_with(|first: char| first.is_ascii_lowercase()))
        {
            block.instructions.push(instruction);
        } else if let Some((remark, depth)) = line.rsplit_once(" Depth=") {
            block.header = match remark.split_once("in Loop: Header=") {
                Some((_, header)) => Some(header),
                None if remark.ends_with("Loop Header:") => {
                    Some(block.label.trim_start_matches(['.', 'L']))
                }
                None => continue,
            };
            block.is_inner_header = remark.contains("Inner Loop Header");
            block.depth = depth.trim().parse().unwrap_or(1);
        }
    }
    blocks
}

fn is_bank_move(line: &str) -> bool {
    let mut words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    match words.next() {
        Some("fmov" | "mov" | "umov" | "smov" | "dup") => {
            let is_gpr = |operand: &str| operand.starts_with(['w', 'x']) || operand == "sp";
            let kinds: Vec<_> = words
                .take(2)
                .filter(|operand| !operand.starts_with('#'))
                .map(is_gpr)
                .collect();
            kinds.contains(&true) && kinds.contains(&false)
        }
        mnemonic => mnemonic.is_some_and(|mnemonic| mnemonic.starts_with("v_accvgpr_")),
    }
}

fn hot_loop(blocks: &[Block]) -> Vec<String> {
    let mut loops: BTreeMap<_, Vec<&Block>> = BTreeMap::new();
    blocks
        .iter()
        .filter(|block| block.header.is_some())
        .for_each(|block| loops.entry(block.header).or_default().push(block));
    let heat = |blocks: &Vec<&Block>| {
        let instructions = || blocks.iter().flat_map(|block| &block.instructions);
        let is_matrix = |line: &str| {
            ["v_mfma", "v_smfmac", "v_wmma"]
                .iter()
                .any(|start| line.starts_with(start))
        };
        (
            instructions().filter(|line| is_matrix(line)).count(),
            blocks[0].depth,
            instructions().count(),
        )
    };
    let hottest = loops
        .into_values()
        .filter(|blocks| blocks.iter().any(|block| block.is_inner_header))
        .max_by_key(heat);
    let lines = |block: &Block| -> Vec<String> {
        let indented = block.instructions.iter().map(|line| {
            format!(
                "  {}",
                line.split_whitespace().collect::<Vec<_>>().join(" ")
            )
        });
        std::iter::once(format!("{}:", block.label))
            .chain(indented)
            .collect()
    };
    hottest.into_iter().flatten().flat_map(lines).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO_FUNCTIONS: &str = "\t.globl\tnested ; -- Begin function nested
; %bb.0:
\tv_accvgpr_write_b32 a0, 0
.LBB0_1: ; %outer
    ; =>This Loop Header: Depth=1
    ;     Child Loop BB0_2 Depth 2
\tscratch_load_dword v0, off, off ; 4-byte Folded Reload
.LBB0_2: ;   Parent Loop BB0_1 Depth=1
    ; =>  This Inner Loop Header: Depth=2
\t.loc\t1 2 3
\tv_accvgpr_read_b32 v1, a0
; %bb.3: ;   in Loop: Header=BB0_2 Depth=2
\ts_cbranch_scc1 .LBB0_2
; %bb.4: ;   in Loop: Header=BB0_1 Depth=1
\ts_cbranch_scc1 .LBB0_1
; %bb.5:
\ts_endpgm
; NumVgprs: 2
; NumAgprs: 1
; Occupancy: 8
\t.globl\tnested2 // -- Begin function nested2
.LBB1_1: // =>This Inner Loop Header: Depth=1
\tfmov\tw8, s0
\tfmov\ts1, #1.0
\tmov\tx0, x1
";

    #[test]
    fn only_the_loops_of_the_named_function_count() {
        let Assembly { measures, hot_loop } =
            Assembly::of_function(TWO_FUNCTIONS, "nested").unwrap();
        let (vgprs, agprs, occupancy) = (Some(2), Some(1), Some(8));
        assert_eq!(
            measures,
            Measures {
                loop_instructions: 4,
                bank_moves: 1,
                scratch_accesses: 1,
                vgprs,
                agprs,
                occupancy
            }
        );
        assert_eq!(
            hot_loop,
            [
                ".LBB0_2:",
                "  v_accvgpr_read_b32 v1, a0",
                "%bb.3:",
                "  s_cbranch_scc1 .LBB0_2"
            ]
        );
        assert_eq!(Assembly::of_function(TWO_FUNCTIONS, "nest"), None);
    }

    #[test]
    fn on_aarch64_a_move_counts_if_it_joins_a_gpr_and_an_fpr() {
        let measures = Assembly::of_function(TWO_FUNCTIONS, "nested2")
            .unwrap()
            .measures;
        assert_eq!(
            measures,
            Measures {
                loop_instructions: 3,
                bank_moves: 1,
                ..Measures::default()
            }
        );
    }
}
