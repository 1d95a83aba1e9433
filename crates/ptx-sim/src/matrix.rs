//! `mma.sync`: D = A × B + C, with A, B, C and D spread over the registers of a warp.
//!
//! Lane `4g + t` holds parts of rows `g` and `g + 8` of A, C and D, and of column `g` of B. Along K, the four lanes of
//! a group take turns, one register at a time. A's registers alternate between its two rows. In C and D the lane has
//! columns `2t` and `2t + 1`.

use crate::decode::{Decoder, Modifiers, effect, unknown};
use crate::format::{BF16, F16, F32, Rounding, TF32, TF32_UNUSED_BITS};
use crate::program::{Members, Operation};
use crate::registers::{LANES, Register, Row};
use crate::syntax::Parsed;

const N: usize = 8;
const LARGEST_M: usize = 16;
const LARGEST_K: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Element {
    F16,
    Bf16,
    Tf32,
    F32,
    S8,
    U8,
    S32,
}

impl Element {
    fn named(name: &str) -> Option<Element> {
        Some(match name {
            "f16" => Element::F16,
            "bf16" => Element::Bf16,
            "tf32" => Element::Tf32,
            "f32" => Element::F32,
            "s8" => Element::S8,
            "u8" => Element::U8,
            "s32" => Element::S32,
            _ => return None,
        })
    }

    fn in_register(self) -> usize {
        match self {
            Element::S8 | Element::U8 => 4,
            Element::F16 | Element::Bf16 => 2,
            _ => 1,
        }
    }

    /// Element `index` of a fragment, in each lane.
    fn read(self, rows: &[Row], registers: &[Register], index: usize) -> [f64; LANES] {
        let shift = index % self.in_register() * (32 / self.in_register());
        let words = rows[registers[index / self.in_register()].row].map(|word| word >> shift);
        match self {
            Element::F16 => words.map(|word| F16.value(word.into())),
            Element::Bf16 => words.map(|word| BF16.value(word.into())),
            Element::Tf32 => words.map(|word| TF32.value((word >> TF32_UNUSED_BITS).into())),
            Element::F32 => words.map(|word| F32.value(word.into())),
            Element::S8 => words.map(|word| (word as i8).into()),
            Element::U8 => words.map(|word| (word as u8).into()),
            Element::S32 => words.map(|word| (word as i32).into()),
        }
    }
}

struct Product {
    m: usize,
    k: usize,
    /// Of D, A, B and C.
    elements: [Element; 4],
    registers: [Vec<Register>; 4],
    saturates: bool,
}

pub(crate) fn decode(d: &mut Decoder, modifiers: &mut Modifiers) -> Parsed<Operation> {
    use Element::*;
    modifiers.require(&["sync", "aligned"])?;
    let shape = modifiers.read(|word| word.strip_prefix('m')?.split_once("n8k"));
    let (m, k) = shape.and_then(|(m, k)| m.parse().ok().zip(k.parse().ok())).ok_or_else(unknown)?;
    let layouts = [(); 2].map(|()| modifiers.one_of(&["row", "col"]));
    let elements = match ([(); 4].map(|()| modifiers.read(Element::named)), layouts) {
        ([Some(d), Some(a), Some(b), Some(c)], [Some("row"), Some("col")]) => [d, a, b, c],
        _ => return Err(unknown()),
    };
    let saturates = match (m, k, elements) {
        (16, 8 | 16, [F16, F16, F16, F16] | [F32, F16, F16, F32] | [F32, Bf16, Bf16, F32]) => false,
        (16, 4 | 8, [F32, Tf32, Tf32, F32]) => false,
        (8 | 16, 16, [S32, S8 | U8, S8 | U8, S32]) | (16, 32, [S32, S8 | U8, S8 | U8, S32]) => {
            modifiers.take("satfinite")
        }
        _ => return Err(unknown()),
    };
    let count = |matrix: usize, size: usize| size / LANES / elements[matrix].in_register();
    let registers = [
        d.targets(count(0, m * N), 32, false)?,
        d.sources(count(1, m * k), 32, false)?,
        d.sources(count(2, k * N), 32, false)?,
        d.sources(count(3, m * N), 32, false)?,
    ];
    let product = Product { m, k, elements, registers, saturates };
    Ok(effect(Members::All, move |warp, workgroup, _| {
        workgroup.counters.matrix_instructions += 1;
        product.run(&mut warp.rows);
        Ok(())
    }))
}

impl Product {
    /// The manual leaves the order and rounding of the sum open. Here it is made in f64 and rounded once.
    fn run(&self, rows: &mut [Row]) {
        let (mut a, mut b, mut sums) = ([[0.0; LARGEST_K]; LARGEST_M], [[0.0; N]; LARGEST_K], [[0.0; N]; LARGEST_M]);
        let fragment = |matrix: usize, size: usize| {
            let rows = &*rows;
            (0..size / LANES)
                .map(move |index| (index, self.elements[matrix].read(rows, &self.registers[matrix], index)))
        };
        let packed = self.elements[1].in_register();
        for (index, values) in fragment(1, self.m * self.k) {
            let (row, column) = (index / packed % 2 * 8, index / packed / 2 * 4 * packed + index % packed);
            (0..LANES).for_each(|lane| a[row + lane / 4][column + lane % 4 * packed] = values[lane]);
        }
        for (index, values) in fragment(2, self.k * N) {
            let row = index / packed * 4 * packed + index % packed;
            (0..LANES).for_each(|lane| b[row + lane % 4 * packed][lane / 4] = values[lane]);
        }
        let place = |index: usize, lane: usize| (index / 2 * 8 + lane / 4, lane % 4 * 2 + index % 2);
        for (index, values) in fragment(3, self.m * N) {
            for (lane, value) in values.into_iter().enumerate() {
                let (row, column) = place(index, lane);
                sums[row][column] = value;
            }
        }
        for (sums, a) in sums.iter_mut().zip(&a).take(self.m) {
            for (a, b) in a[..self.k].iter().zip(&b) {
                *sums = std::array::from_fn(|column| sums[column] + a * b[column]);
            }
        }
        for (index, register) in self.registers[0].iter().enumerate() {
            rows[register.row] = std::array::from_fn(|lane| {
                let sum = |index: usize| sums[place(index, lane).0][place(index, lane).1];
                let half = |index: usize| F16.round(sum(index), Rounding::Nearest) as u32;
                match self.elements[0] {
                    Element::F16 => half(2 * index) | half(2 * index + 1) << 16,
                    Element::F32 if sum(index).is_nan() => F32.round(f64::NAN, Rounding::Nearest) as u32,
                    Element::F32 => (sum(index) as f32).to_bits(),
                    _ if self.saturates => sum(index) as i32 as u32,
                    _ => sum(index) as i64 as u32,
                }
            });
        }
    }
}
