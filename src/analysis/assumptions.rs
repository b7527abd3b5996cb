use crate::mir::target::{Provenance, Subtarget, VersionSource};

/// The target that was assumed, and where that came from.
pub fn assumptions(subtarget: &Subtarget) -> String {
    let provenance = match subtarget.provenance {
        Provenance::CommandLine => " (from --mcpu)",
        Provenance::Attribute => " (from its attributes)",
        Provenance::Triple => " (from the triple)",
        Provenance::Build => " (from the build)",
        Provenance::FileName => " (from the file's name)",
        Provenance::RunLine => " (from the RUN line)",
        Provenance::PastedCommand => " (from a command in the text)",
        Provenance::FailedRun => " (from the RUN line that failed)",
        Provenance::Mention => " (the text mentions it)",
        Provenance::Opcodes(fitting) => {
            let names: Vec<_> = fitting.members().map(|cpu| cpu.name()).collect();
            let fitting = if names.len() <= 4 {
                names.join(", ")
            } else {
                format!("{} CPUs", names.len())
            };
            &format!(" (a guess: the opcodes fit {fitting})")
        }
        Provenance::Nowhere if subtarget.cpu.is_some() => " (no CPU was named)",
        Provenance::Nowhere => "",
    };
    let cpu = subtarget
        .cpu
        .map_or(subtarget.triple.as_str(), |cpu| cpu.name());
    let cpu = match &subtarget.unknown_cpu {
        Some(name) => format!("{cpu} in place of {name}"),
        None => cpu.to_owned(),
    };
    let mut features: Vec<_> = subtarget
        .requested_features
        .split(',')
        .filter(|feature| !feature.is_empty())
        .collect();
    features.dedup();
    let features = match features.len() {
        0 => String::new(),
        1..=3 => format!(" {}", features.join(",")),
        count => format!(" with {count} features set"),
    };
    format!("{cpu}{features}{provenance} · as {}", version(subtarget))
}

/// For a narrow screen. It leaves out the features, and where the CPU came from unless that is in doubt.
pub fn brief_assumptions(subtarget: &Subtarget) -> String {
    let doubt = match subtarget.provenance {
        Provenance::Opcodes(_) | Provenance::Mention | Provenance::FileName => " (a guess)",
        Provenance::Nowhere if subtarget.cpu.is_some() => " (none named)",
        _ => "",
    };
    let cpu = subtarget
        .cpu
        .map_or(subtarget.triple.as_str(), |cpu| cpu.name());
    format!("{cpu}{doubt} · as {}", version(subtarget))
}

/// Such as "LLVM 24 snapshot (from Triton 3.9.0)".
fn version(subtarget: &Subtarget) -> String {
    let llvm = subtarget.llvm;
    let name = if llvm.is_snapshot() {
        format!("LLVM {llvm} snapshot")
    } else {
        format!("LLVM {}", llvm.build())
    };
    match &subtarget.version_source {
        VersionSource::Unstated => name,
        source => format!("{name} ({source})"),
    }
}

/// Such as "19 to 21" or "19, 22".
pub fn span(majors: &[u32]) -> String {
    let describe = |run: &[u32]| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => run
            .iter()
            .map(u32::to_string)
            .collect::<Vec<_>>()
            .join(", "),
    };
    let runs = majors.chunk_by(|earlier, later| earlier + 1 == *later);
    runs.map(describe).collect::<Vec<_>>().join(", ")
}
