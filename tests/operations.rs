//! Every integer and float operation of the IR, in every scalar and packed type, run by mirstep as llc
//! compiles it and by lli. The IR is generated here, so lli runs nothing from outside.

#![cfg(test)]
#![cfg(feature = "llc-tests")]

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::path::Path;
use std::process::Command;

const LANES: usize = 32;
/// Room for any one value.
const SLOT: usize = 16;

#[derive(Clone, Copy)]
struct Type {
    element: &'static str,
    bits: usize,
    count: usize,
}

impl std::fmt::Display for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.count {
            1 => write!(out, "{}", self.element),
            count => write!(out, "<{count} x {}>", self.element),
        }
    }
}

impl Type {
    fn is_integer(self) -> bool {
        self.element.starts_with('i')
    }

    fn splat(self, number: &str) -> String {
        match self.count {
            1 => number.to_owned(),
            _ => format!("splat ({} {number})", self.element),
        }
    }
}

fn types() -> Vec<Type> {
    let elements = [
        ("i8", 8),
        ("i16", 16),
        ("i32", 32),
        ("i64", 64),
        ("half", 16),
        ("bfloat", 16),
        ("float", 32),
        ("double", 64),
    ];
    let mut all = Vec::new();
    for count in [1, 2] {
        all.extend(elements.map(|(element, bits)| Type {
            element,
            bits,
            count,
        }));
    }
    all
}

/// The right side of an instruction on the values that `prelude` defines, and the type of its result.
fn operations(ty: Type) -> Vec<(String, Type)> {
    let call = |name: &str, arguments: &[&str]| {
        let arguments: Vec<_> = arguments
            .iter()
            .map(|name| format!("{ty} %{name}"))
            .collect();
        format!("call {ty} @llvm.{name}({})", arguments.join(", "))
    };
    let mut own = Vec::new();
    let mut each =
        |names: &str, text: &dyn Fn(&str) -> String| own.extend(names.split(' ').map(text));
    if ty.is_integer() {
        each("add sub mul and or xor", &|name| {
            format!("{name} {ty} %a, %b")
        });
        each("shl lshr ashr", &|name| format!("{name} {ty} %a, %amount"));
        each("udiv urem sdiv srem", &|name| {
            format!("{name} {ty} %a, %divisor")
        });
        each(
            "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat",
            &|name| call(name, &["a", "b"]),
        );
        each("fshl fshr", &|name| call(name, &["a", "b", "c"]));
        each("ctpop bitreverse", &|name| call(name, &["a"]));
        each("abs ctlz cttz", &|name| {
            format!("call {ty} @llvm.{name}({ty} %a, i1 false)")
        });
        if ty.bits > 8 {
            each("bswap", &|name| call(name, &["a"]));
        }
    } else {
        each("fadd fsub fmul fdiv", &|name| format!("{name} {ty} %a, %b"));
        each("minimum maximum copysign", &|name| call(name, &["a", "b"]));
        each("minnum maxnum", &|name| call(name, &["a", "nonzero"]));
        each("fabs floor ceil trunc rint round", &|name| {
            call(name, &["a"])
        });
        each("sqrt", &|name| call(name, &["size"]));
        each("fneg", &|name| format!("{name} {ty} %a"));
        // The host rounds a narrow multiply-add twice.
        if ty.bits > 16 {
            each("fma", &|name| call(name, &["a", "b", "c"]));
        }
    }
    let mut all: Vec<_> = own.into_iter().map(|text| (text, ty)).collect();

    let (compare, predicates) = if ty.is_integer() {
        ("icmp", "eq ne ult ule ugt uge slt sle sgt sge")
    } else {
        (
            "fcmp",
            "oeq one olt ole ogt oge ord uno ueq une ult ule ugt uge",
        )
    };
    let truth = Type {
        element: "i1",
        bits: 1,
        ..ty
    };
    all.extend(
        predicates
            .split(' ')
            .map(|name| (format!("{compare} {name} {ty} %a, %b"), truth)),
    );
    for to in types().into_iter().filter(|to| to.count == ty.count) {
        all.extend(conversions(ty, to).into_iter().map(|text| (text, to)));
    }
    all
}

fn conversions(from: Type, to: Type) -> Vec<String> {
    let cast = |name: &str| format!("{name} {from} %a to {to}");
    let saturating = |name: &str| format!("call {to} @llvm.{name}.sat({from} %a)");
    // LLVM goes through a single on the way to 16 bits, on one target or the other.
    let rounds_twice =
        to.bits == 16 && !to.is_integer() && from.bits > if from.is_integer() { 16 } else { 32 };
    match (from.is_integer(), to.is_integer()) {
        _ if rounds_twice => Vec::new(),
        // LLVM 22 has no generic MIR for a bfloat. That type's own arithmetic is rounded in this way.
        _ if to.element == "bfloat" => Vec::new(),
        (true, false) => vec![cast("sitofp"), cast("uitofp")],
        (false, true) => vec![saturating("fptosi"), saturating("fptoui")],
        _ if from.bits == to.bits => Vec::new(),
        (true, true) if from.bits < to.bits => vec![cast("sext"), cast("zext")],
        (true, true) => vec![cast("trunc")],
        (false, false) if from.bits < to.bits => vec![cast("fpext")],
        (false, false) => vec![cast("fptrunc")],
    }
}

/// Loads the inputs, and makes of them operands for which each operation has one result.
fn prelude(ty: Type) -> String {
    let mut text = String::new();
    for (index, name) in ["a", "b", "c"].into_iter().enumerate() {
        text += &format!(
            "  %{name}.at = getelementptr [3 x [{SLOT} x i8]], ptr addrspace(1) %in, i32 %lane, i32 {index}
  %{name} = load {ty}, ptr addrspace(1) %{name}.at\n"
        );
    }
    if ty.is_integer() {
        let [last_bit, one] = [&(ty.bits - 1).to_string(), "1"].map(|number| ty.splat(number));
        text + &format!(
            "  %amount = and {ty} %b, {last_bit}
  %half = lshr {ty} %b, {one}
  %divisor = or {ty} %half, {one}\n"
        )
    } else {
        let truth = Type {
            element: "i1",
            ..ty
        };
        let one = ty.splat("1.0");
        text + &format!(
            "  %is.zero = fcmp oeq {ty} %b, zeroinitializer
  %nonzero = select {truth} %is.zero, {ty} {one}, {ty} %b
  %size = call {ty} @llvm.fabs({ty} %a)\n"
        )
    }
}

/// Computes every operation for `%lane`, and stores each in that lane's slot of its own row.
fn body(ty: Type) -> String {
    let mut text = prelude(ty);
    for (row, (operation, result)) in operations(ty).into_iter().enumerate() {
        text += &format!(
            "  %r{row} = {operation}
  %at{row} = getelementptr [{LANES} x [{SLOT} x i8]], ptr addrspace(1) %out, i32 {row}, i32 %lane\n"
        );
        text += &match result.bits {
            1 => format!(
                "  %s{row} = select {result} %r{row}, {ty} %c, {ty} %a
  store {ty} %s{row}, ptr addrspace(1) %at{row}\n"
            ),
            _ => format!("  store {result} %r{row}, ptr addrspace(1) %at{row}\n"),
        };
    }
    text
}

/// Goes through the lanes one by one. On the GPU all values are then uniform, and the SALU computes them.
fn in_a_loop(ty: Type) -> String {
    format!(
        "entry:
  br label %loop
loop:
  %lane = phi i32 [ 0, %entry ], [ %next, %loop ]
{}  %next = add i32 %lane, 1
  %done = icmp eq i32 %next, {LANES}
  br i1 %done, label %exit, label %loop
exit:\n",
        body(ty)
    )
}

const PARAMETERS: &str = "ptr addrspace(1) noalias %out, ptr addrspace(1) noalias readonly %in";

fn kernel(ty: Type, is_uniform: bool) -> String {
    let (threads, code) = if is_uniform {
        (2, in_a_loop(ty))
    } else {
        (
            LANES,
            format!(
                "  %lane = call i32 @llvm.amdgcn.workitem.id.x()\n{}",
                body(ty)
            ),
        )
    };
    format!(
        "target triple = \"amdgcn-amd-amdhsa\"
define amdgpu_kernel void @k({PARAMETERS}) \"amdgpu-flat-work-group-size\"=\"1,{threads}\" {{\n{code}  ret void\n}}\n"
    )
}

fn random_element(ty: Type, random: &mut TestRng) -> u64 {
    let bits = random.next_u64();
    let sign = 1 << (ty.bits - 1);
    let fraction_bits = match ty.element {
        "half" => 10,
        "bfloat" => 7,
        "float" => 23,
        "double" => 52,
        _ => {
            return [bits, bits, bits % 40, 0, u64::MAX, sign, sign - 1]
                [random.next_u32() as usize % 7];
        }
    };
    let infinity = (sign - 1) >> fraction_bits << fraction_bits;
    let one = infinity >> 1 & infinity;
    let fraction = bits & ((1 << fraction_bits) - 1);
    let size = match random.next_u32() % 12 {
        0 => 0,
        1 => infinity,
        2 => fraction,
        3..=5 => bits % infinity,
        _ => one + (((bits >> 56) % 12) << fraction_bits) - (3 << fraction_bits) + fraction,
    };
    size | bits & sign
}

fn inputs(ty: Type, seed: u8) -> Vec<u8> {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let mut bytes = Vec::new();
    for _ in 0..3 * LANES {
        for _ in 0..ty.count {
            bytes.extend(&random_element(ty, &mut random).to_le_bytes()[..ty.bits / 8]);
        }
        bytes.resize(bytes.len().next_multiple_of(SLOT), 0);
    }
    bytes
}

fn stdout_of(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

/// LLVM calls this, and the host's libraries may lack it.
const ROUND_TO_BFLOAT: &str = "define bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %biased = add i32 %bits, 32767
  %rounded = add i32 %biased, %odd
  %nan = fcmp uno float %x, %x
  %chosen = select i1 %nan, i32 -1, i32 %rounded
  %top = lshr i32 %chosen, 16
  %short = trunc i32 %top to i16
  %result = bitcast i16 %short to bfloat
  ret bfloat %result
}";

fn by_lli(ty: Type, inputs: &[u8], size: usize, folder: &Path) -> Vec<u8> {
    let escaped: String = inputs.iter().map(|byte| format!("\\{byte:02x}")).collect();
    let module = format!(
        "@in = addrspace(1) global [{} x i8] c\"{escaped}\", align {SLOT}
@out = addrspace(1) global [{size} x i8] zeroinitializer, align {SLOT}
{ROUND_TO_BFLOAT}
declare i64 @write(i32, ptr addrspace(1), i64)
define void @all({PARAMETERS}) {{\n{}  ret void\n}}
define i32 @main() {{
  call void @all(ptr addrspace(1) @out, ptr addrspace(1) @in)
  call i64 @write(i32 1, ptr addrspace(1) @out, i64 {size})
  ret i32 0
}}\n",
        inputs.len(),
        in_a_loop(ty)
    );
    std::fs::write(folder.join("host.ll"), module).unwrap();
    // These instructions of the host flush a denormal bfloat.
    let keeps_denormals = "-mattr=-avx512bf16,-avxneconvert";
    stdout_of(
        Command::new("lli-22")
            .arg(keeps_denormals)
            .arg(folder.join("host.ll")),
    )
}

fn by_mirstep(cpu: &str, stage: &str, folder: &Path) -> Vec<Option<u32>> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mirstep"));
    command.current_dir(folder);
    command.args([
        "exec",
        "gpu.ll",
        "--llvm=22",
        "--json",
        "--arg=@out.bin",
        "--arg=@in.bin",
    ]);
    let stdout = stdout_of(command.args(["--mcpu", cpu, "--stage", stage]));
    let records = serde_json::Deserializer::from_slice(&stdout).into_iter::<serde_json::Value>();
    let buffer = records
        .map(Result::unwrap)
        .find(|record| record["kind"] == "buffer");
    serde_json::from_value(buffer.unwrap()["words"].take()).unwrap()
}

/// Says what is wrong with each operation's row. A NaN's bits are opaque, so some words may be unknown.
fn faults(ty: Type, expected: &[u8], actual: &[Option<u32>]) -> Vec<String> {
    let (expected, _) = expected.as_chunks::<4>();
    let rows = expected
        .chunks(LANES * SLOT / 4)
        .zip(actual.chunks(LANES * SLOT / 4));
    let mut faults = Vec::new();
    for ((operation, _), (expected, actual)) in operations(ty).into_iter().zip(rows) {
        // These start from the 64-bit estimates, which are opaque.
        let is_estimated =
            ty.element == "double" && (operation.contains("fdiv") || operation.contains("sqrt"));
        let unknown = actual
            .chunks(SLOT / 4)
            .filter(|slot| slot.contains(&None))
            .count();
        let is_wrong =
            |&at: &usize| actual[at].is_some_and(|word| word.to_le_bytes() != expected[at]);
        if let Some(at) = (0..actual.len()).find(is_wrong) {
            let (lane, expected) = (at * 4 / SLOT, u32::from_le_bytes(expected[at]));
            faults.push(format!(
                "{operation}: lane {lane} has {:x?}, not {expected:x}",
                actual[at]
            ));
        } else if unknown > 3 * LANES / 4 && !is_estimated {
            faults.push(format!("{operation}: {unknown} lanes are not known"));
        }
    }
    faults
}

/// `MIRSTEP_SEED` gives other inputs, and other pairings of a type with a CPU and a stage.
#[test]
fn every_operation_after_llc_agrees_with_lli() {
    const CPUS: [&str; 5] = ["gfx803", "gfx942", "gfx950", "gfx1100", "gfx1201"];
    let seed: u8 = std::env::var("MIRSTEP_SEED").map_or(0, |seed| seed.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut all = Vec::new();
    for (number, ty) in types().into_iter().enumerate() {
        let size = operations(ty).len() * LANES * SLOT;
        let inputs = inputs(ty, seed);
        let expected = by_lli(ty, &inputs, size, folder);
        assert_eq!(expected.len(), size);
        std::fs::write(folder.join("in.bin"), inputs).unwrap();
        std::fs::write(folder.join("out.bin"), vec![0; size]).unwrap();
        let first_stage = if ty.element == "bfloat" {
            "before"
        } else {
            "ir"
        };
        for (turn, is_uniform) in [false, false, false, true].into_iter().enumerate() {
            let turn = usize::from(seed) + number + turn;
            let (cpu, stage) = (
                CPUS[turn % CPUS.len()],
                [first_stage, "after", "final"][turn % 3],
            );
            std::fs::write(folder.join("gpu.ll"), kernel(ty, is_uniform)).unwrap();
            for fault in faults(ty, &expected, &by_mirstep(cpu, stage, folder)) {
                all.push(format!("{cpu}, {stage}, uniform: {is_uniform}: {fault}"));
            }
        }
    }
    assert!(all.is_empty(), "{}", all.join("\n"));
}
