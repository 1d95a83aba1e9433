//! Finds the generics that must keep their form, since codegen would no longer know them and would be far slower.

use crate::regions::masks;
use tilery_dialects::linalg::{self, Attention, Contraction};
use tilery_ir::{AffineExpr, HashSet, Ir, Op, Type};

pub(super) struct Pinned(HashSet<Op>);

impl Pinned {
    pub fn new(ir: &Ir, ops: &[Op]) -> Self {
        let mut pinned = HashSet::default();
        for &op in ops {
            let Some(Contraction { generic, .. }) = Contraction::of(ir, op) else { continue };
            if let Some(attention) = Attention::of(ir, op) {
                pinned.extend(masks::of(ir, &attention).into_iter().chain(attention.interior).chain([op]));
            }
            let reads_panels = !generic.maps.iter().flat_map(|map| &map.results).all(AffineExpr::is_linear);
            pinned.extend(reads_panels.then_some(op));
        }
        Self(pinned)
    }

    /// Whether `op` is a generic on tensors that may be built anew. Other attributes speak of its form as it is.
    pub fn allows(&self, ir: &Ir, op: Op) -> bool {
        const OWN: [&str; 3] = ["indexing_maps", "iterator_types", "operandSegmentSizes"];
        ir.is_live(op)
            && ir.is(op, &linalg::GENERIC)
            && !self.0.contains(&op)
            && !ir.results(op).is_empty()
            && ir.operands(op).iter().all(|&operand| is_dense(ir.ty(operand)))
            && ir.attrs(op).iter().all(|(name, _)| OWN.contains(&name))
            && ir.is_pure(op)
    }
}

/// Whether it is a scalar or a tensor without an encoding, which would speak of its axes as they are.
pub(super) fn is_dense(ty: &Type) -> bool {
    !ty.is_memref() && ty.shaped().is_none_or(|shaped| shaped.extras.is_empty())
}
