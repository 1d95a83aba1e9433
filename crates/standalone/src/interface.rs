//! What a C program sees of each export.

use tilery_abi::state;
use tilery_dialects::{function, hal, stream};
use tilery_ir::{Attr, Ir, Op, Result, Traits, Type, Value};

/// An argument or a result.
pub(crate) struct Parameter {
    pub name: String,
    /// A tensor or a scalar.
    pub ty: Type,
    /// By axis; missing or empty where a dimension has no name.
    pub dim_names: Vec<String>,
}

pub(crate) struct Export {
    pub function: Op,
    pub name: String,
    pub inputs: Vec<Parameter>,
    pub outputs: Vec<Parameter>,
}

/// The public functions. Those that only serve the runtime's snapshots are erased.
pub(crate) fn take_exports(ir: &mut Ir, module: Op) -> Result<Vec<Export>> {
    let mut exports = Vec::new();
    for op in ir.ops(ir.body(module)) {
        let is_public = ir.has(op, Traits::FUNCTION) && !ir.is_private(op) && function::has_body(ir, op);
        match ir.symbol_name(op).filter(|_| is_public) {
            Some(state::SAVE | state::RESTORE | state::SIZES) => ir.erase(op),
            Some(name) => exports.push(describe(ir, op, name)?),
            None => {}
        }
    }
    Ok(exports)
}

fn describe(ir: &Ir, function: Op, name: &str) -> Result<Export> {
    let reflection = ir.attr(function, "iree.reflection").and_then(Attr::as_dict);
    let parameter = |kind: &str, index: usize, ty: &Type, crossing: Option<Op>| {
        let field = |field: &str| reflection?.str(&format!("tilery.{kind}.{index}.{field}"));
        let own_name = field("name").map_or_else(|| format!("{kind}{index}"), String::from);
        let ty = match crossing {
            Some(op) => stream::encoding(ir, op).clone(),
            None if ty.is_scalar() => ty.clone(),
            None => {
                let error = ir.error(function, format!("C cannot pass the {kind} '{own_name}' of @{name}, a {ty}"));
                return Err(error.help("let public functions take and return only tensors and scalars"));
            }
        };
        let dim_names = field("dims").unwrap_or_default().split(',').map(String::from).collect();
        Ok(Parameter { name: own_name, ty, dim_names })
    };
    let import = |view: Value| ir.users(view).into_iter().find(|&user| ir.is(user, &stream::TENSOR_IMPORT));
    let args = ir.args(ir.body(function)).iter().enumerate();
    let inputs = args.map(|(index, &arg)| parameter("input", index, ir.ty(arg), import(arg))).collect::<Result<_>>()?;

    let (returns, types) = (function::returns(ir, function), &function::signature(ir, function).results);
    let output = |(index, ty): (usize, &Type)| {
        let exports: Option<Vec<Op>> =
            returns.iter().map(|&end| ir.produced_by(ir.operand(end, index), &stream::TENSOR_EXPORT)).collect();
        let is_alike = |all: &Vec<Op>| all.iter().all(|&op| stream::encoding(ir, op) == stream::encoding(ir, all[0]));
        let first = exports.filter(is_alike).and_then(|all| all.first().copied());
        parameter("output", index, ty, first.filter(|_| *ty == hal::buffer_view()))
    };
    let outputs = types.iter().enumerate().map(output).collect::<Result<_>>()?;
    Ok(Export { function, name: name.into(), inputs, outputs })
}

/// The bits that an element takes in a caller's array.
pub(crate) fn element_bits(tensor: &Type) -> i64 {
    match tensor.element().bits() {
        Some(bits) if tilery_abi::hal::element::is_packed(bits) => bits.into(),
        _ => 8 * tensor.element().storage_bytes().unwrap_or(1) as i64,
    }
}

/// `None` if a size is dynamic.
pub(crate) fn static_bytes(tensor: &Type) -> Option<i64> {
    Some(tensor.element_count()?.checked_mul(element_bits(tensor))?.checked_add(7)? / 8)
}
