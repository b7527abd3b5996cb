//! What a function takes of the hardware, as its compiler states it: in comments, in a kernel's descriptor, or in the
//! metadata that the runtime reads.

use super::code::{lines, lines_with};
use rustc_hash::FxHashMap;

/// No real figure is near this, so sums of them cannot overflow.
const LARGEST_FIGURE: u32 = 1 << 28;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Resources {
    pub is_kernel: bool,
    pub vgprs: Option<u32>,
    pub agprs: Option<u32>,
    /// Both banks, as they lie in the register file.
    pub vector_registers: Option<u32>,
    /// What the descriptor asks for, which may be more.
    pub reserved_registers: Option<u32>,
    /// The same, in the blocks that a code object counts it in.
    pub register_blocks: Option<u32>,
    /// With VCC and the like.
    pub sgprs: Option<u32>,
    pub static_lds_bytes: Option<u32>,
    /// For each lane.
    pub scratch_bytes: Option<u32>,
    pub wave_size: Option<u32>,
    /// Whether a work-group is kept to one compute unit of RDNA's pair.
    pub is_cu_mode: bool,
    pub largest_work_group: Option<u32>,
    pub required_work_group: Option<u32>,
    /// llc's own figure.
    pub stated_occupancy: Option<u32>,
}

impl Resources {
    /// A comment, a `.set` or a line of the descriptor.
    pub(super) fn read_statement(&mut self, line: &str) {
        self.is_kernel |= line.starts_with(".amdhsa_kernel") || line == "; Kernel info:";
        let line = line
            .strip_suffix(" bytes/workgroup (compile time only)")
            .unwrap_or(line);
        let Some((key, value)) = line.rsplit_once([' ', '\t']) else {
            return;
        };
        let Some(value) = figure(value) else {
            return;
        };
        // Without comments, the symbols that `.set` defines say the same.
        let key = key
            .rsplit_once('.')
            .map_or(key, |(_, last)| last)
            .trim_ascii_end();
        let field = match key {
            "; NumVgprs:" | "num_vgpr," => &mut self.vgprs,
            "; NumAgprs:" => &mut self.agprs,
            "num_agpr," if value > 0 => &mut self.agprs,
            "; TotalNumVgprs:" => &mut self.vector_registers,
            "; NumVGPRsForWavesPerEU:" | "amdhsa_next_free_vgpr" => &mut self.reserved_registers,
            "; NumSgprs:" | "; TotalNumSgprs:" => &mut self.sgprs,
            "; LDSByteSize:" | "amdhsa_group_segment_fixed_size" => &mut self.static_lds_bytes,
            "; ScratchSize:" | "private_seg_size," | "amdhsa_private_segment_fixed_size" => {
                &mut self.scratch_bytes
            }
            "; Occupancy:" => &mut self.stated_occupancy,
            "amdhsa_wavefront_size32" => {
                self.wave_size = Some(if value == 1 { 32 } else { 64 });
                return;
            }
            "amdhsa_workgroup_processor_mode" => {
                self.is_cu_mode = value == 0;
                return;
            }
            _ => return,
        };
        *field = Some(value);
    }

    /// A key of a kernel's metadata.
    pub fn read_entry(&mut self, key: &str, value: u64) {
        let value = value.min(LARGEST_FIGURE.into()) as u32;
        let field = match key {
            ".agpr_count" => &mut self.agprs,
            ".vgpr_count" => &mut self.vector_registers,
            ".sgpr_count" => &mut self.sgprs,
            ".group_segment_fixed_size" => &mut self.static_lds_bytes,
            ".private_segment_fixed_size" => &mut self.scratch_bytes,
            ".wavefront_size" => &mut self.wave_size,
            ".max_flat_workgroup_size" => &mut self.largest_work_group,
            ".workgroup_processor_mode" => {
                self.is_cu_mode = value == 0;
                return;
            }
            // It comes once for each dimension.
            ".reqd_workgroup_size" => {
                let so_far = self.required_work_group.unwrap_or(1);
                self.required_work_group = Some(so_far.saturating_mul(value));
                return;
            }
            _ => return,
        };
        *field = Some(value);
    }

    /// Each figure from here, or else from `other`.
    pub(super) fn or(self, other: Resources) -> Resources {
        Resources {
            is_kernel: self.is_kernel || other.is_kernel,
            vgprs: self.vgprs.or(other.vgprs),
            agprs: self.agprs.or(other.agprs),
            vector_registers: self.vector_registers.or(other.vector_registers),
            reserved_registers: self.reserved_registers.or(other.reserved_registers),
            register_blocks: self.register_blocks.or(other.register_blocks),
            sgprs: self.sgprs.or(other.sgprs),
            static_lds_bytes: self.static_lds_bytes.or(other.static_lds_bytes),
            scratch_bytes: self.scratch_bytes.or(other.scratch_bytes),
            wave_size: self.wave_size.or(other.wave_size),
            is_cu_mode: self.is_cu_mode || other.is_cu_mode,
            largest_work_group: self.largest_work_group.or(other.largest_work_group),
            required_work_group: self.required_work_group.or(other.required_work_group),
            stated_occupancy: self.stated_occupancy.or(other.stated_occupancy),
        }
    }

    pub fn of_kernel() -> Resources {
        Resources {
            is_kernel: true,
            ..Resources::default()
        }
    }
}

fn figure(text: &str) -> Option<u32> {
    Some(text.parse::<u32>().ok()?.min(LARGEST_FIGURE))
}

/// What a text says of each kernel away from its code: the descriptors, wherever they stand, and the metadata.
pub fn of_kernels(text: &str) -> FxHashMap<String, Resources> {
    let mut kernels = in_metadata(text);
    for (start, line) in lines_with(text, ".amdhsa_kernel") {
        let Some(name) = line.strip_prefix(".amdhsa_kernel") else {
            continue;
        };
        let mut described = Resources::of_kernel();
        let statements = lines(&text[start..])
            .skip(1)
            .map(|(_, line)| line.trim_ascii());
        let is_inside =
            |line: &&str| !line.ends_with("amdhsa_kernel") && !line.starts_with(".amdhsa_kernel");
        for statement in statements.take_while(is_inside) {
            described.read_statement(statement);
        }
        let name = name.trim_ascii().trim_matches('"').to_owned();
        let known = kernels.entry(name).or_default();
        *known = known.or(described);
    }
    kernels
}

/// LLVM writes this YAML in one style, in which a kernel's own keys are those at the depth of its first.
fn in_metadata(text: &str) -> FxHashMap<String, Resources> {
    let mut kernels: Vec<(&str, Resources)> = Vec::new();
    for (start, _) in lines_with(text, "amdhsa.kernels:") {
        let mut kernel_depth = None;
        let mut key = "";
        for (_, line) in lines(&text[start..]).skip(1) {
            let entry = line.trim_start_matches([' ', '-']);
            let depth = line.len() - entry.len();
            if depth == 0 {
                break;
            }
            let is_own = *kernel_depth.get_or_insert(depth) == depth;
            if is_own && line[..depth].contains('-') {
                kernels.push(("", Resources::of_kernel()));
            }
            let mut value = entry;
            if is_own {
                (key, value) = entry.split_once(':').unwrap_or_default();
            }
            let Some((name, resources)) = kernels.last_mut() else {
                break;
            };
            if is_own && key == ".name" {
                *name = value
                    .trim_ascii()
                    .trim_start_matches("!str ")
                    .trim_matches(['\'', '"']);
            } else if key != ".args" {
                for number in value.split([',', '[', ']']) {
                    if let Ok(number) = number.trim_ascii().parse() {
                        resources.read_entry(key, number);
                    }
                }
            }
        }
    }
    let named = kernels.into_iter().filter(|(name, _)| !name.is_empty());
    named
        .map(|(name, resources)| (name.to_owned(), resources))
        .collect()
}
