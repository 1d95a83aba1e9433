//! Puts the ops of a dispatch in its place, as ops on whole tensors.

use crate::mlir::checked;
use tilery_dialects::flow::{self, tied_operand};
use tilery_dialects::hints;
use tilery_dialects::iree_tensor_ext::{self as ext, tensor_of};
use tilery_dialects::tensor::{self, SliceOperands};
use tilery_ir::{Block, Builder, HashMap, InsertPoint, Ir, Mapping, Op, Region, SymbolTable, Value};
use tilery_passes::Pass;

pub static INLINE_DISPATCHES: Pass = Pass::new(
    "tilery-inline-dispatches",
    "Replaces each dispatch that leaves its grid to the compiler by the ops that it runs",
    |ir, root, _| {
        for hint in ir.find_all(root, &hints::ASSUME_INT) {
            let operands = ir.operands(hint).to_vec();
            ir.replace_op(hint, &operands);
        }
        let symbols = SymbolTable::new(ir, root);
        for op in ir.descendants(root).into_iter().rev() {
            if let Some((body, _)) = code_of(ir, &symbols, op).filter(|&(body, count)| can_inline(ir, op, body, count))
            {
                inline(&mut Builder::before(ir, op), op, body);
            }
        }
        Ok(())
    },
);

/// The body of a dispatch, and the region that counts its workgroups.
fn code_of(ir: &Ir, symbols: &SymbolTable, op: Op) -> Option<(Region, Region)> {
    if ir.is(op, &flow::DISPATCH_WORKGROUPS) {
        return Some((ir.regions(op)[0], ir.regions(op)[1]));
    }
    let export = ir.is(op, &flow::DISPATCH).then(|| symbols.resolve(ir, flow::entry_point(ir, op)))??;
    let function = ir.is(export, &flow::EXECUTABLE_EXPORT).then(|| flow::exported_function(ir, export))??;
    Some((ir.regions(function)[0], ir.regions(export)[0]))
}

fn untied_results(ir: &Ir, dispatch: Op) -> Vec<Value> {
    let results = ir.results(dispatch).iter().copied();
    results.filter(|&result| tied_operand(ir, dispatch, ir.position(result)).is_none()).collect()
}

fn all_ops(ir: &Ir, block: Block) -> Vec<Op> {
    ir.iter_ops(block).flat_map(|op| std::iter::once(op).chain(ir.descendants(op))).collect()
}

/// Whether to run the body once, on values, does what the dispatch does.
fn can_inline(ir: &Ir, dispatch: Op, body: Region, count: Region) -> bool {
    let &[block] = ir.blocks(body) else { return false };
    let is_open_or_one = |&count: &Value| {
        ir.constant_int(count) == Some(1)
            || ir.producer(count).is_some_and(|op| ir.def(op).dialect() == "iree_tensor_ext")
    };
    let runs_once = ir.blocks(count).iter().all(|&block| ir.operands(ir.terminator(block)).iter().all(is_open_or_one));
    let inside: Vec<_> =
        ir.args(block).iter().map(|&arg| tensor_of(ir.ty(arg)).unwrap_or(ir.ty(arg)).clone()).collect();
    let outside = ir.types(&[ir.port(dispatch, "arguments"), &untied_results(ir, dispatch)].concat());
    let keeps_ties = ir.results(dispatch).iter().enumerate().all(|(number, &result)| {
        tied_operand(ir, dispatch, number).is_none_or(|tied| outside.get(tied) == Some(ir.ty(result)))
    });
    let is_plain = |op: Op| {
        let binds = ir.operands(op).iter().chain(ir.results(op)).any(|&value| tensor_of(ir.ty(value)).is_some());
        let is_access = ir.is(op, &ext::DISPATCH_TENSOR_LOAD)
            || ir.is(op, &flow::DISPATCH_TIE_SHAPE)
            || (ir.is(op, &ext::DISPATCH_TENSOR_STORE) && ir.block_of(op) == Some(block));
        (is_access || !binds)
            && !ir.name(op).starts_with("flow.dispatch.workgroup.")
            && ir.symbol_references(op).is_empty()
    };
    runs_once && inside == outside && keeps_ties && all_ops(ir, block).into_iter().all(is_plain)
}

fn inline(b: &mut Builder, dispatch: Op, body: Region) {
    let (arguments, untied) = (b.port(dispatch, "arguments").to_vec(), untied_results(b, dispatch));
    let mut outside = arguments.clone();
    outside.extend(untied.iter().map(|&result| tensor::empty_like(b, result)));
    let copy = b.clone_region(body, &mut Mapping::default());
    let block = b.blocks(copy)[0];
    let args = b.args(block).to_vec();
    // What each binding holds so far.
    let mut held: HashMap<Value, Value> = args.iter().copied().zip(outside.iter().copied()).collect();
    for op in all_ops(b, block) {
        let b = &mut b.at(InsertPoint::Before(op));
        if let Some((binding, dims)) = ext::accessed(b, op).map(|(binding, dims)| (binding, dims.to_vec())) {
            checked::stated_dims(b, held[&binding], &dims, "the kernel states other sizes than its tensor has");
        }
        if b.is(op, &flow::DISPATCH_TIE_SHAPE) || b.is(op, &ext::WORKLOAD_ORDINAL) {
            let operand = b.operand(op, 0);
            b.replace_op(op, &[operand]);
        } else if b.is(op, &ext::DISPATCH_TENSOR_LOAD) {
            let loaded = load(b, op, held[&b.get(op, "source")]);
            b.replace_op(op, &[loaded]);
        } else if b.is(op, &ext::DISPATCH_TENSOR_STORE) {
            let binding = b.get(op, "target");
            held.insert(binding, store(b, op, held[&binding]));
            b.erase(op);
        }
    }
    let mut next_untied = arguments.len()..;
    let places =
        (0..b.results(dispatch).len()).filter_map(|n| tied_operand(b, dispatch, n).or_else(|| next_untied.next()));
    let (results, point): (Vec<Value>, _) = (places.map(|place| held[&args[place]]).collect(), b.point);
    b.inline_block(block, point, &outside);
    b.replace_op(dispatch, &results);
}

/// Whether a load or store covers a binding, whose dynamic sizes are in the port `dims`.
fn is_whole(ir: &Ir, access: Op, dims: &str, whole: Value, part: Value) -> bool {
    let all = |name, wanted| ir.array_attr(access, name).iter().all(|&entry| entry == wanted);
    ir.ty(whole) == ir.ty(part)
        && all("static_offsets", 0)
        && all("static_strides", 1)
        && ir.port(access, "sizes") == ir.port(access, dims)
}

fn load(b: &mut Builder, op: Op, source: Value) -> Value {
    if is_whole(b, op, "source_dims", source, b.result(op)) {
        return source;
    }
    let (ty, window) = (b.ty(b.result(op)).clone(), SliceOperands::of(b, op));
    window.add_to(b.op(&tensor::EXTRACT_SLICE).operand(source)).value(ty)
}

fn store(b: &mut Builder, op: Op, dest: Value) -> Value {
    let value = b.get(op, "value");
    if is_whole(b, op, "target_dims", dest, value) {
        return value;
    }
    let (ty, window) = (b.ty(dest).clone(), SliceOperands::of(b, op));
    window.add_to(b.op(&tensor::INSERT_SLICE).operand(value).operand(dest)).value(ty)
}
