//! Turns `flow.func` into an import, and `flow.call` into a call of it whose results' sizes are checked.

use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::{cf, flow, func, function, imports, tensor};
use tilery_ir::{Builder, DYNAMIC, Op, Result, Type, Value};
use tilery_passes::Pass;

pub static IMPORT_FLOW_FUNCTIONS: Pass = Pass::new(
    "tilery-flow-import-functions",
    "Turns each flow.func into an imported function, and checks the sizes that a flow.call states",
    |ir, module, _| {
        for call in ir.find_all(module, &flow::CALL) {
            convert_call(&mut Builder::before(ir, call), module, call)?;
        }
        for declaration in ir.find_all(module, &flow::FUNC) {
            let mut attrs = ir.attrs(declaration).clone();
            // The callee is given a value of its own, so a tie changes nothing that the program can see.
            attrs.remove(function::TIED_OPERANDS);
            Builder::before(ir, declaration).op(&func::FUNC).attrs(attrs).attr("sym_visibility", "private").build();
            ir.erase(declaration);
        }
        Ok(())
    },
);

fn convert_call(b: &mut Builder, module: Op, call: Op) -> Result<()> {
    let name = function::callee(b, call).to_string();
    if !b.find_symbol(module, &name).is_some_and(|callee| imports::is_import(b, callee)) {
        let error = b.error(call, format!("@{name} does not say which module supplies it"));
        return Err(error.help(format!("name it after that module, as in @host.{name}")));
    }
    let (arguments, types) = (b.port(call, "arguments").to_vec(), b.types(b.results(call)));
    let mut stated = b.port(call, "result_dims").to_vec().into_iter();
    let mut results = func::call(b, &name, &arguments, &types);
    for (position, result) in results.iter_mut().enumerate().filter(|(position, _)| types[*position].is_tensor()) {
        let dims: Vec<Value> = stated.by_ref().take(types[position].dynamic_dim_count()).collect();
        *result = with_sizes(b, *result, &dims, &format!("result {position} of {name}"));
    }
    b.replace_op(call, &results);
    Ok(())
}

/// Kernels trust the stated sizes, so the callee's must be the same.
fn with_sizes(b: &mut Builder, result: Value, dims: &[Value], what: &str) -> Value {
    let ty = b.ty(result).clone();
    for (axis, &stated) in (0..ty.rank()).filter(|&axis| ty.shape()[axis] == DYNAMIC).zip(dims) {
        let position = b.index(axis as i64);
        let found = b.op(&tensor::DIM).operand(result).operand(position).value(Type::Index);
        let agrees = b.cmpi(IntPredicate::Eq, found, stated);
        cf::assert(b, agrees, format!("{what} has another size along axis {axis} than its flow.call states"));
    }
    b.op(&flow::TENSOR_TIE_SHAPE).operand(result).operands(dims).folded(ty)
}
