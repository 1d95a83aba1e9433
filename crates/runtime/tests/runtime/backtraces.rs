use crate::assemble::{assemble, bytes, start};
use tilery_abi::module::{DebugDatabase, Location, SourceMap};
use tilery_runtime::Value::I32;
use tilery_runtime::{Context, Module, Options};

const OUTER: (&str, &str, &str) = ("outer", "0i_v", "call 1 (i0) ()  return ()");
const INNER: (&str, &str, &str) = ("inner", "0i_v", "const.i32.zero i1  div.i32.s i0 i1 i0  return ()");

fn file(line: u32) -> Location {
    Location::File { file: "a.mlir".into(), line, column: 2 }
}

fn map(name: &str, locations: &[[u32; 2]]) -> SourceMap {
    SourceMap { name: name.into(), locations: locations.into() }
}

fn trace(debug: Option<DebugDatabase>) -> Vec<String> {
    let module = tilery_abi::module::Module { debug, ..assemble(&[OUTER, INNER]) };
    let error = start(&module).unwrap().call("outer", &[I32(1)]).unwrap_err();
    assert_eq!(error.to_string(), "outer failed: an integer was divided by zero");
    format!("{error:#}").lines().skip(1).map(|line| line.trim().into()).collect()
}

#[test]
fn frames_have_what_the_module_records() {
    assert_eq!(trace(None), ["in inner at byte 4", "in outer at byte 1"]);
    let locations = vec![
        file(1),
        file(5),
        Location::Name("no\nde".into(), Some(0)),
        Location::Fused(vec![2, 5, 1]),
        Location::CallSite { callee: 3, caller: 0 },
        Location::Fused(Vec::new()),
    ];
    let functions = vec![map("f", &[[0, 1]]), map("g", &[[0, 0], [4, 4], [11, 1]])];
    assert_eq!(
        trace(Some(DebugDatabase { locations, functions })),
        ["in g at no\u{fffd}de (a.mlir:1:2), a.mlir:5:2, called at a.mlir:1:2", "in f at a.mlir:5:2"]
    );
}

#[test]
fn a_single_map_is_that_of_the_last_function() {
    let database = DebugDatabase { locations: vec![file(7)], functions: vec![map("g", &[[1, 0]])] };
    assert_eq!(trace(Some(database)), ["in g at a.mlir:7:2", "in outer at byte 1"]);
}

#[test]
fn a_location_may_be_missing_or_contain_itself() {
    let functions = vec![map("f", &[[0, 9]]), map("g", &[[0, 0]])];
    let lines = trace(Some(DebugDatabase { locations: vec![Location::Fused(vec![0; 50])], functions }));
    assert!(lines[0].starts_with("in g at ...") && lines[0].len() < 300 && lines[1] == "in f at byte 1", "{lines:?}");
}

#[test]
fn deep_recursion_is_shortened_and_every_call_is_counted() {
    let down = "cond_br i0 1 () 2 ()  ^ const.i32 1 i1  sub.i32 i0 i1 i0  call 0 (i0) ()  return ()  ^ fail i0 end";
    for (functions, listed) in [(&[("first", "0i_v", down)][..], 2), (&[OUTER, ("first", "0i_v", down)], 16)] {
        let error = start(&assemble(functions)).unwrap().call("first", &[I32(1000)]).unwrap_err();
        let calls: usize = error.backtrace().iter().map(|frame| 1 + frame.omitted()).sum();
        assert_eq!((error.backtrace().len(), calls), (listed, 1000 * functions.len() + 1));
    }
}

#[test]
fn a_backtrace_crosses_modules_and_resumptions() {
    let named = |name: &str, function| {
        Module::from_bytes(bytes(&tilery_abi::module::Module { name: name.into(), ..assemble(&[function]) })).unwrap()
    };
    let mut options = Options::default();
    options.modules.push(named("library", ("work", "0v_v", "yield 1 ()  ^ fail i0 late")));
    let mut context =
        Context::new(&named("app", ("main", "0v_v", "call library.work () ()  return ()")), &options).unwrap();
    assert!(context.begin("main", &[]).unwrap().is_pending());
    let error = context.resume().unwrap_err();
    assert_eq!(
        error.backtrace().iter().map(|frame| frame.function()).collect::<Vec<_>>(),
        ["library.work", "app.main"]
    );
}

/// This is what makes every test that runs a compiled module a test for leaks.
#[test]
fn under_cargo_a_compiled_function_may_not_return_with_a_ref() {
    let outcome = |signature, text| {
        let module = assemble(&[("main", signature, text)]);
        let module = tilery_abi::module::Module { debug: Some(DebugDatabase::default()), ..module };
        start(&module).unwrap().call("main", &[]).err().map(|error| error.to_string())
    };
    let leak = Some("main failed: the function leaks the !vm.buffer in %r3".into());
    assert_eq!(outcome("0v_v", "const.ref.rodata 'a' r3  return ()"), leak, "is TILERY_CHECK_LEAKS=1 set?");
    assert_eq!(outcome("0v_r", "const.ref.rodata 'a' r3  return (r3)"), leak);
    assert_eq!(outcome("0v_r", "const.ref.rodata 'a' r3  return (m3)"), None);
    assert_eq!(outcome("0v_v", "const.ref.rodata 'a' r3  discard.refs (r3)  return ()"), None);
}
