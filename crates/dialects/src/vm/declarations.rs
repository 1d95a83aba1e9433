//! A module and its members.

use super::syntax::{EXPORTED, IMPORT_SIGNATURE, PROPERTIES};
use super::types::{buffer, is_ref, suffix};
use crate::function::{self, FUNCTION_TYPE, VISIBILITY};
use crate::{composite, util};
use tilery_ir::definition::{AttrKind, AttrSpec, Directive, TypeRule, Verdict, attr, one, optional_attr};
use tilery_ir::{Attr, Ir, Op, OpDef, ParametricDef, Traits, Type, ensure};

/// The export that the runtime calls once, when it makes a context.
pub const INIT_FUNCTION: &str = "__init";

pub static ORDINAL_COUNTS: ParametricDef = ParametricDef::new("vm.ordinal_counts", "The sizes of a module's tables")
    .params(&[
        attr("import_funcs", AttrKind::I32),
        attr("export_funcs", AttrKind::I32),
        attr("internal_funcs", AttrKind::I32),
        attr("global_bytes", AttrKind::I32),
        attr("global_refs", AttrKind::I32),
        attr("rodatas", AttrKind::I32),
        attr("rwdatas", AttrKind::I32),
    ])
    .format(
        "`<` struct($import_funcs, $export_funcs, $internal_funcs, $global_bytes, $global_refs, $rodatas, $rwdatas) `>`",
    );

const NAME: AttrSpec = attr("sym_name", AttrKind::SymbolName);
const ORDINAL: AttrSpec = optional_attr("ordinal", AttrKind::I32);
const ALIGNMENT: AttrSpec = optional_attr("alignment", AttrKind::I64);
const MIME_TYPE: AttrSpec = optional_attr("mime_type", AttrKind::Str);
const BYTES: AttrSpec = attr("value", composite::BYTES);
const IN_MODULE: &[&str] = &["vm.module"];

const TYPE_OR_VALUE: Directive =
    Directive { name: "TypeOrValue", parse: util::parse_type_or_value, print: util::print_type_or_value };
const PIECES: AttrKind = AttrKind::Such("an array of strings, dense elements or composites", |pieces| {
    pieces.as_array().is_some_and(|pieces| pieces.iter().all(|piece| composite::byte_size(piece).is_some()))
});
const OFFSET_TYPE: AttrKind =
    AttrKind::Such("an integer type", |ty| matches!(ty.as_type(), Some(Type::Int(8 | 16 | 32 | 64, _))));

const fn global(name: &'static str) -> OpDef {
    const ATTRS: &[AttrSpec] = &[
        VISIBILITY,
        NAME,
        ORDINAL,
        attr("type", AttrKind::Type),
        optional_attr("is_mutable", AttrKind::Unit),
        optional_attr("initial_value", AttrKind::Any),
        optional_attr("inlining_policy", AttrKind::Any),
    ];
    OpDef::new(name, "A value that lasts from one call to the next")
        .parents(IN_MODULE)
        .attrs(ATTRS)
        .format(
            "($sym_visibility^)? (`mutable` $is_mutable^)? $sym_name custom<Properties>($inlining_policy, $ordinal) attr-dict \
             custom<TypeOrValue>($type, $initial_value)",
        )
        .directives(&[PROPERTIES, TYPE_OR_VALUE])
        .verify(verify_global)
}

crate::define_ops! { OPS:
    MODULE = OpDef::new("vm.module", "What becomes one module of bytecode")
        .with(Traits::ISOLATED.and(Traits::SYMBOL_TABLE).and(Traits::NO_TERMINATOR).and(Traits::SINGLE_BLOCK))
        .attrs(&[
            VISIBILITY,
            NAME,
            optional_attr("ordinal_counts", AttrKind::Stripped(&ORDINAL_COUNTS)),
            optional_attr("version", AttrKind::I32),
        ])
        .regions(&["body"])
        .format("($sym_visibility^)? $sym_name custom<Properties>($ordinal_counts, $version) attr-dict-with-keyword $body")
        .directives(&[PROPERTIES])
        .implicit_terminator(&MODULE_TERMINATOR)
        .verify(verify_module);
    MODULE_TERMINATOR = OpDef::new("vm.module_terminator", "Ends a module in the generic form")
        .terminator()
        .parents(IN_MODULE)
        .format("attr-dict");
    FUNC = function::define("vm.func", "A function of bytecode").parents(IN_MODULE);
    INITIALIZER = OpDef::new("vm.initializer", "Runs once, when a context is made")
        .with(Traits::FUNCTION.and(Traits::ISOLATED))
        .parents(IN_MODULE)
        .attrs(&[FUNCTION_TYPE])
        .regions(&["body"])
        .format("custom<NoSignature>($function_type) attr-dict-with-keyword $body")
        .directives(&[Directive { name: "NoSignature", parse: util::imply_signature, print: |_, _, _| {} }])
        .verify(util::verify_initializer);
    IMPORT = OpDef::new("vm.import", "A function of another module")
        .parents(IN_MODULE)
        .attrs(&[
            VISIBILITY,
            NAME,
            FUNCTION_TYPE,
            ORDINAL,
            optional_attr("arg_attrs", AttrKind::Array),
            optional_attr("is_optional", AttrKind::Unit),
            optional_attr("minimum_version", AttrKind::I32),
        ])
        .format(
            "($sym_visibility^)? (`optional` $is_optional^)? $sym_name \
             custom<ImportSignature>($function_type, $arg_attrs) attr-dict-with-keyword",
        )
        .regions(&["body"])
        .directives(&[IMPORT_SIGNATURE])
        .verify(|ir, op| {
            ensure!(!function::has_body(ir, op), "cannot have a body");
            Ok(())
        });
    EXPORT = OpDef::new("vm.export", "Makes a function callable from outside")
        .parents(IN_MODULE)
        .attrs(&[attr("function_ref", AttrKind::Symbol), attr("export_name", AttrKind::Str), ORDINAL])
        .format("custom<Exported>($function_ref, $export_name) attr-dict-with-keyword")
        .directives(&[EXPORTED])
        .verify_symbol("function_ref", |ir, _, function| {
            ensure!(ir.is(function, &FUNC), "can only export a vm.func");
            Ok(())
        });
    GLOBAL_I32 = global("vm.global.i32");
    GLOBAL_I64 = global("vm.global.i64");
    GLOBAL_F32 = global("vm.global.f32");
    GLOBAL_F64 = global("vm.global.f64");
    GLOBAL_REF = global("vm.global.ref");
    RODATA = OpDef::new("vm.rodata", "Constant bytes")
        .parents(IN_MODULE)
        .attrs(&[VISIBILITY, NAME, ALIGNMENT, MIME_TYPE, ORDINAL, BYTES])
        .format("($sym_visibility^)? $sym_name custom<Properties>($alignment, $mime_type, $ordinal) attr-dict $value")
        .directives(&[PROPERTIES]);
    RODATA_INLINE = OpDef::new("vm.rodata.inline", "A reference to constant bytes that are given in place")
        .with(Traits::ERASABLE)
        .attrs(&[optional_attr("name", AttrKind::Str), ALIGNMENT, MIME_TYPE, BYTES])
        .results(&[one("result", TypeRule::Exactly(buffer))])
        .format("($name^)? custom<Properties>($alignment, $mime_type) attr-dict `:` type($result) `=` $value")
        .directives(&[PROPERTIES]);
    RODATA_TABLE_INLINE = OpDef::new("vm.rodata.table.inline", "Pieces of bytes, and a table of their offsets and lengths")
        .with(Traits::ERASABLE)
        .attrs(&[
            optional_attr("table_name", AttrKind::Str),
            optional_attr("data_name", AttrKind::Str),
            attr("table_type", OFFSET_TYPE),
            attr("data_array", PIECES),
            ALIGNMENT,
            optional_attr("data_alignment", AttrKind::I64),
            MIME_TYPE,
        ])
        .results(&[one("table_result", TypeRule::Exactly(buffer)), one("data_result", TypeRule::Exactly(buffer))])
        .format(
            "$table_type custom<Properties>($table_name, $data_name, $alignment, $data_alignment, $mime_type) \
             attr-dict `:` type($table_result) `,` type($data_result) `=` $data_array",
        )
        .directives(&[PROPERTIES]);
}

/// The op that declares a global of this type.
pub fn global_def(ty: &Type) -> &'static OpDef {
    match suffix(ty) {
        "i32" => &GLOBAL_I32,
        "i64" => &GLOBAL_I64,
        "f32" => &GLOBAL_F32,
        "f64" => &GLOBAL_F64,
        _ => &GLOBAL_REF,
    }
}

pub fn is_global(ir: &Ir, op: Op) -> bool {
    [&GLOBAL_I32, &GLOBAL_I64, &GLOBAL_F32, &GLOBAL_F64, &GLOBAL_REF].contains(&ir.def(op))
}

fn verify_global(ir: &Ir, op: Op) -> Verdict {
    let ty = util::global_type(ir, op);
    ensure!((is_ref(ty) || suffix(ty) != "ref") && ir.is(op, global_def(ty)), "cannot hold {ty}");
    let fits = |value: &Attr| value.ty().as_ref() == Some(ty);
    ensure!(ir.attr(op, "initial_value").is_none_or(fits), "has an initial value that is not {ty}");
    Ok(())
}

fn verify_module(ir: &Ir, op: Op) -> Verdict {
    ensure!(ir.child_blocks(op).count() == 1 && ir.args(ir.body(op)).is_empty(), "needs one block, without arguments");
    let stray = ir.iter_ops(ir.body(op)).find(|&member| ir.def(member).parents != IN_MODULE);
    stray.map_or(Ok(()), |stray| Err(format!("cannot directly hold '{}'", ir.name(stray))))
}
