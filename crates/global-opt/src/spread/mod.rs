//! One thread goes along each row of a scan, sort or top-k, and through all updates of a scatter. That leaves a GPU idle,
//! and lavapipe cuts such loops short. So long ones become several dispatches, each of many threads with little to do.

mod scan;
mod scatter;
mod sort;
mod top_k;

use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::iree_codegen::is_steered;
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::target::Target;
use tilery_dialects::{access, flow, linalg_ext, math, scf, tensor};
use tilery_ir::{AffineMap, Builder, Mapping, Op, OpDef, Type, Value};
use tilery_passes::Pass;

pub static SPREAD_SEQUENTIAL_OPS: Pass = Pass::new(
    "tilery-spread-sequential-ops",
    "For a GPU, turns each long scan, sort, top-k and scatter into dispatches that many threads share",
    |ir, root, _| {
        if !Target::of(ir, root).is_gpu() {
            return Ok(());
        }
        type Rewrite = fn(&mut Builder, Op) -> Option<()>;
        let rewrites: [(&'static OpDef, Rewrite); 4] = [
            (&linalg_ext::SCAN, scan::spread),
            (&linalg_ext::SORT, sort::spread),
            (&linalg_ext::TOP_K, top_k::spread),
            (&linalg_ext::SCATTER, scatter::spread),
        ];
        // All are found first, since the rewrites build short ops of these kinds.
        for (ops, rewrite) in rewrites.map(|(def, rewrite)| (ir.find_all(root, def), rewrite)) {
            for op in ops {
                if !is_steered(ir, op) && !access::is_in_kernel(ir, op) {
                    rewrite(&mut Builder::before(ir, op), op);
                }
            }
        }
        Ok(())
    },
);

/// The longest row that is left to one thread.
const SHORT_ROW: i64 = 2048;
/// Positions are kept in 32 bits.
const LONGEST_ROW: i64 = i32::MAX as i64;

/// Replaces `op` by what `build` gives where `steps` exceeds `most`. If that is open, the host chooses in each call.
fn replace_if_long(
    b: &mut Builder,
    op: Op,
    (steps, most): (&Size, i64),
    build: impl FnOnce(&mut Builder) -> Vec<Value>,
) -> Option<()> {
    steps.as_constant().is_none_or(|steps| (most + 1..=LONGEST_ROW).contains(&steps)).then_some(())?;
    let results = b.results(op).to_vec();
    let (types, sizes) = (b.types(&results), Vec::from_iter(results.iter().map(|&it| symbolic::dims(b, it))));
    let spread = |b: &mut Builder| {
        let like_old = build(b).into_iter().zip(&types).zip(&sizes);
        like_old.map(|((new, ty), sizes)| flow::reshape_to(b, new, ty.clone(), sizes)).collect()
    };
    let new: Vec<Value> = if steps.as_constant().is_some() {
        spread(b)
    } else {
        let (excess, span) = ((steps.clone() - (most + 1)).materialize(b), b.index(LONGEST_ROW - most));
        let is_long = b.cmpi(IntPredicate::Ult, excess, span);
        let chosen = scf::if_else(b, is_long, &types, spread, |b| {
            let copy = b.clone_op(op, &mut Mapping::default());
            b.results(copy).to_vec()
        });
        chosen.into_iter().zip(&sizes).map(|(result, sizes)| flow::tie_shape(b, result, sizes)).collect()
    };
    b.replace_op(op, &new);
    Some(())
}

/// New tensors of these sizes, whose elements `body` computes from their position.
fn tabulate(
    b: &mut Builder,
    sizes: &[Size],
    elements: &[Type],
    body: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let mut generic = Generic::with_loops(sizes.len(), 0);
    for element in elements {
        generic = generic.output(tensor::empty(b, sizes, element.clone()), AffineMap::identity(sizes.len()));
    }
    let op = generic.build(b, |b, _| {
        let at = Vec::from_iter((0..sizes.len()).map(|axis| linalg::index(b, axis)));
        body(b, &at)
    });
    b.results(op).to_vec()
}

fn elements_of(b: &Builder, tensors: &[Value]) -> Vec<Type> {
    tensors.iter().map(|&tensor| b.ty(tensor).element().clone()).collect()
}

/// An element of each tensor. A position that is out of range means the nearest.
fn read(b: &mut Builder, tensors: &[Value], at: &[Value]) -> Vec<Value> {
    tensors.iter().map(|&source| tensor::extract(b, source, at)).collect()
}

/// Reads a tensor of positions.
fn read_position(b: &mut Builder, positions: Value, at: &[Value]) -> Value {
    let position = tensor::extract(b, positions, at);
    b.cast(&arith::INDEX_CASTUI, position, &Type::Index)
}

/// The list with `new` in place of its entry at `axis`.
fn spliced<T: Clone>(list: &[T], axis: usize, new: &[T]) -> Vec<T> {
    [&list[..axis], new, &list[axis + 1..]].concat()
}

/// Builds a copy of the op's region.
fn call_region(b: &mut Builder, op: Op, args: &[Value]) -> Vec<Value> {
    linalg::inline_body(b, op, &Vec::from_iter(args.iter().copied().map(Some)), &AffineMap::identity(0))
}

/// `major * stride + minor`
fn linear(b: &mut Builder, major: Value, stride: Value, minor: Value) -> Value {
    let start = b.binary(&arith::MULI, major, stride);
    b.binary(&arith::ADDI, start, minor)
}

/// What an op of `arith` gives for two sizes.
fn computed(b: &mut Builder, def: &'static OpDef, lhs: &Size, rhs: &Size) -> Size {
    let [lhs, rhs] = [lhs, rhs].map(|size| size.materialize(b));
    let result = b.binary(def, lhs, rhs);
    Shapes::default().size(b, result)
}

/// How many bits it takes to write a size.
fn bits_in(b: &mut Builder, size: &Size) -> Value {
    let size = size.materialize(b);
    let (number, all) = (b.cast(&arith::INDEX_CAST, size, &Type::I64), b.int(64, &Type::I64));
    let unused = b.unary(&math::CTLZ, number);
    let bits = b.binary(&arith::SUBI, all, unused);
    b.cast(&arith::INDEX_CAST, bits, &Type::Index)
}
