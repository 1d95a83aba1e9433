// RUN: opt
util.global private @a = #hal.device.target<"local", {ordinal = 1 : index}, [#hal.executable.target<"llvm-cpu", "elf", {x = #other.thing<1>}>]> : !hal.device
util.global private @b = #hal.device.select<[#hal.device.alias<"local"[1]> : !hal.device, #hal.device.fallback<@a> : !hal.device]> : !hal.device
util.global private @c <inlining_policy = #util.inline.never> = #hal.device.ordinal<0> : !hal.device

util.func @f(%view: !hal.buffer_view, %fence: !hal.fence, %n: index) -> (!hal.buffer_view, index)
    attributes {stream.affinity = #hal.device.optimal<[#hal.device.affinity<@a, [0, 2]>, #hal.device.promise<@later>]>} {
  %x = hal.tensor.import on(#hal.device.affinity<@a>) wait(%fence) => consume %view "x" : !hal.buffer_view -> tensor<2xf32>
  %y = hal.tensor.barrier join(%x : tensor<2xf32>) => %fence : !hal.fence
  %z = hal.tensor.export on(#hal.device.promise<@later>) %y : tensor<2xf32> -> !hal.buffer_view
  %m:2 = util.assume.int %n<umin = 1, umax = 18446744073709551615>, %n[<udiv = 2>, <udiv = 3>] : index, index
  util.return %z, %m#1 : !hal.buffer_view, index
}

// EXPECTED:
// module {
//   util.global private @a = #hal.device.target<"local", {ordinal = 1 : index}, [#hal.executable.target<"llvm-cpu", "elf", {x = #other.thing<1>}>]> : !hal.device
//   util.global private @b = #hal.device.select<[#hal.device.alias<"local"[1]> : !hal.device, #hal.device.fallback<@a> : !hal.device]> : !hal.device
//   util.global private @c {inlining_policy = #util.inline.never} = #hal.device.ordinal<0> : !hal.device
//   util.func @f(%arg0: !hal.buffer_view, %arg1: !hal.fence, %arg2: index) -> (!hal.buffer_view, index) attributes {stream.affinity = #hal.device.optimal<[#hal.device.affinity<@a, [0, 2]>, #hal.device.promise<@later>]>} {
//     %0 = hal.tensor.import on(#hal.device.affinity<@a>) wait(%arg1) => consume %arg0 "x" : !hal.buffer_view -> tensor<2xf32>
//     %1 = hal.tensor.barrier join(%0 : tensor<2xf32>) => %arg1 : !hal.fence
//     %2 = hal.tensor.export on(#hal.device.promise<@later>) %1 : tensor<2xf32> -> !hal.buffer_view
//     %3:2 = util.assume.int %arg2<umin = 1, umax = 18446744073709551615>, %arg2[<udiv = 2>, <udiv = 3>] : index, index
//     util.return %2, %3#1 : !hal.buffer_view, index
//   }
// }
