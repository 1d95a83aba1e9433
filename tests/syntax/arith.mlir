// RUN: opt
func.func @constants() {
  %0 = arith.constant true
  %1 = arith.constant -128 : i8
  %2 = arith.constant 7 : index
  %3 = arith.constant 0.1 : f32
  %4 = arith.constant 0xFF80 : bf16
  %5 = arith.constant dense<[[1.5, -0.0], [2.0, 1.0e30]]> : tensor<2x2xf64>
  %6 = arith.constant dense<3> : vector<4xi16>
  return
}

func.func @integers(%a: i32, %t: tensor<?xi8>) {
  %0 = arith.addi %a, %a overflow<nsw, nuw> : i32
  %1 = arith.subi %t, %t : tensor<?xi8>
  %2 = arith.muli %a, %a overflow<nsw> : i32
  %3 = arith.shli %a, %a : i32
  %4 = arith.shrsi %a, %a : i32
  %5 = arith.shrui %a, %a exact : i32
  %6 = arith.divsi %a, %a exact : i32
  %7 = arith.divui %a, %a : i32
  %8 = arith.ceildivsi %a, %a : i32
  %9 = arith.ceildivui %a, %a : i32
  %10 = arith.floordivsi %a, %a : i32
  %11 = arith.remsi %a, %a : i32
  %12 = arith.remui %a, %a : i32
  %13 = arith.andi %a, %a : i32
  %14 = arith.ori %a, %a : i32
  %15 = arith.xori %a, %a : i32
  %16 = arith.maxsi %a, %a : i32
  %17 = arith.maxui %a, %a : i32
  %18 = arith.minsi %a, %a : i32
  %19 = arith.minui %a, %a {note = "kept"} : i32
  return
}

func.func @floats(%x: f32, %v: vector<4xf16>) {
  %0 = arith.addf %x, %x fastmath<nnan, ninf> : f32
  %1 = arith.subf %v, %v : vector<4xf16>
  %2 = arith.mulf %x, %x fastmath<fast> : f32
  %3 = arith.divf %x, %x : f32
  %4 = arith.remf %x, %x : f32
  %5 = arith.maximumf %x, %x : f32
  %6 = arith.minimumf %x, %x : f32
  %7 = arith.maxnumf %x, %x : f32
  %8 = arith.minnumf %x, %x : f32
  %9 = arith.negf %x : f32
  return
}

func.func @casts(%a: i32, %x: f32, %t: tensor<?xi8>) {
  %0 = arith.extsi %t : tensor<?xi8> to tensor<?xi64>
  %1 = arith.extui %a nneg : i32 to i64
  %2 = arith.trunci %a overflow<nuw> : i32 to i1
  %3 = arith.index_cast %a : i32 to index
  %4 = arith.index_castui %3 : index to i8
  %5 = arith.extf %x : f32 to f64
  %6 = arith.truncf %x fastmath<contract> : f32 to bf16
  %7 = arith.sitofp %a : i32 to f16
  %8 = arith.uitofp %a : i32 to f32
  %9 = arith.fptosi %x : f32 to i8
  %10 = arith.fptoui %x : f32 to i64
  %11 = arith.bitcast %x : f32 to i32
  return
}

func.func @choices(%a: index, %t: tensor<3xf32>) {
  %0 = arith.cmpi ule, %a, %a : index
  %1 = arith.cmpf uno, %t, %t : tensor<3xf32>
  %2 = arith.select %0, %t, %t : tensor<3xf32>
  %3 = arith.select %1, %t, %t : tensor<3xi1>, tensor<3xf32>
  return
}

// EXPECTED:
// module {
//   func.func @constants() {
//     %true = arith.constant true
//     %c-128_i8 = arith.constant -128 : i8
//     %c7 = arith.constant 7 : index
//     %cst = arith.constant 0.1 : f32
//     %cst_1 = arith.constant 0xFF80 : bf16
//     %cst_2 = arith.constant dense<[[1.5, -0.0], [2.0, 1.0e30]]> : tensor<2x2xf64>
//     %cst_3 = arith.constant dense<3> : vector<4xi16>
//     return
//   }
//   func.func @integers(%arg0: i32, %arg1: tensor<?xi8>) {
//     %0 = arith.addi %arg0, %arg0 overflow<nsw,nuw> : i32
//     %1 = arith.subi %arg1, %arg1 : tensor<?xi8>
//     %2 = arith.muli %arg0, %arg0 overflow<nsw> : i32
//     %3 = arith.shli %arg0, %arg0 : i32
//     %4 = arith.shrsi %arg0, %arg0 : i32
//     %5 = arith.shrui %arg0, %arg0 exact : i32
//     %6 = arith.divsi %arg0, %arg0 exact : i32
//     %7 = arith.divui %arg0, %arg0 : i32
//     %8 = arith.ceildivsi %arg0, %arg0 : i32
//     %9 = arith.ceildivui %arg0, %arg0 : i32
//     %10 = arith.floordivsi %arg0, %arg0 : i32
//     %11 = arith.remsi %arg0, %arg0 : i32
//     %12 = arith.remui %arg0, %arg0 : i32
//     %13 = arith.andi %arg0, %arg0 : i32
//     %14 = arith.ori %arg0, %arg0 : i32
//     %15 = arith.xori %arg0, %arg0 : i32
//     %16 = arith.maxsi %arg0, %arg0 : i32
//     %17 = arith.maxui %arg0, %arg0 : i32
//     %18 = arith.minsi %arg0, %arg0 : i32
//     %19 = arith.minui %arg0, %arg0 {note = "kept"} : i32
//     return
//   }
//   func.func @floats(%arg0: f32, %arg1: vector<4xf16>) {
//     %0 = arith.addf %arg0, %arg0 fastmath<nnan,ninf> : f32
//     %1 = arith.subf %arg1, %arg1 : vector<4xf16>
//     %2 = arith.mulf %arg0, %arg0 fastmath<fast> : f32
//     %3 = arith.divf %arg0, %arg0 : f32
//     %4 = arith.remf %arg0, %arg0 : f32
//     %5 = arith.maximumf %arg0, %arg0 : f32
//     %6 = arith.minimumf %arg0, %arg0 : f32
//     %7 = arith.maxnumf %arg0, %arg0 : f32
//     %8 = arith.minnumf %arg0, %arg0 : f32
//     %9 = arith.negf %arg0 : f32
//     return
//   }
//   func.func @casts(%arg0: i32, %arg1: f32, %arg2: tensor<?xi8>) {
//     %0 = arith.extsi %arg2 : tensor<?xi8> to tensor<?xi64>
//     %1 = arith.extui %arg0 nneg : i32 to i64
//     %2 = arith.trunci %arg0 overflow<nuw> : i32 to i1
//     %3 = arith.index_cast %arg0 : i32 to index
//     %4 = arith.index_castui %3 : index to i8
//     %5 = arith.extf %arg1 : f32 to f64
//     %6 = arith.truncf %arg1 fastmath<contract> : f32 to bf16
//     %7 = arith.sitofp %arg0 : i32 to f16
//     %8 = arith.uitofp %arg0 : i32 to f32
//     %9 = arith.fptosi %arg1 : f32 to i8
//     %10 = arith.fptoui %arg1 : f32 to i64
//     %11 = arith.bitcast %arg1 : f32 to i32
//     return
//   }
//   func.func @choices(%arg0: index, %arg1: tensor<3xf32>) {
//     %0 = arith.cmpi ule, %arg0, %arg0 : index
//     %1 = arith.cmpf uno, %arg1, %arg1 : tensor<3xf32>
//     %2 = arith.select %0, %arg1, %arg1 : tensor<3xf32>
//     %3 = arith.select %1, %arg1, %arg1 : tensor<3xi1>, tensor<3xf32>
//     return
//   }
// }
