//! The built-in microkernels for CPUs, generated as functions for the types, tiles and vectors at hand.
//!
//! Each adds a product to its result. It takes the memory, the offset and the row stride of the two factors and of the
//! result, and then the numbers of rows, of columns and of steps.

use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_dialects::target::Target;
use tilery_dialects::{func, math, memref, scf, vector};
use tilery_ir::{Builder, DYNAMIC, InsertPoint, Op, Type, Value};

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// As `linalg.matmul` has its operands.
    Plain,
    /// As `linalg.mmt4d` has, in tiles of so many rows, columns and steps.
    Packed([i64; 3]),
}

pub(super) struct Product {
    pub form: Form,
    pub factors: [Type; 2],
    pub sum: Type,
}

pub(super) fn has_types(factor: &Type, sum: &Type) -> bool {
    match *sum {
        Type::F32 => [Type::F32, Type::F16, Type::BF16].contains(factor),
        Type::I32 => [Type::I8, Type::I16].contains(factor),
        _ => false,
    }
}

/// Adds the microkernel to `module`, unless it is there, and returns its name.
pub(super) fn define(b: &mut Builder, module: Op, product: &Product, target: &Target) -> String {
    let Product { form, factors: [left, right], sum } = product;
    let factor = if left == right { left.to_string() } else { format!("{left}_{right}") };
    let name = match form {
        Form::Plain => format!("tilery_matmul_{factor}_{sum}"),
        Form::Packed([rows, columns, steps]) => format!("tilery_mmt4d_{rows}x{columns}x{steps}_{factor}_{sum}"),
    };
    if b.find_symbol(module, &name).is_none() {
        let matrix = |element: &Type| [Type::memref([DYNAMIC], element.clone()), Type::Index, Type::Index];
        let inputs = [matrix(left), matrix(right), matrix(sum), [Type::Index, Type::Index, Type::Index]].concat();
        let start = InsertPoint::start(b, b.body(module));
        let function = func::build_with(&mut b.at(start), &name, &inputs, |b, args| {
            let [lhs, rhs, result] =
                [0, 3, 6].map(|first| Matrix { memory: args[first], offset: args[first + 1], stride: args[first + 2] });
            let body = Body { lhs, rhs, result, sizes: [args[9], args[10], args[11]], sum, has_fma: target.has_fma() };
            match *form {
                Form::Plain => body.plain(b, target.register_tile(4)),
                Form::Packed(tile) => body.packed(b, tile),
            }
            Vec::new()
        });
        b.set_attr(function, "sym_visibility", "private");
    }
    name
}

#[derive(Clone, Copy)]
struct Matrix {
    memory: Value,
    offset: Value,
    stride: Value,
}

impl Matrix {
    fn at(self, b: &mut Builder, row: Value, column: Size) -> Value {
        (Size::symbol(self.offset) + Size::symbol(row) * Size::symbol(self.stride) + column).materialize(b)
    }
}

struct Body<'a> {
    lhs: Matrix,
    rhs: Matrix,
    result: Matrix,
    sizes: [Value; 3],
    sum: &'a Type,
    has_fma: bool,
}

pub(super) fn count_to(
    b: &mut Builder,
    end: Value,
    step: i64,
    inits: &[Value],
    body: impl FnOnce(&mut Builder, Value, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let (zero, step) = (b.index(0), b.index(step));
    scf::for_loop(b, zero, end, step, inits, body)
}

fn read(b: &mut Builder, memory: Value, start: Value, lanes: i64, mask: Option<Value>) -> Value {
    let Some(mask) = mask else { return vector::load(b, memory, start, lanes as usize) };
    let ty = Type::vector([lanes], b.ty(memory).element().clone());
    let zeros = b.number(0.0, &ty);
    vector::masked_load(b, memory, start, mask, zeros)
}

impl Body<'_> {
    fn widened(&self, b: &mut Builder, value: Value) -> Value {
        b.cast(if self.sum.is_float() { &arith::EXTF } else { &arith::EXTSI }, value, self.sum)
    }

    /// Adds `columns` times the left factor's element at `address` to a row of sums.
    fn add_row(&self, b: &mut Builder, sums: Value, address: Value, columns: Value) -> Value {
        let (element, lanes) = (memref::load(b, self.lhs.memory, address), b.ty(sums).shape()[0] as usize);
        let element = self.widened(b, element);
        let row = vector::broadcast(b, element, lanes);
        if self.sum.is_float() && self.has_fma {
            return b.apply(&math::FMA, &[row, columns, sums]);
        }
        let (multiply, add) =
            if self.sum.is_float() { (&arith::MULF, &arith::ADDF) } else { (&arith::MULI, &arith::ADDI) };
        let product = b.binary(multiply, row, columns);
        b.binary(add, product, sums)
    }

    fn plain(&self, b: &mut Builder, (height, width): (i64, i64)) {
        count_to(b, self.sizes[1], width, &[], |b, column, _| {
            let (remaining, wanted) = (b.binary(&arith::SUBI, self.sizes[1], column), b.index(width));
            let is_whole = b.cmpi(IntPredicate::Sge, remaining, wanted);
            let partly = |b: &mut Builder| {
                let mask = vector::create_mask(b, remaining, width as usize);
                self.plain_strip(b, column, [height, width], Some(mask))
            };
            scf::if_else(b, is_whole, &[], |b| self.plain_strip(b, column, [height, width], None), partly)
        });
    }

    fn plain_strip(
        &self,
        b: &mut Builder,
        column: Value,
        [height, width]: [i64; 2],
        mask: Option<Value>,
    ) -> Vec<Value> {
        let last = (Size::symbol(self.sizes[0]) - 1).materialize(b);
        count_to(b, self.sizes[0], height, &[], |b, first, _| {
            // Past the end the last row is computed again, which stores the same sums twice.
            let row = |number: i64| {
                let row = (Size::symbol(first) + number).materialize(b);
                b.binary(&arith::MINSI, row, last)
            };
            let rows: Vec<Value> = (0..height).map(row).collect();
            let places: Vec<Value> = rows.iter().map(|&row| self.result.at(b, row, Size::symbol(column))).collect();
            let old: Vec<Value> = places.iter().map(|&place| read(b, self.result.memory, place, width, mask)).collect();
            let new = count_to(b, self.sizes[2], 1, &old, |b, step, sums| {
                let start = self.rhs.at(b, step, Size::symbol(column));
                let columns = read(b, self.rhs.memory, start, width, mask);
                let columns = self.widened(b, columns);
                let add = |(&row, &sums): (&Value, &Value)| {
                    let address = self.lhs.at(b, row, Size::symbol(step));
                    self.add_row(b, sums, address, columns)
                };
                rows.iter().zip(sums).map(add).collect()
            });
            for (sums, place) in new.into_iter().zip(places) {
                match mask {
                    Some(mask) => vector::masked_store(b, sums, self.result.memory, place, mask),
                    None => vector::store(b, sums, self.result.memory, place),
                };
            }
            Vec::new()
        })
    }

    fn packed(&self, b: &mut Builder, tile: [i64; 3]) {
        count_to(b, self.sizes[0], 1, &[], |b, row, _| {
            count_to(b, self.sizes[1], 1, &[], |b, column, _| {
                self.packed_tile(b, row, column, tile);
                Vec::new()
            })
        });
    }

    fn packed_tile(&self, b: &mut Builder, row: Value, column: Value, [height, width, depth]: [i64; 3]) {
        let place = |number: i64| self.result.at(b, row, Size::symbol(column) * (height * width) + number * width);
        let places: Vec<Value> = (0..height).map(place).collect();
        let old: Vec<Value> = places.iter().map(|&place| read(b, self.result.memory, place, width, None)).collect();
        let new = count_to(b, self.sizes[2], 1, &old, |b, step, sums| {
            let start = self.rhs.at(b, column, Size::symbol(step) * (width * depth));
            let (all, mut sums) = (read(b, self.rhs.memory, start, width * depth, None), sums.to_vec());
            for inner in 0..depth {
                let lanes: Vec<i64> = (0..width).map(|lane| lane * depth + inner).collect();
                let columns = if depth == 1 { all } else { vector::shuffle(b, all, all, &lanes) };
                let columns = self.widened(b, columns);
                for (number, sums) in (0..height).zip(&mut sums) {
                    let address = self.lhs.at(b, row, Size::symbol(step) * (height * depth) + (number * depth + inner));
                    *sums = self.add_row(b, *sums, address, columns);
                }
            }
            sums
        });
        new.into_iter().zip(places).for_each(|(sums, place)| _ = vector::store(b, sums, self.result.memory, place));
    }
}
