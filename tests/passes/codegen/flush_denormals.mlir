// RUN: opt --tilery-flush-denormals

func.func @root(%x: vector<4xf32>, %wide: f64) -> (vector<4xf32>, f64) attributes {iree_codegen.denormal_fp_math_f32 = #iree_codegen.denormal_fp_math<"positive-zero">} {
  %negated = arith.negf %x : vector<4xf32>
  %0 = math.sqrt %negated : vector<4xf32>
  %1 = arith.addf %wide, %wide : f64
  return %0, %1 : vector<4xf32>, f64
}
