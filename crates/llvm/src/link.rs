//! Merges executables, so that a module holds and loads a single library.

use crate::external;
use crate::references::{Renames, host_ops, name_of};
use tilery_dialects::hal::executable::{self, EXECUTABLE, VARIANT};
use tilery_ir::{Attr, Builder, InsertPoint, Ir, Op, Result, SymbolTable, builtin};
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

/// The executables directly in `root` that still have a variant.
pub fn sources(ir: &Ir, root: Op) -> Result<Vec<Source>> {
    let mut found = Vec::new();
    for executable in ir.iter_ops(ir.body(root)).filter(|&op| ir.is(op, &EXECUTABLE)) {
        let mut variants = ir.iter_ops(ir.body(executable)).filter(|&op| ir.is(op, &VARIANT));
        let Some(variant) = variants.next() else { continue };
        if let Some(second) = variants.next() {
            return Err(ir.error(second, "an executable can have only one variant").help("compile once per target"));
        }
        let module = executable::inner_module(ir, variant);
        let module = module.ok_or_else(|| ir.error(variant, "this variant has no module of kernels"))?;
        found.push(Source { executable, variant, module });
    }
    Ok(found)
}

fn link(ir: &mut Ir, root: Op) -> Result<()> {
    let externals = external::give_variants(ir, root);
    let sources = sources(ir, root)?;
    let Some(first) = sources.first() else { return Ok(()) };
    let target = ir.attr(first.variant, "target").expect("a variant has a target").clone();
    if let Some(other) = sources.iter().find(|source| ir.attr(source.variant, "target") != Some(&target)) {
        return Err(ir.error(other.variant, "executables for different targets cannot be linked"));
    }

    let mut linker = Linker::new(ir, root, first, target);
    sources.iter().try_for_each(|source| linker.absorb(ir, source))?;
    // An export of a source is named without a variant.
    let mut with_variants = Renames::default();
    for [executable, variant, export] in &externals {
        with_variants.add(&[executable, export], &[executable, variant, export]);
    }
    with_variants.apply(ir, host_ops(ir, root));
    linker.renames.apply(ir, host_ops(ir, root));
    Ok(())
}

struct Linker {
    module: Op,
    executable_name: String,
    variant_name: String,
    /// One name serves an export and its function, so both are drawn from here.
    symbols: SymbolTable,
    export_count: i64,
    renames: Renames,
}

impl Linker {
    fn new(ir: &mut Ir, root: Op, first: &Source, target: Attr) -> Self {
        let (mut outer_symbols, variant_name) = (SymbolTable::new(ir, root), name_of(ir, first.variant));
        let mut builder = Builder::before(ir, first.executable);
        let linked = executable::executable(&mut builder, "");
        builder.point = InsertPoint::End(builder.body(linked));
        let variant = executable::variant(&mut builder, &variant_name, target);
        builder.point = InsertPoint::End(builder.body(variant));
        let body = builder.region(&[], |_, _| {});
        let module = builder.op(&builtin::MODULE).region(body).build();
        let executable_name = outer_symbols.insert(ir, linked, "kernels");
        let (symbols, renames) = Default::default();
        Self { module, executable_name, variant_name, symbols, export_count: 0, renames }
    }

    fn absorb(&mut self, ir: &mut Ir, source: &Source) -> Result<()> {
        let (old_executable, old_variant) = (name_of(ir, source.executable), name_of(ir, source.variant));
        let (functions, contents) = (SymbolTable::new(ir, source.module), ir.descendants(source.module));
        let mut inner_renames = Renames::default();
        for op in ir.ops(ir.body(source.module)) {
            if let Some(old) = ir.symbol_name(op).map(str::to_string) {
                inner_renames.add(&[&old], &[&self.symbols.insert(ir, op, &old)]);
            }
            ir.move_op(op, InsertPoint::End(ir.body(self.module)));
        }
        inner_renames.apply(ir, contents);

        let (executable, variant) = (self.executable_name.as_str(), self.variant_name.as_str());
        self.renames.add(&[&old_executable], &[executable]);
        self.renames.add(&[&old_executable, &old_variant], &[executable, variant]);
        for export in executable::exports(ir, source.variant) {
            let old = name_of(ir, export);
            let name = match external::is_external(ir, export) {
                true => self.symbols.insert(ir, export, &old),
                false => name_of(ir, function_of(ir, &functions, export)?),
            };
            self.renames.add(&[&old_executable, &old_variant, &old], &[executable, variant, &name]);
            ir.set_attr(export, "sym_name", name);
            ir.set_attr(export, "ordinal", Attr::index(self.export_count));
            ir.move_op(export, InsertPoint::Before(self.module));
            self.export_count += 1;
        }
        ir.erase(source.executable);
        Ok(())
    }
}

pub fn function_of(ir: &Ir, functions: &SymbolTable, export: Op) -> Result<Op> {
    let name = name_of(ir, export);
    functions.get(&name).ok_or_else(|| ir.error(export, format!("the export @{name} has no function of that name")))
}
