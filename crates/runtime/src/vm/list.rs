//! `!vm.list` and its instructions.

use super::Ref;
use super::program::Instruction;
use super::registers::Registers;
use crate::error::{Result, ensure, error};
use std::sync::{Arc, Mutex, PoisonError};
use tilery_abi::isa::Op;

const MAX_LENGTH: usize = 1 << 24;

pub struct List {
    /// As the module's table of types spells it.
    element_type: String,
    entries: Mutex<Vec<Entry>>,
}

#[derive(Clone)]
enum Entry {
    Integer(i64),
    Float(f64),
    Ref(Ref),
}

impl List {
    pub fn of_refs(element_type: &str, refs: Vec<Ref>) -> Self {
        Self { element_type: element_type.into(), entries: Mutex::new(refs.into_iter().map(Entry::Ref).collect()) }
    }

    /// What a new entry holds.
    fn zero(&self) -> Entry {
        match self.element_type.as_str() {
            "i8" | "i16" | "i32" | "i64" => Entry::Integer(0),
            "f32" | "f64" => Entry::Float(0.0),
            _ => Entry::Ref(Ref::Null),
        }
    }

    /// The entry as this list stores it.
    fn converted(&self, entry: Entry) -> Result<Entry> {
        Ok(match (self.element_type.as_str(), entry) {
            ("i8", Entry::Integer(value)) => Entry::Integer((value as i8).into()),
            ("i16", Entry::Integer(value)) => Entry::Integer((value as i16).into()),
            ("i32", Entry::Integer(value)) => Entry::Integer((value as i32).into()),
            ("f32", Entry::Float(value)) => Entry::Float((value as f32).into()),
            ("i64", entry @ Entry::Integer(_)) | ("f64", entry @ Entry::Float(_)) | ("!vm.opaque" | "?", entry) => {
                entry
            }
            (name, Entry::Ref(value)) if name.starts_with('!') && value.has_type(name) => Entry::Ref(value),
            (name, _) => return Err(error!("a list of {name} was given a value of another type")),
        })
    }
}

/// Lists may nest to any depth, so those that only this one holds are emptied in a loop.
impl Drop for List {
    fn drop(&mut self) {
        let entries = |list: &mut List| std::mem::take(list.entries.get_mut().unwrap_or_else(PoisonError::into_inner));
        let mut pending = entries(self);
        while let Some(entry) = pending.pop() {
            if let Entry::Ref(Ref::List(inner)) = entry {
                pending.extend(Arc::into_inner(inner).iter_mut().flat_map(entries));
            }
        }
    }
}

pub fn execute(instruction: &Instruction, registers: &mut Registers, types: &[String]) -> Result<()> {
    use Op::*;
    let &Instruction { op, reads: [list, index, value, ..], write, ty, .. } = instruction;
    if op == ListAlloc {
        let list = List { element_type: types[ty as usize].clone(), entries: Mutex::default() };
        registers.set_ref(write, Ref::List(Arc::new(list)));
        return Ok(());
    }
    let list = registers.reference(list).list()?.clone();
    let mut entries = list.entries.lock().unwrap_or_else(PoisonError::into_inner);
    let (index, length) = (registers.i32(index), entries.len());
    match op {
        ListReserve => {}
        ListSize => registers.set(write, length as u64),
        ListResize => {
            ensure!(index as usize <= MAX_LENGTH, "a list cannot have {index} entries");
            entries.resize(index as usize, list.zero());
        }
        _ => {
            let entry = entries.get_mut(index as usize);
            let entry = entry.ok_or_else(|| error!("the index {index} is outside a list of {length}"))?;
            match (op, &*entry) {
                (ListSetI32, _) => *entry = list.converted(Entry::Integer(registers.i32(value).into()))?,
                (ListSetI64, _) => *entry = list.converted(Entry::Integer(registers.bits(value) as i64))?,
                (ListSetF32, _) => {
                    *entry = list.converted(Entry::Float(f32::from_bits(registers.bits(value) as u32).into()))?
                }
                (ListSetF64, _) => *entry = list.converted(Entry::Float(f64::from_bits(registers.bits(value))))?,
                (ListSetRef, _) => *entry = list.converted(Entry::Ref(registers.take(value)))?,
                (ListGetI32 | ListGetI64, &Entry::Integer(value)) => registers.set(write, value as u64),
                (ListGetF32, &Entry::Float(value)) => registers.set(write, (value as f32).to_bits().into()),
                (ListGetF64, &Entry::Float(value)) => registers.set(write, value.to_bits()),
                (ListGetRef, Entry::Ref(value)) => {
                    registers
                        .set_ref(write, if value.has_type(&types[ty as usize]) { value.clone() } else { Ref::Null });
                }
                _ => {
                    return Err(error!(
                        "entry {index} of the list is not of the type for {}",
                        op.instruction().mnemonic
                    ));
                }
            }
        }
    }
    Ok(())
}
