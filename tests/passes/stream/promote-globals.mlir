// RUN: opt --tilery-stream-promote-globals

util.global private mutable @count = 0 : i32
util.global private mutable @step = 1 : i32

func.func private @advance() {
  %count = util.global.load @count : i32
  %step = util.global.load @step : i32
  %sum = arith.addi %count, %step : i32
  util.global.store %sum, @count : i32
  return
}

func.func @up_to(%limit: i32) {
  cf.br ^test
^test:
  %count = util.global.load @count : i32
  %is_below = arith.cmpi slt, %count, %limit : i32
  cf.cond_br %is_below, ^body, ^end
^body:
  call @advance() : () -> ()
  cf.br ^test
^end:
  return
}
