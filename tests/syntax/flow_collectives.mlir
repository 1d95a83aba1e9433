// RUN: opt --canonicalize --cse
// Equal and unused splits and collectives all stay, since other ranks wait for them.
util.func public @all(%x: tensor<?xf32>, %room: tensor<?xf32>, %n: index) {
  %all = flow.channel.default : !flow.channel
  %named = flow.channel.default "tensor" : !flow.channel
  %rank = flow.channel.rank %all : index
  %count = flow.channel.count %named : index
  %part = flow.channel.split %all, %rank, %count : !flow.channel -> !flow.channel
  %again = flow.channel.split %all, %rank, %count : !flow.channel -> !flow.channel
  %0 = flow.collective.all_gather f32, %room, %x, %part : (tensor<?xf32>, tensor<?xf32>, !flow.channel) -> tensor<?xf32>{%n}
  %1 = flow.collective.all_to_all f32, %room, %x, %part : (tensor<?xf32>, tensor<?xf32>, !flow.channel) -> %room as tensor<?xf32>{%n}
  %2 = flow.collective.reduce_scatter average, f32, %room, %x, %part : (tensor<?xf32>, tensor<?xf32>, !flow.channel) -> tensor<?xf32>{%n}
  %3 = flow.collective.send_recv f32, %room, %x, %part, %rank, %n : (tensor<?xf32>, tensor<?xf32>, !flow.channel, index, index) -> tensor<?xf32>{%n}
  %4 = flow.collective.all_reduce sum, f32, %room, %x, %all : (tensor<?xf32>, tensor<?xf32>, !flow.channel) -> tensor<?xf32>{%n}
  %5 = "flow.collective.all_reduce"(%room, %n, %x, %all) <{element_type = 9 : i32, reduction_op = 1 : i32, tied_operands = [0 : index]}> : (tensor<?xf32>, index, tensor<?xf32>, !flow.channel) -> tensor<?xf32>
  util.return
}

// EXPECTED:
// module {
//   util.func public @all(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>, %arg2: index) {
//     %0 = flow.channel.default : !flow.channel
//     %1 = flow.channel.default "tensor" : !flow.channel
//     %2 = flow.channel.rank %0 : index
//     %3 = flow.channel.count %1 : index
//     %4 = flow.channel.split %0, %2, %3 : !flow.channel -> !flow.channel
//     %5 = flow.channel.split %0, %2, %3 : !flow.channel -> !flow.channel
//     %6 = flow.collective.all_gather f32, %arg1, %arg0, %4 : (tensor<?xf32>, tensor<?xf32>, !flow.channel) -> %arg1 as tensor<?xf32>{%arg2}
//     %7 = flow.collective.all_to_all f32, %arg1, %arg0, %4 : (tensor<?xf32>, tensor<?xf32>, !flow.channel) -> %arg1 as tensor<?xf32>{%arg2}
//     %8 = flow.collective.reduce_scatter average, f32, %arg1, %arg0, %4 : (tensor<?xf32>, tensor<?xf32>, !flow.channel) -> %arg1 as tensor<?xf32>{%arg2}
//     %9 = flow.collective.send_recv f32, %arg1, %arg0, %4, %2, %arg2 : (tensor<?xf32>, tensor<?xf32>, !flow.channel, index, index) -> %arg1 as tensor<?xf32>{%arg2}
//     %10 = flow.collective.all_reduce sum, f32, %arg1, %arg0, %0 : (tensor<?xf32>, tensor<?xf32>, !flow.channel) -> %arg1 as tensor<?xf32>{%arg2}
//     %11 = flow.collective.all_reduce sum, f32, %arg1, %arg0, %0 : (tensor<?xf32>, tensor<?xf32>, !flow.channel) -> %arg1 as tensor<?xf32>{%arg2}
//     util.return
//   }
// }
