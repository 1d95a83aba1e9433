//! Writes a function as MLIR text, and makes up arguments for it.

use crate::random::Random;
use std::fmt::{self, Display};
use tilery_ir::{Attr, Dense, Type};

/// A size, and the number of the SSA value that holds it if the types leave it open.
#[derive(Clone, Copy, PartialEq)]
pub struct Dim {
    pub size: i64,
    pub value: Option<usize>,
}

pub const fn fixed(size: i64) -> Dim {
    Dim { size, value: None }
}

impl Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.value {
            Some(value) => write!(f, "%v{value}"),
            None => write!(f, "{}", self.size),
        }
    }
}

#[derive(Clone)]
pub struct Tensor {
    pub value: usize,
    pub dims: Vec<Dim>,
    pub element: Type,
}

impl Display for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "%v{}", self.value)
    }
}

impl Tensor {
    pub fn rank(&self) -> usize {
        self.dims.len()
    }

    /// As if no size were zero.
    pub fn count(&self) -> i64 {
        self.dims.iter().map(|dim| dim.size.max(1)).product()
    }

    pub fn ty(&self) -> String {
        let size = |dim: &Dim| if dim.value.is_some() { "?x".into() } else { format!("{}x", dim.size) };
        format!("tensor<{}{}>", self.dims.iter().map(size).collect::<String>(), self.element)
    }

    pub fn open_sizes(&self) -> String {
        list(self.dims.iter().filter(|dim| dim.value.is_some()))
    }

    /// The type as flow ops spell it.
    pub fn sized_ty(&self) -> String {
        let sizes = self.open_sizes();
        if sizes.is_empty() { self.ty() } else { format!("{}{{{sizes}}}", self.ty()) }
    }

    /// As an operand that is indexed by these loops.
    pub fn at(&self, loops: impl IntoIterator<Item = usize>) -> Operand {
        (self.clone(), loops.into_iter().map(|dim| format!("d{dim}")).collect())
    }

    pub fn whole(&self) -> Operand {
        self.at(0..self.rank())
    }
}

/// A tensor and the results of its indexing map.
pub type Operand = (Tensor, Vec<String>);

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub fn picked<T: Clone>(items: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| items[place].clone()).collect()
}

/// A scalar as MLIR spells it, with its type.
pub fn literal(number: f64, element: &Type) -> String {
    match element {
        _ if element.is_float() => format!("{:#x} : {element}", bits_of(number, element)),
        _ => format!("{} : {element}", bits_of(number, element)),
    }
}

fn bits_of(number: f64, element: &Type) -> u64 {
    let bits = Attr::number(number, element).bits().expect("a number has bits");
    bits & u64::MAX >> (64 - element.bits().unwrap_or(64))
}

pub struct Program {
    pub random: Random,
    /// The chance, in percent, that a new size is known only at run time.
    pub open_percent: usize,
    /// The chance that an operand is behind an op that moves its elements.
    pub disguise_percent: usize,
    /// The chance that a new size is zero, beyond the usual few.
    pub empty_percent: usize,
    /// Whether casts go to odd widths and small floats.
    pub has_odd_types: bool,
    /// The error allowed, relative to a result's largest element.
    pub tolerance: f64,
    pub arguments: Vec<Dense>,
    pub results: Vec<Tensor>,
    parameters: Vec<String>,
    body: String,
    values: usize,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let mut random = Random(seed);
        let (open_percent, (arguments, results, parameters, body)) = (random.pick(&[0, 0, 30, 70]), Default::default());
        Self {
            random,
            open_percent,
            disguise_percent: 50,
            empty_percent: 0,
            has_odd_types: false,
            tolerance: 0.0,
            arguments,
            results,
            parameters,
            body,
            values: 0,
        }
    }

    pub fn text(&self) -> String {
        let (types, Self { parameters, body, results, .. }) = (list(self.results.iter().map(Tensor::ty)), self);
        format!(
            "func.func @main({}) -> ({types}) {{\n{body}  return {} : {types}\n}}\n",
            list(parameters),
            list(results)
        )
    }

    /// Names a tensor that is yet to be defined.
    pub fn name(&mut self, dims: &[Dim], element: &Type) -> Tensor {
        self.tolerance = self.tolerance.max(match element {
            _ if *element == Type::BF16 => 5e-2,
            _ if *element == Type::F16 => 1e-2,
            _ if *element == Type::F32 => 1e-4,
            _ if *element == Type::F64 => 1e-11,
            _ => 0.0,
        });
        self.values += 1;
        Tensor { value: self.values, dims: dims.to_vec(), element: element.clone() }
    }

    pub fn line(&mut self, text: impl Display) {
        self.body += &format!("  {text}\n");
    }

    pub fn define(&mut self, dims: &[Dim], element: &Type, op: impl FnOnce(&Tensor) -> String) -> Tensor {
        let tensor = self.name(dims, element);
        self.line(format!("{tensor} = {}", op(&tensor)));
        tensor
    }

    pub fn scalar(&mut self, number: f64, element: &Type) -> Tensor {
        self.define(&[], element, |_| format!("arith.constant {}", literal(number, element)))
    }

    fn open_index(&mut self, size: i64, op: String) -> Dim {
        Dim { size, value: Some(self.define(&[], &Type::Index, |_| op).value) }
    }

    pub fn index(&mut self, dim: Dim) -> Dim {
        if dim.value.is_some() { dim } else { self.open_index(dim.size, format!("arith.constant {dim} : index")) }
    }

    /// `op` is `addi`, `subi`, `muli` or `divui`.
    pub fn compute(&mut self, op: &str, a: Dim, b: Dim) -> Dim {
        let size = match op {
            "addi" => a.size + b.size,
            "subi" => a.size - b.size,
            "muli" => a.size * b.size,
            _ => a.size / b.size,
        };
        if a.value.is_none() && b.value.is_none() {
            return fixed(size);
        }
        let (a, b) = (self.index(a), self.index(b));
        self.open_index(size, format!("arith.{op} {a}, {b} : index"))
    }

    pub fn open(&mut self, size: i64) -> Dim {
        let (carrier, axis) = (self.parameter(&[Dim { size, value: Some(0) }], &Type::I8, 1.0), self.index(fixed(0)));
        self.open_index(size, format!("tensor.dim {carrier}, {axis} : {}", carrier.ty()))
    }

    pub fn maybe_open(&mut self, size: i64) -> Dim {
        if self.random.percent(self.open_percent) { self.open(size) } else { fixed(size) }
    }

    /// A size of at most `most`, often an awkward one.
    pub fn dim(&mut self, most: i64) -> Dim {
        let size = match self.random.below(100) {
            chance if chance < 2 || chance >= 100 - self.empty_percent => 0,
            ..18 => 1,
            18..40 => self.random.pick(&[2, 4, 8, 16, 32, 48, 64, 128]).min(most),
            _ => self.random.between(1, most),
        };
        self.maybe_open(size)
    }

    /// Floats are at most `scale` in size, and are often exact in 16 bits. Integers take any value.
    fn data(&mut self, dims: &[Dim], element: &Type, scale: f64) -> Dense {
        let shape: Vec<i64> = dims.iter().map(|dim| dim.size).collect();
        // Long sums of 16-bit floats are right only if they are exact.
        let steps = if element.bits() == Some(16) { 1 } else { self.random.pick(&[64, 1024, 1 << 20]) };
        let mut next = || match element.is_float() {
            true => bits_of(self.random.between(-steps, steps) as f64 / steps as f64 * scale, element),
            false => self.random.bits() >> (64 - element.bits().unwrap_or(64)),
        };
        let bits: Vec<u64> = (0..shape.iter().product()).map(|_: i64| next()).collect();
        Dense::from_bits(Type::tensor(shape, element.clone()), bits)
    }

    fn parameter(&mut self, dims: &[Dim], element: &Type, scale: f64) -> Tensor {
        let (tensor, data) = (self.name(dims, element), self.data(dims, element, scale));
        self.parameters.push(format!("{tensor}: {}", tensor.ty()));
        self.arguments.push(data);
        tensor
    }

    /// Its open sizes are mostly tied to their values, as an ONNX model's are.
    pub fn argument(&mut self, dims: &[Dim], element: &Type, scale: f64) -> Tensor {
        let tensor = self.parameter(dims, element, scale);
        if tensor.open_sizes().is_empty() || self.random.percent(25) {
            return tensor;
        }
        self.define(dims, element, |tied| format!("flow.tensor.tie_shape {tensor} : {}", tied.sized_ty()))
    }

    /// An argument instead, if a size is open.
    pub fn constant(&mut self, dims: &[Dim], element: &Type, scale: f64) -> Tensor {
        if dims.iter().any(|dim| dim.value.is_some()) {
            return self.argument(dims, element, scale);
        }
        let data = self.data(dims, element, scale);
        let bytes = (0..data.len()).flat_map(|place| data.element_data(place));
        let hex: String = bytes.map(|byte| format!("{byte:02X}")).collect();
        self.define(dims, element, |tensor| format!("arith.constant dense<\"0x{hex}\"> : {}", tensor.ty()))
    }

    pub fn empty(&mut self, dims: &[Dim], element: &Type) -> Tensor {
        self.define(dims, element, |tensor| format!("tensor.empty({}) : {}", tensor.open_sizes(), tensor.ty()))
    }

    pub fn filled(&mut self, dims: &[Dim], element: &Type, number: f64) -> Tensor {
        let (value, empty) = (self.scalar(number, element), self.empty(dims, element));
        let ty = empty.ty();
        self.define(dims, element, |_| format!("linalg.fill ins({value} : {element}) outs({empty} : {ty}) -> {ty}"))
    }

    /// The loops that index no output are reductions. `body` reads `%a0`, `%a1`, … and defines `%r0`, `%r1`, ….
    pub fn generic(&mut self, loops: usize, inputs: &[Operand], outputs: &[Operand], body: &str) -> Vec<Tensor> {
        let names: Vec<String> = (0..loops).map(|dim| format!("d{dim}")).collect();
        let operands = || inputs.iter().chain(outputs);
        let maps = list(operands().map(|(_, map)| format!("affine_map<({}) -> ({})>", list(&names), list(map))));
        let kind = |name| if outputs[0].1.contains(name) { "\"parallel\"" } else { "\"reduction\"" };
        let types = |operands: &[Operand]| list(operands.iter().map(|(tensor, _)| tensor.ty()));
        let port = |port: &str, operands: &[Operand]| match operands {
            [] => String::new(),
            _ => format!("{port}({} : {})", list(operands.iter().map(|(tensor, _)| tensor)), types(operands)),
        };
        let results: Vec<Tensor> = outputs.iter().map(|(tensor, _)| self.name(&tensor.dims, &tensor.element)).collect();
        self.line(format!(
            "{} = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{}]}} {} {} {{\n  ^bb0({}):\n    {}\n    \
             linalg.yield {} : {}\n  }} -> ({})",
            list(&results),
            list(names.iter().map(kind)),
            port("ins", inputs),
            port("outs", outputs),
            list(operands().enumerate().map(|(number, (tensor, _))| format!("%a{number}: {}", tensor.element))),
            body.replace("; ", "\n    "),
            list((0..results.len()).map(|n| if body.is_empty() { "%a0".into() } else { format!("%r{n}") })),
            list(results.iter().map(|result| &result.element)),
            types(outputs),
        ));
        results
    }

    /// An elementwise op whose loops are the result's axes. In `body`, `$T` is the result's element type and
    /// `$` ends an op's name as that type needs. An empty body copies the first input.
    pub fn map(&mut self, dims: &[Dim], element: &Type, inputs: &[Operand], body: &str) -> Tensor {
        let output = self.empty(dims, element).whole();
        self.generic(dims.len(), inputs, &[output], &typed(body, element)).remove(0)
    }
}

pub fn typed(body: &str, element: &Type) -> String {
    let (max, min, kind) = if element.is_float() { ("maximumf", "minimumf", "f") } else { ("maxsi", "minui", "i") };
    body.replace("$T", &element.to_string()).replace("max$", max).replace("min$", min).replace('$', kind)
}
