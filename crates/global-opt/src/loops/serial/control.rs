//! Blocks, loops, branches and scalar ops.

use super::{Held, Unroller, is_large};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::linalg_ext::serial;
use tilery_dialects::{cf, scf};
use tilery_ir::{Block, Builder, InsertPoint, Mapping, Op, OpDef, Traits, Type, Value};

/// What a function of `math` counts for.
const OPS_IN_A_FUNCTION: usize = 8;

/// The types of the scalars that stand for these values.
fn scalar_types(b: &Builder, values: &[Value]) -> Vec<Type> {
    let small = values.iter().map(|&value| b.ty(value)).filter(|ty| !is_large(ty));
    let count = |ty: &Type| if ty.is_tensor() { ty.element_count().unwrap_or(0) as usize } else { 1 };
    small.flat_map(|ty| vec![ty.element().clone(); count(ty)]).collect()
}

fn scalars(all: &[Held]) -> Vec<Value> {
    all.iter().flat_map(|held| if let Held::Scalars(scalars) = held { &scalars[..] } else { &[] }).copied().collect()
}

fn memories(all: &[Held]) -> Vec<Option<usize>> {
    all.iter().map(|held| if let Held::Memory { output, .. } = held { Some(*output) } else { None }).collect()
}

/// An op with two empty blocks. They are filled once it stands, so that erasing the kernel erases all that was built.
fn open(b: &mut Builder, def: &'static OpDef, operands: &[Value], args: [&[Type]; 2], results: &[Type]) -> Op {
    let [first, second] = args.map(|args| b.region(args, |_, _| {}));
    b.op(def).operands(operands).results(results.to_vec()).region(first).region(second).build()
}

impl Unroller {
    /// What the block's terminator is given.
    pub(super) fn run(&mut self, b: &mut Builder, block: Block, args: Vec<Held>) -> Option<Vec<Held>> {
        self.held.extend(b.args(block).iter().copied().zip(args));
        let end = b.terminator(block);
        for op in b.ops(block).into_iter().filter(|&op| op != end) {
            let results = self.results_of(b, op)?;
            self.held.extend(b.results(op).iter().copied().zip(results));
        }
        self.all_carried(b, end)
    }

    /// The value in the form in which it can pass from block to block.
    pub(super) fn carried(&mut self, b: &mut Builder, value: Value) -> Option<Held> {
        match self.get(b, value)? {
            Held::Outside(_) => self.elements(b, value).map(Held::Scalars),
            held => Some(held),
        }
    }

    fn all_carried(&mut self, b: &mut Builder, op: Op) -> Option<Vec<Held>> {
        b.operands(op).to_vec().into_iter().map(|value| self.carried(b, value)).collect()
    }

    /// What stands for `sent` where it arrives as these scalars.
    fn receive(&mut self, sent: &[Held], scalars: &[Value]) -> Vec<Held> {
        memories(sent).into_iter().flatten().for_each(|output| _ = self.renew(output));
        let mut scalars = scalars.iter().copied();
        let received = |held: &Held| match *held {
            Held::Scalars(ref old) => Held::Scalars(scalars.by_ref().take(old.len()).collect()),
            Held::Memory { output, .. } => Held::Memory { output, version: self.versions[output] },
            Held::Outside(value) => Held::Outside(value),
        };
        sent.iter().map(received).collect()
    }

    fn results_of(&mut self, b: &mut Builder, op: Op) -> Option<Vec<Held>> {
        let is_scalar = b.operands(op).iter().chain(b.results(op)).all(|&value| b.ty(value).is_scalar());
        match b.name(op) {
            "scf.for" | "scf.while" => {
                let starts = self.all_carried(b, op)?;
                self.repeat(b, op, starts)
            }
            "scf.if" => self.branch(b, op),
            "linalg.index" => {
                let position = *self.point.as_ref()?.get(b.int_attr(op, "dim")? as usize)?;
                Some(vec![Held::Scalars(vec![b.index(position)])])
            }
            _ if b.is(op, &cf::ASSERT) => self.assert(b, op).map(|()| Vec::new()),
            _ if is_scalar && matches!(b.def(op).dialect(), "arith" | "math") => self.compute(b, op),
            _ => self.tensor_op(b, op),
        }
    }

    fn compute(&mut self, b: &mut Builder, op: Op) -> Option<Vec<Held>> {
        // The host reports a division by zero, and a kernel does not.
        let is_safe = |&divisor: &Value| b.constant_int(divisor).is_some_and(|divisor| divisor > 0);
        if b.has(op, Traits::MAY_TRAP) && self.point.is_none() && !b.operands(op).get(1).is_some_and(is_safe) {
            return None;
        }
        let cost = if b.def(op).dialect() == "math" { OPS_IN_A_FUNCTION } else { 1 };
        self.spend(if b.has(op, Traits::CONSTANT) { 0 } else { cost })?;
        let mut mapping = Mapping::default();
        b.operands(op).iter().for_each(|&operand| mapping.insert(operand, self.scalar(operand)));
        let copy = b.clone_op(op, &mut mapping);
        Some(b.results(copy).iter().map(|&result| Held::Scalars(vec![result])).collect())
    }

    /// The number of the assertion that has failed, and whether none has.
    fn failure_so_far(&self, b: &mut Builder) -> Option<(Value, Value)> {
        let (output, position, none) = (self.failure?, b.index(0), b.int(0, &Type::I32));
        let number = serial::load(b, output, position, Type::I32);
        Some((number, b.cmpi(IntPredicate::Eq, number, none)))
    }

    /// After a failure the trip goes on, which is safe since every access is clamped, and then all loops end.
    fn assert(&mut self, b: &mut Builder, op: Op) -> Option<()> {
        let (holds, complaint, output) = (self.scalar(b.operand(op, 0)), b.str_attr(op, "msg")?, self.failure?);
        if !self.complaints.iter().any(|known| known == complaint) {
            self.complaints.push(complaint.to_string());
        }
        let number = self.complaints.iter().position(|known| known == complaint)? as i64 + 1;
        let record = |b: &mut Builder| {
            let (earlier, is_first) = self.failure_so_far(b).expect("there is an output for failures");
            let (number, position) = (b.int(number, &Type::I32), b.index(0));
            let first = b.select(is_first, number, earlier);
            serial::store(b, first, output, position);
            Vec::new()
        };
        scf::if_else(b, holds, &[], |_| Vec::new(), record);
        self.spend(1)
    }

    fn branch(&mut self, b: &mut Builder, op: Op) -> Option<Vec<Held>> {
        let (condition, types) = (self.scalar(b.operand(op, 0)), scalar_types(b, b.results(op)));
        let (new, before, mut ends) =
            (open(b, &scf::IF, &[condition], [&[], &[]], &types), self.versions.clone(), vec![]);
        for side in 0..2 {
            let [old, block] = [op, new].map(|op| b.blocks(b.regions(op)[side]).first().copied());
            let b = &mut b.at(InsertPoint::End(block?));
            self.versions = before.clone();
            let yielded = old.map_or(Some(Vec::new()), |old| self.run(b, old, Vec::new()))?;
            scf::yield_values(b, &scalars(&yielded));
            ends.push((yielded, self.versions.clone()));
        }
        for output in (0..before.len()).filter(|&output| ends.iter().any(|(_, after)| after[output] != before[output]))
        {
            self.renew(output);
        }
        (memories(&ends[0].0) == memories(&ends[1].0)).then(|| self.receive(&ends[0].0, b.results(new)))
    }

    /// Either kind of loop, as an `scf.while`. `starts` stand for its operands.
    pub(super) fn repeat(&mut self, b: &mut Builder, op: Op, mut starts: Vec<Held>) -> Option<Vec<Held>> {
        let (first, body, before) = (b.body(op), b.child_blocks(op).last()?, self.versions.clone());
        let limit_and_step = b.is(op, &scf::FOR).then(|| scalars(&starts.drain(1..3).collect::<Vec<_>>()));
        let [entering, leaving] = [first, body].map(|block| scalar_types(b, b.args(block)));
        self.spend(entering.len())?;
        let new = open(b, &scf::WHILE, &scalars(&starts), [&entering, &leaving], &leaving);
        let [test, trip] = [0, 1].map(|region| b.blocks(b.regions(new)[region])[0]);

        let b = &mut b.at(InsertPoint::End(test));
        let mut forwarded = self.receive(&starts, b.args(test));
        let mut goes_on = match &limit_and_step {
            Some(bounds) => b.cmpi(IntPredicate::Slt, scalars(&forwarded)[0], bounds[0]),
            None => {
                forwarded = self.run(b, first, forwarded)?;
                scalars(&[forwarded.remove(0)])[0]
            }
        };
        if let Some((_, is_well)) = self.failure_so_far(b) {
            goes_on = b.binary(&arith::ANDI, goes_on, is_well);
        }
        b.op(&scf::CONDITION).operand(goes_on).operands(&scalars(&forwarded)).build();

        b.point = InsertPoint::End(trip);
        let args = self.receive(&forwarded, b.args(trip));
        let mut next = self.run(b, body, args)?;
        if let Some(bounds) = &limit_and_step {
            let counter = b.args(trip)[0];
            next.insert(0, Held::Scalars(vec![b.binary(&arith::ADDI, counter, bounds[1])]));
        }
        scf::yield_values(b, &scalars(&next));

        // The next trip must find in each output what this one did: the tensor that is carried, or one from before.
        let carried = memories(&starts);
        let is_kept = |output: usize| carried.contains(&Some(output)) || self.versions[output] == before[output];
        (memories(&next) == carried && (0..before.len()).all(is_kept)).then_some(())?;
        Some(self.receive(&forwarded, b.results(new)).split_off(usize::from(limit_and_step.is_some())))
    }
}
