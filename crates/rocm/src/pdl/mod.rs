//! The interpreter of `pdl` patterns.

mod matcher;
mod natives;
mod rewriter;

use tilery_dialects::pdl::{self, PATTERN};
use tilery_ir::{Attr, Error, HashMap, Ir, Module, Op, Result, Traits, Type, Value};
use tilery_passes::{Pass, rewrite_greedily};

pub(crate) static APPLY_PDL_PATTERNS: Pass = Pass::new(
    "tilery-apply-pdl-patterns",
    "Applies the module's own pdl.patterns to its functions, and removes them",
    |ir, root, _| {
        let library = Module::extract(ir, root);
        let patterns = Patterns::new([&library])?;
        ir.find_all(root, &PATTERN).into_iter().for_each(|pattern| ir.erase(pattern));
        functions(ir, root).into_iter().try_for_each(|function| patterns.apply(ir, function))?;
        tilery_ir::verify(ir, root).map_err(|error| error.help("a pattern left this"))
    },
);

/// So many rewrites for each op show that the patterns undo each other, or match what they make.
const MOST_REWRITES: usize = 100;

/// Those at or within `root` that have a body.
pub(crate) fn functions(ir: &Ir, root: Op) -> Vec<Op> {
    let has_body = |&op: &Op| ir.has(op, Traits::FUNCTION) && ir.child_blocks(op).next().is_some();
    std::iter::once(root).chain(ir.descendants(root)).filter(has_body).collect()
}

/// What a handle stands for.
#[derive(Clone, PartialEq)]
enum Entity {
    Attr(Attr),
    Op(Op),
    Type(Type),
    Value(Value),
    Range(Vec<Entity>),
}

impl Entity {
    fn of_values(values: &[Value]) -> Self {
        Self::Range(values.iter().copied().map(Self::Value).collect())
    }

    fn of_types(types: impl IntoIterator<Item = Type>) -> Self {
        Self::Range(types.into_iter().map(Self::Type).collect())
    }

    fn members(&self) -> &[Self] {
        if let Self::Range(members) = self { members } else { std::slice::from_ref(self) }
    }

    fn values(&self) -> Vec<Value> {
        self.members()
            .iter()
            .filter_map(|each| if let Self::Value(value) = each { Some(*value) } else { None })
            .collect()
    }

    fn types(&self) -> Vec<Type> {
        self.members()
            .iter()
            .filter_map(|each| if let Self::Type(ty) = each { Some(ty.clone()) } else { None })
            .collect()
    }

    fn op(&self) -> Option<Op> {
        if let Self::Op(op) = self { Some(*op) } else { None }
    }

    fn attr(&self) -> Option<&Attr> {
        if let Self::Attr(attr) = self { Some(attr) } else { None }
    }
}

/// The entity of each handle, as far as a pattern has come.
#[derive(Clone)]
struct Bindings<'a> {
    script: &'a Ir,
    entities: HashMap<Value, Entity>,
}

impl Bindings<'_> {
    fn all(&self, handles: &[Value]) -> Vec<Entity> {
        handles.iter().map(|handle| self.entities[handle].clone()).collect()
    }

    /// What the pattern's `op` states as a constant, or as results of an op that is bound.
    fn derived(&self, ir: &Ir, op: Op) -> Option<Entity> {
        let script = self.script;
        match script.name(op) {
            "pdl.attribute" => script.attr(op, "value").cloned().map(Entity::Attr),
            "pdl.type" => script.attr(op, "constantType")?.as_type().cloned().map(Entity::Type),
            "pdl.types" => Some(Entity::of_types(
                script.attr(op, "constantTypes")?.as_array()?.iter().filter_map(Attr::as_type).cloned(),
            )),
            name @ ("pdl.result" | "pdl.results") => {
                let parent = self.entities.get(&script.operand(op, 0))?.op()?;
                let group = match script.int_attr(op, "index").map(|index| index as usize) {
                    None => ir.results(parent),
                    Some(index) if name == "pdl.results" && ir.def(parent).registered => {
                        ir.port(parent, ir.def(parent).results.get(index)?.name)
                    }
                    Some(index) => std::slice::from_ref(ir.results(parent).get(index)?),
                };
                match group {
                    _ if pdl::is_range(script.ty(script.result(op))) => Some(Entity::of_values(group)),
                    &[only] => Some(Entity::Value(only)),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// The patterns of some verified modules, those of the highest benefit first.
pub(crate) struct Patterns<'a>(Vec<(&'a Ir, Op)>);

impl<'a> Patterns<'a> {
    pub fn new(libraries: impl IntoIterator<Item = &'a Module>) -> Result<Self> {
        let mut patterns = Vec::new();
        for Module { ir, root } in libraries {
            ir.descendants(*root).into_iter().try_for_each(|op| natives::check_use(ir, op))?;
            patterns.extend(ir.find_all(*root, &PATTERN).into_iter().map(|pattern| (ir, pattern)));
        }
        patterns.sort_by_key(|&(ir, pattern)| std::cmp::Reverse(ir.int_attr(pattern, "benefit")));
        Ok(Self(patterns))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Rewrites the ops within `root` until no pattern matches.
    pub fn apply(&self, ir: &mut Ir, root: Op) -> Result<()> {
        if self.is_empty() {
            return Ok(());
        }
        let (mut budget, mut failure) = (MOST_REWRITES * ir.descendants(root).len(), None::<Error>);
        rewrite_greedily(ir, root, |b, op| {
            let matches = |&(script, pattern): &(&'a Ir, Op)| Some((pattern, matcher::find(script, pattern, b, op)?));
            let Some((pattern, bindings)) = self.0.iter().filter(|_| failure.is_none()).find_map(matches) else {
                return false;
            };
            if budget == 0 {
                let error = bindings.script.error(pattern, "this pattern never stops matching");
                failure = Some(error.help("have its rewrite change something that it tests, such as an attribute"));
                return false;
            }
            budget -= 1;
            failure = rewriter::run(bindings, pattern, b, op).err();
            failure.is_none()
        });
        failure.map_or(Ok(()), Err)
    }
}
