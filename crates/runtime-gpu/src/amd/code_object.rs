//! An HSACO: a linked ELF file with a note that describes its kernels.

use object::LittleEndian as Le;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use rmpv::Value;

const NT_AMDGPU_METADATA: u32 = 32;

pub struct CodeObject {
    /// Such as `gfx942:xnack-`.
    pub target: String,
    pub kernels: Vec<Kernel>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Argument {
    Pointer { is_read_only: bool },
    Word,
    Other,
}

pub struct Kernel {
    pub name: String,
    /// Of its descriptor.
    pub symbol: String,
    /// Without those that the driver adds.
    pub arguments: Vec<Argument>,
    /// The one that the code assumes, if it does.
    pub workgroup_size: Option<[u32; 3]>,
    pub most_threads: u64,
    pub vgprs: u64,
    pub sgprs: u64,
    pub spilled_registers: u64,
    pub lds_bytes: u64,
    pub scratch_bytes: u64,
}

/// A copy of bytes at an address that suits the headers of an ELF file.
pub(crate) struct Aligned {
    storage: Vec<u8>,
    start: usize,
}

impl Aligned {
    pub fn new(bytes: &[u8]) -> Self {
        let mut storage = Vec::<u8>::with_capacity(bytes.len() + 8);
        let start = storage.as_ptr().addr().wrapping_neg() % 8;
        storage.resize(start, 0);
        storage.extend(bytes);
        Self { storage, start }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.storage[self.start..]
    }
}

impl CodeObject {
    pub fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(&elf::ELFMAG) && bytes.get(18..20) == Some(&elf::EM_AMDGPU.to_le_bytes())
    }

    /// HIP is given no length, so this also checks that all that the headers name lies within the bytes.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        if !Self::is_one(bytes) {
            return Err("its code is no ELF file for an AMD GPU".into());
        }
        let (copy, broken) = (Aligned::new(bytes), |error: object::Error| format!("its ELF file is damaged ({error})"));
        let bytes = copy.bytes();
        let header = FileHeader64::<Le>::parse(bytes).map_err(broken)?;
        let (segments, sections) =
            (header.program_headers(Le, bytes).map_err(broken)?, header.section_headers(Le, bytes).map_err(broken)?);
        let is_inside =
            |(offset, size): (u64, u64)| offset.checked_add(size).is_some_and(|end| end <= bytes.len() as u64);
        let is_whole = [segments.len(), sections.len()] == [header.e_phnum(Le), header.e_shnum(Le)].map(usize::from)
            && is_inside((header.e_shoff(Le), 0))
            && segments.iter().all(|segment| is_inside(segment.file_range(Le)))
            && sections.iter().filter_map(|section| section.file_range(Le)).all(is_inside);
        if !is_whole {
            return Err("a part of its ELF file lies outside it".into());
        }
        let (mut target, mut kernels) = (None, Vec::new());
        for segment in segments {
            for note in segment.notes(Le, bytes).map_err(broken)?.into_iter().flatten() {
                let note = note.map_err(broken)?;
                if note.name() == b"AMDGPU" && note.n_type(Le) == NT_AMDGPU_METADATA {
                    let metadata = rmpv::decode::read_value_with_max_depth(&mut note.desc(), 64);
                    let metadata = metadata.map_err(|error| format!("its metadata cannot be read: {error}"))?;
                    // A triple comes first.
                    let id = metadata["amdhsa.target"].as_str().and_then(|text| Some(&text[text.find("gfx")?..]));
                    target = target.or(id.map(|id| id.escape_debug().to_string()));
                    kernels.extend(each(&metadata["amdhsa.kernels"]).map(kernel));
                }
            }
        }
        Ok(Self {
            target: target.ok_or("its ELF file names no target, as code objects of version 4 and later do")?,
            kernels,
        })
    }
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn kernel(entry: &Value) -> Kernel {
    let (text, number) =
        (|key: &str| entry[key].as_str().unwrap_or_default().to_string(), |key: &str| entry[key].as_u64().unwrap_or(0));
    let size =
        [0, 1, 2].map(|axis: usize| entry[".reqd_workgroup_size"][axis].as_u64().and_then(|size| size.try_into().ok()));
    Kernel {
        name: text(".name"),
        symbol: text(".symbol"),
        arguments: each(&entry[".args"]).filter_map(argument).collect(),
        workgroup_size: (!size.contains(&None)).then(|| size.map(Option::unwrap_or_default)),
        most_threads: number(".max_flat_workgroup_size"),
        vgprs: number(".vgpr_count"),
        sgprs: number(".sgpr_count"),
        spilled_registers: number(".vgpr_spill_count").saturating_add(number(".sgpr_spill_count")),
        lds_bytes: number(".group_segment_fixed_size"),
        scratch_bytes: number(".private_segment_fixed_size"),
    }
}

fn argument(entry: &Value) -> Option<Argument> {
    Some(match (entry[".value_kind"].as_str().unwrap_or_default(), entry[".size"].as_u64()) {
        (kind, _) if kind.starts_with("hidden_") => return None,
        ("global_buffer", Some(8)) => {
            Argument::Pointer { is_read_only: entry[".actual_access"].as_str() == Some("read_only") }
        }
        ("by_value", Some(4)) => Argument::Word,
        _ => Argument::Other,
    })
}
