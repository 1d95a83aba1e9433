// A kernel that is turned back into ops on whole tensors must state the sizes that those have.
// COMPILE: --compile-from=flow
// CALL: twice --input="2xf32=1 2" --input=2 --input=2 --expected_output="2xf32=2 4"
// FAILS: "the kernel states other sizes than its tensor has" twice --input="2xf32=1 2" --input=1 --input=2
// FAILS: "the kernel states other sizes than its tensor has" twice --input="2xf32=1 2" --input=2 --input=9
!in = !iree_tensor_ext.dispatch.tensor<readonly:tensor<?xf32>>
!out = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?xf32>>
util.func public @twice(%x: tensor<?xf32>, %read: index, %written: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %0 = flow.dispatch.workgroups(%x, %read, %written) : (tensor<?xf32>{%size}, index, index) -> tensor<?xf32>{%size} =
      (%in: !in, %n: index, %m: index, %out: !out) {
    %all = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0], sizes = [%n], strides = [1] : !in{%n} -> tensor<?xf32>
    %twice = arith.addf %all, %all : tensor<?xf32>
    iree_tensor_ext.dispatch.tensor.store %twice, %out, offsets = [0], sizes = [%m], strides = [1] : tensor<?xf32> -> !out{%m}
    flow.return
  }
  util.return %0 : tensor<?xf32>
}
