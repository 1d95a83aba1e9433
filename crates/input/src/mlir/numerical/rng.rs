//! `stablehlo.rng`, and `stablehlo.rng_bit_generator` with the bits that XLA gives on a CPU.

use super::Lowered;
use crate::formula::{Site, Term};
use crate::mlir::checked;
use crate::random;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::{linalg, stablehlo, tensor, util};
use tilery_ir::{AffineMap, Attr, Builder, DYNAMIC, InsertPoint, Op, SymbolTable, Type, Value, builtin, ensure};

/// A global that counts the module's draws, and so gives each a seed of its own.
pub(super) struct Seeds {
    module: Op,
    global: Option<String>,
}

impl Seeds {
    pub(super) fn new(module: Op) -> Self {
        Self { module, global: None }
    }

    fn next(&mut self, b: &mut Builder) -> Value {
        let name = self.global.get_or_insert_with(|| {
            let (mut symbols, start) = (SymbolTable::new(b, self.module), InsertPoint::start(b, b.body(self.module)));
            let global = util::global(&mut b.at(start), "rng_draws", Type::I64, Some(0.into()));
            b.set_attr(global, "is_mutable", Attr::Unit);
            symbols.insert(b, global, "rng_draws")
        });
        let (seed, one) = (util::load_global(b, name, Type::I64), b.int(1, &Type::I64));
        let next = b.binary(&arith::ADDI, seed, one);
        util::store_global(b, name, next);
        seed
    }
}

/// The low bits of `value` as a number of type `ty`.
fn reinterpret(b: &mut Builder, value: Value, ty: &Type) -> Value {
    let int = Type::int(ty.bits().expect("a number has a width"));
    let narrow = if b.ty(value).bits() > int.bits() { b.cast(&arith::TRUNCI, value, &int) } else { value };
    b.cast(if ty.is_float() { &arith::BITCAST } else { &builtin::UNREALIZED_CONVERSION_CAST }, narrow, ty)
}

fn element(b: &mut Builder, list: Value, at: usize) -> Value {
    let at = b.index(at as i64);
    tensor::extract(b, list, &[at])
}

/// The sizes of `ty`, with those that it leaves open from a tensor of integers.
fn sizes_of(b: &mut Builder, ty: &Type, shape: Value) -> Vec<Size> {
    let size = |(axis, &size): (usize, &i64)| {
        if size != DYNAMIC {
            return size.into();
        }
        let given = element(b, shape, axis);
        let given = b.cast(&arith::INDEX_CAST, given, &Type::Index);
        Shapes::default().size(b, given)
    };
    let sizes: Vec<Size> = ty.shape().iter().enumerate().map(size).collect();
    checked::sizes(b, &sizes)
}

pub(super) fn draw(b: &mut Builder, op: Op, seeds: &mut Seeds) -> Value {
    let (ty, operands) = (b.ty(b.result(op)).clone(), b.operands(op).to_vec());
    let is_uniform = b.attr(op, "rng_distribution").and_then(stablehlo::case_of) == Some("UNIFORM");
    let (sizes, seed, element) = (sizes_of(b, &ty, operands[2]), seeds.next(b), ty.element());
    let inputs = [0, 1].map(|at| (operands[at], AffineMap::projection(sizes.len(), [])));
    linalg::elementwise(b, &inputs, &sizes, element.clone(), |b, args| {
        let position = random::position(b, &sizes);
        let bits = random::bits_at(b, seed, position);
        let site = Site::new(b);
        let [first, second] = [0, 1].map(|at| site.term(args[at]).widened());
        if element.is_int() {
            let (span, plain) = ((second - first).value, Type::int(element.bits().unwrap_or(64)));
            let span = site.build(|b| reinterpret(b, span, &plain));
            let offset =
                site.term(bits[0]).with(&arith::REMUI, span.cast(&arith::EXTUI, &Type::I64).unless(span.equals(0), 1));
            return (first + site.build(|b| reinterpret(b, offset.value, element))).value;
        }
        let wide = first.ty();
        if !is_uniform {
            return (first + second * site.build(|b| random::normal(b, bits, &wide))).rounded_to(element).value;
        }
        let drawn = (first + (second - first) * site.build(|b| random::uniform(b, bits[0], &wide))).rounded_to(element);
        // Rounding must not reach the upper bound.
        drawn.unless(drawn.widened().at_least(second), site.term(args[0])).value
    })
}

/// The state is a key and a counter, in doublewords. Philox's counter has two, of which the key may be the upper one.
pub(super) fn bits(b: &mut Builder, op: Op) -> Lowered {
    let (operands, results) = (b.types(b.operands(op)), b.types(b.results(op)));
    let ([state_type, ..], [_, ty]) = (&operands[..], &results[..]) else {
        return Err("it needs a state, and two results".into());
    };
    let is_threefry = b.attr(op, "rng_algorithm").and_then(stablehlo::case_of) == Some("THREE_FRY");
    let words_each = if state_type.element().bits() == Some(32) { 2 } else { 1 };
    let fits = |count: &usize| state_type.shape() == [(count * words_each) as i64] && state_type.element().is_int();
    let count = (2..=3).find(fits).filter(|_| matches!(state_type.element().bits(), Some(32 | 64)));
    let count = count.ok_or_else(|| format!("its state must be two or three 64-bit integers, not {state_type}"))?;
    let width =
        ty.element().bits().filter(|&bits| (bits <= 32 || bits == 64) && ty.is_tensor() && ty.element().is_scalar());
    let is_wide = width.ok_or_else(|| format!("it cannot fill {ty}"))? == 64;
    let has_shape =
        operands.get(1).is_some_and(|shape| shape.shape() == [ty.rank() as i64] && shape.element().is_int());
    ensure!(has_shape || ty.has_static_shape(), "it needs the shape of its result");
    let (given, shape) = (b.operand(op, 0), b.operand(op, operands.len().min(2) - 1));
    let sizes = sizes_of(b, ty, shape);

    let read_state = |b: &mut Builder| -> Vec<Value> {
        let plain = Type::int(64 / words_each as u32);
        let mut word = |at| {
            let word = element(b, given, at);
            reinterpret(b, word, &plain)
        };
        let words: Vec<Value> = (0..count * words_each).map(&mut word).collect();
        words.chunks(words_each).map(|own| own.try_into().map_or(own[0], |pair| random::doubleword(b, pair))).collect()
    };
    let output = linalg::elementwise(b, &[], &sizes, ty.element().clone(), |b, _| {
        let state = read_state(b);
        let site = Site::new(b);
        let state: Vec<Term> = state.into_iter().map(|word| site.term(word)).collect();
        let bits = if is_threefry { threefry(&state, &sizes, is_wide) } else { philox(&state, &sizes, is_wide) };
        site.with(|b| reinterpret(b, bits.value, ty.element()))
    });
    let state_sizes = symbolic::dims(b, given);
    let next = linalg::elementwise(b, &[], &state_sizes, state_type.element().clone(), |b, _| {
        let state = read_state(b);
        let site = Site::new(b);
        let mut state: Vec<Term> = state.into_iter().map(|word| site.term(word)).collect();
        let blocks = match (is_threefry, is_wide) {
            (true, false) => Halving::of(&site, &sizes).blocks(&site),
            (true, true) => long(&site, &Size::product(&sizes)),
            (false, _) => long(&site, &Size::product(&sizes)).with(&arith::CEILDIVUI, if is_wide { 2 } else { 4 }),
        };
        let counter = advanced(&state, blocks);
        let changed = if is_threefry { 1 } else { count - 1 };
        state[1..=changed].copy_from_slice(&counter[..changed]);
        let at = site.build(|b| linalg::index(b, 0)).cast(&arith::INDEX_CAST, &Type::I64);
        let own = (1..count)
            .fold(state[0], |own, other| own.unless((at / words_each as i32).equals(other as i32), state[other]));
        let word = own.with(&arith::SHRUI, (at & (words_each as i32 - 1)) * 32);
        site.with(|b| reinterpret(b, word.value, state_type.element()))
    });
    Ok(vec![next, output])
}

fn long<'s>(site: &'s Site<'s>, size: &Size) -> Term<'s> {
    site.build(|b| size.materialize(b)).cast(&arith::INDEX_CAST, &Type::I64)
}

/// The counter's two doublewords after so many blocks.
fn advanced<'s>(state: &[Term<'s>], blocks: Term<'s>) -> [Term<'s>; 2] {
    let low = state[1] + blocks;
    let carry = low.site.build(|b| b.cmpi(IntPredicate::Ult, low.value, state[1].value));
    [low, *state.get(2).unwrap_or(&state[0]) + carry.cast(&arith::EXTUI, &Type::I64)]
}

/// A block of Threefry is two words, which go to neighbours along one axis: the first of even size, or else the first
/// of the longest.
struct Halving<'s> {
    /// For each axis, 1 if it is that one and else 0, and its size in blocks.
    axes: Vec<(Term<'s>, Term<'s>)>,
}

impl<'s> Halving<'s> {
    fn of(site: &'s Site<'s>, sizes: &[Size]) -> Self {
        let sizes: Vec<Term> = sizes.iter().map(|size| long(site, size)).collect();
        let claims: Vec<Term> = sizes.iter().map(|&size| size.unless((size & 1).equals(0), i64::MAX as f64)).collect();
        let axis = |(axis, &size): (usize, &Term<'s>)| {
            let is_beaten = |(other, rival): (usize, &Term<'s>)| {
                if other < axis { rival.at_least(claims[axis]) } else { rival.above(claims[axis]) }
            };
            let shift =
                claims.iter().enumerate().map(is_beaten).fold(size.like(1.0), |shift, lost| shift.unless(lost, 0));
            (shift, (size + shift).with(&arith::SHRUI, shift))
        };
        Self { axes: sizes.iter().enumerate().map(axis).collect() }
    }

    fn blocks(&self, site: &'s Site<'s>) -> Term<'s> {
        self.axes.iter().fold(site.number(1.0, &Type::I64), |count, axis| count * axis.1)
    }

    /// The block of the element that is being computed, and its word in that.
    fn place(&self, site: &'s Site<'s>) -> (Term<'s>, Term<'s>) {
        let zero = site.number(0.0, &Type::I64);
        self.axes.iter().enumerate().fold((zero, zero), |(block, word), (axis, &(shift, size))| {
            let at = site.build(|b| linalg::index(b, axis)).cast(&arith::INDEX_CAST, &Type::I64);
            (block * size + at.with(&arith::SHRUI, shift), word | (at & shift))
        })
    }
}

fn threefry<'s>(state: &[Term<'s>], sizes: &[Size], is_wide: bool) -> Term<'s> {
    let site = state[0].site;
    let (block, word) = match is_wide {
        true => (site.build(|b| random::position(b, sizes)), state[0].like(0.0)),
        false => Halving::of(site, sizes).place(site),
    };
    let counter = state[1] + block;
    let both = site.build(|b| {
        let [key, counter] = [state[0], counter].map(|doubleword| random::words(b, doubleword.value));
        let words = random::threefry(b, key, counter);
        random::doubleword(b, words)
    });
    both.with(&arith::SHRUI, word * 32)
}

/// Blocks of four words fill the tensor in row-major order.
fn philox<'s>(state: &[Term<'s>], sizes: &[Size], is_wide: bool) -> Term<'s> {
    let site = state[0].site;
    let word = site.build(|b| random::position(b, sizes)) * if is_wide { 2 } else { 1 };
    let counter = advanced(state, word.with(&arith::SHRUI, 2));
    let [first, second] = site.with(|b| {
        let [key, low, high] = [state[0], counter[0], counter[1]].map(|doubleword| random::words(b, doubleword.value));
        let words = random::philox(b, key, [low[0], low[1], high[0], high[1]]);
        [0, 2].map(|at| site.term(random::doubleword(b, [words[at], words[at + 1]])))
    });
    second.unless((word & 2).equals(0), first).with(&arith::SHRUI, (word & 1) * 32)
}
