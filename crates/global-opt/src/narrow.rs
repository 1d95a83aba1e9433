//! Stores f32 weights in 16 bits where that loses nothing, as when they were trained so. Kernels widen them in
//! registers, which halves what a matrix-vector product has to read.

use crate::constants::ConstantExprs;
use crate::views;
use crate::widen::{converted, widened_from};
use rayon::prelude::*;
use tilery_dialects::arith;
use tilery_dialects::linalg::{self, Contraction, Generic, View};
use tilery_dialects::target::Architecture;
use tilery_dialects::{flow, tensor, variants};
use tilery_ir::{Builder, HashMap, InsertPoint, Ir, Op, Type, Value};
use tilery_passes::Pass;

pub static NARROW_WEIGHTS: Pass = Pass::new(
    "tilery-narrow-weights",
    "Stores f32 weights as bf16 or f16 where every value is exact there",
    |ir, root, _| {
        let target = variants::packing_target(ir, root);
        // Widening takes the virtual machine longer than reading would. A GPU's matrix instructions take factors of one type.
        if target.is_vmvx() || target.is_gpu() {
            return Ok(());
        }
        let widens_f16 = target.has("f16c") || target.architecture == Architecture::AArch64;
        let mut narrower =
            Narrower { constants: ConstantExprs::new(ir, root), widens_f16, narrowed: HashMap::default() };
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
    constants: ConstantExprs,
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
        let formats = [Type::BF16, Type::F16].into_iter().take(if self.widens_f16 { 2 } else { 1 });
        let element = formats.filter(|_| is_large).find(|format| is_exact(ir, &self.constants, weights, format));
        let narrow = element.zip(ir.producer(weights)).map(|(element, producer)| {
            let is_in_order = || Generic::of(ir, producer).maps.windows(2).all(|maps| maps[0] == maps[1]);
            let original = widened_from(ir, weights)
                .filter(|&original| ir.ty(original).shape() == ir.ty(weights).shape() && is_in_order());
            let (point, location) = (InsertPoint::after(ir, producer), ir.location(producer).clone());
            original
                .unwrap_or_else(|| converted(&mut Builder::new(ir, point, location), &arith::TRUNCF, weights, element))
        });
        *self.narrowed.entry(weights).or_insert(narrow)
    }
}

/// Gives `element` the element type of `tensor`, and its users an f32 again.
fn widen_after(ir: &mut Ir, element: Value, tensor: Value, near: Op) {
    ir.set_type(element, ir.ty(tensor).element().clone());
    let (point, location) = (InsertPoint::after_value(ir, element), ir.location(near).clone());
    let wide = Builder::new(ir, point, location).op(&arith::EXTF).operand(element).value(Type::F32);
    ir.replace_uses_if(element, wide, |ir, used| Some(used.op) != ir.producer(wide));
}

/// Whether the tensor is made by moving constants about, each of which is exact in `format`.
fn is_exact(ir: &Ir, constants: &ConstantExprs, tensor: Value, format: &Type) -> bool {
    if let Some(original) = widened_from(ir, tensor) {
        return ir.ty(original).element() == format && constants.is_constant(original);
    }
    if let Some(dense) = ir.constant_of(tensor).and_then(|value| value.as_dense()) {
        let chunk_holds = |chunk: &[u8]| {
            let values = chunk.as_chunks::<4>().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
            // Without an early exit these become vector loops.
            match *format == Type::BF16 {
                true => values.fold(true, |all, bits| all & is_bf16(bits)),
                false => values.fold(true, |all, bits| all & is_f16(bits)),
            }
        };
        let (head, rest) = dense.data().split_at(dense.data().len().min(1 << 10));
        return views::splat_of(ir, tensor).is_none() && chunk_holds(head) && rest.par_chunks(1 << 18).all(chunk_holds);
    }
    let Some(op) = ir.producer(tensor) else { return false };
    match View::of(ir, op) {
        Some(view) => is_exact(ir, constants, view.source, format),
        None if ir.is(op, &flow::TENSOR_RESHAPE) || ir.is(op, &tensor::EXTRACT_SLICE) => {
            is_exact(ir, constants, ir.operand(op, 0), format)
        }
        None => {
            ir.is(op, &tensor::CONCAT) && ir.operands(op).iter().all(|&input| is_exact(ir, constants, input, format))
        }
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
