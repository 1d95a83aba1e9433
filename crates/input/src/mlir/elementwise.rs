//! Turns `arith` and `math` ops on tensors into `linalg.generic`.

use tilery_dialects::linalg;
use tilery_dialects::symbolic;
use tilery_ir::{AffineMap, Builder, Ir, Op, Type, Value};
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
        && !ir.operands(op).is_empty()
        && ir.operands(op).iter().all(|&operand| ir.ty(operand).is_tensor())
}

fn convert(b: &mut Builder, op: Op) {
    let (def, attrs, operands) = (b.def(op), b.attrs(op).clone(), b.operands(op).to_vec());
    let elements: Vec<Type> = b.results(op).iter().map(|&result| b.ty(result).element().clone()).collect();
    let sizes = symbolic::dims(b, operands[0]);
    let inputs: Vec<(Value, AffineMap)> =
        operands.iter().map(|&value| (value, AffineMap::identity(sizes.len()))).collect();
    let compute = |number: usize| {
        linalg::elementwise(b, &inputs, &sizes, elements[number].clone(), |b, args| {
            let scalar = b.op(def).operands(args).attrs(attrs.clone()).results(elements.clone()).build();
            b.results(scalar)[number]
        })
    };
    let computed: Vec<Value> = (0..elements.len()).map(compute).collect();
    super::checked::replace_all(b, op, &computed);
}
