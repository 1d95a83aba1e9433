// A program that no phase has wrapped is a source, whichever phase it is said to come from.
// COMPILE:
// COMPILE: --compile-from=flow
// CALL: first_part --input=4xf32=1 --input=2 --expected_output="4xf32=2 2 1 1"
// CALL: region --input="2xf32=1 2" --input=2 --expected_output="2xf32=2 4"
// FAILS: "states other sizes" region --input="2xf32=1 2" --input=9
!io = !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>
func.func @first_part(%x: tensor<?xf32>, %count: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %0 = flow.dispatch.workgroups(%x, %count) : (tensor<?xf32>{%size}, index) -> %x{%size} = (%io: !io, %n: index) {
    %part = iree_tensor_ext.dispatch.tensor.load %io, offsets = [0], sizes = [%n], strides = [1] : !io{%n} -> tensor<?xf32>
    %twice = arith.addf %part, %part : tensor<?xf32>
    iree_tensor_ext.dispatch.tensor.store %twice, %io, offsets = [0], sizes = [%n], strides = [1] : tensor<?xf32> -> !io{%n}
    flow.return
  }
  return %0 : tensor<?xf32>
}
func.func @region(%x: tensor<?xf32>, %size: index) -> tensor<?xf32> {
  %0 = flow.dispatch.region -> (tensor<?xf32>{%size}) {
    %twice = arith.addf %x, %x : tensor<?xf32>
    flow.return %twice : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}
