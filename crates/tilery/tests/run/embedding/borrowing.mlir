util.global private mutable @kept = dense<0.0> : tensor<2xf32>

// Gives what the call before it was given.
func.func @exchange(%new: tensor<2xf32>) -> tensor<2xf32> {
  %old = util.global.load @kept : tensor<2xf32>
  util.global.store %new, @kept : tensor<2xf32>
  return %old : tensor<2xf32>
}

func.func @swap(%left: tensor<?x2xf32> {iree.abi.name = "left"}, %right: tensor<2xi8> {iree.abi.name = "right"})
    -> (tensor<2xi8> {iree.abi.name = "first"}, tensor<?x2xf32> {iree.abi.name = "second"}) {
  return %right, %left : tensor<2xi8>, tensor<?x2xf32>
}

func.func @update(%x: tensor<?xf32>, %value: f32) -> (tensor<?xf32>, f32) {
  %c1 = arith.constant 1 : index
  %updated = tensor.insert %value into %x[%c1] : tensor<?xf32>
  return %updated, %value : tensor<?xf32>, f32
}

// Its kernel has no arithmetic to count.
func.func @sample(%x: tensor<?xf32>) -> tensor<2xf32> {
  %two = tensor.extract_slice %x[0] [2] [2] : tensor<?xf32> to tensor<2xf32>
  return %two : tensor<2xf32>
}
