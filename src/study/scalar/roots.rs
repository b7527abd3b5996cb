//! In a function of LLVM IR, goes back from a scalar operand to the values that put it in VGPRs.
//!
//! These are only guesses at where to edit. The MIR says whether the value is uniform, and a compile whether the edit works.

use crate::input::ir_body::{Statement, names_in};
use rustc_hash::{FxHashMap, FxHashSet};

/// The SALU can do these, so they are in VGPRs only if an operand is.
const SCALAR_OPCODES: [&str; 28] = [
    "add",
    "sub",
    "mul",
    "shl",
    "lshr",
    "ashr",
    "and",
    "or",
    "xor",
    "udiv",
    "sdiv",
    "urem",
    "srem",
    "zext",
    "sext",
    "trunc",
    "icmp",
    "select",
    "phi",
    "freeze",
    "getelementptr",
    "ptrtoint",
    "inttoptr",
    "addrspacecast",
    "bitcast",
    "insertelement",
    "extractelement",
    "shufflevector",
];
const SCALAR_INTRINSICS: [&str; 7] = [
    "llvm.amdgcn.make.buffer.rsrc",
    "llvm.smin",
    "llvm.smax",
    "llvm.umin",
    "llvm.umax",
    "llvm.abs",
    "llvm.ptrmask",
];
/// In the name of an intrinsic whose result is in SGPRs, whatever it is given.
const IN_SGPRS: [&str; 7] = [
    ".workgroup.id.",
    ".readfirstlane",
    ".readlane",
    ".ballot",
    ".wavefrontsize",
    "arg.ptr",
    ".dispatch.ptr",
];

/// What is known of where a value is.
#[derive(Clone, Copy, Default)]
struct Lanes {
    is_in_vgprs: bool,
    /// Whether LLVM takes it for divergent.
    follows_id: bool,
    /// Roughly, the bits that differ within a wave. Carries are ignored.
    varying: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It is wherever its operands are.
    Carries,
    Scalar,
    LaneId,
    /// A work-item id divided by a multiple of the wave size, or the id in y or z.
    Quotient,
    VectorLoad,
    /// Anything else that only the VALU does.
    Vector,
}

pub struct Body<'a> {
    pub statements: Vec<Statement<'a>>,
    facts: Vec<(Role, Lanes)>,
    places: FxHashMap<&'a str, usize>,
}

impl<'a> Body<'a> {
    pub fn of(
        text: &'a str,
        wave_size: u32,
        is_vector_load: &dyn Fn(&Statement<'a>) -> bool,
    ) -> Body<'a> {
        let mut body = Body {
            statements: Vec::new(),
            facts: Vec::new(),
            places: FxHashMap::default(),
        };
        for statement in text.lines().skip(1).map(Statement::of) {
            let fact = body.fact(&statement, wave_size.into(), is_vector_load);
            if let Some(result) = statement.result {
                body.places.insert(result, body.statements.len());
            }
            body.statements.push(statement);
            body.facts.push(fact);
        }
        body
    }

    fn inputs(&self, statement: &Statement) -> Vec<usize> {
        let places = statement
            .operands()
            .filter_map(|name| self.places.get(name));
        places.copied().collect()
    }

    fn fact(
        &self,
        statement: &Statement<'a>,
        wave_size: u64,
        is_vector_load: &dyn Fn(&Statement<'a>) -> bool,
    ) -> (Role, Lanes) {
        let mut lanes = Lanes::default();
        for input in self.inputs(statement) {
            let (_, more) = self.facts[input];
            lanes.is_in_vgprs |= more.is_in_vgprs;
            lanes.follows_id |= more.follows_id;
            lanes.varying |= more.varying;
        }
        let callee = statement.callee().unwrap_or_default();
        let varying = varying_after(statement, lanes.varying, wave_size);
        let role = match callee {
            "llvm.amdgcn.workitem.id.x" | "llvm.amdgcn.mbcnt.lo" | "llvm.amdgcn.mbcnt.hi" => {
                Role::LaneId
            }
            "llvm.amdgcn.workitem.id.y" | "llvm.amdgcn.workitem.id.z" => Role::Quotient,
            _ if IN_SGPRS.iter().any(|part| callee.contains(part)) => Role::Scalar,
            _ if lanes.varying != 0 && varying == 0 => Role::Quotient,
            _ if SCALAR_INTRINSICS
                .iter()
                .any(|start| callee.starts_with(start)) =>
            {
                Role::Carries
            }
            _ if SCALAR_OPCODES.contains(&statement.opcode) => Role::Carries,
            _ if statement.opcode != "load" => Role::Vector,
            _ if is_vector_load(statement) => Role::VectorLoad,
            _ => Role::Carries,
        };
        let lanes = match role {
            Role::Scalar => Lanes::default(),
            Role::Carries => Lanes { varying, ..lanes },
            Role::LaneId => Lanes {
                is_in_vgprs: true,
                follows_id: true,
                varying: wave_size - 1,
            },
            Role::Quotient => Lanes {
                is_in_vgprs: true,
                follows_id: true,
                varying: 0,
            },
            Role::VectorLoad | Role::Vector => Lanes {
                is_in_vgprs: true,
                ..lanes
            },
        };
        (role, lanes)
    }

    pub fn may_differ(&self, place: usize) -> bool {
        self.facts[place].1.varying != 0
    }

    pub fn follows_id(&self, place: usize) -> bool {
        self.facts[place].1.follows_id
    }

    /// The descriptors and scalar offsets of its buffer and image instructions.
    pub fn scalar_operands(&self) -> Vec<usize> {
        let mut names = Vec::new();
        for statement in &self.statements {
            let callee = statement.callee().unwrap_or_default();
            let is_buffer = callee.contains("buffer.") && !callee.contains(".make.");
            if !callee.starts_with("llvm.amdgcn.") || !(is_buffer || callee.contains(".image.")) {
                continue;
            }
            let arguments = statement.arguments();
            let is_descriptor = |argument: &&&str| {
                ["ptr addrspace(8)", "<4 x i32>", "<8 x i32>"]
                    .iter()
                    .any(|kind| argument.starts_with(kind))
            };
            names.extend(arguments.iter().rev().find(is_descriptor).copied());
            if is_buffer {
                let from_end = if callee.ends_with(".lds") { 2 } else { 1 };
                names.extend(arguments.iter().rev().nth(from_end).copied());
            }
        }
        let places = names
            .into_iter()
            .flat_map(names_in)
            .filter_map(|name| self.places.get(name));
        places.copied().collect()
    }

    /// `None` if a lane's own id is among them. A value that `is_sealed` is never looked into.
    pub fn roots(
        &self,
        starts: &[usize],
        passes_loads: bool,
        is_sealed: &dyn Fn(&Statement<'a>) -> bool,
    ) -> Option<Vec<usize>> {
        let mut roots = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = starts.to_vec();
        while let Some(place) = pending.pop() {
            let statement = &self.statements[place];
            let (role, lanes) = self.facts[place];
            if !seen.insert(place) {
                continue;
            }
            let is_root = match role {
                Role::Scalar => continue,
                Role::LaneId => return None,
                Role::Quotient => true,
                Role::Carries => {
                    lanes.is_in_vgprs && statement.opcode != "phi" && is_sealed(statement)
                }
                Role::VectorLoad => !(passes_loads && lanes.follows_id && lanes.varying == 0),
                Role::Vector => true,
            };
            if is_root {
                roots.push(place);
            } else {
                pending.extend(self.inputs(statement));
            }
        }
        roots.sort_unstable();
        Some(roots)
    }
}

fn varying_after(statement: &Statement, varying: u64, wave_size: u64) -> u64 {
    match (statement.opcode, statement.constant()) {
        ("lshr" | "ashr", Some(by)) => varying.wrapping_shr(by as u32),
        ("shl", Some(by)) => varying.wrapping_shl(by as u32),
        ("and", Some(mask)) => varying & mask as u64,
        ("udiv" | "sdiv", Some(by)) if !by.unsigned_abs().is_multiple_of(wave_size) => varying,
        // A divisor that is no number may be the wave size.
        ("udiv" | "sdiv", _) => 0,
        _ => varying,
    }
}
