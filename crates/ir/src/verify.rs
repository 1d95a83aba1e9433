//! The verifier. Verified IR holds to these invariants, and passes may rely on them:
//!
//! - Each op has the operands, results, attributes, regions and successors that its definition declares.
//! - Each value is defined before it is used (graph regions aside), and not outside an isolated op.
//! - Each block ends in a terminator, unless its op needs none, and branches match their targets.
//! - Symbol names are unique in their table, and declared references resolve.
//! - Each op's own check holds. It runs after all of the above hold for the op and everything in it.

use crate::definition::{Arity, AttrKind, AttrSpec, Port, TypeRule, Verdict};
use crate::ports::SEGMENTS;
use crate::{Attr, Dominators, Error, HashMap, Ir, Op, Region, Result, SymbolTable, Traits, Type, Value, ensure};

pub fn verify(ir: &Ir, root: Op) -> Result<()> {
    let ops: Vec<Op> = std::iter::once(root).chain(ir.descendants(root)).collect();
    let mut order = vec![0; ir.ops.len()];
    ops.iter().enumerate().for_each(|(place, op)| order[op.index()] = place);
    let mut verifier = Verifier { ir, order, dominators: HashMap::default(), tables: HashMap::default() };

    // Each stage may assume the ones before it.
    report(ir, &ops, |op| declared_shape(ir, op))?;
    report(ir, &ops, |op| verifier.placement(op))?;
    report(ir, &ops, |op| ir.def(op).verify.map_or(Ok(()), |check| check(ir, op)))?;
    report(ir, &ops, |op| verifier.symbols(op))
}

fn report(ir: &Ir, ops: &[Op], mut check: impl FnMut(Op) -> Verdict) -> Result<()> {
    const MOST_ERRORS: usize = 20;
    let errors =
        ops.iter().filter_map(|&op| check(op).err().map(|why| ir.error(op, format!("'{}' op {why}", ir.name(op)))));
    Error::all(errors.take(MOST_ERRORS))
}

fn declared_shape(ir: &Ir, op: Op) -> Verdict {
    let def = ir.def(op);
    if !def.registered {
        return Ok(());
    }
    if def.has_operand_segments() {
        let sizes = ir.array_attr(op, SEGMENTS);
        let fits = |(port, &size): (&Port, &i64)| match port.arity {
            Arity::One => size == 1,
            Arity::Optional => (0..=1).contains(&size),
            Arity::Many => (0..=i64::from(i32::MAX)).contains(&size),
        };
        let valid = sizes.len() == def.operands.len() && def.operands.iter().zip(sizes).all(fits);
        ensure!(
            valid && sizes.iter().sum::<i64>() as usize == ir.operands(op).len(),
            "has a wrong or missing {SEGMENTS}"
        );
    } else {
        count(def.operands, ir.operands(op).len(), "operands")?;
    }
    count(def.results, ir.results(op).len(), "results")?;
    def.attrs.iter().try_for_each(|spec| check_attr(spec, ir.attr(op, spec.name)))?;
    def.operands.iter().chain(def.results).try_for_each(|port| port_types(ir, op, port))?;

    let (regions, wanted) = (ir.regions(op).len(), def.regions.len());
    ensure!(
        regions == wanted || (def.variadic_regions && regions + 1 >= wanted),
        "needs {wanted} regions, but has {regions}"
    );
    if def.has(Traits::SINGLE_BLOCK) {
        ensure!(ir.regions(op).iter().all(|&region| ir.blocks(region).len() <= 1), "allows one block in a region");
    }
    let mut wanted = def.successors.len();
    if let Some((spec, segments)) = def.successors.last().and_then(|spec| Some((spec, spec.segments?))) {
        let sizes = ir.array_attr(op, segments);
        let total = sizes.iter().try_fold(0usize, |total, &size| total.checked_add(size.try_into().ok()?));
        ensure!(total == Some(ir.port(op, spec.operands).len()), "has a wrong {segments}");
        wanted += sizes.len();
        wanted -= 1;
    }
    ensure!(ir.successors(op).len() == wanted, "needs {wanted} successors, but has {}", ir.successors(op).len());
    Ok(())
}

fn count(ports: &[Port], found: usize, what: &str) -> Verdict {
    let least = ports.iter().filter(|port| port.arity == Arity::One).count();
    let unbounded = ports.iter().any(|port| port.arity == Arity::Many);
    ensure!(
        found >= least,
        "needs {}{least} {what}, but has {found}",
        if least < ports.len() { "at least " } else { "" }
    );
    ensure!(unbounded || found <= ports.len(), "takes at most {} {what}, but has {found}", ports.len());
    Ok(())
}

pub(crate) fn check_attr(spec: &AttrSpec, attr: Option<&Attr>) -> Verdict {
    let Some(attr) = attr else {
        ensure!(!spec.required, "needs the attribute '{}'", spec.name);
        return Ok(());
    };
    let int_of = |ty: Type| matches!(attr, Attr::Int(_, found) if *found == ty);
    let (holds, wanted) = match spec.kind {
        AttrKind::Any | AttrKind::Custom(..) => (true, ""),
        AttrKind::Such(wanted, test) => (test(attr), wanted),
        AttrKind::Unit => (*attr == Attr::Unit, "a unit attribute"),
        AttrKind::Bool => (int_of(Type::I1), "true or false"),
        AttrKind::I32 => (int_of(Type::I32), "an i32"),
        AttrKind::I64 => (int_of(Type::I64), "an i64"),
        AttrKind::Index => (int_of(Type::Index), "an index"),
        AttrKind::Str | AttrKind::Keyword | AttrKind::SymbolName => (attr.as_str().is_some(), "a string"),
        AttrKind::OneOf(words) => (attr.as_str().is_some_and(|word| words.contains(&word)), "one of its keywords"),
        AttrKind::Flags(words) => {
            (attr.as_str().is_some_and(|list| list.split(',').all(|word| words.contains(&word))), "a list of its flags")
        }
        AttrKind::Enum(words) => (attr.as_int().is_some_and(|case| (case as usize) < words.len()), "one of its cases"),
        AttrKind::Symbol => (attr.as_symbol().is_some(), "a symbol reference"),
        AttrKind::Type => (attr.as_type().is_some(), "a type"),
        AttrKind::I64Array => (matches!(attr, Attr::DenseArray(array) if array.0 == Type::I64), "an array<i64>"),
        AttrKind::Array => (attr.as_array().is_some(), "an array"),
        AttrKind::Dict => (attr.as_dict().is_some(), "a dictionary"),
        AttrKind::Stripped(def) => (attr.as_instance(def).is_some(), def.name),
    };
    ensure!(holds, "needs '{}' to be {wanted}, but it is {attr}", spec.name);
    Ok(())
}

fn port_types(ir: &Ir, op: Op, port: &Port) -> Verdict {
    let (name, values) = (port.name, ir.port(op, port.name));
    for (index, &value) in values.iter().enumerate() {
        let ty = ir.ty(value);
        let related =
            |other: &str| ir.port(op, other).get(index).or(ir.port(op, other).first()).map(|&other| ir.ty(other));
        let wanted = match port.rule {
            TypeRule::Any => None,
            TypeRule::Such(wanted, test) => {
                ensure!(test(ty), "needs '{name}' to be {wanted}, but it is {ty}");
                None
            }
            TypeRule::Exactly(build) => Some(build()),
            TypeRule::SameAs(other) => related(other).cloned(),
            TypeRule::From(other, derive) => related(other).map(derive),
            TypeRule::OfAttr(attr) => ir.attr(op, attr).and_then(Attr::ty),
        };
        if let Some(wanted) = wanted {
            ensure!(*ty == wanted, "needs '{name}' to be {wanted}, but it is {ty}");
        }
    }
    Ok(())
}

struct Verifier<'a> {
    ir: &'a Ir,
    /// Each op's place in the text.
    order: Vec<usize>,
    dominators: HashMap<Region, Dominators>,
    tables: HashMap<Op, SymbolTable>,
}

impl Verifier<'_> {
    fn placement(&mut self, op: Op) -> Verdict {
        let (ir, def) = (self.ir, self.ir.def(op));
        if let Some(parent) = ir.parent(op).filter(|&parent| !def.parents.is_empty() && ir.def(parent).registered) {
            ensure!(def.parents.contains(&ir.name(parent)), "must be inside {}", def.parents.join(" or "));
        }
        ensure!(!def.has(Traits::TERMINATOR) || ir.next(op).is_none(), "must be the last op of its block");
        if def.registered && !def.has(Traits::NO_TERMINATOR) {
            for last in ir.child_blocks(op).map(|block| ir.last_op(block)) {
                let ends = last.is_some_and(|last| ir.has(last, Traits::TERMINATOR) || !ir.def(last).registered);
                ensure!(ends, "has a block that does not end in a terminator");
            }
        }
        for (index, &target) in ir.successors(op).iter().enumerate() {
            let region = ir.block_of(op).and_then(|block| ir.region_of(block));
            ensure!(region.is_some() && ir.region_of(target) == region, "branches out of its region");
            ensure!(region.map(|region| ir.blocks(region)[0]) != Some(target), "branches to an entry block");
            let (passed, wanted) = (ir.types(ir.successor_operands(op, index)), ir.types(ir.args(target)));
            let resumes = def.successors.get(index).is_some_and(|spec| spec.operands.is_empty());
            ensure!(
                !def.registered || resumes || passed == wanted,
                "passes {passed:?} to a block that takes {wanted:?}"
            );
        }
        for (index, &operand) in ir.operands(op).iter().enumerate() {
            self.visible(operand, op).map_err(|why| format!("has an operand (#{index}) {why}"))?;
        }
        Ok(())
    }

    fn visible(&mut self, value: Value, user: Op) -> Result<(), &'static str> {
        let ir = self.ir;
        let home = ir.defining_block(value).ok_or("whose definition is gone")?;
        let region = ir.region_of(home).ok_or("whose definition is gone")?;
        let mut user = user;
        let block = loop {
            let block = ir.block_of(user).ok_or("that is defined in an unrelated region")?;
            if ir.region_of(block) == Some(region) {
                break block;
            }
            user = ir.block_owner(block).ok_or("that is defined in an unrelated region")?;
            if ir.has(user, Traits::ISOLATED) {
                return Err("that is defined outside the isolated op around it");
            }
        };
        let owner = ir.region_owner(region).map(|owner| ir.def(owner));
        let dominates = if block != home {
            self.dominators.entry(region).or_insert_with(|| Dominators::new(ir, region)).dominates(home, block)
        } else {
            owner.is_some_and(|owner| owner.has(Traits::GRAPH) || !owner.registered)
                || ir.producer(value).is_none_or(|producer| self.order[producer.index()] < self.order[user.index()])
        };
        if dominates { Ok(()) } else { Err("whose definition does not dominate this use") }
    }

    fn table(&mut self, table: Op) -> &SymbolTable {
        self.tables.entry(table).or_insert_with(|| SymbolTable::new(self.ir, table))
    }

    fn symbols(&mut self, op: Op) -> Verdict {
        let ir = self.ir;
        if let Some((name, table)) =
            ir.symbol_name(op).zip(ir.parent(op).filter(|&op| ir.has(op, Traits::SYMBOL_TABLE)))
        {
            ensure!(self.table(table).get(name) == Some(op), "defines @{name} a second time");
        }
        if let Some((name, parent)) = ir.symbol_name(op).zip(ir.parent(op).filter(|&op| ir.def(op).registered)) {
            let is_local = !ir.has(parent, Traits::SYMBOL_TABLE) && ir.def(op).registered;
            ensure!(
                !(is_local && ir.ancestors(op).any(|outer| ir.has(outer, Traits::FUNCTION))),
                "defines @{name} inside a function: move it to the module"
            );
        }
        let Some((name, check)) = ir.def(op).verify_symbol else { return Ok(()) };
        let Some((reference, table)) = ir.attr(op, name).zip(ir.enclosing_symbol_table(op)) else { return Ok(()) };
        if let Some(references) = reference.as_array() {
            let table = self.table(table);
            let mut targets = references.iter().filter_map(|reference| table.resolve(ir, reference));
            return targets.try_for_each(|target| check(ir, op, target));
        }
        let target = self.table(table).resolve(ir, reference);
        check(ir, op, target.ok_or_else(|| format!("refers to {reference}, which is not defined"))?)
    }
}
