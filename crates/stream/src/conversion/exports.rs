//! Checks dispatches against their exports, and spells out what a hand-written executable may leave unsaid.

use crate::host;
use tilery_dialects::flow::{self, Interface, Output, grid};
use tilery_dialects::{function, iree_tensor_ext as ext};
use tilery_ir::{Attr, Builder, HashMap, HashSet, Ir, Mapping, Op, Result, SymbolTable, Traits, Type, Value};

pub(super) fn complete_all(ir: &mut Ir, module: Op) -> Result<()> {
    let (symbols, mut callers) = (SymbolTable::new(ir, module), HashMap::<Op, Vec<Op>>::default());
    for dispatch in ir.find_all(module, &flow::DISPATCH) {
        let entry = flow::entry_point(ir, dispatch);
        let missing = || ir.error(dispatch, format!("this dispatch runs {entry}, which is not defined"));
        let export = symbols.resolve(ir, entry).ok_or_else(missing)?;
        if ir.is(export, &flow::EXECUTABLE_EXPORT) {
            let kernel = kernel_of(ir, export)?;
            check_signature(ir, dispatch, kernel)?;
            callers.entry(export).or_default().push(tie_what_is_written(ir, dispatch, kernel));
        } else if ir.parent(export) == Some(module) {
            return Err(ir.error(dispatch, format!("{entry} is no export")).help("name one as @executable::@export"));
        }
    }
    for executable in host::members(ir, module) {
        if ir.is(executable, &flow::EXECUTABLE) {
            let exports = ir.find_all(executable, &flow::EXECUTABLE_EXPORT);
            for (export, kernel) in exports.iter().zip(separate_kernels(ir, &exports)?) {
                settle_count(ir, *export, kernel, callers.get(export).map_or(&[], Vec::as_slice))?;
            }
        }
    }
    Ok(())
}

fn kernel_of(ir: &Ir, export: Op) -> Result<Op> {
    let missing =
        || ir.error(export, "this export has no code").help("define its function in a builtin.module beside it");
    let kernel = flow::exported_function(ir, export).ok_or_else(missing)?;
    let signature = function::signature(ir, kernel);
    if !signature.results.is_empty() || signature.inputs.iter().any(Type::is_tensor) {
        let error = ir.error(kernel, "a kernel neither takes nor returns tensors as values");
        return Err(error.help("take each argument and untied result as an !iree_tensor_ext.dispatch.tensor"));
    }
    Ok(kernel)
}

fn check_signature(ir: &Ir, dispatch: Op, kernel: Op) -> Result<()> {
    let (passed, taken) = (Interface::of(ir, dispatch).kernel_arguments(ir), &function::signature(ir, kernel).inputs);
    let fail = |message: String| {
        Err(ir.error(dispatch, message).help("a kernel takes the dispatch's arguments, and then its untied results"))
    };
    let entry = flow::entry_point(ir, dispatch);
    if passed.len() != taken.len() {
        return fail(format!("{entry} takes {} values, but this dispatch has {} for it", taken.len(), passed.len()));
    }
    let bytes = |ty: &Type| ty.element_count()?.checked_mul(ty.element().storage_bytes()? as i64);
    for (position, ((outer, _), inner)) in passed.iter().zip(taken).enumerate() {
        let fits = match ext::tensor_of(inner) {
            Some(seen) => {
                outer.is_tensor() && bytes(seen).zip(bytes(outer)).is_none_or(|(needed, room)| needed <= room)
            }
            None => inner == outer,
        };
        if !fits {
            return fail(format!("{entry} takes {inner} as argument {position}, but this dispatch passes {outer}"));
        }
    }
    Ok(())
}

fn is_written(ir: &Ir, binding: Value) -> bool {
    ir.users(binding).into_iter().any(|user| {
        ir.is(user, &ext::DISPATCH_TENSOR_STORE)
            || (ir.is(user, &flow::DISPATCH_TIE_SHAPE) && is_written(ir, ir.result(user)))
    })
}

/// Gives each argument that the kernel writes exactly one tied result, which is what keeps its other readers safe.
fn tie_what_is_written(ir: &mut Ir, dispatch: Op, kernel: Op) -> Op {
    let mut interface = Interface::of(ir, dispatch);
    let (old, mut places) = (std::mem::take(&mut interface.results), Vec::new());
    for result in &old {
        let twin = interface.results.iter().position(|earlier| earlier.tie.is_some() && earlier.tie == result.tie);
        places.push(twin.unwrap_or(interface.results.len()));
        interface.results.extend(twin.is_none().then(|| result.clone()));
    }
    for (position, (argument, dims)) in interface.arguments.clone().into_iter().enumerate() {
        if ir.ty(argument).is_tensor()
            && !interface.is_tied(position)
            && is_written(ir, ir.args(ir.body(kernel))[position])
        {
            interface.results.push(Output { ty: ir.ty(argument).clone(), dims, tie: Some(position) });
        }
    }
    if interface.results == old {
        return dispatch;
    }
    let b = &mut Builder::before(ir, dispatch);
    let new = interface.rebuild(b, dispatch);
    // A tie of sizes gives each old result its own type back, and costs nothing.
    let retyped = |(result, place): (&Output, usize)| {
        let value = b.results(new)[place];
        b.op(&flow::TENSOR_TIE_SHAPE).operand(value).operands(&result.dims).value(result.ty.clone())
    };
    let results: Vec<Value> = old.iter().zip(places).map(retyped).collect();
    b.replace_op(dispatch, &results);
    new
}

/// Gives each export a function of its own, and drops the functions that nothing can reach.
fn separate_kernels(ir: &mut Ir, exports: &[Op]) -> Result<Vec<Op>> {
    let mut kernels: Vec<Op> = exports.iter().map(|&export| kernel_of(ir, export)).collect::<Result<_>>()?;
    let Some(module) = kernels.first().and_then(|&kernel| ir.parent(kernel)) else { return Ok(kernels) };
    let (mut symbols, mut taken) = (SymbolTable::new(ir, module), HashSet::default());
    for (&export, kernel) in exports.iter().zip(&mut kernels) {
        if !taken.insert(*kernel) {
            let stem = ir.symbol_name(export).unwrap_or_default().to_string();
            *kernel = Builder::before(ir, *kernel).clone_op(*kernel, &mut Mapping::default());
            let name = symbols.insert(ir, *kernel, &stem);
            ir.set_attr(export, "function_ref", Attr::symbol(&name));
        }
    }
    let mut others = ir.ops(ir.body(module));
    others.retain(|op| ir.has(*op, Traits::FUNCTION) && !kernels.contains(op));
    let calls = |op: Op| ir.has(op, Traits::CALL) || ir.attr(op, tilery_dialects::iree_codegen::UKERNEL_ATTR).is_some();
    let has_calls = || kernels.iter().flat_map(|&kernel| ir.descendants(kernel)).any(calls);
    if !others.is_empty() && !has_calls() {
        others.into_iter().for_each(|op| ir.erase(op));
    }
    Ok(kernels)
}

/// A kernel that ignores the grid gives the same on any, so codegen may choose one. But a count of zero must leave
/// tied results as they were, so there the program's count stays.
fn settle_count(ir: &mut Ir, export: Op, kernel: Op, callers: &[Op]) -> Result<()> {
    let has_count = ir.child_blocks(export).next().is_some();
    if grid::is_count_kept(ir, export) || !ir.find_all(export, &ext::WORKGROUP_COUNT_FROM_SLICE).is_empty() {
        return Ok(());
    }
    if grid::is_read_by(ir, kernel) {
        if has_count {
            return Ok(());
        }
        let length = |&caller: &Op| ir.port(caller, "workload").len();
        let workload = callers.first().map_or(0, length);
        if let Some(&odd) = callers.iter().find(|caller| length(caller) != workload) {
            let error = ir.error(odd, format!("another dispatch of this export has a workload of {workload} values"));
            return Err(error.help("give every dispatch of an export as many"));
        }
        return grid::count_as_given(ir, export, workload);
    }
    let has_ties = |&caller: &Op| Interface::of(ir, caller).results.iter().any(|result| result.tie.is_some());
    if !has_count || !callers.iter().any(has_ties) {
        callers.iter().for_each(|&caller| grid::pass_indices_as_workload(ir, caller));
        grid::count_in_codegen(ir, export, ir.body(kernel));
    }
    Ok(())
}
