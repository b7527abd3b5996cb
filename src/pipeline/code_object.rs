//! Reads a code object's metadata. It is an ELF file, alone or with others in a bundle of clang's.

use super::assembly::{Resources, Target};
use anyhow::{Context, Result, bail, ensure};
use object::elf::{EM_AMDGPU, FileHeader64};
use object::read::ReadRef;
use object::read::elf::{ElfFile64, FileHeader, SectionHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol};
use rustc_hash::FxHashMap;
use serde_json::{Map, Value as Json};

const ELF: &[u8] = b"\x7fELF";
const BUNDLE: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_BUNDLE: &[u8] = b"CCOB";
/// `NT_AMDGPU_METADATA`, which holds MessagePack.
const METADATA_NOTE: u32 = 32;
const DESCRIPTOR_BYTES: u64 = 64;
/// The low six bits of `COMPUTE_PGM_RSRC1`, which is at this offset, count the blocks of registers less one.
const REGISTER_BLOCKS: usize = 48;

pub struct CodeObject<'a> {
    pub elf: &'a [u8],
    pub target: Target,
    pub kernels: FxHashMap<String, Resources>,
}

#[derive(serde::Deserialize)]
struct Metadata {
    #[serde(rename = "amdhsa.target")]
    target: Option<String>,
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<Map<String, Json>>,
}

pub fn is_code_object(bytes: &[u8]) -> bool {
    [ELF, BUNDLE, COMPRESSED_BUNDLE]
        .iter()
        .any(|magic| bytes.starts_with(magic))
}

/// One for each CPU that the file has code for.
pub fn read(bytes: &[u8]) -> Result<Vec<CodeObject<'_>>> {
    if bytes.starts_with(COMPRESSED_BUNDLE) {
        bail!(
            "it is a compressed bundle; `clang-offload-bundler --unbundle` takes out its code objects"
        );
    }
    if !bytes.starts_with(BUNDLE) {
        return Ok(vec![CodeObject::of_elf(bytes)?]);
    }
    let members = bundled(bytes).context("its bundle is damaged or cut off")?;
    members.into_iter().map(CodeObject::of_elf).collect()
}

/// After a count, each entry has an offset, a size, and the name of its target.
fn bundled(bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let mut place = BUNDLE.len() as u64;
    let number = |place: &mut u64| {
        let word = bytes.read_bytes(place, 8).ok()?;
        Some(u64::from_le_bytes(word.try_into().ok()?))
    };
    let mut members = Vec::new();
    for _ in 0..number(&mut place)? {
        let (offset, size, name_length) = (
            number(&mut place)?,
            number(&mut place)?,
            number(&mut place)?,
        );
        let name = bytes.read_bytes(&mut place, name_length).ok()?;
        if !name.starts_with(b"host") {
            members.push(bytes.read_bytes_at(offset, size).ok()?);
        }
    }
    Some(members)
}

impl CodeObject<'_> {
    fn of_elf(elf: &[u8]) -> Result<CodeObject<'_>> {
        const DAMAGED: &str = "it is damaged or cut off";
        let header = FileHeader64::<Endianness>::parse(elf).context(DAMAGED)?;
        let endian = header.endian()?;
        ensure!(
            header.e_machine(endian) == EM_AMDGPU,
            "it is an ELF file, but not for AMDGPU"
        );
        let mut object = CodeObject {
            elf,
            target: Target::default(),
            kernels: FxHashMap::default(),
        };
        for section in header.section_headers(endian, elf).context(DAMAGED)? {
            for note in section
                .notes(endian, elf)
                .context(DAMAGED)?
                .into_iter()
                .flatten()
            {
                let note = note.context(DAMAGED)?;
                if note.name() == b"AMDGPU" && note.n_type(endian).0 == METADATA_NOTE {
                    object.learn(
                        rmp_serde::from_slice(note.desc()).context("its metadata is damaged")?,
                    );
                }
            }
        }
        object.read_descriptors().context(DAMAGED)?;
        Ok(object)
    }

    /// The metadata has the registers that a kernel uses. Its descriptor has those that it is given.
    fn read_descriptors(&mut self) -> object::Result<()> {
        let file = ElfFile64::<Endianness>::parse(self.elf)?;
        for symbol in file.symbols().chain(file.dynamic_symbols()) {
            let name = symbol.name()?.strip_suffix(".kd");
            if let Some(resources) = name.and_then(|name| self.kernels.get_mut(name))
                && let Some(section) = symbol.section_index()
                && let Some(descriptor) = file
                    .section_by_index(section)?
                    .data_range(symbol.address(), DESCRIPTOR_BYTES)?
            {
                resources.register_blocks = Some(u32::from(descriptor[REGISTER_BLOCKS] & 0x3f) + 1);
            }
        }
        Ok(())
    }

    fn learn(&mut self, metadata: Metadata) {
        if let Some(id) = metadata.target {
            self.target = Target::named(&id);
        }
        for kernel in metadata.kernels {
            let mut resources = Resources::of_kernel();
            for (key, value) in &kernel {
                let values = value
                    .as_array()
                    .map_or(std::slice::from_ref(value), Vec::as_slice);
                for number in values.iter().filter_map(Json::as_u64) {
                    resources.read_entry(key, number);
                }
            }
            if let Some(name) = kernel.get(".name").and_then(Json::as_str) {
                self.kernels.insert(name.to_owned(), resources);
            }
        }
    }
}
