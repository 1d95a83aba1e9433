// COMPILE: --target=gfx942

// The quadrant comes from adding a constant of 64 bits, which stands on both sides of a branch.
// CALL: sine --input=f32=3 --expected_output=f32=0.14112
// CALL: sine --input=f32=-2 --expected_output=f32=-0.9092974
func.func @sine(%x: tensor<f32>) -> tensor<f32> {
  %y = math.sin %x : tensor<f32>
  return %y : tensor<f32>
}
