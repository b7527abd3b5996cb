//! The summary, the pipeline, the source and the assembly. A log stands in for the compiler.

use super::{LARGE, SMALL};
use crate::harness::Screen;
use crate::open::{Input, Options, Sample};
use crate::ui::{App, Explorer, Opening};
use insta::assert_snapshot;

fn on_log(size: (u16, u16)) -> Screen {
    let options = Options::default();
    let opening = Opening {
        beside: Some("llvm22".to_owned()),
        ..Opening::default()
    };
    let input = Sample::named("matmul.log").unwrap().open(&options).unwrap();
    let explorer = Explorer::new(input, &options, opening).unwrap();
    Screen::of(App::exploring(explorer, &options), size)
}

#[test]
fn the_summary_of_a_log_has_its_cost_and_leads_to_the_pass_behind_it() {
    let mut screen = on_log(SMALL);
    screen
        .after("1")
        .once_done()
        .shows("It has 22 instructions in loops, with 8 bank moves.")
        .shows("amdgpu-isel 0 → si-fix-sgpr-copies 16 → machine-cp 8");
    screen
        .after("Enter")
        .once_done()
        .shows("│ phi-node-elimination ");
    screen
        .after("Esc")
        .shows("The cause")
        .after("Esc")
        .shows("the input");
}

#[test]
fn the_pipeline_steps_to_the_passes_that_change_something() {
    let mut screen = on_log(SMALL);
    screen
        .after("2")
        .once_done()
        .shows("si-fix-sgpr-copies  0 → 16 bank moves · 16 inserted");
    // livevars only adds flags.
    screen
        .after("→ → → → →")
        .shows("│ amdgpu-prepare-agpr-alloc ");
    screen.after("→").shows("│ phi-node-elimination ");
    assert_snapshot!("pipeline", screen.after("]").text());
    screen.after("[ Enter").shows("Decisions");
}

#[test]
fn a_search_in_the_pipeline_reaches_a_line_that_was_folded() {
    let mut screen = on_log(LARGE);
    screen.after("2").once_done().lacks("V_MFMA");
    screen
        .enter("/", "v_mfma")
        .shows("of 2 for v_mfma")
        .shows("= V_MFMA")
        .shows("Pipeline");
}

#[test]
fn one_loop_can_be_watched_through_the_passes() {
    let mut screen = on_log(LARGE);
    screen.after("2").once_done().shows("16 inserted");
    screen
        .after("f")
        .shows("loop bb.1 only · 8 inserted")
        .lacks("bb.0:");
    screen
        .after("]")
        .shows("loop bb.1 only · 8 removed, 8 changed");
}

#[test]
fn a_copy_is_followed_to_its_end_and_its_register_on_to_the_assembly() {
    let mut screen = on_log(LARGE);
    screen.after("2").once_done().shows("removed by machine-cp");
    screen.after("<").shows("Following");
    screen.after("Esc 2 >").shows("si-fold-operands changes it");
    screen.after("> >").shows("machine-cp removes it");
    screen.after(">").shows("Following $vgpr2");
    screen.after(">").shows("postrapseudos changes it");
    screen.after("> >").shows("From phi-node-elimination");
}

#[test]
fn the_assembly_folds_like_moves_and_marks_its_loop() {
    let mut screen = on_log(SMALL);
    screen
        .after("1 A")
        .once_done()
        .shows("┊! 4 × v_accvgpr_mov_b32");
    screen.after("z").lacks("4 ×").shows("┊! v_accvgpr_mov_b32");
    screen
        .after("<")
        .once_done()
        .shows("│ phi-node-elimination ");
}

const KERNEL: &str =
    "int twice(int x) {\n  return x + x;\n}\nint kernel(int x) {\n  return twice(x);\n}\n";

const WITH_LINES: &str = r#"# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942
--- |
  define void @kernel() !dbg !2 { ret void }
  !1 = !DIFile(filename: "kernel.hip", directory: "/moved/since")
  !2 = distinct !DISubprogram(name: "kernel", file: !1)
  !3 = !DILocation(line: 5, scope: !2)
  !4 = !DILocation(line: 2, scope: !2, inlinedAt: !3)
  !5 = !DILocation(line: 6, scope: !2)
...
---
name: kernel
body: |
  bb.0:
    %0:vgpr_32 = COPY $vgpr0
    %1:sreg_32 = COPY %0
    DBG_VALUE %1, $noreg, debug-location !3
    %2:sreg_32 = S_ADD_I32 %1, %1, implicit-def dead $scc, debug-location !4
    $vgpr0 = COPY %2
    SI_RETURN implicit $vgpr0, debug-location !5
...
"#;

fn on_files(files: &[(&str, &str)], second: Option<&str>) -> (Screen, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let options = Options::default();
    let opening = Opening {
        second: second.map(|name| folder.path().join(name)),
        ..Opening::default()
    };
    let input = Input::open(&folder.path().join(files[0].0), &options).unwrap();
    let explorer = Explorer::new(input, &options, opening).unwrap();
    (
        Screen::of(App::exploring(explorer, &options), LARGE),
        folder,
    )
}

#[test]
fn debug_information_is_hidden_until_it_is_asked_for() {
    let (mut screen, _folder) = on_files(&[("kernel.mir", WITH_LINES)], None);
    screen
        .shows("S_ADD_I32")
        .lacks("DBG_VALUE")
        .lacks("debug-location");
    screen
        .enter(":", "debug")
        .shows("DBG_VALUE")
        .shows("debug-location !4");
}

#[test]
fn the_source_and_the_code_follow_each_other_and_an_inlined_line_has_its_caller() {
    let (mut screen, _folder) =
        on_files(&[("kernel.mir", WITH_LINES), ("kernel.hip", KERNEL)], None);
    screen
        .enter("/", "S_ADD")
        .after("O")
        .shows("2▸   return x + x;")
        .shows("called at kernel.hip:5  return twice(x);");
    screen.after("<").shows("5▸");
    screen.after("↓").shows("│ SI_RETURN implicit $vgpr0\n");
}

#[test]
fn a_file_that_is_too_short_is_not_taken_for_the_source() {
    let (mut screen, _folder) = on_files(
        &[("kernel.mir", WITH_LINES), ("kernel.hip", "a\nother\n")],
        None,
    );
    screen
        .after("O")
        .shows("the file was not found")
        .lacks("▸ other");
}

#[test]
fn a_second_input_is_lined_up_by_its_opcodes() {
    let old = Sample::named("short-chain").unwrap().text;
    let new = old
        .replace("    %0:vgpr_32 =", "    S_NOP 0\n    %0:vgpr_32 =")
        .replace("%2", "%20");
    let (mut screen, _folder) = on_files(&[("old.mir", old), ("new.mir", &new)], Some("new.mir"));
    screen.shows("the old build").shows("the new build");
    let text = screen.text();
    let row = text
        .lines()
        .find(|line| line.contains("%2:sreg_32 = COPY"))
        .unwrap();
    assert!(row.contains("%20:sreg_32 = COPY"), "{text}");
    screen
        .after("d")
        .shows("make the same decisions everywhere");
}

#[test]
fn a_flag_that_does_more_than_steer_the_compile_is_refused() {
    on_log(LARGE)
        .after("R")
        .click("With a flag")
        .enter("", "-load=plugin.so")
        .shows("-load=plugin.so is not among the flags");
}
