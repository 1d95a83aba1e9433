use crate::assemble::{assemble, bytes, shown};
use crate::interpreter::{FACTORIAL, SUM_TO_N};
use std::task::Poll;
use tilery_runtime::Value::{I32, I64};
use tilery_runtime::{Context, Limits, Module, Options, Result};

type Functions<'a> = &'a [(&'a str, &'a str, &'static str)];

fn limited(functions: Functions, set: impl FnOnce(&mut Limits)) -> Result<Context> {
    let mut options = Options::default();
    options.threads = 1.try_into().ok();
    set(&mut options.limits);
    Context::new(&Module::from_bytes(bytes(&assemble(functions)))?, &options)
}

#[track_caller]
fn assert_exceeds<T>(outcome: Result<T>, limit: &str) {
    let error = outcome.err().expect("the limit holds").to_string();
    assert!(error.ends_with(&format!("raise Options::limits.{limit}")), "{error}");
}

#[test]
fn instructions_are_counted_exactly_and_anew_for_each_call() {
    // Two to start, seven for each trip and two to end; and seven for each level, and three for the last.
    for (signature, text, count, result) in
        [("0i_I", SUM_TO_N, 2 + 700 + 2, "I64(338350)"), ("0i_i", FACTORIAL, 700 + 3, "I32(0)")]
    {
        let context =
            |count| limited(&[("main", signature, text)], |limits| limits.instructions = Some(count)).unwrap();
        let (mut enough, mut short) = (context(count), context(count - 1));
        for _ in 0..2 {
            assert_eq!(shown(enough.call("main", &[I32(100)])), result);
            assert_exceeds(short.call("main", &[I32(100)]), "instructions");
            assert!(short.call("main", &[I32(99)]).is_ok());
        }
    }
}

#[test]
fn every_kind_of_endless_loop_ends_in_calls_and_initializers() {
    for text in [
        "br 0 ()",
        "br 0 (r0 r1)",
        "br 0 (i0 i1 i1 i2 i2 i3 i3 i4)",
        "cond_br i0 0 () 0 ()",
        "br_table i0 0 () 0",
        "yield 0 ()",
        "break 0 ()",
        "call.yieldable hal.devices.count () 0 (i0)",
    ] {
        let start = |name| limited(&[(name, "0v_v", text)], |limits| limits.instructions = Some(1000));
        assert_exceeds(start("__init"), "instructions");
        assert_exceeds(start("main").unwrap().call("main", &[]), "instructions");
        drop(start("__deinit").unwrap());
    }
}

#[test]
fn a_resumed_call_goes_on_counting() {
    let mut context = limited(&[("main", "0v_v", "yield 0 ()")], |limits| limits.instructions = Some(5)).unwrap();
    assert!(matches!(context.begin("main", &[]), Ok(Poll::Pending)));
    (0..4).for_each(|_| assert!(matches!(context.resume(), Ok(Poll::Pending))));
    assert_exceeds(context.resume(), "instructions");
}

#[test]
fn work_on_many_bytes_counts_by_size() {
    const START: &str = "const.i64 16000 i4  buffer.alloc i4 i2 r0  call hal.devices.get (i2) (r1)
                         call hal.allocator.allocate (r1 i2 i2 i2 i4) (r2)";
    for work in [
        "buffer.fill.i8 r0 i2 i0 i2",
        "buffer.copy r0 i2 r0 i2 i0",
        "buffer.compare r0 i2 r0 i2 i0 i6",
        "buffer.hash r0 i2 i0 i6",
        "buffer.clone r0 i2 i0 i2 r3",
        "list.alloc i32 i2 r3  list.resize r3 i0",
        "const.i32 1 i6  call hal.device.queue.fill (r1 i2 r9 r9 r2 i2 i0 i2 i6 i2) ()",
        "call hal.device.queue.copy (r1 i2 r9 r9 r2 i2 r2 i2 i0 i2) ()",
    ] {
        let text = format!("{START}  {work}  return ()").leak();
        let mut context = limited(&[("main", "0I_v", text)], |limits| limits.instructions = Some(700)).unwrap();
        assert_exceeds(context.call("main", &[I64(16000)]), "instructions");
        assert_eq!(shown(context.call("main", &[I64(64)])), "", "{work}");
    }
}

#[test]
fn the_stack_has_the_size_that_is_asked_for() {
    let mut context = limited(&[("main", "0i_i", FACTORIAL)], |limits| limits.stack = 10_000).unwrap();
    assert_exceeds(context.call("main", &[I32(30)]), "stack");
    assert_eq!(shown(context.call("main", &[I32(10)])), "I32(3628800)");
}

#[test]
fn memory_of_every_kind_is_limited_and_given_back() {
    // Each allocates in proportion to its argument.
    let trips = |work: &str| format!("br 1 ()  ^ {work}  const.i32 100 i6  sub.i32 i0 i6 i0  cond_br i0 1 () 2 ()  ^");
    let commands = "call hal.command_buffer.create (r1 i2 i2 i2 i2) (r0)";
    for allocation in [
        "buffer.alloc i0 i2 r0".into(),
        "list.alloc i32 i2 r0  const.i32 20 i6  div.i32.u i0 i6 i0  list.resize r0 i0".into(),
        "call hal.allocator.allocate (r1 i2 i2 i2 i0) (r0)".into(),
        "call hal.device.queue.alloca (r1 i2 r1 r1 i2 i2 i2 i0 i2) (r0)".into(),
        format!("{commands} {}", trips("call hal.command_buffer.fill_buffer (r0 r1 i2 i2 i2 i2 i2 i2) ()")),
        trips("list.alloc ? i2 r1  const.i32 1 i7  list.resize r1 i7  list.set.ref r1 i2 m0  assign.ref m1 r0"),
    ] {
        let text = format!("{allocation}  cond_br i8 8 () 9 ()");
        let blocks = text.matches('^').count();
        let text = text.replace("i8 8 () 9", &format!("i8 {} () {}", blocks + 1, blocks + 2));
        let text = format!("{text}  ^ fail i8 refused  ^ return ()").leak();
        let mut context = limited(&[("main", "0IIIIi_v", text)], |limits| limits.memory = Some(100_000)).unwrap();
        let mut call = |size, fails| context.call("main", &[I64(size), I64(0), I64(0), I64(0), I32(fails)]);
        for _ in 0..10 {
            assert_exceeds(call(100_000_000, 0), "memory");
            assert_eq!(shown(call(20_000, 1)), "main failed: refused", "{allocation}");
            assert_eq!(shown(call(20_000, 0)), "", "{allocation}");
        }
    }
}

#[test]
fn a_result_counts_until_it_is_dropped() {
    let text = "const.i64 60000 i0  call hal.allocator.allocate (r1 i2 i2 i2 i0) (r0)  const.i32 268435464 i4
                call.variadic hal.buffer_view.create (_ _ _ _ _ 1) (r0 i2 i0 i4 i2 i0) (r0)  return (m0)";
    let mut context = limited(&[("main", "0v_r", text)], |limits| limits.memory = Some(100_000)).unwrap();
    let result = context.call("main", &[]).unwrap();
    assert_exceeds(context.call("main", &[]), "memory");
    drop(result);
    assert!(context.call("main", &[]).is_ok());
}

#[test]
fn lists_that_contain_each_other_are_freed_unless_a_global_holds_one() {
    let ring = "
        const.i32 2 i2  const.i32 1 i3  const.i64 60000 i4  buffer.alloc i4 i6 r2
        list.alloc ? i2 r0  list.resize r0 i2  list.alloc ? i2 r1  list.resize r1 i2
        list.set.ref r0 i6 r1  list.set.ref r0 i3 r0  list.set.ref r1 i6 r0  list.set.ref r1 i3 r2
        br_table i0 1 () 2 2 () 3 ()
      ^ return ()
      ^ fail i3 refused
      ^ global.store.ref 0 ? r0  return ()";
    let take = "
        global.load.ref 0 ? r0  list.get.ref r0 i0 ? r1  const.i32 1 i1  list.get.ref r1 i1 ? r2
        buffer.length r2 i2  global.store.ref 0 ? r3  return (i2)";
    let functions = [("ring", "0i_v", ring), ("take", "0v_I", take)];
    let mut context = limited(&functions, |limits| limits.memory = Some(100_000)).unwrap();
    for _ in 0..2 {
        let results = [2, 0, 2, 1].map(|ending| shown(context.call("ring", &[I32(ending)])));
        assert_eq!(results, ["", "ring failed: refused", "", ""]);
        assert_exceeds(context.call("ring", &[I32(2)]), "memory");
        assert_eq!(shown(context.call("take", &[])), "I64(60000)");
    }
}
