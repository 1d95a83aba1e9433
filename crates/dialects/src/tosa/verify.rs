//! What TOSA's operators demand of their element types, ranks and attributes. Sizes are checked as they are lowered.

use crate::quant::storage_type;
use tilery_ir::definition::{TypeRule, Verdict};
use tilery_ir::{Attr, Ir, Op, Type, ensure};

/// Ranked or not.
pub(super) fn is_tensor(ty: &Type) -> bool {
    ty.is_tensor() || matches!(ty, Type::UnrankedTensor(_))
}

/// The number of sizes in a `!tosa.shape`.
pub fn shape_rank(ty: &Type) -> Option<usize> {
    usize::try_from(ty.as_instance(&super::SHAPE)?.get("rank")?.as_int()?).ok()
}

/// Ports of one element type, and of one rank.
const ALIKE: [&str; 2] = ["input1", "input2"];
/// Each port with a zero point or a filler, which is a number of the same kind.
const COMPANIONS: [(&str, &str); 6] = [
    ("input", "input_zp"),
    ("input", "pad_const"),
    ("weight", "weight_zp"),
    ("output", "output_zp"),
    ("a", "a_zp"),
    ("b", "b_zp"),
];

/// Signs aside, which converters from TensorFlow Lite leave on some types and not on others.
fn element(ty: &Type) -> Type {
    match storage_type(ty.element()).as_ref().unwrap_or(ty.element()) {
        Type::Int(bits, _) => Type::int(*bits),
        other => other.clone(),
    }
}

/// All that an operator's row cannot state. It also repeats the checks of its operands, whose ranks may have been
/// learnt since the program was read.
pub fn verify_operator(ir: &Ir, op: Op) -> Verdict {
    let def = ir.def(op);
    for port in def.operands {
        for ty in ir.types(ir.port(op, port.name)) {
            if let TypeRule::Such(wanted, test) = port.rule {
                ensure!(test(&ty), "needs '{}' to be {wanted}, but it is {ty}", port.name);
            }
        }
    }
    let find = |name: &str| {
        let port = def.operands.iter().chain(def.results).find(|port| port.name == name)?;
        ir.port(op, port.name).first().map(|&value| ir.ty(value))
    };
    for (main, companion) in COMPANIONS.into_iter().chain([(ALIKE[0], ALIKE[1])]) {
        if let Some((first, second)) = find(main).zip(find(companion)) {
            let agree = element(first) == element(second) && shape_rank(first) == shape_rank(second);
            ensure!(
                agree,
                "needs '{main}' and '{companion}' to have one element type, but they are {first} and {second}"
            );
        }
    }
    if let [Some(first), Some(second)] = ALIKE.map(|name| find(name).filter(|ty| ty.is_tensor())) {
        ensure!(first.rank() == second.rank(), "needs inputs of one rank, but they are {first} and {second}");
    }
    let input = find("input").filter(|ty| ty.is_tensor());
    if let Some((axis, input)) = ir.int_attr(op, "axis").zip(input) {
        // A tensor of no axes may be reduced and reversed along axis 0.
        let spare = input.rank() == 0 && (def.name.starts_with("tosa.reduce_") || def.name == "tosa.reverse");
        ensure!((0..input.rank() as i64 + i64::from(spare)).contains(&axis), "names the axis {axis} of {input}");
    }
    verify_lists(ir, op, input)?;
    verify_own_rules(ir, op, input)
}

/// The lengths and ranges of the attributes that describe a window, and the lengths of shapes.
fn verify_lists(ir: &Ir, op: Op, input: Option<&Type>) -> Verdict {
    const LARGEST: i64 = 1 << 24;
    let (def, axes) = (ir.def(op), if ir.name(op) == "tosa.conv3d" { 3 } else { 2 });
    for spec in def.attrs {
        let (count, least) = match spec.name {
            "kernel" | "stride" | "dilation" => (axes, 1),
            "pad" => (2 * axes, 0),
            "out_pad" => (2 * axes, -LARGEST),
            _ => continue,
        };
        let entries = ir.array_attr(op, spec.name);
        let fits = entries.len() == count && entries.iter().all(|entry| (least..=LARGEST).contains(entry));
        ensure!(fits, "needs '{}' to be {count} integers from {least} to {LARGEST}, but it is {entries:?}", spec.name);
    }
    for port in def.operands {
        let wanted = match port.name {
            "multiples" | "start" | "size" => input.map(Type::rank),
            "padding" => input.map(|input| 2 * input.rank()),
            "scale" => Some(4),
            "offset" | "border" => Some(2),
            _ => continue,
        };
        if let Some((wanted, found)) = wanted.zip(shape_rank(ir.ty(ir.get(op, port.name)))) {
            ensure!(wanted == found, "needs {wanted} entries in '{}', but has {found}", port.name);
        }
    }
    Ok(())
}

fn verify_own_rules(ir: &Ir, op: Op, input: Option<&Type>) -> Verdict {
    let values = ir.attr(op, "values").and_then(Attr::as_dense).map(|dense| dense.ty());
    match (ir.name(op), values, input) {
        ("tosa.const", Some(values), _) => {
            let result = ir.ty(ir.result(op));
            let fits = values.is_tensor() && values.shape() == result.shape() && element(values) == element(result);
            ensure!(fits, "cannot make {result} of {values}");
        }
        ("tosa.const_shape", Some(values), _) => {
            let (result, count) = (ir.ty(ir.result(op)), values.element_count().map(|count| count as usize));
            // The empty shape is written with one unused value.
            let fits = shape_rank(result) == count || (shape_rank(result), count) == (Some(0), Some(1));
            ensure!(fits && values.element().is_int_or_index(), "cannot make {result} of {values}");
        }
        ("tosa.concat", ..) => {
            let types = ir.types(ir.operands(op));
            ensure!(!types.is_empty(), "needs an input");
            ensure!(types.iter().all(|ty| element(ty) == element(&types[0])), "needs inputs of one element type");
        }
        ("tosa.transpose", _, Some(input)) => {
            let mut axes = ir.array_attr(op, "perms").to_vec();
            axes.sort_unstable();
            ensure!(axes.into_iter().eq(0..input.rank() as i64), "needs 'perms' to reorder the axes of {input}");
        }
        ("tosa.clamp", ..) => {
            let wanted = element(ir.ty(ir.operand(op, 0)));
            let is_like = |name| ir.attr(op, name).and_then(Attr::ty).is_some_and(|ty| element(&ty) == wanted);
            ensure!(is_like("min_val") && is_like("max_val"), "needs 'min_val' and 'max_val' to be {wanted}");
        }
        _ => {}
    }
    Ok(())
}
