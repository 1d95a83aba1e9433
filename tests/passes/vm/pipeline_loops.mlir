// RUN: opt --iree-vm-transformation-pipeline
func.func private @unused(%x: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}
func.func private @twice(%x: index) -> index {
  %0 = affine.apply affine_map<(d0) -> (d0 * 2)>(%x)
  return %0 : index
}
func.func private @kept(%x: index) -> index attributes {noinline} {
  return %x : index
}
func.func @sum(%count: index) -> index {
  %zero = arith.constant 0 : index
  %dead = arith.divsi %zero, %count : index
  %sum = affine.for %i = 0 to %count iter_args(%partial = %zero) -> index {
    %term = func.call @twice(%i) : (index) -> index
    %next = arith.addi %partial, %term : index
    affine.yield %next : index
  }
  %result = func.call @kept(%sum) : (index) -> index
  return %result : index
}
