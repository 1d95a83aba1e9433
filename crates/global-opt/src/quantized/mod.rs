//! Keeps the weights of a matrix product quantised where the program dequantises them first. They are packed into
//! panels of words, and the product's kernel unpacks them in registers.

mod at_load;

use crate::constants::{ConstantExprs, evaluate_constant};
use crate::encodings::{FEWEST_COLUMNS, panel_width};
use crate::views;
use crate::widen::widened_from;
use rayon::prelude::*;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Contraction, Generic, PackedWeights, Tiling};
use tilery_dialects::target::Target;
use tilery_dialects::variants;
use tilery_ir::{AffineAtom, AffineExpr, AffineMap, AffineOperator, Attr, Blob, Builder, Dense, Ir, Op, Type, Value};
use tilery_passes::Pass;

pub static PACK_QUANTIZED_WEIGHTS: Pass = Pass::new(
    "tilery-pack-quantized-weights",
    "Packs the codes of dequantised weights into words, which their product unpacks",
    |ir, root, _| {
        let (constants, target) = (ConstantExprs::new(ir, root), variants::packing_target(ir, root));
        for op in ir.find_all(root, &linalg::GENERIC) {
            pack(&mut Builder::before(ir, op), &constants, &target, op);
        }
        Ok(())
    },
);

/// Smaller weights are not worth unpacking.
const FEWEST_ELEMENTS: i64 = 1 << 7;
/// Shorter blocks would save little memory.
const SHORTEST_BLOCK: i64 = 8;

/// The two loops of the weights, in terms of which their parts are read.
const STEP: usize = 0;
const COLUMN: usize = 1;

enum Origin {
    Number(Attr),
    /// A tensor, and its indices in terms of the two loops.
    Input(Value, AffineMap),
}

/// A constant input of the dequantisation.
struct Source {
    origin: Origin,
    element: Type,
    is_signed: bool,
    /// How many steps share an element, unless all do.
    block: Option<i64>,
    /// The distances between the elements of successive blocks and columns.
    strides: [usize; 2],
}

impl Source {
    /// `scalar` is a float in the body of `op`, whose loops are `loops`.
    fn of(ir: &Ir, op: Op, loops: &AffineMap, scalar: Value) -> Option<Self> {
        let cast =
            [&arith::EXTF, &arith::SITOFP, &arith::UITOFP].into_iter().find_map(|def| ir.produced_by(scalar, def));
        let source = cast.map_or(scalar, |cast| ir.operand(cast, 0));
        let is_signed = cast.is_some_and(|cast| ir.is(cast, &arith::SITOFP));
        if let Some(constant) = ir.constant_of(source) {
            return Self::uniform(constant, is_signed);
        }
        let generic = Generic::of(ir, op);
        let input = ir.args(ir.body(op))[..generic.inputs.len()].iter().position(|&arg| arg == source)?;
        let (ty, map) = (ir.ty(generic.inputs[input]), generic.maps[input].compose(loops));
        (ty.is_tensor() && ty.has_static_shape()).then_some(())?;
        let (shape, mut block, mut strides) = (ty.shape(), None, [0; 2]);
        for (axis, index) in map.results.iter().enumerate() {
            let stride = shape[axis + 1..].iter().product::<i64>() as usize;
            match steps_per_element(index) {
                _ if shape[axis] == 1 => {}
                Some(steps) if block.is_none() => (block, strides[STEP]) = (Some(steps), stride),
                _ => strides[COLUMN] += (index.as_dim() == Some(COLUMN)).then_some(stride)?,
            }
        }
        let origin = Origin::Input(generic.inputs[input], map);
        Some(Self { origin, element: ty.element().clone(), is_signed, block, strides })
    }

    fn uniform(number: &Attr, is_signed: bool) -> Option<Self> {
        let origin = Origin::Number(number.clone());
        Some(Self { origin, element: number.ty()?, is_signed, block: None, strides: [0; 2] })
    }

    fn holds_bytes(&self) -> bool {
        matches!(self.element, Type::Int(..=8, _))
    }

    /// `None` if the values are not known until the module is loaded.
    fn evaluate(&self, ir: &Ir) -> Option<Part> {
        let dense = match &self.origin {
            Origin::Number(number) => {
                number.clone().splat_to(&Type::tensor([1], self.element.clone())).as_dense()?.clone()
            }
            Origin::Input(tensor, _) => evaluate_constant(ir, *tensor)?,
        };
        Some(Part { dense, is_signed: self.is_signed, block: self.block, strides: self.strides })
    }
}

/// A [`Source`] with its values.
struct Part {
    dense: Dense,
    is_signed: bool,
    block: Option<i64>,
    strides: [usize; 2],
}

impl Part {
    fn index(&self, step: i64, column: i64) -> usize {
        self.block.map_or(0, |block| (step / block) as usize * self.strides[STEP])
            + column as usize * self.strides[COLUMN]
    }

    /// What each byte stands for, if the elements are integers that fit one.
    fn integers(&self) -> Option<[i64; 256]> {
        let element = self.dense.ty().element();
        let unused = 64 - element.bits().filter(|&bits| element.is_int() && bits <= 8)?;
        Some(std::array::from_fn(|byte| if self.is_signed { (byte as i64) << unused >> unused } else { byte as i64 }))
    }

    /// The least and the greatest of such integers.
    fn range(&self) -> Option<(i64, i64)> {
        let (integers, mut occurs) = (self.integers()?, [false; 256]);
        self.dense.data().iter().for_each(|&byte| occurs[usize::from(byte)] = true);
        let found = || integers.iter().zip(occurs).filter(|(_, occurs)| *occurs).map(|(&integer, _)| integer);
        found().min().zip(found().max())
    }

    fn number(&self, index: usize) -> f64 {
        let (element, bits) = (self.dense.element(index), self.dense.bits(index));
        element.as_float().or(element.as_int().filter(|_| self.is_signed).map(|int| int as f64)).unwrap_or(bits as f64)
    }
}

fn steps_per_element(index: &AffineExpr) -> Option<i64> {
    match index.terms() {
        _ if index.as_dim() == Some(STEP) => Some(1),
        [(AffineAtom::Binary(AffineOperator::FloorDiv, sides), 1)] if index.constant_term() == 0 => {
            sides[1].as_constant().filter(|&steps| steps > 0 && sides[0].as_dim() == Some(STEP))
        }
        _ => None,
    }
}

/// The codes, zero points and scales of weights that are read through `map`, if they are `(code - zero) * scale`.
/// A rounding of that to 16 bits is passed over.
fn parts(ir: &Ir, weights: Value, map: &AffineMap) -> Option<[Source; 3]> {
    let op = ir.produced_by(weights, &linalg::GENERIC).filter(|&op| ir.results(op).len() == 1)?;
    let generic = Some(Generic::of(ir, op)).filter(Generic::is_elementwise)?;
    let loops = generic.output_maps()[0].inverse()?.compose(map);
    if let Some(narrow) = widened_from(ir, weights) {
        return parts(ir, narrow, &generic.maps[0].compose(&loops));
    }
    let result = linalg::yielded(ir, op)[0];
    let rounding = ir.produced_by(result, &arith::TRUNCF).filter(|_| ir.ty(result).bits() == Some(16));
    let unrounded =
        Some(rounding.map_or(result, |cast| ir.operand(cast, 0))).filter(|&value| *ir.ty(value) == Type::F32)?;
    let product = ir.produced_by(unrounded, &arith::MULF)?;
    (0..2).find_map(|side| {
        let (centred, scale) = (ir.operand(product, side), ir.operand(product, 1 - side));
        let difference = ir.produced_by(centred, &arith::SUBF);
        let codes = Source::of(ir, op, &loops, difference.map_or(centred, |difference| ir.operand(difference, 0)))?;
        (codes.holds_bytes() && codes.block == Some(1)).then_some(())?;
        let zeros = match difference {
            Some(difference) => Source::of(ir, op, &loops, ir.operand(difference, 1))?,
            None => Source::uniform(&Attr::int(0, Type::I8), false)?,
        };
        Some([codes, zeros, Source::of(ir, op, &loops, scale)?])
    })
}

/// Whether the tensor is a matrix of the form that this pass keeps quantised.
pub(crate) fn is_dequantized(ir: &Ir, weights: Value) -> bool {
    let orders = [[STEP, COLUMN], [COLUMN, STEP]].map(|order| AffineMap::projection(2, order));
    ir.ty(weights).rank() == 2 && orders.iter().any(|map| parts(ir, weights, map).is_some())
}

/// Codes are stored as how far they lie above `base`, in `bits` bits.
struct Coding {
    base: i64,
    bits: i64,
    has_byte_zeros: bool,
}

impl Coding {
    /// From the least and the greatest of the codes, and of the zero points if those are integers.
    fn new((least, greatest): (i64, i64), zeros: Option<(i64, i64)>) -> Option<Self> {
        let fewest_bits = |base: i64| PackedWeights::BITS.into_iter().find(|bits| greatest - base < 1 << bits);
        // Zero points are bytes too if counting from the least of them costs no more bits.
        let shared_base = zeros.map(|(low, high)| (low.min(least), high));
        let shared_base =
            shared_base.filter(|&(base, high)| high - base < 256 && fewest_bits(base) == fewest_bits(least));
        let base = shared_base.map_or(least, |(base, _)| base);
        Some(Self { base, bits: fewest_bits(base)?, has_byte_zeros: shared_base.is_some() })
    }
}

/// The weights' sizes, and the width of their panels.
#[derive(Clone, Copy)]
struct Panels {
    depth: i64,
    columns: i64,
    width: i64,
}

impl Panels {
    /// A tensor `[panel, group, column]`, with the `bits` of each group of `steps` steps given its first. The columns
    /// that fill the last panel repeat the last one.
    fn gather(self, steps: i64, element: Type, bits: impl Fn(i64, i64) -> u64 + Sync) -> Option<Dense> {
        let shape = [(self.columns + self.width - 1) / self.width, (self.depth + steps - 1) / steps, self.width];
        let size = element.storage_bytes()?;
        let mut bytes = vec![0; shape.iter().product::<i64>() as usize * size];
        bytes.par_chunks_mut(self.width as usize * size).enumerate().for_each(|(row, stored)| {
            let (first, step) = (row as i64 / shape[1] * self.width, row as i64 % shape[1] * steps);
            for (column, place) in (first..).zip(stored.chunks_mut(size)) {
                place.copy_from_slice(&bits(step, column.min(self.columns - 1)).to_le_bytes()[..size]);
            }
        });
        Dense::new(Type::tensor(shape, element), Blob::new(bytes)).ok()
    }

    /// The words, the zero points and the scales, and the bits of a code: as few as hold all that occur.
    fn pack(self, [codes, zeros, scales]: &[Part; 3], block: i64) -> Option<([Dense; 3], i64)> {
        let Coding { base, bits, has_byte_zeros } = Coding::new(codes.range()?, zeros.range())?;
        let stored = codes.integers().filter(|_| !codes.dense.is_splat())?.map(|code| (code - base) as u64);
        let (bytes, stride) = (&**codes.dense.data(), codes.strides[STEP]);
        let words = self.gather(32 / bits, Type::I32, |step, column| {
            let (first, count) = (codes.index(step, column), (32 / bits).min(self.depth - step) as usize);
            (0..count).rev().fold(0, |word, next| word << bits | stored[usize::from(bytes[first + next * stride])])
        })?;
        let zero = |step, column| zeros.number(zeros.index(step, column)) - base as f64;
        let zeros = match has_byte_zeros {
            true => self.gather(block, Type::I8, |step, column| zero(step, column) as u64)?,
            false => self.gather(block, Type::F32, |step, column| (zero(step, column) as f32).to_bits().into())?,
        };
        let scales = match scales.dense.ty().element() {
            half if [Type::F16, Type::BF16].contains(half) => {
                self.gather(block, half.clone(), |step, column| scales.dense.bits(scales.index(step, column)))?
            }
            _ => self.gather(block, Type::F32, |step, column| {
                (scales.number(scales.index(step, column)) as f32).to_bits().into()
            })?,
        };
        Some(([words, zeros, scales], bits))
    }
}

fn pack(b: &mut Builder, constants: &ConstantExprs, target: &Target, op: Op) -> Option<()> {
    let contraction = Contraction::of(b, op)?;
    let (Tiling { lhs, rhs, n, .. }, Contraction { mut generic, k }) = (contraction.tiling()?, contraction);
    let (weights, map, ty) = (generic.inputs[rhs], &generic.maps[rhs], b.ty(generic.inputs[rhs]));
    let axes = [map.position_of(k[0])?, map.position_of(n)?];
    let [depth, columns] = axes.map(|axis| ty.shape()[axis]);
    let suits = k.len() == 1
        && ty.element_count().is_some_and(|count| count == depth * columns && count >= FEWEST_ELEMENTS)
        && columns >= FEWEST_COLUMNS
        && [weights, b.result(op)].iter().all(|&tensor| *b.ty(tensor).element() == Type::F32)
        && constants.is_constant(weights)
        && !constants.is_constant(generic.inputs[lhs]);
    suits.then_some(())?;
    let index = |axis| axes.iter().position(|&known| known == axis).map_or(AffineExpr::constant(0), AffineExpr::dim);
    let parts = parts(b, weights, &AffineMap::new(2, (0..ty.rank()).map(index)))?;
    let block = parts[1].block.or(parts[2].block).unwrap_or(depth);
    (block >= SHORTEST_BLOCK && parts[2].block.is_none_or(|other| other == block)).then_some(())?;

    // Neighbouring threads of a GPU read neighbouring words of one wide panel.
    let width = if target.is_gpu() { columns } else { panel_width(target, &Type::F32, columns)? };
    let panels = Panels { depth, columns, width };
    let ([words, zeros, scales], bits) = match parts.each_ref().map(|source| source.evaluate(b)) {
        [Some(codes), Some(zeros), Some(scales)] => {
            let (tensors, bits) = panels.pack(&[codes, zeros, scales], block)?;
            (tensors.map(|dense| b.constant(dense)), bits)
        }
        _ => panels.pack_at_load(b, &parts, block)?,
    };
    generic.inputs[rhs] = PackedWeights { words, zeros, scales, bits, block }.unpack(b, depth);
    let [step, column] = [k[0], n].map(AffineExpr::dim);
    let indices = match target.is_gpu() {
        true => [AffineExpr::constant(0), step, column],
        false => [column.clone().floor_div(width), step, column.modulo(width)],
    };
    generic.maps[rhs] = AffineMap::new(generic.loops(), indices);
    views::update(b, op, &generic);
    Some(())
}
