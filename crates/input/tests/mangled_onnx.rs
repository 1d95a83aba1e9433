//! A damaged model is refused or imports as valid IR; it never panics.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use std::path::Path;
use std::sync::LazyLock;
use tilery_input::onnx::{ImportOptions, import};
use tilery_ir::Blob;

static MODELS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases/onnx").read_dir().unwrap();
    let mut paths: Vec<_> = cases.map(|case| case.unwrap().path().join("model.onnx")).collect();
    paths.sort();
    paths.iter().filter_map(|path| std::fs::read(path).ok()).collect()
});

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn damaged_models_are_refused_or_valid(model: Index, edits in prop::collection::vec((any::<Index>(), 0..10u8), 1..3)) {
        let mut file = model.get(&MODELS).clone();
        // Small numbers after the tags of integer fields are mostly sizes, axes and types, so the file stays readable.
        let is_number = |at: &usize| matches!(file[at - 1], 0x08 | 0x10 | 0x18 | 0x38 | 0x40) && file[*at] < 0x20;
        let numbers: Vec<usize> = (1..file.len()).filter(is_number).collect();
        for (place, number) in edits {
            file[*place.get(&numbers)] = number;
        }
        if let Ok(module) = import(Blob::new(file), Path::new("."), &ImportOptions::default()) {
            tilery_ir::verify(&module.ir, module.root).map_err(|error| TestCaseError::fail(error.to_string()))?;
        }
    }
}
