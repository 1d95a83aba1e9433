// What a product loses in rounding is only seen if the sum is fused with it: (1 + e)^2 - (1 + 2 e), over e^2.
// CALL: lost_f64 --input=9.313225746154785e-10 --expected_output=1
func.func @lost_f64(%e: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %x = arith.addf %one, %e : f64
  %square = arith.mulf %x, %x : f64
  %negated = arith.negf %square : f64
  %lost = math.fma %x, %x, %negated : f64
  %unit = arith.mulf %e, %e : f64
  %ratio = arith.divf %lost, %unit : f64
  return %ratio : f64
}
