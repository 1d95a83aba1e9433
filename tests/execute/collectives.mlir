// For any number of ranks. Here there is one; crates/tilery/tests/run/ranks runs it on more.

// CALL: each --input="4xi32=1 2 3 4" --expected_output="4xi32=1 2 3 4" --expected_output="4xi32=1 2 3 4" --expected_output="4xi32=1 2 3 4" --expected_output="4xi32=1 2 3 4" --expected_output="4xi32=0" --expected_output="4xi32=1 2 3 4" --expected_output="4xi32=1 2 3 4" --expected_output="4xi32=1 2 3 4" --expected_output="4xi32=1 2 3 4"
func.func @each(%x: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) {
  %none = arith.constant -1 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %all = flow.channel.default : !flow.channel
  %rank = flow.channel.rank %all : index
  %count = flow.channel.count %all : index
  %n = tensor.dim %x, %c0 : tensor<?xi32>
  %more = arith.muli %n, %count : index
  %fewer = arith.divui %n, %count : index
  %long = flow.tensor.empty : tensor<?xi32>{%more}
  %short = flow.tensor.empty : tensor<?xi32>{%fewer}

  // The input is also the target, and keeps its value.
  %gathered = flow.collective.all_gather si32, %long, %x, %all : (tensor<?xi32>, tensor<?xi32>, !flow.channel) -> %long as tensor<?xi32>{%more}
  %sum = flow.collective.all_reduce sum, si32, %x, %x, %all : (tensor<?xi32>, tensor<?xi32>, !flow.channel) -> %x as tensor<?xi32>{%n}
  %dealt = flow.collective.all_to_all si32, %x, %x, %all : (tensor<?xi32>, tensor<?xi32>, !flow.channel) -> %x as tensor<?xi32>{%n}
  %share = flow.collective.reduce_scatter maximum, si32, %short, %x, %all : (tensor<?xi32>, tensor<?xi32>, !flow.channel) -> %short as tensor<?xi32>{%fewer}

  // The first rank sends to the second, and any others take no part.
  %second = arith.cmpi eq, %rank, %c1 : index
  %first = arith.cmpi eq, %rank, %c0 : index
  %several = arith.cmpi ugt, %count, %c1 : index
  %sends = arith.andi %first, %several : i1
  %to = arith.select %sends, %c1, %none : index
  %from = arith.select %second, %c0, %none : index
  %passed = flow.collective.send_recv si32, %x, %x, %all, %to, %from : (tensor<?xi32>, tensor<?xi32>, !flow.channel, index, index) -> %x as tensor<?xi32>{%n}

  // Three steps round a ring.
  %c3 = arith.constant 3 : index
  %above = arith.addi %rank, %c1 : index
  %next = arith.remui %above, %count : index
  %last = arith.subi %count, %c1 : index
  %below = arith.addi %rank, %last : index
  %previous = arith.remui %below, %count : index
  %turned = scf.for %step = %c0 to %c3 step %c1 iter_args(%held = %x) -> tensor<?xi32> {
    %got = flow.collective.send_recv si32, %held, %held, %all, %next, %previous : (tensor<?xi32>, tensor<?xi32>, !flow.channel, index, index) -> %held as tensor<?xi32>{%n}
    scf.yield %got : tensor<?xi32>
  }

  // Even and odd ranks, each backwards.
  %parity = arith.remui %rank, %c2 : index
  %backwards = arith.subi %c0, %rank : index
  %half = flow.channel.split %all, %parity, %backwards : !flow.channel -> !flow.channel
  %members = flow.channel.count %half : index
  %some = arith.muli %n, %members : index
  %middle = flow.tensor.empty : tensor<?xi32>{%some}
  %alike = flow.collective.all_gather si32, %middle, %x, %half : (tensor<?xi32>, tensor<?xi32>, !flow.channel) -> %middle as tensor<?xi32>{%some}

  // The first rank uses no result of these, and must still take part in both.
  %used = scf.if %first -> tensor<?xi32> {
    %0 = flow.collective.all_reduce minimum, si32, %x, %x, %all : (tensor<?xi32>, tensor<?xi32>, !flow.channel) -> %x as tensor<?xi32>{%n}
    %1 = flow.collective.all_reduce minimum, si32, %x, %x, %all : (tensor<?xi32>, tensor<?xi32>, !flow.channel) -> %x as tensor<?xi32>{%n}
    scf.yield %x : tensor<?xi32>
  } else {
    %0 = flow.collective.all_reduce minimum, si32, %x, %x, %all : (tensor<?xi32>, tensor<?xi32>, !flow.channel) -> %x as tensor<?xi32>{%n}
    %1 = flow.collective.all_reduce minimum, si32, %0, %0, %all : (tensor<?xi32>, tensor<?xi32>, !flow.channel) -> %0 as tensor<?xi32>{%n}
    scf.yield %1 : tensor<?xi32>
  }
  return %gathered, %sum, %dealt, %share, %passed, %turned, %alike, %used, %x : tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>
}

// CALL: guarded --input="2xf32=1 2" --input=1 --input=1 --expected_output="2xf32=1 2"
func.func @guarded(%x: tensor<?xf32>, %failing: index, %absent: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %all = flow.channel.default "guarded" : !flow.channel
  %rank = flow.channel.rank %all : index
  %is_well = arith.cmpi ne, %rank, %failing : index
  cf.assert %is_well, "this rank is unwell"
  %takes_part = arith.cmpi ne, %rank, %absent : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %result = scf.if %takes_part -> tensor<?xf32> {
    %sum = flow.collective.all_reduce sum, f32, %x, %x, %all : (tensor<?xf32>, tensor<?xf32>, !flow.channel) -> %x as tensor<?xf32>{%n}
    scf.yield %sum : tensor<?xf32>
  } else {
    scf.yield %x : tensor<?xf32>
  }
  return %result : tensor<?xf32>
}

// FAILS: "all_gather cannot turn 2 elements into 4 on 1 rank" for_two --input="2xf32=1 2"
func.func @for_two(%x: tensor<2xf32>) -> tensor<4xf32> {
  %all = flow.channel.default : !flow.channel
  %room = flow.tensor.empty : tensor<4xf32>
  %0 = flow.collective.all_gather f32, %room, %x, %all : (tensor<4xf32>, tensor<2xf32>, !flow.channel) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// FAILS: "the result of all_gather must have as many elements as the sources of all ranks" too_long --input="3xf32=1 2 3"
func.func @too_long(%x: tensor<?xf32>) -> tensor<2xf32> {
  %all = flow.channel.default : !flow.channel
  %room = flow.tensor.empty : tensor<2xf32>
  %0 = flow.collective.all_gather f32, %room, %x, %all : (tensor<2xf32>, tensor<?xf32>, !flow.channel) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// CALL: to_rank --input="2xf32=1 2" --input=7 --input=0 --expected_output="2xf32=1 2"
// FAILS: "the 'send' of send_recv must be a rank of its channel, or -1" to_rank --input="2xf32=1 2" --input=7 --input=65536
// FAILS: "this rank has no such channel" to_rank --input="2xf32=1 2" --input=-1 --input=0
// FAILS: "must fit in an i32" to_rank --input="2xf32=1 2" --input=4294967296 --input=0
func.func @to_rank(%x: tensor<2xf32>, %color: index, %peer: index) -> tensor<2xf32> {
  %all = flow.channel.default : !flow.channel
  %part = flow.channel.split %all, %color, %color : !flow.channel -> !flow.channel
  %0 = flow.collective.send_recv f32, %x, %x, %part, %peer, %peer : (tensor<2xf32>, tensor<2xf32>, !flow.channel, index, index) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
