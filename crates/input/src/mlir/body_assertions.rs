//! A kernel cannot stop the program. An assertion in a body, as torch-mlir puts around gathers, is therefore
//! computed for all points beforehand, and made on the host.

use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::{cf, tensor};
use tilery_ir::{AffineMap, Builder, HashSet, Ir, Mapping, Op, Type, Value};
use tilery_passes::Pass;

pub static HOIST_BODY_ASSERTIONS: Pass = Pass::new(
    "tilery-hoist-body-assertions",
    "Turns each assertion in a linalg.generic into a reduction and an assertion before it",
    |ir, root, _| {
        for assertion in ir.find_all(root, &cf::ASSERT) {
            let owner = ir.parent(assertion).filter(|&owner| ir.is(owner, &linalg::GENERIC));
            if let Some(owner) = owner.filter(|&owner| !running_values(ir, owner).contains(&ir.operand(assertion, 0))) {
                hoist(&mut Builder::before(ir, owner), owner, assertion);
            }
        }
        Ok(())
    },
);

/// The values in a generic's body that depend on what earlier points wrote.
fn running_values(ir: &Ir, op: Op) -> HashSet<Value> {
    let (generic, mut running) = (Generic::of(ir, op), HashSet::default());
    if !generic.is_elementwise() {
        running.extend(&ir.args(ir.body(op))[generic.inputs.len()..]);
    }
    for inner in ir.iter_ops(ir.body(op)) {
        if ir.operands(inner).iter().chain(&ir.captures(inner)).any(|value| running.contains(value)) {
            running.extend(ir.results(inner));
        }
    }
    running
}

fn hoist(b: &mut Builder, owner: Op, assertion: Op) {
    let (old, body, start) = (Generic::of(b, owner), b.body(owner), b.int(1, &Type::I1));
    let check =
        Generic::with_loops(0, old.loops()).output(linalg::filled(b, start, &[]), AffineMap::new(old.loops(), []));
    let check = old.operands().fold(check, |check, (operand, map)| check.input(operand, map.clone()));
    let all = check.value(b, |b, args| {
        let mut mapping = Mapping::default();
        mapping.insert_all(b.args(body), &args[..args.len() - 1]);
        for inner in b.ops(body).into_iter().take_while(|&inner| inner != assertion) {
            if !b.is(inner, &cf::ASSERT) {
                b.clone_op(inner, &mut mapping);
            }
        }
        let holds = mapping.get(b.operand(assertion, 0));
        b.binary(&arith::ANDI, args[args.len() - 1], holds)
    });
    let (holds, point) = (tensor::extract(b, all, &[]), b.point);
    b.set_operand(assertion, 0, holds);
    b.move_op(assertion, point);
}
