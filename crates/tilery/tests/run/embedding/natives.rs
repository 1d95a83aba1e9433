use super::{compiled, refused, text};
use std::sync::{Arc, LazyLock};
use tilery::runtime::{Context, Module, NativeModule, NativeModuleBuilder, Object, Options, Tensor, Value};

static USER: LazyLock<Module> = LazyLock::new(|| compiled(include_str!("natives.mlir")));

struct File(Vec<u8>);

/// All that `natives.mlir` needs but `count`.
fn others(version: u32) -> NativeModuleBuilder<i64> {
    NativeModule::builder("host", version, || 0)
        .function("dot", "(i32, (i64, f32)..., buffer...) -> f64", |_, call| {
            let product = |pair: &Value| match pair {
                Value::List(pair) => match pair[..] {
                    [Value::I64(left), Value::F32(right)] => left as f64 * f64::from(right),
                    _ => unreachable!(),
                },
                _ => unreachable!(),
            };
            let sum: f64 = call.list(1)?.iter().map(product).sum();
            Ok(vec![Value::F64(sum + f64::from(call.i32(0)?) + call.list(2)?.len() as f64)])
        })
        .function("open", "(buffer) -> !host.file", |_, call| match call.buffer(0)? {
            b"" => Ok(vec![Value::Null]),
            name => Ok(vec![Object::new("!host.file", File(name.into())).into()]),
        })
        .function("size", "(!host.file) -> i32", |_, call| Ok(vec![Value::I32(call.object::<File>(0)?.0.len() as i32)]))
        .function("reverse", "(buffer, list)", |_, call| {
            call.update(0, Value::Buffer(call.buffer(0)?.iter().rev().copied().collect()));
            call.update(1, Value::List(call.list(1)?.iter().rev().cloned().collect()));
            Ok(Vec::new())
        })
}

fn host(version: u32) -> NativeModuleBuilder<i64> {
    others(version).function("count", "(i64) -> (i64)", |total, call| {
        match call.i64(0)? {
            -1 => return Err("it counts upwards".into()),
            -2 => panic!("out of fingers"),
            -3 => return Ok(Vec::new()),
            step => *total += step,
        }
        Ok(vec![Value::I64(*total)])
    })
}

fn context_of(module: &Module, host: NativeModuleBuilder<i64>) -> tilery::runtime::Result<Context> {
    let mut options = Options::default();
    options.native_modules.push(host.build()?);
    Context::new(module, &options)
}

fn context() -> Context {
    context_of(&USER, host(3)).unwrap()
}

#[test]
fn each_context_has_a_state_of_its_own() {
    let mut options = Options::default();
    options.native_modules.push(host(4).build().unwrap());
    let mut contexts = [(); 2].map(|()| Context::new(&USER, &options).unwrap());
    let totals = [0, 0, 1].map(|which| text(contexts[which].call("count", &[Value::I64(1 << 40)]).unwrap()));
    assert_eq!(totals, ["[1099511627776]", "[2199023255552]", "[1099511627776]"]);
}

#[test]
fn an_error_fails_one_call_and_a_panic_retires_the_native_module() {
    let mut context = context();
    refused(context.call("count", &[Value::I64(-1)]), "count failed: host.count: it counts upwards");
    refused(context.call("count", &[Value::I64(-3)]), "its signature has 1 results, but it returned 0");
    assert_eq!(text(context.call("count", &[Value::I64(2)]).unwrap()), "[2]");
    refused(context.call("count", &[Value::I64(-2)]), "host.count: it panicked: out of fingers");
    refused(context.call("count", &[Value::I64(2)]), "its module panicked earlier");
    assert_eq!(text(context.call("optional", &[Value::I32(0)]).unwrap()), "[0]");
}

#[test]
fn imports_are_checked_when_a_context_is_made() {
    refused(context_of(&USER, host(2)), "from version 3 or later of host, but was given version 2");
    refused(context_of(&USER, others(3)), "needs host.count, but version 3 of host exports dot, open, size, reverse");
    let narrow = others(3).function("count", "(i32) -> i64", |_, _| unreachable!());
    refused(context_of(&USER, narrow), "imports host.count as (i64) -> (i64), but it is (i32) -> (i64)");
    refused(Context::new(&USER, &Options::default()), "give it the module host too");
}

#[test]
fn a_definition_that_is_wrong_is_refused() {
    refused(host(3).function("count", "()", |_, _| unreachable!()).build(), "host.count is defined twice");
    for signature in
        ["", "i32", "(i16)", "(i32) ->", "(()...)", "(tensor<2>)", "() -> i32...", "() -> !a.b...", "((i32)"]
    {
        refused(host(3).function("other", signature, |_, _| unreachable!()).build(), "is not a signature; write it as");
    }
    refused(NativeModule::builder("a.b", 0, || ()).build(), "choose a name without a dot");
    refused(context_of(&USER, NativeModule::builder("hal", 0, || 0)), "the runtime's own module");
}

#[test]
fn repeated_parameters_arrive_as_lists() {
    let inputs = [Value::I32(100), Value::I64(1 << 33), Value::F32(0.5), Value::I64(-4), Value::F32(2.0)];
    assert_eq!(text(context().call("dot", &inputs).unwrap()), "[4294967390.0, 100.0]");
}

#[test]
fn an_optional_import_can_be_asked_about() {
    let mut without = context();
    assert_eq!(text(without.call("optional", &[Value::I32(0)]).unwrap()), "[0]");
    refused(without.call("optional", &[Value::I32(1)]), "not resolved was called: the module needs host.absent");
    let mut with = context_of(&USER, host(3).function("absent", "() -> i32", |_, _| Ok(vec![Value::I32(7)]))).unwrap();
    assert_eq!([0, 1].map(|call| text(with.call("optional", &[Value::I32(call)]).unwrap())), ["[1]", "[7]"]);
}

#[test]
fn objects_keep_their_identity_and_type() {
    let mut context = context();
    let file = context.call("open", &[Value::Buffer("notes".into())]).unwrap();
    assert_eq!(text(context.call("size", &file).unwrap()), "[5, 1]");
    assert_eq!(text(context.call("size", &[Object::new("!host.file", File(vec![1])).into()]).unwrap()), "[1, 0]");
    let witness = Arc::new(());
    let other = |name| [Object::new(name, witness.clone()).into()];
    refused(context.call("size", &other("!host.pipe")), "argument 0 must be !host.file, but it is a !host.pipe");
    refused(context.call("size", &other("!host.file")), "argument 0 is a !host.file, not run::");
    refused(context.call("open", &[Value::Buffer(Vec::new())]), "result 0 must be !host.file, but it is null");
    assert_eq!(Arc::strong_count(&witness), 1);
}

#[test]
fn buffers_and_lists_are_copied_and_can_be_updated() {
    let tensor = Tensor::from_slice(&[2], &[1i32, 2]).unwrap();
    let list = vec![Value::I32(-1), Value::F32(0.5), Value::List(vec![tensor.into()]), Value::Null];
    let results = context().call("reverse", &[Value::Buffer("abc".into()), Value::List(list)]).unwrap();
    assert_eq!(text(results), r#"["cba", [null, [2xsi32=1 2], 0.5, -1]]"#);
    refused(context().call("reverse", &[Value::Null, Value::Null]), "argument 0 must be buffer, but it is null");
    refused(context().call("knot", &[Value::List(vec![Value::Null])]), "a list holds itself");
}

#[test]
fn tensors_have_their_types_and_a_kept_one_does_not_change() {
    let module = compiled(
        "func.func private @host.total(tensor<?xui8>, index) -> (tensor<2xi32>, i1)
             attributes {vm.signature = (!hal.buffer_view, i32) -> (!hal.buffer_view, i32)}
         func.func @main(%x: tensor<?xui8>, %n: index) -> (tensor<2xi32>, i1) {
           %total:2 = call @host.total(%x, %n) : (tensor<?xui8>, index) -> (tensor<2xi32>, i1)
           %twice = arith.addi %total#0, %total#0 : tensor<2xi32>
           return %twice, %total#1 : tensor<2xi32>, i1
         }",
    );
    let host =
        NativeModule::builder("host", 0, || 0).function("total", "(tensor<?xui8>, i32) -> (tensor, i32)", |_, call| {
            let (given, length) = (call.tensor(0)?, call.i32(1)? as usize);
            assert_eq!(given.to_string(), "3xui8");
            assert_ne!(given.clone().bytes().as_ptr(), given.bytes().as_ptr());
            let total: i32 = given.as_slice::<u8>()?.iter().map(|&byte| i32::from(byte)).sum();
            Ok(vec![Tensor::from_slice(&[length], &vec![total; length])?.into(), Value::I32(1)])
        });
    let (mut context, x) = (context_of(&module, host).unwrap(), Tensor::from_slice(&[3], &[200u8, 100, 1]).unwrap());
    assert_eq!(text(context.call("main", &[x.clone().into(), Value::I64(2)]).unwrap()), "[2xi32=602 602, 1]");
    refused(
        context.call("main", &[x.into(), Value::I64(3)]),
        "'output0 of host.total' must be 2xi32, but it is 3xsi32",
    );
}
