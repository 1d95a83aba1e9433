//! Applies the built-in patterns, and embeds the microkernels that they ask for.

use crate::builtins::{Family, SPECIALIZATION_PATTERNS, TENSOR_UKERNELS, UKERNEL_PATTERNS};
use crate::pdl::{self, Patterns};
use crate::targets::holders;
use tilery_dialects::iree_codegen::{self, SPECIALIZATION_RANGES, UKERNEL_ATTR, UKERNEL_PROVIDER_ATTR};
use tilery_dialects::iree_gpu::Gpu;
use tilery_dialects::rocm::{BUILTIN_NAME_ATTR, TENSOR_UKERNEL_PROVIDER};
use tilery_dialects::target::TARGET_ATTR;
use tilery_ir::{Builder, Error, HashMap, InsertPoint, Ir, Mapping, Module, Op, Result, SymbolTable};
use tilery_passes::{Options, Pass};

const TARGETS: &str = "targets";
const SPECIALIZATION: &str = "enable-specialization";
const UKERNELS: &str = "enable-tensor-ukernels";

pub(crate) static APPLY_BUILTIN_PATTERNS: Pass = Pass::new(
    "iree-rocm-apply-builtin-pdl-patterns",
    "Annotates ops with ranges to specialise for, or with microkernels, by the built-in patterns of some targets",
    |ir, root, options| {
        let named: String = options.get(TARGETS, String::new())?;
        if !named.is_empty() {
            let targets: Vec<&str> = named.split(',').collect();
            return apply(ir, root, &targets, &chosen(options, [false; 2])?);
        }
        for (holder, gpu) in holders(ir, root) {
            apply(ir, holder, &names_of(&gpu), &chosen(options, [gpu.specializes(), false])?)?;
        }
        Ok(())
    },
)
.options(&[TARGETS, SPECIALIZATION, UKERNELS]);

pub(crate) static DRIVER: Pass = Pass::new(
    "iree-rocm-apply-builtin-pdl-patterns-driver",
    "Applies the built-in patterns for microkernels of the module's target, and embeds the functions that they name",
    drive,
)
.options(&[SPECIALIZATION, UKERNELS]);

fn drive(ir: &mut Ir, root: Op, options: &Options) -> Result<()> {
    let is_compiling = ir.attr(root, TARGET_ATTR).is_some();
    let holders = holders(ir, root);
    if holders.is_empty() && !is_compiling {
        let error = Error::at(ir.location(root), "the module has no AMD GPU as its target");
        return Err(error.help("give it, its functions or its variants a target with an iree_codegen.target_info"));
    }
    for (holder, gpu) in holders {
        let families = chosen(options, [false, !is_compiling || has_tensor_provider(&gpu)])?;
        let has_ranges = ir.descendants(holder).into_iter().any(|op| ir.attr(op, SPECIALIZATION_RANGES).is_some());
        if is_compiling && has_ranges && !families.is_empty() {
            // The patterns must see the sizes of each variant.
            tilery_codegen::PREPARE_PIPELINE.apply(ir, holder)?;
        }
        apply(ir, holder, &names_of(&gpu), &families)?;
        embed(ir, holder)?;
    }
    Ok(())
}

/// The families that the options enable, or else the defaults.
fn chosen(options: &Options, [specializes, has_ukernels]: [bool; 2]) -> Result<Vec<Family>> {
    let specialization = options.get(SPECIALIZATION, specializes)?.then_some(SPECIALIZATION_PATTERNS);
    Ok(specialization.into_iter().chain(options.get(UKERNELS, has_ukernels)?.then_some(UKERNEL_PATTERNS)).collect())
}

pub(crate) fn has_tensor_provider(gpu: &Gpu) -> bool {
    gpu.configuration.get(UKERNEL_PROVIDER_ATTR).is_some_and(|it| it.as_instance(&TENSOR_UKERNEL_PROVIDER).is_some())
}

/// A product's patterns come before its architecture's.
fn names_of(gpu: &Gpu) -> Vec<&str> {
    gpu.sku().into_iter().chain([gpu.arch()]).collect()
}

/// A target may have no patterns.
fn apply(ir: &mut Ir, root: Op, targets: &[&str], families: &[Family]) -> Result<()> {
    let builtins = families.iter().flat_map(|family| targets.iter().filter_map(|target| family.for_target(target)));
    let patterns = Patterns::new(builtins.map(|builtin| builtin.module()))?;
    pdl::functions(ir, root).into_iter().try_for_each(|function| patterns.apply(ir, function))
}

/// Gives each module one private copy of each built-in function that its ops name, and removes their marks.
fn embed(ir: &mut Ir, root: Op) -> Result<()> {
    let mut names = HashMap::default();
    for op in ir.descendants(root) {
        let (Some(file), Some((name, level))) =
            (ir.str_attr(op, BUILTIN_NAME_ATTR), iree_codegen::requested_ukernel(ir, op))
        else {
            continue;
        };
        let Module { ir: library, root: all } = TENSOR_UKERNELS.named(file, ir, op)?.module();
        let function = library.find_symbol(*all, name).ok_or_else(|| {
            let known: Vec<&str> =
                library.iter_ops(library.body(*all)).filter_map(|op| library.symbol_name(op)).collect();
            ir.error(op, format!("{file} has no function @{name}")).help(format!("name one of: {}", known.join(", ")))
        })?;
        let module = ir.enclosing_symbol_table(op).ok_or_else(|| ir.error(op, "has no module for its microkernel"))?;
        let name = name.to_string();
        let embedded = names.entry((module, name.clone())).or_insert_with(|| {
            let earlier = ir.find_symbol(module, &name);
            if earlier.is_some_and(|earlier| ir.location(earlier) == library.location(function)) {
                return name;
            }
            let (mut symbols, end) = (SymbolTable::new(ir, module), InsertPoint::End(ir.body(module)));
            let copy = Builder::before(ir, op).at(end).import_op(library, function, &mut Mapping::default());
            ir.set_attr(copy, "sym_visibility", "private");
            symbols.insert(ir, copy, &name)
        });
        ir.set_attr(op, UKERNEL_ATTR, iree_codegen::ukernel_descriptor(embedded, level));
        ir.remove_attr(op, BUILTIN_NAME_ATTR);
    }
    Ok(())
}
