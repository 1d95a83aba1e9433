//! What becomes of a decoder's attention ops. Their cases check the numbers, without state.

use crate::Folder;
use tilery::CompileOptions;
use tilery::runtime::{Context, Module, Options, Tensor, Value};

const MODEL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases/onnx/grouped-step/model.onnx");
const PADDING: f32 = 100.0;

fn start(options: &CompileOptions) -> Context {
    let module = Module::from_bytes(tilery::compile(MODEL, options).unwrap()).unwrap();
    Context::new(&module, &Options::default()).unwrap()
}

fn tensor(shape: &[usize], element: impl Fn(usize) -> f32) -> Value {
    Tensor::from_slice(shape, &(0..shape.iter().product()).map(element).collect::<Vec<_>>()).unwrap().into()
}

fn floats(value: &Value) -> &[f32] {
    value.as_tensor().unwrap().as_slice().unwrap()
}

#[test]
fn a_grouped_cache_is_kept_and_padding_is_refused() {
    let (mut passing, mut keeping) =
        (start(&CompileOptions::default()), start(&CompileOptions::default().state("past.*", "present.*")));
    let (mut cache, mut total) = (vec![tensor(&[2, 1, 0, 16], |_| 0.0); 2], 0);
    for new in [3, 1, 1, 4, 1] {
        total += new;
        let packed = tensor(&[2, new, 64], |index| ((index * total) as f32).sin());
        if new < total {
            let padded = tensor(&[2, total], |index| if index + 1 == 2 * total { PADDING } else { 0.0 });
            let refusal = keeping.call("main", &[packed.clone(), padded]).unwrap_err().to_string();
            assert!(refusal.contains("use no padding"), "{refusal}");
        }
        let inputs = [packed, tensor(&[2, total], |_| 0.0)];
        let wanted = passing.call("main", &[&inputs[..], &cache].concat()).unwrap();
        let got = keeping.call("main", &inputs).unwrap();
        assert_eq!(floats(&got[0]).len(), floats(&wanted[0]).len());
        assert!(floats(&got[0]).iter().zip(floats(&wanted[0])).all(|(got, wanted)| (got - wanted).abs() < 1e-4));
        cache = wanted[1..].to_vec();
    }
}

#[test]
fn the_attention_op_is_one_kernel_whatever_its_mask_and_type() {
    let folder = Folder::new();
    folder.write("model.onnx", include_bytes!("../../../../tests/cases/onnx/attention-kernel/model.onnx"));
    let text = folder.succeeds("compile model.onnx --target=x86-64-v3 --compile-to=executable-configurations");
    assert_eq!(text.matches("pipeline<LinalgExtTileAndVectorize>").count(), 5, "{text}");
    assert!(!text.contains("Mmt4dTilingExpert"), "{text}");
}
