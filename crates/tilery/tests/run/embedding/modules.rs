use super::{compiled, refused, text};
use crate::Workspace;
use std::fs;
use std::sync::{Arc, LazyLock, Mutex};
use tilery::runtime::{Context, Module, NativeModule, Options, Parameters, Result, Tensor, Value};

const LIBRARY: &str = include_str!("library.mlir");
const APPLICATION: &str = include_str!("application.mlir");

static MODULES: LazyLock<[Module; 2]> = LazyLock::new(|| [LIBRARY, APPLICATION].map(compiled));

fn linked(modules: &[&Module], mut options: Options) -> Result<Context> {
    let (last, earlier) = modules.split_last().unwrap();
    options.modules = earlier.iter().copied().cloned().collect();
    Context::new(last, &options)
}

fn context() -> Context {
    linked(&[&MODULES[0], &MODULES[1]], Options::default()).unwrap()
}

fn floats(values: &[f32]) -> [Value; 1] {
    [Tensor::from_slice(&[values.len()], values).unwrap().into()]
}

/// A module that exports `f`, and imports it from each of `providers`.
fn importing(name: &str, providers: &[&str]) -> Module {
    let each = |line: fn(&str) -> String| providers.iter().map(|provider| line(provider)).collect::<String>();
    let imports = each(|provider| format!("vm.import private @{provider}.f()\n"));
    let calls = each(|provider| format!("vm.call @{provider}.f() : () -> ()\n"));
    compiled(&format!("vm.module @{name} {{ {imports} vm.export @f\n vm.func private @f() {{ {calls} vm.return }} }}"))
}

#[test]
fn each_module_has_its_own_globals_and_wide_values_cross() {
    let mut context = context();
    assert_eq!(text(context.call("twice", &[Value::I64(5_000_000_000)]).unwrap()), "[10000000000, 4.5, 1000]");
    let inputs = [Value::I32(2), Value::I64(1), Value::F64(0.25)];
    assert_eq!(text(context.call("lib.add", &inputs).unwrap()), "[10000000001, 0.5]");
}

#[test]
fn tensors_cross() {
    let mut context = context();
    assert_eq!(text(context.call("around", &floats(&[1.0, 2.0, 3.0])).unwrap()), "[3xf32=6 20 42]");
    assert_eq!(text(context.call("steps", &floats(&[1.0, 2.0, 3.0, 4.0])).unwrap()), "[4xf32=1 2 3 4]");
}

/// IREE's compiler returns a global's own buffer.
#[test]
fn a_result_that_the_other_module_keeps_is_copied() {
    let library = compiled(
        "vm.module @lib {
          vm.import private @hal.buffer_view.buffer(%view : !vm.ref<!hal.buffer_view>) -> !vm.ref<!hal.buffer>
          vm.global.ref private mutable @state : !vm.ref<!hal.buffer>
          vm.export @f
          vm.func private @f(%view : !vm.ref<!hal.buffer_view>, %keeps : i32) -> !vm.ref<!hal.buffer_view> {
            vm.cond_br %keeps, ^keep, ^end
          ^keep:
            %buffer = vm.call @hal.buffer_view.buffer(%view) : (!vm.ref<!hal.buffer_view>) -> !vm.ref<!hal.buffer>
            vm.global.store.ref %buffer, @state : !vm.ref<!hal.buffer>
            vm.br ^end
          ^end:
            vm.return %view : !vm.ref<!hal.buffer_view>
          }
          vm.export @state_of
          vm.func private @state_of() -> !vm.ref<!hal.buffer> {
            %buffer = vm.global.load.ref @state : !vm.ref<!hal.buffer>
            vm.return %buffer : !vm.ref<!hal.buffer>
          }
        }",
    );
    let application = compiled(
        "func.func private @lib.f(!hal.buffer_view, i32) -> !hal.buffer_view
         func.func @main(%view: !hal.buffer_view, %keeps: i32) -> !hal.buffer_view {
           %result = call @lib.f(%view, %keeps) : (!hal.buffer_view, i32) -> !hal.buffer_view
           return %result : !hal.buffer_view
         }",
    );
    let (mut context, [input]) = (linked(&[&library, &application], Options::default()).unwrap(), floats(&[1.0]));
    let address = |value: &Value| value.as_tensor().unwrap().bytes().as_ptr();
    for keeps in [false, true] {
        let results = context.call("main", &[input.clone(), Value::I32(keeps.into())]).unwrap();
        assert_eq!(address(&results[0]) != address(&input), keeps);
        assert_eq!(text(results), "[1xf32=1]");
    }
    refused(context.call("lib.state_of", &[]), "a !hal.buffer cannot leave its context");
}

#[test]
fn a_fallback_stands_in_and_a_failed_import_leaves_the_globals() {
    assert_eq!(text(context().call("grow", &[Value::I64(3)]).unwrap()), "[4xf32=8 8 8 8, 1003]");
    let extra = NativeModule::builder("extra", 0, || 0).function("scale", "(tensor) -> tensor", |calls, call| {
        *calls += 1;
        let doubled: Vec<f32> = call.tensor(0)?.as_slice::<f32>()?.iter().map(|value| 2.0 * value).collect();
        if *calls == 4 { Err("enough".into()) } else { Ok(floats(&doubled).into()) }
    });
    let mut options = Options::default();
    options.native_modules.push(extra.build().unwrap());
    let mut context = linked(&[&MODULES[0], &MODULES[1]], options).unwrap();
    assert_eq!(text(context.call("grow", &[Value::I64(2)]).unwrap()), "[4xf32=9 9 9 9, 1000]");
    refused(context.call("grow", &[Value::I64(2)]), "extra.scale: enough");
    assert_eq!(text(context.call("grow", &[Value::I64(0)]).unwrap()), "[4xf32=9 9 9 9, 1000]");
}

#[test]
fn modules_that_do_not_fit_together_are_refused() {
    let [a, b, c] = [importing("a", &[]), importing("b", &["a", "c"]), importing("c", &["b"])];
    let link = |modules: &[&Module]| linked(modules, Options::default());
    refused(link(&[&b, &a]), "the module b needs a.f, but a comes after it");
    refused(link(&[&a, &b, &c]), "modules cannot import in a cycle: b -> c -> b");
    refused(link(&[&a, &a]), "two modules are named 'a'");
    refused(link(&[&a, &b]), "the module b needs c.f, which this runtime does not provide");
    let old = compiled("module @lib attributes {vm.version = 1 : i32} {}");
    refused(link(&[&old, &MODULES[1]]), "from version 2 or later of lib, but was given version 1");
    let other = compiled("module @a { func.func @f(%x: f32) { return } }");
    refused(link(&[&other, &b]), "imports a.f as () -> (), but it is (f32) -> ()");
}

#[test]
fn modules_start_in_order_and_end_in_reverse() {
    let telling = |name: &str, status: i32| {
        compiled(&format!(
            r#"vm.module @{name} {{
              vm.rodata private @name "{name}"
              vm.initializer {{
                %name = vm.const.ref.rodata @name : !vm.buffer
                %status = vm.const.i32 {status}
                vm.cond_fail %status, "not today"
                vm.print "start"(%name) : !vm.buffer
                vm.return
              }}
              vm.export @__deinit
              vm.func private @__deinit() {{
                %name = vm.const.ref.rodata @name : !vm.buffer
                vm.print "end"(%name) : !vm.buffer
                vm.return
              }}
            }}"#
        ))
    };
    let (log, mut options) = (Arc::new(Mutex::new(Vec::new())), Options::default());
    let lines = log.clone();
    options.hooks.on_print(move |event| lines.lock().unwrap().push(format!("{} {}", event.text, event.operands[0])));
    let [a, b, failing] = [telling("a", 0), telling("b", 0), telling("c", 1)];
    drop(linked(&[&a, &b], options.clone()).unwrap());
    refused(linked(&[&a, &failing, &b], options), "in the module c: the module could not start: not today");
    assert_eq!(log.lock().unwrap().join(", "), r#"start "a", start "b", end "b", end "a", start "a", end "a""#);
}

#[test]
fn each_module_gets_a_parameter_in_its_own_type() {
    let reading = |name: &str, ty: &str| {
        compiled(&format!(
            r#"module @{name} {{
              util.global private @weights = #flow.parameter.named<"w"> : tensor<2x{ty}>
              func.func @w() -> tensor<2x{ty}> {{
                %w = util.global.load @weights : tensor<2x{ty}>
                return %w : tensor<2x{ty}>
              }}
            }}"#
        ))
    };
    let (mut options, mut parameters) = (Options::default(), Parameters::default());
    let halves = Tensor::from_bytes("f16".parse().unwrap(), &[2], &[0, 0x3c, 0, 0x40]).unwrap();
    parameters.insert(None, "w", &halves).unwrap();
    options.parameters = parameters;
    let mut context = linked(&[&reading("a", "f32"), &reading("b", "f16")], options).unwrap();
    assert_eq!(["a.w", "w"].map(|name| text(context.call(name, &[]).unwrap())), ["[2xf32=1 2]", "[2xf16=1 2]"]);
}

#[test]
fn the_command_line_calls_the_last_module() {
    let workspace = Workspace::of(LIBRARY);
    fs::write(workspace.path("app.mlir"), APPLICATION).unwrap();
    let call = "run --module=model.vmfb --module=app.mlir --function=around --input=1xf32=3";
    assert_eq!(workspace.succeed(call), "output0: 1xf32=42\n");
    let before = fs::read(workspace.path("model.vmfb")).unwrap();
    assert!(!workspace.tilery(&format!("{call} --save-state=model.vmfb")).status.success());
    assert_eq!(fs::read(workspace.path("model.vmfb")).unwrap(), before);
}

#[test]
fn a_snapshot_holds_every_module() {
    let (mut first, mut second) = (context(), context());
    first.call("twice", &[Value::I64(5)]).unwrap();
    first.call("grow", &[Value::I64(1)]).unwrap();
    let snapshot = first.snapshot().unwrap();
    let names: Vec<&str> = snapshot.tensors().map(|(name, _)| name).collect();
    assert_eq!(names, ["kept", "lib::state", "lib::total", "total"]);
    second.restore(&snapshot).unwrap();
    assert_eq!(text(second.call("twice", &[Value::I64(1)]).unwrap()), "[12, 4.5, 1001]");

    let plain = importing("plain", &[]);
    let mut without = linked(&[&MODULES[0], &plain], Options::default()).unwrap();
    refused(without.restore(&snapshot), "the module has no 'kept'");
    refused(second.restore(&without.snapshot().unwrap()), "'kept' is missing");
    assert_eq!(text(second.call("twice", &[Value::I64(0)]).unwrap()), "[12, 4.5, 1001]");
}

#[test]
fn a_snapshot_that_would_lack_a_part_is_refused() {
    let counter = compiled(
        "vm.module @counter {
          vm.global.i32 private mutable @last : i32
          vm.export @swap
          vm.func private @swap(%new : i32) -> i32 {
            %old = vm.global.load.i32 @last : i32
            vm.global.store.i32 %new, @last : i32
            vm.return %old : i32
          }
        }",
    );
    let stateless = compiled(
        "func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {
           %y = arith.mulf %x, %x : tensor<?xf32>
           return %y : tensor<?xf32>
         }",
    );
    let snapshot = |other| linked(&[other, &MODULES[0]], Options::default()).unwrap().snapshot();
    refused(snapshot(&counter), "in the module counter: calls can change its globals");
    assert_eq!(snapshot(&stateless).unwrap().tensors().count(), 2);
}

#[test]
fn contexts_share_nothing_that_comes_from_another_module() {
    let module = compiled(
        "func.func private @host.seed() -> f32
         util.global private @seed : f32
         util.global private @table : tensor<4xf32>
         util.initializer {
           %seed = func.call @host.seed() : () -> f32
           util.global.store %seed, @seed : f32
           util.return
         }
         util.initializer {
           %seed = util.global.load @seed : f32
           %table = tensor.splat %seed : tensor<4xf32>
           util.global.store %table, @table : tensor<4xf32>
           util.return
         }
         func.func @main() -> tensor<4xf32> {
           %table = util.global.load @table : tensor<4xf32>
           return %table : tensor<4xf32>
         }",
    );
    let results = [1.0, 2.0].map(|seed| {
        let host = NativeModule::builder("host", 0, || ());
        let mut options = Options::default();
        let host = host.function("seed", "() -> f32", move |_, _| Ok(vec![Value::F32(seed)]));
        options.native_modules.push(host.build().unwrap());
        text(Context::new(&module, &options).unwrap().call("main", &[]).unwrap())
    });
    assert_eq!(results, ["[4xf32=1 1 1 1]", "[4xf32=2 2 2 2]"]);
}

#[test]
fn parameters_keep_a_copy_of_a_lent_tensor() {
    let extra = NativeModule::builder("extra", 0, Parameters::default);
    let extra = extra.function("scale", "(tensor) -> tensor", |kept, call| {
        kept.insert(None, "x", call.tensor(0)?)?;
        let copy = kept.get(None, "x")?;
        assert_ne!(copy.bytes().as_ptr(), call.tensor(0)?.bytes().as_ptr());
        Ok(vec![copy.into()])
    });
    let mut options = Options::default();
    options.native_modules.push(extra.build().unwrap());
    let mut context = linked(&[&MODULES[0], &MODULES[1]], options).unwrap();
    assert_eq!(text(context.call("grow", &[Value::I64(2)]).unwrap()), "[4xf32=4 4 4 4, 1000]");
}
