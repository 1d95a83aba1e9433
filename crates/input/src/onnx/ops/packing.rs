//! `Pack` and `Unpack`: groups of digits as fields of bits, which run through words from the lowest bit up.

use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::point::{Int, Point};
use crate::onnx::emit::scalar::LESS;
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, bail, ensure};
use tilery_dialects::arith::{ANDI, MAXSI, MINSI, ORI, SHLI, SHRUI};
use tilery_dialects::symbolic::Size;
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[
    op("Pack", 29, pack).with("axis bits group_size output_type radix"),
    op("Unpack", 29, unpack).with("axis bits group_size radix"),
];

const CODE: Element = Element::Unsigned(8);

struct Format {
    axis: usize,
    radix: i64,
    /// Digits in a field.
    digits: i64,
    field_bits: i64,
    word_bits: i64,
}

impl Format {
    fn new(n: &Node, codes: Element, word: Element) -> Result<Self> {
        ensure!(codes == CODE, "its codes must be uint8, not {codes}");
        ensure!(matches!(word, Element::Unsigned(8 | 32)), "its words must be uint8 or uint32, not {word}");
        let (radix, digits) = match (n.optional_int("bits")?, n.optional_int("radix")?, n.optional_int("group_size")?) {
            (Some(bits @ 1..=8), None, None) => (1 << bits, 1),
            (None, Some(radix @ 2..=256), Some(digits @ 1..64)) => (radix, digits),
            _ => bail!("it needs either 'bits' from 1 to 8, or a 'radix' from 2 to 256 and a 'group_size'"),
        };
        let Some(fields) = radix.checked_pow(digits as u32) else { bail!("a group does not fit into 63 bits") };
        let (axis, field_bits) = (n.axis(-1, n.input(0)?.rank())?, i64::from((fields - 1).ilog2()) + 1);
        Ok(Self { axis, radix, digits, field_bits, word_bits: word.bits().into() })
    }

    /// The numbers of fields and of words that `count` codes take.
    fn sizes(&self, e: &mut Emitter, count: &Size) -> [Size; 2] {
        let fields = e.ceil_div(count, &self.digits.into());
        let words = e.ceil_div(&(fields.clone() * self.field_bits), &self.word_bits.into());
        [fields, words]
    }

    fn powers(&self, e: &mut Emitter) -> Tensor {
        let powers: Vec<i64> = (0..self.digits as u32).map(|digit| self.radix.pow(digit)).collect();
        e.int_table(&powers, &[self.digits])
    }

    fn resized(&self, x: &Tensor, size: &Size) -> Vec<Size> {
        [&x.dims[..self.axis], std::slice::from_ref(size), &x.dims[self.axis + 1..]].concat()
    }

    /// The element of the point's row at `position`, or zero beyond the end.
    fn read<'f>(&self, p: &Point<'f>, x: &Tensor, position: Int<'f>) -> Int<'f> {
        let at = [&p.at[..self.axis], &[position], &p.at[self.axis + 1..x.rank()]].concat();
        position.is(LESS, p.size(&x.dims[self.axis])).int(p.read_int(x, &at), 0)
    }

    /// The `width` bits that follow `position` runs of that width, in a row whose elements hold `held` bits each.
    fn bits<'f>(&self, p: &Point<'f>, x: &Tensor, held: i64, position: Int<'f>, width: i64) -> Int<'f> {
        let (start, mask) = (position * width, (u64::MAX >> (64 - width)) as i64);
        let part = |next: i64| {
            let element = start / held + next;
            let shift = element * held - start;
            let (up, down) = (shift.with(&MAXSI, 0).with(&MINSI, 63), (start - element * held).with(&MAXSI, 0));
            self.read(p, x, element).with(&SHRUI, down).with(&SHLI, up)
        };
        (1..=(width + held - 2) / held).map(part).fold(part(0), |all, part| all.with(&ORI, part)).with(&ANDI, mask)
    }
}

fn pack(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, word) = (n.input(0)?, n.element("output_type")?.unwrap_or(CODE));
    let format = Format::new(n, x.element, word)?;
    let ([fields, words], powers) = (format.sizes(e, &x.dims[format.axis]), format.powers(e));
    let fields = e.fold_points([&format.resized(x, &fields), &powers.dims], Element::I64, Reduction::SUM, |p| {
        let digit = p.at[x.rank()];
        (format.read(p, x, p.at[format.axis] * format.digits + digit) * p.read_int(&powers, &[digit])).to(Element::I64)
    });
    Ok(e.tabulate(&format.resized(x, &words), word, |p| {
        format.bits(p, &fields, format.field_bits, p.at[format.axis], format.word_bits).to(word)
    }))
}

fn unpack(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, count) = (n.input(0)?, e.single(n.input(1)?, "the count")?);
    let (format, count) = (Format::new(n, CODE, x.element)?, e.sizes(&count)?);
    e.require_sizes(&count)?;
    let ([_, words], powers) = (format.sizes(e, &count[0]), format.powers(e));
    e.require_equal(&x.dims[format.axis], &words, "the given and the needed number of words")?;
    Ok(e.tabulate(&format.resized(x, &count[0]), CODE, |p| {
        let at = p.at[format.axis];
        let field = format.bits(p, x, format.word_bits, at / format.digits, format.field_bits);
        let shifted = if format.digits == 1 { field } else { field / p.read_int(&powers, &[at % format.digits]) };
        (shifted % format.radix).to(CODE)
    }))
}
