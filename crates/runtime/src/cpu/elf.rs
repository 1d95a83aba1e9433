//! Loads a self-contained ELF library from memory. It may import nothing, so no system loader is needed.

use super::instruction_cache;
use crate::error::{Error, Result, ensure, error};
use memmap2::{MmapMut, MmapRaw};
use object::elf::{self, FileHeader64, ProgramHeader64};
use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, Sym, SymbolTable};
use object::{LittleEndian, SymbolIndex};
use std::ffi::CStr;
use std::ops::Range;

type Header = FileHeader64<LittleEndian>;
const LE: LittleEndian = LittleEndian;
const MAX_IMAGE_BYTES: usize = 1 << 31;

/// This machine's number, and its relocations: the load address plus the addend, then those of a symbol's address.
const HOST: (u16, u32, &[u32]) = if cfg!(target_arch = "x86_64") {
    (elf::EM_X86_64, elf::R_X86_64_RELATIVE, &[elf::R_X86_64_64, elf::R_X86_64_GLOB_DAT, elf::R_X86_64_JUMP_SLOT])
} else if cfg!(target_arch = "aarch64") {
    (
        elf::EM_AARCH64,
        elf::R_AARCH64_RELATIVE,
        &[elf::R_AARCH64_ABS64, elf::R_AARCH64_GLOB_DAT, elf::R_AARCH64_JUMP_SLOT],
    )
} else {
    (elf::EM_RISCV, elf::R_RISCV_RELATIVE, &[elf::R_RISCV_64, elf::R_RISCV_JUMP_SLOT])
};

/// A library in memory, relocated and protected. All of it can be read.
pub struct Image {
    map: MmapRaw,
    /// The offsets of executable segments.
    code: Vec<Range<usize>>,
    /// The address of the symbol that was asked for.
    pub entry: *const u8,
    /// What must be called before anything else.
    pub initializers: Vec<*const u8>,
}

impl From<object::Error> for Error {
    fn from(error: object::Error) -> Self {
        Self::new(error.to_string())
    }
}

fn span(start: u64, size: u64) -> Range<usize> {
    start as usize..start.saturating_add(size) as usize
}

fn extent(segment: &ProgramHeader64<LittleEndian>) -> Range<usize> {
    span(segment.p_vaddr(LE), segment.p_memsz(LE))
}

fn outside() -> Error {
    Error::new("an address lies outside the library")
}

impl Image {
    pub fn load(file: &[u8], symbol: &str) -> Result<Self> {
        let header = Header::parse(file)?;
        ensure!(header.is_little_endian() && header.e_type(LE) == elf::ET_DYN, "it is not a shared library");
        ensure!(header.e_machine(LE) == HOST.0, "it is for another architecture");
        let segments: Vec<_> =
            header.program_headers(LE, file)?.iter().filter(|one| one.p_type(LE) == elf::PT_LOAD).collect();
        let size = segments.iter().map(|segment| extent(segment).end).max().unwrap_or_default();
        ensure!((1..MAX_IMAGE_BYTES).contains(&size), "its segments are empty or too large");
        let mut map = MmapMut::map_anon(size).map_err(|error| error!("{error}"))?;
        for segment in &segments {
            let bytes = segment.data(LE, file).map_err(|()| outside())?;
            map[extent(segment)].get_mut(..bytes.len()).ok_or_else(outside)?.copy_from_slice(bytes);
        }

        let sections = header.sections(LE, file)?;
        let symbols = sections.symbols(LE, file, elf::SHT_DYNSYM)?;
        for section in sections.iter().filter(|section| section.sh_flags(LE) & u64::from(elf::SHF_ALLOC) != 0) {
            ensure!(!matches!(section.sh_type(LE), elf::SHT_REL | elf::SHT_RELR), "it has relocations other than RELA");
            if let Some((relocations, _)) = section.rela(LE, file)? {
                relocations.iter().try_for_each(|relocation| relocate(&mut map, relocation, &symbols))?;
            }
        }
        let mut initializers = Vec::new();
        for section in sections.iter().filter(|section| section.sh_type(LE) == elf::SHT_INIT_ARRAY) {
            let words = map.get(span(section.sh_addr(LE), section.sh_size(LE))).ok_or_else(outside)?.as_chunks().0;
            initializers.extend(words.iter().map(|&word| map.as_ptr().with_addr(u64::from_le_bytes(word) as usize)));
        }
        let entry = symbols.iter().find(|one| symbols.symbol_name(LE, one) == Ok(symbol.as_bytes()));
        let entry = map.as_ptr().wrapping_add(entry.ok_or_else(|| error!("it lacks {symbol}"))?.st_value(LE) as usize);

        let with_flag = |flag| segments.iter().filter(move |one| one.p_flags(LE) & flag != 0).map(|one| extent(one));
        let image = Self { map: map.into(), code: with_flag(elf::PF_X).collect(), entry, initializers };
        image.protect(0..size, libc::PROT_READ)?;
        with_flag(elf::PF_W).try_for_each(|data| image.protect(data, libc::PROT_READ | libc::PROT_WRITE))?;
        // Last, so that a page that holds both data and code is never writable.
        with_flag(elf::PF_X).try_for_each(|code| image.protect(code, libc::PROT_READ | libc::PROT_EXEC))?;
        for code in &image.code {
            // SAFETY: any bits are a byte.
            let bytes = unsafe { image.table(image.map.as_ptr().wrapping_add(code.start), code.len()) }?;
            instruction_cache::synchronize(bytes).map_err(|why| error!("its code cannot be made current: {why}"))?;
        }
        image.initializers.iter().chain([&entry]).try_for_each(|&function| image.check_code(function))?;
        Ok(image)
    }

    fn protect(&self, range: Range<usize>, access: i32) -> Result<()> {
        // SAFETY: `sysconf` has no preconditions.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let start = range.start / page * page;
        // SAFETY: the pages are this image's own, and nothing refers to them yet.
        let status = unsafe { libc::mprotect(self.map.as_mut_ptr().add(start).cast(), range.end - start, access) };
        ensure!(status == 0, "the system does not let it be executed: {}", std::io::Error::last_os_error());
        Ok(())
    }

    fn offset<T>(&self, pointer: *const T) -> usize {
        pointer.addr().wrapping_sub(self.map.as_ptr().addr())
    }

    pub fn check_code(&self, function: *const u8) -> Result<()> {
        self.code.iter().any(|code| code.contains(&self.offset(function))).then_some(()).ok_or_else(outside)
    }

    /// A table that the library points to.
    ///
    /// # Safety
    /// Any bits must be a valid `T`.
    pub unsafe fn table<T>(&self, start: *const T, count: usize) -> Result<&[T]> {
        if count == 0 {
            return Ok(&[]);
        }
        let end = self.offset(start).saturating_add(count.saturating_mul(size_of::<T>()));
        if end > self.map.len() || !start.is_aligned() {
            return Err(outside());
        }
        // SAFETY: the range is aligned and inside the image, all of which is readable.
        Ok(unsafe { std::slice::from_raw_parts(start, count) })
    }

    /// A C string that the library points to; null is empty.
    pub fn text(&self, start: *const u8) -> Result<String> {
        if start.is_null() {
            return Ok(String::new());
        }
        // SAFETY: any bits are a byte.
        let rest = unsafe { self.table(start, self.map.len().saturating_sub(self.offset(start))) }?;
        Ok(CStr::from_bytes_until_nul(rest).map_err(|_| outside())?.to_string_lossy().into_owned())
    }
}

fn relocate(image: &mut [u8], relocation: &elf::Rela64<LittleEndian>, symbols: &SymbolTable<Header>) -> Result<()> {
    let offset = match relocation.r_type(LE, false) {
        0 => return Ok(()),
        kind if kind == HOST.1 => 0,
        kind if HOST.2.contains(&kind) => {
            let symbol = symbols.symbol(SymbolIndex(relocation.r_sym(LE, false) as usize))?;
            let name = String::from_utf8_lossy(symbols.symbol_name(LE, symbol)?);
            ensure!(!symbol.is_undefined(LE), "it needs the outside symbol {name}");
            symbol.st_value(LE)
        }
        kind => return Err(error!("it has a relocation of the unknown type {kind}")),
    };
    let address =
        (image.as_ptr().expose_provenance() as u64).wrapping_add(offset).wrapping_add_signed(relocation.r_addend(LE));
    image.get_mut(span(relocation.r_offset(LE), 8)).ok_or_else(outside)?.copy_from_slice(&address.to_le_bytes());
    Ok(())
}
