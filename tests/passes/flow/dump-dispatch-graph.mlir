// RUN: opt --iree-flow-dump-dispatch-graph-pass="output-file=- print-control-flow-edges" -o /dev/null

util.global private mutable @total : tensor<4xf32>

func.func @main(%x: tensor<2x2xf32>, %limit: f32) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %flat = flow.tensor.reshape %x : tensor<2x2xf32> -> tensor<4xf32>
  cf.br ^again(%flat : tensor<4xf32>)
^again(%value: tensor<4xf32>):
  %old = util.global.load @total : tensor<4xf32>
  %sum = flow.dispatch.region -> (tensor<4xf32>) {
    %added = arith.addf %value, %old : tensor<4xf32>
    flow.return %added : tensor<4xf32>
  } loc("a \22sum\22 & \\N")
  util.global.store %sum, @total : tensor<4xf32>
  %first = flow.tensor.load %sum[%c0] : tensor<4xf32>
  %is_small = arith.cmpf olt, %first, %limit : f32
  cf.cond_br %is_small, ^again(%sum : tensor<4xf32>), ^end
^end:
  return %sum : tensor<4xf32>
}

// EXPECTED:
// digraph dispatches {
//   graph [fontname=Helvetica, labeljust=l, color=gray60];
//   node [fontname=Helvetica, fontsize=10, shape=box];
//   edge [fontname=Helvetica, fontsize=9];
//   subgraph cluster_f0 {
//     label="main";
//     subgraph cluster_f0b0 { label=""; style=dashed;
//       f0n0 [label="argument 0", shape=ellipse];
//       f0n1 [label="cf.br", shape=hexagon, color=firebrick];
//     }
//     subgraph cluster_f0b1 { label=""; style=dashed;
//       f0n2 [label="^bb1", shape=hexagon, color=firebrick];
//       f0n3 [label="load @total", shape=cylinder];
//       f0n4 [label="flow.dispatch.region" + "\n" + "a \"sum\" &amp; \\N", style=filled, fillcolor=lightblue];
//       f0n5 [label="store @total", shape=cylinder];
//       f0n6 [label="flow.tensor.load", style=rounded];
//       f0n7 [label="cf.cond_br", shape=hexagon, color=firebrick];
//     }
//     subgraph cluster_f0b2 { label=""; style=dashed;
//       f0n8 [label="^bb2", shape=hexagon, color=firebrick];
//       f0n9 [label="func.return", shape=hexagon, color=firebrick];
//     }
//     f0n0 -> f0n1 [style=dotted];
//     f0n2 -> f0n3 [style=dotted];
//     f0n3 -> f0n4 [style=dotted];
//     f0n4 -> f0n5 [style=dotted];
//     f0n5 -> f0n6 [style=dotted];
//     f0n6 -> f0n7 [style=dotted];
//     f0n8 -> f0n9 [style=dotted];
//     f0n0 -> f0n1 [label="4xf32"];
//     f0n2 -> f0n4 [label="4xf32"];
//     f0n3 -> f0n4 [label="4xf32"];
//     f0n4 -> f0n5 [label="4xf32"];
//     f0n4 -> f0n6 [label="4xf32"];
//     f0n6 -> f0n7 [label="i1"];
//     f0n4 -> f0n7 [label="4xf32"];
//     f0n4 -> f0n9 [label="4xf32"];
//     f0n1 -> f0n2 [style=dashed, color=firebrick];
//     f0n7 -> f0n2 [style=dashed, color=firebrick];
//     f0n7 -> f0n8 [style=dashed, color=firebrick];
//     f0n2 -> f0n3 [style=dashed, color=firebrick];
//     f0n5 -> f0n7 [style=dashed, color=firebrick];
//     f0n8 -> f0n9 [style=dashed, color=firebrick];
//   }
// }
