//! A workgroup's sums by VMVX's microkernels. Each block of the factors is packed into tiles whose sizes the runtime
//! chooses: straight from its binding if it is a plain matrix there, and otherwise by way of local memory.

use super::plan::Plan;
use super::{Block, Span, depth_span, operands};
use crate::emit::{Buffer, Emitter};
use crate::vmvx::{self, Input, View};
use tilery_abi::vmvx::{Microkernel, flags};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::encoding::ProductRole;
use tilery_dialects::iree_codegen::{query_tile_sizes, tile_sizes};
use tilery_dialects::linalg::Contraction;
use tilery_dialects::symbolic::Size;
use tilery_ir::{Ir, Op, Type, Value};

/// Local memory has room for tiles up to this size, and a runtime that asks for larger ones gets these.
const LARGEST_TILE: i64 = 16;

/// The type in which the microkernel takes the factors of a contraction, if it can do that one.
pub(crate) fn factor_type(ir: &Ir, op: Op) -> Option<Type> {
    let inputs = Contraction::of(ir, op)?.generic.inputs;
    let stays_signed = |inner: Op| {
        let has_full_width = ir.results(inner).iter().all(|&result| *ir.ty(result) == Type::I32);
        ir.is(inner, &arith::EXTSI)
            || (has_full_width && !ir.is(inner, &arith::EXTUI) && ir.def(inner).dialect() != "math")
    };
    let is_of_bytes = inputs.iter().all(|&input| *ir.ty(input).element() == Type::I8);
    match super::accumulator_type(ir.ty(ir.result(op)).element()) {
        Type::F32 => Some(Type::F32),
        Type::I32 if is_of_bytes && ir.descendants(op).into_iter().all(stays_signed) => Some(Type::I8),
        _ => None,
    }
}

/// As [`factor_type`], if the kernel's pipeline and target ask for the microkernel.
pub(super) fn wanted(e: &Emitter, function: Op, op: Op) -> Option<Type> {
    (e.target.has_vmvx_microkernels() && vmvx::is_asked_for(&e.b, function)).then(|| factor_type(&e.b, op))?
}

/// A matrix cut into tiles, in local memory.
struct Packed {
    memory: Value,
    /// The counts of tiles along its two axes, and their sizes.
    grid: [Size; 2],
    tile: [Size; 2],
}

impl Packed {
    /// `room` is local memory from [`room_for`].
    fn new(e: &mut Emitter, room: &Buffer, sizes: [&Size; 2], tile: [&Size; 2]) -> Self {
        let grid = [0, 1].map(|axis| e.div(&(sizes[axis] + tile[axis] - 1), tile[axis]));
        Self { memory: room.memory, grid, tile: tile.map(Size::clone) }
    }

    fn shape(&self, e: &mut Emitter) -> Vec<Value> {
        self.grid.iter().chain(&self.tile).map(|size| e.index(size)).collect()
    }

    /// With a tile for each element, as packing takes it.
    fn tiles(&self, e: &mut Emitter) -> View {
        let tile = Size::product(&self.tile);
        view(e, self.memory, &0.into(), [&self.grid[0], &self.grid[1]], [&(&self.grid[1] * &tile), &tile])
    }

    /// With a row for each row of tiles.
    fn rows(&self, e: &mut Emitter) -> View {
        let length = Size::product(&self.tile) * &self.grid[1];
        view(e, self.memory, &0.into(), [&self.grid[0], &length], [&length, &1.into()])
    }
}

fn view(e: &mut Emitter, memory: Value, offset: &Size, sizes: [&Size; 2], strides: [&Size; 2]) -> View {
    let [sizes, strides] = [sizes, strides].map(|pair| pair.map(|size| e.index(size)));
    View { memory, offset: e.index(offset), sizes, strides }
}

fn room_for(e: &mut Emitter, sizes: [i64; 2], tile: [&Size; 2], element: &Type) -> Buffer {
    let padded = [0, 1].map(|axis| sizes[axis] + e.range(tile[axis]).1 - 1);
    e.scratch(&padded, element.clone())
}

fn if_any(e: &mut Emitter, count: &Size, mut then: impl FnMut(&mut Emitter)) {
    let mut then = |e: &mut Emitter| {
        then(e);
        Vec::new()
    };
    e.where_less(&[(0.into(), count.clone())], &mut then, &mut |_| Vec::new());
}

/// Leaves the sums in the block's memory.
pub(super) fn multiply(e: &mut Emitter, plan: &Plan, block: &Block, factors: &Type) {
    let ([rows, columns, steps], deepest) = (tile(e, plan, factors), plan.deepest.iter().product());
    let lhs_room = room_for(e, [plan.rows, deepest], [&rows, &steps], factors);
    let rhs_room = room_for(e, [plan.columns, deepest], [&columns, &steps], factors);
    let room = room_for(e, [plan.rows, plan.columns], [&rows, &columns], &plan.accumulator);
    let (depths, sizes) = (plan.sizes_of(&plan.contraction.k), [&block.rows.length, &block.columns.length]);
    let type_flag = |ty: &Type| vmvx::type_flag(ty).expect("the microkernels have this type");
    if_any(e, &Size::product(sizes), |e| {
        let sums = Packed::new(e, &room, sizes, [&rows, &columns]);
        let (zero, all) = (e.b.int(0, &Type::I32), sums.rows(e));
        vmvx::call(&mut e.b, Microkernel::Fill, &[Input::Number(zero)], all, &all.sizes);
        let counts: Vec<Size> =
            depths.iter().zip(&plan.depths).map(|(size, &width)| e.tile_count(size, width)).collect();
        e.for_nest(&counts, &[], &mut |e, numbers, _| {
            let blocks = depths.iter().zip(&plan.depths).zip(numbers);
            let spans: Vec<Span> = blocks.map(|((size, &width), number)| depth_span(e, size, width, number)).collect();
            let depth = Size::product(spans.iter().map(|span| &span.length));
            if_any(e, &depth, |e| {
                let sides = [(plan.tiling.lhs, &lhs_room, &rows), (plan.tiling.rhs, &rhs_room, &columns)];
                let [lhs, rhs] = sides.map(|(side, room, lines)| {
                    let factor = Factor { plan, block, side, spans: &spans, element: factors };
                    let (packed, source) =
                        (Packed::new(e, room, [&factor.lines().length, &depth], [lines, &steps]), factor.matrix(e));
                    let last = [e.b.int(0, &Type::I64), vmvx::flag_operand(&mut e.b, type_flag(factors))];
                    let (others, tiles) = ([&source.sizes[..], &packed.shape(e), &last].concat(), packed.tiles(e));
                    vmvx::call(&mut e.b, Microkernel::Pack, &[Input::Matrix(source)], tiles, &others);
                    packed
                });
                let mut others =
                    [&lhs.grid[0], &rhs.grid[0], &lhs.grid[1], &rows, &columns, &steps].map(|size| e.index(size));
                others[3..].iter_mut().for_each(|size| *size = e.b.cast(&arith::INDEX_CAST, *size, &Type::I32));
                let given = vmvx::flag_operand(&mut e.b, type_flag(factors) | flags::ACCUMULATE | flags::ANY_TILES);
                let inputs = [lhs, rhs].map(|packed| Input::Matrix(packed.rows(e)));
                vmvx::call(&mut e.b, Microkernel::Product, &inputs, all, &[&others[..], &[given]].concat());
            });
            Vec::new()
        });
        let result =
            view(e, block.sums.memory, &block.sums.offset, sizes, [&block.sums.strides[0], &block.sums.strides[1]]);
        let (tiles, given) = (sums.tiles(e), vmvx::flag_operand(&mut e.b, type_flag(&plan.accumulator)));
        let others = [&sums.shape(e)[..], &result.sizes, &[given]].concat();
        vmvx::call(&mut e.b, Microkernel::Unpack, &[Input::Matrix(tiles)], result, &others);
    });
}

/// A tile's rows, columns and steps of the reduction: as the configuration states them, or else as the runtime does.
fn tile(e: &mut Emitter, plan: &Plan, factors: &Type) -> [Size; 3] {
    let types = [factors.clone(), factors.clone(), plan.accumulator.clone()];
    let [[rows, columns], [_, steps]] =
        [2, 0].map(|operand| query_tile_sizes(&mut e.b, &ProductRole { operand, types: types.clone() }));
    let stated = tile_sizes(&e.b, plan.op).map(|mut levels| levels.remove(2)).unwrap_or_default();
    let loops = [plan.tiling.m.last(), Some(&plan.tiling.n), plan.contraction.k.last()];
    let asked = [(rows, plan.rows.min(LARGEST_TILE)), (columns, LARGEST_TILE), (steps, LARGEST_TILE)];
    [0, 1, 2].map(|axis| match loops[axis].and_then(|&dim| stated.get(dim)) {
        Some(&size) if size > 0 => size.into(),
        _ => {
            let answer = e.symbol(asked[axis].0, (1, 1 << 15));
            e.min(&answer, &asked[axis].1.into())
        }
    })
}

/// One block of one side, as a matrix with the steps of the reduction along its second axis.
struct Factor<'a> {
    plan: &'a Plan,
    block: &'a Block,
    side: usize,
    spans: &'a [Span],
    element: &'a Type,
}

impl Factor<'_> {
    fn is_lhs(&self) -> bool {
        self.side == self.plan.tiling.lhs
    }

    fn lines(&self) -> &Span {
        if self.is_lhs() { &self.block.rows } else { &self.block.columns }
    }

    fn loops(&self, e: &mut Emitter, line: &Size, within: &[Size]) -> Vec<Size> {
        let steps: Vec<Size> = self.spans.iter().zip(within).map(|(span, step)| &span.start + step).collect();
        let (line, zero) = (&self.lines().start + line, Size::default());
        let (row, column) = if self.is_lhs() { (&line, &zero) } else { (&zero, &line) };
        self.plan.loops(e, &self.block.batch, row, column, &steps)
    }

    fn matrix(&self, e: &mut Emitter) -> View {
        self.in_place(e).unwrap_or_else(|| self.computed(e))
    }

    fn in_place(&self, e: &mut Emitter) -> Option<View> {
        let (generic, [span]) = (&self.plan.contraction.generic, self.spans) else { return None };
        let is_converted =
            self.element.is_float() && !Contraction::conversions(&e.b, self.plan.op, self.side).is_empty();
        (e.b.ty(generic.inputs[self.side]).element() == self.element && !is_converted).then_some(())?;
        let (line, step) = (e.any_position(), e.any_position());
        let mut locate = |line: &Size, step: &Size| {
            let loops = self.loops(e, line, std::slice::from_ref(step));
            let indices = e.apply_map(&generic.maps[self.side], &loops);
            e.locate(generic.inputs[self.side], &indices)
        };
        let (zero, one) = (Size::default(), Size::from(1));
        let (buffer, start) = locate(&zero, &zero)?;
        let strides = [locate(&one, &zero)?.1 - &start, locate(&zero, &one)?.1 - &start];
        let is_even = locate(&line, &step)?.1 == &strides[0] * &line + &strides[1] * &step + &start;
        (is_even && strides.iter().all(|stride| e.range(stride).0 >= 0))
            .then(|| view(e, buffer.memory, &start, [&self.lines().length, &span.length], [&strides[0], &strides[1]]))
    }

    /// The innermost loop is the one along which that side usually lies, and which is usually long.
    fn computed(&self, e: &mut Emitter) -> View {
        let (plan, lengths) = (self.plan, self.spans.iter().map(|span| span.length.clone()).collect::<Vec<_>>());
        let deepest = plan.deepest.iter().product();
        let (shape, line_loop) =
            if self.is_lhs() { ([plan.rows, deepest], 0) } else { ([deepest, plan.columns], lengths.len()) };
        let (mut staged, mut counts) = (e.scratch(&shape, self.element.clone()), lengths.clone());
        staged.strides.rotate_left(usize::from(!self.is_lhs()));
        counts.insert(line_loop, self.lines().length.clone());
        e.for_nest(&counts, &[], &mut |e, positions, _| {
            let mut within = positions.to_vec();
            let line = within.remove(line_loop);
            let (loops, generic) = (self.loops(e, &line, &within), &plan.contraction.generic);
            let value = match self.element.is_float() {
                true => operands::factor(e, plan, self.side, &loops),
                false => e.mapped_element(generic.inputs[self.side], &generic.maps[self.side], &loops),
            };
            e.store(value, &staged, &[line, Emitter::linearize(&within, &lengths)]);
            Vec::new()
        });
        let sizes = [&self.lines().length, &Size::product(&lengths)];
        view(e, staged.memory, &staged.offset, sizes, [&staged.strides[0], &staged.strides[1]])
    }
}
