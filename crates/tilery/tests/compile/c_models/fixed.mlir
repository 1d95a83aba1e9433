// Static shapes with all that outlives a block: loops, branches, calls and state.

ml_program.global private mutable @total(dense<1.0> : tensor<4096xf32>) : tensor<4096xf32>

func.func private @mix(%a: tensor<4096xf32>, %b: tensor<4096xf32>) -> tensor<4096xf32> attributes {noinline} {
  %sum = arith.addf %a, %b : tensor<4096xf32>
  %root = math.sqrt %sum : tensor<4096xf32>
  return %root : tensor<4096xf32>
}

// CALL: step --input=4096xf32=2 --input=0 --input=9
// CALL: step --input=4096xf32=3 --input=7 --input=9
// FAILS: "too many trips" step --input=4096xf32=3 --input=7 --input=3
// FAILS: "too many trips" step --input=4096xf32=3 --input=7 --input=4
// FAILS: "too many trips" step --input=4096xf32=3 --input=7 --input=5
// CALL: step --input=4096xf32=5 --input=40 --input=99
func.func @step(%x: tensor<4096xf32>, %trips: index, %most: index) -> (tensor<4096xf32>, tensor<4096xf32>, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %limit = arith.constant 2.4 : f32
  %start = ml_program.global_load @total : tensor<4096xf32>
  %end:2 = scf.for %i = %c0 to %trips step %c1 iter_args(%a = %x, %b = %start) -> (tensor<4096xf32>, tensor<4096xf32>) {
    %next = func.call @mix(%a, %b) : (tensor<4096xf32>, tensor<4096xf32>) -> tensor<4096xf32>
    %allowed = arith.cmpi ult, %i, %most : index
    cf.assert %allowed, "too many trips"
    %first = tensor.extract %next[%i] : tensor<4096xf32>
    %is_small = arith.cmpf olt, %first, %limit : f32
    %kept = scf.if %is_small -> tensor<4096xf32> {
      %square = arith.mulf %next, %a : tensor<4096xf32>
      scf.yield %square : tensor<4096xf32>
    } else {
      scf.yield %next : tensor<4096xf32>
    }
    scf.yield %b, %kept : tensor<4096xf32>, tensor<4096xf32>
  }
  ml_program.global_store @total = %end#1 : tensor<4096xf32>
  %last = tensor.extract %end#0[%c1] : tensor<4096xf32>
  return %end#1, %x, %last : tensor<4096xf32>, tensor<4096xf32>, f32
}

// CALL: tiny --input="3xf32=1e-40 1e-20 2"
func.func @tiny(%x: tensor<3xf32>) -> tensor<3xf32> {
  %square = arith.mulf %x, %x : tensor<3xf32>
  return %square : tensor<3xf32>
}
