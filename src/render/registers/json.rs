use crate::mir::target::Bank;
use crate::passes::Trace;
use crate::study::registers::{Registers, Value, View};
use serde_json::{Value as Json, json};

fn bank_key(bank: Bank) -> &'static str {
    match bank {
        Bank::Either => "vector",
        other => other.name(),
    }
}

pub fn json(registers: &Registers, view: &View, trace: &Trace) -> Vec<Json> {
    let function = &trace.function.name;
    let pass = &registers.passes[view.focus.stage].pass;
    let mut objects = vec![json!({
        "kind": "budget",
        "function": function,
        "vgprs": registers.budget_of(Bank::Vgpr),
        "agprs": registers.budget_of(Bank::Agpr),
        "sgprs": registers.budget_of(Bank::Sgpr),
        "waves": registers.budget.fewest_waves,
    })];
    for own in &registers.passes {
        objects.push(
            json!({"kind": "pass", "function": function, "pass": own.pass, "peaks": own.peaks}),
        );
    }
    let along =
        |bank: Bank| Vec::from_iter(view.profile.along().map(|(_, pressure)| pressure.of(bank)));
    objects.push(json!({
        "kind": "pressure",
        "function": function,
        "pass": pass,
        "sgprs": along(Bank::Sgpr),
        "vgprs": along(Bank::Vgpr),
        "agprs": along(Bank::Agpr),
        "vectors": along(Bank::Either),
    }));
    if let Some(peak) = &view.peak {
        objects.push(json!({
            "kind": "peak",
            "function": function,
            "pass": pass,
            "bank": bank_key(view.focus.bank),
            "registers": peak.registers,
            "registers_in_loops": view.peak_in_loops,
            "budget": registers.budget_of(view.focus.bank),
            "place": peak.slot / 2,
            "instruction": view.text_of(peak.inst),
            "source": view.peak_source,
            "loop": view.peak_loop.map(|header| view.function.block_name(header)),
        }));
    }
    objects.extend(view.values().map(|value| value_json("value", value, trace)));
    for eviction in registers.evictions.iter().flatten() {
        let mut object = value_json("eviction", &eviction.value, trace);
        object["to"] = json!(eviction.refuge);
        object["reloads_in_loops"] = json!(eviction.reloads_in_loops);
        objects.push(object);
    }
    objects
}

fn value_json(kind: &str, value: &Value, trace: &Trace) -> Json {
    json!({
        "kind": kind,
        "function": trace.function.name,
        "register": value.name,
        "bank": value.bank.name(),
        "registers": value.registers,
        "role": value.role,
        "source": value.source,
        "definition": value.definition.as_ref().map(|own| &own.text),
        "decisions": Vec::from_iter(value.decisions.iter().map(|&id| trace.label(id))),
    })
}
