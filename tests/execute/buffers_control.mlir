// Buffers in loops, branches and calls.

// CALL: running_sum --input="5xi32=1 2 3 4 5" --expected_output="5xi32=1 3 6 10 15"
// CALL: running_sum --input="1xi32=4" --expected_output="1xi32=4"
func.func @running_sum(%m: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %m, %c0 : memref<?xi32>
  scf.for %i = %c1 to %size step %c1 {
    %earlier = arith.subi %i, %c1 : index
    %a = memref.load %m[%earlier] : memref<?xi32>
    %b = memref.load %m[%i] : memref<?xi32>
    %sum = arith.addi %a, %b : i32
    memref.store %sum, %m[%i] : memref<?xi32>
  }
  return
}

// A write through the chosen buffer reaches the one that it is.
// CALL: chosen --input="4xi32=1 2 3 4" --input=0 --expected_output="4xi32=7 7 3 4"
// CALL: chosen --input="4xi32=1 2 3 4" --input=1 --expected_output="4xi32=1 2 7 7"
func.func @chosen(%m: memref<4xi32>, %half: index) {
  %c0 = arith.constant 0 : index
  %is_first = arith.cmpi eq, %half, %c0 : index
  %view = scf.if %is_first -> memref<2xi32, strided<[1], offset: ?>> {
    %first = memref.subview %m[0] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1]>>
    %any = memref.cast %first : memref<2xi32, strided<[1]>> to memref<2xi32, strided<[1], offset: ?>>
    scf.yield %any : memref<2xi32, strided<[1], offset: ?>>
  } else {
    %c2 = arith.constant 2 : index
    %second = memref.subview %m[%c2] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: ?>>
    scf.yield %second : memref<2xi32, strided<[1], offset: ?>>
  }
  %seven = arith.constant 7 : i32
  linalg.fill ins(%seven : i32) outs(%view : memref<2xi32, strided<[1], offset: ?>>)
  return
}

// Two buffers take turns, and are then read under their first names.
// CALL: ping_pong --input="2xi32=1 2" --input="2xi32=0 0" --input=3 --expected_output="2xi32=4 8" --expected_output="2xi32=8 16"
// CALL: ping_pong --input="2xi32=1 2" --input="2xi32=0 0" --input=0 --expected_output="2xi32=1 2" --expected_output="2xi32=0 0"
func.func @ping_pong(%a: memref<2xi32>, %b: memref<2xi32>, %trips: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last:2 = scf.for %i = %c0 to %trips step %c1 iter_args(%from = %a, %to = %b) -> (memref<2xi32>, memref<2xi32>) {
    linalg.add ins(%from, %from : memref<2xi32>, memref<2xi32>) outs(%to : memref<2xi32>)
    scf.yield %to, %from : memref<2xi32>, memref<2xi32>
  }
  return
}

// Each trip makes a longer buffer than the last.
// CALL: grows --input="1xi32=5" --input=3 --expected_output="4xi32=5 5 5 5"
func.func @grows(%start: memref<?xi32>, %limit: index) -> memref<?xi32> {
  %c0 = arith.constant 0 : index
  %grown = scf.while (%m = %start) : (memref<?xi32>) -> memref<?xi32> {
    %size = memref.dim %m, %c0 : memref<?xi32>
    %is_short = arith.cmpi ult, %size, %limit : index
    scf.condition(%is_short) %m : memref<?xi32>
  } do {
  ^bb0(%m: memref<?xi32>):
    %size = memref.dim %m, %c0 : memref<?xi32>
    %twice = arith.addi %size, %size : index
    %new = memref.alloc(%twice) : memref<?xi32>
    %low = memref.subview %new[0] [%size] [1] : memref<?xi32> to memref<?xi32, strided<[1]>>
    %high = memref.subview %new[%size] [%size] [1] : memref<?xi32> to memref<?xi32, strided<[1], offset: ?>>
    memref.copy %m, %low : memref<?xi32> to memref<?xi32, strided<[1]>>
    memref.copy %low, %high : memref<?xi32, strided<[1]>> to memref<?xi32, strided<[1], offset: ?>>
    scf.yield %new : memref<?xi32>
  }
  return %grown : memref<?xi32>
}

// CALL: blocks --input="i32=3" --input="i32=100" --expected_output="i32=0" --expected_output="i32=106"
func.func @blocks(%count: memref<i32>, %sum: memref<i32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  cf.br ^test(%sum : memref<i32>)
^test(%total: memref<i32>):
  %left = memref.load %count[] : memref<i32>
  %goes_on = arith.cmpi sgt, %left, %zero : i32
  cf.cond_br %goes_on, ^trip, ^end
^trip:
  linalg.add ins(%total, %count : memref<i32>, memref<i32>) outs(%total : memref<i32>)
  %less = arith.subi %left, %one : i32
  memref.store %less, %count[] : memref<i32>
  cf.br ^test(%total : memref<i32>)
^end:
  return
}

memref.global "private" @calls : memref<i32> = dense<0>
memref.global "private" constant @squares : memref<4xi32> = dense<[0, 1, 4, 9]>

// Writes the squares below `%n` by recursion, and counts its calls.
// CALL: fill_squares --input="3xi32=7 7 7" --input=2 --expected_output="3xi32=0 1 7"
func.func @fill_squares(%m: memref<3xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %calls = memref.get_global @calls : memref<i32>
  %count = memref.load %calls[] : memref<i32>
  %more = arith.addi %count, %one : i32
  memref.store %more, %calls[] : memref<i32>
  %goes_on = arith.cmpi ugt, %n, %c0 : index
  scf.if %goes_on {
    %i = arith.subi %n, %c1 : index
    func.call @fill_squares(%m, %i) : (memref<3xi32>, index) -> ()
    %squares = memref.get_global @squares : memref<4xi32>
    %square = memref.load %squares[%i] : memref<4xi32>
    memref.store %square, %m[%i] : memref<3xi32>
  }
  return
}

// CALL: counted --repeat=2 --expected_output="3xi32=0 1 4" --expected_output="i32=8"
func.func @counted() -> (memref<3xi32>, memref<i32>) {
  %calls = memref.get_global @calls : memref<i32>
  %m = memref.alloc() : memref<3xi32>
  %c3 = arith.constant 3 : index
  call @fill_squares(%m, %c3) : (memref<3xi32>, index) -> ()
  return %m, %calls : memref<3xi32>, memref<i32>
}

func.func private @doubles_then_adds(%a: memref<2xi32>, %b: memref<2xi32>) {
  linalg.add ins(%a, %a : memref<2xi32>, memref<2xi32>) outs(%a : memref<2xi32>)
  linalg.add ins(%a, %b : memref<2xi32>, memref<2xi32>) outs(%b : memref<2xi32>)
  return
}

// CALL: same_argument_twice --input="2xi32=1 2" --expected_output="2xi32=4 8"
func.func @same_argument_twice(%m: memref<2xi32>) {
  call @doubles_then_adds(%m, %m) : (memref<2xi32>, memref<2xi32>) -> ()
  return
}

memref.global "private" @latest : memref<2xi32> = uninitialized

// The global may be copied to itself, as bufferizers leave it.
// CALL: conditional_update --input=3 --repeat=2 --expected_output="2xi32=3 3"
func.func @conditional_update(%value: i32) -> memref<2xi32> {
  %zero = arith.constant 0 : i32
  %is_new = arith.cmpi ne, %value, %zero : i32
  %next = scf.if %is_new -> memref<2xi32> {
    %new = memref.alloc() : memref<2xi32>
    linalg.fill ins(%value : i32) outs(%new : memref<2xi32>)
    scf.yield %new : memref<2xi32>
  } else {
    %old = memref.get_global @latest : memref<2xi32>
    scf.yield %old : memref<2xi32>
  }
  %latest = memref.get_global @latest : memref<2xi32>
  memref.copy %next, %latest : memref<2xi32> to memref<2xi32>
  return %next : memref<2xi32>
}

// CALL: affine --input="2x3xi32=1 2 3 4 5 6" --input="6xi32=0 0 0 0 0 0" --input=5 --expected_output="6xi32=6 5 4 3 2 1"
func.func @affine(%from: memref<2x3xi32>, %to: memref<6xi32>, %last: index) {
  affine.for %i = 0 to 6 {
    %x = affine.load %from[%i floordiv 3, %i mod 3] : memref<2x3xi32>
    affine.store %x, %to[-%i + symbol(%last)] : memref<6xi32>
  }
  return
}
