//! Converts host code (func, cf, scf, affine, arith, math, util and hal) into one `vm.module`.

mod body;
mod buffers;
mod emit;
mod float;
mod hal;
mod half;
mod integer;
mod math;
mod parameters;
pub(crate) mod target;

use crate::inline::{NO_INLINE, POLICY};
use crate::unused::NO_SIDE_EFFECTS;
use emit::{register_constant, register_type};
use target::Target;
use tilery_abi::parameters::SHARED_KEY;
use tilery_dialects::function::{self, signature};
use tilery_dialects::hal::executable::EXECUTABLE;
use tilery_dialects::imports::{self as imported, OPTIONAL, RESOLVES, VERSION};
use tilery_dialects::{lowering, util, vm};
use tilery_ir::{Attr, Attrs, Builder, HashSet, InsertPoint, Ir, Op, Result, Traits, Type, builtin};
use tilery_passes::Pass;

pub static CONVERSION: Pass =
    Pass::new("iree-vm-conversion", "Converts host code to the vm dialect", |ir, root, options| {
        let target = Target::new(options)?;
        convert_module(ir, root, target)?;
        if target.for_stack_size {
            crate::sink::sink(ir, root);
        }
        crate::modules(ir, root).into_iter().try_for_each(|module| target.check_extensions(ir, module))
    })
    .options(target::OPTIONS);

const REFLECTION: &str = "iree.reflection";
const WIDEN_INDEX: &str = "compile with --iree-vm-target-index-bits=64";

fn held_as(ir: &Ir, op: Op, ty: &Type) -> Result<Type> {
    register_type(ty).ok_or_else(|| {
        let error = ir.error(op, format!("the virtual machine cannot hold the {ty} of this '{}'", ir.name(op)));
        error.help("outside tensors it has integers of up to 64 bits, index, f16, bf16, f32 and f64")
    })
}

fn held_as_all(ir: &Ir, op: Op, types: &[Type]) -> Result<Vec<Type>> {
    types.iter().map(|ty| held_as(ir, op, ty)).collect()
}

/// For the functions that VMVX's back end has built.
pub(crate) fn convert_kernels(ir: &mut Ir, root: Op) -> Result<()> {
    let mut target = Target::new(&Default::default())?;
    target.is_kernel = true;
    convert_module(ir, root, target)
}

fn convert_module(ir: &mut Ir, root: Op, target: Target) -> Result<()> {
    if !ir.is(root, &builtin::MODULE) {
        return Ok(());
    }
    imported::expand(ir, root)?;
    let sources = ir.ops(ir.body(root));
    if sources.iter().any(|&op| ir.is(op, &vm::MODULE)) {
        let beside = sources.iter().find(|&&op| !ir.is(op, &vm::MODULE));
        let error = |&op: &Op| ir.error(op, format!("'{}' cannot stand beside a vm.module", ir.name(op)));
        return beside.map_or(Ok(()), |op| Err(error(op)));
    }
    for &function in &sources {
        if ir.has(function, Traits::FUNCTION) {
            flatten(ir, function);
        }
    }
    target.truncate_floats(ir, &sources)?;
    let calls = ir.descendants(root).into_iter().filter(|&op| ir.has(op, Traits::CALL));
    let called: HashSet<String> = calls.map(|call| function::callee(ir, call).to_string()).collect();
    let mut imports = hal::Imports::new(ir, root);
    let declarations = sources.iter().filter(|&&op| imported::is_import(ir, op));
    imports.external = declarations.filter_map(|&op| Some((ir.symbol_name(op)?.to_string(), op))).collect();

    let name = ir.remove_attr(root, "sym_name").unwrap_or_else(|| "module".into());
    let (point, location) = (InsertPoint::End(ir.body(root)), ir.location(root).clone());
    let mut b = Builder::new(ir, point, location);
    let region = b.region(&[], |_, _| {});
    let module = b.op(&vm::MODULE).attr("sym_name", name).attr("sym_visibility", "public").region(region).build();
    if let Some(reflection) = b.remove_attr(root, REFLECTION) {
        b.set_attr(module, REFLECTION, reflection);
    }
    if let Some(version) = version(&b, root)? {
        b.remove_attr(root, VERSION);
        b.set_attr(module, "version", version);
    }
    b.point = InsertPoint::End(b.body(module));
    for &op in &sources {
        b.loc = b.location(op).clone();
        if b.is(op, &util::GLOBAL) {
            convert_global(&mut b, op, target)?;
        } else if b.is(op, &util::INITIALIZER) {
            let (body, attrs) =
                (body::convert(&mut b, op, false, &mut imports, target)?, kept(&b, op, &["function_type", SHARED_KEY]));
            b.op(&vm::INITIALIZER).attrs(attrs).region(body).build();
        } else if b.has(op, Traits::FUNCTION) {
            let is_used = called.contains(b.symbol_name(op).unwrap_or_default()) || b.attr(op, OPTIONAL).is_some();
            if function::has_body(&b, op) || is_used && b.attr(op, RESOLVES).is_none() {
                convert_function(&mut b, op, &mut imports, target)?;
            }
        } else if !b.is(op, &EXECUTABLE) {
            return Err(b.error(op, format!("'{}' has no place in a module of bytecode", b.name(op))));
        }
    }
    b.point = InsertPoint::start(&b, b.body(module));
    b.loc = b.location(root).clone();
    imports.declare(&mut b);
    sources.into_iter().for_each(|op| ir.erase(op));
    Ok(())
}

/// Turns loops, conditions and affine ops into branches and arithmetic.
fn flatten(ir: &mut Ir, function: Op) {
    let is_structured = |op| ir.name(op).starts_with("scf.") || ir.name(op).starts_with("affine.");
    if ir.child_blocks(function).flat_map(|block| ir.iter_ops(block)).any(is_structured) {
        lowering::lower_parallel_loops(ir, function);
        lowering::lower_affine(ir, function);
        lowering::lower_to_branches(ir, function);
    }
}

fn version(ir: &Ir, op: Op) -> Result<Option<Attr>> {
    let number = |version: &Attr| {
        let number = version.as_int().and_then(|number| i32::try_from(number).ok()).filter(|&number| number >= 0);
        number.map(Attr::i32).ok_or_else(|| ir.error(op, format!("{VERSION} must be an i32 that is not negative")))
    };
    ir.attr(op, VERSION).map(number).transpose()
}

/// Those of the named attributes that the op has.
fn kept(ir: &Ir, op: Op, names: &[&'static str]) -> Attrs {
    let present = names.iter().filter_map(|&name| Some((name, ir.attr(op, name)?.clone())));
    present.fold(Attrs::default(), |attrs, (name, value)| attrs.with(name, value))
}

fn convert_global(b: &mut Builder, global: Op, target: Target) -> Result<()> {
    let narrows = target.narrows(util::global_type(b, global));
    let ty = if narrows { Type::I32 } else { held_as(b, global, util::global_type(b, global))? };
    let mut attrs = kept(b, global, &["sym_name", "is_mutable"]).with("sym_visibility", "private");
    if let Some(value) = b.attr(global, "initial_value") {
        let not_a_number = || b.error(global, "the initial value of this global must be a number");
        let mut value = register_constant(value).ok_or_else(not_a_number)?;
        if let Some(index) = value.as_int().filter(|_| narrows) {
            let too_large = |_| b.error(global, format!("the index {index} does not fit in 32 bits")).help(WIDEN_INDEX);
            value = Attr::i32(index.try_into().map_err(too_large)?);
        }
        attrs.set("initial_value", value);
    }
    b.op(vm::global_def(&ty)).attrs(attrs).attr("type", ty).build();
    Ok(())
}

fn convert_function(b: &mut Builder, source: Op, imports: &mut hal::Imports, target: Target) -> Result<()> {
    let declared = signature(b, source);
    let held = |types| held_as_all(b, source, &target.outside(types));
    let ty = Type::function(held(&declared.inputs)?, held(&declared.results)?);
    let attrs = kept(b, source, &["sym_name", REFLECTION, NO_SIDE_EFFECTS, NO_INLINE, POLICY])
        .with("sym_visibility", "private")
        .with("function_type", ty);
    if !function::has_body(b, source) {
        let body = b.new_region();
        let import = b.op(&vm::IMPORT).attrs(attrs).region(body).build();
        version(b, source)?.into_iter().for_each(|least| b.set_attr(import, "minimum_version", least));
        if b.attr(source, OPTIONAL).is_some() {
            b.set_attr(import, "is_optional", Attr::Unit);
        }
        return Ok(());
    }
    let exported = b.str_attr(source, "sym_visibility").is_none_or(|visibility| visibility == "public");
    let body = body::convert(b, source, exported, imports, target)?;
    let name = attrs.str("sym_name").unwrap_or_default().to_string();
    b.op(&vm::FUNC).attrs(attrs).region(body).build();
    if exported {
        b.op(&vm::EXPORT).attr("function_ref", Attr::symbol(&name)).attr("export_name", name).build();
    }
    Ok(())
}
