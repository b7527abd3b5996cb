//! The fuzz targets' entries, on a few damaged copies of their seeds.

use crate::harness;
use proptest::prelude::*;
use proptest::sample::Index;

const LOG: &str = include_str!("../../tests/builds/rescale.log");
const MIR: &str = include_str!("../../samples/divergent-loop.mir");
const ASSEMBLY: &str = "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx950\"\n\t.type k,@function\nk:\n.LBB0_1:\n\
    \tv_mfma_f32_16x16x32_f16 a[0:3], v[0:3], v[4:7], a[0:3]\n\ts_waitcnt vmcnt(1)\n\ts_nop 3\n\ts_cbranch_scc1 .LBB0_1\n\
    \ts_endpgm\n\t.amdhsa_kernel k\n\t\t.amdhsa_next_free_vgpr 12\n\t.end_amdhsa_kernel\n.Lfunc_end0:\n";
const ARRAY: &[u8] =
    b"\x93NUMPY\x01\0\x3c\0{'descr': '<i2', 'fortran_order': False, 'shape': (2, 2), }\n\x01\0\x02\0\x03\0\x04\0";
const DEBRIS: [&str; 8] = ["", "0", "99999999999", "4294967295", "\n", "-1", "é", ", "];

type Damage = Vec<(Index, usize, Index)>;

fn damaged(seed: &[u8], damage: &Damage) -> Vec<u8> {
    let mut bytes = seed.to_vec();
    for (place, length, debris) in damage {
        let start = place.index(bytes.len() + 1);
        bytes.splice(
            start..bytes.len().min(start + length),
            debris.get(&DEBRIS).bytes(),
        );
    }
    bytes
}

#[test]
fn the_seeds_are_read_whole() {
    harness::read_as_dumps(LOG.as_bytes()).unwrap();
    harness::run_work_group(MIR.as_bytes()).unwrap();
    assert_eq!(crate::study::execute::npy::read(ARRAY).unwrap().1.len(), 8);
    let assembly = crate::pipeline::assembly::Assembly::of_function(ASSEMBLY, "k").unwrap();
    assert_eq!(assembly.measures.loop_instructions, 4);
}

proptest! {
    #![proptest_config(crate::testing::seeded(16))]

    #[test]
    fn no_reader_panics(damage in prop::collection::vec((any::<Index>(), 0..4usize, any::<Index>()), 1..4)) {
        harness::read_as_final_code(&damaged(ASSEMBLY.as_bytes(), &damage));
        harness::read_as_array(&damaged(ARRAY, &damage));
        drop(harness::read_as_dumps(&damaged(LOG.as_bytes(), &damage)));
        drop(harness::run_work_group(&damaged(MIR.as_bytes(), &damage)));
    }
}
