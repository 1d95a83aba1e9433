//! Microkernels: the op that calls one, the attribute that asks for one, and where they are found.

use crate::hal::external::OBJECT;
use tilery_ir::definition::{ANY, AttrKind, TENSOR_OR_MEMREF, TypeRule, Verdict, attr, many, one, optional_attr};
use tilery_ir::{Attr, Attrs, Builder, Dialect, Ir, Op, OpDef, ParametricDef, Result, Traits, Type, Value, ensure};

/// On an op: its `ukernel_descriptor`.
pub const UKERNEL_ATTR: &str = "iree_codegen.ukernel";
/// In the configuration of an executable target: the attribute that finds microkernels.
pub const UKERNEL_PROVIDER_ATTR: &str = "iree_codegen.ukernel_provider";
/// On a call of a microkernel or on any op around it: the files that may define it.
pub const UKERNEL_OBJECTS_ATTR: &str = "hal.executable.objects";
/// On a declaration: the name that those files know it by.
pub const UKERNEL_SYMBOL_ATTR: &str = "hal.import.name";

pub static NULL_POINTER_TYPE: ParametricDef =
    ParametricDef::new("iree_codegen.null_pointer", "A buffer that a microkernel is not given");

const LEVELS: &[&str] = &["tensor", "memref", "bitcode"];

pub static UKERNEL_DESCRIPTOR: ParametricDef =
    ParametricDef::new("iree_codegen.ukernel_descriptor", "The microkernel that computes an op, and its level")
        .params(&[attr("ukernel_name", AttrKind::Str), attr("kind", AttrKind::OneOf(LEVELS))])
        .format("`<` $ukernel_name `,` $kind `>`");

pub static SYMBOLIC_UKERNEL_PROVIDER: ParametricDef =
    ParametricDef::new("iree_codegen.symbolic_ukernel_provider", "Finds a microkernel among the nearest symbols");

const AXIS_LISTS: AttrKind = AttrKind::Such("an array of arrays of integers", |lists| {
    lists.as_array().is_some_and(|lists| lists.iter().all(|list| list.as_array().and(list.to_ints()).is_some()))
});

crate::define_ops! { OPS:
    NULL_POINTER = OpDef::new("iree_codegen.null_pointer", "A null pointer, to pass to a microkernel")
        .pure()
        .results(&[one("result", TypeRule::Exactly(null_pointer_type))])
        .format("attr-dict");
    UKERNEL_GENERIC = OpDef::new("iree_codegen.ukernel.generic", "Has a microkernel update its outputs")
        .pure()
        .with(Traits::WRITES_MEMREFS)
        .operands(&[many("inputs", ANY), many("outputs", TENSOR_OR_MEMREF), many("other_operands", ANY)])
        .results(&[many("results", ANY)])
        .attrs(&[
            attr("u_kernel_fn_name", AttrKind::Str),
            optional_attr("fn_def_attrs", AttrKind::Dict),
            optional_attr("strided_dims", AXIS_LISTS),
        ])
        .format("attr-dict $u_kernel_fn_name (`ins` `(` $inputs^ `:` type($inputs) `)`)? \
                 (`outs` `(` $outputs^ `:` type($outputs) `)`)? \
                 (` ` `(` $other_operands^ `:` type($other_operands) `)`)? (`fn_def_attrs` $fn_def_attrs^)? \
                 (`strided_dims` `(` $strided_dims^ `)`)? (`->` type($results)^)?")
        .verify(verify_generic);
}

pub fn null_pointer_type() -> Type {
    NULL_POINTER_TYPE.ty(Attrs::default())
}

/// One result for each tensor among the outputs, and then any scalars.
fn verify_generic(ir: &Ir, op: Op) -> Verdict {
    let tensors = |values: &[Value]| ir.types(values).into_iter().filter(Type::is_tensor).collect::<Vec<_>>();
    let (outputs, results) = (tensors(ir.port(op, "outputs")), tensors(ir.results(op)));
    let (wanted, found) = (outputs.len(), results.len());
    ensure!(wanted == found, "needs a tensor result for each of its {wanted} output tensors, but has {found}");
    for (number, (output, &result)) in outputs.iter().zip(ir.results(op)).enumerate() {
        let ty = ir.ty(result);
        ensure!(output == ty, "needs result #{number} to be {output}, as its output is, but it is {ty}");
    }
    Ok(())
}

/// A call on memrefs or tensors. `strided_dims` has a list of axes for each of those; without it all strides are passed.
pub fn ukernel_generic(
    b: &mut Builder,
    name: &str,
    [inputs, outputs, others]: [&[Value]; 3],
    strided_dims: Option<&[Vec<i64>]>,
) -> Op {
    let results: Vec<Type> = b.types(outputs).into_iter().filter(Type::is_tensor).collect();
    let mut attrs = Attrs::default().with("u_kernel_fn_name", name);
    if let Some(lists) = strided_dims {
        attrs.set("strided_dims", Attr::array(lists.iter().map(|axes| Attr::array(axes.iter().copied()))));
    }
    b.op(&UKERNEL_GENERIC).operands(inputs).operands(outputs).operands(others).results(results).attrs(attrs).build()
}

/// For each operand of a `ukernel.generic`, the axes whose strides are passed.
pub fn strided_axes(ir: &Ir, op: Op) -> Result<Vec<Vec<usize>>> {
    let mut lists = ir.attr(op, "strided_dims").and_then(Attr::as_array).map(<[Attr]>::iter);
    let axes = |&operand: &Value| {
        let (ty, rank) = (ir.ty(operand), ir.ty(operand).rank());
        let Some(lists) = lists.as_mut().filter(|_| ty.shaped().is_some()) else { return Some((0..rank).collect()) };
        let axes = lists.next()?.to_ints()?.into_iter();
        axes.map(|axis| usize::try_from(axis).ok().filter(|&axis| axis < rank)).collect()
    };
    ir.operands(op).iter().map(axes).collect::<Option<_>>().ok_or_else(|| {
        let error = ir.error(op, "has strided_dims that do not fit its operands");
        error.help("give each tensor or memref, in order, a list of its own axes")
    })
}

/// What a microkernel works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UkernelLevel {
    Tensor,
    Memref,
    /// Pointers, in compiled code.
    Bitcode,
}

pub fn ukernel_descriptor(name: &str, level: UkernelLevel) -> Attr {
    UKERNEL_DESCRIPTOR.attr(Attrs::default().with("ukernel_name", name).with("kind", LEVELS[level as usize]))
}

/// The microkernel that the op's descriptor asks for.
pub fn requested_ukernel(ir: &Ir, op: Op) -> Option<(&str, UkernelLevel)> {
    let descriptor = ir.attr(op, UKERNEL_ATTR)?.as_instance(&UKERNEL_DESCRIPTOR)?;
    let level = match descriptor.get("kind")?.as_str()? {
        "tensor" => UkernelLevel::Tensor,
        "memref" => UkernelLevel::Memref,
        _ => UkernelLevel::Bitcode,
    };
    Some((descriptor.get("ukernel_name")?.as_str()?, level))
}

/// The objects that the op and the ops around it list, the nearest first and each once.
pub fn ukernel_objects(ir: &Ir, op: Op) -> Vec<Attr> {
    let of_holder = |holder: Op| {
        let of_variant = || ir.attr(holder, "objects").filter(|_| ir.is(holder, &crate::hal::executable::VARIANT));
        ir.attr(holder, UKERNEL_OBJECTS_ATTR).or_else(of_variant).and_then(Attr::as_array).unwrap_or_default()
    };
    let mut objects: Vec<Attr> = Vec::new();
    for object in std::iter::once(op).chain(ir.ancestors(op)).flat_map(of_holder) {
        if object.as_instance(&OBJECT).is_some() && !objects.contains(object) {
            objects.push(object.clone());
        }
    }
    objects
}

/// An attribute that supplies the microkernels that are written in MLIR.
pub trait UkernelProvider {
    /// The function that `user` asks for by this name.
    fn find(&self, ir: &Ir, user: Op, name: &str) -> Option<Op>;
}

struct Symbolic;

impl UkernelProvider for Symbolic {
    fn find(&self, ir: &Ir, user: Op, name: &str) -> Option<Op> {
        let mut tables = ir.ancestors(user).filter(|&outer| ir.has(outer, Traits::SYMBOL_TABLE));
        tables.find_map(|table| ir.find_symbol(table, name).filter(|&found| ir.has(found, Traits::FUNCTION)))
    }
}

/// The provider of the executable target around `op`, or the symbolic one if that names none. `Err` holds an attribute
/// that provides nothing.
pub fn ukernel_provider(ir: &Ir, op: Op) -> Result<&'static dyn UkernelProvider, &Attr> {
    let named_by = |holder: Op| {
        let target = ir.attr(holder, "target").or(ir.attr(holder, "hal.executable.target"))?;
        let configuration = target.as_instance(&crate::hal::executable::TARGET)?.get("configuration")?;
        configuration.as_dict()?.get(UKERNEL_PROVIDER_ATTR)
    };
    // Built-in functions are embedded among the symbols before they are looked for.
    let provides =
        |attr: &Attr| attr.as_instance(&SYMBOLIC_UKERNEL_PROVIDER).is_some() || crate::rocm::is_ukernel_provider(attr);
    match ir.ancestors(op).find_map(named_by) {
        Some(other) if !provides(other) => Err(other),
        _ => Ok(&Symbolic),
    }
}

/// The function that `user` asks its provider for.
pub fn find_ukernel(ir: &Ir, user: Op, name: &str) -> Result<Op> {
    let provider = ukernel_provider(ir, user).map_err(|other| {
        let error = ir.error(user, format!("{other} provides no microkernels"));
        error.help(format!("make the target's {UKERNEL_PROVIDER_ATTR} #{}", SYMBOLIC_UKERNEL_PROVIDER.name))
    })?;
    provider.find(ir, user, name).filter(|&found| crate::function::has_body(ir, found)).ok_or_else(|| {
        let error = ir.error(user, format!("there is no function @{name} with a body to be this op's microkernel"));
        error.help("define it in the op's module, or ask for the level bitcode and list an object")
    })
}

pub(super) fn part() -> Dialect {
    Dialect {
        ops: OPS.to_vec(),
        attrs: vec![&UKERNEL_DESCRIPTOR, &SYMBOLIC_UKERNEL_PROVIDER],
        types: vec![&NULL_POINTER_TYPE],
    }
}
