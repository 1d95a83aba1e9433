use crate::assemble::{assemble, bytes, run, shown, start};
use tilery_runtime::Value::{self, I32, I64};
use tilery_runtime::{Context, Module, Options, Tensor};

/// Records, once, "fill slot 1 with 0x0201, then copy slot 0's bytes 1 and 2 to its byte 3".
pub const RECORD: &str = "
    const.i64 -1 i2  const.i32 1 i4  const.i32 2 i5  const.i64 513 i6  const.i64 1 i8  const.i64 2 i10  const.i64 3 i12
    call hal.devices.get (i0) (r0)  call hal.command_buffer.create (r0 i0 i0 i2 i5) (r1)
    const.ref.rodata 'node' r2  call hal.command_buffer.begin_debug_group (r1 r2) ()
    call hal.command_buffer.fill_buffer (r1 r9 i0 i2 i4 i6 i5 i0) ()  call hal.command_buffer.end_debug_group (r1) ()
    call hal.command_buffer.execution_barrier (r1 i0 i0 i0) ()
    call hal.command_buffer.copy_buffer (r1 i0 i4 r9 i8 r9 i12 i10 i0) ()
    call hal.command_buffer.finalize (r1) ()  global.store.ref 0 !hal.command_buffer m1  return ()";

/// Takes a tensor and a size, and runs the recording from the tensor into a new one of that many bytes.
pub const REPLAY: &str = "
    const.i64 -1 i2  const.i64.zero i4  call hal.devices.get (i4) (r1)  call hal.buffer_view.buffer (r0) (r2)
    call hal.fence.create (r1 i4) (r3)  call hal.device.queue.alloca (r1 i2 r9 r3 i4 i4 i4 i0 i4) (r4)
    call hal.fence.create (r1 i4) (r5)  global.load.ref 0 !hal.command_buffer r6
    call.variadic hal.device.queue.execute.indirect (_ _ _ _ _ _ 2) (r1 i2 r3 r5 r6 i4 r2 i4 i2 r4 i4 i2) ()
    call.variadic.yieldable hal.fence.await (_ _ 1) (i2 i4 r5) 1 (i6)
  ^ call hal.buffer_view.element_type (r0) (i7)  call hal.buffer_view.encoding_type (r0) (i8)
    call.variadic hal.buffer_view.create (_ _ _ _ _ 1) (m4 i4 i0 i7 i8 i0) (r7)  return (m7 i6)";

fn replaying() -> Context {
    start(&assemble(&[("__init", "0v_v", RECORD), ("main", "0rI_ri", REPLAY)])).unwrap()
}

pub fn vector(elements: &[u8]) -> Value {
    Tensor::from_slice(&[elements.len()], elements).unwrap().into()
}

#[test]
fn a_recording_runs_again_with_other_buffers() {
    let mut context = replaying();
    assert_eq!(shown(context.call("main", &[vector(&[7, 8, 9]), I64(6)])), "6xui8=1 2 1 8 9 2 I32(0)");
    assert_eq!(shown(context.call("main", &[vector(&[4, 5, 6]), I64(5)])), "5xui8=1 2 1 5 6 I32(0)");
}

#[test]
fn a_large_fill_is_shared_out_and_its_memory_is_used_again() {
    let (mut context, inputs) = (replaying(), [vector(&[0, 2, 1]), I64(3_000_001)]);
    let mut call = || {
        let results = context.call("main", &inputs).unwrap();
        let bytes = results[0].as_tensor().unwrap().bytes();
        assert!(bytes == &[1, 2].repeat(1_500_001)[..3_000_001]);
        bytes.as_ptr()
    };
    assert_eq!(call(), call());
}

#[test]
fn bindings_are_checked_against_their_buffers() {
    let mut context = replaying();
    let outside =
        |offset, size| format!("main failed: 2 bytes at offset {offset} lie outside a buffer of {size} bytes");
    assert_eq!(shown(context.call("main", &[vector(&[7, 8]), I64(6)])), outside(1, 2));
    assert_eq!(shown(context.call("main", &[vector(&[7, 8, 9]), I64(4)])), outside(3, 4));
    assert!(shown(context.call("main", &[vector(&[7, 8, 9]), I64(-4)])).ends_with("a buffer cannot have -4 bytes"));
}

#[test]
fn a_profile_lists_commands_with_their_debug_groups() {
    let (_, timings) = replaying().profile("main", &[vector(&[7, 8, 9]), I64(6)]).unwrap();
    let listed: Vec<_> = timings.iter().map(|timing| (timing.kernel.as_str(), timing.source.as_str())).collect();
    assert_eq!(listed, [("(fill)", "node"), ("(copy)", "")]);
}

#[test]
fn inputs_and_constants_are_not_copied() {
    let text = "
        const.ref.rodata 'weights' r1  const.i64 7 i2  const.i32 1 i4  call hal.buffer_view.element_type (r0) (i5)
        call hal.allocator.import (r9 i4 i0 i0 i0 r1 i0 i2) (r2)
        call.variadic hal.buffer_view.create (_ _ _ _ _ 1) (r2 i0 i2 i5 i4 i2) (r3)  return (r0 r3)";
    let (mut context, input) = (start(&assemble(&[("main", "0r_rr", text)])).unwrap(), [vector(&[1])]);
    let [first, second] = [(); 2].map(|()| context.call("main", &input).unwrap());
    let address = |value: &Value| value.as_tensor().unwrap().bytes().as_ptr();
    assert_eq!([address(&first[0]), address(&first[1])], [address(&input[0]), address(&second[1])]);
    drop(context);
    assert_eq!(first[1].as_tensor().unwrap().bytes(), b"weights");
}

#[test]
fn a_result_does_not_change_with_the_state_that_it_came_from() {
    let allocate =
        "const.i64 4 i2  call hal.allocator.allocate (r9 i0 i0 i0 i2) (r0)  global.store.ref 0 ? m0  return ()";
    let set = "
        global.load.ref 0 ? r0  const.i32 4 i1  const.i64 4 i4  const.i32 268435488 i6
        call hal.buffer.store (i0 r0 i2 i1) ()  call hal.buffer.load (r0 i2 i1) (i7)
        call.variadic hal.buffer_view.create (_ _ _ _ _ 0) (r0 i2 i4 i6 i2) (r1)  return (r1 i7)";
    let mut context = start(&assemble(&[("__init", "0v_v", allocate), ("set", "0i_ri", set)])).unwrap();
    let results = [5, -6].map(|value| context.call("set", &[I32(value)]));
    assert_eq!(results.map(shown), ["i32=5 I32(5)", "i32=-6 I32(-6)"]);
}

#[test]
fn a_joined_fence_follows_its_parts() {
    let text = "
        call hal.fence.create (r9 i2) (r0)  call hal.fence.create (r9 i2) (r1)
        call.variadic hal.fence.join (_ 3) (i2 r0 r9 r1) (r2)  call hal.fence.signal (r0) ()
        call hal.fence.query (r2) (i4)  call hal.fence.fail (r1 i0) ()  call hal.fence.query (r2) (i5)  return (i4 i5)";
    assert_eq!([0, 9].map(|status| run("0i_ii", text, &[I32(status)])), ["I32(17) I32(0)", "I32(17) I32(9)"]);
}

#[test]
fn waiting_for_a_fence_that_nothing_signals_is_an_error() {
    let text = "call hal.fence.create (r9 i0) (r0)  call hal.device.queue.barrier (r9 i0 r0 r9 i0) ()  return ()";
    assert!(run("0v_v", text, &[]).ends_with("the module waits for a fence that nothing has signalled"));
}

#[test]
fn a_module_for_another_device_says_which() {
    let text = "
        const.ref.rodata 'hal.device.id' r1  const.ref.rodata 'metal' r2  call hal.device.query.i64 (r0 r1 r2) (i0 i2)
        fail i0 unavailable";
    assert!(start(&assemble(&[("__init", "0v_v", text)])).unwrap_err().to_string().contains("compiled for metal"));
}

#[test]
#[cfg(target_arch = "x86_64")]
fn machine_code_is_refused_if_it_is_turned_off_or_is_none() {
    let text = "const.ref.rodata 'embedded-elf-x86_64' r1  call hal.executable.create (r0 i0 r1 r1 r9) (r2)  return ()";
    let module = Module::from_bytes(bytes(&assemble(&[("__init", "0v_v", text)]))).unwrap();
    let mut options = Options::default();
    assert!(Context::new(&module, &options).unwrap_err().to_string().contains("its machine code cannot be loaded"));
    options.native_code = false;
    assert!(Context::new(&module, &options).unwrap_err().to_string().ends_with("machine code, and that is turned off"));
}
