//! Debug locations are a second way to follow an instruction, which shares nothing with the matching of dumps.

use super::*;

/// How many bank moves, scratch accesses and readfirstlanes of the final code were there after the pass, and how many
/// of those were followed back to an instruction with another debug location.
fn followed_and_lost(path: &std::path::Path) -> (usize, usize) {
    let options = Options {
        llc: Some("llc-22".into()),
        ..Options::default()
    };
    let session = options.session();
    let input = Input::open(path, &options).unwrap();
    let llc = input.find_llc(&options).unwrap();
    let trace = &input.run_all(None).unwrap()[0];
    let pass = trace.pass.name;
    let mir = crate::mir::print_module(&input.module, [&trace.function]);
    let tagging = input.llc_flags().setting("-debugify-level=locations");
    let tagged = session.run(&Recipe::of_pass("mir-debugify", &llc, &tagging, &mir));
    let recipe = Recipe::after(pass, &llc, &input.compile_flags(), &tagged.unwrap().text);
    let function = None;
    let compiled = session
        .run(&recipe.until(Stop::Dumps { pass, function }))
        .unwrap();

    // The matching reads `debug-location`, so without that it cannot lean on them. The comments still tell.
    let location =
        regex_lite::Regex::new(r",? debug-location (!\d+|!DILocation\([^)]*\))").unwrap();
    let mut dumps = Log::of_file(compiled.log.as_ref().unwrap())
        .unwrap()
        .dumps(&trace.function.name);
    for dump in &mut dumps {
        *dump = Dump::new(&dump.pass, &location.replace_all(&dump.text().unwrap(), ""));
    }
    let pipeline = Pipeline::of(&dumps, &trace.function).unwrap();
    // A pass that moves an instruction to another block may clear its line.
    let tag = |at: Moment| pipeline[at].location.as_ref()?.source();
    let stage = pipeline.last();
    let (assembly, lines) = final_code::from_dump(&pipeline.stages[stage]);
    let mut followed = 0;
    let mut lost = 0;
    for (inst, line) in assembly.instructions.iter().zip(lines) {
        let end = Moment {
            stage,
            inst: line.unwrap(),
        };
        let start = pipeline.past(end).last().unwrap();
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
