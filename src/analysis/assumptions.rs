use crate::mir::target::{LLVM_VERSION, Provenance, Subtarget};

/// The target that was assumed, and where that came from.
pub fn assumptions(subtarget: &Subtarget) -> String {
    let provenance = match subtarget.provenance {
        Provenance::CommandLine => " (from --mcpu)",
        Provenance::Attribute => " (from its attributes)",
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
    format!("{cpu}{features}{provenance} · as LLVM {LLVM_VERSION}")
}
