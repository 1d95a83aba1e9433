//! The normal form of affine expressions keeps their values.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tilery_ir::parse::parse_attribute;
use tilery_ir::{AffineExpr, AffineMap, AffineOperator, Attr, Registry};

const DIMS: usize = 3;

/// An expression as it was written, before any simplification.
#[derive(Clone, Debug)]
enum Tree {
    Dim(usize),
    Constant(i64),
    Sum(Box<Tree>, Box<Tree>),
    Difference(Box<Tree>, Box<Tree>),
    ByConstant(AffineOperator, Box<Tree>, i64),
}

impl Tree {
    fn value(&self, point: &[i64]) -> i64 {
        match self {
            Self::Dim(dim) => point[*dim],
            Self::Constant(value) => *value,
            Self::Sum(lhs, rhs) => lhs.value(point) + rhs.value(point),
            Self::Difference(lhs, rhs) => lhs.value(point) - rhs.value(point),
            Self::ByConstant(operator, lhs, rhs) => {
                let lhs = lhs.value(point);
                let quotient = lhs as f64 / *rhs as f64;
                match operator {
                    AffineOperator::Mul => lhs * rhs,
                    AffineOperator::FloorDiv => quotient.floor() as i64,
                    AffineOperator::CeilDiv => quotient.ceil() as i64,
                    AffineOperator::Mod => lhs - quotient.floor() as i64 * rhs,
                }
            }
        }
    }

    fn simplified(&self) -> AffineExpr {
        match self {
            Self::Dim(dim) => AffineExpr::dim(*dim),
            Self::Constant(value) => AffineExpr::constant(*value),
            Self::Sum(lhs, rhs) => lhs.simplified() + rhs.simplified(),
            Self::Difference(lhs, rhs) => lhs.simplified() - rhs.simplified(),
            Self::ByConstant(operator, lhs, rhs) => {
                AffineExpr::binary(*operator, lhs.simplified(), AffineExpr::constant(*rhs))
            }
        }
    }
}

fn tree() -> impl Strategy<Value = Tree> {
    let leaf = prop_oneof![3 => (0..DIMS).prop_map(Tree::Dim), 1 => (-9..10i64).prop_map(Tree::Constant)];
    leaf.prop_recursive(4, 16, 2, |inner| {
        let inner = || inner.clone().prop_map(Box::new);
        let division =
            prop::sample::select(vec![AffineOperator::FloorDiv, AffineOperator::CeilDiv, AffineOperator::Mod]);
        prop_oneof![
            (inner(), inner()).prop_map(|(lhs, rhs)| Tree::Sum(lhs, rhs)),
            (inner(), inner()).prop_map(|(lhs, rhs)| Tree::Difference(lhs, rhs)),
            (inner(), -4..7i64).prop_map(|(lhs, rhs)| Tree::ByConstant(AffineOperator::Mul, lhs, rhs)),
            (division, inner(), 1..5i64).prop_map(|(operator, lhs, rhs)| Tree::ByConstant(operator, lhs, rhs)),
        ]
    })
}

fn point() -> impl Strategy<Value = [i64; DIMS]> {
    prop::array::uniform(-20..20i64)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn simplification_keeps_the_value(tree in tree(), point in point()) {
        prop_assert_eq!(tree.simplified().evaluate(&point, &[]), Some(tree.value(&point)));
    }

    #[test]
    fn composition_applies_one_map_after_the_other(outer in tree(), inner in [tree(), tree(), tree()], point in point()) {
        let maps = [&[outer.clone()][..], &inner].map(|trees| AffineMap::new(DIMS, trees.iter().map(Tree::simplified)));
        let expected = outer.value(&inner.map(|tree| tree.value(&point)));
        prop_assert_eq!(maps[0].compose(&maps[1]).results[0].evaluate(&point, &[]), Some(expected));
    }

    #[test]
    fn bounds_hold_at_every_point(tree in tree(), sizes in prop::array::uniform3(1..5i64)) {
        let (low, high) = tree.simplified().bounds(&sizes).expect("the sizes are known");
        for flat in 0..sizes.iter().product() {
            let point = [flat % sizes[0], flat / sizes[0] % sizes[1], flat / sizes[0] / sizes[1]];
            prop_assert!((low..=high).contains(&tree.value(&point)));
        }
    }

    #[test]
    fn a_permutation_and_its_inverse_cancel(order in Just(vec![0, 1, 2, 3, 4]).prop_shuffle()) {
        let map = AffineMap::projection(order.len(), order);
        prop_assert!(map.compose(&map.inverse().expect("it is a permutation")).is_identity());
    }

    #[test]
    fn a_printed_map_parses_back(trees in prop::collection::vec(tree(), 0..3)) {
        let map = Attr::from(AffineMap::new(DIMS, trees.iter().map(Tree::simplified)));
        prop_assert_eq!(parse_attribute(&Registry::new([]), &map.to_string()).ok(), Some(map));
    }
}
