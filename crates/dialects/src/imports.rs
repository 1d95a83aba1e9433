//! Functions of other modules: declarations with a name such as `@module.function`.

use crate::arith::{self, ArithBuilder};
use crate::{cf, func, function, util};
use tilery_ir::{Attr, Builder, HashMap, InsertPoint, Ir, Op, OpDef, Result, SymbolTable, Traits, Type, Value};

/// On an import, the least version of its module; on a module, its own.
pub const VERSION: &str = "vm.version";
/// Names the function to call if the import is not there.
const FALLBACK: &str = "vm.fallback";
/// The type that the import really has, with integers of other widths.
const SIGNATURE: &str = "vm.signature";
/// Marks an import that the runtime may lack.
pub const OPTIONAL: &str = "tilery.optional";
/// Marks a declaration of `() -> i1` that stands for `vm.import.resolved`, and names the import.
pub const RESOLVES: &str = "tilery.resolves";

pub fn is_import(ir: &Ir, op: Op) -> bool {
    ir.has(op, Traits::FUNCTION)
        && !function::has_body(ir, op)
        && ir.symbol_name(op).is_some_and(|name| name.contains('.'))
}

/// Spells fallbacks and signatures out in a function for each import that has one, which its callers then call.
/// Analyses thus see every call that may happen.
pub fn expand(ir: &mut Ir, module: Op) -> Result<()> {
    let members = ir.child_blocks(module).flat_map(|block| ir.iter_ops(block));
    let is_adapted = |op| [FALLBACK, SIGNATURE].iter().any(|name| ir.attr(op, name).is_some());
    let imports: Vec<Op> = members.filter(|&op| is_import(ir, op) && is_adapted(op)).collect();
    if imports.is_empty() {
        return Ok(());
    }
    let mut symbols = SymbolTable::new(ir, module);
    let mut users = ir.descendants(module);
    let mut fallbacks = HashMap::default();
    for &import in &imports {
        let Some(name) = ir.attr(import, FALLBACK) else { continue };
        let fits = |&other: &Op| {
            ir.has(other, Traits::FUNCTION) && function::signature(ir, other) == function::signature(ir, import)
        };
        let unfit =
            || ir.error(import, format!("the fallback {name} must be a function of the same type as the import"));
        fallbacks.insert(import, symbols.resolve(ir, name).filter(fits).ok_or_else(unfit)?);
    }
    let mut adapters = HashMap::default();
    for import in imports {
        let adapter = Adapter::new(ir, import)?;
        let (name, fallback_call) = adapter.build(ir, &mut symbols, fallbacks.get(&import).copied());
        users.extend(fallback_call);
        adapters.insert(adapter.name, name);
    }
    for user in users {
        let reference = if ir.has(user, Traits::CALL) { "callee" } else { "value" };
        let path = ir.attr(user, reference).and_then(Attr::as_symbol_path);
        if let Some(adapter) = path.and_then(|path| adapters.get(path.first()?)) {
            ir.set_attr(user, reference, Attr::symbol(adapter));
        }
    }
    Ok(())
}

struct Adapter {
    import: Op,
    name: String,
    call: &'static OpDef,
    end: &'static OpDef,
    /// Inputs and results, as the program declares them and as the import has them.
    declared: [Vec<Type>; 2],
    actual: [Vec<Type>; 2],
}

impl Adapter {
    fn new(ir: &Ir, import: Op) -> Result<Self> {
        let declared = function::signature(ir, import);
        let actual = ir.attr(import, SIGNATURE).map_or(Some(declared), |ty| ty.as_type()?.as_function());
        let is_integer = |ty: &Type| matches!(ty, Type::Int(..) | Type::Index);
        // A reference is the same whatever its type is called.
        let side = |declared: &[Type], actual: &[Type]| {
            let one = |(declared, actual): (&Type, &Type)| match is_integer(declared) && is_integer(actual) {
                true => Some(actual.clone()),
                false => (declared == actual || !declared.is_scalar() && !actual.is_scalar()).then(|| declared.clone()),
            };
            declared.iter().zip(actual).map(one).collect::<Option<Vec<_>>>().filter(|_| declared.len() == actual.len())
        };
        let actual = actual
            .and_then(|actual| {
                Some([side(&declared.inputs, &actual.inputs)?, side(&declared.results, &actual.results)?])
            })
            .ok_or_else(|| ir.error(import, format!("{SIGNATURE} may change only the widths of integers")))?;
        let (call, end) =
            if ir.is(import, &util::FUNC) { (&util::CALL, &util::RETURN) } else { (&func::CALL, &func::RETURN) };
        let name = ir.symbol_name(import).unwrap_or_default().to_string();
        Ok(Self { import, name, call, end, declared: [declared.inputs.clone(), declared.results.clone()], actual })
    }

    /// Returns its name, and its call of the fallback.
    fn build(&self, ir: &mut Ir, symbols: &mut SymbolTable, fallback: Option<Op>) -> (String, Option<Op>) {
        let (def, [inputs, results]) = (ir.def(self.import), &self.declared);
        let mut b = Builder::before(ir, self.import);
        let adapter = function::build(&mut b, def, "", inputs, results);
        b.set_attr(adapter, "sym_visibility", "private");
        let name = symbols.insert(&mut b, adapter, &format!("_{}", self.name.replace('.', "_")));
        let (mut block, mut fallback_call) = (b.body(adapter), None);
        let args = b.args(block).to_vec();
        if let Some(fallback) = fallback {
            let (nothing, ty) = (b.new_region(), Type::function(Vec::new(), vec![Type::I1]));
            let query = b.op(def).attr("sym_name", "").attr("sym_visibility", "private").attr("function_type", ty);
            let query = query.attr(RESOLVES, Attr::symbol(&self.name)).region(nothing).build();
            let query = symbols.insert(&mut b, query, &format!("{}.resolved", self.name));
            let region = b.regions(adapter)[0];
            let [present, absent] = [(); 2].map(|()| b.append_block(region, &[]));
            b.point = InsertPoint::End(block);
            let is_present = function::build_call(&mut b, self.call, &query, &[], &[Type::I1])[0];
            cf::cond_br(&mut b, is_present, (present, &[]), (absent, &[]));
            b.point = InsertPoint::End(absent);
            let fallback = b.symbol_name(fallback).unwrap_or_default().to_string();
            let values = function::build_call(&mut b, self.call, &fallback, &args, results);
            fallback_call = b.iter_ops(absent).next();
            b.op(self.end).operands(&values).build();
            b.set_attr(self.import, OPTIONAL, Attr::Unit);
            block = present;
        }
        b.point = InsertPoint::End(block);
        let args = resized(&mut b, &args, &self.actual[0]);
        let values = function::build_call(&mut b, self.call, &self.name, &args, &self.actual[1]);
        let values = resized(&mut b, &values, results);
        b.op(self.end).operands(&values).build();
        function::set_signature(ir, self.import, self.actual[0].clone(), self.actual[1].clone());
        ir.remove_attr(self.import, FALLBACK);
        ir.remove_attr(self.import, SIGNATURE);
        (name, fallback_call)
    }
}

fn resized(b: &mut Builder, values: &[Value], types: &[Type]) -> Vec<Value> {
    let resize = |(&value, to): (&Value, &Type)| {
        let def = match b.ty(value) {
            from if from == to => return value,
            from if from.is_index() || to.is_index() => &arith::INDEX_CAST,
            from if from.bits() > to.bits() => &arith::TRUNCI,
            &Type::I1 => &arith::EXTUI,
            _ => &arith::EXTSI,
        };
        b.cast(def, value, to)
    };
    values.iter().zip(types).map(resize).collect()
}
