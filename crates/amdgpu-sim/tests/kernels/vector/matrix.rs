//! The matrix instructions against the formulas that AMD's manuals give for where each element lies.

use super::instructions::execute;
use super::random_numbers;
use tilery_abi::small_float::SmallFloat;
use tilery_amdgpu_sim::wave::Wave;
use tilery_amdgpu_sim::{Arch, valu};

const A: usize = 0;
const B: usize = 16;
const C: usize = 32;
const D: usize = 64;

fn words(opcode: u32, cbsz: u32, abid: u32, blgp: u32) -> [u32; 2] {
    let sources = [A, B, C].iter().rev().fold(0, |word, register| word << 9 | (256 + *register as u32));
    [0xd380_0000 | opcode << 16 | abid << 11 | cbsz << 8 | D as u32, blgp << 29 | sources]
}

/// The width and the bits of a small whole number.
fn encode(ty: &str, value: i32) -> (usize, u64) {
    match ty {
        "f64" => (64, f64::from(value).to_bits()),
        "f32" | "xf32" => (32, (value as f32).to_bits().into()),
        "f16" => (16, half::f16::from_f32(value as f32).to_bits().into()),
        "bf16" => (16, half::bf16::from_f32(value as f32).to_bits().into()),
        "i32" => (32, (value as u32).into()),
        "i8" => (8, (value as u8).into()),
        small => {
            let format = SmallFloat::named(small).unwrap();
            (format.bits.into(), format.encode(value.into()))
        }
    }
}

fn put(wave: &mut Wave, first: usize, (item, lane): (usize, usize), ty: &str, value: i32) {
    let (width, bits) = encode(ty, value);
    for index in 0..width {
        let position = item * width + index;
        wave.vgprs[first + position / 32][lane] |= (bits >> index & 1).unbounded_shl(position as u32 % 32) as u32;
    }
}

struct Product<'a> {
    size: usize,
    depth: usize,
    blocks: usize,
    /// Of A, B and the result.
    types: [&'a str; 3],
}

impl Product<'_> {
    /// The item and the lane of an element of A or B.
    fn factor_place(&self, ty: &str, block: usize, outer: usize, k: usize) -> (usize, usize) {
        let items = self.depth / (64 / (self.size * self.blocks));
        if items == 32 && encode(ty, 0).0 == 8 {
            let half = self.depth / 2;
            return (k % 16 + 16 * (k / half), outer + self.size * (k % half / 16));
        }
        (k % items, outer + self.size * (block + self.blocks * (k / items)))
    }

    fn result_place(&self, block: usize, i: usize, j: usize) -> (usize, usize) {
        let size = self.size;
        if (self.types[2], size) == ("f64", 4) {
            return (0, 16 * i + 4 * block + j);
        }
        let height = if self.types[2] == "f64" { 1 } else { 4 };
        let blocks_per_item = 64usize.div_ceil(size * size / height);
        let rows_per_item = 64 / blocks_per_item / size;
        let groups = size / (height * rows_per_item);
        let item = i % height + height * (i / (height * rows_per_item) + groups * (block / blocks_per_item));
        (item, j + size * (i / height % rows_per_item + rows_per_item * (block % blocks_per_item)))
    }

    /// `term` gives the blocks of A and B that a block uses at a depth, and a factor for their product.
    fn check(&self, mut wave: Wave, words: &[u32], term: impl Fn(usize, usize) -> (usize, usize, i32)) {
        let Product { size, depth, blocks, types } = *self;
        let mut random = random_numbers();
        let mut small = move || (random() % 9) as i32 - 4;
        let [a, b] = [(A, types[0]), (B, types[1])].map(|(register, ty)| {
            let values: Vec<i32> = (0..blocks * size * depth).map(|_| small()).collect();
            for (index, value) in values.iter().enumerate() {
                let place = self.factor_place(ty, index / depth / size, index / depth % size, index % depth);
                put(&mut wave, register, place, ty, *value);
            }
            move |block: usize, outer: usize, k: usize| values[(block * size + outer) * depth + k]
        });
        let mut expected = Wave::new(wave.arch);
        for index in 0..blocks * size * size {
            let (block, i, j, c) = (index / size / size, index / size % size, index % size, small() + 10_000);
            let products =
                (0..depth).map(|k| (k, term(block, k))).map(|(k, (x, y, factor))| a(x, i, k) * b(y, j, k) * factor);
            put(&mut wave, C, self.result_place(block, i, j), types[2], c);
            put(&mut expected, D, self.result_place(block, i, j), types[2], c + products.sum::<i32>());
        }
        // EXEC plays no part.
        wave.set_exec(1);
        execute(&mut wave, words);
        assert!(wave.vgprs[D..] == expected.vgprs[D..], "{:?} {words:08x?} {size}x{depth} {types:?}", wave.arch);
    }
}

#[test]
fn every_shape_multiplies_as_its_name_says() {
    for (arch, count) in [(Arch::Gfx90a, 27), (Arch::Gfx942, 32), (Arch::Gfx950, 38)] {
        let mut checked = 0;
        for words in (0..0x80).map(|opcode| words(opcode, 0, 0, 0)) {
            let Some(instruction) = valu::decode(&words, arch).filter(valu::Instruction::is_matrix) else { continue };
            let name = instruction.mnemonic().replace("_1k", "");
            let (result, shape) = (&name[7..10], &name[11..]);
            let numbers: Vec<usize> =
                shape.split(|c: char| !c.is_ascii_digit()).take(3).map(|n| n.parse().unwrap()).collect();
            let ty = |part: &'_ str| match (part, arch) {
                ("fp8" | "f8f6f4", Arch::Gfx950) => "f8E4M3FN",
                ("bf8", Arch::Gfx950) => "f8E5M2",
                ("fp8", _) => "f8E4M3FNUZ",
                ("bf8", _) => "f8E5M2FNUZ",
                _ => ["bf16", "f16", "f32", "f64", "i8"].into_iter().find(|ty| part.ends_with(ty)).unwrap(),
            };
            let parts: Vec<&str> = shape.rsplit('_').collect();
            let first = if matches!(parts[0], "fp8" | "bf8") { parts[1] } else { parts[0] };
            let elements = instruction.writes()[0].len() * 64 * 32 / encode(result, 0).0;
            let (size, depth, types) = (numbers[0], numbers[2], [ty(first), ty(parts[0]), result]);
            let product = Product { size, depth, blocks: elements / size / size, types };
            product.check(Wave::new(arch), &words, |block, _| (block, block, 1));
            checked += 1;
        }
        assert_eq!(checked, count, "{arch:?}");
    }
}

#[test]
fn blocks_are_broadcast_and_doubles_negated() {
    let product = Product { size: 16, depth: 1, blocks: 4, types: ["f32"; 3] };
    let wave = || Wave::new(Arch::Gfx942);
    product.check(wave(), &words(0x41, 1, 1, 0), |block, _| (block | 1, block, 1));
    product.check(wave(), &words(0x41, 2, 2, 2), |block, _| (2, block | 2, 1));
    product.check(wave(), &words(0x41, 0, 0, 3), |block, _| (block, (block + 1) % 4, 1));
    product.check(wave(), &words(0x41, 0, 0, 5), |block, _| (block, 1, 1));
    let doubles = Product { size: 16, depth: 4, blocks: 1, types: ["f64"; 3] };
    doubles.check(wave(), &words(0x6e, 0, 0, 1), |_, _| (0, 0, -1));
}

#[test]
fn gfx950_mixes_and_scales_small_floats() {
    let formats = ["f8E4M3FN", "f8E5M2", "f6E2M3FN", "f6E3M2FN", "f4E2M1FN"];
    for (opcode, size, depth) in [(0x2d, 16, 128), (0x2e, 32, 64)] {
        for (a, b) in [(0, 4), (2, 1), (4, 3)] {
            let product = Product { size, depth, blocks: 1, types: [formats[a], formats[b], "f32"] };
            let mut wave = Wave::new(Arch::Gfx950);
            // Byte 1 of v14 scales A by 2 to the number of each 32 values, and byte 2 of v15 scales B by 2.
            wave.vgprs[14] = std::array::from_fn(|lane| (127 + (lane / size) as u32) << 8);
            wave.vgprs[15].fill(128 << 16);
            let prefix = [0xd3ac_0800, 2 << 27 | 271 << 9 | 270];
            product.check(wave, &[prefix, words(opcode, a as u32, 0, b as u32)].concat(), |_, k| (0, 0, 2 << (k / 32)));
        }
    }
}

#[test]
fn the_addend_may_be_a_constant_and_the_result_in_agprs() {
    let mut wave = Wave::new(Arch::Gfx942);
    wave.vgprs[0].fill(2f32.to_bits());
    wave.vgprs[256].fill(3f32.to_bits());
    execute(&mut wave, &super::llvm::assemble(Arch::Gfx942, "v_mfma_f32_16x16x4_f32 a[0:3], v0, a0, 0.5"));
    assert_eq!(wave.vgprs[256..260], [[24.5f32.to_bits(); 64]; 4]);
}
