//! Computes on scalars what a StableHLO body computes on tensors of no axes.

use super::control::is_among_first;
use super::{Lowered, scalar};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::{linalg, scf, stablehlo, tensor};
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
    run(b, block, args, &HashMap::default())
}

/// `outer` has the scalars of the blocks around this one.
fn run(b: &mut Builder, block: Block, args: &[Value], outer: &HashMap<Value, Value>) -> Lowered<Vec<Value>> {
    let mut scalars = outer.clone();
    scalars.extend(b.args(block).iter().copied().zip(args.iter().copied()));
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
        if b.is(op, &linalg::YIELD) {
            return Ok(b.operands(op).iter().map(|value| *scalars.get(value).unwrap_or(value)).collect());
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
            "stablehlo.while" => while_loop(b, op, &operands, scalars)?,
            "tensor.empty" => {
                let element = b.ty(b.result(op)).element().clone();
                vec![b.number(0.0, &element)]
            }
            "linalg.generic" if b.ty(b.result(op)).rank() == 0 => run(b, b.body(op), &operands, scalars)?,
            _ if stablehlo::elementwise_arity(b.def(op)).is_some() => vec![scalar::compute(b, op, &operands)?],
            _ => return Err(refusal()),
        };
        scalars.extend(b.results(op).iter().copied().zip(results));
    }
    Err("its body does not return".into())
}

/// Earlier passes leave the functions of CHLO and of complex numbers as generics. Says whether `op` is their scalar code.
fn copy_scalar_code(b: &mut Builder, op: Op, scalars: &mut HashMap<Value, Value>) -> bool {
    let is_scalar = b.results(op).iter().all(|&result| b.ty(result).is_scalar());
    if !is_scalar || !matches!(b.def(op).dialect(), "arith" | "math" | "scf") {
        return false;
    }
    let mut mapping = Mapping::default();
    let used = b.operands(op).iter().copied().chain(b.captures(op));
    used.for_each(|value| mapping.insert(value, *scalars.get(&value).unwrap_or(&value)));
    let copy = b.clone_op(op, &mut mapping);
    scalars.extend(b.results(op).iter().copied().zip(b.results(copy).iter().copied()));
    true
}

fn while_loop(b: &mut Builder, op: Op, starts: &[Value], scalars: &HashMap<Value, Value>) -> Lowered<Vec<Value>> {
    let [condition, body] = [0, 1].map(|region| b.blocks(b.regions(op)[region])[0]);
    let mut refusals = [None, None];
    let [in_condition, in_body] = &mut refusals;
    let before = |b: &mut Builder, args: &[Value]| {
        let goes_on = run(b, condition, args, scalars).map_err(|why| *in_condition = Some(why));
        (goes_on.map_or_else(|()| b.int(0, &Type::I1), |values| values[0]), args.to_vec())
    };
    let results = scf::while_loop(b, starts, before, |b, args| {
        run(b, body, args, scalars).map_err(|why| *in_body = Some(why)).unwrap_or_default()
    });
    refusals.into_iter().flatten().next().map_or(Ok(results), Err)
}

/// Selects among the results of all the branches. Only a loop could fail to end, so its branch runs only when chosen.
fn branches(b: &mut Builder, op: Op, chooser: Value, scalars: &mut HashMap<Value, Value>) -> Lowered<Vec<Value>> {
    let (blocks, mut chosen) = (b.child_blocks(op).collect::<Vec<_>>(), Vec::new());
    let has_loop = b.descendants(op).into_iter().any(|inner| b.name(inner) == "stablehlo.while");
    for (number, &block) in blocks.iter().enumerate().rev() {
        let mut is_taken =
            if number + 1 < blocks.len() { is_among_first(b, chooser, number + 1) } else { b.int(1, &Type::I1) };
        if has_loop && number > 0 {
            let is_earlier = is_among_first(b, chooser, number);
            is_taken = b.binary(&arith::XORI, is_taken, is_earlier);
        }
        let values = if has_loop { run_if(b, is_taken, block, scalars)? } else { build_with(b, block, scalars)? };
        let select = |(at, value)| chosen.get(at).map_or(value, |&later| b.select(is_taken, value, later));
        chosen = values.into_iter().enumerate().map(select).collect();
    }
    Ok(chosen)
}

/// What a block of no arguments returns, or else zeros.
fn run_if(b: &mut Builder, condition: Value, block: Block, scalars: &HashMap<Value, Value>) -> Lowered<Vec<Value>> {
    let types: Vec<Type> = b.operands(b.terminator(block)).iter().map(|&value| b.ty(value).element().clone()).collect();
    let mut refusal = None;
    let then = |b: &mut Builder| run(b, block, &[], scalars).map_err(|why| refusal = Some(why)).unwrap_or_default();
    let results = scf::if_else(b, condition, &types, then, |b| types.iter().map(|ty| b.number(0.0, ty)).collect());
    refusal.map_or(Ok(results), Err)
}
