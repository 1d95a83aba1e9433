// A microkernel on memrefs may hold linalg ops, which no pass on tensors must take for its own.

// CALL: by_generic --input=3x8xf32=1 --input=8x5xf32=2 --input=3x5xf32=3 --expected_output=3x5xf32=19
func.func @by_generic(%a: tensor<3x8xf32>, %b: tensor<8x5xf32>, %c: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %r = linalg.matmul {iree_codegen.ukernel = #iree_codegen.ukernel_descriptor<"product", memref>}
      ins(%a, %b : tensor<3x8xf32>, tensor<8x5xf32>) outs(%c : tensor<3x5xf32>) -> tensor<3x5xf32>
  return %r : tensor<3x5xf32>
}

func.func private @product(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
                  iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>) {
  ^bb0(%left: f32, %right: f32, %sum: f32):
    %term = arith.mulf %left, %right : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  }
  return
}
