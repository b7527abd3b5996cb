use super::*;

const MFMA: &str = "v_mfma_f32_32x32x16_f16 a[0:15], v[0:3], v[4:7], a[0:15]";
const MOVE: &str = "v_accvgpr_read_b32 v9, a20";

fn operation(processor: Processor, line: &str) -> Option<Operation> {
    let (mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
    Operation::of(processor, mnemonic, operands)
}

fn estimate(lines: &[&str]) -> Estimate {
    let trip = lines
        .iter()
        .map(|line| operation(Processor::Gfx950, line).unwrap());
    Estimate::of(&Vec::from_iter(trip))
}

#[test]
fn an_mfma_of_32_cycles_hides_six_moves_and_not_a_seventh() {
    let found = estimate(&[MFMA, MOVE, MOVE, MOVE, MOVE, MOVE, MOVE, MOVE]);
    assert_eq!(found.exposed, [0, 0, 0, 0, 0, 0, 0, 4]);
    assert_eq!(
        (found.cycles, found.shares.matrix, found.shares.bank_moves),
        (36, 32, 4)
    );
}

#[test]
fn packed_arithmetic_waits_until_12_cycles_after_an_mfma() {
    let found = estimate(&[MFMA, "v_pk_mul_f32 v[8:9], v[8:9], v[10:11]"]);
    assert_eq!(found.cycles, 32 + 12 + 4);
}

#[test]
fn only_a_load_that_is_waited_for_makes_a_range() {
    let load = "global_load_dword v0, v[2:3], off";
    let waited = estimate(&[load, "s_waitcnt vmcnt(0)"]);
    assert_eq!((waited.cycles, waited.with_slow_memory), (404, 1204));
    assert_eq!(waited.shares.memory, 404);
    let unwaited = estimate(&[load, "s_nop 7"]);
    assert_eq!((unwaited.cycles, unwaited.with_slow_memory), (36, 36));
}

#[test]
fn reads_of_lds_come_every_16_cycles_once_the_queue_is_full() {
    assert_eq!(estimate(&["ds_read_b128 v[0:3], v8"; 20]).cycles, 20 * 16);
}

#[test]
fn an_mfma_holds_the_matrix_unit_for_its_passes() {
    let rows = [
        (
            Processor::Gfx90a,
            "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], 0",
            32,
        ),
        (
            Processor::Gfx942,
            "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], 0",
            16,
        ),
        (
            Processor::Gfx942,
            "v_mfma_f32_32x32x2_f32 a[0:15], v0, v1, 0",
            64,
        ),
        (
            Processor::Gfx942,
            "v_mfma_f32_32x32x4_xf32 a[0:15], v[0:1], v[2:3], 0",
            32,
        ),
        (
            Processor::Gfx950,
            "v_mfma_f64_16x16x4_f64 a[0:7], v[0:1], v[2:3], 0",
            64,
        ),
        (
            Processor::Gfx950,
            "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:7], v[8:15], 0",
            32,
        ),
        (
            Processor::Gfx950,
            "v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:3], v[4:7], 0 cbsz:4 blgp:4",
            16,
        ),
    ];
    for (processor, line, cycles) in rows {
        let found = Estimate::of(&[operation(processor, line).unwrap()]);
        assert_eq!(found.cycles, cycles, "{line}");
    }
}

#[test]
fn a_call_has_no_estimate() {
    assert_eq!(
        operation(Processor::Gfx942, "s_swappc_b64 s[30:31], s[4:5]"),
        None
    );
}
