// Each argument has sizes of its own, and a variant still knows that they are whole tiles.
// COMPILE: --target=gfx942 --gpu-specialize --gpu-tensor-ukernels
// HOLDS: tilery.ukernel = "matmul_128x128_f16_gfx942"
// HOLDS: tilery.ukernel = "matmul_64x64_f16_gfx942"

#transposed = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]

// LAUNCHES: _range1 product --input=64x128xf16=2 --input=192x128xf16=3 --input=64x192xf32=1 --expected_output=64x192xf32=769
// LAUNCHES: _general product --input=64x3xf16=2 --input=64x3xf16=3 --input=64x64xf32=1 --expected_output=64x64xf32=19
func.func @product(%a: tensor<?x?xf16>, %b: tensor<?x?xf16>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = linalg.matmul indexing_maps = #transposed ins(%a, %b : tensor<?x?xf16>, tensor<?x?xf16>)
    outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
