//! What a code object says of its kernels, in notes of MessagePack.

use object::read::elf::{ElfFile64, FileHeader, SectionHeader as _};
use object::{LittleEndian, elf};
use rmpv::Value;
use std::mem::offset_of;

const LE: LittleEndian = LittleEndian;
type File<'a> = ElfFile64<'a, LittleEndian>;
type Section = elf::SectionHeader64<LittleEndian>;
type Segment = elf::ProgramHeader64<LittleEndian>;

const OWNER: &[u8] = b"AMDGPU";
/// `NT_AMDGPU_METADATA`.
const METADATA: u32 = 32;
/// `EF_AMDGPU_MACH`.
const CHIP_FLAGS: u32 = 0xFF;
const KERNELS: &str = "amdhsa.kernels";
const NOT_A_CODE_OBJECT: &str = "is not a code object for an AMD GPU";

/// What one kernel takes of its GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelUsage {
    pub name: String,
    /// Such as `gfx942:xnack-`.
    pub target: String,
    /// With the accumulation registers.
    pub vector_registers: u64,
    pub scalar_registers: u64,
    /// Registers of both kinds.
    pub spills: u64,
    pub workgroup_bytes: u64,
    /// For each thread.
    pub private_bytes: u64,
    pub subgroup_size: u64,
    pub most_threads: u64,
    /// Without those that the launcher adds.
    pub argument_bytes: u64,
}

fn open(object: &[u8]) -> Result<File<'_>, String> {
    let file = File::parse(object).ok().filter(|file| file.elf_header().e_machine(LE) == elf::EM_AMDGPU);
    file.ok_or_else(|| NOT_A_CODE_OBJECT.into())
}

pub(super) fn names_a_chip(object: &[u8]) -> bool {
    open(object).is_ok_and(|file| file.elf_header().e_flags(LE) & CHIP_FLAGS != 0)
}

pub(super) fn is_linked(object: &[u8]) -> bool {
    open(object).is_ok_and(|file| file.elf_header().e_type(LE) == elf::ET_DYN)
}

/// Each note, with the index of its section.
fn notes(file: &File) -> Result<Vec<(usize, Value)>, String> {
    let (mut found, damaged) = (Vec::new(), || "has damaged metadata".to_string());
    for (index, section) in file.elf_section_table().iter().enumerate() {
        let Some(mut notes) = section.notes(LE, file.data()).map_err(|_| damaged())? else { continue };
        while let Some(note) = notes.next().map_err(|_| damaged())? {
            if note.name() == OWNER && note.n_type(LE) == METADATA {
                found.push((index, rmpv::decode::read_value(&mut note.desc()).map_err(|_| damaged())?));
            }
        }
    }
    Ok(found)
}

fn list<'a>(map: &'a Value, key: &str) -> &'a [Value] {
    map[key].as_array().map_or(&[], Vec::as_slice)
}

/// The kernels of an HSACO. An error continues a sentence about it.
pub fn kernel_usage(code_object: &[u8]) -> Result<Vec<KernelUsage>, String> {
    // The reader needs aligned bytes.
    let (code_object, mut kernels) = (code_object.to_vec(), Vec::new());
    for (_, note) in notes(&open(&code_object)?)? {
        let target = note["amdhsa.target"].as_str().and_then(|target| target.split_once("--")).unwrap_or_default().1;
        for kernel in list(&note, KERNELS) {
            let number = |map: &Value, key: &str| map[key].as_u64().unwrap_or(0);
            let is_stated = |arg: &&Value| !arg[".value_kind"].as_str().unwrap_or_default().starts_with("hidden_");
            let end = |arg| number(arg, ".offset").saturating_add(number(arg, ".size"));
            kernels.push(KernelUsage {
                name: kernel[".name"].as_str().unwrap_or_default().into(),
                target: target.into(),
                vector_registers: number(kernel, ".vgpr_count"),
                scalar_registers: number(kernel, ".sgpr_count"),
                spills: number(kernel, ".vgpr_spill_count").saturating_add(number(kernel, ".sgpr_spill_count")),
                workgroup_bytes: number(kernel, ".group_segment_fixed_size"),
                private_bytes: number(kernel, ".private_segment_fixed_size"),
                subgroup_size: number(kernel, ".wavefront_size"),
                most_threads: number(kernel, ".max_flat_workgroup_size"),
                argument_bytes: list(kernel, ".args").iter().filter(is_stated).map(end).max().unwrap_or(0),
            });
        }
    }
    Ok(kernels)
}

/// Linking leaves a note for each object, but some loaders read only the first. One for all takes their place.
pub(super) fn merge_notes(mut linked: Vec<u8>) -> Result<Vec<u8>, String> {
    let file = open(&linked)?;
    let notes = notes(&file)?;
    let [(index, Value::Map(first)), _, ..] = &notes[..] else { return Ok(linked) };
    let kernels: Vec<Value> = notes.iter().flat_map(|(_, note)| list(note, KERNELS)).cloned().collect();
    let entry = |(key, value): &(Value, Value)| {
        (key.clone(), if key.as_str() == Some(KERNELS) { Value::Array(kernels.clone()) } else { value.clone() })
    };
    let mut description = Vec::new();
    let merged = Value::Map(first.iter().map(entry).collect());
    rmpv::encode::write_value(&mut description, &merged).map_err(|why| why.to_string())?;
    let mut note = [OWNER.len() as u32 + 1, description.len() as u32, METADATA].map(u32::to_le_bytes).concat();
    for part in [OWNER, &description] {
        note.extend(part);
        note.resize(note.len().next_multiple_of(4), 0);
    }

    let (header, section) = (file.elf_header(), &file.elf_section_table().iter().as_slice()[*index]);
    let (start, room) = (section.sh_offset(LE), section.sh_size(LE) as usize);
    let mut sizes = vec![header.e_shoff(LE) as usize + index * size_of::<Section>() + offset_of!(Section, sh_size)];
    for (number, segment) in file.elf_program_headers().iter().enumerate() {
        if segment.p_type.get(LE) == elf::PT_NOTE && segment.p_offset.get(LE) == start {
            let place = header.e_phoff(LE) as usize + number * size_of::<Segment>();
            sizes.extend([offset_of!(Segment, p_filesz), offset_of!(Segment, p_memsz)].map(|field| place + field));
        }
    }
    if note.len() > room {
        return Err("their metadata lies in several sections".into());
    }
    sizes.into_iter().for_each(|place| linked[place..][..8].copy_from_slice(&(note.len() as u64).to_le_bytes()));
    note.resize(room, 0);
    linked[start as usize..][..room].copy_from_slice(&note);
    Ok(linked)
}
