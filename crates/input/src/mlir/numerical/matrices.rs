//! Batches of matrices of real or complex numbers, each computed from a formula for its elements.
//!
//! Every matrix has a batch axis first, which formulas leave out. A vector is a matrix of one row, and a number one of
//! one element.

use crate::formula::{Operand, Site, Term};
use crate::mlir::assertions::Assertions;
use crate::mlir::checked;
use std::cell::RefCell;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{flow, tensor};
use tilery_ir::{AffineExpr, AffineMap, Block, InsertPoint, Type, Value};

/// The generic whose body is being built.
struct Kernel {
    body: Block,
    positions: Vec<Value>,
    sizes: Vec<Size>,
    generic: Generic,
}

pub struct Batch<'s> {
    pub site: &'s Site<'s>,
    /// The axes that the batch has in the program.
    outer: Vec<Size>,
    kernel: RefCell<Option<Kernel>>,
}

#[derive(Clone)]
pub struct Matrix<'s> {
    pub batch: &'s Batch<'s>,
    value: Value,
    pub rows: Size,
    pub columns: Size,
}

/// How to fold elements: the start, and the step.
type Fold<'s> = (f64, fn(Term<'s>, Term<'s>) -> Term<'s>);

impl<'s> Batch<'s> {
    pub fn new(site: &'s Site<'s>, outer: &[Size]) -> Self {
        Self { site, outer: outer.to_vec(), kernel: RefCell::default() }
    }

    fn count(&self) -> Size {
        Size::product(&self.outer)
    }

    /// A tensor of the program, which has the batch's axes and then up to two more.
    pub fn import(&'s self, tensor: Value) -> Matrix<'s> {
        let mut own = self.site.with(|b| symbolic::dims(b, tensor)).split_off(self.outer.len());
        let (columns, rows) = (own.pop().unwrap_or(1.into()), own.pop().unwrap_or(1.into()));
        let value = self.site.with(|b| flow::reshape(b, tensor, &[self.count(), rows.clone(), columns.clone()]));
        Matrix { batch: self, value, rows, columns }
    }

    pub fn index(&self, size: &Size) -> Term<'s> {
        self.site.build(|b| size.materialize(b))
    }

    pub fn expect_equal(&self, found: &Size, wanted: &Size, complaint: &str) {
        self.site.with(|b| Assertions::default().equal(b, found, wanted, complaint));
    }

    pub fn smaller(&self, first: &Size, second: &Size) -> Size {
        let least = self.index(first).min(self.index(second)).value;
        if first == second { first.clone() } else { self.site.with(|b| symbolic::Shapes::default().size(b, least)) }
    }

    pub fn matrix(
        &'s self,
        rows: &Size,
        columns: &Size,
        element: impl FnOnce(Term<'s>, Term<'s>) -> Term<'s>,
    ) -> Matrix<'s> {
        self.compute(&[rows.clone(), columns.clone()], None, |at| element(at[0], at[1]))
    }

    pub fn vector(&'s self, length: &Size, element: impl FnOnce(Term<'s>) -> Term<'s>) -> Matrix<'s> {
        self.matrix(&1.into(), length, |_, at| element(at))
    }

    pub fn number(&'s self, element: impl FnOnce() -> Term<'s>) -> Matrix<'s> {
        self.vector(&1.into(), |_| element())
    }

    pub fn identity(&'s self, rows: &Size, columns: &Size, ty: &Type) -> Matrix<'s> {
        self.matrix(rows, columns, |i, j| self.site.number(0.0, ty).unless(i.equals(j), 1.0))
    }

    /// Each element is a sum. The sizes, like the positions, are of rows, columns and terms.
    pub fn sums(
        &'s self,
        sizes: [&Size; 3],
        term: impl FnOnce(Term<'s>, Term<'s>, Term<'s>) -> Term<'s>,
    ) -> Matrix<'s> {
        self.compute(&sizes.map(Size::clone), Some((0.0, |sum, next| sum + next)), |at| term(at[0], at[1], at[2]))
    }

    /// A vector of sums.
    pub fn sum(&'s self, length: &Size, count: &Size, term: impl FnOnce(Term<'s>, Term<'s>) -> Term<'s>) -> Matrix<'s> {
        self.sums([&1.into(), length, count], |_, at, k| term(at, k))
    }

    /// A vector of the greatest of `count` terms that are not negative.
    pub fn greatest(
        &'s self,
        length: &Size,
        count: &Size,
        term: impl FnOnce(Term<'s>, Term<'s>) -> Term<'s>,
    ) -> Matrix<'s> {
        let sizes = [1.into(), length.clone(), count.clone()];
        self.compute(&sizes, Some((0.0, |most, next| most.max(next))), |at| term(at[1], at[2]))
    }

    /// One more than the first of `count` positions where a condition holds, or else 0, as an `i32`.
    pub fn first(&'s self, count: &Size, holds: impl FnOnce(Term<'s>) -> Term<'s>) -> Matrix<'s> {
        let end = self.index(count).cast(&arith::INDEX_CAST, &Type::I32);
        let remaining = self.greatest(&1.into(), count, |_, at| {
            end.like(0.0).unless(holds(at), end - at.cast(&arith::INDEX_CAST, &Type::I32))
        });
        self.number(|| (end - remaining.only() + 1).unless(remaining.only().equals(0), 0))
    }

    /// `sizes` are the rows, the columns and, with a fold, the number of terms.
    fn compute(
        &'s self,
        sizes: &[Size],
        fold: Option<Fold<'s>>,
        element: impl FnOnce(&[Term<'s>]) -> Term<'s>,
    ) -> Matrix<'s> {
        let (site, sizes) = (self.site, [&[self.count()], sizes].concat());
        let (region, outside) = site.with(|b| (b.new_region(), b.point));
        let body = site.with(|b| b.append_block(region, &[]));
        let ty = site.at(InsertPoint::End(body), || {
            let positions: Vec<Term> = (0..sizes.len()).map(|axis| site.build(|b| linalg::index(b, axis))).collect();
            let (generic, values) = (Generic::with_loops(3, sizes.len() - 3), positions.iter().map(|at| at.value));
            self.kernel.replace(Some(Kernel { body, positions: values.collect(), sizes: sizes.clone(), generic }));
            let next = element(&positions[1..]);
            let ty = next.ty();
            if fold.is_some() {
                self.give_the_fold_its_length(outside);
            }
            let so_far = site.build(|b| b.add_arg(body, ty.clone()));
            let result = fold.map_or(next, |(_, step)| step(so_far, next));
            site.with(|b| linalg::yield_values(b, &[result.value]));
            ty
        });
        let start = fold.map(|(start, _)| site.number(start, &ty).value);
        let generic = self.kernel.take().expect("the kernel was opened").generic;
        let value = site.with(|b| {
            let empty = tensor::empty(b, &sizes[..3], ty);
            let output = start.map_or(empty, |start| linalg::fill(b, start, empty));
            let op = generic.output(output, AffineMap::projection(sizes.len(), 0..3)).build_with(b, region);
            b.result(op)
        });
        Matrix { batch: self, value, rows: sizes[1].clone(), columns: sizes[2].clone() }
    }

    /// A generic takes the size of each loop from an operand, even one that it does not read.
    fn give_the_fold_its_length(&self, outside: InsertPoint) {
        let mut open = self.kernel.borrow_mut();
        let kernel = open.as_mut().expect("the kernel was opened");
        if !kernel.generic.maps.iter().any(|map| map.uses_dim(3)) {
            let ruler = self.site.with(|b| tensor::empty(&mut b.at(outside), &kernel.sizes[3..], Type::I8));
            kernel.generic = kernel.generic.clone().input(ruler, AffineMap::projection(4, [3]));
            self.site.with(|b| b.add_arg(kernel.body, Type::I8));
        }
    }

    /// A loop from 0 up to `count` on the host. Each matrix keeps its sizes.
    pub fn repeat<const N: usize>(
        &'s self,
        count: &Size,
        starts: [Matrix<'s>; N],
        step: impl FnOnce(Term<'s>, [Matrix<'s>; N]) -> [Matrix<'s>; N],
    ) -> [Matrix<'s>; N] {
        let next = |k, carried: &[Value]| values(&step(k, with_values(&starts, carried)));
        with_values(&starts, &self.site.repeat(self.index(count), &values(&starts), next))
    }

    /// Steps at most `most` times, while the truth value that `is_wanted` gives holds anywhere in the batch.
    pub fn repeat_while<const N: usize>(
        &'s self,
        most: i32,
        starts: [Matrix<'s>; N],
        is_wanted: impl FnOnce(&[Matrix<'s>; N]) -> Matrix<'s>,
        step: impl FnOnce([Matrix<'s>; N]) -> [Matrix<'s>; N],
    ) -> [Matrix<'s>; N] {
        let site = self.site;
        let ends = site.repeat_while(
            &[values(&starts), vec![self.index(&0.into()).value]].concat(),
            |carried| site.term(carried[N]).below(most) & is_wanted(&with_values(&starts, carried)).holds_anywhere(),
            |carried| [values(&step(with_values(&starts, carried))), vec![(site.term(carried[N]) + 1).value]].concat(),
        );
        with_values(&starts, &ends)
    }
}

fn values(matrices: &[Matrix]) -> Vec<Value> {
    matrices.iter().map(|matrix| matrix.value).collect()
}

fn with_values<'s, const N: usize>(models: &[Matrix<'s>; N], values: &[Value]) -> [Matrix<'s>; N] {
    std::array::from_fn(|at| Matrix { value: values[at], ..models[at].clone() })
}

impl<'s> Matrix<'s> {
    pub fn element_type(&self) -> Type {
        self.batch.site.with(|b| b.ty(self.value).element().clone())
    }

    /// A tensor of the program, with the batch's axes and the last `rank` of the matrix's.
    pub fn export(&self, rank: usize) -> Value {
        let sizes = [&self.batch.outer[..], &[self.rows.clone(), self.columns.clone()][2 - rank..]].concat();
        self.batch.site.with(|b| flow::reshape(b, self.value, &sizes))
    }

    /// An element, within a formula. A place outside the matrix reads the nearest element.
    pub fn at(&self, row: impl Operand<'s>, column: impl Operand<'s>) -> Term<'s> {
        let (site, mut open) = (self.batch.site, self.batch.kernel.borrow_mut());
        let kernel = open.as_mut().expect("elements are read within a formula");
        let item = site.term(kernel.positions[0]);
        let place = [item.value, row.beside(item).value, column.beside(item).value];
        // An operand with a map is read in whole vectors, and its producer can be fused.
        let read = |(&index, size): (&Value, Size)| match kernel.positions.iter().position(|&known| known == index) {
            Some(dim) => (kernel.sizes[dim] == size).then(|| AffineExpr::dim(dim)),
            None => size.is(1).then(|| AffineExpr::constant(0)),
        };
        let sizes = [self.batch.count(), self.rows.clone(), self.columns.clone()];
        let Some(reads) = place.iter().zip(sizes).map(read).collect::<Option<Vec<_>>>() else {
            return site.build(|b| tensor::extract(b, self.value, &place));
        };
        let map = AffineMap::new(kernel.sizes.len(), reads);
        if let Some(known) = kernel.generic.operands().position(|operand| operand == (self.value, &map)) {
            return site.build(|b| b.args(kernel.body)[known]);
        }
        kernel.generic = kernel.generic.clone().input(self.value, map);
        let element = self.element_type();
        site.build(|b| b.add_arg(kernel.body, element))
    }

    /// An element of a vector.
    pub fn get(&self, index: Term<'s>) -> Term<'s> {
        self.at(0, index)
    }

    /// The element of a matrix of one.
    pub fn only(&self) -> Term<'s> {
        self.at(0, 0)
    }

    /// A matrix of the same sizes.
    pub fn map(&self, element: impl FnOnce(Term<'s>, Term<'s>) -> Term<'s>) -> Self {
        self.batch.matrix(&self.rows, &self.columns, element)
    }

    /// The matrix with `part` at this row and column, in place.
    pub fn with_part(&self, [row, column]: [Term<'s>; 2], part: &Self) -> Self {
        let value = self.batch.site.with(|b| {
            let [row, column] = [row, column].map(|index| symbolic::Shapes::default().size(b, index.value));
            let whole = tensor::Slice::whole(&[self.batch.count(), part.rows.clone(), part.columns.clone()]);
            let slice = tensor::Slice { offsets: vec![0.into(), row, column], ..whole };
            checked::insert_slice(b, part.value, self.value, &slice)
        });
        Self { value, ..self.clone() }
    }

    pub fn transposed(&self) -> Self {
        self.batch.matrix(&self.columns, &self.rows, |i, j| self.at(j, i))
    }

    pub fn adjoint(&self) -> Self {
        self.batch.matrix(&self.columns, &self.rows, |i, j| self.at(j, i).conj())
    }

    /// The greatest magnitude of the values that `element` gives, as a number.
    pub fn peak(&self, element: impl FnOnce(Term<'s>, Term<'s>) -> Term<'s>) -> Self {
        let of_rows = self.batch.greatest(&self.rows, &self.columns, |i, j| element(i, j).abs());
        self.batch.greatest(&1.into(), &self.rows, |_, i| of_rows.get(i))
    }

    fn holds_anywhere(&self) -> Term<'s> {
        self.batch.site.build(|b| {
            let no = b.int(0, &Type::I1);
            let generic = Generic::with_loops(0, 3).input(self.value, AffineMap::identity(3));
            let generic = generic.output(linalg::filled(b, no, &[]), AffineMap::projection(3, []));
            let verdict = generic.value(b, |b, args| b.apply(&arith::ORI, args));
            tensor::extract(b, verdict, &[])
        })
    }
}
