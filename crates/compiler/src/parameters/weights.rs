//! Finds the weights of a program as it was read, and gives them other values.

use tilery_dialects::parameter::{self, Named, Reference, Writes};
use tilery_dialects::{flow, ml_program, util};
use tilery_ir::{Attr, Builder, Dense, HashMap, HashSet, InsertPoint, Ir, Op, Traits, Type, Value};

const CONSTANTS: &[&str] =
    &["arith.constant", "chlo.constant", "flow.tensor.constant", "stablehlo.constant", "tosa.const"];

pub(super) struct Weight {
    /// No two weights that the program holds have one key, unless they are one tensor.
    pub key: String,
    /// Dense elements or a named parameter, with a type.
    pub value: Attr,
    /// The op that holds the value.
    pub op: Op,
    /// The ops that give the value, unless only the attribute can change, as for a mutable global.
    givers: Option<Vec<Op>>,
}

impl Weight {
    pub fn can_be_computed(&self) -> bool {
        self.givers.is_some()
    }

    /// Puts `value` in its place. If it [can be computed](Self::can_be_computed), `finish` then gives it its type.
    pub fn replace(&self, ir: &mut Ir, value: &Attr, finish: impl Fn(&mut Builder, Value) -> Value) {
        let Some(givers) = &self.givers else { return ir.set_attr(self.op, value_name(ir, self.op), value.clone()) };
        for &giver in givers {
            let point = entry_of(ir, giver).map_or(InsertPoint::Before(giver), |entry| InsertPoint::start(ir, entry));
            let mut b = Builder::before(ir, giver);
            // Where it is now, such as in the body of a reduction, perhaps only a constant may stand.
            if b.parent(giver).is_some_and(|parent| !b.has(parent, Traits::FUNCTION)) {
                b.point = point;
            }
            let constant = b.op(&flow::TENSOR_CONSTANT).attr("value", value.clone());
            let constant = constant.value(value.ty().expect("a weight has a type"));
            let finished = finish(&mut b, constant);
            ir.replace_op(giver, &[finished]);
        }
        if ir.is_live(self.op) {
            ir.erase(self.op);
        }
    }
}

/// The first block of the function whose values `op` can use.
fn entry_of(ir: &Ir, op: Op) -> Option<tilery_ir::Block> {
    let outer = ir.ancestors(op).find(|&outer| ir.has(outer, Traits::ISOLATED))?;
    ir.has(outer, Traits::FUNCTION).then(|| ir.body(outer))
}

fn value_name(ir: &Ir, op: Op) -> &'static str {
    match ir.name(op) {
        "util.global" => "initial_value",
        "tosa.const" => "values",
        _ => "value",
    }
}

/// In the order of the text.
pub(super) fn find(ir: &Ir, module: Op) -> Vec<Weight> {
    let (ops, writes, mut accesses) = (ir.descendants(module), Writes::within(ir, module), HashMap::default());
    for &op in &ops {
        let name = ir.attr(op, "global").and_then(Attr::as_symbol);
        name.into_iter().for_each(|name| accesses.entry(name).or_insert_with(Vec::new).push(op));
    }
    let weight = |&op: &Op| match ir.name(op) {
        "util.global" | "ml_program.global" if ir.parent(op) == Some(module) => {
            of_global(ir, op, accesses.get(ir.symbol_name(op)?)?)
        }
        "flow.parameter.load" => of_constant(ir, op, &writes.fixed_value(ir, op)?),
        "arith.constant" | "flow.tensor.dynamic_constant" | "util.unfoldable_constant" if is_named(ir, op) => {
            let value = ir.attr(op, "value")?;
            value.ty().filter(|ty| ty.dynamic_dim_count() == 0 && (ty.is_tensor() || ty.is_scalar()))?;
            let givers = (ir.name(op) == "arith.constant" && value.ty()?.is_tensor()).then(|| vec![op]);
            Some(Weight { key: Named::of(value)?.key.into(), value: value.clone(), op, givers })
        }
        name if CONSTANTS.contains(&name) => of_constant(ir, op, ir.attr(op, value_name(ir, op))?),
        _ => None,
    };
    let mut weights: Vec<Weight> = ops.iter().filter_map(weight).collect();
    give_keys(&mut weights);
    weights
}

/// The keys of the parameters that a program already reads or writes. `None` is one that it computes.
pub(super) fn external_keys(ir: &Ir, module: Op) -> Vec<Option<String>> {
    let named = find(ir, module).into_iter().filter(|weight| Named::of(&weight.value).is_some());
    let accesses = [&flow::PARAMETER_LOAD, &flow::PARAMETER_WRITE].into_iter().flat_map(|def| ir.find_all(module, def));
    named.map(|weight| Some(weight.key)).chain(accesses.map(|op| Reference::of(ir, op).key)).collect()
}

fn is_named(ir: &Ir, constant: Op) -> bool {
    ir.attr(constant, "value").and_then(Named::of).is_some()
}

fn of_global(ir: &Ir, op: Op, accesses: &[Op]) -> Option<Weight> {
    let (name, declared, given) = (ir.symbol_name(op)?, util::global_type(ir, op), ir.attr(op, value_name(ir, op))?);
    let ty = ml_program::value_type(given).filter(Type::has_static_shape).unwrap_or_else(|| declared.clone());
    let (key, value) = match (Named::of(given), given.as_dense()) {
        (Some(named), _) => (named.key, named.with_type(ty.clone())),
        // State that starts as all one number has not been trained.
        (_, Some(dense)) if dense.is_empty() || (dense.is_splat() && util::is_mutable(ir, op)) => return None,
        (_, Some(_)) => (name, given.clone()),
        _ => given.as_instance(&ml_program::EXTERN).map(|_| (name, parameter::named("", name, ty.clone())))?,
    };
    (ty.dynamic_dim_count() == 0 && (ty.is_tensor() || ty.is_scalar())).then_some(())?;
    let is_plain_load = |&access: &Op| ir.operands(access).is_empty() && ir.results(access).len() == 1;
    let is_a_name = ty == *declared && ty.is_tensor() && accesses.iter().all(is_plain_load);
    Some(Weight { key: key.into(), value, op, givers: is_a_name.then(|| accesses.to_vec()) })
}

fn of_constant(ir: &Ir, op: Op, value: &Attr) -> Option<Weight> {
    value
        .ty()
        .filter(|ty| ty.is_tensor() && ty.has_static_shape() && ty == ir.ty(ir.result(op)))
        .and(entry_of(ir, op))?;
    let key = match value.as_dense() {
        Some(dense) => dense.name().or(looks_trained(dense).then_some("")).filter(|_| !dense.is_empty())?,
        None => Named::of(value)?.key,
    };
    Some(Weight { key: key.into(), value: value.clone(), op, givers: Some(vec![op]) })
}

/// For a constant without a name. Those of wide integers, and lists of narrow ones, are sizes, indices and shifts.
fn looks_trained(dense: &Dense) -> bool {
    let is_trainable = match dense.ty().element() {
        Type::Float(_) | Type::Complex(_) => true,
        Type::Int(2..=16, _) => dense.ty().rank() > 1,
        _ => false,
    };
    is_trainable && !dense.is_splat()
}

/// Numbers the constants that have no name, and tells apart different tensors of one name.
fn give_keys(weights: &mut [Weight]) {
    let mut taken: HashSet<String> = weights.iter().map(|weight| weight.key.clone()).collect();
    let external = weights.iter().filter(|weight| weight.value.as_dense().is_none());
    let mut used: HashSet<String> = external.map(|weight| weight.key.clone()).collect();
    let (mut given, mut counts) = (HashMap::<(String, Attr), String>::default(), HashMap::<String, usize>::default());
    for weight in weights.iter_mut().filter(|weight| weight.value.as_dense().is_some()) {
        let (name, identity) = (weight.key.clone(), (weight.key.clone(), weight.value.clone()));
        if let Some(key) = given.get(&identity).filter(|_| !name.is_empty()) {
            weight.key = key.clone();
            continue;
        }
        if name.is_empty() || !used.insert(name.clone()) {
            let (stem, count) =
                (if name.is_empty() { "constant" } else { &name }, counts.entry(name.clone()).or_default());
            while !taken.insert(weight.key.clone()) || weight.key.is_empty() {
                weight.key = format!("{stem}_{count}");
                *count += 1;
            }
        }
        given.insert(identity, weight.key.clone());
    }
}
