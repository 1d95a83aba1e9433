//! Calls of microkernels. One with a body is translated in place, and any other is left to the linker.

use super::emitter::{Scalar, Ty, Val, joined};
use super::{SYMBOL, Translator};
use tilery_dialects::iree_codegen::{self, UKERNEL_SYMBOL_ATTR};
use tilery_dialects::{func, function};
use tilery_ir::{Attr, Ir, Op, Result, Traits, Type};

/// Stands between a kernel's symbol and the name of a microkernel that it calls.
pub const CALLS: &str = ".calls.";

/// The objects that the calls within `op`, and within their callees, may need.
pub fn objects_called_from(ir: &Ir, op: Op) -> Vec<Attr> {
    let (mut functions, mut objects, mut next) = (vec![op], Vec::new(), 0);
    while let Some(&function) = functions.get(next) {
        for call in ir.find_all(function, &func::CALL) {
            let listed = iree_codegen::ukernel_objects(ir, call);
            objects.extend(listed.into_iter().filter(|object| !objects.contains(object)).collect::<Vec<_>>());
            functions.extend(callee_of(ir, call).filter(|callee| !functions.contains(callee)));
        }
        next += 1;
    }
    objects
}

fn callee_of(ir: &Ir, call: Op) -> Option<Op> {
    ir.find_symbol(ir.enclosing_symbol_table(call)?, function::callee(ir, call))
}

/// The type in which C passes a value that is held as `held`.
fn passed_as(ty: &Type, held: Ty) -> Ty {
    match *ty.element() {
        _ if ty.is_memref() => held,
        Type::F16 => held.with(Scalar::F16),
        Type::BF16 => held.with(Scalar::BF16),
        _ => held,
    }
}

impl Translator<'_> {
    pub(super) fn call(&mut self, op: Op) -> Result<Vec<Val>> {
        let ir = self.ir;
        let callee = callee_of(ir, op).ok_or_else(|| self.unsupported(op))?;
        let blocks: Vec<_> = ir.child_blocks(callee).collect();
        let Some(&body) = blocks.first() else { return self.external_call(op, callee) };
        if blocks.len() > 1 || !ir.has(ir.terminator(body), Traits::RETURN) {
            return Err(ir.error(callee, "a microkernel cannot branch between blocks").help("use scf.if and scf.for"));
        } else if self.callers.contains(&callee) {
            return Err(ir.error(op, "a microkernel cannot call itself").help("use a loop"));
        }
        self.callers.push(callee);
        let results = self.block(body, &self.all(ir.operands(op)));
        self.callers.pop();
        results
    }

    /// A GPU's microkernel is linked as LLVM IR, so each call declares its own types, which linking checks.
    fn linked_call(&mut self, op: Op, name: &str) -> Result<Vec<Val>> {
        let ir = self.ir;
        let pass = |&operand| {
            let held = &self.values[&operand];
            self.out.cast_to("bitcast", held, passed_as(ir.ty(operand), held.ty))
        };
        let args: Vec<Val> = ir.operands(op).iter().map(pass).collect();
        let (symbol, args) =
            (format!("{}{CALLS}{name}.{}", &SYMBOL[1..], self.out.unique_number()), Vec::from_iter(&args));
        match *ir.results(op) {
            [] => self.out.call_void(&symbol, &args, ""),
            [result] if !ir.ty(result).is_memref() => {
                let held = self.type_of(result);
                let value = self.out.call(passed_as(ir.ty(result), held), &symbol, &args, "");
                return Ok(vec![self.out.cast_to("bitcast", &value, held)]);
            }
            _ => return Err(ir.error(op, format!("the microkernel '{name}' can return at most one scalar or vector"))),
        }
        Ok(Vec::new())
    }

    fn external_call(&mut self, op: Op, callee: Op) -> Result<Vec<Val>> {
        let ir = self.ir;
        let name = ir.str_attr(callee, UKERNEL_SYMBOL_ATTR).unwrap_or(function::callee(ir, op));
        if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') {
            return Err(ir.error(op, format!("'{name}' cannot be a microkernel's name")).help("use a C identifier"));
        } else if self.thread.is_some() {
            return self.linked_call(op, name);
        } else if iree_codegen::ukernel_objects(ir, op).is_empty() {
            let help = "name its file on the op or the module: \
                        hal.executable.objects = [#hal.executable.object<{path = \"kernel.o\"}>]";
            return Err(ir.error(op, format!("nothing defines the microkernel '{name}'")).help(help));
        }
        let mut values = ir.operands(op).iter().chain(ir.results(op)).map(|&value| ir.ty(value));
        if ir.results(op).len() > 1 || values.any(Type::is_vector) {
            let error = ir.error(op, format!("the microkernel '{name}' cannot be called as C calls"));
            return Err(error.help("pass no vectors, and return at most one scalar"));
        }
        let mut args = Vec::new();
        for &operand in ir.operands(op) {
            let held = self.value(operand);
            let arg = self.out.cast_to("bitcast", &held, passed_as(ir.ty(operand), held.ty));
            let extension = match arg.ty.scalar {
                Scalar::Int(1) => " zeroext",
                Scalar::Int(..=32) => " signext",
                _ => "",
            };
            args.push(format!("{}{extension} {}", arg.ty, arg.text));
        }
        // With opaque pointers a call need not agree with the declaration, so one serves all.
        let (symbol, args) = (format!("{SYMBOL}{CALLS}{name}"), joined(args));
        self.out.declare_line(format!("declare hidden void {symbol}()\n"));
        let Some(&result) = ir.results(op).first() else {
            self.out.statement(format_args!("call void {symbol}({args})"));
            return Ok(Vec::new());
        };
        let (held, returned) = (self.type_of(result), passed_as(ir.ty(result), self.type_of(result)));
        let value = self.out.instruction(returned, format_args!("call {returned} {symbol}({args})"));
        Ok(vec![self.out.cast_to("bitcast", &value, held)])
    }
}
