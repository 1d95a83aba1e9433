//! Reads a code object: its image, its relocations, and each kernel's descriptor and metadata.

use crate::memory::Memory;
use crate::program::{ListedInstruction, Program};
use crate::{Arch, Error, ErrorKind};
use object::elf::{self, FileHeader64};
use object::read::elf::{ElfFile64, FileHeader, ProgramHeader};
use object::{LittleEndian as Le, Object, ObjectSymbol, ObjectSymbolTable, RelocationFlags, RelocationTarget};
use rmpv::Value;
use std::ops::Range;
use std::sync::Arc;

const NT_AMDGPU_METADATA: u32 = 32;
const SRAM_ECC_FLAGS: u32 = 0xc00;
const SRAM_ECC_OFF: u32 = 0x800;
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_RELATIVE64: u32 = 13;
/// Bounds on what a damaged file can make the loader allocate.
const LARGEST_IMAGE: u64 = 1 << 30;
const LARGEST_ARGUMENTS: u32 = 1 << 20;

pub struct Module {
    pub arch: Arch,
    pub kernels: Vec<Arc<Kernel>>,
    pub(crate) address: u64,
}

/// Where an argument goes among the bytes of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    pub offset: u32,
    pub size: u32,
}

pub struct Kernel {
    pub name: String,
    pub arch: Arch,
    /// Those that the caller gives, in order.
    pub arguments: Vec<Argument>,
    pub lds_bytes: u32,
    /// For each thread.
    pub scratch_bytes: u32,
    pub max_threads: u32,
    /// The workgroup size that the code assumes, if it does.
    pub required_block: Option<[u32; 3]>,
    pub vgprs: u32,
    pub sgprs: u32,
    pub spilled_registers: u32,
    pub(crate) hidden_arguments: Vec<(String, Argument)>,
    pub(crate) argument_bytes: u32,
    pub(crate) has_dynamic_stack: bool,
    /// The 64 bytes that tell the hardware how to start a wave.
    pub(crate) descriptor: [u32; 16],
    /// The addresses of its function in `program`.
    pub(crate) code: Range<u64>,
    pub(crate) program: Arc<Program>,
}

impl Kernel {
    /// The instructions of the kernel's own function, in order.
    pub fn instructions(&self) -> Vec<ListedInstruction> {
        self.program.list(self.code.clone())
    }
}

fn invalid(why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::InvalidCodeObject, format!("this is not a valid AMDGPU code object: {why}"))
}

impl Module {
    pub fn kernel(&self, name: &str) -> Option<Arc<Kernel>> {
        self.kernels.iter().find(|kernel| kernel.name == name).cloned()
    }

    pub(crate) fn load(bytes: &[u8], memory: &mut Memory) -> Result<Module, Error> {
        // The ELF reader needs aligned headers, and a container may hold the file anywhere.
        let mut copy = vec![0; bytes.len() + 8];
        let start = copy.as_ptr().addr().wrapping_neg() % 8;
        copy[start..start + bytes.len()].copy_from_slice(bytes);
        let file = ElfFile64::<Le>::parse(&copy[start..start + bytes.len()]).map_err(invalid)?;
        let arch = arch_of(file.elf_header())?;
        let mut image = image_of(&file)?;
        let allocation = memory.allocate(image.len() as u64, false)?;
        let address = allocation.address;
        match relocate(&file, &mut image, address).and_then(|()| kernels_of(&file, &image, address, arch)) {
            Ok(kernels) => {
                allocation.write(address, &image);
                Ok(Module { arch, kernels, address })
            }
            Err(error) => memory.free(address).and(Err(error)),
        }
    }
}

fn arch_of(header: &FileHeader64<Le>) -> Result<Arch, Error> {
    if header.e_machine(Le) != elf::EM_AMDGPU {
        return Err(invalid("it is for another kind of processor"));
    }
    if header.e_type(Le) != elf::ET_DYN {
        return Err(invalid("it is not linked; link it with ld.lld -shared"));
    }
    Arch::of_elf_flags(header.e_flags(Le)).ok_or_else(|| {
        let number = header.e_flags(Le) & 0xff;
        let message = format!(
            "the simulator runs code for gfx90a, gfx942 and gfx950, and this is for another GPU (ELF machine \
             {number:#x}); compile for one of those"
        );
        Error::new(ErrorKind::UnsupportedArch, message)
    })
}

fn image_of(file: &ElfFile64<Le>) -> Result<Vec<u8>, Error> {
    let mut image = Vec::new();
    for segment in file.elf_program_headers().iter().filter(|segment| segment.p_type(Le) == elf::PT_LOAD) {
        let data = segment.data(Le, file.data()).map_err(|()| invalid("a segment lies outside the file"))?;
        let end = segment.p_vaddr(Le).saturating_add(segment.p_memsz(Le));
        if end > LARGEST_IMAGE || data.len() as u64 > segment.p_memsz(Le) {
            return Err(invalid("a segment has an impossible size"));
        }
        image.resize(image.len().max(end as usize), 0);
        image[segment.p_vaddr(Le) as usize..][..data.len()].copy_from_slice(data);
    }
    Ok(image)
}

fn relocate(file: &ElfFile64<Le>, image: &mut [u8], address: u64) -> Result<(), Error> {
    for (offset, relocation) in file.dynamic_relocations().into_iter().flatten() {
        let target = match (relocation.flags(), relocation.target(), file.dynamic_symbol_table()) {
            (RelocationFlags::Elf { r_type: R_AMDGPU_RELATIVE64 }, _, _) => 0,
            (RelocationFlags::Elf { r_type: R_AMDGPU_ABS64 }, RelocationTarget::Symbol(index), Some(symbols)) => {
                let symbol = symbols.symbol_by_index(index).map_err(invalid)?;
                if symbol.is_undefined() {
                    let name = symbol.name().map_err(invalid)?;
                    return Err(invalid(format!("it uses '{name}' and does not define it; link in what does")));
                }
                symbol.address()
            }
            (flags, _, _) => return Err(invalid(format!("it has a relocation of an unknown kind, {flags:?}"))),
        };
        let place = image.get_mut(offset as usize..).and_then(|rest| rest.first_chunk_mut());
        *place.ok_or_else(|| invalid("a relocation lies outside the image"))? =
            address.wrapping_add(target).wrapping_add_signed(relocation.addend()).to_le_bytes();
    }
    Ok(())
}

fn program_of(file: &ElfFile64<Le>, address: u64, arch: Arch) -> Result<Program, Error> {
    let has_sram_ecc = file.elf_header().e_flags(Le) & SRAM_ECC_FLAGS != SRAM_ECC_OFF;
    let mut segments = file.elf_program_headers().iter();
    let (start, file_offset, code) =
        match segments.find(|segment| segment.p_type(Le) == elf::PT_LOAD && segment.p_flags(Le) & elf::PF_X != 0) {
            Some(segment) => (segment.p_vaddr(Le), segment.p_offset(Le), segment.data(Le, file.data())),
            None => (0, 0, Ok(&[][..])),
        };
    let code = code.map_err(|()| invalid("its code lies outside the file"))?;
    Ok(Program::new(arch, address, has_sram_ecc, start, file_offset as usize, code))
}

/// The function that a descriptor at `address` points to. One without a size reaches to the end of the code.
fn code_of(file: &ElfFile64<Le>, descriptor: &[u32; 16], address: u64) -> Range<u64> {
    let entry = address.wrapping_add(u64::from(descriptor[4]) | u64::from(descriptor[5]) << 32);
    let mut symbols = file.dynamic_symbols().chain(file.symbols());
    let size = symbols.find(|symbol| symbol.address() == entry && symbol.size() != 0).map(|symbol| symbol.size());
    entry..entry.saturating_add(size.unwrap_or(u64::MAX))
}

fn kernels_of(file: &ElfFile64<Le>, image: &[u8], address: u64, arch: Arch) -> Result<Vec<Arc<Kernel>>, Error> {
    let program = Arc::new(program_of(file, address, arch)?);
    let mut kernels = Vec::new();
    for metadata in metadata_of(file)? {
        for entry in metadata["amdhsa.kernels"].as_array().into_iter().flatten() {
            let symbol = entry[".symbol"].as_str().unwrap_or_default();
            let found = file.dynamic_symbols().chain(file.symbols()).find(|found| found.name() == Ok(symbol));
            let offset = found.ok_or_else(|| invalid(format!("it lacks the symbol '{symbol}'")))?.address();
            let bytes = image.get(offset as usize..).and_then(|rest| rest.first_chunk::<64>());
            let words = bytes.ok_or_else(|| invalid(format!("'{symbol}' lies outside the image")))?.as_chunks().0;
            let descriptor = std::array::from_fn(|index| u32::from_le_bytes(words[index]));
            let code = code_of(file, &descriptor, offset);
            kernels.push(Arc::new(kernel_of(entry, descriptor, code, program.clone())?));
        }
    }
    Ok(kernels)
}

fn metadata_of(file: &ElfFile64<Le>) -> Result<Vec<Value>, Error> {
    let mut documents = Vec::new();
    for segment in file.elf_program_headers() {
        for note in segment.notes(Le, file.data()).map_err(invalid)?.into_iter().flatten() {
            let note = note.map_err(invalid)?;
            if note.name() == b"AMDGPU" && note.n_type(Le) == NT_AMDGPU_METADATA {
                documents.push(rmpv::decode::read_value_with_max_depth(&mut note.desc(), 64).map_err(invalid)?);
            }
        }
    }
    if documents.is_empty() { Err(invalid("it has no metadata note")) } else { Ok(documents) }
}

fn kernel_of(entry: &Value, descriptor: [u32; 16], code: Range<u64>, program: Arc<Program>) -> Result<Kernel, Error> {
    let number = |value: &Value| value.as_u64().map_or(0, |number| u32::try_from(number).unwrap_or(u32::MAX));
    let name = entry[".name"].as_str().ok_or_else(|| invalid("a kernel has no name"))?.to_string();
    let argument_bytes = number(&entry[".kernarg_segment_size"]);
    if argument_bytes > LARGEST_ARGUMENTS {
        return Err(invalid(format!("'{name}' has {argument_bytes} bytes of arguments")));
    }
    let (mut arguments, mut hidden_arguments) = (Vec::new(), Vec::new());
    for described in entry[".args"].as_array().into_iter().flatten() {
        let argument = Argument { offset: number(&described[".offset"]), size: number(&described[".size"]) };
        if argument.offset.saturating_add(argument.size) > argument_bytes {
            return Err(invalid(format!("an argument of '{name}' lies outside its {argument_bytes} bytes of them")));
        }
        match described[".value_kind"].as_str().and_then(|kind| kind.strip_prefix("hidden_")) {
            Some(kind) => hidden_arguments.push((kind.to_string(), argument)),
            None => arguments.push(argument),
        }
    }
    let required_block = [0, 1, 2].map(|axis| number(&entry[".reqd_workgroup_size"][axis]));
    Ok(Kernel {
        name,
        arch: program.arch,
        arguments,
        lds_bytes: descriptor[0],
        scratch_bytes: descriptor[1],
        max_threads: number(&entry[".max_flat_workgroup_size"]).min(1024),
        required_block: (required_block != [0; 3]).then_some(required_block),
        vgprs: number(&entry[".vgpr_count"]),
        sgprs: number(&entry[".sgpr_count"]),
        spilled_registers: number(&entry[".vgpr_spill_count"]).saturating_add(number(&entry[".sgpr_spill_count"])),
        hidden_arguments,
        argument_bytes,
        has_dynamic_stack: entry[".uses_dynamic_stack"].as_bool() == Some(true),
        descriptor,
        code,
        program,
    })
}
