!t = tensor<?x4xf32>
func.func @main(%x: !t) -> !t {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : !t
  %all = flow.channel.default : !flow.channel
  %ranks = flow.channel.count %all : index
  %more = arith.muli %n, %ranks : index
  %room = tensor.empty(%more) : !t
  %y = math.exp %x : !t
  %sum = flow.collective.all_reduce sum, f32, %x, %y, %all : (!t, !t, !flow.channel) -> %x as !t{%n} loc("total")
  %long = flow.collective.all_gather f32, %room, %sum, %all : (!t, !t, !flow.channel) -> %room as !t{%more} loc("together")
  %z = math.sin %long : !t
  return %z : !t
}
