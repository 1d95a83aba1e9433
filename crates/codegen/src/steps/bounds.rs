//! Upper bounds on the sizes of tiles, since local memory has a fixed size.

use super::statements;
use tilery_dialects::memref::views;
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{arith, iree_tensor_ext as ext};
use tilery_ir::{DYNAMIC, HashMap, Ir, Op};

const DEEPEST_SEARCH: usize = 4;

/// The sizes that a kernel takes slices of, each with the length of the axis that it must fit in.
pub(super) struct Bounds(HashMap<Size, i64>);

impl Bounds {
    pub fn of(ir: &Ir, function: Op) -> Self {
        let (mut shapes, mut known) = (Shapes::default(), HashMap::<Size, i64>::default());
        for op in statements(ir, function) {
            let bound = ext::accessed(ir, op).and_then(|(tensor, _)| ext::tensor_of(ir.ty(tensor)));
            let sliced =
                (ir.is(op, &tensor::EXTRACT_SLICE) || ir.is(op, &views::SUBVIEW)).then(|| ir.ty(ir.operand(op, 0)));
            let Some(whole) = bound.or(sliced) else { continue };
            let sizes = Slice::of(ir, &mut shapes, op).sizes.into_iter().zip(whole.shape());
            for (size, &length) in sizes.filter(|&(_, &length)| length != DYNAMIC) {
                // The slice of the shorter axis may be in a branch that larger sizes do not take.
                known.entry(size).and_modify(|most| *most = length.max(*most)).or_insert(length);
            }
        }
        Self(known)
    }

    pub fn most_elements(&self, ir: &Ir, sizes: &[Size]) -> Option<i64> {
        sizes.iter().try_fold(1i64, |count, size| count.checked_mul(self.upper(ir, size, DEEPEST_SEARCH)?.max(0)))
    }

    fn upper(&self, ir: &Ir, size: &Size, depth: usize) -> Option<i64> {
        if size.as_constant().is_some() || depth == 0 {
            return size.as_constant();
        }
        let through_term = |(product, factor): &(Vec<Symbol>, i64)| {
            let [Symbol::Value(value)] = product[..] else { return None };
            let (op, rest) = (ir.producer(value).filter(|_| *factor > 0)?, size - &(Size::symbol(value) * *factor));
            let with = |operand: usize| {
                let replacement = Shapes::default().size(ir, ir.operand(op, operand));
                self.upper(ir, &(replacement * *factor + &rest), depth - 1)
            };
            match ir.def(op) {
                def if def == &arith::MINSI || def == &arith::MINUI => [with(0), with(1)].into_iter().flatten().min(),
                def if def == &arith::MAXSI || def == &arith::MAXUI => Some(with(0)?.max(with(1)?)),
                def if def == &arith::SELECT => Some(with(1)?.max(with(2)?)),
                def if def == &arith::REMUI || def == &arith::REMSI => with(1),
                _ => None,
            }
        };
        size.terms().iter().filter_map(through_term).min().or(self.0.get(size).copied())
    }
}
