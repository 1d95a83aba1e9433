// Each function stores its argument, and returns what the globals of its type held before.

ml_program.global private mutable @given_ui8(dense<200> : tensor<3xui8>) : tensor<?xui8>
ml_program.global private mutable @undefined_ui8 : tensor<3xui8>
// CALL: ui8 --input="3xui8=100 200 100" --expected_output="3xui8=200 200 200" --expected_output="3xui8=0 0 0"
// CALL: ui8 --input="3xui8=100 200 100" --repeat=2 --expected_output="3xui8=100 200 100" --expected_output="3xui8=100 200 100"
ml_program.func @ui8(%new: tensor<3xui8>) -> (tensor<?xui8>, tensor<3xui8>) {
  %given = ml_program.global_load @given_ui8 : tensor<?xui8>
  %undefined = ml_program.global_load @undefined_ui8 : tensor<3xui8>
  %any_size = tensor.cast %new : tensor<3xui8> to tensor<?xui8>
  ml_program.global_store @given_ui8 = %any_size : tensor<?xui8>
  ml_program.global_store @undefined_ui8 = %new : tensor<3xui8>
  ml_program.return %given, %undefined : tensor<?xui8>, tensor<3xui8>
}

ml_program.global private mutable @given_i1(dense<true> : tensor<3xi1>) : tensor<?xi1>
ml_program.global private mutable @undefined_i1 : tensor<3xi1>
// CALL: i1 --input="3xi1=0 1 0" --expected_output="3xi1=1 1 1" --expected_output="3xi1=0 0 0"
// CALL: i1 --input="3xi1=0 1 0" --repeat=2 --expected_output="3xi1=0 1 0" --expected_output="3xi1=0 1 0"
ml_program.func @i1(%new: tensor<3xi1>) -> (tensor<?xi1>, tensor<3xi1>) {
  %given = ml_program.global_load @given_i1 : tensor<?xi1>
  %undefined = ml_program.global_load @undefined_i1 : tensor<3xi1>
  %any_size = tensor.cast %new : tensor<3xi1> to tensor<?xi1>
  ml_program.global_store @given_i1 = %any_size : tensor<?xi1>
  ml_program.global_store @undefined_i1 = %new : tensor<3xi1>
  ml_program.return %given, %undefined : tensor<?xi1>, tensor<3xi1>
}

ml_program.global private mutable @given_i4(dense<-3> : tensor<3xi4>) : tensor<?xi4>
ml_program.global private mutable @undefined_i4 : tensor<3xi4>
// CALL: i4 --input="3xi4=2 -3 2" --expected_output="3xi4=-3 -3 -3" --expected_output="3xi4=0 0 0"
// CALL: i4 --input="3xi4=2 -3 2" --repeat=2 --expected_output="3xi4=2 -3 2" --expected_output="3xi4=2 -3 2"
ml_program.func @i4(%new: tensor<3xi4>) -> (tensor<?xi4>, tensor<3xi4>) {
  %given = ml_program.global_load @given_i4 : tensor<?xi4>
  %undefined = ml_program.global_load @undefined_i4 : tensor<3xi4>
  %any_size = tensor.cast %new : tensor<3xi4> to tensor<?xi4>
  ml_program.global_store @given_i4 = %any_size : tensor<?xi4>
  ml_program.global_store @undefined_i4 = %new : tensor<3xi4>
  ml_program.return %given, %undefined : tensor<?xi4>, tensor<3xi4>
}

ml_program.global private mutable @given_ui4(dense<13> : tensor<3xui4>) : tensor<?xui4>
ml_program.global private mutable @undefined_ui4 : tensor<3xui4>
// CALL: ui4 --input="3xui4=2 13 2" --expected_output="3xui4=13 13 13" --expected_output="3xui4=0 0 0"
// CALL: ui4 --input="3xui4=2 13 2" --repeat=2 --expected_output="3xui4=2 13 2" --expected_output="3xui4=2 13 2"
ml_program.func @ui4(%new: tensor<3xui4>) -> (tensor<?xui4>, tensor<3xui4>) {
  %given = ml_program.global_load @given_ui4 : tensor<?xui4>
  %undefined = ml_program.global_load @undefined_ui4 : tensor<3xui4>
  %any_size = tensor.cast %new : tensor<3xui4> to tensor<?xui4>
  ml_program.global_store @given_ui4 = %any_size : tensor<?xui4>
  ml_program.global_store @undefined_ui4 = %new : tensor<3xui4>
  ml_program.return %given, %undefined : tensor<?xui4>, tensor<3xui4>
}

ml_program.global private mutable @given_f16(dense<1.5> : tensor<3xf16>) : tensor<?xf16>
ml_program.global private mutable @undefined_f16 : tensor<3xf16>
// CALL: f16 --input="3xf16=2 1.5 2" --expected_output="3xf16=1.5 1.5 1.5" --expected_output="3xf16=0 0 0"
// CALL: f16 --input="3xf16=2 1.5 2" --repeat=2 --expected_output="3xf16=2 1.5 2" --expected_output="3xf16=2 1.5 2"
ml_program.func @f16(%new: tensor<3xf16>) -> (tensor<?xf16>, tensor<3xf16>) {
  %given = ml_program.global_load @given_f16 : tensor<?xf16>
  %undefined = ml_program.global_load @undefined_f16 : tensor<3xf16>
  %any_size = tensor.cast %new : tensor<3xf16> to tensor<?xf16>
  ml_program.global_store @given_f16 = %any_size : tensor<?xf16>
  ml_program.global_store @undefined_f16 = %new : tensor<3xf16>
  ml_program.return %given, %undefined : tensor<?xf16>, tensor<3xf16>
}

ml_program.global private mutable @given_bf16(dense<1.5> : tensor<3xbf16>) : tensor<?xbf16>
ml_program.global private mutable @undefined_bf16 : tensor<3xbf16>
// CALL: bf16 --input="3xbf16=2 1.5 2" --expected_output="3xbf16=1.5 1.5 1.5" --expected_output="3xbf16=0 0 0"
// CALL: bf16 --input="3xbf16=2 1.5 2" --repeat=2 --expected_output="3xbf16=2 1.5 2" --expected_output="3xbf16=2 1.5 2"
ml_program.func @bf16(%new: tensor<3xbf16>) -> (tensor<?xbf16>, tensor<3xbf16>) {
  %given = ml_program.global_load @given_bf16 : tensor<?xbf16>
  %undefined = ml_program.global_load @undefined_bf16 : tensor<3xbf16>
  %any_size = tensor.cast %new : tensor<3xbf16> to tensor<?xbf16>
  ml_program.global_store @given_bf16 = %any_size : tensor<?xbf16>
  ml_program.global_store @undefined_bf16 = %new : tensor<3xbf16>
  ml_program.return %given, %undefined : tensor<?xbf16>, tensor<3xbf16>
}

ml_program.global private mutable @given_f64(dense<1.5> : tensor<3xf64>) : tensor<?xf64>
ml_program.global private mutable @undefined_f64 : tensor<3xf64>
// CALL: f64 --input="3xf64=2 1.5 2" --expected_output="3xf64=1.5 1.5 1.5" --expected_output="3xf64=0 0 0"
// CALL: f64 --input="3xf64=2 1.5 2" --repeat=2 --expected_output="3xf64=2 1.5 2" --expected_output="3xf64=2 1.5 2"
ml_program.func @f64(%new: tensor<3xf64>) -> (tensor<?xf64>, tensor<3xf64>) {
  %given = ml_program.global_load @given_f64 : tensor<?xf64>
  %undefined = ml_program.global_load @undefined_f64 : tensor<3xf64>
  %any_size = tensor.cast %new : tensor<3xf64> to tensor<?xf64>
  ml_program.global_store @given_f64 = %any_size : tensor<?xf64>
  ml_program.global_store @undefined_f64 = %new : tensor<3xf64>
  ml_program.return %given, %undefined : tensor<?xf64>, tensor<3xf64>
}

ml_program.global private mutable @given_f8E4M3FN(dense<1.5> : tensor<3xf8E4M3FN>) : tensor<?xf8E4M3FN>
ml_program.global private mutable @undefined_f8E4M3FN : tensor<3xf8E4M3FN>
// CALL: f8E4M3FN --input="3xf8E4M3FN=2 1.5 2" --expected_output="3xf8E4M3FN=1.5 1.5 1.5" --expected_output="3xf8E4M3FN=0 0 0"
// CALL: f8E4M3FN --input="3xf8E4M3FN=2 1.5 2" --repeat=2 --expected_output="3xf8E4M3FN=2 1.5 2" --expected_output="3xf8E4M3FN=2 1.5 2"
ml_program.func @f8E4M3FN(%new: tensor<3xf8E4M3FN>) -> (tensor<?xf8E4M3FN>, tensor<3xf8E4M3FN>) {
  %given = ml_program.global_load @given_f8E4M3FN : tensor<?xf8E4M3FN>
  %undefined = ml_program.global_load @undefined_f8E4M3FN : tensor<3xf8E4M3FN>
  %any_size = tensor.cast %new : tensor<3xf8E4M3FN> to tensor<?xf8E4M3FN>
  ml_program.global_store @given_f8E4M3FN = %any_size : tensor<?xf8E4M3FN>
  ml_program.global_store @undefined_f8E4M3FN = %new : tensor<3xf8E4M3FN>
  ml_program.return %given, %undefined : tensor<?xf8E4M3FN>, tensor<3xf8E4M3FN>
}

ml_program.global private mutable @given_f4E2M1FN(dense<1.5> : tensor<3xf4E2M1FN>) : tensor<?xf4E2M1FN>
ml_program.global private mutable @undefined_f4E2M1FN : tensor<3xf4E2M1FN>
// CALL: f4E2M1FN --input="3xf4E2M1FN=2 1.5 2" --expected_output="3xf4E2M1FN=1.5 1.5 1.5" --expected_output="3xf4E2M1FN=0 0 0"
// CALL: f4E2M1FN --input="3xf4E2M1FN=2 1.5 2" --repeat=2 --expected_output="3xf4E2M1FN=2 1.5 2" --expected_output="3xf4E2M1FN=2 1.5 2"
ml_program.func @f4E2M1FN(%new: tensor<3xf4E2M1FN>) -> (tensor<?xf4E2M1FN>, tensor<3xf4E2M1FN>) {
  %given = ml_program.global_load @given_f4E2M1FN : tensor<?xf4E2M1FN>
  %undefined = ml_program.global_load @undefined_f4E2M1FN : tensor<3xf4E2M1FN>
  %any_size = tensor.cast %new : tensor<3xf4E2M1FN> to tensor<?xf4E2M1FN>
  ml_program.global_store @given_f4E2M1FN = %any_size : tensor<?xf4E2M1FN>
  ml_program.global_store @undefined_f4E2M1FN = %new : tensor<3xf4E2M1FN>
  ml_program.return %given, %undefined : tensor<?xf4E2M1FN>, tensor<3xf4E2M1FN>
}

ml_program.global private mutable @given_i64(dense<-5000000000> : tensor<3xi64>) : tensor<?xi64>
ml_program.global private mutable @undefined_i64 : tensor<3xi64>
// CALL: i64 --input="3xi64=7 -5000000000 7" --expected_output="3xi64=-5000000000 -5000000000 -5000000000" --expected_output="3xi64=0 0 0"
// CALL: i64 --input="3xi64=7 -5000000000 7" --repeat=2 --expected_output="3xi64=7 -5000000000 7" --expected_output="3xi64=7 -5000000000 7"
ml_program.func @i64(%new: tensor<3xi64>) -> (tensor<?xi64>, tensor<3xi64>) {
  %given = ml_program.global_load @given_i64 : tensor<?xi64>
  %undefined = ml_program.global_load @undefined_i64 : tensor<3xi64>
  %any_size = tensor.cast %new : tensor<3xi64> to tensor<?xi64>
  ml_program.global_store @given_i64 = %any_size : tensor<?xi64>
  ml_program.global_store @undefined_i64 = %new : tensor<3xi64>
  ml_program.return %given, %undefined : tensor<?xi64>, tensor<3xi64>
}

ml_program.global private mutable @given_ui32(dense<4000000000> : tensor<3xui32>) : tensor<?xui32>
ml_program.global private mutable @undefined_ui32 : tensor<3xui32>
// CALL: ui32 --input="3xui32=7 4000000000 7" --expected_output="3xui32=4000000000 4000000000 4000000000" --expected_output="3xui32=0 0 0"
// CALL: ui32 --input="3xui32=7 4000000000 7" --repeat=2 --expected_output="3xui32=7 4000000000 7" --expected_output="3xui32=7 4000000000 7"
ml_program.func @ui32(%new: tensor<3xui32>) -> (tensor<?xui32>, tensor<3xui32>) {
  %given = ml_program.global_load @given_ui32 : tensor<?xui32>
  %undefined = ml_program.global_load @undefined_ui32 : tensor<3xui32>
  %any_size = tensor.cast %new : tensor<3xui32> to tensor<?xui32>
  ml_program.global_store @given_ui32 = %any_size : tensor<?xui32>
  ml_program.global_store @undefined_ui32 = %new : tensor<3xui32>
  ml_program.return %given, %undefined : tensor<?xui32>, tensor<3xui32>
}

ml_program.global private mutable @given_complex(dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>) : tensor<?xcomplex<f32>>
ml_program.global private mutable @undefined_complex : complex<f32>
// CALL: complex --repeat=3 --expected_output=f32=3 --expected_output=f32=6
ml_program.func @complex() -> (f32, f32) {
  %c1 = arith.constant 1 : index
  %given = ml_program.global_load @given_complex : tensor<?xcomplex<f32>>
  %step = tensor.extract %given[%c1] : tensor<?xcomplex<f32>>
  %old = ml_program.global_load @undefined_complex : complex<f32>
  %new = complex.add %old, %step : complex<f32>
  ml_program.global_store @undefined_complex = %new : complex<f32>
  %re = complex.re %new : complex<f32>
  %im = complex.im %new : complex<f32>
  ml_program.return %re, %im : f32, f32
}

ml_program.global private mutable @empty : tensor<2x?xf32>
// CALL: undefined_sizes --expected_output=2x0xf32=
ml_program.func @undefined_sizes() -> tensor<2x?xf32> {
  %0 = ml_program.global_load @empty : tensor<2x?xf32>
  ml_program.return %0 : tensor<2x?xf32>
}

ml_program.global private @step_i1(true) : i1
ml_program.global private mutable @sum_i1 : i1
// CALL: scalar_i1 --repeat=3 --expected_output=i32=1
ml_program.func @scalar_i1() -> i32 {
  %step = ml_program.global_load_const @step_i1 : i1
  %old = ml_program.global_load @sum_i1 : i1
  %new = arith.xori %old, %step : i1
  ml_program.global_store @sum_i1 = %new : i1
  %wide = arith.extui %new : i1 to i32
  ml_program.return %wide : i32
}

ml_program.global private @step_i4(7 : i4) : i4
ml_program.global private mutable @sum_i4 : i4
// CALL: scalar_i4 --repeat=3 --expected_output=i32=5
ml_program.func @scalar_i4() -> i32 {
  %step = ml_program.global_load_const @step_i4 : i4
  %old = ml_program.global_load @sum_i4 : i4
  %new = arith.addi %old, %step : i4
  ml_program.global_store @sum_i4 = %new : i4
  %wide = arith.extsi %new : i4 to i32
  ml_program.return %wide : i32
}

ml_program.global private @step_i8(100 : i8) : i8
ml_program.global private mutable @sum_i8 : i8
// CALL: scalar_i8 --repeat=3 --expected_output=i32=44
ml_program.func @scalar_i8() -> i32 {
  %step = ml_program.global_load_const @step_i8 : i8
  %old = ml_program.global_load @sum_i8 : i8
  %new = arith.addi %old, %step : i8
  ml_program.global_store @sum_i8 = %new : i8
  %wide = arith.extsi %new : i8 to i32
  ml_program.return %wide : i32
}

ml_program.global private @step_index(5 : index) : index
ml_program.global private mutable @sum_index : index
// CALL: scalar_index --repeat=3 --expected_output=i32=15
ml_program.func @scalar_index() -> i32 {
  %step = ml_program.global_load_const @step_index : index
  %old = ml_program.global_load @sum_index : index
  %new = arith.addi %old, %step : index
  ml_program.global_store @sum_index = %new : index
  %wide = arith.index_cast %new : index to i32
  ml_program.return %wide : i32
}

ml_program.global private @step_f16(1.5 : f16) : f16
ml_program.global private mutable @sum_f16 : f16
// CALL: scalar_f16 --repeat=3 --expected_output=i32=4
ml_program.func @scalar_f16() -> i32 {
  %step = ml_program.global_load_const @step_f16 : f16
  %old = ml_program.global_load @sum_f16 : f16
  %new = arith.addf %old, %step : f16
  ml_program.global_store @sum_f16 = %new : f16
  %wide = arith.fptosi %new : f16 to i32
  ml_program.return %wide : i32
}

ml_program.global private @step_bf16(1.5 : bf16) : bf16
ml_program.global private mutable @sum_bf16 : bf16
// CALL: scalar_bf16 --repeat=3 --expected_output=i32=4
ml_program.func @scalar_bf16() -> i32 {
  %step = ml_program.global_load_const @step_bf16 : bf16
  %old = ml_program.global_load @sum_bf16 : bf16
  %new = arith.addf %old, %step : bf16
  ml_program.global_store @sum_bf16 = %new : bf16
  %wide = arith.fptosi %new : bf16 to i32
  ml_program.return %wide : i32
}

ml_program.global private @step_f64(1.5 : f64) : f64
ml_program.global private mutable @sum_f64 : f64
// CALL: scalar_f64 --repeat=3 --expected_output=i32=4
ml_program.func @scalar_f64() -> i32 {
  %step = ml_program.global_load_const @step_f64 : f64
  %old = ml_program.global_load @sum_f64 : f64
  %new = arith.addf %old, %step : f64
  ml_program.global_store @sum_f64 = %new : f64
  %wide = arith.fptosi %new : f64 to i32
  ml_program.return %wide : i32
}

ml_program.global private @step_f8E5M2(1.0 : f8E5M2) : f8E5M2
ml_program.global private mutable @sum_f8E5M2 : f8E5M2
// CALL: scalar_f8E5M2 --repeat=3 --expected_output=i32=3
ml_program.func @scalar_f8E5M2() -> i32 {
  %step = ml_program.global_load_const @step_f8E5M2 : f8E5M2
  %old = ml_program.global_load @sum_f8E5M2 : f8E5M2
  %new = arith.addf %old, %step : f8E5M2
  ml_program.global_store @sum_f8E5M2 = %new : f8E5M2
  %wide = arith.fptosi %new : f8E5M2 to i32
  ml_program.return %wide : i32
}
