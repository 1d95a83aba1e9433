//! Runs verified code. Calls nest on the heap, so that deep recursion is an error and not a crash.

use super::program::{Function, Instruction, Program, Provided};
use super::registers::{Registers, WINDOW};
use super::{Item, Ref, SharedGlobals, bytes, list, steps};
use crate::error::{Error, Result, ensure, error};
use crate::hal::{self, Device};
use crate::parameters;
use std::sync::Arc;
use tilery_abi::isa::{IMPORT_BIT, Op};

/// The most registers that the running functions may have together; each has at least one.
const MAX_STACK_REGISTERS: usize = 1 << 21;

/// The state of one instance of a program.
pub struct Machine {
    globals: Vec<u8>,
    global_refs: Vec<Ref>,
    /// Reaches at least `WINDOW` cells past the start of the innermost frame.
    cells: Vec<u64>,
    refs: Vec<Ref>,
    /// Arguments or results between two frames.
    items: Vec<Item>,
    /// What stands for the shared functions, while `__init` runs.
    adopted: Option<Arc<SharedGlobals>>,
}

struct Frame<'a> {
    function: &'a Function,
    next: usize,
    first_cell: usize,
    first_ref: usize,
}

impl Machine {
    pub fn new(program: &Program) -> Result<Self> {
        program.imports.iter().filter(|one| !one.optional).try_for_each(|one| one.function.clone().map(drop))?;
        let (globals, global_refs) = (vec![0; program.global_bytes], vec![Ref::Null; program.global_refs]);
        Ok(Self {
            globals,
            global_refs,
            cells: vec![0; WINDOW + WINDOW / 4],
            refs: Vec::new(),
            items: Vec::new(),
            adopted: None,
        })
    }

    /// Runs `__init`. With `adopted`, from a machine of the same program, the shared functions do not run.
    /// Returns what they give.
    pub fn start(
        &mut self,
        program: &Program,
        device: &mut Device,
        initializer: usize,
        adopted: Option<Arc<SharedGlobals>>,
    ) -> Result<Option<Arc<SharedGlobals>>> {
        self.adopted = adopted;
        self.call(program, device, initializer, Vec::new())?;
        let shared = self.adopted.take();
        let shared = shared.or_else(|| program.startup.collect(&self.globals, &self.global_refs).map(Arc::new));
        program.startup.release_spent(&mut self.global_refs);
        Ok(shared)
    }

    pub fn global_refs(&self) -> &[Ref] {
        &self.global_refs
    }

    /// The arguments must be of the kinds that the function takes.
    pub fn call(
        &mut self,
        program: &Program,
        device: &mut Device,
        index: usize,
        arguments: Vec<Item>,
    ) -> Result<Vec<Item>> {
        self.items = arguments;
        let outcome = self.run(program, device, index);
        self.refs.clear();
        let results = std::mem::take(&mut self.items);
        outcome.map(|()| results)
    }

    fn run(&mut self, program: &Program, device: &mut Device, index: usize) -> Result<()> {
        let (mut frame, mut callers) = (self.enter(&program.functions[index], 0)?, Vec::new());
        Registers { cells: &mut self.cells, refs: &mut self.refs }
            .write_all(&frame.function.argument_registers, &mut self.items);
        loop {
            let instruction = self.resume(program, device, &mut frame)?;
            let values = instruction.read_list.of(&frame.function.lists);
            if instruction.op == Op::Call {
                let index = instruction.number as usize;
                if let Some(shared) = &self.adopted
                    && shared.adopt(index, &mut self.globals, &mut self.global_refs)
                {
                    continue;
                }
                let callee = self.enter(&program.functions[index], frame.first_cell + frame.function.cell_count)?;
                let (mut outer, mut inner) = self.registers(&frame, &callee);
                outer.pass(values, &mut inner, &callee.function.argument_registers);
                callers.push(std::mem::replace(&mut frame, callee));
                continue;
            }
            let Some(caller) = callers.pop() else {
                Registers { cells: &mut self.cells, refs: &mut self.refs }.read_all(values, &mut self.items);
                return Ok(());
            };
            let (mut outer, mut inner) = self.registers(&caller, &frame);
            inner.pass(values, &mut outer, caller.function.code[caller.next - 1].write_list.of(&caller.function.lists));
            self.refs.truncate(frame.first_ref);
            frame = caller;
        }
    }

    #[inline(always)]
    fn enter<'a>(&mut self, function: &'a Function, first_cell: usize) -> Result<Frame<'a>> {
        let frame = Frame { function, next: 0, first_cell, first_ref: self.refs.len() };
        ensure!(frame.first_cell + frame.first_ref < MAX_STACK_REGISTERS, "its calls nest too deeply");
        if self.cells.len() < first_cell + WINDOW {
            self.cells.resize(first_cell + WINDOW, 0);
        }
        self.cells[first_cell..][..function.cell_count].fill(0);
        if function.ref_count > 0 {
            self.refs.resize_with(frame.first_ref + function.ref_count, Ref::default);
        }
        Ok(frame)
    }

    /// Those of the two innermost frames.
    #[inline(always)]
    fn registers(&mut self, caller: &Frame, callee: &Frame) -> (Registers<'_>, Registers<'_>) {
        let (outer_cells, cells) = self.cells.split_at_mut(callee.first_cell);
        let (outer_refs, refs) = self.refs.split_at_mut(callee.first_ref);
        let outer =
            Registers { cells: &mut outer_cells[caller.first_cell..], refs: &mut outer_refs[caller.first_ref..] };
        (outer, Registers { cells, refs })
    }

    /// Runs up to a return or the call of another function, and gives that instruction.
    #[inline(always)]
    fn resume<'a>(&mut self, program: &Program, device: &mut Device, frame: &mut Frame<'a>) -> Result<&'a Instruction> {
        use Op::*;
        let Self { globals, global_refs, cells, refs, items, .. } = self;
        let mut registers = Registers { cells: &mut cells[frame.first_cell..], refs: &mut refs[frame.first_ref..] };
        let (function, mut next) = (frame.function, frame.next);
        loop {
            let instruction = steps::run(function, next, &mut registers)?;
            next = instruction.index as usize + 1;
            let &Instruction { op, reads: [a, b, c, ..], write, number, .. } = instruction;
            let listed = || instruction.read_list.of(&function.lists);
            let mut take_branch = |registers: &mut Registers, choice: usize| {
                let branches = instruction.branches.of(&function.branches);
                let branch = branches.get(choice).unwrap_or(&branches[0]);
                registers.remap(branch.moves.of(&function.lists));
                next = branch.target as usize;
            };
            // A negative index selects the default, as one that is too large does.
            let index = |registers: &Registers| registers.bits(a) as u32 as usize;
            match op {
                ConstRefZero => registers.set_ref(write, Ref::Null),
                ConstRefRodata => registers.set_ref(write, Ref::Bytes(program.rodata[number as usize].clone())),

                GlobalLoadI32 | GlobalLoadF32 => registers.set(write, load::<4>(globals, number as usize)?),
                GlobalLoadI64 | GlobalLoadF64 => registers.set(write, load::<8>(globals, number as usize)?),
                GlobalStoreI32 | GlobalStoreF32 => store::<4>(globals, number as usize, registers.bits(a))?,
                GlobalStoreI64 | GlobalStoreF64 => store::<8>(globals, number as usize, registers.bits(a))?,
                GlobalLoadRef => registers.set_ref(write, global_refs[number as usize].clone()),
                GlobalStoreRef => global_refs[number as usize] = registers.take(a),
                GlobalLoadIndirectI32 | GlobalLoadIndirectF32 => {
                    registers.set(write, load::<4>(globals, index(&registers))?)
                }
                GlobalLoadIndirectI64 | GlobalLoadIndirectF64 => {
                    registers.set(write, load::<8>(globals, index(&registers))?)
                }
                GlobalStoreIndirectI32 | GlobalStoreIndirectF32 => {
                    store::<4>(globals, index(&registers), registers.bits(b))?
                }
                GlobalStoreIndirectI64 | GlobalStoreIndirectF64 => {
                    store::<8>(globals, index(&registers), registers.bits(b))?
                }
                GlobalLoadIndirectRef => {
                    registers.set_ref(write, global_refs.get(index(&registers)).ok_or_else(no_global)?.clone());
                }
                GlobalStoreIndirectRef => {
                    let global = global_refs.get_mut(index(&registers)).ok_or_else(no_global)?;
                    *global = registers.take(b);
                }

                SwitchI32 | SwitchI64 | SwitchF32 | SwitchF64 => {
                    registers.set(write, registers.bits(*listed().get(index(&registers)).unwrap_or(&b)));
                }
                SelectRef => {
                    let chosen = registers.reference(if registers.i32(a) != 0 { b } else { c }).clone();
                    registers.release(&[b, c]);
                    registers.set_ref(write, chosen);
                }
                SwitchRef => {
                    let chosen = registers.reference(*listed().get(index(&registers)).unwrap_or(&b)).clone();
                    registers.release(&[b]);
                    registers.release(listed());
                    registers.set_ref(write, chosen);
                }
                AssignRef | CastAnyRef => {
                    let value = registers.take(a);
                    if op == CastAnyRef && !value.has_type(&program.types[instruction.ty as usize]) {
                        return Err(value.mismatch(&program.types[instruction.ty as usize]));
                    }
                    registers.set_ref(write, value);
                }
                CmpEqRef | CmpNeRef => {
                    let same = registers.reference(a).is_same(registers.reference(b));
                    registers.set(write, (same == (op == CmpEqRef)).into());
                }
                CmpNzRef => registers.set(write, (!registers.reference(a).is_null()).into()),
                DiscardRefs => listed().iter().for_each(|&register| registers.set_ref(register, Ref::Null)),

                Br | Yield | Break | CondBreak => take_branch(&mut registers, 0),
                CondBr => {
                    let choice = usize::from(registers.i32(a) == 0);
                    take_branch(&mut registers, choice);
                }
                BrTable => {
                    let choice = index(&registers) + 1;
                    take_branch(&mut registers, choice);
                }
                Call if number as u32 & IMPORT_BIT != 0 => {
                    let import = program.imports[(number as u32 & !IMPORT_BIT) as usize].function.clone()?;
                    let arguments = registers.arguments(listed(), instruction.segments.of(&function.lists));
                    match import {
                        Provided::Hal(import) => hal::call(device, import, arguments, items)?,
                        Provided::Parameters(import) => parameters::call(device, import, arguments, items)?,
                    }
                    registers.release(listed());
                    registers.write_all(instruction.write_list.of(&function.lists), items);
                }
                Call | Return => {
                    frame.next = next;
                    return Ok(instruction);
                }
                ImportResolved => {
                    let import = &program.imports[(number as u32 & !IMPORT_BIT) as usize];
                    registers.set(write, import.function.is_ok().into());
                }
                Fail => return Err(failure(&function.texts[number as usize], registers.i32(a))),
                Trace | Print => registers.release(listed()),

                ListAlloc | ListReserve | ListSize | ListResize | ListGetRef | ListSetRef => {
                    list::execute(instruction, &mut registers, &program.types)?;
                }
                BufferAlloc | BufferClone | BufferLength | BufferCopy | BufferCompare | BufferHash | BufferFillI8
                | BufferFillI16 | BufferFillI32 | BufferFillI64 | BufferFillF32 | BufferFillF64 => {
                    bytes::execute(instruction, &mut registers)?
                }

                _ => unreachable!("{op:?} has a step"),
            }
        }
    }
}

fn no_global() -> Error {
    Error::new("a pointer to a global is out of range")
}

fn load<const SIZE: usize>(globals: &[u8], offset: usize) -> Result<u64> {
    let mut bytes = [0; 8];
    bytes[..SIZE].copy_from_slice(globals.get(offset..offset + SIZE).ok_or_else(no_global)?);
    Ok(u64::from_le_bytes(bytes))
}

fn store<const SIZE: usize>(globals: &mut [u8], offset: usize, bits: u64) -> Result<()> {
    globals.get_mut(offset..offset + SIZE).ok_or_else(no_global)?.copy_from_slice(&bits.to_le_bytes()[..SIZE]);
    Ok(())
}

fn failure(message: &str, status: i32) -> Error {
    if message.is_empty() { error!("the module stopped with status {status}") } else { Error::new(message) }
}
