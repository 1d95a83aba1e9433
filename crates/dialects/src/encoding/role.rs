//! What IREE's `#iree_encoding.encoding` says of an operand of a matrix product.

use super::OPEN_ENCODINGS;
use tilery_ir::{Attr, Attrs, Type};

pub struct ProductRole {
    /// The left factor, the right one or the result, from 0.
    pub operand: usize,
    /// The elements of those three.
    pub types: [Type; 3],
}

impl ProductRole {
    pub fn attr(&self) -> Attr {
        let Self { operand, types: [lhs, rhs, sum] } = self;
        let text =
            format!("<operand_index = {operand} : index, op_type = matmul, element_types = [{lhs}, {rhs}, {sum}]>");
        OPEN_ENCODINGS[0].attr(Attrs::default().with("text", text))
    }

    pub fn of(ty: &Type) -> Option<Self> {
        let text = super::of(ty)?.as_instance(&OPEN_ENCODINGS[0])?.get("text")?.as_str()?;
        let after = |key: &str| Some(text.split_once(key)?.1.trim_start().strip_prefix('=')?.trim_start());
        let operand = after("operand_index")?.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
        let listed = after("element_types")?.split_inclusive(']').next()?;
        let listed = tilery_ir::parse::parse_attribute(crate::registry(), listed).ok()?;
        let types: Vec<Type> = listed.as_array()?.iter().map(|ty| ty.as_type().cloned()).collect::<Option<_>>()?;
        let is_product = after("op_type")?.starts_with("matmul") && operand < 3;
        Some(Self { operand, types: types.try_into().ok().filter(|_| is_product)? })
    }
}
