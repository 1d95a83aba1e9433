//! Checks that each configuration in a source stands on an op that will have a kernel, and keeps the scripts they name.

use tilery_dialects::iree_codegen::{
    self, CONFIGURATIONS, DENORMALS_F32, SCRIPTS_ATTR, SPECIALIZATION_RANGES, TARGET_INFO_ATTR,
};
use tilery_dialects::{flow, linalg, transform};
use tilery_ir::print::{PrintOptions, op_to_string};
use tilery_ir::{Attr, Error, HashSet, Ir, Mapping, Module, Op, Type};
use tilery_passes::Pass;

pub static ACCEPT_CONFIGURATIONS: Pass = Pass::new(
    "tilery-accept-user-configs",
    "Refuses each configuration that could reach no kernel, and sets aside the transform scripts that the others name",
    |ir, root, _| {
        Error::all(ir.descendants(root).into_iter().chain([root]).filter_map(|op| unread_attribute(ir, op)))?;
        let is_configured =
            |&op: &Op| CONFIGURATIONS.iter().chain([&DENORMALS_F32]).any(|name| ir.attr(op, name).is_some());
        let configured: Vec<Op> = ir.descendants(root).into_iter().chain([root]).filter(is_configured).collect();
        Error::all(configured.iter().filter_map(|&op| {
            let (reason, help) = obstacle(ir, op)?;
            Some(
                ir.error(op, format!("no kernel can obey the configuration of this '{}': {reason}", ir.name(op)))
                    .help(help),
            )
        }))?;
        if configured.iter().any(|&op| iree_codegen::names_script(ir, op)) {
            set_scripts_aside(ir, root);
        }
        Ok(())
    },
);

const STABLEHLO_OPS: [&str; 8] =
    ["convolution", "dot", "dot_general", "dynamic_conv", "reduce", "reduce_window", "scatter", "sort"];
const WHERE: &str = "put it on a linalg or TOSA op on tensors, on one of StableHLO's products, convolutions and \
                     reductions, or on a hand-written kernel";

fn obstacle(ir: &Ir, op: Op) -> Option<(&'static str, &'static str)> {
    let (name, in_kernel) = (ir.name(op), flow::is_in_kernel(ir, op));
    if ir.is(op, &flow::DISPATCH_WORKGROUPS) || (in_kernel && ir.has(op, tilery_ir::Traits::FUNCTION)) {
        return ir
            .attr(op, "lowering_config")
            .map(|_| ("it has no loops to tile", "put the sizes on the op that drives it"));
    }
    let has_loops = match ir.def(op).dialect() {
        "linalg" | "iree_linalg_ext" | "tosa" => !ir.is(op, &linalg::FILL),
        "iree_codegen" => in_kernel || ir.is(op, &iree_codegen::INNER_TILED),
        _ => name.strip_prefix("stablehlo.").is_some_and(|name| STABLEHLO_OPS.contains(&name)),
    };
    let types = || ir.operands(op).iter().chain(ir.results(op)).map(|&value| ir.ty(value));
    if !has_loops || !ir.results(op).first().is_some_and(|&result| ir.ty(result).is_tensor()) {
        Some(("it drives no kernel's loops", WHERE))
    } else if types().any(|ty| matches!(ty.element(), Type::Complex(_) | Type::Vector(_))) {
        Some(("its elements are split into parts, which changes its loops", "write the op on tensors of real numbers"))
    } else if ir.attr(op, linalg::SPLIT_ATTR).is_some() {
        Some(("its reduction is to be split into two kernels", "keep either the split or the configuration"))
    } else {
        None
    }
}

/// An attribute that steers kernels, under a name or on an op where no pass would look for it.
fn unread_attribute(ir: &Ir, op: Op) -> Option<Error> {
    const PREFIX: &str = "iree_codegen.";
    for (name, _) in ir.attrs(op).iter() {
        let meant = match name.strip_prefix(PREFIX) {
            Some(bare) => CONFIGURATIONS.into_iter().find(|&known| known == bare),
            None => [SPECIALIZATION_RANGES, TARGET_INFO_ATTR].into_iter().find(|known| known[PREFIX.len()..] == *name),
        };
        if let Some(meant) = meant {
            return Some(ir.error(op, format!("no pass reads an attribute '{name}'")).help(format!("name it {meant}")));
        }
    }
    let refuse = |name: &str, help: &str| {
        Some(ir.error(op, format!("{name} has no effect on this '{}'", ir.name(op))).help(help))
    };
    let dialect = ir.def(op).dialect();
    let gives_tensor = ir.results(op).first().is_some_and(|&result| ir.ty(result).is_tensor());
    let has_loops = dialect == "linalg" || (gives_tensor && !matches!(dialect, "flow" | "func" | "util"));
    if ir.attr(op, SPECIALIZATION_RANGES).is_some() && !has_loops {
        return refuse(SPECIALIZATION_RANGES, "put it on the op whose loops have these ranges");
    }
    let may_hold_loop = match ir.has(op, tilery_ir::Traits::FUNCTION) {
        true => flow::is_in_kernel(ir, op),
        false => !ir.regions(op).is_empty() && !matches!(dialect, "linalg" | "iree_linalg_ext" | "stablehlo" | "tosa"),
    };
    if ir.attr(op, TARGET_INFO_ATTR).is_some() && !may_hold_loop {
        let help = "put it in the configuration of the op's translation_info, or on a mapped scf.forall";
        return refuse(TARGET_INFO_ATTR, help);
    }
    None
}

/// As text they are out of the way of every pass until kernels are configured.
fn set_scripts_aside(ir: &mut Ir, root: Op) {
    let (mut library, mut seen) = (Module::new(ir.location(root).clone()), HashSet::default());
    for sequence in ir.find_all(root, &transform::NAMED_SEQUENCE) {
        if seen.insert(ir.symbol_name(sequence)) {
            library.builder().import_op(ir, sequence, &mut Mapping::default());
        }
    }
    if !seen.is_empty() {
        let text = op_to_string(&library.ir, library.root, PrintOptions { locations: true, ..PrintOptions::default() });
        ir.set_attr(root, SCRIPTS_ATTR, Attr::array([text]));
    }
}
