//! Symbolic sizes compute what the integers that they stand for do.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_dialects::util;
use tilery_ir::{Builder, DYNAMIC, InsertPoint, Ir, Location, Type};

/// Each term's factor, and the power of each symbol in it.
type Polynomial = Vec<(i64, [u32; 3])>;

fn polynomial() -> impl Strategy<Value = Polynomial> {
    prop::collection::vec((-6..7i64, prop::array::uniform(0..3u32)), 0..4)
}

fn value(polynomial: &Polynomial, point: [i64; 3]) -> i64 {
    let term = |(factor, powers): &(i64, [u32; 3])| (0..3).fold(*factor, |term, at| term * point[at].pow(powers[at]));
    polynomial.iter().map(term).sum()
}

/// Runs `test` with a builder in a block of three arguments, and the polynomials as sizes in those.
fn with_sizes<const N: usize, T>(polynomials: [&Polynomial; N], test: impl FnOnce(&mut Builder, [Size; N]) -> T) -> T {
    let mut ir = Ir::default();
    let block = ir.new_block(&[Type::Index, Type::Index, Type::Index]);
    let sizes = polynomials.map(|polynomial| {
        polynomial.iter().fold(Size::constant(0), |sum, (factor, powers)| {
            let symbols = ir.args(block).iter().zip(powers).flat_map(|(&arg, &power)| vec![arg; power as usize]);
            sum + symbols.fold(Size::constant(*factor), |term, arg| term * Size::symbol(arg))
        })
    });
    test(&mut Builder::new(&mut ir, InsertPoint::End(block), Location::UNKNOWN), sizes)
}

fn position(ir: &Ir, symbol: Symbol) -> usize {
    let Symbol::Value(arg) = symbol else { panic!("only arguments are symbols here") };
    ir.position(arg)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn arithmetic_agrees_with_integers(p in polynomial(), q in polynomial(), point in prop::array::uniform(-5..6i64)) {
        let found = with_sizes([&p, &q], |b, [p, q]| {
            [&p + &q, &p - &q, &p * &q].map(|size| size.substitute(|symbol| point[position(b, symbol)].into()))
        });
        let (p, q) = (value(&p, point), value(&q, point));
        prop_assert_eq!(found, [p + q, p - q, p * q].map(Size::constant));
    }

    #[test]
    fn equal_polynomials_compare_equal(p in polynomial(), q in polynomial(), r in polynomial()) {
        let [p, q, r] = with_sizes([&p, &q, &r], |_, sizes| sizes);
        prop_assert_eq!(&(&p + &q) * &r, &r * &q + &p * &r);
        prop_assert!((&p + &q - &p - &q).is(0));
    }

    #[test]
    fn division_undoes_multiplication_and_is_never_inexact(p in polynomial(), q in polynomial()) {
        let [p, q] = with_sizes([&p, &q], |_, sizes| sizes);
        prop_assert_eq!((&p * &q).exact_div(&q), (!q.is(0)).then(|| p.clone()));
        prop_assert!(p.exact_div(&q).is_none_or(|quotient| quotient * q == p));
    }

    #[test]
    fn built_arithmetic_is_read_back_as_the_same_size(p in polynomial()) {
        let (size, read) = with_sizes([&p], |b, [size]| {
            let built = size.materialize(b);
            (size, Shapes::default().size(b, built))
        });
        prop_assert_eq!(read, size);
    }

    #[test]
    fn built_arithmetic_has_the_value(p in polynomial(), point in prop::array::uniform(-5..6i64)) {
        let folded = with_sizes([&p], |b, [size]| {
            let constants = point.map(|value| b.index(value));
            let built = size.substitute(|symbol| Size::symbol(constants[position(b, symbol)])).materialize(b);
            b.constant_int(built)
        });
        prop_assert_eq!(folded, Some(value(&p, point)));
    }
}

#[test]
fn the_end_of_a_long_chain_does_not_hide_the_sizes_of_its_links() {
    let mut ir = Ir::default();
    let block = ir.new_block(&[Type::tensor(vec![DYNAMIC], Type::F32)]);
    let mut chain = vec![ir.args(block)[0]];
    let b = &mut Builder::new(&mut ir, InsertPoint::End(block), Location::UNKNOWN);
    for link in 0..500 {
        let ty = b.ty(chain[link]).clone();
        chain.push(b.op(&util::OPTIMIZATION_BARRIER).operand(chain[link]).value(ty));
    }
    let mut shapes = Shapes::default();
    for &link in chain[1..].iter().rev() {
        assert_ne!(shapes.dims(b, link), [Symbol::Dim(link, 0).into()], "a result's size must be known before it");
    }
}
