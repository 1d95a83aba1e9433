//! The two ends of a Winograd convolution with a 3x3 filter, on channels-last images. Between them is one matrix
//! product for each point of a tile. A tile of `m` by `m` outputs has `m + 2` by `m + 2` points.

use crate::linalg::{INS_OUTS, RESULT_TYPES, STRUCTURED_OPERANDS, STRUCTURED_RESULTS, inputs, outputs};
use tilery_ir::definition::{AttrKind, AttrSpec, Verdict, optional_attr};
use tilery_ir::{Attr, Builder, DYNAMIC, Dialect, Ir, Op, OpDef, Type, Value, ensure};

/// Tiles of 6x6 sample polynomials at 0, infinity, and plus and minus two numbers. These two give less than half the
/// rounding error of the textbook's 1 and 2, which an op without the attribute `balanced` has.
pub const BALANCED_POINTS: [f64; 2] = [0.625, 1.5];
const ATTRS: &[AttrSpec] = &[optional_attr("balanced", AttrKind::Unit)];

const fn transform(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary)
        .pure()
        .operands(STRUCTURED_OPERANDS)
        .results(STRUCTURED_RESULTS)
        .attrs(ATTRS)
        .format("attr-dict custom<InsOuts>() custom<ResultTypes>(type($result_tensors))")
        .directives(&[INS_OUTS, RESULT_TYPES])
        .verify(verify)
}

crate::define_ops! { OPS:
    /// The image is `[batch, height, width, channel]`, and has two more rows and columns than its tiles step over.
    INPUT = transform("tilery.winograd.input_transform", "Turns an image into overlapping Winograd tiles");
    /// The image may end within the last tiles.
    OUTPUT = transform("tilery.winograd.output_transform", "Turns Winograd tiles into an image");
}

/// The operand or output of the shape `[batch, tile row, tile column, point row, point column, channel]`.
pub fn tiles(ir: &Ir, op: Op) -> Value {
    ir.operand(op, usize::from(ir.is(op, &INPUT)))
}

pub fn image(ir: &Ir, op: Op) -> Value {
    ir.operand(op, usize::from(ir.is(op, &OUTPUT)))
}

/// The outputs along one side of a tile.
pub fn tile_size(ir: &Ir, op: Op) -> i64 {
    ir.ty(tiles(ir, op)).shape()[3] - 2
}

pub fn points(ir: &Ir, op: Op) -> [f64; 2] {
    if ir.attr(op, "balanced").is_some() { BALANCED_POINTS } else { [1.0, 2.0] }
}

/// The transform has the [`BALANCED_POINTS`].
pub fn build(b: &mut Builder, def: &'static OpDef, input: Value, output: Value) -> Value {
    let ty = b.ty(output).clone();
    b.op(def).operand(input).operand(output).attr("balanced", Attr::Unit).value(ty)
}

fn verify(ir: &Ir, op: Op) -> Verdict {
    let fits = inputs(ir, op).len() == 1 && outputs(ir, op).len() == 1;
    ensure!(
        fits && ir.types(ir.results(op)) == ir.types(outputs(ir, op)),
        "needs one input, and one output like its result"
    );
    let (image, tiles) = (ir.ty(image(ir, op)), ir.ty(tiles(ir, op)));
    let is_f32 = |ty: &Type| ty.is_tensor() && *ty.element() == Type::F32;
    ensure!(
        is_f32(image) && is_f32(tiles) && image.rank() == 4 && tiles.rank() == 6,
        "needs f32 tensors of ranks 4 and 6"
    );
    let (image, tiles) = (image.shape(), tiles.shape());
    ensure!([4, 6].contains(&tiles[3]) && tiles[4] == tiles[3], "needs tiles of 4x4 or 6x6 points");
    let covers = |axis: usize| {
        let stepped = tiles[axis].saturating_mul(tiles[3] - 2);
        let is_right =
            if ir.is(op, &INPUT) { image[axis] == stepped.saturating_add(2) } else { image[axis] <= stepped };
        image[axis] == DYNAMIC || tiles[axis] == DYNAMIC || is_right
    };
    ensure!(
        image[0] == tiles[0] && image[3] == tiles[5] && covers(1) && covers(2),
        "has tiles that do not match its image"
    );
    Ok(())
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), ..Dialect::default() }
}
