//! The microkernel for an `inner_tiled` on tensors, which keeps a tile's sums in registers while it reduces.
//!
//! It takes each operand's memory, offset and outer strides, and then the sizes of the outer loops.

use super::grid::{Grid, pick};
use crate::ukernels::library::count_to;
use tilery_dialects::symbolic::Size;
use tilery_dialects::{func, memref, vector};
use tilery_ir::{Builder, DYNAMIC, InsertPoint, Op, Type, Value};

/// Adds it to `module`, and returns its name. `axes` has the loop of each outer axis of each operand.
pub(super) fn define(b: &mut Builder, module: Op, grid: &Grid, axes: &[Vec<usize>], loops: usize) -> String {
    let mut names = (0..).map(|number| format!("tilery_inner_tiled_{number}"));
    let name = names.find(|name| b.find_symbol(module, name).is_none()).expect("names do not run out");
    let mut inputs = Vec::new();
    for (tile, axes) in grid.tiles.iter().zip(axes) {
        inputs.push(Type::memref([DYNAMIC], tile.element.clone()));
        inputs.extend(vec![Type::Index; 1 + axes.len()]);
    }
    inputs.extend(vec![Type::Index; loops]);
    let start = InsertPoint::start(b, b.body(module));
    let function = func::build_with(&mut b.at(start), &name, &inputs, |b, args| {
        let (mut rest, mut operands) = (args, Vec::new());
        for axes in axes {
            let strides = axes.iter().copied().zip(rest[2..].iter().copied()).collect();
            operands.push(Operand { memory: rest[0], start: Size::symbol(rest[1]), strides });
            rest = &rest[2 + axes.len()..];
        }
        let is_kept = |dim: &usize| grid.sums.iter().any(|(operand, _)| axes[*operand].contains(dim));
        let (kept, summed): (Vec<usize>, Vec<usize>) = (0..loops).partition(is_kept);
        Nest { grid, sizes: rest, summed }.each_tile(b, &kept, &operands);
        Vec::new()
    });
    b.set_attr(function, "sym_visibility", "private");
    name
}

#[derive(Clone)]
struct Operand {
    memory: Value,
    start: Size,
    /// Each with its loop.
    strides: Vec<(usize, Value)>,
}

fn advanced(operands: &[Operand], dim: usize, position: Value) -> Vec<Operand> {
    let advance = |operand: &Operand| {
        let strides = operand.strides.iter().filter(|(along, _)| *along == dim);
        let distances = strides.map(|&(_, stride)| Size::symbol(position) * Size::symbol(stride));
        Operand { start: distances.fold(operand.start.clone(), |start, distance| start + distance), ..operand.clone() }
    };
    operands.iter().map(advance).collect()
}

impl Operand {
    fn address(&self, b: &mut Builder, place: i64) -> Value {
        (self.start.clone() + place).materialize(b)
    }

    fn read(&self, b: &mut Builder, places: &[i64]) -> Value {
        let (first, last) = (places[0], places[places.len() - 1]);
        // Permutations can put the lanes far apart.
        if last - first >= 4 * places.len() as i64 {
            let address = self.address(b, first);
            let element = memref::load(b, self.memory, address);
            let filled = vector::broadcast(b, element, places.len());
            return places.iter().enumerate().skip(1).fold(filled, |register, (lane, &place)| {
                let address = self.address(b, place);
                let element = memref::load(b, self.memory, address);
                vector::insert(b, element, register, lane)
            });
        }
        let address = self.address(b, first);
        let run = vector::load(b, self.memory, address, (last - first + 1) as usize);
        pick(b, run, &places.iter().map(|place| place - first).collect::<Vec<_>>())
    }

    fn write(&self, b: &mut Builder, register: Value, places: &[i64]) {
        if places.windows(2).all(|pair| pair[1] == pair[0] + 1) {
            let address = self.address(b, places[0]);
            vector::store(b, register, self.memory, address);
            return;
        }
        for (lane, &place) in places.iter().enumerate() {
            let (element, address) = (vector::extract(b, register, lane), self.address(b, place));
            b.op(&memref::STORE).operands(&[element, self.memory]).operands(&[address]).build();
        }
    }
}

struct Nest<'a> {
    grid: &'a Grid<'a>,
    sizes: &'a [Value],
    summed: Vec<usize>,
}

impl Nest<'_> {
    fn each_tile(&self, b: &mut Builder, loops: &[usize], operands: &[Operand]) {
        if let Some((&dim, inner)) = loops.split_first() {
            count_to(b, self.sizes[dim], 1, &[], |b, position, _| {
                self.each_tile(b, inner, &advanced(operands, dim, position));
                Vec::new()
            });
            return;
        }
        let old: Vec<Value> = self.grid.sums.iter().map(|(number, places)| operands[*number].read(b, places)).collect();
        for (sum, (number, places)) in self.reduce(b, &self.summed, operands, &old).into_iter().zip(&self.grid.sums) {
            operands[*number].write(b, sum, places);
        }
    }

    fn reduce(&self, b: &mut Builder, loops: &[usize], operands: &[Operand], sums: &[Value]) -> Vec<Value> {
        let Some((&dim, inner)) = loops.split_first() else {
            let mut sums = sums.to_vec();
            self.grid.update(b, &mut sums, |b, number, places| operands[number].read(b, places));
            return sums;
        };
        count_to(b, self.sizes[dim], 1, sums, |b, position, sums| {
            self.reduce(b, inner, &advanced(operands, dim, position), sums)
        })
    }
}
