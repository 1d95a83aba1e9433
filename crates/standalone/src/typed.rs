//! The typed C function of an export.

use crate::interface::{Export, Parameter, element_bits, static_bytes};
use std::fmt::Write;
use tilery_c::{identifier, string};
use tilery_ir::{DYNAMIC, HashSet, Signedness, Type};

/// The words of C, C++ and their usual macros that a parameter cannot be called, and our own parameter.
const TAKEN: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await \
    co_return co_yield compl complex concept const const_cast consteval constexpr constinit continue decltype default \
    delete do double dynamic_cast else enum errno explicit export extern false float for friend goto if imaginary \
    inline int linux long math_errhandling model mutable namespace new noexcept noreturn not not_eq nullptr operator \
    or or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof static \
    static_assert static_cast stderr stdin stdout struct switch template this thread_local throw true try typedef \
    typeid typename typeof typeof_unqual union unix unsigned using virtual void volatile while xor xor_eq";

/// `stem`, with a number if it is in `taken`.
fn unique(taken: &mut HashSet<String>, stem: String) -> String {
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    std::iter::once(stem.clone()).chain(numbered).find(|name| taken.insert(name.clone())).expect("one is free")
}

/// The C type of a tensor's array, and its bytes.
fn element_type(tensor: &Type) -> (String, i64) {
    let bits = element_bits(tensor).max(8);
    let name = match (tensor.element(), tensor.element().to_string().as_str()) {
        (_, "f32" | "complex<f32>") => return ("float".into(), 4),
        (_, "f64" | "complex<f64>") => return ("double".into(), 8),
        (Type::Int(1 | 2 | 4, _) | Type::Int(_, Signedness::Unsigned), _) => format!("uint{bits}_t"),
        (Type::Int(..) | Type::Index, _) => format!("int{bits}_t"),
        _ => format!("uint{bits}_t"),
    };
    (name, bits / 8)
}

/// The C type of a scalar in the interface, and in the host code.
fn scalar_types(ty: &Type) -> (String, &'static str) {
    let bits = ty.bits().unwrap_or(64);
    let (width, register) = (bits.next_power_of_two().max(8), if bits > 32 { "int64_t" } else { "int32_t" });
    match ty {
        &Type::F64 => ("double".into(), "double"),
        Type::Float(_) => ("float".into(), "float"),
        Type::Int(1, _) => ("bool".into(), register),
        Type::Int(_, Signedness::Unsigned) => (format!("uint{width}_t"), register),
        _ => (format!("int{width}_t"), register),
    }
}

impl Parameter {
    fn dynamic_axes(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.ty.rank()).filter(|&axis| self.ty.shape()[axis] == DYNAMIC)
    }

    /// The C parameters that stand for this one: each as its type, and the axis whose size it is.
    fn in_c(&self, is_result: bool) -> Vec<(String, Option<usize>)> {
        let star = if is_result { "*" } else { "" };
        let own = match (self.ty.is_tensor(), is_result) {
            (false, _) => format!("{} {star}", scalar_types(&self.ty).0),
            (true, false) => format!("const {} *", element_type(&self.ty).0),
            (true, true) => {
                format!("{} *{}", element_type(&self.ty).0, if self.ty.has_static_shape() { "" } else { "*" })
            }
        };
        [(own, None)]
            .into_iter()
            .chain(self.dynamic_axes().map(|axis| (format!("int64_t {star}"), Some(axis))))
            .collect()
    }

    fn macros(&self, stem: &str) -> String {
        let mut text = format!("#define {stem}_RANK {}\n", self.ty.rank());
        for (axis, size) in self.ty.shape().iter().enumerate().filter(|(_, size)| **size != DYNAMIC) {
            _ = writeln!(text, "#define {stem}_DIM{axis} {size}");
        }
        if let Some(bytes) = static_bytes(&self.ty) {
            _ = writeln!(text, "#define {stem}_COUNT {}", bytes / element_type(&self.ty).1);
        }
        text
    }
}

pub(crate) struct Function<'a> {
    pub export: &'a Export,
    pub name: String,
    /// The C type of the model.
    pub model: &'a str,
}

impl Function<'_> {
    /// Each with whether it is a result.
    fn parameters(&self) -> impl Iterator<Item = (&Parameter, bool)> {
        self.export.inputs.iter().map(|one| (one, false)).chain(self.export.outputs.iter().map(|one| (one, true)))
    }

    /// `name` is given a parameter, its position, and the axis if the name is for a size.
    fn prototype(&self, mut name: impl FnMut(&Parameter, usize, Option<usize>) -> String) -> String {
        let mut text = format!("tilery_status {}({} *model", self.name, self.model);
        for (index, (parameter, is_result)) in self.parameters().enumerate() {
            let parts = parameter.in_c(is_result).into_iter().map(|(ty, axis)| ty + &name(parameter, index, axis));
            _ = write!(text, ",\n    {}", parts.collect::<Vec<_>>().join(", "));
        }
        text + ")"
    }

    /// `macros` holds the stems of those that the header has so far.
    pub fn declaration(&self, macros: &mut HashSet<String>) -> String {
        let (mut text, mut defines) = (format!("/* {}", string(&self.export.name)), String::new());
        for (parameter, is_result) in self.parameters() {
            let verb = if is_result { "gives" } else { "takes" };
            let is_new = is_result && parameter.dynamic_axes().next().is_some();
            let duty = if is_new { ", which the caller must free" } else { "" };
            _ = write!(text, "\n   {verb} {}: {}{duty}", string(&parameter.name), parameter.ty);
            if parameter.ty.is_tensor() {
                let stem = format!("{}_{}", self.name, identifier(&parameter.name)).to_uppercase();
                defines += &parameter.macros(&unique(macros, stem));
            }
        }
        let mut taken: HashSet<String> = TAKEN.split(' ').map(String::from).collect();
        let prototype = self.prototype(|parameter, _, axis| {
            let dim = |axis| match parameter.dim_names.get(axis).filter(|name: &&String| !name.is_empty()) {
                Some(name) => format!("{}_{name}", parameter.name),
                None => format!("{}_dim{axis}", parameter.name),
            };
            // Capitals are for macros, and the ending is for types.
            let stem = identifier(&axis.map_or(parameter.name.clone(), dim)).to_lowercase();
            unique(&mut taken, if stem.ends_with("_t") { stem + "_" } else { stem })
        });
        format!("{text} */\n{prototype};\n{defines}")
    }

    /// `callee` is the host code's function, and `finish` is called after it.
    pub fn definition(&self, callee: &str, finish: &str) -> String {
        let name =
            |index: usize, axis: Option<usize>| axis.map_or(format!("p{index}"), |axis| format!("p{index}_{axis}"));
        let mut body = Body { needed: vec!["model".into()], ..Body::default() };
        for (index, (parameter, is_result)) in self.parameters().enumerate() {
            let sizes = parameter.ty.shape().iter().enumerate();
            let sizes =
                sizes.map(|(axis, &size)| if size == DYNAMIC { name(index, Some(axis)) } else { size.to_string() });
            body.add(parameter, is_result, &name(index, None), sizes.collect());
        }
        let Body { locals, needed, arrays, inputs, mut arguments, scalar_results, on_success, on_failure } = body;
        arguments.extend(scalar_results);
        let arguments: String = arguments.iter().map(|argument| format!(", {argument}")).collect();
        let mut text = self.prototype(|_, index, axis| name(index, axis)) + " {\n" + &locals;
        if arrays.is_empty() {
            text += "  tilery_status status;\n";
        } else {
            _ = writeln!(text, "  tilery_block arrays[] = {{\n    {}}};", arrays.join(",\n    "));
            _ = writeln!(text, "  tilery_status status = tilery_check_arrays(arrays, {inputs}, {});", arrays.len());
            text += "  if (status.code != TILERY_OK) return status;\n";
        }
        _ = write!(
            text,
            "  if (!{}) return tilery_failure(TILERY_INVALID_ARGUMENT, \"a pointer is null\");
  status = {callee}(&model->host{arguments});
  {finish}(model);
  if (status.code != TILERY_OK) {{\n{on_failure}    return status;\n  }}\n{on_success}  return status;\n}}\n",
            needed.join(" || !")
        );
        text
    }
}

/// The pieces of a function's body.
#[derive(Default)]
struct Body {
    locals: String,
    /// The pointers that may not be null.
    needed: Vec<String>,
    arrays: Vec<String>,
    /// How many of the arrays are inputs.
    inputs: usize,
    arguments: Vec<String>,
    scalar_results: Vec<String>,
    on_success: String,
    on_failure: String,
}

impl Body {
    fn add(&mut self, parameter: &Parameter, is_result: bool, name: &str, mut sizes: Vec<String>) {
        let ty = &parameter.ty;
        if !ty.is_tensor() {
            let (outside, inside) = scalar_types(ty);
            if !is_result {
                return self.arguments.push(format!("({inside}){name}"));
            }
            _ = writeln!(self.locals, "  {inside} {name}_value = 0;");
            let mask = if outside == "bool" { " & 1" } else { "" };
            _ = writeln!(self.on_success, "  *{name} = ({outside})({name}_value{mask});");
            self.needed.push(name.into());
            return self.scalar_results.push(format!("&{name}_value"));
        }
        let (array, mut data) = (format!("arrays[{}]", self.arrays.len()), name);
        if is_result && !ty.has_static_shape() {
            _ = writeln!(self.on_success, "  *{name} = ({} *){array}.data;", element_type(ty).0);
            _ = writeln!(self.on_failure, "    free({array}.data);");
            self.needed.push(name.into());
            for axis in parameter.dynamic_axes() {
                _ = writeln!(self.on_success, "  *{} = {name}_shape[{axis}];", sizes[axis]);
                self.needed.push(std::mem::replace(&mut sizes[axis], "0".into()));
            }
            data = "NULL";
        }
        // C has no empty arrays.
        _ = writeln!(
            self.locals,
            "  int64_t {name}_shape[] = {{{}}};",
            if sizes.is_empty() { "1".into() } else { sizes.join(", ") }
        );
        self.arrays.push(format!("tilery_array({data}, {}, {}, {name}_shape)", element_bits(ty), ty.rank()));
        self.arguments.push(format!("TILERY_HANDLE(&{array})"));
        self.inputs += usize::from(!is_result);
    }
}
