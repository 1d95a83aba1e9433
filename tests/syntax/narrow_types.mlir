// RUN: opt
func.func @constants() {
  %0 = arith.constant dense<[0.3, 0x7C, 0xFE]> : tensor<3xf8E5M2>
  %1 = arith.constant dense<[0.3, 1000.0]> : tensor<2xf8E4M3>
  %2 = arith.constant dense<[448.0, 480.0]> : tensor<2xf8E4M3FN>
  %3 = arith.constant dense<[-0.0, 0x80]> : tensor<2xf8E5M2FNUZ>
  %4 = arith.constant 0.3 : f8E4M3FNUZ
  %5 = arith.constant 0.3 : f8E4M3B11FNUZ
  %6 = arith.constant 0.3 : f8E3M4
  %7 = arith.constant dense<[0.3, 0x00, 0xFF]> : tensor<3xf8E8M0FNU>
  %8 = arith.constant 100.0 : f6E2M3FN
  %9 = arith.constant 0.3 : f6E3M2FN
  %10 = arith.constant -0.3 : f4E2M1FN
  return
}

func.func @casts(%x: tensor<?xi8>, %size: index, %count: index, %scale: f8E8M0FNU, %y: f32) {
  %0 = flow.tensor.bitcast %x : tensor<?xi8>{%size} -> tensor<?x2xf4E2M1FN>{%size}
  %1 = iree_tensor_ext.bitcast %x : tensor<?xi8>{%size} -> tensor<?xf32>{%count}
  %2 = arith.scaling_truncf %y, %scale : f32, f8E8M0FNU to f4E2M1FN
  %3 = arith.scaling_extf %2, %scale fastmath<nnan> : f4E2M1FN, f8E8M0FNU to bf16
  return
}

// EXPECTED:
// module {
//   func.func @constants() {
//     %cst = arith.constant dense<[0.3125, 0x7C, 0xFE]> : tensor<3xf8E5M2>
//     %cst_1 = arith.constant dense<[0.3125, 0x78]> : tensor<2xf8E4M3>
//     %cst_2 = arith.constant dense<[448.0, 0x7F]> : tensor<2xf8E4M3FN>
//     %cst_3 = arith.constant dense<[0.0, 0x80]> : tensor<2xf8E5M2FNUZ>
//     %cst_4 = arith.constant 0.3125 : f8E4M3FNUZ
//     %cst_5 = arith.constant 0.3125 : f8E4M3B11FNUZ
//     %cst_6 = arith.constant 0.296875 : f8E3M4
//     %cst_7 = arith.constant dense<[0.25, 5.877472e-39, 0xFF]> : tensor<3xf8E8M0FNU>
//     %cst_8 = arith.constant 7.5 : f6E2M3FN
//     %cst_9 = arith.constant 0.3125 : f6E3M2FN
//     %cst_10 = arith.constant -0.5 : f4E2M1FN
//     return
//   }
//   func.func @casts(%arg0: tensor<?xi8>, %arg1: index, %arg2: index, %arg3: f8E8M0FNU, %arg4: f32) {
//     %0 = flow.tensor.bitcast %arg0 : tensor<?xi8>{%arg1} -> tensor<?x2xf4E2M1FN>{%arg1}
//     %1 = iree_tensor_ext.bitcast %arg0 : tensor<?xi8>{%arg1} -> tensor<?xf32>{%arg2}
//     %2 = arith.scaling_truncf %arg4, %arg3 : f32, f8E8M0FNU to f4E2M1FN
//     %3 = arith.scaling_extf %2, %arg3 fastmath<nnan> : f4E2M1FN, f8E8M0FNU to bf16
//     return
//   }
// }
