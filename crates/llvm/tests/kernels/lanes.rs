//! Vector ops, memory and control flow, on known values.

use crate::gpu::{self, Simulated};
use crate::harness::{Loaded, packed, target, unpacked};

/// Runs `body` on each target, for each `%n`, and expects the first elements of `%out`.
///
/// `%in` holds 10 to 25, of which `%low` and `%high` are the halves, and `%out` starts as sixteen 99s.
/// `T` stands for `ty`, `!m` for its memref and `!v` for eight lanes of it.
fn check(ty: &str, body: &str, expected: &[(i32, &[u64])]) {
    let width = ty[1..].parse::<usize>().unwrap() / 8;
    let body = format!(
        "%in = hal.interface.binding.subspan binding(0) : !m
         %out = hal.interface.binding.subspan binding(1) : !m
         %c8 = arith.constant 8 : index
         %low = vector.load %in[%c0] : !m, !v
         %high = vector.load %in[%c8] : !m, !v
         %mask = vector.create_mask %n : vector<8xi1>
         {body}"
    );
    let body = body.replace("!m", "memref<16xT>").replace("!v", "vector<8xT>").replace('T', ty);
    let compare = |name: &str, call: &dyn Fn(i32, &mut [Vec<u8>])| {
        for &(n, expected) in expected {
            let mut bindings = [packed(&Vec::from_iter(10..26), width), packed(&[99; 16], width)];
            call(n, &mut bindings);
            assert_eq!(unpacked(&bindings[1], width)[..expected.len()], *expected, "{name}, {ty}, n = {n}");
        }
    };
    for cpu in ["host", "x86-64-v2", "x86-64-v4", "aarch64", "riscv64"] {
        let Some(library) = Loaded::new(&target(cpu), std::slice::from_ref(&body)) else { continue };
        compare(cpu, &|n, bindings| assert_eq!(library.call(0, n, bindings), 0));
    }
    for target in gpu::both() {
        let simulated = Simulated::new(&target, &[in_one_workgroup(&body)], 1);
        compare(&target.name(), &|n, bindings| simulated.launch(0, [4, 5, 6], n, bindings).unwrap());
    }
}

/// Runs `body` only in the workgroup that [`Loaded::call`] runs.
fn in_one_workgroup(body: &str) -> String {
    (0..3).fold(body.into(), |inner, axis| {
        format!(
            "%id{axis} = hal.interface.workgroup.id[{axis}] : index
             %wanted{axis} = arith.constant {} : index
             %is{axis} = arith.cmpi eq, %id{axis}, %wanted{axis} : index
             scf.if %is{axis} {{ {inner} }}",
            axis + 1
        )
    })
}

/// As [`check`], for a body that makes eight lanes in `%y`.
fn check_lanes(ty: &str, body: &str, expected: &[(i32, &[u64])]) {
    check(ty, &format!("{body}\nvector.store %y, %out[%c0] : !m, !v"), expected);
}

/// As [`check`], for a body that makes an index in `%y`.
fn check_index(body: &str, expected: &[(i32, &[u64])]) {
    check("i64", &format!("{body}\n%z = arith.index_cast %y : index to T\nmemref.store %z, %out[%c0] : !m"), expected);
}

#[test]
fn masks_allow_the_leading_lanes() {
    for ty in ["i8", "i16", "i32", "i64"] {
        let all: &[u64] = &[11, 12, 13, 14, 15, 16, 17, 18, 99];
        let load = "%y = vector.maskedload %in[%c1], %mask, %high : !m, vector<8xi1>, !v into !v";
        check_lanes(ty, load, &[(-1, &[18, 19]), (0, &[18]), (3, &[11, 12, 13, 21, 22]), (8, all), (300, all)]);
        let all: &[u64] = &[99, 18, 19, 20, 21, 22, 23, 24, 25, 99];
        let store = "vector.maskedstore %out[%c1], %mask, %high : !m, vector<8xi1>, !v";
        check(ty, store, &[(-1, &[99; 16]), (2, &[99, 18, 19, 99, 99]), (8, all), (300, all)]);
    }
}

#[test]
fn gathers_and_scatters_take_signed_offsets() {
    let offsets = "%at = arith.constant dense<[-8, 7, -1, 0, 1000000, 1, 2, 3]> : vector<8xi32>";
    for ty in ["i8", "i32", "i64"] {
        let gather = "%y = vector.gather %in[%c8] [%at], %mask, %low : !m, vector<8xi32>, vector<8xi1>, !v into !v";
        check_lanes(ty, &format!("{offsets}\n{gather}"), &[(4, &[10, 25, 17, 18, 14, 15])]);
        let scatter = "vector.scatter %out[%c8] [%at], %mask, %low : !m, vector<8xi32>, vector<8xi1>, !v";
        check(ty, &format!("{offsets}\n{scatter}"), &[(3, &[10, 99, 99, 99, 99, 99, 99, 12, 99])]);
    }
}

#[test]
fn lanes_move() {
    check_lanes("i32", "%y = vector.step : !v", &[(0, &[0, 1, 2, 3, 4, 5, 6, 7])]);
    let extract = "%x = vector.extract %high[%n] : T from !v\n%y = vector.broadcast %x : T to !v";
    check_lanes("i16", extract, &[(2, &[20; 8]), (100, &[25; 8])]);
    let insert = "%x = vector.extract %high[7] : T from !v\n%y = vector.insert %x, %low[%n] : T into !v";
    check_lanes("i32", insert, &[(1, &[10, 25, 12])]);
    let slice =
        "%s = vector.extract_strided_slice %high {offsets = [2], sizes = [4], strides = [1]} : !v to vector<4xT>";
    let shuffle = "%y = vector.shuffle %s, %low [3, 4, 0, 11, 1, 1, 1, 1] : vector<4xT>, !v";
    check_lanes("i32", &format!("{slice}\n{shuffle}"), &[(0, &[23, 10, 20, 17, 21])]);
    let interleave = "%y = vector.interleave %low, %high : !v -> vector<16xT>
                      vector.store %y, %out[%c0] : !m, vector<16xT>";
    check("i8", interleave, &[(0, &[10, 18, 11, 19, 12])]);
    let bytes = "%b = vector.bitcast %low : !v to vector<16xi8>
                 %s = vector.shuffle %b, %b [1, 0, 2, 4, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] : vector<16xi8>, vector<16xi8>
                 %y = vector.bitcast %s : vector<16xi8> to !v";
    check_lanes("i16", bytes, &[(0, &[10 << 8, 12 << 8 | 11])]);
    let intrinsic = "%y = llvm.call_intrinsic \"llvm.bswap.v8i16\"(%low) : (!v) -> !v";
    check_lanes("i16", intrinsic, &[(0, &[10 << 8, 11 << 8])]);
}

#[test]
fn reductions_take_every_lane() {
    // The lanes are 10, 11 and 12, and the accumulator is `%n`.
    let start = "%x = vector.load %in[%c0] : !m, vector<3xT>\n%acc = arith.index_cast %n : index to T";
    let minus = |size: u64| size.wrapping_neg();
    for (kind, n, expected) in [
        ("add", 2, 35),
        ("mul", 2, 2640),
        ("and", -1, 8),
        ("or", 16, 31),
        ("xor", 1, 12),
        ("minsi", -1, minus(1)),
        ("minui", -1, 10),
        ("maxsi", -1, 12),
        ("maxui", -1, minus(1)),
    ] {
        let reduce = format!("%y = vector.reduction <{kind}>, %x, %acc : vector<3xT> into T");
        check("i64", &format!("{start}\n{reduce}\nmemref.store %y, %out[%c0] : !m"), &[(n, &[expected])]);
    }
    for (kind, float, n, expected) in [
        ("add", "f32", 2, 35),
        ("mul", "f16", -1, minus(1320)),
        ("maximumf", "f32", 2, 12),
        ("minimumf", "bf16", 20, 10),
        ("maxnumf", "f64", 20, 20),
        ("minnumf", "f32", -3, minus(3)),
    ] {
        let body = format!(
            "{start}
             %floats = arith.sitofp %x : vector<3xT> to vector<3x{float}>
             %first = arith.sitofp %acc : T to {float}
             %total = vector.reduction <{kind}>, %floats, %first : vector<3x{float}> into {float}
             %y = arith.fptosi %total : {float} to T
             memref.store %y, %out[%c0] : !m"
        );
        check("i64", &body, &[(n, &[expected])]);
    }
}

#[test]
fn control_flow_carries_values() {
    let sum = "%y = scf.for %i = %c1 to %n step %c8 iter_args(%sum = %c8) -> index {
                 %next = arith.addi %sum, %i : index
                 scf.yield %next : index
               }";
    check_index(sum, &[(-5, &[8]), (1, &[8]), (9, &[9]), (18, &[35])]);
    let narrow = "%from = arith.constant 0 : i8
                  %by = arith.constant 100 : i8
                  %to = arith.index_cast %n : index to i8
                  %y = scf.for %i = %from to %to step %by iter_args(%count = %c0) -> index : i8 {
                    %next = arith.addi %count, %c1 : index
                    scf.yield %next : index
                  }";
    check_index(narrow, &[(0, &[0]), (100, &[1]), (127, &[2])]);
    let doubling = "%y = scf.while (%x = %c1) : (index) -> index {
                      %more = arith.cmpi slt, %x, %n : index
                      scf.condition(%more) %x : index
                    } do {
                    ^bb0(%x: index):
                      %small = arith.cmpi slt, %x, %c8 : index
                      %by = scf.if %small -> index { scf.yield %x : index } else { scf.yield %c1 : index }
                      %next = arith.addi %x, %by : index
                      scf.yield %next : index
                    }";
    check_index(doubling, &[(0, &[1]), (5, &[8]), (11, &[11])]);
}

#[test]
fn a_workgroup_knows_its_place() {
    for (query, expected) in [("id", [1, 2, 3]), ("count", [4, 5, 6])] {
        for (dimension, expected) in expected.into_iter().enumerate() {
            check_index(&format!("%y = hal.interface.workgroup.{query}[{dimension}] : index"), &[(0, &[expected])]);
        }
    }
}

#[test]
fn allocations_do_not_overlap() {
    let body = "%a = memref.alloc() : !m
                %b = memref.alloc() : !m
                %c = memref.alloca() : !m
                vector.store %low, %a[%c8] : !m, !v
                vector.store %high, %b[%c8] : !m, !v
                vector.store %high, %c[%c8] : !m, !v
                memref.prefetch %a[%n], read, locality<3>, data : !m
                %x = vector.load %a[%n] : !m, !v
                %z = vector.load %c[%n] : !m, !v
                %y = arith.addi %x, %z : !v";
    check_lanes("i32", body, &[(8, &[28, 30, 32])]);
}

#[test]
fn a_failed_assertion_fails_the_kernel() {
    let body = "%fine = arith.cmpi eq, %n, %c1 : index\ncf.assert %fine, \"one\"";
    let library = Loaded::new(&target("host"), &[body.into()]).unwrap();
    assert_eq!([1, 2].map(|n| library.call(0, n, &mut [])), [0, 1]);
}
