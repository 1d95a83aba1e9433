//! A collective lists only the sizes of its result, so those of its source are checked while they are still known.

use tilery_abi::collective::Kind;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::{cf, flow};
use tilery_ir::{Builder, DYNAMIC, Op, Type, Value};

/// The runtime checks a source of fixed sizes.
pub(crate) fn check(b: &mut Builder, op: Op, kind: Kind, source_dims: &[Value]) {
    if source_dims.is_empty() {
        return;
    }
    let (source, result) = (b.ty(b.get(op, "source")).clone(), b.ty(b.result(op)).clone());
    let (mut given, mut wanted) = (source_dims.to_vec(), b.port(op, "result_dims").to_vec());
    let rule = match kind {
        Kind::AllGather => {
            given.push(rank_count(b, op));
            "as many elements as the sources of all ranks"
        }
        Kind::ReduceScatter => {
            wanted.push(rank_count(b, op));
            "one rank's share of the elements of its source"
        }
        _ => "as many elements as its source",
    };
    let (given, wanted) = (elements(b, &source, given), elements(b, &result, wanted));
    let fits = b.cmpi(IntPredicate::Eq, given, wanted);
    let place = b.loc.label().map(|label| format!("{label}: ")).unwrap_or_default();
    cf::assert(b, fits, format!("{place}the result of {} must have {rule}", kind.word()));
}

fn rank_count(b: &mut Builder, op: Op) -> Value {
    let channel = b.get(op, "channel");
    b.op(&flow::CHANNEL_COUNT).operand(channel).value(Type::Index)
}

fn elements(b: &mut Builder, ty: &Type, factors: Vec<Value>) -> Value {
    let fixed = ty.shape().iter().filter(|&&size| size != DYNAMIC).fold(1i64, |all, &size| all.saturating_mul(size));
    let fixed = b.index(fixed);
    factors.into_iter().fold(fixed, |product, factor| b.binary(&arith::MULI, product, factor))
}
