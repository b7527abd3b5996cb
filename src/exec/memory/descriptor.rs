//! A buffer's descriptor: its base, and the range that it lets through.

use super::Space;
use super::address::{Location, sum};
use crate::exec::word::Value;
use crate::mir::target::Generation;

/// As one lane holds it.
#[derive(Clone, Copy)]
pub struct Descriptor {
    /// The base, the stride and the swizzle.
    pub low: Value,
    /// The number of records, and the flags.
    pub high: Value,
    pub generation: Generation,
}

impl Descriptor {
    /// Where `size` bytes go. A raw buffer has no index. `offset` includes the constant.
    pub fn locate(
        self,
        index: Option<Value>,
        offset: Value,
        scalar_offset: Value,
        size: u32,
    ) -> Location {
        let Descriptor { low, high, .. } = self;
        let has_index = index.is_some();
        let index = index.unwrap_or(Value::known(0));
        let limit = high.field(0, 32);
        if [low, limit, index, offset, scalar_offset]
            .iter()
            .any(|part| part.undefined != 0)
        {
            return Location::Undefined;
        }

        // How the range is checked varies with the generation and the descriptor's flags. The
        // address is known only where every way of checking gives the same answer.
        let stride = low.field(48, 14).bits;
        let swizzle = low.field(62, 2).bits;
        let adds_lane_number = high.field(55, 1).bits != 0;
        // Triton sets bit 62 with a stride to spread a raw buffer over the cache, which moves no byte.
        let is_plain = (swizzle == 0 || (swizzle == 1 && self.generation == Generation::Gfx9))
            && !adds_lane_number;
        let from_base = index.bits * stride + offset.bits + scalar_offset.bits;
        let is_raw = !has_index && (stride == 0 || swizzle == 1);
        let checks_bytes = self.generation < Generation::Gfx10 || high.field(60, 2).bits == 3;
        let is_opaque = [high, offset, index].iter().any(|part| part.is_opaque());
        if is_plain && is_raw && checks_bytes && offset.bits >= limit.bits && !is_opaque {
            return Location::OutOfRange;
        }
        let is_in_range = from_base + u64::from(size) <= limit.bits && index.bits < limit.bits;
        let address = sum(&[low.field(0, 48), Value::known(from_base)]).field(0, 48);
        let is_sure = is_plain && is_in_range && !is_opaque && !scalar_offset.is_opaque();
        Location::new(Space::Global, address.opaque_if(!is_sure), 0)
    }
}
