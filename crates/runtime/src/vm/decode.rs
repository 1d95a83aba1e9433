//! Verifies bytecode while decoding it by the table of instructions. The interpreter relies on this:
//!
//! - Every register is in the right bank and inside the frame, and a wide one starts on an even slot.
//! - Every global, type, rodata segment and callee exists.
//! - Calls and returns agree with the signatures.
//! - Every block ends in a terminator, and every branch goes to the start of a block.

use super::convention::{Convention, Segment};
use super::program::{Branch, Function, Instruction, Run};
use super::registers::INDEX_BITS;
use super::steps::{order_operands, step_for};
use crate::error::{Result, ensure, error};
use tilery_abi::isa::{self, Field, IMPORT_BIT, Kind, MOVE_BIT, Op, REF_BIT};
use tilery_abi::module as format;

pub struct Scope<'a> {
    pub module: &'a format::Module<'a>,
    pub functions: Vec<Convention>,
    pub imports: Vec<Convention>,
}

struct Decoder<'a> {
    scope: &'a Scope<'a>,
    source: &'a format::Function<'a>,
    position: usize,
    /// The byte offset of each block, and the index of its first instruction.
    blocks: Vec<(u32, u32)>,
    function: Function,
}

pub fn function(scope: &Scope, index: usize) -> Result<Function> {
    let source = &scope.module.functions[index];
    let function = Function { index, signature: source.signature.clone(), ..Function::default() };
    let mut decoder = Decoder { scope, source, position: 0, blocks: Vec::new(), function };
    let outcome = decoder.frame(&scope.functions[index]).and_then(|()| decoder.body());
    outcome.map_err(|error| error.within(format_args!("in function {index}, before byte {}", decoder.position)))?;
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
            self.blocks.push((self.position as u32, self.function.code.len() as u32));
            ensure!(self.u8()? == isa::BLOCK_MARKER, "a block has no marker");
            while !self.instruction()?.ends_block() {}
        }
        ensure!(self.source.bytecode[self.position..].iter().all(|&byte| byte == 0), "code follows the last block");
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
            if let Some(step) = step_for(&code[index..], lists) {
                (code[index].step, code[index].has_step) = (step, true);
            }
        }
        Ok(())
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        let bytes = self.source.bytecode.get(self.position..self.position + count);
        let bytes = bytes.ok_or_else(|| error!("the code ends inside a block"))?;
        self.position += count;
        Ok(bytes)
    }

    fn number(&mut self, size: usize) -> Result<u64> {
        Ok(self.take(size)?.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    fn u8(&mut self) -> Result<u8> {
        Ok(self.number(1)? as u8)
    }

    fn u16(&mut self) -> Result<u16> {
        Ok(self.number(2)? as u16)
    }

    fn index(&mut self, count: usize, what: &str) -> Result<u64> {
        let index = self.number(4)?;
        ensure!(index < count as u64, "{what} {index} does not exist");
        Ok(index)
    }

    /// A padded count, and `width` entries for each.
    fn list(&mut self, width: usize) -> Result<Vec<u16>> {
        self.take(self.position % 2)?;
        (0..usize::from(self.u16()?) * width).map(|_| self.u16()).collect()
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

    fn register(&mut self, kind: Kind) -> Result<u16> {
        let register = self.u16()?;
        self.check(register, kind).map(|()| register)
    }

    fn branch(&mut self) -> Result<()> {
        let (target, moves) = (self.number(4)? as u32, self.list(2)?);
        moves.chunks(2).try_for_each(|pair| self.check_all(pair, &[bank(pair[0]); 2]))?;
        let (only_move, moves) = (moves[..].try_into().unwrap_or_default(), self.keep(&moves));
        self.function.branches.push(Branch { target, moves, only_move });
        Ok(())
    }

    fn callee(&self, callee: u64) -> Result<&'a Convention> {
        let (index, imported) = (callee as u32 & !IMPORT_BIT, callee as u32 & IMPORT_BIT != 0);
        let (all, what) = if imported { (&self.scope.imports, "import") } else { (&self.scope.functions, "function") };
        all.get(index as usize).ok_or_else(|| error!("{what} {index} does not exist"))
    }

    fn opcode(&mut self) -> Result<Op> {
        let first = self.u8()?;
        let prefix = matches!(first, isa::F32_PREFIX | isa::F64_PREFIX).then_some(first);
        let opcode = if prefix.is_some() { self.u8()? } else { first };
        Op::from_opcode(prefix, opcode).ok_or_else(|| error!("{opcode:#04x} is not an instruction"))
    }

    fn instruction(&mut self) -> Result<Op> {
        let (op, module) = (self.opcode()?, self.scope.module);
        let mut decoded = Instruction::new(op);
        let (mut reads, mut segments, first_branch) = (decoded.reads.iter_mut(), None, self.function.branches.len());
        let mut read = |register| *reads.next().expect("no op reads more registers") = register;
        for &field in op.instruction().fields {
            match field {
                Field::Read(kind) => {
                    let register = self.register(kind)?;
                    ensure!(register & MOVE_BIT == 0, "an operand of {} cannot be moved", op.instruction().mnemonic);
                    read(register);
                }
                Field::Take => read(self.register(Kind::Ref)?),
                Field::Write(kind) => decoded.write = self.register(kind)?,
                Field::Immediate(kind) => decoded.number = self.number(4 * usize::from(kind.slots()))?,
                Field::Global(Kind::Ref) => decoded.number = self.index(module.global_refs as usize, "ref global")?,
                Field::Global(kind) => {
                    let starts = (module.global_bytes as usize + 1).saturating_sub(4 * usize::from(kind.slots()));
                    decoded.number = self.index(starts, "the global at byte")?;
                }
                Field::Type => decoded.ty = self.index(module.types.len(), "type")? as u32,
                Field::Rodata => decoded.number = self.index(module.rodata.len(), "constant")?,
                Field::Callee => decoded.number = self.number(4)?,
                Field::Text => {
                    let length = self.u16()?.into();
                    let text = String::from_utf8_lossy(self.take(length)?).into_owned();
                    decoded.number = self.function.texts.len() as u64;
                    self.function.texts.push(text);
                }
                Field::ReadList(kind) => {
                    let registers = self.list(1)?;
                    registers.iter().try_for_each(|&register| self.check(register, kind.unwrap_or(bank(register))))?;
                    decoded.read_list = self.keep(&registers);
                }
                Field::WriteList => decoded.write_list = self.list(1).map(|registers| self.keep(&registers))?,
                Field::Segments => segments = Some(self.list(1)?),
                Field::Branch => self.branch()?,
                Field::Cases => (0..self.u16()?).try_for_each(|_| self.branch())?,
                Field::Resume => {
                    let target = self.number(4)? as u32;
                    self.function.branches.push(Branch { target, ..Branch::default() });
                }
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
            self.function.code.push(Instruction { branches: call.branches, ..Instruction::new(Op::Br) });
        }
        Ok(())
    }
}

/// The narrowest kind that the register's bank holds.
fn bank(register: u16) -> Kind {
    if register & REF_BIT == 0 { Kind::I32 } else { Kind::Ref }
}
