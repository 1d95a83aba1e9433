//! All that the page shows.

use crate::sizes::{Formula, Formulas};
use serde_json::{Value as Json, json};
use std::collections::BTreeMap;
use tilery_ir::Location;

/// A dispatch, or another op of the host on tensors.
#[derive(Default)]
pub(crate) struct Node {
    /// `None` if the program's structure is not known.
    pub function: Option<usize>,
    pub kind: &'static str,
    /// For a dispatch, its kernel.
    pub name: String,
    pub location: Location,
    /// What the runtime calls its source.
    pub label: String,
    pub sources: Vec<String>,
    pub operands: Vec<Json>,
    pub results: Vec<Json>,
    /// Why its results go to memory.
    pub boundary: Json,
    pub workgroups: Option<Vec<Formula>>,
    /// Its place among the commands, in which a block's dispatches run.
    pub order: Option<usize>,
    pub time: Json,
}

#[derive(Default)]
pub struct Report {
    pub(crate) title: String,
    /// What the page cannot show, and why.
    pub(crate) notes: Vec<String>,
    pub(crate) functions: Vec<String>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) edges: Vec<Json>,
    /// Configurations, by the names of kernels.
    pub(crate) kernels: BTreeMap<String, Json>,
    /// The memory of each list of commands.
    pub(crate) plans: Vec<Json>,
    pub(crate) constants: Vec<Json>,
    pub(crate) formulas: Formulas,
    pub(crate) measurement: Json,
}

impl Report {
    /// Of a compiled module, which has only names for its kernels.
    pub fn of_module<'a>(title: &str, kernels: impl IntoIterator<Item = &'a str>) -> Self {
        let note = "This is a compiled module, which keeps no dataflow, shapes, configurations, memory plan or reasons \
                    for boundaries. Give the model instead to see those.";
        let node = |name: &str| Node { kind: "dispatch", name: name.into(), ..Node::default() };
        let nodes = kernels.into_iter().map(node).collect();
        Self { title: title.into(), notes: vec![note.into()], nodes, ..Self::default() }
    }

    pub(crate) fn to_json(&self) -> Json {
        let node = |node: &Node| {
            let Node { function, kind, name, sources, operands, results, boundary, workgroups, order, time, .. } = node;
            json!({
                "function": function, "kind": kind, "name": name, "sources": sources, "operands": operands,
                "results": results, "boundary": boundary, "workgroups": workgroups, "order": order, "time": time,
            })
        };
        json!({
            "title": self.title, "notes": self.notes, "functions": self.functions,
            "nodes": Json::from_iter(self.nodes.iter().map(node)), "edges": self.edges, "kernels": self.kernels,
            "plans": self.plans, "constants": self.constants, "formulas": self.formulas.all,
            "measurement": self.measurement,
        })
    }
}
