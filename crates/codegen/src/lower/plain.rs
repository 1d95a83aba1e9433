//! Scalar loops in one workgroup, for any kernel.

use super::parts::Parts;
use super::scheme::{Grid, Scheme};
use super::tile::Extent;
use crate::emit::{Buffer, Emitter, Point};
use crate::kernel::Kernel;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::Size;
use tilery_ir::{Op, Result, Value};

pub(crate) struct Plan;

impl Scheme for Plan {
    fn axes(&self) -> usize {
        0
    }

    fn grids(&self, _: &mut Emitter) -> Vec<Grid> {
        vec![Vec::new().into()]
    }

    fn share(&self, _: &mut Emitter, _: &[Size]) -> Vec<Extent> {
        Vec::new()
    }

    fn compute(&self, e: &mut Emitter, kernel: &Kernel, _: &[Extent], _: &[i64], _: &Parts) -> Result<()> {
        compute_all(e, kernel)
    }
}

fn compute_all(e: &mut Emitter, kernel: &Kernel) -> Result<()> {
    let destinations = e.destinations(kernel);
    let mut in_place: Vec<Op> = Vec::new();
    for (tensor, buffer) in &destinations {
        let irregular = e.b.produced_by(*tensor, &linalg::GENERIC).filter(|&op| !Generic::of(&e.b, op).is_regular());
        let first = irregular.map_or(*tensor, |op| linalg::outputs(&e.b, op)[e.b.position(*tensor)]);
        copy(e, first, buffer);
        in_place.extend(irregular.filter(|op| !in_place.contains(op)));
    }
    in_place.into_iter().try_for_each(|op| update_in_place(e, op, &destinations))
}

fn copy(e: &mut Emitter, tensor: Value, buffer: &Buffer) {
    let sizes = e.dims(tensor);
    e.for_nest(&sizes, &[], &mut |e, indices, _| {
        let value = e.element(tensor, indices);
        e.store(value, buffer, indices);
        Vec::new()
    });
}

/// Runs the loops as they are written, on results that already hold their first values.
fn update_in_place(e: &mut Emitter, op: Op, destinations: &[(Value, Buffer)]) -> Result<()> {
    let generic = Generic::of(&e.b, op);
    let buffer_of =
        |result: &Value| match &destinations.iter().filter(|(tensor, _)| tensor == result).collect::<Vec<_>>()[..] {
            [(_, buffer)] => Ok(buffer.clone()),
            _ => Err(e.b.error(op, "writes its results in no regular order, so each must be stored exactly once")),
        };
    let buffers: Vec<Buffer> = e.b.results(op).iter().map(buffer_of).collect::<Result<_>>()?;
    let sizes = e.loop_sizes(&generic);
    e.for_nest(&sizes, &[], &mut |e, loops, _| {
        let places: Vec<_> = generic.output_maps().iter().map(|map| e.apply_map(map, loops)).collect();
        let old: Vec<Value> = buffers.iter().zip(&places).map(|(buffer, place)| e.load(buffer, place)).collect();
        let new = e.generic_body(op, &generic, &Point { loops, sizes: &sizes }, Some(&old));
        new.into_iter().zip(&buffers).zip(&places).for_each(|((value, buffer), place)| e.store(value, buffer, place));
        Vec::new()
    });
    Ok(())
}
