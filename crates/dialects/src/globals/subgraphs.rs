//! Puts the ops of each subgraph in an order in which they can run, and refuses effects whose order is left open.

use super::{Effects, Touched};
use crate::{function, ml_program};
use tilery_ir::{Error, Graph, HashMap, HashSet, InsertPoint, Ir, Op, Result};

pub fn order_subgraphs(ir: &mut Ir, root: Op) -> Result<()> {
    let mut subgraphs = ir.find_all(root, &ml_program::SUBGRAPH);
    subgraphs.retain(|&subgraph| function::has_body(ir, subgraph));
    if subgraphs.is_empty() {
        return Ok(());
    }
    let (effects, mut errors) = (Effects::new(ir, root), Vec::new());
    for subgraph in subgraphs {
        let body = ir.body(subgraph);
        let graph = Graph::new(ir, body).map_err(|_| ir.error(subgraph, "this subgraph has a cycle"))?;
        errors.extend(check_effects(ir, &graph, &effects).err());
        graph.order.into_iter().for_each(|op| ir.move_op(op, InsertPoint::End(body)));
    }
    Error::all(errors)
}

/// The accesses to one global that a later one may have to wait for.
#[derive(Default)]
struct Accesses {
    last_write: Option<Op>,
    later_reads: Vec<Op>,
}

fn check_effects(ir: &Ir, graph: &Graph, effects: &Effects) -> Result<()> {
    let places: HashMap<Op, usize> = graph.order.iter().copied().zip(0..).collect();
    let mut accesses = HashMap::<Op, Accesses>::default();
    for &op in &graph.order {
        // What unknown code does need not be ordered, since it lies in another module and reaches no global here.
        let Touched { reads, writes, .. } = effects.of(ir, op);
        for &global in reads.union(&writes) {
            let (earlier, is_write) = (accesses.entry(global).or_default(), writes.contains(&global));
            let read = if is_write { std::mem::take(&mut earlier.later_reads) } else { Vec::new() };
            let mut conflicts = earlier.last_write.into_iter().chain(read);
            if let Some(other) = conflicts.find(|&other| !waits_for(graph, &places, op, other)) {
                return Err(unordered(ir, op, other, global));
            }
            match is_write {
                true => earlier.last_write = Some(op),
                false => earlier.later_reads.push(op),
            }
        }
    }
    Ok(())
}

fn waits_for(graph: &Graph, places: &HashMap<Op, usize>, later: Op, earlier: Op) -> bool {
    let (mut pending, mut seen) = (vec![later], HashSet::default());
    while let Some(op) = pending.pop() {
        if op == earlier {
            return true;
        }
        pending.extend(graph.needs(op).iter().filter(|&need| places[need] >= places[&earlier] && seen.insert(*need)));
    }
    false
}

fn unordered(ir: &Ir, op: Op, other: Op, global: Op) -> Error {
    let (name, other_name, global) = (ir.name(op), ir.name(other), ir.symbol_name(global).unwrap_or_default());
    let place = ir.location(other).label().map(|label| format!(" at {label}")).unwrap_or_default();
    let message = format!(
        "nothing orders this '{name}' and the '{other_name}'{place}, but one writes @{global} and the other uses it"
    );
    ir.error(op, message).help("the order of a subgraph's text means nothing: pass the token of one op to the other")
}
