//! Carries out the `pdl.rewrite` of a pattern that has matched.

use super::{Bindings, Entity, natives};
use tilery_dialects::pdl::{self, REPLACE};
use tilery_ir::{Attrs, Builder, InsertPoint, Ir, Op, Result, Type};

/// New ops stand before `root`, or where it stood.
pub(super) fn run(mut bindings: Bindings, pattern: Op, b: &mut Builder, root: Op) -> Result<()> {
    let script = bindings.script;
    let rewrite = script.terminator(script.body(pattern));
    let steps = if script.attr(rewrite, "name").is_some() { vec![rewrite] } else { script.ops(script.body(rewrite)) };
    b.point = InsertPoint::Before(root);
    for step in steps {
        let given = bindings.all(script.operands(step));
        let made = bindings.perform(b, step, &given).map_err(|why| script.error(step, why))?;
        bindings.entities.extend(script.results(step).iter().copied().zip(made));
    }
    Ok(())
}

fn is_live(ir: &Ir, entity: &Entity) -> bool {
    match entity {
        Entity::Op(op) => ir.is_live(*op),
        Entity::Value(value) => ir.producer(*value).is_none_or(|op| ir.is_live(op)),
        Entity::Range(members) => members.iter().all(|member| is_live(ir, member)),
        Entity::Attr(_) | Entity::Type(_) => true,
    }
}

fn joined(entities: &[Entity]) -> Entity {
    Entity::Range(entities.iter().flat_map(Entity::members).cloned().collect())
}

impl Bindings<'_> {
    fn perform(&self, b: &mut Builder, step: Op, given: &[Entity]) -> Result<Option<Entity>, String> {
        if !given.iter().all(|entity| is_live(b, entity)) {
            return Err("uses what its rewrite has erased".into());
        }
        let script = self.script;
        match (script.name(step), given) {
            ("pdl.rewrite" | "pdl.apply_native_rewrite", _) => natives::annotate(b, given).map(|()| None),
            ("pdl.range", _) => Ok(Some(joined(given))),
            ("pdl.operation", _) => self.build(b, step).map(|op| Some(Entity::Op(op))),
            ("pdl.erase", &[Entity::Op(op)]) if !b.is_unused(op) => {
                Err(format!("erases a '{}' that is in use", b.name(op)))
            }
            ("pdl.erase", &[Entity::Op(op)]) => {
                step_past(b, op);
                b.erase(op);
                Ok(None)
            }
            ("pdl.replace", &[Entity::Op(op), ref others @ ..]) => {
                let values =
                    if let &[Entity::Op(new)] = others { b.results(new).to_vec() } else { joined(others).values() };
                if values.len() != b.results(op).len() || values.iter().any(|&value| b.producer(value) == Some(op)) {
                    return Err(format!("needs another value for each result of the '{}'", b.name(op)));
                }
                step_past(b, op);
                b.replace_op(op, &values);
                Ok(None)
            }
            _ => self.derived(b, step).map(Some).ok_or_else(|| "asks for a result that the op does not have".into()),
        }
    }

    fn build(&self, b: &mut Builder, step: Op) -> Result<Op, String> {
        let (script, name) = (self.script, self.script.str_attr(step, "opName").unwrap_or_default());
        let def = tilery_dialects::registry().ops.get(name).ok_or_else(|| format!("builds the unknown op '{name}'"))?;
        let mut attrs = Attrs::default();
        for (name, handle) in pdl::named_attributes(script, step) {
            self.entities[&handle].attr().into_iter().for_each(|attr| attrs.set(name.to_string(), attr.clone()));
        }
        let groups = self.all(script.port(step, "operandValues"));
        if def.has_operand_segments() && groups.len() > def.operands.len() {
            return Err(format!(
                "needs a handle for each of the {} groups of operands of '{name}'",
                def.operands.len()
            ));
        }
        let types = match script.port(step, "typeValues") {
            [] => self.replaced_types(b, step),
            handles => joined(&self.all(handles)).types(),
        };
        Ok(groups
            .iter()
            .fold(b.op(def), |new, group| new.operands(&group.values()))
            .attrs(attrs)
            .results(types)
            .build())
    }

    /// The result types of the op that the one which `step` builds will replace.
    fn replaced_types(&self, ir: &Ir, step: Op) -> Vec<Type> {
        let script = self.script;
        let replaces = |&user: &Op| script.is(user, &REPLACE) && script.operand(user, 0) != script.result(step);
        let replace = script.users(script.result(step)).into_iter().find(replaces);
        let old = replace.and_then(|replace| self.entities.get(&script.operand(replace, 0))?.op());
        old.map_or(Vec::new(), |old| ir.types(ir.results(old)))
    }
}

/// Keeps the builder's place valid when `op` goes.
fn step_past(b: &mut Builder, op: Op) {
    let here = match b.point {
        InsertPoint::Before(next) => Some(next),
        InsertPoint::End(block) => b.block_owner(block),
    };
    if here.is_some_and(|here| here == op || b.is_within(here, op)) {
        b.point = InsertPoint::after(b, op);
    }
}
