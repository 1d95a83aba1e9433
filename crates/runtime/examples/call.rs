//! Calls a module's first function on tensors in raw files. It needs only the runtime, so it is quick to build for
//! another architecture; `python -m bench.cross --runner` drives it.
//!
//! Usage: `call MODULE FOLDER [SHAPE]...`, with a shape such as `2x3` for each `FOLDER/input_N.bin`. It writes
//! `FOLDER/output_N.bin`, and prints each result's shape.

use std::error::Error;
use std::fs;
use std::path::Path;
use tilery_runtime::{Context, Module, Options, Tensor, Value};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [module, folder, shapes @ ..] = &arguments[..] else {
        return Err("usage: call MODULE FOLDER [SHAPE]...".into());
    };
    let (module, folder) = (Module::open(module)?, Path::new(folder));
    let function = module.functions().first().ok_or("the module has no function")?;
    let mut inputs: Vec<Value> = Vec::new();
    for (index, (input, shape)) in function.inputs().iter().zip(shapes).enumerate() {
        let shape: Vec<usize> = shape.split_terminator('x').map(str::parse).collect::<Result<_, _>>()?;
        let element = input.element_type().ok_or("an input is not a tensor")?;
        inputs.push(Tensor::from_bytes(element, &shape, &fs::read(folder.join(format!("input_{index}.bin")))?)?.into());
    }
    let results = Context::new(&module, &Options::default())?.call(function.name(), &inputs)?;
    for (index, result) in results.iter().enumerate() {
        let tensor = result.as_tensor().ok_or("a result is not a tensor")?;
        fs::write(folder.join(format!("output_{index}.bin")), tensor.bytes())?;
        println!("{}", tensor.shape().iter().map(usize::to_string).collect::<Vec<_>>().join("x"));
    }
    Ok(())
}
