// RUN: opt --iree-hal-conversion --canonicalize --cse
util.global private @pool : !stream.resource
util.initializer {
  %pool = stream.resource.constant [dense<[1, 2]> : tensor<2xi64>, dense<1.5> : tensor<4xf16>] : !stream.resource
  util.global.store %pool, @pool : !stream.resource
  util.return
}
func.func @read(%offset: index) -> (i64, f16) {
  %pool = util.global.load @pool : !stream.resource
  %size = stream.resource.size %pool : !stream.resource
  %part = stream.resource.subview %pool[%offset for %size] : !stream.resource
  %wide = stream.resource.load %pool[%offset] : i64
  %narrow = stream.resource.load %part[%offset] : f16
  return %wide, %narrow : i64, f16
}

// EXPECTED:
// module {
//   util.global private @__device : !hal.device
//   util.global private @__allocator : !hal.allocator
//   util.initializer {
//     %0 = hal.devices.get[0] : !hal.device
//     util.global.store %0, @__device : !hal.device
//     %1 = hal.device.allocator %0 : !hal.allocator
//     util.global.store %1, @__allocator : !hal.allocator
//     util.return
//   }
//   util.global private @pool : !hal.buffer
//   util.initializer {
//     %0 = util.buffer.constant : !util.buffer = #util.composite<128xi8, [dense<[1, 2]> : tensor<2xi64>, dense<0> : vector<48xi8>, dense<1.5> : tensor<4xf16>, dense<0> : vector<56xi8>]>
//     %1 = util.global.load @__allocator : !hal.allocator
//     %c128 = arith.constant 128 : index
//     %2:2 = hal.allocator.import %1, %0 : !hal.buffer{%c128}
//     cf.cond_br %2#0, ^bb2(%2#1 : !hal.buffer), ^bb1
//   ^bb1:
//     %3 = util.global.load @__device : !hal.device
//     %4 = util.global.load @__allocator : !hal.allocator
//     %5 = hal.allocator.allocate %4 : !hal.buffer{%c128}
//     %6 = hal.ex.file.from_memory %3, %0 : !hal.file{%c128}
//     %7 = hal.fence.create %3 : !hal.fence
//     hal.device.queue.read %3 signal(%7) %6 to %5 for %c128
//     %8 = hal.fence.await until(%7) : i32
//     %c0_i32 = arith.constant 0 : i32
//     %9 = arith.cmpi eq, %8, %c0_i32 : i32
//     cf.assert %9, "the device did not finish its work"
//     cf.br ^bb2(%5 : !hal.buffer)
//   ^bb2(%arg0: !hal.buffer):
//     util.global.store %arg0, @pool : !hal.buffer
//     util.return
//   }
//   func.func @read(%arg0: index) -> (i64, f16) {
//     %0 = util.global.load @pool : !hal.buffer
//     %1 = hal.buffer.length %0 : index
//     %2 = hal.buffer.subspan %0[%arg0 for %1] : !hal.buffer
//     %3 = hal.buffer.load %0[%arg0 for 4] : i32
//     %c4 = arith.constant 4 : index
//     %4 = arith.addi %arg0, %c4 : index
//     %5 = hal.buffer.load %0[%4 for 4] : i32
//     %6 = arith.extui %3 : i32 to i64
//     %7 = arith.extui %5 : i32 to i64
//     %c32_i64 = arith.constant 32 : i64
//     %8 = arith.shli %7, %c32_i64 : i64
//     %9 = arith.ori %6, %8 : i64
//     %10 = hal.buffer.load %2[%arg0 for 2] : i32
//     %11 = arith.trunci %10 : i32 to i16
//     %12 = arith.bitcast %11 : i16 to f16
//     return %9, %12 : i64, f16
//   }
// }
