//! Makes a global of each slot, loads it in place of its input, and stores it in place of its output.

use super::names::Slot;
use super::sizes::Layout;
use super::{DIM_NAMES, compare};
use crate::mlir::retype::OUTSIDE_TYPE;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::{self, Shapes, Size, Symbol};
use tilery_dialects::{cf, flow, function, linalg, scf, tensor, util};
use tilery_ir::{Attr, Attrs, Builder, HashMap, HashSet, InsertPoint, Ir, Location, Op, SymbolTable, Type, Value};

/// A slot's name becomes its global's, which differs only if another symbol has it.
pub fn move_into_globals(ir: &mut Ir, root: Op, slots: &mut [Slot], layout: &Layout) {
    let (mut symbols, start) = (SymbolTable::new(ir, root), InsertPoint::start(ir, ir.body(root)));
    for (slot, axes) in slots.iter_mut().zip(&layout.axes) {
        let mut b = Builder::new(ir, start, Location::named(slot.name.as_str()));
        let global = util::global(&mut b, "", slot.ty().clone(), None);
        slot.name = symbols.insert(ir, global, &slot.name);
        ir.set_attr(global, "is_mutable", Attr::Unit);
        if slot.readers[0].element != *slot.ty().element() {
            ir.set_attr(global, OUTSIDE_TYPE, slot.readers[0].element.clone());
        }
        if !slot.ty().has_static_shape() {
            let names = axes.iter().map(|class| class.map_or("", |class| layout.classes[class].name.as_str()));
            ir.set_attr(global, DIM_NAMES, Attr::array(names));
        }
    }
    for &function in &layout.functions {
        let state = State { slots, layout, function };
        let (start, location) = (InsertPoint::start(ir, ir.body(function)), ir.location(function).clone());
        state.load(&mut Builder::new(ir, start, location));
        remove_needless_ties(ir, function);
        function::returns(ir, function).into_iter().for_each(|end| state.store(&mut Builder::before(ir, end), end));
        state.shorten_signature(ir);
    }
}

pub fn load(b: &mut Builder, slot: &Slot) -> Value {
    util::load_global(b, &slot.name, slot.ty().clone())
}

/// The size that a class has now.
pub fn current_size(b: &mut Builder, slots: &[Slot], layout: &Layout, class: usize) -> Size {
    let (slot, axis) = layout.classes[class].members[0];
    Symbol::Dim(load(b, &slots[slot]), axis).into()
}

/// A tensor of `ty` whose elements, if it has any, are yet to be written.
pub fn empty(b: &mut Builder, ty: &Type, sizes: &[Size]) -> Value {
    let dims = symbolic::dynamic_dims(b, ty, sizes);
    b.op(&tensor::EMPTY).operands(&dims).value(ty.clone())
}

pub fn zeros(b: &mut Builder, ty: &Type, sizes: &[Size]) -> Value {
    let (zero, output) = (b.number(0.0, ty.element()), empty(b, ty, sizes));
    linalg::fill(b, zero, output)
}

pub fn without_ties(ir: &Ir, tensor: Value) -> Value {
    ir.produced_by(tensor, &flow::TENSOR_TIE_SHAPE).map_or(tensor, |tie| without_ties(ir, ir.operand(tie, 0)))
}

/// The importer has stated the equalities that the loads now state.
fn remove_needless_ties(ir: &mut Ir, function: Op) {
    for tie in ir.find_all(function, &flow::TENSOR_TIE_SHAPE) {
        let source = ir.operand(tie, 0);
        if symbolic::dims(ir, source) == symbolic::dims(ir, ir.result(tie)) {
            ir.replace_op(tie, &[source]);
        }
    }
}

/// The state as one function sees it.
struct State<'a> {
    slots: &'a [Slot],
    layout: &'a Layout,
    function: Op,
}

/// By class.
type Sizes = HashMap<usize, Size>;

impl State<'_> {
    fn classes_of(&self, slot: usize) -> impl Iterator<Item = usize> {
        self.layout.axes[slot].iter().flatten().copied()
    }

    fn is_given(&self, class: usize) -> bool {
        self.layout.classes[class].given.contains_key(&self.function)
    }

    fn shape(&self, slot: usize, sizes: &Sizes) -> Vec<Size> {
        let axes = self.layout.axes[slot].iter().zip(self.slots[slot].ty().shape());
        axes.map(|(class, &size)| class.map_or(size.into(), |class| sizes[&class].clone())).collect()
    }

    fn growing_classes(&self, slot: usize) -> Vec<usize> {
        self.classes_of(slot).filter(|&class| !self.is_given(class)).collect()
    }

    fn load(&self, b: &mut Builder) {
        let read: Vec<usize> =
            (0..self.slots.len()).filter(|&slot| self.slots[slot].reader(self.function).is_some()).collect();
        let (mut found, mut classes) = (Sizes::default(), Vec::new());
        for class in read.iter().flat_map(|&slot| self.classes_of(slot)) {
            found.entry(class).or_insert_with(|| {
                classes.push(class);
                current_size(b, self.slots, self.layout, class)
            });
        }
        let mut sizes = found.clone();
        for &class in classes.iter().filter(|&&class| self.is_given(class)) {
            sizes.insert(class, self.settle(b, class, &found));
        }

        let given = |slot: usize| self.classes_of(slot).filter(|&class| self.is_given(class)).collect::<Vec<_>>();
        let differs = |b: &mut Builder, classes: &[usize]| {
            let each = classes.iter().map(|class| compare(b, IntPredicate::Ne, &found[class], &sizes[class]));
            let each: Vec<Value> = each.collect();
            each.into_iter().reduce(|any, next| b.binary(&arith::ORI, any, next))
        };
        // An empty cache is shaped in its global, so that the rest of the call finds it there and can append in place.
        // Should the call fail, it is as empty as it was.
        let (mut caches, fixed): (Vec<usize>, Vec<usize>) =
            read.iter().partition(|&&slot| !self.growing_classes(slot).is_empty());
        caches.sort_by_key(|&slot| given(slot));
        for alike in caches.chunk_by(|&one, &other| given(one) == given(other)) {
            let Some(condition) = differs(b, &given(alike[0])) else { continue };
            scf::if_then(b, condition, |b| {
                for &slot in alike {
                    let nothing = empty(b, self.slots[slot].ty(), &self.shape(slot, &sizes));
                    util::store_global(b, &self.slots[slot].name, nothing);
                }
            });
        }
        let mut values: Vec<(usize, Value)> = Vec::new();
        for &slot in &fixed {
            let (ty, shape) = (self.slots[slot].ty(), self.shape(slot, &sizes));
            let loaded = load(b, &self.slots[slot]);
            let or_zeros = differs(b, &given(slot)).map(|condition| {
                scf::if_else(b, condition, std::slice::from_ref(ty), |b| vec![zeros(b, ty, &shape)], |_| vec![loaded])
            });
            values.push((slot, or_zeros.map_or(loaded, |results| results[0])));
        }
        values.extend(caches.iter().map(|&slot| (slot, load(b, &self.slots[slot]))));
        // What grows is measured on the very tensor that is used.
        for &class in classes.iter().filter(|&&class| !self.is_given(class)) {
            let (first, axis) = self.layout.classes[class].members[0];
            let (_, value) = values.iter().find(|(slot, _)| *slot == first).expect("a class is read whole");
            sizes.insert(class, Symbol::Dim(*value, axis).into());
        }
        for (slot, value) in values {
            let is_static = b.ty(value).has_static_shape() || !b.ty(value).is_tensor();
            let value = if is_static { value } else { flow::tie_shape(b, value, &self.shape(slot, &sizes)) };
            let input = self.slots[slot].reader(self.function).expect("it is read").index;
            let argument = b.args(b.body(self.function))[input];
            b.replace_uses(argument, value);
        }
    }

    /// The size that a class has in this call: while all its tensors are empty, the one that the inputs give.
    fn settle(&self, b: &mut Builder, class: usize, found: &Sizes) -> Size {
        let about = &self.layout.classes[class];
        let (given, mut is_fresh, mut seen) = (&about.given[&self.function], b.constant(true), HashSet::default());
        for &(slot, _) in &about.members {
            let deciding = Some(self.growing_classes(slot)).filter(|growing| !growing.is_empty());
            let deciding = deciding.unwrap_or_else(|| self.classes_of(slot).collect());
            if seen.insert(deciding.clone()) {
                let is_empty = deciding.iter().fold(b.constant(false), |any, class| {
                    let is_zero = compare(b, IntPredicate::Eq, &found[class], &0.into());
                    b.binary(&arith::ORI, any, is_zero)
                });
                is_fresh = b.binary(&arith::ANDI, is_fresh, is_empty);
            }
        }
        let (now, wanted) = (found[&class].materialize(b), given.size.materialize(b));
        if !given.is_required {
            return Size::symbol(b.select(is_fresh, wanted, now));
        }
        let agrees = b.cmpi(IntPredicate::Eq, now, wanted);
        let fits = b.binary(&arith::ORI, is_fresh, agrees);
        let (name, source) = (&about.name, &given.source);
        cf::assert(b, fits, format!("'{name}' of the state must equal {source}; reset the state to change it"));
        given.size.clone()
    }

    fn store(&self, b: &mut Builder, end: Op) {
        let (mut shapes, mut sizes, mut checked) = (Shapes::default(), HashMap::default(), HashSet::default());
        let mut stores = Vec::new();
        for (slot, axes) in self.slots.iter().zip(&self.layout.axes) {
            let Some(output) = slot.writer(self.function) else { continue };
            let (value, name) = (b.operand(end, output.index), &output.name);
            let own = shapes.dims(b, value);
            for (axis, size) in own.iter().enumerate() {
                let fixed = slot.ty().shape()[axis];
                let (wanted, what) = match axes[axis] {
                    None => (fixed.into(), format!("be {fixed}")),
                    Some(class) => {
                        let (wanted, first): &(Size, &String) = sizes.entry(class).or_insert((size.clone(), name));
                        (wanted.clone(), format!("equal '{}' of '{first}'", self.layout.classes[class].name))
                    }
                };
                if *size != wanted && checked.insert(size - &wanted) {
                    let agrees = compare(b, IntPredicate::Eq, size, &wanted);
                    cf::assert(b, agrees, format!("dimension {axis} of '{name}' must {what} to be kept as state"));
                }
            }
            let source = b.produced_by(without_ties(b, value), &util::GLOBAL_LOAD);
            if source.is_none_or(|load| util::global_name(b, load) != slot.name) {
                stores.push((slot, value, own));
            }
        }
        // After every check, so that a call that fails stores nothing.
        for (slot, value, sizes) in stores {
            let has_type = b.ty(value) == slot.ty();
            let value = if has_type { value } else { flow::reshape_to(b, value, slot.ty().clone(), &sizes) };
            util::store_global(b, &slot.name, value);
        }
    }

    fn shorten_signature(&self, ir: &mut Ir) {
        let (function, signature) = (self.function, function::signature(ir, self.function).clone());
        let read: HashSet<usize> = self.slots.iter().filter_map(|slot| Some(slot.reader(function)?.index)).collect();
        let written: HashSet<usize> = self.slots.iter().filter_map(|slot| Some(slot.writer(function)?.index)).collect();
        for index in (0..signature.inputs.len()).rev().filter(|index| read.contains(index)) {
            ir.remove_arg(ir.body(function), index);
        }
        for end in function::returns(ir, function) {
            let results = without(ir.operands(end), &written);
            ir.set_operands(end, &results);
        }
        for (key, gone) in [("arg_attrs", &read), ("res_attrs", &written)] {
            let rest = ir.remove_attr(function, key).and_then(|all| Some(without(all.as_array()?, gone)));
            if let Some(rest) = rest.filter(|rest| !rest.iter().filter_map(Attr::as_dict).all(Attrs::is_empty)) {
                ir.set_attr(function, key, Attr::array(rest));
            }
        }
        function::set_signature(ir, function, without(&signature.inputs, &read), without(&signature.results, &written));
    }
}

fn without<T: Clone>(items: &[T], gone: &HashSet<usize>) -> Vec<T> {
    items.iter().enumerate().filter(|(index, _)| !gone.contains(index)).map(|(_, item)| item.clone()).collect()
}
