//! Splits bytecode into blocks, instructions and operands by the table, without asking what they refer to.

use super::{BLOCK_MARKER, F32_PREFIX, F64_PREFIX, Field, Kind, Op};

/// The contents of a [`Field`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand<'a> {
    /// A register, an index, or the bits of a constant.
    Number(u64),
    Text(&'a [u8]),
    List(Vec<u16>),
    Edges(Vec<Edge>),
}

/// A way to a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The byte offset of the block.
    pub target: usize,
    /// Sources and destinations in turn.
    pub moves: Vec<u16>,
}

#[derive(Debug)]
pub struct Decoded<'a> {
    pub offset: usize,
    pub op: Op,
    /// One for each field of the op.
    pub operands: Vec<Operand<'a>>,
}

#[derive(Debug)]
pub struct Block<'a> {
    pub offset: usize,
    pub code: Vec<Decoded<'a>>,
}

/// The blocks of a function, up to its end or to the first bytes that are no instruction.
pub struct Body<'a> {
    pub blocks: Vec<Block<'a>>,
    /// The offset of those bytes.
    pub stopped_at: Option<usize>,
}

impl<'a> Body<'a> {
    pub fn decode(bytecode: &'a [u8], block_count: u16) -> Self {
        let (mut reader, mut blocks) = (Reader::new(bytecode), Vec::new());
        let stopped_at = (0..block_count).try_for_each(|_| reader.block(&mut blocks)).err();
        Self { blocks, stopped_at }
    }
}

/// Reads one piece after another. `None` says that the code ends inside the piece.
pub struct Reader<'a> {
    bytecode: &'a [u8],
    position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytecode: &'a [u8]) -> Self {
        Self { bytecode, position: 0 }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn byte(&mut self) -> Option<u8> {
        Some(self.take(1)?[0])
    }

    /// The error is a byte that is no opcode.
    pub fn opcode(&mut self) -> Option<Result<Op, u8>> {
        let first = self.byte()?;
        let prefix = matches!(first, F32_PREFIX | F64_PREFIX).then_some(first);
        let opcode = if prefix.is_some() { self.byte()? } else { first };
        Some(Op::from_opcode(prefix, opcode).ok_or(opcode))
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        let bytes = self.bytecode.get(self.position..self.position + count)?;
        self.position += count;
        Some(bytes)
    }

    fn number(&mut self, size: usize) -> Option<u64> {
        Some(self.take(size)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    /// A padded count, and `width` entries for each.
    fn list(&mut self, width: u64) -> Option<Vec<u16>> {
        self.take(self.position % 2)?;
        (0..self.number(2)? * width).map(|_| Some(self.number(2)? as u16)).collect()
    }

    fn edge(&mut self) -> Option<Edge> {
        Some(Edge { target: self.number(4)? as usize, moves: self.list(2)? })
    }

    pub fn operand(&mut self, field: Field) -> Option<Operand<'a>> {
        Some(match field {
            Field::Read(_) | Field::Take | Field::Write(_) => Operand::Number(self.number(2)?),
            Field::Immediate(Kind::I64 | Kind::F64) => Operand::Number(self.number(8)?),
            Field::Immediate(_) | Field::Global(_) | Field::Type | Field::Rodata | Field::Callee => {
                Operand::Number(self.number(4)?)
            }
            Field::Text => Operand::Text(self.number(2).and_then(|length| self.take(length as usize))?),
            Field::ReadList(_) | Field::WriteList | Field::Segments => Operand::List(self.list(1)?),
            Field::Branch => Operand::Edges(vec![self.edge()?]),
            Field::Cases => Operand::Edges((0..self.number(2)?).map(|_| self.edge()).collect::<Option<_>>()?),
            Field::Resume => Operand::Edges(vec![Edge { target: self.number(4)? as usize, moves: Vec::new() }]),
        })
    }

    fn instruction(&mut self) -> Option<Decoded<'a>> {
        let (offset, op) = (self.position, self.opcode()?.ok()?);
        let operands = op.instruction().fields.iter().map(|&field| self.operand(field)).collect::<Option<_>>()?;
        Some(Decoded { offset, op, operands })
    }

    /// Adds as much of a block as can be read. The error is the offset of the rest.
    fn block(&mut self, blocks: &mut Vec<Block<'a>>) -> Result<(), usize> {
        let (offset, mut code) = (self.position, Vec::<Decoded>::new());
        self.byte().filter(|&marker| marker == BLOCK_MARKER).ok_or(offset)?;
        let mut outcome = Ok(());
        while outcome.is_ok() && !code.last().is_some_and(|last| last.op.ends_block()) {
            let start = self.position;
            outcome = self.instruction().map(|decoded| code.push(decoded)).ok_or(start);
        }
        blocks.push(Block { offset, code });
        outcome
    }
}
