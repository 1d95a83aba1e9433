//! Loops and branches, as those of `scf`.

use super::has_symbolic_sizes;
use crate::mlir::checked;
use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::{self, Size};
use tilery_dialects::{flow, scf, tensor};
use tilery_ir::{Block, Builder, Op, Type, Value};

/// Moves a block's ops to the builder's place, where they are lowered in their turn, and returns what it returns.
fn inline(b: &mut Builder, block: Block, args: &[Value], types: &[Type]) -> Vec<Value> {
    let point = b.point;
    let returned = b.inline_block(block, point, args);
    returned.into_iter().zip(types).map(|(value, ty)| checked::cast(b, value, ty.clone())).collect()
}

/// Whether the condition of an `if`, or the index of a `case`, chooses one of the first `count` branches, which
/// are not all. Read as unsigned, a negative index goes to the last.
pub(super) fn is_among_first(b: &mut Builder, chooser: Value, count: usize) -> Value {
    if *b.ty(chooser) == Type::I1 {
        return chooser;
    }
    let count = b.int(count as i64, &Type::I32);
    b.cmpi(IntPredicate::Ult, chooser, count)
}

pub(super) fn branches(b: &mut Builder, op: Op) -> Vec<Value> {
    let (chooser, blocks, types) = (b.operand(op, 0), b.child_blocks(op).collect::<Vec<_>>(), b.types(b.results(op)));
    let chooser = tensor::extract(b, chooser, &[]);
    choose(b, chooser, &blocks, 0, &types)
}

/// Halves the branches, which begin with number `first`.
fn choose(b: &mut Builder, chooser: Value, blocks: &[Block], first: usize, types: &[Type]) -> Vec<Value> {
    let (early, late) = blocks.split_at(blocks.len() / 2);
    if early.is_empty() {
        return inline(b, late[0], &[], types);
    }
    let middle = first + early.len();
    let is_early = is_among_first(b, chooser, middle);
    scf::if_else(
        b,
        is_early,
        types,
        |b| choose(b, chooser, early, first, types),
        |b| choose(b, chooser, late, middle, types),
    )
}

/// How a loop holds one of its values.
enum Carried {
    /// The body returns it unchanged, so it stays outside, where weights can still be packed.
    Outside(Value),
    /// A single integer, such as a counter, which lives on the host.
    Scalar,
    /// With the sizes that it keeps, if that is known.
    Tensor(Option<Vec<Size>>),
}

struct Loop {
    carried: Vec<Carried>,
    types: Vec<Type>,
}

impl Loop {
    fn of(b: &mut Builder, op: Op, body: Block) -> Self {
        let (starts, types) = (b.operands(op).to_vec(), b.types(b.operands(op)));
        let carried = |(at, start): (usize, Value)| {
            let (ty, is_kept) = (&types[at], b.operand(b.terminator(body), at) == b.args(body)[at]);
            match (is_kept, ty.rank() == 0 && ty.element().is_int()) {
                (true, true) => {
                    let scalar = tensor::extract(b, start, &[]);
                    Carried::Outside(tensor::from_elements(b, &[scalar], ty.clone()))
                }
                (true, false) => Carried::Outside(start),
                (false, true) => Carried::Scalar,
                (false, false) => Carried::Tensor(has_symbolic_sizes(b, op).then(|| symbolic::dims(b, start))),
            }
        };
        Self { carried: starts.into_iter().enumerate().map(carried).collect(), types }
    }

    /// What the `scf.while` carries for these tensors.
    fn pack(&self, b: &mut Builder, tensors: &[Value]) -> Vec<Value> {
        let pack = |(carried, &value): (&Carried, &Value)| match carried {
            Carried::Outside(_) => None,
            Carried::Scalar => Some(tensor::extract(b, value, &[])),
            Carried::Tensor(None) => Some(value),
            Carried::Tensor(Some(sizes)) => {
                let found = symbolic::dims(b, value);
                checked::same_shape(b, &found, sizes, "the loop changes the shape of a tensor");
                Some(value)
            }
        };
        self.carried.iter().zip(tensors).filter_map(pack).collect()
    }

    fn unpack(&self, b: &mut Builder, packed: &[Value]) -> Vec<Value> {
        let mut packed = packed.iter().copied();
        let mut next = || packed.next().expect("a value for each that is carried");
        let unpack = |(carried, ty): (&Carried, &Type)| match carried {
            Carried::Outside(value) => *value,
            Carried::Scalar => tensor::from_elements(b, &[next()], ty.clone()),
            Carried::Tensor(None) => next(),
            Carried::Tensor(Some(sizes)) => flow::tie_shape(b, next(), sizes),
        };
        self.carried.iter().zip(&self.types).map(unpack).collect()
    }
}

pub(super) fn while_loop(b: &mut Builder, op: Op) -> Vec<Value> {
    let [condition, body] = [0, 1].map(|region| b.blocks(b.regions(op)[region])[0]);
    let (state, starts) = (Loop::of(b, op, body), b.operands(op).to_vec());
    let starts = state.pack(b, &starts);
    let before = |b: &mut Builder, packed: &[Value]| {
        let args = state.unpack(b, packed);
        let goes_on = inline(b, condition, &args, &[Type::tensor([], Type::I1)])[0];
        (tensor::extract(b, goes_on, &[]), packed.to_vec())
    };
    let results = scf::while_loop(b, &starts, before, |b, packed| {
        let args = state.unpack(b, packed);
        let next = inline(b, body, &args, &state.types);
        state.pack(b, &next)
    });
    state.unpack(b, &results)
}
