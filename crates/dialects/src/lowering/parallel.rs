//! Runs the trips of `scf.forall` and `scf.parallel` in order.

use crate::scf::parallel::{FORALL, FORALL_BOUNDS, PARALLEL, PARALLEL_BOUNDS};
use crate::symbolic::Shapes;
use crate::{scf, tensor};
use tilery_ir::{Builder, Ir, Op, Value};

pub fn lower_parallel_loops(ir: &mut Ir, root: Op) {
    lower_parallel_loops_except(ir, root, |_, _| false);
}

pub fn lower_parallel_loops_except(ir: &mut Ir, root: Op, is_kept: impl Fn(&Ir, Op) -> bool) {
    let is_loop = |&op: &Op| ir.is(op, &FORALL) || ir.is(op, &PARALLEL);
    let loops: Vec<Op> = ir.descendants(root).into_iter().filter(is_loop).filter(|&op| !is_kept(ir, op)).collect();
    for op in loops {
        let lower = if ir.is(op, &FORALL) { forall } else { parallel };
        let results = lower(&mut Builder::before(ir, op), op);
        ir.replace_op(op, &results);
    }
}

/// Gets the counters and the carried values, and returns the next carried values.
type Trip<'t> = &'t dyn Fn(&mut Builder, &[Value], &[Value]) -> Vec<Value>;

/// The loops that remain after those of `counters`. `bounds` are the lower ones, the upper ones and the steps.
fn nest(b: &mut Builder, bounds: &[Vec<Value>; 3], counters: &[Value], carried: &[Value], trip: Trip) -> Vec<Value> {
    if counters.len() == bounds[0].len() {
        return trip(b, counters, carried);
    }
    let [lower, upper, step] = bounds.each_ref().map(|list| list[counters.len()]);
    scf::for_loop(b, lower, upper, step, carried, |b, counter, carried| {
        nest(b, bounds, &[counters, &[counter]].concat(), carried, trip)
    })
}

fn forall(b: &mut Builder, op: Op) -> Vec<Value> {
    let order = crate::iree_codegen::counters_by_rank(b, op);
    let bounds = FORALL_BOUNDS.map(|(_, port, name)| {
        let entries = Shapes::default().mixed(b, b.array_attr(op, name), b.port(op, port));
        order.iter().map(|&counter| entries[counter].materialize(b)).collect()
    });
    let (outputs, body) = (b.port(op, "outputs").to_vec(), b.body(op));
    nest(b, &bounds, &[], &outputs, &|b, nested, shared| {
        let mut counters = nested.to_vec();
        order.iter().zip(nested).for_each(|(&counter, &value)| counters[counter] = value);
        let writes: Vec<Op> = b.child_blocks(b.terminator(body)).flat_map(|block| b.iter_ops(block)).collect();
        let targets: Vec<usize> =
            writes.iter().map(|&write| b.position(b.get(write, "dest")) - counters.len()).collect();
        b.ir.inline_block(body, b.point, &[&counters, shared].concat());
        let mut written = shared.to_vec();
        for (write, target) in writes.into_iter().zip(targets) {
            let (mut operands, attrs, ty) =
                (b.operands(write).to_vec(), b.attrs(write).clone(), b.ty(shared[target]).clone());
            operands[1] = written[target];
            written[target] = b.op(&tensor::INSERT_SLICE).operands(&operands).attrs(attrs).value(ty);
        }
        written
    })
}

fn parallel(b: &mut Builder, op: Op) -> Vec<Value> {
    let bounds = PARALLEL_BOUNDS.map(|(_, port)| b.port(op, port).to_vec());
    let (inits, body) = (b.port(op, "initVals").to_vec(), b.body(op));
    nest(b, &bounds, &[], &inits, &|b, counters, totals| {
        let (values, combiners) =
            (b.ir.inline_block(body, b.point, counters), b.child_blocks(b.terminator(body)).collect::<Vec<_>>());
        let combine = |at: usize| b.ir.inline_block(combiners[at], b.point, &[totals[at], values[at]])[0];
        (0..totals.len()).map(combine).collect()
    })
}
