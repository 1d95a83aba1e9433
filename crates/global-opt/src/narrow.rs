//! Stores f32 weights in 16 bits where that loses nothing, as when they were trained so. Kernels widen them in
//! registers, which halves what a matrix-vector product has to read.

use crate::views;
use rayon::prelude::*;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Contraction, View};
use tilery_dialects::target::{Architecture, CpuTarget};
use tilery_dialects::{flow, symbolic, tensor};
use tilery_ir::{AffineMap, Builder, HashMap, InsertPoint, Ir, Op, Type, Value};
use tilery_passes::Pass;

pub static NARROW_WEIGHTS: Pass = Pass::new(
    "tilery-narrow-weights",
    "Stores f32 weights as bf16 or f16 where every value is exact there",
    |ir, root, _| {
        let target = CpuTarget::of(ir, root);
        let widens_f16 = target.has("f16c") || target.architecture == Architecture::AArch64;
        let mut narrower = Narrower { widens_f16, narrowed: HashMap::default() };
        for op in ir.find_all(root, &linalg::GENERIC) {
            narrower.narrow_factor(ir, op);
        }
        for op in ir.find_all(root, &tensor::EXTRACT) {
            narrower.narrow_table(ir, op);
        }
        Ok(())
    },
);

/// Smaller weights stay in the caches whatever their type.
const FEWEST_ELEMENTS: i64 = 1 << 12;

struct Narrower {
    widens_f16: bool,
    narrowed: HashMap<Value, Option<Value>>,
}

impl Narrower {
    fn narrow_factor(&mut self, ir: &mut Ir, op: Op) -> Option<()> {
        let rhs = Contraction::of(ir, op)?.tiling()?.rhs;
        let narrow = self.narrowed(ir, ir.operand(op, rhs))?;
        let arg = ir.args(ir.body(op))[rhs];
        ir.set_operand(op, rhs, narrow);
        widen_after(ir, arg, narrow, op);
        Some(())
    }

    /// An embedding table, of which a gather reads rows.
    fn narrow_table(&mut self, ir: &mut Ir, extract: Op) -> Option<()> {
        ir.ancestors(extract).find(|&op| ir.is(op, &linalg::GENERIC))?;
        let narrow = self.narrowed(ir, ir.operand(extract, 0))?;
        ir.set_operand(extract, 0, narrow);
        widen_after(ir, ir.result(extract), narrow, extract);
        Some(())
    }

    fn narrowed(&mut self, ir: &mut Ir, weights: Value) -> Option<Value> {
        if let Some(&known) = self.narrowed.get(&weights) {
            return known;
        }
        let is_large = *ir.ty(weights).element() == Type::F32 && ir.ty(weights).element_count()? >= FEWEST_ELEMENTS;
        let element = match is_large {
            true if all_values(ir, weights, is_bf16) => Some(Type::BF16),
            true if self.widens_f16 && all_values(ir, weights, is_f16) => Some(Type::F16),
            _ => None,
        };
        let narrow = element.map(|element| {
            let (point, location) = (InsertPoint::after_value(ir, weights), ir.location(ir.producer(weights)?).clone());
            let mut b = Builder::new(ir, point, location);
            let sizes = symbolic::dims(&b, weights);
            let input = [(weights, AffineMap::identity(sizes.len()))];
            Some(linalg::elementwise(&mut b, &input, &sizes, element.clone(), |b, args| {
                b.cast(&arith::TRUNCF, args[0], &element)
            }))
        });
        *self.narrowed.entry(weights).or_insert(narrow.flatten())
    }
}

/// Gives `element` the element type of `tensor`, and its users an f32 again.
fn widen_after(ir: &mut Ir, element: Value, tensor: Value, near: Op) {
    ir.set_type(element, ir.ty(tensor).element().clone());
    let (point, location) = (InsertPoint::after_value(ir, element), ir.location(near).clone());
    let wide = Builder::new(ir, point, location).op(&arith::EXTF).operand(element).value(Type::F32);
    ir.replace_uses_if(element, wide, |ir, used| Some(used.op) != ir.producer(wide));
}

/// Whether the tensor is made by moving constants about, and `holds` for the bits of each.
fn all_values(ir: &Ir, tensor: Value, holds: fn(u32) -> bool) -> bool {
    if let Some(dense) = ir.constant_of(tensor).and_then(|value| value.as_dense()) {
        let chunk_holds = |chunk: &[u8]| {
            chunk.as_chunks::<4>().0.iter().fold(true, |all, &bytes| all & holds(u32::from_le_bytes(bytes)))
        };
        let (head, rest) = dense.data().split_at(dense.data().len().min(1 << 10));
        return views::splat_of(ir, tensor).is_none() && chunk_holds(head) && rest.par_chunks(1 << 18).all(chunk_holds);
    }
    let Some(op) = ir.producer(tensor) else { return false };
    match View::of(ir, op) {
        Some(view) => all_values(ir, view.source, holds),
        None if ir.is(op, &flow::TENSOR_RESHAPE) || ir.is(op, &tensor::EXTRACT_SLICE) => {
            all_values(ir, ir.operand(op, 0), holds)
        }
        None => ir.is(op, &tensor::CONCAT) && ir.operands(op).iter().all(|&input| all_values(ir, input, holds)),
    }
}

fn is_bf16(bits: u32) -> bool {
    bits & 0xffff == 0
}

/// Infinities and NaNs are not counted as exact, which costs nothing in practice.
fn is_f16(bits: u32) -> bool {
    let magnitude = f32::from_bits(bits).abs();
    // Every f16 is a multiple of 2^-24. From 2^-14 on, eleven significant bits already ensure that.
    let is_whole_steps = magnitude >= 0.5 || (magnitude + 0.5) - 0.5 == magnitude;
    bits & 0x1fff == 0 && magnitude <= 65504.0 && is_whole_steps
}

#[cfg(test)]
mod tests {
    use super::is_f16;

    #[test]
    fn f16_has_its_subnormals_and_no_more() {
        let exact = [0.0, -0.0, 1.0, 65504.0, 2f32.powi(-24), 1023.0 * 2f32.powi(-24), 0.333_251_95];
        let inexact = [65536.0, 2f32.powi(-25), 3.0 * 2f32.powi(-25), 1.0 + 2f32.powi(-11), 0.1, f32::NAN];
        assert!(exact.iter().all(|value: &f32| is_f16(value.to_bits())));
        assert!(!inexact.iter().any(|value| is_f16(value.to_bits())));
    }
}
