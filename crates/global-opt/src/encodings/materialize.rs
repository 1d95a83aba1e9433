//! Spells encodings out. Every tensor stays as it is, dense, and one with a layout also gets a stored form, which the
//! generics that can read it take instead. Whichever of the two nobody reads is erased.

use super::strip::strip;
use super::{as_layout_free, dispatched, on_other_inputs, region_around, region_giving};
use crate::views::{self, is_in_dispatch, transpose};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::encoding::{self, HINT_ATTR, Layout};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::{flow, tensor, util};
use tilery_ir::{Attr, Builder, HashMap, HashSet, InsertPoint, Ir, Mapping, Op, SymbolTable, Value};
use tilery_passes::{Pass, remove_dead_ops};

pub static MATERIALIZE_ENCODINGS: Pass = Pass::new(
    "tilery-materialize-encodings",
    "Turns encoded tensors into dense ones, padded, reshaped and transposed as their layouts say",
    |ir, root, _| {
        materialize(ir, root);
        Ok(())
    },
);

fn materialize(ir: &mut Ir, root: Op) {
    let ops: Vec<Op> = [root].into_iter().chain(ir.descendants(root)).collect();
    let Some(layouts) = strip(ir, &ops) else { return };
    let has_dispatches = ops.iter().any(|&op| ir.is(op, &flow::DISPATCH_REGION));
    let mut forms = StoredForms { root, layouts, has_dispatches, stored: HashMap::default(), globals: Vec::new() };
    ops[1..].iter().for_each(|&op| _ = forms.visit(&mut Builder::before(ir, op), op));
    for op in ir.descendants(root) {
        if encoding::is_conversion(ir, op) {
            let (source, ty, sizes) =
                (ir.operand(op, 0), ir.ty(ir.result(op)).clone(), symbolic::dims(ir, ir.result(op)));
            let dense = flow::reshape_to(&mut Builder::before(ir, op), source, ty, &sizes);
            ir.replace_op(op, &[dense]);
        }
    }
    remove_dead_ops(ir, root);
    // A reshape may have folded to a constant, which a kernel has to read from memory.
    for op in ir.find_all(root, &arith::CONSTANT) {
        let is_varied = ir.constant_of(ir.result(op)).and_then(Attr::as_dense).is_some_and(|dense| !dense.is_splat());
        if let Some(region) = region_around(ir, op).filter(|_| is_varied) {
            ir.move_op(op, InsertPoint::Before(region));
        }
    }
    if !forms.globals.is_empty() {
        remove_unread(ir, root, forms.globals.iter().flatten().copied());
    }
}

struct StoredForms {
    root: Op,
    layouts: HashMap<Value, Layout>,
    /// Whether a `flow.tensor.encode` cannot count on a later pass to give its ops a dispatch.
    has_dispatches: bool,
    stored: HashMap<Value, Value>,
    /// Each global with a layout, and the one that holds its stored form.
    globals: Vec<[Op; 2]>,
}

impl StoredForms {
    fn visit(&mut self, b: &mut Builder, op: Op) -> Option<()> {
        if b.is(op, &util::GLOBAL_STORE) {
            return self.store(b, op);
        } else if b.is(op, &flow::RETURN) {
            return self.leave_region(b, op);
        }
        let result = b.results(op).first().copied();
        let stored = result.and_then(|result| Some((result, self.stored_result(b, op, result)?)));
        self.stored.extend(stored);
        (stored.is_none() && b.is(op, &linalg::GENERIC)).then(|| self.read_stored_inputs(b, op))
    }

    fn stored_result(&self, b: &mut Builder, op: Op, result: Value) -> Option<Value> {
        let (layout, sizes) = (self.layouts.get(&result)?, symbolic::dims(b, result));
        let stored_sizes = layout.stored_sizes(&sizes);
        let ty = symbolic::tensor_type(&stored_sizes, b.ty(result).element().clone());
        if encoding::is_conversion(b, op) {
            let moves = !layout.0.is_sorted() || layout.padding(b.ty(result).shape()).iter().any(|&extra| extra > 0);
            let is_dispatch = moves && self.has_dispatches && b.is(op, &flow::TENSOR_ENCODE) && !is_in_dispatch(b, op);
            let (operand, dense) = (b.operand(op, 0), b.ty(result).clone());
            let source = if *b.ty(operand) == dense { operand } else { flow::reshape_to(b, operand, dense, &sizes) };
            let build = |b: &mut Builder| pack(b, source, layout, &sizes);
            return Some(if is_dispatch { dispatched(b, ty, &stored_sizes, build) } else { build(b) });
        }
        if b.is(op, &flow::TENSOR_RESHAPE) || b.name(op) == "tensor.cast" {
            let source = b.operand(op, 0);
            let stored = self.stored_as(source, &layout.before_reshape(&symbolic::dims(b, source), &sizes)?)?;
            return Some(flow::reshape(b, stored, &stored_sizes));
        }
        if b.is(op, &util::GLOBAL_LOAD) {
            let is_loaded = |[dense, _]: &&[Op; 2]| b.symbol_name(*dense) == Some(util::global_name(b, op));
            let name = b.symbol_name(self.globals.iter().find(is_loaded)?[1])?.to_string();
            return Some(util::load_global(b, &name, ty));
        }
        let inputs = as_layout_free(b, op)?.inputs.into_iter().map(|input| self.stored_as(input, layout));
        let inputs: Vec<Value> = inputs.collect::<Option<_>>()?;
        Some(on_other_inputs(b, op, &inputs, ty))
    }

    fn stored_as(&self, value: Value, layout: &Layout) -> Option<Value> {
        self.stored.get(&value).copied().filter(|_| self.layouts[&value] == *layout)
    }

    fn read_stored_inputs(&self, ir: &mut Ir, op: Op) {
        for (input, value) in linalg::inputs(ir, op).to_vec().into_iter().enumerate() {
            let Some(&stored) = self.stored.get(&value) else { continue };
            let (dense, shapes) = (Generic::of(ir, op), &mut Shapes::default());
            let mut generic = dense.clone();
            (generic.inputs[input], generic.maps[input]) =
                (stored, self.layouts[&value].map().compose(&dense.maps[input]));
            // Tiles hide an axis's size, which a hand-written op may still have to be checked against.
            let is_checked = ir.remove_attr(op, HINT_ATTR).is_some();
            if generic.has_loop_sizes()
                && (is_checked || generic.loop_sizes(ir, shapes) == dense.loop_sizes(ir, shapes))
            {
                views::update(ir, op, &generic);
            }
        }
    }

    /// Adds a copy of the region that returns the stored form.
    fn leave_region(&mut self, ir: &mut Ir, end: Op) -> Option<()> {
        let result = *ir.results(region_around(ir, end)?).first()?;
        let (region, layout) = (region_giving(ir, result)?, self.layouts.get(&result)?);
        let (inner, sizes) = (self.stored_as(ir.operand(end, 0), layout)?, symbolic::dims(ir, result));
        let stored = if ir.is_defined_inside(inner, region) {
            let (ops, ty) = (views::slice_within(ir, region, &[inner], &[]), ir.ty(inner).clone());
            dispatched(&mut Builder::before(ir, region), ty, &layout.stored_sizes(&sizes), |b| {
                let mut copies = Mapping::default();
                ops.iter().for_each(|&op| _ = b.clone_op(op, &mut copies));
                copies.get(inner)
            })
        } else {
            inner
        };
        self.stored.insert(result, stored);
        Some(())
    }

    /// Adds a global for the stored form of one that gets its only value here.
    fn store(&mut self, b: &mut Builder, op: Op) -> Option<()> {
        let stored = *self.stored.get(&b.operand(op, 0))?;
        let name = util::global_name(b, op).to_string();
        let global = b.find_symbol(self.root, &name).filter(|&global| b.is_private(global))?;
        let stores = b.find_all(self.root, &util::GLOBAL_STORE);
        let is_only_value = !util::is_mutable(b, global)
            && b.attr(global, "initial_value").is_none()
            && stores.iter().filter(|&&store| util::global_name(b, store) == name).count() == 1;
        let ty = Some(b.ty(stored).clone()).filter(|ty| is_only_value && ty.has_static_shape())?;
        let mut symbols = SymbolTable::new(b, self.root);
        let packed = util::global(&mut b.at(InsertPoint::Before(global)), &name, ty, None);
        let name = symbols.insert(b, packed, &format!("{name}_packed"));
        util::store_global(b, &name, stored);
        self.globals.push([global, packed]);
        Some(())
    }
}

fn pack(b: &mut Builder, source: Value, layout: &Layout, sizes: &[Size]) -> Value {
    let ty = b.ty(source).clone();
    let (none, zero) = (vec![Size::default(); ty.rank()], b.number(0.0, ty.element()));
    let padding: Vec<Size> = layout.padding(ty.shape()).into_iter().map(Size::from).collect();
    let padded = tensor::pad(b, source, &none, &padding, zero);
    let unmoved = Layout(layout.in_source_order());
    let split = flow::reshape(b, padded, &unmoved.stored_sizes(sizes));
    let order: Vec<usize> = layout.0.iter().filter_map(|axis| unmoved.0.iter().position(|own| own == axis)).collect();
    transpose(b, split, &order)
}

fn remove_unread(ir: &mut Ir, root: Op, globals: impl Iterator<Item = Op>) {
    let mut users = ir.descendants(root);
    users.retain(|&op| !ir.is(op, &util::GLOBAL_STORE));
    let read: HashSet<&str> = users.iter().filter_map(|&op| ir.attr(op, "global")?.as_symbol()).collect();
    let unread: Vec<Op> = globals.filter(|&op| ir.symbol_name(op).is_some_and(|name| !read.contains(name))).collect();
    for store in ir.find_all(root, &util::GLOBAL_STORE) {
        if unread.iter().any(|&global| ir.symbol_name(global) == Some(util::global_name(ir, store))) {
            ir.erase(store);
        }
    }
    unread.into_iter().for_each(|global| ir.erase(global));
    remove_dead_ops(ir, root);
}
