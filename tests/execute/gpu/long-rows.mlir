// Work that is too long for one thread. The CPU does it in order, and must give the same.
// COMPILE:
// COMPILE: --target=vulkan

// Numbers from -512 to 511 in no order, so with many ties.
func.func private @noise(%x: tensor<?xi32>) -> tensor<?xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : tensor<?xi32>) {
  ^bb0(%seed: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %odd = arith.constant 1664525 : i32
    %c22 = arith.constant 22 : i32
    %a = arith.addi %n, %seed : i32
    %b = arith.muli %a, %odd : i32
    %c = arith.muli %b, %b : i32
    %d = arith.shrsi %c, %c22 : i32
    linalg.yield %d : i32
  } -> tensor<?xi32>
  return %0 : tensor<?xi32>
}

// The sum of each element times its position from 1.
func.func private @digest(%x: tensor<?xi32>) -> tensor<i32> {
  %zero = arith.constant dense<0> : tensor<i32>
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%x : tensor<?xi32>) outs(%zero : tensor<i32>) {
  ^bb0(%element: i32, %sum: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %a = arith.muli %element, %n : i32
    %b = arith.addi %a, %element : i32
    %c = arith.addi %sum, %b : i32
    linalg.yield %c : i32
  } -> tensor<i32>
  return %0 : tensor<i32>
}

// CALL: totals_from_the_back --input=70001xi32=1 --input=i32=5 --expected_output=i32=-1223076215 --expected_output=i32=-229515
// CALL: totals_from_the_back --input=9xi32=1 --input=i32=5 --expected_output=i32=26341 --expected_output=i32=1804
func.func @totals_from_the_back(%seeds: tensor<?xi32>, %start: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %x = call @noise(%seeds) : (tensor<?xi32>) -> tensor<?xi32>
  %0:2 = iree_linalg_ext.scan {reverse} dimension(0) inclusive(false) ins(%x : tensor<?xi32>) outs(%x, %start : tensor<?xi32>, tensor<i32>) {
  ^bb0(%total: i32, %next: i32):
    %sum = arith.addi %total, %next : i32
    iree_linalg_ext.yield %sum : i32
  } -> tensor<?xi32>, tensor<i32>
  %digest = call @digest(%0#0) : (tensor<?xi32>) -> tensor<i32>
  return %digest, %0#1 : tensor<i32>, tensor<i32>
}

// Only the first tensor is compared, so the second shows the order of ties.
// CALL: sort --input=6001xi32=1 --input=6001xi32=77 --expected_output=i32=-1254956474 --expected_output=i32=6326382
func.func @sort(%seeds: tensor<?xi32>, %others: tensor<?xi32>) -> (tensor<i32>, tensor<i32>) {
  %x = call @noise(%seeds) : (tensor<?xi32>) -> tensor<?xi32>
  %y = call @noise(%others) : (tensor<?xi32>) -> tensor<?xi32>
  %0:2 = iree_linalg_ext.sort dimension(0) outs(%x, %y : tensor<?xi32>, tensor<?xi32>) {
  ^bb0(%a: i32, %b: i32, %c: i32, %d: i32):
    %less = arith.cmpi slt, %a, %b : i32
    iree_linalg_ext.yield %less : i1
  } -> tensor<?xi32>, tensor<?xi32>
  %keys = call @digest(%0#0) : (tensor<?xi32>) -> tensor<i32>
  %rest = call @digest(%0#1) : (tensor<?xi32>) -> tensor<i32>
  return %keys, %rest : tensor<i32>, tensor<i32>
}

// The best is the last, which is in no block.
// CALL: top_k --input=150001xi32=1 --input=i32=600 --expected_output="20xi32=600 511 511 511 511 511 511 511 511 511 511 511 511 511 511 511 511 511 511 511" --expected_output="20xi32=150000 258 431 934 1088 1398 2174 4814 5815 9222 16811 17073 17195 17883 18091 18326 18455 19681 19912 19934"
func.func @top_k(%seeds: tensor<150001xi32>, %last: tensor<i32>) -> (tensor<20xi32>, tensor<20xi32>) {
  %open = tensor.cast %seeds : tensor<150001xi32> to tensor<?xi32>
  %noise = call @noise(%open) : (tensor<?xi32>) -> tensor<?xi32>
  %row = tensor.cast %noise : tensor<?xi32> to tensor<150001xi32>
  %x = tensor.insert_slice %last into %row[150000] [1] [1] : tensor<i32> into tensor<150001xi32>
  %empty = tensor.empty() : tensor<20xi32>
  %0:2 = iree_linalg_ext.topk_v2 dimension(0) ins(%x : tensor<150001xi32>) outs(%empty, %empty : tensor<20xi32>, tensor<20xi32>) {
  ^bb0(%a: i32, %b: i32):
    %more = arith.cmpi sgt, %a, %b : i32
    iree_linalg_ext.yield %more : i1
  } -> tensor<20xi32>, tensor<20xi32>
  return %0#0, %0#1 : tensor<20xi32>, tensor<20xi32>
}

// A NaN leads the block that holds the best.
// CALL: top_k_past_nan --input=3072xf32=1 --input="2xf32=nan 99" --expected_output=1xf32=99 --expected_output=1xi32=1025
func.func @top_k_past_nan(%row: tensor<3072xf32>, %pair: tensor<2xf32>) -> (tensor<1xf32>, tensor<1xi32>) {
  %x = tensor.insert_slice %pair into %row[1024] [2] [1] : tensor<2xf32> into tensor<3072xf32>
  %values = tensor.empty() : tensor<1xf32>
  %places = tensor.empty() : tensor<1xi32>
  %0:2 = iree_linalg_ext.topk_v2 dimension(0) ins(%x : tensor<3072xf32>) outs(%values, %places : tensor<1xf32>, tensor<1xi32>) {
  ^bb0(%a: f32, %b: f32):
    %more = arith.cmpf ogt, %a, %b : f32
    iree_linalg_ext.yield %more : i1
  } -> tensor<1xf32>, tensor<1xi32>
  return %0#0, %0#1 : tensor<1xf32>, tensor<1xi32>
}

// The order of the updates matters, some are out of range, and the first place gets more than one dispatch takes in.
// CALL: scatter --input=36000xi32=1 --input=300xi32=3 --expected_output=i32=1743634810
func.func @scatter(%seeds: tensor<?xi32>, %x: tensor<?xi32>) -> tensor<i32> {
  %updates = call @noise(%seeds) : (tensor<?xi32>) -> tensor<?xi32>
  %at = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%updates : tensor<?xi32>) {
  ^bb0(%n: i32):
    %least = arith.constant -500 : i32
    %zero = arith.constant 0 : i32
    %is_kept = arith.cmpi slt, %n, %least : i32
    %natural = arith.maxsi %n, %zero : i32
    %place = arith.select %is_kept, %n, %natural : i32
    linalg.yield %place : i32
  } -> tensor<?xi32>
  %0 = iree_linalg_ext.scatter dimension_map = [0] unique_indices(false) ins(%updates, %at : tensor<?xi32>, tensor<?xi32>) outs(%x : tensor<?xi32>) {
  ^bb0(%new: i32, %old: i32):
    %three = arith.constant 3 : i32
    %scaled = arith.muli %old, %three : i32
    %sum = arith.addi %scaled, %new : i32
    iree_linalg_ext.yield %sum : i32
  } -> tensor<?xi32>
  %digest = call @digest(%0) : (tensor<?xi32>) -> tensor<i32>
  return %digest : tensor<i32>
}

// CALL: product --input=280004xi32=1 --input=4x4xi32=7 --expected_output="4x4xi32=-19163035 -33199147 -25316269 -164836072 33032183 -28754106 -31820929 26415482 -9383176 9888090 61506577 -5404723 -22027370 17915776 1970813 -27466273"
func.func @product(%seeds: tensor<280004xi32>, %start: tensor<4x4xi32>) -> tensor<4x4xi32> {
  %open = tensor.cast %seeds : tensor<280004xi32> to tensor<?xi32>
  %noise = call @noise(%open) : (tensor<?xi32>) -> tensor<?xi32>
  %x = tensor.cast %noise : tensor<?xi32> to tensor<280004xi32>
  %a = tensor.expand_shape %x [[0, 1]] output_shape [4, 70001] : tensor<280004xi32> into tensor<4x70001xi32>
  %b = tensor.expand_shape %x [[0, 1]] output_shape [70001, 4] : tensor<280004xi32> into tensor<70001x4xi32>
  %0 = linalg.matmul ins(%a, %b : tensor<4x70001xi32>, tensor<70001x4xi32>) outs(%start : tensor<4x4xi32>) -> tensor<4x4xi32>
  return %0 : tensor<4x4xi32>
}
