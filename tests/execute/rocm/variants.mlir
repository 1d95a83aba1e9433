// Only gfx942 has a tensor microkernel for this layout, so both variants take the linked one.
// COMPILE: --target=gfx950,gfx942 --gpu-ukernels=multi_mma --gpu-tensor-ukernels
// HOLDS: call @iree_uk_amdgpu_multi_mma_mfma_i32_16x16x32_i8(
// CALL: product --input=64x16xi8=-3 --input=16x64xi8=5 --expected_output=64x64xi32=-240
func.func @product(%a: tensor<64x16xi8>, %b: tensor<16x64xi8>) -> tensor<64x64xi32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<64x16xi8>, tensor<16x64xi8>) -> tensor<64x64xi32>
  return %0 : tensor<64x64xi32>
}
