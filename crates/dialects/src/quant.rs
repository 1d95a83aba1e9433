//! The one type of the `quant` dialect that TOSA programs have. Only its integers matter here: every operator is
//! given its scales and zero points as operands.

use tilery_ir::definition::{AttrKind, attr};
use tilery_ir::{Dialect, ParametricDef, Signedness, Type};

/// All from `<` to `>`, as it was written.
const PARAMETERS: AttrKind = AttrKind::Custom(
    |parser| match parser.at("<") {
        true => parser.balanced().map(Into::into),
        false => Err(parser.expected("'<'")),
    },
    |printer, text| printer.raw(text.as_str().unwrap_or_default()),
);

static UNIFORM: ParametricDef = ParametricDef::new("quant.uniform", "Integers that stand for evenly spaced numbers")
    .params(&[attr("parameters", PARAMETERS)])
    .format("`` $parameters")
    .verify(|params| {
        let stored = params.str("parameters").and_then(leading_integer_type);
        stored.map(drop).ok_or_else(|| "must start with an integer type, such as i8 or u8".into())
    });

pub(crate) fn dialect() -> Dialect {
    Dialect { types: vec![&UNIFORM], ..Dialect::default() }
}

fn leading_integer_type(parameters: &str) -> Option<Type> {
    let word = parameters.strip_prefix('<')?.trim_start().split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    let (prefix, bits) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
    let sign = match prefix {
        "i" | "si" => Signedness::Signless,
        "u" | "ui" => Signedness::Unsigned,
        _ => return None,
    };
    Some(Type::Int(bits.parse().ok().filter(|bits| (1..=64).contains(bits))?, sign))
}

/// The integers that a quantised element type is stored as.
pub fn storage_type(element: &Type) -> Option<Type> {
    leading_integer_type(element.as_instance(&UNIFORM)?.get("parameters")?.as_str()?)
}
