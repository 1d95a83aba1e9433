//! The product of packed matrices, and the tiles for which it is quickest on this processor.

#![allow(unsafe_code)]

use super::matrix::{Matrix, Operand, product_of};
use crate::error::{Result, ensure, error};
use crate::limits::Budget;
use crate::vm::Arguments;
use tilery_abi::vmvx::flags;

/// The rows and columns of sums that take eight registers of 16 bytes, or of 32.
const NARROW: [usize; 2] = [4, 8];
const WIDE: [usize; 2] = [4, 16];
/// IREE's modules pad their matrices and count their workgroups for tiles of this size, and skip part of a large
/// matrix if they get smaller ones.
const PLANNED_BY_IREE: usize = 16;

/// A tile's rows, columns and steps of the reduction.
type Tile = [usize; 3];
/// Adds to one tile of sums the products of a row of tiles from each side.
type TileProduct = fn(&[u8], &[u8], &mut [[u8; 4]], Tile);

fn has_wide_registers() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// For the operand of a product that the flags describe. The right-hand side has its columns first.
pub fn tile_sizes(given: u32) -> Result<[usize; 2]> {
    let [rows, columns] = if has_wide_registers() { WIDE } else { NARROW };
    match given & flags::TYPE_MASK {
        1..=3 if given & flags::QUERY_ANY_TILE == 0 => Ok([PLANNED_BY_IREE; 2]),
        1 => Ok([rows, 1]),
        2 => Ok([columns, 1]),
        3 => Ok([rows, columns]),
        other => Err(error!("a product has no operand {other}")),
    }
}

pub fn multiply(args: &mut Arguments, budget: &mut Budget) -> Result<()> {
    let [lhs, rhs, result] = [(); 3].map(|()| Operand::read_rows(args));
    let ([m, n, k], tile) = ([(); 3].map(|()| args.i64()), [(); 3].map(|()| args.u32() as usize));
    let (given, [rows, columns, steps]) = (args.u32(), tile.map(|size| size as i64));
    let (width, product) = match given & flags::TYPE_MASK {
        flags::F32 => (4, product_for::<f32>(tile)),
        flags::I8 => (1, product_for::<i32>(tile)),
        other => return Err(error!("{other} is not a type that it knows")),
    };
    let lhs = lhs.sized([m, product_of(&[k, rows, steps])], width, budget)?;
    let rhs = rhs.sized([n, product_of(&[k, columns, steps])], width, budget)?;
    let result = result.sized([m, product_of(&[n, rows, columns])], 4, budget)?;
    ensure!(!result.bytes.overlaps(lhs.bytes) && !result.bytes.overlaps(rhs.bytes), "the result overlaps a factor");
    budget.work_on(product_of(&[m, n, k, rows, columns, steps]) as usize)?;
    for row in 0..result.sizes[0] {
        result.run([row, 0], result.sizes[1]).writable()?.edit(|sums| {
            if given & flags::ACCUMULATE == 0 {
                sums.fill(0);
            }
            for (column, sums) in sums.as_chunks_mut().0.chunks_exact_mut(tile[0] * tile[1]).enumerate() {
                if lhs.sizes[1] > 0 {
                    product(whole_row(&lhs, row), whole_row(&rhs, column), sums, tile);
                }
            }
        });
    }
    Ok(())
}

fn whole_row<'a>(matrix: &Matrix<'a>, row: usize) -> &'a [u8] {
    matrix.run([row, 0], matrix.sizes[1]).bytes()
}

/// The type of a product's sums.
trait Sum: Copy {
    /// The bytes of a factor.
    const WIDTH: usize;
    fn factor(bytes: &[u8], index: usize) -> Self;
    fn load(bytes: [u8; 4]) -> Self;
    fn store(self) -> [u8; 4];
    fn plus_product(self, a: Self, b: Self, is_fused: bool) -> Self;
}

impl Sum for f32 {
    const WIDTH: usize = 4;

    #[inline(always)]
    fn factor(bytes: &[u8], index: usize) -> Self {
        Self::from_le_bytes(bytes.as_chunks().0[index])
    }

    #[inline(always)]
    fn load(bytes: [u8; 4]) -> Self {
        Self::from_le_bytes(bytes)
    }

    #[inline(always)]
    fn store(self) -> [u8; 4] {
        self.to_le_bytes()
    }

    #[inline(always)]
    fn plus_product(self, a: Self, b: Self, is_fused: bool) -> Self {
        if is_fused { a.mul_add(b, self) } else { self + a * b }
    }
}

impl Sum for i32 {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn factor(bytes: &[u8], index: usize) -> Self {
        (bytes[index] as i8).into()
    }

    #[inline(always)]
    fn load(bytes: [u8; 4]) -> Self {
        Self::from_le_bytes(bytes)
    }

    #[inline(always)]
    fn store(self) -> [u8; 4] {
        self.to_le_bytes()
    }

    #[inline(always)]
    fn plus_product(self, a: Self, b: Self, _: bool) -> Self {
        self.wrapping_add(a * b)
    }
}

fn product_for<S: Sum>([_, columns, steps]: Tile) -> TileProduct {
    #[cfg(target_arch = "x86_64")]
    if steps == 1 && columns == WIDE[1] && has_wide_registers() {
        #[target_feature(enable = "avx2,fma")]
        fn wide<S: Sum>(lhs: &[u8], rhs: &[u8], sums: &mut [[u8; 4]], tile: Tile) {
            in_registers::<S, { WIDE[0] }, { WIDE[1] }, true>(lhs, rhs, sums, tile);
        }
        // SAFETY: the processor has these features.
        return |lhs, rhs, sums, tile| unsafe { wide::<S>(lhs, rhs, sums, tile) };
    }
    if steps == 1 && columns == NARROW[1] {
        return in_registers::<S, { NARROW[0] }, { NARROW[1] }, false>;
    }
    any_tile::<S>
}

#[inline(always)]
fn in_registers<S: Sum, const ROWS: usize, const COLUMNS: usize, const FUSED: bool>(
    lhs: &[u8],
    rhs: &[u8],
    sums: &mut [[u8; 4]],
    [rows, ..]: Tile,
) {
    let (groups, rest) = sums.as_chunks_mut::<COLUMNS>().0.as_chunks_mut::<ROWS>();
    let done = groups.len() * ROWS;
    for (number, group) in groups.iter_mut().enumerate() {
        add_rows::<S, ROWS, COLUMNS, FUSED>(lhs, (number * ROWS, rows), rhs, group);
    }
    for (number, row) in rest.iter_mut().enumerate() {
        add_rows::<S, 1, COLUMNS, FUSED>(lhs, (done + number, rows), rhs, std::array::from_mut(row));
    }
}

/// For the rows from `first` on, of a tile that has `rows`.
#[inline(always)]
fn add_rows<S: Sum, const ROWS: usize, const COLUMNS: usize, const FUSED: bool>(
    lhs: &[u8],
    (first, rows): (usize, usize),
    rhs: &[u8],
    stored: &mut [[[u8; 4]; COLUMNS]; ROWS],
) {
    let mut sums = [[S::load([0; 4]); COLUMNS]; ROWS];
    for (sum, &bytes) in sums.as_flattened_mut().iter_mut().zip(stored.as_flattened()) {
        *sum = S::load(bytes);
    }
    for (left, right) in lhs.chunks_exact(rows * S::WIDTH).zip(rhs.chunks_exact(COLUMNS * S::WIDTH)) {
        let left = &left[first * S::WIDTH..][..ROWS * S::WIDTH];
        for (row, sums) in sums.iter_mut().enumerate() {
            let factor = S::factor(left, row);
            for (column, sum) in sums.iter_mut().enumerate() {
                *sum = sum.plus_product(factor, S::factor(right, column), FUSED);
            }
        }
    }
    for (sum, bytes) in sums.as_flattened().iter().zip(stored.as_flattened_mut()) {
        *bytes = sum.store();
    }
}

fn any_tile<S: Sum>(lhs: &[u8], rhs: &[u8], sums: &mut [[u8; 4]], [rows, columns, steps]: Tile) {
    for (left, right) in lhs.chunks_exact(rows * steps * S::WIDTH).zip(rhs.chunks_exact(columns * steps * S::WIDTH)) {
        for (place, sum) in sums.iter_mut().enumerate() {
            let (row, column) = (place / columns * steps, place % columns * steps);
            let add =
                |sum: S, step| sum.plus_product(S::factor(left, row + step), S::factor(right, column + step), false);
            *sum = (0..steps).fold(S::load(*sum), add).store();
        }
    }
}
