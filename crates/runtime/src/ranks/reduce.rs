//! Combines the elements of several ranks, in the order of the ranks, in a wide type that is narrowed once.

use half::{bf16, f16};
use tilery_abi::collective::{Element, Operation, Reduction};

/// The elements that are held in the wide type at a time.
const BLOCK: usize = 256;

trait Wide: Copy + Default {
    fn combine(reduction: Reduction, all: &mut [Self], next: &[Self]);
    fn divided(self, count: usize) -> Self;
}

fn update<T: Copy>(all: &mut [T], next: &[T], combine: impl Fn(T, T) -> T) {
    all.iter_mut().zip(next).for_each(|(all, &next)| *all = combine(*all, next));
}

impl Wide for f64 {
    fn combine(reduction: Reduction, all: &mut [Self], next: &[Self]) {
        match reduction {
            Reduction::Product => update(all, next, |a, b| a * b),
            // A NaN wins, and -0 is below 0.
            Reduction::Minimum | Reduction::Maximum => update(all, next, |a, b| {
                let is_better = a.total_cmp(&b).is_lt() == (reduction == Reduction::Minimum);
                if a.is_nan() || (is_better && !b.is_nan()) { a } else { b }
            }),
            _ => update(all, next, |a, b| a + b),
        }
    }

    fn divided(self, count: usize) -> Self {
        self / count as f64
    }
}

impl Wide for i128 {
    fn combine(reduction: Reduction, all: &mut [Self], next: &[Self]) {
        match reduction {
            Reduction::Product => update(all, next, i128::wrapping_mul),
            Reduction::Minimum => update(all, next, i128::min),
            Reduction::Maximum => update(all, next, i128::max),
            _ => update(all, next, i128::wrapping_add),
        }
    }

    fn divided(self, count: usize) -> Self {
        self / count as i128
    }
}

/// How one element type becomes wide, and narrow again.
struct Conversion<W> {
    widen: fn(&[u8], &mut [W]),
    narrow: fn(&[W], &mut [u8]),
}

macro_rules! conversion {
    ($narrow:ty, $from_wide:expr) => {
        Conversion {
            widen: |bytes, wide| {
                wide.iter_mut()
                    .zip(bytes.as_chunks().0)
                    .for_each(|(to, &from)| *to = <$narrow>::from_le_bytes(from).into())
            },
            narrow: |wide, bytes| {
                let narrow: fn(_) -> $narrow = $from_wide;
                bytes.as_chunks_mut().0.iter_mut().zip(wide).for_each(|(to, &from)| *to = narrow(from).to_le_bytes())
            },
        }
    };
}

/// Each of the `parts` is as long as `target`.
pub fn reduce(operation: Operation, parts: &[&[u8]], target: &mut [u8]) {
    macro_rules! through {
        ($wide:ty, $narrow:ty) => {
            through!($wide, $narrow, |wide: $wide| wide as $narrow)
        };
        ($wide:ty, $narrow:ty, $from_wide:expr) => {
            reduce_as::<$wide>(operation, conversion!($narrow, $from_wide), parts, target)
        };
    }
    match operation.element {
        Element::I8 => through!(i128, i8),
        Element::U8 => through!(i128, u8),
        Element::I16 => through!(i128, i16),
        Element::U16 => through!(i128, u16),
        Element::I32 => through!(i128, i32),
        Element::U32 => through!(i128, u32),
        Element::I64 => through!(i128, i64),
        Element::U64 => through!(i128, u64),
        Element::F16 => through!(f64, f16, f16::from_f64),
        Element::BF16 => through!(f64, bf16, bf16::from_f64),
        Element::F32 => through!(f64, f32),
        Element::F64 => through!(f64, f64, |wide| wide),
    }
}

#[inline(never)]
fn reduce_as<W: Wide>(operation: Operation, conversion: Conversion<W>, parts: &[&[u8]], target: &mut [u8]) {
    let (width, [mut all, mut next]) = (operation.element.bytes(), [[W::default(); BLOCK]; 2]);
    for (index, block) in target.chunks_mut(BLOCK * width).enumerate() {
        let (start, all) = (index * BLOCK * width, &mut all[..block.len() / width]);
        (conversion.widen)(&parts[0][start..], all);
        for part in &parts[1..] {
            (conversion.widen)(&part[start..], &mut next);
            W::combine(operation.reduction, all, &next);
        }
        if operation.reduction == Reduction::Average {
            all.iter_mut().for_each(|sum| *sum = sum.divided(parts.len()));
        }
        (conversion.narrow)(all, block);
    }
}
