//! Shardy's ops, which say how JAX would spread tensors over devices. Only a manual computation is obeyed.

use tilery_ir::definition::{ANY, AttrKind, Directive, Verdict, attr, many, one, same_as};
use tilery_ir::parse::Parser;
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Dialect, Ir, Op, OpDef, ParametricDef, Traits, ensure};

static MESH_AXES: ParametricDef = ParametricDef::verbatim("sdy.mesh", "The named axes of a grid of devices");
static SHARDING: ParametricDef = ParametricDef::verbatim("sdy.sharding", "How a tensor is spread over a mesh");
static SHARDINGS: ParametricDef = ParametricDef::verbatim("sdy.sharding_per_value", "A sharding for each result");
static RULE: ParametricDef = ParametricDef::verbatim("sdy.op_sharding_rule", "Which axes of an op can be spread");

const fn annotation(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary)
        .pure()
        .operands(const { &[one("input", ANY)] })
        .attrs(const { &[attr("sharding", AttrKind::Stripped(&SHARDING))] })
        .results(const { &[one("result", same_as("input"))] })
        .format("$input ` ` $sharding attr-dict `:` type($input)")
}

crate::define_ops! { OPS:
    MESH = OpDef::new("sdy.mesh", "Names a grid of devices")
        .attrs(&[attr("sym_name", AttrKind::SymbolName), attr("mesh", AttrKind::Stripped(&MESH_AXES))])
        .format("$sym_name `=` ` ` $mesh attr-dict");
    SHARDING_CONSTRAINT = annotation("sdy.sharding_constraint", "Its operand, with a wish for how it is spread");
    RESHARD = annotation("sdy.reshard", "Its operand, spread in another way");
    MANUAL_COMPUTATION = OpDef::new("sdy.manual_computation", "A body that each device runs on its own tiles")
        .with(Traits::RECURSIVE_EFFECTS.and(Traits::SINGLE_BLOCK))
        .operands(&[many("tensors", ANY)])
        .results(&[many("results", ANY)])
        .attrs(&[
            attr("in_shardings", AttrKind::Stripped(&SHARDINGS)),
            attr("out_shardings", AttrKind::Stripped(&SHARDINGS)),
            attr("manual_axes", AttrKind::Array),
        ])
        .regions(&["body"])
        .format("`(` $tensors `)` custom<Manual>($in_shardings, $out_shardings, $manual_axes, $body) attr-dict \
                 `:` functional-type($tensors, $results)")
        .directives(&[MANUAL])
        .verify(verify_manual);
    RETURN = OpDef::new("sdy.return", "A device's tiles of the results")
        .terminator()
        .parents(&["sdy.manual_computation"])
        .operands(&[many("results", ANY)])
        .format("attr-dict ($results^ `:` type($results))?");
}

/// `in_shardings=[..] out_shardings=[..] manual_axes={"x"} (%tile: type) { .. }`.
const MANUAL: Directive = Directive {
    name: "Manual",
    parse: |parser, state, names| {
        for &name in &names[..2] {
            [name, "="].into_iter().try_for_each(|token| parser.expect(token))?;
            let list = if parser.at("[") { parser.balanced()? } else { return Err(parser.expected("'['")) };
            state.attrs.set(name, SHARDINGS.attr(Attrs::default().with("text", format!("<{list}>"))));
        }
        [names[2], "="].into_iter().try_for_each(|token| parser.expect(token))?;
        state.attrs.set(names[2], Attr::array(parser.delimited("{", "}", Parser::string)?));
        let args = parser.delimited("(", ")", Parser::argument)?;
        state.add_region(names[3], parser.region(state.def, Some(&args))?);
        Ok(())
    },
    print: |printer, op, names| {
        let ir = printer.ir;
        for name in &names[..2] {
            let list = text(ir, op, name).and_then(|text| text.strip_prefix('<')?.strip_suffix('>'));
            printer.raw(format_args!(" {name}={}", list.unwrap_or("[]")));
        }
        let axes = ir.attr(op, names[2]).and_then(Attr::as_array).unwrap_or_default();
        printer.delimited(" manual_axes={", "}", axes, Printer::attribute);
        printer.delimited(" (", ")", ir.args(ir.body(op)).iter().copied(), Printer::argument);
        printer.region(ir.regions(op)[0], false);
    },
};

/// An op's mesh or list of shardings, as it is written.
pub fn text<'a>(ir: &'a Ir, op: Op, name: &str) -> Option<&'a str> {
    let attr = ir.attr(op, name)?;
    attr.as_instance(&MESH_AXES).or(attr.as_instance(&SHARDINGS))?.get("text")?.as_str()
}

fn verify_manual(ir: &Ir, op: Op) -> Verdict {
    let body = ir.child_blocks(op).next().ok_or("needs a body")?;
    ensure!(ir.args(body).len() == ir.operands(op).len(), "needs an argument for each operand");
    let end = ir.terminator(body);
    ensure!(ir.is(end, &RETURN) && ir.operands(end).len() == ir.results(op).len(), "must return each of its results");
    Ok(())
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), attrs: vec![&MESH_AXES, &RULE, &SHARDING, &SHARDINGS], ..Dialect::default() }
}
