//! Applies a swizzle to the offsets of loads and stores: to all of a buffer's, or to none.

use super::allocations::{accessors, swizzle_of};
use super::drop_hint;
use super::multiples::Multiples;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::iree_codegen::{ROTATE_ROWS, SWIZZLE_HINT, Swizzle, XOR_SHUFFLE};
use tilery_dialects::memref::layout::is_identity;
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::target::Target;
use tilery_dialects::{memref, nvgpu, vector};
use tilery_ir::{Attr, Builder, DYNAMIC, Ir, Op, Value};
use tilery_passes::{Pass, cse, remove_dead_ops};

pub(crate) static RESOLVE_SWIZZLE_HINTS: Pass = Pass::new(
    "iree-codegen-resolve-swizzle-hints",
    "Swizzles the offsets of the loads and stores of each swizzle_hint, or drops a hint that some access cannot follow",
    |ir, root, _| {
        let hints = ir.find_all(root, &SWIZZLE_HINT);
        for &hint in &hints {
            resolve(ir, hint);
            drop_hint(ir, hint);
        }
        if !hints.is_empty() {
            remove_dead_ops(ir, root);
            cse(ir, root);
        }
        Ok(())
    },
);

const LDMATRIX_ROW_BYTES: i64 = 16;

/// A swizzle that moves each element of its buffer to a place of its own in that buffer.
struct Permutation {
    swizzle: Attr,
    /// Neighbours that stay together.
    access: i64,
    /// After so many elements the pattern repeats.
    period: i64,
    /// The elements of a row, and how many have one phase, if the rows among those are to share their arithmetic.
    rows_in_phase: Option<(i64, i64)>,
}

impl Permutation {
    fn of(swizzle: Attr, elements: i64, saves_registers: bool) -> Option<Self> {
        let is_xor = swizzle.as_instance(&XOR_SHUFFLE).is_some();
        let stated = swizzle.as_instance(&XOR_SHUFFLE).or(swizzle.as_instance(&ROTATE_ROWS))?;
        let given = |name: &str| stated.get(name)?.as_int().filter(|&value| value > 0);
        let (row, access) = (given("row_width")?, given("access_width")?);
        let phases = (row / access).checked_mul(given("per_phase").unwrap_or(1))?;
        let stride = given("row_stride").unwrap_or(row);
        let (period, rows_in_phase) = (phases.checked_mul(stride)?, saves_registers.then_some((row, stride)));
        let stays_in_row = !is_xor || (row / access).count_ones() == 1;
        (stays_in_row && (elements == DYNAMIC || elements % row == 0)).then_some(Self {
            swizzle,
            access,
            period,
            rows_in_phase,
        })
    }

    /// Whole periods stay outside, so that accesses which differ only by them share their arithmetic.
    fn place(&self, b: &mut Builder, offset: &Size) -> Value {
        // What is left may be negative, which only a power of two forgives.
        let period = Some(self.period).filter(|period| period.count_ones() == 1);
        let mut whole = Size::from_terms(offset.terms().iter().filter_map(|(symbols, factor)| {
            let rest = factor.rem_euclid(period?);
            (rest == 0 || symbols.is_empty()).then(|| (symbols.clone(), factor - rest))
        }));
        if let Some((row, stride)) = self.rows_in_phase {
            let constant = offset.terms().iter().find(|(symbols, _)| symbols.is_empty()).map_or(0, |term| term.1);
            if (offset.clone() - constant).exact_div(&stride.into()).is_some() {
                whole = whole + constant.rem_euclid(stride) / row * row;
            }
        }
        let rest = (offset - &whole).materialize(b);
        let moved = self.swizzle.swizzle_offset(b, rest).expect("it is a swizzle");
        let whole = whole.materialize(b);
        b.binary(&arith::ADDI, moved, whole)
    }
}

fn resolve(ir: &mut Ir, hint: Op) -> Option<()> {
    let (memory, hinted) = (ir.operand(hint, 0), ir.result(hint));
    let ty = ir.ty(memory);
    let is_flat = ty.is_memref() && ty.rank() == 1 && is_identity(ty) && ty.element().is_scalar();
    // Whoever else reaches the memory expects its elements in their places.
    let is_private =
        ir.produced_by(memory, &memref::ALLOC).map_or(ir.producer(memory).is_none(), |_| ty.has_static_shape());
    (is_flat && is_private && accessors(ir, memory) == [hint]).then_some(())?;
    let is_copied_from = |op: Op| ir.is(op, &nvgpu::ASYNC_COPY) && ir.get(op, "src") == hinted;
    (!accessors(ir, hinted).into_iter().any(is_copied_from)).then_some(())?;
    let permutation = Permutation::of(swizzle_of(ir, hint), ty.shape()[0], Target::of(ir, hint).is_cuda())?;
    let multiples = &mut Multiples::default();
    let with_pieces = |op: Op| Some((op, pieces(ir, multiples, op, permutation.access)?));
    let accesses: Vec<(Op, usize)> = accessors(ir, hinted).into_iter().map(with_pieces).collect::<Option<_>>()?;
    for (op, count) in accesses {
        rewrite(&mut Builder::before(ir, op), op, count, &permutation);
    }
    Some(())
}

/// How many runs of neighbours the op's elements are after the swizzle. `None` if the op cannot follow it.
fn pieces(ir: &Ir, multiples: &mut Multiples, op: Op, access: i64) -> Option<usize> {
    let (data, is_masked) = match ir.name(op) {
        "memref.load" | "memref.store" => return Some(1),
        "vector.load" => (ir.result(op), false),
        "vector.store" => (ir.get(op, "valueToStore"), false),
        "vector.maskedload" => (ir.result(op), true),
        "vector.maskedstore" => (ir.get(op, "valueToStore"), true),
        "nvgpu.ldmatrix" | "nvgpu.device_async_copy" => {
            let row = || Some(LDMATRIX_ROW_BYTES / ir.ty(ir.result(op)).element().storage_bytes()? as i64);
            let run = ir.int_attr(op, "dstElements").or_else(row)?;
            return (multiples.common_with(ir, ir.port(op, indices_of(ir, op))[0], access) % run == 0).then_some(1);
        }
        _ => return None,
    };
    let &[lanes] = ir.ty(data).shape() else { return None };
    let aligned = multiples.common_with(ir, ir.port(op, "indices")[0], access);
    match lanes <= aligned {
        true => Some(1),
        false => (aligned == access && lanes % access == 0 && !is_masked).then_some((lanes / access) as usize),
    }
}

/// The port with the op's place in the swizzled memory.
fn indices_of(ir: &Ir, op: Op) -> &'static str {
    if ir.is(op, &nvgpu::ASYNC_COPY) { "dstIndices" } else { "indices" }
}

fn rewrite(b: &mut Builder, op: Op, pieces: usize, permutation: &Permutation) {
    let port = indices_of(b, op);
    let offset = Shapes::default().size(b, b.port(op, port)[0]);
    let place = |piece: usize| permutation.place(b, &(offset.clone() + piece as i64 * permutation.access));
    let places: Vec<Value> = (0..pieces).map(place).collect();
    if pieces == 1 {
        return b.set_port(op, port, &places);
    }
    let (memory, width) = (b.get(op, "base"), permutation.access as usize);
    if b.is(op, &vector::LOAD) {
        let parts: Vec<Value> = places.into_iter().map(|place| vector::load(b, memory, place, width)).collect();
        let mut whole = parts[0];
        for (piece, &part) in parts.iter().enumerate().skip(1) {
            whole = vector::shuffle(b, whole, part, &Vec::from_iter(0..((piece + 1) * width) as i64));
        }
        b.replace_op(op, &[whole]);
    } else {
        let whole = b.get(op, "valueToStore");
        for (piece, place) in places.into_iter().enumerate() {
            let part = vector::extract_strided_slice(b, whole, piece * width, width);
            vector::store(b, part, memory, place);
        }
        b.replace_op(op, &[]);
    }
}
