use super::{compiled, refused, text};
use std::sync::{Arc, LazyLock};
use std::task::Poll;
use tilery::runtime::{Context, Module, NativeModule, Object, Options, Value};

static MODULES: LazyLock<[Module; 2]> =
    LazyLock::new(|| [include_str!("inner.mlir"), include_str!("outer.mlir")].map(compiled));

fn context() -> Context {
    limited(None)
}

/// `host.wait` answers at the third time of asking.
fn limited(instructions: Option<u64>) -> Context {
    let host = NativeModule::builder("host", 0, || 0).yielding_function("wait", "(i64) -> i64", |tries, call| {
        *tries = if call.is_retry() { *tries + 1 } else { 1 };
        match (*tries, call.i64(0)?) {
            (..3, _) => Ok(Poll::Pending),
            (_, 0) => Err("nothing came".into()),
            (_, value) => Ok(Poll::Ready(vec![Value::I64(value)])),
        }
    });
    let mut options = Options::default();
    options.native_modules.push(host.build().unwrap());
    options.limits.instructions = instructions;
    options.modules.push(MODULES[0].clone());
    Context::new(&MODULES[1], &options).unwrap()
}

/// Three yields and two waits lie before the results.
fn inputs(value: i64, witness: &Arc<()>) -> [Value; 3] {
    [Value::I32(3), Value::I64(value), Object::new("!test.witness", witness.clone()).into()]
}

fn finish(context: &mut Context) -> (usize, String) {
    let mut step = context.begin("main", &inputs(1 << 32, &Arc::new(()))).unwrap();
    for pauses in 0.. {
        match step {
            Poll::Ready(results) => return (pauses, text(results)),
            Poll::Pending => step = context.resume().unwrap(),
        }
    }
    unreachable!()
}

#[test]
fn a_call_pauses_at_each_yield_and_a_plain_one_runs_through() {
    let mut context = context();
    assert_eq!(finish(&mut context), (5, "[17179869184, 1]".into()));
    assert_eq!(text(context.call("main", &inputs(1 << 32, &Arc::new(()))).unwrap()), "[17179869184, 1]");
    refused(context.resume(), "no call is suspended");
}

#[test]
fn a_call_can_be_abandoned_at_any_pause() {
    let (mut context, witness) = (context(), Arc::new(()));
    for resumes in 0..5 {
        assert!(context.begin("main", &inputs(1, &witness)).unwrap().is_pending());
        (0..resumes).for_each(|_| assert!(context.resume().unwrap().is_pending()));
        refused(context.call("main", &inputs(1, &witness)), "a call of main is suspended; resume or abandon it");
        refused(context.begin("main", &inputs(1, &witness)), "a call of main is suspended");
        assert_eq!(Arc::strong_count(&witness), 2);
        context.abandon();
        assert_eq!(Arc::strong_count(&witness), 1);
        assert_eq!(finish(&mut context).0, 5);
    }
    assert!(context.begin("main", &inputs(1, &witness)).unwrap().is_pending());
    drop(context);
    assert_eq!(Arc::strong_count(&witness), 1);
}

#[test]
fn an_error_ends_the_call_on_whatever_thread_resumes_it() {
    let (mut context, witness) = (context(), Arc::new(()));
    assert!(context.begin("main", &inputs(0, &witness)).unwrap().is_pending());
    let resumer = std::thread::spawn(move || {
        (0..4).for_each(|_| assert!(context.resume().unwrap().is_pending()));
        refused(context.resume(), "main failed: host.wait: nothing came");
        context
    });
    let mut context = resumer.join().unwrap();
    assert_eq!(Arc::strong_count(&witness), 1);
    assert_eq!(finish(&mut context).0, 5);
}

#[test]
fn pauses_neither_spend_nor_renew_the_instructions_of_a_call() {
    let inputs = inputs(1, &Arc::new(()));
    let least = (1..100).find(|&limit| limited(Some(limit)).call("main", &inputs).is_ok()).unwrap();
    let mut context = limited(Some(least));
    assert!(context.begin("main", &inputs).unwrap().is_pending());
    context.abandon();
    assert_eq!(finish(&mut context).0, 5);
    let mut context = limited(Some(least - 1));
    let mut step = context.begin("main", &inputs);
    while let Ok(Poll::Pending) = step {
        step = context.resume();
    }
    refused(step, "instructions");
}
