//! Executables, and the interface through which their kernels see a dispatch.
//!
//! An export names the function of the same name in its variant's inner module. After serialization an
//! executable holds its exports and one binary directly.

use super::external::{A_LAYOUT, OBJECT_LIST, layout_slots};
use tilery_ir::definition::{ANY, AttrKind, AttrSpec, Directive, INDEX, Verdict, attr, many, one, optional_attr};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Blob, Builder, Dense, Ir, Op, OpDef, ParametricDef, Region, Result, Traits, Type, Value};
use tilery_ir::{builtin, ensure};

/// Each back end of IREE puts attributes of its own there.
const CONFIGURATION: AttrKind =
    AttrKind::Custom(|parser| parser.opaque_attr_dict().map(Attr::from), |printer, it| printer.attribute(it));

pub static TARGET: ParametricDef = ParametricDef::new("hal.executable.target", "What an executable is compiled for")
    .params(&[
        attr("backend", AttrKind::Str),
        attr("format", AttrKind::Str),
        optional_attr("configuration", CONFIGURATION),
    ])
    .format("`<` $backend `,` $format (`,` $configuration^)? `>`");

pub(super) const NAME: AttrSpec = attr("sym_name", AttrKind::SymbolName);
pub(super) const VISIBILITY: AttrSpec =
    optional_attr("sym_visibility", AttrKind::OneOf(&["public", "private", "nested"]));
pub(super) const CONTAINER: Traits =
    Traits::ISOLATED.and(Traits::SYMBOL_TABLE).and(Traits::NO_TERMINATOR).and(Traits::GRAPH).and(Traits::SINGLE_BLOCK);

pub(crate) const fn grid_query(name: &'static str, summary: &'static str) -> OpDef {
    const DIMENSION: &[AttrSpec] = &[attr("dimension", AttrKind::Index)];
    const RESULT: &[tilery_ir::definition::Port] = &[one("result", INDEX)];
    OpDef::new(name, summary)
        .pure()
        .attrs(DIMENSION)
        .results(RESULT)
        .format("`[` $dimension `]` attr-dict `:` type($result)")
        .verify(|ir, op| in_range(ir, op, "dimension", 2))
}

/// On a workgroup's id or count, the most workgroups that there are along its axis.
pub const UPPER_BOUND: &str = "upper_bound";

const fn bounded_grid_query(name: &'static str, summary: &'static str) -> OpDef {
    const ATTRS: &[AttrSpec] = &[attr("dimension", AttrKind::Index), optional_attr(UPPER_BOUND, AttrKind::Index)];
    grid_query(name, summary)
        .attrs(ATTRS)
        .format("`[` $dimension `]` (`upper_bound` $upper_bound^)? attr-dict `:` type($result)")
}

crate::define_ops! { OPS:
    EXECUTABLE = OpDef::new("hal.executable", "Kernels that are loaded together")
        .with(CONTAINER)
        .attrs(&[NAME, VISIBILITY])
        .regions(&["body"])
        .format("($sym_visibility^)? $sym_name attr-dict-with-keyword $body")
        .verify(verify_container);
    VARIANT = OpDef::new("hal.executable.variant", "An executable's exports and source for one target")
        .with(CONTAINER)
        .parents(&["hal.executable"])
        .attrs(&[NAME, VISIBILITY, attr("target", AttrKind::Such("an executable target", is_target)), optional_attr("objects", OBJECT_LIST)])
        .regions(&["body"])
        .format("($sym_visibility^)? $sym_name `target` `(` $target `)` (`objects` `(` $objects^ `)`)? \
                 attr-dict-with-keyword $body")
        .verify(verify_container);
    EXPORT = OpDef::new("hal.executable.export", "A kernel, and how many workgroups a workload takes")
        .with(Traits::ISOLATED)
        .parents(&["hal.executable", "hal.executable.variant", "hal.executable.source"])
        .attrs(&[
            NAME,
            VISIBILITY,
            optional_attr("ordinal", AttrKind::Index),
            attr("constants", AttrKind::Index),
            attr("bindings", AttrKind::Index),
            optional_attr("layout", A_LAYOUT),
            optional_attr("workgroup_local_memory", AttrKind::Index),
        ])
        .regions(&["workgroup_count"])
        .directives(&[
            Directive { name: "Layout", parse: parse_layout, print: print_layout },
            Directive { name: "Count", parse: parse_count, print: print_count },
        ])
        .format(
            "($sym_visibility^)? $sym_name (`ordinal` `(` $ordinal^ `)`)? custom<Layout>($layout, $constants, $bindings) \
             custom<Count>($workgroup_count) attr-dict-with-keyword",
        )
        .verify(verify_export);
    BINARY = OpDef::new("hal.executable.binary", "An executable's machine code")
        .parents(&["hal.executable"])
        .attrs(&[
            NAME,
            VISIBILITY,
            attr("format", AttrKind::Str),
            attr("data", AttrKind::Such("dense bytes", |data| data.ty().is_some_and(|ty| is_bytes(&ty)))),
        ])
        .format("($sym_visibility^)? $sym_name attr-dict-with-keyword");
    RETURN = OpDef::new("hal.return", "Ends a region of a hal op")
        .terminator()
        .operands(&[many("operands", ANY)])
        .format("($operands^ `:` type($operands))? attr-dict");
    CONSTANT_LOAD = OpDef::new("hal.interface.constant.load", "One 32-bit push constant")
        .pure()
        .attrs(&[attr("ordinal", AttrKind::Index)])
        .results(&[one("result", tilery_ir::definition::I32)])
        .format("`ordinal` `(` $ordinal `)` attr-dict `:` type($result)")
        .verify(|ir, op| in_range(ir, op, "ordinal", MOST_SLOTS - 1));
    BINDING_SUBSPAN = OpDef::new("hal.interface.binding.subspan", "The memory of one binding")
        .pure()
        .attrs(&[attr("binding", AttrKind::Index)])
        .operands(&[many("dynamic_dims", INDEX)])
        .results(&[one("result", ANY)])
        .format("`binding` `(` $binding `)` attr-dict `:` type($result) (`{` $dynamic_dims^ `}`)?")
        .verify(|ir, op| in_range(ir, op, "binding", MOST_SLOTS - 1));
    WORKGROUP_ID = bounded_grid_query("hal.interface.workgroup.id", "This workgroup's place along x, y or z");
    WORKGROUP_COUNT = bounded_grid_query("hal.interface.workgroup.count", "The number of workgroups along x, y or z");
}

/// A library's tables count constants and bindings in one byte each.
const MOST_SLOTS: i64 = 255;
/// They count pages of local memory in two.
pub const MOST_LOCAL_MEMORY: i64 = u16::MAX as i64 * tilery_abi::kernel::LOCAL_MEMORY_PAGE as i64;

fn is_target(attr: &Attr) -> bool {
    attr.as_instance(&TARGET).is_some()
}

fn is_bytes(ty: &Type) -> bool {
    ty.rank() == 1 && *ty.element() == Type::I8
}

fn in_range(ir: &Ir, op: Op, name: &str, most: i64) -> Verdict {
    let value = ir.int_attr(op, name).unwrap_or_default();
    ensure!((0..=most).contains(&value), "needs '{name}' to be between 0 and {most}, but it is {value}");
    Ok(())
}

pub(super) fn verify_container(ir: &Ir, op: Op) -> Verdict {
    let blocks = ir.blocks(ir.regions(op)[0]);
    ensure!(blocks.len() == 1 && ir.args(blocks[0]).is_empty(), "needs one block, without arguments");
    Ok(())
}

fn verify_export(ir: &Ir, op: Op) -> Verdict {
    in_range(ir, op, "constants", MOST_SLOTS)?;
    in_range(ir, op, "bindings", MOST_SLOTS)?;
    in_range(ir, op, "workgroup_local_memory", MOST_LOCAL_MEMORY)?;
    crate::iree_codegen::verify_condition(ir, op)?;
    let indices = |values: &[Value]| values.iter().all(|&value| ir.ty(value).is_index());
    let blocks = ir.blocks(ir.regions(op)[0]);
    let args = blocks.first().map_or(&[][..], |&entry| ir.args(entry));
    let takes_device = args.first().is_some_and(|&first| *ir.ty(first) == super::host::device());
    ensure!(indices(&args[usize::from(takes_device)..]), "needs a workload of indices");
    for end in blocks.iter().filter_map(|&block| ir.last_op(block)).filter(|&end| ir.successors(end).is_empty()) {
        let counts = ir.operands(end);
        ensure!(ir.is(end, &RETURN) && counts.len() == 3 && indices(counts), "must hal.return three indices");
    }
    Ok(())
}

/// `layout(#hal.pipeline.layout<..>)`, or only its numbers as `constants(1) bindings(2)`.
fn parse_layout(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    let has_layout = parser.at("layout");
    let spelled = if has_layout { &names[..1] } else { &names[1..] };
    for &name in spelled {
        parser.expect(name)?;
        parser.expect("(")?;
        state.attrs.set(name, parser.attr_of_kind(if has_layout { A_LAYOUT } else { AttrKind::Index })?);
        parser.expect(")")?;
    }
    if let Some((constants, bindings)) = state.attrs.get(names[0]).map(layout_slots) {
        state.attrs.set(names[1], Attr::index(constants));
        state.attrs.set(names[2], Attr::index(bindings.len() as i64));
    }
    Ok(())
}

fn print_layout(printer: &mut Printer, op: Op, names: &[&'static str]) {
    let ir = printer.ir;
    match ir.attr(op, names[0]) {
        Some(layout) => printer.delimited(" layout(", ")", [layout], Printer::attribute),
        None => {
            let [constants, bindings] = [names[1], names[2]].map(|name| ir.int_attr(op, name).unwrap_or_default());
            printer.raw(format_args!(" constants({constants}) bindings({bindings})"));
        }
    }
}

pub(super) fn parse_count(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    if parser.eat("count") {
        let args = parser.delimited("(", ")", Parser::argument)?;
        for token in ["->", "(", "index", ",", "index", ",", "index", ")"] {
            parser.expect(token)?;
        }
        state.add_region(names[0], parser.region(state.def, Some(&args))?);
    }
    Ok(())
}

pub(super) fn print_count(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    let region = ir.regions(op)[0];
    if let Some(&entry) = ir.blocks(region).first() {
        printer.delimited(" count(", ") -> (index, index, index)", ir.args(entry).iter().copied(), Printer::argument);
        printer.region(region, false);
    }
}

/// An empty, private executable.
pub fn executable(builder: &mut Builder, name: &str) -> Op {
    let body = builder.region(&[], |_, _| {});
    builder.op(&EXECUTABLE).attr("sym_name", name).attr("sym_visibility", "private").region(body).build()
}

/// An empty variant.
pub fn variant(builder: &mut Builder, name: &str, target: Attr) -> Op {
    let body = builder.region(&[], |_, _| {});
    builder.op(&VARIANT).attr("sym_name", name).attr("target", target).region(body).build()
}

/// `count` takes the workload and ends in a `hal.return` of three indices.
pub fn export(builder: &mut Builder, name: &str, constants: usize, bindings: usize, count: Region) -> Op {
    let export = builder.op(&EXPORT).attr("sym_name", name).region(count);
    export.attr("constants", Attr::index(constants as i64)).attr("bindings", Attr::index(bindings as i64)).build()
}

pub fn binary(builder: &mut Builder, name: &str, format: &str, data: Vec<u8>) -> Op {
    let ty = Type::vector([data.len() as i64], Type::I8);
    let data = Dense::new(ty, Blob::new(data)).expect("the type has one element per byte");
    builder.op(&BINARY).attr("sym_name", name).attr("format", format).attr("data", data).build()
}

pub fn constant_load(builder: &mut Builder, ordinal: usize) -> Value {
    builder.op(&CONSTANT_LOAD).attr("ordinal", Attr::index(ordinal as i64)).value(Type::I32)
}

pub fn binding_subspan(builder: &mut Builder, binding: usize, ty: Type, dynamic_dims: &[Value]) -> Value {
    builder.op(&BINDING_SUBSPAN).attr("binding", Attr::index(binding as i64)).operands(dynamic_dims).value(ty)
}

pub fn workgroup_id(builder: &mut Builder, dimension: usize) -> Value {
    builder.op(&WORKGROUP_ID).attr("dimension", Attr::index(dimension as i64)).value(Type::Index)
}

pub fn workgroup_count(builder: &mut Builder, dimension: usize) -> Value {
    builder.op(&WORKGROUP_COUNT).attr("dimension", Attr::index(dimension as i64)).value(Type::Index)
}

/// The exports directly in a variant or a serialized executable.
pub fn exports(ir: &Ir, holder: Op) -> Vec<Op> {
    ir.iter_ops(ir.body(holder)).filter(|&op| ir.is(op, &EXPORT)).collect()
}

/// The `builtin.module` in a variant.
pub fn inner_module(ir: &Ir, variant: Op) -> Option<Op> {
    ir.iter_ops(ir.body(variant)).find(|&op| ir.is(op, &builtin::MODULE))
}
