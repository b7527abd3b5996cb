//! MIR and RUN lines that llc and lit accept, spelt in ways that llc itself never prints.

#![cfg(test)]

mod common;

use common::mirstep;

const PLAIN: &str = "\
# RUN: llc -mtriple=amdgcn -mcpu=gfx942
--- |
  define void @f(i32 %a) #0 { ret void }
  attributes #0 = { nounwind }
...
---
name: f
selected: false
registers:
  - { id: 0, class: vgpr_32, flags: [ WWM_REG ] }
body: |
  bb.0:
    successors: %bb.1(0x80000000)
    liveins: $vgpr0, $sgpr4
    %0:vgpr_32 = COPY $vgpr0
    %1:sreg_32 = COPY %0
    %2:sreg_32 = S_ADD_I32 killed %1, 5, implicit-def dead $scc
  bb.1:
    INLINEASM &\"s_nop 0\", 1
    S_ENDPGM 0, implicit %2
...
";

fn respelt(plain: &str, unusual: &str) -> String {
    assert!(PLAIN.contains(plain), "{plain}");
    PLAIN.replace(plain, unusual)
}

fn trace(input: &str) -> String {
    let finished = mirstep(&["trace", "-"], input);
    assert_eq!(
        (finished.status, finished.stderr.as_str()),
        (0, ""),
        "{input}"
    );
    finished.stdout
}

#[test]
fn a_spelling_changes_no_decision() {
    let spellings = [
        ("%1, 5,", "%1, 5 /* five */,"),
        ("%1, 5,", "%1, 5/* five */,"),
        ("%1, 5,", "%1 /* left */, /*right=*/5,"),
        ("killed %1", "killed /* last */ %1"),
        ("dead $scc", "dead $scc,"),
        ("%1:sreg_32", "%1 : sreg_32"),
        ("successors: %bb.1(", "successors : %bb.1 ("),
        ("liveins: $vgpr0,", "liveins : $vgpr0 : 0x3,"),
        ("s_nop 0\"", "s_nop 0\\\""),
        ("name: f", "name : f"),
        ("name: f", "\"name\": !!str \"\\x66\""),
        ("name: f", "? name\n: >-\n  f"),
        ("body: |", "body:\n  |"),
        ("--- |", "%YAML 1.2\n--- |"),
        ("id: 0,", "\"id\": 0x0,"),
        ("bb.1:\n", "bb.1: "),
        ("(0x80000000)", "( /* all */ 0X80000000 )"),
        ("= S_ADD", "= nuw/* no wrap */S_ADD"),
        (
            "{ id: 0, class: vgpr_32, flags: [ WWM_REG ] }",
            "id: 0\n    class: vgpr_32\n    flags:\n      - WWM_REG",
        ),
        ("{ nounwind }", "{ nounwind } ; \"target-cpu\"=\"gfx1100\""),
        ("gfx942", "gfx942|FileCheck %s"),
        ("gfx942", "gfx942>%t"),
        ("# RUN:", "# RUN: llc -mtriple=r600 -mcpu=redwood\n# RUN:"),
        (
            "# RUN: llc -mtriple=amdgcn -mcpu=gfx942",
            "# DEFINE: %{cpu} = gfx900\n# DEFINE: %{run} = llc -mtriple=amdgcn -mcpu=%{cpu}\n# REDEFINE: %{cpu} = gfx942\n# RUN: %{run}",
        ),
    ];
    let usual = trace(PLAIN);
    for (plain, unusual) in spellings {
        assert_eq!(trace(&respelt(plain, unusual)), usual, "{unusual}");
    }
}

#[test]
fn a_script_is_read_as_lit_and_the_shell_read_it() {
    let scripts = [
        "RUN: cat %s|llc -mtriple=amdgcn -mcpu=gfx942&&echo -mcpu=gfx900",
        "RUN: llc<%s -mtriple amdgcn 2>&1 --mcpu 'gfx942'",
        "RUN: sed 's/a|b/;/' %s | env A=1 not llc \"-mtriple=amdgcn\" -mcpu=gfx942",
        "RUN: (%llc_dwarf -O0 -O=2 -mtriple=amdgcn -mcpu=gfx942) | FileCheck %s",
        "RUN: %clang -mcpu=gfx900 -S -emit-llvm %S/llc.c | llc -mtriple=amdgcn -mcpu=gfx942",
        "RUN: llc -mtriple=amdgcn -mcpu=gfx9\\\n# RUN:42",
        "RUN: llc -mtriple=amdgcn %if asserts %{ -mcpu=gfx900 %} %else %{ -mcpu=gfx942 %}",
        "RUN: %if amdgpu-registered-target && !asan %{llc -mtriple=amdgcn -mcpu=gfx942%}",
        "RUN: %if asserts %{ llc -mtriple=amdgcn \\\n# RUN: -mcpu=gfx942 %}",
        "DEFINE: %{run} = llc -mtriple=amdgcn\\\n# DEFINE:-mcpu=gfx942\n# RUN: %{run}",
        "DEFINE: %{run} = llc -mtriple=amdgcn -mcpu=%{cpu}\n# DEFINE: %{cpu} = gfx942\n# RUN: %{run}",
        "DEFINE: %{cpu} = gfx942\n# RUN: llc -mtriple=amdgcn -mcpu=%{cpu}\n# REDEFINE: %{cpu} = gfx900\n# RUN: llc -mcpu=%{cpu}",
        "REQUIRES: no RUN: llc -mcpu=gfx900\n# RUN: llc -mtriple=amdgcn -mcpu=gfx942",
    ];
    let usual = trace(PLAIN);
    for script in scripts {
        let text = respelt("RUN: llc -mtriple=amdgcn -mcpu=gfx942", script);
        assert_eq!(trace(&text), usual, "{script}");
    }
}

#[test]
fn a_remark_leaves_a_constant_a_constant() {
    let output = mirstep(&["run", "-"], respelt("%1, 5,", "%1, 5 /* five */,")).stdout;
    assert!(output.contains("V_ADD_U32_e64 %0, 5, 0,"), "{output}");
}

#[test]
fn a_function_may_be_one_flow_mapping() {
    let (top, function) = PLAIN.split_once("name: f").unwrap();
    let (_, body) = function.split_once("body: |\n").unwrap();
    let body = body.trim_end_matches("...\n");
    let flow = format!("{top}{{ name: f, body: {body:?} }}\n");
    assert_eq!(trace(&flow), trace(PLAIN));
}

#[test]
fn attributes_may_be_wrapped() {
    let on_one_line = respelt("nounwind", "\"target-cpu\"=\"gfx1100\"");
    let expected = trace(&on_one_line);
    assert!(
        expected.contains("gfx1100 (from its attributes)"),
        "{expected}"
    );
    assert_eq!(
        trace(&respelt(
            "nounwind",
            "nounwind ; }\n    \"target-cpu\" = \"gfx1100\""
        )),
        expected
    );
    assert_eq!(
        trace(&on_one_line.replace("%a) #0", "%a,\n    { i32 } %b)\n    #0")),
        expected
    );
}

#[test]
fn yaml_has_many_words_for_true() {
    let skipped = trace(&respelt("selected: false", "selected: true"));
    assert_ne!(skipped, trace(PLAIN));
    for word in ["True", "yes", "'ON'", "!!bool true", "\n  true"] {
        assert_eq!(trace(&respelt("false", word)), skipped, "{word}");
    }
}
