//! `!vm.list` and its instructions.

use super::Ref;
use super::program::Instruction;
use super::registers::Registers;
use crate::Value;
use crate::error::{Error, Result, ensure, error};
use crate::limits::{Budget, Charge};
use crate::packing::Packing;
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use tilery_abi::isa::Op;

const MAX_LENGTH: usize = 1 << 24;
/// About the bytes of a fence, a view or a part of a buffer, which count as memory only where a list can pile them up.
const HANDLE_BYTES: usize = 128;

pub struct List {
    /// As the module's table of types spells it.
    element_type: String,
    element: Element,
    entries: RefCell<Vec<Entry>>,
    /// For the capacity of the entries.
    charge: RefCell<Charge>,
    /// Whether [`Cycles`](super::Cycles) knows of it.
    is_watched: Cell<bool>,
    /// Its place in a search for cycles.
    pub(super) place: Cell<usize>,
}

// SAFETY: a list never leaves its machine: the embedder gives and gets copies (`Value::List`), and it is no shared
// global. Its entries are reached only in this file, by code that borrows that machine exclusively or has just made or
// taken the list. A lock would cost more than the access.
#[allow(unsafe_code)]
unsafe impl Sync for List {}

#[derive(Clone, Copy)]
enum Element {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    Any,
    Ref,
}

#[derive(Clone)]
enum Entry {
    Integer(i64),
    Float(f64),
    Ref(Ref),
}

#[derive(Clone, Copy)]
enum Number {
    Integer(i64),
    Float(f64),
}

impl List {
    pub fn of_refs(element_type: &str, refs: Vec<Ref>) -> Self {
        let element = match element_type {
            "i8" => Element::I8,
            "i16" => Element::I16,
            "i32" => Element::I32,
            "i64" => Element::I64,
            "f32" => Element::F32,
            "f64" => Element::F64,
            "!vm.opaque" | "?" => Element::Any,
            _ => Element::Ref,
        };
        let entries = RefCell::new(refs.into_iter().map(Entry::Ref).collect());
        let (charge, is_watched, place) = Default::default();
        Self { element_type: element_type.into(), element, entries, charge, is_watched, place }
    }

    /// Counts a new list as memory.
    pub fn charged(mut self, budget: &Budget) -> Result<Self> {
        let entries = self.entries.get_mut().capacity() * self.entry_bytes();
        *self.charge.get_mut() = budget.charge(size_of::<Self>() + self.element_type.len() + entries)?;
        Ok(self)
    }

    fn entry_bytes(&self) -> usize {
        size_of::<Entry>() + if matches!(self.element, Element::Any | Element::Ref) { HANDLE_BYTES } else { 0 }
    }

    fn resize(&self, length: usize, budget: &mut Budget) -> Result<()> {
        let mut entries = self.entries.borrow_mut();
        let (old, capacity) = (entries.len(), entries.capacity());
        if length > capacity {
            let mut charge = self.charge.borrow_mut();
            let mut reserve =
                |wanted: usize| budget.add(&mut charge, (wanted - capacity) * self.entry_bytes()).map(|()| wanted);
            // Doubling makes growth by single entries cheap, but is no reason to fail.
            let wanted = reserve(length.max(2 * capacity).min(MAX_LENGTH)).or_else(|_| reserve(length))?;
            ensure!(
                entries.try_reserve_exact(wanted - old).is_ok(),
                "there is not enough memory for a list of {length}"
            );
        }
        budget.spend(length.abs_diff(old))?;
        entries.resize(length, self.zero());
        Ok(())
    }

    pub(super) fn each_list(&self, visit: &mut dyn FnMut(&Arc<List>)) {
        for entry in self.entries.borrow().iter() {
            if let Entry::Ref(Ref::List(inner)) = entry {
                visit(inner);
            }
        }
    }

    pub(super) fn clear(&self) {
        self.entries.take();
    }

    /// A copy of the entries.
    pub fn values(&self, export: &mut dyn FnMut(&Ref) -> Result<Value>) -> Result<Vec<Value>> {
        let value = |entry: &Entry| match (entry, self.element) {
            (&Entry::Integer(value), Element::I64 | Element::Any) => Ok(Value::I64(value)),
            (&Entry::Integer(value), _) => Ok(Value::I32(value as i32)),
            (&Entry::Float(value), Element::F32) => Ok(Value::F32(value as f32)),
            (&Entry::Float(value), _) => Ok(Value::F64(value)),
            (Entry::Ref(held), _) => export(held),
        };
        self.entries.borrow().iter().map(value).collect()
    }

    /// Replaces all entries, or none if one does not fit.
    pub fn assign(&self, values: &[Value], packing: Packing) -> Result<()> {
        let new = Self::of_refs(&self.element_type, Vec::new());
        ensure!(values.len() <= MAX_LENGTH, "a list cannot have {} entries", values.len());
        new.entries.borrow_mut().resize(values.len(), new.zero());
        for (index, value) in (0..).zip(values) {
            match *value {
                Value::I32(value) => new.set(index, new.integer(value.into()).map(Entry::Integer)),
                Value::I64(value) => new.set(index, new.integer(value).map(Entry::Integer)),
                Value::F32(value) => new.set(index, new.float(value.into()).map(Entry::Float)),
                Value::F64(value) => new.set(index, new.float(value).map(Entry::Float)),
                _ => new.set_ref(index, value.to_ref(packing)?),
            }?;
        }
        // The capacity stays, since it has been counted as memory.
        self.entries.borrow_mut().clear();
        self.entries.borrow_mut().append(&mut new.entries.take());
        Ok(())
    }

    /// What a new entry holds.
    fn zero(&self) -> Entry {
        match self.element {
            Element::I8 | Element::I16 | Element::I32 | Element::I64 => Entry::Integer(0),
            Element::F32 | Element::F64 => Entry::Float(0.0),
            Element::Any | Element::Ref => Entry::Ref(Ref::Null),
        }
    }

    fn get<T>(&self, op: Op, index: i32, read: impl FnOnce(&Entry) -> Option<T>) -> Result<T> {
        let entries = self.entries.borrow();
        let entry = entries.get(index as usize).ok_or_else(|| outside(index, entries.len()))?;
        read(entry).ok_or_else(|| not_for(op, index))
    }

    /// `entry` is `None` if the list cannot hold the value.
    fn set(&self, index: i32, entry: Option<Entry>) -> Result<()> {
        let mut entries = self.entries.borrow_mut();
        let length = entries.len();
        let place = entries.get_mut(index as usize).ok_or_else(|| outside(index, length))?;
        *place = entry.ok_or_else(|| self.refusal())?;
        Ok(())
    }

    /// An integer as the list keeps it, if it can.
    #[inline(always)]
    fn integer(&self, value: i64) -> Option<i64> {
        match self.element {
            Element::I8 => Some((value as i8).into()),
            Element::I16 => Some((value as i16).into()),
            Element::I32 => Some((value as i32).into()),
            Element::I64 | Element::Any => Some(value),
            _ => None,
        }
    }

    #[inline(always)]
    fn float(&self, value: f64) -> Option<f64> {
        match self.element {
            Element::F32 => Some((value as f32).into()),
            Element::F64 | Element::Any => Some(value),
            _ => None,
        }
    }

    /// The entry that an op sets for the bits of a register, if the list can hold it.
    #[inline(always)]
    fn number(&self, op: Op, bits: u64) -> Option<Number> {
        match op {
            // The usual cases, ahead of a choice among all kinds of list.
            Op::ListSetI32 if matches!(self.element, Element::I32) => Some(Number::Integer((bits as i32).into())),
            Op::ListSetI64 if matches!(self.element, Element::I64) => Some(Number::Integer(bits as i64)),
            Op::ListSetI32 => self.integer((bits as i32).into()).map(Number::Integer),
            Op::ListSetI64 => self.integer(bits as i64).map(Number::Integer),
            Op::ListSetF32 => self.float(f32::from_bits(bits as u32).into()).map(Number::Float),
            _ => self.float(f64::from_bits(bits)).map(Number::Float),
        }
    }

    fn set_ref(&self, index: i32, value: Ref) -> Result<()> {
        let name = &self.element_type;
        let fits = matches!(self.element, Element::Any) || name.starts_with('!') && value.has_type(name);
        self.set(index, fits.then_some(Entry::Ref(value)))
    }

    #[cold]
    fn refusal(&self) -> Error {
        error!("a list of {} was given a value of another type", self.element_type)
    }
}

#[cold]
fn outside(index: i32, length: usize) -> Error {
    error!("the index {index} is outside a list of {length}")
}

#[cold]
fn not_for(op: Op, index: i32) -> Error {
    error!("entry {index} of the list is not of the type for {}", op.instruction().mnemonic)
}

/// Lists may nest to any depth, so those that only this one holds are emptied in a loop.
impl Drop for List {
    fn drop(&mut self) {
        let entries = |list: &mut List| std::mem::take(list.entries.get_mut());
        let mut pending = entries(self);
        while let Some(entry) = pending.pop() {
            if let Entry::Ref(Ref::List(inner)) = entry {
                pending.extend(Arc::into_inner(inner).iter_mut().flat_map(entries));
            }
        }
    }
}

/// Gets a number, or sets one in the place of another, and gives its bits. It is inlined for each `op`.
#[inline(always)]
pub fn access(op: Op, [_, index, bits]: [u64; 3], instruction: &Instruction, registers: &mut Registers) -> Option<u64> {
    use Op::*;
    let &Instruction { reads: [list, ..], write, .. } = instruction;
    let Ref::List(list) = registers.peek(list)? else { return None };
    let index = index as u32 as usize;
    if matches!(op, ListSetI32 | ListSetI64 | ListSetF32 | ListSetF64) {
        match (list.number(op, bits)?, list.entries.try_borrow_mut().ok()?.get_mut(index)?) {
            (Number::Integer(new), Entry::Integer(old)) => *old = new,
            (Number::Float(new), Entry::Float(old)) => *old = new,
            _ => return None,
        }
        return Some(bits);
    }
    let bits = match (op, list.entries.try_borrow_mut().ok()?.get(index)?) {
        (ListGetI32 | ListGetI64, &Entry::Integer(value)) => value as u64,
        (ListGetF32, &Entry::Float(value)) => (value as f32).to_bits().into(),
        (ListGetF64, &Entry::Float(value)) => value.to_bits(),
        _ => return None,
    };
    registers.set(write, bits);
    Some(bits)
}

/// Does what [`access`] declined, or says why not.
#[cold]
pub fn access_slowly(instruction: &Instruction, registers: &Registers) -> Result<()> {
    use Op::*;
    let &Instruction { op, reads: [list, index, value, ..], .. } = instruction;
    let (list, index) = (registers.reference(list).list()?, registers.i32(index));
    if matches!(op, ListGetI32 | ListGetI64 | ListGetF32 | ListGetF64) {
        return list.get(op, index, |_| None);
    }
    let entry = |number| match number {
        Number::Integer(value) => Entry::Integer(value),
        Number::Float(value) => Entry::Float(value),
    };
    list.set(index, list.number(op, registers.bits(value)).map(entry))
}

#[inline(never)]
pub fn execute(
    instruction: &Instruction,
    registers: &mut Registers,
    types: &[String],
    budget: &mut Budget,
) -> Result<()> {
    use Op::*;
    let &Instruction { op, reads: [list, index, value, ..], write, ty, .. } = instruction;
    if op == ListAlloc {
        registers.set_ref(write, Ref::List(Arc::new(List::of_refs(&types[ty as usize], Vec::new()).charged(budget)?)));
        return Ok(());
    }
    let (list, index) = (registers.reference(list).list()?, registers.i32(index));
    match op {
        ListReserve => {}
        ListSize => {
            let length = list.entries.borrow().len();
            registers.set(write, length as u64);
        }
        ListResize => {
            ensure!(index as usize <= MAX_LENGTH, "a list cannot have {index} entries");
            list.resize(index as usize, budget)?;
        }
        ListSetRef => {
            list.set_ref(index, registers.reference(value).clone())?;
            if matches!(registers.reference(value), Ref::List(_)) && !list.is_watched.replace(true) {
                budget.cycles.watch(list);
            }
            registers.release(&[value]);
        }
        ListGetRef => {
            let value = list.get(op, index, |entry| match entry {
                Entry::Ref(value) if value.has_type(&types[ty as usize]) => Some(value.clone()),
                Entry::Ref(_) => Some(Ref::Null),
                _ => None,
            })?;
            registers.set_ref(write, value);
        }
        _ => unreachable!("{op:?} is for `access`"),
    }
    Ok(())
}
