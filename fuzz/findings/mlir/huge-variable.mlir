"tosa.variable"() <{sym_name = "huge", type = i8, var_shape = dense<[9223372036854775807, 3]> : tensor<2xindex>}> : () -> ()
