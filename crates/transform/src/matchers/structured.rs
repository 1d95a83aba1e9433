//! Tests the loops, operands and body of a `linalg` op.

use super::accept_if;
use crate::interpreter::{Failure, Handle, Interpreter, Outcome};
use tilery_dialects::linalg::{Generic, IteratorKind};
use tilery_dialects::symbolic::Shapes;
use tilery_dialects::transform::{self, structured as ops};
use tilery_ir::{Attr, Ir, Op, Value};

fn generic_of(run: &Interpreter, op: Op, handles: &[Handle]) -> Result<Generic, Failure> {
    let found = crate::loops_of(run.payload, run.only(op, &handles[0].ops)?).filter(Generic::has_loop_sizes);
    found.ok_or_else(|| run.mismatch(op, "needs an op of linalg"))
}

pub(crate) fn structured(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let script = run.script;
    match generic_of(run, op, &handles).and_then(|_| run.run_block(op, script.body(op), handles, false)) {
        Err(Failure::Mismatch(_)) if script.int_attr(op, "failure_propagation_mode") == Some(transform::SUPPRESS) => {
            Ok(vec![Handle::default(); script.results(op).len()])
        }
        outcome => outcome,
    }
}

pub(crate) fn count(run: &Interpreter, op: Op, handles: &[Handle], count: fn(&Generic) -> usize) -> Outcome {
    Ok(vec![Handle::of_params([count(&generic_of(run, op, handles)?) as i64])])
}

pub(crate) fn elemental_bitwidth(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let bits = run.payload.ty(run.only(op, &handles[0].values)?).element().bits();
    let bits = bits.ok_or_else(|| run.mismatch(op, "needs elements that are integers or floats"))?;
    Ok(vec![Handle::of_params([i64::from(bits)])])
}

/// Those that the script's `op` chooses among `count`. A negative one counts from the end.
fn positions(run: &Interpreter, op: Op, list: &str, count: usize) -> Result<Vec<usize>, Failure> {
    let resolve =
        |&at: &i64| usize::try_from(if at < 0 { at + count as i64 } else { at }).ok().filter(|&at| at < count);
    let listed: Option<Vec<usize>> = run.script.array_attr(op, list).iter().map(resolve).collect();
    let listed = listed.ok_or_else(|| run.mismatch(op, "asks for a position that the op lacks"))?;
    let is_inverted = ["is_all", "is_inverted"].into_iter().any(|flag| run.script.attr(op, flag).is_some());
    Ok(if is_inverted { (0..count).filter(|at| !listed.contains(at)).collect() } else { listed })
}

pub(crate) fn dim(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let generic = generic_of(run, op, &handles)?;
    let dims = positions(run, op, "raw_dim_list", generic.loops())?;
    for (flag, kind) in [("parallel", IteratorKind::Parallel), ("reduction", IteratorKind::Reduction)] {
        accept_if(
            run,
            op,
            run.script.attr(op, flag).is_none() || dims.iter().all(|&dim| generic.iterators[dim] == kind),
        )?;
    }
    let sizes = generic.loop_sizes(run.payload, &mut Shapes::default());
    Ok(vec![Handle::of_params(dims.into_iter().map(|dim| sizes[dim].static_or_dynamic()))])
}

/// By the type of its result it gives the operands, the ops that make them, or their maps.
pub(crate) fn operands(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (script, generic) = (run.script, generic_of(run, op, &handles)?);
    let (values, maps) = match script.is(op, &ops::INPUT) {
        true => (&generic.inputs, &generic.maps[..]),
        false => (&generic.outputs, generic.output_maps()),
    };
    let (mut found, has) = (Handle::default(), |flag| script.attr(op, flag).is_some());
    for at in positions(run, op, "raw_position_list", values.len())? {
        accept_if(run, op, !has("permutation") || maps[at].is_permutation())?;
        accept_if(run, op, !has("projected_permutation") || maps[at].as_projection().is_some())?;
        let Some(ty) = script.results(op).first().map(|&result| script.ty(result)) else { continue };
        if ty.as_instance(&transform::ANY_VALUE).is_some() {
            found.values.push(values[at]);
        } else if transform::is_param(ty) {
            found.params.push(maps[at].clone().into());
        } else {
            let producer = run.payload.producer(values[at]);
            found.ops.push(producer.ok_or_else(|| run.mismatch(op, "finds no op that gives the value"))?);
        }
    }
    Ok(vec![found])
}

pub(crate) fn body(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (generic, script, ir) = (generic_of(run, op, &handles)?, run.script, &*run.payload);
    let block = ir.child_blocks(handles[0].ops[0]).next().ok_or_else(|| run.mismatch(op, "needs an op with a body"))?;
    let ((inputs, sums), yielded) = (ir.args(block).split_at(generic.inputs.len()), ir.operands(ir.terminator(block)));
    // The op that combines an output with one other value, and that value.
    let combiner = |at: usize| {
        let (combiner, sum) = (ir.producer(*yielded.get(at)?)?, sums.get(at)?);
        let &[first, second] = ir.operands(combiner) else { return None };
        [(first, second), (second, first)].into_iter().find(|(own, _)| own == sum).map(|(_, other)| (combiner, other))
    };
    let holds = if let Some(at) = script.int_attr(op, "reduction_position") {
        combiner(at as usize).is_some()
    } else if let Some(names) = script.attr(op, "contraction").and_then(Attr::as_array) {
        let is_product = |(sum, term): (Op, Value)| {
            let product = ir.producer(uncast(ir, term))?;
            let factors: Vec<Value> = ir.operands(product).iter().map(|&factor| uncast(ir, factor)).collect();
            let has_names = [product, sum].iter().zip(names).all(|(&op, name)| name.as_str() == Some(ir.name(op)));
            Some(has_names && inputs.len() == 2 && inputs.iter().all(|input| factors.contains(input)))
        };
        sums.len() == 1 && combiner(0).and_then(is_product) == Some(true)
    } else if script.attr(op, "passthrough").is_some() {
        yielded == inputs
    } else {
        generic.is_elementwise() && generic.maps.iter().all(|map| map.as_projection().is_some())
    };
    accept_if(run, op, holds)
}

fn uncast(ir: &Ir, value: Value) -> Value {
    let is_cast =
        |&op: &Op| ir.def(op).dialect() == "arith" && ir.operands(op).len() == 1 && ir.name(op) != "arith.negf";
    ir.producer(value).filter(is_cast).map_or(value, |cast| uncast(ir, ir.operand(cast, 0)))
}

pub(crate) fn classify_contraction_dims(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let generic = generic_of(run, op, &handles)?;
    accept_if(run, op, generic.inputs.len() == 2 && generic.outputs.len() == 1)?;
    let class = |(kind, sides): (IteratorKind, [bool; 2])| {
        let fits = |&dim: &usize| [0, 1].map(|side| generic.maps[side].uses_dim(dim)) == sides;
        Handle::of_params(generic.loops_of(kind).into_iter().filter(fits).map(|dim| dim as i64))
    };
    let parallel = [[true, true], [true, false], [false, true]].map(|sides| (IteratorKind::Parallel, sides));
    Ok(parallel.into_iter().chain([(IteratorKind::Reduction, [true, true])]).map(class).collect())
}
