//! Restates constraints in MLIR's `smt` dialect alone, as a problem whose solutions are the assignments that work.

use tilery_dialects::iree_codegen::{self, SMT_ASSERT, SMT_CONSTRAINTS, SMT_KNOB, SMT_LOOKUP};
use tilery_dialects::smt;
use tilery_ir::{Builder, HashMap, InsertPoint, Ir, Mapping, Op, Value};
use tilery_passes::Pass;

pub static CONVERT_CONSTRAINTS_TO_SMT: Pass = Pass::new(
    "iree-codegen-convert-constraints-to-smt",
    "Makes the body of each iree_codegen.smt.constraints an smt.solver",
    |ir, root, _| {
        let own = ir.is(root, &SMT_CONSTRAINTS).then_some(root);
        for constraints in own.into_iter().chain(ir.find_all(root, &SMT_CONSTRAINTS)) {
            if ir.is_live(constraints) && ir.find_all(constraints, &smt::SOLVER).is_empty() {
                convert(ir, constraints);
            }
        }
        Ok(())
    },
);

fn convert(ir: &mut Ir, constraints: Op) {
    let (body, location) = (ir.body(constraints), ir.location(constraints).clone());
    let (old, template) = (ir.ops(body), ir.attr(constraints, "knobs").cloned().expect("the verifier checks it"));
    let mut b = Builder::new(ir, InsertPoint::End(body), location);
    let problem = b.region(&[], |b, _| {
        let (mut mapping, mut knobs) = (Mapping::default(), HashMap::default());
        for (name, options) in iree_codegen::knobs_in(&template) {
            let knob = *knobs.entry(name).or_insert_with(|| declare(b, name));
            if let Some(options) = options {
                let [first, last] = [0, options.len() as i64 - 1].map(|number| smt::constant(b, number));
                for (low, high) in [(first, knob), (knob, last)] {
                    let is_ordered = smt::at_most(b, low, high);
                    b.op(&smt::ASSERT).operand(is_ordered).build();
                }
            }
        }
        for (dim, arg) in b.args(body).to_vec().into_iter().enumerate() {
            match b.constant_int(b.operand(constraints, dim)) {
                _ if b.uses(arg).is_empty() => {}
                Some(size) => mapping.insert(arg, smt::constant(b, size)),
                None => {
                    let (size, zero) = (declare(b, &format!("dim_{dim}")), smt::constant(b, 0));
                    let is_size = smt::at_most(b, zero, size);
                    b.op(&smt::ASSERT).operand(is_size).build();
                    mapping.insert(arg, size);
                }
            }
        }
        for &op in &old {
            if b.is(op, &SMT_KNOB) {
                mapping.insert(b.result(op), knobs[b.str_attr(op, "name").unwrap_or_default()]);
            } else if b.is(op, &SMT_LOOKUP) {
                let value = look_up(b, op, mapping.get(b.operand(op, 0)));
                mapping.insert(b.result(op), value);
            } else if b.is(op, &SMT_ASSERT) {
                let (condition, message) = (mapping.get(b.operand(op, 0)), b.str_attr(op, "msg").map(String::from));
                b.op(&smt::ASSERT).operand(condition).attr("msg", message.unwrap_or_default()).build();
            } else {
                b.clone_op(op, &mut mapping);
            }
        }
        b.op(&smt::YIELD).build();
    });
    b.op(&smt::SOLVER).region(problem).build();
    old.into_iter().rev().for_each(|op| ir.erase(op));
}

fn declare(b: &mut Builder, name: &str) -> Value {
    b.op(&smt::DECLARE_FUN).attr("namePrefix", name).value(smt::int())
}

/// A chain of choices, with the assertion that one of them applies.
fn look_up(b: &mut Builder, lookup: Op, key: Value) -> Value {
    let [keys, values] = ["keys", "values"].map(|name| {
        b.array_attr(lookup, name).to_vec().into_iter().map(|number| smt::constant(b, number)).collect::<Vec<_>>()
    });
    let matches: Vec<Value> =
        keys.iter().map(|&known| b.op(&smt::EQ).operands(&[key, known]).value(smt::boolean())).collect();
    let any = if let [only] = matches[..] { only } else { b.op(&smt::OR).operands(&matches).value(smt::boolean()) };
    b.op(&smt::ASSERT).operand(any).build();
    let (&last, earlier) = values.split_last().expect("the table is not empty");
    earlier
        .iter()
        .zip(matches)
        .rfold(last, |later, (&value, is_key)| b.op(&smt::ITE).operands(&[is_key, value, later]).value(smt::int()))
}
