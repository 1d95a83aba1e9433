//! Strided elements that are known to lie in their buffer.

use crate::error::{Result, error};
use crate::limits::Budget;
use crate::memory::Region;
use crate::vm::{Arguments, Ref};

/// A matrix as its arguments give it, before its sizes are known.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    buffer: &'a Ref,
    offset: i64,
    pub strides: [i64; 2],
}

impl<'a> Operand<'a> {
    pub fn read(args: &mut Arguments<'a>) -> Self {
        Self { buffer: args.reference(), offset: args.i64(), strides: [args.i64(), args.i64()] }
    }

    /// For a matrix whose second stride is 1, and is not given.
    pub fn read_rows(args: &mut Arguments<'a>) -> Self {
        Self { buffer: args.reference(), offset: args.i64(), strides: [args.i64(), 1] }
    }

    /// Checks that a matrix of these sizes and elements of `width` bytes is there, and counts the work on it.
    pub fn sized(self, sizes: [i64; 2], width: usize, budget: &mut Budget) -> Result<Matrix<'a>> {
        let (Self { offset, strides, .. }, whole) = (self, self.buffer.bytes()?.whole());
        let outside = || {
            let ([rows, columns], length) = (sizes, whole.len());
            error!(
                "{rows}x{columns} elements of {width} bytes, at offset {offset} with the strides {strides:?}, \
                 lie outside a buffer of {length} bytes"
            )
        };
        if sizes.iter().chain(&strides).any(|&number| number < 0) {
            return Err(outside());
        }
        if sizes.contains(&0) {
            return Ok(Matrix { bytes: whole.chunk(0, 0), steps: [0; 2], sizes: [0; 2], width });
        }
        let in_bytes = |count: i64| count.checked_mul(width as i64);
        let reach = |axis: usize| (sizes[axis] - 1).checked_mul(strides[axis]);
        let region =
            || whole.part(in_bytes(offset)?, in_bytes(reach(0)?.checked_add(reach(1)?)?.checked_add(1)?)?).ok();
        let (bytes, sizes) = (region().ok_or_else(outside)?, sizes.map(|size| size as usize));
        budget.work_on(sizes[0].saturating_mul(sizes[1]).saturating_mul(width))?;
        let step = |axis: usize| if sizes[axis] > 1 { strides[axis] as usize * width } else { width };
        Ok(Matrix { bytes, steps: [step(0), step(1)], sizes, width })
    }
}

/// A size that is too large for any buffer if the factors are negative or their product overflows.
pub fn product_of(factors: &[i64]) -> i64 {
    let product = factors.iter().try_fold(1i64, |product, &factor| product.checked_mul(factor).filter(|_| factor >= 0));
    product.unwrap_or(i64::MAX)
}

#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    /// From its first element to its last.
    pub bytes: Region<'a>,
    /// The strides in bytes.
    steps: [usize; 2],
    /// Both 0 if either is.
    pub sizes: [usize; 2],
    pub width: usize,
}

impl<'a> Matrix<'a> {
    /// From the first to the last of `count` elements of a row.
    pub fn run(&self, [row, column]: [usize; 2], count: usize) -> Region<'a> {
        let (start, length) = (row * self.steps[0] + column * self.steps[1], (count - 1) * self.steps[1] + self.width);
        self.bytes.part(start as i64, length as i64).expect("the matrix was checked")
    }

    pub fn transposed(self) -> Self {
        Self { steps: [self.steps[1], self.steps[0]], sizes: [self.sizes[1], self.sizes[0]], ..self }
    }

    pub fn has_dense_columns(&self) -> bool {
        self.steps[0] == self.width && self.steps[1] != self.width
    }

    /// Fills `elements` from a row, from `place` on.
    pub fn gather(&self, place: [usize; 2], elements: &mut [u8]) {
        let run = self.run(place, elements.len() / self.width).bytes();
        copy_strided(run, self.steps[1], elements, self.width, (elements.len() / self.width, self.width));
    }

    /// Writes `elements` into a row, from `place` on.
    pub fn scatter(&self, place: [usize; 2], elements: &[u8]) -> Result<()> {
        let count = elements.len() / self.width;
        let run = self.run(place, count).writable()?;
        run.edit(|run| copy_strided(elements, self.width, run, self.steps[1], (count, self.width)));
        Ok(())
    }
}

/// Copies `count` elements of `width` bytes. The steps are in bytes.
pub fn copy_strided(from: &[u8], from_step: usize, to: &mut [u8], to_step: usize, (count, width): (usize, usize)) {
    fn copy<const WIDTH: usize>(from: &[u8], from_step: usize, to: &mut [u8], to_step: usize, count: usize) {
        let (from, to) = (from.as_chunks::<WIDTH>().0, to.as_chunks_mut::<WIDTH>().0);
        match (from_step / WIDTH, to_step / WIDTH) {
            (1, 1) => to[..count].copy_from_slice(&from[..count]),
            (0, 1) => to[..count].fill(from[0]),
            (from_step, to_step) => (0..count).for_each(|index| to[index * to_step] = from[index * from_step]),
        }
    }
    let copy = match width {
        1 => copy::<1>,
        2 => copy::<2>,
        4 => copy::<4>,
        _ => copy::<8>,
    };
    copy(from, from_step, to, to_step, count);
}
