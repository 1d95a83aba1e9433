//! Makes a global that is stored as its old value and some new rows grow in place.
//!
//! The global becomes a buffer with spare rows, and its sizes move to globals of their own. Rows beyond the length are
//! no part of the state, so reserving and writing them changes nothing: only the store of the sizes does.

mod appends;
mod axes;
mod buffer;
mod order;
mod readers;
mod reserve;

use crate::simplify::simplify;
use appends::{Join, Update};
use buffer::Buffer;
use order::Writers;
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{function, linalg, util};
use tilery_ir::{Attr, Builder, HashMap, HashSet, Ir, Op, SymbolTable, Traits, Value};
use tilery_passes::Pass;

pub static GROW_GLOBALS_IN_PLACE: Pass = Pass::new(
    "tilery-grow-globals-in-place",
    "Turns a global that is appended to into a buffer with a capacity and a length",
    |ir, module, _| {
        if ir.has(module, Traits::SYMBOL_TABLE) {
            run(ir, module);
        }
        Ok(())
    },
);

/// A global that grows, with its loads and stores.
struct Growing {
    buffer: Buffer,
    loads: Vec<Op>,
    /// Each store, and how its value comes from the global's own, if it does.
    stores: Vec<(Op, Option<Update>)>,
    /// The calls that may store to it.
    calls: Vec<Op>,
}

fn run(ir: &mut Ir, module: Op) {
    let mut globals = find(ir, module);
    // All sizes are in place before any room is reserved, since one global's rows may be counted from another's.
    let loaded: Vec<Vec<Value>> = globals.iter().map(|global| global.split_loads(ir)).collect();
    globals.iter_mut().for_each(|global| global.split_stores(ir));
    for (global, mut prefixes) in globals.iter().zip(loaded) {
        let commits = global.stores.iter().map(|&(commit, _)| commit);
        let writers = Writers::new(ir, commits.chain(global.calls.iter().copied()));
        let mut replacing = global.calls.clone();
        for (commit, update) in &global.stores {
            let Some(update) = update.as_ref().filter(|update| !update.joins.is_empty()) else {
                replacing.push(*commit);
                continue;
            };
            if update.overwrites || ir.block_of(*commit) != ir.block_of(update.joins[0]) {
                replacing.push(*commit);
            }
            prefixes.extend(append(ir, &global.buffer, &writers, update, *commit));
        }
        let replacing = Writers::new(ir, replacing);
        prefixes.into_iter().for_each(|prefix| readers::reload(ir, &global.buffer, &replacing, prefix));
    }
}

fn find(ir: &mut Ir, module: Op) -> Vec<Growing> {
    let may_grow = |&op: &Op| {
        ir.is(op, &util::GLOBAL)
            && util::is_mutable(ir, op)
            && ir.attr(op, "initial_value").is_none()
            && util::global_type(ir, op).is_tensor()
            && !util::global_type(ir, op).has_static_shape()
    };
    let candidates: Vec<Op> = ir.iter_ops(ir.body(module)).filter(may_grow).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let name_of = |ir: &Ir, global: Op| ir.symbol_name(global).unwrap_or_default().to_string();
    order::forward_stores(ir, module, &candidates.iter().map(|&global| name_of(ir, global)).collect());

    let (mut accesses, mut calls) = (HashMap::<String, Vec<Op>>::default(), Vec::new());
    for op in ir.descendants(module) {
        if ir.is(op, &util::GLOBAL_LOAD) || ir.is(op, &util::GLOBAL_STORE) {
            accesses.entry(util::global_name(ir, op).to_string()).or_default().push(op);
        } else if ir.has(op, Traits::CALL) {
            calls.push(op);
        }
    }
    let mut symbols = SymbolTable::new(ir, module);
    let called: HashSet<Op> = calls.iter().filter_map(|&call| symbols.get(function::callee(ir, call))).collect();
    let growing = |global: Op| {
        let (loads, stores): (Vec<Op>, Vec<Op>) =
            accesses.remove(&name_of(ir, global))?.into_iter().partition(|&op| ir.is(op, &util::GLOBAL_LOAD));
        let is_stored_by_calls = stores.iter().any(|&store| ir.ancestors(store).any(|outer| called.contains(&outer)));
        let calls = if is_stored_by_calls { calls.clone() } else { Vec::new() };
        let writers = Writers::new(ir, stores.iter().chain(&calls).copied());
        let mut stores: Vec<(Op, Option<Update>)> =
            stores.into_iter().map(|store| (store, Update::of(ir, store, &writers))).collect();
        let axis =
            stores.iter().filter_map(|(_, update)| update.as_ref()).find(|update| !update.joins.is_empty())?.axis;
        stores.iter_mut().for_each(|(_, update)| _ = update.take_if(|update| update.axis != axis));
        Some(Growing { buffer: Buffer::declare(ir, &mut symbols, global, axis), loads, stores, calls })
    };
    candidates.into_iter().filter_map(growing).collect()
}

impl Growing {
    /// Returns the slices of the buffer that replace the loads.
    fn split_loads(&self, ir: &mut Ir) -> Vec<Value> {
        let split = |&load: &Op| {
            let mut b = Builder::before(ir, load);
            let (sizes, whole) = (self.buffer.load_sizes(&mut b), self.buffer.load(&mut b));
            let prefix = self.buffer.prefix(&mut b, whole, &sizes);
            b.replace_op(load, &[prefix]);
            prefix
        };
        self.loads.iter().map(split).collect()
    }

    /// Puts the store of the length in the place of each store. A value from elsewhere becomes the buffer.
    fn split_stores(&mut self, ir: &mut Ir) {
        for (store, update) in &mut self.stores {
            let (old, mut b) = (*store, Builder::before(ir, *store));
            let sizes = symbolic::dims(&b, b.operand(old, 0));
            *store = self.buffer.store_sizes(&mut b, &sizes);
            if update.is_some() || sizes[self.buffer.axis].is(0) {
                b.erase(old);
            }
        }
    }
}

/// Writes the update's rows into the buffer. Returns the slices that replace the joins, if the global holds them.
fn append(ir: &mut Ir, buffer: &Buffer, writers: &Writers, update: &Update, commit: Op) -> Vec<Value> {
    let last = ir.result(update.joins[update.joins.len() - 1]);
    let needed = update.route.sizes_outside(&symbolic::dims(ir, last));
    reserve::before(ir, update.joins[0], buffer, writers, &needed);

    let (mut prefixes, mut updated) = (Vec::new(), None);
    for &op in &update.joins {
        let (join, mut b) = (Join::of(ir, op).expect("it was a join"), Builder::before(ir, op));
        let mut whole = updated.unwrap_or_else(|| buffer.load(&mut b));
        let mut length = symbolic::dims(&b, join.old)[join.axis].clone();
        for rows in join.rows {
            let rows = update.route.outward(&mut b, rows);
            whole = buffer.write(&mut b, whole, rows, &length);
            length = length + &symbolic::dims(&b, rows)[buffer.axis];
        }
        let (ty, sizes): (_, Vec<Size>) = (b.ty(b.result(op)).clone(), symbolic::dims(&b, b.result(op)));
        let prefix = buffer.prefix(&mut b, whole, &update.route.sizes_outside(&sizes));
        if update.overwrites {
            updated = Some(whole);
        } else {
            let store = buffer.store(&mut b, whole);
            b.set_attr(store, util::ONLY_APPENDED_ATTR, Attr::Unit);
            prefixes.push(prefix);
        }
        let joined = update.route.inward(&mut b, prefix, ty, &sizes);
        b.replace_op(op, &[joined]);
        if joined != prefix {
            absorb_views(ir, joined);
        }
    }
    if let Some(whole) = updated {
        buffer.store(&mut Builder::before(ir, commit), whole);
    }
    prefixes
}

/// A transpose that its readers do not absorb would be a copy.
fn absorb_views(ir: &mut Ir, view: Value) {
    for user in ir.users(view) {
        if ir.is_live(user) && ir.is(user, &linalg::GENERIC) {
            simplify(&mut Builder::before(ir, user), user);
        }
    }
}
