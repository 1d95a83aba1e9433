// RUN: opt

func.func @hints(%tensor: tensor<?x8xf32>, %memory: memref<64xf16>, %lane: index) -> tensor<?x8xf32> {
  %0 = iree_codegen.fusion_barrier %tensor : tensor<?x8xf32>
  %1 = iree_codegen.swizzle_hint %0[#iree_codegen.rotate_rows<8, 2>] : tensor<?x8xf32>
  %2 = iree_codegen.swizzle_hint %memory[#iree_codegen.xor_shuffle<16, 4>] : memref<64xf16>
  %3 = iree_codegen.swizzle_hint %memory[#iree_codegen.xor_shuffle<16, 4, 32, 2> {note}] : memref<64xf16>
  %4 = iree_codegen.index_hint %lane("uniform") : index
  %5 = hal.interface.workgroup.id[1] upper_bound 12 : index
  return {iree_codegen.specialization_ranges = #util<int.assumption.multi_array[[<umin = 1, umax = 4>, <>], [<udiv = 8>, <>]]>}
      %1 : tensor<?x8xf32>
}

func.func @constraints(%rows: index) attributes {root_op = #iree_codegen.root_op<set = 2>} {
  iree_codegen.smt.constraints target = <set = 2>, pipeline = #iree_cpu.pipeline<Mmt4dTilingExpert>,
      knobs = {shape = #iree_codegen.smt.one_of_knob<"shape", ["wide", "tall"]>, sizes = [#iree_codegen.smt.int_knob<"tile">, 0]}
      dims(%rows) attributes {note} {
  ^bb0(%m: !smt.int):
    %tile = iree_codegen.smt.knob "tile" : !smt.int
    %shape = iree_codegen.smt.knob "shape" : !smt.int
    %height = iree_codegen.smt.lookup %shape [0, 1] -> [2, 12] : !smt.int
    %fits = smt.int.cmp le %tile, %m
    %differs = smt.distinct %tile, %height : !smt.int
    iree_codegen.smt.assert %fits, "{} exceeds {}", %tile, %m : !smt.bool, !smt.int, !smt.int
    iree_codegen.smt.assert %differs, "the tile is one row of registers" : !smt.bool
  }
  return
}

// EXPECTED:
// module {
//   func.func @hints(%arg0: tensor<?x8xf32>, %arg1: memref<64xf16>, %arg2: index) -> tensor<?x8xf32> {
//     %0 = iree_codegen.fusion_barrier %arg0 : tensor<?x8xf32>
//     %1 = iree_codegen.swizzle_hint %0[#iree_codegen.rotate_rows<8, 2>] : tensor<?x8xf32>
//     %2 = iree_codegen.swizzle_hint %arg1[#iree_codegen.xor_shuffle<16, 4>] : memref<64xf16>
//     %3 = iree_codegen.swizzle_hint %arg1[#iree_codegen.xor_shuffle<16, 4, 32, 2> {note}] : memref<64xf16>
//     %4 = iree_codegen.index_hint %arg2("uniform") : index
//     %5 = hal.interface.workgroup.id[1] upper_bound 12 : index
//     return {iree_codegen.specialization_ranges = #util<int.assumption.multi_array[[<umin = 1, umax = 4>, <>], [<udiv = 8>, <>]]>} %1 : tensor<?x8xf32>
//   }
//   func.func @constraints(%arg0: index) attributes {root_op = #iree_codegen.root_op<set = 2>} {
//     iree_codegen.smt.constraints target = <set = 2>, pipeline = #iree_cpu.pipeline<Mmt4dTilingExpert>, knobs = {shape = #iree_codegen.smt.one_of_knob<"shape", ["wide", "tall"]>, sizes = [#iree_codegen.smt.int_knob<"tile">, 0]} dims(%arg0) attributes {note} {
//     ^bb0(%arg1: !smt.int):
//       %0 = iree_codegen.smt.knob "tile" : !smt.int
//       %1 = iree_codegen.smt.knob "shape" : !smt.int
//       %2 = iree_codegen.smt.lookup %1 [0, 1] -> [2, 12] : !smt.int
//       %3 = smt.int.cmp le %0, %arg1
//       %4 = smt.distinct %0, %2 : !smt.int
//       iree_codegen.smt.assert %3, "{} exceeds {}", %0, %arg1 : !smt.bool, !smt.int, !smt.int
//       iree_codegen.smt.assert %4, "the tile is one row of registers" : !smt.bool
//     }
//     return
//   }
// }
