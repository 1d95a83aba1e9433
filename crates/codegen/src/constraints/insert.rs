//! Writes each kernel's space as `iree_codegen.smt.constraints`, one for each op that has knobs.

use super::term::{Operator, Term};
use super::{Knob, Space};
use tilery_dialects::iree_codegen::{self, INT_KNOB, ROOT_OP_ATTR, SMT_ASSERT, SMT_CONSTRAINTS, SMT_KNOB};
use tilery_dialects::smt;
use tilery_ir::{Attr, Attrs, Builder, HashMap, Ir, Op, Result, Value};
use tilery_passes::Pass;

pub static INSERT_SMT_CONSTRAINTS: Pass = Pass::new(
    "iree-codegen-insert-smt-constraints",
    "States in each kernel which tile sizes its pipeline can obey, and so has the chosen ones checked",
    |ir, root, _| super::kernels(ir, root).into_iter().try_for_each(|function| insert(ir, function)),
)
.optional(false);

/// Marks the constraints that come from a space, as opposed to a user's own.
const OF_PIPELINE: &str = "tilery.of_pipeline";

fn insert(ir: &mut Ir, function: Op) -> Result<()> {
    let Some(space) = Space::of(ir, function)? else { return Ok(()) };
    if ir.iter_ops(ir.body(function)).any(|op| ir.attr(op, OF_PIPELINE).is_some()) {
        return Ok(());
    }
    let pipeline = iree_codegen::translation(ir, function).and_then(|info| info.get("pipeline")).cloned();
    let pipeline = pipeline.expect("a kernel with a space names a pipeline");
    for (number, part) in space.parts.iter().enumerate() {
        let target = ir.attr(part.op, ROOT_OP_ATTR).filter(|set| set.as_instance(&iree_codegen::ROOT_OP).is_some());
        let target = target.cloned().unwrap_or_else(|| unused_set(ir, function));
        ir.set_attr(part.op, ROOT_OP_ATTR, target.clone());
        let size = |slot: &Result<&Knob, i64>| match slot {
            Ok(knob) => INT_KNOB.attr(Attrs::default().with("name", knob.name.as_str())),
            Err(size) => (*size).into(),
        };
        let levels = Attr::array(space.slots(number).iter().map(|level| Attr::array(level.iter().map(size))));

        let (end, location) = (ir.terminator(ir.body(function)), ir.location(part.op).clone());
        let mut b = Builder::before(ir, end);
        b.loc = location;
        let dims: Vec<Value> = part.loops.iter().map(|size| size.materialize(&mut b)).collect();
        let body = b.region(&vec![smt::int(); dims.len()], |b, dims| {
            let mut writer = Writer { space: &space, dims, built: HashMap::default() };
            for rule in &part.rules {
                let terms = std::iter::once(&rule.condition).chain(&rule.shown);
                let operands: Vec<Value> = terms.map(|term| writer.value(b, term)).collect();
                b.op(&SMT_ASSERT).operands(&operands).attr("msg", rule.message.as_str()).build();
            }
        });
        let constraints =
            b.op(&SMT_CONSTRAINTS).operands(&dims).attr("target", target).attr("pipeline", pipeline.clone());
        let knobs = Attrs::default().with("tile_sizes", levels);
        constraints.attr("knobs", knobs).attr(OF_PIPELINE, Attr::Unit).region(body).build();
    }
    Ok(())
}

fn unused_set(ir: &Ir, function: Op) -> Attr {
    let scope = super::scope_of(ir, ir.terminator(ir.body(function)));
    let named = |op: Op| ir.attr(op, if ir.is(op, &SMT_CONSTRAINTS) { "target" } else { ROOT_OP_ATTR });
    let taken: Vec<&Attr> = ir.descendants(scope).into_iter().filter_map(named).collect();
    (0..).map(iree_codegen::root_op).find(|set| !taken.contains(&set)).expect("there are more sets than ops")
}

struct Writer<'w> {
    space: &'w Space,
    dims: &'w [Value],
    built: HashMap<Term, Value>,
}

impl Writer<'_> {
    fn value(&mut self, b: &mut Builder, term: &Term) -> Value {
        if let Some(&value) = self.built.get(term) {
            return value;
        }
        let value = match term {
            Term::Number(number) => smt::constant(b, *number),
            Term::Length { dim, .. } => self.dims[*dim],
            Term::Knob(knob) => b.op(&SMT_KNOB).attr("name", self.space.knobs[*knob].name.as_str()).value(smt::int()),
            Term::Choice(parts) => {
                let operands = parts.each_ref().map(|part| self.value(b, part));
                b.op(&smt::ITE).operands(&operands).value(smt::int())
            }
            Term::Binary(operator, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.value(b, side));
                let mut apply = |def, ty| b.op(def).operands(&[left, right]).value(ty);
                match operator {
                    Operator::Add => apply(&smt::INT_ADD, smt::int()),
                    Operator::Sub => apply(&smt::INT_SUB, smt::int()),
                    Operator::Mul => apply(&smt::INT_MUL, smt::int()),
                    Operator::Div => apply(&smt::INT_DIV, smt::int()),
                    Operator::Mod => apply(&smt::INT_MOD, smt::int()),
                    Operator::Equal => apply(&smt::EQ, smt::boolean()),
                    Operator::And => apply(&smt::AND, smt::boolean()),
                    Operator::Or => apply(&smt::OR, smt::boolean()),
                    Operator::AtMost => smt::at_most(b, left, right),
                }
            }
        };
        self.built.insert(term.clone(), value);
        value
    }
}
