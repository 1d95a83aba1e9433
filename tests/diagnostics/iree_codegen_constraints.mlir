// RUN: opt --split-input-file --verify-diagnostics --iree-codegen-verify-smt-constraints

func.func @arguments(%size: index) {
  // expected-error @+1 {{needs a block argument for each of its 1 dims, but has 0}}
  iree_codegen.smt.constraints target = <set = 0>, pipeline = #iree_codegen.no_pipeline, knobs = {} dims(%size) {
  }
  return
}

// -----

// expected-error @+1 {{reads the knob 'depth', which 'knobs' lacks}}
iree_codegen.smt.constraints target = <set = 0>, pipeline = #iree_codegen.no_pipeline, knobs = {k = "depth"} dims() {
  %depth = iree_codegen.smt.knob "depth" : !smt.int
}

// -----

iree_codegen.smt.constraints target = <set = 0>, pipeline = #iree_codegen.no_pipeline, knobs = {} dims() {
  %key = smt.int.constant 4
  // expected-error @+1 {{has the key 4 twice}}
  %value = iree_codegen.smt.lookup %key [4, 4] -> [1, 2] : !smt.int
}

// -----

iree_codegen.smt.constraints target = <set = 0>, pipeline = #iree_codegen.no_pipeline, knobs = {} dims() {
  %no = smt.constant false
  // expected-error @+1 {{has 1 placeholders in its message, but 0 values for them}}
  iree_codegen.smt.assert %no, "{} is wrong" : !smt.bool
}

// -----

// expected-error @+1 {{needs positive widths, with whole accesses in a row}}
func.func private @ragged() attributes {swizzle = #iree_codegen.rotate_rows<16, 0>}

// -----

// expected-error @+1 {{needs a row stride that is a multiple of the row's width}}
func.func private @stride() attributes {swizzle = #iree_codegen.xor_shuffle<16, 4, 24>}

// -----

// expected-error @+1 {{may keep a phase for at most 4 rows}}
func.func private @phase() attributes {swizzle = #iree_codegen.xor_shuffle<16, 4, 16, 5>}

// -----

func.func @no_swizzle(%memory: memref<8xf32>) {
  // expected-error @+1 {{a swizzle}}
  %0 = iree_codegen.swizzle_hint %memory["rows"] : memref<8xf32>
  return
}

// -----

func.func @broken(%x: tensor<100x?xf32>, %columns: index) -> tensor<100x?xf32> {
  // expected-error @+1 {{breaks its constraints: tile_sizes[1][0] is 2, but must be 0; a tile of 32 leaves 4 of 100 rows; 5 is none of the keys [4, 8]}}
  %0 = linalg.exp {root_op = #iree_codegen.root_op<set = 1>,
                   lowering_config = #iree_codegen.lowering_config<tile_sizes = [[32, 7], [2, 5]]>}
      ins(%x : tensor<100x?xf32>) outs(%x : tensor<100x?xf32>) -> tensor<100x?xf32>
  %rows = arith.constant 100 : index
  iree_codegen.smt.constraints target = <set = 1>, pipeline = #iree_cpu.pipeline<DoubleTilingExpert>,
      knobs = {tile_sizes = [[#iree_codegen.smt.int_knob<"m">, #iree_codegen.smt.int_knob<"n">], [0, #iree_codegen.smt.int_knob<"lanes">]]}
      dims(%rows, %columns) {
  ^bb0(%height: !smt.int, %width: !smt.int):
    %m = iree_codegen.smt.knob "m" : !smt.int
    %n = iree_codegen.smt.knob "n" : !smt.int
    %lanes = iree_codegen.smt.knob "lanes" : !smt.int
    %zero = smt.int.constant 0
    %left = smt.int.mod %height, %m
    %even = smt.eq %left, %zero : !smt.int
    iree_codegen.smt.assert %even, "a tile of {} leaves {} of {} rows", %m, %left, %height : !smt.bool, !smt.int, !smt.int, !smt.int
    %whole = smt.eq %n, %width : !smt.int
    iree_codegen.smt.assert %whole, "this depends on a size that is not known" : !smt.bool
    %bytes = iree_codegen.smt.lookup %lanes [4, 8] -> [16, 32] : !smt.int
  }
  return %0 : tensor<100x?xf32>
}
