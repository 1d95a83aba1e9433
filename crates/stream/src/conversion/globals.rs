//! Turns globals of tensors into globals of resources, or into constants where they never change.

use super::sizes::static_bytes;
use crate::host;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::{stream, util};
use tilery_ir::{Attr, Builder, Dense, HashMap, HashSet, InsertPoint, Ir, Op, Result, Type};

/// The values of the globals that were erased, by name.
#[derive(Default)]
pub(super) struct Constants(HashMap<String, Attr>);

impl Constants {
    pub fn loaded_by(&self, ir: &Ir, op: Op) -> Option<&Attr> {
        ir.is(op, &util::GLOBAL_LOAD).then(|| self.0.get(util::global_name(ir, op)))?
    }
}

pub(super) fn convert_all(ir: &mut Ir, module: Op) -> Result<Constants> {
    let stores = host::ops(ir, module).into_iter().filter(|&op| ir.is(op, &util::GLOBAL_STORE));
    let stored: HashSet<String> = stores.map(|store| util::global_name(ir, store).to_string()).collect();
    let (mut constants, mut variables) = (Constants::default(), Vec::new());
    for global in host::members(ir, module) {
        if !ir.is(global, &util::GLOBAL) || !util::global_type(ir, global).is_tensor() {
            continue;
        }
        static_bytes(ir, global, util::global_type(ir, global))?;
        let name = ir.symbol_name(global).unwrap_or_default().to_string();
        let is_computed = stored.contains(&name) && !util::is_mutable(ir, global);
        let value = match ir.remove_attr(global, "initial_value") {
            Some(value) if value.as_dense().is_some() => Some(value),
            Some(_) => return Err(ir.error(global, format!("the value of @{name} must be a dense constant"))),
            None if is_computed => None,
            None => Some(zeros(ir, global)?),
        };
        ir.set_attr(global, "type", stream::resource());
        match value {
            Some(value) if stored.contains(&name) || as_fill(&value).is_some() => variables.push((name, value)),
            Some(value) => {
                constants.0.insert(name, value);
                ir.erase(global);
            }
            None => {}
        }
    }
    if !variables.is_empty() {
        let first = host::functions(ir, module).first().copied();
        let point = first.map_or(InsertPoint::End(ir.body(module)), InsertPoint::Before);
        let location = ir.location(module).clone();
        util::initializer(&mut Builder::new(ir, point, location), |b| {
            for (name, value) in variables {
                let initial = build(b, value);
                util::store_global(b, &name, b.result(initial));
            }
        });
    }
    Ok(constants)
}

fn build(b: &mut Builder, value: Attr) -> Op {
    let Some((pattern, size)) = as_fill(&value) else { return super::constant(b, value) };
    let operands = [b.constant(Attr::i32(pattern)), b.index(size)];
    b.op(&stream::ASYNC_SPLAT).operands(&operands).results([stream::resource()]).build()
}

/// The pattern and size of a constant that is better filled in when the module loads than stored in it.
fn as_fill(value: &Attr) -> Option<(i32, i64)> {
    const SMALLEST_FILL: usize = 4096;
    let splat = value.as_dense().filter(|dense| dense.is_splat())?;
    let size = splat.len().checked_mul(splat.element_bytes()).filter(|&size| size >= SMALLEST_FILL)?;
    let repeated = splat.data().repeat(4);
    let (words, _) = repeated.as_chunks::<4>();
    let pattern = words.iter().all(|word| *word == words[0]).then(|| i32::from_le_bytes(words[0]))?;
    Some((pattern, i64::try_from(size.checked_next_multiple_of(4)?).ok()?))
}

/// What a global without a value starts as. Its dynamic sizes start as 0.
fn zeros(ir: &Ir, global: Op) -> Result<Attr> {
    let ty = util::global_type(ir, global);
    let bytes = if ty.has_static_shape() { static_bytes(ir, global, ty)? } else { 0 };
    Ok(Dense::from_bits(Type::tensor([bytes], Type::I8), [0]).into())
}
