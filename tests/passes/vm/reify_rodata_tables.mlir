// RUN: opt --iree-vm-reify-rodata-tables
vm.module @m {
  vm.func private @packed() -> (!vm.buffer, !vm.buffer) {
    %table, %data = vm.rodata.table.inline i32 : !vm.buffer, !vm.buffer = ["one", "", "three"]
    vm.return %table, %data : !vm.buffer, !vm.buffer
  }
  vm.func private @empty() -> (!vm.buffer, !vm.buffer) {
    %table, %data = vm.rodata.table.inline i32 : !vm.buffer, !vm.buffer = []
    vm.return %table, %data : !vm.buffer, !vm.buffer
  }
  vm.func private @padded() -> (!vm.buffer, !vm.buffer) {
    %table, %data = vm.rodata.table.inline i64 {table_name = "spans", data_name = "pieces", alignment = 16 : i64, data_alignment = 4 : i64}
        : !vm.buffer, !vm.buffer = ["seven", dense<[1, 2, 3]> : tensor<3xi16>]
    vm.return %table, %data : !vm.buffer, !vm.buffer
  }
}

// EXPECTED:
// module {
//   vm.module @m {
//     vm.func private @packed() -> (!vm.buffer, !vm.buffer) {
//       %0 = vm.rodata.inline : !vm.buffer = dense<[0, 3, 3, 0, 3, 5]> : vector<6xi32>
//       %1 = vm.rodata.inline : !vm.buffer = #util.composite<8xi8, ["one", "", "three"]>
//       vm.return %0, %1 : !vm.buffer, !vm.buffer
//     }
//     vm.func private @empty() -> (!vm.buffer, !vm.buffer) {
//       %0 = vm.rodata.inline : !vm.buffer = dense<> : tensor<0xi32>
//       %1 = vm.rodata.inline : !vm.buffer = #util.composite<0xi8, []>
//       vm.return %0, %1 : !vm.buffer, !vm.buffer
//     }
//     vm.func private @padded() -> (!vm.buffer, !vm.buffer) {
//       %0 = vm.rodata.inline "spans" <alignment = 16> : !vm.buffer = dense<[0, 5, 8, 6]> : vector<4xi64>
//       %1 = vm.rodata.inline "pieces" <alignment = 16> : !vm.buffer = #util.composite<16xi8, ["seven", dense<0> : vector<3xi8>, dense<[1, 2, 3]> : tensor<3xi16>, dense<0> : vector<2xi8>]>
//       vm.return %0, %1 : !vm.buffer, !vm.buffer
//     }
//   }
// }
