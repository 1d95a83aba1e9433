//! The attributes of IREE's `rocm` dialect, which name what the compiler has built in for AMD's GPUs.

use crate::iree_codegen::UKERNEL_PROVIDER_ATTR;
use crate::iree_gpu::Gpu;
use tilery_ir::definition::{AttrKind, Verdict, attr, optional_attr};
use tilery_ir::{Attr, Attrs, Dialect, ParametricDef, ensure};

/// In the configuration of an executable target: a [`TUNING_MODULE`].
pub const DEFAULT_TUNING_SPEC_ATTR: &str = "iree_codegen.default_tuning_spec";
/// On a built-in microkernel's function: its [`UKERNEL_INFO`].
pub const UKERNEL_INFO_ATTR: &str = "ukernel_info";
/// On an op with a `ukernel_descriptor`: the builtin that holds the function, until that is embedded.
pub const BUILTIN_NAME_ATTR: &str = "rocm.builtin_name";

/// The architectures that have a default tuning spec.
const TUNED_ARCHITECTURES: &[&str] = &["gfx942", "gfx950"];

pub static TUNING_MODULE: ParametricDef =
    ParametricDef::new("rocm.builtin.tuning_module", "A tuning spec that the compiler has built in")
        .params(&[attr("builtin_filename", AttrKind::Str)])
        .format("`<` $builtin_filename `>`");

pub static UKERNEL_PROVIDER: ParametricDef =
    ParametricDef::new("rocm.ukernel_provider", "Supplies the built-in microkernels that are linked as LLVM IR");

pub static TENSOR_UKERNEL_PROVIDER: ParametricDef = ParametricDef::new(
    "rocm.tensor_ukernel_provider",
    "Supplies the built-in microkernels on tensors, and their layouts",
);

pub static UKERNEL_INFO: ParametricDef =
    ParametricDef::new("rocm.ukernel_info", "Which products a microkernel takes, and in which layout")
        .params(&[
            attr("match", AttrKind::Dict),
            optional_attr("benefit", AttrKind::I64),
            optional_attr("mma", AttrKind::Any),
        ])
        .format("`<` struct($match, $benefit, $mma) `>`")
        .verify(verify_info);

const INTEGER: AttrKind = AttrKind::Such("an integer", |number| matches!(number, Attr::Int(..)));

pub static SIZE_CONSTRAINT: ParametricDef =
    ParametricDef::new("rocm.ukernel_iteration_size_constraint", "Bounds and a divisor of one loop's size")
        .params(&[
            optional_attr("index", INTEGER),
            optional_attr("size_min", INTEGER),
            optional_attr("size_max", INTEGER),
            optional_attr("size_div", INTEGER),
        ])
        .format("`<` struct($index, $size_min, $size_max, $size_div) `>`")
        .verify(|params| {
            ensure!(params.int("index").is_none_or(|index| index >= 0), "needs an index that is not negative");
            ensure!(params.int("size_div").is_none_or(|divisor| divisor > 0), "needs a positive size_div");
            let bounds = params.int("size_min").zip(params.int("size_max"));
            ensure!(bounds.is_none_or(|(least, most)| least <= most), "has a size_min above its size_max");
            Ok(())
        });

fn verify_info(params: &Attrs) -> Verdict {
    let check = |key: &str, wanted: &str, fits: fn(&Attr) -> bool| {
        let entry = params.get("match").and_then(|entries| entries.as_dict()?.get(key));
        let is_list = |entry: &Attr| entry.as_array().is_some_and(|list| list.iter().all(fits));
        ensure!(entry.is_none_or(is_list), "needs '{key}' to be an array of {wanted}");
        Ok(())
    };
    check("types", "types", |entry| entry.as_type().is_some())?;
    check("archs", "strings", |entry| entry.as_str().is_some())?;
    check("iteration_sizes_constraints", "size constraints", |entry| entry.as_instance(&SIZE_CONSTRAINT).is_some())
}

pub fn is_ukernel_provider(attr: &Attr) -> bool {
    attr.as_instance(&UKERNEL_PROVIDER).is_some() || attr.as_instance(&TENSOR_UKERNEL_PROVIDER).is_some()
}

/// Names the default tuning spec and the provider of microkernels that go with the rest of the configuration.
pub(crate) fn name_builtins(gpu: &mut Gpu) {
    if gpu.applies_default_tuning_spec() && TUNED_ARCHITECTURES.contains(&gpu.arch()) {
        let name = Attrs::default().with("builtin_filename", format!("iree_default_tuning_spec_{}.mlir", gpu.arch()));
        gpu.configuration.set(DEFAULT_TUNING_SPEC_ATTR, TUNING_MODULE.attr(name));
    }
    if gpu.has_tensor_ukernels() {
        gpu.configuration.set(UKERNEL_PROVIDER_ATTR, TENSOR_UKERNEL_PROVIDER.attr(Attrs::default()));
    } else if gpu.ukernels() != "none" {
        gpu.configuration.set(UKERNEL_PROVIDER_ATTR, UKERNEL_PROVIDER.attr(Attrs::default()));
    }
}

pub(crate) fn dialect() -> Dialect {
    let attrs = vec![&TUNING_MODULE, &UKERNEL_PROVIDER, &TENSOR_UKERNEL_PROVIDER, &UKERNEL_INFO, &SIZE_CONSTRAINT];
    Dialect { attrs, ..Dialect::default() }
}
