//! Every matrix instruction of every chip.

use super::{Simulated, chip, code_object, gfx942};
use crate::harness::{packed, unpacked};
use tilery_dialects::iree_gpu::{Mma, Spread};

/// Bindings 0, 1 and 2 hold each lane's part of A, B and C in turn, as i32. The result takes the place of C.
pub fn product(mma: &Mma) -> String {
    let [left, right, sums] = mma.layouts().map(|[first, second]| first.held() * second.held());
    let (into, back) = if mma.sum.is_float() { ("sitofp", "fptosi") } else { ("trunci", "bitcast") };
    let mut lines = vec!["%lane = gpu.thread_id x".to_string()];
    let types = [(left, &mma.factor), (right, &mma.factor), (sums, &mma.sum)].map(|(count, element)| {
        let (number, ty) = (lines.len() - 1, format!("vector<{count}x{element}>"));
        lines.push(format!(
            "%b{number} = hal.interface.binding.subspan binding({number}) : memref<?xi32>{{%n}}
             %count{number} = arith.constant {count} : index
             %at{number} = arith.muli %lane, %count{number} : index
             %words{number} = vector.load %b{number}[%at{number}] : memref<?xi32>, vector<{count}xi32>
             %m{number} = arith.{} %words{number} : vector<{count}xi32> to {ty}",
            if element.to_string() == "i32" { "bitcast" } else { into }
        ));
        ty
    });
    let ([m, n, k], op) = (mma.sizes, mma.name[..4].to_lowercase());
    let multiply = match mma.is_nvidia() {
        true => format!(
            "nvgpu.mma.sync(%m0, %m1, %m2) {{mmaShape = [{m}, {n}, {k}]}} : ({}) -> {}",
            types.join(", "),
            types[2]
        ),
        false => format!("amdgpu.{op} {m}x{n}x{k} %m0 * %m1 + %m2 : {}", types.join(", ")),
    };
    lines.push(format!(
        "%sum = {multiply}
         %result = arith.{back} %sum : {} to vector<{sums}xi32>
         vector.store %result, %b2[%at2] : memref<?xi32>, vector<{sums}xi32>",
        types[2]
    ));
    lines.join("\n")
}

/// The elements of a matrix, lane after lane.
pub fn spread(lanes: i64, axes: [Spread; 2], element: impl Fn(i64, i64) -> i64) -> Vec<u64> {
    let [first, second] = axes;
    let place =
        |axis: Spread, lane: i64, number| lane / axis.lane_stride % axis.lanes * axis.run + axis.position(number);
    let in_register = |lane: i64, number: i64| {
        let (run, i, outer) =
            (number % second.run, number / second.run % first.held(), number / second.run / first.held());
        u64::from(element(place(first, lane, i), place(second, lane, outer * second.run + run)) as u32)
    };
    (0..lanes).flat_map(|lane| (0..first.held() * second.held()).map(move |number| in_register(lane, number))).collect()
}

#[test]
fn every_mfma_multiplies() {
    let (a, b, c) = (|m, k| (m * 3 + k * 5) % 7 - 3, |n, k| (n * 7 + k * k) % 11 - 5, |m, n| m - 2 * n);
    for target in ["gfx90a", "gfx942", "gfx950"].into_iter().filter_map(chip) {
        let mmas = target.gpu.as_ref().unwrap().mmas();
        let simulated = Simulated::new(&target, &Vec::from_iter(mmas.iter().map(product)), 64);
        for (ordinal, mma) in mmas.iter().enumerate() {
            let [left, right, sum] = mma.layouts();
            let mut bindings =
                [spread(64, left, a), spread(64, right, b), spread(64, sum, c)].map(|words| packed(&words, 4));
            simulated.call(ordinal, 0, &mut bindings);
            let expected = spread(64, sum, |m, n| c(m, n) + (0..mma.sizes[2]).map(|k| a(m, k) * b(n, k)).sum::<i64>());
            assert_eq!(unpacked(&bindings[2], 4), expected, "{} on {}", mma.name, target.name());
        }
    }
}

#[test]
fn a_factor_may_be_picked_from_other_bytes() {
    let (mma, order) = (Mma::named("MFMA_I32_16x16x32_I8").unwrap(), [5, 0, 3, 6, 4, 5, 6, 7]);
    let picking = "%third = vector.extract %m0[3] : i8 from vector<8xi8>
         %moved = vector.insert %third, %m0[2] : i8 into vector<8xi8>
         %picked = vector.shuffle %m0, %moved [5, 8, 10, 6, 12, 13, 14, 15] : vector<8xi8>, vector<8xi8>
         %sum = amdgpu.mfma 16x16x32 %picked";
    let bodies = [product(&mma), product(&mma).replace("%sum = amdgpu.mfma 16x16x32 %m0", picking)];
    let (simulated, given) = (Simulated::new(&gfx942(), &bodies, 64), Vec::from_iter((0..512).map(|n| n * n % 251)));
    let ordered = Vec::from_iter((0..512).map(|n| given[n / 8 * 8 + order[n % 8]]));
    let [expected, actual] = [(0, &ordered), (1, &given)].map(|(ordinal, left)| {
        let mut bindings = [packed(left, 4), packed(&given, 4), vec![0; 1024]];
        simulated.call(ordinal, 0, &mut bindings);
        unpacked(&bindings[2], 4)
    });
    assert!(actual == expected && actual.iter().any(|&sum| sum != 0));
}

#[test]
fn an_instruction_needs_its_chip_and_whole_subgroups() {
    let refusal = |name, threads| code_object(&gfx942(), &[product(&Mma::named(name).unwrap())], threads).unwrap_err();
    assert!(
        refusal("MFMA_F32_16x16x32_F16", 64).to_string().contains("gfx942 has no instruction MFMA_F32_16x16x32_F16")
    );
    assert!(refusal("MFMA_F32_16x16x16_F16", 32).to_string().contains("not for whole subgroups of 64 lanes"));
}
