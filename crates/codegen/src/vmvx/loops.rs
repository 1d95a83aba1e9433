//! Finds the innermost loops that only load, compute what microkernels can, and store, and runs them an op at a time.

use super::{Input, View, call};
use crate::kernel;
use crate::memory::Owner;
use tilery_abi::isa::Op as Instruction;
use tilery_abi::vmvx::Microkernel;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::hal::executable::BINDING_SUBSPAN;
use tilery_dialects::symbolic::{Size, Symbol};
use tilery_dialects::target::Target;
use tilery_dialects::{memref, scf};
use tilery_ir::{Builder, HashMap, InsertPoint, Ir, Mapping, Op, Type, Value};
use tilery_passes::{Pass, hoist_loop_invariants, remove_dead_ops};

pub static LOOPS_TO_MICROKERNELS: Pass = Pass::new(
    "tilery-vmvx-lower-loops-to-microkernels",
    "Has VMVX's microkernels do the loops that copy, fill or compute element by element",
    |ir, root, _| {
        kernel::for_each_function(ir, root, |ir, function| {
            if Target::of(ir, function).has_vmvx_microkernels() {
                hoist_loop_invariants(ir, function);
                remove_dead_ops(ir, function);
                for op in ir.find_all(function, &scf::FOR) {
                    Loop::of(ir, op).into_iter().for_each(|found| found.replace(ir, function));
                }
                remove_dead_ops(ir, function);
            }
            Ok(())
        })
    },
);

/// Fewer would not repay the calls.
const FEWEST_TRIPS: i64 = 16;
/// Trips at a time, so that what lies between two ops stays in the first-level cache.
const RUN: i64 = 512;

/// Those whose microkernel does exactly what `arith` or `math` says. Divisions and shifts of integers do not.
fn microkernel_for(name: &str, ty: &Type) -> Option<Microkernel> {
    use Instruction::*;
    use Microkernel::{Binary, Unary};
    Some(match (name, ty) {
        ("arith.addf", &Type::F32) => Binary(AddF32),
        ("arith.subf", &Type::F32) => Binary(SubF32),
        ("arith.mulf", &Type::F32) => Binary(MulF32),
        ("arith.divf", &Type::F32) => Binary(DivF32),
        ("arith.negf", &Type::F32) => Unary(NegF32),
        ("math.absf", &Type::F32) => Unary(AbsF32),
        ("math.ceil", &Type::F32) => Unary(CeilF32),
        ("math.floor", &Type::F32) => Unary(FloorF32),
        ("math.exp", &Type::F32) => Unary(ExpF32),
        ("math.log", &Type::F32) => Unary(LogF32),
        ("math.rsqrt", &Type::F32) => Unary(RsqrtF32),
        ("arith.addi", &Type::I32) => Binary(AddI32),
        ("arith.subi", &Type::I32) => Binary(SubI32),
        ("arith.muli", &Type::I32) => Binary(MulI32),
        ("arith.andi", &Type::I32) => Binary(AndI32),
        ("arith.ori", &Type::I32) => Binary(OrI32),
        ("arith.xori", &Type::I32) => Binary(XorI32),
        ("math.ctlz", &Type::I32) => Unary(CtlzI32),
        _ => return None,
    })
}

/// The elements that a load or a store goes through.
struct Access {
    memory: Value,
    owner: Owner,
    /// The bytes of an element.
    width: usize,
    /// Where the counter is 0.
    start: Size,
    stride: Size,
}

enum Step {
    Load(Value, Access),
    Compute(Op, Microkernel),
    Store(Value, Access),
}

struct Loop {
    op: Op,
    steps: Vec<Step>,
}

impl Loop {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let (body, bound) = (ir.body(op), |place| ir.constant_int(ir.operand(op, place)));
        let is_short = bound(0).zip(bound(1)).is_some_and(|(lower, upper)| upper.saturating_sub(lower) < FEWEST_TRIPS);
        let counter = ir.args(body)[0];
        let is_plain = ir.results(op).is_empty() && ir.attr(op, "unsignedCmp").is_none() && ir.ty(counter).is_index();
        (is_plain && bound(2) == Some(1) && !is_short).then_some(())?;
        let (mut indices, mut steps) = (HashMap::default(), Vec::new());
        indices.insert(counter, Size::symbol(counter));
        for inner in ir.iter_ops(body).filter(|&inner| inner != ir.terminator(body)) {
            let outside = |value| ir.constant_int(value).map_or_else(|| Size::symbol(value), Size::from);
            let index =
                |value| indices.get(&value).cloned().or((!ir.is_defined_inside(value, op)).then(|| outside(value)));
            let access = || Access::of(ir, inner, counter, index(*ir.port(inner, "indices").first()?)?);
            let operand = |place| index(ir.operand(inner, place));
            match (ir.name(inner), ir.results(inner).first().map(|&result| ir.ty(result))) {
                ("arith.addi", Some(Type::Index)) => _ = indices.insert(ir.result(inner), operand(0)? + operand(1)?),
                ("arith.subi", Some(Type::Index)) => _ = indices.insert(ir.result(inner), operand(0)? - operand(1)?),
                ("arith.muli", Some(Type::Index)) => _ = indices.insert(ir.result(inner), operand(0)? * operand(1)?),
                ("memref.load", _) => steps.push(Step::Load(ir.result(inner), access()?)),
                ("memref.store", _) if !ir.ty(ir.get(inner, "value")).is_index() => {
                    steps.push(Step::Store(ir.get(inner, "value"), access()?));
                }
                (name, ty) => steps.push(Step::Compute(inner, microkernel_for(name, ty?)?)),
            }
        }
        Some(Self { op, steps }).filter(Self::has_independent_trips)
    }

    fn accesses(&self) -> impl Iterator<Item = (&Access, bool)> {
        self.steps.iter().filter_map(|step| match step {
            Step::Load(_, access) => Some((access, false)),
            Step::Store(_, access) => Some((access, true)),
            Step::Compute(..) => None,
        })
    }

    /// Whether each store has its memory to itself, or comes last and only replaces what its own trip has loaded.
    fn has_independent_trips(&self) -> bool {
        let is_last = |store| matches!(self.steps.last(), Some(Step::Store(_, last)) if std::ptr::eq(last, store));
        let allows = |store: &Access, (other, stores): (&Access, bool)| {
            let is_in_place =
                !stores && other.width == store.width && other.start == store.start && other.stride == store.stride;
            std::ptr::eq(store, other) || other.owner != store.owner || (is_in_place && is_last(store))
        };
        let mut stores = self.accesses().filter(|&(_, stores)| stores).map(|(store, _)| store).peekable();
        stores.peek().is_some() && stores.all(|store| self.accesses().all(|other| allows(store, other)))
    }

    /// The loop stays, for the counts and strides that microkernels do not take.
    fn replace(&self, ir: &mut Ir, function: Op) {
        let (lower, upper, b) = (ir.operand(self.op, 0), ir.operand(self.op, 1), &mut Builder::before(ir, self.op));
        let mut least = vec![(b.binary(&arith::SUBI, upper, lower), FEWEST_TRIPS)];
        least.extend(self.accesses().map(|(access, stores)| (access.stride.materialize(b), i64::from(stores))));
        let suits = least.into_iter().fold(b.int(1, &Type::I1), |suits, (value, least)| {
            let least = b.index(least);
            let is_enough = b.cmpi(IntPredicate::Sge, value, least);
            b.binary(&arith::ANDI, is_enough, suits)
        });
        let with_microkernels = |b: &mut Builder| {
            self.emit(b, function, [lower, upper]);
            Vec::new()
        };
        match b.constant_int(suits) {
            Some(0) => return,
            Some(_) => _ = with_microkernels(b),
            None => {
                scf::if_else(b, suits, &[], with_microkernels, |b| {
                    b.clone_op(self.op, &mut Mapping::default());
                    Vec::new()
                });
            }
        }
        b.erase(self.op);
    }

    fn emit(&self, b: &mut Builder, function: Op, [lower, upper]: [Value; 2]) {
        let step = b.index(RUN);
        scf::for_loop(b, lower, upper, step, &[], |b, first, _| {
            let left = b.binary(&arith::SUBI, upper, first);
            let sizes = [b.index(1), b.binary(&arith::MINSI, left, step)];
            let mut run = Run { function, first, sizes, views: HashMap::default() };
            for (place, step) in self.steps.iter().enumerate() {
                run.emit(b, step, self.steps.get(place + 1));
            }
            Vec::new()
        });
    }
}

impl Access {
    /// `None` unless the address moves evenly.
    fn of(ir: &Ir, op: Op, counter: Value, address: Size) -> Option<Self> {
        let memory = ir.get(op, "memref");
        let (source, ty) = (ir.producer(memory)?, ir.ty(memory));
        let is_whole = [&BINDING_SUBSPAN, &memref::ALLOC, &memref::ALLOCA].contains(&ir.def(source));
        let owner = Some(Owner::of(ir, memory)).filter(|owner| is_whole && *owner != Owner::Unknown)?;
        let at = |trip: i64| {
            address.substitute(|symbol| if symbol == Symbol::Value(counter) { trip.into() } else { symbol.into() })
        };
        let (start, stride) = (at(0), at(1) - at(0));
        let width = ty.element().bits().filter(|bits| [8, 16, 32, 64].contains(bits))? as usize / 8;
        let is_flat = ty.rank() == 1 && memref::layout::is_identity(ty);
        (is_flat && address == &start + &(&stride * &Size::symbol(counter))).then_some(Self {
            memory,
            owner,
            width,
            start,
            stride,
        })
    }
}

/// Some trips of a loop.
struct Run {
    function: Op,
    /// The counter of the first.
    first: Value,
    sizes: [Value; 2],
    /// Where each value of the loop's body lies.
    views: HashMap<Value, View>,
}

impl Run {
    fn emit(&mut self, b: &mut Builder, step: &Step, next: Option<&Step>) {
        match *step {
            Step::Load(value, ref access) => _ = self.views.insert(value, self.view(b, access)),
            Step::Compute(op, microkernel) => {
                let (result, operands) = (b.result(op), b.operands(op).to_vec());
                let inputs: Vec<Input> =
                    operands.into_iter().map(|operand| Input::Matrix(self.source(b, operand))).collect();
                let output = match next {
                    Some(Step::Store(stored, access)) if *stored == result => self.view(b, access),
                    _ => self.scratch(b, result, RUN),
                };
                call(b, microkernel, &inputs, output, &self.sizes);
                self.views.insert(result, output);
            }
            Step::Store(value, ref access) => {
                let (output, held) = (self.view(b, access), self.views.get(&value).copied());
                if held.is_none() && access.width == 4 && access.stride.is(1) {
                    let bits = b.cast(&arith::BITCAST, value, &Type::I32);
                    call(b, Microkernel::Fill, &[Input::Number(bits)], output, &self.sizes);
                } else if held.is_none_or(|held| held.memory != access.memory) {
                    let source = self.source(b, value);
                    call(b, Microkernel::Copy(access.width as u8), &[Input::Matrix(source)], output, &self.sizes);
                }
            }
        }
    }

    fn view(&self, b: &mut Builder, access: &Access) -> View {
        let offset = (&access.start + &(&access.stride * &Size::symbol(self.first))).materialize(b);
        View { memory: access.memory, offset, sizes: self.sizes, strides: [b.index(0), access.stride.materialize(b)] }
    }

    /// Local memory for a value of each trip, or for one value that all share.
    fn scratch(&self, b: &mut Builder, like: Value, length: i64) -> View {
        let (element, start) = (b.ty(like).clone(), InsertPoint::start(b, b.body(self.function)));
        let (memory, zero) = (memref::alloc(&mut b.at(start), length, element), b.index(0));
        View { memory, offset: zero, sizes: self.sizes, strides: [zero, b.index((length > 1).into())] }
    }

    fn source(&mut self, b: &mut Builder, value: Value) -> View {
        if !self.views.contains_key(&value) {
            let shared = self.scratch(b, value, 1);
            memref::store(b, value, shared.memory, shared.offset);
            self.views.insert(value, shared);
        }
        self.views[&value]
    }
}
