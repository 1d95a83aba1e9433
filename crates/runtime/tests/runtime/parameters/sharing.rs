//! What contexts share.

use super::*;
use std::sync::Barrier;
use std::thread;

/// Its shared function loads four bytes of 'w' with this usage and keeps them, with a number. `__init` then makes
/// eight bytes of its own.
fn sharing(usage: u32) -> Module {
    let first = format!("const.i64 4 i2  const.i32 {usage} i6");
    let keep = "global.store.ref 0 !hal.buffer r5  global.store.i64 8 i12  return ()";
    let own = "call 0 () ()  const.i64 8 i2  call hal.allocator.allocate (r0 i0 i0 i0 i2) (r1)
        global.store.ref 1 !hal.buffer r1  return ()";
    let mut module = assemble(&[
        ("pack", "0v_v", code(&[&first, SPAN, LOAD, keep])),
        ("__init", "0v_v", own),
        ("get", "0v_r", code(&["global.load.ref 1 !hal.buffer r5  global.load.ref 0 !hal.buffer r5", RETURN])),
        ("number", "0v_I", "global.load.i64 8 i0  return (i0)"),
    ]);
    module.exports.remove(0);
    module.functions[0].attributes.push(("tilery.shared".into(), "1".into()));
    finish(module, &[])
}

#[test]
fn contexts_that_start_together_share_one_result() {
    let (module, parameters) = (sharing(USAGE_DEFAULT), only(&vector(&[1, 2, 3, 4])));
    let barrier = Barrier::new(8);
    let start_with_others = || {
        barrier.wait();
        start(&module, &parameters).unwrap()
    };
    let mut contexts =
        thread::scope(|scope| [(); 8].map(|()| scope.spawn(start_with_others)).map(|one| one.join().unwrap()));
    let first = contexts[0].global_buffers();
    for context in &mut contexts[1..] {
        assert!(context.global_buffers()[0] == first[0] && context.global_buffers()[1] != first[1]);
        assert_eq!([shown(context.call("get", &[])), shown(context.call("number", &[]))], ["4xui8=1 2 3 4", "I64(24)"]);
    }
}

#[test]
fn other_parameters_and_other_modules_share_nothing() {
    let (module, mut parameters) = (sharing(USAGE_DEFAULT), only(&vector(&[1, 2, 3, 4])));
    let first = start(&module, &parameters).unwrap();
    assert_ne!(start(&sharing(USAGE_DEFAULT), &parameters).unwrap().global_buffers()[0], first.global_buffers()[0]);
    let before = parameters.clone();
    parameters.insert(None, "w", &vector(&[5, 6, 7, 8])).unwrap();
    assert_eq!(shown(start(&module, &parameters).unwrap().call("get", &[])), "4xui8=5 6 7 8");
    assert_eq!(start(&module, &before).unwrap().global_buffers()[0], first.global_buffers()[0]);
    for _ in 0..2 {
        assert!(start(&module, &only(&vector(&[1]))).is_err() && start(&module, &Parameters::default()).is_err());
    }
}

#[test]
fn a_module_keeps_nothing_of_parameters_that_are_gone() {
    let (module, mut tensor) = (sharing(USAGE_IMMUTABLE), vector(&[1, 2, 3, 4]));
    let address = tensor.bytes().as_ptr();
    assert_eq!(start(&module, &only(&tensor)).unwrap().global_buffers()[0].0, address.addr());
    assert_eq!(tensor.bytes_mut().unwrap().as_ptr(), address, "a tensor that is still shared is copied");
}
