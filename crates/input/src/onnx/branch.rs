//! `If`. Exporters guard on ranks and sizes with it, so its condition is often known, and its branches' ranks differ.

use super::element::Element;
use super::emit::{Emitter, Item};
use super::graph::{Progress, Span, Walk};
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

/// The outputs of a graph for when the condition holds and for when it does not, where they differ in rank.
pub struct Split {
    pub condition: Value,
    pub sides: [Vec<Item>; 2],
}

/// Gives a node's outputs for one value of its condition.
type Side<'s, 'a> = &'s dyn Fn(&mut Walk<'a>, &mut Emitter, bool) -> Result<Vec<Item>>;

impl<'a> Walk<'a> {
    pub fn branch(&mut self, e: &mut Emitter, node: &Node<'a>, rest: &Span<'a, '_>) -> Result<Progress> {
        let condition = condition(e, &node.input(0)?.clone().into())?;
        let graph = |holds: bool| node.graph(if holds { "then_branch" } else { "else_branch" });
        match e.b.constant_int(condition) {
            Some(holds) => self.inline(e, node.proto, graph(holds != 0)?, Vec::new(), rest),
            None => {
                self.fork(e, node.proto, condition, rest, &|walk, e, holds| walk.graph(e, graph(holds)?, Vec::new()))
            }
        }
    }

    /// Where the sides' results cannot be merged, the following nodes are copied into both, until all that is still
    /// needed can be, or one side turns out to be impossible.
    pub fn fork(
        &mut self,
        e: &mut Emitter,
        node: &'a proto::Node<'a>,
        condition: Value,
        rest: &Span<'a, '_>,
        side: Side<'_, 'a>,
    ) -> Result<Progress> {
        let arm = |walk: &mut Self, e: &mut Emitter, holds: bool, nodes, needed: &[&'a str]| -> Result<Vec<Item>> {
            walk.scoped(|walk| {
                side(walk, e, holds).and_then(|items| walk.bind_outputs(node, items))?;
                walk.nodes(e, Span { nodes, needed, is_inlined: false })?;
                needed.iter().map(|name| walk.lookup(e, name)).collect()
            })
        };
        let still_needed = |copied: usize| -> Vec<&'a str> {
            let (inside, after) = rest.nodes.split_at(copied);
            let needed = names_read(after, rest.needed);
            let defined = [node].into_iter().chain(inside).flat_map(|node| node.outputs.iter().copied());
            defined.filter(|name| !name.is_empty() && needed.contains(name)).collect()
        };
        let mut copied = 0;
        let error = loop {
            let ((inside, after), kept) = (rest.nodes.split_at(copied), still_needed(copied));
            let error = match [true, false].map(|holds| e.arm(|e| arm(self, e, holds, inside, &kept))) {
                [Ok(then), Ok(otherwise)] => match e.merge(condition, [then, otherwise]) {
                    Ok(items) => {
                        kept.into_iter().zip(items).for_each(|(name, item)| self.bind(name, item));
                        return Ok(Progress::Took(copied));
                    }
                    Err(error) => error,
                },
                [Err(error), Err(_)] if copied == 0 || !is_refusal(&error) => return Err(error),
                [Err(error), Err(_)] => error,
                arms => {
                    let holds = arms[0].is_ok();
                    let error = arms.into_iter().filter_map(|arm| arm.map(|arm| e.discard(arm)).err()).last();
                    let error = error.expect("one arm failed");
                    if !is_refusal(&error) {
                        // The other side fails whenever it runs, so a call that would take it is stopped.
                        let other = e.b.constant(!holds);
                        let is_possible = e.b.binary(&arith::XORI, condition, other);
                        e.require(is_possible, &format!("it chooses a branch that cannot run: {error}"))?;
                        return side(self, e, holds).and_then(|items| self.bind_outputs(node, items));
                    } else if copied == 0 {
                        return Err(error);
                    }
                    error
                }
            };
            if after.is_empty() {
                break error;
            }
            copied = (2 * copied + 1).min(rest.nodes.len());
        };
        if rest.is_inlined {
            return split(e, condition, |e, holds| arm(self, e, holds, rest.nodes, rest.needed)).map(Progress::Split);
        }
        let kept = still_needed(0);
        let [then, otherwise] = [true, false].map(|holds| e.arm(|e| arm(self, e, holds, &[], &kept)));
        let items = e.merge_placeholders(condition, [then?, otherwise?]).map_err(|_| error)?;
        kept.into_iter().zip(items).for_each(|(name, item)| self.bind(name, item));
        Ok(Progress::Took(0))
    }
}

/// Each side gives its own items, and leaves those of the other empty.
fn split(
    e: &mut Emitter,
    condition: Value,
    mut side: impl FnMut(&mut Emitter, bool) -> Result<Vec<Item>>,
) -> Result<Split> {
    let mut given = Vec::new();
    let mut arm = |e: &mut Emitter, holds: bool| {
        e.arm(|e| {
            let own = side(e, holds)?;
            given.extend(own.iter().map(|item| (item.clone(), e.may_be_placeholder(item))));
            let empty = vec![Item::Absent; own.len()];
            Ok(if holds { [own, empty] } else { [empty, own] }.concat())
        })
    };
    let arms = [arm(e, true)?, arm(e, false)?];
    let merged = e.merge(condition, arms)?;
    let as_given = |pair| match pair {
        (_, (Item::Tensor(zero), true)) => e.number(0.0, zero.element).into(),
        (optional, (Item::Maybe(..), _)) => optional,
        (Item::Maybe(_, content), _) => *content,
        (item, _) => item,
    };
    let mut then: Vec<Item> = merged.into_iter().zip(given).map(as_given).collect();
    let otherwise = then.split_off(then.len() / 2);
    Ok(Split { condition, sides: [then, otherwise] })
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
