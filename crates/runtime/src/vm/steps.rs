//! The instructions that need only registers. Each has a function, a step, which ends by calling that of the next
//! instruction. With optimisation those calls are jumps, at most one per instruction where a `match` in a loop takes three.

use super::program::{Branch, Function, Instruction};
use super::registers::{Registers, WINDOW};
use super::{Ref, bytes, list};
use crate::error::{Error, Result};
use tilery_abi::isa::{Op, REF_BIT};
use tilery_abi::vm_scalar;

/// Rust does not promise that such calls take no stack, so steps return after a few chains of limited length.
const LONGEST_CHAIN: usize = 24;
const MOST_CHAINS: u32 = 8;

/// Runs some instructions from the start of a chain, and gives the index at which to go on.
pub type Step = fn(&[Instruction], &mut Cells, &mut Surroundings) -> Result<usize>;

type Cells = [u64; WINDOW];

/// What few steps need, and so travels behind one pointer.
pub struct Surroundings<'a> {
    code: &'a [Instruction],
    lists: &'a [u16],
    refs: &'a mut [Ref],
    /// How many more chains may follow before the steps return.
    chains_left: u32,
}

/// Runs from the instruction at `next`, and gives the first that has no step.
#[inline(always)]
pub fn run<'a>(function: &'a Function, mut next: usize, registers: &mut Registers) -> Result<&'a Instruction> {
    let cells = registers.cells.first_chunk_mut().expect("the stack reaches a window past the frame");
    let around =
        &mut Surroundings { code: &function.code, lists: &function.lists, refs: registers.refs, chains_left: 0 };
    while function.code[next].has_step {
        around.chains_left = MOST_CHAINS;
        next = start_chain(next, cells, around)?;
    }
    Ok(&function.code[next])
}

#[inline(always)]
fn start_chain(index: usize, cells: &mut Cells, around: &mut Surroundings) -> Result<usize> {
    let ahead = &around.code[index..];
    if around.chains_left == 0 {
        return Ok(index);
    }
    around.chains_left -= 1;
    proceed(&ahead[..ahead.len().min(LONGEST_CHAIN)], cells, around)
}

/// Ends a chain before its first instruction.
#[inline(never)]
pub fn stop(chain: &[Instruction], _: &mut Cells, _: &mut Surroundings) -> Result<usize> {
    Ok(chain[0].index as usize)
}

/// The step of an instruction that does not branch, and so has a successor. `$then` runs that.
macro_rules! straight {
    ($work:path, $op:expr, $then:expr) => {
        |chain, cells, around| {
            let [instruction, _, ..] = chain else { return stop(chain, cells, around) };
            $work($op, instruction, &mut Registers { cells, refs: around.refs })?;
            $then(&chain[1..], cells, around)
        }
    };
}

/// The step of two scalar instructions, where the second's first operand is the result of the first.
macro_rules! pair {
    ($first:expr, $second:expr, $then:expr) => {
        |chain, cells, around| {
            let [first, second, _, ..] = chain else { return stop(chain, cells, around) };
            let registers = &mut Registers { cells, refs: around.refs };
            let result = compute($first, registers.bits(first.reads[0]), first, registers)?;
            compute($second, result, second, registers)?;
            $then(&chain[2..], cells, around)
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
    // A result takes longer through memory than to compute, so arithmetic shares a step with what uses it next.
    macro_rules! arithmetic {
        ($op:ident) => {
            arithmetic!($op; AddI64 SubI64 MulI64 AndI64 OrI64 XorI64 ExtI32I64S ExtI32I64U; CmpLtI32S CmpLtI64S)
        };
        ($op:ident; $($second:ident)*; $($test:ident)*) => {
            match widened(code[1].op) {
                $($second if is_used => pair!($op, $second, proceed),)*
                $($test if is_used && is_plain(2, CondBr) => pair!($op, $test, branch_on_condition),)*
                _ => straight!(scalar, $op, proceed),
            }
        };
    }
    // The listed ops get steps of their own, in which the op is a constant.
    macro_rules! steps {
        ($($arithmetic:ident)*; $($test:ident)*; $($work:path: $($op:ident)*;)*) => {
            match widened(code[0].op) {
                $($arithmetic => arithmetic!($arithmetic),)*
                $($test if is_plain(1, CondBr) => straight!(scalar, $test, branch_on_condition),)*
                $($test => straight!(scalar, $test, proceed),)*
                $($($op => straight!($work, $op, proceed),)*)*
                ConstI32 | ConstI64 | ConstF32 | ConstF64 => straight!(constant, (), proceed),
                Br if is_plain(0, Br) => |chain, cells, around| take(&chain[0].exits[0], cells, around),
                CondBr if is_plain(0, CondBr) => branch_on_condition,
                op if vm_scalar::is_scalar(op) => straight!(any_scalar, (), proceed),
                _ => return None,
            }
        };
    }
    Some(steps! {
        AddI64 SubI64 MulI64 AndI64 OrI64 XorI64;
        CmpEqI32 CmpNeI32 CmpLtI32S CmpLtI32U CmpNzI32 CmpEqI64 CmpNeI64 CmpLtI64S CmpLtI64U CmpNzI64;
        scalar:
            ConstI32Zero ShlI32 ShrI32S ShrI32U SelectI32 ConstI64Zero ShlI64 ShrI64S ShrI64U SelectI64
            TruncI64I32 ExtI32I64S ExtI32I64U AddF32 SubF32 MulF32 AddF64 SubF64 MulF64;
        bytes::access:
            BufferLoadI8U BufferLoadI8S BufferLoadI16U BufferLoadI16S BufferLoadI32 BufferLoadI64 BufferLoadF32
            BufferLoadF64 BufferStoreI8 BufferStoreI16 BufferStoreI32 BufferStoreI64 BufferStoreF32 BufferStoreF64;
        list::access:
            ListGetI32 ListGetI64 ListGetF32 ListGetF64 ListSetI32 ListSetI64 ListSetF32 ListSetF64;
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
fn proceed(chain: &[Instruction], cells: &mut Cells, around: &mut Surroundings) -> Result<usize> {
    (chain[0].step)(chain, cells, around)
}

#[inline(always)]
fn branch_on_condition(chain: &[Instruction], cells: &mut Cells, around: &mut Surroundings) -> Result<usize> {
    let [taken, other] = &chain[0].exits;
    let holds = Registers { cells, refs: around.refs }.i32(chain[0].reads[0]) != 0;
    // The processor can predict a jump, where it would have to wait for a selected address.
    if holds {
        return take(taken, cells, around);
    }
    std::hint::cold_path();
    take(other, cells, around)
}

/// For a branch that moves no refs.
#[inline(always)]
fn take(branch: &Branch, cells: &mut Cells, around: &mut Surroundings) -> Result<usize> {
    #[inline(never)]
    fn with_moves(branch: &Branch, cells: &mut Cells, around: &mut Surroundings) -> Result<usize> {
        let mut registers = Registers { cells, refs: &mut [] };
        let mut moves = branch.moves.of(around.lists);
        while let &[source, destination, ref rest @ ..] = moves {
            registers.set(destination, registers.bits(source));
            moves = rest;
        }
        start_chain(branch.target as usize, cells, around)
    }
    match branch.moves.len() {
        0 => {}
        2 => {
            let (mut registers, [source, destination]) = (Registers { cells, refs: &mut [] }, branch.only_move);
            registers.set(destination, registers.bits(source));
        }
        _ => return with_moves(branch, cells, around),
    }
    start_chain(branch.target as usize, cells, around)
}

#[inline(always)]
fn constant((): (), instruction: &Instruction, registers: &mut Registers) -> Result<()> {
    registers.set(instruction.write, instruction.number);
    Ok(())
}

fn any_scalar((): (), instruction: &Instruction, registers: &mut Registers) -> Result<()> {
    scalar(instruction.op, instruction, registers)
}

#[inline(always)]
fn scalar(op: Op, instruction: &Instruction, registers: &mut Registers) -> Result<()> {
    compute(op, registers.bits(instruction.reads[0]), instruction, registers).map(drop)
}

/// Writes the result, and gives it too. Inlined only with optimisation, which cuts `evaluate` down to a constant `op`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn compute(op: Op, first_operand: u64, instruction: &Instruction, registers: &mut Registers) -> Result<u64> {
    let &Instruction { reads: [_, b, c, ..], write, .. } = instruction;
    let result = vm_scalar::evaluate(op, [first_operand, registers.bits(b), registers.bits(c)]);
    let result = result.ok_or_else(|| Error::new("an integer was divided by zero"))?;
    registers.set(write, result);
    Ok(result)
}
