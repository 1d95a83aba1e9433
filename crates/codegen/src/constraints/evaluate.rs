//! Holds the configuration of each root op to the `iree_codegen.smt.constraints` on it, with no solver.

use super::fill_in;
use tilery_dialects::iree_codegen::{self, LoweringConfigAttr, ROOT_OP_ATTR, SMT_ASSERT, SMT_CONSTRAINTS};
use tilery_dialects::smt;
use tilery_ir::{Attr, Attrs, Error, HashMap, Ir, Op, Result, Value};
use tilery_passes::{Pass, remove_dead_ops};

/// On a module, a tuning spec that will change sizes after selection. The constraints wait for those.
pub const PENDING_SIZES_ATTR: &str = "tilery.pending_tuning_spec";

pub static VERIFY_SMT_CONSTRAINTS: Pass = Pass::new(
    "iree-codegen-verify-smt-constraints",
    "Reports each constraint that a configuration breaks, and erases the constraints",
    |ir, root, _| {
        if ir.attr(root, PENDING_SIZES_ATTR).is_some() {
            return Ok(());
        }
        let all = ir.find_all(root, &SMT_CONSTRAINTS);
        Error::all(all.iter().filter_map(|&constraints| verify(ir, constraints).err()))?;
        for constraints in all {
            if let Some(holder) = ir.is_live(constraints).then(|| ir.parent(constraints)).flatten() {
                ir.erase(constraints);
                remove_dead_ops(ir, holder);
            }
        }
        Ok(())
    },
);

fn verify(ir: &Ir, constraints: Op) -> Result<()> {
    let is_root = |&op: &Op| ir.attr(op, ROOT_OP_ATTR) == ir.attr(constraints, "target");
    for root in ir.descendants(super::scope_of(ir, constraints)).into_iter().filter(is_root) {
        let configuration = configuration_of(ir, root);
        if configuration.get("pipeline").is_some_and(|named| Some(named) != ir.attr(constraints, "pipeline")) {
            continue;
        }
        let (mut knobs, mut reasons) = (HashMap::default(), Vec::new());
        let template = ir.attr(constraints, "knobs").expect("the verifier checks it");
        read_knobs("", template, &configuration.into(), &mut knobs, &mut reasons);
        reasons.extend(broken(ir, constraints, &knobs));
        if !reasons.is_empty() {
            let error =
                ir.error(root, format!("has a lowering_config that breaks its constraints: {}", reasons.join("; ")));
            return Err(error.help("mend the configuration, or remove it to have one chosen"));
        }
    }
    Ok(())
}

/// All that steers the op, by the names that a `knobs` dictionary may use.
fn configuration_of(ir: &Ir, op: Op) -> Attrs {
    let own = ir.attr(op, "compilation_info").and_then(|info| info.as_instance(&iree_codegen::COMPILATION_INFO));
    let part = |name: &str| own.and_then(|info| info.get(name));
    let translation = part("translation_info")
        .and_then(|info| info.as_instance(&iree_codegen::TRANSLATION_INFO))
        .or_else(|| ir.ancestors(op).find_map(|outer| iree_codegen::translation(ir, outer)));
    let mut found = Attrs::default();
    for name in ["pipeline", "workgroup_size", "subgroup_size"] {
        translation.and_then(|info| info.get(name)).into_iter().for_each(|value| found.set(name, value.clone()));
    }
    found.extend(translation.and_then(|info| info.get("configuration")?.as_dict().cloned()).unwrap_or_default());
    let config = part("lowering_config").or(ir.attr(op, "lowering_config"));
    found.extend(config.and_then(Attr::as_dict).cloned().unwrap_or_default());
    if let Some(levels) = config.and_then(Attr::tiling_levels) {
        let levels: Vec<Attr> = levels.into_iter().map(|level| Attr::i64_array(level.sizes)).collect();
        if config.and_then(iree_codegen::cpu_entries).is_some() {
            iree_codegen::CPU_LEVELS.into_iter().zip(&levels).for_each(|(name, level)| found.set(name, level.clone()));
        }
        levels.first().into_iter().for_each(|first| found.set("workgroup", first.clone()));
        found.set("tile_sizes", Attr::array(levels));
    }
    found
}

/// Gives each knob in `template` the value at its place in `actual`. What `actual` does not mention stays unknown.
fn read_knobs<'t>(
    path: &str,
    template: &'t Attr,
    actual: &Attr,
    knobs: &mut HashMap<&'t str, i64>,
    reasons: &mut Vec<String>,
) {
    if let Some((name, options)) = iree_codegen::as_knob(template) {
        let position = |options: &[Attr]| options.iter().position(|option| option == actual).map(|place| place as i64);
        match options.map_or(actual.as_int(), position) {
            Some(value) if *knobs.entry(name).or_insert(value) == value => {}
            _ => reasons.push(format!("{path} is {actual}, which the knob {name} cannot be")),
        }
    } else if let (Attr::Dict(entries), Attr::Dict(given)) = (template, actual) {
        for (name, entry) in entries.iter() {
            let path = if path.is_empty() { name.to_string() } else { format!("{path}.{name}") };
            given.get(name).into_iter().for_each(|actual| read_knobs(&path, entry, actual, knobs, reasons));
        }
    } else if let Attr::Array(items) = template {
        let numbers = actual.as_dense_array().map(|numbers| numbers.iter().map(|&number| number.into()).collect());
        match numbers.or(actual.as_array().map(<[Attr]>::to_vec)).filter(|given| given.len() == items.len()) {
            Some(given) => (0..items.len()).for_each(|place| {
                read_knobs(&format!("{path}[{place}]"), &items[place], &given[place], knobs, reasons)
            }),
            None => reasons.push(format!("{path} needs {} entries", items.len())),
        }
    } else {
        let is_same = match template.as_int().zip(actual.as_int()) {
            // A loop that a level does not tile may have either.
            Some((0 | 1, 0 | 1)) if path.starts_with("tile_sizes") => true,
            Some((fixed, given)) => fixed == given,
            None => template == actual,
        };
        let shown = |attr: &Attr| attr.as_int().map_or(attr.to_string(), |number| number.to_string());
        reasons.extend((!is_same).then(|| format!("{path} is {}, but must be {}", shown(actual), shown(template))));
    }
}

/// The messages of the assertions that are sure to fail. One that needs an unknown value is passed over.
fn broken(ir: &Ir, constraints: Op, knobs: &HashMap<&str, i64>) -> Vec<String> {
    let (body, mut reasons) = (ir.body(constraints), Vec::new());
    let dims = ir.args(body).iter().zip(ir.operands(constraints));
    let mut known: HashMap<Value, i128> =
        dims.filter_map(|(&arg, &dim)| Some((arg, ir.constant_int(dim)?.into()))).collect();
    for op in ir.iter_ops(body) {
        let operands: Vec<Option<i128>> = ir.operands(op).iter().map(|operand| known.get(operand).copied()).collect();
        if (ir.is(op, &SMT_ASSERT) || ir.is(op, &smt::ASSERT)) && operands[0] == Some(0) {
            let shown = operands[1..].iter().map(|value| value.map_or("?".into(), |value| value.to_string()));
            reasons.push(fill_in(ir.str_attr(op, "msg").unwrap_or("an smt.assert fails"), shown));
        } else if let Some(value) = value_of(ir, op, &operands, knobs) {
            known.insert(ir.result(op), value);
        } else if let Some(key) = operands.first().copied().flatten().filter(|_| ir.is(op, &iree_codegen::SMT_LOOKUP)) {
            reasons.push(format!("{key} is none of the keys {:?}", ir.array_attr(op, "keys")));
        }
    }
    reasons
}

/// Truth is 1. Arithmetic saturates.
fn value_of(ir: &Ir, op: Op, operands: &[Option<i128>], knobs: &HashMap<&str, i64>) -> Option<i128> {
    let all: Option<Vec<i128>> = operands.iter().copied().collect();
    Some(match (ir.name(op), operands) {
        ("iree_codegen.smt.knob", _) => (*knobs.get(ir.str_attr(op, "name")?)?).into(),
        ("iree_codegen.smt.lookup", &[Some(key)]) => {
            ir.array_attr(op, "values")[ir.array_attr(op, "keys").iter().position(|&known| key == known.into())?].into()
        }
        ("smt.constant" | "smt.int.constant", _) => ir.int_attr(op, "value")?.into(),
        ("smt.int.add", _) => all?.into_iter().fold(0, i128::saturating_add),
        ("smt.int.mul", _) => all?.into_iter().fold(1, i128::saturating_mul),
        ("smt.int.sub", &[Some(a), Some(b)]) => a.saturating_sub(b),
        ("smt.int.div", &[Some(a), Some(b)]) => a.checked_div_euclid(b)?,
        ("smt.int.mod", &[Some(a), Some(b)]) => a.checked_rem_euclid(b)?,
        ("smt.int.abs", &[Some(a)]) => a.saturating_abs(),
        ("smt.int.cmp", &[Some(a), Some(b)]) => {
            (*[a < b, a <= b, a > b, a >= b].get(ir.int_attr(op, "pred")? as usize)?).into()
        }
        ("smt.eq", _) => all?.is_sorted_by(|a, b| a == b).into(),
        ("smt.distinct", _) => all.map(|all| (1..all.len()).all(|last| !all[..last].contains(&all[last])))?.into(),
        ("smt.and", _) if operands.contains(&Some(0)) => 0,
        ("smt.or", _) if operands.contains(&Some(1)) => 1,
        ("smt.and" | "smt.or", _) => all?[0],
        ("smt.xor", _) => all?.into_iter().sum::<i128>() % 2,
        ("smt.not", &[Some(a)]) => 1 - a,
        ("smt.implies", [Some(0), _] | [_, Some(1)]) => 1,
        ("smt.implies", [Some(_), Some(_)]) => 0,
        ("smt.ite", &[Some(condition), then, otherwise]) => if condition == 1 { then } else { otherwise }?,
        _ => return None,
    })
}
