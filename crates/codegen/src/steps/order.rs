//! A load gives a value, but a step reads the memory only as it needs each element. Where a store could come between
//! the two, a copy is made.

use super::local::Locals;
use super::{sources, statements, statements_of_kind, tensors_read_by};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_tensor_ext::{self as ext, DISPATCH_TENSOR_LOAD as LOAD, DISPATCH_TENSOR_STORE as STORE};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::linalg_ext;
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::{Builder, HashMap, HashSet, InsertPoint, Ir, Op, Traits, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Memory {
    Binding(Option<i64>),
    Local(Value),
}

/// What a load or a store goes to.
pub(super) fn memory_of(ir: &Ir, access: Op) -> Option<Memory> {
    let (tensor, _) = ext::accessed(ir, access)?;
    let subspan = ir.produced_by(tensor, &hal::BINDING_SUBSPAN);
    Some(subspan.map_or(Memory::Local(tensor), |subspan| Memory::Binding(ir.int_attr(subspan, "binding"))))
}

/// The sizes of all that a load or store reaches into, and its slice of that.
pub(super) fn place_of(ir: &Ir, shapes: &mut Shapes, access: Op) -> (Vec<Size>, Slice) {
    let (tensor, dims) = ext::accessed(ir, access).expect("it is a load or a store");
    let whole = ext::tensor_of(ir.ty(tensor)).expect("the verifier checks the port");
    (shapes.mixed(ir, whole.shape(), dims), Slice::of(ir, shapes, access))
}

/// Whether each element that `store` writes depends on `load` only through the element that it replaces.
pub(super) fn reads_in_step(ir: &Ir, store: Op, load: Op) -> bool {
    let (mut shapes, loaded, stored) = (Shapes::default(), ir.result(load), ir.get(store, "value"));
    // The values that depend on the load, and among them those that do so element by element.
    let (mut dependent, mut aligned) = (HashSet::default(), HashSet::default());
    dependent.insert(loaded);
    aligned.insert(loaded);
    for op in sources(ir, store) {
        if !tensors_read_by(ir, op).iter().any(|read| dependent.contains(read)) {
            continue;
        }
        for (position, &result) in ir.results(op).iter().enumerate() {
            let is_in_step = |operand: usize| {
                if ir.is(op, &linalg::GENERIC) {
                    let generic = Generic::of(ir, op);
                    return generic.is_regular() && generic.maps[operand] == generic.output_maps()[position];
                }
                ir.is(op, &linalg::FILL)
                    || (!linalg_ext::updated_in_place(ir, op).is_empty()
                        && operand == ir.operand_range(op, "outputs").start + position)
            };
            let mut reads = ir.operands(op).iter().enumerate().filter(|(_, read)| dependent.contains(*read));
            if reads.all(|(operand, read)| aligned.contains(read) && is_in_step(operand))
                && !ir.captures(op).iter().any(|read| dependent.contains(read))
            {
                aligned.insert(result);
            }
        }
        dependent.extend(ir.results(op));
    }
    !dependent.contains(&stored)
        || (aligned.contains(&stored) && place_of(ir, &mut shapes, load) == place_of(ir, &mut shapes, store))
}

/// The stores of a kernel, and the place of each statement in its text.
struct Order {
    places: HashMap<Op, usize>,
    stores: Vec<Op>,
}

impl Order {
    fn of(ir: &Ir, function: Op) -> Self {
        let places = statements(ir, function).into_iter().zip(0..).collect();
        Self { places, stores: statements_of_kind(ir, function, &STORE) }
    }

    /// Whether the memory may be written after `load` and before a run of `user`.
    fn is_stale(&self, ir: &Ir, load: Op, user: Op) -> bool {
        let repeats = |&outer: &Op| ir.has(outer, Traits::LOOP) && !ir.is_within(load, outer);
        let (outermost, between) = (ir.ancestors(user).filter(repeats).last(), self.places[&load]..self.places[&user]);
        self.stores.iter().filter(|&&store| memory_of(ir, store) == memory_of(ir, load)).any(|&store| {
            between.contains(&self.places[&store]) || outermost.is_some_and(|outer| ir.is_within(store, outer))
        })
    }
}

/// Where all of a tensor is loaded, given a new slice and stored back, stores the slice alone.
pub(super) fn store_only_inserted_slices(ir: &mut Ir, function: Op) {
    for store in statements_of_kind(ir, function, &STORE) {
        let Some(insert) = ir.produced_by(ir.get(store, "value"), &tensor::INSERT_SLICE) else { continue };
        let Some(load) = ir.produced_by(ir.get(insert, "dest"), &LOAD) else { continue };
        let mut shapes = Shapes::default();
        let [from, to] = [load, store].map(|access| place_of(ir, &mut shapes, access));
        let is_whole = to.1 == Slice::whole(&to.0) && ir.ty(ir.result(load)).rank() == to.0.len();
        let is_same = memory_of(ir, load) == memory_of(ir, store) && from == to;
        if is_whole && is_same && !Order::of(ir, function).is_stale(ir, load, store) {
            let (source, target, dims) =
                (ir.get(insert, "source"), ir.get(store, "target"), ir.port(store, "target_dims").to_vec());
            let b = &mut Builder::before(ir, store);
            ext::build_with_slice_of(b, &STORE, &[&[source], &[target], &dims], Vec::new(), insert);
            ir.erase(store);
        }
    }
}

/// Leaves alone the loads `in_place`, which are meant to be overwritten.
pub(super) fn protect_loads(ir: &mut Ir, locals: &Locals, function: Op, in_place: &[Op]) {
    let loads_of = |ir: &Ir, store: Op| -> Vec<Op> {
        sources(ir, store).into_iter().filter(|op| ir.is(*op, &LOAD) && !in_place.contains(op)).collect()
    };
    let (order, mut stale) = (Order::of(ir, function), Vec::new());
    for &store in &order.stores {
        let loads = loads_of(ir, store).into_iter().filter(|&load| order.is_stale(ir, load, store));
        stale.extend(loads.filter(|load| !stale.contains(load)).collect::<Vec<_>>());
    }
    for load in stale {
        let (value, mut b) = (ir.result(load), Builder::before(ir, load));
        b.point = InsertPoint::after(&b, load);
        let local = locals.like(&mut b, value);
        let (store, copy) = (local.store(&mut b, value), local.load(&mut b));
        ir.replace_uses_if(value, copy, |_, used| used.op != store);
    }
    for store in order.stores {
        let is_overtaken = |load: Op| memory_of(ir, load) == memory_of(ir, store) && !reads_in_step(ir, store, load);
        if loads_of(ir, store).into_iter().any(is_overtaken) {
            let (value, b) = (ir.get(store, "value"), &mut Builder::before(ir, store));
            let local = locals.like(b, value);
            local.store(b, value);
            let copy = local.load(b);
            b.set_operand(store, 0, copy);
        }
    }
}
