//! How many work-items a work-group has.

use super::convention;
use crate::mir::Function;

const MOST_THREADS: u32 = 1024;

/// What a function says of its work-group's size.
pub struct GroupSize {
    required: Option<[u32; 3]>,
    least: u32,
    most: u32,
    wave_size: u32,
    pub is_kernel: bool,
}

impl GroupSize {
    pub fn of(function: &Function) -> GroupSize {
        let (least, most) = stated_range(function).unwrap_or((1, MOST_THREADS));
        GroupSize {
            required: function
                .work_group_size
                .filter(|&size| count(size).is_some()),
            least,
            most: most.clamp(1, MOST_THREADS),
            wave_size: function.subtarget.wave_size,
            is_kernel: convention::is_kernel(function),
        }
    }

    /// Only a kernel runs more than one wave unasked, since another function's arguments are a wave's.
    fn stated(&self) -> Option<[u32; 3]> {
        let size = match self.required {
            None if self.least == self.most => [self.most, 1, 1],
            required => required?,
        };
        (self.is_kernel || count(size)? <= self.wave_size).then_some(size)
    }

    /// Whether there may be more waves than run unasked.
    pub fn is_open(&self) -> bool {
        self.stated().is_none() && self.most > self.wave_size
    }

    /// The code relies on what the function states, so another size is refused.
    pub fn choose(&self, asked: Option<[u32; 3]>) -> Result<[u32; 3], String> {
        let Some(asked) = asked else {
            // LLVM takes every value of a single lane for uniform, so a row is never too long.
            let width = self.required.map_or(self.most, |[width, ..]| width);
            return Ok(self.stated().unwrap_or([width.min(self.wave_size), 1, 1]));
        };
        let (least, most) = (self.least, self.most);
        match (self.required, count(asked)) {
            (Some([x, y, z]), _) if [x, y, z] != asked => {
                Err(format!("the function requires a work-group of {x},{y},{z}"))
            }
            (_, Some(count)) if (least..=most).contains(&count) => Ok(asked),
            _ => Err(format!(
                "the function is compiled for work-groups of {least} to {most} work-items"
            )),
        }
    }
}

/// The least and the most work-items, from the function's attribute.
pub fn stated_range(function: &Function) -> Option<(u32, u32)> {
    let (least, most) = function
        .attribute("amdgpu-flat-work-group-size")?
        .split_once(',')?;
    Some((least.trim().parse().ok()?, most.trim().parse().ok()?))
}

/// `None` if no work-group is of this size.
fn count(size: [u32; 3]) -> Option<u32> {
    let count = size.into_iter().try_fold(1, u32::checked_mul)?;
    (1..=MOST_THREADS).contains(&count).then_some(count)
}
