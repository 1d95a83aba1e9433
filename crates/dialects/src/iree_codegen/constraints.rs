//! Constraints on the configuration of some ops, over knobs that a tuner sets.

use super::may_be_pipeline;
use crate::smt::{self, BOOL, INT};
use tilery_ir::definition::{AttrKind, Directive, INDEX, Verdict, attr, many, one};
use tilery_ir::{Attr, Attrs, Dialect, HashSet, Ir, Op, OpDef, ParametricDef, Traits, ensure};

/// The attribute in which an op names its [`ROOT_OP`] set.
pub const ROOT_OP_ATTR: &str = "root_op";

pub static ROOT_OP: ParametricDef =
    ParametricDef::new("iree_codegen.root_op", "A set of ops that share a configuration")
        .params(&[attr("set", AttrKind::I64)])
        .format("`<` `set` `=` $set `>`");

pub static INT_KNOB: ParametricDef = ParametricDef::new("iree_codegen.smt.int_knob", "An integer that a tuner chooses")
    .params(&[attr("name", AttrKind::Str)])
    .format("`<` $name `>`");

/// Its value in constraints is a position among the options.
pub static ONE_OF_KNOB: ParametricDef =
    ParametricDef::new("iree_codegen.smt.one_of_knob", "An attribute that a tuner chooses from a list")
        .params(&[attr("name", AttrKind::Str), attr("options", AttrKind::Array)])
        .format("`<` $name `,` $options `>`");

const IN_CONSTRAINTS: &[&str] = &["iree_codegen.smt.constraints"];

/// MLIR reads `{}` as a region without a block, so an empty block keeps its label.
const BODY: Directive = Directive {
    name: "Body",
    parse: |parser, state, names| {
        state.add_region(names[0], parser.region(state.def, None)?);
        Ok(())
    },
    print: |printer, op, _| {
        let (ir, body) = (printer.ir, printer.ir.body(op));
        match ir.args(body).is_empty() && ir.first_op(body).is_none() {
            true => printer.raw(" { ^bb0: }"),
            false => printer.region(ir.regions(op)[0], true),
        }
    },
};

crate::define_ops! { SMT_OPS:
    /// `knobs` has the form of a configuration, with knobs in place of what can be tuned.
    SMT_CONSTRAINTS = OpDef::new("iree_codegen.smt.constraints", "What the configuration of some ops must satisfy")
        // It is isolated but for its names, which in MLIR may hide none from outside.
        .with(Traits::SELF_CONTAINED.and(Traits::SINGLE_BLOCK).and(Traits::NO_TERMINATOR))
        .operands(&[many("problem_dims", INDEX)])
        .attrs(&[
            attr("target", AttrKind::Stripped(&ROOT_OP)),
            attr("pipeline", AttrKind::Such("a pipeline", may_be_pipeline)),
            attr("knobs", AttrKind::Dict),
        ])
        .regions(&["body"])
        .format("`target` `=` $target `,` `pipeline` `=` $pipeline `,` `knobs` `=` $knobs \
                 `dims` `(` $problem_dims `)` attr-dict-with-keyword custom<Body>($body)")
        .directives(&[BODY])
        .verify(verify_constraints);
    SMT_ASSERT = OpDef::new("iree_codegen.smt.assert", "A constraint, with what to say if it is broken")
        .parents(IN_CONSTRAINTS)
        .operands(&[one("condition", BOOL), many("printArgs", INT)])
        .attrs(&[attr("msg", AttrKind::Str)])
        .format("$condition `,` $msg (`,` $printArgs^)? `:` type($condition) (`,` type($printArgs)^)? attr-dict")
        .verify(|ir, op| {
            let places = ir.str_attr(op, "msg").unwrap_or_default().matches("{}").count();
            let given = ir.port(op, "printArgs").len();
            ensure!(places == given, "has {places} placeholders in its message, but {given} values for them");
            Ok(())
        });
    SMT_KNOB = OpDef::new("iree_codegen.smt.knob", "The value of a knob")
        .pure()
        .parents(IN_CONSTRAINTS)
        .attrs(&[attr("name", AttrKind::Str)])
        .results(&[one("result", INT)])
        .format("$name attr-dict `:` type($result)");
    SMT_LOOKUP = OpDef::new("iree_codegen.smt.lookup", "The value that a table has for a key")
        .pure()
        .parents(IN_CONSTRAINTS)
        .operands(&[one("index", INT)])
        .attrs(&[attr("keys", AttrKind::I64Array), attr("values", AttrKind::I64Array)])
        .results(&[one("result", INT)])
        .format("$index $keys `->` $values attr-dict `:` type($result)")
        .verify(verify_lookup);
}

pub fn root_op(set: i64) -> Attr {
    ROOT_OP.attr(Attrs::default().with("set", set))
}

/// A knob's name, and its options if it has a list of them.
pub fn as_knob(attr: &Attr) -> Option<(&str, Option<&[Attr]>)> {
    let knob = attr.as_instance(&INT_KNOB).or(attr.as_instance(&ONE_OF_KNOB))?;
    Some((knob.get("name")?.as_str()?, knob.get("options").and_then(Attr::as_array)))
}

/// The knobs at any depth of an array or dictionary.
pub fn knobs_in(template: &Attr) -> Vec<(&str, Option<&[Attr]>)> {
    match template {
        Attr::Array(items) => items.iter().flat_map(knobs_in).collect(),
        Attr::Dict(entries) => entries.iter().flat_map(|(_, entry)| knobs_in(entry)).collect(),
        _ => as_knob(template).into_iter().collect(),
    }
}

fn verify_constraints(ir: &Ir, op: Op) -> Verdict {
    let body = ir.child_blocks(op).next().ok_or("needs a body")?;
    let (args, dims) = (ir.types(ir.args(body)), ir.operands(op).len());
    ensure!(args.len() == dims, "needs a block argument for each of its {dims} dims, but has {}", args.len());
    ensure!(args.iter().all(|ty| *ty == smt::int()), "needs block arguments of the type !smt.int");
    ensure!(ir.captures(op).is_empty(), "may use no value from outside but through its dims");
    let (declared, mut seen) = (ir.attr(op, "knobs").map_or(Vec::new(), knobs_in), HashSet::default());
    for name in ir.iter_ops(body).filter(|&op| ir.is(op, &SMT_KNOB)).filter_map(|knob| ir.str_attr(knob, "name")) {
        ensure!(declared.iter().any(|(known, _)| *known == name), "reads the knob '{name}', which 'knobs' lacks");
        ensure!(seen.insert(name), "reads the knob '{name}' twice");
    }
    Ok(())
}

fn verify_lookup(ir: &Ir, op: Op) -> Verdict {
    let (keys, values, mut seen) = (ir.array_attr(op, "keys"), ir.array_attr(op, "values"), HashSet::default());
    ensure!(keys.len() == values.len(), "has {} keys, but {} values", keys.len(), values.len());
    ensure!(!keys.is_empty(), "needs at least one key");
    keys.iter().find(|&&key| !seen.insert(key)).map_or(Ok(()), |key| Err(format!("has the key {key} twice")))
}

pub(super) fn part() -> Dialect {
    Dialect { ops: SMT_OPS.to_vec(), attrs: vec![&ROOT_OP, &INT_KNOB, &ONE_OF_KNOB], ..Dialect::default() }
}
