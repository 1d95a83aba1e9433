//! How narrow each factor of a contraction can be held without changing its value.

use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::Contraction;
use tilery_ir::{Builder, Ir, Op, OpDef, Type, Value};

#[derive(Clone)]
pub struct Factor {
    /// Its number among the op's inputs.
    pub input: usize,
    /// The body's casts that change the value, and the type that they give. The others only widen that.
    casts: Vec<Op>,
    narrow: Type,
    pub is_unsigned: bool,
}

impl Factor {
    pub fn of(ir: &Ir, op: Op, input: usize) -> Self {
        let mut casts = Contraction::conversions(ir, op, input);
        while casts.pop_if(|cast| ir.is(*cast, &arith::EXTF) || ir.is(*cast, &arith::EXTSI)).is_some() {}
        let kept = casts.len();
        while casts.pop_if(|cast| ir.is(*cast, &arith::EXTUI)).is_some() {}
        let last = casts.last().map_or(ir.operand(op, input), |&cast| ir.result(cast));
        Self { input, narrow: ir.ty(last).element().clone(), is_unsigned: casts.len() < kept, casts }
    }

    /// Whether `ty` has the bits for each of its values.
    pub fn fits(&self, ty: &Type) -> bool {
        self.narrow == *ty || (self.narrow.is_float() == ty.is_float() && self.narrow.bits() < ty.bits())
    }

    /// Whether the input holds its values in that very type.
    pub fn is_stored_as(&self, ty: &Type) -> bool {
        self.casts.is_empty() && self.narrow == *ty
    }

    /// Converts elements of the input to a type that [`Factor::fits`].
    pub fn convert(&self, b: &mut Builder, elements: Value, ty: &Type) -> Value {
        let narrow = self.casts.iter().fold(elements, |value, &cast| {
            let (def, ty) = (b.def(cast), b.ty(b.result(cast)).clone());
            b.cast(def, value, &ty)
        });
        b.cast(self.widening(), narrow, ty)
    }

    fn widening(&self) -> &'static OpDef {
        match (self.narrow.is_float(), self.is_unsigned) {
            (true, _) => &arith::EXTF,
            (false, true) => &arith::EXTUI,
            (false, false) => &arith::EXTSI,
        }
    }
}
