//! What a build says of its launch.

use crate::pipeline::assembly::Dispatch;
use serde_json::{Map, Value as Json};

/// Triton gives a kernel all its LDS at launch. Only its options say how much.
pub fn triton_dispatch(options: &Map<String, Json>) -> Dispatch {
    let number = |value: Option<&Json>| u32::try_from(value?.as_u64()?).ok();
    let waves = number(options.get("num_warps"));
    let of_target = options
        .get("target")
        .and_then(|target| target.get("warp_size"));
    let wave_size = number(options.get("warp_size").or(of_target));
    Dispatch {
        dynamic_lds_bytes: number(options.get("shared")),
        work_group_size: waves
            .zip(wave_size)
            .map(|(waves, size)| waves.saturating_mul(size)),
    }
}
