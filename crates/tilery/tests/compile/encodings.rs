//! Which operands of contractions end up in panels.

use crate::Folder;

const PRODUCTS: &str = "
func.func @main(%x: tensor<8x2xf32>, %y: tensor<3x5xf32>, %s: tensor<8x3xf32>, %t: tensor<8x5xf32>) -> tensor<8x5xf32> {
  %w = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %a = linalg.matmul ins(%x, %w : tensor<8x2xf32>, tensor<2x3xf32>) outs(%s : tensor<8x3xf32>) -> tensor<8x3xf32>
  %z = math.exp %y : tensor<3x5xf32>
  %b = linalg.matmul ins(%a, %z : tensor<8x3xf32>, tensor<3x5xf32>) outs(%t : tensor<8x5xf32>) -> tensor<8x5xf32>
  return %b : tensor<8x5xf32>
}";

#[test]
fn flags_choose_what_is_packed_and_a_producer_packs_its_own_result() {
    let folder = Folder::new();
    folder.write("products.mlir", PRODUCTS);
    for (flags, packed) in [
        ("--disable-pass=iree-dispatch-creation-annotate-data-tiling-hints", 0),
        ("", 1),
        ("--iree-opt-data-tiling=false", 1),
        ("--iree-opt-data-tiling", 2),
    ] {
        let text = folder.succeeds(&format!("compile products.mlir --compile-to=dispatch-creation {flags} -o -"));
        let counts = [" floordiv ", "flow.dispatch.workgroups"].map(|word| text.matches(word).count());
        assert_eq!(counts, [packed, 3], "{flags}\n{text}");
    }
}
