//! The size of a kernel's work-group, where the build knows more than the function states.

use crate::exec::stated_range;
use crate::mir::Function;
use crate::open::Input;

impl Input {
    /// Triton states only a limit, and always launches that many. All its modules have `@global_smem`.
    pub fn threads(&self, function: &Function) -> Option<[u32; 3]> {
        let has_warps = self
            .build()
            .is_some_and(|build| build.options.contains_key("num_warps"));
        let is_tritons = has_warps || self.module.preamble.contains("@global_smem = external");
        if !is_tritons
            || function.convention != "amdgpu_kernel"
            || function.work_group_size.is_some()
        {
            return None;
        }
        let (_, most) = stated_range(function)?;
        Some([most, 1, 1])
    }
}
