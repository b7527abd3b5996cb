//! Makes a newer compiler's IR readable by an older one. It is tried only after a refusal.

use regex_lite::{Captures, Regex};

/// What only LLVM from some version on reads, and what older ones are given instead.
const SPELLINGS: [(u32, &str, &str); 16] = [
    (23, r" -inf\b", " 0xFFF0000000000000"),
    (23, r" \+inf\b", " 0x7FF0000000000000"),
    (23, r" \+(qnan\b|nan\(\w+\))", " 0x7FF8000000000000"),
    (23, r" -(qnan\b|nan\(\w+\))", " 0xFFF8000000000000"),
    (25, r" nofreeobj\b", ""),
    (23, r" denormal_fpenv\([^)]*\)", ""),
    (23, r#"("uniform-work-group-size") "#, r#"$1="true" "#),
    (23, r", target_mem: \w+", ""),
    (22, r" nocreateundeforpoison\b", ""),
    (22, r", target_mem\d: \w+", ""),
    (21, r" captures\(none\)", " nocapture"),
    (21, r" (captures\([^)]*\)|dead_on_return\b)", ""),
    (21, r", errnomem: \w+", ""),
    (21, r", (atomGroup|atomRank|keyInstructions): \w+", ""),
    (20, r"icmp samesign ", "icmp "),
    (20, r#"("amdgpu-agpr-alloc"="0")"#, r#"$1 "amdgpu-no-agpr""#),
];

/// Intrinsics that later versions gave other operands, or that earlier ones lack.
const INTRINSICS: [(u32, &str, &str); 6] = [
    (25, r"(@llvm\.amdgcn\.asyncmark\()i32.*\)( #|,|\n)", "$1)$2"),
    (
        25,
        r"(@llvm\.amdgcn\.wait\.asyncmark\(i16 \w+), i32 (\d+|immarg( range\([^)]*\))?)\)",
        "$1)",
    ),
    (23, r".*@llvm\.amdgcn\.(wait\.)?asyncmark\(.*\n", ""),
    (
        23,
        r"(@llvm\.amdgcn\.[\w.]*load)\.async((\.to)?\.lds)",
        "$1$2",
    ),
    (22, r".*@llvm\.lifetime\.(start|end)\.p\d\(ptr.*\n", ""),
    (
        21,
        r"(@llvm\.amdgcn\.make\.buffer\.rsrc)\.p8(\.p\d)",
        "$1$2",
    ),
];

/// Drops or renames attributes and flags. It suits the IR module of a `.mir` file too.
pub fn attributes_for(ir: &str, major: u32) -> String {
    replace_each(ir.to_owned(), &SPELLINGS, major)
}

/// Also respells intrinsics, which may change the code a little.
pub fn ir_for(ir: &str, major: u32) -> String {
    let mut ir = with_record_counts(&attributes_for(ir, major), major);
    if major < 23 {
        ir = with_floats_as_doubles(&ir);
    }
    replace_each(ir, &INTRINSICS, major)
}

/// Without the line for the key in an error such as "unknown key 'minNumAGPRs'".
pub fn without_unknown_key(mir: &str, refusal: &str) -> Option<String> {
    let key = refusal.split_once("unknown key '")?.1.split('\'').next()?;
    let is_its_line = |line: &&str| {
        let rest = line.trim_start().strip_prefix(key);
        rest.is_some_and(|rest| rest.starts_with(": "))
    };
    let lines = mir.split_inclusive('\n');
    Some(lines.filter(|line| !is_its_line(line)).collect())
}

fn replace_each(mut text: String, spellings: &[(u32, &str, &str)], major: u32) -> String {
    for &(since, newer, older) in spellings {
        if major < since {
            text = pattern(newer).replace_all(&text, older).into_owned();
        }
    }
    text
}

/// From 23 on a float may be written as its own bits. Before, it was those of the equal double.
fn with_floats_as_doubles(ir: &str) -> String {
    let as_double = |found: &Captures| match u32::from_str_radix(&found[1], 16) {
        Ok(bits) if found[1].len() == 8 => {
            format!(" 0x{:016X}", f64::from(f32::from_bits(bits)).to_bits())
        }
        _ => format!(" 0x{}", &found[1]),
    };
    pattern(r" f0x([0-9A-F]{16}|[0-9A-F]{8})\b")
        .replace_all(ir, as_double)
        .into_owned()
}

/// A buffer's number of records is an i32 up to 21, an i64 in 22 to 24, and either after that.
fn with_record_counts(ir: &str, major: u32) -> String {
    let wanted = if major < 22 { "i32" } else { "i64" };
    let call = pattern(
        r"(?m)^(.*@llvm\.amdgcn\.make\.buffer\.rsrc(?:\.p\d)+)(?:\.i\d+)?(\(.*?, i16[^,]*), (i32|i64)([^,]*),",
    );
    let mut casts = 0;
    let respell = |found: &Captures| {
        let name = &found[1];
        let first_operands = &found[2];
        let stated = &found[3];
        let value = found[4].split_whitespace().last().unwrap_or_default();
        if stated == wanted || !value.starts_with('%') {
            return format!("{name}{first_operands}, {wanted}{},", &found[4]);
        }
        casts += 1;
        let cast = if wanted == "i64" { "zext" } else { "trunc" };
        format!(
            "  %records.{casts} = {cast} {stated} {value} to {wanted}\n{name}{first_operands}, {wanted} %records.{casts},"
        )
    };
    call.replace_all(ir, respell).into_owned()
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_version_gets_its_own_buffer_intrinsic() {
        let call = "  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1.i32(ptr addrspace(1) captures(none) %p, i16 0, i32 %n, i32 7)\n";
        assert_eq!(
            ir_for(call, 24),
            "  %records.1 = zext i32 %n to i64\n  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) captures(none) %p, i16 0, i64 %records.1, i32 7)\n"
        );
        assert_eq!(
            ir_for(call, 20),
            "  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p1(ptr addrspace(1) nocapture %p, i16 0, i32 %n, i32 7)\n"
        );
    }

    #[test]
    fn floats_get_their_older_spellings() {
        let older = "fadd float 0x3FF0000000000000, 0xFFF0000000000000";
        assert_eq!(ir_for("fadd float f0x3F800000, -inf", 22), older);
        let quiet = "splat (bfloat 0x7FF8000000000000)";
        assert_eq!(ir_for("splat (bfloat +nan(0x3F))", 22), quiet);
    }

    #[test]
    fn only_the_key_that_was_refused_is_dropped() {
        let mir = "name: f\n  newKey: 1\n  newKeyToo: 2\n";
        let mended = without_unknown_key(mir, "error: YAML:2:3: unknown key 'newKey'");
        assert_eq!(mended.unwrap(), "name: f\n  newKeyToo: 2\n");
    }
}
