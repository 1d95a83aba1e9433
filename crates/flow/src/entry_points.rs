//! Gives public functions the interface that the runtime calls: buffer views in and out, and reflection.
//! Imported functions are called through the same interface.

use crate::host;
use tilery_abi::hal::element;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::symbolic::{self, Shapes};
use tilery_dialects::{complex, func, function, hal, imports};
use tilery_ir::{
    Attr, Attrs, Builder, DYNAMIC, HashMap, InsertPoint, Ir, Op, Result, Signedness, SymbolTable, Traits, Type, Value,
};
use tilery_passes::Pass;

pub static WRAP_ENTRY_POINTS: Pass = Pass::new(
    "iree-abi-wrap-entry-points",
    "Makes public functions take and return buffer views, and describes them for the runtime",
    |ir, module, _| wrap_entry_points(ir, module),
);

pub(crate) const WRAPPED: &str = "iree.abi.stub";
const DECLARATION: &str = "iree.abi.declaration";

fn wrap_entry_points(ir: &mut Ir, module: Op) -> Result<()> {
    let mut calls: HashMap<String, Vec<Op>> = HashMap::default();
    for call in host::ops(ir, module).into_iter().filter(|&op| ir.has(op, Traits::CALL)) {
        calls.entry(function::callee(ir, call).to_string()).or_default().push(call);
    }
    let mut symbols = SymbolTable::new(ir, module);
    for member in ir.ops(ir.body(module)) {
        if let Some(calls) =
            ir.symbol_name(member).filter(|_| imports::is_import(ir, member)).and_then(|name| calls.get(name))
        {
            wrap_import(ir, member, calls)?;
        }
    }
    for mut function in host::functions(ir, module) {
        let is_entry = !ir.is_private(function) && ir.attr(function, WRAPPED).is_none();
        let Some(name) = ir.symbol_name(function).filter(|_| is_entry).map(str::to_string) else { continue };
        let signature = function::signature(ir, function).clone();
        let inputs = describe(ir, function, "input", &signature.inputs, function::arg_attrs)?;
        let outputs = describe(ir, function, "output", &signature.results, function::result_attrs)?;
        let mut reflection =
            ir.remove_attr(function, "iree.reflection").and_then(|old| old.as_dict().cloned()).unwrap_or_default();
        ir.remove_attr(function, "arg_attrs");
        ir.remove_attr(function, "res_attrs");
        if let Some(calls) = calls.get(&name) {
            function = split_off_wrapper(ir, &mut symbols, function, &name, calls);
        }
        import_arguments(ir, function, &inputs);
        function::returns(ir, function).into_iter().for_each(|end| export_operands(ir, end, &outputs));
        let inputs_outside = signature.inputs.iter().map(outside).collect();
        function::set_signature(ir, function, inputs_outside, handed_over(&signature.results, &outputs));
        reflect(&mut reflection, &name, &inputs, &outputs);
        ir.set_attr(function, "iree.reflection", reflection);
        ir.set_attr(function, WRAPPED, Attr::Unit);
    }
    Ok(())
}

/// Hands over, and describes, the tensors of these types that a wrapped function returns in place of its results.
pub(crate) fn change_results(ir: &mut Ir, function: Op, types: &[Type]) {
    let parameter = |(index, ty)| Parameter { name: format!("output{index}"), ty: hal::viewable(ty), dim_names: None };
    let outputs: Vec<Parameter> = types.iter().enumerate().map(parameter).collect();
    function::returns(ir, function).into_iter().for_each(|end| export_operands(ir, end, &outputs));
    function::set_signature(
        ir,
        function,
        function::signature(ir, function).inputs.clone(),
        handed_over(types, &outputs),
    );

    let (old, mut new) =
        (ir.attr(function, "iree.reflection").and_then(Attr::as_dict).cloned().unwrap_or_default(), Attrs::default());
    for (key, value) in old.iter().filter(|(key, _)| !key.starts_with("tilery.output.")) {
        new.set(key.to_string(), value.clone());
    }
    reflect(&mut new, "", &[], &outputs);
    let [before, after] = [&old, &new].map(|reflection| reflection.str(DECLARATION)?.split_once(") -> ("));
    match before.zip(after).map(|((inputs, _), (_, outputs))| format!("{inputs}) -> ({outputs}")) {
        Some(declaration) => new.set(DECLARATION, declaration),
        None => _ = new.remove(DECLARATION),
    }
    ir.set_attr(function, "iree.reflection", new);
}

fn outside(ty: &Type) -> Type {
    if ty.is_tensor() { hal::buffer_view() } else { ty.clone() }
}

/// The types that [`export_operands`] leaves.
fn handed_over(types: &[Type], parameters: &[Parameter]) -> Vec<Type> {
    types.iter().zip(parameters).map(|(ty, parameter)| parameter.widened().unwrap_or_else(|| outside(ty))).collect()
}

fn wrap_import(ir: &mut Ir, import: Op, calls: &[Op]) -> Result<()> {
    let signature = function::signature(ir, import).clone();
    let inputs = describe(ir, import, "input", &signature.inputs, function::arg_attrs)?;
    let mut outputs = describe(ir, import, "output", &signature.results, function::result_attrs)?;
    for output in &mut outputs {
        output.name = format!("{} of {}", output.name, ir.symbol_name(import).unwrap_or_default());
    }
    ir.remove_attr(import, "arg_attrs");
    ir.remove_attr(import, "res_attrs");
    for &call in calls {
        export_operands(ir, call, &inputs);
        let (next, results) = (ir.next(call).expect("a call is no terminator"), ir.results(call).to_vec());
        import_values(&mut Builder::before(ir, next), results, &outputs);
    }
    let results = signature.results.iter().map(outside).collect();
    function::set_signature(ir, import, handed_over(&signature.inputs, &inputs), results);
    Ok(())
}

/// An argument or result as the caller sees it.
struct Parameter {
    name: String,
    ty: Type,
    dim_names: Option<String>,
}

impl Parameter {
    /// The register type of a narrower unsigned scalar, which would otherwise be returned with its top bit as a sign.
    fn widened(&self) -> Option<Type> {
        match self.ty {
            Type::Int(..=31, Signedness::Unsigned) => Some(Type::I32),
            Type::Int(33..=63, Signedness::Unsigned) => Some(Type::I64),
            _ => None,
        }
    }
}

fn describe(
    ir: &Ir,
    function: Op,
    kind: &str,
    types: &[Type],
    attrs_of: fn(&Ir, Op, usize) -> Option<&Attrs>,
) -> Result<Vec<Parameter>> {
    let parameter = |(index, ty): (usize, &Type)| {
        let attr = |name| attrs_of(ir, function, index)?.get(name);
        let name =
            attr("iree.abi.name").and_then(Attr::as_str).map_or_else(|| format!("{kind}{index}"), str::to_string);
        if matches!(ty, Type::UnrankedTensor(_)) {
            return Err(ir
                .error(function, format!("the {kind} '{name}' has no rank"))
                .help("give it a ranked tensor type"));
        }
        let element = attr("iree.abi.encoding").and_then(Attr::as_type).unwrap_or(ty).element();
        // The parts of complex numbers lie along a last axis that the caller does not see.
        let whole = Type::tensor(&ty.shape()[..ty.rank().saturating_sub(1)], element.clone());
        let holds_parts = complex::interleaved(&whole).as_ref() == Some(ty);
        if !holds_parts && element.storage_bytes() != ty.element().storage_bytes() {
            return Err(ir.error(function, format!("the {kind} '{name}' is {ty}, so it cannot be passed as {element}")));
        }
        let dim_names = attr("tilery.dim_names").and_then(Attr::as_array).map(|names| {
            // The names are joined by commas, so none may hold one.
            names.iter().map(|name| name.as_str().unwrap_or_default().replace(',', ";")).collect::<Vec<_>>().join(",")
        });
        Ok(Parameter { name, ty: if holds_parts { whole } else { ty.with_element(element.clone()) }, dim_names })
    };
    types.iter().enumerate().map(parameter).collect()
}

/// Makes `function` private under another name, for its callers, and returns a public one that calls it.
fn split_off_wrapper(ir: &mut Ir, symbols: &mut SymbolTable, function: Op, name: &str, calls: &[Op]) -> Op {
    let inner = symbols.insert(ir, function, &format!("_{name}"));
    ir.set_attr(function, "sym_visibility", "private");
    calls.iter().for_each(|&call| ir.set_attr(call, "callee", Attr::symbol(&inner)));
    let signature = function::signature(ir, function).clone();
    func::build_with(&mut Builder::before(ir, function), name, &signature.inputs, |b, args| {
        func::call(b, &inner, args, &signature.results)
    })
}

fn import_arguments(ir: &mut Ir, function: Op, inputs: &[Parameter]) {
    let (args, first) = (ir.args(ir.body(function)).to_vec(), InsertPoint::start(ir, ir.body(function)));
    let location = ir.location(function).clone();
    import_values(&mut Builder::new(ir, first, location), args, inputs);
}

/// Makes each tensor a view, and gives its users the tensor in that.
fn import_values(b: &mut Builder, values: Vec<Value>, inputs: &[Parameter]) {
    for (view, input) in values.into_iter().zip(inputs).filter(|(_, input)| input.ty.is_tensor()) {
        let (ty, uses) = (b.ty(view).clone(), b.uses(view).to_vec());
        b.set_type(view, hal::buffer_view());
        let dims: Vec<Value> = (0..ty.rank())
            .filter(|&axis| ty.shape()[axis] == DYNAMIC)
            .map(|axis| {
                b.op(&hal::BUFFER_VIEW_DIM).operand(view).attr("index", Attr::index(axis as i64)).value(Type::Index)
            })
            .collect();
        let import = b.op(&hal::TENSOR_IMPORT).operand(view).operands(&dims);
        let tensor = import.attr("name", input.name.as_str()).attr("target_encoding", input.ty.clone()).value(ty);
        uses.into_iter().for_each(|used| b.set_operand(used.op, used.operand as usize, tensor));
    }
}

/// Those of a return, or of the call of an import.
fn export_operands(ir: &mut Ir, end: Op, outputs: &[Parameter]) {
    let (mut b, mut shapes) = (Builder::before(ir, end), Shapes::default());
    for (index, output) in outputs.iter().enumerate().filter(|(_, output)| output.ty.is_tensor()) {
        let tensor = b.operand(end, index);
        let sizes = shapes.dims(&b, tensor);
        let dims = symbolic::dynamic_dims(&mut b, &output.ty, &sizes);
        let export = b.op(&hal::TENSOR_EXPORT).operand(tensor).operands(&dims).attr("name", output.name.as_str());
        let view = export.attr("source_encoding", output.ty.clone()).value(hal::buffer_view());
        b.set_operand(end, index, view);
    }
    for (index, wide) in outputs.iter().enumerate().filter_map(|(index, output)| Some((index, output.widened()?))) {
        let narrow = b.operand(end, index);
        let extended = b.cast(&arith::EXTUI, narrow, &wide);
        b.set_operand(end, index, extended);
    }
}

fn reflect(reflection: &mut Attrs, name: &str, inputs: &[Parameter], outputs: &[Parameter]) {
    let list =
        |all: &[Parameter]| all.iter().map(|one| format!("%{}: {}", one.name, one.ty)).collect::<Vec<_>>().join(", ");
    reflection.set(DECLARATION, format!("sync func @{name}({}) -> ({})", list(inputs), list(outputs)));
    for (kind, parameters) in [("input", inputs), ("output", outputs)] {
        for (index, Parameter { name, ty, dim_names }) in parameters.iter().enumerate() {
            reflection.set(format!("tilery.{kind}.{index}.name"), name.as_str());
            if ty.is_tensor() {
                let size = |&size: &i64| if size == DYNAMIC { "?x".to_string() } else { format!("{size}x") };
                let shape: String = ty.shape().iter().map(size).collect();
                reflection.set(format!("tilery.{kind}.{index}.type"), format!("{shape}{}", ty.element()));
                if ty.element().bits().is_some_and(element::is_packed) {
                    reflection.set(element::PACKED_KEY, "true");
                }
            }
            if let Some(names) = dim_names {
                reflection.set(format!("tilery.{kind}.{index}.dims"), names.as_str());
            }
        }
    }
}
