//! Kernels that come compiled, in object files.

use super::executable::{CONTAINER, NAME, RETURN, TARGET, VISIBILITY, parse_count, print_count, verify_container};
use super::host;
use crate::flow::syntax::{SHAPED_FUNCTION_TYPE, verify_dims, verify_ties};
use crate::target::Target;
use tilery_ir::definition::{ANY, AttrKind, Directive, I1, INDEX, TypeRule, Verdict, attr, many, one, optional_attr};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Ir, Op, OpDef, ParametricDef, Region, Result, Traits, Type, ensure};

pub static LAYOUT: ParametricDef = ParametricDef::new("hal.pipeline.layout", "What a kernel is given")
    .params(&[
        optional_attr("constants", AttrKind::I64),
        attr("bindings", AttrKind::Such("an array of bindings", |list| is_list_of(list, &BINDING))),
        optional_attr("flags", AttrKind::Keyword),
    ])
    .format("`<` struct($constants, $bindings, $flags) `>`");

pub static BINDING: ParametricDef = ParametricDef::new("hal.pipeline.binding", "One buffer that a kernel is given")
    .params(&[
        attr("kind", AttrKind::OneOf(&["storage_buffer", "uniform_buffer"])),
        optional_attr("flags", AttrKind::Keyword),
    ])
    .format("`<` $kind (`,` $flags^)? `>`");

pub static OBJECT: ParametricDef = ParametricDef::new("hal.executable.object", "An object file, or its bytes")
    .params(&[attr("fields", AttrKind::Dict)])
    .format("`<` $fields `>`")
    .verify(|params| {
        let field = |name| params.get("fields").and_then(Attr::as_dict)?.get(name);
        let is_bytes = |data: &Attr| data.as_dense().is_some_and(|data| *data.ty().element() == Type::I8);
        ensure!(field("data").is_none_or(is_bytes), "needs its data to be dense bytes");
        ensure!(field("data").is_some() || field("path").and_then(Attr::as_str).is_some(), "needs a path or data");
        Ok(())
    });

pub static OBJECTS: ParametricDef = ParametricDef::new("hal.executable.objects", "Object files for each target")
    .params(&[attr("entries", AttrKind::Custom(parse_entries, print_entries))])
    .format("`<` $entries `>`");

pub(super) static ATTRS: &[&ParametricDef] = &[&LAYOUT, &BINDING, &OBJECT, &OBJECTS];

pub(super) const A_LAYOUT: AttrKind = AttrKind::Such("a pipeline layout", |attr| attr.as_instance(&LAYOUT).is_some());
pub(super) const OBJECT_LIST: AttrKind = AttrKind::Such("an array of objects", |list| is_list_of(list, &OBJECT));

crate::define_ops! { OPS:
    DISPATCH_EXTERN = OpDef::new("hal.dispatch.extern", "Runs a kernel of an object file")
        .pure()
        .with(Traits::ISOLATED.and(Traits::SINGLE_BLOCK))
        .operands(&[many("workload", INDEX), many("arguments", ANY), many("argument_dims", INDEX), many("result_dims", INDEX)])
        .results(&[many("results", ANY)])
        .attrs(&[
            attr("export_name", AttrKind::Str),
            attr("layout", A_LAYOUT),
            attr("targets", AttrKind::Such("an array of executable targets", |list| is_list_of(list, &TARGET))),
            attr("target_ordinals", AttrKind::Array),
            attr("target_objects", AttrKind::Such("arrays of objects", |lists| {
                lists.as_array().is_some_and(|lists| lists.iter().all(|list| is_list_of(list, &OBJECT)))
            })),
            optional_attr("workgroup_local_memory", AttrKind::Index),
            optional_attr("tied_operands", AttrKind::Array),
        ])
        .regions(&["workgroup_count", "target_regions"])
        .variadic_regions()
        .format("$export_name (`[` $workload^ `]`)? `(` $arguments `)` `:` \
                 custom<ShapedFunctionType>(type($arguments), $argument_dims, type($results), $result_dims, $tied_operands) \
                 custom<Count>($workgroup_count) `layout` `(` $layout `)` \
                 `objects` `(` custom<Targets>($targets, $target_ordinals, $target_objects) `)` attr-dict-with-keyword")
        .directives(&[
            SHAPED_FUNCTION_TYPE,
            Directive { name: "Count", parse: parse_count, print: print_count },
            Directive { name: "Targets", parse: parse_targets, print: print_targets },
        ])
        .verify(verify_dispatch);
    SOURCE = OpDef::new("hal.executable.source", "Kernels in object files, each export named after its symbol")
        .with(CONTAINER)
        .attrs(&[
            NAME,
            VISIBILITY,
            optional_attr("objects", AttrKind::Such("objects by target", |attr| attr.as_instance(&OBJECTS).is_some())),
        ])
        .regions(&["body"])
        .format("($sym_visibility^)? $sym_name attr-dict-with-keyword $body")
        .verify(verify_container);
    CONDITION = OpDef::new("hal.executable.condition", "Whether a device can run a variant")
        .with(Traits::ISOLATED)
        .parents(&["hal.executable.variant"])
        .regions(&["body"])
        .format("custom<Condition>($body) attr-dict-with-keyword")
        .directives(&[Directive {
            name: "Condition",
            parse: |parser, state, names| parse_condition(parser, state, names[0]),
            print: |printer, op, _| print_condition(printer, printer.ir.regions(op)[0]),
        }])
        .verify(|ir, op| {
            ensure!(ir.child_blocks(op).next().is_some(), "needs a body");
            Ok(())
        });
    DEVICE_QUERY = OpDef::new("hal.device.query", "Whether a device knows a key, and its value or else the default")
        .pure()
        .operands(&[one("device", TypeRule::Exactly(host::device))])
        .results(&[one("ok", I1), one("value", TypeRule::Such("an integer", |ty| matches!(ty, Type::Int(..) | Type::Index)))])
        .attrs(&[attr("category", AttrKind::Str), attr("key", AttrKind::Str), optional_attr("default_value", AttrKind::Any)])
        .format("`<` $device `:` type($device) `>` `key` `(` $category `::` $key `)` `:` type($ok) `,` type($value) \
                 (`=` $default_value^)? attr-dict-with-keyword");
}

fn is_list_of(list: &Attr, def: &ParametricDef) -> bool {
    list.as_array().is_some_and(|items| items.iter().all(|item| item.as_instance(def).is_some()))
}

/// How many push constants a layout has, and for each binding whether it is only read.
pub fn layout_slots(layout: &Attr) -> (i64, Vec<bool>) {
    let param = |name| layout.as_instance(&LAYOUT)?.get(name);
    let is_read_only = |binding: &Attr| {
        let flags = binding.as_instance(&BINDING).and_then(|binding| binding.get("flags")?.as_str());
        flags.is_some_and(|flags| flags.split('|').any(|flag| flag == "ReadOnly"))
    };
    let bindings = param("bindings").and_then(Attr::as_array).unwrap_or_default();
    (param("constants").and_then(Attr::as_int).unwrap_or(0), bindings.iter().map(is_read_only).collect())
}

/// The `path` or `data` of an object.
pub fn object_field<'a>(object: &'a Attr, name: &str) -> Option<&'a Attr> {
    object.as_instance(&OBJECT)?.get("fields")?.as_dict()?.get(name)
}

pub fn object(path: &str, data: Attr) -> Attr {
    OBJECT.attr(Attrs::default().with("fields", Attrs::default().with("path", path).with("data", data)))
}

/// Each target of a `hal.executable.source`, with its array of objects.
pub fn objects_by_target(ir: &Ir, source: Op) -> Vec<(&Attr, &Attr)> {
    let entries = ir.attr(source, "objects").and_then(|objects| objects.as_instance(&OBJECTS)?.get("entries"));
    entries.map(pairs).unwrap_or_default()
}

/// The first of those whose code `target` can run.
pub fn objects_that_run_on<'a>(ir: &'a Ir, source: Op, target: &Target) -> Option<(&'a Attr, &'a Attr)> {
    objects_by_target(ir, source).into_iter().find(|(listed, _)| target.runs_objects_of(listed))
}

pub fn objects_for(target: Attr, objects: Attr) -> Attr {
    objects_for_each(vec![[target, objects]])
}

/// Each entry is a target and its objects.
pub fn objects_for_each(entries: Vec<[Attr; 2]>) -> Attr {
    OBJECTS.attr(Attrs::default().with("entries", Attr::array(entries.concat())))
}

/// The entries of `#hal.executable.objects` are one array, in which targets and their objects alternate.
fn pairs(entries: &Attr) -> Vec<(&Attr, &Attr)> {
    entries.as_array().unwrap_or_default().as_chunks().0.iter().map(|[target, objects]| (target, objects)).collect()
}

fn parse_entries(parser: &mut Parser) -> Result<Attr> {
    let entries = parser.delimited("{", "}", |parser| {
        let (start, target) = (parser.offset(), parser.attribute()?);
        parser.expect("=")?;
        let objects = parser.attribute()?;
        if target.as_instance(&TARGET).is_none() || !is_list_of(&objects, &OBJECT) {
            return Err(parser.error_at(start, "expected an executable target, '=' and an array of objects"));
        }
        Ok([target, objects])
    })?;
    Ok(Attr::array(entries.into_iter().flatten()))
}

fn print_entries(printer: &mut Printer, entries: &Attr) {
    printer.delimited("{", "}", pairs(entries), |printer, (target, objects)| {
        printer.attribute(target);
        printer.raw(" = ");
        printer.attribute(objects);
    });
}

/// `(%device: !hal.device) -> i1 { .. }`.
fn parse_condition(parser: &mut Parser, state: &mut OpState, region: &str) -> Result<()> {
    let args = parser.delimited("(", ")", Parser::argument)?;
    parser.expect("->")?;
    parser.expect("i1")?;
    state.add_region(region, parser.region(state.def, Some(&args))?);
    Ok(())
}

fn print_condition(printer: &mut Printer, region: Region) {
    let ir = printer.ir;
    let args = ir.blocks(region).first().map_or(&[][..], |&block| ir.args(block));
    printer.delimited("(", ") -> i1", args.iter().copied(), Printer::argument);
    printer.region(region, false);
}

/// `{ #target if(..) -> i1 { .. } ordinal(0) = [objects], .. }`, where the condition is optional.
fn parse_targets(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    let rows = parser.delimited("{", "}", |parser| {
        let target = parser.attribute()?;
        if parser.eat("if") {
            parse_condition(parser, state, "target_regions")?;
        } else {
            state.add_region("target_regions", parser.ir.new_region());
        }
        parser.expect("ordinal")?;
        parser.expect("(")?;
        let ordinal = Attr::index(parser.integer()?);
        parser.expect(")")?;
        parser.expect("=")?;
        Ok([target, ordinal, parser.attribute()?])
    })?;
    for (column, &name) in names.iter().enumerate() {
        state.attrs.set(name, Attr::array(rows.iter().map(|row| row[column].clone())));
    }
    Ok(())
}

/// What a `hal.dispatch.extern` says about one target.
pub struct Choice {
    pub target: Attr,
    /// Without a block if there is none.
    pub condition: Region,
    pub ordinal: i64,
    pub objects: Attr,
}

pub fn choices(ir: &Ir, dispatch: Op) -> Vec<Choice> {
    let [targets, ordinals, objects] = ["targets", "target_ordinals", "target_objects"]
        .map(|name| ir.attr(dispatch, name).and_then(Attr::as_array).unwrap_or_default());
    let choice = |(index, target): (usize, &Attr)| {
        Some(Choice {
            target: target.clone(),
            condition: *ir.regions(dispatch).get(index + 1)?,
            ordinal: ordinals.get(index)?.as_int()?,
            objects: objects.get(index)?.clone(),
        })
    };
    targets.iter().enumerate().filter_map(choice).collect()
}

fn print_targets(printer: &mut Printer, op: Op, _: &[&'static str]) {
    printer.delimited("{", "}", choices(printer.ir, op), |printer, choice| {
        printer.attribute(&choice.target);
        if !printer.ir.blocks(choice.condition).is_empty() {
            printer.raw(" if");
            print_condition(printer, choice.condition);
        }
        printer.raw(format_args!(" ordinal({}) = ", choice.ordinal));
        printer.attribute(&choice.objects);
    });
}

fn verify_dispatch(ir: &Ir, op: Op) -> Verdict {
    ensure!(ir.results(op).iter().all(|&result| ir.ty(result).is_tensor()), "can return only tensors");
    verify_dims(ir, op, "arguments", "argument_dims")?;
    verify_dims(ir, op, "results", "result_dims")?;
    verify_ties(ir, op)?;
    let targets = ir.attr(op, "targets").and_then(Attr::as_array).map_or(0, <[Attr]>::len);
    ensure!(targets > 0, "needs objects for at least one target");
    ensure!(choices(ir, op).len() == targets, "needs an ordinal, objects and a region for each target");
    let &count = ir.blocks(ir.regions(op)[0]).first().ok_or("needs a count region")?;
    let wanted = [vec![host::device()], ir.types(ir.port(op, "workload"))].concat();
    ensure!(ir.types(ir.args(count)) == wanted, "needs its count region to take a !hal.device and the workload");
    let end = ir.terminator(count);
    let returns_counts = ir.is(end, &RETURN) && ir.types(ir.operands(end)) == [Type::Index, Type::Index, Type::Index];
    ensure!(returns_counts, "needs its count region to hal.return three indices");
    Ok(())
}
