// A program that is already a vm.module.
vm.module @written {
  vm.rodata private @first "first"
  vm.rodata private @second "second"
  vm.global.ref private mutable @kept : !vm.buffer

  // CALL: swaps --input=3 --expected_output=0 --expected_output=1
  // CALL: swaps --input=4 --expected_output=1 --expected_output=0
  vm.export @swap as("swaps")
  vm.func private @swap(%turns: i32) -> (i32, i32) {
    %first = vm.const.ref.rodata @first : !vm.buffer
    %second = vm.const.ref.rodata @second : !vm.buffer
    vm.global.store.ref %first, @kept : !vm.buffer
    vm.br ^turn(%turns, %first, %second : i32, !vm.buffer, !vm.buffer)
  ^turn(%left: i32, %a: !vm.buffer, %b: !vm.buffer):
    %one = vm.const.i32 1
    %fewer = vm.sub.i32 %left, %one : i32
    vm.cond_br %left, ^turn(%fewer, %b, %a : i32, !vm.buffer, !vm.buffer), ^end
  ^end:
    %kept = vm.global.load.ref @kept : !vm.buffer
    %a_is_first = vm.cmp.eq.ref %a, %kept : !vm.buffer
    %b_is_first = vm.cmp.eq.ref %b, %kept : !vm.buffer
    vm.return %a_is_first, %b_is_first : i32, i32
  }

  // CALL: pick --input=0 --expected_output=1 --expected_output=1
  // CALL: pick --input=1 --expected_output=0 --expected_output=1
  // CALL: pick --input=2 --expected_output=1 --expected_output=1
  vm.export @pick
  vm.func private @pick(%index: i32) -> (i32, i32) {
    %first = vm.const.ref.rodata @first : !vm.buffer
    %null = vm.const.ref.zero : !vm.buffer
    %nth = vm.switch.ref %index[%first, %null] else %first : !vm.buffer
    %either = vm.select.ref %index, %first, %first : !vm.buffer
    %has_nth = vm.cmp.nz.ref %nth : !vm.buffer
    %has_either = vm.cmp.nz.ref %either : !vm.buffer
    vm.return %has_nth, %has_either : i32, i32
  }

  // CALL: compare --input=-1 --input=1 --expected_output=0 --expected_output=1 --expected_output=1
  // CALL: compare --input=1 --input=1 --expected_output=0 --expected_output=1 --expected_output=1
  // CALL: compare --input=1 --input=-1 --expected_output=1 --expected_output=0 --expected_output=0
  vm.export @compare
  vm.func private @compare(%x: i32, %y: i32) -> (i32, i32, i32) {
    %greater = vm.cmp.gt.i32.s %x, %y : i32
    %not_below = vm.cmp.gte.i32.u %x, %y : i32
    %at_most = vm.cmp.lte.i32.s %x, %y : i32
    vm.return %greater, %not_below, %at_most : i32, i32, i32
  }

  // CALL: table --input=1 --expected_output=2.5
  // FAILS: "no such case" table --input=-1
  vm.export @table
  vm.func private @table(%index: i32) -> f32 {
    %zero = vm.const.f32.zero
    %other = vm.const.f32 2.5
    vm.br_table %index { default: ^failed, 0: ^end(%zero : f32), 1: ^end(%other : f32) }
  ^end(%result: f32):
    vm.return %result : f32
  ^failed:
    %status = vm.const.i32 3
    vm.fail %status, "no such case"
  }
}
