//! The memory plan and the counts of workgroups, read from the commands that will run.

use crate::report::{Node, Report};
use crate::sizes::{Formula, Reader};
use serde_json::{Value as Json, json};
use std::collections::{HashMap, HashSet, VecDeque};
use tilery_dialects::iree_tensor_ext::Access;
use tilery_dialects::stream::{self, BoundRange};
use tilery_dialects::util;
use tilery_flow::decisions::identity;
use tilery_ir::{Attr, Ir, Module, Op, SymbolTable, Traits, Value};

/// Bytes that hold one tensor, from the step that first uses them to the last.
struct Slice {
    range: BoundRange,
    steps: Vec<usize>,
}

pub fn add(report: &mut Report, module: &Module) {
    let (ir, symbols) = (&module.ir, SymbolTable::new(&module.ir, module.root));
    let mut waiting = HashMap::<(Option<usize>, String), VecDeque<usize>>::new();
    for (index, node) in report.nodes.iter().enumerate().filter(|(_, node)| node.kind == "dispatch") {
        waiting.entry((identity(&node.location), node.name.clone())).or_default().push_back(index);
    }
    // Collectives keep their order.
    let mut collectives = HashMap::<Option<usize>, VecDeque<usize>>::new();
    for (index, node) in report.nodes.iter().enumerate().filter(|(_, node)| node.kind == "transfer") {
        collectives.entry(identity(&node.location)).or_default().push_back(index);
    }
    let (mut sizes, mut order, mut readers) = (Reader::new(ir, &mut report.formulas), 0.., HashMap::new());
    let pools = pools(ir, module.root);
    for execute in ir.find_all(module.root, &stream::CMD_EXECUTE) {
        let owner = ir.ancestors(execute).find(|&op| ir.has(op, Traits::FUNCTION));
        let name = owner.and_then(|op| ir.symbol_name(op)).unwrap_or("(initializer)");
        let (commands, mut steps) = (ir.ops(ir.body(execute)), Vec::new());
        if name.starts_with("__") && commands.iter().all(|&op| !ir.is(op, &stream::CMD_DISPATCH)) {
            continue;
        }
        let function = report.functions.iter().position(|known| known == name).unwrap_or_else(|| {
            report.functions.push(name.into());
            report.functions.len() - 1
        });
        for &command in &commands {
            if ir.is(command, &stream::CMD_COLLECTIVE)
                && let Some(index) = collectives.get_mut(&identity(ir.location(command))).and_then(VecDeque::pop_front)
            {
                report.nodes[index].order = order.next();
                steps.push(index.into());
                continue;
            }
            let Some(export) = ir.attr(command, "entry_point").and_then(|entry| symbols.resolve(ir, entry)) else {
                steps.push(json!(ir.name(command)));
                continue;
            };
            let (location, kernel) = (ir.location(command), ir.symbol_name(export).unwrap_or_default().to_string());
            let known = waiting.get_mut(&(identity(location), kernel.clone())).and_then(VecDeque::pop_front);
            let index = known.unwrap_or_else(|| {
                let sources = location.parts().iter().filter_map(tilery_hal::short_label).collect();
                let (function, label) = (Some(function), tilery_hal::source_label(location));
                report.nodes.push(Node { function, kind: "dispatch", name: kernel, label, sources, ..Node::default() });
                report.nodes.len() - 1
            });
            report.nodes[index].order = order.next();
            report.nodes[index].workgroups = workgroups(&mut sizes, command, export);
            steps.push(index.into());
            for place in stream::bound_ranges(ir, command).iter().filter_map(|range| place_in_global(ir, range)) {
                readers.entry(place).or_insert_with(Vec::new).push(index);
            }
        }
        let first_node = steps.iter().find_map(Json::as_u64).map(|index| &report.nodes[index as usize]);
        let function = first_node.and_then(|node| node.function).unwrap_or(function);
        let blocks = blocks(&mut sizes, execute, &commands);
        report.plans.push(json!({"function": function, "steps": steps, "blocks": blocks}));
    }
    for (global, values) in pools {
        let mut offset = 0;
        for constant in values.iter().filter_map(Attr::as_dense) {
            let (bytes, readers) = (stream::pooled_size(constant), readers.get(&(global, offset as i64)));
            report.constants.push(json!({
                "name": constant.name(), "type": constant.ty().to_string(), "offset": offset, "bytes": bytes,
                "readers": readers,
            }));
            offset += bytes;
        }
    }
    if !ir.find_all(module.root, &stream::PARAMETER_LOAD).is_empty() {
        report.notes.push("Weights that come from parameter files are not counted among the constants.".into());
    }
}

/// Each global that holds a pool, with the constants in it.
fn pools(ir: &Ir, root: Op) -> Vec<(&str, &[Attr])> {
    let pool = |op: Op| {
        let store = ir.users(ir.result(op)).into_iter().find(|&user| ir.is(user, &util::GLOBAL_STORE))?;
        Some((util::global_name(ir, store), ir.attr(op, "values")?.as_array()?))
    };
    ir.find_all(root, &stream::RESOURCE_CONSTANT).into_iter().filter_map(pool).collect()
}

fn place_in_global<'a>(ir: &'a Ir, range: &BoundRange) -> Option<(&'a str, i64)> {
    Some((util::global_name(ir, ir.produced_by(range.resource, &util::GLOBAL_LOAD)?), ir.constant_int(range.offset)?))
}

fn workgroups(sizes: &mut Reader, dispatch: Op, export: Op) -> Option<Vec<Formula>> {
    let (ir, body) = (sizes.ir, sizes.ir.child_blocks(export).next()?);
    let mut inside = sizes.within(ir.args(body), ir.port(dispatch, "workload"));
    Some(ir.operands(ir.last_op(body)?).iter().map(|&count| inside.of(count)).collect())
}

fn ranges(ir: &Ir, command: Op) -> Vec<BoundRange> {
    let range = |access, resource: &str| {
        let (offset, length) = (ir.get(command, &format!("{resource}_offset")), ir.get(command, "length"));
        BoundRange { access, resource: ir.get(command, resource), offset, length }
    };
    match ir.name(command) {
        "stream.cmd.dispatch" => stream::bound_ranges(ir, command),
        "stream.cmd.fill" => vec![range(Access::WriteOnly, "target")],
        "stream.cmd.copy" => vec![range(Access::ReadOnly, "source"), range(Access::WriteOnly, "target")],
        "stream.cmd.collective" => {
            let source = BoundRange { length: ir.get(command, "source_length"), ..range(Access::ReadOnly, "source") };
            vec![source, range(Access::WriteOnly, "target")]
        }
        _ => Vec::new(),
    }
}

/// The allocations that the commands use, each with its slices.
fn blocks(sizes: &mut Reader, execute: Op, commands: &[Op]) -> Vec<Json> {
    let ir = sizes.ir;
    let (mut slices, mut latest) = (Vec::<Slice>::new(), HashMap::<[Value; 2], usize>::new());
    for (step, &command) in commands.iter().enumerate() {
        for range in ranges(ir, command) {
            let place = [range.resource, range.offset];
            match latest.get(&place).filter(|_| range.access != Access::WriteOnly) {
                Some(&slice) => slices[slice].steps.push(step),
                None => {
                    latest.insert(place, slices.len());
                    slices.push(Slice { range, steps: vec![step] });
                }
            }
        }
    }
    let mut seen = HashSet::new();
    let resources = slices.iter().map(|slice| slice.range.resource).filter(|&resource| seen.insert(resource));
    let block = |alloc: Op| {
        let resource = ir.result(alloc);
        let is_arena = ir.uses(resource).iter().all(|used| ir.is_within(used.op, execute));
        let own = slices.iter().filter(|slice| slice.range.resource == resource);
        let slice = |Slice { range, steps }: &Slice| json!({"offset": sizes.of(range.offset), "size": sizes.of(range.length), "steps": steps});
        let own = Json::from_iter(own.map(slice));
        json!({"arena": is_arena, "size": sizes.of(ir.operand(alloc, 0)), "slices": own})
    };
    resources.filter_map(|resource| ir.produced_by(resource, &stream::RESOURCE_ALLOC)).map(block).collect()
}
