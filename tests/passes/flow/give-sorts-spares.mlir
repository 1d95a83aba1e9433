// RUN: opt --tilery-give-sorts-spares
func.func @sort(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = iree_linalg_ext.sort dimension(0) outs(%x : tensor<?xf32>) {
  ^bb0(%a: f32, %b: f32):
    %less = arith.cmpf olt, %a, %b : f32
    iree_linalg_ext.yield %less : i1
  } -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
