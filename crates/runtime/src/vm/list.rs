//! `!vm.list` and its instructions.

use super::Ref;
use super::program::Instruction;
use super::registers::Registers;
use crate::Value;
use crate::error::{Error, Result, ensure, error};
use crate::packing::Packing;
use std::cell::RefCell;
use std::sync::Arc;
use tilery_abi::isa::Op;

const MAX_LENGTH: usize = 1 << 24;

pub struct List {
    /// As the module's table of types spells it.
    element_type: String,
    element: Element,
    entries: RefCell<Vec<Entry>>,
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
        Self { element_type: element_type.into(), element, entries }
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
        new.resize(values.len().try_into().unwrap_or(i32::MAX))?;
        for (index, value) in (0..).zip(values) {
            match *value {
                Value::I32(value) => new.set_integer(index, value.into()),
                Value::I64(value) => new.set_integer(index, value),
                Value::F32(value) => new.set_float(index, value.into()),
                Value::F64(value) => new.set_float(index, value),
                _ => new.set_ref(index, value.to_ref(packing)?),
            }?;
        }
        self.entries.swap(&new.entries);
        Ok(())
    }

    fn resize(&self, length: i32) -> Result<()> {
        ensure!(length as usize <= MAX_LENGTH, "a list cannot have {length} entries");
        self.entries.borrow_mut().resize(length as usize, self.zero());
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

    #[inline(always)]
    fn get<T>(&self, op: Op, index: i32, read: impl FnOnce(&Entry) -> Option<T>) -> Result<T> {
        let entries = self.entries.borrow();
        let entry = entries.get(index as usize).ok_or_else(|| outside(index, entries.len()))?;
        read(entry).ok_or_else(|| not_for(op, index))
    }

    /// `entry` is `None` if the list cannot hold the value.
    #[inline(always)]
    fn set(&self, index: i32, entry: Option<Entry>) -> Result<()> {
        let mut entries = self.entries.borrow_mut();
        let length = entries.len();
        let place = entries.get_mut(index as usize).ok_or_else(|| outside(index, length))?;
        *place = entry.ok_or_else(|| self.refusal())?;
        Ok(())
    }

    #[inline]
    fn set_integer(&self, index: i32, value: i64) -> Result<()> {
        let stored = match self.element {
            Element::I8 => Some((value as i8).into()),
            Element::I16 => Some((value as i16).into()),
            Element::I32 => Some((value as i32).into()),
            Element::I64 | Element::Any => Some(value),
            _ => None,
        };
        self.set(index, stored.map(Entry::Integer))
    }

    #[inline]
    fn set_float(&self, index: i32, value: f64) -> Result<()> {
        let stored = match self.element {
            Element::F32 => Some((value as f32).into()),
            Element::F64 | Element::Any => Some(value),
            _ => None,
        };
        self.set(index, stored.map(Entry::Float))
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

/// Gets or sets a number. It is inlined for each `op`.
#[inline(always)]
pub fn access(op: Op, instruction: &Instruction, registers: &mut Registers) -> Result<()> {
    use Op::*;
    let &Instruction { reads: [list, index, value, ..], write, .. } = instruction;
    let (list, index) = (registers.reference(list).list()?, registers.i32(index));
    match op {
        ListSetI32 => list.set_integer(index, registers.i32(value).into()),
        ListSetI64 => list.set_integer(index, registers.bits(value) as i64),
        ListSetF32 => list.set_float(index, f32::from_bits(registers.bits(value) as u32).into()),
        ListSetF64 => list.set_float(index, f64::from_bits(registers.bits(value))),
        _ => {
            let bits = list.get(op, index, |entry| match (op, entry) {
                (ListGetI32 | ListGetI64, &Entry::Integer(value)) => Some(value as u64),
                (ListGetF32, &Entry::Float(value)) => Some((value as f32).to_bits().into()),
                (ListGetF64, &Entry::Float(value)) => Some(value.to_bits()),
                _ => None,
            })?;
            registers.set(write, bits);
            Ok(())
        }
    }
}

#[inline(never)]
pub fn execute(instruction: &Instruction, registers: &mut Registers, types: &[String]) -> Result<()> {
    use Op::*;
    let &Instruction { op, reads: [list, index, value, ..], write, ty, .. } = instruction;
    if op == ListAlloc {
        registers.set_ref(write, Ref::List(Arc::new(List::of_refs(&types[ty as usize], Vec::new()))));
        return Ok(());
    }
    let (list, index) = (registers.reference(list).list()?, registers.i32(index));
    match op {
        ListReserve => {}
        ListSize => {
            let length = list.entries.borrow().len();
            registers.set(write, length as u64);
        }
        ListResize => list.resize(index)?,
        ListSetRef => {
            list.set_ref(index, registers.reference(value).clone())?;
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
