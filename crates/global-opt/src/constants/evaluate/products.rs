//! Sums of products of f32 elements, such as Winograd's transform of a filter, as loops over whole rows.

use super::copy::{Axis, Origin, copy};
use super::nest::{Nest, dot};
use super::tensor::{Tensor, allocate};
use rayon::prelude::*;
use tilery_dialects::arith;
use tilery_ir::{Ir, Op, Result, Type, Value};

/// The elements of a row that are summed at a time.
const CHUNK: usize = 1024;

/// `output += factors[0] * factors[1] * ..`, multiplied from the left and added in the order of the loops.
pub struct Sum<'a> {
    nest: &'a Nest,
    factors: Vec<Factor<'a>>,
    output: &'a Tensor,
    /// The loops that are summed over, and then the others in the order of the output's axes.
    reductions: Vec<usize>,
    parallels: Vec<usize>,
}

struct Factor<'a> {
    tensor: &'a Tensor,
    start: i64,
    strides: Vec<i64>,
}

/// A factor, laid out in the order of the loops: along a row it is contiguous or stays the same.
struct Packed {
    bytes: Vec<u8>,
    strides: Vec<i64>,
}

impl<'a> Sum<'a> {
    /// For a generic with one output, whose axes are exactly its independent loops.
    pub fn of(ir: &Ir, op: Op, nest: &'a Nest, operands: &'a [Tensor]) -> Option<Self> {
        let (block, output) = (ir.body(op), operands.last().filter(|output| output.element == Type::F32)?);
        let (&accumulator, elements) = ir.args(block).split_last()?;
        let product = match *ir.operands(ir.produced_by(ir.operand(ir.terminator(block), 0), &arith::ADDF)?) {
            [sum, product] | [product, sum] if sum == accumulator => product,
            _ => return None,
        };
        let factor = |input: usize| {
            let (tensor, strides) = (&operands[input], nest.strides(input)?);
            // Packing repeats what overlapping windows share.
            let packed: i64 =
                nest.sizes.iter().zip(&strides).filter(|(_, stride)| **stride != 0).map(|(size, _)| size).product();
            (packed as usize / 16 <= tensor.count()).then(|| Factor {
                tensor,
                start: nest.offsets[input].constant_term(),
                strides,
            })
        };
        let factors: Vec<Factor> = chain(ir, product, elements)?.into_iter().map(factor).collect::<Option<_>>()?;
        let (mut parallels, output_strides) = (nest.loops(true), nest.strides(elements.len())?);
        parallels.sort_by_key(|&dim| -output_strides[dim]);
        let has_nothing_else = ir.ops(block).len() == factors.len() + 1;
        has_nothing_else.then(|| Self { nest, factors, output, reductions: nest.loops(false), parallels })
    }

    pub fn evaluate(&self) -> Result<Tensor> {
        let factors: Vec<Packed> = self.factors.iter().map(|factor| self.pack(factor)).collect::<Result<_>>()?;
        // A row spans the innermost loops along which the same factors move.
        let moving = |&dim: &usize| Vec::from_iter(factors.iter().map(|factor| factor.strides[dim] != 0));
        let moves = self.parallels.last().map_or(vec![false; factors.len()], moving);
        let inner = self.parallels.iter().rev().take_while(|dim| moving(dim) == moves).count();
        let (outer, inner) = self.parallels.split_at(self.parallels.len() - inner);
        let length = inner.iter().map(|&dim| self.nest.sizes[dim] as usize).product::<usize>();
        let mut bytes = self.output.to_bytes()?;
        let rows = bytes.as_chunks_mut::<4>().0.par_chunks_mut(length).enumerate();
        rows.for_each_init(
            || (vec![0; self.nest.sizes.len()], [0.0; CHUNK]),
            |(point, products), (mut number, row)| {
                for &dim in outer.iter().rev() {
                    let size = self.nest.sizes[dim] as usize;
                    (point[dim], number) = ((number % size) as i64, number / size);
                }
                for (sums, first) in row.chunks_mut(CHUNK).zip((0..).step_by(CHUNK)) {
                    loop {
                        let rows = factors.iter().zip(&moves).map(|(factor, &moves)| factor.row(point, moves, first));
                        accumulate(rows, &mut products[..sums.len()], sums);
                        if !self.nest.advance(point, &self.reductions) {
                            break;
                        }
                    }
                }
            },
        );
        Ok(self.output.with_data(bytes))
    }

    fn pack(&self, factor: &Factor) -> Result<Packed> {
        let (mut strides, mut axes, mut count) = (vec![0; factor.strides.len()], Vec::new(), 1);
        for &dim in self.reductions.iter().chain(&self.parallels).rev().filter(|&&dim| factor.strides[dim] != 0) {
            axes.push(Axis { size: self.nest.sizes[dim], from: factor.strides[dim], to: count });
            strides[dim] = count;
            count *= self.nest.sizes[dim];
        }
        let mut bytes = allocate(count as usize, 4)?;
        copy(4, &factor.tensor.data, &mut bytes, Origin { from: factor.start, to: 0 }, &axes);
        Ok(Packed { bytes, strides })
    }
}

enum Row<'a> {
    Same(f32),
    Elements(&'a [[u8; 4]]),
}

impl Packed {
    fn row(&self, point: &[i64], moves: bool, first: usize) -> Row<'_> {
        let elements = &self.bytes.as_chunks().0[dot(point, &self.strides) as usize..];
        if moves { Row::Elements(&elements[first..]) } else { Row::Same(f32::from_le_bytes(elements[0])) }
    }
}

fn accumulate<'a>(rows: impl Iterator<Item = Row<'a>>, products: &mut [f32], sums: &mut [[u8; 4]]) {
    products.fill(1.0);
    for row in rows {
        match row {
            Row::Same(factor) => products.iter_mut().for_each(|product| *product *= factor),
            Row::Elements(factors) => {
                products.iter_mut().zip(factors).for_each(|(product, factor)| *product *= f32::from_le_bytes(*factor));
            }
        }
    }
    sums.iter_mut().zip(products).for_each(|(sum, product)| *sum = (f32::from_le_bytes(*sum) + *product).to_le_bytes());
}

/// The inputs whose product `value` is, if each multiplication takes in one more of them.
fn chain(ir: &Ir, value: Value, elements: &[Value]) -> Option<Vec<usize>> {
    let input = |value: Value| elements.iter().position(|&element| element == value);
    let Some(product) = ir.produced_by(value, &arith::MULF) else { return Some(vec![input(value)?]) };
    let (left, right) = (ir.operand(product, 0), ir.operand(product, 1));
    let (earlier, last) = input(right).map(|last| (left, last)).or_else(|| Some((right, input(left)?)))?;
    Some([chain(ir, earlier, elements)?, vec![last]].concat())
}
