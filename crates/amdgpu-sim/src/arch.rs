//! The processors that are simulated.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Arch {
    Gfx90a,
    Gfx942,
    Gfx950,
}

impl Arch {
    pub const ALL: [Arch; 3] = [Arch::Gfx90a, Arch::Gfx942, Arch::Gfx950];

    pub fn name(self) -> &'static str {
        match self {
            Arch::Gfx90a => "gfx90a",
            Arch::Gfx942 => "gfx942",
            Arch::Gfx950 => "gfx950",
        }
    }

    /// Reads a processor's name or a target id, such as `gfx942:xnack-`.
    pub fn named(id: &str) -> Option<Arch> {
        Arch::ALL.into_iter().find(|arch| id.split(':').next() == Some(arch.name()))
    }

    /// The most LDS that a workgroup can have.
    pub fn lds_bytes(self) -> u32 {
        if self == Arch::Gfx950 { 160 << 10 } else { 64 << 10 }
    }

    pub fn lds_banks(self) -> usize {
        if self == Arch::Gfx950 { 64 } else { 32 }
    }

    /// The processor that the flags of a code object's ELF header name.
    pub(crate) fn of_elf_flags(flags: u32) -> Option<Arch> {
        match flags & 0xff {
            0x3f => Some(Arch::Gfx90a),
            0x4c => Some(Arch::Gfx942),
            0x4f => Some(Arch::Gfx950),
            _ => None,
        }
    }
}
