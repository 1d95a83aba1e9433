// RUN: opt --iree-codegen-math-transform --canonicalize --cse

module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx2,+fma"}>} {
  func.func @exp(%x: vector<8xf32>) -> vector<8xf32> {
    %y = math.exp %x : vector<8xf32>
    return %y : vector<8xf32>
  }

  func.func @half_goes_through_f32(%x: f16) -> f16 {
    %y = math.rsqrt %x : f16
    return %y : f16
  }

  func.func @constant_power(%x: f64) -> f64 {
    %three = arith.constant 3.0 : f64
    %y = math.powf %x, %three : f64
    return %y : f64
  }

  func.func @instructions_and_tensors_stay(%x: f32, %t: tensor<4xf32>) -> (f32, tensor<4xf32>) {
    %y = math.sqrt %x : f32
    %u = math.exp %t : tensor<4xf32>
    return %y, %u : f32, tensor<4xf32>
  }
}

// EXPECTED:
// module attributes {tilery.target = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx2,+fma"}>} {
//   func.func @exp(%arg0: vector<8xf32>) -> vector<8xf32> {
//     %cst = arith.constant dense<-88.0> : vector<8xf32>
//     %0 = arith.maximumf %arg0, %cst : vector<8xf32>
//     %cst_1 = arith.constant dense<89.0> : vector<8xf32>
//     %1 = arith.minimumf %0, %cst_1 : vector<8xf32>
//     %cst_2 = arith.constant dense<0.34557757> : vector<8xf32>
//     %2 = arith.subf %1, %cst_2 : vector<8xf32>
//     %cst_3 = arith.constant dense<1.4426785> : vector<8xf32>
//     %cst_4 = arith.constant dense<12583039.0> : vector<8xf32>
//     %3 = math.fma %2, %cst_3, %cst_4 : vector<8xf32>
//     %4 = arith.subf %3, %cst_4 : vector<8xf32>
//     %cst_5 = arith.constant dense<-0.69314575> : vector<8xf32>
//     %5 = math.fma %4, %cst_5, %1 : vector<8xf32>
//     %cst_6 = arith.constant dense<-1.4286068e-6> : vector<8xf32>
//     %6 = math.fma %4, %cst_6, %5 : vector<8xf32>
//     %cst_7 = arith.constant dense<0.011673521> : vector<8xf32>
//     %cst_8 = arith.constant dense<0.039056595> : vector<8xf32>
//     %7 = math.fma %cst_7, %6, %cst_8 : vector<8xf32>
//     %cst_9 = arith.constant dense<0.16755787> : vector<8xf32>
//     %8 = math.fma %7, %6, %cst_9 : vector<8xf32>
//     %cst_10 = arith.constant dense<0.4998703> : vector<8xf32>
//     %9 = math.fma %8, %6, %cst_10 : vector<8xf32>
//     %cst_11 = arith.constant dense<1.000006> : vector<8xf32>
//     %10 = math.fma %9, %6, %cst_11 : vector<8xf32>
//     %cst_12 = arith.constant dense<1.0> : vector<8xf32>
//     %11 = math.fma %10, %6, %cst_12 : vector<8xf32>
//     %12 = arith.bitcast %3 : vector<8xf32> to vector<8xi32>
//     %cst_13 = arith.constant dense<23> : vector<8xi32>
//     %13 = arith.shli %12, %cst_13 : vector<8xi32>
//     %14 = arith.bitcast %13 : vector<8xi32> to vector<8xf32>
//     %15 = arith.mulf %11, %14 : vector<8xf32>
//     return %15 : vector<8xf32>
//   }
//   func.func @half_goes_through_f32(%arg0: f16) -> f16 {
//     %0 = arith.extf %arg0 : f16 to f32
//     %1 = math.sqrt %0 : f32
//     %cst = arith.constant 1.0 : f32
//     %2 = arith.divf %cst, %1 : f32
//     %3 = arith.truncf %2 : f32 to f16
//     return %3 : f16
//   }
//   func.func @constant_power(%arg0: f64) -> f64 {
//     %0 = arith.mulf %arg0, %arg0 : f64
//     %1 = arith.mulf %0, %arg0 : f64
//     return %1 : f64
//   }
//   func.func @instructions_and_tensors_stay(%arg0: f32, %arg1: tensor<4xf32>) -> (f32, tensor<4xf32>) {
//     %0 = math.sqrt %arg0 : f32
//     %1 = math.exp %arg1 : tensor<4xf32>
//     return %0, %1 : f32, tensor<4xf32>
//   }
// }
