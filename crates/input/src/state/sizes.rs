//! Learns from a function's assertions and results how the dynamic sizes of its state behave: which are equal to each
//! other, which follow an ordinary input, as a batch does, and which change.

use super::DIM_NAMES;
use super::names::Slot;
use tilery_dialects::arith::{self, IntPredicate};
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_dialects::{cf, function};
use tilery_ir::{DYNAMIC, Error, HashMap, Ir, Op, Result, Type, Value};

pub const LEAVE_DYNAMIC: &str = "a size that grows must be dynamic: do not fix it with --dim or --shape";

/// Dynamic dimensions of the state that are always equal.
pub struct Class {
    pub name: String,
    /// Slots and axes.
    pub members: Vec<(usize, usize)>,
    /// For each function whose ordinary inputs give this size.
    pub given: HashMap<Op, Given>,
    /// Whether it starts as 0 and is then set by results alone.
    pub grows: bool,
}

#[derive(Clone)]
pub struct Given {
    pub size: Size,
    /// The size in the user's words.
    pub source: String,
    /// If not, the function may also take another size, as a broadcast does.
    pub is_required: bool,
}

pub struct Layout {
    /// Those that read or write the state.
    pub functions: Vec<Op>,
    pub classes: Vec<Class>,
    /// The class of each axis of each slot; `None` for a static size.
    pub axes: Vec<Vec<Option<usize>>>,
}

/// What one function that reads a slot does with one of its dimensions.
struct Behaviour {
    /// The same for dimensions that the function requires to be equal.
    group: Symbol,
    given: Option<Given>,
    is_kept: bool,
}

/// Sets of equal dimensions. Each is stood for by its earliest.
#[derive(Clone)]
struct Groups {
    symbols: Vec<Symbol>,
    positions: HashMap<Symbol, usize>,
    earlier: Vec<usize>,
}

impl Groups {
    fn new(symbols: Vec<Symbol>) -> Self {
        let positions = symbols.iter().copied().zip(0..).collect();
        Self { earlier: (0..symbols.len()).collect(), symbols, positions }
    }

    fn position_of_first(&self, symbol: Symbol) -> Option<usize> {
        let step = |&position: &usize| Some(self.earlier[position]).filter(|&next| next != position);
        std::iter::successors(self.positions.get(&symbol).copied(), step).last()
    }

    fn first(&self, symbol: Symbol) -> Symbol {
        self.position_of_first(symbol).map_or(symbol, |position| self.symbols[position])
    }

    fn join(&mut self, lhs: &Size, rhs: &Size) {
        let [lhs, rhs] = [lhs, rhs].map(|size| self.position_of_first(size.as_symbol()?));
        if let Some((lhs, rhs)) = lhs.zip(rhs) {
            self.earlier[lhs.max(rhs)] = lhs.min(rhs);
        }
    }

    fn normal(&self, size: &Size) -> Size {
        size.substitute(|symbol| self.first(symbol).into())
    }
}

/// Sizes that an assertion compares.
struct Equation {
    sides: [Size; 2],
    /// Whether every call that succeeds satisfies it.
    is_required: bool,
}

fn equations(ir: &Ir, shapes: &mut Shapes, function: Op) -> Vec<Equation> {
    let mut found = Vec::new();
    for assertion in ir.find_all(function, &cf::ASSERT) {
        let mut conditions = vec![(ir.operand(assertion, 0), false)];
        while let Some((condition, is_alternative)) = conditions.pop() {
            let Some(op) = ir.producer(condition) else { continue };
            if ir.is(op, &arith::ORI) || ir.is(op, &arith::ANDI) {
                let is_alternative = is_alternative || ir.is(op, &arith::ORI);
                let own = ir.operands(op).iter().filter(|&&operand| {
                    // A condition that is built of shared parts is followed no further than their comparisons.
                    ir.uses(operand).len() == 1 || ir.produced_by(operand, &arith::CMPI).is_some()
                });
                conditions.extend(own.map(|&operand| (operand, is_alternative)));
            } else if ir.is(op, &arith::CMPI)
                && ir.int_attr(op, "predicate") == Some(IntPredicate::Eq as i64)
                && *ir.ty(ir.operand(op, 0)) == Type::Index
            {
                let sides = [0, 1].map(|side| shapes.size(ir, ir.operand(op, side)));
                // That a broadcast also takes 1 says nothing about the size that is meant.
                if !is_alternative || sides.iter().all(|side| side.as_constant().is_none()) {
                    let is_required = !is_alternative && ir.block_of(assertion) == Some(ir.body(function));
                    found.push(Equation { sides, is_required });
                }
            }
        }
    }
    found
}

fn dim_name(ir: &Ir, function: Op, index: usize, axis: usize) -> Option<&str> {
    let names = function::arg_attrs(ir, function, index)?.get(DIM_NAMES)?.as_array()?;
    names.get(axis)?.as_str().filter(|name| !name.is_empty())
}

fn is_positive(size: &Size) -> bool {
    !size.is(0) && size.terms().iter().all(|(_, factor)| *factor > 0)
}

/// What is known about the dimensions of one function's arguments.
struct Facts<'a> {
    ir: &'a Ir,
    function: Op,
    shapes: Shapes,
    /// The dimensions of the inputs that stay inputs.
    ordinary: Vec<Symbol>,
    equations: Vec<Equation>,
    required: Groups,
    /// Also by broadcasts and by what happens in branches.
    likely: Groups,
}

impl<'a> Facts<'a> {
    fn new(ir: &'a Ir, function: Op, slots: &[Slot]) -> Self {
        let args = ir.args(ir.body(function));
        let kept: Vec<Value> = slots.iter().filter_map(|slot| Some(args[slot.reader(function)?.index])).collect();
        let dims = |&arg: &Value| {
            let dynamic = ir.ty(arg).shape().iter().enumerate().filter(|(_, size)| **size == DYNAMIC);
            dynamic.map(move |(axis, _)| Symbol::Dim(arg, axis))
        };
        let ordinary: Vec<Symbol> = args.iter().filter(|arg| !kept.contains(arg)).flat_map(dims).collect();
        let mut required = Groups::new(ordinary.iter().copied().chain(kept.iter().flat_map(dims)).collect());
        let mut named: HashMap<&str, Symbol> = HashMap::default();
        for symbol in required.symbols.clone() {
            let Symbol::Dim(arg, axis) = symbol else { continue };
            if let Some(name) = dim_name(ir, function, ir.position(arg), axis) {
                required.join(&symbol.into(), &(*named.entry(name).or_insert(symbol)).into());
            }
        }
        let mut shapes = Shapes::default();
        let equations = equations(ir, &mut shapes, function);
        let mut likely = required.clone();
        for Equation { sides: [lhs, rhs], is_required } in &equations {
            likely.join(lhs, rhs);
            if *is_required {
                required.join(lhs, rhs);
            }
        }
        Self { ir, function, shapes, ordinary, equations, required, likely }
    }

    /// What the ordinary inputs make of this dimension. A difference, such as a mask's length less the number of new
    /// tokens, is the mark of a size that the caller must follow, not of one that it sets.
    fn given(&self, symbol: Symbol) -> Option<Given> {
        [(&self.required, true), (&self.likely, false)].into_iter().find_map(|(groups, is_required)| {
            let own = Size::from(groups.first(symbol));
            let equations = self.equations.iter().filter(|equation| equation.is_required || !is_required);
            let solutions = equations.flat_map(|Equation { sides: [lhs, rhs], .. }| {
                let difference = groups.normal(&(lhs - rhs));
                [&own - &difference, &own + &difference]
            });
            let is_known = |size: &Size| is_positive(size) && size.symbols().all(|one| self.ordinary.contains(&one));
            let size = [own.clone()].into_iter().chain(solutions).find(is_known)?;
            Some(Given { source: self.describe(&size), size, is_required })
        })
    }

    fn describe(&self, size: &Size) -> String {
        match (size.as_symbol(), size.as_constant()) {
            (Some(Symbol::Dim(arg, axis)), _) => {
                let index = self.ir.position(arg);
                let name = function::arg_attrs(self.ir, self.function, index).and_then(|attrs| attrs.str(super::NAME));
                format!("dimension {axis} of input '{}'", name.map_or_else(|| format!("arg{index}"), String::from))
            }
            (_, Some(constant)) => constant.to_string(),
            _ => "the size that the inputs imply".into(),
        }
    }

    /// The sizes of the slot's output along the axis, at each return.
    fn next_sizes(&mut self, slot: &Slot, axis: usize) -> Vec<Size> {
        let Some(output) = slot.writer(self.function) else { return Vec::new() };
        let results =
            function::returns(self.ir, self.function).into_iter().map(|end| self.ir.operand(end, output.index));
        results.map(|result| self.required.normal(&self.shapes.dims(self.ir, result)[axis])).collect()
    }

    fn behaviour(&mut self, slot: &Slot, axis: usize) -> Option<Behaviour> {
        let symbol = Symbol::Dim(self.ir.args(self.ir.body(self.function))[slot.reader(self.function)?.index], axis);
        let group = self.required.first(symbol);
        let changes: Vec<Size> = self.next_sizes(slot, axis).into_iter().map(|next| next - group).collect();
        let given = if changes.iter().any(is_positive) { None } else { self.given(symbol) };
        Some(Behaviour { group, given, is_kept: changes.iter().all(|change| change.is(0)) })
    }
}

pub fn analyse(ir: &Ir, slots: &[Slot]) -> Result<Layout> {
    let mut functions: Vec<Op> = Vec::new();
    for port in slots.iter().flat_map(|slot| slot.readers.iter().chain(&slot.writers)) {
        if !functions.contains(&port.function) {
            functions.push(port.function);
        }
    }
    let mut facts: Vec<Facts> = functions.iter().map(|&function| Facts::new(ir, function, slots)).collect();
    let mut layout = Layout { functions, classes: Vec::new(), axes: Vec::new() };
    let mut by_treatment = HashMap::default();
    for (number, slot) in slots.iter().enumerate() {
        let mut behaviours: Vec<Vec<Option<Behaviour>>> = Vec::new();
        for (axis, &size) in slot.ty().shape().iter().enumerate() {
            behaviours.push(match size {
                DYNAMIC => facts.iter_mut().map(|facts| facts.behaviour(slot, axis)).collect(),
                _ => refuse_growth(&mut facts, slot, axis).map(|()| Vec::new())?,
            });
        }
        let mut axes = vec![None; behaviours.len()];
        for (axis, in_functions) in behaviours.iter().enumerate().filter(|(_, found)| !found.is_empty()) {
            // Dimensions stay equal only if every function loads, starts and stores them alike.
            let treatment = |(index, &function): (usize, &Op)| {
                let can_be_empty =
                    behaviours.iter().any(|axis| matches!(axis.get(index), Some(Some(Behaviour { given: None, .. }))));
                let read =
                    in_functions[index].as_ref().map(|own| (own.group, own.given.as_ref().map(|_| can_be_empty)));
                (read, slot.writer(function).is_some())
            };
            let treatment: Vec<_> = layout.functions.iter().enumerate().map(treatment).collect();
            let class = *by_treatment.entry(treatment).or_insert(layout.classes.len());
            if class == layout.classes.len() {
                let class = new_class(ir, &layout, slot, axis, in_functions)?;
                layout.classes.push(class);
            }
            layout.classes[class].members.push((number, axis));
            axes[axis] = Some(class);
        }
        layout.axes.push(axes);
    }
    Ok(layout)
}

fn new_class(ir: &Ir, layout: &Layout, slot: &Slot, axis: usize, behaviours: &[Option<Behaviour>]) -> Result<Class> {
    let input = &slot.readers[0];
    let stated = dim_name(ir, input.function, input.index, axis);
    let name = stated.filter(|name| !name.contains(',') && layout.classes.iter().all(|class| class.name != *name));
    let name = name.map_or_else(|| format!("{}.shape[{axis}]", slot.name), String::from);
    let in_functions = || layout.functions.iter().copied().zip(behaviours);
    let given: HashMap<Op, Given> =
        in_functions().filter_map(|(function, own)| Some((function, own.as_ref()?.given.clone()?))).collect();
    let is_changed = in_functions()
        .any(|(function, own)| own.as_ref().map_or_else(|| slot.writer(function).is_some(), |own| !own.is_kept));
    if given.is_empty() && !is_changed {
        let message =
            format!("dimension {axis} of the state '{}' does not grow, and no input gives its size", slot.name);
        let flag = stated.map_or_else(|| format!("--shape={}=SIZES", slot.name), |name| format!("--dim={name}=SIZE"));
        return Err(Error::new(message).help(format!("fix it with {flag}")));
    }
    Ok(Class { name, members: Vec::new(), grows: given.is_empty(), given })
}

/// For a static size.
fn refuse_growth(facts: &mut [Facts], slot: &Slot, axis: usize) -> Result<()> {
    let size = slot.ty().shape()[axis];
    for facts in facts {
        let grows = |next: Size| {
            let change = next - size;
            change.as_constant().map_or(is_positive(&change), |change| change != 0)
        };
        if facts.next_sizes(slot, axis).into_iter().any(grows) {
            let (input, output) = (&slot.name, &slot.writers[0].name);
            let message = format!("dimension {axis} of the input '{input}' is {size}, but that of '{output}' is not");
            return Err(Error::new(message).help(LEAVE_DYNAMIC));
        }
    }
    Ok(())
}
