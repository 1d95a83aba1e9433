//! Sequences whose length is known only at run time, as the rows of one tensor that doubles when it is full.

use super::{Emitter, Reduction, Tensor};
use crate::onnx::element::Element;
use crate::onnx::node::ensure;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{flow, scf};
use tilery_ir::{Builder, Error, Result, Type, Value};

#[derive(Clone, PartialEq)]
pub struct Stack {
    /// At least `length` rows. Each entry lies in the first corner of its row.
    pub rows: Tensor,
    pub length: Size,
    /// For each axis along which the entries may differ, their sizes: at least `length` of them.
    pub sizes: Vec<Option<Tensor>>,
}

impl Stack {
    /// The sequence of all the rows of a tensor.
    pub fn of_rows(rows: Tensor) -> Self {
        Self { length: rows.dims[0].clone(), sizes: vec![None; rows.rank() - 1], rows }
    }

    pub(super) fn shared_sizes(&self) -> Vec<Option<Size>> {
        self.sizes.iter().zip(&self.rows.dims[1..]).map(|(table, size)| table.is_none().then(|| size.clone())).collect()
    }
}

fn same_rank(rank: usize, entry: &Tensor) -> Result<()> {
    if rank == entry.rank() {
        return Ok(());
    }
    let ranks = format!("{rank} and {} dimensions", entry.rank());
    Err(Error::new(format!("a sequence of tensors with {ranks} is not supported where its use is decided at run time")))
}

/// The window of one entry.
fn row_window(index: &Size, dims: &[Size]) -> Slice {
    let mut window = Slice::whole(&[&[1.into()], dims].concat());
    window.offsets[0] = index.clone();
    window
}

impl Emitter<'_> {
    /// A tensor whose elements are not to be used.
    pub(super) fn unfilled(&mut self, element: Element, dims: Vec<Size>) -> Tensor {
        Tensor { value: tensor::empty(&mut self.b, &dims, element.ty()), element, dims }
    }

    /// The part at one position along `axis`, without that axis.
    pub fn row(&mut self, source: &Tensor, axis: usize, index: &Size) -> Tensor {
        let part = self.narrow(source, axis, index.clone(), 1.into());
        self.regroup(&part, axis..axis + 1, &[])
    }

    /// The row must fit.
    pub(super) fn with_row(&mut self, rows: &Tensor, index: &Size, row: &Tensor) -> Tensor {
        let value = tensor::insert_slice(&mut self.b, row.value, rows.value, &row_window(index, &row.dims));
        Tensor { value, ..rows.clone() }
    }

    /// Moves the first axis to the place `axis`.
    pub fn first_axis_to(&mut self, source: &Tensor, axis: usize) -> Tensor {
        self.transpose(source, &(1..=axis).chain([0]).chain(axis + 1..source.rank()).collect::<Vec<_>>())
    }

    pub(super) fn empty_stack(&mut self, element: Element, shared: &[Option<Size>]) -> Stack {
        let dims = [&None].into_iter().chain(shared).map(|size| size.clone().unwrap_or_default());
        Stack::of_rows(self.unfilled(element, dims.collect()))
    }

    /// There is at least one entry.
    pub fn stack_of(&mut self, entries: &[Tensor]) -> Result<Stack> {
        let (first, zero) = (&entries[0], self.b.number(0.0, &entries[0].element.ty()));
        entries.iter().try_for_each(|entry| same_rank(first.rank(), entry))?;
        let (mut room, mut sizes) = (Vec::new(), Vec::new());
        for axis in 0..first.rank() {
            let along: Vec<Size> = entries.iter().map(|entry| self.resolve(&entry.dims[axis])).collect();
            room.push(along[1..].iter().fold(along[0].clone(), |most, size| self.at_least(&most, size)));
            let differs = along.iter().any(|size| *size != along[0]);
            sizes.push(differs.then(|| self.list_of_sizes(&along, Element::I64, &[(along.len() as i64).into()])));
        }
        let padded = |entry: &Tensor| {
            let high: Vec<Size> =
                room.iter().zip(&entry.dims).map(|(room, size)| self.resolve(&(room - size))).collect();
            let value = tensor::pad(&mut self.b, entry.value, &vec![0.into(); high.len()], &high, zero);
            let padded = self.tensor(value, entry.element, room.clone());
            self.with_unit_axes(&padded, &[0])
        };
        let rows: Vec<Tensor> = entries.iter().map(padded).collect();
        Ok(Stack { sizes, ..Stack::of_rows(self.concat(&rows.iter().collect::<Vec<_>>(), 0)?) })
    }

    /// Gives the chosen axes a table of sizes.
    pub(super) fn made_ragged(&mut self, mut stack: Stack, chosen: impl Fn(usize) -> bool) -> Stack {
        for (axis, table) in stack.sizes.iter_mut().enumerate().filter(|(axis, table)| table.is_none() && chosen(*axis))
        {
            let size = self.scalar_of(&stack.rows.dims[axis + 1], &Type::I64);
            *table = Some(self.filled(size, Element::I64, std::slice::from_ref(&stack.length)));
        }
        stack
    }

    /// The index is below the length.
    pub fn entry(&mut self, stack: &Stack, index: &Size) -> Tensor {
        let size = |(table, room): (&Option<Tensor>, &Size)| {
            let Some(table) = table else { return room.clone() };
            let index = self.index(index);
            let size = tensor::extract(&mut self.b, table.value, &[index]);
            self.natural_size(size)
        };
        let dims: Vec<Size> = stack.sizes.iter().zip(&stack.rows.dims[1..]).map(size).collect();
        let row = self.slice(&stack.rows, &row_window(index, &dims));
        self.reshape(&row, &dims)
    }

    fn natural_size(&mut self, scalar: Value) -> Size {
        let size = self.size_of(scalar);
        self.learn_lower_bound(&size, 0);
        size
    }

    pub fn push(&mut self, stack: Stack, entry: &Tensor) -> Result<Stack> {
        same_rank(stack.sizes.len(), entry)?;
        let differs: Vec<bool> =
            entry.dims.iter().zip(&stack.rows.dims[1..]).map(|(size, room)| !self.known_equal(size, room)).collect();
        let Stack { rows, length, sizes } = self.made_ragged(stack, |axis| differs[axis]);
        let written = |rows: &Tensor, row: &Tensor, e: &mut Self| {
            let roomy = e.with_room(rows, &[&[length.clone() + 1], &row.dims[..]].concat());
            e.with_row(&roomy, &length, row)
        };
        let rows = written(&rows, entry, self);
        let table = |(table, size): (Option<Tensor>, &Size)| {
            let size = self.list_of_sizes(std::slice::from_ref(size), Element::I64, &[]);
            Some(written(&table?, &size, self))
        };
        let sizes = sizes.into_iter().zip(&entry.dims).map(table).collect();
        Ok(Stack { rows, length: length + 1, sizes })
    }

    /// The tensor, padded if need be to at least these sizes. Doubling keeps the copies linear in all.
    fn with_room(&mut self, rows: &Tensor, needed: &[Size]) -> Tensor {
        let (mut dims, mut kept, mut is_full) = (Vec::new(), Vec::new(), self.b.constant(false));
        for (room, needed) in rows.dims.iter().zip(needed) {
            let fits = self.known_equal(needed, room) || self.proves_at_most(needed, room);
            kept.push(fits.then_some(room));
            dims.push(room.clone());
            if !fits {
                let (exceeds, doubled) = (self.compare(IntPredicate::Sgt, needed, room), room.clone() * 2);
                let grown = self.at_least(&doubled, needed);
                is_full = self.b.binary(&arith::ORI, is_full, exceeds);
                *dims.last_mut().expect("just pushed") = self.choose(needed, IntPredicate::Sgt, room, &grown, room);
            }
        }
        if self.b.constant_int(is_full) == Some(0) {
            return rows.clone();
        }
        let (same, zero) = (self.opened(rows, kept), self.b.number(0.0, &rows.element.ty()));
        let (ty, high): (_, Vec<Size>) =
            (self.b.ty(same).clone(), dims.iter().zip(&rows.dims).map(|(new, old)| new - old).collect());
        let grow = |b: &mut Builder| {
            let padded = tensor::pad(b, rows.value, &vec![0.into(); high.len()], &high, zero);
            vec![flow::reshape_to(b, padded, ty.clone(), &dims)]
        };
        let roomy = scf::if_else(&mut self.b, is_full, std::slice::from_ref(&ty), grow, |_| vec![same])[0];
        let roomy = flow::tie_shape(&mut self.b, roomy, &dims);
        self.tensor(roomy, rows.element, dims)
    }

    /// A sequence of `length` entries, each the one that `source_of` its index names.
    pub fn reordered(
        &mut self,
        stack: &Stack,
        length: Size,
        source_of: impl Fn(&mut Builder, Value) -> Value,
    ) -> Stack {
        let mut moved = |rows: &Tensor| {
            self.generate(&[], &[std::slice::from_ref(&length), &rows.dims[1..]].concat(), rows.element, |b, at, _| {
                let source = source_of(b, at[0]);
                tensor::extract(b, rows.value, &[&[source], &at[1..]].concat())
            })
        };
        let (rows, sizes) = (moved(&stack.rows), stack.sizes.iter().map(|table| table.as_ref().map(&mut moved)));
        Stack { rows, sizes: sizes.collect(), length }
    }

    fn fold_sizes(&mut self, stack: &Stack, table: &Tensor, reduction: Reduction) -> Size {
        let used = self.narrow(table, 0, 0.into(), stack.length.clone());
        let folded = self.reduce(&used, &[0], reduction);
        let folded = self.element_at(&folded, &[]);
        self.size_of(folded)
    }

    /// Requires the entries to agree along every axis but `free`, and cuts the rows to them.
    fn trimmed(&mut self, stack: &Stack, free: Option<usize>) -> Result<Tensor> {
        let mut dims = [std::slice::from_ref(&stack.length), &stack.rows.dims[1..]].concat();
        for (axis, table) in stack.sizes.iter().enumerate().filter(|&(axis, _)| Some(axis) != free) {
            let Some(table) = table else { continue };
            let [least, most] = [Reduction::MIN, Reduction::MAX].map(|fold| self.fold_sizes(stack, table, fold));
            let agree = self.compare(IntPredicate::Sle, &most, &least);
            self.require(agree, &format!("the tensors that it joins differ along their axis {axis}"))?;
            dims[axis + 1] = self.choose(&stack.length, IntPredicate::Eq, &0.into(), &0.into(), &most);
            self.learn_lower_bound(&dims[axis + 1], 0);
        }
        Ok(self.slice(&stack.rows, &Slice::whole(&dims)))
    }

    /// The entries along a new first axis.
    pub fn stacked(&mut self, stack: &Stack) -> Result<Tensor> {
        self.trimmed(stack, None)
    }

    /// The entries, joined along one of their axes.
    pub fn concatenated(&mut self, stack: &Stack, axis: usize) -> Result<Tensor> {
        ensure!(axis < stack.sizes.len(), "the axis {axis} is out of range");
        let rows = self.trimmed(stack, Some(axis))?;
        let Some(table) = &stack.sizes[axis] else {
            let moved = self.first_axis_to(&rows, axis);
            return Ok(self.regroup(&moved, axis..axis + 2, &[Size::product(&moved.dims[axis..axis + 2])]));
        };
        let mut dims = rows.dims[1..].to_vec();
        dims[axis] = self.fold_sizes(stack, table, Reduction::SUM);
        self.learn_lower_bound(&dims[axis], 0);
        let (whole, length) = (self.unfilled(rows.element, dims.clone()), self.index(&stack.length));
        let (zero, one) = (self.b.index(0), self.b.index(1));
        let filled = scf::for_loop(&mut self.b, zero, length, one, &[whole.value, zero], |b, index, carried| {
            let size = tensor::extract(b, table.value, &[index]);
            let (size, mut window) = (b.cast(&arith::INDEX_CAST, size, &Type::Index), Slice::whole(&dims));
            (window.offsets[axis], window.sizes[axis]) = (Size::symbol(carried[1]), Size::symbol(size));
            let entry = tensor::extract_slice(b, stack.rows.value, &row_window(&Size::symbol(index), &window.sizes));
            let entry = flow::reshape(b, entry, &window.sizes);
            vec![tensor::insert_slice(b, entry, carried[0], &window), b.binary(&arith::ADDI, carried[1], size)]
        });
        Ok(Tensor { value: flow::tie_shape(&mut self.b, filled[0], &dims), ..whole })
    }
}
