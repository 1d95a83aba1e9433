//! Gives bytes to the values of each region: an allocation for one that outlives it, or else a slice of its arena.

use crate::host;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::iree_tensor_ext::Access;
use tilery_dialects::{flow, placement, stream};
use tilery_ir::{Attr, Builder, HashMap, HashSet, Ir, Op, Type, Value};
use tilery_passes::Pass;

pub static SCHEDULE_ALLOCATION: Pass = Pass::new(
    "iree-stream-schedule-allocation",
    "Allocates each region's results and one arena for the rest, and turns its work into commands",
    |ir, module, _| {
        for op in host::ops(ir, module) {
            if ir.is_live(op) && ir.is(op, &stream::ASYNC_EXECUTE) {
                allocate(&mut Builder::before(ir, op), op);
            }
        }
        Ok(())
    },
);

/// A resource, and an offset in it.
type Place = [Value; 2];

struct Plan {
    /// For a tied result, the first value that had its bytes.
    origins: HashMap<Value, Value>,
    places: HashMap<Value, Place>,
    zero: Value,
}

fn allocate(b: &mut Builder, execute: Op) {
    let (before, device) = (b.previous(execute), placement::device_of(b, execute));
    let mut work = b.ops(b.body(execute));
    let end = work.pop().expect("a region ends in a yield");
    let mut plan = Plan { origins: HashMap::default(), places: HashMap::default(), zero: b.index(0) };
    let fresh = plan.follow_ties(b, &work);
    let kept: Vec<Value> = b.operands(end).iter().map(|&value| plan.origin(value)).collect();
    let outlives: HashSet<Value> = kept.iter().copied().collect();
    let (results, transients): (Vec<Value>, Vec<Value>) = fresh.into_iter().partition(|value| outlives.contains(value));
    for result in results {
        let size = size_of(b, result);
        plan.places.insert(result, [b.op(&stream::RESOURCE_ALLOC).operand(size).value(stream::resource()), plan.zero]);
    }
    work.retain(|&op| !b.is(op, &stream::ASYNC_ALLOCA));
    plan.place_in_arena(b, &work, transients);
    if !work.is_empty() {
        let commands = b.region(&[], |b, _| work.iter().for_each(|&op| plan.command(b, op)));
        b.op(&stream::CMD_EXECUTE).region(commands).build();
    }
    let built = std::iter::successors(b.previous(execute), |&op| b.previous(op)).take_while(|&op| Some(op) != before);
    let on_device = built.filter(|&op| b.is(op, &stream::RESOURCE_ALLOC) || b.is(op, &stream::CMD_EXECUTE));
    on_device.collect::<Vec<_>>().into_iter().for_each(|op| placement::set_device(b, op, device));
    let kept: Vec<Value> = kept.into_iter().map(|value| plan.places.get(&value).map_or(value, |at| at[0])).collect();
    b.replace_op(execute, &kept);
}

fn size_of(ir: &Ir, value: Value) -> Value {
    host::result_size(ir, value).expect("the value is a result of work")
}

impl Plan {
    fn origin(&self, value: Value) -> Value {
        self.origins.get(&value).copied().unwrap_or(value)
    }

    /// Returns the values that need new bytes.
    fn follow_ties(&mut self, ir: &Ir, work: &[Op]) -> Vec<Value> {
        let mut fresh = Vec::new();
        for &op in work {
            for (position, &result) in ir.results(op).iter().enumerate() {
                match host::tied_argument(ir, op, position) {
                    Some(argument) => _ = self.origins.insert(result, self.origin(argument)),
                    None => fresh.push(result),
                }
            }
        }
        fresh
    }

    fn place_in_arena(&mut self, b: &mut Builder, commands: &[Op], mut transients: Vec<Value>) {
        let mut lifetimes = HashMap::<Value, [i64; 2]>::default();
        for (&op, step) in commands.iter().zip(0..) {
            for &value in b.operands(op).iter().chain(b.results(op)) {
                lifetimes.entry(self.origin(value)).or_insert([step; 2])[1] = step;
            }
        }
        transients.retain(|value| lifetimes.contains_key(value));
        if transients.is_empty() {
            return;
        }
        let sizes: Vec<Value> = transients.iter().map(|&value| size_of(b, value)).collect();
        let steps = Attr::i64_array(transients.iter().flat_map(|value| lifetimes[value]));
        let pack = b.op(&stream::RESOURCE_PACK).operands(&sizes).attr("lifetimes", steps);
        let pack = pack.results(vec![Type::Index; 1 + sizes.len()]).build();
        let total = b.result(pack);
        let arena = b.op(&stream::RESOURCE_ALLOC).operand(total).value(stream::resource());
        self.places.extend(transients.into_iter().zip(b.results(pack)[1..].iter().map(|&offset| [arena, offset])));
    }

    fn place(&self, ir: &Ir, value: Value) -> Place {
        let origin = self.origin(value);
        // Binding the pool itself spares the host a subview of each constant in each call.
        let outer = || match ir.produced_by(origin, &stream::RESOURCE_SUBVIEW) {
            Some(subview) => [ir.get(subview, "source"), ir.get(subview, "offset")],
            None => [origin, self.zero],
        };
        self.places.get(&origin).copied().unwrap_or_else(outer)
    }

    fn command(&self, b: &mut Builder, op: Op) {
        b.loc = b.location(op).clone();
        if b.is(op, &stream::ASYNC_CLONE) {
            let [source, target] = [b.operand(op, 0), b.result(op)].map(|value| self.place(b, value));
            let operands = [&source[..], &target, &[b.operand(op, 1)]].concat();
            b.op(&stream::CMD_COPY).operands(&operands).build();
        } else if b.is(op, &stream::ASYNC_COLLECTIVE) {
            let [source, target] = [b.get(op, "source"), b.result(op)].map(|value| self.place(b, value));
            let (given, attrs) = (b.operands(op), b.attrs(op).clone());
            let operands = [&given[..3], &source, &given[4..5], &target, &given[5..]].concat();
            b.op(&stream::CMD_COLLECTIVE).operands(&operands).attrs(attrs).build();
        } else if b.is(op, &stream::ASYNC_SPLAT) {
            let [target, offset] = self.place(b, b.result(op));
            let operands = [b.operand(op, 0), target, offset, b.operand(op, 1)];
            b.op(&stream::CMD_FILL).operands(&operands).build();
        } else {
            self.dispatch(b, op);
        }
    }

    fn dispatch(&self, b: &mut Builder, op: Op) {
        let ties: Vec<Option<usize>> =
            (0..b.results(op).len()).map(|result| flow::tied_operand(b, op, result)).collect();
        let (mut scalars, mut bound) = (Vec::new(), Vec::new());
        for (position, &argument) in b.port(op, "arguments").iter().enumerate() {
            if stream::is_resource(b.ty(argument)) {
                let access = if ties.contains(&Some(position)) { Access::ReadWrite } else { Access::ReadOnly };
                bound.push((access, argument, b.port(op, "argument_sizes")[bound.len()]));
            } else {
                scalars.push(argument);
            }
        }
        let untied = b.results(op).iter().zip(&ties).filter(|(_, tie)| tie.is_none());
        bound.extend(untied.map(|(&result, _)| (Access::WriteOnly, result, size_of(b, result))));

        let accesses = Attr::i64_array(bound.iter().map(|&(access, ..)| access as i64));
        let (resources, offsets): (Vec<Value>, Vec<Value>) =
            bound.iter().map(|&(_, value, _)| <(Value, Value)>::from(self.place(b, value))).unzip();
        let lengths: Vec<Value> = bound.iter().map(|&(.., length)| length).collect();
        let workload = b.port(op, "workload").to_vec();
        let entry_point = b.attr(op, "entry_point").expect("a dispatch has an entry point").clone();
        let ports = [workload, scalars, resources, offsets, lengths];
        let command = ports.iter().fold(b.op(&stream::CMD_DISPATCH), |command, port| command.operands(port));
        command.attr("entry_point", entry_point).attr("resource_accesses", accesses).build();
    }
}
