//! Encodes one function, field by field as the table of instructions lays each out.

use super::registers::{Registers, kind_of};
use super::{Tables, reflection, remap, signature_string};
use crate::liveness::Liveness;
use tilery_abi::isa::{self, BLOCK_MARKER, Field, IMPORT_BIT, Kind, MOVE_BIT, REF_BIT};
use tilery_abi::module::{Function, REQUIRES_F32, REQUIRES_F64, REQUIRES_UNWIND, REQUIRES_YIELD};
use tilery_dialects::vm;
use tilery_ir::{Attr, Block, HashMap, HashSet, Ir, Op, Result};

struct Encoder<'a> {
    ir: &'a Ir,
    tables: &'a mut Tables,
    liveness: Liveness,
    registers: Registers,
    /// Of the current block.
    last_uses: HashSet<(Op, usize)>,
    code: Vec<u8>,
    block_count: usize,
    /// Where a block's offset is still to be filled in.
    references: Vec<(usize, Block)>,
    requirements: u32,
}

pub(super) fn encode(ir: &Ir, function: Op, tables: &mut Tables) -> Result<Function<'static>> {
    tables.locations.begin_function(ir, function);
    let liveness = Liveness::new(ir, function, |_| true);
    let (registers, blocks) = (Registers::allocate(ir, function, &liveness)?, liveness.blocks.clone());
    let (last_uses, code, references) = Default::default();
    let mut encoder =
        Encoder { ir, tables, liveness, registers, last_uses, code, block_count: 0, references, requirements: 0 };
    let mut offsets = HashMap::default();
    for block in blocks {
        offsets.insert(block, encoder.open_block());
        encoder.last_uses = encoder.liveness.last_uses(ir, block);
        ir.iter_ops(block).try_for_each(|op| encoder.op(op))?;
    }
    for (place, block) in std::mem::take(&mut encoder.references) {
        encoder.patch(place, offsets[&block]);
    }
    let Encoder { registers, code, block_count, requirements, .. } = encoder;
    let block_count = i16::try_from(block_count).map_err(|_| {
        let message = format!("this function has {block_count} blocks, but a module allows {}", i16::MAX);
        ir.error(function, message).help("split it into smaller functions")
    })?;
    Ok(Function {
        signature: signature_string(ir, function),
        attributes: reflection(ir, function),
        bytecode: code.into(),
        // Any call may fail while the frame holds references.
        requirements: requirements | REQUIRES_UNWIND,
        block_count: block_count as u16,
        slot_count: registers.slot_count,
        ref_count: registers.ref_count,
    })
}

impl Encoder<'_> {
    fn u16(&mut self, value: u16) {
        self.code.extend(value.to_le_bytes());
    }

    fn u32(&mut self, value: u32) {
        self.code.extend(value.to_le_bytes());
    }

    /// Leaves room for a block's offset, and says where.
    fn blank(&mut self) -> usize {
        self.u32(0);
        self.code.len() - 4
    }

    fn patch(&mut self, place: usize, offset: u32) {
        self.code[place..place + 4].copy_from_slice(&offset.to_le_bytes());
    }

    fn open_block(&mut self) -> u32 {
        self.block_count += 1;
        self.tables.locations.begin_block();
        self.code.push(BLOCK_MARKER);
        self.code.len() as u32 - 1
    }

    fn count(&mut self, op: Op, count: usize) -> Result<()> {
        let too_many = |_| self.ir.error(op, format!("an instruction cannot list {count} things, only {}", u16::MAX));
        u16::try_from(count).map_err(too_many).map(|count| self.u16(count))
    }

    fn aligned_count(&mut self, op: Op, count: usize) -> Result<()> {
        self.code.resize(self.code.len().next_multiple_of(2), 0);
        self.count(op, count)
    }

    fn list(&mut self, op: Op, items: Vec<u16>) -> Result<()> {
        self.aligned_count(op, items.len())?;
        items.into_iter().for_each(|item| self.u16(item));
        Ok(())
    }

    fn opcode(&mut self, instruction: isa::Op) {
        let row = instruction.instruction();
        self.code.extend(row.prefix.into_iter().chain([row.opcode]));
        self.requirements |= match row.prefix {
            Some(isa::F32_PREFIX) => REQUIRES_F32,
            Some(_) => REQUIRES_F64,
            None if instruction == isa::Op::Yield => REQUIRES_YIELD,
            None => 0,
        };
    }

    fn op(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        self.tables.locations.add(ir, op, self.code.len());
        if ir.is(op, &vm::COND_FAIL) {
            return self.conditional_failure(op);
        }
        let mnemonic = match &ir.name(op)["vm.".len()..] {
            "global.address" => "const.i32",
            "cast.ref.any" => "assign.ref",
            own => own,
        };
        let Some(instruction) = isa::Op::from_mnemonic(mnemonic) else {
            return Err(ir.error(op, format!("'{}' has no encoding", ir.name(op))).help(super::RUN_THE_PIPELINE));
        };
        self.opcode(instruction);
        self.fields(op, instruction, 0)
    }

    /// A branch around a block that fails.
    fn conditional_failure(&mut self, op: Op) -> Result<()> {
        self.opcode(isa::Op::CondBr);
        self.u16(self.registers.get(self.ir.operand(op, 0)));
        let failing = self.blank();
        self.list(op, Vec::new())?;
        let passing = self.blank();
        self.list(op, Vec::new())?;
        let offset = self.open_block();
        self.patch(failing, offset);
        self.opcode(isa::Op::Fail);
        self.fields(op, isa::Op::Fail, 1)?;
        let offset = self.open_block();
        self.patch(passing, offset);
        Ok(())
    }

    /// An operand's register, marked to move if it is a reference that nothing needs afterwards.
    fn taken(&self, op: Op, index: usize) -> u16 {
        let register = self.registers.get(self.ir.operand(op, index));
        let moves = register & REF_BIT != 0 && self.last_uses.contains(&(op, index));
        if moves { register | MOVE_BIT } else { register }
    }

    fn ordinal(&self, op: Op, name: &str) -> u32 {
        let target = self.tables.target(self.ir, op, name).expect("a verified reference resolves");
        let ordinal = self.ir.int_attr(target, "ordinal").expect("ordinals are allocated") as u32;
        if self.ir.is(target, &vm::IMPORT) { ordinal | IMPORT_BIT } else { ordinal }
    }

    fn fields(&mut self, op: Op, instruction: isa::Op, first_operand: usize) -> Result<()> {
        let ir = self.ir;
        let (mut operands, mut successors) =
            (Vec::from_iter(first_operand..ir.operands(op).len()), 0..ir.successors(op).len());
        if instruction.instruction().mnemonic.starts_with("global.store.indirect") {
            // Bytecode has the address first.
            operands.reverse();
        }
        let mut operands = operands.into_iter();
        for &field in instruction.instruction().fields {
            const DECLARED: &str = "an op has what its instruction encodes";
            match field {
                Field::Read(_) => self.u16(self.registers.get(ir.operand(op, operands.next().expect(DECLARED)))),
                Field::Take => self.u16(self.taken(op, operands.next().expect(DECLARED))),
                Field::Write(_) => self.u16(self.registers.get(ir.result(op))),
                Field::Immediate(_) if ir.is(op, &vm::GLOBAL_ADDRESS) => self.u32(self.ordinal(op, "global")),
                Field::Immediate(kind) => {
                    let bits = ir.attr(op, "value").and_then(Attr::bits).expect(DECLARED);
                    self.code.extend(&bits.to_le_bytes()[..4 * usize::from(kind.slots())]);
                }
                Field::Global(_) => self.u32(self.ordinal(op, "global")),
                Field::Rodata => self.u32(self.ordinal(op, "rodata")),
                Field::Callee if instruction == isa::Op::ImportResolved => self.u32(self.ordinal(op, "import")),
                Field::Callee => self.u32(self.ordinal(op, "callee")),
                Field::Type => {
                    let value = ir.results(op).first().or(ir.operands(op).first()).expect(DECLARED);
                    let ty = ir.ty(*value);
                    let ty = if instruction == isa::Op::ListAlloc { vm::item_type(ty) } else { Some(ty) };
                    let index = self.tables.type_index(ty);
                    self.u32(index);
                }
                Field::Text => {
                    let text = ir.str_attr(op, if instruction == isa::Op::Trace { "event_name" } else { "message" });
                    let text = text.unwrap_or_default();
                    let text = &text[..text.floor_char_boundary(u16::MAX.into())];
                    self.u16(text.len() as u16);
                    self.code.extend(text.bytes());
                }
                Field::ReadList(_) if instruction == isa::Op::DiscardRefs => {
                    self.list(op, ir.operands(op).iter().map(|&value| self.registers.get(value)).collect())?
                }
                Field::ReadList(_) => self.list(op, operands.by_ref().map(|index| self.taken(op, index)).collect())?,
                Field::WriteList => {
                    self.list(op, vm::call_results(ir, op).iter().map(|&result| self.registers.get(result)).collect())?
                }
                Field::Segments => {
                    let import = self.tables.target(ir, op, "callee").expect(DECLARED);
                    let sizes = vm::encoded_segments(ir, op, import).expect("the module was checked");
                    self.list(op, sizes.into_iter().map(|size| size as u16).collect())?
                }
                Field::Branch => self.branch(op, successors.next().expect(DECLARED))?,
                Field::Cases => {
                    self.count(op, successors.len())?;
                    successors.try_for_each(|index| self.branch(op, index))?;
                }
                Field::Resume => {
                    self.requirements |= REQUIRES_YIELD;
                    let place = self.blank();
                    self.references.push((place, ir.successors(op)[0]));
                }
            }
        }
        Ok(())
    }

    fn branch(&mut self, op: Op, successor: usize) -> Result<()> {
        let (ir, target) = (self.ir, self.ir.successors(op)[successor]);
        let (mut copies, mut kept) = (Vec::new(), Vec::new());
        for (&passed, &arg) in ir.successor_operands(op, successor).iter().zip(ir.args(target)) {
            let (from, to, kind) = (self.registers.get(passed), self.registers.get(arg), kind_of(ir.ty(arg)));
            copies.extend((0..kind.slots().max(1)).map(|word| (from + word, to + word)));
            kept.extend((kind == Kind::Ref && self.liveness.is_live_in(target, passed)).then_some(from));
        }
        let place = self.blank();
        self.references.push((place, target));
        let copies = remap::sequence(&copies, &kept, |register| self.registers.spare(register));
        self.aligned_count(op, copies.len())?;
        copies.into_iter().flat_map(|(from, to)| [from, to]).for_each(|register| self.u16(register));
        Ok(())
    }
}
