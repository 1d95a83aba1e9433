// RUN: opt --tilery-strip-quantized-types --tilery-tosa-variables-to-globals --tosa-to-scf
!bytes = tensor<2x!quant.uniform<u8:f32, 0.5:128>>

tosa.variable @state : !bytes

func.func @main(%keeps: tensor<1xi1>, %x: !bytes) -> !bytes {
  %0 = tosa.cond_if %keeps : tensor<1xi1> -> !bytes {
    tosa.variable_write @state, %x : !bytes
    tosa.yield %x : !bytes
  } else {
    %old = tosa.variable_read @state : !bytes
    tosa.yield %old : !bytes
  }
  return %0 : !bytes
}

// EXPECTED:
// module {
//   util.global private mutable @state = dense<0> : tensor<2xui8>
//   func.func @main(%arg0: tensor<1xi1>, %arg1: tensor<2xui8>) -> tensor<2xui8> {
//     %c0 = arith.constant 0 : index
//     %0 = tensor.extract %arg0[%c0] : tensor<1xi1>
//     %1 = scf.if %0 -> (tensor<2xui8>) {
//       util.global.store %arg1, @state : tensor<2xui8>
//       scf.yield %arg1 : tensor<2xui8>
//     } else {
//       %2 = util.global.load @state : tensor<2xui8>
//       scf.yield %2 : tensor<2xui8>
//     }
//     return %1 : tensor<2xui8>
//   }
// }
