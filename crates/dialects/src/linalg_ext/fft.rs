//! The fast Fourier transform, as generics. A known length with small factors is one small matrix product for each
//! factor. Any other is a convolution with a chirp (Bluestein's way), on a power of two.
//!
//! Roots of unity are computed in f64 by ops of their own, which are evaluated once where the length is known.

use crate::arith::{self, ArithBuilder, IntPredicate};
use crate::linalg::{self, Generic};
use crate::symbolic::{self, Size};
use crate::tensor::{self, Slice};
use crate::{flow, math, scf};
use tilery_ir::{AffineExpr, AffineMap, Builder, Type, Value};

/// The real and the imaginary part: scalars, or tensors of `[rows, length]`.
type Complex = [Value; 2];

const USUAL_RADIX: i64 = 32;
const LARGEST_RADIX: i64 = 64;

/// The discrete Fourier transform along the last axis of two tensors of f32 or f64, as its real and imaginary parts.
/// The inverse divides by the length.
pub fn fft(b: &mut Builder, re: Value, im: Value, inverse: bool) -> [Value; 2] {
    let (ty, sizes) = (b.ty(re).clone(), symbolic::dims(b, re));
    let (length, outer) = sizes.split_last().expect("a transform has an axis");
    if length.is(1) || sizes.iter().any(|size| size.is(0)) {
        return [re, im];
    }
    let flat = [Size::product(outer), length.clone()];
    let signal = [re, im].map(|part| flow::reshape(b, part, &flat));
    let forward = |b: &mut Builder, signal: Complex| match length.as_constant().and_then(radices) {
        Some(radices) => by_products(b, signal, &flat, &radices),
        None => by_convolution(b, signal, &flat),
    };
    let result = if inverse { backward(b, signal, &flat, forward) } else { forward(b, signal) };
    result.map(|part| flow::reshape_to(b, part, ty.clone(), &sizes))
}

/// Swapping the parts before and after a transform reverses it, up to a factor.
fn backward(
    b: &mut Builder,
    [re, im]: Complex,
    sizes: &[Size; 2],
    forward: impl FnOnce(&mut Builder, Complex) -> Complex,
) -> Complex {
    let ([im, re], element) = (forward(b, [im, re]), b.ty(re).element().clone());
    let length = sizes[1].materialize(b);
    [re, im].map(|part| {
        linalg::elementwise(b, &[(part, AffineMap::identity(2))], sizes, element.clone(), |b, args| {
            let length = to_float(b, length, &element);
            b.binary(&arith::DIVF, args[0], length)
        })
    })
}

/// Factors of about the same size, unless the length has a large prime factor.
fn radices(mut length: i64) -> Option<Vec<i64>> {
    let mut radices = Vec::new();
    while length > 1 {
        let ideal = (length as f64).ln() / f64::from((length - 1).ilog(USUAL_RADIX) + 1);
        let distance = |radix: &i64| (((*radix as f64).ln() - ideal).abs() * 1e6).round() as i64;
        let radix = (2..=LARGEST_RADIX).filter(|radix| length % radix == 0).min_by_key(distance)?;
        radices.push(radix);
        length /= radix;
    }
    Some(radices)
}

fn to_float(b: &mut Builder, index: Value, element: &Type) -> Value {
    let integer = b.cast(&arith::INDEX_CAST, index, &Type::I64);
    b.cast(&arith::SITOFP, integer, element)
}

fn has_bit(b: &mut Builder, index: Value, bit: Value) -> Value {
    let (masked, zero) = (b.binary(&arith::ANDI, index, bit), b.index(0));
    b.cmpi(IntPredicate::Ne, masked, zero)
}

/// `exp(-2πi step / period)`. Whole quarter turns are taken out in integers, so the angle stays small and exact.
fn root(b: &mut Builder, step: Value, period: Value, element: &Type) -> Complex {
    let [one, two, four] = [1, 2, 4].map(|number| b.index(number));
    let step = b.binary(&arith::REMUI, step, period);
    let (scaled, half) = (b.binary(&arith::MULI, step, four), b.binary(&arith::SHRUI, period, one));
    let rounded = b.binary(&arith::ADDI, scaled, half);
    let quarters = b.binary(&arith::DIVUI, rounded, period);
    let whole = b.binary(&arith::MULI, quarters, period);
    let rest = b.binary(&arith::SUBI, scaled, whole);
    let [rest, period] = [rest, period].map(|index| to_float(b, index, &Type::F64));
    let (fraction, quarter) =
        (b.binary(&arith::DIVF, rest, period), b.number(-std::f64::consts::FRAC_PI_2, &Type::F64));
    let angle = b.binary(&arith::MULF, fraction, quarter);
    let (cos, sin) = (b.unary(&math::COS, angle), b.unary(&math::SIN, angle));
    let (is_odd, is_opposite, minus_cos) =
        (has_bit(b, quarters, one), has_bit(b, quarters, two), b.unary(&arith::NEGF, cos));
    [b.select(is_odd, sin, cos), b.select(is_odd, minus_cos, sin)].map(|part| {
        let negated = b.unary(&arith::NEGF, part);
        let part = b.select(is_opposite, negated, part);
        b.cast(&arith::TRUNCF, part, element)
    })
}

fn multiply(b: &mut Builder, lhs: &[Value], rhs: &[Value]) -> Complex {
    let terms = [(0, 0), (1, 1), (0, 1), (1, 0)].map(|(left, right)| b.binary(&arith::MULF, lhs[left], rhs[right]));
    [b.binary(&arith::SUBF, terms[0], terms[1]), b.binary(&arith::ADDF, terms[2], terms[3])]
}

/// As [`linalg::elementwise`], for complex tensors.
fn generate(
    b: &mut Builder,
    inputs: &[(Complex, AffineMap)],
    sizes: &[Size],
    element: &Type,
    body: impl FnOnce(&mut Builder, &[Value]) -> Complex,
) -> Complex {
    let (output, identity) = (tensor::empty(b, sizes, element.clone()), AffineMap::identity(sizes.len()));
    let generic = Generic::with_loops(sizes.len(), 0).output(output, identity.clone()).output(output, identity);
    let with = |generic: Generic, ([re, im], map): &(Complex, AffineMap)| {
        generic.input(*re, map.clone()).input(*im, map.clone())
    };
    let op = inputs.iter().fold(generic, with).build(b, |b, args| body(b, args).to_vec());
    [b.results(op)[0], b.results(op)[1]]
}

/// `[part in, first, part out, second]`: multiplication by the roots of `first * second`, on real numbers.
fn rotations(b: &mut Builder, first: i64, second: i64, period: i64, element: &Type) -> Value {
    linalg::elementwise(b, &[], &[2, first, 2, second].map(Size::from), element.clone(), |b, _| {
        let [from, first, to, second] = [0, 1, 2, 3].map(|axis| linalg::index(b, axis));
        let (step, period) = (b.binary(&arith::MULI, first, second), b.index(period));
        let [cos, sin] = root(b, step, period, element);
        let (minus_sin, is_to_real) = (b.unary(&arith::NEGF, sin), b.cmpi(IntPredicate::Ugt, from, to));
        let (crossed, is_straight) = (b.select(is_to_real, minus_sin, sin), b.cmpi(IntPredicate::Eq, from, to));
        b.select(is_straight, cos, crossed)
    })
}

/// Each step turns the slowest digit of the time into the next digit of the frequency. Between steps the signal is
/// `[rows, part, time, digits of the frequency]`.
fn by_products(b: &mut Builder, signal: Complex, sizes: &[Size; 2], radices: &[i64]) -> Complex {
    let (element, length) = (b.ty(signal[0]).element().clone(), radices.iter().product::<i64>());
    let with_rows = |others: &[i64]| -> Vec<Size> {
        std::iter::once(sizes[0].clone()).chain(others.iter().map(|&size| size.into())).collect()
    };
    let parts = signal.map(|part| flow::reshape(b, part, &with_rows(&[1, length])));
    let (mut state, mut time) = (tensor::concat(b, &parts, 1), length);
    for &radix in radices {
        let (matrix, digits) = (rotations(b, radix, radix, radix, &element), length / time);
        let matrix = flow::reshape(b, matrix, &[2 * radix, 2 * radix].map(Size::from));
        let columns = flow::reshape(b, state, &with_rows(&[2 * radix, length / radix]));
        state = transposed_product(b, columns, matrix, &with_rows(&[length / radix, 2 * radix]));
        time /= radix;
        if time > 1 {
            let turns = rotations(b, time, radix, time * radix, &element);
            let split = flow::reshape(b, state, &with_rows(&[time, digits, 2, radix]));
            state = rotated(b, split, turns, &with_rows(&[2, time, digits, radix]));
        }
    }
    let (count, reversed) = (radices.len(), radices.iter().rev().copied().collect::<Vec<_>>());
    let state = flow::reshape(b, state, &with_rows(&[&radices[..count - 1], &[2], &radices[count - 1..]].concat()));
    [0, 1].map(|part| {
        let mut reads: Vec<AffineExpr> = std::iter::once(0).chain((1..=count).rev()).map(AffineExpr::dim).collect();
        reads.insert(count, AffineExpr::constant(part));
        let input = (state, AffineMap::new(count + 1, reads));
        let ordered = linalg::elementwise(b, &[input], &with_rows(&reversed), element.clone(), |_, args| args[0]);
        flow::reshape(b, ordered, sizes)
    })
}

/// `[rows, k, m]` times `[k, n]`, as `[rows, m, n]`.
fn transposed_product(b: &mut Builder, lhs: Value, rhs: Value, sizes: &[Size]) -> Value {
    let element = b.ty(lhs).element().clone();
    let zero = b.number(0.0, &element);
    let generic = Generic::with_loops(3, 1)
        .input(lhs, AffineMap::projection(4, [0, 3, 1]))
        .input(rhs, AffineMap::projection(4, [3, 2]))
        .output(linalg::filled(b, zero, sizes), AffineMap::projection(4, 0..3));
    generic.value(b, |b, args| {
        let product = b.binary(&arith::MULF, args[0], args[1]);
        b.binary(&arith::ADDF, args[2], product)
    })
}

/// `[rows, time, digits, part, digit]` times its [`rotations`], as `[rows, part, time, digits, digit]`.
fn rotated(b: &mut Builder, state: Value, turns: Value, sizes: &[Size]) -> Value {
    let (dim, element) = (AffineExpr::dim, b.ty(state).element().clone());
    let factors = |part: i64| {
        let from = || AffineExpr::constant(part);
        [
            (state, AffineMap::new(5, [dim(0), dim(2), dim(3), from(), dim(4)])),
            (turns, AffineMap::new(5, [from(), dim(2), dim(1), dim(4)])),
        ]
    };
    linalg::elementwise(b, &[factors(0), factors(1)].concat(), sizes, element, |b, args| {
        let terms = [0, 2].map(|first| b.binary(&arith::MULF, args[first], args[first + 1]));
        b.apply(&arith::ADDF, &terms)
    })
}

/// The least power of two that is at least `size`.
fn power_of_two(b: &mut Builder, size: &Size) -> Size {
    if let Some(size) = size.as_constant() {
        return ((size as u64).next_power_of_two() as i64).into();
    }
    let (size, one) = (size.materialize(b), b.index(1));
    let is_short = |b: &mut Builder, args: &[Value]| (b.cmpi(IntPredicate::Slt, args[0], size), args.to_vec());
    Size::symbol(scf::while_loop(b, &[one], is_short, |b, args| vec![b.binary(&arith::ADDI, args[0], args[0])])[0])
}

/// The transform of a power of two that is known only at run time: a loop on the host, of one dispatch for each bit.
fn by_halving(b: &mut Builder, signal: Complex, sizes: &[Size; 2]) -> Complex {
    let (element, length, one) = (b.ty(signal[0]).element().clone(), sizes[1].materialize(b), b.index(1));
    let half = b.binary(&arith::SHRUI, length, one);
    let roots = generate(b, &[], &[Size::symbol(half)], &element, |b, _| {
        let step = linalg::index(b, 0);
        root(b, step, length, &element)
    });
    let step = |b: &mut Builder, args: &[Value]| {
        let bit = args[2];
        let [re, im] = generate(b, &[], sizes, &element, |b, _| {
            let (row, place, low_bits) = (linalg::index(b, 0), linalg::index(b, 1), b.binary(&arith::SUBI, bit, one));
            let (halved, frequency) = (b.binary(&arith::SHRUI, place, one), b.binary(&arith::ANDI, place, low_bits));
            let dropped = b.binary(&arith::ANDI, halved, low_bits);
            let time = b.binary(&arith::SUBI, halved, dropped);
            let early = b.binary(&arith::ADDI, time, frequency);
            let late = b.binary(&arith::ADDI, early, half);
            let pairs = [0, 1].map(|part| [early, late].map(|at| tensor::extract(b, args[part], &[row, at])));
            let [sum, difference] = [&arith::ADDF, &arith::SUBF].map(|def| pairs.map(|pair| b.apply(def, &pair)));
            let turn = roots.map(|part| tensor::extract(b, part, &[time]));
            let (turned, is_odd) = (multiply(b, &difference, &turn), has_bit(b, place, bit));
            [0, 1].map(|part| b.select(is_odd, turned[part], sum[part]))
        });
        vec![re, im, b.binary(&arith::ADDI, bit, bit)]
    };
    let goes_on = |b: &mut Builder, args: &[Value]| (b.cmpi(IntPredicate::Slt, args[2], length), args.to_vec());
    let results = scf::while_loop(b, &[signal[0], signal[1], one], goes_on, step);
    [0, 1].map(|part| flow::tie_shape(b, results[part], sizes))
}

fn by_convolution(b: &mut Builder, signal: Complex, sizes: &[Size; 2]) -> Complex {
    let ([rows, length], element) = (sizes, b.ty(signal[0]).element().clone());
    let longer = power_of_two(b, &(length.clone() * 2 - 1));
    let (padded, single) = ([rows.clone(), longer.clone()], [1.into(), longer.clone()]);
    let transform = |b: &mut Builder, signal: Complex, sizes: &[Size; 2]| match longer.as_constant().and_then(radices) {
        Some(radices) => by_products(b, signal, sizes, &radices),
        None => by_halving(b, signal, sizes),
    };
    let (count, total) = (length.materialize(b), longer.materialize(b));
    let chirp_at = |b: &mut Builder, place: Value| {
        let (twice, one) = (b.binary(&arith::ADDI, count, count), b.index(1));
        let (square, period) = (b.binary(&arith::MULI, place, place), b.binary(&arith::MAXSI, twice, one));
        root(b, square, period, &element)
    };
    let chirp = generate(b, &[], &[1.into(), length.clone()], &element, |b, _| {
        let place = linalg::index(b, 1);
        chirp_at(b, place)
    });
    let filter = generate(b, &[], &single, &element, |b, _| {
        let (place, zero) = (linalg::index(b, 1), b.number(0.0, &element));
        let from_end = b.binary(&arith::SUBI, total, place);
        let distance = b.binary(&arith::MINSI, place, from_end);
        let ([re, im], is_used) = (chirp_at(b, distance), b.cmpi(IntPredicate::Slt, distance, count));
        [re, b.unary(&arith::NEGF, im)].map(|part| b.select(is_used, part, zero))
    });
    let times_row = |b: &mut Builder, signal: Complex, row: Complex, sizes: &[Size; 2]| {
        let same_row = AffineMap::new(2, [AffineExpr::constant(0), AffineExpr::dim(1)]);
        let inputs = [(signal, AffineMap::identity(2)), (row, same_row)];
        generate(b, &inputs, sizes, &element, |b, args| multiply(b, &args[..2], &args[2..4]))
    };
    let (zero, none) = (b.number(0.0, &element), [0, 0].map(Size::from));
    let signal =
        times_row(b, signal, chirp, sizes).map(|part| tensor::pad(b, part, &none, &[0.into(), &longer - length], zero));
    let (spectrum, response) = (transform(b, signal, &padded), transform(b, filter, &single));
    let product = times_row(b, spectrum, response, &padded);
    let convolved = backward(b, product, &padded, |b, signal| transform(b, signal, &padded));
    let convolved = convolved.map(|part| tensor::extract_slice(b, part, &Slice::whole(sizes)));
    times_row(b, convolved, chirp, sizes)
}
