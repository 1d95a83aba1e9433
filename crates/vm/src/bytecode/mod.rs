//! Writes a `vm.module` as a `.vmfb` file.

pub(crate) mod check;
mod debug;
mod function;
mod registers;
mod remap;

use crate::ordinals;
use debug::Locations;
use std::io;
use tilery_abi::module::{Attributes, Dependency, Export, Import, Module, Rodata};
use tilery_dialects::function::signature;
use tilery_dialects::{composite, vm};
use tilery_ir::{Attr, Error, HashSet, Ir, Op, OpDef, Result, SymbolTable, Type};

/// On the root, it leaves the debug database out of the file.
pub const STRIP_ATTR: &str = "tilery.strip_debug_info";

const RUN_THE_PIPELINE: &str = "run iree-vm-transformation-pipeline first";
/// Every segment of constant bytes in a file starts on a multiple of this.
const RODATA_ALIGNMENT: i64 = 64;

/// What the functions of a module refer to.
struct Tables {
    symbols: SymbolTable,
    types: Vec<String>,
    locations: Locations,
}

impl Tables {
    fn target(&self, ir: &Ir, op: Op, reference: &str) -> Option<Op> {
        self.symbols.resolve(ir, ir.attr(op, reference)?)
    }

    /// `None` stands for any type.
    fn type_index(&mut self, ty: Option<&Type>) -> u32 {
        let name = ty.and_then(vm::object_type).map_or_else(|| "!vm.opaque".to_string(), Type::to_string);
        let known = self.types.iter().position(|known| *known == name);
        known.unwrap_or_else(|| {
            self.types.push(name);
            self.types.len() - 1
        }) as u32
    }
}

/// `root` is, or directly holds, one verified `vm.module` that has been through [`crate::PIPELINE`].
pub fn write_bytecode(ir: &Ir, root: Op, out: &mut dyn io::Write) -> Result<()> {
    let module = match crate::modules(ir, root)[..] {
        [module] if ordinals::are_allocated(ir, module) => module,
        [] | [_] => return Err(ir.error(root, "this is not a finished vm.module").help(RUN_THE_PIPELINE)),
        [_, second, ..] => return Err(ir.error(second, "a file holds one vm.module").help("compile each by itself")),
    };
    let members = |def: &'static OpDef| ir.iter_ops(ir.body(module)).filter(move |&op| ir.is(op, def));
    if let Some(initializer) = members(&vm::INITIALIZER).next() {
        return Err(ir.error(initializer, "an initializer has no encoding").help(RUN_THE_PIPELINE));
    }
    if let Some(op) = members(&vm::RODATA).find(|&op| ir.int_attr(op, "alignment") > Some(RODATA_ALIGNMENT)) {
        return Err(ir.error(op, format!("constant bytes can be aligned to at most {RODATA_ALIGNMENT}")));
    }
    check::module(ir, module)?;

    let mut tables =
        Tables { symbols: SymbolTable::new(ir, module), types: Vec::new(), locations: Locations::default() };
    let functions = members(&vm::FUNC).map(|op| function::encode(ir, op, &mut tables)).collect::<Result<_>>()?;
    let runs: Vec<_> = members(&vm::RODATA).filter_map(|op| ir.attr(op, "value")).map(composite::runs).collect();
    let rodata = runs.iter().map(|runs| Rodata {
        parts: runs.iter().flat_map(|(piece, count)| std::iter::repeat_n(&piece[..], *count)).collect(),
    });
    let imports = members(&vm::IMPORT).map(|op| Import {
        name: ir.symbol_name(op).unwrap_or_default().into(),
        signature: signature_string(ir, op),
        optional: ir.attr(op, "is_optional").is_some(),
    });
    let counts = ir.attr(module, "ordinal_counts").and_then(|counts| counts.as_instance(&vm::ORDINAL_COUNTS));
    let count = |name| counts.and_then(|counts| counts.get(name)?.as_int()).unwrap_or_default() as u32;
    let module = Module {
        name: ir.symbol_name(module).unwrap_or_default().into(),
        version: ir.int_attr(module, "version").unwrap_or_default() as u32,
        attributes: reflection(ir, module),
        dependencies: dependencies(ir, members(&vm::IMPORT))?,
        imports: imports.collect(),
        exports: exports(ir, members(&vm::EXPORT), &tables)?,
        types: tables.types,
        functions,
        rodata: rodata.collect(),
        global_bytes: count("global_bytes"),
        global_refs: count("global_refs"),
        debug: ir.attr(root, STRIP_ATTR).is_none().then_some(tables.locations.database),
    };
    module.write(out).map_err(|why| Error::new(format!("cannot write the module: {why}")))
}

fn exports(ir: &Ir, ops: impl Iterator<Item = Op>, tables: &Tables) -> Result<Vec<Export>> {
    let mut names = HashSet::default();
    ops.map(|op| {
        let name = ir.str_attr(op, "export_name").unwrap_or_default();
        if !names.insert(name) {
            return Err(ir.error(op, format!("the name '{name}' is exported twice")));
        }
        let function = tables.target(ir, op, "function_ref").and_then(|function| ir.int_attr(function, "ordinal"));
        Ok(Export { name: name.into(), function: function.expect("a verified export names a function") as u32 })
    })
    .collect()
}

fn dependencies(ir: &Ir, imports: impl Iterator<Item = Op>) -> Result<Vec<Dependency>> {
    let mut dependencies: Vec<Dependency> = Vec::new();
    for import in imports {
        let full_name = ir.symbol_name(import).unwrap_or_default();
        let Some((name, _)) = full_name.split_once('.') else {
            let error = ir.error(import, format!("@{full_name} is declared, but not defined"));
            return Err(error.help("give it a body, or name the module that it comes from, as in @module.function"));
        };
        let index = dependencies.iter().position(|known| known.name == name).unwrap_or_else(|| {
            dependencies.push(Dependency { name: name.into(), minimum_version: 0, optional: true });
            dependencies.len() - 1
        });
        if ir.attr(import, "is_optional").is_none() {
            let (dependency, version) = (&mut dependencies[index], ir.int_attr(import, "minimum_version"));
            dependency.minimum_version = dependency.minimum_version.max(version.unwrap_or_default() as u32);
            dependency.optional = false;
        }
    }
    Ok(dependencies)
}

fn reflection(ir: &Ir, op: Op) -> Attributes {
    let entries = ir.attr(op, "iree.reflection").and_then(Attr::as_dict).into_iter().flat_map(|entries| entries.iter());
    let text = |value: &Attr| match value {
        Attr::Str(text) => text.to_string(),
        Attr::Int(number, _) => number.to_string(),
        other => other.to_string(),
    };
    entries.map(|(key, value)| (key.to_string(), text(value))).collect()
}

/// Such as `0iICrD_i`.
pub(crate) fn signature_string(ir: &Ir, function: Op) -> String {
    let letters = |types: &[Type]| types.iter().map(|ty| registers::kind_of(ty).letter()).collect::<String>();
    let or_void = |letters: String| if letters.is_empty() { "v".to_string() } else { letters };
    let signature = signature(ir, function);
    let inputs = signature.inputs.iter().enumerate().map(|(index, ty)| {
        let tuple = letters(vm::tuple_parts(ty));
        if vm::is_variadic_parameter(ir, function, index) { format!("C{tuple}D") } else { tuple }
    });
    format!("0{}_{}", or_void(inputs.collect()), or_void(letters(&signature.results)))
}
