//! Loops and branches, and the values that are not tensors: tuples and tokens.

use super::bodies::{signature, with_body};
use super::syntax::DIRECTIVES;
use crate::tensor::imported::may_be_equal;
use tilery_ir::definition::{ANY, AttrKind, Port, TypeRule, Verdict, attr, many, one};
use tilery_ir::{Attrs, Ir, Op, OpDef, ParametricDef, Region, Traits, Type, ensure};

pub static TOKEN: ParametricDef = ParametricDef::new("stablehlo.token", "A place in the order of effects");

pub fn token() -> Type {
    TOKEN.ty(Attrs::default())
}

pub(super) const ANY_OPERANDS: &[Port] = &[many("operands", ANY)];
pub(super) const ANY_RESULTS: &[Port] = &[many("results", ANY)];
const A_TUPLE: TypeRule = TypeRule::Such("a tuple", |ty| matches!(ty, Type::Tuple(_)));

crate::define_ops! { OPS:
    WHILE = with_body("stablehlo.while", "Runs its body for as long as its condition holds")
        // It may never end.
        .with(Traits::MAY_TRAP.and(Traits::LOOP))
        .operands(ANY_OPERANDS)
        .results(ANY_RESULTS)
        .regions(&["cond", "body"])
        .format("custom<While>()")
        .verify(verify_while);
    IF = with_body("stablehlo.if", "Runs one of two regions")
        .operands(&[one("pred", TypeRule::Exactly(|| Type::tensor([], Type::I1)))])
        .results(ANY_RESULTS)
        .regions(&["true_branch", "false_branch"])
        .verify(verify_branches);
    CASE = with_body("stablehlo.case", "Runs the region that an index chooses, or the last if it is out of range")
        .operands(&[one("index", TypeRule::Exactly(|| Type::tensor([], Type::I32)))])
        .results(ANY_RESULTS)
        .regions(&["branches"])
        .variadic_regions()
        .verify(verify_branches);
    OPTIMIZATION_BARRIER = OpDef::new("stablehlo.optimization_barrier", "Passes values on, hidden from the compiler")
        .pure()
        .operands(ANY_OPERANDS)
        .results(ANY_RESULTS)
        .format("attr-dict custom<Passed>()")
        .directives(DIRECTIVES)
        .verify(|ir, op| {
            ensure!(ir.types(ir.operands(op)) == ir.types(ir.results(op)), "needs results of its operands' types");
            Ok(())
        });
    TUPLE = OpDef::new("stablehlo.tuple", "Several values as one")
        .pure()
        .operands(ANY_OPERANDS)
        .results(&[one("result", A_TUPLE)])
        .format("$operands attr-dict `:` custom<Tuple>()")
        .directives(DIRECTIVES)
        .verify(|ir, op| {
            let wanted = Type::Tuple(ir.types(ir.operands(op)).into());
            ensure!(wanted == *ir.ty(ir.result(op)), "gives {wanted}, not {}", ir.ty(ir.result(op)));
            Ok(())
        });
    GET_TUPLE_ELEMENT = OpDef::new("stablehlo.get_tuple_element", "One member of a tuple")
        .pure()
        .operands(&[one("operand", A_TUPLE)])
        .attrs(&[attr("index", AttrKind::I32)])
        .results(&[one("result", ANY)])
        .format("$operand `[` $index `]` attr-dict `:` functional-type($operand, $result)")
        .verify(|ir, op| {
            let (tuple, index) = (ir.ty(ir.operand(op, 0)), ir.int_attr(op, "index").unwrap_or(0));
            let member = if let Type::Tuple(members) = tuple { members.get(index as usize) } else { None };
            ensure!(member == Some(ir.ty(ir.result(op))), "does not give member {index} of {tuple}");
            Ok(())
        })
        .fold(|b, op| {
            let tuple = b.produced_by(b.operand(op, 0), &TUPLE)?;
            Some(vec![b.operand(tuple, b.int_attr(op, "index")? as usize)])
        });
    CREATE_TOKEN = OpDef::new("stablehlo.create_token", "A token that follows nothing")
        .pure()
        .results(&[one("result", TypeRule::Exactly(token))])
        .format("attr-dict `:` type($result)");
    AFTER_ALL = OpDef::new("stablehlo.after_all", "A token that follows all of these")
        .pure()
        .operands(&[many("operands", TypeRule::Exactly(token))])
        .results(&[one("result", TypeRule::Exactly(token))])
        .format("$operands attr-dict `:` custom<Types>()")
        .directives(DIRECTIVES);
}

fn all_fit(found: &[Type], wanted: &[Type]) -> bool {
    let fits = |(a, b): (&Type, &Type)| a == b || (a.is_tensor() && b.is_tensor() && may_be_equal(a, b));
    found.len() == wanted.len() && found.iter().zip(wanted).all(fits)
}

fn has_signature(ir: &Ir, region: Region, takes: &[Type], returns: &[Type]) -> Verdict {
    let (args, given) = signature(ir, region)?;
    ensure!(args == takes, "needs its region to take {takes:?}, but it takes {args:?}");
    ensure!(all_fit(&given, returns), "needs its region to return {returns:?}, but it returns {given:?}");
    Ok(())
}

fn verify_while(ir: &Ir, op: Op) -> Verdict {
    let carried = ir.types(ir.operands(op));
    ensure!(carried == ir.types(ir.results(op)), "needs results of its operands' types");
    has_signature(ir, ir.regions(op)[0], &carried, &[Type::tensor([], Type::I1)])?;
    has_signature(ir, ir.regions(op)[1], &carried, &carried)
}

fn verify_branches(ir: &Ir, op: Op) -> Verdict {
    ensure!(!ir.regions(op).is_empty(), "needs a branch");
    ir.regions(op).iter().try_for_each(|&region| has_signature(ir, region, &[], &ir.types(ir.results(op))))
}
