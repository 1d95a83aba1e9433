//! What is known of the whole module: its globals, who touches them, and what each function does to its arguments.

use crate::settings::{LayoutChoice, Settings};
use std::collections::BTreeSet;
use tilery_dialects::memref::layout::identity_type;
use tilery_dialects::{cf, control, function, ml_program, util};
use tilery_ir::{Attr, HashMap, HashSet, Ir, Op, SymbolTable, Traits, Type};

/// The globals, among those that become buffers and are stored somewhere, that an op or a function may touch.
#[derive(Clone, Default)]
pub(crate) struct Effects {
    pub reads: BTreeSet<Op>,
    pub writes: BTreeSet<Op>,
}

/// What a caller must know of a function. Arguments and results go by their numbers.
#[derive(Clone, Default)]
pub(crate) struct Summary {
    pub written: BTreeSet<usize>,
    /// A result, with an argument whose memory it may share.
    pub borrowed: BTreeSet<(usize, usize)>,
    /// Two results that may share memory, the earlier one first.
    pub twins: BTreeSet<(usize, usize)>,
    pub read_only: BTreeSet<usize>,
    /// The argument whose buffer a result always is, if there is one.
    pub same: HashMap<usize, Option<usize>>,
    /// Of the results that are tensors.
    pub buffer_types: HashMap<usize, Type>,
}

pub(crate) struct Program<'a> {
    pub settings: &'a Settings,
    pub callees_first: Vec<Op>,
    /// The `ml_program.global`s that become `memref.global`s, in textual order.
    pub buffered: Vec<Op>,
    pub summaries: HashMap<Op, Summary>,
    symbols: SymbolTable,
    is_buffered: HashSet<Op>,
    stored: BTreeSet<Op>,
    effects: HashMap<Op, Effects>,
    recursive: HashSet<Op>,
}

/// A `memref.global` has a static shape, and its value is in the program, undefined, or under its own name outside.
fn can_be_a_buffer(ir: &Ir, global: Op) -> bool {
    let ty = util::global_type(ir, global);
    let is_plain = |value: &Attr| value.as_dense().is_some() || value.as_instance(&ml_program::EXTERN).is_some();
    let is_dense =
        ty.is_tensor() && ty.has_static_shape() && ty.shaped().is_some_and(|shaped| shaped.extras.is_empty());
    is_dense && ir.attr(global, "value").is_none_or(is_plain)
}

impl<'a> Program<'a> {
    pub fn new(ir: &Ir, module: Op, settings: &'a Settings) -> Self {
        let members: Vec<Op> = ir.child_blocks(module).flat_map(|block| ir.iter_ops(block)).collect();
        let functions: Vec<Op> = members.iter().copied().filter(|&op| ir.has(op, Traits::FUNCTION)).collect();
        let is_candidate =
            |&op: &Op| ir.is(op, &ml_program::GLOBAL) && settings.covers("ml_program") && can_be_a_buffer(ir, op);
        let mut program = Self {
            settings,
            callees_first: Vec::new(),
            buffered: Vec::new(),
            summaries: HashMap::default(),
            symbols: SymbolTable::new(ir, module),
            is_buffered: members.iter().copied().filter(is_candidate).collect(),
            stored: BTreeSet::new(),
            effects: HashMap::default(),
            recursive: HashSet::default(),
        };
        let steps: HashSet<Op> = functions.iter().flat_map(|&function| control::steps(ir, function)).collect();
        for op in ir.descendants(module).into_iter().filter(|&op| ir.enclosing_symbol_table(op) == Some(module)) {
            match program.buffer_accessed(ir, op) {
                // Nothing says when, or how often, the region of another op runs.
                Some(global) if !steps.contains(&op) => _ = program.is_buffered.remove(&global),
                Some(global) if ir.is(op, &ml_program::GLOBAL_STORE) => _ = program.stored.insert(global),
                _ => {}
            }
        }
        // A function of an outer module may reach in, as with `@inner::@global`.
        for op in ir.ancestors(module).last().map_or(Vec::new(), |outermost| ir.descendants(outermost)) {
            if let Some([_, .., name]) = ir.attr(op, "global").and_then(Attr::as_symbol_path) {
                program.symbols.get(name).inspect(|global| _ = program.is_buffered.remove(global));
            }
        }
        program.stored.retain(|global| program.is_buffered.contains(global));
        program.buffered = members.into_iter().filter(|global| program.is_buffered.contains(global)).collect();
        program.follow_calls(ir, &functions);
        program
    }

    /// Leaves all but `function` as it is.
    pub fn narrow_to(&mut self, ir: &Ir, function: Op) {
        for other in std::mem::replace(&mut self.callees_first, vec![function]) {
            self.summaries.insert(other, self.assumed_summary(ir, other));
        }
    }

    fn follow_calls(&mut self, ir: &Ir, functions: &[Op]) {
        let callees_of = |&function: &Op| {
            (function, ir.descendants(function).into_iter().filter_map(|op| self.callee(ir, op)).collect::<Vec<_>>())
        };
        let callees: HashMap<Op, Vec<Op>> = functions.iter().map(callees_of).collect();
        let own: HashMap<Op, Effects> =
            functions.iter().map(|&function| (function, self.own_effects(ir, function))).collect();
        let mut reach = HashMap::default();
        for &function in functions {
            let (mut reached, mut pending) = (HashSet::default(), callees[&function].clone());
            while let Some(callee) = pending.pop() {
                if reached.insert(callee) {
                    pending.extend(callees.get(&callee).into_iter().flatten());
                }
            }
            if !reached.insert(function) {
                self.recursive.insert(function);
            }
            let effects = self.effects.entry(function).or_default();
            for theirs in reached.iter().filter_map(|callee| own.get(callee)) {
                effects.reads.extend(&theirs.reads);
                effects.writes.extend(&theirs.writes);
            }
            reach.insert(function, reached.len());
            if self.is_recursive(function) || !function::has_body(ir, function) {
                self.summaries.insert(function, self.assumed_summary(ir, function));
            }
        }
        // Outside a cycle, a callee reaches fewer functions than its caller.
        self.callees_first = functions.to_vec();
        self.callees_first.sort_by_key(|function| reach[function]);
    }

    fn own_effects(&self, ir: &Ir, function: Op) -> Effects {
        if !function::has_body(ir, function) {
            return Effects { reads: self.stored.clone(), writes: self.stored.clone() };
        }
        let mut effects = Effects::default();
        for op in ir.descendants(function).into_iter().filter(|&op| !ir.has(op, Traits::RETURN)) {
            effects.reads.extend(self.stored.iter().filter(|&&global| self.reads_directly(ir, op, global)));
            effects.writes.extend(self.buffer_accessed(ir, op).filter(|_| ir.is(op, &ml_program::GLOBAL_STORE)));
        }
        effects
    }

    /// A declaration may do anything. A recursive function is made to leave its arguments alone and return new buffers.
    fn assumed_summary(&self, ir: &Ir, function: Op) -> Summary {
        let (signature, is_declared) = (function::signature(ir, function), !function::has_body(ir, function));
        let tensors = |types: &[Type]| (0..types.len()).filter(|&index| types[index].is_tensor()).collect::<Vec<_>>();
        let (inputs, results) = (tensors(&signature.inputs), tensors(&signature.results));
        let mut summary = Summary::default();
        for &result in &results {
            let ty = match self.settings.signature_layout {
                LayoutChoice::Inferred if !is_declared => identity_type(&signature.results[result]),
                choice => choice.of_unknown(&signature.results[result]),
            };
            summary.buffer_types.insert(result, ty);
            if is_declared {
                summary.borrowed.extend(inputs.iter().map(|&input| (result, input)));
                summary
                    .twins
                    .extend(results.iter().filter(|&&earlier| earlier < result).map(|&earlier| (earlier, result)));
                summary.read_only.insert(result);
            }
        }
        let access =
            |index| function::arg_attrs(ir, function, index).and_then(|attrs| attrs.str("bufferization.access"));
        let may_write = |&index: &usize| {
            is_declared && self.settings.converts_signatures && !matches!(access(index), Some("read" | "none"))
        };
        summary.written = inputs.into_iter().filter(may_write).collect();
        summary
    }

    pub fn is_recursive(&self, function: Op) -> bool {
        self.recursive.contains(&function)
    }

    pub fn callee(&self, ir: &Ir, op: Op) -> Option<Op> {
        let [name] = ir.attr(op, "callee").filter(|_| ir.has(op, Traits::CALL))?.as_symbol_path()? else { return None };
        self.symbols.get(name)
    }

    pub fn effects_of(&self, function: Op) -> Effects {
        self.effects.get(&function).cloned().unwrap_or_default()
    }

    /// The global that `op` loads or stores, if that becomes a buffer.
    pub fn buffer_accessed(&self, ir: &Ir, op: Op) -> Option<Op> {
        let reference = ir.attr(op, "global").filter(|_| ir.def(op).dialect() == "ml_program")?;
        self.symbols.resolve(ir, reference).filter(|global| self.is_buffered.contains(global))
    }

    pub fn is_stored(&self, global: Op) -> bool {
        self.stored.contains(&global)
    }

    /// Whatever may end a call shows the globals to the next one.
    fn reads_directly(&self, ir: &Ir, op: Op, global: Op) -> bool {
        let may_end = ir.has(op, Traits::RETURN) || ir.is(op, &cf::ASSERT) || ir.def(op).dialect() == "check";
        may_end || (self.buffer_accessed(ir, op) == Some(global) && !ir.is(op, &ml_program::GLOBAL_STORE))
    }

    pub fn reads(&self, ir: &Ir, op: Op, global: Op) -> bool {
        let effects = self.callee(ir, op).and_then(|callee| self.effects.get(&callee));
        self.reads_directly(ir, op, global) || effects.is_some_and(|effects| effects.reads.contains(&global))
    }
}
