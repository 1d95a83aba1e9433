//! Makes each named parameter the initial value of a global of tensors.

use tilery_dialects::parameter::{self, LENGTH_KEY, Named, Writes};
use tilery_dialects::{arith, flow, tensor, util};
use tilery_ir::{Attr, Builder, Error, HashMap, InsertPoint, Ir, Op, Result, SymbolTable, Traits, Type, Value};
use tilery_passes::{Options, Pass};

pub static OUTLINE_PARAMETERS: Pass =
    Pass::new("tilery-outline-parameters", "Moves the named parameters of constants into globals", outline);

pub static OUTLINE_FIXED_LOADS: Pass = Pass::new(
    "tilery-outline-fixed-parameter-loads",
    "Turns each flow.parameter.load that always gives the same tensor into a global, which can be packed once",
    |ir, module, _| {
        let (writes, mut globals) = (Writes::within(ir, module), Globals::new(ir, module)?);
        for load in ir.find_all(module, &flow::PARAMETER_LOAD) {
            // One in a branch or a loop may be out of range where it does not run.
            let function = ir.parent(load).filter(|&parent| ir.has(parent, Traits::FUNCTION));
            let is_certain = function.is_some_and(|function| ir.block_of(load) == Some(ir.body(function)));
            if let Some(value) = writes.fixed_value(ir, load).filter(|_| is_certain) {
                let loaded = globals.load(&mut Builder::before(ir, load), value);
                ir.replace_op(load, &[loaded]);
            }
        }
        Ok(())
    },
);

struct Globals {
    /// Before the first function.
    point: InsertPoint,
    symbols: SymbolTable,
    names: HashMap<Attr, String>,
}

impl Globals {
    fn new(ir: &Ir, module: Op) -> Result<Self> {
        if !ir.has(module, Traits::SYMBOL_TABLE) {
            return Err(ir.error(module, "parameters are globals of a module, so this pass must run on one"));
        }
        let first = ir.iter_ops(ir.body(module)).find(|&op| ir.has(op, Traits::FUNCTION));
        let point = first.map_or(InsertPoint::End(ir.body(module)), InsertPoint::Before);
        Ok(Self { point, symbols: SymbolTable::new(ir, module), names: HashMap::default() })
    }

    /// The value of a named parameter with a type.
    fn load(&mut self, b: &mut Builder, value: Attr) -> Value {
        let (named, ty) = (Named::of(&value).expect("it is a parameter"), value.ty().expect("it has a type"));
        if !ty.is_tensor() {
            let holder = self.load(b, named.with_type(Type::tensor([], ty)));
            return tensor::extract(b, holder, &[]);
        }
        let name = self.names.entry(value).or_insert_with_key(|value| {
            let global = util::global(&mut b.at(self.point), "", ty.clone(), Some(value.clone()));
            self.symbols.insert(b, global, "__parameter")
        });
        util::load_global(b, name, ty)
    }
}

fn outline(ir: &mut Ir, module: Op, _: &Options) -> Result<()> {
    let mut globals = Globals::new(ir, module)?;
    for op in ir.descendants(module) {
        let mut b = Builder::before(ir, op);
        if b.is(op, &flow::PARAMETER_WRITE) {
            // The write keeps its place because it has an effect.
            let (source, result) = (b.get(op, "source"), b.result(op));
            b.replace_uses(result, source);
        } else if b.is(op, &util::GLOBAL) {
            complete_global(&mut b, &mut globals, op)?;
        } else if b.is(op, &arith::CONSTANT) || b.is(op, &flow::TENSOR_CONSTANT) {
            let (value, ty) = (b.attr(op, "value").expect("it is required").clone(), b.ty(b.result(op)).clone());
            let is_in_function = b.ancestors(op).any(|outer| b.has(outer, Traits::FUNCTION));
            let replacement = match Named::of(&value) {
                Some(_) if !is_in_function => return Err(b.error(op, "this parameter must be used in a function")),
                Some(named) => check(&b, op, named, &ty).map(|()| globals.load(&mut b, value.clone()))?,
                None if b.is(op, &flow::TENSOR_CONSTANT) => crate::mlir::constant_of_any_sign(&mut b, value),
                None => continue,
            };
            b.replace_op(op, &[replacement]);
        }
    }
    Ok(())
}

/// Gives the parameter the global's type. A scalar is read from a tensor.
fn complete_global(b: &mut Builder, globals: &mut Globals, global: Op) -> Result<()> {
    let ty = util::global_type(b, global).clone();
    let Some(named) = Named::of_global(b, global) else { return Ok(()) };
    check(b, global, named, &ty)?;
    let (value, name) = (named.with_type(ty.clone()), b.symbol_name(global).unwrap_or_default().to_string());
    if ty.is_tensor() {
        b.set_attr(global, "initial_value", value);
        return Ok(());
    }
    b.remove_attr(global, "initial_value");
    b.point = InsertPoint::start(b, b.block_of(global).expect("the global is in a module"));
    util::initializer(b, |b| {
        let scalar = globals.load(b, value);
        util::store_global(b, &name, scalar);
    });
    Ok(())
}

fn check(ir: &Ir, op: Op, named: Named, ty: &Type) -> Result<()> {
    let error = |what: String| -> Error { ir.error(op, format!("the parameter '{}' {what}", named.key)) };
    if ty.is_tensor() && !ty.has_static_shape() {
        let help = "give its sizes, or read it with flow.parameter.load, which takes them as values";
        return Err(error(format!("needs a static shape, not {ty}")).help(help));
    }
    let length = parameter::byte_length(ty).filter(|_| ty.is_tensor() || ty.shaped().is_none());
    let length = length.ok_or_else(|| error(format!("cannot be a {ty}")))?;
    match named.config.and_then(|config| config.int(LENGTH_KEY)) {
        Some(given) if given < length => Err(error(format!("is given {given} bytes, but a {ty} takes {length}"))),
        _ => Ok(()),
    }
}
