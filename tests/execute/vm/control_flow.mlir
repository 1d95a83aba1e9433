// CALL: gcd --input=6000000042 --input=9000000063 --expected_output=3000000021
// Both arguments of the loop change at once.
func.func @gcd(%x: i64, %y: i64) -> i64 {
  %zero = arith.constant 0 : i64
  cf.br ^test(%x, %y : i64, i64)
^test(%a: i64, %b: i64):
  %done = arith.cmpi eq, %b, %zero : i64
  %rest = arith.remui %a, %b : i64
  cf.cond_br %done, ^end, ^test(%b, %rest : i64, i64)
^end:
  return %a : i64
}

// CALL: rotate --input=4 --expected_output=2 --expected_output=3 --expected_output=1
// The arguments of the loop form a cycle.
func.func @rotate(%turns: i32) -> (f64, f64, f64) {
  %one = arith.constant 1 : i32
  %x = arith.constant 1.0 : f64
  %y = arith.constant 2.0 : f64
  %z = arith.constant 3.0 : f64
  cf.br ^turn(%turns, %x, %y, %z : i32, f64, f64, f64)
^turn(%left: i32, %a: f64, %b: f64, %c: f64):
  %more = arith.cmpi sge, %left, %one : i32
  %fewer = arith.subi %left, %one : i32
  cf.cond_br %more, ^turn(%fewer, %b, %c, %a : i32, f64, f64, f64), ^end
^end:
  return %a, %b, %c : f64, f64, f64
}

// CALL: choose --input=-5 --expected_output=10
// CALL: choose --input=4294967296 --expected_output=20
// CALL: choose --input=0 --expected_output=30
func.func @choose(%key: i64) -> i32 {
  %a = arith.constant 10 : i32
  %b = arith.constant 20 : i32
  %c = arith.constant 30 : i32
  cf.switch %key : i64, [default: ^end(%c : i32), -5: ^end(%a : i32), 4294967296: ^end(%b : i32)]
^end(%result: i32):
  return %result : i32
}

// CALL: factorial --input=20 --expected_output=2432902008176640000
// FAILS: "the number is negative" factorial --input=-1
func.func @factorial(%n: i32) -> i64 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i64
  %allowed = arith.cmpi sge, %n, %zero : i32
  cf.assert %allowed, "the number is negative"
  %product = call @times(%n, %one) : (i32, i64) -> i64
  return %product : i64
}

// The i64 lies after a gap in the frame.
func.func private @times(%n: i32, %product: i64) -> i64 {
  %one = arith.constant 1 : i32
  %more = arith.cmpi sgt, %n, %one : i32
  cf.cond_br %more, ^deeper, ^end(%product : i64)
^deeper:
  %factor = arith.extsi %n : i32 to i64
  %larger = arith.muli %product, %factor : i64
  %fewer = arith.subi %n, %one : i32
  %result = call @times(%fewer, %larger) : (i32, i64) -> i64
  cf.br ^end(%result : i64)
^end(%value: i64):
  return %value : i64
}

util.global private mutable @count = 40 : i32
util.global private @step : i32
util.initializer {
  %step = arith.constant 2 : i32
  util.global.store %step, @step : i32
  util.return
}

// CALL: advance --expected_output=42
// CALL: advance --repeat=3 --expected_output=46
func.func @advance() -> i32 {
  %count = util.global.load @count : i32
  %step = util.global.load @step : i32
  %next = arith.addi %count, %step : i32
  util.global.store %next, @count : i32
  return %next : i32
}
