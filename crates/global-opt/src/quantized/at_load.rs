//! Packs quantised weights whose values are not known yet, with ops that run when the module is loaded.

use super::{COLUMN, Coding, Origin, Panels, STEP, Source};
use crate::{ranges, views};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::flow;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::{AffineExpr, AffineMap, Builder, Ir, Type, Value};

impl Source {
    /// What its integers can be, if they fit a byte.
    fn range(&self, ir: &Ir) -> Option<(i64, i64)> {
        self.holds_bytes().then_some(())?;
        match &self.origin {
            Origin::Input(tensor, _) => Some(ranges::certain(ir, *tensor, self.is_signed).into_inner()),
            Origin::Number(_) => self.evaluate(ir)?.range(),
        }
    }

    fn as_f32(&self, b: &mut Builder, value: Value) -> Value {
        let from_integer = if self.is_signed { &arith::SITOFP } else { &arith::UITOFP };
        b.cast(if self.element.is_float() { &arith::EXTF } else { from_integer }, value, &Type::F32)
    }

    fn byte_above(&self, b: &mut Builder, value: Value, base: i64) -> Value {
        let byte = b.cast(if self.is_signed { &arith::EXTSI } else { &arith::EXTUI }, value, &Type::I8);
        let base = b.int(base, &Type::I8);
        b.binary(&arith::SUBI, byte, base)
    }
}

impl Panels {
    /// As [`Panels::pack`], with as many bits as the codes' type and derivation allow for.
    pub(super) fn pack_at_load(self, b: &mut Builder, sources: &[Source; 3], block: i64) -> Option<([Value; 3], i64)> {
        let [codes, zeros, scales] = sources;
        let Coding { base, bits, has_byte_zeros } = Coding::new(codes.range(b)?, zeros.range(b))?;
        let bytes = self.sample(b, codes, 1, Type::I8, |b, code| codes.byte_above(b, code, base));
        let words = self.join(b, bytes, bits);
        let zeros = match has_byte_zeros {
            true => self.sample(b, zeros, block, Type::I8, |b, zero| zeros.byte_above(b, zero, base)),
            false => self.sample(b, zeros, block, Type::F32, |b, zero| {
                let (zero, base) = (zeros.as_f32(b, zero), b.number(base as f64, &Type::F32));
                b.binary(&arith::SUBF, zero, base)
            }),
        };
        let scales = match [Type::F16, Type::BF16].contains(&scales.element) {
            true => self.sample(b, scales, block, scales.element.clone(), |_, scale| scale),
            false => self.sample(b, scales, block, Type::F32, |b, scale| scales.as_f32(b, scale)),
        };
        Some(([words, zeros, scales].map(|rows| views::transpose(b, rows, &[1, 0, 2])), bits))
    }

    fn count(self) -> i64 {
        (self.columns + self.width - 1) / self.width
    }

    /// A tensor `[group, panel, column]`, with what `convert` makes of the first element of each group of `steps`
    /// steps. Zeros fill the last panel.
    fn sample(
        self,
        b: &mut Builder,
        source: &Source,
        steps: i64,
        element: Type,
        convert: impl FnOnce(&mut Builder, Value) -> Value,
    ) -> Value {
        let sizes = [(self.depth + steps - 1) / steps, self.columns].map(Size::from);
        let matrix = match &source.origin {
            Origin::Number(number) => {
                let number = b.constant(number.clone());
                let converted = convert(b, number);
                linalg::filled(b, converted, &sizes)
            }
            Origin::Input(tensor, map) => {
                let map = map.compose(&AffineMap::new(2, [AffineExpr::dim(STEP) * steps, AffineExpr::dim(COLUMN)]));
                // A loop that indexes an axis by itself must cover all of it.
                let used =
                    |(index, &size): (&AffineExpr, &i64)| index.as_dim().map_or(size.into(), |dim| sizes[dim].clone());
                let used: Vec<Size> = map.results.iter().zip(b.ty(*tensor).shape()).map(used).collect();
                let tensor = tensor::extract_slice(b, *tensor, &Slice::whole(&used));
                linalg::elementwise(b, &[(tensor, map)], &sizes, element.clone(), |b, args| convert(b, args[0]))
            }
        };
        let (missing, zero) = (self.count() * self.width - self.columns, b.number(0.0, &element));
        let padded = tensor::pad(b, matrix, &[0, 0].map(Size::from), &[0, missing].map(Size::from), zero);
        flow::reshape(b, padded, &[sizes[0].clone(), self.count().into(), self.width.into()])
    }

    /// Joins the codes of successive steps into words.
    fn join(self, b: &mut Builder, codes: Value, bits: i64) -> Value {
        let (steps, zero) = (32 / bits, b.int(0, &Type::I8));
        let (groups, missing) = ((self.depth + steps - 1) / steps, (-self.depth).rem_euclid(steps));
        let padded = tensor::pad(b, codes, &[0; 3].map(Size::from), &[missing, 0, 0].map(Size::from), zero);
        let grouped = flow::reshape(b, padded, &[groups, steps, self.count(), self.width].map(Size::from));
        let zero = b.int(0, &Type::I32);
        let zeros = linalg::filled(b, zero, &[groups, self.count(), self.width].map(Size::from));
        let words = Generic::with_loops(3, 1).input(grouped, AffineMap::projection(4, [0, 3, 1, 2]));
        words.output(zeros, AffineMap::projection(4, 0..3)).value(b, |b, args| {
            let (step, bits) = (linalg::index(b, 3), b.int(bits, &Type::I32));
            let (step, code) =
                (b.cast(&arith::INDEX_CAST, step, &Type::I32), b.cast(&arith::EXTUI, args[0], &Type::I32));
            let shift = b.binary(&arith::MULI, step, bits);
            let raised = b.binary(&arith::SHLI, code, shift);
            b.binary(&arith::ORI, args[1], raised)
        })
    }
}
