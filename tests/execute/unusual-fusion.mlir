// Ops that look as if they could be merged or fused in the usual way, and cannot.

// A branch cannot run on the vectors of a product.
// CALL: branch_after_product --input="3x1xi32=1 -2 3" --input="1x4xi32=1 2 3 -4" --expected_output="3x4xi32=1 2 3 4 2 4 6 8 3 6 9 12"
func.func @branch_after_product(%x: tensor<3x1xi32>, %w: tensor<1x4xi32>) -> tensor<3x4xi32> {
  %zero = arith.constant 0 : i32
  %zeros = arith.constant dense<0> : tensor<3x4xi32>
  %sums = linalg.matmul ins(%x, %w : tensor<3x1xi32>, tensor<1x4xi32>) outs(%zeros : tensor<3x4xi32>) -> tensor<3x4xi32>
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%sums : tensor<3x4xi32>) outs(%zeros : tensor<3x4xi32>) {
  ^bb0(%sum: i32, %out: i32):
    %is_negative = arith.cmpi slt, %sum, %zero : i32
    %size = scf.if %is_negative -> i32 {
      %negated = arith.subi %zero, %sum : i32
      scf.yield %negated : i32
    } else {
      scf.yield %sum : i32
    }
    linalg.yield %size : i32
  } -> tensor<3x4xi32>
  return %y : tensor<3x4xi32>
}

// The maps and the filters' types are equal, but one convolution stops short of the end.
// CALL: two_lengths --input="1x3x1xf32=1 2 4" --expected_output="1x1x16xf32=9" --expected_output="2xf32=10 20"
func.func @two_lengths(%x: tensor<1x3x1xf32>) -> (tensor<1x1x16xf32>, tensor<2xf32>) {
  %taps = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %empty = tensor.empty() : tensor<2x1x16xf32>
  %spread = linalg.broadcast ins(%taps : tensor<2xf32>) outs(%empty : tensor<2x1x16xf32>) dimensions = [1, 2]
  %first = arith.mulf %spread, %spread : tensor<2x1x16xf32>
  %second = arith.addf %spread, %spread : tensor<2x1x16xf32>
  %short = arith.constant dense<0.0> : tensor<1x1x16xf32>
  %long = arith.constant dense<0.0> : tensor<1x2x16xf32>
  %a = linalg.conv_1d_nwc_wcf ins(%x, %first : tensor<1x3x1xf32>, tensor<2x1x16xf32>) outs(%short : tensor<1x1x16xf32>) -> tensor<1x1x16xf32>
  %b = linalg.conv_1d_nwc_wcf ins(%x, %second : tensor<1x3x1xf32>, tensor<2x1x16xf32>) outs(%long : tensor<1x2x16xf32>) -> tensor<1x2x16xf32>
  %column = tensor.extract_slice %b[0, 0, 5] [1, 2, 1] [1, 1, 1] : tensor<1x2x16xf32> to tensor<2xf32>
  return %a, %column : tensor<1x1x16xf32>, tensor<2xf32>
}

// Through the view, the reader's index is a plain loop, but one that is shorter than the source.
// CALL: first_of_each_window --input="4xi32=1 2 3 4" --expected_output="3xi32=1 4 9"
func.func @first_of_each_window(%x: tensor<4xi32>) -> tensor<3xi32> {
  %no_windows = tensor.empty() : tensor<3x2xi32>
  %empty = tensor.empty() : tensor<3xi32>
  %windows = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<4xi32>) outs(%no_windows : tensor<3x2xi32>) {
  ^bb0(%in: i32, %out: i32):
    linalg.yield %in : i32
  } -> tensor<3x2xi32>
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i, 0)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%windows : tensor<3x2xi32>) outs(%empty : tensor<3xi32>) {
  ^bb0(%in: i32, %out: i32):
    %square = arith.muli %in, %in : i32
    linalg.yield %square : i32
  } -> tensor<3xi32>
  return %y : tensor<3xi32>
}

// The first two steps of the reduction are neighbours in memory, but not every pair is.
// CALL: broken_pairs --input="2x2x3xi16=1 2 3 4 5 6 7 8 9 10 11 12" --expected_output="2x8xi32=[136 136 136 136 136 136 136 136][199 199 199 199 199 199 199 199]"
func.func @broken_pairs(%x: tensor<2x2x3xi16>) -> tensor<2x8xi32> {
  %steps = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi16>
  %no_weights = tensor.empty() : tensor<6x8xi16>
  %spread = linalg.broadcast ins(%steps : tensor<6xi16>) outs(%no_weights : tensor<6x8xi16>) dimensions = [1]
  %w = math.absi %spread : tensor<6x8xi16>
  %zeros = arith.constant dense<0> : tensor<2x8xi32>
  %empty = tensor.empty() : tensor<2x3x2xi16>
  %turned = linalg.transpose ins(%x : tensor<2x2x3xi16>) outs(%empty : tensor<2x3x2xi16>) permutation = [0, 2, 1]
  %columns = flow.tensor.reshape %turned : tensor<2x3x2xi16> -> tensor<6x2xi16>
  %y = linalg.matmul_transpose_a ins(%columns, %w : tensor<6x2xi16>, tensor<6x8xi16>) outs(%zeros : tensor<2x8xi32>) -> tensor<2x8xi32>
  return %y : tensor<2x8xi32>
}

// Sums of single bits wrap round, and have no register tile.
// CALL: parities --input="3x2xi1=1 1 0 1 1 0" --input="2x3xi1=1 0 1 1 1 0" --expected_output="3x3xi1=0 1 1 1 1 0 1 0 1"
func.func @parities(%x: tensor<3x2xi1>, %w: tensor<2x3xi1>) -> tensor<3x3xi1> {
  %zeros = arith.constant dense<false> : tensor<3x3xi1>
  %y = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<3x2xi1>, tensor<2x3xi1>) outs(%zeros : tensor<3x3xi1>) {
  ^bb0(%a: i1, %b: i1, %sum: i1):
    %product = arith.muli %a, %b : i1
    %next = arith.addi %sum, %product : i1
    linalg.yield %next : i1
  } -> tensor<3x3xi1>
  return %y : tensor<3x3xi1>
}

// No loop is around the body's own, so the binding that it reads is first needed at the top of the kernel.
// CALL: loop_in_one_element --input="3xi32=1 2 4" --expected_output="1xi32=7"
func.func @loop_in_one_element(%x: tensor<3xi32>) -> tensor<1xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zeros = arith.constant dense<0> : tensor<1xi32>
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%zeros : tensor<1xi32>) {
  ^bb0(%first: i32):
    %total = scf.for %j = %c0 to %c3 step %c1 iter_args(%sum = %first) -> i32 {
      %element = tensor.extract %x[%j] : tensor<3xi32>
      %next = arith.addi %sum, %element : i32
      scf.yield %next : i32
    }
    linalg.yield %total : i32
  } -> tensor<1xi32>
  return %y : tensor<1xi32>
}

// A long period in the weights' map is not a panel.
// CALL: periodic_weights --input=3x2xf32=1 --input=2x100000xf32=2 --expected_output=3x5xf32=4
func.func @periodic_weights(%x: tensor<3x2xf32>, %w: tensor<2x100000xf32>) -> tensor<3x5xf32> {
  %zeros = arith.constant dense<0.0> : tensor<3x5xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n mod 100000)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<3x2xf32>, tensor<2x100000xf32>) outs(%zeros : tensor<3x5xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  } -> tensor<3x5xf32>
  return %y : tensor<3x5xf32>
}
