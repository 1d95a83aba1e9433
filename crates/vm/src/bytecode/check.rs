//! What bytecode demands of a module beyond the dialect's verifier, which lets half-lowered programs pass.

use tilery_dialects::function::{has_body, signature};
use tilery_dialects::vm;
use tilery_ir::definition::Verdict;
use tilery_ir::{Error, Ir, Op, Result, SymbolTable, Traits, ensure};
use tilery_passes::Pass;

pub static CHECK_LOWERED: Pass =
    Pass::new("tilery-vm-check-lowered", "Refuses functions that bytecode cannot express", |ir, root, _| {
        crate::modules(ir, root).into_iter().try_for_each(|op| module(ir, op))
    });

pub(super) fn module(ir: &Ir, module: Op) -> Result<()> {
    let symbols = SymbolTable::new(ir, module);
    let fault = |op: Op| Some(ir.error(op, format!("'{}' {}", ir.name(op), check(ir, op, &symbols).err()?)));
    Error::all(ir.descendants(module).into_iter().find_map(fault))
}

fn check(ir: &Ir, op: Op, symbols: &SymbolTable) -> Verdict {
    ensure!(ir.def(op).dialect() == "vm" && ir.def(op).registered, "cannot be part of a vm.func");
    if ir.has(op, Traits::FUNCTION) || ir.is(op, &vm::IMPORT) {
        check_function(ir, op)?;
    } else if ir.is(op, &vm::RETURN) {
        let given = ir.types(ir.operands(op));
        let wanted = &signature(ir, ir.parent(op).expect("a return is in a function")).results;
        ensure!(vm::fit(&given, wanted), "returns {given:?} from a function whose results are {wanted:?}");
    } else if ir.is(op, &vm::CALL_VARIADIC) || ir.is(op, &vm::CALL_VARIADIC_YIELDABLE) {
        let import = ir.attr(op, "callee").and_then(|callee| symbols.resolve(ir, callee));
        vm::encoded_segments(ir, op, import.expect("a verified reference resolves"))?;
    }
    Ok(())
}

fn check_function(ir: &Ir, function: Op) -> Verdict {
    let (declared, imported) = (signature(ir, function), ir.is(function, &vm::IMPORT));
    ensure!(imported || has_body(ir, function), "needs a body; declare another module's function with vm.import");
    let inputs = declared.inputs.iter().filter(|_| imported).flat_map(vm::tuple_parts);
    let args = ir.child_blocks(function).flat_map(|block| ir.args(block)).map(|&arg| ir.ty(arg));
    let unfit = inputs.chain(args).chain(&declared.results).find(|ty| !vm::is_value(ty));
    unfit.map_or(Ok(()), |ty| Err(format!("uses {ty}, which no VM register can hold")))
}
