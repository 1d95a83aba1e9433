// RUN: opt --iree-codegen-insert-smt-constraints

hal.executable private @kernels {
  hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx2,+fma"}>) {
    hal.executable.export @product constants(1) bindings(3) count(%rows: index) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%rows)
      hal.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @product() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Mmt4dTilingExpert>>} {
        %word = hal.interface.constant.load ordinal(0) : i32
        %given = arith.index_castui %word : i32 to index
        %m = iree_tensor_ext.dispatch.workload.ordinal %given, 0 : index
        %lhs = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%m}
        %rhs = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>>
        %out = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%m}
        %a = iree_tensor_ext.dispatch.tensor.load %lhs, offsets = [0, 0], sizes = [%m, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%m} -> tensor<?x64xf32>
        %b = iree_tensor_ext.dispatch.tensor.load %rhs, offsets = [0, 0], sizes = [64, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>> -> tensor<64x48xf32>
        %c = iree_tensor_ext.dispatch.tensor.load %out, offsets = [0, 0], sizes = [%m, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%m} -> tensor<?x48xf32>
        %d = linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
                             iterator_types = ["parallel", "parallel", "reduction"]}
            ins(%a, %b : tensor<?x64xf32>, tensor<64x48xf32>) outs(%c : tensor<?x48xf32>) {
        ^bb0(%left: f32, %right: f32, %sum: f32):
          %term = arith.mulf %left, %right : f32
          %next = arith.addf %sum, %term : f32
          linalg.yield %next : f32
        } -> tensor<?x48xf32>
        iree_tensor_ext.dispatch.tensor.store %d, %out, offsets = [0, 0], sizes = [%m, 48], strides = [1, 1] : tensor<?x48xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%m}
        return
      }
    }
  }
}

// EXPECTED:
// module {
//   hal.executable private @kernels {
//     hal.executable.variant @cpu target(#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu_features = "+avx2,+fma"}>) {
//       hal.executable.export @product constants(1) bindings(3) count(%arg0: index) -> (index, index, index) {
//         %0:3 = iree_tensor_ext.dispatch.workgroup_count_from_slice(%arg0)
//         hal.return %0#0, %0#1, %0#2 : index, index, index
//       }
//       builtin.module {
//         func.func @product() attributes {translation_info = #iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Mmt4dTilingExpert>>} {
//           %0 = hal.interface.constant.load ordinal(0) : i32
//           %1 = arith.index_castui %0 : i32 to index
//           %2 = iree_tensor_ext.dispatch.workload.ordinal %1, 0 : index
//           %3 = hal.interface.binding.subspan binding(0) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%2}
//           %4 = hal.interface.binding.subspan binding(1) : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>>
//           %5 = hal.interface.binding.subspan binding(2) : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%2}
//           %6 = iree_tensor_ext.dispatch.tensor.load %3, offsets = [0, 0], sizes = [%2, 64], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x64xf32>>{%2} -> tensor<?x64xf32>
//           %7 = iree_tensor_ext.dispatch.tensor.load %4, offsets = [0, 0], sizes = [64, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<64x48xf32>> -> tensor<64x48xf32>
//           %8 = iree_tensor_ext.dispatch.tensor.load %5, offsets = [0, 0], sizes = [%2, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%2} -> tensor<?x48xf32>
//           %9 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction"]} ins(%6, %7 : tensor<?x64xf32>, tensor<64x48xf32>) outs(%8 : tensor<?x48xf32>) attrs = {root_op = #iree_codegen.root_op<set = 0>} {
//           ^bb0(%arg0: f32, %arg1: f32, %arg2: f32):
//             %10 = arith.mulf %arg0, %arg1 : f32
//             %11 = arith.addf %arg2, %10 : f32
//             linalg.yield %11 : f32
//           } -> tensor<?x48xf32>
//           iree_tensor_ext.dispatch.tensor.store %9, %5, offsets = [0, 0], sizes = [%2, 48], strides = [1, 1] : tensor<?x48xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?x48xf32>>{%2}
//           %c48 = arith.constant 48 : index
//           %c64 = arith.constant 64 : index
//           iree_codegen.smt.constraints target = <set = 0>, pipeline = #iree_cpu.pipeline<Mmt4dTilingExpert>, knobs = {tile_sizes = [[#iree_codegen.smt.int_knob<"workgroup_rows">, #iree_codegen.smt.int_knob<"workgroup_columns">, 0], [0, 0, #iree_codegen.smt.int_knob<"reduction_2">], [#iree_codegen.smt.int_knob<"tile_rows">, #iree_codegen.smt.int_knob<"tile_columns">, #iree_codegen.smt.int_knob<"unroll">]]} dims(%2, %c48, %c64) attributes {tilery.of_pipeline} {
//           ^bb0(%arg3: !smt.int, %arg4: !smt.int, %arg5: !smt.int):
//             %12 = smt.int.constant 0
//             %13 = iree_codegen.smt.knob "tile_columns" : !smt.int
//             %14 = smt.int.cmp le %12, %13
//             iree_codegen.smt.assert %14, "tile_columns is {}, but must be at least 0", %13 : !smt.bool, !smt.int
//             %15 = smt.int.constant 1024
//             %16 = smt.int.cmp le %13, %15
//             iree_codegen.smt.assert %16, "tile_columns is {}, but may be at most 1024", %13 : !smt.bool, !smt.int
//             %17 = iree_codegen.smt.knob "workgroup_columns" : !smt.int
//             %18 = smt.int.cmp le %12, %17
//             iree_codegen.smt.assert %18, "workgroup_columns is {}, but must be at least 0", %17 : !smt.bool, !smt.int
//             %19 = smt.int.constant 1099511627775
//             %20 = smt.int.cmp le %17, %19
//             iree_codegen.smt.assert %20, "workgroup_columns is {}, but may be at most 1099511627775", %17 : !smt.bool, !smt.int
//             %21 = iree_codegen.smt.knob "tile_rows" : !smt.int
//             %22 = smt.int.cmp le %12, %21
//             iree_codegen.smt.assert %22, "tile_rows is {}, but must be at least 0", %21 : !smt.bool, !smt.int
//             %23 = smt.int.constant 4096
//             %24 = smt.int.cmp le %21, %23
//             iree_codegen.smt.assert %24, "tile_rows is {}, but may be at most 4096", %21 : !smt.bool, !smt.int
//             %25 = iree_codegen.smt.knob "workgroup_rows" : !smt.int
//             %26 = smt.int.cmp le %12, %25
//             iree_codegen.smt.assert %26, "workgroup_rows is {}, but must be at least 0", %25 : !smt.bool, !smt.int
//             %27 = smt.int.cmp le %25, %19
//             iree_codegen.smt.assert %27, "workgroup_rows is {}, but may be at most 1099511627775", %25 : !smt.bool, !smt.int
//             %28 = iree_codegen.smt.knob "reduction_2" : !smt.int
//             %29 = smt.int.cmp le %12, %28
//             iree_codegen.smt.assert %29, "reduction_2 is {}, but must be at least 0", %28 : !smt.bool, !smt.int
//             %30 = smt.int.cmp le %28, %19
//             iree_codegen.smt.assert %30, "reduction_2 is {}, but may be at most 1099511627775", %28 : !smt.bool, !smt.int
//             %31 = iree_codegen.smt.knob "unroll" : !smt.int
//             %32 = smt.int.cmp le %12, %31
//             iree_codegen.smt.assert %32, "unroll is {}, but must be at least 0", %31 : !smt.bool, !smt.int
//             %33 = smt.int.cmp le %31, %23
//             iree_codegen.smt.assert %33, "unroll is {}, but may be at most 4096", %31 : !smt.bool, !smt.int
//             %34 = smt.eq %25, %12 : !smt.int
//             %35 = smt.int.cmp le %19, %25
//             %36 = smt.or %34, %35
//             %37 = smt.ite %36, %19, %25 : !smt.int
//             %38 = smt.eq %17, %12 : !smt.int
//             %39 = smt.int.cmp le %arg4, %17
//             %40 = smt.or %38, %39
//             %41 = smt.ite %40, %arg4, %17 : !smt.int
//             %42 = smt.eq %13, %12 : !smt.int
//             %43 = smt.int.constant 1
//             %44 = smt.ite %42, %43, %13 : !smt.int
//             %45 = smt.int.add %41, %44
//             %46 = smt.int.sub %45, %43
//             %47 = smt.int.div %46, %44
//             %48 = smt.int.mul %47, %44
//             %49 = smt.int.mul %37, %48
//             %50 = smt.eq %28, %12 : !smt.int
//             %51 = smt.int.cmp le %arg5, %28
//             %52 = smt.or %50, %51
//             %53 = smt.ite %52, %arg5, %28 : !smt.int
//             %54 = smt.int.mul %48, %53
//             %55 = smt.int.add %49, %54
//             %56 = smt.int.constant 524288
//             %57 = smt.int.cmp le %55, %56
//             iree_codegen.smt.assert %57, "a workgroup's sums and panels need more than 524288 elements of local memory (a size of 0 is the whole loop, which has no bound if it is dynamic)" : !smt.bool
//             %58 = smt.eq %21, %12 : !smt.int
//             %59 = smt.ite %58, %43, %21 : !smt.int
//             %60 = smt.int.constant 8
//             %61 = smt.int.mod %44, %60
//             %62 = smt.eq %61, %12 : !smt.int
//             %63 = smt.int.div %44, %60
//             %64 = smt.int.constant 7
//             %65 = smt.int.mod %44, %64
//             %66 = smt.eq %65, %12 : !smt.int
//             %67 = smt.int.div %44, %64
//             %68 = smt.int.constant 6
//             %69 = smt.int.mod %44, %68
//             %70 = smt.eq %69, %12 : !smt.int
//             %71 = smt.int.div %44, %68
//             %72 = smt.int.constant 5
//             %73 = smt.int.mod %44, %72
//             %74 = smt.eq %73, %12 : !smt.int
//             %75 = smt.int.div %44, %72
//             %76 = smt.int.constant 4
//             %77 = smt.int.mod %44, %76
//             %78 = smt.eq %77, %12 : !smt.int
//             %79 = smt.int.div %44, %76
//             %80 = smt.int.constant 3
//             %81 = smt.int.mod %44, %80
//             %82 = smt.eq %81, %12 : !smt.int
//             %83 = smt.int.div %44, %80
//             %84 = smt.int.constant 2
//             %85 = smt.int.mod %44, %84
//             %86 = smt.eq %85, %12 : !smt.int
//             %87 = smt.int.div %44, %84
//             %88 = smt.ite %86, %87, %44 : !smt.int
//             %89 = smt.ite %82, %83, %88 : !smt.int
//             %90 = smt.ite %78, %79, %89 : !smt.int
//             %91 = smt.ite %74, %75, %90 : !smt.int
//             %92 = smt.ite %70, %71, %91 : !smt.int
//             %93 = smt.ite %66, %67, %92 : !smt.int
//             %94 = smt.ite %62, %63, %93 : !smt.int
//             %95 = smt.int.mul %59, %94
//             %96 = smt.eq %31, %12 : !smt.int
//             %97 = smt.ite %96, %43, %31 : !smt.int
//             %98 = smt.int.mul %95, %97
//             %99 = smt.int.cmp le %98, %23
//             iree_codegen.smt.assert %99, "the register tile unrolls to {} vector products, of at most 4096", %98 : !smt.bool, !smt.int
//           }
//           return
//         }
//       }
//     }
//   }
// }
