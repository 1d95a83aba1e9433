//! Parameters, through modules that load and write the one named 'w'.

mod fit;
mod imports;
mod sharing;

use crate::assemble::{assemble, bytes, shown};
use std::fs;
use std::path::PathBuf;
use tempfile::TempDir;
use tilery_abi::hal::{USAGE_DEFAULT, USAGE_IMMUTABLE};
use tilery_abi::module as format;
use tilery_parameters::{Data, Format, Item, Splat};
use tilery_runtime::Value::{I32, I64};
use tilery_runtime::{Context, ElementType, Module, Options, Parameters, Result, Tensor, Value};

/// Describes `i2` bytes at offset `i0` of the parameter 'w', and at offset `i4` of a buffer, in `r1`, `r2` and `r3`.
const SPAN: &str = "
    const.i64 8 i10  const.i64 24 i12  const.i64 1 i14  const.i64 2 i16  const.i64 -1 i18  const.i32 301989896 i22
    buffer.alloc i10 i20 r1  buffer.store.i32 r1 i14 i14  const.ref.rodata 'w' r2  buffer.alloc i12 i20 r3
    buffer.store.i64 r3 i20 i0  buffer.store.i64 r3 i14 i4  buffer.store.i64 r3 i16 i2";
/// Leaves the buffer in `r5`. `i6` is its usage.
const LOAD: &str = "
    call io_parameters.load (r9 i18 r9 r9 r9 i18 i20 i6 r1 r2 r3) (r4)  list.get.ref r4 i20 !hal.buffer r5";
/// Returns the bytes of `r5`.
const RETURN: &str = "
    const.i32 301989896 i22  call hal.buffer.length (r5) (i24)
    call.variadic hal.buffer_view.create (_ _ _ _ _ 1) (r5 i20 i24 i22 i20 i24) (r6)  return (r6)";
const INPUT: &str = "call hal.buffer_view.buffer (r0) (r5)";
const GATHER: &str = "call io_parameters.gather (r9 i18 r9 r9 r9 r5 r1 r2 r3) ()";
const SCATTER: &str = "call io_parameters.scatter (r9 i18 r9 r9 r5 r9 r1 r2 r3) ()  return ()";

fn code(parts: &[&str]) -> &'static str {
    parts.join(" ").leak()
}

/// Each line of the manifest has spaces for its tabs, and `-` for an empty field.
fn finish(mut module: format::Module, manifest: &[&str]) -> Module {
    for (number, line) in manifest.iter().enumerate() {
        module.attributes.push((format!("tilery.parameter.{number}"), line.replace(' ', "\t").replace('-', "")));
    }
    Module::from_bytes(bytes(&module)).unwrap()
}

fn accessors(manifest: &[&str]) -> Module {
    let functions = [
        ("load", "0IIIi_r", code(&[SPAN, LOAD, RETURN])),
        ("gather", "0IIIr_r", code(&[SPAN, INPUT, GATHER, RETURN])),
        ("scatter", "0IIIr_v", code(&[SPAN, INPUT, SCATTER])),
    ];
    finish(assemble(&functions), manifest)
}

fn start(module: &Module, parameters: &Parameters) -> Result<Context> {
    let mut options = Options::default();
    (options.parameters, options.threads) = (parameters.clone(), 1.try_into().ok());
    Context::new(module, &options)
}

fn vector(elements: &[u8]) -> Tensor {
    Tensor::from_slice(&[elements.len()], elements).unwrap()
}

fn only(tensor: &Tensor) -> Parameters {
    let mut parameters = Parameters::default();
    parameters.insert(None, "w", tensor).unwrap();
    parameters
}

fn load_as(context: &mut Context, offset: i64, length: i64, usage: u32) -> Result<Vec<Value>> {
    context.call("load", &[I64(offset), I64(length), I64(0), I32(usage as i32)])
}

fn load(context: &mut Context, offset: i64, length: i64) -> Result<Vec<Value>> {
    load_as(context, offset, length, USAGE_DEFAULT | USAGE_IMMUTABLE)
}

fn transfer(context: &mut Context, function: &str, [offset, length, at]: [i64; 3], buffer: &[u8]) -> String {
    shown(context.call(function, &[I64(offset), I64(length), I64(at), vector(buffer).into()]))
}

fn bytes_of(results: &[Value]) -> &[u8] {
    results[0].as_tensor().unwrap().bytes()
}

fn write_file(folder: &TempDir, name: &str, entries: &[(&str, &str, Data)]) -> PathBuf {
    let (path, mut file) = (folder.path().join(name), Vec::new());
    let items: Vec<Item> =
        entries.iter().map(|(key, ty, data)| Item::new(*key, ty.parse().ok(), data.clone())).collect();
    tilery_parameters::write(Format::of_path(&path).unwrap(), &items, &[], &mut file).unwrap();
    fs::write(&path, file).unwrap();
    path
}

fn zeros(length: usize) -> Data<'static> {
    Data::Splat(Splat::new(&[0], length).unwrap())
}

#[test]
fn options_and_parameters_cross_threads_and_panics() {
    fn is_portable<T: Send + Sync + Clone + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    is_portable::<(Options, Parameters, Module, tilery_runtime::Error)>();
    assert_eq!(format!("{:?}", only(&vector(&[1]))), "Parameters {\"\": 1}");
}

#[test]
fn files_add_up_in_a_scope_but_cannot_repeat_a_key() {
    let folder = TempDir::new().unwrap();
    let first = write_file(&folder, "a.irpa", &[("a", "", zeros(1))]);
    let second = write_file(&folder, "b.safetensors", &[("b", "i8", zeros(1))]);
    let both = write_file(&folder, "c.gguf", &[("c", "1xf32", zeros(4)), ("b", "1xf32", zeros(4))]);
    let mut parameters = Parameters::open(first).unwrap();
    parameters.add_file(None, second).unwrap();
    let message = parameters.add_file(None, &both).unwrap_err().to_string();
    assert!(message.starts_with("the parameter 'b' is both in"), "{message}");
    parameters.add_file(Some("other"), both).unwrap();
    assert_eq!([parameters.keys(None), parameters.keys(Some("other"))], [["a", "b"], ["b", "c"]]);
}
