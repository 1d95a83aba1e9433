//! What stays known of an item where two paths meet, and the IR values that carry the rest.

use super::{Emitter, Item, Stack, Tensor};
use crate::onnx::element::Element;
use crate::onnx::node::{bail, ensure};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::flow;
use tilery_dialects::symbolic::{Size, Symbol};
use tilery_ir::{Block, DYNAMIC, Error, Result, Type, Value};

/// Counters, flags and shapes stay on the host.
const MOST_SCALARS: i64 = 8;

#[derive(Clone, PartialEq)]
pub(super) enum Extent {
    Known(Size),
    /// Sizes with one number are equal on every path. They are numbered in the order of their first use.
    Open(usize),
}

#[derive(Clone, PartialEq)]
pub(super) enum Form {
    /// The same on every path, so nothing is carried.
    Fixed(Item),
    Scalars(Element, Vec<Size>),
    Tensor(Element, Vec<Extent>),
    List(Element, Vec<Form>),
    /// With the sizes that all entries share.
    Stack(Element, Vec<Option<Size>>),
    Maybe(Box<Form>),
}

impl Form {
    fn element(&self) -> Option<Element> {
        match self {
            Self::Scalars(element, _) | Self::Tensor(element, _) => Some(*element),
            Self::List(element, _) | Self::Stack(element, _) => Some(*element),
            Self::Fixed(_) | Self::Maybe(_) => None,
        }
    }

    fn extents(&self) -> Option<Vec<Extent>> {
        match self {
            Self::Scalars(_, dims) => Some(dims.iter().cloned().map(Extent::Known).collect()),
            Self::Tensor(_, extents) => Some(extents.clone()),
            _ => None,
        }
    }

    /// What an optional holds, which for anything else is that itself.
    fn content(&self) -> Option<&Self> {
        match self {
            Self::Fixed(Item::Absent) => None,
            Self::Maybe(content) => Some(content),
            _ => Some(self),
        }
    }
}

/// Finds the most exact forms that fit two paths. A side that is `None` is the content of an empty optional.
pub(super) struct Joiner<'e, 'm> {
    e: &'e Emitter<'m>,
    /// What these define is not seen where the paths meet.
    inner: &'e [Block],
    open: Vec<[Option<Extent>; 2]>,
}

impl<'e, 'm> Joiner<'e, 'm> {
    pub fn new(e: &'e Emitter<'m>, inner: &'e [Block]) -> Self {
        Self { e, inner, open: Vec::new() }
    }

    pub fn all(mut self, forms: &[Form], items: &[Item]) -> Result<Vec<Form>> {
        ensure!(forms.len() == items.len(), "its paths give {} and {} values", forms.len(), items.len());
        forms.iter().zip(items).map(|(form, item)| self.join([Some(form), Some(&Form::Fixed(item.clone()))])).collect()
    }

    /// Opens a fixed form by one level.
    fn outline(&self, form: &Form) -> Form {
        let Form::Fixed(item) = form else { return form.clone() };
        match item {
            Item::Tensor(tensor) if self.suits_host(tensor) => Form::Scalars(tensor.element, tensor.dims.clone()),
            Item::Tensor(tensor) => {
                Form::Tensor(tensor.element, tensor.dims.iter().cloned().map(Extent::Known).collect())
            }
            Item::List(element, entries) => {
                Form::List(*element, entries.iter().map(|entry| Form::Fixed(entry.clone().into())).collect())
            }
            Item::Stack(stack) => Form::Stack(stack.rows.element, stack.shared_sizes()),
            Item::Absent => form.clone(),
            Item::Maybe(_, content) => Form::Maybe(Box::new(Form::Fixed((**content).clone()))),
        }
    }

    /// Narrower integers would be taken for sizes, which do not wrap.
    fn suits_host(&self, tensor: &Tensor) -> bool {
        matches!(tensor.element, Element::Bool | Element::I64)
            && self.e.is_at_hand(tensor)
            && tensor.count().as_constant().is_some_and(|count| count <= MOST_SCALARS)
    }

    fn join(&mut self, sides: [Option<&Form>; 2]) -> Result<Form> {
        if let [Some(fixed @ Form::Fixed(_)), Some(other)] = sides
            && fixed == other
        {
            return Ok(fixed.clone());
        }
        let outlined = sides.map(|side| side.map(|form| self.outline(form)));
        let sides = [outlined[0].as_ref(), outlined[1].as_ref()];
        let given: Vec<&Form> = sides.into_iter().flatten().collect();
        let (first, last) = (given[0], given[given.len() - 1]);
        let Some((element, other)) = first.element().zip(last.element()) else {
            return Ok(Form::Maybe(Box::new(self.join(sides.map(|side| side?.content()))?)));
        };
        ensure!(element == other, "a value is {element} on one path and {other} on another");
        match (first, last) {
            (Form::Scalars(..), _) if first == last => Ok(first.clone()),
            (Form::List(_, entries), Form::List(_, others)) if entries.len() == others.len() => {
                let entry = |index: usize| {
                    self.join(sides.map(|side| match side? {
                        Form::List(_, entries) => entries.get(index),
                        _ => None,
                    }))
                };
                Ok(Form::List(element, (0..entries.len()).map(entry).collect::<Result<_>>()?))
            }
            (Form::List(..) | Form::Stack(..), Form::List(..) | Form::Stack(..)) => self.stack(element, &given),
            _ => {
                let Some((lhs, rhs)) = first.extents().zip(last.extents()) else {
                    bail!("a value is a tensor on one path and a sequence on another");
                };
                same_rank(lhs.len(), rhs.len())?;
                let extent = |(lhs, rhs)| self.extent([sides[0].and(Some(lhs)), sides[1].and(Some(rhs))]);
                Ok(Form::Tensor(element, lhs.into_iter().zip(rhs).map(extent).collect()))
            }
        }
    }

    fn shared<'s>(&self, mut extents: impl Iterator<Item = Option<&'s Size>>) -> Option<Size> {
        let first = extents.next()??;
        let is_equal = |other: Option<&Size>| other.is_some_and(|size| self.e.resolve(size) == self.e.resolve(first));
        (extents.all(is_equal) && self.e.is_seen_outside(first, self.inner)).then(|| first.clone())
    }

    fn extent(&mut self, sides: [Option<Extent>; 2]) -> Extent {
        if let Some(size) = self.shared(sides.iter().flatten().map(known)) {
            return Extent::Known(size);
        }
        let resolved =
            |extent: Extent| known(&extent).map(|size| Extent::Known(self.e.resolve(size))).unwrap_or(extent);
        let sides = sides.map(|side| side.map(resolved));
        Extent::Open(self.open.iter().position(|other| *other == sides).unwrap_or_else(|| {
            self.open.push(sides);
            self.open.len() - 1
        }))
    }

    fn stack(&self, element: Element, sequences: &[&Form]) -> Result<Form> {
        let mut shapes: Vec<Vec<Option<Size>>> = Vec::new();
        for sequence in sequences {
            match sequence {
                Form::Stack(_, sizes) => shapes.push(sizes.clone()),
                Form::List(_, entries) => {
                    let extents = entries.iter().filter_map(|entry| self.outline(entry).extents());
                    shapes.extend(extents.map(|extents| extents.iter().map(|size| known(size).cloned()).collect()));
                }
                _ => {}
            }
        }
        shapes.iter().try_for_each(|shape| same_rank(shapes[0].len(), shape.len()))?;
        let shared = |axis: usize| self.shared(shapes.iter().map(|shape| shape[axis].as_ref()));
        Ok(Form::Stack(element, (0..shapes[0].len()).map(shared).collect()))
    }
}

fn known(extent: &Extent) -> Option<&Size> {
    if let Extent::Known(size) = extent { Some(size) } else { None }
}

fn same_rank(lhs: usize, rhs: usize) -> Result<()> {
    if lhs == rhs {
        return Ok(());
    }
    Err(Error::new(format!("whether a value has {lhs} or {rhs} dimensions is decided at run time"))
        .help("if that depends on the sizes of inputs, fix those with --shape or --dim"))
}

fn open_type<'s>(sizes: impl IntoIterator<Item = Option<&'s Size>>, element: Element) -> Type {
    let shape: Vec<i64> = sizes.into_iter().map(|size| size.map_or(DYNAMIC, Size::static_or_dynamic)).collect();
    Type::tensor(shape, element.ty())
}

/// Where carried values arrive.
pub(super) enum Arrival<'v> {
    /// As new arguments of the current block.
    Arguments,
    Results(std::slice::Iter<'v, Value>),
}

impl Emitter<'_> {
    /// The values that carry `items` in their forms. Forms beyond the items start unfilled or empty.
    pub(super) fn flatten(&mut self, forms: &[Form], items: &[Item]) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for (index, form) in forms.iter().enumerate() {
            self.flatten_one(form, items.get(index), &mut values)?;
        }
        Ok(values)
    }

    fn flatten_one(&mut self, form: &Form, item: Option<&Item>, values: &mut Vec<Value>) -> Result<()> {
        let tensor = || item.map(|item| item.tensor().cloned()).transpose();
        match form {
            Form::Fixed(_) => {}
            Form::Scalars(element, dims) => {
                let tensor = tensor()?;
                for position in super::small::positions(dims).unwrap_or_default() {
                    values.push(match &tensor {
                        Some(tensor) => self.element_at(tensor, &position),
                        None => self.b.number(0.0, &element.ty()),
                    });
                }
            }
            Form::Tensor(element, extents) => {
                let least = extents.iter().map(|extent| known(extent).cloned().unwrap_or_default());
                let tensor = tensor()?.unwrap_or_else(|| self.unfilled(*element, least.collect()));
                values.push(self.opened(&tensor, extents.iter().map(known)));
            }
            Form::List(_, forms) => {
                let entries = if let Some(Item::List(_, entries)) = item { &entries[..] } else { &[] };
                for (index, form) in forms.iter().enumerate() {
                    self.flatten_one(form, entries.get(index).cloned().map(Item::from).as_ref(), values)?;
                }
            }
            Form::Stack(element, shared) => {
                let stack = match item {
                    Some(Item::Stack(stack)) => stack.clone(),
                    Some(Item::List(_, entries)) if !entries.is_empty() => self.stack_of(entries)?,
                    _ => self.empty_stack(*element, shared),
                };
                let stack = self.made_ragged(stack, |axis| shared[axis].is_none());
                values.push(self.index(&stack.length));
                values.push(self.opened(&stack.rows, [None].into_iter().chain(shared.iter().map(Option::as_ref))));
                values.extend(stack.sizes.iter().flatten().map(|table| self.opened(table, [None])));
            }
            Form::Maybe(form) => {
                let (is_full, content) = match item {
                    None | Some(Item::Absent) => (self.b.constant(false), None),
                    Some(Item::Maybe(is_full, content)) => (*is_full, Some(&**content)),
                    full => (self.b.constant(true), full),
                };
                values.push(is_full);
                self.flatten_one(form, content, values)?;
            }
        }
        Ok(())
    }

    /// The tensor in a type that states no more than `sizes` do.
    pub(super) fn opened<'s>(&mut self, tensor: &Tensor, sizes: impl IntoIterator<Item = Option<&'s Size>>) -> Value {
        let ty = open_type(sizes, tensor.element);
        if *self.b.ty(tensor.value) == ty {
            return tensor.value;
        }
        flow::reshape_to(&mut self.b, tensor.value, ty, &tensor.dims)
    }

    /// The items that the arriving values carry.
    pub(super) fn rebuild(&mut self, forms: &[Form], arrival: &mut Arrival) -> Vec<Item> {
        let mut open = Vec::new();
        forms.iter().map(|form| self.rebuild_one(form, arrival, &mut open)).collect()
    }

    fn rebuild_one(&mut self, form: &Form, arrival: &mut Arrival, open: &mut Vec<Size>) -> Item {
        match form {
            Form::Fixed(item) => item.clone(),
            Form::Scalars(element, dims) => {
                let count = Size::product(dims).static_or_dynamic();
                let scalars: Vec<Value> = (0..count).map(|_| self.arrive(arrival, element.ty())).collect();
                self.list(&scalars, *element, dims).into()
            }
            Form::Tensor(element, extents) => self.arrive_tensor(arrival, *element, extents, open).into(),
            Form::List(element, forms) => {
                let entry = |form| self.rebuild_one(form, arrival, open).tensor().ok().cloned();
                Item::List(*element, forms.iter().filter_map(entry).collect())
            }
            Form::Stack(element, shared) => {
                let length = self.arrive(arrival, Type::Index);
                let length = self.new_size(Symbol::Value(length));
                let mut fresh = (0..).map(Extent::Open);
                let sizes = [&None].into_iter().chain(shared);
                let extents: Vec<Extent> =
                    sizes.filter_map(|size| size.clone().map(Extent::Known).or_else(|| fresh.next())).collect();
                let rows = self.arrive_tensor(arrival, *element, &extents, &mut Vec::new());
                let mut table = || self.arrive_tensor(arrival, Element::I64, &[Extent::Open(0)], &mut Vec::new());
                let sizes = shared.iter().map(|size| size.is_none().then(&mut table)).collect();
                Item::Stack(Stack { rows, length, sizes })
            }
            Form::Maybe(content) => {
                let is_full = self.arrive(arrival, Type::I1);
                Item::Maybe(is_full, Box::new(self.rebuild_one(content, arrival, open)))
            }
        }
    }

    fn arrive(&mut self, arrival: &mut Arrival, ty: Type) -> Value {
        match arrival {
            Arrival::Arguments => {
                let block = self.block();
                self.b.add_arg(block, ty)
            }
            Arrival::Results(results) => *results.next().expect("a result for each carried value"),
        }
    }

    fn arrive_tensor(
        &mut self,
        arrival: &mut Arrival,
        element: Element,
        extents: &[Extent],
        open: &mut Vec<Size>,
    ) -> Tensor {
        let value = self.arrive(arrival, open_type(extents.iter().map(known), element));
        let size = |(axis, extent): (usize, &Extent)| match *extent {
            Extent::Known(ref size) => size.clone(),
            Extent::Open(number) => {
                if number == open.len() {
                    open.push(self.new_size(Symbol::Dim(value, axis)));
                }
                open[number].clone()
            }
        };
        let dims: Vec<Size> = extents.iter().enumerate().map(size).collect();
        Tensor { value: flow::tie_shape(&mut self.b, value, &dims), element, dims }
    }
}
