//! Turns `arith` and `math` ops on tensors into `linalg.generic`.

use tilery_dialects::linalg;
use tilery_dialects::symbolic;
use tilery_ir::{AffineMap, Builder, Ir, Op, Value};
use tilery_passes::Pass;

pub static CONVERT_ELEMENTWISE_TO_LINALG: Pass =
    Pass::new("convert-elementwise-to-linalg", "Turns arith and math on tensors into linalg.generic", |ir, root, _| {
        for op in ir.descendants(root) {
            if is_elementwise_on_tensors(ir, op) {
                convert(&mut Builder::before(ir, op), op);
            }
        }
        Ok(())
    });

/// A select between whole tensors has a scalar operand, and stays: it computes nothing.
fn is_elementwise_on_tensors(ir: &Ir, op: Op) -> bool {
    matches!(ir.def(op).dialect(), "arith" | "math")
        && ir.results(op).len() == 1
        && !ir.operands(op).is_empty()
        && ir.operands(op).iter().all(|&operand| ir.ty(operand).is_tensor())
}

fn convert(b: &mut Builder, op: Op) {
    let (def, attrs, element) = (b.def(op), b.attrs(op).clone(), b.ty(b.result(op)).element().clone());
    let identity = AffineMap::identity(b.ty(b.result(op)).rank());
    let inputs: Vec<(Value, AffineMap)> = b.operands(op).iter().map(|&value| (value, identity.clone())).collect();
    let sizes = symbolic::dims(b, inputs[0].0);
    let computed = linalg::elementwise(b, &inputs, &sizes, element.clone(), |b, elements| {
        b.op(def).operands(elements).attrs(attrs).value(element)
    });
    super::checked::replace(b, op, computed);
}
