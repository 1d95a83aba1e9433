//! Ops that pass a value on and only advise the compiler, and the swizzles that one of them asks for.

use crate::arith::{self, ArithBuilder};
use tilery_ir::definition::{AttrKind, INDEX, TENSOR, TENSOR_OR_MEMREF, Verdict, attr, one, optional_attr, same_as};
use tilery_ir::{Attr, Attrs, Builder, Dialect, OpDef, ParametricDef, Value, ensure};

pub static ROTATE_ROWS: ParametricDef =
    ParametricDef::new("iree_codegen.rotate_rows", "A swizzle that rotates each row one access further than the last")
        .params(&[attr("row_width", AttrKind::I64), attr("access_width", AttrKind::I64)])
        .format("`<` $row_width `,` $access_width `>`")
        .verify(verify_widths);

/// A stride or a phase of 0 is absent.
pub static XOR_SHUFFLE: ParametricDef =
    ParametricDef::new("iree_codegen.xor_shuffle", "A swizzle that xors an access's column with its row's phase")
        .params(&[
            attr("row_width", AttrKind::I64),
            attr("access_width", AttrKind::I64),
            optional_attr("row_stride", AttrKind::I64),
            optional_attr("per_phase", AttrKind::I64),
        ])
        .format("`<` $row_width `,` $access_width (`,` $row_stride^)? (`,` $per_phase^)? `>`")
        .verify(|params| {
            verify_widths(params)?;
            let [row, access, stride, phase] =
                ["row_width", "access_width", "row_stride", "per_phase"].map(|name| params.int(name).unwrap_or(0));
            ensure!(stride >= 0 && stride % row == 0, "needs a row stride that is a multiple of the row's width");
            ensure!((0..=row / access).contains(&phase), "may keep a phase for at most {} rows", row / access);
            Ok(())
        });

fn verify_widths(params: &Attrs) -> Verdict {
    let [row, access] = ["row_width", "access_width"].map(|name| params.int(name).unwrap_or(0));
    ensure!(row > 0 && access > 0 && row % access == 0, "needs positive widths, with whole accesses in a row");
    Ok(())
}

/// IREE's `SwizzleAttrInterface`: where the elements of flat memory go, so that the rows' accesses spread over banks.
pub trait Swizzle {
    /// How many neighbours stay together. `None` for an attribute that is no swizzle.
    fn access_elements(&self) -> Option<i64>;

    /// Builds the place of the element that would be at `offset`.
    fn swizzle_offset(&self, b: &mut Builder, offset: Value) -> Option<Value>;
}

impl Swizzle for Attr {
    fn access_elements(&self) -> Option<i64> {
        self.as_instance(&ROTATE_ROWS).or(self.as_instance(&XOR_SHUFFLE))?.get("access_width")?.as_int()
    }

    fn swizzle_offset(&self, b: &mut Builder, offset: Value) -> Option<Value> {
        let swizzle = self.as_instance(&ROTATE_ROWS).or(self.as_instance(&XOR_SHUFFLE))?;
        let given = |name: &str| swizzle.get(name)?.as_int().filter(|&value| value > 0);
        let (row_width, access) = (given("row_width")?, given("access_width")?);
        let by = |b: &mut Builder, def: &'static OpDef, value: Value, number: i64| {
            let number = b.index(number);
            b.binary(def, value, number)
        };
        let (columns, within_row) = (row_width / access, by(b, &arith::REMUI, offset, row_width));
        let column = by(b, &arith::DIVUI, within_row, access);
        let row = by(b, &arith::DIVUI, offset, given("row_stride").unwrap_or(row_width));
        let moved = if swizzle.is(&ROTATE_ROWS) {
            let sum = b.binary(&arith::ADDI, column, row);
            by(b, &arith::REMUI, sum, columns)
        } else {
            let phase = by(b, &arith::DIVUI, row, given("per_phase").unwrap_or(1));
            let phase = by(b, &arith::REMUI, phase, columns);
            b.binary(&arith::XORI, column, phase)
        };
        let distance = b.binary(&arith::SUBI, moved, column);
        let distance = by(b, &arith::MULI, distance, access);
        Some(b.binary(&arith::ADDI, offset, distance))
    }
}

crate::define_ops! { HINT_OPS:
    FUSION_BARRIER = OpDef::new("iree_codegen.fusion_barrier", "A tensor that is in memory before anything reads it")
        .pure()
        .operands(&[one("source", same_as("result"))])
        .results(&[one("result", TENSOR)])
        .format("attr-dict $source `:` type($result)");
    SWIZZLE_HINT = OpDef::new("iree_codegen.swizzle_hint", "A view whose direct accesses may be swizzled")
        .pure()
        .operands(&[one("operand", same_as("result"))])
        .attrs(&[attr("swizzle", AttrKind::Such("a swizzle", |attr| attr.access_elements().is_some()))])
        .results(&[one("result", TENSOR_OR_MEMREF)])
        .format("$operand `[` $swizzle attr-dict `]` `:` type($result)");
    INDEX_HINT = OpDef::new("iree_codegen.index_hint", "An index, with how it varies from lane to lane")
        .pure()
        .operands(&[one("input", INDEX)])
        .attrs(&[attr("hint", AttrKind::Any)])
        .results(&[one("result", INDEX)])
        .format("$input `(` $hint `)` attr-dict `:` type($input)");
}

pub(super) fn part() -> Dialect {
    Dialect { ops: HINT_OPS.to_vec(), attrs: vec![&ROTATE_ROWS, &XOR_SHUFFLE], ..Dialect::default() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tilery_ir::parse::parse_attribute;
    use tilery_ir::{Location, Module};

    fn places(swizzle: &str, count: i64) -> Vec<i64> {
        let (swizzle, mut module) =
            (parse_attribute(crate::registry(), swizzle).unwrap(), Module::new(Location::UNKNOWN));
        let b = &mut module.builder();
        let place = |offset: i64| {
            let offset = b.index(offset);
            let place = swizzle.swizzle_offset(b, offset).unwrap();
            b.constant_int(place).unwrap()
        };
        (0..count).map(place).collect()
    }

    #[test]
    fn swizzles_move_whole_accesses_within_their_rows() {
        assert_eq!(places("#iree_codegen.rotate_rows<6, 2>", 18)[6..], [8, 9, 10, 11, 6, 7, 16, 17, 12, 13, 14, 15]);
        assert_eq!(places("#iree_codegen.xor_shuffle<4, 1>", 12), [0, 1, 2, 3, 5, 4, 7, 6, 10, 11, 8, 9]);
        assert_eq!(places("#iree_codegen.xor_shuffle<2, 1, 4, 2>", 12), [0, 1, 2, 3, 4, 5, 6, 7, 9, 8, 11, 10]);
    }
}
