// RUN: opt --tilery-add-state-accessors

util.global private @weights = dense<1.0> : tensor<4xf32>
util.global private mutable @rate = 0.5 : f32
util.global private mutable @keys {tilery.dim_names = ["past"]} : tensor<?xf32>
util.global private mutable @codes {tilery.dim_names = ["past"]} : tensor<?xi4>
