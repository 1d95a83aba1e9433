//! Named ops: short spellings of a `linalg.generic`. Each holds its body, and implies its loops.

mod bodies;
mod loops;
mod syntax;
mod table;

use super::{Generic, MAPS, STRUCTURED_OPERANDS, STRUCTURED_RESULTS, verify_structured};
use bodies::Body;
use loops::Loops;
use std::sync::LazyLock;
use tilery_ir::definition::{ANY, AttrKind, AttrSpec, Port, TENSOR_OR_MEMREF, Verdict, attr, many, one, optional_attr};
use tilery_ir::{Builder, InsertPoint, Ir, Location, Op, OpDef, ParametricDef, Traits};

pub(super) static TYPE_FN: ParametricDef = ParametricDef::new("linalg.type_fn", "How integers are converted")
    .params(&[attr("value", AttrKind::OneOf(&["cast_signed", "cast_unsigned"]))])
    .format("`<` $value `>`");

pub(super) static ELEMENTWISE_KIND: ParametricDef =
    ParametricDef::new("linalg.elementwise_kind", "The function that linalg.elementwise applies")
        .params(&[attr("value", AttrKind::Keyword)])
        .format("`<` $value `>`");

static CAST: AttrSpec = optional_attr("cast", AttrKind::Stripped(&TYPE_FN));
static JUST_CAST: [AttrSpec; 1] = [CAST];
static CAST_AND_MAPS: [AttrSpec; 2] = [CAST, optional_attr("indexing_maps", MAPS)];
static CONTRACT_ATTRS: [AttrSpec; 2] = [CAST, attr("indexing_maps", MAPS)];
static KIND_AND_MAPS: [AttrSpec; 2] =
    [attr("kind", AttrKind::Stripped(&ELEMENTWISE_KIND)), optional_attr("indexing_maps", MAPS)];
const WINDOW: &[AttrSpec] = &[optional_attr("strides", AttrKind::Any), optional_attr("dilations", AttrKind::Any)];
const DIMENSIONS: &[AttrSpec] = &[attr("dimensions", AttrKind::I64Array)];
const PERMUTATION: &[AttrSpec] = &[attr("permutation", AttrKind::I64Array)];

const ONE_TO_ONE: &[Port] = &[one("inputs", TENSOR_OR_MEMREF), one("outputs", TENSOR_OR_MEMREF)];
const MANY_TO_ONE: &[Port] = &[many("inputs", TENSOR_OR_MEMREF), one("outputs", TENSOR_OR_MEMREF)];
/// The inputs, and then as many outputs.
const PAIRED: &[Port] = &[many("operands", ANY)];

macro_rules! with_operands {
    ($head:literal) => {
        concat!($head, " attr-dict custom<InsOuts>() custom<ImpliedBody>() custom<ResultTypes>(type($result_tensors))")
    };
}

const WITH_MAPS: &str = with_operands!("(`indexing_maps` `=` $indexing_maps^)?");
const WITH_KIND: &str = with_operands!("custom<Kind>($kind) (`indexing_maps` `=` $indexing_maps^)?");

struct Named {
    def: OpDef,
    loops: Loops,
    /// `None` if the program gives the body.
    body: Option<Body>,
}

fn define(name: &'static str, summary: &'static str) -> OpDef {
    OpDef::new(name, summary)
        .with(Traits::RECURSIVE_EFFECTS.and(Traits::SINGLE_BLOCK).and(Traits::SELF_CONTAINED))
        .operands(STRUCTURED_OPERANDS)
        .results(STRUCTURED_RESULTS)
        .regions(&["region"])
        .format(with_operands!(""))
        .directives(syntax::DIRECTIVES)
        .verify(verify)
}

fn from_table() -> impl Iterator<Item = (OpDef, Loops, Body)> {
    let contractions = table::CONTRACTIONS.iter().map(|&(name, loops)| {
        let def = define(name, "A sum of products of two tensors").attrs(&JUST_CAST);
        let remappable = table::REMAPPABLE.iter().any(|(known, _)| *known == name);
        let def = if remappable { def.attrs(&CAST_AND_MAPS).format(WITH_MAPS) } else { def };
        (def, Loops::Einsum(loops), Body::Products)
    });
    let convolutions = table::CONVOLUTIONS.iter().map(|&(name, loops)| {
        (define(name, "A convolution, without padding").attrs(WINDOW), Loops::Einsum(loops), Body::Products)
    });
    let poolings = table::POOLINGS.iter().map(|&(name, loops, body)| {
        (define(name, "A reduction over a sliding window").attrs(WINDOW), Loops::Einsum(loops), body)
    });
    let pointwise = table::POINTWISE
        .iter()
        .map(|&(name, body)| (define(name, "A function of each element").attrs(&JUST_CAST), Loops::Pointwise, body));
    contractions.chain(convolutions).chain(poolings).chain(pointwise)
}

static NAMED: LazyLock<Vec<Named>> = LazyLock::new(|| {
    let contract = define("linalg.contract", "A sum of products, indexed as the op says");
    let elementwise = define("linalg.elementwise", "A function of each element, chosen by name");
    let transpose = define("linalg.transpose", "Reorders axes").operands(ONE_TO_ONE).attrs(PERMUTATION).format(
        "custom<InsOuts>() `permutation` `=` $permutation attr-dict custom<ImpliedResults>() custom<ImpliedBody>()",
    );
    let broadcast = define("linalg.broadcast", "Adds axes").operands(ONE_TO_ONE).attrs(DIMENSIONS).format(
        "custom<InsOuts>() `dimensions` `=` $dimensions attr-dict custom<ImpliedResults>() custom<ImpliedBody>()",
    );
    let scaled = define("linalg.scaled_contract", "A sum of products of scaled elements, indexed as the op says");
    let random = define("linalg.fill_rng_2d", "A matrix of pseudo-random numbers between two bounds");
    let implied = from_table().chain([
        (scaled.attrs(&CONTRACT_ATTRS[1..]).format(WITH_MAPS), Loops::Mapped, Body::ScaledProducts),
        (random, Loops::Einsum(",,->mn"), Body::Random),
        (contract.attrs(&CONTRACT_ATTRS).format(WITH_MAPS), Loops::Mapped, Body::Products),
        (elementwise.attrs(&KIND_AND_MAPS).format(WITH_KIND), Loops::Pointwise, Body::ApplyKind),
        (transpose, Loops::Transpose, Body::Copy),
        (broadcast, Loops::Broadcast, Body::Copy),
    ]);
    let given = [
        (define("linalg.map", "A body applied to each element").operands(MANY_TO_ONE), Loops::Pointwise),
        (define("linalg.reduce", "A body folded along axes").operands(PAIRED).attrs(DIMENSIONS), Loops::Reduce),
    ];
    let given = given.map(|(def, loops)| Named { def: def.format("custom<WithBody>()"), loops, body: None });
    implied.map(|(def, loops, body)| Named { def, loops, body: Some(body) }).chain(given).collect()
});

pub(super) fn definitions() -> impl Iterator<Item = &'static OpDef> {
    NAMED.iter().map(|named| &named.def)
}

fn find(def: &OpDef) -> Option<&'static Named> {
    NAMED.iter().find(|named| named.def == *def)
}

/// If `op` is a named op, the generic that does the same when given its body.
pub fn as_generic(ir: &Ir, op: Op) -> Option<Generic> {
    find(Some(ir.def(op)).filter(|def| def.dialect() == "linalg")?)?.loops.of(ir, op).ok()
}

fn verify(ir: &Ir, op: Op) -> Verdict {
    let named = find(ir.def(op)).expect("only named ops have this check");
    let generic = named.loops.of(ir, op)?;
    verify_structured(ir, op, &generic.maps, generic.loops())?;
    // The generic form brings its own body, but the custom form must be able to imply one.
    let Some(body) = named.body else { return Ok(()) };
    let mut scratch = Ir::default();
    let block = scratch.new_block(&ir.types(ir.args(ir.body(op))));
    let (args, count) = (scratch.args(block).to_vec(), generic.inputs.len());
    let b = &mut Builder::new(&mut scratch, InsertPoint::End(block), Location::UNKNOWN);
    body.build(b, ir.attrs(op), &args[..count], args[count]).map(drop)
}
