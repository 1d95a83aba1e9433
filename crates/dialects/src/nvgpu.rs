//! The matrix instructions and asynchronous copies of NVIDIA's GPUs, on what each lane holds.
//!
//! MLIR gives these vectors a row for each register. Flat ones with the same elements mean the same.

use crate::gpu::is_workgroup_memory;
use crate::iree_gpu::Mma;
use tilery_ir::definition::{
    AttrKind, INDEX, MEMREF, TypeRule, VECTOR, Verdict, attr, many, one, optional, optional_attr,
};
use tilery_ir::{Attr, Attrs, Builder, Dialect, Ir, Op, OpDef, ParametricDef, Traits, Type, Value, ensure};

/// The sizes of an asynchronous copy. Only the last can go past the first-level cache.
pub const COPY_BYTES: [i64; 3] = [4, 8, 16];
const REGISTER_BITS: i64 = 32;

pub static TOKEN: ParametricDef =
    ParametricDef::new("nvgpu.device.async.token", "Stands for copies that may not have finished, and has no value");

pub fn token() -> Type {
    TOKEN.ty(Attrs::default())
}

const A_TOKEN: TypeRule = TypeRule::Exactly(token);

// All lanes take part in the first two, so neither is ever merged or moved.
crate::define_ops! { OPS:
    MMA_SYNC = OpDef::new("nvgpu.mma.sync", "A product of matrices that the 32 lanes of a warp hold, added to a third")
        .with(Traits::ERASABLE)
        .attrs(&[attr("mmaShape", AttrKind::Array)])
        .operands(&[one("matrixA", VECTOR), one("matrixB", VECTOR), one("matrixC", VECTOR)])
        .results(&[one("res", VECTOR)])
        .format(
            "`(` $matrixA `,` $matrixB `,` $matrixC `)` attr-dict `:` `(` type($matrixA) `,` type($matrixB) `,` \
             type($matrixC) `)` `->` type($res)",
        )
        .verify(verify_mma);
    LDMATRIX = OpDef::new("nvgpu.ldmatrix", "Deals out matrices of 8 rows of 16 bytes, each row named by one lane")
        .with(Traits::ERASABLE)
        .attrs(&[attr("transpose", AttrKind::Bool), attr("numTiles", AttrKind::I32)])
        .operands(&[one("srcMemref", MEMREF), many("indices", INDEX)])
        .results(&[one("res", VECTOR)])
        .format("$srcMemref `[` $indices `]` attr-dict `:` type($srcMemref) `->` type($res)")
        .verify(verify_ldmatrix);
    /// Both addresses must be multiples of its size. Past `srcElements` it writes zeros, and reads nothing.
    ASYNC_COPY = OpDef::new("nvgpu.device_async_copy", "Starts a copy of neighbouring elements to workgroup memory")
        .attrs(&[attr("dstElements", AttrKind::Index), optional_attr("bypassL1", AttrKind::Unit)])
        .operands(&[
            one("dst", MEMREF),
            many("dstIndices", INDEX),
            one("src", MEMREF),
            many("srcIndices", INDEX),
            optional("srcElements", INDEX),
        ])
        .results(&[one("asyncToken", A_TOKEN)])
        .format(
            "$src `[` $srcIndices `]` `,` $dst `[` $dstIndices `]` `,` $dstElements (`,` $srcElements^)? attr-dict `:` \
             type($src) `to` type($dst)",
        )
        .verify(verify_copy);
    ASYNC_CREATE_GROUP = OpDef::new("nvgpu.device_async_create_group", "Makes a group of the thread's copies that are in none")
        .operands(&[many("inputTokens", A_TOKEN)])
        .results(&[one("asyncToken", A_TOKEN)])
        .format("$inputTokens attr-dict");
    ASYNC_WAIT = OpDef::new("nvgpu.device_async_wait", "Waits for all of the thread's groups of copies but the last few")
        .attrs(&[optional_attr("numGroups", AttrKind::I32)])
        .operands(&[one("asyncDependencies", A_TOKEN)])
        .format("$asyncDependencies attr-dict")
        .verify(|ir, op| {
            ensure!(ir.int_attr(op, "numGroups").unwrap_or(0) >= 0, "cannot have a negative 'numGroups'");
            Ok(())
        });
}

fn shape_of(ir: &Ir, op: Op) -> String {
    let sizes = ir.attr(op, "mmaShape").and_then(Attr::to_ints).unwrap_or_default();
    sizes.iter().map(i64::to_string).collect::<Vec<_>>().join("x")
}

/// The instruction that an [`MMA_SYNC`] stands for.
pub fn mma_of(ir: &Ir, op: Op) -> Option<Mma> {
    let [factor, sum] = [0, 2].map(|index| ir.ty(ir.operand(op, index)).element().to_string().to_uppercase());
    Mma::named(&format!("NV_MMA_SYNC_{sum}_{}_{factor}", shape_of(ir, op)))
}

fn verify_mma(ir: &Ir, op: Op) -> Verdict {
    let types = [0, 1, 2].map(|index| ir.ty(ir.operand(op, index)));
    let [a, b, c] = types.map(Type::element);
    ensure!(a == b, "needs two factors of one element type");
    ensure!(ir.ty(ir.result(op)) == types[2], "needs a result of its third operand's type");
    let mma = mma_of(ir, op)
        .ok_or_else(|| format!("has no instruction that adds a {} product of {a} to {c}", shape_of(ir, op)))?;
    let held = mma.layouts().map(|[first, second]| first.held() * second.held());
    ensure!(types.map(Type::element_count) == held.map(Some), "needs {held:?} elements of its operands in a lane");
    Ok(())
}

fn verify_indices(ir: &Ir, op: Op, memory: &str, indices: &str) -> Verdict {
    let rank = ir.ty(ir.get(op, memory)).rank();
    ensure!(ir.port(op, indices).len() == rank, "needs {rank} indices into '{memory}'");
    Ok(())
}

fn bits_of(ty: &Type) -> i64 {
    ty.element().bits().map_or(0, i64::from)
}

fn verify_ldmatrix(ir: &Ir, op: Op) -> Verdict {
    let (memory, result) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.result(op)));
    verify_indices(ir, op, "srcMemref", "indices")?;
    ensure!(is_workgroup_memory(memory), "can read only workgroup memory");
    ensure!(memory.element() == result.element(), "needs a result of the memref's element type");
    let (tiles, bits) = (ir.int_attr(op, "numTiles").unwrap_or(0), bits_of(result));
    ensure!([1, 2, 4].contains(&tiles), "can read 1, 2 or 4 tiles, not {tiles}");
    ensure!([8, 16, 32].contains(&bits), "needs elements of 8, 16 or 32 bits");
    ensure!(bits == 16 || !is_transposed(ir, op), "can transpose only elements of 16 bits");
    let held = tiles * REGISTER_BITS / bits;
    ensure!(result.element_count() == Some(held), "needs a result of {held} elements");
    Ok(())
}

pub fn is_transposed(ir: &Ir, ldmatrix: Op) -> bool {
    ir.attr(ldmatrix, "transpose") == Some(&Attr::from(true))
}

fn verify_copy(ir: &Ir, op: Op) -> Verdict {
    let [from, to] = ["src", "dst"].map(|port| ir.ty(ir.get(op, port)));
    verify_indices(ir, op, "src", "srcIndices")?;
    verify_indices(ir, op, "dst", "dstIndices")?;
    ensure!(is_workgroup_memory(to) && !is_workgroup_memory(from), "can copy only from global to workgroup memory");
    ensure!(from.element() == to.element(), "needs two memrefs of one element type");
    let bits = ir.int_attr(op, "dstElements").unwrap_or(0).saturating_mul(bits_of(to));
    ensure!(COPY_BYTES.map(|bytes| 8 * bytes).contains(&bits), "can copy only 4, 8 or 16 bytes");
    ensure!(bits == 8 * COPY_BYTES[2] || ir.attr(op, "bypassL1").is_none(), "needs 16 bytes for 'bypassL1'");
    Ok(())
}

/// `c + a * b`. Integers are signed.
pub fn mma(builder: &mut Builder, mma: &Mma, a: Value, b: Value, c: Value) -> Value {
    let ty = builder.ty(c).clone();
    builder.op(&MMA_SYNC).operands(&[a, b, c]).attr("mmaShape", Attr::array(mma.sizes)).value(ty)
}

/// A flat vector with a register of each tile. Lanes `8 * t` and on each give the `index` of a row of tile `t`.
pub fn ldmatrix(b: &mut Builder, memory: Value, index: Value, tiles: i64, transposes: bool) -> Value {
    let ty = b.ty(memory);
    let ty = Type::vector([tiles * REGISTER_BITS / bits_of(ty)], ty.element().clone());
    let op = b.op(&LDMATRIX).operand(memory).operands(&[index]);
    op.attr("numTiles", Attr::int(tiles, Type::I32)).attr("transpose", transposes).value(ty)
}

/// From and to a flat memory at an index. Only the first `present` of the elements are read, if that is given.
pub fn async_copy(b: &mut Builder, from: [Value; 2], to: [Value; 2], elements: i64, present: Option<Value>) -> Value {
    let is_widest = elements * bits_of(b.ty(to[0])) == 8 * COPY_BYTES[2];
    let op = b.op(&ASYNC_COPY).operand(to[0]).operands(&to[1..]).operand(from[0]).operands(&from[1..]);
    let op = op.operands(present.as_slice()).attr("dstElements", Attr::index(elements));
    if is_widest { op.attr("bypassL1", Attr::Unit) } else { op }.value(token())
}

pub fn create_group(b: &mut Builder) -> Value {
    b.op(&ASYNC_CREATE_GROUP).operands(&[]).value(token())
}

/// Waits until at most `pending` groups are unfinished, whichever group the token is of.
pub fn wait(b: &mut Builder, group: Value, pending: i64) {
    b.op(&ASYNC_WAIT).operand(group).attr("numGroups", Attr::int(pending, Type::I32)).build();
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: OPS.to_vec(), types: vec![&TOKEN], ..Dialect::default() }
}
