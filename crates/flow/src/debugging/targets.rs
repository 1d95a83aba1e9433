//! Finds the dispatches that a user wants to trace or to stop at.

use super::{dispatches, is_entry, kernel_name, stop};
use crate::host;
use regex_lite::Regex;
use tilery_dialects::flow;
use tilery_ir::{Builder, Error, InsertPoint, Ir, Op, Result, Value};
use tilery_passes::{Options, Pass};

const BREAK: &str = "break-debug-target";
const TRACE: &str = "trace-debug-target";

pub static INJECT_DISPATCH_TRACING: Pass = Pass::new(
    "iree-flow-inject-dispatch-tracing",
    "Traces the tensors that every dispatch takes and gives",
    |ir, root, _| {
        trace(ir, &dispatches(ir, root));
        Ok(())
    },
)
.optional(false);

pub static INSERT_DEBUG_TARGET_AT_ORDINAL: Pass = Pass::new(
    "iree-flow-insert-debug-target-at-ordinal",
    "Traces the dispatch @function:number, or makes the function return that dispatch's results",
    |ir, module, options| insert(ir, module, options, by_ordinal),
)
.options(&[BREAK, TRACE])
.optional(false);

pub static INSERT_DEBUG_TARGET_AT_SYMBOL: Pass = Pass::new(
    "iree-flow-insert-debug-target-at-symbol",
    "Traces the dispatches whose names match a pattern, or makes each export return the results of its first",
    |ir, module, options| insert(ir, module, options, by_symbol),
)
.options(&[BREAK, TRACE])
.optional(false);

fn insert(ir: &mut Ir, module: Op, options: &Options, find: fn(&Ir, Op, &str) -> Result<Vec<Op>>) -> Result<()> {
    let (to_trace, to_break) = (options.get(TRACE, String::new())?, options.get(BREAK, String::new())?);
    if to_trace.is_empty() && to_break.is_empty() {
        return Err(Error::new("no dispatch is named").help(format!("give the pass the option {TRACE} or {BREAK}")));
    }
    let found = |target: &str| if target.is_empty() { Ok(Vec::new()) } else { find(ir, module, target) };
    let (traced, ends) = (found(&to_trace)?, found(&to_break)?);
    let first_in = |function| ends.iter().copied().find(|&end| ir.parent(end) == Some(function));
    let entries = host::functions(ir, module).into_iter().filter(|&function| is_entry(ir, function));
    let stops: Vec<Op> = entries.filter_map(first_in).collect();
    if let Some(&end) = ends.first().filter(|_| stops.is_empty()) {
        let error =
            ir.error(end, "this dispatch is not directly in an exported function, so nothing can return its results");
        return Err(error.help("trace it instead"));
    }
    trace(ir, &traced);
    stops.into_iter().try_for_each(|dispatch| stop::after(ir, module, dispatch))
}

fn trace(ir: &mut Ir, dispatches: &[Op]) {
    for &dispatch in dispatches {
        let (next, location) = (ir.next(dispatch).expect("it is no terminator"), ir.location(dispatch).clone());
        let sides = [("inputs", "arguments", "argument_dims", dispatch), ("outputs", "results", "result_dims", next)];
        for (side, values, dims, place) in sides {
            let tensors: Vec<Value> =
                ir.port(dispatch, values).iter().copied().filter(|&value| ir.ty(value).is_tensor()).collect();
            let (key, dims) = (format!("{} {side}", kernel_name(ir, dispatch)), ir.port(dispatch, dims).to_vec());
            let mut b = Builder::new(ir, InsertPoint::Before(place), location.clone());
            b.op(&flow::TENSOR_TRACE).attr("key", key).operands(&tensors).operands(&dims).build();
        }
    }
}

fn by_ordinal(ir: &Ir, module: Op, target: &str) -> Result<Vec<Op>> {
    let parts = target.strip_prefix('@').and_then(|rest| rest.rsplit_once(':'));
    let Some((name, Ok(number))) = parts.map(|(name, number)| (name, number.parse::<usize>())) else {
        return Err(Error::new(format!("'{target}' names no dispatch")).help("write @function:number, such as @main:0"));
    };
    let functions = host::functions(ir, module);
    let Some(&function) = functions.iter().find(|&&function| ir.symbol_name(function) == Some(name)) else {
        let entries = functions.iter().filter(|&&function| is_entry(ir, function));
        let names: Vec<&str> = entries.filter_map(|&function| ir.symbol_name(function)).collect();
        return Err(
            Error::new(format!("there is no function @{name}")).help(format!("the exports: {}", names.join(", ")))
        );
    };
    let all = dispatches(ir, function);
    all.get(number).map(|&dispatch| vec![dispatch]).ok_or_else(|| {
        Error::new(format!("@{name} has no dispatch {number}")).help(format!("it has {}, numbered from 0", all.len()))
    })
}

fn by_symbol(ir: &Ir, module: Op, target: &str) -> Result<Vec<Op>> {
    let pattern =
        Regex::new(target).map_err(|why| Error::new(format!("'{target}' is no regular expression: {why}")))?;
    let mut found = dispatches(ir, module);
    found.retain(|&dispatch| pattern.is_match(kernel_name(ir, dispatch)));
    if found.is_empty() {
        let error = Error::new(format!("no dispatch has a name that matches '{target}'"));
        return Err(error.help("--compile-to=flow and `tilery bench --profile` show the names"));
    }
    Ok(found)
}
