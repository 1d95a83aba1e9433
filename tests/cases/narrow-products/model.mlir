// Integer products that CPUs take several steps at a time. The weights are (7 * row^2 + 13 * column) mod 256, as bytes.
#id = affine_map<(d0, d1) -> (d0, d1)>
#lhs = affine_map<(m, n, k) -> (m, k)>
#rhs = affine_map<(m, n, k) -> (k, n)>
#out = affine_map<(m, n, k) -> (m, n)>
#product = {indexing_maps = [#lhs, #rhs, #out], iterator_types = ["parallel", "parallel", "reduction"]}
#each = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}

func.func @main(%bytes: tensor<7x40xi8>, %halves: tensor<7x40xi16>)
    -> (tensor<7x70xi32>, tensor<7x70xi32>, tensor<7x70xi32>, tensor<7x70xi32>, tensor<7x70xi32>, tensor<7x70xi32>) {
  %no_weights = tensor.empty() : tensor<40x70xi8>
  %weights = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel", "parallel"]} outs(%no_weights : tensor<40x70xi8>) {
  ^bb0(%unused: i8):
    %c7 = arith.constant 7 : index
    %c13 = arith.constant 13 : index
    %row = linalg.index 0 : index
    %column = linalg.index 1 : index
    %square = arith.muli %row, %row : index
    %down = arith.muli %square, %c7 : index
    %across = arith.muli %column, %c13 : index
    %sum = arith.addi %down, %across : index
    %byte = arith.index_cast %sum : index to i8
    linalg.yield %byte : i8
  } -> tensor<40x70xi8>
  %no_wide_weights = tensor.empty() : tensor<40x70xi16>
  %wide_weights = linalg.generic #each ins(%weights : tensor<40x70xi8>) outs(%no_wide_weights : tensor<40x70xi16>) {
  ^bb0(%byte: i8, %unused: i16):
    %wide = arith.extsi %byte : i8 to i16
    linalg.yield %wide : i16
  } -> tensor<40x70xi16>
  %zeros = arith.constant dense<0> : tensor<7x70xi32>

  %signed = linalg.matmul ins(%bytes, %weights : tensor<7x40xi8>, tensor<40x70xi8>) outs(%zeros : tensor<7x70xi32>) -> tensor<7x70xi32>
  %unsigned = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
    ins(%bytes, %weights : tensor<7x40xi8>, tensor<40x70xi8>) outs(%zeros : tensor<7x70xi32>) -> tensor<7x70xi32>
  %mixed = linalg.generic #product ins(%bytes, %weights : tensor<7x40xi8>, tensor<40x70xi8>) outs(%zeros : tensor<7x70xi32>) {
  ^bb0(%a: i8, %w: i8, %sum: i32):
    %wide_a = arith.extui %a : i8 to i32
    %wide_w = arith.extsi %w : i8 to i32
    %term = arith.muli %wide_a, %wide_w : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  } -> tensor<7x70xi32>
  %pairs = linalg.matmul ins(%halves, %wide_weights : tensor<7x40xi16>, tensor<40x70xi16>) outs(%zeros : tensor<7x70xi32>) -> tensor<7x70xi32>

  // Quantised operands, with and without a sign, less a zero point.
  %no_halves = tensor.empty() : tensor<7x40xi16>
  %from_unsigned = linalg.generic #each ins(%bytes : tensor<7x40xi8>) outs(%no_halves : tensor<7x40xi16>) {
  ^bb0(%byte: i8, %unused: i16):
    %zero_point = arith.constant 200 : i16
    %wide = arith.extui %byte : i8 to i16
    %centred = arith.subi %wide, %zero_point : i16
    linalg.yield %centred : i16
  } -> tensor<7x40xi16>
  %from_signed = linalg.generic #each ins(%bytes : tensor<7x40xi8>) outs(%no_halves : tensor<7x40xi16>) {
  ^bb0(%byte: i8, %unused: i16):
    %zero_point = arith.constant -3 : i16
    %wide = arith.extsi %byte : i8 to i16
    %centred = arith.subi %wide, %zero_point : i16
    linalg.yield %centred : i16
  } -> tensor<7x40xi16>
  %offset_unsigned = linalg.matmul ins(%from_unsigned, %wide_weights : tensor<7x40xi16>, tensor<40x70xi16>) outs(%zeros : tensor<7x70xi32>) -> tensor<7x70xi32>
  %offset_signed = linalg.matmul ins(%from_signed, %wide_weights : tensor<7x40xi16>, tensor<40x70xi16>) outs(%zeros : tensor<7x70xi32>) -> tensor<7x70xi32>
  return %signed, %unsigned, %mixed, %pairs, %offset_unsigned, %offset_signed
    : tensor<7x70xi32>, tensor<7x70xi32>, tensor<7x70xi32>, tensor<7x70xi32>, tensor<7x70xi32>, tensor<7x70xi32>
}
