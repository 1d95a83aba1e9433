// RUN: opt --tilery-unpack-sub-byte-parameters --canonicalize
util.global private @codes = #flow.parameter.named<"codes"> : tensor<3xi4>

func.func @main() -> tensor<3xi4> {
  %codes = util.global.load @codes : tensor<3xi4>
  return %codes : tensor<3xi4>
}
