//! Gives a module of several tuning specs one entry point that runs them all.

use super::{DEFAULT_ENTRYPOINT, DEFAULT_ENTRYPOINT_ATTR, entry_points};
use tilery_dialects::function;
use tilery_dialects::transform::matchers::{self, FOREACH_MATCH};
use tilery_dialects::transform::{ANY_OP, ENTRYPOINT_ATTR, INCLUDE, NAMED_SEQUENCE, SUPPRESS, YIELD};
use tilery_ir::{Attr, Attrs, Builder, HashMap, InsertPoint, Ir, Op, Result, SymbolTable, Value, builtin};
use tilery_passes::Pass;

pub static LINK_TUNING_SPECS: Pass = Pass::new(
    "iree-codegen-link-tuning-specs",
    "Adds an entry point @__kernel_config that runs the tuning specs of the nested modules, in order",
    |ir, root, _| link(ir, root),
);

pub(super) fn link(ir: &mut Ir, root: Op) -> Result<()> {
    let is_spec = |&op: &Op| ir.is(op, &builtin::MODULE) && !entry_points(ir, op).is_empty();
    let specs: Vec<Op> = ir.child_blocks(root).flat_map(|block| ir.iter_ops(block)).filter(is_spec).collect();
    let tables: Vec<Option<Op>> = specs.iter().map(|&spec| default_table(ir, spec)).collect::<Result<_>>()?;
    if specs.is_empty() {
        return Ok(());
    } else if let Some(taken) = ir.find_symbol(root, DEFAULT_ENTRYPOINT) {
        let error = ir.error(taken, format!("@{DEFAULT_ENTRYPOINT} is the name that linking gives its entry point"));
        return Err(error.help("move this sequence into a nested module"));
    }
    match tables.into_iter().collect::<Option<Vec<Op>>>() {
        Some(tables) => merge(ir, root, &tables),
        None => include(ir, root, &specs),
    }
    Ok(())
}

/// The one `foreach_match` of a spec that promises to be nothing else.
pub(super) fn default_table(ir: &Ir, spec: Op) -> Result<Option<Op>> {
    if ir.attr(spec, DEFAULT_ENTRYPOINT_ATTR).is_none() {
        return Ok(None);
    }
    let broken = |op: Op, what: &str| {
        let error = ir.error(op, format!("a spec with {DEFAULT_ENTRYPOINT_ATTR} needs {what}"));
        Err(error.help("mend that, or remove the attribute from the module"))
    };
    let entry = match entry_points(ir, spec)[..] {
        [entry] if ir.symbol_name(entry) == Some(DEFAULT_ENTRYPOINT) => entry,
        _ => return broken(spec, &format!("exactly one entry point, named @{DEFAULT_ENTRYPOINT}")),
    };
    let is_plain = |table: Op| {
        ir.is(table, &FOREACH_MATCH)
            && ir.operands(table).len() == 1
            && ir.results(table).len() == 1
            && ["restrict_root", "flatten_results"].iter().all(|flag| ir.attr(table, flag).is_none())
    };
    match ir.child_blocks(entry).flat_map(|block| ir.iter_ops(block)).collect::<Vec<Op>>()[..] {
        [table, _] if is_plain(table) => Ok(Some(table)),
        _ => broken(entry, "an entry point that is one transform.foreach_match with one handle and no flags"),
    }
}

fn add_entry_point(ir: &mut Ir, root: Op, body: impl FnOnce(&mut Builder, Value) -> Value) {
    let (handle, location, end) =
        ([ANY_OP.ty(Attrs::default())], ir.location(root).clone(), InsertPoint::End(ir.body(root)));
    let mut b = Builder::new(ir, end, location);
    let entry = function::build(&mut b, &NAMED_SEQUENCE, DEFAULT_ENTRYPOINT, &handle, &handle);
    b.point = InsertPoint::End(b.body(entry));
    let kernel = b.args(b.body(entry))[0];
    let result = body(&mut b, kernel);
    b.op(&YIELD).operand(result).build();
    function::set_arg_attr(ir, entry, 0, "transform.consumed", Attr::Unit);
    ir.set_attr(entry, ENTRYPOINT_ATTR, Attr::Unit);
}

/// Each spec stays in its module, and sees what the earlier ones did.
fn include(ir: &mut Ir, root: Op, specs: &[Op]) {
    let (mut symbols, mut references) = (SymbolTable::new(ir, root), Vec::new());
    for &spec in specs {
        let module = ir.symbol_name(spec).map(String::from).unwrap_or_else(|| symbols.insert(ir, spec, "spec"));
        let names = entry_points(ir, spec).into_iter().filter_map(|entry| ir.symbol_name(entry));
        references.extend(names.map(|name| Attr::nested_symbol(&[&module, name])));
    }
    add_entry_point(ir, root, |b, kernel| {
        for reference in references {
            let ty = b.ty(kernel).clone();
            let call =
                b.op(&INCLUDE).attr("target", reference).attr("failure_propagation_mode", Attr::i32(SUPPRESS as i32));
            call.operand(kernel).value(ty);
        }
        kernel
    });
}

/// One table with the entries of all, so that the first spec to match an op is the only one.
fn merge(ir: &mut Ir, root: Op, tables: &[Op]) {
    let (mut symbols, mut entries) = (SymbolTable::new(ir, root), Vec::new());
    for &table in tables {
        let entry = ir.parent(table).expect("it is in a sequence");
        let spec = ir.parent(entry).expect("that is in a module");
        let (contents, mut names) = (ir.descendants(spec), HashMap::default());
        for op in ir.ops(ir.body(spec)).into_iter().filter(|&op| op != entry) {
            if let Some(old) = ir.symbol_name(op).map(String::from) {
                names.insert(old.clone(), symbols.insert(ir, op, &old));
                ir.move_op(op, InsertPoint::Before(spec));
            }
        }
        for op in contents {
            for name in ["target", "matchers", "actions"] {
                if let Some(reference) = ir.attr(op, name) {
                    ir.set_attr(op, name, renamed(reference, &names));
                }
            }
        }
        entries.extend(matchers::entries(ir, table).map(|(matcher, action)| (matcher.clone(), action.clone())));
        ir.erase(spec);
    }
    let (matchers, actions): (Vec<Attr>, Vec<Attr>) = entries.into_iter().unzip();
    add_entry_point(ir, root, |b, kernel| {
        let ty = b.ty(kernel).clone();
        let table = b.op(&FOREACH_MATCH).attr("matchers", Attr::array(matchers)).attr("actions", Attr::array(actions));
        table.operand(kernel).value(ty)
    });
    if entry_points(ir, root).len() == 1 {
        ir.set_attr(root, DEFAULT_ENTRYPOINT_ATTR, Attr::Unit);
    }
}

fn renamed(attr: &Attr, names: &HashMap<String, String>) -> Attr {
    match attr {
        Attr::Array(list) => Attr::array(list.iter().map(|entry| renamed(entry, names))),
        Attr::Symbol(path) => {
            Attr::Symbol([names.get(&path[0]).unwrap_or(&path[0])].into_iter().chain(&path[1..]).cloned().collect())
        }
        other => other.clone(),
    }
}
