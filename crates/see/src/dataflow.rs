//! The graph after the phase `flow`, with shapes and the reasons for its boundaries.

use crate::report::{Node, Report};
use crate::sizes::Reader;
use serde_json::{Value as Json, json};
use std::collections::HashMap;
use tilery_dialects::flow;
use tilery_flow::decisions::{Decision, identity};
use tilery_flow::graph::{self, Graph, Kind};
use tilery_ir::{Ir, Location, Module, Op, Value};

/// The pass after which each dispatch was first seen, by the identity of its location. `None` is the program itself.
#[derive(Default)]
pub struct Origins(HashMap<usize, (Location, Option<&'static str>)>);

impl Origins {
    pub fn note(&mut self, ir: &Ir, root: Op, pass: Option<&'static str>) {
        for location in graph::dispatches(ir, root).into_iter().map(|op| ir.location(op)) {
            if let Some(key) = identity(location) {
                self.0.entry(key).or_insert_with(|| (location.clone(), pass));
            }
        }
    }
}

pub fn add(report: &mut Report, module: &Module, decisions: &[Decision], origins: &Origins) {
    let ir = &module.ir;
    let (mut sizes, mut dispatches) = (Reader::new(ir, &mut report.formulas), Vec::new());
    for graph in Graph::all(ir, module.root).into_iter().filter(|graph| !graph.is_hidden(ir)) {
        if graph.is_initializer(ir) && graph.nodes.iter().all(|node| node.kind != Kind::Dispatch) {
            continue;
        }
        let (first, function) = (report.nodes.len(), Some(report.functions.len()));
        report.functions.push(graph.name(ir).into());
        let mut sources = HashMap::new();
        for edge in &graph.edges {
            sources.insert((edge.to, edge.value), first + edge.from);
            report.edges.push(json!([first + edge.from, first + edge.to, edge.value.is_none()]));
        }
        for (index, node) in graph.nodes.iter().enumerate() {
            let location = node.op.map(|op| ir.location(op).clone()).unwrap_or_default();
            let mut shapes = |values: &[Value], ports: &[&str]| -> Vec<(Value, Json)> {
                let dims = node.op.map_or(&[][..], |op| first_port(ir, op, ports));
                let all = values.iter().zip(flow::dims_of(ir, values, dims));
                let tensors = all.filter(|&(&value, _)| ir.ty(value).is_tensor());
                tensors.map(|(&value, dims)| (value, sizes.shape(value, dims))).collect()
            };
            let operands = shapes(node.op.map_or(&[], |op| ir.operands(op)), &["argument_dims", "source_dims"]);
            let operand = |(value, shape)| json!({"shape": shape, "from": sources.get(&(index, Some(value)))});
            let results = shapes(&node.results, &["result_dims"]).into_iter().map(|(_, shape)| shape).collect();
            dispatches.extend(node.op.filter(|_| node.kind == Kind::Dispatch).map(|op| (first + index, op)));
            // A profile has a collective as a transfer of this name.
            let (kind, name) = match node.op.and_then(|op| flow::collective_operation(ir, op)) {
                Some(operation) => ("transfer", operation.kind.word().into()),
                None => (kind_name(node.kind), node.title.clone()),
            };
            report.nodes.push(Node {
                function,
                kind,
                name,
                label: tilery_hal::source_label(&location),
                sources: location.parts().iter().filter_map(tilery_hal::short_label).collect(),
                operands: operands.into_iter().map(operand).collect(),
                results,
                location,
                ..Node::default()
            });
        }
    }
    add_boundaries(&mut report.nodes, ir, &dispatches, decisions, origins);
}

fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Input => "input",
        Kind::Output => "output",
        Kind::Dispatch => "dispatch",
        Kind::Constant => "constant",
        Kind::State => "state",
        Kind::Host => "host",
        Kind::Control => "control",
    }
}

/// The operands in the first of these ports that the op has.
fn first_port<'a>(ir: &'a Ir, op: Op, names: &[&str]) -> &'a [Value] {
    let has = |name: &&&str| ir.def(op).operands.iter().any(|port| port.name == **name);
    names.iter().find(has).map_or(&[], |name| ir.port(op, name))
}

fn add_boundaries(nodes: &mut [Node], ir: &Ir, dispatches: &[(usize, Op)], decisions: &[Decision], origins: &Origins) {
    let mut heirs = HashMap::<usize, Vec<(usize, Op)>>::new();
    for &(node, op) in dispatches {
        let key = identity(ir.location(op));
        key.into_iter().for_each(|key| heirs.entry(key).or_default().push((node, op)));
        let reason = match key.and_then(|key| origins.0.get(&key)) {
            Some((_, None)) => "The program states it as a dispatch, so the fusion rules were not asked.".into(),
            Some((_, Some(pass))) => format!("The pass {pass} made it, and the fusion rules were not asked."),
            None => "No reason was recorded, since it has no source location.".into(),
        };
        nodes[node].boundary = json!({"rule": "Not decided by fusion", "reason": reason});
    }
    let mut decided = HashMap::new();
    for decision in decisions {
        let Some((key, heirs)) = identity(&decision.dispatch).and_then(|key| heirs.get_key_value(&key)) else {
            continue;
        };
        // A later pass may have made several of it. The decision is about the one that has its result.
        let has_result = |op: Op| ir.results(op).first().is_some_and(|&result| *ir.ty(result) == decision.result);
        for &(node, _) in heirs {
            let reason = "A pass after fusion divided or copied a dispatch, and this is one of the parts.";
            nodes[node].boundary = json!({"rule": "Not decided by fusion", "reason": reason});
        }
        if let [&(node, _)] =
            heirs.iter().filter(|&&(_, op)| heirs.len() == 1 || has_result(op)).collect::<Vec<_>>()[..]
        {
            decided.insert(*key, (node, decision));
        }
    }
    for &(node, Decision { rule, reason, advice, reader, .. }) in decided.values() {
        let reader = reader.as_ref().and_then(identity).and_then(|key| decided.get(&key)).map(|&(node, _)| node);
        nodes[node].boundary = json!({"rule": rule, "reason": reason, "advice": advice, "reader": reader});
    }
}
