//! Weights of 2, 4 or 8 bits, packed into bytes, with a scale for each block.

use super::{OnnxOp, op, plus, refuse_flags};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{self, EQUAL, MUL, SUB};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{self, Node, bail, ensure};
use crate::onnx::ops::gather::{gather, position};
use crate::onnx::ops::matmul::product;
use crate::onnx::ops::quantization::{BYTE, blocked, dequantize};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor;
use tilery_ir::{AffineMap, Builder, Dense, Result, Type, Value};

pub const OPS: &[OnnxOp] = &[
    op("MatMulNBits", matmul).with("K N accuracy_level bits block_size weight_prepacked").limited(
        "Always computes in float32, whatever `accuracy_level` allows. Weights with `g_idx` are stored as floats",
    ),
    op("MatMulBnb4", matmul_by_levels)
        .with("K N block_size quant_type training_mode transB")
        .limited("The weights are stored as floats"),
    op("GatherBlockQuantized", gather_blocks).with("bits block_size gather_axis quantize_axis"),
];

fn bits(n: &Node) -> Result<i64> {
    match n.int("bits", 4)? {
        bits @ (2 | 4 | 8) => Ok(bits),
        bits => bail!("'bits' must be 2, 4 or 8, not {bits}"),
    }
}

/// The field of `bits` bits with this number in a byte, counted from the low end.
pub fn field(b: &mut Builder, byte: Value, number: Value, bits: i64) -> Value {
    let (width, mask) = (b.int(bits, &Type::I8), b.int((1 << bits) - 1, &Type::I8));
    let number = b.cast(&arith::INDEX_CAST, number, &Type::I8);
    let shift = b.binary(&arith::MULI, number, width);
    let shifted = b.binary(&arith::SHRUI, byte, shift);
    b.binary(&arith::ANDI, shifted, mask)
}

/// The tensor's elements as `rows` rows of `length`.
fn as_rows(e: &mut Emitter, x: &Tensor, [rows, length]: [i64; 2], name: &str) -> Result<Tensor> {
    e.require_equal(&x.count(), &(rows * length).into(), &format!("the given and the needed number of {name}"))?;
    Ok(e.reshape(x, &[rows.into(), length.into()]))
}

/// Rows of `length` fields, a byte each, from rows that are packed and padded to `padded` fields.
fn unpacked(e: &mut Emitter, x: &Tensor, [rows, length, padded]: [i64; 3], bits: i64, name: &str) -> Result<Tensor> {
    ensure!(x.element == BYTE, "its {name} must be uint8, not {}", x.element);
    let (per_byte, name) = (8 / bits, format!("bytes of {name}"));
    let mut fields = as_rows(e, x, [rows, (padded + per_byte - 1) / per_byte], &name)?;
    if per_byte > 1 {
        // Whole planes of like fields are much quicker to evaluate than a byte's few.
        let dims = [&[per_byte.into()], &fields.dims[..]].concat();
        let inputs = [(&fields, AffineMap::projection(3, [1, 2]))];
        let planes = e.generate(&inputs, &dims, BYTE, |b, at, args| field(b, args[0], at[0], bits));
        let spread = e.transpose(&planes, &[1, 2, 0]);
        fields = e.regroup(&spread, 1..3, &[&dims[0] * &dims[2]]);
    }
    Ok(e.narrow(&fields, 1, 0.into(), length.into()))
}

/// The weights are dequantized here, and packed again for the kernel once the product has its layout.
fn matmul(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    refuse_flags(n, &["weight_prepacked"])?;
    let sizes = [n.required_int("K")?, n.required_int("N")?, n.required_int("block_size")?];
    ensure!(sizes.iter().all(|size| (1..1 << 30).contains(size)), "K, N and block_size cannot be {sizes:?}");
    let ([depth, columns, block], bits, x) = (sizes, bits(n)?, n.float_input(0)?);
    let (blocks, element) = ((depth + block - 1) / block, x.element.widened());
    let codes = unpacked(e, n.input(1)?, [columns, depth, blocks * block], bits, "weights")?;
    let groups = n.optional(4).map(|groups| {
        ensure!(groups.rank() == 1, "its 'g_idx' needs one dimension");
        e.require_at_most(&depth.into(), &groups.dims[0], "its 'g_idx' is shorter than K")?;
        Ok(e.narrow(groups, 0, 0.into(), depth.into()))
    });
    let groups = groups.transpose()?;
    let spread = |e: &mut Emitter, values: &Tensor| match &groups {
        Some(groups) => gather(e, values, groups, 1),
        None => blocked(e, values, &codes, 1, block),
    };
    let scales = as_rows(e, n.float_input(2)?, [columns, blocks], "scales")?;
    let scales = spread(e, &scales)?;
    let zeros = match n.optional(3) {
        None => e.number((1 << (bits - 1)).into(), BYTE),
        Some(zeros) if zeros.element.is_float() => {
            as_rows(e, zeros, [columns, blocks], "zero points").and_then(|zeros| spread(e, &zeros))?
        }
        Some(zeros) => {
            unpacked(e, zeros, [columns, blocks, blocks], bits, "zero points").and_then(|zeros| spread(e, &zeros))?
        }
    };
    let weights = dequantize(e, &codes, &scales, &zeros, element)?;
    let (wide, weights) = (e.cast(x, element)?, e.transpose(&weights, &[1, 0]));
    let sums = product(e, &wide, &weights, element)?;
    let sums = plus(e, sums, n.optional(5))?;
    e.cast(&sums, x.element)
}

/// What the codes of bitsandbytes' FP4 stand for, in units of 1/192. The high bit is the sign.
const FP4_LEVELS: [f32; 8] = [0.0, 1.0, 128.0, 192.0, 64.0, 96.0, 32.0, 48.0];
/// And those of NF4, which are quantiles of a normal distribution.
const NF4_LEVELS: [[f32; 8]; 2] = [
    [-1.0, -0.6961928, -0.52507305, -0.3949175, -0.28444138, -0.18477343, -0.091050036, 0.0],
    [0.0795803, 0.1609302, 0.2461123, 0.33791524, 0.44070983, 0.562617, 0.72295684, 1.0],
];

/// Blocks run on from row to row, and the first code of a byte is its high half.
fn matmul_by_levels(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let sizes = [n.required_int("K")?, n.required_int("N")?, n.required_int("block_size")?];
    ensure!(sizes.iter().all(|size| (1..1 << 30).contains(size)), "K, N and block_size cannot be {sizes:?}");
    let levels = match n.required_int("quant_type")? {
        0 => [192.0, -192.0].map(|whole| FP4_LEVELS.map(|level| level / whole)),
        1 => NF4_LEVELS,
        other => bail!("'quant_type' must be 0 for FP4 or 1 for NF4, not {other}"),
    };
    let ([depth, columns, block], x, bytes) = (sizes, n.float_input(0)?, n.input(1)?);
    ensure!(bytes.element == BYTE, "its weights must be uint8, not {}", bytes.element);
    let (count, element) = (depth * columns, x.element.widened());
    let bytes = as_rows(e, bytes, [1, (count + 1) / 2], "bytes of weights")?;
    let scales = as_rows(e, n.float_input(2)?, [1, (count + block - 1) / block], "scales")?;
    let levels: Vec<f64> = levels.as_flattened().iter().map(|&level| level.into()).collect();
    let levels = e.float_table(&levels, &[16], element);
    let weights = e.tabulate(&[columns.into(), depth.into()], element, |p| {
        let place = p.at[0] * depth + p.at[1];
        let byte = p.read_int(&bytes, &[p.int(0), place / 2]);
        let code = (place % 2).is(EQUAL, 0).int(byte / 16, byte % 16);
        (p.read(&levels, &[code]) * p.read(&scales, &[p.int(0), place / block])).to(element)
    });
    let weights = if n.flag("transB", true)? { e.transpose(&weights, &[1, 0]) } else { weights };
    let wide = e.cast(x, element)?;
    let sums = product(e, &wide, &weights, element)?;
    e.cast(&sums, x.element)
}

/// A table that stays packed along its last axis while single elements are read from it.
struct Table {
    stored: Tensor,
    /// Of each element.
    bits: i64,
    /// What was added to signed elements to store them without a sign.
    excess: f64,
}

impl Table {
    fn new(e: &mut Emitter, x: &Tensor, bits: i64) -> Self {
        let as_it_is = |bits| Self { stored: x.clone(), bits, excess: 0.0 };
        let (bits, excess) = match x.element {
            BYTE => return as_it_is(bits),
            Element::Signed(bits @ (2 | 4)) => (bits, 1 << (bits - 1)),
            Element::Unsigned(bits @ (2 | 4)) => (bits, 0),
            _ => return as_it_is(8),
        };
        let Some(dense) = e.dense(x).filter(|dense| !dense.is_splat() && !dense.is_empty()) else { return as_it_is(8) };
        let (mut shape, per_byte) = (dense.ty().shape().to_vec(), 8 / bits as usize);
        let length = shape[x.rank() - 1] as usize;
        shape[x.rank() - 1] = length.div_ceil(per_byte) as i64;
        let byte = |fields: &[u8]| fields.iter().rev().fold(0, |byte, &field| byte << bits | u64::from(field ^ excess));
        let bytes = dense.data().chunks(length).flat_map(|row| row.chunks(per_byte).map(byte));
        let packed = Dense::from_bits(Type::tensor(shape, Type::I8), bytes);
        Self { stored: e.constant(BYTE, packed), bits: bits.into(), excess: excess.into() }
    }

    fn read(&self, b: &mut Builder, at: &[Value]) -> Value {
        let (mut at, last) = (at.to_vec(), at.len() - 1);
        let mut value = match self.bits {
            8 => tensor::extract(b, self.stored.value, &at),
            bits => {
                let per_byte = b.index(8 / bits);
                let number = b.binary(&arith::REMUI, at[last], per_byte);
                at[last] = b.binary(&arith::DIVUI, at[last], per_byte);
                let byte = tensor::extract(b, self.stored.value, &at);
                field(b, byte, number, bits)
            }
        };
        value = scalar::convert(b, value, self.stored.element, Element::F32);
        let excess = b.number(self.excess, &Type::F32);
        SUB.apply(b, Element::F32, value, excess)
    }
}

fn gather_blocks(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (data, indices, scales) = (n.input(0)?, n.input(1)?, n.float_input(2)?);
    ensure!(
        matches!(indices.element, Element::Signed(_)),
        "its indices must be signed integers, not {}",
        indices.element
    );
    let rank = data.rank();
    let (axis, blocked_axis) =
        (node::axis(n.int("gather_axis", 0)?, rank)?, node::axis(n.int("quantize_axis", 1)?, rank)?);
    let (bits, block) = (if data.element == BYTE { bits(n)? } else { 8 }, n.int("block_size", 128)?);
    ensure!((0..1 << 31).contains(&block), "the block size cannot be {block}");
    let mut sizes = data.dims.clone();
    sizes[rank - 1] = sizes[rank - 1].clone() * (8 / bits);

    // Scales may be shared along any axis, and a block size of zero is the whole of its axis.
    ensure!(scales.rank() == rank, "its data and its scales have {rank} and {} dimensions", scales.rank());
    let mut grid: Vec<Size> =
        (0..rank).map(|axis| if scales.dims[axis].is(1) { 1.into() } else { sizes[axis].clone() }).collect();
    grid[blocked_axis] = if block == 0 { 1.into() } else { e.ceil_div(&sizes[blocked_axis], &block.into()) };
    let scales = e.require_shape(scales, &grid, "the scales")?;
    let zeros = n.optional(3).map(|zeros| {
        ensure!(
            zeros.element == data.element,
            "its data is {}, but its zero points are {}",
            data.element,
            zeros.element
        );
        let packed = [&grid[..rank - 1], &[e.ceil_div(&grid[rank - 1], &(8 / bits).into())]].concat();
        e.require_shape(zeros, &packed, "the zero points").map(|zeros| Table::new(e, &zeros, bits))
    });
    let (zeros, table, limit) = (zeros.transpose()?, Table::new(e, data, bits), e.index(&sizes[axis]));
    let middle = if data.element == BYTE { f64::from(1 << (bits - 1)) } else { 0.0 };

    let (dims, after) = ([&sizes[..axis], &indices.dims, &sizes[axis + 1..]].concat(), axis + indices.rank());
    let inputs = [(indices, AffineMap::projection(dims.len(), axis..after))];
    Ok(e.generate(&inputs, &dims, scales.element, |b, at, args| {
        let at = [&at[..axis], &[position(b, args[0], limit)], &at[after..]].concat();
        let mut cell: Vec<Value> =
            at.iter().zip(&grid).map(|(&at, size)| if size.is(1) { b.index(0) } else { at }).collect();
        let width = b.index(block.max(1));
        cell[blocked_axis] = b.binary(&arith::DIVUI, cell[blocked_axis], width);
        let zero = zeros.map_or(b.number(middle, &Type::F32), |zeros| zeros.read(b, &cell));
        let (code, scale) = (table.read(b, &at), tensor::extract(b, scales.value, &cell));
        let (difference, scale) =
            (SUB.apply(b, Element::F32, code, zero), scalar::convert(b, scale, scales.element, Element::F32));
        let (value, nothing) = (MUL.apply(b, Element::F32, difference, scale), b.number(0.0, &Type::F32));
        // An index that is out of range gives zeros.
        let index = b.cast(&arith::INDEX_CAST, args[0], &Type::Index);
        let (from_lowest, range) = (b.binary(&arith::ADDI, index, limit), b.binary(&arith::ADDI, limit, limit));
        let is_inside = b.cmpi(IntPredicate::Ult, from_lowest, range);
        let value = b.select(is_inside, value, nothing);
        scalar::convert(b, value, Element::F32, scales.element)
    }))
}
