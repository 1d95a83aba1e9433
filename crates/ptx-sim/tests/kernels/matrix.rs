//! The places of elements are written out as the manual's formulas have them, for group `g`, thread `t` and element `i`.

use crate::harness::{block, launch, module, random_words};
use half::{bf16, f16};

type Place = fn(usize, usize, usize) -> (usize, usize);

const C: Place = |g, t, i| (if i < 2 { g } else { g + 8 }, t * 2 + (i & 1));

fn encode(ty: &str, value: i32) -> (u32, usize) {
    match ty {
        "f16" => (f16::from_f32(value as f32).to_bits().into(), 16),
        "bf16" => (bf16::from_f32(value as f32).to_bits().into(), 16),
        "f32" => ((value as f32).to_bits(), 32),
        // Its low bits do not count.
        "tf32" => ((value as f32).to_bits() | u32::from(value != 0) << 12, 32),
        "s32" => (value as u32, 32),
        _ => (value as u32 & 0xff, 8),
    }
}

/// The registers of each lane.
fn spread(ty: &str, elements: usize, place: Place, value: impl Fn(usize, usize) -> i32) -> Vec<Vec<u32>> {
    let of_lane = |lane: usize| {
        let mut words = vec![0; elements * encode(ty, 0).1 / 1024];
        for i in 0..elements / 32 {
            let (row, column) = place(lane >> 2, lane % 4, i);
            let (bits, size) = encode(ty, value(row, column));
            words[i * size / 32] |= bits << (i * size % 32);
        }
        words
    };
    (0..32).map(of_lane).collect()
}

fn multiplies(k: usize, [sum, left, right]: [&str; 3], a_place: Place, b_place: Place) {
    let random = random_words(2048);
    let value = |ty: &str, at: usize| match ty {
        "u8" => (random[at] >> 24) as i32,
        "s8" => random[at] as i32 >> 24,
        _ => random[at] as i32 >> 28,
    };
    let a = |row: usize, column: usize| value(left, row * 32 + column);
    let b = |row: usize, column: usize| value(right, 512 + row * 8 + column);
    let c = |row: usize, column: usize| value(sum, 1024 + row * 8 + column);
    let fragments = [spread(left, 16 * k, a_place, a), spread(right, k * 8, b_place, b), spread(sum, 128, C, c)];
    let (mut input, mut body, mut lists) = (Vec::new(), String::new(), Vec::new());
    for fragment in &fragments {
        let mut names = Vec::new();
        for register in 0..fragment[0].len() {
            names.push(format!("%r{}", input.len() / 32));
            body += &format!("ld.global.b32 {}, [%my_in+{}];", names[register], 4 * input.len());
            input.extend(fragment.iter().map(|words| words[register]));
        }
        lists.push(names);
    }
    let [a_list, b_list, c_list] = [0, 1, 2].map(|index| format!("{{{}}}", lists[index].join(", ")));
    let opcode = format!("mma.sync.aligned.m16n8k{k}.row.col.{sum}.{left}.{right}.{sum}");
    let count = lists[2].len();
    body += &format!("{opcode} {c_list}, {a_list}, {b_list}, {c_list};");
    body += &format!("mad.wide.u32 %d0, %t, {}, %out; st.global.v{count}.b32 [%d0], {c_list};", 4 * count);
    let (results, counters) = launch(&module("", &body), block(32), &input, 32 * count).unwrap();
    let d = |row, column| c(row, column) + (0..k).map(|inner| a(row, inner) * b(inner, column)).sum::<i32>();
    assert_eq!(results, spread(sum, 128, C, d).concat(), "{opcode}");
    assert_eq!(counters.matrix_instructions, 1);
}

#[test]
fn products_of_halves() {
    for types in [["f32", "f16", "f16"], ["f16", "f16", "f16"], ["f32", "bf16", "bf16"]] {
        multiplies(8, types, C, |g, t, i| (t * 2 + i, g));
        multiplies(
            16,
            types,
            |g, t, i| (if matches!(i, 0 | 1 | 4 | 5) { g } else { g + 8 }, t * 2 + (i & 1) + if i < 4 { 0 } else { 8 }),
            |g, t, i| (t * 2 + (i & 1) + if i < 2 { 0 } else { 8 }, g),
        );
    }
}

#[test]
fn products_of_tf32() {
    let types = ["f32", "tf32", "tf32"];
    multiplies(4, types, |g, t, i| ([g, g + 8][i], t), |g, t, _| (t, g));
    multiplies(8, types, |g, t, i| [(g, t), (g + 8, t), (g, t + 4), (g + 8, t + 4)][i], |g, t, i| ([t, t + 4][i], g));
}

#[test]
fn products_of_bytes() {
    for types in [["s32", "s8", "s8"], ["s32", "u8", "s8"]] {
        multiplies(16, types, |g, t, i| (if i < 4 { g } else { g + 8 }, t * 4 + (i & 3)), |g, t, i| (t * 4 + i, g));
        multiplies(
            32,
            types,
            |g, t, i| (if matches!(i, 0..4 | 8..12) { g } else { g + 8 }, t * 4 + (i & 3) + if i < 8 { 0 } else { 16 }),
            |g, t, i| (t * 4 + (i & 3) + if i < 4 { 0 } else { 16 }, g),
        );
    }
}

#[test]
fn matrices_are_loaded_by_rows() {
    // Each element is its own index, and lane `l` points to row `31 - l`.
    let input: Vec<u32> = (0..128).map(|word| (2 * word + 1) << 16 | (2 * word)).collect();
    for transposes in [false, true] {
        let body = format!(
            "mad.lo.u32 %r4, %t, 12, %own; mad.wide.u32 %d0, %t, 16, %in; mad.wide.u32 %d1, %t, 16, %out;
            cp.async.cg.shared.global [%r4], [%d0], 16; cp.async.wait_all; bar.sync 0; xor.b32 %r4, %r4, 496;
            ldmatrix.sync.aligned.m8n8.x4{}.shared.b16 {{%r0, %r1, %r2, %r3}}, [%r4];
            st.global.v4.b32 [%d1], {{%r0, %r1, %r2, %r3}};",
            if transposes { ".trans" } else { "" }
        );
        let (results, _) = launch(&module("", &body), block(32), &input, 128).unwrap();
        for (index, result) in (0..).zip(results) {
            let (g, t, matrix) = (index / 16, index / 4 % 4, index % 4);
            let at = |row: u32, column: u32| (31 - 8 * matrix - row) * 8 + column;
            let element = |i: u32| if transposes { at(2 * t + i, g) } else { at(g, 2 * t + i) };
            assert_eq!(result, element(1) << 16 | element(0));
        }
    }
}
