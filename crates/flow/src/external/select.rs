//! Chooses the objects for the module's targets, and reads them into the program.

use super::dispatches;
use std::path::{Path, PathBuf};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::hal::{executable, external, host};
use tilery_dialects::target::Target;
use tilery_dialects::variants::targets;
use tilery_ir::{Attr, Blob, Builder, Dense, Error, InsertPoint, Ir, Op, Result, Type};

/// Leaves each external executable as a source with only the objects that are used, which hold their bytes. A relative
/// path is looked for in each of `folders`.
pub fn embed_objects(ir: &mut Ir, module: Op, folders: &[PathBuf]) -> Result<()> {
    let has_objects = |ir: &Ir, op| variants(ir, op).iter().any(|&variant| ir.attr(variant, "objects").is_some());
    let mut sources = Vec::new();
    for member in ir.ops(ir.body(module)) {
        if ir.is(member, &external::SOURCE) {
            sources.push(member);
        } else if ir.is(member, &executable::EXECUTABLE) && has_objects(ir, member) {
            sources.push(source_of_variant(ir, member)?);
        }
    }
    for &source in &sources {
        if let Some(code) = executable::inner_module(ir, source) {
            let error = ir.error(code, "an executable with objects cannot also hold code");
            return Err(error.help("remove this module, and give each export's name to a kernel in the objects"));
        }
        embed(ir, source, folders)?;
        executable::exports(ir, source).into_iter().try_for_each(|export| drop_device_argument(ir, export))?;
    }
    dispatches::redirect(ir, module, &sources)
}

fn variants(ir: &Ir, holder: Op) -> Vec<Op> {
    ir.iter_ops(ir.body(holder)).filter(|&op| ir.is(op, &executable::VARIANT)).collect()
}

/// Whether every processor that is compiled for can run code for the target.
fn fits(ir: &Ir, op: Op, target: &Attr) -> bool {
    targets(ir, op).iter().all(|wanted| wanted.runs_objects_of(target))
}

fn nothing_fits(ir: &Ir, op: Op, target: &Target) -> Error {
    let format = target.architecture.format();
    if let Some(arch) = target.gpu.as_ref().map(|gpu| gpu.arch()) {
        return ir.error(op, format!("this kernel has no objects for {arch}")).help(format!(
            "list some under #hal.executable.target<\"rocm\", \"{format}\", {{target_arch = \"{arch}\"}}>, with no condition"
        ));
    }
    ir.error(op, format!("this kernel has no objects for {format}")).help(format!(
        "list some under #hal.executable.target<\"llvm-cpu\", \"{format}\">, with no condition and no CPU feature \
         that the --target lacks"
    ))
}

fn source_of_variant(ir: &mut Ir, holder: Op) -> Result<Op> {
    let described = |variant: Op| {
        let (target, objects) = (ir.attr(variant, "target")?, ir.attr(variant, "objects")?);
        let is_usable = fits(ir, holder, target) && ir.find_all(variant, &external::CONDITION).is_empty();
        is_usable.then(|| (variant, external::objects_for(target.clone(), objects.clone())))
    };
    let refusal = || match &targets(ir, holder)[..] {
        [only] => nothing_fits(ir, holder, only),
        _ => ir
            .error(holder, "no variant of this kernel runs on all the targets")
            .help("write it as a hal.executable.source, which lists objects for each target"),
    };
    let (variant, objects) = variants(ir, holder).into_iter().find_map(described).ok_or_else(refusal)?;
    let (attrs, body) = (ir.attrs(holder).clone(), ir.regions(variant)[0]);
    let body = ir.take_region(body);
    let source =
        Builder::before(ir, holder).op(&external::SOURCE).attrs(attrs).attr("objects", objects).region(body).build();
    ir.erase(holder);
    Ok(source)
}

fn embed(ir: &mut Ir, source: Op, folders: &[PathBuf]) -> Result<()> {
    let for_cpu =
        |cpu: &Target| external::objects_that_run_on(ir, source, cpu).ok_or_else(|| nothing_fits(ir, source, cpu));
    let mut chosen = targets(ir, source).iter().map(for_cpu).collect::<Result<Vec<_>>>()?;
    // In the source's order, so that each target finds the same objects again.
    let mut entries = Vec::new();
    for (target, objects) in external::objects_by_target(ir, source) {
        if chosen.contains(&(target, objects)) {
            chosen.retain(|&other| other != (target, objects));
            let objects =
                objects.as_array().unwrap_or_default().iter().map(|object| with_data(ir, source, object, folders));
            entries.push([target.clone(), Attr::array(objects.collect::<Result<Vec<Attr>>>()?)]);
        }
    }
    ir.set_attr(source, "objects", external::objects_for_each(entries));
    Ok(())
}

/// The object, holding the bytes of its file.
pub(crate) fn with_data(ir: &Ir, user: Op, object: &Attr, folders: &[PathBuf]) -> Result<Attr> {
    match external::object_field(object, "path").and_then(Attr::as_str) {
        Some(path) if external::object_field(object, "data").is_none() => {
            let bytes = read(ir, user, path, folders)?;
            let data = Dense::new(Type::vector([bytes.len() as i64], Type::I8), Blob::new(bytes));
            Ok(external::object(path, data.expect("the type has one element per byte").into()))
        }
        _ => Ok(object.clone()),
    }
}

fn read(ir: &Ir, source: Op, path: &str, folders: &[PathBuf]) -> Result<Vec<u8>> {
    let mut places =
        folders.iter().map(|folder| folder.join(path)).inspect(|file| tilery_passes::outside::depends_on(file));
    let Some(file) = places.find(|file| file.is_file()) else {
        let error = ir.error(source, format!("cannot find the object file {path}"));
        if Path::new(path).is_absolute() {
            return Err(error);
        }
        let searched: Vec<String> = folders.iter().map(|folder| folder.display().to_string()).collect();
        return Err(error.help(format!("it is not in {}; name its folder with --object-path", searched.join(" or "))));
    };
    match std::fs::read(&file) {
        Ok(bytes) if bytes.is_empty() => Err(ir.error(source, format!("the object file {} is empty", file.display()))),
        outcome => outcome.map_err(|why| ir.error(source, format!("cannot read {}: {why}", file.display()))),
    }
}

/// Later stages know a count as a function of the workload alone, so one that asks about the device gets it itself.
fn drop_device_argument(ir: &mut Ir, export: Op) -> Result<()> {
    let Some(count) = ir.child_blocks(export).next() else {
        return Err(ir.error(export, "this export has no count region").help("say how many workgroups it runs"));
    };
    let Some(&given) = ir.args(count).first().filter(|&&arg| *ir.ty(arg) == host::device()) else { return Ok(()) };
    if !ir.uses(given).is_empty() {
        let (start, location) = (InsertPoint::start(ir, count), ir.location(export).clone());
        let mut b = Builder::new(ir, start, location);
        let device = b.op(&host::DEVICES_GET).attr("index", Attr::i32(0)).value(host::device());
        ir.replace_uses(given, device);
    }
    ir.remove_arg(count, 0);
    for query in ir.find_all(export, &external::DEVICE_QUERY) {
        lower_query(&mut Builder::before(ir, query), query);
    }
    Ok(())
}

fn lower_query(b: &mut Builder, query: Op) {
    let (device, mut attrs, ty) = (b.operand(query, 0), b.attrs(query).clone(), b.ty(b.get(query, "value")).clone());
    let default = attrs.remove("default_value").and_then(|default| default.as_int()).unwrap_or(0);
    let wide = b.op(&host::DEVICE_QUERY).operand(device).attrs(attrs).results([Type::I1, Type::I64]).build();
    let (known, answer, default) = (b.get(wide, "known"), b.get(wide, "value"), b.int(default, &Type::I64));
    let value = b.select(known, answer, default);
    let value = b.cast(if ty.is_index() { &arith::INDEX_CAST } else { &arith::TRUNCI }, value, &ty);
    b.replace_op(query, &[known, value]);
}
