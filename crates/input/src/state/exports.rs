//! The functions that come with `--state`: `reset`, and for a cache `length` and `truncate`.

use super::keep::{current_size, empty, load, without_ties, zeros};
use super::names::Slot;
use super::sizes::Layout;
use super::{NAME, reflect};
use tilery_abi::state::{LENGTH_KEY, RESET_KEY, TRUNCATE_KEY};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{cf, flow, func, function, util};
use tilery_ir::{Builder, InsertPoint, Ir, Location, Op, SymbolTable, Type, Value};

pub struct Exports {
    reset: Op,
    /// With the class that it measures.
    length: Option<(Op, usize)>,
    /// With each slot that is appended to, and its axis.
    truncate: Option<(Op, Vec<(usize, usize)>)>,
}

impl Exports {
    /// Before the globals are made, so that these get the first choice of names.
    pub fn declare(ir: &mut Ir, root: Op, slots: &[Slot], layout: &Layout) -> Self {
        let appended = appended(ir, slots, layout).filter(|appended| !appended.is_empty());
        let measured = appended.as_ref().and_then(|appended| layout.axes[appended[0].0][appended[0].1]);
        let measured = measured.or_else(|| layout.classes.iter().position(|class| class.grows));
        let mut symbols = SymbolTable::new(ir, root);
        let mut declare = |stem: &str, key: &'static str, inputs: &[Type], results: &[Type]| {
            let end = InsertPoint::End(ir.body(root));
            let function = func::build(&mut Builder::new(ir, end, Location::UNKNOWN), "", inputs, results);
            let stem = if symbols.get(stem).is_some() { format!("{stem}_state") } else { stem.into() };
            let name = symbols.insert(ir, function, &stem);
            reflect(ir, root, key, &name);
            function
        };
        Self {
            reset: declare("reset", RESET_KEY, &[], &[]),
            length: measured.map(|class| (declare("length", LENGTH_KEY, &[], &[Type::I64]), class)),
            truncate: appended.map(|appended| (declare("truncate", TRUNCATE_KEY, &[Type::I64], &[]), appended)),
        }
    }

    pub fn define(self, ir: &mut Ir, slots: &[Slot], layout: &Layout) {
        let b = &mut inside(ir, self.reset);
        for slot in slots {
            let value = initial_value(b, slot.ty());
            util::store_global(b, &slot.name, value);
        }
        func::ret(b, &[]);
        if let Some((function, class)) = self.length {
            function::set_result_attr(ir, function, 0, NAME, "length");
            let b = &mut inside(ir, function);
            let length = current_size(b, slots, layout, class).materialize(b);
            let length = b.cast(&arith::INDEX_CAST, length, &Type::I64);
            func::ret(b, &[length]);
        }
        if let Some((function, appended)) = self.truncate {
            function::set_arg_attr(ir, function, 0, NAME, "length");
            let length = ir.args(ir.body(function))[0];
            truncate(&mut inside(ir, function), slots, layout, &appended, length);
        }
    }
}

fn inside(ir: &mut Ir, function: Op) -> Builder<'_> {
    let end = InsertPoint::End(ir.body(function));
    Builder::new(ir, end, Location::UNKNOWN)
}

fn initial_value(b: &mut Builder, ty: &Type) -> Value {
    let sizes: Vec<Size> = ty.shape().iter().map(|&size| size.max(0).into()).collect();
    match ty {
        _ if !ty.is_tensor() => b.number(0.0, ty),
        _ if ty.has_static_shape() => zeros(b, ty, &sizes),
        _ => empty(b, ty, &sizes),
    }
}

fn truncate(b: &mut Builder, slots: &[Slot], layout: &Layout, appended: &[(usize, usize)], length: Value) {
    let length = b.cast(&arith::INDEX_CAST, length, &Type::Index);
    let mut classes: Vec<usize> = appended.iter().filter_map(|&(slot, axis)| layout.axes[slot][axis]).collect();
    classes.sort_unstable();
    classes.dedup();
    let loaded: Vec<Value> = appended.iter().map(|&(slot, _)| load(b, &slots[slot])).collect();
    for class in classes {
        let first = appended.iter().position(|&(slot, axis)| layout.axes[slot][axis] == Some(class));
        let first = first.expect("the class is that of an appended slot");
        let now = tensor::dim(b, loaded[first], appended[first].1);
        let fits = b.cmpi(IntPredicate::Ule, length, now);
        cf::assert(b, fits, format!("the length must be from 0 to the state's '{}'", layout.classes[class].name));
    }
    for (&(slot, axis), whole) in appended.iter().zip(loaded) {
        let mut sizes = symbolic::dims(b, whole);
        sizes[axis] = Size::symbol(length);
        let start = tensor::extract_slice(b, whole, &Slice::whole(&sizes));
        util::store_global(b, &slots[slot].name, start);
    }
    func::ret(b, &[]);
}

/// The slots that calls append to, if they leave all others as they are. Only then is the start of the state what it
/// was after an earlier call.
fn appended(ir: &Ir, slots: &[Slot], layout: &Layout) -> Option<Vec<(usize, usize)>> {
    let mut found: Vec<(usize, usize)> = Vec::new();
    for (number, slot) in slots.iter().enumerate() {
        let mut axes = Vec::new();
        for output in &slot.writers {
            let Some(input) = slot.reader(output.function) else { continue };
            let argument = ir.args(ir.body(output.function))[input.index];
            for end in function::returns(ir, output.function) {
                let result = original(ir, ir.operand(end, output.index));
                if result != argument {
                    let joins = ir.produced_by(result, &tensor::CONCAT)?;
                    (original(ir, ir.operand(joins, 0)) == argument).then_some(())?;
                    axes.push(ir.int_attr(joins, "dim")? as usize);
                }
            }
        }
        axes.dedup();
        match axes[..] {
            [] => {}
            [axis] => found.push((number, axis)),
            _ => return None,
        }
    }
    // Sizes that are equal must be cut together.
    let is_whole = |&(slot, axis): &(usize, usize)| {
        layout.axes[slot][axis].is_some_and(|class| layout.classes[class].members.iter().all(|one| found.contains(one)))
    };
    found.iter().all(is_whole).then_some(found)
}

/// Looks through what only restates a tensor's sizes.
fn original(ir: &Ir, value: Value) -> Value {
    let value = without_ties(ir, value);
    let source = ir.produced_by(value, &flow::TENSOR_RESHAPE).map(|reshape| ir.operand(reshape, 0));
    let same = source.filter(|&source| symbolic::dims(ir, source) == symbolic::dims(ir, value));
    same.map_or(value, |source| original(ir, source))
}
