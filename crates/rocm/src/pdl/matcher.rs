//! Finds what each handle of a pattern stands for, from its root down through operands and up through users.

use super::{Bindings, Entity, natives};
use tilery_dialects::pdl::{self, APPLY_NATIVE_CONSTRAINT, OPERATION};
use tilery_ir::{Ir, Op, Value};

pub(super) fn find<'a>(script: &'a Ir, pattern: Op, ir: &Ir, root: Op) -> Option<Bindings<'a>> {
    let mut steps = script.ops(script.body(pattern));
    let rewrite = steps.pop()?;
    let last = || steps.iter().rfind(|&&op| script.is(op, &OPERATION)).map(|&op| script.result(op));
    let handle = script.port(rewrite, "root").first().copied().or_else(last)?;
    let mut bindings = Bindings { script, entities: Default::default() };
    bindings.bind(ir, handle, Entity::Op(root))?;
    bindings.complete(ir, &steps)
}

impl Bindings<'_> {
    /// Tries each user of a bound value for the ops that are still open, and then holds the match to its constraints.
    fn complete(mut self, ir: &Ir, steps: &[Op]) -> Option<Self> {
        let script = self.script;
        for &step in steps {
            if let Some(entity) = self.derived(ir, step) {
                self.bind(ir, script.result(step), entity)?;
            }
        }
        let is_open = |step: &&Op| script.results(**step).iter().any(|handle| !self.entities.contains_key(handle));
        let with_a_value = |&step: &Op| {
            let mut bound = script.port(step, "operandValues").iter().filter_map(|handle| self.entities.get(handle));
            Some((step, bound.find_map(|entity| entity.values().first().copied())?))
        };
        if let Some((step, value)) =
            steps.iter().filter(is_open).filter(|&&step| script.is(step, &OPERATION)).find_map(with_a_value)
        {
            return ir.users(value).into_iter().find_map(|user| {
                let mut trial = self.clone();
                trial.bind(ir, script.result(step), Entity::Op(user))?;
                trial.complete(ir, steps)
            });
        }
        let holds = |&step: &Op| {
            let is_negated = script.int_attr(step, "isNegated") == Some(1);
            natives::holds(ir, script.str_attr(step, "name").unwrap_or_default(), &self.all(script.operands(step)))
                != is_negated
        };
        let mut constraints = steps.iter().filter(|&&step| script.is(step, &APPLY_NATIVE_CONSTRAINT));
        (!steps.iter().any(|step| is_open(&step)) && constraints.all(holds)).then_some(self)
    }

    /// `None` if the handle cannot stand for the entity.
    fn bind(&mut self, ir: &Ir, handle: Value, entity: Entity) -> Option<()> {
        if let Some(known) = self.entities.get(&handle) {
            return (*known == entity).then_some(());
        }
        let (script, step) = (self.script, self.script.producer(handle)?);
        self.entities.insert(handle, entity.clone());
        let part = script.operands(step).first().copied();
        match (script.name(step), &entity, part) {
            ("pdl.operation", &Entity::Op(op), _) => self.bind_parts(ir, step, op),
            ("pdl.result" | "pdl.results", _, Some(parent)) => {
                if let Some(&value) = entity.values().first() {
                    self.bind(ir, parent, Entity::Op(ir.producer(value)?))?;
                }
                (self.derived(ir, step)? == entity).then_some(())
            }
            (_, Entity::Attr(attr), Some(ty)) => self.bind(ir, ty, Entity::Type(attr.ty()?)),
            (_, &Entity::Value(value), Some(ty)) => self.bind(ir, ty, Entity::Type(ir.ty(value).clone())),
            (_, _, Some(types)) => self.bind(ir, types, Entity::of_types(ir.types(&entity.values()))),
            _ => self.derived(ir, step).is_none_or(|constant| constant == entity).then_some(()),
        }
    }

    fn bind_parts(&mut self, ir: &Ir, step: Op, op: Op) -> Option<()> {
        let script = self.script;
        script.str_attr(step, "opName").is_none_or(|name| name == ir.name(op)).then_some(())?;
        for (name, handle) in pdl::named_attributes(script, step) {
            self.bind(ir, handle, Entity::Attr(ir.attr(op, name)?.clone()))?;
        }
        let lists = [
            ("operandValues", Entity::of_values(ir.operands(op)), ir.def(op).operands),
            ("typeValues", Entity::of_types(ir.types(ir.results(op))), ir.def(op).results),
        ];
        for (list, all, ports) in lists {
            let (handles, mut rest) = (script.port(step, list), all.members());
            let ranges = handles.iter().filter(|&&handle| pdl::is_range(script.ty(handle))).count();
            for (number, &handle) in handles.iter().enumerate() {
                // One range takes what the other handles leave. With more, each handle is one of the op's groups.
                let is_range = pdl::is_range(script.ty(handle));
                let count = match ranges {
                    _ if !is_range => 1,
                    1 => rest.len().checked_sub(handles.len() - number - 1)?,
                    _ => ir.port(op, ports.get(number)?.name).len(),
                };
                let (taken, later) = rest.split_at_checked(count)?;
                self.bind(ir, handle, if is_range { Entity::Range(taken.to_vec()) } else { taken[0].clone() })?;
                rest = later;
            }
            rest.is_empty().then_some(())?;
        }
        Some(())
    }
}
