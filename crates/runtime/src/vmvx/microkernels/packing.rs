//! Moves a matrix into tiles, and out of them.

use super::matrix::{Matrix, Operand, copy_strided, product_of};
use crate::error::{Result, ensure, error};
use crate::limits::Budget;
use crate::vm::Arguments;
use tilery_abi::vmvx::flags;

/// Elements that are moved at a time.
const RUN: usize = 256;

/// A matrix and its tiles. Sizes and steps are along the matrix's rows and columns.
struct Tiling<'a> {
    plain: Matrix<'a>,
    /// A row of it is a row of tiles as they lie in memory.
    packed: Matrix<'a>,
    tile: [usize; 2],
    /// The bytes from tile to tile, and from element to element within one.
    tile_steps: [usize; 2],
    element_steps: [usize; 2],
}

impl<'a> Tiling<'a> {
    /// `shape` is that of the packed matrix in memory: two sizes of the grid, and two of a tile.
    fn new(
        (plain, sizes): (Operand<'a>, [i64; 2]),
        (mut packed, shape): (Operand<'a>, [i64; 4]),
        given: u32,
        budget: &mut Budget,
    ) -> Result<Self> {
        let width = match given & flags::TYPE_MASK {
            flags::F32 | flags::I32 => 4,
            flags::I8 => 1,
            other => return Err(error!("{other} is not a type that it knows")),
        };
        let (tile_length, strides) = (product_of(&shape[2..]), packed.strides);
        ensure!(shape[1] <= 1 || strides[1] == tile_length, "the tiles of a row do not follow each other");
        packed.strides[1] = 1;
        let packed = packed.sized([shape[0], product_of(&shape[1..])], width, budget)?;
        let plain = plain.sized(sizes, width, budget)?;
        ensure!(!plain.bytes.overlaps(packed.bytes), "the matrix and its tiles overlap");
        let ordered = |flag: u32, [a, b]: [i64; 2]| if given & flag == 0 { [a, b] } else { [b, a] };
        let grid = ordered(flags::TRANSPOSE_OUTER, [shape[0], shape[1]]);
        let tile = ordered(flags::TRANSPOSE_INNER, [shape[2], shape[3]]);
        let covers = |axis: usize| product_of(&[grid[axis], tile[axis]]) >= sizes[axis];
        ensure!(covers(0) && covers(1), "tiles of the shape {shape:?} do not cover a matrix of the shape {sizes:?}");
        let in_bytes = |steps: [i64; 2]| steps.map(|step| (step as usize).wrapping_mul(width));
        let tiling = Self {
            plain,
            packed,
            tile: tile.map(|size| size as usize),
            tile_steps: in_bytes(ordered(flags::TRANSPOSE_OUTER, [strides[0], tile_length])),
            element_steps: in_bytes(ordered(flags::TRANSPOSE_INNER, [shape[3], 1])),
        };
        Ok(if plain.has_dense_columns() { tiling.transposed() } else { tiling })
    }

    fn transposed(mut self) -> Self {
        [&mut self.tile, &mut self.tile_steps, &mut self.element_steps].into_iter().for_each(|pair| pair.swap(0, 1));
        Self { plain: self.plain.transposed(), ..self }
    }

    /// Calls `work` with the place and the length of each piece of each row.
    fn for_runs(&self, work: &mut dyn FnMut([usize; 2], usize) -> Result<()>) -> Result<()> {
        let [rows, columns] = self.plain.sizes;
        let mut places = (0..rows).flat_map(|row| (0..columns).step_by(RUN).map(move |column| [row, column]));
        places.try_for_each(|place| work(place, RUN.min(columns - place[1])))
    }

    /// Cuts a piece of a row into parts that lie evenly among the tiles. Gives `work` each one's byte in the piece, its
    /// byte among the tiles, the step there, and its length.
    fn for_parts(&self, [row, column]: [usize; 2], count: usize, mut work: impl FnMut(usize, usize, usize, usize)) {
        let Self { tile, tile_steps, element_steps, .. } = self;
        let start = row / tile[0] * tile_steps[0] + row % tile[0] * element_steps[0];
        if tile[1] == 1 {
            return work(0, start + column * tile_steps[1], tile_steps[1], count);
        }
        let (mut done, mut number, mut within) = (0, column / tile[1], column % tile[1]);
        while done < count {
            let (length, at) =
                ((tile[1] - within).min(count - done), number * tile_steps[1] + within * element_steps[1]);
            work(done * self.plain.width, start + at, element_steps[1], length);
            (done, number, within) = (done + length, number + 1, 0);
        }
    }
}

pub fn pack(args: &mut Arguments, budget: &mut Budget) -> Result<()> {
    let (plain, packed) = (Operand::read(args), Operand::read(args));
    let (sizes, shape, padding) = ([(); 2].map(|()| args.i64()), [(); 4].map(|()| args.i64()), args.i64());
    let tiling = Tiling::new((plain, sizes), (packed, shape), args.u32(), budget)?;
    let (Tiling { plain, packed, .. }, mut run) = (&tiling, [0; 4 * RUN]);
    let (tiles, width) = (packed.bytes.writable()?, plain.width);
    if product_of(&sizes) != product_of(&shape) {
        for row in 0..packed.sizes[0] {
            packed.run([row, 0], packed.sizes[1]).writable()?.fill(padding as u64, width);
        }
    }
    tiling.for_runs(&mut |place, count| {
        plain.gather(place, &mut run[..count * width]);
        tiles.edit(|tiles| {
            tiling.for_parts(place, count, |from, to, step, length| {
                copy_strided(&run[from..], width, &mut tiles[to..], step, (length, width));
            });
        });
        Ok(())
    })
}

pub fn unpack(args: &mut Arguments, budget: &mut Budget) -> Result<()> {
    let (packed, plain) = (Operand::read(args), Operand::read(args));
    let (shape, sizes) = ([(); 4].map(|()| args.i64()), [(); 2].map(|()| args.i64()));
    let tiling = Tiling::new((plain, sizes), (packed, shape), args.u32(), budget)?;
    let (mut run, width) = ([0; 4 * RUN], tiling.plain.width);
    tiling.for_runs(&mut |place, count| {
        tiling.for_parts(place, count, |to, from, step, length| {
            copy_strided(&tiling.packed.bytes.bytes()[from..], step, &mut run[to..], width, (length, width));
        });
        tiling.plain.scatter(place, &run[..count * width])
    })
}
