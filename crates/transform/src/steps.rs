//! What each op of a script does.

use crate::interpreter::{Failure, Handle, Interpreter, Outcome};
use crate::matchers::{self, attention, graph, kernel, product, structured};
use crate::{navigation, passes, tiling};
use std::io::Write;
use tilery_codegen::scripted::Stage;
use tilery_dialects::transform::matchers as ops;
use tilery_dialects::{flow, iree_codegen, linalg, linalg_ext, scf, transform};
use tilery_ir::print::{PrintOptions, op_to_string};
use tilery_ir::{Attr, Ir, Op, OpDef, Result, Traits};

/// Gets the script's op and the handles of its operands.
type Step = fn(&mut Interpreter, Op, Vec<Handle>) -> Outcome;

static STEPS: &[(&OpDef, Step)] = &[
    (&transform::INCLUDE, include),
    (&transform::MATCH, find),
    (&transform::FORALL_TO_FLOW, |run, op, handles| {
        replace_each(run, op, &handles[0].ops, &scf::parallel::FORALL, tilery_flow::forall_to_workgroups)
    }),
    (&transform::REGION_TO_WORKGROUPS, |run, op, handles| {
        replace_each(run, op, &handles[0].ops, &flow::DISPATCH_REGION, tilery_flow::region_to_workgroups)
    }),
    (&transform::passes::APPLY_REGISTERED_PASS, passes::apply_registered_pass),
    (&transform::passes::APPLY_CSE, |run, _, handles| passes::clean(run, &handles[0], tilery_passes::cse)),
    (&transform::passes::APPLY_DCE, |run, _, handles| passes::clean(run, &handles[0], tilery_passes::remove_dead_ops)),
    (&transform::passes::APPLY_PATTERNS, passes::apply_patterns),
    (&transform::passes::APPLY_LICM, |run, _, handles| passes::clean(run, &handles[0], passes::hoist_around)),
    (&transform::passes::IREE_APPLY_LICM, |run, _, handles| {
        passes::clean(run, &handles[0], tilery_passes::hoist_loop_invariants)
    }),
    (&transform::tiling::TILE_USING_FORALL, tiling::tile_using_forall),
    (&transform::tiling::TILE_USING_FOR, tiling::tile_using_for),
    (&transform::tiling::FUSE_INTO_CONTAINING_OP, tiling::fuse),
    (&transform::tiling::VECTORIZE, tiling::vectorize),
    (&transform::tiling::VECTORIZE_CHILDREN, tiling::vectorize_children),
    (&transform::tiling::BUFFERIZE, |run, op, handles| tiling::lower(run, op, handles, Stage::Buffers)),
    (&transform::tiling::FORALL_TO_WORKGROUP, |run, op, handles| tiling::lower(run, op, handles, Stage::Workgroups)),
    (&transform::tiling::POPULATE_WORKGROUP_COUNT, tiling::populate_workgroup_count),
    (&transform::tiling::ELIMINATE_EMPTY_TENSORS, |run, _, handles| {
        passes::clean(run, &handles[0], tiling::remove_empty_tensors)
    }),
    (&transform::SPLIT_HANDLE, navigation::split),
    (&transform::MERGE_HANDLES, navigation::merge),
    (&transform::CAST, |_, _, handles| Ok(handles)),
    (&ops::FOREACH_MATCH, foreach_match),
    (&ops::CONSTANT, |run, op, _| Ok(vec![Handle::of_params(run.script.attr(op, "value").cloned())])),
    (&ops::ANNOTATE, annotate),
    (&ops::PRINT, print),
    (&ops::GET_OPERAND, |run, op, handles| navigation::values_at(run, op, &handles[0], Ir::operands)),
    (&ops::GET_RESULT, |run, op, handles| navigation::values_at(run, op, &handles[0], Ir::results)),
    (&ops::GET_DEFINING_OP, navigation::defining_ops),
    (&ops::GET_PRODUCER, navigation::producers),
    (&ops::GET_PARENT_OP, navigation::parents),
    (&ops::OPERATION_NAME, matchers::operation_name),
    (&ops::COMPARE, matchers::compare),
    (&ops::HAS_NO_LOWERING_CONFIG, matchers::has_no_lowering_config),
    (&ops::CAST_COMPATIBLE_TYPE, matchers::cast_compatible_type),
    (&ops::DIM_BOUNDS, matchers::dim_bounds),
    (&ops::DIM_IS_MULTIPLE_OF, matchers::dim_is_multiple_of),
    (&ops::DIMS_EQUAL, matchers::dims_equal),
    (&ops::CONTRACTION, product::contraction),
    (&ops::CONVOLUTION, product::convolution),
    (&ops::ATTENTION, attention::attention),
    (&ops::ONLINE_ATTENTION, attention::attention),
    (&ops::REGIONS, graph::regions),
    (&transform::structured::STRUCTURED, structured::structured),
    (&transform::structured::RANK, |run, op, handles| structured::count(run, op, &handles, linalg::Generic::loops)),
    (&transform::structured::NUM_INPUTS, |run, op, handles| structured::count(run, op, &handles, |it| it.inputs.len())),
    (&transform::structured::NUM_INITS, |run, op, handles| structured::count(run, op, &handles, |it| it.outputs.len())),
    (&transform::structured::ELEMENTAL_BITWIDTH, structured::elemental_bitwidth),
    (&transform::structured::CLASSIFY_CONTRACTION_DIMS, structured::classify_contraction_dims),
    (&transform::structured::DIM, structured::dim),
    (&transform::structured::INPUT, structured::operands),
    (&transform::structured::INIT, structured::operands),
    (&transform::structured::BODY, structured::body),
    (&ops::DAG, graph::from_root),
    (&ops::KERNEL, kernel::kernel),
    (&ops::TARGET, kernel::target),
];

pub(crate) fn of(def: &OpDef) -> Option<Step> {
    STEPS.iter().find(|(known, _)| *known == def).map(|&(_, step)| step)
}

fn sequence(script: &Ir, op: Op, name: &Attr) -> Result<Op> {
    ops::sequence(script, op, name).ok_or_else(|| script.error(op, format!("{name} is no transform.named_sequence")))
}

fn include(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let script = run.script;
    let sequence = sequence(script, op, script.attr(op, "target").expect("it is required"))?;
    run.run(sequence, handles, script.int_attr(op, "failure_propagation_mode") == Some(transform::SUPPRESS))
}

/// Lists inner ops before those around them, as MLIR does.
fn visit(ir: &Ir, op: Op, found: &mut Vec<Op>) {
    ir.child_blocks(op).flat_map(|block| ir.iter_ops(block)).for_each(|inner| visit(ir, inner, found));
    found.push(op);
}

fn foreach_match(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (script, mut targets) = (run.script, Vec::new());
    let entry = |(matcher, action)| Ok((sequence(script, op, matcher)?, sequence(script, op, action)?));
    let entries: Vec<(Op, Op)> = ops::entries(script, op).map(entry).collect::<Result<_>>()?;
    for &root in &handles[0].ops {
        visit(run.payload, root, &mut targets);
        if script.attr(op, "restrict_root").is_none() {
            targets.pop();
        }
    }
    let mut results = vec![Handle::default(); script.results(op).len()];
    for target in targets {
        for &(matcher, action) in &entries {
            if !run.payload.is_live(target) {
                break;
            }
            let arguments = [Handle::of_ops([target])].into_iter().chain(handles[1..].iter().cloned());
            let found = match run.run(matcher, arguments.collect(), false) {
                Err(Failure::Mismatch(_)) => continue,
                outcome => outcome?,
            };
            run.matched.insert(matcher);
            results[1..].iter_mut().zip(run.run(action, found, false)?).for_each(|(all, more)| all.append(more));
            break;
        }
    }
    results[0] = handles[0].clone();
    Ok(results)
}

fn annotate(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (name, targets) = (run.script.str_attr(op, "name").unwrap_or_default(), &handles[0].ops);
    let values = handles.get(1).map_or(&[Attr::Unit][..], |handle| &handle.params);
    if values.len() != 1 && values.len() != targets.len() {
        return Err(run.mismatch(op, &format!("has {} attributes for {} ops", values.len(), targets.len())));
    }
    for (&target, value) in targets.iter().zip(values.iter().cycle()) {
        run.payload.set_attr(target, name.to_string(), value.clone());
    }
    Ok(Vec::new())
}

fn print(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let mut text = format!("[[[ {} ]]]\n", run.script.str_attr(op, "name").unwrap_or("transform.print"));
    for &target in handles.iter().flat_map(|handle| &handle.ops) {
        let whole =
            op_to_string(run.payload, target, PrintOptions { elide_large_constants: true, ..Default::default() });
        let lines = if run.script.attr(op, "skip_regions").is_some() { 1 } else { usize::MAX };
        text.extend(whole.lines().take(lines).flat_map(|line| [line, "\n"]));
    }
    tilery_passes::outside::has_output();
    _ = std::io::stderr().write_all(text.as_bytes());
    Ok(Vec::new())
}

fn find(run: &mut Interpreter, op: Op, handles: Vec<Handle>) -> Outcome {
    let (script, payload, mut found) = (run.script, &*run.payload, Vec::new());
    let [root] = handles[0].ops[..] else {
        let message = format!("this op searches exactly one op, but its handle holds {}", handles[0].ops.len());
        return Err(script.error(op, message).into());
    };
    let names = script.attr(op, "ops").and_then(Attr::as_array);
    let attrs = script.attr(op, "op_attrs").and_then(Attr::as_dict);
    let ty = script.attr(op, "filter_result_type").and_then(Attr::as_type);
    // A tile computes the tensors of its kernel, though their ops stand before its loops.
    let is_tiled = payload.is(root, &iree_codegen::TILE) || !payload.find_all(root, &iree_codegen::TILE).is_empty();
    if is_tiled
        && !payload.has(root, Traits::ISOLATED)
        && let Some(kernel) = payload.ancestors(root).find(|&op| payload.has(op, Traits::FUNCTION))
    {
        let gives_tensor = |&op: &Op| payload.results(op).iter().any(|&result| payload.ty(result).is_tensor());
        found.extend(payload.iter_ops(payload.body(kernel)).filter(gives_tensor));
    }
    visit(payload, root, &mut found);
    // Ops have lost their names there.
    let is_in_kernel =
        payload.ancestors(root).chain([root]).any(|outer| payload.name(outer) == "hal.executable.variant");
    let is_named = |target: Op, name: &str| {
        name == payload.name(target) || (is_in_kernel && product::does_the_work_of(payload, target, name))
    };
    let implements = |target: Op, interface: &str| match interface {
        "LoopLikeInterface" => payload.has(target, Traits::LOOP),
        "TilingInterface" if linalg_ext::is_structured(payload, target) => true,
        _ => crate::loops_of(payload, target).is_some(),
    };
    found.retain(|&target| {
        names.is_none_or(|names| names.iter().filter_map(Attr::as_str).any(|name| is_named(target, name)))
            && script.str_attr(op, "interface").is_none_or(|interface| implements(target, interface))
            && attrs.is_none_or(|attrs| attrs.iter().all(|(name, value)| payload.attr(target, name) == Some(value)))
            && ty.is_none_or(|ty| matches!(payload.results(target), [only] if payload.ty(*only) == ty))
    });
    Ok(vec![Handle::of_ops(found)])
}

fn replace_each(
    run: &mut Interpreter,
    op: Op,
    targets: &[Op],
    wanted: &OpDef,
    replace: fn(&mut Ir, Op) -> Result<Op>,
) -> Outcome {
    let (script, payload) = (run.script, &mut *run.payload);
    let mismatch = |why: String| Err(Failure::Mismatch(script.error(op, format!("'{}' {why}", script.name(op)))));
    if let Some(&other) = targets.iter().find(|&&target| !payload.is(target, wanted)) {
        return mismatch(format!("applies to '{}', but its handle holds a '{}'", wanted.name, payload.name(other)));
    } else if targets.iter().any(|&target| payload.ancestors(target).any(|outer| targets.contains(&outer))) {
        return mismatch("cannot make a dispatch inside a dispatch, but its handle holds nested ops".into());
    }
    let replacements: Vec<Op> = targets.iter().map(|&target| replace(payload, target)).collect::<Result<_>>()?;
    Ok(vec![Handle::of_ops(replacements)])
}
