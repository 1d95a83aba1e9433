//! What LLVM makes of small programs runs without an alarm, and gives what the programs mean.

use crate::harness::{S_NOP, compile, noise, run};
use tilery_amdgpu_sim::{Arch, Device, ErrorKind};

const BUILDS: [(Arch, &[&str]); 4] = [
    (Arch::Gfx942, &["-O2"]),
    (Arch::Gfx942, &["-O0"]),
    (Arch::Gfx90a, &["-O2", "-mattr=-sramecc"]),
    (Arch::Gfx90a, &["-O0"]),
];

fn kernel(name: impl std::fmt::Display, body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k{name}(ptr addrspace(1) %buffer) {{
        entry:
          %thread = call i32 @llvm.amdgcn.workitem.id.x()
          %group = call i32 @llvm.amdgcn.workgroup.id.x()
          {body}
          ret void
        }}\n"
    )
}

fn pairs(words: &[u32]) -> Vec<u64> {
    words.chunks(2).map(|pair| u64::from(pair[0]) | u64::from(pair[1]) << 32).collect()
}

/// Takes operands that are extended with zeros, and their width in bits.
type Reference = fn(u64, u64, u32) -> u64;

fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

/// Operands that are the same in all lanes are computed by scalar instructions.
#[test]
fn uniform_arithmetic() {
    let cases: [(&str, Reference); 20] = [
        ("add T %a, %b", |a, b, _| a.wrapping_add(b)),
        ("sub T %a, %b", |a, b, _| a.wrapping_sub(b)),
        ("mul T %a, %b", |a, b, _| a.wrapping_mul(b)),
        ("udiv T %a, 7", |a, _, _| a / 7),
        ("srem T %a, 13", |a, _, bits| (signed(a, bits) % 13) as u64),
        ("udiv T %a, %odd", |a, b, _| a / (b >> 9 | 1)),
        ("sdiv T %a, %odd", |a, b, bits| (signed(a, bits) / (b >> 9 | 1) as i64) as u64),
        ("shl T %a, %small", |a, b, _| a << (b & 15)),
        ("lshr T %a, %small", |a, b, _| a >> (b & 15)),
        ("ashr T %a, %small", |a, b, bits| (signed(a, bits) >> (b & 15)) as u64),
        ("xor T %a, %odd", |a, b, _| a ^ (b >> 9 | 1)),
        ("call T @llvm.smin.T(T %a, T %b)", |a, b, bits| signed(a, bits).min(signed(b, bits)) as u64),
        ("call T @llvm.umax.T(T %a, T %b)", |a, b, _| a.max(b)),
        ("call T @llvm.usub.sat.T(T %a, T %b)", |a, b, _| a.saturating_sub(b)),
        ("call T @llvm.abs.T(T %a, i1 false)", |a, _, bits| signed(a, bits).unsigned_abs()),
        ("call T @llvm.ctpop.T(T %a)", |a, _, _| a.count_ones().into()),
        ("call T @llvm.ctlz.T(T %a, i1 false)", |a, _, bits| (a.leading_zeros() + bits - 64).into()),
        ("call T @llvm.cttz.T(T %a, i1 false)", |a, _, bits| a.trailing_zeros().min(bits).into()),
        ("call T @llvm.bitreverse.T(T %a)", |a, _, bits| a.reverse_bits() >> (64 - bits)),
        (
            "select i1 %less, T %a, T -77",
            |a, b, bits| if signed(a, bits) < signed(b, bits) { a } else { -77i64 as u64 },
        ),
    ];
    let variants: Vec<_> = [16, 32, 64].into_iter().flat_map(|bits| cases.map(|case| (bits, case))).collect();
    let source = variants.iter().enumerate().map(|(index, (bits, (code, _)))| {
        let body = format!(
            "%at = getelementptr [2 x i64], ptr addrspace(1) %buffer, i32 %group
            %second = getelementptr i64, ptr addrspace(1) %at, i32 1
            %a = load T, ptr addrspace(1) %at, align 8\n%b = load T, ptr addrspace(1) %second, align 8
            %small = and T %b, 15\n%shifted = lshr T %b, 9\n%odd = or T %shifted, 1\n%less = icmp slt T %a, %b
            %result = {code}\nstore T %result, ptr addrspace(1) %at"
        );
        kernel(index, &body.replace('T', &format!("i{bits}")))
    });
    let hsaco = compile(Arch::Gfx942, &["-O2"], &source.collect::<String>());
    let words = [[0, 0, 0, 0, !0, !0, 1, 0, 1 << 31, 1 << 31, !0, !0].to_vec(), noise(100, 1)].concat();
    for (index, (bits, (code, reference))) in variants.into_iter().enumerate() {
        let results = pairs(&run(&hsaco, &format!("k{index}"), &words, |launch| launch.grid[0] = 28).unwrap().0);
        let mask = u64::MAX >> (64 - bits);
        for (operands, result) in pairs(&words).chunks(2).zip(results.chunks(2)) {
            let expected = reference(operands[0] & mask, operands[1] & mask, bits);
            assert_eq!(result[0] & mask, expected & mask, "i{bits} {code} {operands:x?}");
        }
    }
}

/// Code that makes `%place`, 32 bytes that are the thread's own, and its address space.
const PLACES: [(&str, u32); 7] = [
    ("%place = getelementptr i8, ptr addrspace(1) %own, i32 32", 1),
    ("%place = getelementptr [32 x i8], ptr addrspace(3) @lds, i32 %thread", 3),
    ("%odd = and i32 %thread, 1\n%place = getelementptr [32 x i8], ptr addrspace(5) %stack, i32 %odd", 5),
    ("%place = getelementptr i8, ptr addrspace(5) %stack, i32 32", 5),
    (
        "%resource = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p1(ptr addrspace(1) %buffer, i16 0, i32 8192, i32 159744)
        %fat = addrspacecast ptr addrspace(8) %resource to ptr addrspace(7)
        %place = getelementptr [2 x [32 x i8]], ptr addrspace(7) %fat, i32 %thread, i32 1",
        7,
    ),
    (
        "%row = getelementptr [32 x i8], ptr addrspace(3) @lds, i32 %thread\n%third = urem i32 %thread, 3
        %after = getelementptr i8, ptr addrspace(1) %own, i32 32
        %p0 = addrspacecast ptr addrspace(3) %row to ptr\n%p1 = addrspacecast ptr addrspace(5) %stack to ptr
        %p2 = addrspacecast ptr addrspace(1) %after to ptr\n%is0 = icmp eq i32 %third, 0\n%is1 = icmp eq i32 %third, 1
        %p12 = select i1 %is1, ptr %p1, ptr %p2\n%place = select i1 %is0, ptr %p0, ptr %p12",
        0,
    ),
    ("%place = getelementptr i8, ptr addrspace(1) %own, i32 33", 1),
];

/// Each thread has 16 words of the buffer from `%own` on.
fn kernel_at_place(name: usize, place: usize, body: &str) -> String {
    let (make_place, space) = PLACES[place];
    let start = "%stack = alloca [64 x i8], align 16, addrspace(5)
        %own = getelementptr [16 x i32], ptr addrspace(1) %buffer, i32 %thread";
    kernel(
        name,
        &format!("{start}\n{make_place}\n{}", body.replace("PLACE", &format!("ptr addrspace({space}) %place"))),
    )
}

const LDS: &str = "@lds = internal addrspace(3) global [4096 x i8] poison, align 16\n";

#[test]
fn every_width_goes_through_every_memory() {
    // A type, how a value of it becomes `%wide`, and what that makes of the first four words.
    type Case = (&'static str, &'static str, fn([u32; 4]) -> [u32; 4]);
    let cases: [Case; 10] = [
        ("i8", "sext i8 %v to i128", |[a, ..]| {
            [a as i8 as u32, (a as i8 >> 7) as u32, (a as i8 >> 7) as u32, (a as i8 >> 7) as u32]
        }),
        ("i8", "zext i8 %v to i128", |[a, ..]| [a & 0xff, 0, 0, 0]),
        ("i16", "zext i16 %v to i128", |[a, ..]| [a & 0xffff, 0, 0, 0]),
        ("i16", "sext i16 %v to i128", |[a, ..]| {
            [a as i16 as u32, (a as i16 >> 15) as u32, (a as i16 >> 15) as u32, (a as i16 >> 15) as u32]
        }),
        ("i16", "insertelement <8 x i16> %old, i16 %v, i32 3", |[a, b, c, d]| [a, b & 0xffff | a << 16, c, d]),
        ("i16", "insertelement <8 x i16> %old, i16 %v, i32 2", |[a, b, c, d]| [a, b & !0xffff | a & 0xffff, c, d]),
        ("i32", "zext i32 %v to i128", |[a, ..]| [a, 0, 0, 0]),
        ("i64", "zext i64 %v to i128", |[a, b, ..]| [a, b, 0, 0]),
        (
            "<3 x i32>",
            "shufflevector <3 x i32> %v, <3 x i32> poison, <4 x i32> <i32 2, i32 1, i32 0, i32 0>",
            |[a, b, c, _]| [c, b, a, a],
        ),
        ("<4 x i32>", "add <4 x i32> %v, %v", |words| words.map(|word| word.wrapping_mul(2))),
    ];
    let variants: Vec<_> = (0..PLACES.len()).flat_map(|place| cases.map(|case| (place, case))).collect();
    let source = variants.iter().enumerate().map(|(index, (place, (of, widen, _)))| {
        let wide = if widen.ends_with("i128") {
            "i128"
        } else if widen.starts_with("insert") {
            "<8 x i16>"
        } else {
            "<4 x i32>"
        };
        let align = if *place == PLACES.len() - 1 { 1 } else { 16 };
        let body = format!(
            "%old = load <8 x i16>, ptr addrspace(1) %own\n%first = load volatile {of}, ptr addrspace(1) %own
            store volatile {of} %first, PLACE, align {align}\n%v = load volatile {of}, PLACE, align {align}
            %wide = {widen}\nstore {wide} %wide, ptr addrspace(1) %own"
        );
        kernel_at_place(index, *place, &body)
    });
    let (source, words) = (LDS.to_string() + &source.collect::<String>(), noise(16 * 100, 2));
    for (arch, flags) in BUILDS {
        let hsaco = compile(arch, flags, &source);
        for (index, (place, (_, widen, reference))) in variants.iter().enumerate() {
            let results = run(&hsaco, &format!("k{index}"), &words, |launch| launch.block[0] = 100).unwrap().0;
            for (old, new) in words.chunks(16).zip(results.chunks(16)) {
                assert_eq!(
                    new[..4],
                    reference(old[..4].try_into().unwrap()),
                    "{arch:?} {flags:?} place {place}: {widen}"
                );
            }
        }
    }
}

#[test]
fn atomics_return_the_old_value_and_leave_the_new() {
    let integers: [(&str, Reference); 12] = [
        ("xchg", |_, b, _| b),
        ("add", |a, b, _| a.wrapping_add(b)),
        ("sub", |a, b, _| a.wrapping_sub(b)),
        ("and", |a, b, _| a & b),
        ("nand", |a, b, _| !(a & b)),
        ("or", |a, b, _| a | b),
        ("xor", |a, b, _| a ^ b),
        ("min", |a, b, bits| signed(a, bits).min(signed(b, bits)) as u64),
        ("max", |a, b, bits| signed(a, bits).max(signed(b, bits)) as u64),
        ("umin", |a, b, _| a.min(b)),
        ("uinc_wrap", |a, b, _| if a >= b { 0 } else { a + 1 }),
        ("udec_wrap", |a, b, _| if a == 0 || a > b { b } else { a - 1 }),
    ];
    let floats: [(&str, &str, u32, Reference); 4] = [
        ("fadd", "float", 32, |a, b, _| (f32::from_bits(a as u32) + f32::from_bits(b as u32)).to_bits().into()),
        ("fadd", "double", 64, |a, b, _| (f64::from_bits(a) + f64::from_bits(b)).to_bits()),
        ("fmax", "double", 64, |a, b, _| f64::from_bits(a).max(f64::from_bits(b)).to_bits()),
        ("fadd", "<2 x half>", 32, |a, b, _| {
            let half = |bits: u64| half::f16::from_bits(bits as u16);
            [0, 16].map(|shift| u64::from((half(a >> shift) + half(b >> shift)).to_bits()) << shift).iter().sum()
        }),
    ];
    let integers =
        integers.into_iter().flat_map(|(name, reference)| [(name, "i32", 32, reference), (name, "i64", 64, reference)]);
    let variants: Vec<_> = integers.chain(floats).flat_map(|case| [(0, case), (1, case)]).collect();
    let source = variants.iter().enumerate().map(|(index, (place, (name, of, ..)))| {
        let body = format!(
            "%second = getelementptr i64, ptr addrspace(1) %own, i32 1
            %a = load {of}, ptr addrspace(1) %own\n%b = load {of}, ptr addrspace(1) %second\nstore {of} %a, PLACE
            %old = atomicrmw {name} PLACE, {of} %b syncscope(\"agent\") seq_cst\n%new = load {of}, PLACE
            store {of} %new, ptr addrspace(1) %own\nstore {of} %old, ptr addrspace(1) %second"
        );
        kernel_at_place(index, *place, &body)
    });
    let source = LDS.to_string() + &source.collect::<String>();
    // No value is a NaN or infinite in any of the types.
    let words: Vec<_> = noise(16 * 64, 3).into_iter().map(|word| word & !0x0400_0400).collect();
    for arch in [Arch::Gfx90a, Arch::Gfx942] {
        let hsaco = compile(arch, &["-O2"], &source);
        for (index, (place, (name, of, bits, reference))) in variants.iter().enumerate() {
            let results = pairs(&run(&hsaco, &format!("k{index}"), &words, |_| {}).unwrap().0);
            let mask = u64::MAX >> (64 - bits);
            for (old, new) in pairs(&words).chunks(8).zip(results.chunks(8)) {
                let expected = [reference(old[0] & mask, old[1] & mask, *bits) & mask, old[0] & mask];
                assert_eq!([new[0] & mask, new[1] & mask], expected, "{arch:?} place {place}: {name} {of}");
            }
        }
    }
}

#[test]
fn atomics_of_all_workgroups_meet() {
    let body = "%old = atomicrmw add ptr addrspace(1) %buffer, i32 %thread monotonic
        %second = getelementptr i16, ptr addrspace(1) %buffer, i32 3
        %looped = atomicrmw add ptr addrspace(1) %second, i16 1 monotonic";
    let hsaco = compile(Arch::Gfx942, &["-O2"], &kernel(0, body));
    let with = |threads| run(&hsaco, "k0", &[0, 0], |launch| (launch.grid[0], launch.threads) = (20, threads)).unwrap();
    assert_eq!(with(4).0, [20 * 2016, (20 * 64) << 16]);
    assert_eq!(with(4).1, with(1).1);
}

#[test]
fn calls_recursion_tables_and_indexed_registers() {
    let functions = "
        @table = internal addrspace(4) constant [3 x i32] [i32 11, i32 22, i32 33]
        @functions = internal addrspace(4) constant [2 x ptr] [ptr @fibonacci, ptr @look_up]
        define internal i32 @look_up(i32 %n) noinline {
          %index = urem i32 %n, 3
          %at = getelementptr i32, ptr addrspace(4) @table, i32 %index
          %value = load i32, ptr addrspace(4) %at
          ret i32 %value
        }
        define internal i32 @fibonacci(i32 %n) noinline {
          %small = icmp ult i32 %n, 2
          br i1 %small, label %done, label %more
        more:
          %n1 = sub i32 %n, 1
          %n2 = sub i32 %n, 2
          %f1 = call i32 @fibonacci(i32 %n1)
          %f2 = call i32 @fibonacci(i32 %n2)
          %sum = add i32 %f1, %f2
          ret i32 %sum
        done:
          ret i32 %n
        }\n";
    let body = "%own = getelementptr <16 x i32>, ptr addrspace(1) %buffer, i32 %thread
        %which = and i32 %thread, 1\n%n = urem i32 %thread, 7\n%index = urem i32 %thread, 13
        %slot = getelementptr ptr, ptr addrspace(4) @functions, i32 %which\n%function = load ptr, ptr addrspace(4) %slot
        %old = load <16 x i32>, ptr addrspace(1) %own\n%value = call i32 %function(i32 %n)
        %uniform = add i32 %group, 14\n%picked = extractelement <16 x i32> %old, i32 %index
        %half = insertelement <16 x i32> %old, i32 %picked, i32 %uniform
        %new = insertelement <16 x i32> %half, i32 %value, i32 %index\nstore <16 x i32> %new, ptr addrspace(1) %own";
    let words = noise(16 * 70, 4);
    let mut expected = words.clone();
    for (thread, own) in expected.chunks_mut(16).enumerate() {
        own[14] = own[thread % 13];
        own[thread % 13] =
            if thread % 2 == 0 { [0, 1, 1, 2, 3, 5, 8][thread % 7] } else { [11, 22, 33][thread % 7 % 3] };
    }
    for (arch, flags) in BUILDS {
        let hsaco = compile(arch, flags, &(functions.to_string() + &kernel(0, body)));
        assert_eq!(run(&hsaco, "k0", &words, |launch| launch.block[0] = 70).unwrap().0, expected, "{arch:?} {flags:?}");
    }
}

/// Sums four rows of 128 words into the first, each reversed by way of LDS.
fn staged_sum() -> String {
    let barrier = "fence syncscope(\"workgroup\") release\ncall void @llvm.amdgcn.s.barrier()\nfence syncscope(\"workgroup\") acquire";
    let body = format!(
        "%mirror = sub i32 127, %thread\n%to = getelementptr i32, ptr addrspace(3) @lds, i32 %thread
        %from = getelementptr i32, ptr addrspace(3) @lds, i32 %mirror\nbr label %loop
        loop:
        %row = phi i32 [0, %entry], [%next, %loop]\n%sum = phi i32 [0, %entry], [%more, %loop]
        %at = getelementptr [128 x i32], ptr addrspace(1) %buffer, i32 %row, i32 %thread
        %value = load i32, ptr addrspace(1) %at\nstore i32 %value, ptr addrspace(3) %to\n{barrier}
        %mirrored = load i32, ptr addrspace(3) %from\n{barrier}
        %more = add i32 %sum, %mirrored\n%next = add i32 %row, 1\n%again = icmp ult i32 %next, 4
        br i1 %again, label %loop, label %done
        done:
        %out = getelementptr i32, ptr addrspace(1) %buffer, i32 %thread\nstore i32 %more, ptr addrspace(1) %out"
    );
    LDS.to_string() + &kernel(0, &body)
}

#[test]
fn taking_out_any_barrier_or_wait_is_caught() {
    let words: Vec<u32> = (0..512).collect();
    for arch in Arch::ALL {
        let hsaco = compile(arch, &["-O2"], &staged_sum());
        let launch = |hsaco: &[u8]| run(hsaco, "k0", &words, |launch| launch.block[0] = 128);
        assert_eq!(
            launch(&hsaco).unwrap().0[..128],
            (0..128).map(|thread| 4 * (127 - thread) + 768).collect::<Vec<_>>()
        );
        let mut caught = Vec::new();
        for instruction in Device::new().load(&hsaco).unwrap().kernels[0].instructions() {
            let expected = match instruction.mnemonic.as_deref() {
                Some("s_barrier") => ErrorKind::LdsRace,
                Some("s_waitcnt") => ErrorKind::MissingWait,
                _ => continue,
            };
            let mut patched = hsaco.clone();
            patched[instruction.file_range.clone()].copy_from_slice(&S_NOP.to_le_bytes());
            assert_eq!(launch(&patched).err().map(|error| error.kind), Some(expected), "{arch:?} {instruction:?}");
            caught.push(expected);
        }
        assert_eq!(caught.iter().filter(|kind| **kind == ErrorKind::LdsRace).count(), 2);
        assert_eq!(caught.len(), 6);
    }
}
