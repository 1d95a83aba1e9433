//! Verifies bytecode while decoding it by the table of instructions. The interpreter relies on this:
//!
//! - Every register is in the right bank and inside the frame, and a wide one starts on an even slot.
//! - Every global, type, rodata segment and callee exists.
//! - Calls and returns agree with the signatures.
//! - Every block ends in a terminator, and every branch goes to the start of a block.

use super::convention::{Convention, Segment};
use super::program::{Branch, Function, Instruction, Run};
use super::registers::INDEX_BITS;
use super::steps::{self, order_operands, step_for};
use crate::error::{Error, Result, ensure, error};
use tilery_abi::isa::decode::{Edge, Operand, Reader};
use tilery_abi::isa::{self, Field, IMPORT_BIT, Kind, MOVE_BIT, Op, REF_BIT};
use tilery_abi::module as format;

pub struct Scope<'a> {
    pub module: &'a format::Module<'a>,
    pub functions: Vec<Convention>,
    pub imports: Vec<Convention>,
    pub checks_leaks: bool,
}

struct Decoder<'a> {
    scope: &'a Scope<'a>,
    source: &'a format::Function<'a>,
    reader: Reader<'a>,
    /// The byte offset of each block, and the index of its first instruction.
    blocks: Vec<(u32, u32)>,
    function: Function,
}

pub fn function(scope: &Scope, index: usize) -> Result<Function> {
    let source = &scope.module.functions[index];
    let function = Function { index, signature: source.signature.clone(), ..Function::default() };
    let mut decoder = Decoder { scope, source, reader: Reader::new(&source.bytecode), blocks: Vec::new(), function };
    let outcome = decoder.frame(&scope.functions[index]).and_then(|()| decoder.body());
    outcome.map_err(|error| {
        error.within(format_args!("in function {index}, before byte {}", decoder.reader.position()))
    })?;
    Ok(decoder.function)
}

impl<'a> Decoder<'a> {
    fn frame(&mut self, convention: &Convention) -> Result<()> {
        let (slots, refs) = (self.source.slot_count, self.source.ref_count);
        ensure!(slots <= isa::MAX_SLOTS && refs <= isa::MAX_REFS, "it has too many registers");
        let arguments = convention.fixed_arguments().ok_or_else(|| error!("only an import can be variadic"))?;
        let (mut next_slot, mut next_ref) = (0u16, 0);
        for &kind in &arguments {
            let register =
                if kind == Kind::Ref { next_ref | REF_BIT } else { next_slot.next_multiple_of(kind.slots()) };
            self.check(register, kind)?;
            match kind {
                Kind::Ref => next_ref += 1,
                _ => next_slot = register + kind.slots(),
            }
            self.function.argument_registers.push(register);
        }
        self.function.arguments = arguments;
        self.function.results = convention.results.clone();
        // Operands that an op lacks read cell 0.
        self.function.cell_count = slots.max(1).into();
        self.function.ref_count = refs.into();
        Ok(())
    }

    fn body(&mut self) -> Result<()> {
        ensure!(self.source.block_count > 0, "it has no blocks");
        for _ in 0..self.source.block_count {
            let first = self.function.code.len();
            self.blocks.push((self.reader.position() as u32, first as u32));
            ensure!(self.reader.byte().ok_or_else(cut_short)? == isa::BLOCK_MARKER, "a block has no marker");
            let mut count = 1;
            while !self.instruction()?.ends_block() {
                count += 1;
            }
            self.function.code[first].cost = count;
        }
        let rest = &self.source.bytecode[self.reader.position()..];
        ensure!(rest.iter().all(|&byte| byte == 0), "code follows the last block");
        for branch in &mut self.function.branches {
            let block = self.blocks.binary_search_by_key(&branch.target, |block| block.0);
            branch.target = self.blocks[block.map_err(|_| error!("no block starts at byte {}", branch.target))?].1;
        }
        for (index, instruction) in self.function.code.iter_mut().enumerate() {
            instruction.index = index as u32;
            let branches = instruction.branches.of(&self.function.branches);
            instruction.exits.iter_mut().zip(branches).for_each(|(exit, branch)| *exit = *branch);
        }
        let Function { code, lists, .. } = &mut self.function;
        order_operands(code);
        for index in 0..code.len() {
            let is_checked = self.scope.checks_leaks && code[index].op == Op::Return;
            if let Some(step) = if is_checked { Some(steps::decline as _) } else { step_for(&code[index..], lists) } {
                (code[index].step, code[index].has_step) = (step, true);
            }
        }
        Ok(())
    }

    fn keep(&mut self, entries: &[u16]) -> Run {
        let start = self.function.lists.len();
        self.function.lists.extend(entries);
        Run::from(start..self.function.lists.len())
    }

    fn check(&self, register: u16, kind: Kind) -> Result<()> {
        let valid = match kind {
            Kind::Ref => register & REF_BIT != 0 && register & INDEX_BITS < self.source.ref_count,
            _ => {
                register.is_multiple_of(kind.slots()) && register.saturating_add(kind.slots()) <= self.source.slot_count
            }
        };
        ensure!(valid, "{register:#06x} is not a register of this function for {}", kind.name());
        Ok(())
    }

    fn check_all(&self, registers: &[u16], kinds: &[Kind]) -> Result<()> {
        ensure!(registers.len() == kinds.len(), "{} values stand where {} are needed", registers.len(), kinds.len());
        registers.iter().zip(kinds).try_for_each(|(&register, &kind)| self.check(register, kind))
    }

    fn register(&self, register: u64, kind: Kind) -> Result<u16> {
        self.check(register as u16, kind).map(|()| register as u16)
    }

    fn branch(&mut self, Edge { target, moves }: &Edge) -> Result<()> {
        let (pairs, mut first_moves) = (moves.as_chunks().0, Branch::default().first_moves);
        pairs.iter().try_for_each(|pair: &[u16; 2]| self.check_all(pair, &[bank(pair[0]); 2]))?;
        first_moves.iter_mut().zip(pairs).for_each(|(copy, pair)| *copy = *pair);
        let moves = self.keep(moves);
        let goes_back = *target < self.reader.position();
        self.function.branches.push(Branch { target: *target as u32, moves, first_moves, goes_back });
        Ok(())
    }

    fn callee(&self, callee: u64) -> Result<&'a Convention> {
        let (index, imported) = (callee as u32 & !IMPORT_BIT, callee as u32 & IMPORT_BIT != 0);
        let (all, what) = if imported { (&self.scope.imports, "import") } else { (&self.scope.functions, "function") };
        all.get(index as usize).ok_or_else(|| error!("{what} {index} does not exist"))
    }

    fn instruction(&mut self) -> Result<Op> {
        use Operand::*;
        let (offset, module) = (self.reader.position() as u32, self.scope.module);
        let op = self.reader.opcode().ok_or_else(cut_short)?;
        let op = op.map_err(|opcode| error!("{opcode:#04x} is not an instruction"))?;
        let mut decoded = Instruction { offset, ..Instruction::new(op) };
        let (mut reads, mut segments, first_branch) = (decoded.reads.iter_mut(), None, self.function.branches.len());
        let mut read = |register| *reads.next().expect("no op reads more registers") = register;
        for &field in op.instruction().fields {
            match (field, self.reader.operand(field).ok_or_else(cut_short)?) {
                (Field::Read(kind), Number(register)) => {
                    let register = self.register(register, kind)?;
                    ensure!(register & MOVE_BIT == 0, "an operand of {} cannot be moved", op.instruction().mnemonic);
                    read(register);
                }
                (Field::Take, Number(register)) => read(self.register(register, Kind::Ref)?),
                (Field::Write(kind), Number(register)) => decoded.write = self.register(register, kind)?,
                (Field::Global(Kind::Ref), Number(index)) => {
                    decoded.number = existing(index, module.global_refs as usize, "ref global")?;
                }
                (Field::Global(kind), Number(offset)) => {
                    let starts = (module.global_bytes as usize + 1).saturating_sub(4 * usize::from(kind.slots()));
                    decoded.number = existing(offset, starts, "the global at byte")?;
                }
                (Field::Type, Number(index)) => decoded.ty = existing(index, module.types.len(), "type")? as u32,
                (Field::Rodata, Number(index)) => decoded.number = existing(index, module.rodata.len(), "constant")?,
                (Field::Immediate(_) | Field::Callee, Number(number)) => decoded.number = number,
                (Field::Text, Text(bytes)) => {
                    decoded.number = self.function.texts.len() as u64;
                    self.function.texts.push(String::from_utf8_lossy(bytes).into_owned());
                }
                (Field::ReadList(kind), List(registers)) => {
                    registers.iter().try_for_each(|&register| self.check(register, kind.unwrap_or(bank(register))))?;
                    decoded.read_list = self.keep(&registers);
                }
                (Field::WriteList, List(registers)) => decoded.write_list = self.keep(&registers),
                (Field::Segments, List(sizes)) => segments = Some(sizes),
                (_, Edges(edges)) => edges.iter().try_for_each(|edge| self.branch(edge))?,
                _ => unreachable!("the reader gives each field its own kind of operand"),
            }
        }
        decoded.branches = Run::from(first_branch..self.function.branches.len());
        match op {
            Op::Call | Op::CallVariadic | Op::CallYieldable | Op::CallVariadicYieldable => {
                return self.call(decoded, segments).map(|()| op);
            }
            Op::Return => self.check_all(decoded.read_list.of(&self.function.lists), &self.function.results)?,
            Op::ImportResolved => {
                ensure!(decoded.number as u32 & IMPORT_BIT != 0, "import.resolved names no import");
                self.callee(decoded.number)?;
            }
            _ => {}
        }
        self.function.code.push(decoded);
        Ok(op)
    }

    /// Every form becomes a plain call. Any call can be suspended, so a yieldable one is a call and then a branch.
    fn call(&mut self, call: Instruction, sizes: Option<Vec<u16>>) -> Result<()> {
        let callee = self.callee(call.number)?;
        let is_fixed = |segment: &Segment| matches!(segment, Segment::Fixed(_));
        ensure!(sizes.is_some() || callee.arguments.iter().all(is_fixed), "a plain call names a variadic import");
        let sizes = sizes.unwrap_or_else(|| vec![isa::FIXED_SEGMENT; callee.arguments.len()]);
        ensure!(sizes.len() == callee.arguments.len(), "a call has the wrong number of segments");
        let arguments = call.read_list.of(&self.function.lists);
        let (mut kinds, mut tuple_counts) = (Vec::new(), Vec::new());
        for (segment, size) in callee.arguments.iter().zip(sizes) {
            match segment {
                Segment::Fixed(kind) => kinds.push(*kind),
                Segment::Repeated(tuple) => {
                    let count = usize::from(size) * tuple.len();
                    ensure!(kinds.len() + count <= arguments.len(), "a call has too few arguments");
                    kinds.extend(tuple.iter().cycle().take(count));
                    tuple_counts.push(size);
                }
            }
        }
        self.check_all(arguments, &kinds)?;
        self.check_all(call.write_list.of(&self.function.lists), &callee.results)?;
        let segments = self.keep(&tuple_counts);
        self.function.code.push(Instruction { op: Op::Call, segments, ..call });
        if call.op.ends_block() {
            self.function.code.push(Instruction {
                branches: call.branches,
                offset: call.offset,
                ..Instruction::new(Op::Br)
            });
        }
        Ok(())
    }
}

fn cut_short() -> Error {
    Error::new("the code ends inside a block")
}

fn existing(index: u64, count: usize, what: &str) -> Result<u64> {
    ensure!(index < count as u64, "{what} {index} does not exist");
    Ok(index)
}

/// The narrowest kind that the register's bank holds.
fn bank(register: u16) -> Kind {
    if register & REF_BIT == 0 { Kind::I32 } else { Kind::Ref }
}
