//! Finds the writes that would change what a later read sees.
//!
//! An update may be done in place unless something that shares its destination's memory is still to be read; it then
//! gets a copy of its destination. A store must write its global, so there it is the endangered tensor that is saved.
//! In the [`Sharing`], a mark means that the memory may not be written.

use crate::identity::{Body, Copies, Origin};
use crate::liveness::Liveness;
use crate::program::Summary;
use crate::roles::{self, Role};
use tilery_dialects::control::{self, Edge};
use tilery_dialects::function;
use tilery_dialects::linalg::destination;
use tilery_dialects::sharing::{Analysis, Holder, Sharing, propagate};
use tilery_ir::{Attr, HashMap, HashSet, Op, Traits, Value};

#[derive(Default)]
pub(crate) struct Findings {
    /// The stores and insertions whose value is where it belongs already.
    pub done_in_place: HashSet<Op>,
    /// Tensors that are read after a step overwrites the global that they may be in.
    pub endangered: Vec<(Value, Op)>,
    pub summary: Summary,
}

/// Adds to `copies`. The findings hold if nothing was added.
pub(crate) fn find<'a>(body: &'a Body<'a>, liveness: &mut Liveness<'a>, copies: &mut Copies) -> Findings {
    let (ir, settings) = (body.ir, body.program.settings);
    let mut start = Sharing::default();
    for (index, &arg) in ir.args(ir.body(body.function)).iter().enumerate() {
        let stated =
            function::arg_attrs(ir, body.function, index).and_then(|attrs| attrs.get("bufferization.writable"));
        let is_ours = settings.converts_signatures && !body.program.is_recursive(body.function);
        start.link(Holder::Value(arg), Holder::Caller(index));
        start.set_mark(Holder::Value(arg), !is_ours || stated.and_then(Attr::as_int) == Some(0));
    }
    let always_copies = settings.copies_before_writes_in(ir.symbol_name(body.function));
    let mut search =
        Search { body, liveness, copies, always_copies, last_uses: last_uses(body), found: Findings::default() };
    propagate(ir, &body.steps, start, &mut search);
    search.found
}

/// The tensors that each step is the last to use. Forgetting them keeps a long chain of updates linear.
fn last_uses(body: &Body) -> HashMap<Op, Vec<Value>> {
    let (ir, mut last) = (body.ir, HashMap::<Op, Vec<Value>>::default());
    let places: HashMap<Op, usize> = body.steps.iter().copied().zip(0..).collect();
    for value in body.steps.iter().flat_map(|&op| roles::tensor_results(ir, op)) {
        let users: Option<Vec<Op>> =
            ir.uses(value).iter().map(|used| ir.ancestor_in(used.op, ir.defining_block(value)?)).collect();
        if let Some(user) =
            users.into_iter().flatten().max_by_key(|user| places[user]).filter(|&user| !control::is_transfer(ir, user))
        {
            last.entry(user).or_default().push(value);
        }
    }
    last
}

struct Search<'a, 'b> {
    body: &'a Body<'a>,
    liveness: &'b mut Liveness<'a>,
    copies: &'b mut Copies,
    always_copies: bool,
    last_uses: HashMap<Op, Vec<Value>>,
    found: Findings,
}

impl Search<'_, '_> {
    /// The operand, unless the op gets a copy of it.
    fn holder(&self, op: Op, operand: usize) -> Option<Holder> {
        (!self.copies.contains(&(op, operand))).then(|| Holder::Value(self.body.ir.operand(op, operand)))
    }

    fn copy_if(&mut self, op: Op, operand: usize, sharing: &Sharing, is_unsafe: impl Fn(Holder) -> bool) {
        if self.holder(op, operand).is_some_and(|holder| sharing.with(holder).any(is_unsafe)) {
            self.copies.insert((op, operand));
        }
    }

    fn is_needed_later(&mut self, op: Op, written: Holder, sharing: &Sharing) -> bool {
        let Holder::Value(value) = written else { unreachable!("operands are values") };
        let slices = || self.body.slices_around(value, self.copies);
        sharing.is_marked(written)
            || sharing.with(written).any(|holder| self.liveness.is_read_after(holder, op, slices))
    }

    /// Whether the op itself would see its write to `operand` through another of its tensors.
    fn disturbs_itself(&self, op: Op, operand: usize, sharing: &Sharing) -> bool {
        let (body, ir) = (self.body, self.body.ir);
        let shares = |other: Holder| sharing.may_share(Holder::Value(ir.operand(op, operand)), other);
        let is_harmless = |other: usize| {
            let is_idle = !self.liveness.reads(op, other) && (other > operand || !self.liveness.updates(op, other));
            let root = |operand| body.root(ir.operand(op, operand), self.copies);
            let is_in_step = ir.def(op).dialect() == "linalg" && destination::works_in_place(ir, op, other, operand);
            is_idle || (is_in_step && root(other) == root(operand))
        };
        let disturbs =
            |other: usize| other != operand && self.holder(op, other).is_some_and(shares) && !is_harmless(other);
        roles::tensor_operands(ir, op).into_iter().any(disturbs)
            || roles::captured_tensors(ir, op).into_iter().map(Holder::Value).any(shares)
    }

    /// Decides whether `op` writes the operand's own buffer.
    fn write(&mut self, op: Op, operand: usize, sharing: &Sharing) {
        let Some(written) = self.holder(op, operand) else { return };
        if self.always_copies || self.is_needed_later(op, written, sharing) {
            self.copies.insert((op, operand));
        } else if self.disturbs_itself(op, operand, sharing) {
            // What is inserted is smaller than its destination, and the result then stays where it was.
            let inserts = self.body.roles[&op] == Role::Update
                && !matches!(self.body.ir.def(op).dialect(), "linalg" | "iree_codegen");
            self.copies.insert((op, if inserts { 0 } else { operand }));
        }
        let callers = self.holder(op, operand).into_iter().flat_map(|written| sharing.with(written));
        self.found
            .summary
            .written
            .extend(callers.filter_map(|holder| if let Holder::Caller(index) = holder { Some(index) } else { None }));
    }

    fn update(&mut self, op: Op, sharing: &mut Sharing) {
        let (body, ir) = (self.body, self.body.ir);
        let is_copied = (0..2).any(|operand| self.copies.contains(&(op, operand)));
        if !is_copied && body.slice_put_back(op, self.copies).is_some() {
            self.found.done_in_place.insert(op);
        } else {
            roles::destinations(ir, op).for_each(|operand| self.write(op, operand, sharing));
        }
        let places = roles::destinations(ir, op).map(|operand| self.holder(op, operand).into_iter().collect());
        sharing.define(&ir.results(op).iter().copied().zip(places).collect::<Vec<_>>());
    }

    /// `op` writes the global, though not in a way that changes `intact`.
    fn overwrite(&mut self, op: Op, global: Op, intact: Option<Holder>, sharing: &Sharing) {
        for holder in sharing.with(Holder::Global(global)).filter(|&holder| Some(holder) != intact) {
            if let Holder::Value(value) = holder
                && self.liveness.is_read_after(holder, op, Vec::new)
            {
                self.found.endangered.push((value, op));
            }
        }
    }

    fn store(&mut self, op: Op, global: Op, sharing: &Sharing) {
        let (body, value) = (self.body, self.body.ir.operand(op, 0));
        if body.root(value, self.copies) == Origin::Global(global) {
            self.found.done_in_place.insert(op);
            return;
        }
        // A copy may go from a buffer to itself, but not to another view of it.
        let may_be_a_view = |origin: &Origin| match *origin {
            Origin::Value(origin) => body
                .ir
                .producer(origin)
                .is_some_and(|op| matches!(body.roles[&op], Role::View | Role::Call(_) | Role::Border)),
            Origin::Global(_) => false,
        };
        if body.origins(value, self.copies).iter().any(may_be_a_view) {
            self.copy_if(op, 0, sharing, |holder| holder == Holder::Global(global));
        }
        self.overwrite(op, global, self.holder(op, 0), sharing);
    }

    fn call(&mut self, op: Op, callee: Op, sharing: &mut Sharing) {
        let (ir, program) = (self.body.ir, self.body.program);
        let (summary, effects) = (&program.summaries[&callee], program.effects_of(callee));
        for operand in roles::tensor_operands(ir, op) {
            let is_written = summary.written.contains(&operand);
            let clashes =
                |global: &Op| effects.writes.contains(global) || (is_written && effects.reads.contains(global));
            self.copy_if(op, operand, sharing, |holder| matches!(holder, Holder::Global(global) if clashes(&global)));
        }
        summary.written.iter().for_each(|&operand| self.write(op, operand, sharing));
        effects.writes.iter().for_each(|&global| self.overwrite(op, global, None, sharing));
        for result in roles::tensor_results(ir, op) {
            let index = ir.position(result);
            let lenders =
                summary.borrowed.iter().filter(|pair| pair.0 == index).filter_map(|pair| self.holder(op, pair.1));
            let twins =
                summary.twins.iter().filter(|pair| pair.1 == index).map(|pair| Holder::Value(ir.results(op)[pair.0]));
            sharing.define(&[(result, lenders.chain(twins).collect())]);
            if summary.read_only.contains(&index) || !program.settings.converts_signatures {
                sharing.set_mark(Holder::Value(result), true);
            }
        }
    }

    fn leave(&mut self, op: Op, sharing: &Sharing) {
        let (body, ir) = (self.body, self.body.ir);
        let (is_recursive, arguments) = (body.program.is_recursive(body.function), ir.args(ir.body(body.function)));
        let mut earlier: Vec<(usize, Holder)> = Vec::new();
        for index in roles::tensor_operands(ir, op) {
            // A later store would change a result that stayed in its global.
            self.copy_if(op, index, sharing, |holder| {
                let is_held = sharing.is_marked(holder) || earlier.iter().any(|twin| twin.1 == holder);
                matches!(holder, Holder::Global(_)) || (is_recursive && is_held)
            });
            let (returned, origins) = (self.holder(op, index), body.origins(ir.operand(op, index), self.copies));
            let same = arguments.iter().position(|&arg| returned.is_some() && origins == [Origin::Value(arg)]);
            let summary = &mut self.found.summary;
            summary.same.entry(index).and_modify(|known| *known = known.filter(|_| *known == same)).or_insert(same);
            let Some(returned) = returned else { continue };
            summary.read_only.extend(sharing.is_marked(returned).then_some(index));
            for holder in sharing.with(returned) {
                summary.twins.extend(earlier.iter().filter(|twin| twin.1 == holder).map(|twin| (twin.0, index)));
                summary.borrowed.extend(if let Holder::Caller(argument) = holder {
                    Some((index, argument))
                } else {
                    None
                });
            }
            earlier.push((index, returned));
        }
    }

    /// The op may keep the operand's memory for ever, so that must be the function's own, and is not written again.
    fn give_away(&mut self, op: Op, operand: usize, sharing: &mut Sharing) {
        let may_be_written = |holder| match holder {
            Holder::Caller(_) => self.body.program.settings.converts_signatures,
            holder => matches!(holder, Holder::Global(_)),
        };
        self.copy_if(op, operand, sharing, may_be_written);
        let kept: Vec<Holder> = self.holder(op, operand).into_iter().flat_map(|holder| sharing.with(holder)).collect();
        kept.into_iter().for_each(|holder| sharing.set_mark(holder, true));
    }

    /// The results of an op that stays on tensors may be in any buffer that it was shown.
    fn border(&mut self, op: Op, sharing: &mut Sharing) {
        let (ir, operands) = (self.body.ir, roles::tensor_operands(self.body.ir, op));
        if !ir.is_erasable(op) {
            operands.iter().for_each(|&operand| self.give_away(op, operand, sharing));
        }
        let captured = roles::captured_tensors(ir, op).into_iter().map(Holder::Value);
        let shown: Vec<Holder> =
            operands.into_iter().filter_map(|operand| self.holder(op, operand)).chain(captured).collect();
        for result in roles::tensor_results(ir, op) {
            sharing.define(&[(result, shown.clone())]);
            sharing.set_mark(Holder::Value(result), true);
        }
    }

    /// One copy before a loop spares one on every trip. The updates in the loop are checked all the same.
    fn enter_loop(&mut self, op: Op, sharing: &Sharing) {
        for operand in roles::tensor_operands(self.body.ir, op) {
            if let Some(start) =
                self.holder(op, operand).filter(|_| self.liveness.updates(op, operand) && !self.always_copies)
                && (self.is_needed_later(op, start, sharing) || self.disturbs_itself(op, operand, sharing))
            {
                self.copies.insert((op, operand));
            }
        }
    }
}

impl Analysis for Search<'_, '_> {
    fn step(&mut self, op: Op, sharing: &mut Sharing) {
        let ir = self.body.ir;
        // What an earlier trip of a loop left in the results is gone.
        ir.results(op).iter().for_each(|&result| sharing.forget(result));
        match self.body.roles[&op] {
            Role::Shape | Role::Fresh => {}
            Role::Constant => sharing.set_mark(Holder::Value(ir.result(op)), true),
            Role::View => {
                let sources = roles::viewed(ir, op).filter_map(|operand| self.holder(op, operand));
                sharing.define(&[(ir.result(op), sources.collect())]);
            }
            Role::Update => self.update(op, sharing),
            Role::Load(global) => sharing.define(&[(ir.result(op), vec![Holder::Global(global)])]),
            Role::Store(global) => self.store(op, global, sharing),
            Role::Call(callee) => self.call(op, callee, sharing),
            Role::Return => self.leave(op, sharing),
            Role::Transfer if ir.has(op, Traits::LOOP) => self.enter_loop(op, sharing),
            Role::Transfer => {}
            Role::Adopt => sharing.set_mark(Holder::Value(ir.result(op)), ir.attr(op, "writable").is_none()),
            Role::Release => {
                if ir.attr(op, "read_only").is_none() {
                    self.write(op, 0, sharing);
                }
                self.give_away(op, 0, sharing);
            }
            Role::Border => self.border(op, sharing),
        }
        self.last_uses.get(&op).into_iter().flatten().for_each(|&value| sharing.forget(value));
    }

    fn edge(&mut self, op: Op, edge: &Edge, sharing: &mut Sharing) {
        let tensors = edge.passed().filter(|&(_, target)| self.body.ir.ty(target).is_tensor());
        let defined = tensors.map(|(operand, target)| (target, self.holder(op, operand).into_iter().collect()));
        sharing.define(&defined.collect::<Vec<_>>());
    }
}
