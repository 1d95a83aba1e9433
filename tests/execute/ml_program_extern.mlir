// The key of an external value is its global's name. Every run starts from the same file, so no update reaches that.
// PARAMETERS: "weights=4xi32=1 2 3 4" "table=2x2xf32=1 2 3 4" scale=f32=0.5 "bytes=2xui8=200 3" "bias=2xi32=7 8"
// PARAMETERS: "mask=2xi1=1 0" "small=2xf8E4M3FN=1.5 2" count=i64=40

ml_program.global private mutable @weights(#ml_program.extern : tensor<4xi32>)
  : tensor<?xi32>
ml_program.global private mutable @table(#ml_program.extern<tensor<2x2xf32>>) : tensor<2x2xf32>
ml_program.global private @scale(#ml_program.extern) : f32
ml_program.global private mutable @count(#ml_program.extern) : i64
ml_program.global private @bytes(#ml_program.extern : tensor<2xui8>) : tensor<?xui8>
ml_program.global private @mask(#ml_program.extern) : tensor<2xi1>
ml_program.global private @small(#ml_program.extern) : tensor<2xf8E4M3FN>
module @layer {
  ml_program.global nested @bias(#ml_program.extern) : tensor<2xi32>
}

// CALL: append --input=1xi32=9 --repeat=2 --expected_output="6xi32=1 2 3 4 9 9"
ml_program.func @append(%next: tensor<1xi32>) -> tensor<?xi32> {
  %old = ml_program.global_load @weights : tensor<?xi32>
  %new = tensor.concat dim(0) %old, %next : (tensor<?xi32>, tensor<1xi32>) -> tensor<?xi32>
  ml_program.global_store @weights = %new : tensor<?xi32>
  ml_program.return %new : tensor<?xi32>
}

// CALL: shrink --repeat=2 --expected_output="2x2xf32=1 2 3 1" --expected_output=i64=80
// CALL: shrink --expected_output="2x2xf32=1 2 3 2" --expected_output=i64=40
ml_program.func @shrink() -> (tensor<2x2xf32>, i64) {
  %c1 = arith.constant 1 : index
  %scale = ml_program.global_load_const @scale : f32
  %old = ml_program.global_load @table : tensor<2x2xf32>
  %corner = tensor.extract %old[%c1, %c1] : tensor<2x2xf32>
  %scaled = arith.mulf %corner, %scale : f32
  %new = tensor.insert %scaled into %old[%c1, %c1] : tensor<2x2xf32>
  ml_program.global_store @table = %new : tensor<2x2xf32>
  %count = ml_program.global_load @count : i64
  %twice = arith.addi %count, %count : i64
  ml_program.global_store @count = %twice : i64
  ml_program.return %new, %count : tensor<2x2xf32>, i64
}

// CALL: constants --expected_output="2xui8=200 3" --expected_output="2xi1=1 0" --expected_output="2xf8E4M3FN=1.5 2" --expected_output="2xi32=7 8"
ml_program.subgraph @constants() -> (tensor<?xui8>, tensor<2xi1>, tensor<2xf8E4M3FN>, tensor<2xi32>) {
  %bytes = ml_program.global_load_const @bytes : tensor<?xui8>
  %mask = ml_program.global_load_const @mask : tensor<2xi1>
  %small = ml_program.global_load_const @small : tensor<2xf8E4M3FN>
  %bias = ml_program.global_load_const @layer::@bias : tensor<2xi32>
  ml_program.output %bytes, %mask, %small, %bias : tensor<?xui8>, tensor<2xi1>, tensor<2xf8E4M3FN>, tensor<2xi32>
}
