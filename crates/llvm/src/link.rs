//! Merges executables, so that a module holds a single library for each target, and loads one.

use crate::external;
use crate::references::{Renames, host_ops, name_of};
use tilery_dialects::hal::executable::{self, EXECUTABLE};
use tilery_dialects::variants;
use tilery_ir::{Attr, Builder, HashMap, InsertPoint, Ir, Op, Result, SymbolTable, builtin};
use tilery_passes::Pass;

pub static LINK_ALL_EXECUTABLES: Pass =
    Pass::new("iree-hal-link-all-executables", "Merges all executables into one", |ir, root, _| link(ir, root));

/// An executable that is not serialized yet.
#[derive(Clone, Copy)]
pub struct Source {
    pub executable: Op,
    pub variant: Op,
    pub module: Op,
}

fn sources_of(ir: &Ir, executable: Op) -> Result<Vec<Source>> {
    let source = |variant: Op| {
        let module = executable::inner_module(ir, variant);
        let module = module.ok_or_else(|| ir.error(variant, "this variant has no module of kernels"))?;
        Ok(Source { executable, variant, module })
    };
    variants::of_executable(ir, executable).into_iter().map(source).collect()
}

/// The variants of each executable directly in `root` that still has any.
pub fn sources_by_executable(ir: &Ir, root: Op) -> Result<Vec<Vec<Source>>> {
    let executables = ir.iter_ops(ir.body(root)).filter(|&op| ir.is(op, &EXECUTABLE));
    executables.map(|op| sources_of(ir, op)).filter(|found| !found.as_ref().is_ok_and(Vec::is_empty)).collect()
}

/// The executables directly in `root` that still have a variant, which must be their only one.
pub fn sources(ir: &Ir, root: Op) -> Result<Vec<Source>> {
    let only = |all: Vec<Source>| match all.get(1) {
        Some(second) => Err(ir
            .error(second.variant, "an executable with several variants must be linked first")
            .help("run --iree-hal-link-all-executables, which makes an executable of each")),
        None => Ok(all[0]),
    };
    sources_by_executable(ir, root)?.into_iter().map(only).collect()
}

fn link(ir: &mut Ir, root: Op) -> Result<()> {
    let externals = external::give_variants(ir, root);
    let executables = sources_by_executable(ir, root)?;
    let Some(first) = executables.first() else { return Ok(()) };
    let targets_of = |all: &[Source]| all.iter().map(|one| ir.attr(one.variant, "target")).collect::<Vec<_>>();
    if let Some(other) = executables.iter().find(|other| targets_of(other) != targets_of(first)) {
        return Err(ir.error(other[0].variant, "executables for different targets cannot be linked"));
    }

    let mut linker = Linker::new(ir, root, first);
    executables.iter().try_for_each(|variants| linker.absorb_all(ir, variants))?;
    // An export of a source is named without a variant.
    let mut with_variants = Renames::default();
    for [executable, variant, export] in &externals {
        with_variants.add(&[executable, export], &[executable, variant, export]);
    }
    with_variants.apply(ir, host_ops(ir, root));
    linker.renames.apply(ir, host_ops(ir, root));
    Ok(())
}

/// The executable that is made for one target.
struct Linked {
    module: Op,
    executable_name: String,
    variant_name: String,
    export_count: i64,
}

impl Linked {
    fn new(ir: &mut Ir, outer_symbols: &mut SymbolTable, like: &Source, target: Attr) -> (Op, Self) {
        let variant_name = name_of(ir, like.variant);
        let mut builder = Builder::before(ir, like.executable);
        let linked = executable::executable(&mut builder, "");
        builder.point = InsertPoint::End(builder.body(linked));
        let variant = executable::variant(&mut builder, &variant_name, target);
        builder.point = InsertPoint::End(builder.body(variant));
        let body = builder.region(&[], |_, _| {});
        let module = builder.op(&builtin::MODULE).region(body).build();
        let executable_name = outer_symbols.insert(ir, linked, "kernels");
        (linked, Self { module, executable_name, variant_name, export_count: 0 })
    }
}

struct Linker {
    /// Each is the fallback of the one before.
    linked: Vec<Linked>,
    /// One name serves an export and its function in every variant, so all are drawn from here.
    symbols: SymbolTable,
    /// The new names of the current executable's symbols.
    drawn: HashMap<String, String>,
    renames: Renames,
}

impl Linker {
    fn new(ir: &mut Ir, root: Op, first: &[Source]) -> Self {
        let (mut outer_symbols, mut previous, mut linked) = (SymbolTable::new(ir, root), None, Vec::new());
        for source in first {
            let target = ir.attr(source.variant, "target").expect("a variant has a target").clone();
            let (executable, made) = Linked::new(ir, &mut outer_symbols, source, target.clone());
            if first.len() > 1 {
                ir.set_attr(executable, variants::NEEDS_ATTR, target);
            }
            if let Some(previous) = previous.replace(executable) {
                ir.set_attr(previous, variants::FALLBACK_ATTR, Attr::symbol(&made.executable_name));
            }
            linked.push(made);
        }
        let (symbols, drawn, renames) = Default::default();
        Self { linked, symbols, drawn, renames }
    }

    fn rename(&mut self, ir: &mut Ir, op: Op, old: &str) -> String {
        let name = self.drawn.entry(old.into()).or_insert_with(|| self.symbols.insert(ir, op, old));
        ir.set_attr(op, "sym_name", name.as_str());
        name.clone()
    }

    fn absorb_all(&mut self, ir: &mut Ir, variants: &[Source]) -> Result<()> {
        self.drawn.clear();
        variants.iter().enumerate().try_for_each(|(position, source)| self.absorb(ir, position, source))?;
        ir.erase(variants[0].executable);
        Ok(())
    }

    fn absorb(&mut self, ir: &mut Ir, position: usize, source: &Source) -> Result<()> {
        let (old_executable, old_variant) = (name_of(ir, source.executable), name_of(ir, source.variant));
        let (functions, contents) = (SymbolTable::new(ir, source.module), ir.descendants(source.module));
        let (mut inner_renames, module) = (Renames::default(), self.linked[position].module);
        for op in ir.ops(ir.body(source.module)) {
            if let Some(old) = ir.symbol_name(op).map(str::to_string) {
                inner_renames.add(&[&old], &[&self.rename(ir, op, &old)]);
            }
            ir.move_op(op, InsertPoint::End(ir.body(module)));
        }
        inner_renames.apply(ir, contents);

        // The host names the first variant, whichever will run.
        let (executable, variant) = (&self.linked[0].executable_name.clone(), &self.linked[0].variant_name.clone());
        self.renames.add(&[&old_executable], &[executable]);
        self.renames.add(&[&old_executable, &old_variant], &[executable, variant]);
        for export in executable::exports(ir, source.variant) {
            let old = name_of(ir, export);
            let name = match external::is_external(ir, export) {
                true => self.rename(ir, export, &old),
                false => name_of(ir, function_of(ir, &functions, export)?),
            };
            self.renames.add(&[&old_executable, &old_variant, &old], &[executable, variant, &name]);
            ir.set_attr(export, "sym_name", name);
            ir.set_attr(export, "ordinal", Attr::index(self.linked[position].export_count));
            ir.move_op(export, InsertPoint::Before(module));
            self.linked[position].export_count += 1;
        }
        Ok(())
    }
}

pub fn function_of(ir: &Ir, functions: &SymbolTable, export: Op) -> Result<Op> {
    let name = name_of(ir, export);
    functions.get(&name).ok_or_else(|| ir.error(export, format!("the export @{name} has no function of that name")))
}
