//! `check --final` and `exec --stage ir`, with each version's compiler.

#![cfg(test)]
#![cfg(feature = "llc-tests")]

mod common;

mod with_llc {
    use crate::common::{Finished, mirstep};
    use rayon::prelude::*;
    use serde_json::Value;
    use std::ops::RangeInclusive;
    use std::process::Command;

    fn run_as(version: u32, words: &[&str], stdin: &str) -> Finished {
        let version = version.to_string();
        let finder = concat!(env!("CARGO_MANIFEST_DIR"), "/tools/get-llc");
        let llc =
            String::from_utf8(Command::new(finder).arg(&version).output().unwrap().stdout).unwrap();
        mirstep(
            &[words, &["--llvm", &version, "--llc", llc.trim()]].concat(),
            stdin,
        )
    }

    fn records(finished: &Finished) -> Vec<Value> {
        assert!(finished.status < 2, "{}", finished.stderr);
        let lines = finished.stdout.lines();
        lines
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The file, the versions that can compile it, those that have the bug, and the pass that is named.
    const BUGS: [(&str, RangeInclusive<u32>, RangeInclusive<u32>, &str); 17] = [
        (
            "llvm-bugs/wide-24-bit-product",
            19..=24,
            19..=22,
            "amdgpu-isel",
        ),
        ("llvm-bugs/zero-minus-zero", 19..=24, 19..=24, "amdgpu-isel"),
        ("llvm-bugs/float-to-bit", 19..=24, 19..=24, "amdgpu-isel"),
        (
            "selection/gisel-extract-whole-word",
            19..=24,
            19..=24,
            "instruction-select",
        ),
        (
            "selection/gisel-final-compared-with-itself",
            19..=24,
            19..=24,
            "si-fold-operands",
        ),
        ("selection/isel-carry-out", 19..=24, 19..=23, "amdgpu-isel"),
        (
            "selection/isel-dot4-wide-sum",
            19..=24,
            19..=24,
            "amdgpu-isel",
        ),
        (
            "selection/isel-udiv-large-numerator",
            19..=24,
            19..=23,
            "amdgpu-isel",
        ),
        (
            "selection/or-minus-one",
            19..=24,
            19..=22,
            "si-fold-operands",
        ),
        ("llvm-bugs/lost-clamp", 19..=24, 19..=24, "si-fold-operands"),
        (
            "llvm-bugs/half-of-byte-swap",
            19..=24,
            21..=24,
            "postrapseudos",
        ),
        (
            "llvm-bugs/sign-past-half",
            19..=24,
            19..=22,
            "si-peephole-sdwa",
        ),
        (
            "llvm-bugs/short-leading-zeros",
            19..=24,
            19..=24,
            "amdgpu-isel",
        ),
        ("llvm-bugs/rint-loses-sign", 19..=24, 19..=24, "amdgpu-isel"),
        ("llvm-bugs/select-on-nan", 19..=24, 22..=23, "amdgpu-isel"),
        ("llvm-bugs/unsigned-offset", 21..=24, 21..=24, "amdgpu-isel"),
        (
            "verdicts/verifier-hides-miscompile",
            19..=24,
            19..=24,
            "si-pre-emit-peephole",
        ),
    ];

    #[test]
    fn each_bug_is_found_in_its_own_versions_and_laid_to_its_pass() {
        BUGS.into_par_iter()
            .for_each(|(name, versions, wrong, pass)| {
                let file = format!("tests/{name}.ll");
                for version in versions {
                    let finished = run_as(version, &["check", "--final", "--json", &file], "");
                    let findings = records(&finished);
                    let found = findings
                        .iter()
                        .find(|finding| finding["code"] == "wrong-value");
                    if wrong.contains(&version) {
                        let message =
                            found.unwrap_or_else(|| panic!("{name} in {version}"))["message"]
                                .to_string();
                        assert!(
                            message.contains("first differ after") && message.contains(pass),
                            "{name} in {version}: {message}"
                        );
                    } else {
                        assert_eq!(found, None, "{name} in {version}");
                        assert!(
                            finished
                                .stderr
                                .contains("No difference in values between the IR and"),
                            "{}",
                            finished.stderr
                        );
                    }
                }
            });
    }

    /// The expected values are lli's.
    #[test]
    fn the_ir_gives_the_right_value_where_the_final_code_does_not() {
        for (name, arguments, expected) in [
            (
                "selection/gisel-extract-whole-word",
                "0x0123456789abcdef",
                0x5678_9abc_u64,
            ),
            ("selection/gisel-final-compared-with-itself", "1", 0),
            ("selection/isel-carry-out", "0xffffffff 2 0 0", 1),
            (
                "selection/isel-dot4-wide-sum",
                "0x01020304 0x01010101 0x500000000",
                0x5_0000_000a,
            ),
            ("selection/isel-udiv-large-numerator", "2", 0x5555_5553),
            ("llvm-bugs/wide-24-bit-product", "0x1000002 3 1", 7),
            ("llvm-bugs/zero-minus-zero", "0 1", 0),
            ("llvm-bugs/float-to-bit", "1.5", 1),
            (
                "llvm-bugs/half-of-byte-swap",
                "0x0123456789abcdef",
                0xefcd_ab89_6745_2301,
            ),
            (
                "llvm-bugs/select-on-nan",
                "nan 1",
                97.5_f32.to_bits().into(),
            ),
        ] {
            let returned = |stage: &str| {
                let mut words = vec![
                    "exec".to_owned(),
                    format!("tests/{name}.ll"),
                    "--json".to_owned(),
                    stage.to_owned(),
                ];
                words.extend(
                    arguments
                        .split(' ')
                        .map(|argument| format!("--arg={argument}")),
                );
                let words: Vec<_> = words.iter().map(String::as_str).collect();
                let registers = records(&run_as(22, &words, "")).into_iter().skip(1);
                let halves = registers.map(|register| register["lanes"][0][0].as_u64());
                halves
                    .zip([0, 32])
                    .map(|(half, shift)| Some(half? << shift))
                    .sum::<Option<u64>>()
            };
            assert_eq!(returned("--stage=ir"), Some(expected), "{name}");
            assert_ne!(returned("--stage=final"), Some(expected), "{name}");
        }
    }

    #[test]
    fn the_pass_s_own_fault_is_one_finding() {
        let words = [
            "check",
            "--final",
            "--json",
            "tests/llvm-bugs/scalar-shift-add.ll",
        ];
        let findings = records(&run_as(22, &words, ""));
        let wrong: Vec<_> = findings
            .iter()
            .filter(|finding| finding["code"] == "wrong-value")
            .collect();
        assert!(
            matches!(wrong[..], [only] if only["decision"].is_string()),
            "{wrong:?}"
        );
    }

    #[test]
    fn a_witness_repeats_with_its_command() {
        let words = [
            "check",
            "--final",
            "--json",
            "tests/selection/or-minus-one.ll",
        ];
        let finding = records(&run_as(22, &words, "")).remove(0);
        let command = shlex::split(finding["witness"]["command"].as_str().unwrap()).unwrap();
        let again = mirstep(&Vec::from_iter(command[1..].iter().map(String::as_str)), "");
        assert_eq!(again.status, 1, "{}", again.stderr);
        assert!(
            again.stdout.contains("si-fold-operands"),
            "{}",
            again.stdout
        );
    }

    #[test]
    fn a_selector_that_fails_is_not_called_right() {
        for (name, version, status, words) in [
            ("gisel-fails-before-pass", 23, 2, "cannot select"),
            (
                "gisel-fails-before-pass",
                24,
                0,
                "No difference in values between the IR",
            ),
            ("gisel-fallback-called-fixed", 22, 0, "GlobalISel gave up"),
            (
                "gisel-missing-rule",
                24,
                2,
                "No AMDGPU RegBankLegalize rules",
            ),
        ] {
            let finished = run_as(
                version,
                &["check", "--final", &format!("tests/selection/{name}.ll")],
                "",
            );
            let said = finished.stdout + &finished.stderr;
            assert!(
                finished.status == status && said.contains(words),
                "{name} in {version}: {said}"
            );
        }
    }

    fn checked(ir: &str) -> String {
        let ir = format!("; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942\n{ir}");
        let finished = run_as(22, &["check", "--final", "--json", "-"], &ir);
        assert_eq!(
            finished.status, 0,
            "{ir}\n{}{}",
            finished.stdout, finished.stderr
        );
        finished.stderr
    }

    /// The final code computes each of these in another way than the IR does, as it may.
    #[test]
    fn what_the_ir_leaves_open_is_no_difference() {
        for body in [
            "%r = shl i32 1, %x",
            "%s = add nsw i32 %x, 1\n%c = icmp sgt i32 %s, %x\n%r = zext i1 %c to i32",
            "%c = icmp ult i32 %x, 16\ncall void @llvm.assume(i1 %c)\n%r = udiv i32 %x, 3",
            "%a = alloca i32, addrspace(5)\nstore volatile i32 0, ptr addrspace(5) %a\n%r = ptrtoint ptr addrspace(5) %a to i32",
            "%p = fmul contract float %y, %y\n%d = fsub contract float %p, 2.0\n%r = bitcast float %d to i32",
            "%p = fadd fast float %y, 1.0e8\n%d = fsub fast float %p, 1.0e8\n%r = bitcast float %d to i32",
            "%d = fdiv float 3.0, %y, !fpmath !{float 2.5}\n%r = bitcast float %d to i32",
        ] {
            let said = checked(&format!(
                "define i32 @f(i32 %x, float %y) {{\n{body}\nret i32 %r\n}}\n"
            ));
            // Where the stack is, is not known at all.
            let is_compared = said.contains("No difference in values between the IR");
            assert_eq!(is_compared, !body.contains("alloca"), "{body}\n{said}");
        }
    }

    #[test]
    fn a_switch_that_reaches_unreachable_is_undefined() {
        let said = checked(
            "define i32 @f(i32 %x) {
  switch i32 %x, label %never [i32 0, label %zero
                               i32 1, label %one]
never:
  unreachable
zero:
  ret i32 5
one:
  ret i32 9
}
",
        );
        assert!(said.contains("behaviour is undefined"), "{said}");
    }

    #[test]
    fn a_fat_pointer_is_followed() {
        let said = checked(
            "define amdgpu_kernel void @f(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %buffer = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %data, i16 0, i64 128, i32 159744)
  %at = getelementptr i32, ptr addrspace(7) %buffer, i32 %id
  %old = load i32, ptr addrspace(7) %at
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(7) %at
  ret void
}
",
        );
        // Half of the lanes are past the buffer's end.
        assert!(
            said.contains("on 13 inputs") && said.contains("416 words compared"),
            "{said}"
        );
    }

    #[test]
    fn a_returned_fat_pointer_is_not_held_to_the_translators_order_of_words() {
        let said = checked(
            "define ptr addrspace(7) @f(ptr addrspace(7) %start) {
  %next = getelementptr i8, ptr addrspace(7) %start, i32 40
  ret ptr addrspace(7) %next
}
",
        );
        assert!(said.contains("between the pass's input and"), "{said}");
    }

    /// The atomic optimizer gives each lane its rank, where the hardware would give each a 0.
    #[test]
    fn what_an_atomic_outside_its_buffer_returns_is_not_compared() {
        let said = checked(
            "define amdgpu_kernel void @f(ptr addrspace(1) %data, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %data, i16 0, i64 4, i32 159744)
  %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 1, ptr addrspace(8) %buffer, i32 64, i32 0, i32 0)
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %old, ptr addrspace(1) %at
  ret void
}
",
        );
        assert!(said.contains("values were not compared"), "{said}");
    }

    #[test]
    fn an_index_far_past_a_stack_array_is_undefined() {
        let ir = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900
define i32 @f(i32 %index) {
  %array = alloca [4 x i32], addrspace(5)
  store [4 x i32] zeroinitializer, ptr addrspace(5) %array
  %at = getelementptr i32, ptr addrspace(5) %array, i32 %index
  store i32 1, ptr addrspace(5) %at
  %first = load i32, ptr addrspace(5) %array
  ret i32 %first
}
";
        let finished = run_as(22, &["exec", "-", "--stage", "ir", "--arg", "1027"], ir);
        assert!(
            finished.stdout.contains("stopped at G_STORE"),
            "{}",
            finished.stdout
        );
        let arguments = ["exec", "-", "--stage", "ir", "--arg", "1027", "--json"];
        let json = run_as(22, &arguments, ir).stdout;
        assert!(json.contains(r#""stop":"undefined-behaviour""#), "{json}");
    }

    #[test]
    fn a_wrong_bit_among_undefined_ones_is_named() {
        let ir = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900
define amdgpu_kernel void @f(ptr addrspace(1) %out, float %x) {
  %bit = fptoui float %x to i1
  store i1 %bit, ptr addrspace(1) %out
  ret void
}
";
        let said = run_as(22, &["check", "--final", "--json", "-"], ir).stdout;
        assert!(said.contains("??, in which bit 0 is 1."), "{said}");
    }

    #[test]
    fn ir_that_names_no_target_is_not_compiled_for_the_host() {
        let ir = "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n";
        let finished = run_as(22, &["run", "-"], ir);
        assert!(
            finished.stderr.contains("amdgcn is assumed"),
            "{}",
            finished.stderr
        );
        assert!(finished.stdout.contains("$vgpr0"), "{}", finished.stdout);
    }

    #[test]
    fn no_difference_is_not_said_when_nothing_was_compared() {
        let racing = "define amdgpu_kernel void @f(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %id, ptr addrspace(1) %out
  ret void
}
";
        for (ir, reason) in [
            (racing, "with a race"),
            (
                "define void @f() {\n  ret void\n}\n",
                "nothing known was stored",
            ),
        ] {
            let said = checked(ir);
            let last = said.lines().last().unwrap();
            assert!(
                last.contains("were not compared") && last.contains(reason),
                "{said}"
            );
        }
    }

    #[test]
    fn ir_that_cannot_be_translated_is_said_to_be_unchecked() {
        let said = checked(
            "define bfloat @f(bfloat %x) {\n  %r = fmul bfloat %x, %x\n  ret bfloat %r\n}\n",
        );
        assert!(
            said.contains("Instruction selection was not checked"),
            "{said}"
        );
    }

    #[test]
    fn a_verifier_failure_does_not_stop_the_run() {
        let words = [
            "check",
            "--final",
            "--json",
            "tests/findings/absdiff-operand.ll",
            "--rule",
            "skip-av",
        ];
        let finished = run_as(22, &words, "");
        assert_eq!(records(&finished)[0]["code"], "invalid-operand");
        assert!(
            finished
                .stderr
                .contains("between the IR and the final code"),
            "{}",
            finished.stderr
        );
    }
}
