// RUN: opt --iree-codegen-convert-constraints-to-smt --export-smtlib
// Names and messages stay text.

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
// ; kernel
// (declare-const shape Int)
// (assert (<= 0 shape))
// (assert (<= shape 2))
// (declare-const mod_ Int)
// (declare-const a___exit Int)
// (declare-const dim_1 Int)
// (assert (<= 0 dim_1))
// (assert (or (= shape 0) (= shape 1) (= shape 2)))
// (define-fun term.9 () Int (abs (- (mod 96 mod_) (ite (= shape 0) 2 (ite (= shape 1) 6 12)))))
// (define-fun term.10 () Bool (=> (> a___exit (- 1)) (xor (< term.9 dim_1) (not (> a___exit (- 1))))))
// ; a tile of {} (exit) is too far off
// (assert term.10)
// (check-sat)
// (reset)
