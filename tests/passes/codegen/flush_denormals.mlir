// RUN: opt --tilery-flush-denormals

func.func @root(%x: vector<4xf32>, %wide: f64) -> (vector<4xf32>, f64) attributes {iree_codegen.denormal_fp_math_f32 = #iree_codegen.denormal_fp_math<"positive-zero">} {
  %negated = arith.negf %x : vector<4xf32>
  %0 = math.sqrt %negated : vector<4xf32>
  %1 = arith.addf %wide, %wide : f64
  return %0, %1 : vector<4xf32>, f64
}

// EXPECTED:
// module {
//   func.func @root(%arg0: vector<4xf32>, %arg1: f64) -> (vector<4xf32>, f64) attributes {iree_codegen.denormal_fp_math_f32 = #iree_codegen.denormal_fp_math<"positive-zero">} {
//     %0 = arith.negf %arg0 : vector<4xf32>
//     %1 = arith.bitcast %0 : vector<4xf32> to vector<4xi32>
//     %cst = arith.constant dense<0> : vector<4xi32>
//     %cst_1 = arith.constant dense<1> : vector<4xi32>
//     %cst_2 = arith.constant dense<-2147483648> : vector<4xi32>
//     %cst_3 = arith.constant dense<2147483647> : vector<4xi32>
//     %cst_4 = arith.constant dense<8388607> : vector<4xi32>
//     %2 = arith.andi %1, %cst_3 : vector<4xi32>
//     %3 = arith.subi %2, %cst_1 : vector<4xi32>
//     %4 = arith.cmpi ult, %3, %cst_4 : vector<4xi32>
//     %5 = arith.select %4, %cst, %1 : vector<4xi1>, vector<4xi32>
//     %6 = arith.bitcast %5 : vector<4xi32> to vector<4xf32>
//     %7 = math.sqrt %6 : vector<4xf32>
//     %8 = arith.bitcast %7 : vector<4xf32> to vector<4xi32>
//     %cst_5 = arith.constant dense<0> : vector<4xi32>
//     %cst_6 = arith.constant dense<1> : vector<4xi32>
//     %cst_7 = arith.constant dense<-2147483648> : vector<4xi32>
//     %cst_8 = arith.constant dense<2147483647> : vector<4xi32>
//     %cst_9 = arith.constant dense<8388607> : vector<4xi32>
//     %9 = arith.andi %8, %cst_8 : vector<4xi32>
//     %10 = arith.subi %9, %cst_6 : vector<4xi32>
//     %11 = arith.cmpi ult, %10, %cst_9 : vector<4xi32>
//     %12 = arith.select %11, %cst_5, %8 : vector<4xi1>, vector<4xi32>
//     %13 = arith.bitcast %12 : vector<4xi32> to vector<4xf32>
//     %14 = arith.addf %arg1, %arg1 : f64
//     return %13, %14 : vector<4xf32>, f64
//   }
// }
