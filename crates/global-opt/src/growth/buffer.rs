//! The globals that hold a growing tensor, and the ops that reach them.

use crate::views;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_dialects::{flow, scf, util};
use tilery_ir::{Attr, Builder, DYNAMIC, Ir, Op, SymbolTable, Type, Value};

/// Unless the length is 0, the buffer has the tensor's sizes along every other axis.
pub(super) struct Buffer {
    name: String,
    ty: Type,
    pub axis: usize,
    /// For each dynamic axis, the global with the tensor's size.
    sizes: Vec<Option<String>>,
}

impl Buffer {
    /// `global` itself becomes the buffer.
    pub fn declare(ir: &mut Ir, symbols: &mut SymbolTable, global: Op, axis: usize) -> Self {
        let (name, ty) =
            (ir.symbol_name(global).unwrap_or_default().to_string(), util::global_type(ir, global).clone());
        let mut declare = |other: usize| {
            let size = util::global(&mut Builder::before(ir, global), "", Type::Index, None);
            ir.set_attr(size, "is_mutable", Attr::Unit);
            symbols.insert(
                ir,
                size,
                &if other == axis { format!("{name}.length") } else { format!("{name}.size{other}") },
            )
        };
        let sizes = (0..ty.rank()).map(|other| (ty.shape()[other] == DYNAMIC).then(|| declare(other))).collect();
        Self { name, ty, axis, sizes }
    }

    pub fn load(&self, b: &mut Builder) -> Value {
        util::load_global(b, &self.name, self.ty.clone())
    }

    pub fn store(&self, b: &mut Builder, whole: Value) -> Op {
        util::store_global(b, &self.name, whole)
    }

    pub fn load_sizes(&self, b: &mut Builder) -> Vec<Size> {
        let size = |(name, &known): (&Option<String>, &i64)| match name {
            Some(name) => Size::symbol(util::load_global(b, name, Type::Index)),
            None => known.into(),
        };
        self.sizes.iter().zip(self.ty.shape()).map(size).collect()
    }

    /// Returns the first of the stores.
    pub fn store_sizes(&self, b: &mut Builder, sizes: &[Size]) -> Op {
        let values = symbolic::dynamic_dims(b, &self.ty, sizes);
        let names = self.sizes.iter().flatten();
        names.zip(values).map(|(name, value)| util::store_global(b, name, value)).collect::<Vec<_>>()[0]
    }

    /// The tensor of these sizes at the start of `whole`.
    pub fn prefix(&self, b: &mut Builder, whole: Value, sizes: &[Size]) -> Value {
        let slice = tensor::extract_slice(b, whole, &Slice::whole(sizes));
        flow::reshape_to(b, slice, self.ty.clone(), sizes)
    }

    pub fn write(&self, b: &mut Builder, whole: Value, rows: Value, first: &Size) -> Value {
        let mut slice = Slice::whole(&symbolic::dims(b, rows));
        slice.offsets[self.axis] = first.clone();
        tensor::insert_slice(b, rows, whole, &slice)
    }

    /// Makes room for a tensor of the sizes `needed`, and as much again, unless there is room for it. Whatever the
    /// sizes are, the state stays as it is: if they do not fit it, an assertion will refuse them.
    pub fn reserve(&self, b: &mut Builder, needed: &[Value]) {
        let (sizes, whole) = (self.load_sizes(b), self.load(b));
        let (length, zero, capacity) = (sizes[self.axis].materialize(b), b.index(0), tensor::dim(b, whole, self.axis));
        let mut must_move = b.cmpi(IntPredicate::Sgt, needed[self.axis], capacity);
        let is_empty = b.cmpi(IntPredicate::Eq, length, zero);
        let mut new_sizes = sizes.clone();
        for other in (0..sizes.len()).filter(|&other| other != self.axis && self.sizes[other].is_some()) {
            let size = tensor::dim(b, whole, other);
            let wanted = b.select(is_empty, needed[other], size);
            let differs = b.cmpi(IntPredicate::Ne, wanted, size);
            must_move = b.binary(&arith::ORI, must_move, differs);
            new_sizes[other] = Size::symbol(wanted);
        }
        scf::if_then(b, must_move, |b| {
            let (old, mut room) = (self.load(b), new_sizes.clone());
            room[self.axis] = Size::symbol(needed[self.axis]) * 2;
            let (rows, larger) = (self.prefix(b, old, &new_sizes), views::empty(b, self.ty.clone(), &room));
            let larger = self.write(b, larger, rows, &0.into());
            self.store(b, larger);
        });
    }
}
