//! Runs verified code. Calls nest on the heap, so that deep recursion is an error and not a crash.

use super::linkage::{Entry, Linkage, Linked, Target};
use super::program::{Function, Instruction, Provided};
use super::registers::{Registers, WINDOW};
use super::{Item, Ref, SharedGlobals, bytes, list, steps};
use crate::backtrace;
use crate::error::{Error, Result, error};
use crate::hal::{self, Device, View};
use crate::limits::{Budget, Charge};
use crate::{NativeModule, native, parameters, vmvx};
use std::sync::Arc;
use std::task::Poll;
use std::thread;
use std::time::Duration;
use tilery_abi::isa::{IMPORT_BIT, Op, REF_BIT};

/// The state of the modules of one [`Linkage`], and of the call that runs in them.
pub struct Machine {
    instances: Vec<Instance>,
    natives: Vec<native::Instance>,
    /// Reaches at least `WINDOW` cells past the start of the innermost frame.
    cells: Vec<u64>,
    refs: Vec<Ref>,
    /// Arguments or results between two frames.
    items: Vec<Item>,
    /// The frames of a call that is not running, outermost first.
    parked: Vec<Parked>,
    /// How often the native function at which the call stands has not been ready.
    retries: u32,
    /// While its `__init` runs, a module and what stands for its shared functions.
    adopted: Option<(usize, Arc<SharedGlobals>)>,
    _globals: Charge,
}

/// The state of one module.
struct Instance {
    globals: Vec<u8>,
    global_refs: Vec<Ref>,
}

struct Frame<'a> {
    linked: &'a Linked,
    function: &'a Function,
    next: usize,
    first_cell: usize,
    first_ref: usize,
}

/// A frame that borrows nothing.
struct Parked {
    entry: Entry,
    next: usize,
    first_cell: usize,
    first_ref: usize,
}

impl Machine {
    pub fn new(linkage: &Linkage, natives: &[NativeModule], budget: &Budget) -> Result<Self> {
        let programs = linkage.modules.iter().map(|linked| linked.module.program());
        let globals = budget.charge(programs.map(|one| one.global_bytes + one.global_refs * size_of::<Ref>()).sum())?;
        let instance = |linked: &Linked| Instance {
            globals: vec![0; linked.module.program().global_bytes],
            global_refs: vec![Ref::Null; linked.module.program().global_refs],
        };
        Ok(Self {
            instances: linkage.modules.iter().map(instance).collect(),
            natives: natives.iter().map(native::Instance::new).collect::<Result<_>>()?,
            cells: vec![0; WINDOW + WINDOW / 4],
            refs: Vec::new(),
            items: Vec::new(),
            parked: Vec::new(),
            retries: 0,
            adopted: None,
            _globals: globals,
        })
    }

    /// Runs a module's `__init`. With `adopted`, from another instance of the module, the shared functions do not run.
    /// Returns what they give.
    pub fn start(
        &mut self,
        linkage: &Linkage,
        device: &mut Device,
        initializer: Entry,
        adopted: Option<Arc<SharedGlobals>>,
    ) -> Result<Option<Arc<SharedGlobals>>> {
        self.adopted = adopted.map(|shared| (initializer.module, shared));
        let outcome = self.call(linkage, device, initializer, Vec::new());
        let adopted = self.adopted.take().map(|(_, shared)| shared);
        outcome?;
        let Instance { globals, global_refs } = &mut self.instances[initializer.module];
        let startup = &linkage.modules[initializer.module].module.program().startup;
        let shared = adopted.or_else(|| startup.collect(globals, global_refs).map(Arc::new));
        startup.release_spent(global_refs);
        Ok(shared)
    }

    pub fn global_refs(&self) -> impl Iterator<Item = &Ref> {
        self.instances.iter().flat_map(|instance| &instance.global_refs)
    }

    /// Whether a global of the module holds a list or a buffer, which can change with no store to the global.
    pub fn holds_containers(&self, module: usize) -> bool {
        let can_change = |held: &Ref| matches!(held, Ref::List(_)) || held.bytes().is_ok_and(|one| one.is_writable());
        self.instances[module].global_refs.iter().any(can_change)
    }

    /// Runs a function to its end. The arguments must be of the kinds that it takes.
    pub fn call(
        &mut self,
        linkage: &Linkage,
        device: &mut Device,
        entry: Entry,
        arguments: Vec<Item>,
    ) -> Result<Vec<Item>> {
        self.proceed(linkage, device, Some((entry, arguments)), false).map(Option::unwrap_or_default)
    }

    /// Runs a new call, or else the parked one. Gives the results, or `None` if it `may_yield` and has.
    #[inline]
    pub fn proceed(
        &mut self,
        linkage: &Linkage,
        device: &mut Device,
        new: Option<(Entry, Vec<Item>)>,
        may_yield: bool,
    ) -> Result<Option<Vec<Item>>> {
        let entry = new.map(|(entry, arguments)| {
            self.items = arguments;
            entry
        });
        let outcome = self.run(linkage, device, entry, may_yield);
        if let Ok(Poll::Pending) = outcome {
            return Ok(None);
        }
        let results = std::mem::take(&mut self.items);
        self.abandon();
        outcome.map(|_| Some(results))
    }

    pub fn abandon(&mut self) {
        self.refs.clear();
        self.parked.clear();
        self.retries = 0;
    }

    fn run(&mut self, linkage: &Linkage, device: &mut Device, new: Option<Entry>, may_yield: bool) -> Result<Poll<()>> {
        let (mut frame, mut callers) = match new {
            Some(entry) => {
                device.budget.begin_call();
                let frame = self.enter(&linkage.modules[entry.module], entry.function, 0, 0, &device.budget)?;
                Registers { cells: &mut self.cells, refs: &mut self.refs }
                    .write_all(&frame.function.argument_registers, &mut self.items);
                (frame, Vec::new())
            }
            None => self.unpark(linkage),
        };
        match self.run_frames(linkage, device, may_yield, &mut frame, &mut callers) {
            Err(error) => Err(traced(error, frame, callers)),
            Ok(Poll::Pending) => {
                callers.push(frame);
                self.park(callers);
                Ok(Poll::Pending)
            }
            done => done,
        }
    }

    #[inline(always)]
    fn run_frames<'a>(
        &mut self,
        linkage: &'a Linkage,
        device: &mut Device,
        may_yield: bool,
        frame: &mut Frame<'a>,
        callers: &mut Vec<Frame<'a>>,
    ) -> Result<Poll<()>> {
        loop {
            let instruction = self.resume(linkage, device, frame)?;
            let values = instruction.read_list.of(&frame.function.lists);
            if instruction.op == Op::Return {
                let Some(caller) = callers.pop() else {
                    Registers { cells: &mut self.cells, refs: &mut self.refs }.read_all(values, &mut self.items);
                    return Ok(Poll::Ready(()));
                };
                let results = caller.function.code[caller.next - 1].write_list.of(&caller.function.lists);
                let (mut outer, mut inner) = self.registers(&caller, frame);
                inner.pass(values, &mut outer, results);
                self.refs.truncate(frame.first_ref);
                let callee = std::mem::replace(frame, caller).linked;
                if !std::ptr::eq(frame.linked, callee) {
                    self.detach(device, callee.index, frame.first_ref, results)?;
                }
                continue;
            }
            let (linked, index) = if instruction.op == Op::Call && instruction.number as u32 & IMPORT_BIT == 0 {
                let index = instruction.number as usize;
                if self.adopted.is_some() && self.adopt(frame.linked.index, index) {
                    continue;
                }
                (frame.linked, index)
            } else if let Some(&Target::Bytecode(entry)) = target(frame.linked, instruction) {
                (&linkage.modules[entry.module], entry.function)
            } else {
                let yields = match target(frame.linked, instruction) {
                    Some(&Target::Native(entry)) => {
                        let registers = [frame.first_cell, frame.first_ref];
                        let is_pending = self.call_native(entry, frame.function, instruction, registers, may_yield)?;
                        if is_pending {
                            // A block that starts with the call is entered again, but counts once.
                            frame.next -= 1;
                            device.budget.fuel += i64::from(instruction.cost);
                        }
                        is_pending
                    }
                    _ => true,
                };
                if yields && may_yield {
                    return Ok(Poll::Pending);
                }
                continue;
            };
            let callee = self.enter(
                linked,
                index,
                frame.first_cell + frame.function.cell_count,
                callers.len() + 1,
                &device.budget,
            )?;
            let (mut outer, mut inner) = self.registers(frame, &callee);
            outer.pass(values, &mut inner, &callee.function.argument_registers);
            callers.push(std::mem::replace(frame, callee));
        }
    }

    /// Stores what the function would, if it is a shared one of the module that is starting.
    #[cold]
    fn adopt(&mut self, module: usize, function: usize) -> bool {
        let Instance { globals, global_refs } = &mut self.instances[module];
        let adopted = self.adopted.as_ref().filter(|adopted| adopted.0 == module);
        adopted.is_some_and(|(_, shared)| shared.adopt(function, globals, global_refs))
    }

    #[cold]
    fn park(&mut self, frames: Vec<Frame>) {
        self.parked.extend(frames.into_iter().map(|Frame { linked, function, next, first_cell, first_ref }| Parked {
            entry: Entry { module: linked.index, function: function.index },
            next,
            first_cell,
            first_ref,
        }));
    }

    /// Gives the innermost frame, and its callers.
    #[cold]
    fn unpark<'a>(&mut self, linkage: &'a Linkage) -> (Frame<'a>, Vec<Frame<'a>>) {
        let frame = |Parked { entry, next, first_cell, first_ref }| {
            let linked = &linkage.modules[entry.module];
            Frame { linked, function: &linked.module.program().functions[entry.function], next, first_cell, first_ref }
        };
        let mut frames: Vec<Frame> = self.parked.drain(..).map(frame).collect();
        (frames.pop().expect("a call is parked"), frames)
    }

    /// Returns whether the function is not ready, and so must be called again. If the call cannot yield, that is after
    /// a pause which grows with each try.
    #[inline(never)]
    fn call_native(
        &mut self,
        entry: Entry,
        caller: &Function,
        call: &Instruction,
        [first_cell, first_ref]: [usize; 2],
        may_yield: bool,
    ) -> Result<bool> {
        let mut registers = Registers { cells: &mut self.cells[first_cell..], refs: &mut self.refs[first_ref..] };
        let listed = call.read_list.of(&caller.lists);
        let arguments = registers.arguments(listed, call.segments.of(&caller.lists));
        let Poll::Ready(mut results) = self.natives[entry.module].call(entry.function, arguments, self.retries > 0)?
        else {
            self.retries = self.retries.saturating_add(1);
            if !may_yield {
                thread::sleep(Duration::from_micros((1 << self.retries.min(10)) - 2));
            }
            return Ok(true);
        };
        self.retries = 0;
        registers.release(listed);
        registers.write_all(call.write_list.of(&caller.lists), &mut results);
        Ok(false)
    }

    /// Copies the tensors among another module's results that are also its state, which it may later change in place.
    #[cold]
    fn detach(&mut self, device: &mut Device, module: usize, first_ref: usize, results: &[u16]) -> Result<()> {
        let mut registers = Registers { cells: &mut [], refs: &mut self.refs[first_ref..] };
        for &register in results.iter().filter(|&register| register & REF_BIT != 0) {
            let Ref::View(view) = registers.reference(register) else { continue };
            let holds =
                |global: &Ref| matches!(global, Ref::Buffer(held) if held.allocation() == view.buffer.allocation());
            if view.buffer.is_writable() && self.instances[module].global_refs.iter().any(holds) {
                let buffer = Arc::new(device.allocate(view.buffer.len(), 0)?);
                device.copy_buffer(&view.buffer, &buffer)?;
                let copy = View { buffer, element_type: view.element_type, shape: view.shape.clone() };
                registers.set_ref(register, Ref::View(Arc::new(copy)));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn enter<'a>(
        &mut self,
        linked: &'a Linked,
        index: usize,
        first_cell: usize,
        depth: usize,
        budget: &Budget,
    ) -> Result<Frame<'a>> {
        let function = &linked.module.program().functions[index];
        let frame = Frame { linked, function, next: 0, first_cell, first_ref: self.refs.len() };
        let (cells, refs) = (first_cell + function.cell_count, frame.first_ref + function.ref_count);
        budget.check_stack(cells * size_of::<u64>() + refs * size_of::<Ref>() + depth * size_of::<Frame>())?;
        if self.cells.len() < first_cell + WINDOW {
            self.cells.resize(first_cell + WINDOW, 0);
        }
        match function.cell_count {
            // A fixed length needs no call.
            ..=8 => self.cells[first_cell..][..8].fill(0),
            count => self.cells[first_cell..][..count].fill(0),
        }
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

    /// Runs up to a return, a yield or a call that the runtime does not answer itself, and gives that instruction.
    #[inline(always)]
    fn resume<'a>(&mut self, linkage: &Linkage, device: &mut Device, frame: &mut Frame<'a>) -> Result<&'a Instruction> {
        use Op::*;
        let Self { instances, cells, refs, items, .. } = self;
        let mut registers = Registers { cells: &mut cells[frame.first_cell..], refs: &mut refs[frame.first_ref..] };
        let (function, next) = (frame.function, &mut frame.next);
        loop {
            let instruction = steps::run(function, next, &mut registers, &mut device.budget)?;
            if instruction.op == Return || instruction.op == Call && instruction.number as u32 & IMPORT_BIT == 0 {
                return Ok(instruction);
            }
            let (linked, program) = (frame.linked, frame.linked.module.program());
            let Instance { globals, global_refs } = &mut instances[linked.index];
            let report = |registers: &Registers| {
                let hooks = &linkage.hooks;
                hooks.reporter.map_or(Ok(()), |report| report(hooks, &linked.module, function, instruction, registers))
            };
            let &Instruction { op, reads: [a, b, c, ..], write, number, .. } = instruction;
            let listed = || instruction.read_list.of(&function.lists);
            let mut take_branch = |registers: &mut Registers, choice: usize| {
                let branches = instruction.branches.of(&function.branches);
                let branch = branches.get(choice).unwrap_or(&branches[0]);
                registers.remap(branch.moves.of(&function.lists));
                *next = branch.target as usize;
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

                Br => take_branch(&mut registers, 0),
                Yield => {
                    take_branch(&mut registers, 0);
                    return Ok(instruction);
                }
                Break | CondBreak => {
                    if op == Break || registers.i32(a) != 0 {
                        report(&registers)?;
                    }
                    take_branch(&mut registers, 0);
                }
                CondBr => {
                    let choice = usize::from(registers.i32(a) == 0);
                    take_branch(&mut registers, choice);
                }
                BrTable => {
                    let choice = index(&registers) + 1;
                    take_branch(&mut registers, choice);
                }
                Call => {
                    let import = &linked.targets[(number as u32 & !IMPORT_BIT) as usize];
                    let &Target::Provided(import) = import.as_ref().map_err(unresolved)? else {
                        return Ok(instruction);
                    };
                    let arguments = registers.arguments(listed(), instruction.segments.of(&function.lists));
                    match import {
                        Provided::Hal(import) => hal::call(device, import, arguments, items)?,
                        Provided::Microkernel(import) => vmvx::call(import, arguments, items, &mut device.budget)?,
                        Provided::Parameters(import) => {
                            device.parameters.asker = linked.index;
                            parameters::call(device, import, arguments, items)?
                        }
                    }
                    registers.release(listed());
                    registers.write_all(instruction.write_list.of(&function.lists), items);
                }
                ImportResolved => {
                    registers.set(write, linked.targets[(number as u32 & !IMPORT_BIT) as usize].is_ok().into());
                }
                Fail => return Err(failure(&function.texts[number as usize], registers.i32(a))),
                Trace | Print => {
                    report(&registers)?;
                    registers.release(listed());
                }

                ListAlloc | ListReserve | ListSize | ListResize | ListGetRef | ListSetRef => {
                    list::execute(instruction, &mut registers, &program.types, &mut device.budget)?;
                }
                BufferAlloc | BufferClone | BufferLength | BufferCopy | BufferCompare | BufferHash | BufferFillI8
                | BufferFillI16 | BufferFillI32 | BufferFillI64 | BufferFillF32 | BufferFillF64 => {
                    bytes::execute(instruction, &mut registers, &mut device.budget)?
                }

                _ => unreachable!("{op:?} has a step"),
            }
        }
    }
}

/// Adds the backtrace. In each frame, the instruction before `next` is the one that runs.
#[cold]
fn traced<'a>(error: Error, innermost: Frame<'a>, callers: Vec<Frame<'a>>) -> Error {
    let mut places = [innermost].into_iter().chain(callers.into_iter().rev()).map(|frame| {
        let offset = frame.function.code[frame.next.saturating_sub(1)].offset;
        (&frame.linked.module.program().origin, frame.function.index, offset)
    });
    error.called_from(backtrace::frames(&mut places))
}

/// What an instruction calls, if it is the call of an import.
fn target<'a>(linked: &'a Linked, instruction: &Instruction) -> Option<&'a Target> {
    let index = (instruction.op == Op::Call).then_some(instruction.number as u32 & !IMPORT_BIT)?;
    linked.targets[index as usize].as_ref().ok()
}

#[cold]
fn unresolved(why: &Error) -> Error {
    why.clone().within("an optional import that is not resolved was called")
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
