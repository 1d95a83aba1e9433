//! The one op of the `llvm` dialect that kernels use, and the ops that hold a kernel as LLVM IR or SPIR-V.

use tilery_ir::definition::{ANY, AttrKind, Verdict, attr, many, one};
use tilery_ir::{Builder, Dialect, Ir, Op, OpDef, Type, Value, ensure};

crate::define_ops! { OPS:
    CALL_INTRINSIC = OpDef::new("llvm.call_intrinsic", "Calls an LLVM intrinsic that has one result and no effect")
        .pure()
        .attrs(&[attr("intrin", AttrKind::Str)])
        .operands(&[many("args", ANY)])
        .results(&[one("result", ANY)])
        .format("$intrin `(` $args `)` attr-dict `:` functional-type($args, $result)")
        .verify(verify_name);
    /// It defines `@kernel`, and calls a microkernel `NAME` as `@kernel.calls.NAME`.
    LLVM_IR = OpDef::new("tilery.llvm_ir", "A kernel as LLVM IR, and the bytes of local memory that it needs")
        .attrs(&[attr("sym_name", AttrKind::SymbolName), attr("local_memory", AttrKind::I64), attr("text", LINES)])
        .format("$sym_name `local_memory` `(` $local_memory `)` attr-dict-with-keyword $text")
        .verify(|ir, op| {
            ensure!(ir.str_attr(op, "text").is_some_and(|text| !text.is_empty()), "needs its text");
            let most = i64::from(u16::MAX) * tilery_abi::kernel::LOCAL_MEMORY_PAGE as i64;
            let bytes = ir.int_attr(op, "local_memory").unwrap_or_default();
            ensure!((0..=most).contains(&bytes), "needs between 0 and {most} bytes of local memory");
            Ok(())
        });
    /// Each line has words in hexadecimal, and may end in a comment after `;`.
    SPIRV = OpDef::new("tilery.spirv", "A kernel as a listing of a SPIR-V module")
        .attrs(&[attr("sym_name", AttrKind::SymbolName), attr("text", LINES)])
        .format("$sym_name attr-dict-with-keyword $text")
        .verify(|ir, op| {
            ensure!(ir.str_attr(op, "text").is_some_and(|text| !text.is_empty()), "needs its text");
            Ok(())
        });
}

/// One string, written as a list with each of its lines on a line.
const LINES: AttrKind = AttrKind::Custom(
    |parser| Ok(parser.delimited("[", "]", |parser| parser.string())?.join("\n").into()),
    |printer, text| {
        printer.delimited("[", "", text.as_str().unwrap_or_default().split('\n'), |printer, line| {
            printer.newline();
            printer.raw("  ");
            printer.string(line);
        });
        printer.newline();
        printer.raw("]");
    },
);

fn verify_name(ir: &Ir, op: Op) -> Verdict {
    let name = ir.str_attr(op, "intrin").unwrap_or_default();
    let plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte));
    ensure!(plain && name.starts_with("llvm."), "needs the name of an intrinsic, such as \"llvm.fabs.f32\"");
    Ok(())
}

/// `name` is spelled as in LLVM IR, with the type suffixes of an overloaded intrinsic.
pub fn call_intrinsic(builder: &mut Builder, name: &str, args: &[Value], result: Type) -> Value {
    builder.op(&CALL_INTRINSIC).attr("intrin", name).operands(args).value(result)
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}
