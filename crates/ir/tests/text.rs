//! What is printed parses back, and no text makes the parser panic.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::print::{PrintOptions, op_to_string};
use tilery_ir::{Attr, Attrs, DYNAMIC, Dense, Location, Module, Registry, Signedness, Type, verify};

const PROGRAM: &str = include_str!("../../../tests/syntax/builtin.mlir");

fn scalar_type() -> impl Strategy<Value = Type> {
    let signs = select(vec![Signedness::Signless, Signedness::Signed, Signedness::Unsigned]);
    prop_oneof![
        select(vec![Type::I1, Type::Index, Type::F16, Type::BF16, Type::F32, Type::F64]),
        (select(vec![4, 8, 16, 32, 64]), signs).prop_map(|(bits, sign)| Type::Int(bits, sign)),
    ]
}

fn any_type() -> impl Strategy<Value = Type> {
    let shape = || vec(prop_oneof![Just(DYNAMIC), 0..300i64], 0..4);
    let leaf = prop_oneof![
        scalar_type(),
        (shape(), scalar_type()).prop_map(|(shape, element)| Type::tensor(shape, element)),
        (shape(), scalar_type()).prop_map(|(shape, element)| Type::memref(shape, element)),
        (vec(1..20i64, 1..3), scalar_type()).prop_map(|(shape, element)| Type::vector(shape, element)),
    ];
    leaf.prop_recursive(2, 6, 2, |inner| {
        (vec(inner.clone(), 0..3), vec(inner, 0..3)).prop_map(|(inputs, results)| Type::function(inputs, results))
    })
}

/// Any bits of the type: for floats, NaNs, infinities and subnormals too.
fn scalar(bits: u64, ty: &Type) -> Attr {
    Attr::from_bits(bits >> (64 - ty.bits().unwrap_or(64)), ty)
}

fn dense() -> impl Strategy<Value = Attr> {
    (vec(0..7i64, 0..4), scalar_type(), vec(any::<u64>(), 1..9)).prop_map(|(shape, element, pool)| {
        let count = shape.iter().product::<i64>() as usize;
        let bits = pool.iter().map(|&bits| scalar(bits, &element).bits().expect("it is a number")).cycle().take(count);
        Dense::from_bits(Type::tensor(shape, element.clone()), bits).into()
    })
}

fn text() -> impl Strategy<Value = String> {
    vec(any::<char>(), 1..6).prop_map(String::from_iter)
}

fn attribute() -> impl Strategy<Value = Attr> {
    let leaf = prop_oneof![
        Just(Attr::Unit),
        (any::<u64>(), scalar_type()).prop_map(|(bits, ty)| scalar(bits, &ty)),
        text().prop_map(Attr::from),
        text().prop_map(|name| Attr::symbol(&name)),
        any_type().prop_map(Attr::from),
        vec(any::<i64>(), 0..4).prop_map(Attr::i64_array),
        dense(),
    ];
    leaf.prop_recursive(2, 8, 3, |inner| {
        let dictionary = |entries: Vec<(String, Attr)>| {
            entries.into_iter().fold(Attrs::default(), |attrs, (name, attr)| attrs.with(name, attr)).into()
        };
        prop_oneof![vec(inner.clone(), 0..3).prop_map(Attr::array), vec((text(), inner), 0..3).prop_map(dictionary)]
    })
}

/// The program with some stretches replaced by others of its own, or by a stray character.
fn mangled() -> impl Strategy<Value = String> {
    vec((any::<[Index; 2]>(), 0..6usize, 0..12usize, prop::option::of(any::<char>())), 1..4).prop_map(|edits| {
        let mut text: Vec<char> = PROGRAM.split("// EXPECTED").take(1).flat_map(str::chars).collect();
        for (places, removed, copied, stray) in edits {
            let [to, from] = places.map(|place| place.index(text.len() - 12));
            let inserted = stray.map_or_else(|| text[from..from + copied].to_vec(), |stray| vec![stray]);
            text.splice(to..to + removed, inserted);
        }
        text.into_iter().collect()
    })
}

/// `None` if the text is refused.
fn reprint(text: &str, generic: bool) -> Option<String> {
    let options = ParseOptions { allow_unregistered: true, ..ParseOptions::default() };
    let module = parse_module(&Registry::new([]), text, "test", options).ok()?;
    verify(&module.ir, module.root).ok()?;
    Some(op_to_string(&module.ir, module.root, PrintOptions { generic, ..PrintOptions::default() }))
}

#[test]
fn an_inner_op_has_the_names_that_it_has_in_the_whole() {
    let text = r#"%a = "test.first"() : () -> i32
                  "test.outer"() ({ %b = "test.inner"(%a) : (i32) -> i32 }) : () -> ()"#;
    let options = ParseOptions { allow_unregistered: true, ..ParseOptions::default() };
    let Module { ir, root } = parse_module(&Registry::new([]), text, "test", options).unwrap();
    let inner = ir.descendants(root).into_iter().find(|&op| ir.name(op) == "test.inner").unwrap();
    assert_eq!(op_to_string(&ir, inner, PrintOptions::default()), "%1 = \"test.inner\"(%0) : (i32) -> i32\n");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn attributes_and_types_parse_back(attr in attribute()) {
        let Module { mut ir, root } = Module::new(Location::UNKNOWN);
        ir.set_attr(root, "test.value", attr.clone());
        let text = op_to_string(&ir, root, PrintOptions::default());
        let read = parse_module(&Registry::new([]), &text, "test", ParseOptions::default());
        prop_assert_eq!(read.ok().and_then(|read| read.ir.attr(read.root, "test.value").cloned()), Some(attr));
    }

    #[test]
    fn mangled_text_is_refused_or_round_trips(text in mangled(), generic: bool) {
        if let Some(printed) = reprint(&text, generic) {
            prop_assert_eq!(reprint(&printed, generic), Some(printed));
        }
    }
}
