//! The `util` ops that compute nothing.

use tilery_ir::definition::{ANY, AttrKind, Directive, attr, many, one, optional_attr, same_as};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Op, OpDef, ParametricDef, Result, Signedness, Type, ensure};

const UNSIGNED: AttrKind =
    AttrKind::Custom(|parser| parser.scalar(&Type::Int(64, Signedness::Unsigned)), |printer, it| printer.scalar(it));

pub static INT_ASSUMPTION: ParametricDef =
    ParametricDef::new("util.int.assumption", "The bounds of an unsigned integer, and a divisor of it")
        .params(&[optional_attr("umin", UNSIGNED), optional_attr("umax", UNSIGNED), optional_attr("udiv", UNSIGNED)])
        .format("`<` struct($umin, $umax, $udiv) `>`");

const ASSUMPTION: AttrKind = AttrKind::Stripped(&INT_ASSUMPTION);

crate::define_ops! { OPS:
    /// Nothing relies on the promises, so a false one does no harm.
    ASSUME_INT = OpDef::new("util.assume.int", "Passes integers on, with promises about their values")
        .pure()
        .operands(&[many("operands", ANY)])
        .results(&[many("results", same_as("operands"))])
        .attrs(&[attr("assumptions", AttrKind::Such("an array of assumptions for each operand", are_assumptions))])
        .format("custom<Assumed>($operands, $assumptions) `:` type($operands) attr-dict")
        .directives(&[Directive { name: "Assumed", parse: parse_assumed, print: print_assumed }])
        .verify(|ir, op| {
            let (types, lists) = (ir.types(ir.operands(op)), ir.attr(op, "assumptions").and_then(Attr::as_array));
            ensure!(types.iter().all(Type::is_int_or_index), "takes only integers");
            ensure!(types == ir.types(ir.results(op)), "needs a result like each operand");
            ensure!(lists.is_some_and(|lists| lists.len() == types.len()), "needs assumptions for each operand");
            Ok(())
        })
        .fold(|b, op| Some(b.operands(op).to_vec()));
    NULL = OpDef::new("util.null", "A reference to nothing")
        .pure()
        .results(&[one("result", ANY)])
        .format("attr-dict `:` type($result)");
}

fn are_assumptions(lists: &Attr) -> bool {
    let is_list = |list: &Attr| list.as_array().is_some_and(|list| list.iter().all(is_assumption));
    lists.as_array().is_some_and(|lists| lists.iter().all(is_list))
}

fn is_assumption(attr: &Attr) -> bool {
    attr.as_instance(&INT_ASSUMPTION).is_some()
}

/// `%a<umin = 1>, %b[<udiv = 2>, <udiv = 3>]`.
fn parse_assumed(parser: &mut Parser, state: &mut OpState, names: &[&'static str]) -> Result<()> {
    let lists = parser.separated(|parser| {
        state.add_operands(names[0], [parser.operand()?]);
        let assumption = |parser: &mut Parser| parser.attr_of_kind(ASSUMPTION);
        let list = if parser.at("[") { parser.delimited("[", "]", assumption)? } else { vec![assumption(parser)?] };
        Ok(Attr::array(list))
    })?;
    state.attrs.set(names[1], Attr::array(lists));
    Ok(())
}

fn print_assumed(printer: &mut Printer, op: Op, names: &[&'static str]) {
    let ir = printer.ir;
    let lists = ir.attr(op, names[1]).and_then(Attr::as_array).unwrap_or_default();
    printer.space();
    printer.separated(ir.operands(op).iter().zip(lists), |printer, (&operand, list)| {
        printer.value(operand);
        match list.as_array().unwrap_or_default() {
            [only] => printer.attr_of_kind(ASSUMPTION, only),
            list => printer.delimited("[", "]", list, |printer, it| printer.attr_of_kind(ASSUMPTION, it)),
        }
    });
}
