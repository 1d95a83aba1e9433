use super::LAYOUT_SLICES;
use super::packing::{Slice, pack};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::stream::{self, ALIGNMENT};
use tilery_dialects::symbolic::Size;
use tilery_dialects::{func, function};
use tilery_ir::{Attr, Builder, InsertPoint, Location, Module, Type};

/// A size is `factor` times one of a few polynomials in two symbols.
#[derive(Clone, Debug)]
struct Request {
    first: i64,
    duration: i64,
    factor: i64,
    polynomial: usize,
}

impl Request {
    fn size(&self, [n, m]: [Size; 2]) -> Size {
        let choices = [1.into(), n.clone(), m.clone(), &n * &m, &n + &m, n * 2 + 2];
        choices[self.polynomial].clone() * self.factor
    }
}

fn request() -> impl Strategy<Value = Request> {
    let factor = prop_oneof![0..200i64, (1..9i64).prop_map(|lines| lines * ALIGNMENT)];
    (0..20i64, 0..8i64, factor, 0..6usize).prop_map(|(first, duration, factor, polynomial)| Request {
        first,
        duration,
        factor,
        polynomial,
    })
}

/// Lays the slices out for unknown symbols, and then evaluates the total and the offsets for `symbols`.
fn laid_out(requests: &[Request], symbols: [i64; 2]) -> Vec<i64> {
    let mut module = Module::new(Location::UNKNOWN);
    let main = func::build_with(&mut module.builder(), "main", &[Type::Index, Type::Index], |b, args| {
        let unknown = [args[0], args[1]].map(Size::symbol);
        let sizes: Vec<_> = requests.iter().map(|request| request.size(unknown.clone()).materialize(b)).collect();
        let steps = requests.iter().flat_map(|request| [request.first, request.first + request.duration]);
        let pack = b.op(&stream::RESOURCE_PACK).operands(&sizes).attr("lifetimes", Attr::i64_array(steps));
        let pack = pack.results(vec![Type::Index; sizes.len() + 1]).build();
        b.results(pack).to_vec()
    });
    let (ir, root) = (&mut module.ir, module.root);
    LAYOUT_SLICES.apply(ir, root).unwrap();
    let (args, start) = (ir.args(ir.body(main)).to_vec(), InsertPoint::start(ir, ir.body(main)));
    let mut b = Builder::new(ir, start, Location::UNKNOWN);
    for (arg, value) in args.into_iter().zip(symbols) {
        let value = b.index(value);
        b.replace_uses(arg, value);
    }
    tilery_passes::canonicalize(ir, root);
    ir.operands(function::returns(ir, main)[0]).iter().map(|&value| ir.constant_int(value).unwrap()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn live_slices_never_overlap(requests in prop::collection::vec(request(), 1..40), n in 0..40i64, m in 0..5i64) {
        let values = laid_out(&requests, [n, m]);
        let range = |(request, &offset): (&Request, &i64)| {
            offset..offset + request.size([n.into(), m.into()]).as_constant().unwrap()
        };
        let ranges: Vec<_> = requests.iter().zip(&values[1..]).map(range).collect();
        for (index, (a, here)) in requests.iter().zip(&ranges).enumerate() {
            prop_assert!(here.start >= 0 && here.start % ALIGNMENT == 0 && here.end <= values[0]);
            for (b, there) in requests.iter().zip(&ranges).take(index) {
                let together = a.first <= b.first + b.duration && b.first <= a.first + a.duration;
                prop_assert!(!together || here.start.max(there.start) >= here.end.min(there.end), "{a:?} and {b:?}");
            }
        }
    }
}

#[test]
fn a_chain_alternates_between_two_slices() {
    let link = |step| Request { first: step, duration: 1, factor: 256, polynomial: 3 };
    assert_eq!(laid_out(&(0..50).map(link).collect::<Vec<_>>(), [7, 3])[0], 2 * 256 * 21);
}

#[test]
fn small_lasting_slices_do_not_push_large_ones_out() {
    let layer = |step| [Slice { first: step, last: step + 1, size: 1000 }, Slice { first: step, last: 500, size: 1 }];
    let (_, total) = pack(&(0..500).flat_map(layer).collect::<Vec<_>>());
    assert!(total <= 2 * (2 * 1000 + 500), "{total}");
}
