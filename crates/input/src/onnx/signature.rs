//! The model's inputs and outputs as the arguments and results of a function.

use super::ImportOptions;
use super::element::Element;
use super::emit::{Emitter, Item, Tensor};
use super::ops::sequence;
use super::proto::{Dim, Graph, ValueInfo};
use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::{Size, Symbol};
use tilery_dialects::{cf, flow, func, function, tensor};
use tilery_ir::{Attr, DYNAMIC, Error, HashMap, HashSet, Location, Op, Result, Type, check_rank};

const MOST_RESULTS: i64 = 1024;

pub struct Input<'a> {
    name: &'a str,
    element: Element,
    shape: Vec<i64>,
    /// Empty for a dimension that has no name.
    dim_names: Vec<&'a str>,
}

impl<'a> Input<'a> {
    pub fn ty(&self) -> Type {
        Type::tensor(&self.shape[..], self.element.ty())
    }

    fn new(info: &ValueInfo<'a>, given: Option<&[i64]>) -> Result<Self> {
        let name = info.name;
        let about = |what: &str| Error::new(format!("the input '{name}' {what}"));
        let code = info.data_type.ok_or_else(|| about("is not a tensor"))?;
        let element = Element::from_code(code).map_err(|error| about(&format!("cannot be read: {error}")))?;
        let dims = info.dims.clone().or_else(|| given.map(|sizes| vec![Dim::Unknown; sizes.len()]));
        let dims = dims.ok_or_else(|| about("has no shape").help(format!("give it one with --shape {name}=...")))?;
        check_rank(dims.len()).map_err(|why| about(&format!("cannot be read: {why}")))?;
        let shape = dims.iter().map(|dim| if let Dim::Fixed(size) = dim { *size } else { DYNAMIC }).collect();
        let mut input = Self { name, element, shape, dim_names: dims.iter().map(dim_name).collect() };
        if let Some(sizes) = given {
            if sizes.len() != dims.len() {
                return Err(about(&format!("has {} dimensions, but --shape gives {}", dims.len(), sizes.len())));
            }
            for (axis, &size) in sizes.iter().enumerate().filter(|(_, size)| **size >= 0) {
                input.fix(axis, size)?;
            }
        }
        Ok(input)
    }

    fn fix(&mut self, axis: usize, size: i64) -> Result<()> {
        match std::mem::replace(&mut self.shape[axis], size) {
            known if size >= 0 && (known == DYNAMIC || known == size) => Ok(()),
            DYNAMIC => Err(Error::new(format!("dimension {axis} of input '{}' cannot be {size}", self.name))),
            known => {
                Err(Error::new(format!("dimension {axis} of input '{}' is {known}, so it cannot be {size}", self.name)))
            }
        }
    }
}

fn dim_name<'a>(dim: &Dim<'a>) -> &'a str {
    if let Dim::Named(name) = dim { name } else { "" }
}

fn none_named<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let mut known: Vec<&str> = known.filter(|name| !name.is_empty()).collect();
    known.sort_unstable();
    known.dedup();
    let help = if known.is_empty() { "it has none".into() } else { format!("it has: {}", known.join(", ")) };
    Error::new(format!("the model has no {what} named '{name}'")).help(help)
}

/// What the caller passes. Old models list their weights as inputs too, and those are left out.
pub fn inputs<'a>(graph: &Graph<'a>, options: &ImportOptions) -> Result<Vec<Input<'a>>> {
    let weights: HashSet<&str> = graph.initializers.iter().map(|tensor| tensor.name).collect();
    let infos = || graph.inputs.iter().filter(|info| !weights.contains(info.name));
    if let Some((name, _)) = options.shapes.iter().find(|(name, _)| infos().all(|info| info.name != name)) {
        return Err(none_named("input", name, infos().map(|info| info.name)));
    }
    let given = |name: &str| options.shapes.iter().rfind(|shape| shape.0 == name).map(|shape| &shape.1[..]);
    let mut inputs: Vec<Input> = infos().map(|info| Input::new(info, given(info.name))).collect::<Result<_>>()?;

    let all_names = || inputs.iter().flat_map(|input| input.dim_names.iter().copied());
    if let Some((name, _)) = options.dims.iter().find(|(name, _)| name.is_empty() || all_names().all(|dim| dim != name))
    {
        return Err(none_named("dimension", name, all_names()));
    }
    // A named dimension that `--shape` fixes in one input is fixed in all.
    let sized = inputs.iter().flat_map(|input| input.dim_names.iter().copied().zip(input.shape.iter().copied()));
    let mut fixed: Vec<(&str, i64)> = sized.filter(|(name, size)| !name.is_empty() && *size != DYNAMIC).collect();
    fixed.extend(options.dims.iter().map(|(name, size)| (name.as_str(), *size)));
    for input in &mut inputs {
        for (axis, name) in input.dim_names.clone().into_iter().enumerate() {
            fixed.iter().filter(|dim| dim.0 == name).try_for_each(|dim| input.fix(axis, dim.1))?;
        }
    }
    Ok(inputs)
}

fn attributes(name: &str, element: Element, dim_names: &[&str]) -> Vec<(&'static str, Attr)> {
    let mut attributes = vec![("iree.abi.name", name.into())];
    attributes.extend(element.outside_type().map(|ty| ("iree.abi.encoding", ty.into())));
    if dim_names.iter().any(|name| !name.is_empty()) {
        attributes.push(("tilery.dim_names", Attr::array(dim_names.iter().copied())));
    }
    attributes
}

/// Dimensions with one name become one symbol, and the function checks that they agree.
pub fn bind_inputs<'a>(e: &mut Emitter, function: Op, inputs: &[Input<'a>]) -> Vec<(&'a str, Item)> {
    let mut named: HashMap<&str, (Size, &str)> = HashMap::default();
    let mut bound = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        let argument = e.b.args(e.b.body(function))[index];
        e.b.loc = Location::named(input.name);
        for (key, value) in attributes(input.name, input.element, &input.dim_names) {
            function::set_arg_attr(&mut e.b, function, index, key, value);
        }
        let mut dims: Vec<Size> = Vec::new();
        for (axis, (&size, &name)) in input.shape.iter().zip(&input.dim_names).enumerate() {
            let symbol = Symbol::Dim(argument, axis);
            dims.push(if size != DYNAMIC {
                size.into()
            } else if name.is_empty() {
                e.name_dimension(symbol, format!("{}.shape[{axis}]", input.name))
            } else if let Some((first, owner)) = named.get(name) {
                let (actual, expected) = (tensor::dim(&mut e.b, argument, axis), first.materialize(&mut e.b));
                let agree = e.b.cmpi(IntPredicate::Eq, actual, expected);
                let message =
                    format!("dimension {axis} of input '{}' must equal '{name}' of input '{owner}'", input.name);
                cf::assert(&mut e.b, agree, message);
                first.clone()
            } else {
                named.insert(name, (symbol.into(), input.name));
                e.name_dimension(symbol, name.into())
            });
        }
        let value = flow::tie_shape(&mut e.b, argument, &dims);
        bound.push((input.name, Tensor { value, element: input.element, dims }.into()));
    }
    bound
}

/// The new shapes of the kept inputs that have a dynamic dimension which the model requires to be a constant.
pub fn fixed_by_use(e: &Emitter, function: Op, inputs: &[Input]) -> Vec<(String, Vec<i64>)> {
    let fixed = |(input, &argument): (&Input, _)| {
        let size = |(axis, &size)| match size {
            DYNAMIC => e.required_constant(&Symbol::Dim(argument, axis).into()).unwrap_or(size),
            _ => size,
        };
        let shape: Vec<i64> = e.is_kept(argument).then(|| input.shape.iter().enumerate().map(size).collect())?;
        (shape != input.shape).then(|| (input.name.into(), shape))
    };
    inputs.iter().zip(e.b.args(e.b.body(function))).filter_map(fixed).collect()
}

/// A sequence becomes one result for each of its tensors.
fn results(e: &mut Emitter, name: &str, output: &Item) -> Result<Vec<(String, Tensor)>> {
    e.b.loc = Location::named(name);
    let output = sequence::content(e, output).map_err(|error| Error::at(&e.b.loc, error.to_string()))?;
    if let Item::Tensor(tensor) = output {
        return Ok(vec![(name.into(), tensor)]);
    }
    let Some(length) = sequence::length(&output)?.as_constant().filter(|&length| length <= MOST_RESULTS) else {
        let error = Error::new(format!("the output '{name}' is a sequence with no short, fixed length"));
        return Err(error.help("join its tensors with ConcatFromSequence"));
    };
    (0..length).map(|index| Ok((format!("{name}.{index}"), sequence::entry(e, &output, &index.into())?))).collect()
}

/// The results' types are the inferred ones, since exporters often declare stale shapes.
pub fn return_outputs(e: &mut Emitter, function: Op, infos: &[ValueInfo], items: &[Item]) -> Result<()> {
    let mut outputs = Vec::new();
    for (info, item) in infos.iter().zip(items) {
        outputs.extend(results(e, info.name, item)?.into_iter().map(|(name, output)| (info, name, output)));
    }
    let values: Vec<_> = outputs.iter().map(|(.., output)| output.value).collect();
    e.b.loc = Location::UNKNOWN;
    func::ret(&mut e.b, &values);
    let (inputs, results) = (function::signature(&e.b, function).inputs.clone(), e.b.types(&values));
    function::set_signature(&mut e.b, function, inputs, results);
    for (index, (info, name, output)) in outputs.iter().enumerate() {
        let declared = info.dims.iter().filter(|dims| dims.len() == output.rank()).flatten();
        for (key, value) in attributes(name, output.element, &declared.map(dim_name).collect::<Vec<_>>()) {
            function::set_result_attr(&mut e.b, function, index, key, value);
        }
    }
    Ok(())
}
