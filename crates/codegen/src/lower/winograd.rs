//! The Winograd transforms, one tile and one vector of channels at a time: down the columns, then along the rows.

use super::parts::Parts;
use super::scheme::{Grid, Loop, Scheme};
use super::tile::{self, Extent};
use super::{WIDEST_VECTOR, bad_config, tile_sizes};
use crate::constraints::winograd::MOST_CHANNELS;
use crate::emit::{Buffer, Emitter};
use crate::kernel::Kernel;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::winograd;
use tilery_ir::{Op, Result, Type, Value};

struct Transform<'k> {
    kernel: &'k Kernel,
    op: Op,
    /// The outputs along one side of a tile.
    step: i64,
    lanes: i64,
    first_channel: Size,
    channels: Size,
    /// `[row, column, channel]`.
    finished: Buffer,
}

/// Its axes are the batch, the rows and columns of tiles, and the channels.
pub(crate) struct Plan {
    op: Op,
    sizes: Vec<Size>,
    shares: Vec<i64>,
    lanes: i64,
}

/// The sizes of those axes, among the sizes of a tensor of tiles.
pub(crate) fn axes_of(tiles: &[Size]) -> Vec<Size> {
    [0, 1, 2, 5].map(|axis| tiles[axis].clone()).to_vec()
}

impl Plan {
    pub fn of(e: &mut Emitter, kernel: &Kernel) -> Result<Self> {
        let is_transform = |&op: &Op| e.b.is(op, &winograd::INPUT) || e.b.is(op, &winograd::OUTPUT);
        let Some(op) = kernel.anchor(&e.b, &mut Shapes::default()).filter(is_transform) else {
            return Err(e.b.error(kernel.function, "names the Winograd pipeline, but no Winograd transform drives it"));
        };
        let levels = tile_sizes(&e.b, op, 2, 4)?;
        Ok(Self::new(e, op, levels[0].clone(), levels[1][3]))
    }

    pub fn new(e: &mut Emitter, op: Op, shares: Vec<i64>, lanes: i64) -> Self {
        Self { op, sizes: axes_of(&e.dims(winograd::tiles(&e.b, op))), shares, lanes }
    }
}

impl Scheme for Plan {
    fn axes(&self) -> usize {
        self.sizes.len()
    }

    fn grids(&self, e: &mut Emitter) -> Vec<Grid> {
        vec![Grid::covering(e, &self.sizes, &self.shares).interchanged(&e.b, self.op, &[0, 1, 2, 3])]
    }

    fn share(&self, e: &mut Emitter, place: &[Size]) -> Vec<Extent> {
        Extent::all_numbered(e, &self.sizes, &self.shares, place)
    }

    fn loops(&self) -> Vec<Loop> {
        (0..3).map(|axis| Loop { axis, width: 1 }).collect()
    }

    fn compute(&self, e: &mut Emitter, kernel: &Kernel, tile: &[Extent], lanes: &[i64], _: &Parts) -> Result<()> {
        let (op, Extent { start: first_channel, length: channels, most }) = (self.op, tile[3].clone());
        if most > MOST_CHANNELS || self.lanes > WIDEST_VECTOR {
            return Err(bad_config(
                &e.b,
                op,
                format!("may have {MOST_CHANNELS} channels, in vectors of {WIDEST_VECTOR}"),
            ));
        }
        let step = winograd::tile_size(&e.b, op);
        // One more cache line in each row keeps the rows from sharing a set of the cache.
        let padding = if e.target.is_gpu() { 0 } else { 16 };
        let finished = e.scratch(&[step + 2, step + 2, most + padding], Type::F32);
        let transform = Transform { kernel, op, step, lanes: self.lanes, first_channel, channels, finished };
        let point = &mut vec![Size::default(); 3];
        tile::for_points(e, (tile, lanes), &[0, 1, 2], point, &mut |e, point| transform.tile(e, point));
        Ok(())
    }
}

impl Transform<'_> {
    /// `tile` is the batch, and the row and column among tiles.
    fn tile(&self, e: &mut Emitter, tile: &[Size]) {
        let (is_input, source, points) = (e.b.is(self.op, &winograd::INPUT), e.b.operand(self.op, 0), self.step + 2);
        let corner = [&tile[1], &tile[2]].map(|position| position.clone() * self.step);
        let in_image = |y: Size, x: Size, channel: Size| {
            vec![tile[0].clone(), y + &corner[0], x + &corner[1], channel + &self.first_channel]
        };
        let in_tiles = |y: Size, x: Size, channel: Size| [tile, &[y, x, channel + &self.first_channel]].concat();
        let (transform, at) = (if is_input { spread_out } else { gather_in }, winograd::points(&e.b, self.op));
        let combine = |e: &mut Emitter, line: &[Value]| transform(e, line, at);
        let reach = if is_input { points } else { self.step };
        e.for_each(&points.into(), &[], &mut |e, x, _| {
            e.for_vectors(&self.channels, self.lanes, &[], &mut |e, channel, _| {
                let place = |y: i64| {
                    if is_input {
                        in_image(y.into(), x.clone(), channel.clone())
                    } else {
                        in_tiles(y.into(), x.clone(), channel.clone())
                    }
                };
                let column: Vec<Value> = (0..points).map(|y| e.element(source, &place(y))).collect();
                for (y, value) in (0..).zip(combine(e, &column)) {
                    e.store(value, &self.finished, &[y.into(), x.clone(), channel.clone()]);
                }
                Vec::new()
            })
        });
        let image = e.dims(winograd::image(&e.b, self.op));
        let [rows, columns] =
            [0, 1].map(|axis| match is_input || image[axis + 1].exact_div(&self.step.into()).is_some() {
                true => reach.into(),
                false => e.min(&reach.into(), &(&image[axis + 1] - &corner[axis])),
            });
        e.for_each(&rows, &[], &mut |e, y, _| {
            e.for_vectors(&self.channels, self.lanes, &[], &mut |e, channel, _| {
                let place = |x: i64| [y.clone(), x.into(), channel.clone()];
                let row: Vec<Value> = (0..points).map(|x| e.load(&self.finished, &place(x))).collect();
                for (x, value) in (0..).zip(combine(e, &row)) {
                    match is_input {
                        true => e.finish_element(
                            self.kernel,
                            self.op,
                            &in_tiles(y.clone(), x.into(), channel.clone()),
                            value,
                        ),
                        false => e.store(value, &self.finished, &place(x)),
                    }
                }
                Vec::new()
            });
            // The image may end within the tile, and a long tail is built only once.
            let kept = if is_input { 0.into() } else { columns.clone() };
            e.for_each(&kept, &[], &mut |e, x, _| {
                e.for_vectors(&self.channels, self.lanes, &[], &mut |e, channel, _| {
                    let value = e.load(&self.finished, &[y.clone(), x.clone(), channel.clone()]);
                    e.finish_element(self.kernel, self.op, &in_image(y.clone(), x.clone(), channel), value);
                    Vec::new()
                })
            })
        });
    }
}

/// `factor * a + b`.
fn scaled_add(e: &mut Emitter, factor: f64, a: Value, b: Value) -> Value {
    let ty = e.b.ty(a).clone();
    let factor = e.b.number(factor, &ty);
    e.multiply_add(factor, a, b)
}

fn sum_and_difference(e: &mut Emitter, a: Value, b: Value) -> (Value, Value) {
    (e.b.binary(&arith::ADDF, a, b), e.b.binary(&arith::SUBF, a, b))
}

/// Neighbouring pixels to points: 0, then ±1 or for the larger tile ±`near` and ±`far`, and infinity.
fn spread_out(e: &mut Emitter, pixels: &[Value], [near, far]: [f64; 2]) -> Vec<Value> {
    let d = e.unify(pixels);
    let mut minus = |a: usize, b: usize| e.b.binary(&arith::SUBF, d[a], d[b]);
    if d.len() == 4 {
        let (first, last) = (minus(0, 2), minus(1, 3));
        let (at_one, at_minus_one) = sum_and_difference(e, d[2], d[1]);
        return vec![first, at_one, at_minus_one, last];
    }
    let [first, last] = [0, 1].map(|from| {
        let inner = scaled_add(e, -(near * near + far * far), d[from + 2], d[from + 4]);
        scaled_add(e, (near * far).powi(2), d[from], inner)
    });
    let [at_near, at_far] = [(near, far), (far, near)].map(|(point, other)| {
        let [odd, even] = [1, 2].map(|from| scaled_add(e, -other * other, d[from], d[from + 2]));
        [point, -point].map(|point| scaled_add(e, point, odd, even))
    });
    [&[first][..], &at_near, &at_far, &[last]].concat()
}

/// Products at those points to neighbouring outputs.
fn gather_in(e: &mut Emitter, products: &[Value], [near, far]: [f64; 2]) -> Vec<Value> {
    let m = e.unify(products);
    let (even, odd) = sum_and_difference(e, m[1], m[2]);
    let first = e.b.binary(&arith::ADDF, m[0], even);
    if m.len() == 4 {
        return vec![first, e.b.binary(&arith::SUBF, odd, m[3])];
    }
    let (far_even, far_odd) = sum_and_difference(e, m[3], m[4]);
    let [second, third] = [(1, odd, far_odd), (2, even, far_even)].map(|(power, at_near, at_far)| {
        let ty = e.b.ty(at_near).clone();
        let factor = e.b.number(near.powi(power), &ty);
        let scaled = e.b.binary(&arith::MULF, factor, at_near);
        scaled_add(e, far.powi(power), at_far, scaled)
    });
    let last = scaled_add(e, near.powi(3), odd, m[5]);
    vec![e.b.binary(&arith::ADDF, first, far_even), second, third, scaled_add(e, far.powi(3), far_odd, last)]
}
