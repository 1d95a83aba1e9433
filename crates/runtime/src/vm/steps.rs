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
const FUEL_AT_A_TIME: i64 = if cfg!(debug_assertions) { 128 } else { 1024 };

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
    function: &'a Function,
    refs: &'a mut [Ref],
    /// The part of the budget's fuel that may be spent before the steps return.
    fuel: i64,
    /// Where the last backward branch led. With its chain at hand, a trip of a loop need not wait for its address.
    loop_start: u32,
    loop_chain: &'a [Instruction],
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
    let mut instruction = &function.code[*next];
    *next += 1;
    budget.fuel -= i64::from(instruction.cost);
    if budget.fuel >= 0 && !instruction.has_step {
        return Ok(instruction);
    }
    let cells = registers.cells.first_chunk_mut().expect("the stack reaches a window past the frame");
    // Copied whole, the slice would be loaded in one piece just after it was stored in two, which stalls the processor.
    let refs = &mut registers.refs[..function.ref_count];
    let around =
        &mut Surroundings { function, code: &function.code, refs, fuel: 0, loop_start: u32::MAX, loop_chain: &[] };
    while budget.fuel >= 0 {
        if !instruction.has_step {
            return Ok(instruction);
        }
        around.fuel = budget.fuel.min(FUEL_AT_A_TIME);
        let reserve = budget.fuel - around.fuel;
        let exit = (instruction.step)(chain_from(&function.code[*next - 1..]), cells, around);
        budget.fuel = reserve + around.fuel;
        let index = exit as u32 as usize;
        (instruction, *next) = (&function.code[index], index + 1);
        if exit & DECLINED != 0 {
            declined(function, instruction, &Registers { cells, refs: around.refs })?;
            if instruction.op == Op::Return {
                return Ok(instruction);
            }
            (instruction, *next) = (&function.code[index + 1], index + 2);
        }
    }
    Err(budget.out_of_fuel())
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
fn chain_from(ahead: &[Instruction]) -> &[Instruction] {
    &ahead[..ahead.len().min(LONGEST_CHAIN)]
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

/// The step of an instruction that does not branch, and so has a successor. `$then` runs that, and is given the result.
macro_rules! straight {
    ($work:path, $op:expr, $then:expr) => {
        |chain, cells, around| {
            let [instruction, _, ..] = chain else { return stop(chain, cells, around) };
            let registers = &mut Registers { cells, refs: around.refs };
            match $work($op, operands(instruction, registers), instruction, registers) {
                Some(result) => $then(result, &chain[1..], cells, around),
                None => decline(chain, cells, around),
            }
        }
    };
}

/// The step of two instructions, where the result of the first is the second's operand number `$port`.
macro_rules! pair {
    ($work:path, $first:expr, $port:literal, $more:path, $second:expr, $then:expr) => {
        |chain, cells, around| {
            let [first, second, _, ..] = chain else { return stop(chain, cells, around) };
            let registers = &mut Registers { cells, refs: around.refs };
            let result = $work($first, operands(first, registers), first, registers);
            let Some(result) = result else { return decline(chain, cells, around) };
            let mut values = operands(second, registers);
            values[$port] = result;
            match $more($second, values, second, registers) {
                Some(result) => $then(result, &chain[2..], cells, around),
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
    let feeds = |at: usize, port: usize| code.get(at + 1).is_some_and(|next| next.reads[port] == code[at].write);
    let decides = |at: usize| feeds(at, 0) && is_plain(at + 1, CondBr);
    // A result takes longer through memory than to compute, so an op shares a step with the one that uses it next.
    macro_rules! leading {
        ($work:path, $op:ident; $($more:path, $port:literal: $($second:ident)*;)* $(=> $($test:ident)*)?) => {
            match widened(code[1].op) {
                $($($second if feeds(0, $port) => pair!($work, $op, $port, $more, $second, go_on),)*)*
                $($($test if feeds(0, 0) && decides(1) => pair!($work, $op, 0, scalar, $test, branch_on),)*)?
                _ => straight!($work, $op, go_on),
            }
        };
    }
    macro_rules! arithmetic {
        ($op:ident) => {
            leading! { scalar, $op;
                scalar, 0: AddI64 SubI64 MulI64 AndI64 OrI64 XorI64 ExtI32I64S ExtI32I64U;
                bytes::access, 2: BufferStoreI32 BufferStoreI64;
                list::access, 2: ListSetI32 ListSetI64;
                => CmpLtI32S CmpLtI64S
            }
        };
    }
    macro_rules! load {
        ($work:path, $op:ident) => {
            leading!($work, $op; scalar, 0: AddI64 SubI64 MulI64 AndI64 OrI64 XorI64;)
        };
    }
    // The listed ops get steps of their own, in which the op is a constant.
    macro_rules! steps {
        ($($arithmetic:ident)*; $($test:ident)*; $($work:path: $($op:ident)*;)*) => {
            match widened(code[0].op) {
                $($arithmetic => arithmetic!($arithmetic),)*
                BufferLoadI32 => load!(bytes::access, BufferLoadI32),
                BufferLoadI64 => load!(bytes::access, BufferLoadI64),
                ListGetI32 | ListGetI64 => load!(list::access, ListGetI64),
                $($test if decides(0) => straight!(scalar, $test, branch_on),)*
                $($test => straight!(scalar, $test, go_on),)*
                $($($op => straight!($work, $op, go_on),)*)*
                ConstI32 | ConstI64 | ConstF32 | ConstF64 => straight!(constant, (), go_on),
                Br if is_plain(0, Br) => branch,
                CondBr if is_plain(0, CondBr) => conditional_branch,
                op if vm_scalar::is_scalar(op) => straight!(any_scalar, (), go_on),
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
fn go_on(_result: u64, chain: &[Instruction], cells: &mut Cells, around: &mut Surroundings) -> u64 {
    proceed(chain, cells, around)
}

fn branch(chain: &[Instruction], cells: &mut Cells, around: &mut Surroundings) -> u64 {
    chain.first().map_or(NOWHERE, |branch| take(&branch.exits[0], cells, around))
}

fn conditional_branch(chain: &[Instruction], cells: &mut Cells, around: &mut Surroundings) -> u64 {
    chain.first().map_or(NOWHERE, |branch| branch_on(cells[usize::from(branch.reads[0])], chain, cells, around))
}

#[inline(always)]
fn branch_on(condition: u64, chain: &[Instruction], cells: &mut Cells, around: &mut Surroundings) -> u64 {
    #[inline(never)]
    fn take_other(branch: &Branch, cells: &mut Cells, around: &mut Surroundings) -> u64 {
        take(branch, cells, around)
    }
    let Some(Instruction { exits: [taken, other], .. }) = chain.first() else { return NOWHERE };
    // The processor can predict a jump, where it would have to wait for a selected address.
    if condition as u32 != 0 { take(taken, cells, around) } else { take_other(other, cells, around) }
}

/// For a branch that moves no refs.
#[inline(always)]
fn take(branch: &Branch, cells: &mut Cells, around: &mut Surroundings) -> u64 {
    #[inline(never)]
    fn with_many_moves(branch: &Branch, cells: &mut Cells, around: &mut Surroundings) -> u64 {
        branch.moves.of(&around.function.lists).as_chunks().0.iter().for_each(|pair| copy(pair, cells));
        enter_block(branch, cells, around)
    }
    #[inline(always)]
    fn copy(&[source, destination]: &[u16; 2], cells: &mut Cells) {
        cells[usize::from(destination)] = cells[usize::from(source)];
    }
    // A loop over so few would cost more than the moves.
    match branch.moves.len() {
        0 => {}
        2 => copy(&branch.first_moves[0], cells),
        4 => branch.first_moves.iter().for_each(|pair| copy(pair, cells)),
        _ => return with_many_moves(branch, cells, around),
    }
    enter_block(branch, cells, around)
}

#[inline(always)]
fn enter_block(branch: &Branch, cells: &mut Cells, around: &mut Surroundings) -> u64 {
    let mut chain = around.loop_chain;
    if branch.target != around.loop_start {
        std::hint::cold_path();
        chain = chain_from(around.code.get(branch.target as usize..).unwrap_or_default());
        if branch.goes_back {
            (around.loop_start, around.loop_chain) = (branch.target, chain);
        }
    }
    let Some(first) = chain.first() else { return NOWHERE };
    around.fuel -= i64::from(first.cost);
    if around.fuel < 0 {
        std::hint::cold_path();
        return first.index.into();
    }
    (first.step)(chain, cells, around)
}

/// The cells of the first three operands. With optimisation, those that the op lacks or that are refs are never read.
#[inline(always)]
fn operands(instruction: &Instruction, registers: &Registers) -> [u64; 3] {
    let [a, b, c, ..] = instruction.reads;
    [registers.bits(a), registers.bits(b), registers.bits(c)]
}

#[inline(always)]
fn constant((): (), _: [u64; 3], instruction: &Instruction, registers: &mut Registers) -> Option<u64> {
    registers.set(instruction.write, instruction.number);
    Some(instruction.number)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn any_scalar((): (), operands: [u64; 3], instruction: &Instruction, registers: &mut Registers) -> Option<u64> {
    scalar(instruction.op, operands, instruction, registers)
}

/// Writes the result, and gives it too. Inlined only with optimisation, which cuts `evaluate` down to a constant `op`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn scalar(op: Op, operands: [u64; 3], instruction: &Instruction, registers: &mut Registers) -> Option<u64> {
    let result = vm_scalar::evaluate(op, operands)?;
    registers.set(instruction.write, result);
    Some(result)
}
