//! NVIDIA's ways to a product: asynchronous copies, `ldmatrix` and `mma.sync`.

use super::matrices::{product, spread};
use super::{Simulated, assemble, code_object, sm_80};
use crate::harness::{packed, unpacked};
use tilery_amdgpu_sim::ErrorKind;

const SHARED: &str = "memref<256xi16, #gpu.address_space<workgroup>>";

/// `steps` go from the 256 numbers 1, 2, 3 and so on in `%from` to those in `%to`. `%row` is eight times the lane.
fn moving(steps: &str) -> String {
    let body = format!(
        "%from = hal.interface.binding.subspan binding(0) : !m
         %to = hal.interface.binding.subspan binding(1) : !m
         %shared = memref.alloc() : !s
         %lane = gpu.thread_id x
         %c8 = arith.constant 8 : index
         %row = arith.muli %lane, %c8 : index
         {steps}"
    );
    body.replace("!m", "memref<256xi16>").replace("!s", SHARED)
}

fn bindings() -> [Vec<u8>; 2] {
    [packed(&Vec::from_iter(1..=256), 2), vec![0; 512]]
}

fn moved(steps: &str, n: i32) -> Vec<u64> {
    let (executable, mut bindings) = (code_object(&sm_80(), &[moving(steps)], 32).unwrap(), bindings());
    assemble(&executable, "sm_80");
    Simulated::load(&executable).call(0, n, &mut bindings);
    unpacked(&bindings[1], 2)
}

#[test]
fn a_copy_fills_with_zeros_and_is_waited_for() {
    let copy = |elements: u64, rest: &str| {
        format!(
            "%count = arith.subi %lane, %n : index
             %copy = nvgpu.device_async_copy %from[%row], %shared[%row], {elements}{rest} : !m to !s
             %group = nvgpu.device_async_create_group %copy
             %empty = nvgpu.device_async_create_group
             nvgpu.device_async_wait %group {{numGroups = 1 : i32}}
             %own = vector.load %shared[%row] : !s, vector<{elements}xi16>
             vector.store %own, %to[%row] : !m, vector<{elements}xi16>"
        )
    };
    for (elements, rest) in [(2, ""), (4, ", %count"), (8, ", %count {bypassL1}")] {
        let count = |lane: u64| if rest.is_empty() { elements } else { lane.saturating_sub(3).min(elements) };
        let expected = (0..256).map(|place| if place % 8 < count(place / 8) { place + 1 } else { 0 });
        assert_eq!(moved(&copy(elements, rest), 3), Vec::from_iter(expected));
    }
    let hasty = Simulated::new(&sm_80(), &[moving(&copy(8, "").replace("= 1 : i32", "= 2 : i32"))], 32);
    assert_eq!(hasty.launch(0, [1; 3], 0, &mut bindings()).unwrap_err().kind, ErrorKind::MissingWait);
}

/// Only some lanes use what all must load together.
#[test]
fn ldmatrix_deals_out_tiles() {
    for (tiles, transposes) in [(1, false), (2, true), (4, false)] {
        let ty = format!("vector<{}xi16>", 2 * tiles);
        let steps = format!(
            "%own = vector.load %from[%row] : !m, vector<8xi16>
             vector.store %own, %shared[%row] : !s, vector<8xi16>
             gpu.barrier
             %dealt = nvgpu.ldmatrix %shared[%row] {{numTiles = {tiles} : i32, transpose = {transposes}}} : !s -> {ty}
             %is_early = arith.cmpi slt, %lane, %n : index
             scf.if %is_early {{ vector.store %dealt, %to[%row] : !m, {ty} }}"
        );
        let expected = (0..256).map(|place| {
            let (lane, tile) = (place / 8, place % 8 / 2);
            let (row, column) = (lane / 4, lane % 4 * 2 + place % 2);
            let within = if transposes { 8 * column + row } else { 8 * row + column };
            if lane < 21 && tile < tiles { 64 * tile + within + 1 } else { 0 }
        });
        assert_eq!(moved(&steps, 21), Vec::from_iter(expected));
    }
}

/// Only some lanes store what all must compute together.
#[test]
fn every_mma_multiplies() {
    let (a, b, c) = (|m, k| (m * 3 + k * 5) % 7 - 3, |n, k| (n * 7 + k * k) % 11 - 5, |m, n| m - 2 * n);
    for mma in sm_80().gpu.unwrap().mmas() {
        let guard = "%is_early = arith.cmpi slt, %lane, %n : index\nscf.if %is_early { vector.store";
        let executable = code_object(&sm_80(), &[product(&mma).replace("vector.store", guard) + "}"], 32).unwrap();
        assemble(&executable, "sm_80");
        let [left, right, sum] = mma.layouts();
        let mut bindings =
            [spread(32, left, a), spread(32, right, b), spread(32, sum, c)].map(|words| packed(&words, 4));
        Simulated::load(&executable).call(0, 21, &mut bindings);
        let sums = spread(32, sum, |m, n| c(m, n) + (0..mma.sizes[2]).map(|k| a(m, k) * b(n, k)).sum::<i64>());
        assert_eq!(
            unpacked(&bindings[2], 4),
            [&sums[..4 * 21], &spread(32, sum, c)[4 * 21..]].concat(),
            "{}",
            mma.name
        );
    }
}

#[test]
fn part_of_a_warp_and_a_copy_of_private_memory_are_refused() {
    let copy = "%own = memref.alloca() : !m\n%copy = nvgpu.device_async_copy %own[%row], %shared[%row], 8 : !m to !s";
    for (body, words) in [
        (product(&sm_80().gpu.unwrap().mmas()[0]), "'nvgpu.mma.sync' needs whole subgroups of 32 lanes"),
        (moving(copy), "an asynchronous copy must read a binding"),
    ] {
        let refusal = code_object(&sm_80(), &[body], 16).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}
