//! Follows which registers hold references along every path of a function's bytecode.

use std::collections::{BTreeSet, HashSet};
use tilery_abi::isa::decode::{Body, Decoded, Operand};
use tilery_abi::isa::{Field, MOVE_BIT, Op, REF_BIT};
use tilery_abi::module::Function;

type Held = BTreeSet<u16>;

/// The ref registers in those fields of the instruction that `wanted` accepts.
fn registers(instruction: &Decoded, wanted: fn(Field) -> bool) -> Vec<u16> {
    let fields = instruction.op.instruction().fields.iter().zip(&instruction.operands);
    let all = fields.filter(|&(&field, _)| wanted(field)).flat_map(|(_, operand)| match operand {
        Operand::Number(register) => vec![*register as u16],
        Operand::List(registers) => registers.clone(),
        _ => Vec::new(),
    });
    all.filter(|register| register & REF_BIT != 0).collect()
}

fn read(held: &mut Held, register: u16, offset: usize) {
    assert!(held.contains(&(register & !MOVE_BIT)), "an empty register is read at {offset}");
    if register & MOVE_BIT != 0 {
        held.remove(&(register & !MOVE_BIT));
    }
}

fn write(held: &mut Held, register: u16, offset: usize) {
    assert!(held.insert(register), "a reference was kept until it is overwritten at {offset}");
}

/// Panics unless each reference leaves its register at its last use: by a move, or else by a discard that comes
/// straight after an instruction that cannot move it, or on the way into a block.
pub fn check_moves(function: &Function) {
    let blocks = Body::decode(&function.bytecode, function.block_count).blocks;
    let arguments = function.signature.split('_').next().unwrap().matches('r').count() as u16;
    let (mut pending, mut seen) = (vec![(0, Held::from_iter((0..arguments).map(|n| n | REF_BIT)))], HashSet::new());
    while let Some((start, mut held)) = pending.pop() {
        if !seen.insert((start, held.clone())) {
            continue;
        }
        let mut may_go = held.clone();
        for instruction in &blocks.iter().find(|block| block.offset == start).unwrap().code {
            let (op, offset) = (instruction.op, instruction.offset);
            for register in
                registers(instruction, |field| matches!(field, Field::Read(_) | Field::Take | Field::ReadList(_)))
            {
                let discards = op == Op::DiscardRefs;
                assert!(!discards || may_go.contains(&register), "a reference is discarded late, at {offset}");
                read(&mut held, if discards { register | MOVE_BIT } else { register }, offset);
            }
            let written = registers(instruction, |field| matches!(field, Field::Write(_) | Field::WriteList));
            written.iter().for_each(|&register| write(&mut held, register, offset));
            if op != Op::DiscardRefs {
                may_go = registers(instruction, |field| matches!(field, Field::Read(_)))
                    .into_iter()
                    .chain(written)
                    .collect();
            }
            assert!(op != Op::Return || held.is_empty(), "{held:x?} leak at {offset}");
            for operand in &instruction.operands {
                let Operand::Edges(edges) = operand else { continue };
                for edge in edges {
                    let mut held = held.clone();
                    for pair in edge.moves.chunks(2).filter(|pair| pair[0] & REF_BIT != 0) {
                        read(&mut held, pair[0], offset);
                        write(&mut held, pair[1], offset);
                    }
                    pending.push((edge.target, held));
                }
            }
        }
    }
}
