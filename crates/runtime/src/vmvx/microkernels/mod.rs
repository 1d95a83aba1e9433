//! The module `vmvx`: the only arithmetic on tensors that the runtime has. Each function checks that all it will touch
//! lies in its buffers before it touches any.

mod elementwise;
mod matrix;
mod packing;
mod product;
#[cfg(test)]
mod tests;

use crate::error::Result;
use crate::limits::Budget;
use crate::vm::{Arguments, Item};
use tilery_abi::vmvx::Microkernel;

/// Adds the function's results to `results`.
pub fn call(
    microkernel: Microkernel,
    mut arguments: Arguments,
    results: &mut Vec<Item>,
    budget: &mut Budget,
) -> Result<()> {
    let args = &mut arguments;
    let outcome = match microkernel {
        Microkernel::Copy(bytes) => elementwise::copy(args, bytes.into(), budget),
        Microkernel::Fill => elementwise::fill(args, budget),
        Microkernel::Unary(op) => elementwise::compute(args, op, 1, budget),
        Microkernel::Binary(op) => elementwise::compute(args, op, 2, budget),
        Microkernel::Pack => packing::pack(args, budget),
        Microkernel::Unpack => packing::unpack(args, budget),
        Microkernel::Product => product::multiply(args, budget),
        Microkernel::QueryTileSizes => product::tile_sizes(args.skip(2).u32())
            .map(|sizes| results.extend(sizes.map(|size| Item::Bits(size as u64)))),
    };
    outcome.map_err(|error| error.within(microkernel.name()))
}
