//! The vm's instructions: one table that drives the dialect, the encoder, the verifier and the interpreter.

pub mod decode;
mod table;

pub use table::{INSTRUCTIONS, Op};

/// The first byte of every block.
pub const BLOCK_MARKER: u8 = 0x79;
/// The byte before the opcode of an instruction of the f32 set.
pub const F32_PREFIX: u8 = 0xE0;
/// The byte before the opcode of an instruction of the f64 set.
pub const F64_PREFIX: u8 = 0xE1;

/// Set in a register of the ref bank.
pub const REF_BIT: u16 = 0x8000;
/// Set in a ref register that is emptied as it is read.
pub const MOVE_BIT: u16 = 0x4000;
/// Set in a callee that is an index into the imports.
pub const IMPORT_BIT: u32 = 0x8000_0000;
/// The segment size of a parameter that is not variadic.
pub const FIXED_SEGMENT: u16 = 0xFFFF;
/// The most 32-bit slots that a function may have.
pub const MAX_SLOTS: u16 = 16384;
/// The most ref registers that a function may have.
pub const MAX_REFS: u16 = 8192;

/// What a register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    I32,
    I64,
    F32,
    F64,
    Ref,
}

impl Kind {
    /// How many 32-bit slots a value takes. A value of two starts on an even slot.
    pub const fn slots(self) -> u16 {
        match self {
            Kind::I32 | Kind::F32 => 1,
            Kind::I64 | Kind::F64 => 2,
            Kind::Ref => 0,
        }
    }

    /// Its letter in a signature string.
    pub const fn letter(self) -> char {
        match self {
            Kind::I32 => 'i',
            Kind::I64 => 'I',
            Kind::F32 => 'f',
            Kind::F64 => 'F',
            Kind::Ref => 'r',
        }
    }

    pub fn from_letter(letter: char) -> Option<Kind> {
        [Kind::I32, Kind::I64, Kind::F32, Kind::F64, Kind::Ref].into_iter().find(|kind| kind.letter() == letter)
    }

    pub const fn name(self) -> &'static str {
        match self {
            Kind::I32 => "i32",
            Kind::I64 => "i64",
            Kind::F32 => "f32",
            Kind::F64 => "f64",
            Kind::Ref => "ref",
        }
    }
}

/// One field of an encoded instruction. A *list* is padding to an even offset, a u16 count, and that many u16.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// A u16 register that is read. A ref here must not have [`MOVE_BIT`].
    Read(Kind),
    /// A u16 ref register that is read, and may have [`MOVE_BIT`].
    Take,
    /// A u16 register that is written.
    Write(Kind),
    /// A constant of 4 or 8 bytes.
    Immediate(Kind),
    /// A u32: the byte offset of a primitive global, or the index of a ref global.
    Global(Kind),
    /// A u32 index into the module's types.
    Type,
    /// A u32 index into the module's rodata.
    Rodata,
    /// A u32 index of a function, or of an import if it has [`IMPORT_BIT`].
    Callee,
    /// A u16 length and that many bytes.
    Text,
    /// A list of registers that are read: all of one kind, or of any. Refs may move.
    ReadList(Option<Kind>),
    /// A list of registers that are written.
    WriteList,
    /// A list with an entry per declared parameter: [`FIXED_SEGMENT`] or the number of tuples.
    Segments,
    /// The u32 offset of a block, padding to an even offset, a u16 count and that many (source, destination) registers.
    Branch,
    /// A u16 count, not padded, and that many [`Field::Branch`].
    Cases,
    /// The u32 offset of the block at which a yieldable call resumes.
    Resume,
}

/// A row of the table.
#[derive(Debug)]
pub struct Instruction {
    pub op: Op,
    /// The op's name in the vm dialect, without `vm.`.
    pub mnemonic: &'static str,
    pub prefix: Option<u8>,
    pub opcode: u8,
    /// What follows the opcode, in order.
    pub fields: &'static [Field],
}

impl Op {
    pub const fn instruction(self) -> &'static Instruction {
        &INSTRUCTIONS[self as usize]
    }

    pub fn from_mnemonic(mnemonic: &str) -> Option<Op> {
        INSTRUCTIONS.iter().find(|row| row.mnemonic == mnemonic).map(|row| row.op)
    }

    pub fn from_opcode(prefix: Option<u8>, opcode: u8) -> Option<Op> {
        const fn set(prefix: Option<u8>) -> usize {
            match prefix {
                None => 0,
                Some(F32_PREFIX) => 1,
                Some(F64_PREFIX) => 2,
                Some(_) => 3,
            }
        }
        static OPS: [[Option<Op>; 256]; 4] = {
            let mut ops = [[None; 256]; 4];
            let mut index = 0;
            while index < INSTRUCTIONS.len() {
                let row = &INSTRUCTIONS[index];
                ops[set(row.prefix)][row.opcode as usize] = Some(row.op);
                index += 1;
            }
            ops
        };
        OPS[set(prefix)][opcode as usize]
    }

    /// Whether the instruction is the last of its block.
    pub fn ends_block(self) -> bool {
        matches!(self, Op::Return | Op::Fail)
            || self.instruction().fields.iter().any(|field| matches!(field, Field::Branch | Field::Resume))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_is_found_by_its_opcode_and_its_mnemonic() {
        assert_eq!(INSTRUCTIONS.len(), 262);
        for row in INSTRUCTIONS {
            assert_eq!(Op::from_opcode(row.prefix, row.opcode), Some(row.op));
            assert_eq!(Op::from_mnemonic(row.mnemonic), Some(row.op));
        }
        assert_eq!(Op::from_opcode(None, BLOCK_MARKER), None);
    }
}
