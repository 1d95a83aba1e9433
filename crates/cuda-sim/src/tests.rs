use crate::{MACHINE, context, kernels};
use std::ptr::null;
use tilery_stand_in::launches::Request;
use tilery_stand_in::status::{Code, Outcome, code_of};

const PTX: &std::ffi::CStr = c".version 7.8 .target sm_86 .address_size 64
.visible .entry store(.param .u64 address) .maxntid 64, 1, 1 {
    .reg .b64 %a;
    ld.param.u64 %a, [address];
    st.global.u64 [%a], %a;
    ret;
}";

#[track_caller]
fn refused<T>(outcome: Outcome<T>, code: Code) {
    assert_eq!(code_of(|| outcome.map(drop)), code as i32);
}

#[test]
fn it_refuses_what_cuda_does() {
    // SAFETY: all pointers are to locals, or are null with a count of zero.
    let run = || unsafe {
        let load = || kernels::load(PTX.as_ptr(), 0, null(), null());
        refused(context::enter("cuDeviceGetCount"), Code::NotInitialized);
        context::initialize(0)?;
        refused(load(), Code::InvalidContext);
        refused(context::push(1), Code::InvalidContext);
        context::push(context::retain(0)?)?;
        refused(load(), Code::InvalidPtx);
        let other_stream = MACHINE.create_stream(1);
        context::push(context::retain(1)?)?;
        refused(context::stream(other_stream), Code::InvalidHandle);

        let (kernel, address) = (kernels::find(load()?, c"store".as_ptr())?, MACHINE.allocate(8, false)?);
        let pointers = [(&raw const address).cast::<u8>()];
        let (pointers, extra) = (pointers.as_ptr(), null());
        let plain = Request { kernel, grid: [1; 3], block: [1; 3], dynamic_bytes: 48 << 10, pointers, extra };
        let large = Request { dynamic_bytes: 64 << 10, ..plain };
        let four_bytes =
            [1, (&raw const address).expose_provenance(), 2, std::ptr::from_ref(&4usize).expose_provenance(), 0];
        let short = Request { pointers: null(), extra: four_bytes.as_ptr(), ..plain };
        let [wide, deep] = [[65, 1, 1], [1, 1, 65]].map(|block| Request { block, ..plain });
        for wrong in [large, short, wide, deep, Request { grid: [1, 1 << 16, 1], ..plain }] {
            refused(kernels::launch(wrong), Code::InvalidValue);
        }
        refused(kernels::set_attribute(kernel, 8, 100 << 10), Code::InvalidValue);
        kernels::launch(plain)?.enqueue(&*context::stream(0)?)?;
        kernels::set_attribute(kernel, 8, 99 << 10)?;
        kernels::launch(large)?.enqueue(&*context::stream(0)?)?;

        // A kernel's failure stays with its context.
        MACHINE.free(address)?;
        refused(kernels::launch(plain)?.enqueue(&*context::stream(0)?), Code::IllegalAddress);
        refused(load(), Code::IllegalAddress);
        context::pop()?;
        context::current().map(|device| assert_eq!(device, 0))
    };
    assert_eq!(code_of(run), 0);
}
