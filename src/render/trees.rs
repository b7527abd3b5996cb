//! Two trees of builds, side by side.

use super::figures::thousands;
use super::survey::{build_of, kernel_name};
use crate::analysis::count;
use crate::study::survey::{Change, Figure, Pair, Pairing, Row, Verdict};
use serde_json::{Value as Json, json};

const SIDES: [&str; 2] = ["old", "new"];

fn figure_name(figure: Figure) -> &'static str {
    match figure {
        Figure::Occupancy => "occupancy",
        Figure::Cycles => "estimated cycles",
        Figure::ScratchBytes => "scratch bytes",
        Figure::ScratchAccesses => "scratch accesses in loops",
        Figure::BankMoves => "bank moves in loops",
        Figure::WaterfallLoops => "waterfall loops",
        Figure::LoopInstructions => "loop instructions",
        Figure::Vgprs => "VGPRs",
        Figure::Agprs => "AGPRs",
        Figure::Sgprs => "SGPRs",
        Figure::LdsBytes => "LDS bytes",
    }
}

fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Worse => "worse",
        Verdict::Better => "better",
        Verdict::Changed => "changed",
        Verdict::Same => "the same",
    }
}

fn title(row: &Row) -> String {
    let mut parts = vec![kernel_name(&row.figures.name)];
    parts.extend(row.figures.target.cpu.clone());
    parts.join(" · ")
}

fn pair_text(pair: &Pair) -> String {
    let mut text = format!("{}\n", title(&pair.new));
    for verdict in [Verdict::Worse, Verdict::Better, Verdict::Changed] {
        let words = |change: &Change| {
            format!(
                "{} {} → {}",
                figure_name(change.figure),
                thousands(change.old),
                thousands(change.new)
            )
        };
        let changes = pair
            .changes
            .iter()
            .filter(|change| change.verdict == verdict);
        let changes = Vec::from_iter(changes.map(words));
        if !changes.is_empty() {
            text += &format!("  {:<8} {}\n", verdict_name(verdict), changes.join(", "));
        }
    }
    for (side, row) in SIDES.iter().zip([&pair.old, &pair.new]) {
        text += &format!("  {side:<8} {}\n", build_of(row));
    }
    text
}

pub fn text(pairing: &Pairing) -> String {
    let changed = pairing
        .pairs
        .iter()
        .filter(|pair| pair.verdict() != Verdict::Same);
    let mut sections = Vec::from_iter(changed.map(pair_text));
    for (side, rows) in SIDES.iter().zip(&pairing.unpaired) {
        if !rows.is_empty() {
            let lines = rows
                .iter()
                .map(|row| format!("  {}  {}\n", title(row), build_of(row)));
            sections.push(format!(
                "In the {side} tree, with no partner:\n{}",
                String::from_iter(lines)
            ));
        }
    }
    let mut tallies = Vec::new();
    for verdict in [
        Verdict::Worse,
        Verdict::Better,
        Verdict::Changed,
        Verdict::Same,
    ] {
        let number = pairing
            .pairs
            .iter()
            .filter(|pair| pair.verdict() == verdict)
            .count();
        tallies.push(format!("{number} {}", verdict_name(verdict)));
    }
    sections.push(format!(
        "{} compared in their final code: {}.\n",
        count(pairing.pairs.len(), "kernel"),
        tallies.join(", ")
    ));
    sections.join("\n")
}

/// One for each kernel that changed, one for each that has no partner, and the totals.
pub fn json(pairing: &Pairing) -> Vec<Json> {
    let mut objects = Vec::new();
    for pair in pairing
        .pairs
        .iter()
        .filter(|pair| pair.verdict() != Verdict::Same)
    {
        objects.push(json!({
            "kind": "change",
            "function": pair.new.figures.name,
            "cpu": pair.new.figures.target.cpu,
            "old": build_of(&pair.old),
            "new": build_of(&pair.new),
            "verdict": pair.verdict(),
            "changes": pair.changes,
        }));
    }
    for (side, rows) in SIDES.iter().zip(&pairing.unpaired) {
        for row in rows {
            objects.push(json!({
                "kind": "unpaired",
                "function": row.figures.name,
                "cpu": row.figures.target.cpu,
                "tree": side,
                "build": build_of(row),
            }));
        }
    }
    let worse = pairing
        .pairs
        .iter()
        .filter(|pair| pair.verdict() == Verdict::Worse);
    objects.push(json!({"kind": "totals", "paired": pairing.pairs.len(), "worse": worse.count()}));
    objects
}
