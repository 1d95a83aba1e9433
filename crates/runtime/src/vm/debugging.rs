//! Hands the debugging instructions to the embedder's hooks.
//!
//! Bytecode does not say of what type the operands of `trace` and `print` are, so that is found from what wrote them.

use super::convention::Convention;
use super::program::{Branch, Function, Instruction, Program};
use super::registers::Registers;
use crate::error::Result;
use crate::value::Exporter;
use crate::{DebugEvent, Hooks, Module, Value};
use tilery_abi::isa::{Field, IMPORT_BIT, Kind, Op, REF_BIT};

/// What [`report`] is. Only setting a hook names it, so a program that sets none does not link it.
pub type Reporter = fn(&Hooks, &Module, &Function, &Instruction, &Registers) -> Result<()>;

pub fn report(
    hooks: &Hooks,
    module: &Module,
    function: &Function,
    at: &Instruction,
    registers: &Registers,
) -> Result<()> {
    if !hooks.watches(at.op) {
        return Ok(());
    }
    let kinds = function.listed_kinds.get_or_init(|| listed_kinds(module.program(), function));
    let operand = |(&register, &kind): (&u16, &Kind)| {
        if register & REF_BIT == 0 {
            return Ok(Value::from_bits(registers.bits(register), kind));
        }
        let mut exporter = Exporter::lending();
        exporter.describes = true;
        exporter.reference(registers.reference(register))
    };
    let operands = at.read_list.of(&function.lists).iter().zip(at.read_list.of(kinds));
    let event = DebugEvent {
        module: &module.program().name,
        function: &module.program().origin.function_name(function.index),
        text: if matches!(at.op, Op::Trace | Op::Print) { &function.texts[at.number as usize] } else { "" },
        operands: &operands.map(operand).collect::<Result<Vec<_>>>()?,
    };
    hooks.report(at.op, &event)
}

/// The kind of number in each cell along one path through a function.
struct Cells {
    kinds: Vec<Kind>,
    /// Each change, with what was there before.
    changes: Vec<(u16, Kind)>,
}

impl Cells {
    fn get(&self, register: u16) -> Kind {
        self.kinds.get(usize::from(register)).copied().unwrap_or(Kind::Ref)
    }

    fn set(&mut self, registers: &[u16], kinds: &[Kind]) {
        for (&register, &kind) in registers.iter().zip(kinds).filter(|(register, _)| *register & REF_BIT == 0) {
            self.changes.push((register, std::mem::replace(&mut self.kinds[usize::from(register)], kind)));
        }
    }

    fn undo(&mut self, kept: usize) {
        self.changes.drain(kept..).rev().for_each(|(register, kind)| self.kinds[usize::from(register)] = kind);
    }
}

/// Runs parallel to the function's lists. A value has one type on all paths, so the first path to a block will do.
fn listed_kinds(program: &Program, function: &Function) -> Vec<Kind> {
    let mut cells = Cells { kinds: vec![Kind::I32; function.cell_count], changes: Vec::new() };
    cells.set(&function.argument_registers, &function.arguments);
    let (mut listed, mut is_seen) = (vec![Kind::I32; function.lists.len()], vec![false; function.code.len()]);
    let mut pending = vec![(Branch::default(), cells.changes.len())];
    while let Some((branch, kept)) = pending.pop() {
        if std::mem::replace(&mut is_seen[branch.target as usize], true) {
            continue;
        }
        cells.undo(kept);
        for &[source, destination] in branch.moves.of(&function.lists).as_chunks().0 {
            cells.set(&[destination], &[cells.get(source)]);
        }
        for instruction in &function.code[branch.target as usize..] {
            instruction.read_list.range().for_each(|entry| listed[entry] = cells.get(function.lists[entry]));
            for field in instruction.op.instruction().fields {
                match *field {
                    Field::Write(kind) => cells.set(&[instruction.write], &[kind]),
                    Field::WriteList => {
                        cells.set(instruction.write_list.of(&function.lists), &results(program, instruction.number))
                    }
                    _ => {}
                }
            }
            if instruction.op.ends_block() {
                let branches = instruction.branches.of(&function.branches);
                pending.extend(branches.iter().map(|&branch| (branch, cells.changes.len())));
                break;
            }
        }
    }
    listed
}

fn results(program: &Program, callee: u64) -> Vec<Kind> {
    let index = (callee as u32 & !IMPORT_BIT) as usize;
    match callee as u32 & IMPORT_BIT {
        0 => program.functions[index].results.clone(),
        _ => Convention::parse(&program.imports[index].signature).map(|import| import.results).unwrap_or_default(),
    }
}
