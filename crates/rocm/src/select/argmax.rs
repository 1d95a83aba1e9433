//! Recognises an argmax, as one reduction with two results or as the search for a maximum that is known.

use crate::catalog::Nans;
use tilery_dialects::arith::{self, FloatPredicate};
use tilery_dialects::iree_codegen::{self, UKERNEL_ATTR, UkernelLevel};
use tilery_dialects::linalg::{self, Generic, IteratorKind, Selection, Tie, splat_of};
use tilery_dialects::vector::CombiningKind;
use tilery_dialects::{symbolic, tensor};
use tilery_global_opt::views::transpose;
use tilery_ir::{AffineMap, Attr, Builder, Ir, Op, Value};

struct Argmax {
    input: Value,
    /// The input's axes in the order of the results, and then the one that is searched.
    order: Vec<usize>,
    /// What an empty row gives: the maxima, and the positions.
    firsts: [Value; 2],
    nans: Nans,
    /// Which of those two each of the op's results is.
    results: Vec<usize>,
}

/// Replaces the op by a call that keeps the loops, as any op with a descriptor becomes.
pub(super) fn select(b: &mut Builder, op: Op) -> Option<()> {
    let Argmax { input, order, mut firsts, nans, results } = of_selection(b, op).or_else(|| of_search(b, op))?;
    let name = nans.argmax_name(b.ty(input).element(), b.ty(firsts[1]).element())?;
    let element = b.ty(input).element().clone();
    if *b.ty(firsts[0]).element() != element {
        // The maximum was to be wider than the elements, which matters only if it is read.
        b.results(op)
            .iter()
            .zip(&results)
            .all(|(&result, &which)| which == 1 || b.uses(result).is_empty())
            .then_some(())?;
        let sizes = symbolic::dims(b, firsts[1]);
        firsts[0] = tensor::empty(b, &sizes, element);
    }
    let (rows, rank) = (transpose(b, input, &order), order.len());
    let call = iree_codegen::ukernel_generic(b, &name, [&[rows], &firsts, &[]], None);
    let by_row = AffineMap::projection(rank, 0..rank - 1);
    b.set_attr(call, "indexing_maps", Attr::array([AffineMap::identity(rank), by_row.clone(), by_row]));
    b.set_attr(call, "iterator_types", Attr::array(Generic::with_loops(rank - 1, 1).iterators));
    b.set_attr(call, UKERNEL_ATTR, iree_codegen::ukernel_descriptor(&name, UkernelLevel::Bitcode));
    let values: Vec<Value> = results.into_iter().map(|number| b.results(call)[number]).collect();
    b.replace_op(op, &values);
    Some(())
}

fn unwidened(ir: &Ir, value: Value) -> Value {
    ir.produced_by(value, &arith::EXTF).map_or(value, |cast| ir.operand(cast, 0))
}

/// The input that an element of the body comes from, and its map.
fn operand_of(ir: &Ir, op: Op, element: Value) -> Option<(Value, AffineMap)> {
    let element = unwidened(ir, element);
    let (generic, number) = (Generic::of(ir, op), ir.args(ir.body(op)).iter().position(|&arg| arg == element)?);
    Some((*generic.inputs.get(number)?, generic.maps[number].clone()))
}

/// For a generic with one reduction loop: the input that `element` comes from, its axes in the order of the results
/// and that loop, and the loop.
fn rows_of(ir: &Ir, op: Op, element: Value) -> Option<(Value, Vec<usize>, usize)> {
    let (generic, (input, map)) = (Generic::of(ir, op), operand_of(ir, op, element)?);
    let (&[along], outputs) = (&generic.loops_of(IteratorKind::Reduction)[..], generic.output_maps()) else {
        return None;
    };
    (generic.is_regular() && map.is_permutation() && outputs.iter().all(|other| *other == outputs[0])).then_some(())?;
    let loops = outputs[0].as_projection()?.into_iter().chain([along]);
    Some((input, loops.map(|dim| map.position_of(dim)).collect::<Option<_>>()?, along))
}

/// Whether a value in the body of `op` is the position along its loop `dim`, perhaps by way of an input.
fn is_position(ir: &Ir, op: Op, value: Value, dim: usize) -> bool {
    let casts = [&arith::INDEX_CAST, &arith::TRUNCI, &arith::EXTSI, &arith::EXTUI];
    let from_input = || {
        let (input, map) = operand_of(ir, op, value)?;
        let source = ir.produced_by(input, &linalg::GENERIC)?;
        let generic = Some(Generic::of(ir, source)).filter(Generic::is_elementwise)?;
        let along = generic.output_maps()[ir.position(input)].results[map.position_of(dim)?].as_dim()?;
        Some(is_position(ir, source, linalg::yielded(ir, source)[ir.position(input)], along))
    };
    match ir.producer(value) {
        Some(cast) if casts.contains(&ir.def(cast)) => {
            ir.ty(value).bits().is_none_or(|bits| bits >= 32) && is_position(ir, op, ir.operand(cast, 0), dim)
        }
        Some(index) => {
            ir.is(index, &linalg::INDEX_OP)
                && ir.parent(index) == Some(op)
                && ir.int_attr(index, "dim") == Some(dim as i64)
        }
        None => from_input() == Some(true),
    }
}

fn of_selection(ir: &Ir, op: Op) -> Option<Argmax> {
    let selection = Selection::of(ir, op)?;
    let sides = [selection.value, 1 - selection.value];
    let (input, order, along) = rows_of(ir, op, selection.offered[sides[0]])?;
    let starts = (selection.starts[sides[0]].as_float()?, selection.starts[sides[1]].as_int()?);
    (starts == (f64::NEG_INFINITY, 0) && is_position(ir, op, selection.offered[sides[1]], along)).then_some(())?;
    let nans = match selection.best {
        _ if selection.ties.contains(&Tie::Highest) => return None,
        CombiningKind::MaximumF if selection.stops_at_nan => Nans::EndSearch,
        CombiningKind::MaximumF => Nans::Win,
        CombiningKind::MaxNumF => Nans::AreSkipped,
        _ => return None,
    };
    Some(Argmax {
        input,
        order,
        firsts: sides.map(|side| linalg::outputs(ir, op)[side]),
        nans,
        results: sides.to_vec(),
    })
}

/// The rows that a generic reduces with just this op.
fn reduced_by(ir: &Ir, op: Op, combiner: &str) -> Option<(Value, Vec<usize>)> {
    let [(combine, element)] = linalg::combiners(ir, op)?[..] else { return None };
    rows_of(ir, op, element).filter(|_| ir.name(combine) == combiner).map(|(input, order, _)| (input, order))
}

/// The least position at which an element equals its row's maximum, or is a NaN.
fn of_search(ir: &Ir, op: Op) -> Option<Argmax> {
    let (candidates, order) = reduced_by(ir, op, "arith.minsi")?;
    let (&along, others) = order.split_last()?;
    let marks = ir.produced_by(candidates, &linalg::GENERIC).filter(|&marks| ir.results(marks).len() == 1)?;
    let &[is_found, position, none] = ir.operands(ir.produced_by(linalg::yielded(ir, marks)[0], &arith::SELECT)?)
    else {
        return None;
    };
    let largest = linalg::neutral_element("minsi", ir.ty(none));
    let (generic, first) = (Generic::of(ir, marks), linalg::outputs(ir, op)[0]);
    let (identity, args) = (AffineMap::identity(order.len()), ir.args(ir.body(marks)));
    let has_form = generic.maps
        == [identity.clone(), AffineMap::projection(order.len(), others.iter().copied()), identity]
        && ir.constant_of(none) == Some(&largest)
        && splat_of(ir, first)? == largest
        && is_position(ir, marks, position, along)
        && finds(ir, is_found, args[0], args[1]);
    let maxima = has_form.then(|| ir.produced_by(generic.inputs[1], &linalg::GENERIC))??;
    let lowest = linalg::outputs(ir, maxima)[0];
    let is_maximum = reduced_by(ir, maxima, "arith.maximumf")? == (generic.inputs[0], order.clone())
        && splat_of(ir, lowest)?.as_float()? == f64::NEG_INFINITY;
    is_maximum.then(|| Argmax {
        input: generic.inputs[0],
        order,
        firsts: [lowest, first],
        nans: Nans::Win,
        results: vec![1],
    })
}

/// Whether the condition is `element == maximum || is_nan(element)`. It may also ask that the maximum is a NaN.
fn finds(ir: &Ir, condition: Value, element: Value, maximum: Value) -> bool {
    let compares = |value: Value, word: &str, sides: [Value; 2]| {
        ir.produced_by(value, &arith::CMPF).is_some_and(|op| {
            FloatPredicate::of(ir, op).word() == word
                && ir.operands(op).iter().map(|&side| unwidened(ir, side)).eq(sides)
        })
    };
    let is_nan = |value: Value| match ir.produced_by(value, &arith::ANDI) {
        Some(both) => {
            compares(ir.operand(both, 0), "une", [element; 2]) && compares(ir.operand(both, 1), "une", [maximum; 2])
        }
        None => compares(value, "une", [element; 2]),
    };
    ir.produced_by(condition, &arith::ORI).is_some_and(|either| {
        compares(ir.operand(either, 0), "oeq", [element, maximum]) && is_nan(ir.operand(either, 1))
    })
}
