//! Proves that roots which are really one piece of memory may be kept apart: a write to one makes the others *stale*,
//! and no stale root may be read. Globals and returned arguments are read when their function ends.

use super::accesses::{self, Write};
use std::collections::BTreeSet;
use tilery_dialects::control::{self, Edge};
use tilery_dialects::memref::{self, global};
use tilery_dialects::sharing::{Analysis, Holder, Sharing, propagate};
use tilery_dialects::{bufferization, function};
use tilery_ir::{Attr, Error, HashMap, Ir, Op, Result, SymbolTable, Traits, Value};

/// What a caller must know of a function. [`Holder::Caller`] stands for an argument.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Summary {
    written: BTreeSet<Holder>,
    globals: BTreeSet<Op>,
    /// A result's number, with an argument or global whose memory it may share.
    borrowed: BTreeSet<(usize, Holder)>,
    /// The numbers of two results that may share memory.
    twins: BTreeSet<(usize, usize)>,
}

impl Summary {
    /// What [`Summary::returned_arguments`] is for any function that is called.
    pub fn written_arguments(&self) -> Vec<usize> {
        self.written
            .iter()
            .filter_map(|holder| if let Holder::Caller(index) = holder { Some(*index) } else { None })
            .collect()
    }

    /// The arguments whose last contents follow the function's own results.
    pub fn returned_arguments(&self, ir: &Ir, function: Op) -> Vec<usize> {
        let signature = function::signature(ir, function);
        let is_returned = |&index: &usize| {
            let attr = |name| function::arg_attrs(ir, function, index)?.get(name);
            let is_written = self.written.contains(&Holder::Caller(index));
            let is_scratch = attr("bufferization.writable").and_then(Attr::as_int) == Some(1);
            match ir.is_private(function) {
                true => is_written,
                false => {
                    attr("bufferize.result").is_some() || (is_written && signature.results.is_empty() && !is_scratch)
                }
            }
        };
        (0..signature.inputs.len()).filter(|&index| signature.inputs[index].is_memref()).filter(is_returned).collect()
    }
}

pub(super) type Summaries = HashMap<Op, Summary>;

pub(super) fn prove(ir: &Ir, symbols: &SymbolTable, functions: &[Op]) -> Result<Summaries> {
    let mut summaries = Summaries::default();
    loop {
        let mut is_stable = true;
        for &function in functions {
            let known = summaries.get(&function).cloned().unwrap_or_default();
            let mut proof = Proof { ir, symbols, summaries: &summaries, function, summary: known.clone(), fault: None };
            propagate(ir, &control::steps(ir, function), Sharing::default(), &mut proof);
            let Proof { summary, fault: None, .. } = proof else { return Err(proof.fault.expect("there is one")) };
            is_stable &= summary == known;
            summaries.insert(function, summary);
        }
        if is_stable {
            return Ok(summaries);
        }
    }
}

struct Proof<'a> {
    ir: &'a Ir,
    symbols: &'a SymbolTable,
    summaries: &'a Summaries,
    function: Op,
    summary: Summary,
    fault: Option<Error>,
}

const COPY_ADVICE: &str =
    "use one name for the memory, or memref.copy it into a buffer of its own before it is passed on";

impl Proof<'_> {
    fn holders(&self, buffer: Value) -> Vec<Holder> {
        let ir = self.ir;
        let holder = |root: Value| match ir.produced_by(root, &global::GET_GLOBAL) {
            Some(op) => Holder::Global(self.symbols.get(global::global_name(ir, op)).expect("the global exists")),
            None if ir.args(ir.body(self.function)).contains(&root) => Holder::Caller(ir.position(root)),
            None => Holder::Value(root),
        };
        accesses::roots(ir, buffer).into_iter().map(holder).collect()
    }

    fn refuse(&mut self, op: Op, what: &str, advice: &str) {
        self.fault.get_or_insert_with(|| self.ir.error(op, format!("'{}' {what}", self.ir.name(op))).help(advice));
    }

    fn read(&mut self, op: Op, holders: &[Holder], sharing: &Sharing) {
        let Some(&stale) = holders.iter().find(|&&holder| sharing.is_marked(holder)) else { return };
        let needed = match stale {
            Holder::Global(global) => format!("@{}", self.ir.symbol_name(global).unwrap_or_default()),
            Holder::Caller(index) => format!("argument {index}"),
            Holder::Value(_) => "a buffer".into(),
        };
        let what =
            format!("needs {needed}, which may have been written under a name that a loop, a branch or a call gave it");
        self.refuse(op, &what, COPY_ADVICE);
    }

    fn write(&mut self, op: Op, holders: &[Holder], sharing: &mut Sharing) {
        for &holder in holders {
            if matches!(holder, Holder::Global(global) if global::is_constant(self.ir, global)) {
                self.refuse(op, "may write to a constant global", "remove `constant` from the memref.global");
            }
            let reached: Vec<Holder> = sharing.with(holder).collect();
            self.summary.written.extend(reached.iter().filter(|other| !matches!(other, Holder::Value(_))));
            reached[1..].iter().for_each(|&other| sharing.set_mark(other, true));
        }
    }

    fn access(&mut self, op: Op, sharing: &mut Sharing) {
        let ir = self.ir;
        let read: Vec<Holder> = accesses::reads(ir, op).into_iter().flat_map(|buffer| self.holders(buffer)).collect();
        self.read(op, &read, sharing);
        for Write { buffer, is_total } in accesses::writes(ir, op) {
            let holders = self.holders(buffer);
            self.write(op, &holders, sharing);
            if is_total && accesses::is_whole(ir, buffer) {
                sharing.set_mark(holders[0], false);
            }
        }
        if !ir.is(op, &memref::COPY) {
            // The op reads while it writes.
            self.read(op, &read, sharing);
        } else if accesses::is_whole(ir, ir.operand(op, 0)) {
            // A copy's buffers are apart or the same, so its source is as it was.
            sharing.set_mark(read[0], false);
        }
    }

    fn call(&mut self, op: Op, sharing: &mut Sharing) {
        let ir = self.ir;
        let callee = self.symbols.get(function::callee(ir, op)).and_then(|callee| self.summaries.get(&callee));
        let callee = callee.cloned().unwrap_or_default();
        self.summary.globals.extend(&callee.globals);
        let buffers = ir.operands(op).iter().enumerate().filter(|&(_, &operand)| ir.ty(operand).is_memref());
        let mut bound: Vec<(Holder, Vec<Holder>)> =
            buffers.map(|(index, &buffer)| (Holder::Caller(index), self.holders(buffer))).collect();
        bound.extend(callee.globals.iter().map(|&global| (Holder::Global(global), vec![Holder::Global(global)])));
        bound.iter().for_each(|(_, holders)| self.read(op, holders, sharing));
        for (name, written) in bound.iter().filter(|(name, _)| callee.written.contains(name)) {
            let mut others = bound.iter().filter(|(other, _)| other != name).flat_map(|(_, holders)| holders);
            if others.any(|&other| written.iter().any(|&holder| sharing.may_share(holder, other))) {
                let what = "cannot be inlined, and its callee writes memory that it may also reach under another name";
                self.refuse(op, what, "pass buffers that are apart from each other and from the callee's globals");
            }
            self.write(op, written, sharing);
        }
        for (index, &result) in ir.results(op).iter().enumerate().filter(|&(_, &result)| ir.ty(result).is_memref()) {
            let lenders = bound.iter().filter(|(name, _)| callee.borrowed.contains(&(index, *name)));
            let twins = (0..index).filter(|&other| callee.twins.contains(&(other, index)));
            let twins = twins.map(|other| Holder::Value(ir.results(op)[other]));
            sharing.define(&[(result, lenders.flat_map(|(_, holders)| holders.clone()).chain(twins).collect())]);
        }
    }

    fn leave(&mut self, op: Op, sharing: &Sharing) {
        let ir = self.ir;
        let arguments = self.summary.returned_arguments(ir, self.function).into_iter().map(Holder::Caller);
        let lasting: Vec<Holder> = arguments.chain(self.summary.globals.iter().copied().map(Holder::Global)).collect();
        self.read(op, &lasting, sharing);
        let mut earlier: Vec<(usize, Holder)> = Vec::new();
        for (index, &result) in ir.operands(op).iter().enumerate().filter(|&(_, &result)| ir.ty(result).is_memref()) {
            let holders = self.holders(result);
            self.read(op, &holders, sharing);
            for reached in holders.iter().flat_map(|&holder| sharing.with(holder)) {
                self.summary.twins.extend(earlier.iter().filter(|twin| twin.1 == reached).map(|twin| (twin.0, index)));
                self.summary.borrowed.extend((!matches!(reached, Holder::Value(_))).then_some((index, reached)));
            }
            earlier.extend(holders.into_iter().map(|holder| (index, holder)));
        }
    }
}

impl Analysis for Proof<'_> {
    fn step(&mut self, op: Op, sharing: &mut Sharing) {
        let ir = self.ir;
        match ir.def(op) {
            def if def.has(Traits::CALL) => self.call(op, sharing),
            def if def.has(Traits::RETURN) => self.leave(op, sharing),
            def if *def == global::GET_GLOBAL => {
                self.summary.globals.extend(self.symbols.get(global::global_name(ir, op)))
            }
            def if [&memref::ALLOC, &memref::ALLOCA, &bufferization::TO_BUFFER].contains(&def) => {
                sharing.forget(ir.result(op))
            }
            _ => self.access(op, sharing),
        }
    }

    fn edge(&mut self, op: Op, edge: &Edge, sharing: &mut Sharing) {
        let buffers = edge.passed().filter(|&(_, target)| self.ir.ty(target).is_memref());
        let defined = buffers.map(|(operand, target)| (target, self.holders(self.ir.operand(op, operand))));
        sharing.define(&defined.collect::<Vec<_>>());
    }
}
