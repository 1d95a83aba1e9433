//! The one op of the `llvm` dialect that kernels use.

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
}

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
