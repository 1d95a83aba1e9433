//! Loops over a kernel's result, shared among workgroups, one of them on vectors.

use super::{WIDEST_VECTOR, bad_config, tile_sizes};
use crate::emit::{Buffer, Emitter};
use crate::kernel::Kernel;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Ir, Op, Result, Value};

/// One loop within a workgroup.
struct Loop {
    axis: usize,
    start: Size,
    length: Size,
    width: i64,
}

/// The loop of each axis of the op's result, and how many loops it has.
fn loops_of(ir: &Ir, op: Op) -> (Vec<usize>, usize) {
    if !ir.is(op, &linalg::GENERIC) {
        let rank = ir.ty(ir.results(op)[0]).rank();
        return ((0..rank).collect(), rank);
    }
    let generic = Generic::of(ir, op);
    (generic.output_maps()[0].as_projection().unwrap_or_default(), generic.loops())
}

pub(super) fn check_widths(ir: &Ir, op: Op) -> Result<()> {
    let (axes, loops) = loops_of(ir, op);
    let widths = tile_sizes(ir, op, 2, loops)?.remove(1);
    if widths.iter().any(|&width| width > WIDEST_VECTOR) || axes.iter().filter(|&&dim| widths[dim] > 1).count() > 1 {
        return Err(bad_config(
            ir,
            op,
            format!("may put one parallel loop on vectors, of at most {WIDEST_VECTOR} elements"),
        ));
    }
    Ok(())
}

pub(super) fn lower(e: &mut Emitter, kernel: &Kernel) -> Result<()> {
    let root = kernel.root(&e.b);
    let (dims, loops) = loops_of(&e.b, root);
    let (levels, sizes) = (tile_sizes(&e.b, root, 2, loops)?, e.dims(kernel.result(&e.b)));
    let counts: Vec<Size> = dims.iter().zip(&sizes).map(|(&dim, size)| e.tile_count(size, levels[0][dim])).collect();
    let mut nest = Vec::new();
    for (axis, tile) in e.distribute(&counts).iter().enumerate() {
        let (start, length) = e.tile(&sizes[axis], levels[0][dims[axis]], tile);
        nest.push(Loop { axis, start, length, width: levels[1][dims[axis]] });
    }
    nest.sort_by_key(|each| levels[0][dims[each.axis]] == 0);
    let destinations = e.destinations(kernel);
    emit_nest(e, &nest, &mut vec![Size::default(); sizes.len()], &destinations);
    Ok(())
}

fn emit_nest(e: &mut Emitter, nest: &[Loop], indices: &mut [Size], destinations: &[(Value, Buffer)]) {
    let Some((outer, inner)) = nest.split_first() else {
        for (tensor, buffer) in destinations {
            let value = e.element(*tensor, indices);
            e.store(value, buffer, indices);
        }
        return;
    };
    let mut cover = |e: &mut Emitter, done: &Size, length: &Size, width: i64| {
        e.for_vectors(length, width, &[], &mut |e, position, _| {
            indices[outer.axis] = position + done + &outer.start;
            emit_nest(e, inner, indices, destinations);
            Vec::new()
        });
    };
    // What is left by a vector of many registers goes to narrower ones, since a tail of that width is slow.
    let (mut done, mut width, lanes) = (Size::default(), outer.width, (e.target.vector_bytes / 4) as i64);
    if width > 2 * lanes {
        while width > lanes {
            let length = e.div(&(&outer.length - &done), &width.into()) * width;
            cover(e, &done, &length, width);
            (done, width) = (done + length, width / 2);
        }
    }
    cover(e, &done, &(&outer.length - &done), width);
}
