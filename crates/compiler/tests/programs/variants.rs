//! The host runs the first variant of a kernel whose range holds the workload.

use crate::check;
use tilery_compiler::{CpuTarget, Phase};
use tilery_runtime::{Context, Module, Options, Tensor};

const MARK: &str = "125.0";
const SOURCE: &str = r#"
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %mark = arith.constant 125.0 : f32
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%x : tensor<?x?xf32>) attrs = {iree_codegen.specialization_ranges = #util<int.assumption.multi_array[
        [<umin = 1, umax = 1>, <>], [<umax = 4>, <udiv = 16>], [<umin = 7, udiv = 3>, <umin = 2, umax = 40>]]>} {
  ^bb0(%old: f32):
    %new = arith.addf %old, %mark : f32
    linalg.yield %new : f32
  } -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}"#;

#[test]
fn the_workload_chooses_the_variant() {
    let target = CpuTarget::host();
    let configured = check::compile_to(SOURCE, Phase::ExecutableConfigurations, &target);
    assert_eq!(configured.matches(MARK).count(), 4, "{configured}");
    // Each variant now adds its own number.
    let numbered = (0..4).fold(configured, |text, variant| text.replacen(MARK, &format!("{variant}.0"), 1));
    let module = Module::from_bytes(check::compile_module(&numbered, &target).unwrap()).unwrap();
    let mut context = Context::new(&module, &Options::default()).unwrap();
    for rows in [0, 1, 2, 4, 5, 6, 9, 10, 600] {
        for columns in [0, 1, 2, 16, 17, 40, 41, 48] {
            let ranges =
                [rows == 1, rows <= 4 && columns % 16 == 0, rows >= 7 && rows % 3 == 0 && (2..=40).contains(&columns)];
            let variant = ranges.iter().position(|&holds| holds).unwrap_or(3);
            let bytes = |added: usize| {
                (0..rows * columns).flat_map(|n| ((8 * n + added) as f32).to_le_bytes()).collect::<Vec<_>>()
            };
            let input = Tensor::from_bytes("f32".parse().unwrap(), &[rows, columns], &bytes(0)).unwrap();
            let results = context.call("main", &[input.into()]).unwrap();
            assert!(
                results[0].as_tensor().unwrap().bytes() == bytes(variant),
                "{rows}x{columns} needs variant {variant}"
            );
        }
    }
}
