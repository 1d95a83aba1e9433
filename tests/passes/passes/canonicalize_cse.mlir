// RUN: opt --allow-unregistered-dialect --canonicalize --cse
module {
  "test.body"() ({
  ^entry(%x: i32):
    %a = arith.muli %x, %x : i32
    %b = arith.muli %x, %x : i32
    %unused = arith.subi %a, %x : i32
    "test.use"(%a, %b) : (i32, i32) -> ()
  }) : () -> ()
}

// EXPECTED:
// module {
//   "test.body"() ({
//   ^bb0(%arg0: i32):
//     %0 = arith.muli %arg0, %arg0 : i32
//     "test.use"(%0, %0) : (i32, i32) -> ()
//   }) : () -> ()
// }
