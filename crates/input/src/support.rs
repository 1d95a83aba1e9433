//! Writes `docs/supported.md` from the tables that the compiler itself reads.

use crate::onnx::{NEWEST_OPSET, supported_ops};
use std::collections::BTreeMap;

/// The MLIR ops of an input program, by a title and the start of their names.
const GROUPS: &[(&str, &[&str])] = &[
    ("StableHLO", &["stablehlo.", "chlo.", "sdy."]),
    ("TOSA", &["tosa."]),
    ("Structured ops", &["linalg.", "tensor.", "iree_linalg_ext."]),
    ("Buffers", &["memref.", "bufferization."]),
    ("Scalars", &["arith.", "math.", "complex.", "affine."]),
    ("Control flow and state", &["func.", "scf.", "cf.", "ml_program.", "util.", "flow.tensor.", "check."]),
];

/// What is refused of an MLIR op, or differs from its specification. In alphabetical order.
const LIMITS: &[(&str, &str)] = &[
    ("arith.truncf", "Floats of 8 bits or fewer are only rounded to the nearest."),
    ("cf.assert", "In a linalg op, only directly in the body, and not of a value that is being accumulated."),
    ("check.expect_eq", "Floats must have the same bits, but any NaN equals any other."),
    ("chlo.constant_like", "Not of a complex number."),
    (
        "chlo.ragged_dot",
        "Not of complex numbers. Every group costs a whole product, and sizes vary only along the batch.",
    ),
    ("func.call_indirect", "Only of a `func.constant`, which may be passed down through calls."),
    ("iree_linalg_ext.scatter", "No mask. A window that is out of range is dropped."),
    ("iree_linalg_ext.sort", "At most 10 tensors."),
    ("iree_linalg_ext.topk_v2", "No input indices, and the output indices are required."),
    ("linalg.winograd_input_transform", "Only of floats, as are the other two transforms."),
    ("ml_program.global", "An external value has fixed sizes. A public global is not exported."),
    ("ml_program.subgraph", "No cycle, and no write of a global that is not ordered with the other accesses to it."),
    ("memref.store", "Not inside a linalg op, whose body may only load from buffers."),
    ("scf.execute_region", "Not inside a linalg op."),
    ("scf.forall", "Its trips run one after another, each on all threads, unless a kernel maps them to workgroups."),
    ("scf.parallel", "As `forall`."),
    ("stablehlo.all_gather", "Each device is a rank: see [collectives](collectives.md)."),
    ("stablehlo.all_reduce", "Each device is a rank: see [collectives](collectives.md)."),
    ("stablehlo.all_to_all", "Each device is a rank: see [collectives](collectives.md)."),
    ("stablehlo.cholesky", "The other triangle is zero. A matrix that is not positive definite gives NaN everywhere."),
    ("stablehlo.collective_broadcast", "Each device is a rank: see [collectives](collectives.md)."),
    ("stablehlo.collective_permute", "Each device is a rank: see [collectives](collectives.md)."),
    (
        "stablehlo.custom_call",
        "Only JAX's: `shape_assertion`, `ApproxTopK`, `stablehlo.dynamic_*`, sharding, and LAPACK's and XLA's linear \
         algebra but for `eig`, `schur`, `hessenberg` and `tridiagonal`.",
    ),
    ("stablehlo.divide", "As in XLA, an integer divided by zero gives all ones, and `remainder` gives the dividend."),
    (
        "stablehlo.dot_general",
        "`precision` and `algorithm` are ignored: it computes in the type of the result, and in at least f32.",
    ),
    ("stablehlo.reduce_scatter", "Each device is a rank: see [collectives](collectives.md)."),
    ("stablehlo.rng", "Not XLA's numbers. Each draw differs, and each context draws the same sequence."),
    ("stablehlo.rng_bit_generator", "XLA's bits. `DEFAULT` is Philox, as on XLA's CPU."),
    ("stablehlo.scatter", "As in XLA, a window that is partly out of range is dropped whole."),
    ("stablehlo.torch_index_select", "Indices are clamped."),
    ("tensor.gather", "A coordinate that is out of range picks the nearest slice."),
    ("tensor.scatter", "A slice whose coordinates are out of range is dropped."),
    ("tosa.conv2d", "The kernel's size is fixed, as in every convolution. Narrow floats are summed as f32."),
    ("tosa.custom", "Always refused: its code is not in the program."),
    ("tosa.depthwise_conv2d", "The weights have a fixed number of channels."),
    ("tosa.gather", "An index that is out of range picks the nearest row."),
    ("tosa.rescale", "`INEXACT_ROUND` is `SINGLE_ROUND`. A value that overflows before the zero point saturates."),
    ("tosa.resize", "The scale, offset and border are constants."),
    ("tosa.scatter", "A row whose index is out of range is dropped. Of equal indices, the last wins."),
    ("tosa.variable", "Its sizes are fixed. Without an initial value it starts as zeros."),
];

const INTRODUCTION: &str = "\
# Supported ops

Tilery compiles the ops below, and refuses any other by name. [ONNX](onnx.md) and [MLIR](mlir.md) give the types and the
limits that all ops share. This page is generated: `TILERY_BLESS=1 cargo test -p tilery-input --test supported`.
";

pub fn page() -> String {
    let mut page = INTRODUCTION.to_string();
    let mut domains: BTreeMap<&str, Vec<(String, String)>> = BTreeMap::new();
    for op in supported_ops() {
        domains.entry(op.domain).or_default().push((op.name.into(), op.limits.into()));
    }
    for (domain, ops) in domains {
        page += &match domain {
            "" => format!("\n## ONNX\n\nEach op in every opset that has it, from 7 to {NEWEST_OPSET}.\n"),
            _ => format!("\n## ONNX: {domain}\n"),
        };
        page += &listing("", ops);
    }
    for (title, prefixes) in GROUPS {
        page += &format!("\n## {title}\n");
        for prefix in *prefixes {
            let limits = |name: &str| LIMITS.iter().find(|(limited, _)| *limited == name).map_or("", |row| row.1);
            let entry = |&name: &&str| Some((name.strip_prefix(prefix)?.to_string(), limits(name).to_string()));
            let ops = tilery_dialects::registry().ops.keys().filter_map(entry).collect();
            page += &listing(&format!("**{}:**", prefix.trim_end_matches('.')), ops);
        }
    }
    page
}

/// A paragraph of the ops' names, and a table of those that have limits.
fn listing(label: &str, mut ops: Vec<(String, String)>) -> String {
    const WIDTH: usize = 120;
    if ops.is_empty() {
        return String::new();
    }
    ops.sort();
    let mut lines = vec![label.to_string()];
    for (position, (name, _)) in ops.iter().enumerate() {
        let word = format!("`{name}`{}", if position + 1 < ops.len() { "," } else { "" });
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => *line = format!("{line} {word}").trim_start().to_string(),
            None => lines.push(word),
        }
    }
    let limited = ops.iter().filter(|(_, limits)| !limits.is_empty());
    let mut shared: Vec<(Vec<String>, &str)> = Vec::new();
    for (name, limits) in limited {
        let (name, limits) = (format!("`{name}`"), limits.trim_end_matches('.'));
        match shared.iter_mut().find(|(_, known)| *known == limits) {
            Some((names, _)) => names.push(name),
            None => shared.push((vec![name], limits)),
        }
    }
    let rows: String = shared.iter().map(|(names, limits)| format!("| {} | {limits}. |\n", names.join(", "))).collect();
    let table = if rows.is_empty() { rows } else { format!("\n| Op | Limits |\n|---|---|\n{rows}") };
    format!("\n{}\n{table}", lines.join("\n"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_limit_is_of_an_op_and_stands_once() {
        for (position, (name, _)) in super::LIMITS.iter().enumerate() {
            assert!(tilery_dialects::registry().ops.contains_key(name), "there is no op {name}");
            assert!(super::LIMITS[..position].iter().all(|(earlier, _)| earlier != name), "{name} has two rows");
        }
    }
}
