// RUN: opt --one-shot-bufferize=bufferize-function-boundaries

ml_program.global private mutable @state(dense<1> : tensor<4xi32>) : tensor<4xi32>
ml_program.global public @weights(dense<[1, 2, 3, 4]> : tensor<4xi32>) : tensor<4xi32>
ml_program.global private @external(#ml_program.extern) : tensor<4xi32>
ml_program.global private mutable @undefined : tensor<4xi32>
ml_program.global private mutable @dynamic(dense<0> : tensor<2xi32>) : tensor<?xi32>
ml_program.global private mutable @scalar(0 : i32) : i32

// No copy.
ml_program.func @in_place(%x: i32, %i: index) {
  %old = ml_program.global_load @state : tensor<4xi32>
  %weights = ml_program.global_load_const @weights : tensor<4xi32>
  %sum = arith.addi %weights, %old : tensor<4xi32>
  %new = tensor.insert %x into %sum[%i] : tensor<4xi32>
  ml_program.global_store @state = %new : tensor<4xi32>
  ml_program.global_store @scalar = %x : i32
  ml_program.return
}

// One copy saves the old value, and the update is still in place.
func.func @returns_the_old_value(%x: i32, %i: index) -> tensor<4xi32> {
  %old = ml_program.global_load @state : tensor<4xi32>
  %new = tensor.insert %x into %old[%i] : tensor<4xi32>
  ml_program.global_store @state = %new : tensor<4xi32>
  return %old : tensor<4xi32>
}

// Neither a global that is not stored again nor a constant may be written.
func.func @not_stored(%x: i32, %i: index) -> (tensor<4xi32>, tensor<4xi32>) {
  %state = ml_program.global_load @state : tensor<4xi32>
  %external = ml_program.global_load_const @external : tensor<4xi32>
  %0 = tensor.insert %x into %state[%i] : tensor<4xi32>
  %1 = linalg.fill ins(%x : i32) outs(%external : tensor<4xi32>) -> tensor<4xi32>
  return %0, %1 : tensor<4xi32>, tensor<4xi32>
}

// Only the part that outlives the store is saved.
func.func @swaps(%new: tensor<4xi32>) -> tensor<1xi32> {
  %old = ml_program.global_load @undefined : tensor<4xi32>
  %first = tensor.extract_slice %old[0] [1] [1] : tensor<4xi32> to tensor<1xi32>
  ml_program.global_store @undefined = %new : tensor<4xi32>
  return %first : tensor<1xi32>
}

func.func @across_a_call(%x: i32, %i: index) -> i32 {
  %old = ml_program.global_load @state : tensor<4xi32>
  %new = call @returns_the_old_value(%x, %i) : (i32, index) -> tensor<4xi32>
  %element = tensor.extract %old[%i] : tensor<4xi32>
  return %element : i32
}

// If the assertion fails, the global must be as it was.
func.func @may_stop(%x: i32, %i: index, %holds: i1) {
  %old = ml_program.global_load @state : tensor<4xi32>
  %new = tensor.insert %x into %old[%i] : tensor<4xi32>
  cf.assert %holds, "refused"
  ml_program.global_store @state = %new : tensor<4xi32>
  return
}

func.func @appends(%more: tensor<1xi32>) {
  %old = ml_program.global_load @dynamic : tensor<?xi32>
  %new = tensor.concat dim(0) %old, %more : (tensor<?xi32>, tensor<1xi32>) -> tensor<?xi32>
  ml_program.global_store @dynamic = %new : tensor<?xi32>
  return
}

ml_program.subgraph @by_tokens(%new: tensor<4xi32>) -> (tensor<4xi32>, !ml_program.token) {
  %stored = ml_program.global_store_graph @state = %new ordering(%loaded -> !ml_program.token) : tensor<4xi32>
  %old, %loaded = ml_program.global_load_graph @state ordering(() -> !ml_program.token) : tensor<4xi32>
  ml_program.output %old, %stored : tensor<4xi32>, !ml_program.token
}

// EXPECTED:
// module {
//   memref.global "private" @state : memref<4xi32> = dense<1>
//   memref.global "public" constant @weights : memref<4xi32> = dense<[1, 2, 3, 4]>
//   memref.global "private" constant @external : memref<4xi32>
//   memref.global "private" @undefined : memref<4xi32> = uninitialized
//   ml_program.global private mutable @dynamic(dense<0> : tensor<2xi32>) : tensor<?xi32>
//   ml_program.global private mutable @scalar(0 : i32) : i32
//   ml_program.func @in_place(%arg0: i32, %arg1: index) {
//     %0 = memref.get_global @state : memref<4xi32>
//     %1 = memref.get_global @weights : memref<4xi32>
//     linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%1, %0 : memref<4xi32>, memref<4xi32>) outs(%0 : memref<4xi32>) {
//     ^bb0(%arg2: i32, %arg3: i32, %arg4: i32):
//       %2 = arith.addi %arg2, %arg3 : i32
//       linalg.yield %2 : i32
//     }
//     memref.store %arg0, %0[%arg1] : memref<4xi32>
//     ml_program.global_store @scalar = %arg0 : i32
//     ml_program.return
//   }
//   func.func @returns_the_old_value(%arg0: i32, %arg1: index) -> memref<4xi32> {
//     %0 = memref.get_global @state : memref<4xi32>
//     %1 = memref.alloc() {alignment = 64 : i64} : memref<4xi32>
//     memref.copy %0, %1 : memref<4xi32> to memref<4xi32>
//     memref.store %arg0, %0[%arg1] : memref<4xi32>
//     return %1 : memref<4xi32>
//   }
//   func.func @not_stored(%arg0: i32, %arg1: index) -> (memref<4xi32>, memref<4xi32>) {
//     %0 = memref.get_global @state : memref<4xi32>
//     %1 = memref.get_global @external : memref<4xi32>
//     %2 = memref.alloc() {alignment = 64 : i64} : memref<4xi32>
//     memref.copy %0, %2 : memref<4xi32> to memref<4xi32>
//     memref.store %arg0, %2[%arg1] : memref<4xi32>
//     %3 = memref.alloc() {alignment = 64 : i64} : memref<4xi32>
//     linalg.fill ins(%arg0 : i32) outs(%3 : memref<4xi32>)
//     return %2, %3 : memref<4xi32>, memref<4xi32>
//   }
//   func.func @swaps(%arg0: memref<4xi32, strided<[?], offset: ?>>) -> memref<1xi32> {
//     %0 = memref.get_global @undefined : memref<4xi32>
//     %1 = memref.subview %0[0] [1] [1] : memref<4xi32> to memref<1xi32, strided<[1]>>
//     %2 = memref.alloc() {alignment = 64 : i64} : memref<1xi32>
//     memref.copy %1, %2 : memref<1xi32, strided<[1]>> to memref<1xi32>
//     %3 = memref.get_global @undefined : memref<4xi32>
//     memref.copy %arg0, %3 : memref<4xi32, strided<[?], offset: ?>> to memref<4xi32>
//     return %2 : memref<1xi32>
//   }
//   func.func @across_a_call(%arg0: i32, %arg1: index) -> i32 {
//     %0 = memref.get_global @state : memref<4xi32>
//     %1 = memref.alloc() {alignment = 64 : i64} : memref<4xi32>
//     memref.copy %0, %1 : memref<4xi32> to memref<4xi32>
//     %2 = call @returns_the_old_value(%arg0, %arg1) : (i32, index) -> memref<4xi32>
//     %3 = memref.load %1[%arg1] : memref<4xi32>
//     return %3 : i32
//   }
//   func.func @may_stop(%arg0: i32, %arg1: index, %arg2: i1) {
//     %0 = memref.get_global @state : memref<4xi32>
//     %1 = memref.alloc() {alignment = 64 : i64} : memref<4xi32>
//     memref.copy %0, %1 : memref<4xi32> to memref<4xi32>
//     memref.store %arg0, %1[%arg1] : memref<4xi32>
//     cf.assert %arg2, "refused"
//     %2 = memref.get_global @state : memref<4xi32>
//     memref.copy %1, %2 : memref<4xi32> to memref<4xi32>
//     return
//   }
//   func.func @appends(%arg0: memref<1xi32, strided<[?], offset: ?>>) {
//     %0 = ml_program.global_load @dynamic : tensor<?xi32>
//     %1 = bufferization.to_buffer %0 read_only : tensor<?xi32> to memref<?xi32, strided<[?], offset: ?>>
//     %c0 = arith.constant 0 : index
//     %2 = memref.dim %1, %c0 : memref<?xi32, strided<[?], offset: ?>>
//     %c1 = arith.constant 1 : index
//     %3 = arith.addi %2, %c1 : index
//     %4 = memref.alloc(%3) {alignment = 64 : i64} : memref<?xi32>
//     %5 = memref.subview %4[0] [%2] [1] : memref<?xi32> to memref<?xi32, strided<[1]>>
//     memref.copy %1, %5 : memref<?xi32, strided<[?], offset: ?>> to memref<?xi32, strided<[1]>>
//     %6 = memref.subview %4[%2] [1] [1] : memref<?xi32> to memref<1xi32, strided<[1], offset: ?>>
//     memref.copy %arg0, %6 : memref<1xi32, strided<[?], offset: ?>> to memref<1xi32, strided<[1], offset: ?>>
//     %7 = bufferization.to_tensor %4 : memref<?xi32> to tensor<?xi32>
//     ml_program.global_store @dynamic = %7 : tensor<?xi32>
//     return
//   }
//   ml_program.func @by_tokens(%arg0: memref<4xi32, strided<[?], offset: ?>>) -> (memref<4xi32>, !ml_program.token) {
//     %0 = memref.get_global @state : memref<4xi32>
//     %1 = memref.alloc() {alignment = 64 : i64} : memref<4xi32>
//     memref.copy %0, %1 : memref<4xi32> to memref<4xi32>
//     %2 = memref.get_global @state : memref<4xi32>
//     memref.copy %arg0, %2 : memref<4xi32, strided<[?], offset: ?>> to memref<4xi32>
//     %3 = ml_program.token
//     ml_program.return %1, %3 : memref<4xi32>, !ml_program.token
//   }
// }
