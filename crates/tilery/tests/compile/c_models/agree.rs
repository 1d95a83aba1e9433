//! Makes the same calls of a model in C and of its module. Both have the same kernels, so every bit must agree.

use super::{SANITIZED, literal, npy};
use crate::Folder;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use tilery_runtime::{Context, ElementType, Module, Number, Options, Parameter, Signature, Tensor, Value};

/// A function, if it is not the first, and its inputs as `tilery run` takes them.
type Call = (Option<String>, Vec<String>);

/// `source` is a file with `// CALL:` and `// FAILS:` lines, or a model beside its `input_N.npy`.
pub fn check(source: &Path, flags: &str) -> Folder {
    let folder = Folder::new();
    let compile = format!("compile '{}' {flags}", source.display());
    folder.succeeds(&format!("{compile} -o tested.vmfb"));
    folder.succeeds(&format!("{compile} --emit=c -o tested.c"));
    let module = Module::open(folder.0.path().join("tested.vmfb")).unwrap();
    let header = String::from_utf8(folder.read("tested.h")).unwrap();
    let mut program = Program { folder: &folder, header, body: String::new(), files: 0 };
    let mut context = Context::new(&module, &Options::default()).unwrap();
    // The second round finds the state and the memory as the first left them.
    for (function, inputs) in [calls(source), calls(source)].concat() {
        let signature = function.map_or(&module.functions()[0], |name| module.function(&name).unwrap());
        let inputs = inputs.iter().zip(signature.inputs()).map(|(text, input)| read(text, input, source));
        if let Some(inputs) = inputs.collect::<Option<Vec<Value>>>().filter(|all| all.len() == signature.inputs().len())
        {
            program.call(signature, &inputs, context.call(signature.name(), &inputs).ok());
        }
    }
    assert!(!program.body.is_empty(), "{} makes no call", source.display());
    let main = "int main(int argc, char **argv) {\n(void)argv;\ntested_model *model = start(argc);";
    folder.write("main.c", format!("{}{main}\n{}tested_deinit(model);\n}}\n", include_str!("driver.h"), program.body));
    folder.shell(&format!("{SANITIZED} main.c tested.c tested.kernels.o -lm && ./a.out && ./a.out three threads"));
    folder
}

fn calls(source: &Path) -> Vec<Call> {
    let call = |line: &str| {
        let (kind, words) =
            line.trim_start().split_once(':').filter(|(kind, _)| ["// CALL", "// FAILS"].contains(kind))?;
        let words = shlex::split(words).unwrap();
        let inputs = words.iter().filter_map(|word| word.strip_prefix("--input=")).map(String::from).collect();
        Some((Some(words[usize::from(kind == "// FAILS")].clone()), inputs))
    };
    if source.file_stem().unwrap() != "model" {
        return fs::read_to_string(source).unwrap().lines().filter_map(call).collect();
    }
    let files = (0..).map(|index| format!("input_{index}.npy")).take_while(|file| source.with_file_name(file).exists());
    vec![(None, files.map(|file| format!("@{file}")).collect())]
}

/// `None` for what the C function's types rule out.
fn read(text: &str, input: &Parameter, source: &Path) -> Option<Value> {
    let ty = input.element_type()?;
    let tensor = match (text.strip_prefix('@'), text.split_once('=')) {
        (Some(file), _) => npy::read(&mut fs::File::open(source.with_file_name(file)).unwrap(), None, Some(ty)),
        (None, Some((own, numbers))) => {
            literal::parse_type(own).and_then(|(shape, ty)| literal::parse(ty, &shape, numbers))
        }
        (None, None) => {
            literal::parse(ty, &input.shape().unwrap_or(&[]).iter().copied().collect::<Option<Vec<_>>>()?, text)
        }
    };
    let tensor = tensor.ok()?;
    if let Some(shape) = input.shape().filter(|_| input.is_tensor()) {
        let fits = |(wanted, &size): (&Option<usize>, &usize)| wanted.is_none_or(|wanted| wanted == size);
        let fits = shape.len() == tensor.shape().len() && shape.iter().zip(tensor.shape()).all(fits);
        return (fits && ty.matches(tensor.element_type())).then(|| tensor.into());
    }
    Some(match tensor.numbers().next()? {
        Number::F32(value) => Value::F32(value),
        Number::F64(value) => Value::F64(value),
        Number::Integer(value) if ty.matches(ElementType::I64) => Value::I64(value as i64),
        Number::Integer(value) => Value::I32(value as i32),
    })
}

struct Program<'a> {
    folder: &'a Folder,
    header: String,
    body: String,
    files: usize,
}

impl Program<'_> {
    /// An expression for a pointer to these bytes.
    fn bytes(&mut self, bytes: &[u8]) -> String {
        self.files += 1;
        self.folder.write(&format!("{}.bin", self.files), bytes);
        format!("given(\"{}.bin\", {})", self.files, bytes.len())
    }

    fn scalar(&mut self, value: &Value) -> String {
        match value {
            Value::I32(value) => format!("(int32_t){value}ll"),
            Value::I64(value) => format!("(int64_t){}ull", *value as u64),
            Value::F32(value) => format!("*(const float *){}", self.bytes(&value.to_le_bytes())),
            Value::F64(value) => format!("*(const double *){}", self.bytes(&value.to_le_bytes())),
            _ => panic!("this is no scalar"),
        }
    }

    /// `results` is `None` if the call must fail.
    fn call(&mut self, signature: &Signature, inputs: &[Value], results: Option<Vec<Value>>) {
        let (_, declared) = self.header.split_once(&format!("/* \"{}\"", signature.name())).unwrap();
        let declared = declared.split_once("tilery_status ").unwrap().1.split_once(')').unwrap().0.to_string();
        let (name, lines) = (declared.split_once('(').unwrap().0, declared.lines().skip(1 + inputs.len()));
        let (mut before, mut arguments, mut after) = (String::new(), vec!["model".to_string()], String::new());
        for (value, input) in inputs.iter().zip(signature.inputs()) {
            arguments.push(match value.as_tensor() {
                Some(tensor) => self.bytes(&array(tensor)),
                None => self.scalar(value),
            });
            arguments.extend(dynamic_axes(input).map(|axis| value.as_tensor().unwrap().shape()[axis].to_string()));
        }
        for ((index, output), line) in signature.outputs().iter().enumerate().zip(lines) {
            let (ty, result) = (line.split_whitespace().next().unwrap(), results.as_ref().map(|all| &all[index]));
            let (tensor, is_new) = (result.and_then(Value::as_tensor), dynamic_axes(output).next().is_some());
            let count: usize = output.shape().unwrap_or(&[]).iter().flatten().product();
            let size = tensor.map_or(16 * count, |tensor| array(tensor).len());
            _ = writeln!(
                before,
                "{ty} *r{index} = {};",
                if is_new { "NULL".into() } else { format!("fenced({size})") }
            );
            arguments.push(format!("{}r{index}", if is_new { "&" } else { "" }));
            for axis in dynamic_axes(output) {
                _ = writeln!(before, "int64_t r{index}_{axis} = -1;");
                arguments.push(format!("&r{index}_{axis}"));
                _ = writeln!(
                    after,
                    "CHECK(r{index}_{axis} == {});",
                    tensor.map_or(-1, |t: &Tensor| t.shape()[axis] as i64)
                );
            }
            if let Some(tensor) = tensor {
                _ = writeln!(after, "CHECK(memcmp(r{index}, {}, {size}) == 0);", self.bytes(&array(tensor)));
            } else if let Some(value) = result {
                let wanted = format!("({ty}){}", self.scalar(value));
                _ = writeln!(after, "{ty} w{index} = {wanted};");
                let are_nans = format!("isnan((double)*r{index}) && isnan((double)w{index})");
                _ = writeln!(after, "CHECK(memcmp(r{index}, &w{index}, sizeof w{index}) == 0 || ({are_nans}));");
            }
            after += &if is_new { format!("free(r{index});\n") } else { String::new() };
        }
        let (arguments, relation) = (arguments.join(", "), if results.is_some() { "==" } else { "!=" });
        let call = format!("CHECK({name}({arguments}).code {relation} TILERY_OK);");
        _ = writeln!(self.body, "current = \"{name}\";\n{{\n{before}{call}\n{after}}}");
    }
}

fn dynamic_axes(parameter: &Parameter) -> impl Iterator<Item = usize> {
    parameter.shape().unwrap_or(&[]).iter().enumerate().filter(|(_, size)| size.is_none()).map(|(axis, _)| axis)
}

/// The runtime gives each element a byte of its own.
fn array(tensor: &Tensor) -> Vec<u8> {
    let bits @ (2 | 4) = tensor.element_type().bits() else { return tensor.bytes().into() };
    let pack = |group: &[u8]| group.iter().rev().fold(0, |byte, element| byte << bits | element & ((1 << bits) - 1));
    tensor.bytes().chunks(usize::from(8 / bits)).map(pack).collect()
}
