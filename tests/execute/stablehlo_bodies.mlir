!int = tensor<i32>
!number = tensor<complex<f32>>

// CALL: common_divisors --input="2x3xi32=12 18 30 35 0 14" --expected_output="2xi32=6 7"
func.func @common_divisors(%x: tensor<2x3xi32>) -> tensor<2xi32> {
  %zero = stablehlo.constant dense<0> : !int
  %0 = "stablehlo.reduce"(%x, %zero) ({
  ^bb0(%lhs: !int, %rhs: !int):
    %1:2 = stablehlo.while(%a = %lhs, %b = %rhs) : !int, !int cond {
      %2 = stablehlo.compare NE, %b, %zero : (!int, !int) -> tensor<i1>
      stablehlo.return %2 : tensor<i1>
    } do {
      %2 = stablehlo.remainder %a, %b : !int
      stablehlo.return %b, %2 : !int, !int
    }
    stablehlo.return %1#0 : !int
  }) {dimensions = array<i64: 1>} : (tensor<2x3xi32>, !int) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// Doubling would never take 0 or -4 beyond the limit.
// CALL: guarded_loop --input="4xi32=3 0 -4 200" --input=i32=100 --expected_output="4xi32=192 0 4 200"
func.func @guarded_loop(%x: tensor<4xi32>, %limit: !int) -> tensor<4xi32> {
  %0 = "stablehlo.map"(%x) ({
  ^bb0(%start: !int):
    %zero = stablehlo.constant dense<0> : !int
    %ends = stablehlo.compare LE, %start, %zero : (!int, !int) -> tensor<i1>
    %1 = "stablehlo.if"(%ends) ({
      %2 = stablehlo.negate %start : !int
      stablehlo.return %2 : !int
    }, {
      %2 = stablehlo.while(%a = %start) : !int cond {
        %3 = stablehlo.compare LT, %a, %limit : (!int, !int) -> tensor<i1>
        stablehlo.return %3 : tensor<i1>
      } do {
        %3 = stablehlo.add %a, %a : !int
        stablehlo.return %3 : !int
      }
      stablehlo.return %2 : !int
    }) : (tensor<i1>) -> !int
    stablehlo.return %1 : !int
  }) {dimensions = array<i64: 0>} : (tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CALL: complex_windows --input="3xcomplex<f32>=1 1 0 2 3 0" --expected_output="2xcomplex<f32>=-2 2 0 6"
func.func @complex_windows(%x: tensor<?xcomplex<f32>>) -> tensor<?xcomplex<f32>> {
  %start = stablehlo.constant dense<(1.0, 0.0)> : !number
  %two = stablehlo.constant dense<2> : tensor<1xi32>
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %none = stablehlo.constant dense<0> : tensor<1x2xi32>
  %0 = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %start, %two, %one, %one, %one, %none) {called_computations = [@product]} : (tensor<?xcomplex<f32>>, !number, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<?xcomplex<f32>>
  return %0 : tensor<?xcomplex<f32>>
}

func.func @product(%a: !number, %b: !number) -> !number {
  %0 = stablehlo.multiply %a, %b : !number
  return %0 : !number
}
