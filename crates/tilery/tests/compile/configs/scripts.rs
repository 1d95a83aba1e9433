//! A transform script tiles and vectorises its kernel, or is refused with the reason.

use super::{CONVOLUTION, MATMUL, Program, SORT, TOSA, TRANSPOSE, attribute};
use crate::Folder;

/// The product's tail is in its kernel, and transposes it.
const FUSED: Program = Program(
    &["20x24xf32", "24x40xf32", "20x40xf32", "40x20xf32"],
    "40x20xf32",
    "%p = linalg.matmul {STEER} ins(%0, %1 : tensor<20x24xf32>, tensor<24x40xf32>) outs(%2 : tensor<20x40xf32>) -> tensor<20x40xf32>
     %r = linalg.elementwise kind=#linalg.elementwise_kind<add>
       indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>]
       ins(%p, %3 : tensor<20x40xf32>, tensor<40x20xf32>) outs(%3 : tensor<40x20xf32>) -> tensor<40x20xf32>",
);

/// `steps` in a sequence where `%op` is the op with this name. `H` stands for a handle's type, and `T.` for a prefix.
fn script(sequence: &str, op: &str, steps: &str) -> String {
    let text = format!(
        "module attributes {{transform.with_named_sequence}} {{
         transform.named_sequence @{sequence}(%kernel: H) {{
           %op = T.match ops{{[\"{op}\"]}} in %kernel : (H) -> H
           {steps}
           transform.yield
         }} }}\n"
    );
    text.replace('H', "!transform.any_op").replace("T.", "transform.structured.")
}

fn source(program: &Program, name: &str, op: &str, steps: &str) -> String {
    let pipeline = format!("#iree_codegen.transform_dialect_codegen codegen_spec = @{name}_script");
    script(&format!("{name}_script"), op, steps) + &program.function(name, &attribute("", &pipeline))
}

/// The program, its op, the steps, and parts of what they print.
#[rustfmt::skip]
const OBEYED: &[(&Program, &str, &str, &[&str])] = &[
    (&MATMUL, "linalg.matmul",
     "%a, %grid = T.tile_using_forall %op tile_sizes [8, 16] (mapping = [#gpu.block<x>, #gpu.block<y>]) : (H) -> (H, H)
      transform.annotate %grid \"mine\" : H
      %b, %k = T.tile_using_for %a tile_sizes [0, 0, 12] : (H) -> (H, !transform.op<\"scf.for\">)
      %c, %loops:3 = T.tile_using_for %b tile_sizes [2, 8, 3] : (H) -> (H, H, H, H)
      %fill = T.match ops{[\"linalg.matmul\"]} in %loops#2 : (H) -> H
      T.vectorize %fill : H
      transform.apply_licm to %loops#0 : H
      transform.iree.populate_workgroup_count_region_using_num_threads_slice %grid : (H) -> ()
      transform.print %kernel : H",
     &["{sizes = [8, 16, 0], interchange = [1, 0, 2]}, [0, 0, 12], [2, 8, 3]]", "mine", "to (3, 3)"]),
    (&MATMUL, "linalg.matmul",
     "%a, %grid = T.tile_using_forall %op num_threads [2] (mapping = [#iree_codegen.workgroup_mapping<x>]) : (H) -> (H, H)
      transform.apply_patterns to %kernel {
        transform.apply_patterns.linalg.tiling_canonicalization
        transform.apply_patterns.canonicalization
      } {apply_cse} : H
      transform.print %grid : H
      transform.iree.eliminate_empty_tensors %kernel : (H) -> ()
      %buffers = transform.iree.bufferize %kernel : (H) -> H
      transform.iree.forall_to_workgroup %buffers : (H) -> ()
      %none = transform.param.constant #iree_codegen.translation_info<pipeline = #iree_codegen.no_pipeline> -> !transform.any_param
      transform.annotate %buffers \"translation_info\" = %none : H, !transform.any_param",
     &["to (2)", "sizes [10, 40]"]),
    (&FUSED, "linalg.generic",
     "%product, %sum, %tail = transform.split_handle %op : (H) -> (H, H, H)
      %a, %grid = T.tile_using_forall %tail tile_sizes [16, 4] : (H) -> (H, H)
      %fused, %same = T.fuse_into_containing_op %product into %grid : (H, H) -> (H, H)
      T.vectorize %fused vector_sizes [4, 8, 2] : H
      %both = transform.merge_handles deduplicate %a, %fused, %a : H
      T.vectorize %both : H
      transform.print %kernel : H",
     &["[4, 16, 0]", "[4, 8, 2]]"]),
    (&TRANSPOSE, "linalg.generic",
     "%last, %others = transform.split_handle %op {fail_on_payload_too_small = false} : (H) -> (H, H)
      %a, %loops:2 = T.tile_using_for %last tile_sizes [1, 5] : (H) -> (H, H, H)
      %vectors = T.vectorize_children_and_apply_patterns %kernel : (H) -> H
      transform.print %vectors : H",
     &["vector<5xf32>"]),
    (&TOSA, "linalg.generic",
     "%a, %grid = T.tile_using_forall %op tile_sizes [5] : (H) -> (H, H)
      %b, %loop = T.tile_using_for %a tile_sizes [0, 4] : (H) -> (H, H)
      transform.print %kernel : H",
     &["[[5, 0], [1, 4]]"]),
    (&CONVOLUTION, "linalg.conv_2d_nhwc_hwcf",
     "%a, %grid = T.tile_using_forall %op tile_sizes [0, 2] : (H) -> (H, H)
      transform.print %grid : H",
     &["to (8)"]),
    (&SORT, "iree_linalg_ext.sort",
     "%a, %grid = T.tile_using_forall %op tile_sizes [4] : (H) -> (H, H)
      transform.print %grid : H",
     &["to (2)"]),
];

#[test]
fn scripts_shape_their_kernels_and_change_no_result() {
    let (folder, mut all) = (Folder::new(), String::new());
    for (number, &(program, op, steps, parts)) in OBEYED.iter().enumerate() {
        let text = source(program, &format!("steered{number}"), op, steps);
        folder.write("one.mlir", &text);
        folder.ends_with(0, "compile one.mlir --target=x86-64-v3 --compile-to=executable-targets", parts);
        all += &(text + &program.function(&format!("plain{number}"), "unsteered"));
    }
    folder.write("all.mlir", all);
    // The scripts must print and parse back.
    folder.ends_with(0, "opt all.mlir -o printed.mlir", &[]);
    folder.ends_with(0, "compile printed.mlir -o all.vmfb", &[]);
    for (number, (program, ..)) in OBEYED.iter().enumerate() {
        let call = |name: &str| format!("run all.vmfb --function={name}{number}{}", program.inputs());
        folder.succeeds(&(call("plain") + " --output=@plain.npy"));
        folder.succeeds(&(call("steered") + " --expected_output=@plain.npy"));
    }
}

#[test]
fn what_a_script_cannot_have_is_refused_with_the_reason() {
    let forall = |sizes: &str| format!("%a, %grid = T.tile_using_forall %op {sizes} : (H) -> (H, H)");
    let inner = "%b, %loop = T.tile_using_for %op tile_sizes [8] : (H) -> (H, H)\n";
    let refused = [
        (forall("tile_sizes [8, 16, 4]"), "cannot tile loop 2"),
        (forall("tile_sizes [8, 16, 0, 2]"), "4 sizes for an op of 3 loops"),
        (forall("tile_sizes [8] (mapping = [#gpu.thread<x>])"), "only to workgroups"),
        (forall("tile_sizes [8, 8] (mapping = [#gpu.block<x>, #gpu.block<x>])"), "another mapping for each"),
        (inner.to_string() + &forall("tile_sizes [4]"), "must be the first"),
        (format!("{inner}%c, %next = T.tile_using_for %b tile_sizes [2] : (H) -> (H, H)"), "loop 0 by 8 between"),
        ("%b:3 = T.tile_using_for %op tile_sizes [2, 8] interchange = [1, 0] : (H) -> (H, H, H)".into(), "fixed order"),
        ("T.vectorize %op vector_sizes [64, 512, 8] : H".into(), "unrolls to"),
        ("%b:2 = T.fuse_into_containing_op %op into %kernel : (H, H) -> (H, H)".into(), "a loop from tiling"),
        ("%b:2 = T.tile_using_for %kernel tile_sizes [8] : (H) -> (H, H)".into(), "only the ops on tensors"),
        (format!("%f = transform.iree.bufferize %kernel : (H) -> H\n{inner}"), "an earlier one replaced"),
    ];
    let folder = Folder::new();
    for (steps, reason) in refused {
        folder.write("bad.mlir", source(&MATMUL, "main", "linalg.matmul", &steps));
        folder.ends_with(1, "compile bad.mlir --target=x86-64-v3", &[reason, "bad.mlir:"]);
    }
}

/// Its keys are transposed.
const ATTENTION: &str = "func.func @main(%q: tensor<2x2x2xf32>, %k: tensor<2x2x2xf32>, %v: tensor<2x2x2xf32>) -> tensor<2x2x2xf32> {
  %scale = arith.constant 0.5 : f32
  %r = iree_linalg_ext.attention {indexing_maps = [
      affine_map<(b, m, n, d, k) -> (b, m, d)>, affine_map<(b, m, n, d, k) -> (b, d, k)>, affine_map<(b, m, n, d, k) -> (b, k, n)>,
      affine_map<(b, m, n, d, k) -> ()>, affine_map<(b, m, n, d, k) -> (b, m, n)>]}
    ins(%q, %k, %v, %scale : tensor<2x2x2xf32>, tensor<2x2x2xf32>, tensor<2x2x2xf32>, f32) outs(%q : tensor<2x2x2xf32>) {
  ^bb0(%score: f32):
    iree_linalg_ext.yield %score : f32
  } -> tensor<2x2x2xf32>
  return %r : tensor<2x2x2xf32>
}";

#[test]
fn an_attention_matches_only_its_own_layout() {
    let folder = Folder::new();
    folder.write("model.mlir", ATTENTION);
    // The scores are 0 and ln 3, so the weights are a quarter and three quarters.
    folder.succeeds(
        "run model.mlir --input=2x2x2xf32=1 '--input=2x2x2xf32=0 1.0986123 0 1.0986123 0 0 0 0' \
         '--input=2x2x2xf32=4 0 8 4 2 0 4 2' '--expected_output=2x2x2xf32=7 3 7 3 3 1 3 1'",
    );
    let online = "scale_type = f32, output_type = f32, max_type = f32, sum_type = f32";
    let (plain, transposed) = (["b, m, d", "b, k, d", "b, k, n", ""], ["b, m, d", "b, d, k", "b, k, n", ""]);
    for (op, types, inputs, others, matches) in [
        ("attention", "output_type = f32", transposed, &["b, m, n"][..], true),
        ("attention", "output_type = f32", plain, &["b, m, n"], false),
        ("attention", "output_type = f32", transposed, &["b, n, m"], false),
        ("attention", "output_type = f32", transposed, &["b, m, k", "b, m, n"], false),
        ("online_attention", online, transposed, &["b, m, n", "b, m", "b, m"], true),
        ("online_attention", online, plain, &["b, m, n", "b, m", "b, m"], false),
    ] {
        let maps = inputs.iter().chain(others).map(|axes| format!("affine_map<(b, m, n, d, k) -> ({axes})>"));
        let maps = maps.collect::<Vec<_>>().join(", ");
        let spec = format!(
            "module attributes {{transform.with_named_sequence}} {{
             transform.named_sequence @test(%op: H) -> H {{
               %sizes:5 = transform.iree.match.{op} %op, query_type = f32, key_type = f32, value_type = f32, {types},
                 indexing_maps = [{maps}] : H -> !transform.param<i64>
               transform.yield %op : H
             }}
             transform.named_sequence @mark(%op: H) {{
               transform.annotate %op \"found_it\" : H
               transform.yield
             }}
             transform.named_sequence @main(%kernel: H) -> H attributes {{iree_codegen.tuning_spec_entrypoint}} {{
               %0 = transform.foreach_match in %kernel @test -> @mark : (H) -> H
               transform.yield %0 : H
             }} }}"
        );
        folder.write("spec.mlir", spec.replace('H', "!transform.any_op"));
        folder.ends_with(
            0,
            "compile model.mlir --tuning-spec=spec.mlir --compile-to=executable-configurations -o out.mlir",
            &[],
        );
        let text = std::fs::read_to_string(folder.0.path().join("out.mlir")).unwrap();
        assert_eq!(text.contains("found_it"), matches, "{op} {maps}");
    }
}
