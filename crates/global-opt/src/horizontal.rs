//! Merges products of one tensor with several constant matrices, such as the queries, keys and values of
//! attention, into one product with the matrices side by side. Other matrices would be copied at each
//! call, so their products are merged only on request.

use crate::constants::ConstantExprs;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::flow;
use tilery_dialects::iree_codegen::is_steered;
use tilery_dialects::linalg::{self, Contraction, Generic, Tiling};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::tensor::{self, Slice};
use tilery_ir::{AffineMap, Block, Builder, HashMap, InsertPoint, Ir, Location, Op, Type, Value};
use tilery_passes::Pass;

pub static FUSE_HORIZONTAL_CONTRACTIONS: Pass = Pass::new(
    "iree-dispatch-creation-fuse-horizontal-contractions",
    "Merges contractions of one tensor with different constant weights, and their biases",
    |ir, root, options| {
        let (joins_variables, limit) = (options.get(VARIABLE_WEIGHTS, false)?, options.get(LIMIT, MOST_BRANCHES)?);
        let constants = ConstantExprs::new(ir, root);
        let ops = ir.descendants(root);
        let mut positions: HashMap<Op, usize> = ops.iter().copied().zip(0..).collect();
        let (mut groups, mut numbers): (Vec<Vec<Branch>>, HashMap<Key, usize>) = Default::default();
        let branches = ops.into_iter().filter_map(|op| Branch::of(ir, &constants, op));
        for (key, branch) in branches.filter(|(_, branch)| branch.is_constant || joins_variables) {
            let number = *numbers.entry(key).or_insert(groups.len());
            groups.resize_with(groups.len().max(number + 1), Vec::new);
            groups[number].push(branch);
        }
        for group in groups.iter().flat_map(|group| group.chunks(limit.clamp(1, MOST_BRANCHES))) {
            let ready: Vec<&Branch> = group.iter().filter(|branch| branch.is_ready_at(ir, group[0].op)).collect();
            if ready.len() > 1 {
                merge(ir, &mut positions, &ready);
            }
        }
        Ok(())
    },
)
.options(&[VARIABLE_WEIGHTS, LIMIT])
.optional(true);

const VARIABLE_WEIGHTS: &str = "variable-weights";
const LIMIT: &str = "fusion-limit";

/// Columns come in whole vectors, so that each part starts at one.
const COLUMN_UNIT: i64 = 16;
/// Each part carries the locations of all, so a group without a bound would take quadratic time.
const MOST_BRANCHES: usize = 16;

/// What the contractions of a group have in common: the data and its block, the maps, the weights' type with
/// its columns left out, the sizes of the loops over rows that the data's shape leaves open, and whether
/// the weights are constant.
type Key = (Value, Block, Vec<AffineMap>, Type, Vec<Size>, bool);

/// A contraction whose result, after a bias if it has one, no elementwise op could have taken on.
struct Branch {
    op: Op,
    rhs: usize,
    is_constant: bool,
    /// The axis of the weights along which they are joined.
    axis: usize,
    columns: i64,
    bias: Option<Value>,
    last: Op,
}

impl Branch {
    fn of(ir: &Ir, constants: &ConstantExprs, op: Op) -> Option<(Key, Self)> {
        let contraction = Contraction::of(ir, op).filter(|_| !is_steered(ir, op))?;
        let (Tiling { lhs, rhs, m, n, .. }, generic) = (contraction.tiling()?, contraction.generic);
        let (weights, element) = (ir.ty(generic.inputs[rhs]), ir.ty(ir.result(op)).element());
        let axis = generic.maps[rhs].as_projection()?.iter().position(|&dim| dim == n)?;
        let is_plain = weights.has_static_shape()
            && weights.shape()[axis] % COLUMN_UNIT == 0
            && ir.ty(ir.result(op)).shape().last() == Some(&weights.shape()[axis])
            && element.is_float()
            && ir.operands(op).iter().all(|&value| ir.ty(value).element() == element)
            && !constants.is_constant(generic.inputs[lhs])
            && linalg::is_zero(ir, generic.outputs[0]);
        let biased = bias_after(ir, constants, op);
        let last = biased.map_or(op, |(add, _)| add);
        (is_plain && has_no_tail(ir, ir.result(last))).then_some(())?;
        let mut shape = weights.shape().to_vec();
        let columns = std::mem::take(&mut shape[axis]);
        let sizes = generic.loop_sizes(ir, &mut Shapes::default());
        let open = m.into_iter().filter(|&dim| generic.maps[lhs].position_of(dim).is_none());
        let rows = open.map(|dim| sizes[dim].clone()).collect();
        let is_constant = constants.is_constant(generic.inputs[rhs]);
        let key =
            (generic.inputs[lhs], ir.block_of(op)?, generic.maps.clone(), weights.with_shape(shape), rows, is_constant);
        Some((key, Self { op, rhs, is_constant, axis, columns, bias: biased.map(|(_, bias)| bias), last }))
    }

    /// Whether the weights can be had before `first`. Those computed later may depend on its result.
    fn is_ready_at(&self, ir: &Ir, first: Op) -> bool {
        let mut between = std::iter::successors(Some(first), |&op| ir.next(op)).take_while(|&op| op != self.op);
        self.is_constant || between.all(|op| !ir.results(op).contains(&ir.operand(self.op, self.rhs)))
    }
}

/// The only user of the op's result and its other input, if it adds a constant vector along the last axis.
fn bias_after(ir: &Ir, constants: &ConstantExprs, op: Op) -> Option<(Op, Value)> {
    let [add] = ir.users(ir.result(op))[..] else { return None };
    let generic = (ir.is(add, &linalg::GENERIC) && ir.operands(add).len() == 3 && ir.results(add).len() == 1)
        .then(|| Generic::of(ir, add))?;
    let side = generic.inputs.iter().position(|&input| input == ir.result(op))?;
    let (sum, bias) = (ir.produced_by(linalg::yielded(ir, add)[0], &arith::ADDF)?, *generic.inputs.get(1 - side)?);
    let adds_bias = generic.is_elementwise()
        && !is_steered(ir, add)
        && ir.args(ir.body(add))[..2].iter().all(|arg| ir.operands(sum).contains(arg))
        && generic.maps[side] == generic.maps[2]
        && generic.maps[1 - side].results == generic.maps[2].results[generic.loops() - 1..]
        && ir.ty(bias).has_static_shape()
        && ir.ty(ir.result(add)) == ir.ty(ir.result(op))
        && ir.block_of(add) == ir.block_of(op)
        && constants.is_constant(bias);
    adds_bias.then_some((add, bias))
}

/// A part of the merged result is a slice, which can no longer carry an elementwise op as its tail.
fn has_no_tail(ir: &Ir, value: Value) -> bool {
    let users = ir.users(value);
    let [user] = users[..] else { return !users.iter().all(|&user| is_elementwise(ir, user)) };
    let only_moves = ir.is(user, &flow::TENSOR_RESHAPE) || linalg::View::of(ir, user).is_some();
    if only_moves {
        return has_no_tail(ir, ir.result(user));
    }
    !is_elementwise(ir, user)
}

fn is_elementwise(ir: &Ir, op: Op) -> bool {
    ir.is(op, &linalg::GENERIC) && Generic::of(ir, op).is_elementwise()
}

fn merge(ir: &mut Ir, positions: &mut HashMap<Op, usize>, group: &[&Branch]) {
    let first = group[0];
    let weights: Vec<Value> = group.iter().map(|branch| ir.operand(branch.op, branch.rhs)).collect();
    for value in
        weights.iter().copied().filter(|_| first.is_constant).chain(group.iter().filter_map(|branch| branch.bias))
    {
        move_before(ir, positions, value, first.op);
    }
    let location = Location::fused(group.iter().map(|branch| ir.location(branch.op)));
    let (mut generic, mut sizes) = (Generic::of(ir, first.op), symbolic::dims(ir, ir.result(first.op)));
    let (mut b, last) = (Builder::new(ir, InsertPoint::Before(first.op), location), sizes.len() - 1);
    let element = b.ty(weights[0]).element().clone();
    sizes[last] = group.iter().map(|branch| branch.columns).sum::<i64>().into();
    let zero = b.number(0.0, &element);
    (generic.inputs[first.rhs], generic.outputs[0]) =
        (tensor::concat(&mut b, &weights, first.axis), linalg::filled(&mut b, zero, &sizes));
    let body = b.regions(first.op)[0];
    let body = b.clone_region(body, &mut Default::default());
    let product = generic.build_with(&mut b, body);
    let mut merged = b.result(product);
    if group.iter().any(|branch| branch.bias.is_some()) {
        let neutral = b.number(-0.0, &element);
        let parts: Vec<Value> = group
            .iter()
            .map(|branch| branch.bias.unwrap_or_else(|| linalg::filled(&mut b, neutral, &[branch.columns.into()])))
            .collect();
        let inputs = [
            (merged, AffineMap::identity(last + 1)),
            (tensor::concat(&mut b, &parts, 0), AffineMap::projection(last + 1, [last])),
        ];
        merged =
            linalg::elementwise(&mut b, &inputs, &sizes, element, |b, args| b.binary(&arith::ADDF, args[0], args[1]));
    }
    let (mut slice, mut parts) = (Slice::whole(&sizes), Vec::new());
    for branch in group {
        slice.sizes[last] = Size::from(branch.columns);
        let (part, ty) = (tensor::extract_slice(&mut b, merged, &slice), b.ty(b.result(branch.last)).clone());
        parts.push(flow::reshape_to(&mut b, part, ty, &slice.sizes));
        slice.offsets[last] = slice.offsets[last].clone() + branch.columns;
    }
    for (branch, part) in group.iter().zip(parts) {
        ir.replace_uses(ir.result(branch.last), part);
    }
}

/// Moves the constant expression that gives `value` before `op`, as far as it is not there yet.
fn move_before(ir: &mut Ir, positions: &mut HashMap<Op, usize>, value: Value, op: Op) {
    let place = positions[&op];
    let Some(producer) = ir.producer(value).filter(|producer| positions.get(producer).is_some_and(|&at| at > place))
    else {
        return;
    };
    for input in [ir.operands(producer), &ir.captures(producer)].concat() {
        move_before(ir, positions, input, op);
    }
    ir.move_op(producer, InsertPoint::Before(op));
    // Just before `op`: a group that starts earlier must move it again.
    positions.insert(producer, place);
}
