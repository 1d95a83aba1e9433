// A program as IREE's phase `flow` leaves one.
// COMPILE: --compile-from=flow
// COMPILE:
!rows = !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x2xf32>>
!new_rows = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<?x2xf32>>
!square = !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x2xf32>>
!line = !iree_tensor_ext.dispatch.tensor<readwrite:tensor<4xi8>>
#cpu = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {resolver = #some_backend.resolver<>}>

module attributes {stream.affinity.default = #hal.device.affinity<@cpu>} {
  util.global private @cpu = #hal.device.target<"local", [#cpu]> : !hal.device
  util.global private @swap <inlining_policy = #util.inline.never> = dense<[[0.0, 1.0], [1.0, 0.0]]> : tensor<2x2xf32>

  // Two contractions and a softmax, which no dispatch of ours would hold together.
  flow.executable private @layers {
    flow.executable.export public @run workgroups(%n: index, %m: index) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%n, %m)
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @run(%a: !rows, %b: !rows, %w: !square, %n_arg: index, %m_arg: index, %out: !new_rows) {
        %known:2 = util.assume.int %n_arg<umin = 0, umax = 9007199254740991>, %m_arg[<udiv = 1>, <>] : index, index
        %n = iree_tensor_ext.dispatch.workload.ordinal %known#0, 0 : index
        %m = iree_tensor_ext.dispatch.workload.ordinal %known#1, 1 : index
        %tied = flow.dispatch.tie_shape %a : !rows{%n}
        %x = iree_tensor_ext.dispatch.tensor.load %tied, offsets = [0, 0], sizes = [%n, 2], strides = [1, 1] : !rows{%n} -> tensor<?x2xf32>
        %bias = iree_tensor_ext.dispatch.tensor.load %b, offsets = [0, 0], sizes = [%m, 2], strides = [1, 1] : !rows{%m} -> tensor<?x2xf32>
        %weights = iree_tensor_ext.dispatch.tensor.load %w, offsets = [0, 0], sizes = [2, 2], strides = [1, 1] : !square -> tensor<2x2xf32>
        %first = linalg.matmul ins(%x, %weights : tensor<?x2xf32>, tensor<2x2xf32>) outs(%bias : tensor<?x2xf32>) -> tensor<?x2xf32>
        %empty = tensor.empty(%n) : tensor<?x2xf32>
        %soft = linalg.softmax dimension(1) ins(%first : tensor<?x2xf32>) outs(%empty : tensor<?x2xf32>) -> tensor<?x2xf32>
        %second = linalg.matmul ins(%soft, %weights : tensor<?x2xf32>, tensor<2x2xf32>) outs(%x : tensor<?x2xf32>) -> tensor<?x2xf32>
        iree_tensor_ext.dispatch.tensor.store %second, %out, offsets = [0, 0], sizes = [%n, 2], strides = [1, 1] : tensor<?x2xf32> -> !new_rows{%n}
        return
      }
    }
  }

  // CALL: network --input="2x2xf32=1 2 0 0" --input="2x2xf32=0 1 100 0" --expected_output="2x2xf32=1.5 2.5 0 1"
  // FAILS: "does not fit the other operands" network --input=3x2xf32=1 --input=1x2xf32=1
  util.func public @network(%a: !hal.buffer_view, %b: !hal.buffer_view) -> !hal.buffer_view attributes {iree.abi.stub} {
    %n = hal.buffer_view.dim<%a : !hal.buffer_view>[0] : index
    %x = hal.tensor.import on(#hal.device.affinity<@cpu>) %a "x" : !hal.buffer_view -> tensor<?x2xf32>{%n}
    %m = hal.buffer_view.dim<%b : !hal.buffer_view>[0] : index
    %bias = hal.tensor.import %b "bias" : !hal.buffer_view -> tensor<?x2xf32>{%m}
    %swap = util.global.load immutable @swap : tensor<2x2xf32>
    %y = flow.dispatch @layers::@run[%n, %m](%x, %bias, %swap, %n, %m) : (tensor<?x2xf32>{%n}, tensor<?x2xf32>{%m}, tensor<2x2xf32>, index, index) -> tensor<?x2xf32>{%n}
    %view = hal.tensor.export %y "y" : tensor<?x2xf32>{%n} -> !hal.buffer_view
    util.return %view : !hal.buffer_view
  }

  util.func public @shift$async(%view: !hal.buffer_view, %at: index, %wait: !hal.fence, %signal: !hal.fence) -> !hal.buffer_view
      attributes {iree.abi.model = "coarse-fences", iree.abi.stub} {
    %x = hal.tensor.import wait(%wait) => %view : !hal.buffer_view -> tensor<4xui8> as tensor<4xi8>
    %y = flow.dispatch.workgroups(%x, %at) : (tensor<4xi8>, index) -> %x = (%line: !line, %to: index) {
      %head = iree_tensor_ext.dispatch.tensor.load %line, offsets = [0], sizes = [2], strides = [1] : !line -> tensor<2xi8>
      iree_tensor_ext.dispatch.tensor.store %head, %line, offsets = [%to], sizes = [2], strides = [1] : tensor<2xi8> -> !line
      %last = iree_tensor_ext.dispatch.tensor.load %line, offsets = [3], sizes = [1], strides = [1] : !line -> tensor<i8>
      iree_tensor_ext.dispatch.tensor.store %last, %line, offsets = [0], sizes = [1], strides = [1] : tensor<i8> -> !line
      flow.return
    }
    %ready = hal.tensor.barrier join(%y : tensor<4xi8>) => %signal : !hal.fence
    %result = hal.tensor.export %ready : tensor<4xui8> as tensor<4xi8> -> !hal.buffer_view
    util.return %result : !hal.buffer_view
  }

  // The second result is the argument itself, which the update must leave alone.
  // CALL: shift --input="4xui8=1 200 3 4" --input=2 --input=f32=0 --expected_output="4xui8=200 200 1 200" --expected_output="4xui8=1 200 3 4"
  // FAILS: "the slice leaves its tensor" shift --input="4xui8=1 2 3 4" --input=3 --input=f32=0
  util.func public @shift(%view: !hal.buffer_view, %at: index, %unused: !hal.buffer_view) -> (!hal.buffer_view, !hal.buffer_view)
      attributes {iree.abi.stub} {
    %now = util.null : !hal.fence
    %first = arith.constant 0 : index
    %never = arith.constant -1 : i32
    %device = hal.devices.get %first : !hal.device
    %done = hal.fence.create device(%device : !hal.device) flags("None") : !hal.fence
    %result = util.call @shift$async(%view, %at, %now, %done) : (!hal.buffer_view, index, !hal.fence, !hal.fence) -> !hal.buffer_view
    %status = hal.fence.await until([%done]) timeout_millis(%never) flags("None") : i32
    util.return %result, %view : !hal.buffer_view, !hal.buffer_view
  }
}
