//! A trip of a loop on the host costs microseconds. A loop that does less work than that becomes one kernel, in which
//! small tensors are scalars and large ones are updated in place.

mod control;
mod tensors;

use super::host_loops;
use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::iree_codegen::is_steered;
use tilery_dialects::linalg_ext::{self, serial};
use tilery_dialects::{cf, globals, linalg, scf, tensor};
use tilery_ir::{Builder, HashMap, InsertPoint, Ir, Op, Type, Value};
use tilery_passes::Pass;

pub static SMALL_LOOPS_TO_KERNELS: Pass = Pass::new(
    "tilery-small-loops-to-kernels",
    "Turns each loop of little work into one tilery.serial",
    |ir, root, _| {
        for op in host_loops(ir, root) {
            if ir.is_live(op) && is_candidate(ir, op) && !would_copy_state(ir, op) {
                convert(&mut Builder::before(ir, op), op);
            }
        }
        Ok(())
    },
);

/// In a tensor that is held as scalars.
const MOST_ELEMENTS: i64 = 64;
/// Scalar ops in the kernel. More take longer than the dispatches that they replace, and long to compile.
const MOST_OPS: usize = 4000;
/// Under the kernel ABI's limits on bindings and on words of scalars.
const MOST_ARGUMENTS: usize = 28;

fn is_large(ty: &Type) -> bool {
    ty.is_tensor() && ty.element_count().is_none_or(|count| count > MOST_ELEMENTS)
}

/// Whether the loop has dispatches to save, and all its sizes are fixed.
fn is_candidate(ir: &Ir, op: Op) -> bool {
    let ops = [vec![op], ir.descendants(op)].concat();
    let is_fixed = |&value: &Value| {
        let ty = ir.ty(value);
        ty.element().is_scalar() && (!ty.is_tensor() || ty.element_count().is_some_and(|count| count > 0))
    };
    let dispatches =
        |&op: &Op| [&linalg::GENERIC, &tensor::INSERT_SLICE, &linalg_ext::SCATTER].iter().any(|def| ir.is(op, def));
    ops.iter().any(dispatches)
        && !ops.iter().any(|&op| is_steered(ir, op))
        && ops.iter().all(|&op| ir.operands(op).iter().chain(ir.results(op)).all(is_fixed))
}

/// A kernel reports a failure only after it has run, so it would have to update a copy of a global. The host checks first.
fn would_copy_state(ir: &Ir, op: Op) -> bool {
    /// About as many elements are copied in the time of a trip on the host.
    const ELEMENTS_PER_TRIP: i64 = 4096;
    let bound = |position| ir.is(op, &scf::FOR).then(|| ir.constant_int(ir.operand(op, position)))?;
    let trips = || bound(1)?.checked_sub(bound(0)?)?.checked_div(bound(2)?);
    let cheap = trips().unwrap_or(1).saturating_mul(ELEMENTS_PER_TRIP);
    let is_dear = |&start: &Value| ir.ty(start).element_count() > Some(cheap) && globals::is_state(ir, start);
    ir.operands(op).iter().any(is_dear) && !ir.find_all(op, &cf::ASSERT).is_empty()
}

/// What stands in the kernel for a value of the loop.
#[derive(Clone)]
enum Held {
    /// A scalar, or the elements of a small tensor in order.
    Scalars(Vec<Value>),
    /// A large tensor, which an output holds until the next write to that.
    Memory { output: usize, version: usize },
    /// A tensor from before the loop.
    Outside(Value),
}

/// Builds the kernel's code. Its methods give `None` for a loop that has to stay on the host.
struct Unroller {
    serial: Op,
    held: HashMap<Value, Held>,
    /// Of each output, and the latest of all.
    versions: Vec<usize>,
    latest_version: usize,
    /// The position in the generic that is being unrolled.
    point: Option<Vec<i64>>,
    spare_ops: usize,
    /// The output that holds the number, from 1, of the first of the `complaints` whose assertion failed.
    failure: Option<usize>,
    complaints: Vec<String>,
}

impl Unroller {
    fn spend(&mut self, ops: usize) -> Option<()> {
        self.spare_ops = self.spare_ops.checked_sub(ops)?;
        Some(())
    }

    /// Makes all that stood for the output's contents stale.
    fn renew(&mut self, output: usize) -> Held {
        self.latest_version += 1;
        self.versions[output] = self.latest_version;
        Held::Memory { output, version: self.latest_version }
    }

    fn get(&self, ir: &Ir, value: Value) -> Option<Held> {
        match self.held.get(&value) {
            Some(&Held::Memory { output, version }) if self.versions[output] != version => None,
            Some(held) => Some(held.clone()),
            None if ir.ty(value).is_tensor() => Some(Held::Outside(value)),
            None => Some(Held::Scalars(vec![value])),
        }
    }

    fn scalar(&self, value: Value) -> Value {
        match self.held.get(&value) {
            Some(Held::Scalars(scalars)) => scalars[0],
            _ => value,
        }
    }
}

/// The kernel's outputs: the large tensors that the loop starts with, its other results that are used, and a failure.
fn outputs(b: &mut Builder, op: Op) -> Vec<Value> {
    let mut outputs: Vec<Value> = b.operands(op).iter().copied().filter(|&start| is_large(b.ty(start))).collect();
    for result in b.results(op).to_vec() {
        let ty = b.ty(result).clone();
        if !is_large(&ty) && !b.uses(result).is_empty() {
            let ty = if ty.is_tensor() { ty } else { Type::tensor([], ty) };
            outputs.push(b.op(&tensor::EMPTY).value(ty));
        }
    }
    if !b.find_all(op, &cf::ASSERT).is_empty() {
        outputs.push(tensor::empty(b, &[], Type::I32));
    }
    outputs
}

fn convert(b: &mut Builder, op: Op) {
    let outputs = outputs(b, op);
    if outputs.is_empty() {
        return;
    }
    let (types, region) = (b.types(&outputs), b.region(&[], |b, _| _ = b.op(&linalg_ext::YIELD).build()));
    let serial = b.op(&linalg_ext::SERIAL).operands(&[]).operands(&outputs).results(types).region(region).build();
    let mut unroller = Unroller {
        serial,
        held: HashMap::default(),
        versions: vec![0; outputs.len()],
        latest_version: 0,
        point: None,
        spare_ops: MOST_OPS,
        failure: (!b.find_all(op, &cf::ASSERT).is_empty()).then_some(outputs.len() - 1),
        complaints: Vec::new(),
    };
    let end = InsertPoint::Before(b.terminator(b.body(serial)));
    let places = fill(&mut b.at(end), &mut unroller, op);
    let captures =
        b.captures(serial).into_iter().filter(|&value| b.ty(value).is_tensor() || b.constant_of(value).is_none());
    let (tensors, scalars): (Vec<Value>, Vec<Value>) = captures.partition(|&value| b.ty(value).is_tensor());
    let Some(places) = places.filter(|_| scalars.len().max(tensors.len() + outputs.len()) <= MOST_ARGUMENTS) else {
        return b.erase(serial);
    };
    if let Some(output) = unroller.failure {
        let failure = b.results(serial)[output];
        let failure = tensor::extract(b, failure, &[]);
        for (complaint, number) in unroller.complaints.into_iter().zip(1..) {
            let number = b.int(number, &Type::I32);
            let holds = b.cmpi(IntPredicate::Ne, failure, number);
            cf::assert(b, holds, complaint);
        }
    }
    for (result, output) in places {
        let tensor = b.results(serial)[output];
        let new = if b.ty(result).is_tensor() { tensor } else { tensor::extract(b, tensor, &[]) };
        b.replace_uses(result, new);
    }
    b.erase(op);
}

/// Builds the kernel's code, and gives each used result of the loop with its output.
fn fill(b: &mut Builder, unroller: &mut Unroller, op: Op) -> Option<Vec<(Value, usize)>> {
    if let Some(output) = unroller.failure {
        let (none, position) = (b.int(0, &Type::I32), b.index(0));
        serial::store(b, none, output, position);
    }
    let (mut starts, mut outputs, mut places) = (Vec::new(), 0.., Vec::new());
    for start in b.operands(op).to_vec() {
        starts.push(if is_large(b.ty(start)) {
            unroller.renew(outputs.next()?)
        } else {
            unroller.carried(b, start)?
        });
    }
    let ends = unroller.repeat(b, op, starts)?;
    for (result, held) in b.results(op).to_vec().into_iter().zip(ends) {
        match held {
            _ if b.uses(result).is_empty() => {}
            Held::Memory { output, .. } => places.push((result, output)),
            Held::Scalars(elements) => {
                let output = outputs.next()?;
                for (element, position) in elements.into_iter().zip(0..) {
                    let position = b.index(position);
                    serial::store(b, element, output, position);
                }
                places.push((result, output));
            }
            Held::Outside(_) => return None,
        }
    }
    Some(places)
}
