//! Debug locations are a second way to follow an instruction, which shares nothing with the matching of dumps.

use super::*;

/// How many bank moves, scratch accesses and readfirstlanes of the final code were there after the pass, and how many
/// of those were followed back to an instruction with another debug location.
fn followed_and_lost(path: &std::path::Path) -> (usize, usize) {
    let options = Options {
        llc: Some("llc-22".into()),
        ..Options::default()
    };
    let input = Input::open(path, &options).unwrap();
    let llc = input.find_llc(&options).unwrap();
    let trace = &input.run_all(None).unwrap()[0];
    let mir = crate::mir::print_module(&input.module, [&trace.function]);
    let tagging = input.llc_flags().setting("-debugify-level=locations");
    let tagged = llc.run_pass("mir-debugify", &tagging, &mir).unwrap();
    let flags = input
        .compile_flags()
        .with_dumps(trace.pass.name, false, &[]);
    let log = llc
        .finish_after(trace.pass.name, &flags, &tagged)
        .unwrap()
        .stderr;

    // The matching reads `debug-location`, so under another name it cannot lean on them.
    let hidden = log.replace(" debug-location ", " :: tag ");
    let lineage = lineage_in(&hidden, trace).unwrap();
    let tag = |at: Moment| {
        let (_, location) = lineage.line(at).tail.split_once(" :: tag ")?;
        // A pass that moves an instruction to another block may clear its line.
        let tag = location.split([';', ',']).next();
        tag.filter(|tag| !tag.ends_with("line: 0"))
    };
    let last = lineage.stages.len() - 1;
    let (assembly, lines) = final_code::from_dump(&lineage);
    let mut followed = 0;
    let mut lost = 0;
    for (inst, line) in assembly.instructions.iter().zip(lines) {
        let end = Moment {
            stage: last,
            line: line.unwrap(),
        };
        let start = lineage.past(end).last().unwrap();
        if inst.cost.is_some() && start.stage == 0 && tag(end).is_some() {
            followed += 1;
            lost += usize::from(tag(start) != tag(end));
        }
    }
    (followed, lost)
}

#[test]
fn llcs_debug_locations_agree_with_what_was_followed() {
    for file in ["tests/builds/rescale.ll", "samples/waterfall.mir"] {
        let (followed, lost) = followed_and_lost(file.as_ref());
        assert!(followed > 0 && lost == 0, "{file}: {lost} of {followed}");
    }
}
