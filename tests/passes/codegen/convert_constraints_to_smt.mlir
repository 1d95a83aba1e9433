// RUN: opt --iree-codegen-convert-constraints-to-smt

func.func @kernel(%columns: index) {
  %rows = arith.constant 96 : index
  iree_codegen.smt.constraints target = <set = 0>, pipeline = #iree_codegen.no_pipeline,
      knobs = {shape = #iree_codegen.smt.one_of_knob<"shape", ["wide", "square", "tall"]>,
               sizes = [#iree_codegen.smt.int_knob<"mod">, #iree_codegen.smt.int_knob<"a) (exit">]}
      dims(%rows, %columns) {
  ^bb0(%m: !smt.int, %n: !smt.int):
    %shape = iree_codegen.smt.knob "shape" : !smt.int
    %tile = iree_codegen.smt.knob "mod" : !smt.int
    %other = iree_codegen.smt.knob "a) (exit" : !smt.int
    %height = iree_codegen.smt.lookup %shape [0, 1, 2] -> [2, 6, 12] : !smt.int
    %below = smt.int.constant -1
    %rest = smt.int.mod %m, %tile
    %gap = smt.int.sub %rest, %height
    %size = smt.int.abs %gap
    %small = smt.int.cmp lt %size, %n
    %signed = smt.int.cmp gt %other, %below
    %unsigned = smt.not %signed
    %either = smt.xor %small, %unsigned
    %both = smt.implies %signed, %either
    iree_codegen.smt.assert %both, "a tile of {}\0A(exit) is too far off", %tile : !smt.bool, !smt.int
  }
  return
}

// EXPECTED:
// module {
//   func.func @kernel(%arg0: index) {
//     %c96 = arith.constant 96 : index
//     iree_codegen.smt.constraints target = <set = 0>, pipeline = #iree_codegen.no_pipeline, knobs = {shape = #iree_codegen.smt.one_of_knob<"shape", ["wide", "square", "tall"]>, sizes = [#iree_codegen.smt.int_knob<"mod">, #iree_codegen.smt.int_knob<"a) (exit">]} dims(%c96, %arg0) {
//     ^bb0(%arg1: !smt.int, %arg2: !smt.int):
//       smt.solver() : () -> () {
//         %0 = smt.declare_fun "shape" : !smt.int
//         %1 = smt.int.constant 0
//         %2 = smt.int.constant 2
//         %3 = smt.int.cmp le %1, %0
//         smt.assert %3
//         %4 = smt.int.cmp le %0, %2
//         smt.assert %4
//         %5 = smt.declare_fun "mod" : !smt.int
//         %6 = smt.declare_fun "a) (exit" : !smt.int
//         %7 = smt.int.constant 96
//         %8 = smt.declare_fun "dim_1" : !smt.int
//         %9 = smt.int.constant 0
//         %10 = smt.int.cmp le %9, %8
//         smt.assert %10
//         %11 = smt.int.constant 0
//         %12 = smt.int.constant 1
//         %13 = smt.int.constant 2
//         %14 = smt.int.constant 2
//         %15 = smt.int.constant 6
//         %16 = smt.int.constant 12
//         %17 = smt.eq %0, %11 : !smt.int
//         %18 = smt.eq %0, %12 : !smt.int
//         %19 = smt.eq %0, %13 : !smt.int
//         %20 = smt.or %17, %18, %19
//         smt.assert %20
//         %21 = smt.ite %18, %15, %16 : !smt.int
//         %22 = smt.ite %17, %14, %21 : !smt.int
//         %23 = smt.int.constant -1
//         %24 = smt.int.mod %7, %5
//         %25 = smt.int.sub %24, %22
//         %26 = smt.int.abs %25
//         %27 = smt.int.cmp lt %26, %8
//         %28 = smt.int.cmp gt %6, %23
//         %29 = smt.not %28
//         %30 = smt.xor %27, %29
//         %31 = smt.implies %28, %30
//         smt.assert %31 {msg = "a tile of {}\0A(exit) is too far off"}
//       }
//     }
//     return
//   }
// }
