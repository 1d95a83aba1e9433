//! `If`. Exporters guard on ranks and sizes with it, so its condition is often known and its branches often differ in rank.

use super::element::Element;
use super::emit::{Emitter, Item};
use super::graph::{Span, Walk};
use super::node::{Node, ensure};
use super::proto;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_ir::{Error, HashSet, Result, Value};

/// Whether the error is about what Tilery can compile, and not about a model that could not run anywhere.
pub fn is_refusal(error: &Error) -> bool {
    error.diagnostics.iter().any(|found| found.help.is_some() || found.message.contains("not supported"))
}

pub fn condition(e: &mut Emitter, item: &Item) -> Result<Value> {
    let condition = item.tensor()?;
    ensure!(condition.element == Element::Bool, "the condition is {}, not bool", condition.element);
    e.scalar(condition, "the condition")
}

impl<'a> Walk<'a> {
    /// Lowers the node, and returns how many of those that follow it were lowered with it.
    ///
    /// Where the branches' results cannot be merged, the following nodes are copied into both, until all that is still
    /// needed can be, or one side turns out to be impossible.
    pub fn branch(&mut self, e: &mut Emitter, node: &Node<'a>, rest: &Span<'a, '_>) -> Result<usize> {
        let condition = condition(e, &node.input(0)?.clone().into())?;
        if let Some(holds) = e.b.constant_int(condition) {
            return self.take(e, node, holds != 0).map(|()| 0);
        }
        let mut copied = 0;
        loop {
            let (inside, after) = rest.nodes.split_at(copied);
            let needed = names_read(after, rest.needed);
            let defined = [node.proto].into_iter().chain(inside).flat_map(|node| node.outputs.iter().copied());
            let kept: Vec<&str> = defined.filter(|name| !name.is_empty() && needed.contains(name)).collect();
            let arms = [true, false].map(|side| {
                e.arm(|e| {
                    self.scoped(|walk| {
                        walk.take(e, node, side)?;
                        walk.nodes(e, Span { nodes: inside, needed: &kept })?;
                        kept.iter().map(|name| walk.lookup(e, name)).collect()
                    })
                })
            });
            let error = match arms {
                [Ok(then), Ok(otherwise)] => match e.merge(condition, [then, otherwise]) {
                    Ok(items) => {
                        kept.into_iter().zip(items).for_each(|(name, item)| self.bind(name, item));
                        return Ok(copied);
                    }
                    Err(error) => error,
                },
                [Err(error), Err(_)] if copied == 0 || !is_refusal(&error) => return Err(error),
                [Err(error), Err(_)] => error,
                arms => {
                    let possible = arms[0].is_ok();
                    let error = arms.into_iter().filter_map(|arm| arm.map(|arm| e.discard(arm)).err()).last();
                    let error = error.expect("one arm failed");
                    if !is_refusal(&error) {
                        return self.take_only(e, node, condition, possible, &error).map(|()| 0);
                    } else if copied == 0 {
                        return Err(error);
                    }
                    error
                }
            };
            if after.is_empty() {
                return Err(error);
            }
            copied = (2 * copied + 1).min(rest.nodes.len());
        }
    }

    fn take(&mut self, e: &mut Emitter, node: &Node<'a>, side: bool) -> Result<()> {
        let items = self.graph(e, node.graph(if side { "then_branch" } else { "else_branch" })?, Vec::new())?;
        self.bind_outputs(node.proto, items)
    }

    /// The other side fails whenever it runs, so a call that would take it is stopped.
    fn take_only(&mut self, e: &mut Emitter, node: &Node<'a>, condition: Value, side: bool, why: &Error) -> Result<()> {
        let other = e.b.constant(!side);
        let is_taken = e.b.binary(&arith::XORI, condition, other);
        let name = if side { "else_branch" } else { "then_branch" };
        e.require(is_taken, &format!("its {name} is chosen, which cannot run: {why}"))?;
        self.take(e, node, side)
    }
}

/// `needed`, and all that the nodes or their graphs read.
fn names_read<'a>(nodes: &[proto::Node<'a>], needed: &[&'a str]) -> HashSet<&'a str> {
    let (mut names, mut pending): (HashSet<&str>, _) = (needed.iter().copied().collect(), vec![nodes]);
    while let Some(nodes) = pending.pop() {
        for node in nodes {
            names.extend(&node.inputs);
            for graph in node.subgraphs() {
                names.extend(graph.outputs.iter().map(|output| output.name));
                pending.push(&graph.nodes);
            }
        }
    }
    names
}
