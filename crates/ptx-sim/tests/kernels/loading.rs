use crate::harness::{block, launch, module};
use tilery_ptx_sim::ErrorKind::*;
use tilery_ptx_sim::{Argument, Device, Launch};

#[test]
fn what_is_not_simulated_is_refused() {
    for (body, kind, words) in [
        ("frobnicate.b32 %r0;", UnknownInstruction, "PTX line 11: frobnicate.b32: the simulator does not know"),
        ("add.rn.s32 %r0, 1, 2;", UnknownInstruction, "'.rn'"),
        ("prmt.b32.f4e %r0, 1, 2, 3;", UnknownInstruction, "'.f4e'"),
        ("mul.rz.f64 %d0, 1.0, 2.0;", UnknownInstruction, "mul.rz.f64"),
        ("mma.sync.aligned.m16n8k16.col.row.f32.f16.f16.f32 %r0;", UnknownInstruction, "mma"),
        ("bar.sync 1, 64;", InvalidCodeObject, "only barrier 0"),
        ("add.s32 %r0, 1, 2, 3;", InvalidCodeObject, "too many operands"),
        ("add.s32 %r0, %d0, 2;", InvalidCodeObject, "has 64 bits, and should have 32"),
        ("mov.u32 %r16, %clock;", InvalidCodeObject, "'%r16' is neither declared"),
        ("bra nowhere;", InvalidCodeObject, "no label 'nowhere'"),
        ("call __nv_sinf;", InvalidCodeObject, "does not define the function '__nv_sinf'"),
        ("call itself;", InvalidCodeObject, "no recursion"),
        ("mov.u32 %r0 1;", InvalidCodeObject, "PTX line 11: expected ',' or ';', and found \"1\""),
    ] {
        let error = launch(&module(".func itself() { call itself; }", body), block(1), &[], 0).unwrap_err();
        assert!(error.kind == kind && error.message.contains(words), "{body}: {error:?}");
    }
}

const KERNEL: &str = "// é\n.version 7.6 .target sm_80 .address_size 64 .file 1 \"a.mlir\"
    .visible .global .u64 status = 3;
    .entry k(.param .u32 a, .param .u64 b, .param .align 16 .b8 c[20]) .reqntid 32, 2 {
    .reg .b32 %r<2>; .reg .b64 %d; .reg .pred %p; .shared .align 8 .b8 s[24]; /* none */ .pragma \"nounroll\";
    ld.param.v2.b32 {%r0, %r1}, [c+8]; setp.lt.s32 %p, %r0, -1; l: @%p bra l; atom.shared.add.u32 %r0, [s+4], 1;
    mov.b64 %d, {%r0, %r1}; st.global.u64 [status], %d; ret; }";

#[test]
fn kernels_say_what_they_need() {
    let device = Device::new();
    let module = device.load(&[KERNEL.as_bytes(), b"\0rest"].concat()).unwrap();
    let kernel = module.kernel("k").unwrap();
    assert_eq!((module.version, module.sm, kernel.shared_bytes, kernel.max_threads), ((7, 6), 80, 24, 64));
    assert_eq!(kernel.arguments, [(0, 4), (8, 8), (16, 20)].map(|(offset, size)| Argument { offset, size }));
    let good = || Launch::new([1; 3], [32, 2, 1], &[0; 36]);
    device.launch(&kernel, &good()).unwrap();
    for bad in [
        Launch { block: [64, 1, 1], ..good() },
        Launch { grid: [1, 65536, 1], ..good() },
        Launch { grid: [0, 1, 1], ..good() },
        Launch { arguments: &[0; 32], ..good() },
        Launch { dynamic_lds_bytes: 227 << 10, ..good() },
    ] {
        assert_eq!(device.launch(&kernel, &bad).unwrap_err().kind, InvalidLaunch);
    }
    let status = module.global("status").unwrap();
    assert_eq!(device.allocation_of(status), Some((status, 8)));
    device.unload(&module).unwrap();
    assert_eq!(device.launch(&kernel, &good()).unwrap_err().kind, OutOfBounds);
}

#[test]
fn damaged_text_never_panics() {
    let (text, device, mut refused) = (KERNEL.as_bytes(), Device::new(), 0);
    for at in 0..text.len() {
        for damaged in [text[..at].to_vec(), [&text[..at], &text[at + 1..]].concat()] {
            let launch = Launch { instruction_limit: 100, ..Launch::new([1; 3], [32, 2, 1], &[0; 36]) };
            match device.load(&damaged) {
                Ok(module) => module.kernels.iter().for_each(|kernel| drop(device.launch(kernel, &launch))),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > text.len());
}
