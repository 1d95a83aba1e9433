//! Ops that move, repeat or mask elements by their position.

use super::{OnnxOp, op};
use crate::onnx::emit::{Emitter, Tensor};
use crate::onnx::node::{self, Node, bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_ir::{AffineExpr, AffineMap, Result};

pub const OPS: &[OnnxOp] = &[
    op("Transpose", 1, transpose).with("perm"),
    op("Expand", 8, expand),
    op("Concat", 4, |e, n| e.concat(&n.alike_from(0)?, node::axis(n.required_int("axis")?, n.input(0)?.rank())?))
        .with("axis"),
    op("Tile", 6, tile),
    op("DepthToSpace", 1, depth_to_space).with("blocksize mode"),
    op("SpaceToDepth", 1, space_to_depth).with("blocksize mode"),
    op("Trilu", 14, triangle).with("upper"),
];

fn transpose(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.input(0)?;
    let order =
        n.ints("perm")?.map_or_else(|| Ok((0..x.rank()).rev().collect()), |perm| node::axes(&perm, x.rank()))?;
    ensure!(order.len() == x.rank(), "'perm' has {} axes, but the input has {}", order.len(), x.rank());
    Ok(e.transpose(x, &order))
}

fn expand(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, wanted) = (n.input(0)?, e.sizes(n.input(1)?)?);
    e.require_sizes(&wanted)?;
    let dims = e.broadcast_shape([&x.dims[..], &wanted])?;
    Ok(e.expand(x, &dims))
}

fn tile(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let (x, repeats) = (n.input(0)?, e.sizes(n.input(1)?)?);
    ensure!(repeats.len() == x.rank(), "it has {} repeats for {} dimensions", repeats.len(), x.rank());
    e.require_sizes(&repeats)?;
    let (mut spread, mut reads) = (Vec::new(), Vec::new());
    for (repeat, size) in repeats.iter().zip(&x.dims) {
        spread.extend(Some(repeat.clone()).filter(|repeat| !repeat.is(1)));
        reads.push(AffineExpr::dim(spread.len()));
        spread.push(size.clone());
    }
    let repeated = e.view(x, &spread, reads);
    Ok(e.reshape(&repeated, &repeats.iter().zip(&x.dims).map(|(repeat, size)| repeat * size).collect::<Vec<_>>()))
}

/// The image's four sizes, the block's side, and whether the channel is the outer part of the depth.
fn blocks(n: &Node) -> Result<([Size; 4], i64, bool)> {
    let (x, side) = (n.input(0)?, n.required_int("blocksize")?);
    let Ok(dims) = x.dims.clone().try_into() else { bail!("its input has {} dimensions, not 4", x.rank()) };
    ensure!((1..1 << 16).contains(&side), "the block size cannot be {side}");
    Ok((dims, side, n.choice("mode", &["DCR", "CRD"])? == "CRD"))
}

/// One of `parts` equal parts.
pub fn share(e: &mut Emitter, size: &Size, parts: i64, what: &str) -> Result<Size> {
    let share = e.floor_div(size, parts);
    let exact = e.compare(IntPredicate::Eq, &(share.clone() * parts), size);
    e.require(exact, &format!("{what}, {}, must be a multiple of {parts}", e.describe(size)))?;
    Ok(share)
}

fn depth_to_space(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let ([batch, depth, height, width], side, channel_first) = blocks(n)?;
    let channels = share(e, &depth, side * side, "the number of channels")?;
    let (parts, order) = match channel_first {
        true => ([channels.clone(), side.into(), side.into()], [0, 1, 4, 2, 5, 3]),
        false => ([side.into(), side.into(), channels.clone()], [0, 3, 4, 1, 5, 2]),
    };
    let split = e.regroup(n.input(0)?, 1..2, &parts);
    let moved = e.transpose(&split, &order);
    Ok(e.reshape(&moved, &[batch, channels, height * side, width * side]))
}

fn space_to_depth(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let ([batch, channels, height, width], side, channel_first) = blocks(n)?;
    let (rows, columns) = (share(e, &height, side, "the height")?, share(e, &width, side, "the width")?);
    let split = e.regroup(n.input(0)?, 2..4, &[rows.clone(), side.into(), columns.clone(), side.into()]);
    let moved = e.transpose(&split, if channel_first { &[0, 1, 3, 5, 2, 4] } else { &[0, 3, 5, 1, 2, 4] });
    Ok(e.reshape(&moved, &[batch, channels * (side * side), rows, columns]))
}

fn triangle(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.input(0)?;
    ensure!(x.rank() >= 2, "its input needs at least 2 dimensions");
    let diagonal = n.sizes(e, "k", 1)?.unwrap_or_else(|| vec![0.into()]);
    let [diagonal] = &diagonal[..] else { bail!("'k' must be one number") };
    let (diagonal, keeps) =
        (e.index(diagonal), if n.flag("upper", true)? { IntPredicate::Sge } else { IntPredicate::Sle });
    Ok(e.generate(&[(x, AffineMap::identity(x.rank()))], &x.dims, x.element, |b, indices, args| {
        let distance = b.binary(&arith::SUBI, indices[x.rank() - 1], indices[x.rank() - 2]);
        let (kept, zero) = (b.cmpi(keeps, distance, diagonal), b.number(0.0, &x.element.ty()));
        b.select(kept, args[0], zero)
    }))
}
