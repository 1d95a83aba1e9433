//! The machine code of a code object. Each instruction is decoded once, when a wave first reaches it.

use crate::Arch;
use crate::access::Vmem;
use crate::instruction::Instruction;
use std::ops::Range;
use std::sync::OnceLock;

/// One line of a kernel's listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedInstruction {
    /// As llvm-objdump and the simulator's reports give it.
    pub address: u64,
    /// Where its bytes are in the code object's file.
    pub file_range: Range<usize>,
    /// None for a word that starts no known instruction.
    pub mnemonic: Option<String>,
}

/// The mnemonic of the instruction that `words` starts with, and its length in words, if the simulator can run it.
pub fn identify(words: &[u32], arch: Arch) -> Option<(String, usize)> {
    Instruction::decode(words, arch).map(|instruction| (instruction.operation.mnemonic(), instruction.words))
}

/// Addresses here are the file's: those of the device less `base`.
pub(crate) struct Program {
    pub arch: Arch,
    pub base: u64,
    /// With ECC, which is on unless the code object asks otherwise, a d16 load clears the register's other half.
    pub has_sram_ecc: bool,
    /// Errs toward true: any word counts that would be such an instruction.
    pub has_global_atomics: bool,
    start: u64,
    file_offset: usize,
    words: Vec<u32>,
    decoded: Vec<OnceLock<Option<Box<Instruction>>>>,
}

impl Program {
    pub fn new(arch: Arch, base: u64, has_sram_ecc: bool, start: u64, file_offset: usize, code: &[u8]) -> Program {
        let words: Vec<u32> = code.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect();
        let has_global_atomics =
            words.windows(2).filter_map(|pair| Vmem::decode([pair[0], pair[1]], arch)).any(|vmem| vmem.is_atomic());
        let decoded = words.iter().map(|_| OnceLock::new()).collect();
        Program { arch, base, has_sram_ecc, has_global_atomics, start, file_offset, words, decoded }
    }

    fn index(&self, address: u64) -> usize {
        // The rotation puts a misaligned address beyond all code.
        usize::try_from(address.wrapping_sub(self.start).rotate_right(2)).unwrap_or(usize::MAX)
    }

    pub fn word(&self, address: u64) -> Option<u32> {
        self.words.get(self.index(address)).copied()
    }

    #[inline]
    pub fn instruction(&self, address: u64) -> Option<&Instruction> {
        let index = self.index(address);
        let decode = || Instruction::decode(&self.words[index..], self.arch).map(Box::new);
        self.decoded.get(index)?.get_or_init(decode).as_deref()
    }

    /// Names an instruction in a report.
    pub fn describe(&self, address: u64) -> String {
        match self.instruction(address) {
            Some(instruction) => format!("{} at {address:#x}", instruction.operation.mnemonic()),
            None => format!("at {address:#x}"),
        }
    }

    pub fn list(&self, addresses: Range<u64>) -> Vec<ListedInstruction> {
        let mut listing = Vec::new();
        let mut address = addresses.start;
        while address < addresses.end && self.word(address).is_some() {
            let instruction = self.instruction(address);
            let bytes = 4 * instruction.map_or(1, |instruction| instruction.words);
            let offset = self.file_offset + 4 * self.index(address);
            let mnemonic = instruction.map(|instruction| instruction.operation.mnemonic());
            listing.push(ListedInstruction { address, file_range: offset..offset + bytes, mnemonic });
            address += bytes as u64;
        }
        listing
    }
}
