//! Computes on scalars what a StableHLO body computes on tensors of no axes.

use super::control::is_among_first;
use super::{Lowered, scalar};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::{stablehlo, tensor};
use tilery_ir::{Block, Builder, HashMap, InsertPoint, Mapping, Op, Type, Value};

/// A body that is known to compile.
pub(super) struct Body {
    block: Block,
    pub args: Vec<Type>,
    pub results: Vec<Type>,
}

impl Body {
    /// The op's region of this number.
    pub fn of(b: &mut Builder, op: Op, region: usize) -> Lowered<Self> {
        let &block = b.blocks(b.regions(op)[region]).first().ok_or("it has no body")?;
        let elements = |values: &[Value]| values.iter().map(|&value| b.ty(value).element().clone()).collect::<Vec<_>>();
        let body = Self { block, args: elements(b.args(block)), results: elements(b.operands(b.terminator(block))) };
        let refusal = try_out(b, &body.args, |b, args| build(b, block, args).err());
        refusal.map_or(Ok(body), Err)
    }

    pub fn apply(&self, b: &mut Builder, args: &[Value]) -> Vec<Value> {
        build(b, self.block, args).expect("the body was tried out")
    }

    /// For a body that takes all of one side, and then all of the other.
    pub fn combine(&self, b: &mut Builder, lhs: &[Value], rhs: &[Value]) -> Vec<Value> {
        self.apply(b, &[lhs, rhs].concat())
    }

    /// For a body that takes the two sides in pairs.
    pub fn compare(&self, b: &mut Builder, lhs: &[Value], rhs: &[Value]) -> Value {
        self.apply(b, &lhs.iter().zip(rhs).flat_map(|(&lhs, &rhs)| [lhs, rhs]).collect::<Vec<_>>())[0]
    }
}

/// Builds ops only to look at them.
pub(super) fn try_out<T>(b: &mut Builder, args: &[Type], build: impl FnOnce(&mut Builder, &[Value]) -> T) -> T {
    let scratch = b.new_block(args);
    let args = b.args(scratch).to_vec();
    let found = build(&mut b.at(InsertPoint::End(scratch)), &args);
    b.ops(scratch).into_iter().rev().for_each(|op| b.erase(op));
    found
}

fn build(b: &mut Builder, block: Block, args: &[Value]) -> Lowered<Vec<Value>> {
    let mut scalars = b.args(block).iter().copied().zip(args.iter().copied()).collect();
    build_with(b, block, &mut scalars)
}

fn captured(b: &mut Builder, tensor: Value) -> Value {
    let position: Vec<Value> = (0..b.ty(tensor).rank()).map(|_| b.index(0)).collect();
    tensor::extract(b, tensor, &position)
}

fn build_with(b: &mut Builder, block: Block, scalars: &mut HashMap<Value, Value>) -> Lowered<Vec<Value>> {
    for op in b.ops(block) {
        let name = b.name(op);
        if copy_scalar_code(b, op, scalars) {
            continue;
        }
        let refusal = || format!("its body has a '{name}' that is not arithmetic on single numbers");
        let is_single = |ty: &Type| ty.is_tensor() && ty.element_count() == Some(1) && ty.element().is_scalar();
        if !b.operands(op).iter().chain(b.results(op)).all(|&value| is_single(b.ty(value))) {
            return Err(refusal());
        }
        let operands = b.operands(op).to_vec().into_iter();
        let operands: Vec<Value> =
            operands.map(|value| scalars.get(&value).copied().unwrap_or_else(|| captured(b, value))).collect();
        let results = match name {
            "stablehlo.return" | "func.return" => return Ok(operands),
            "stablehlo.constant" | "arith.constant" => {
                let number = b.attr(op, "value").and_then(|value| value.as_dense()).ok_or_else(refusal)?.element(0);
                vec![b.constant(number)]
            }
            "stablehlo.broadcast_in_dim" | "stablehlo.reshape" | "stablehlo.optimization_barrier" => operands,
            "stablehlo.if" | "stablehlo.case" => branches(b, op, operands[0], scalars)?,
            _ if stablehlo::elementwise_arity(b.def(op)).is_some() => vec![scalar::compute(b, op, &operands)?],
            _ => return Err(refusal()),
        };
        scalars.extend(b.results(op).iter().copied().zip(results));
    }
    Err("its body does not return".into())
}

/// Earlier passes leave the functions of CHLO and of complex numbers as scalar code. Says whether `op` is part of that.
fn copy_scalar_code(b: &mut Builder, op: Op, scalars: &mut HashMap<Value, Value>) -> bool {
    let &[result] = b.results(op) else { return false };
    let known = |value: Value| scalars.get(&value).copied();
    let copy = match (b.name(op), b.operands(op)) {
        ("tensor.extract", &[source]) => known(source).unwrap_or_else(|| captured(b, source)),
        ("tensor.from_elements", &[element]) => known(element).unwrap_or(element),
        _ if matches!(b.def(op).dialect(), "arith" | "math" | "scf") && b.ty(result).is_scalar() => {
            let mut mapping = Mapping::default();
            let used = b.operands(op).iter().copied().chain(b.captures(op));
            used.for_each(|value| mapping.insert(value, known(value).unwrap_or(value)));
            let copy = b.clone_op(op, &mut mapping);
            b.result(copy)
        }
        _ => return false,
    };
    scalars.insert(result, copy);
    true
}

/// Nothing in a body can fail, so every branch is computed, and one is selected.
fn branches(b: &mut Builder, op: Op, chooser: Value, scalars: &mut HashMap<Value, Value>) -> Lowered<Vec<Value>> {
    let (blocks, mut chosen) = (b.child_blocks(op).collect::<Vec<_>>(), Vec::new());
    for (number, &block) in blocks.iter().enumerate().rev() {
        let values = build_with(b, block, scalars)?;
        let is_taken = is_among_first(b, chooser, number + 1);
        let select = |(at, value)| chosen.get(at).map_or(value, |&later| b.select(is_taken, value, later));
        chosen = values.into_iter().enumerate().map(select).collect();
    }
    Ok(chosen)
}
