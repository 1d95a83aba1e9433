//! The `iree_tensor_ext` dialect: how the code in a dispatch reaches its tensors and its workload.

mod barrier;

pub use barrier::{COMPUTE_BARRIER_END, COMPUTE_BARRIER_START, is_compute_barrier};

use crate::flow::syntax::verify_dims;
use crate::tensor::{self, DYNAMIC_INDEX_LIST, SLICE_ATTRS};
use tilery_ir::definition::{AttrKind, INDEX, TENSOR, TypeRule, Verdict, attr, many, one};
use tilery_ir::{Attr, Attrs, Builder, Dialect, Ir, NewOp, Op, OpDef, ParametricDef, Traits, Type, Value, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    ReadOnly,
    ReadWrite,
    WriteOnly,
}

impl Access {
    pub const ALL: [Self; 3] = [Self::ReadOnly, Self::ReadWrite, Self::WriteOnly];
}

pub static DISPATCH_TENSOR: ParametricDef =
    ParametricDef::new("iree_tensor_ext.dispatch.tensor", "A tensor in memory that a dispatch reads or writes")
        .params(&[
            attr("access", AttrKind::Enum(&["readonly", "readwrite", "writeonly"])),
            attr("type", AttrKind::Type),
        ])
        .format("`<` $access `` `:` `` $type `>`")
        .verify(|params| {
            ensure!(
                params.get("type").and_then(|ty| ty.as_type()).is_some_and(Type::is_tensor),
                "needs a ranked tensor"
            );
            Ok(())
        });

pub fn dispatch_tensor(access: Access, tensor: Type) -> Type {
    DISPATCH_TENSOR.ty(Attrs::default().with("access", access as i64).with("type", tensor))
}

/// The tensor type within a dispatch tensor type.
pub fn tensor_of(ty: &Type) -> Option<&Type> {
    ty.as_instance(&DISPATCH_TENSOR)?.get("type")?.as_type()
}

pub fn access_of(ty: &Type) -> Option<Access> {
    Some(Access::ALL[ty.as_instance(&DISPATCH_TENSOR)?.get("access")?.as_int()? as usize])
}

pub const DISPATCH_TENSOR_RULE: TypeRule = TypeRule::Such("a dispatch tensor", |ty| tensor_of(ty).is_some());
const WRITABLE: TypeRule =
    TypeRule::Such("a writable dispatch tensor", |ty| access_of(ty).is_some_and(|access| access != Access::ReadOnly));

crate::define_ops! { OPS:
    BITCAST = crate::flow::define_bitcast("iree_tensor_ext.bitcast");
    DISPATCH_TENSOR_LOAD = OpDef::new("iree_tensor_ext.dispatch.tensor.load", "Reads a slice of a dispatch tensor")
        .with(Traits::ERASABLE)
        .operands(&[
            one("source", DISPATCH_TENSOR_RULE),
            many("source_dims", INDEX),
            many("offsets", INDEX),
            many("sizes", INDEX),
            many("strides", INDEX),
        ])
        .results(&[one("result", TENSOR)])
        .attrs(SLICE_ATTRS)
        .format("$source `,` `offsets` `=` custom<DynamicIndexList>($offsets, $static_offsets) \
                 `,` `sizes` `=` custom<DynamicIndexList>($sizes, $static_sizes) \
                 `,` `strides` `=` custom<DynamicIndexList>($strides, $static_strides) \
                 attr-dict `:` type($source) (`{` $source_dims^ `}`)? `->` type($result)")
        .directives(&[DYNAMIC_INDEX_LIST])
        .verify(|ir, op| verify_slice(ir, op, "source", "source_dims", "result"));
    DISPATCH_TENSOR_STORE = OpDef::new("iree_tensor_ext.dispatch.tensor.store", "Writes a slice of a dispatch tensor")
        .operands(&[
            one("value", TENSOR),
            one("target", WRITABLE),
            many("target_dims", INDEX),
            many("offsets", INDEX),
            many("sizes", INDEX),
            many("strides", INDEX),
        ])
        .attrs(SLICE_ATTRS)
        .format("$value `,` $target `,` `offsets` `=` custom<DynamicIndexList>($offsets, $static_offsets) \
                 `,` `sizes` `=` custom<DynamicIndexList>($sizes, $static_sizes) \
                 `,` `strides` `=` custom<DynamicIndexList>($strides, $static_strides) \
                 attr-dict `:` type($value) `->` type($target) (`{` $target_dims^ `}`)?")
        .directives(&[DYNAMIC_INDEX_LIST])
        .verify(|ir, op| verify_slice(ir, op, "target", "target_dims", "value"));
    WORKLOAD_ORDINAL = OpDef::new("iree_tensor_ext.dispatch.workload.ordinal", "Marks a value as part of the workload")
        .pure()
        .operands(&[one("operand", INDEX)])
        .results(&[one("result", INDEX)])
        .attrs(&[attr("ordinal", AttrKind::Index)])
        .format("attr-dict $operand `,` $ordinal `:` type($operand)");
    WORKGROUP_COUNT_FROM_SLICE =
        OpDef::new("iree_tensor_ext.dispatch.workgroup_count_from_slice", "A workgroup count that codegen will work out")
            .pure()
            .operands(&[many("operands", INDEX)])
            .results(&[one("x", INDEX), one("y", INDEX), one("z", INDEX)])
            .format("attr-dict `(` $operands `)`");
    SPLIT_REDUCTION_MODIFIER = OpDef::new(
        "iree_tensor_ext.dispatch.workgroup_count_split_reduction_modifier",
        "A workgroup count that is yet to be multiplied by the parts of a split reduction",
    )
        .pure()
        .operands(&[one("workgroup_x", INDEX), one("workgroup_y", INDEX), one("workgroup_z", INDEX), many("workload", INDEX)])
        .results(&[one("x", INDEX), one("y", INDEX), one("z", INDEX)])
        .format("attr-dict `workgroups` `(` $workgroup_x `,` $workgroup_y `,` $workgroup_z `)` `workload` `(` $workload `)`");
}

/// Adds the slice that covers all of `ty`, whose dynamic sizes are `dims`, to a load or store.
pub fn whole<'b, 'a>(op: NewOp<'b, 'a>, ty: &Type, dims: &[Value]) -> NewOp<'b, 'a> {
    op.operands(&[])
        .operands(dims)
        .attr("static_offsets", Attr::i64_array(vec![0; ty.rank()]))
        .attr("static_sizes", Attr::i64_array(ty.shape().to_vec()))
        .attr("static_strides", Attr::i64_array(vec![1; ty.rank()]))
}

/// Builds a load or store from its `ports` before the slice, and the slice of another op.
pub fn build_with_slice_of(
    b: &mut Builder,
    def: &'static OpDef,
    ports: &[&[Value]],
    results: Vec<Type>,
    like: Op,
) -> Op {
    let lists = ["offsets", "sizes", "strides"].map(|port| b.port(like, port).to_vec());
    let entries = SLICE_ATTRS.iter().map(|spec| (spec.name, Attr::i64_array(b.array_attr(like, spec.name).to_vec())));
    let attrs = entries.fold(Attrs::default(), |attrs, (name, list)| attrs.with(name, list));
    let ports = ports.iter().copied().chain(lists.iter().map(Vec::as_slice));
    ports.fold(b.op(def), NewOp::operands).attrs(attrs).results(results).build()
}

/// The dispatch tensor that a load or store goes to, and its dynamic sizes.
pub fn accessed(ir: &Ir, op: Op) -> Option<(Value, &[Value])> {
    let (tensor, dims) = match ir.def(op) {
        def if def == &DISPATCH_TENSOR_LOAD => ("source", "source_dims"),
        def if def == &DISPATCH_TENSOR_STORE => ("target", "target_dims"),
        _ => return None,
    };
    Some((ir.get(op, tensor), ir.port(op, dims)))
}

fn verify_slice(ir: &Ir, op: Op, memory: &str, dims: &str, slice: &str) -> Verdict {
    verify_dims(ir, op, memory, dims)?;
    let whole = tensor_of(ir.ty(ir.get(op, memory))).expect("the port's rule holds");
    tensor::verify_slice(ir, op, whole, ir.ty(ir.get(op, slice)))
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: [OPS, barrier::BARRIER_OPS].concat(), types: vec![&DISPATCH_TENSOR], ..Dialect::default() }
}
