//! One relocatable object with a model's kernels and weights, for a C program to link.

use crate::external::{self, Externals};
use crate::library::Entry;
use crate::link::function_of;
use crate::serialize::{Kernel, compile, in_parallel};
use crate::toolchain::{self, Compiler, Output};
use crate::translate::translate;
use object::read::elf::{ElfFile64, FileHeader};
use object::{LittleEndian, Object as _, ObjectSection, elf};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem::offset_of;
use tilery_abi::kernel::ALIGNMENT;
use tilery_dialects::hal::executable;
use tilery_dialects::target::{Architecture, Target};
use tilery_ir::{Error, Ir, Op, Result, SymbolTable};

type SectionHeader = elf::SectionHeader64<LittleEndian>;

/// On x86-64, more bytes than this go where they do not part code from data, which must lie within 2 GiB.
const MOST_NEAR_BYTES: usize = 1 << 30;
/// `SHF_X86_64_LARGE`.
const LARGE_SECTION: u64 = 1 << 28;

pub struct Object {
    /// The file, up to where the weights follow.
    pub head: Vec<u8>,
    pub kernel_symbols: Vec<String>,
    pub weights_symbol: String,
    /// The most bytes of local memory that a workgroup needs.
    pub local_memory: usize,
}

/// Compiles the lowered `exports`. Every symbol is hidden, and starts with `prefix`, which must be a C identifier.
pub fn build_object(ir: &Ir, exports: &[Op], target: &Target, prefix: &str, weight_bytes: usize) -> Result<Object> {
    let (compiler, linker) = (Compiler::new(target)?, toolchain::linker()?);
    let compiled = in_parallel(exports, |number, &export| {
        if external::is_external(ir, export) {
            return Ok((Vec::new(), Entry::of(ir, export, number)));
        }
        let module = ir.parent(export).and_then(|variant| executable::inner_module(ir, variant));
        let module = module.ok_or_else(|| ir.error(export, "this kernel has no source"))?;
        let mut entry = Entry::of(ir, export, number);
        entry.symbol.insert_str(0, prefix);
        let translation =
            translate(ir, export, function_of(ir, &SymbolTable::new(ir, module), export)?, &entry, target)?;
        entry.local_memory = translation.local_memory;
        let kernel = Kernel { export, entry, text: translation.text };
        Ok((compile(ir, &compiler, &kernel, Output::Object)?, kernel.entry))
    })?;
    let (mut objects, mut entries): (Vec<Vec<u8>>, Vec<Entry>) = compiled.into_iter().unzip();
    let mut externals = Externals::new(&linker, target, prefix);
    for (entry, &export) in entries.iter_mut().zip(exports).filter(|(_, export)| external::is_external(ir, **export)) {
        entry.symbol = externals.add(ir, export)?;
    }
    objects.retain(|object| !object.is_empty());
    objects.extend(externals.objects);

    let is_large = target.architecture == Architecture::X86_64 && weight_bytes > MOST_NEAR_BYTES;
    // Host code that meets the kernels of another compilation would compute nonsense, so it does not link.
    let fingerprint = BuildHasherDefault::<DefaultHasher>::default().hash_one((&objects, weight_bytes));
    let symbol = format!("{prefix}weights_{fingerprint:016x}");
    let section = if is_large { ".lrodata.weights" } else { ".rodata.weights" };
    let stand_in = format!("@{symbol} = hidden constant i8 0, section \"{section}\", align {ALIGNMENT}");
    let internal = |why: String| Error::new(format!("cannot make room for the weights: {why}")).into_internal();
    objects.push(compiler.compile(&stand_in, Output::Object).map_err(internal)?);
    let mut head = toolchain::merge(&linker, &objects)?;
    move_to_end(&mut head, section, weight_bytes, is_large).map_err(internal)?;
    Ok(Object {
        head,
        weights_symbol: symbol,
        local_memory: entries.iter().map(|entry| entry.local_memory).max().unwrap_or(0),
        kernel_symbols: entries.into_iter().map(|entry| entry.symbol).collect(),
    })
}

/// Makes a section the `size` bytes that will follow the file, so that neither LLVM nor the linker holds them.
fn move_to_end(file: &mut Vec<u8>, name: &str, size: usize, is_large: bool) -> Result<(), String> {
    let parsed = ElfFile64::<LittleEndian>::parse(&file[..]).map_err(|error| error.to_string())?;
    let index = parsed.section_by_name(name).ok_or("the linker dropped their section")?.index().0;
    let header = parsed.elf_header().e_shoff(LittleEndian) as usize + index * size_of::<SectionHeader>();
    let start = file.len().next_multiple_of(ALIGNMENT);
    file.resize(start, 0);
    let fields = [
        (offset_of!(SectionHeader, sh_flags), u64::from(elf::SHF_ALLOC) | if is_large { LARGE_SECTION } else { 0 }),
        (offset_of!(SectionHeader, sh_offset), start as u64),
        (offset_of!(SectionHeader, sh_size), size as u64),
    ];
    fields.into_iter().for_each(|(offset, value)| file[header + offset..][..8].copy_from_slice(&value.to_le_bytes()));
    Ok(())
}
