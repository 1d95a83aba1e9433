//! Copies, fills and arithmetic. Elements go by way of the stack, so a result may take the place of an operand.

use super::matrix::{Matrix, Operand};
use crate::error::{Error, Result};
use crate::limits::Budget;
use crate::vm::Arguments;
use tilery_abi::isa::Op;
use tilery_abi::vm_scalar;

const RUN_BYTES: usize = 1024;

/// Calls `work` with the place and the bytes of each piece of each row.
fn for_runs(matrix: &Matrix, work: &mut dyn FnMut([usize; 2], usize) -> Result<()>) -> Result<()> {
    let ([rows, columns], most) = (matrix.sizes, RUN_BYTES / matrix.width);
    let mut places = (0..rows).flat_map(|row| (0..columns).step_by(most).map(move |column| [row, column]));
    places.try_for_each(|place| work(place, most.min(columns - place[1]) * matrix.width))
}

pub fn copy(args: &mut Arguments, width: usize, budget: &mut Budget) -> Result<()> {
    let (source, result, sizes) = (Operand::read(args), Operand::read(args), [args.i64(), args.i64()]);
    let (source, result) = (source.sized(sizes, width, budget)?, result.sized(sizes, width, budget)?);
    let mut run = [0; RUN_BYTES];
    for_runs(&result, &mut |place, bytes| {
        source.gather(place, &mut run[..bytes]);
        result.scatter(place, &run[..bytes])
    })
}

pub fn fill(args: &mut Arguments, budget: &mut Budget) -> Result<()> {
    let run = [args.u32().to_le_bytes(); RUN_BYTES / 4];
    let result = Operand::read_rows(args).sized([args.i64(), args.i64()], 4, budget)?;
    for_runs(&result, &mut |place, bytes| result.scatter(place, &run.as_flattened()[..bytes]))
}

pub fn compute(args: &mut Arguments, op: Op, operand_count: usize, budget: &mut Budget) -> Result<()> {
    let (first, second) = (Operand::read(args), (operand_count == 2).then(|| Operand::read(args)));
    let (result, sizes) = (Operand::read(args), [args.i64(), args.i64()]);
    let (first, result) = (first.sized(sizes, 4, budget)?, result.sized(sizes, 4, budget)?);
    let second = second.map(|second| second.sized(sizes, 4, budget)).transpose()?;
    let (mut left, mut right) = ([0; RUN_BYTES], [0; RUN_BYTES]);
    for_runs(&result, &mut |place, bytes| {
        first.gather(place, &mut left[..bytes]);
        second.iter().for_each(|second| second.gather(place, &mut right[..bytes]));
        apply(op, left[..bytes].as_chunks_mut().0, right.as_chunks().0)
            .ok_or_else(|| Error::new("an integer was divided by zero"))?;
        result.scatter(place, &left[..bytes])
    })
}

/// Leaves the results in `left`. The listed ops get loops of their own, in which the op is a constant.
fn apply(op: Op, left: &mut [[u8; 4]], right: &[[u8; 4]]) -> Option<()> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn each(op: Op, left: &mut [[u8; 4]], right: &[[u8; 4]]) -> Option<()> {
        for (left, &right) in left.iter_mut().zip(right) {
            let operands = [u32::from_le_bytes(*left).into(), u32::from_le_bytes(right).into(), 0];
            *left = (vm_scalar::evaluate(op, operands)? as u32).to_le_bytes();
        }
        Some(())
    }
    macro_rules! loops {
        ($($op:ident)*) => {
            match op {
                $(Op::$op => each(Op::$op, left, right),)*
                _ => unreachable!("no microkernel does {op:?}"),
            }
        };
    }
    loops! {
        AbsF32 AddF32 CeilF32 DivF32 ExpF32 FloorF32 LogF32 MulF32 NegF32 RsqrtF32 SubF32
        AddI32 AndI32 CtlzI32 DivI32S DivI32U MulI32 OrI32 ShlI32 ShrI32S ShrI32U SubI32 XorI32
    }
}
