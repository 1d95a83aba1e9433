// PREPARE: --transform-interpreter

// CALL: tiles --input="10xf32=1 2 3 4 5 6 7 8 9 10" --input="10xf32=10 20 30 40 50 60 70 80 90 100" --expected_output="10xf32=10 22 33 44 55 66 77 88 99 110"
// CALL: tiles --input="1xf32=1" --input="1xf32=2" --expected_output="1xf32=2"
func.func @tiles(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %r = scf.forall (%at) = (1) to (%n) step (4) shared_outs(%out = %y) -> tensor<?xf32> {
    %length = affine.min affine_map<(at)[n] -> (4, n - at)>(%at)[%n]
    %a = tensor.extract_slice %x[%at] [%length] [1] : tensor<?xf32> to tensor<?xf32>
    %b = tensor.extract_slice %out[%at] [%length] [1] : tensor<?xf32> to tensor<?xf32>
    %sum = arith.addf %a, %b : tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %sum into %out[%at] [%length] [1] : tensor<?xf32> into tensor<?xf32>
    }
  }
  return %r : tensor<?xf32>
}

// CALL: region --input="3x3xf32=-4 3 -1 6 2 -2 5 1 -3" --input="5" --expected_output="3x3xf32=-128 70 -18 172 -8 -12 186 -42 -6"
func.func @region(%a: tensor<3x3xf32>, %n: index) -> tensor<3x3xf32> {
  %c1 = arith.constant 1 : index
  %r = flow.dispatch.region[%n] -> (tensor<3x3xf32>) {
    %0 = linalg.matmul ins(%a, %a : tensor<3x3xf32>, tensor<3x3xf32>) outs(%a : tensor<3x3xf32>) -> tensor<3x3xf32>
    %1 = linalg.matmul ins(%0, %a : tensor<3x3xf32>, tensor<3x3xf32>) outs(%a : tensor<3x3xf32>) -> tensor<3x3xf32>
    flow.return %1 : tensor<3x3xf32>
  } count(%w: index) -> (index, index, index) {
    flow.return %w, %c1, %c1 : index, index, index
  }
  return %r : tensor<3x3xf32>
}

// CALL: four_loops --input="0.5" --expected_output="2x2x1x3xf32=0 0.5 1 5 5.5 6 50 50.5 51 55 55.5 56"
func.func @four_loops(%scale: f32) -> tensor<2x2x1x3xf32> {
  %empty = tensor.empty() : tensor<2x2x1x3xf32>
  %r = scf.forall (%i, %j, %k, %l) in (2, 2, 1, 3) shared_outs(%out = %empty) -> tensor<2x2x1x3xf32> {
    %code = affine.apply affine_map<(i, j, l) -> (i * 100 + j * 10 + l)>(%i, %j, %l)
    %integer = arith.index_cast %code : index to i32
    %real = arith.sitofp %integer : i32 to f32
    %scaled = arith.mulf %real, %scale : f32
    %one = tensor.from_elements %scaled : tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i, %j, %k, %l] [1, 1, 1, 1] [1, 1, 1, 1] : tensor<1xf32> into tensor<2x2x1x3xf32>
    }
  }
  return %r : tensor<2x2x1x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @isolate(%root: !transform.any_op {transform.readonly}) {
    %regions = transform.structured.match ops{["flow.dispatch.region"]} in %root : (!transform.any_op) -> !transform.op<"flow.dispatch.region">
    %dispatches = transform.iree.region_to_workgroups %regions : (!transform.op<"flow.dispatch.region">) -> !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loops = transform.structured.match ops{["scf.forall"]} in %root : (!transform.any_op) -> !transform.any_op
    %dispatches = transform.iree.forall_to_flow %loops : (!transform.any_op) -> !transform.any_op
    transform.include @isolate failures(propagate) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
}
