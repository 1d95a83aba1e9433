//! A configuration on an op of the source reaches the op's kernel, or is refused with the reason.

mod scripts;

use crate::Folder;

/// A function's arguments and result, and a body that computes `%r`. `STEER` in it stands for the attribute, and
/// `DATA(2x3xf32)` for a constant.
struct Program(&'static [&'static str], &'static str, &'static str);

const MATMUL: Program = Program(
    &["20x24xf32", "24x40xf32", "20x40xf32"],
    "20x40xf32",
    "%r = linalg.matmul {STEER} ins(%0, %1 : tensor<20x24xf32>, tensor<24x40xf32>) outs(%2 : tensor<20x40xf32>) -> tensor<20x40xf32>",
);
/// Its products would be merged, and its weights are packed.
const PROJECTIONS: Program = Program(
    &["20x16xf32"],
    "20x64xf32",
    "%q = DATA(16x64xf32)
     %k = arith.addf %q, %q : tensor<16x64xf32>
     %zero = arith.constant dense<0.0> : tensor<20x64xf32>
     %a = linalg.matmul ins(%0, %q : tensor<20x16xf32>, tensor<16x64xf32>) outs(%zero : tensor<20x64xf32>) -> tensor<20x64xf32>
     %b = linalg.matmul {STEER} ins(%0, %k : tensor<20x16xf32>, tensor<16x64xf32>) outs(%zero : tensor<20x64xf32>) -> tensor<20x64xf32>
     %r = arith.subf %b, %a : tensor<20x64xf32>",
);
const HALVES: Program = Program(
    &["6x8xf16"],
    "6x16xf16",
    "%w = DATA(8x16xf16)
     %zero = arith.constant dense<0.0> : tensor<6x16xf16>
     %r = linalg.matmul {STEER} ins(%0, %w : tensor<6x8xf16>, tensor<8x16xf16>) outs(%zero : tensor<6x16xf16>) -> tensor<6x16xf16>",
);
const BYTES: Program = Program(
    &["6x8xi8"],
    "6x16xi32",
    "%w = DATA(8x16xi8)
     %zero = arith.constant dense<0> : tensor<6x16xi32>
     %r = linalg.matmul {STEER} ins(%0, %w : tensor<6x8xi8>, tensor<8x16xi8>) outs(%zero : tensor<6x16xi32>) -> tensor<6x16xi32>",
);
/// It becomes channels-last.
const CONVOLUTION: Program = Program(
    &["1x8x8x8xf32"],
    "1x16x6x6xf32",
    "%w = DATA(16x8x3x3xf32)
     %zero = arith.constant dense<0.0> : tensor<1x16x6x6xf32>
     %r = linalg.conv_2d_nchw_fchw {STEER} ins(%0, %w : tensor<1x8x8x8xf32>, tensor<16x8x3x3xf32>) outs(%zero : tensor<1x16x6x6xf32>) -> tensor<1x16x6x6xf32>",
);
const STABLEHLO: Program = Program(
    &["1x5x5x4xf32", "3x3x4x8xf32"],
    "1x3x3x8xf32",
    "%r = stablehlo.convolution(%0, %1) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {}
       {batch_group_count = 1 : i64, feature_group_count = 1 : i64, STEER} : (tensor<1x5x5x4xf32>, tensor<3x3x4x8xf32>) -> tensor<1x3x3x8xf32>",
);
const TOSA: Program = Program(
    &["12x20xf32"],
    "12x1xf32",
    "%r = tosa.reduce_sum %0 {axis = 1 : i32, STEER} : (tensor<12x20xf32>) -> tensor<12x1xf32>",
);
/// It would be the product's tail.
const TAIL: Program = Program(
    &["20x24xf32", "24x40xf32", "20x40xf32"],
    "20x40xf32",
    "%p = linalg.matmul ins(%0, %1 : tensor<20x24xf32>, tensor<24x40xf32>) outs(%2 : tensor<20x40xf32>) -> tensor<20x40xf32>
     %s = linalg.add {STEER} ins(%p, %2 : tensor<20x40xf32>, tensor<20x40xf32>) outs(%2 : tensor<20x40xf32>) -> tensor<20x40xf32>
     %r = arith.mulf %s, %s : tensor<20x40xf32>",
);
/// It would become the strides of its reader.
const TRANSPOSE: Program = Program(
    &["12x20xf32", "20x12xf32"],
    "20x12xf32",
    "%t = linalg.transpose ins(%0 : tensor<12x20xf32>) outs(%1 : tensor<20x12xf32>) permutation = [1, 0] {STEER}
     %r = arith.addf %t, %1 : tensor<20x12xf32>",
);
/// It would be evaluated while compiling.
const CONSTANT: Program = Program(
    &[],
    "4x8xf32",
    "%c = DATA(4x8xf32)
     %r = linalg.mul {STEER} ins(%c, %c : tensor<4x8xf32>, tensor<4x8xf32>) outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>",
);
const SOFTMAX: Program = Program(
    &["6x8xf32"],
    "6x8xf32",
    "%r = linalg.softmax {STEER} dimension(1) ins(%0 : tensor<6x8xf32>) outs(%0 : tensor<6x8xf32>) -> tensor<6x8xf32>",
);
const SORT: Program = Program(
    &["6x8xi32"],
    "6x8xi32",
    "%r = iree_linalg_ext.sort {STEER} dimension(1) outs(%0 : tensor<6x8xi32>) {
     ^bb0(%a: i32, %b: i32):
       %less = arith.cmpi slt, %a, %b : i32
       iree_linalg_ext.yield %less : i1
     } -> tensor<6x8xi32>",
);
/// The loop would become one kernel of scalar code.
const LOOP: Program = Program(
    &["8xf32"],
    "8xf32",
    "%c0 = arith.constant 0 : index
     %c1 = arith.constant 1 : index
     %c3 = arith.constant 3 : index
     %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %0) -> tensor<8xf32> {
       %y = linalg.add {STEER} ins(%x, %0 : tensor<8xf32>, tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
       scf.yield %y : tensor<8xf32>
     }",
);
const FILL: Program = Program(
    &["8xf32"],
    "8xf32",
    "%c = arith.constant 1.0 : f32
     %r = linalg.fill {STEER} ins(%c : f32) outs(%0 : tensor<8xf32>) -> tensor<8xf32>",
);

/// Small whole numbers, whose sums are exact in any order.
fn numbers(ty: &str) -> impl Iterator<Item = i64> {
    (0..ty.split('x').map_while(|size| size.parse::<i64>().ok()).product()).map(|n: i64| (n * n + n / 5) % 7 - 3)
}

impl Program {
    fn function(&self, name: &str, attribute: &str) -> String {
        let Self(arguments, result, body) = self;
        let mut body = body.replace("STEER", attribute);
        if let Some((before, (ty, after))) = body.split_once("DATA(").and_then(|(a, b)| Some((a, b.split_once(')')?))) {
            let values: Vec<String> =
                numbers(ty).map(|n| format!("{n}{}", if ty.contains('f') { ".0" } else { "" })).collect();
            let flat = format!("tensor<{}x{}>", values.len(), ty.rsplit('x').next().unwrap());
            body = format!(
                "%flat = arith.constant dense<[{}]> : {flat}\n{before}flow.tensor.reshape %flat : {flat} -> tensor<{ty}>{after}",
                values.join(", ")
            );
        }
        let arguments: Vec<String> =
            arguments.iter().enumerate().map(|(n, ty)| format!("%{n}: tensor<{ty}>")).collect();
        format!(
            "func.func @{name}({}) -> tensor<{result}> {{\n{body}\nreturn %r : tensor<{result}>\n}}\n",
            arguments.join(", ")
        )
    }

    fn inputs(&self) -> String {
        let literal =
            |ty: &&str| format!(" '--input={ty}={}'", numbers(ty).map(|n| format!("{n} ")).collect::<String>());
        self.0.iter().map(literal).collect()
    }
}

/// `sizes` are a list of levels or named levels; either part may be empty.
fn attribute(sizes: &str, pipeline: &str) -> String {
    let config = match sizes.starts_with('[') {
        true => format!("#iree_codegen.lowering_config<tile_sizes = {sizes}>"),
        false => format!("#iree_cpu.lowering_config<{sizes}>"),
    };
    let named = if pipeline.starts_with('#') { pipeline.into() } else { format!("#iree_cpu.pipeline<{pipeline}>") };
    let info = format!("#iree_codegen.translation_info<pipeline = {named}>");
    match (sizes, pipeline) {
        (_, "") => format!("lowering_config = {config}"),
        ("", _) => format!("translation_info = {info}"),
        _ => format!(
            "compilation_info = #iree_codegen.compilation_info<lowering_config = {config}, translation_info = {info}>"
        ),
    }
}

const PRODUCTS: &str = "Mmt4dTilingExpert";
const VECTORS: &str = "DoubleTilingExpert";

/// What the source states, and the sizes and the pipeline that its kernel then has.
#[rustfmt::skip]
const OBEYED: &[(&Program, &str, &str, &str, &str)] = &[
    (&MATMUL, "[[8, 16, 0], [0, 0, 8], [4, 8, 2]]", PRODUCTS, "[[8, 16, 0], [0, 0, 8], [4, 8, 2]]", PRODUCTS),
    (&MATMUL, "[[8, 16], [2, 8, 0], [0, 0, 3], [0, 0, 0]]", VECTORS, "[[8, 16, 0], [0, 0, 0], [2, 8, 3]]", PRODUCTS),
    (&MATMUL, "distribution = [8, 16, 0], cache_parallel = [8, 16, 0], cache_reduction = [0, 0, 12], vector_common_parallel = [1, 8, 0]",
        "", "[[8, 16, 0], [0, 0, 12], [1, 8, 4]]", PRODUCTS),
    (&MATMUL, "distribution = {sizes = [8, 16], interchange = [1, 0]}", VECTORS,
        "[{sizes = [8, 16, 0], interchange = [1, 0, 2]}, [0, 0, 0], [6, 16, 4]]", PRODUCTS),
    (&MATMUL, "[[4, 0, 0], [0, 8, 0]]", VECTORS, "[[4, 0, 0], [0, 8, 0]]", VECTORS),
    (&MATMUL, "", VECTORS, ", [0, 1, 8]]", VECTORS),
    (&MATMUL, "[]", "Default", "", "Default"),
    (&MATMUL, "[[8, 16, 0], [4, 8, 0]]", "#iree_codegen.pass_pipeline<\"builtin.module(func.func(canonicalize))\">",
        "[[8, 16, 0], [0, 0, 0], [4, 8, 4]]", PRODUCTS),
    (&PROJECTIONS, "[[10, 24, 0], [3, 24, 0], [0, 0, 2]]", "", "[[10, 24, 0], [0, 0, 0], [3, 24, 2]]", PRODUCTS),
    (&HALVES, "[[3, 8, 0], [3, 8, 0]]", VECTORS, "[[3, 8, 0], [0, 0, 0], [3, 8, 4]]", PRODUCTS),
    (&BYTES, "[[3, 8, 0], [3, 8, 0], [0, 0, 4]]", "", "[[3, 8, 0], [0, 0, 0], [3, 8, 4]]", PRODUCTS),
    (&CONVOLUTION, "[[0, 8, 2, 0, 0, 0, 0], [1, 8, 1, 3, 0, 0, 0], [0, 0, 0, 0, 2, 1, 1]]", "ConvTileAndDecomposeExpert",
        "[[0, 8, 0, 12, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0], [0, 8, 0, 3, 2, 0, 0]]", PRODUCTS),
    (&STABLEHLO, "distribution = [0, 1, 3, 8, 0, 0, 0], vector_common_parallel = [1, 1, 3, 4, 0, 0, 0], vector_reduction = [0, 0, 0, 0, 1, 1, 2]",
        "ConvTileAndDecomposeExpert", "[[0, 0, 3, 8, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0], [0, 0, 3, 4, 0, 0, 2]]", PRODUCTS),
    (&TOSA, "[[5, 0], [1, 0], [0, 4]]", "", "[[5, 0], [1, 4]]", VECTORS),
    (&TAIL, "[[3, 16], [0, 4]]", "", "[[3, 16], [0, 4]]", VECTORS),
    (&TAIL, "distribution = [3, 16]", "Default", "[[3, 16], [0, 0]]", VECTORS),
    (&TRANSPOSE, "[{sizes = [7, 5], interchange = [1, 0]}, [4, 0]]", "", "[{sizes = [7, 5], interchange = [1, 0]}, [4, 0]]", VECTORS),
    (&CONSTANT, "[[3, 0], [0, 2]]", "", "[[3, 0], [0, 2]]", VECTORS),
    (&SOFTMAX, "[[5, 0], [0, 2]]", "", "[[5, 0], [0, 2]]", VECTORS),
    (&SORT, "[[5, 0]]", "", "[[5, 0], [0, 0]]", "SequentialRows"),
    (&LOOP, "[[3], [2]]", "", "[[3], [2]]", VECTORS),
];

#[test]
fn configurations_reach_their_kernels_and_change_no_result() {
    let (folder, mut all) = (Folder::new(), String::new());
    for (number, &(program, sizes, pipeline, obeyed_sizes, obeyed_pipeline)) in OBEYED.iter().enumerate() {
        let steered = program.function(&format!("steered{number}"), &attribute(sizes, pipeline));
        folder.write("one.mlir", &steered);
        let text = folder.succeeds("compile one.mlir --target=x86-64-v3 --compile-to=executable-configurations");
        let obeys =
            |kernel: &str| kernel.contains(obeyed_sizes) && kernel.contains(&format!("pipeline<{obeyed_pipeline}>"));
        assert!(
            text.split("func.func").any(obeys),
            "{sizes} should become {obeyed_sizes} in {obeyed_pipeline}:\n{text}"
        );
        all += &(steered + &program.function(&format!("plain{number}"), "unsteered"));
    }
    folder.write("all.mlir", all);
    folder.succeeds("compile all.mlir");
    for (number, (program, sizes, ..)) in OBEYED.iter().enumerate() {
        let call = |name: &str| format!("run all.vmfb --function={name}{number}{}", program.inputs());
        folder.succeeds(&(call("plain") + " --output=@plain.npy"));
        let output = folder.run(&(call("steered") + " --expected_output=@plain.npy"));
        assert!(output.status.success(), "{sizes}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn what_cannot_work_is_refused_with_the_reason() {
    #[rustfmt::skip]
    let refused: &[(&Program, &str, &str, &[&str])] = &[
        (&MATMUL, "[[8, 16, 4], [4, 8, 0]]", "", &["level 0 cannot tile loop 2", "workgroup_rows"]),
        (&MATMUL, "[[8, 16, 0], [64, 512, 0], [0, 0, 8]]", "", &["unrolls to"]),
        (&MATMUL, "[[8, 16, 0], [4, [8], 0]]", "", &["scalable", "without its brackets"]),
        (&MATMUL, "[[8, -1, 0]]", "", &["negative"]),
        (&MATMUL, "[[8, 16, 0, 2]]", "", &["has 4 sizes", "3 loops"]),
        (&MATMUL, "[{sizes = [8, 16, 0], interchange = [1, 1, 0]}]", "", &["no permutation"]),
        (&MATMUL, "[[8, 16, 0], {sizes = [4, 8, 0], interchange = [1, 0, 2]}]", "", &["a fixed order"]),
        (&MATMUL, "distribution = [16, 16, 0], cache_parallel = [8, 16, 0]", "", &["cache_parallel tiles loop 0 by 8"]),
        (&MATMUL, "distributed = [8, 8, 0]", "", &["'distributed'", "distribution, cache_parallel"]),
        (&MATMUL, "", "Fastest", &["no #iree_cpu.pipeline<Fastest>", PRODUCTS]),
        (&MATMUL, "", "#iree_codegen.no_pipeline", &["nothing lowers this op"]),
        (&MATMUL, "", "#iree_codegen.vmvx_pipeline", &["--target=vmvx"]),
        (&MATMUL, "", "#iree_codegen.pass_pipeline<\"cse, fastest\">", &["no pass named 'fastest'"]),
        (&MATMUL, "", "#iree_codegen.pass_pipeline<\"tosa-to-linalg\">", &["cannot run on a kernel"]),
        (&MATMUL, "", "#iree_codegen.transform_dialect_codegen codegen_spec = @lost", &["no transform.named_sequence @lost"]),
        (&MATMUL, "lowering_strategy = \"lost\"", "", &["no transform.named_sequence @lost"]),
        (&TAIL, "[[8, 16], [4, 8]]", "", &["2 parallel loops are on vectors"]),
        (&TAIL, "", PRODUCTS, &["driven by a contraction"]),
        (&FILL, "[[4]]", "", &["no kernel can obey", "linalg.fill"]),
    ];
    let folder = Folder::new();
    for &(program, sizes, pipeline, parts) in refused {
        folder.write("bad.mlir", program.function("main", &attribute(sizes, pipeline)));
        folder.ends_with(1, "compile bad.mlir --target=x86-64-v3", &[parts, &["bad.mlir:"]].concat());
    }
}

#[test]
fn an_interchange_reorders_the_workgroups() {
    let folder = Folder::new();
    for (program, sizes, order) in [(&MATMUL, "[8, 16, 0]", "[1, 0, 2]"), (&TAIL, "[3, 16]", "[1, 0]")] {
        let lowered = [format!("[{sizes}]"), format!("[{{sizes = {sizes}, interchange = {order}}}]")].map(|levels| {
            folder.write("one.mlir", program.function("main", &attribute(&levels, "")));
            folder.succeeds("compile one.mlir --target=x86-64-v3 --compile-to=executable-targets")
        });
        let code = |text: &String| -> Vec<String> {
            text.lines().map(|line| line.split("loc(").next().unwrap().into()).collect()
        };
        assert_ne!(code(&lowered[0]), code(&lowered[1]));
    }
}

#[test]
fn a_tuning_spec_may_hold_the_script_that_it_names() {
    let folder = Folder::new();
    folder.write(
        "spec.mlir",
        r#"module attributes {transform.with_named_sequence} {
          transform.named_sequence @mine(%kernel: !transform.any_op) {
            transform.annotate %kernel "lowered_by_mine" : !transform.any_op
            transform.apply_dce to %kernel : !transform.any_op
            transform.yield
          }
          transform.named_sequence @choose(%kernel: !transform.any_op) -> !transform.any_op
              attributes {iree_codegen.tuning_spec_entrypoint} {
            %info = transform.param.constant #iree_codegen.translation_info<
              pipeline = #iree_codegen.transform_dialect_codegen codegen_spec = @mine> -> !transform.any_param
            transform.annotate %kernel "translation_info" = %info : !transform.any_op, !transform.any_param
            transform.yield %kernel : !transform.any_op
          }
        }"#,
    );
    folder.succeeds("compile layer.mlir --tuning-spec=spec.mlir --compile-to=executable-configurations -o chosen.mlir");
    let lowered = folder.succeeds("compile chosen.mlir --compile-to=executable-targets");
    assert!(lowered.contains("{lowered_by_mine}") && !lowered.contains("named_sequence"), "{lowered}");
}

#[test]
fn a_dispatch_config_names_the_function_and_not_its_export() {
    let (folder, program) = (Folder::new(), include_str!("../../../../tests/execute/codegen/counts.mlir"));
    folder.write("counts.mlir", program.replace("dispatch_config @inner", "dispatch_config @grid"));
    let refusal = folder.shell("! tilery compile counts.mlir 2>&1");
    assert!(refusal.contains("names no function that is exported"), "{refusal}");
}
