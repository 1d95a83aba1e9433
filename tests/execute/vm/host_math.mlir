// Functions that a kernel computes with loops or conditions, on scalars outside any kernel.

// CALL: angles --input=3 --expected_output=0.14112 --expected_output=-0.9899925 --expected_output=-0.14254654
func.func @angles(%x: f32) -> (f32, f32, f32) {
  %sin = math.sin %x : f32
  %cos = math.cos %x : f32
  %tan = math.tan %x : f32
  return %sin, %cos, %tan : f32, f32, f32
}

// CALL: remainder --input=7.5 --input=2 --expected_output=1.5
func.func @remainder(%x: f64, %y: f64) -> f64 {
  %0 = arith.remf %x, %y : f64
  return %0 : f64
}

// CALL: power --input=-3 --input=5 --expected_output=-243
func.func @power(%x: i32, %y: i32) -> i32 {
  %0 = math.ipowi %x, %y : i32
  return %0 : i32
}
