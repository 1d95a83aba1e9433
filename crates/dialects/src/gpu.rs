//! What the threads of a workgroup share, whoever made the GPU.

use crate::vector::CombiningKind;
use tilery_ir::definition::{ANY, AttrKind, AttrSpec, I1, I32, INDEX, Port, attr, one, optional_attr, same_as};
use tilery_ir::{Attr, Attrs, Builder, Dialect, Ir, Op, OpDef, ParametricDef, Shaped, Traits, Type, Value, ensure};

pub const AXES: &[&str] = &["x", "y", "z"];

/// The memory space as which LLVM, and so older MLIR, knows the memory of a workgroup.
pub const WORKGROUP_SPACE_NUMBER: i64 = 3;

pub static ADDRESS_SPACE: ParametricDef = ParametricDef::new("gpu.address_space", "Which threads see a memref")
    .params(&[attr("value", AttrKind::OneOf(&["global", "workgroup", "private"]))])
    .format("`<` $value `>`");

static BLOCK_MAPPING: ParametricDef =
    mapping("gpu.block", "Asks for a workgroup for each of a loop's trips; it is ignored");
pub static THREAD_MAPPING: ParametricDef = mapping("gpu.thread", "Gives a loop's trips to the threads of a workgroup");
pub static WARP_MAPPING: ParametricDef = mapping("gpu.warp", "Gives a loop's trips to the subgroups of a workgroup");

const MAPPING_ID: &[AttrSpec] = &[attr("value", AttrKind::Keyword)];

const fn mapping(name: &'static str, summary: &'static str) -> ParametricDef {
    ParametricDef::new(name, summary).params(MAPPING_ID).format("`<` $value `>`")
}

/// The counter of rank 0 varies fastest from one thread or subgroup to the next.
pub(crate) fn mapping_rank(id: &str) -> Option<i64> {
    let linear = || id.strip_prefix("linear_dim_")?.parse::<u8>().ok().map(i64::from);
    AXES.iter().position(|&axis| axis == id).map(|axis| axis as i64).or_else(linear)
}

const FIRST_ACTIVE_LANE: &str = "first_active_lane";
const BOUND: &[AttrSpec] = &[optional_attr("upper_bound", AttrKind::Index)];
const AN_INDEX: &[Port] = &[one("result", INDEX)];

const fn subgroup_query(name: &'static str, summary: &'static str) -> OpDef {
    let def = OpDef::new(name, summary).pure().attrs(BOUND).results(AN_INDEX);
    def.format("(`upper_bound` $upper_bound^)? attr-dict `:` type($result)")
}

crate::define_ops! { OPS:
    THREAD_ID = OpDef::new("gpu.thread_id", "This thread's place in its workgroup")
        .pure()
        .attrs(&[attr("dimension", AttrKind::OneOf(AXES)), optional_attr("upper_bound", AttrKind::Index)])
        .results(&[one("result", INDEX)])
        .format("$dimension (`upper_bound` $upper_bound^)? attr-dict");
    BLOCK_DIM = OpDef::new("gpu.block_dim", "A workgroup's threads along an axis")
        .pure()
        .attrs(&[attr("dimension", AttrKind::OneOf(AXES)), optional_attr("upper_bound", AttrKind::Index)])
        .results(&[one("result", INDEX)])
        .format("$dimension (`upper_bound` $upper_bound^)? attr-dict");
    LANE_ID = subgroup_query("gpu.lane_id", "This thread's place in its subgroup")
        .format("(`upper_bound` $upper_bound^)? attr-dict");
    SUBGROUP_ID = subgroup_query("gpu.subgroup_id", "The place of this thread's subgroup in its workgroup");
    SUBGROUP_SIZE = subgroup_query("gpu.subgroup_size", "The lanes of a subgroup");
    NUM_SUBGROUPS = subgroup_query("gpu.num_subgroups", "The subgroups of a workgroup");
    /// It orders all memory, whichever spaces it names.
    BARRIER = OpDef::new("gpu.barrier", "Waits for all threads of the workgroup, and for what they have written")
        .attrs(&[optional_attr("address_spaces", AttrKind::Array)])
        .format("(`memfence` $address_spaces^)? attr-dict");
    /// Which lanes take part depends on where it stands, so it is never merged or moved.
    SHUFFLE = OpDef::new("gpu.shuffle", "A value from another lane of the subgroup")
        .with(Traits::ERASABLE)
        .attrs(&[attr("mode", AttrKind::OneOf(&["xor", "up", "down", "idx"]))])
        .operands(&[one("value", ANY), one("offset", I32), one("width", I32)])
        .results(&[one("shuffleResult", same_as("value")), one("valid", I1)])
        .format("$mode $value `,` $offset `,` $width attr-dict `:` type($value)");
    SUBGROUP_BROADCAST = OpDef::new("gpu.subgroup_broadcast", "The value of the first lane that comes here")
        .with(Traits::ERASABLE)
        .attrs(&[attr("broadcast_type", AttrKind::OneOf(&[FIRST_ACTIVE_LANE]))])
        .operands(&[one("src", same_as("result"))])
        .results(&[one("result", ANY)])
        .format("$src `,` $broadcast_type attr-dict `:` type($result)");
    SUBGROUP_REDUCE = OpDef::new("gpu.subgroup_reduce", "Combines a value over the lanes of a subgroup, or of each cluster")
        .with(Traits::ERASABLE)
        .attrs(&[
            attr("op", AttrKind::Enum(CombiningKind::WORDS)),
            optional_attr("uniform", AttrKind::Unit),
            optional_attr("cluster_size", AttrKind::I32),
        ])
        .operands(&[one("value", ANY)])
        .results(&[one("result", ANY)])
        .format(
            "$op $value (`uniform` $uniform^)? (`cluster` `(` `size` `=` $cluster_size^ `)`)? attr-dict `:` \
             functional-type($value, $result)",
        )
        .verify(|ir, op| {
            ensure!(ir.ty(ir.operands(op)[0]) == ir.ty(ir.results(op)[0]), "needs a result of its operand's type");
            let cluster = ir.int_attr(op, "cluster_size").unwrap_or(1);
            ensure!(cluster > 0 && cluster.count_ones() == 1, "needs a cluster size that is a power of two");
            Ok(())
        });
}

/// The thread's number in a workgroup of `threads` along x.
pub fn thread_id(b: &mut Builder, threads: i64) -> Value {
    thread_id_along(b, 0, threads)
}

pub fn thread_id_along(b: &mut Builder, axis: usize, threads: i64) -> Value {
    b.op(&THREAD_ID).attr("dimension", AXES[axis]).attr("upper_bound", Attr::index(threads)).value(Type::Index)
}

pub fn barrier(b: &mut Builder) {
    b.op(&BARRIER).build();
}

/// Every lane of each `cluster` of neighbours gets the cluster's total. All lanes must come here together.
pub fn subgroup_reduce(b: &mut Builder, kind: CombiningKind, value: Value, cluster: i64) -> Value {
    let ty = b.ty(value).clone();
    let reduce = b.op(&SUBGROUP_REDUCE).operand(value).attr("op", kind as i64);
    reduce.attr("cluster_size", Attr::int(cluster, Type::I32)).value(ty)
}

pub fn broadcast_first_lane(b: &mut Builder, value: Value) -> Value {
    let ty = b.ty(value).clone();
    b.op(&SUBGROUP_BROADCAST).operand(value).attr("broadcast_type", FIRST_ACTIVE_LANE).value(ty)
}

pub fn reduction_kind(ir: &Ir, reduce: Op) -> CombiningKind {
    CombiningKind::ALL[ir.int_attr(reduce, "op").expect("the verifier checks the attribute") as usize]
}

fn workgroup_space() -> Attr {
    ADDRESS_SPACE.attr(Attrs::default().with("value", "workgroup"))
}

/// The type of memory that the threads of a workgroup share.
pub fn workgroup_memref(shape: impl Into<Vec<i64>>, element: Type) -> Type {
    Type::MemRef(Shaped { shape: shape.into(), element, extras: vec![workgroup_space()] }.into())
}

pub fn is_workgroup_memory(ty: &Type) -> bool {
    ty.is_memref() && ty.shaped().is_some_and(|shaped| shaped.extras.contains(&workgroup_space()))
}

pub(crate) fn dialect() -> Dialect {
    Dialect {
        ops: OPS.to_vec(),
        attrs: vec![&ADDRESS_SPACE, &BLOCK_MAPPING, &THREAD_MAPPING, &WARP_MAPPING],
        ..Dialect::default()
    }
}
