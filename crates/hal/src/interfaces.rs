//! Turns each `stream.executable` into a `hal.executable` whose functions read push constants and bindings.

use tilery_abi::hal::{MAX_DISPATCH_BINDINGS, MAX_DISPATCH_CONSTANTS};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::hal::executable as hal;
use tilery_dialects::hal::words;
use tilery_dialects::iree_codegen::{self, EXPORT_CONFIG};
use tilery_dialects::{flow, function, stream, variants};
use tilery_ir::{Attr, Builder, HashSet, InsertPoint, Ir, Mapping, Op, Result};
use tilery_passes::Pass;

pub static MATERIALIZE_INTERFACES: Pass = Pass::new(
    "iree-hal-materialize-interfaces",
    "Gives executables a variant for each target, push constants and bindings",
    materialize,
);

fn materialize(ir: &mut Ir, root: Op, _: &tilery_passes::Options) -> Result<()> {
    let targets = variants::targets(ir, root);
    let names = variants::symbol_names(&targets);
    let mut converted = HashSet::default();
    for source in ir.find_all(root, &stream::EXECUTABLE) {
        let name = ir.symbol_name(source).unwrap_or_default().to_string();
        let mut b = Builder::before(ir, source);
        let executable = hal::executable(&mut b, &name);
        b.point = InsertPoint::End(b.body(executable));
        let variant = hal::variant(&mut b, &names[0], targets[0].to_attr());
        b.point = InsertPoint::End(b.body(variant));
        move_contents(&mut b, source)?;
        b.point = InsertPoint::End(b.body(executable));
        for (name, target) in names.iter().zip(&targets).skip(1) {
            let copy = b.clone_op(variant, &mut Mapping::default());
            b.set_attr(copy, "sym_name", name.as_str());
            b.set_attr(copy, "target", target.to_attr());
        }
        ir.erase(source);
        converted.insert(name);
    }
    // The first variant's export stands for those of all.
    for dispatch in ir.find_all(root, &stream::CMD_DISPATCH) {
        if let Some([executable, export]) = ir.attr(dispatch, "entry_point").and_then(Attr::as_symbol_path)
            && converted.contains(executable)
        {
            ir.set_attr(dispatch, "entry_point", Attr::nested_symbol(&[executable, &names[0], export]));
        }
    }
    Ok(())
}

fn move_contents(b: &mut Builder, source: Op) -> Result<()> {
    let exports = b.find_all(source, &stream::EXECUTABLE_EXPORT);
    let functions: Vec<Op> = exports.iter().filter_map(|&export| flow::exported_function(b, export)).collect();
    let with_name = |config: Op| (config, b.attr(config, "function_ref").cloned());
    let configs: Vec<_> = b.find_all(source, &iree_codegen::DISPATCH_CONFIG).into_iter().map(with_name).collect();
    let is_exported = |name: &Option<Attr>| functions.iter().any(|&op| b.symbol_name(op).map(Attr::symbol) == *name);
    if let Some((config, _)) = configs.iter().find(|(_, name)| !is_exported(name)) {
        let error = b.error(*config, "this names no function that is exported");
        return Err(error.help("name the function, even if it is exported under another name"));
    }
    let mut seen = HashSet::default();
    for (export, function) in exports.into_iter().zip(functions) {
        if !seen.insert(function) {
            return Err(b.error(export, "each export needs a function of its own"));
        }
        let name = b.symbol_name(export).unwrap_or_default().to_string();
        let (constants, bindings) = read_arguments_from_interface(b, function)?;
        let size = stated_workgroup_size(b, export, function)?;
        read_grid_from_interface(b, function, size.unwrap_or([1; 3]));
        let old_name = b.symbol_name(function).map(Attr::symbol);
        for config in configs.iter().filter(|(_, named)| *named == old_name) {
            b.set_attr(config.0, "function_ref", Attr::symbol(&name));
        }
        b.set_attr(function, "sym_name", name.as_str());
        for end in b.find_all(export, &stream::RETURN) {
            let counts = b.operands(end).to_vec();
            Builder::before(b, end).op(&hal::RETURN).operands(&counts).build();
            b.erase(end);
        }
        let count = b.regions(export)[0];
        let count = b.take_region(count);
        b.loc = b.location(export).clone();
        let export = hal::export(b, &name, constants, bindings, count);
        size.into_iter().for_each(|size| b.set_attr(export, "workgroup_size", Attr::array(size.map(Attr::index))));
    }
    if let Some(module) = flow::inner_module(b, source) {
        b.ir.move_op(module, b.point);
    }
    Ok(())
}

/// The size in an `export_config`, or else in the kernel's `translation_info` or `dispatch_config`.
fn stated_workgroup_size(ir: &Ir, export: Op, function: Op) -> Result<Option<[i64; 3]>> {
    let attrs = [export, function].into_iter().flat_map(|op| ir.attrs(op).iter());
    let requested = attrs.filter_map(|(_, attr)| attr.as_instance(&EXPORT_CONFIG));
    let infos = [function].into_iter().chain(ir.descendants(function));
    let infos = infos.filter_map(|op| {
        iree_codegen::stated(ir, op, "translation_info")?.as_instance(&iree_codegen::TRANSLATION_INFO)
    });
    let configured =
        iree_codegen::dispatch_config_of(ir, function).and_then(|config| ir.attr(config, "workgroup_size"));
    let stated = requested.chain(infos).filter_map(|attr| attr.get("workgroup_size")).chain(configured);
    let in_three_axes = |size: &[i64]| [0, 1, 2].map(|axis| size.get(axis).copied().unwrap_or(1));
    let sizes: Vec<[i64; 3]> = stated.filter_map(Attr::as_dense_array).map(in_three_axes).collect();
    if sizes.iter().any(|size| *size != sizes[0]) {
        return Err(ir.error(export, "this kernel states two workgroup sizes").help("keep one of them"));
    } else if sizes.iter().flatten().any(|&size| size < 1) {
        return Err(ir.error(export, "this kernel's workgroup size must be positive"));
    }
    Ok(sizes.first().copied())
}

/// On a CPU a workgroup is one invocation, whatever `size` it is told that it has.
fn read_grid_from_interface(ir: &mut Ir, function: Op, size: [i64; 3]) {
    for op in ir.descendants(function) {
        let (axis, b) = (ir.int_attr(op, "dimension").unwrap_or(0) as usize, &mut Builder::before(ir, op));
        let value = match b.def(op) {
            def if def == &stream::WORKGROUP_ID => hal::workgroup_id(b, axis),
            def if def == &stream::WORKGROUP_COUNT => hal::workgroup_count(b, axis),
            def if def == &stream::WORKGROUP_SIZE => b.index(size[axis.min(2)]),
            _ => continue,
        };
        b.replace_op(op, &[value]);
    }
}

/// Returns how many push constants and bindings the function has.
fn read_arguments_from_interface(ir: &mut Ir, function: Op) -> Result<(usize, usize)> {
    let entry = ir.body(function);
    let (point, location) = (InsertPoint::start(ir, entry), ir.location(function).clone());
    let mut b = Builder::new(ir, point, location);
    let (args, mut constants, mut bindings) = (b.args(entry).to_vec(), 0, Vec::new());
    for &arg in &args {
        let ty = b.ty(arg).clone();
        if ty == stream::binding() {
            bindings.push(arg);
            continue;
        }
        let count = words::count(&ty).ok_or_else(|| b.error(function, format!("a kernel cannot be passed {ty}")))?;
        let words: Vec<_> = (constants..constants + count).map(|ordinal| hal::constant_load(&mut b, ordinal)).collect();
        let value = words::join(&mut b, &words, &ty);
        b.replace_uses(arg, value);
        constants += count;
    }
    if constants > MAX_DISPATCH_CONSTANTS || bindings.len() > MAX_DISPATCH_BINDINGS {
        let message = format!(
            "this dispatch takes {constants} words of scalars and {} tensors, \
             but the limits are {MAX_DISPATCH_CONSTANTS} and {MAX_DISPATCH_BINDINGS}",
            bindings.len()
        );
        return Err(ir.error(function, message).help("split the operation into several with fewer operands"));
    }
    for (binding, &arg) in bindings.iter().enumerate() {
        for user in ir.users(arg) {
            if !ir.is(user, &stream::BINDING_SUBSPAN) {
                return Err(ir.error(user, "a binding can only be used by stream.binding.subspan"));
            }
            let (ty, dims) = (ir.ty(ir.result(user)).clone(), ir.port(user, "dynamic_dims").to_vec());
            let subspan = hal::binding_subspan(&mut Builder::before(ir, user), binding, ty, &dims);
            ir.replace_op(user, &[subspan]);
        }
    }
    (0..args.len()).rev().for_each(|index| ir.remove_arg(entry, index));
    ir.remove_attr(function, "arg_attrs");
    function::set_signature(ir, function, Vec::new(), Vec::new());
    Ok((constants, bindings.len()))
}
