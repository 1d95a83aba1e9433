// COMPILE: --target=gfx942

// Each trip reverses what all threads have written to workgroup memory, so the simulator would report a missing barrier.
// CALL: reversals --input=300xi32=1 --input=3 --expected_output=i32=134850 --expected_output=i32=300
// CALL: reversals --input=300xi32=1 --input=2 --expected_output=i32=90000 --expected_output=i32=300
func.func @reversals(%x: tensor<300xi32>, %trips: index) -> (tensor<i32>, tensor<i32>) {
  %one = arith.constant 1 : index
  %all = flow.dispatch.workgroups[%one](%x, %trips) : (tensor<300xi32>, index) -> tensor<300xi32> =
      (%from: !iree_tensor_ext.dispatch.tensor<readonly:tensor<300xi32>>, %count: index, %to: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<300xi32>>) {
    %start = arith.constant 0 : index
    %step = arith.constant 1 : index
    %first = iree_tensor_ext.dispatch.tensor.load %from, offsets = [0], sizes = [300], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<300xi32>> -> tensor<300xi32>
    %last = scf.for %trip = %start to %count step %step iter_args(%old = %first) -> tensor<300xi32> {
      %empty = tensor.empty() : tensor<300xi32>
      %new = linalg.generic {indexing_maps = [affine_map<(i) -> (299 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%old : tensor<300xi32>) outs(%empty : tensor<300xi32>) {
      ^bb0(%mirrored: i32, %unused: i32):
        %index = linalg.index 0 : index
        %place = arith.index_cast %index : index to i32
        %sum = arith.addi %mirrored, %place : i32
        linalg.yield %sum : i32
      } -> tensor<300xi32>
      scf.yield %new : tensor<300xi32>
    }
    iree_tensor_ext.dispatch.tensor.store %last, %to, offsets = [0], sizes = [300], strides = [1] : tensor<300xi32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<300xi32>>
    flow.return
  }
  %zero = arith.constant dense<0> : tensor<i32>
  %high = arith.constant dense<9999> : tensor<i32>
  %sum = linalg.reduce { arith.addi } ins(%all : tensor<300xi32>) outs(%zero : tensor<i32>) dimensions = [0]
  %least = linalg.reduce { arith.minsi } ins(%all : tensor<300xi32>) outs(%high : tensor<i32>) dimensions = [0]
  return %sum, %least : tensor<i32>, tensor<i32>
}
