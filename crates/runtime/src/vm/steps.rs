//! The instructions that need only registers. Each has a function, a step, which ends by calling that of the next
//! instruction. With optimisation those calls are jumps, at most one per instruction where a `match` in a loop takes three.
//!
//! A step does only the common case, and declines any other. So it makes no error, calls nothing, and needs no stack.

use super::program::{Branch, Function, Instruction};
use super::registers::{Registers, WINDOW};
use super::{Ref, bytes, leaks, list};
use crate::error::{Error, Result};
use crate::limits::Budget;
use tilery_abi::isa::{Op, REF_BIT};
use tilery_abi::vm_scalar;

/// Rust does not promise that such calls take no stack, so steps return at the end of a chain of this length,
/// and at the first branch after this much fuel is spent.
const LONGEST_CHAIN: usize = 24;
const FUEL_AT_A_TIME: i64 = 256;

/// Runs some instructions from the start of a chain, and gives the index at which to go on.
pub type Step = fn(&[Instruction], &mut Cells, &mut Surroundings) -> u64;

/// Set in such an index if that instruction's step has declined it.
const DECLINED: u64 = 1 << u32::BITS;

/// No instruction's index. The verifier rules it out, and to give it takes less code in a step than to panic.
const NOWHERE: u64 = u32::MAX as u64;

type Cells = [u64; WINDOW];

/// What few steps need, and so travels behind one pointer.
pub struct Surroundings<'a> {
    code: &'a [Instruction],
    lists: &'a [u16],
    refs: &'a mut [Ref],
    /// The part of the budget's fuel that may be spent before the steps return.
    fuel: i64,
}

/// Runs from the instruction at `next`, and gives the first that has no step.
/// Leaves `next` after that one, or after the one that fails.
#[inline(always)]
pub fn run<'a>(
    function: &'a Function,
    next: &mut usize,
    registers: &mut Registers,
    budget: &mut Budget,
) -> Result<&'a Instruction> {
    let cells = registers.cells.first_chunk_mut().expect("the stack reaches a window past the frame");
    let around = &mut Surroundings { code: &function.code, lists: &function.lists, refs: registers.refs, fuel: 0 };
    let mut index = *next;
    let mut fuel = budget.fuel - i64::from(function.code[index].cost);
    loop {
        let instruction = &function.code[index];
        if fuel < 0 || !instruction.has_step {
            (*next, budget.fuel) = (index + 1, fuel);
            return if fuel < 0 { Err(budget.out_of_fuel()) } else { Ok(instruction) };
        }
        around.fuel = fuel.min(FUEL_AT_A_TIME);
        fuel -= around.fuel;
        let exit = start_chain(&function.code[index..], cells, around);
        fuel += around.fuel;
        index = exit as u32 as usize;
        if exit & DECLINED != 0 {
            let instruction = &function.code[index];
            index += 1;
            (*next, budget.fuel) = (index, fuel);
            declined(function, instruction, &Registers { cells, refs: around.refs })?;
            if instruction.op == Op::Return {
                return Ok(instruction);
            }
        }
    }
}

#[cold]
fn declined(function: &Function, instruction: &Instruction, registers: &Registers) -> Result<()> {
    match instruction.op.instruction().mnemonic.split('.').next() {
        Some("return") => leaks::check(registers.refs, instruction.read_list.of(&function.lists)),
        Some("list") => list::access_slowly(instruction, registers),
        Some("buffer") => Err(bytes::fault(instruction, registers)),
        _ => Err(Error::new("an integer was divided by zero")),
    }
}

#[inline(always)]
fn start_chain(ahead: &[Instruction], cells: &mut Cells, around: &mut Surroundings) -> u64 {
    proceed(&ahead[..ahead.len().min(LONGEST_CHAIN)], cells, around)
}

/// Ends a chain before its first instruction.
#[inline(always)]
pub fn stop(chain: &[Instruction], _: &mut Cells, _: &mut Surroundings) -> u64 {
    chain.first().map_or(NOWHERE, |first| first.index.into())
}

/// Leaves the first instruction of a chain to [`declined`].
#[inline(always)]
pub fn decline(chain: &[Instruction], cells: &mut Cells, around: &mut Surroundings) -> u64 {
    std::hint::cold_path();
    stop(chain, cells, around) | DECLINED
}

/// The step of an instruction that does not branch, and so has a successor. `$then` runs that.
macro_rules! straight {
    ($work:path, $op:expr, $then:expr) => {
        |chain, cells, around| {
            let [instruction, _, ..] = chain else { return stop(chain, cells, around) };
            match $work($op, instruction, &mut Registers { cells, refs: around.refs }) {
                Some(_) => $then(&chain[1..], cells, around),
                None => decline(chain, cells, around),
            }
        }
    };
}

/// The step of two instructions, where the second is scalar and its first operand is the result of the first.
macro_rules! pair {
    ($work:path, $first:expr, $second:expr, $then:expr) => {
        |chain, cells, around| {
            let [first, second, _, ..] = chain else { return stop(chain, cells, around) };
            let registers = &mut Registers { cells, refs: around.refs };
            let Some(result) = $work($first, first, registers) else { return decline(chain, cells, around) };
            match compute($second, result, second, registers) {
                Some(_) => $then(&chain[2..], cells, around),
                None => decline(&chain[1..], cells, around),
            }
        }
    };
}

/// Lets more instructions form pairs, by swapping operands where that changes nothing.
pub fn order_operands(code: &mut [Instruction]) {
    use Op::*;
    for index in 1..code.len() {
        let commutes = matches!(widened(code[index].op), AddI64 | MulI64 | AndI64 | OrI64 | XorI64);
        if commutes && code[index].reads[1] == code[index - 1].write {
            code[index].reads.swap(0, 1);
        }
    }
}

/// The step for the first instruction of `code`.
pub fn step_for(code: &[Instruction], lists: &[u16]) -> Option<Step> {
    use Op::*;
    let is_plain = |at: usize, op: Op| {
        let moves_refs = |exit: &Branch| exit.moves.of(lists).iter().any(|register| register & REF_BIT != 0);
        code.get(at).is_some_and(|branch| branch.op == op && !branch.exits.iter().any(moves_refs))
    };
    let is_used = code.get(1).is_some_and(|next| next.reads[0] == code[0].write);
    // A result takes longer through memory than to compute, so an op shares a step with the arithmetic that uses it next.
    macro_rules! leading {
        ($work:path, $op:ident) => {
            leading!($work, $op; AddI64 SubI64 MulI64 AndI64 OrI64 XorI64 ExtI32I64S ExtI32I64U; CmpLtI32S CmpLtI64S)
        };
        ($work:path, $op:ident; $($second:ident)*; $($test:ident)*) => {
            match widened(code[1].op) {
                $($second if is_used => pair!($work, $op, $second, proceed),)*
                $($test if is_used && is_plain(2, CondBr) => pair!($work, $op, $test, branch_on_condition),)*
                _ => straight!($work, $op, proceed),
            }
        };
    }
    // The listed ops get steps of their own, in which the op is a constant.
    macro_rules! steps {
        ($($first:path: $($leading:ident)*),*; $($test:ident)*; $($work:path: $($op:ident)*;)*) => {
            match widened(code[0].op) {
                $($($leading => leading!($first, $leading),)*)*
                $($test if is_plain(1, CondBr) => straight!(scalar, $test, branch_on_condition),)*
                $($test => straight!(scalar, $test, proceed),)*
                $($($op => straight!($work, $op, proceed),)*)*
                ConstI32 | ConstI64 | ConstF32 | ConstF64 => straight!(constant, (), proceed),
                Br if is_plain(0, Br) => |chain, cells, around| chain.first().map_or(NOWHERE, |br| take(&br.exits[0], cells, around)),
                CondBr if is_plain(0, CondBr) => branch_on_condition,
                op if vm_scalar::is_scalar(op) => straight!(any_scalar, (), proceed),
                _ => return None,
            }
        };
    }
    Some(steps! {
        scalar: AddI64 SubI64 MulI64 AndI64 OrI64 XorI64,
        bytes::access: BufferLoadI32 BufferLoadI64,
        list::access: ListGetI32 ListGetI64;
        CmpEqI32 CmpNeI32 CmpLtI32S CmpLtI32U CmpNzI32 CmpEqI64 CmpNeI64 CmpLtI64S CmpLtI64U CmpNzI64;
        scalar:
            ConstI32Zero ShlI32 ShrI32S ShrI32U SelectI32 ConstI64Zero ShlI64 ShrI64S ShrI64U SelectI64
            TruncI64I32 ExtI32I64S ExtI32I64U AddF32 SubF32 MulF32 AddF64 SubF64 MulF64;
        bytes::access:
            BufferLoadI8U BufferLoadI8S BufferLoadI16U BufferLoadI16S BufferLoadF32 BufferLoadF64
            BufferStoreI8 BufferStoreI16 BufferStoreI32 BufferStoreI64 BufferStoreF32 BufferStoreF64;
        list::access:
            ListGetF32 ListGetF64 ListSetI32 ListSetI64 ListSetF32 ListSetF64;
    })
}

/// An op that gives the same lower half. The upper half of a cell with a 32-bit value means nothing.
fn widened(op: Op) -> Op {
    match op {
        Op::AddI32 => Op::AddI64,
        Op::SubI32 => Op::SubI64,
        Op::MulI32 => Op::MulI64,
        Op::AndI32 => Op::AndI64,
        Op::OrI32 => Op::OrI64,
        Op::XorI32 => Op::XorI64,
        _ => op,
    }
}

#[inline(always)]
fn proceed(chain: &[Instruction], cells: &mut Cells, around: &mut Surroundings) -> u64 {
    let Some(first) = chain.first() else { return NOWHERE };
    (first.step)(chain, cells, around)
}

#[inline(always)]
fn branch_on_condition(chain: &[Instruction], cells: &mut Cells, around: &mut Surroundings) -> u64 {
    let Some(Instruction { exits: [taken, other], reads, .. }) = chain.first() else { return NOWHERE };
    let holds = Registers { cells, refs: around.refs }.i32(reads[0]) != 0;
    // The processor can predict a jump, where it would have to wait for a selected address.
    if holds {
        return take(taken, cells, around);
    }
    std::hint::cold_path();
    take(other, cells, around)
}

/// For a branch that moves no refs.
#[inline(always)]
fn take(branch: &Branch, cells: &mut Cells, around: &mut Surroundings) -> u64 {
    #[inline(never)]
    fn with_many_moves(branch: &Branch, cells: &mut Cells, around: &mut Surroundings) -> u64 {
        for &[source, destination] in branch.moves.of(around.lists).as_chunks().0 {
            cells[usize::from(destination)] = cells[usize::from(source)];
        }
        enter_block(branch, cells, around)
    }
    let mut copy = |[source, destination]: [u16; 2]| cells[usize::from(destination)] = cells[usize::from(source)];
    // Nested tests, since a loop over so few costs more than the moves.
    let ([first, second, third], entries) = (branch.first_moves, branch.moves.len());
    if entries > 0 {
        if entries > 2 {
            if entries > 6 {
                return with_many_moves(branch, cells, around);
            }
            copy(first);
            copy(second);
            if entries > 4 {
                copy(third);
            }
        } else {
            copy(first);
        }
    }
    enter_block(branch, cells, around)
}

#[inline(always)]
fn enter_block(branch: &Branch, cells: &mut Cells, around: &mut Surroundings) -> u64 {
    let Some(ahead @ [first, ..]) = around.code.get(branch.target as usize..) else { return NOWHERE };
    around.fuel -= i64::from(first.cost);
    if around.fuel < 0 {
        std::hint::cold_path();
        return branch.target.into();
    }
    start_chain(ahead, cells, around)
}

#[inline(always)]
fn constant((): (), instruction: &Instruction, registers: &mut Registers) -> Option<u64> {
    registers.set(instruction.write, instruction.number);
    Some(instruction.number)
}

fn any_scalar((): (), instruction: &Instruction, registers: &mut Registers) -> Option<u64> {
    scalar(instruction.op, instruction, registers)
}

#[inline(always)]
fn scalar(op: Op, instruction: &Instruction, registers: &mut Registers) -> Option<u64> {
    compute(op, registers.bits(instruction.reads[0]), instruction, registers)
}

/// Writes the result, and gives it too. Inlined only with optimisation, which cuts `evaluate` down to a constant `op`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn compute(op: Op, first_operand: u64, instruction: &Instruction, registers: &mut Registers) -> Option<u64> {
    let &Instruction { reads: [_, b, c, ..], write, .. } = instruction;
    let result = vm_scalar::evaluate(op, [first_operand, registers.bits(b), registers.bits(c)])?;
    registers.set(write, result);
    Some(result)
}
