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
//           ^bb0(%arg0: !smt.int, %arg1: !smt.int, %arg2: !smt.int):
//             %0 = smt.int.constant 0
//             %1 = iree_codegen.smt.knob "tile_columns" : !smt.int
//             %2 = smt.int.cmp le %0, %1
//             iree_codegen.smt.assert %2, "tile_columns is {}, but must be at least 0", %1 : !smt.bool, !smt.int
//             %3 = smt.int.constant 1024
//             %4 = smt.int.cmp le %1, %3
//             iree_codegen.smt.assert %4, "tile_columns is {}, but may be at most 1024", %1 : !smt.bool, !smt.int
//             %5 = iree_codegen.smt.knob "workgroup_columns" : !smt.int
//             %6 = smt.int.cmp le %0, %5
//             iree_codegen.smt.assert %6, "workgroup_columns is {}, but must be at least 0", %5 : !smt.bool, !smt.int
//             %7 = smt.int.constant 1099511627775
//             %8 = smt.int.cmp le %5, %7
//             iree_codegen.smt.assert %8, "workgroup_columns is {}, but may be at most 1099511627775", %5 : !smt.bool, !smt.int
//             %9 = iree_codegen.smt.knob "tile_rows" : !smt.int
//             %10 = smt.int.cmp le %0, %9
//             iree_codegen.smt.assert %10, "tile_rows is {}, but must be at least 0", %9 : !smt.bool, !smt.int
//             %11 = smt.int.constant 4096
//             %12 = smt.int.cmp le %9, %11
//             iree_codegen.smt.assert %12, "tile_rows is {}, but may be at most 4096", %9 : !smt.bool, !smt.int
//             %13 = iree_codegen.smt.knob "workgroup_rows" : !smt.int
//             %14 = smt.int.cmp le %0, %13
//             iree_codegen.smt.assert %14, "workgroup_rows is {}, but must be at least 0", %13 : !smt.bool, !smt.int
//             %15 = smt.int.cmp le %13, %7
//             iree_codegen.smt.assert %15, "workgroup_rows is {}, but may be at most 1099511627775", %13 : !smt.bool, !smt.int
//             %16 = iree_codegen.smt.knob "reduction_2" : !smt.int
//             %17 = smt.int.cmp le %0, %16
//             iree_codegen.smt.assert %17, "reduction_2 is {}, but must be at least 0", %16 : !smt.bool, !smt.int
//             %18 = smt.int.cmp le %16, %7
//             iree_codegen.smt.assert %18, "reduction_2 is {}, but may be at most 1099511627775", %16 : !smt.bool, !smt.int
//             %19 = iree_codegen.smt.knob "unroll" : !smt.int
//             %20 = smt.int.cmp le %0, %19
//             iree_codegen.smt.assert %20, "unroll is {}, but must be at least 0", %19 : !smt.bool, !smt.int
//             %21 = smt.int.cmp le %19, %11
//             iree_codegen.smt.assert %21, "unroll is {}, but may be at most 4096", %19 : !smt.bool, !smt.int
//             %22 = smt.eq %13, %0 : !smt.int
//             %23 = smt.int.cmp le %7, %13
//             %24 = smt.or %22, %23
//             %25 = smt.ite %24, %7, %13 : !smt.int
//             %26 = smt.eq %5, %0 : !smt.int
//             %27 = smt.int.cmp le %arg1, %5
//             %28 = smt.or %26, %27
//             %29 = smt.ite %28, %arg1, %5 : !smt.int
//             %30 = smt.eq %1, %0 : !smt.int
//             %31 = smt.int.constant 1
//             %32 = smt.ite %30, %31, %1 : !smt.int
//             %33 = smt.int.add %29, %32
//             %34 = smt.int.sub %33, %31
//             %35 = smt.int.div %34, %32
//             %36 = smt.int.mul %35, %32
//             %37 = smt.int.mul %25, %36
//             %38 = smt.eq %16, %0 : !smt.int
//             %39 = smt.int.cmp le %arg2, %16
//             %40 = smt.or %38, %39
//             %41 = smt.ite %40, %arg2, %16 : !smt.int
//             %42 = smt.int.mul %36, %41
//             %43 = smt.int.add %37, %42
//             %44 = smt.int.constant 524288
//             %45 = smt.int.cmp le %43, %44
//             iree_codegen.smt.assert %45, "a workgroup's sums and panels need more than 524288 elements of local memory (a size of 0 is the whole loop, which has no bound if it is dynamic)" : !smt.bool
//             %46 = smt.eq %9, %0 : !smt.int
//             %47 = smt.ite %46, %31, %9 : !smt.int
//             %48 = smt.int.constant 8
//             %49 = smt.int.mod %32, %48
//             %50 = smt.eq %49, %0 : !smt.int
//             %51 = smt.int.div %32, %48
//             %52 = smt.int.constant 7
//             %53 = smt.int.mod %32, %52
//             %54 = smt.eq %53, %0 : !smt.int
//             %55 = smt.int.div %32, %52
//             %56 = smt.int.constant 6
//             %57 = smt.int.mod %32, %56
//             %58 = smt.eq %57, %0 : !smt.int
//             %59 = smt.int.div %32, %56
//             %60 = smt.int.constant 5
//             %61 = smt.int.mod %32, %60
//             %62 = smt.eq %61, %0 : !smt.int
//             %63 = smt.int.div %32, %60
//             %64 = smt.int.constant 4
//             %65 = smt.int.mod %32, %64
//             %66 = smt.eq %65, %0 : !smt.int
//             %67 = smt.int.div %32, %64
//             %68 = smt.int.constant 3
//             %69 = smt.int.mod %32, %68
//             %70 = smt.eq %69, %0 : !smt.int
//             %71 = smt.int.div %32, %68
//             %72 = smt.int.constant 2
//             %73 = smt.int.mod %32, %72
//             %74 = smt.eq %73, %0 : !smt.int
//             %75 = smt.int.div %32, %72
//             %76 = smt.ite %74, %75, %32 : !smt.int
//             %77 = smt.ite %70, %71, %76 : !smt.int
//             %78 = smt.ite %66, %67, %77 : !smt.int
//             %79 = smt.ite %62, %63, %78 : !smt.int
//             %80 = smt.ite %58, %59, %79 : !smt.int
//             %81 = smt.ite %54, %55, %80 : !smt.int
//             %82 = smt.ite %50, %51, %81 : !smt.int
//             %83 = smt.int.mul %47, %82
//             %84 = smt.eq %19, %0 : !smt.int
//             %85 = smt.ite %84, %31, %19 : !smt.int
//             %86 = smt.int.mul %83, %85
//             %87 = smt.int.cmp le %86, %11
//             iree_codegen.smt.assert %87, "the register tile unrolls to {} vector products, of at most 4096", %86 : !smt.bool, !smt.int
//           }
//           return
//         }
//       }
//     }
//   }
// }
