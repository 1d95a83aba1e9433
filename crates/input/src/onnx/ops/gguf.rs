//! `DequantizePacked`, which reads the blocks of GGUF's quantized tensors.

use super::microsoft::blocks::field;
use super::quantization::{BYTE, blocked};
use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{Node, bail, ensure, missing};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor;
use tilery_ir::{AffineMap, Dense, FloatKind, Result, Type};

pub const OPS: &[OnnxOp] = &[op("DequantizePacked", 29, dequantize_packed).with("format output_dtype shape").limited(
    "Only q4_0, q4_1, q5_0, q5_1, q8_0, q8_1, q2_k, q4_k, q5_k, q6_k, iq4_nl and mxfp4. Constants are stored as floats",
)];

/// A name, the elements and the bytes of a block, and how blocks become rows of floats.
type Format = (&'static str, i64, i64, fn(&mut Blocks) -> Result<Tensor>);

const FORMATS: [Format; 12] = [
    ("gguf:q4_0", 32, 18, |x| x.codes(2, None).and_then(|codes| x.centred(&codes, 8.0))),
    ("gguf:q4_1", 32, 20, |x| x.codes(4, None).and_then(|codes| x.shifted(&codes))),
    ("gguf:q5_0", 32, 22, |x| x.codes(6, Some(2)).and_then(|codes| x.centred(&codes, 16.0))),
    ("gguf:q5_1", 32, 24, |x| x.codes(8, Some(4)).and_then(|codes| x.shifted(&codes))),
    ("gguf:q8_0", 32, 34, |x| x.signed(2, 32).and_then(|codes| x.centred(&codes, 0.0))),
    ("gguf:q8_1", 32, 36, |x| x.signed(4, 32).and_then(|codes| x.centred(&codes, 0.0))),
    ("gguf:q2_k", 256, 84, |x| x.two_bit_block()),
    ("gguf:q4_k", 256, 144, |x| x.long_block(16, None)),
    ("gguf:q5_k", 256, 176, |x| x.long_block(48, Some(16))),
    ("gguf:q6_k", 256, 210, |x| x.six_bit_block()),
    ("gguf:iq4_nl", 32, 18, |x| x.looked_up(2, UNEVEN_LEVELS).and_then(|levels| x.centred(&levels, 0.0))),
    ("gguf:mxfp4", 32, 17, |x| x.microscaled()),
];

const UNEVEN_LEVELS: [i8; 16] = [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113];
/// Twice the values of float4e2m1.
const FLOAT_LEVELS: [i8; 16] = [0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12];
const F32: Element = Element::F32;

/// A row of bytes for each block. Whatever is read from it also has a row for each.
struct Blocks<'e, 'm> {
    e: &'e mut Emitter<'m>,
    rows: Tensor,
}

impl Blocks<'_, '_> {
    fn bytes(&mut self, start: i64, count: i64) -> Tensor {
        self.e.narrow(&self.rows, 1, start.into(), count.into())
    }

    fn signed(&mut self, start: i64, count: i64) -> Result<Tensor> {
        let bytes = self.bytes(start, count);
        self.e.cast(&bytes, Element::Signed(8))
    }

    /// `count` fields of `bits` bits. A run of `run` bytes gives the lowest field of each, then the next of each.
    fn fields(&mut self, start: i64, count: i64, bits: i64, run: i64) -> Tensor {
        let (per_byte, bytes) = (8 / bits, self.bytes(start, count * bits / 8));
        let [runs, per_byte, run] = [count / per_byte / run, per_byte, run].map(Size::from);
        let bytes = self.e.regroup(&bytes, 1..2, &[runs.clone(), run.clone()]);
        let (inputs, dims) =
            ([(&bytes, AffineMap::projection(4, [0, 1, 3]))], [bytes.dims[0].clone(), runs, per_byte, run]);
        let fields = self.e.generate(&inputs, &dims, BYTE, |b, at, args| field(b, args[0], at[2], bits));
        self.e.regroup(&fields, 1..4, &[count.into()])
    }

    fn half(&mut self, start: i64) -> Result<Tensor> {
        let (low, high) = (self.bytes(start, 1), self.bytes(start + 1, 1));
        self.e.map(&[&low, &high], F32, |b, args| {
            let ([low, high], eight) =
                ([args[0], args[1]].map(|byte| b.cast(&arith::EXTUI, byte, &Type::I16)), b.int(8, &Type::I16));
            let raised = b.binary(&arith::SHLI, high, eight);
            let bits = b.binary(&arith::ORI, raised, low);
            let half = b.cast(&arith::BITCAST, bits, &Type::F16);
            b.cast(&arith::EXTF, half, &Type::F32)
        })
    }

    /// Numbers of which `low` has the four lowest bits.
    fn joined(&mut self, low: Tensor, high: Option<Tensor>) -> Result<Tensor> {
        let Some(high) = high else { return Ok(low) };
        self.e.formula(&[&low, &high], F32, |x| x[0] + x[1] * 16.0)
    }

    /// The 32 codes of a short block, which have a fifth bit at `high`.
    fn codes(&mut self, low: i64, high: Option<i64>) -> Result<Tensor> {
        let (low, high) = (self.fields(low, 32, 4, 16), high.map(|start| self.fields(start, 32, 1, 1)));
        self.joined(low, high)
    }

    fn looked_up(&mut self, start: i64, levels: [i8; 16]) -> Result<Tensor> {
        let table = Dense::from_bits(Type::tensor([16], Type::I8), levels.map(|level| level as u64));
        let (table, codes) = (self.e.constant(Element::Signed(8), table), self.codes(start, None)?);
        self.e.map(&[&codes], table.element, |b, args| {
            let code = b.cast(&arith::INDEX_CAST, args[0], &Type::Index);
            tensor::extract(b, table.value, &[code])
        })
    }

    /// For blocks that start with a scale.
    fn centred(&mut self, codes: &Tensor, zero: f64) -> Result<Tensor> {
        let scale = self.half(0)?;
        self.e.formula(&[codes, &scale], F32, |x| (x[0] - zero) * x[1])
    }

    /// For blocks that start with a scale and an offset.
    fn shifted(&mut self, codes: &Tensor) -> Result<Tensor> {
        let (scale, offset) = (self.half(0)?, self.half(2)?);
        self.e.formula(&[codes, &scale, &offset], F32, |x| x[0] * x[1] + x[2])
    }

    /// The first byte is the exponent of the scale.
    fn microscaled(&mut self) -> Result<Tensor> {
        let halves = (0..256).map(|exponent| FloatKind::F32.encode(2f64.powi(exponent - 128)));
        let table = self.e.constant(F32, Dense::from_bits(Type::tensor([256], Type::F32), halves));
        let (levels, exponents) = (self.looked_up(1, FLOAT_LEVELS)?, self.bytes(0, 1));
        let scales = self.e.map(&[&exponents], F32, |b, args| {
            let exponent = b.cast(&arith::EXTUI, args[0], &Type::I32);
            let exponent = b.cast(&arith::INDEX_CAST, exponent, &Type::Index);
            tensor::extract(b, table.value, &[exponent])
        })?;
        self.e.formula(&[&levels, &scales], F32, |x| x[0] * x[1])
    }

    /// For each code, the block's float at `start` times the factor of the code's part of the block.
    fn per_part(&mut self, start: i64, factors: &Tensor, codes: &Tensor, part: i64) -> Result<Tensor> {
        let unit = self.half(start)?;
        let products = self.e.formula(&[&unit, factors], F32, |x| x[0] * x[1])?;
        blocked(self.e, &products, codes, 1, part)
    }

    /// Eight parts, with a scale and an offset of six bits each. Four bytes hold those of the first parts, and in their
    /// top bits the top of the others', whose low bits share the last four bytes.
    fn long_block(&mut self, low: i64, high: Option<i64>) -> Result<Tensor> {
        let (low, high) = (self.fields(low, 256, 4, 32), high.map(|start| self.fields(start, 256, 1, 32)));
        let (codes, nibbles) = (self.joined(low, high)?, self.fields(12, 8, 4, 4));
        let mut parameter = |number: i64| {
            let bytes = self.bytes(4 + 4 * number, 4);
            let [first, top] = [(&arith::ANDI, 63), (&arith::SHRUI, 6)].map(|(def, constant)| {
                self.e.map(&[&bytes], BYTE, |b, args| {
                    let constant = b.int(constant, &Type::I8);
                    b.binary(def, args[0], constant)
                })
            });
            let bottom = self.e.narrow(&nibbles, 1, (4 * number).into(), 4.into());
            let (first, last) = (self.e.cast(&first?, F32)?, self.joined(bottom, Some(top?))?);
            let factors = self.e.concat(&[&first, &last], 1)?;
            self.per_part(2 * number, &factors, &codes, 32)
        };
        let (scales, offsets) = (parameter(0)?, parameter(1)?);
        self.e.formula(&[&codes, &scales, &offsets], F32, |x| x[0] * x[1] - x[2])
    }

    /// Sixteen parts, with a scale and an offset of four bits each.
    fn two_bit_block(&mut self) -> Result<Tensor> {
        let (codes, factors) = (self.fields(16, 256, 2, 32), self.fields(0, 32, 4, 16));
        let [scales, offsets] = [0, 16].map(|start| self.e.narrow(&factors, 1, start.into(), 16.into()));
        let (scales, offsets) = (self.per_part(80, &scales, &codes, 16)?, self.per_part(82, &offsets, &codes, 16)?);
        self.e.formula(&[&codes, &scales, &offsets], F32, |x| x[0] * x[1] - x[2])
    }

    fn six_bit_block(&mut self) -> Result<Tensor> {
        let (low, high) = (self.fields(0, 256, 4, 64), self.fields(128, 256, 2, 32));
        let (codes, factors) = (self.joined(low, Some(high))?, self.signed(192, 16)?);
        let scales = self.per_part(208, &factors, &codes, 16)?;
        self.e.formula(&[&codes, &scales], F32, |x| (x[0] - 32.0) * x[1])
    }
}

fn dequantize_packed(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    n.text("format")?.ok_or_else(|| missing("format"))?;
    let name = n.choice("format", &FORMATS.map(|format| format.0))?;
    let (_, elements, bytes, decode) = FORMATS.into_iter().find(|format| format.0 == name).expect("it is a choice");
    let (x, shape) = (n.input(0)?, n.ints("shape")?.ok_or_else(|| missing("shape"))?);
    let element = n.element("output_dtype")?.unwrap_or(F32);
    ensure!(x.element == BYTE && element.is_float(), "it cannot dequantize {} to {element}", x.element);
    let count = shape.iter().try_fold(1i64, |count, &size| {
        count.checked_mul(size).filter(|count| (0..1 << 48).contains(count) && size >= 0)
    });
    let Some(count) = count.filter(|_| shape.last().is_some_and(|last| last % elements == 0)) else {
        bail!("the shape {shape:?} does not end in whole blocks of {elements}");
    };
    let x = e.require_shape(x, &[(count / elements * bytes).into()], "its input")?;
    let rows = e.reshape(&x, &[(count / elements).into(), bytes.into()]);
    let floats = decode(&mut Blocks { e, rows })?;
    let floats = e.cast(&floats, element)?;
    Ok(e.reshape(&floats, &shape.into_iter().map(Size::from).collect::<Vec<_>>()))
}
