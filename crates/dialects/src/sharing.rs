//! Which values may lie in the same memory, at each step of a function.
//!
//! The relation is kept pair by pair, so two buffers that a loop swaps are known to stay apart.

use crate::control::{self, Edge};
use std::collections::{BTreeMap, BTreeSet};
use tilery_ir::{HashMap, Ir, Op, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    Value(Value),
    /// The caller, who holds the memory of the argument with this number.
    Caller(usize),
    Global(Op),
}

#[derive(Clone, Default, PartialEq)]
pub struct Sharing {
    others: BTreeMap<Holder, BTreeSet<Holder>>,
    /// A mark, which means what the analysis wants, passes to whatever is defined in the marked memory.
    marked: BTreeSet<Holder>,
}

impl Sharing {
    /// `holder`, and all that may share memory with it.
    pub fn with(&self, holder: Holder) -> impl Iterator<Item = Holder> + '_ {
        std::iter::once(holder).chain(self.others.get(&holder).into_iter().flatten().copied())
    }

    pub fn may_share(&self, a: Holder, b: Holder) -> bool {
        a == b || self.others.get(&a).is_some_and(|others| others.contains(&b))
    }

    pub fn is_marked(&self, holder: Holder) -> bool {
        self.marked.contains(&holder)
    }

    pub fn set_mark(&mut self, holder: Holder, marked: bool) {
        _ = if marked { self.marked.insert(holder) } else { self.marked.remove(&holder) };
    }

    pub fn forget(&mut self, value: Value) {
        let holder = Holder::Value(value);
        self.marked.remove(&holder);
        for other in self.others.remove(&holder).unwrap_or_default() {
            self.others.entry(other).or_default().remove(&holder);
        }
    }

    /// Defines the values all at once, each in the memory of one of its sources, or in new memory if it has none.
    pub fn define(&mut self, defined: &[(Value, Vec<Holder>)]) {
        let reach = |(_, sources): &(Value, Vec<Holder>)| {
            let others: BTreeSet<Holder> = sources.iter().flat_map(|&source| self.with(source)).collect();
            (others, sources.iter().any(|&source| self.is_marked(source)))
        };
        let reached: Vec<_> = defined.iter().map(reach).collect();
        defined.iter().for_each(|&(value, _)| self.forget(value));
        for (&(value, _), (others, marked)) in defined.iter().zip(reached) {
            let is_replaced = |holder: &Holder| defined.iter().any(|&(new, _)| Holder::Value(new) == *holder);
            let siblings = defined.iter().filter(|(_, sources)| sources.iter().any(|source| others.contains(source)));
            let siblings = siblings.map(|&(sibling, _)| Holder::Value(sibling));
            for other in others.iter().copied().filter(|other| !is_replaced(other)).chain(siblings) {
                self.link(Holder::Value(value), other);
            }
            self.set_mark(Holder::Value(value), marked);
        }
    }

    pub fn link(&mut self, a: Holder, b: Holder) {
        if a != b {
            self.others.entry(a).or_default().insert(b);
            self.others.entry(b).or_default().insert(a);
        }
    }

    /// Says whether anything was new.
    fn absorb(&mut self, other: &Self) -> bool {
        let size = |of: &Self| of.marked.len() + of.others.values().map(BTreeSet::len).sum::<usize>();
        let before = size(self);
        self.marked.extend(&other.marked);
        other.others.iter().for_each(|(&holder, others)| self.others.entry(holder).or_default().extend(others));
        size(self) != before
    }
}

/// What the steps of a function do to the sharing. A step in a loop is shown until nothing is new.
pub trait Analysis {
    fn step(&mut self, op: Op, sharing: &mut Sharing);
    /// Follows [`Analysis::step`] for an op that [`control::is_transfer`], once for each of its edges.
    fn edge(&mut self, op: Op, edge: &Edge, sharing: &mut Sharing);
}

pub fn propagate(ir: &Ir, steps: &[Op], start: Sharing, analysis: &mut impl Analysis) {
    let places: HashMap<Op, usize> = steps.iter().copied().zip(0..).collect();
    let mut arriving: HashMap<usize, Sharing> = [(0, start)].into_iter().collect();
    let mut pending = BTreeSet::from([0]);
    while let Some(place) = pending.pop_first() {
        let mut sharing = arriving[&place].clone();
        for op in std::iter::successors(steps.get(place).copied(), |&op| ir.next(op)) {
            analysis.step(op, &mut sharing);
            if !control::is_transfer(ir, op) {
                continue;
            }
            for edge in control::edges(ir, op) {
                let (mut passed, to) = (sharing.clone(), places[&edge.to]);
                analysis.edge(op, &edge, &mut passed);
                let is_first = !arriving.contains_key(&to);
                if arriving.entry(to).or_default().absorb(&passed) || is_first {
                    pending.insert(to);
                }
            }
            break;
        }
    }
}
