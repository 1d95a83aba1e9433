//! Why each dispatch ends where it does, as the fusion rules decided it. Nothing is kept unless a caller asks.

use super::groups::{Group, MOST_ACCESSES, MOST_EVALUATIONS, MOST_INPUTS, MOST_SCALARS, Tolerance};
use std::cell::RefCell;
use tilery_ir::{Ir, Location, LocationKind, Op, Traits, Type};

/// The first rule that keeps an op out of its readers' dispatches.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// This user is in no group.
    UsedOutside(Op),
    NoElementRead,
    /// What the reader bears.
    ReaderBears(Tolerance),
    ReadsUpdated,
    ReadsOldState,
    ManyAccesses,
    ManyOps,
    ManyInputs,
    ManyScalars,
    Irregular,
    Configured,
    RepeatedGather,
    SeveralReaders,
    AnchorNotInStep,
    SecondAnchor,
    ReaderBarsAnchor,
    CannotFollowAnchor,
    ReductionRepeated,
    ReductionWithAnchor,
    OtherRows,
    FewRows,
    AcrossRows,
    Repeated,
    Tail,
}

#[derive(Clone, Copy)]
pub(super) struct Refusal {
    pub rule: Rule,
    /// The root of the group that the rule is about, if it is about one.
    pub reader: Option<Op>,
}

/// Why the results of one dispatch go to memory.
#[derive(Clone)]
pub struct Decision {
    /// The dispatch's own location, which [`identity`] tells from equal ones.
    pub dispatch: Location,
    pub result: Type,
    /// That of the one reader which stood in the way, if one did.
    pub reader: Option<Location>,
    /// A few words, the same for all decisions by one rule.
    pub rule: &'static str,
    pub reason: String,
    pub advice: &'static str,
}

thread_local! {
    /// Beside the IR and not in it, where a record would keep equal dispatches from being merged.
    static RECORD: RefCell<Option<Vec<Decision>>> = const { RefCell::new(None) };
}

/// Keeps the decisions that are made on this thread for as long as it lives.
pub struct DecisionRecord(std::marker::PhantomData<*const ()>);

impl DecisionRecord {
    pub fn start() -> Self {
        RECORD.set(Some(Vec::new()));
        Self(std::marker::PhantomData)
    }

    pub fn decisions(&self) -> Vec<Decision> {
        RECORD.with_borrow(Clone::clone).unwrap_or_default()
    }
}

impl Drop for DecisionRecord {
    fn drop(&mut self) {
        RECORD.set(None);
    }
}

/// The same for a location and its clones, which passes hand from each form of a dispatch to the next. It holds for as
/// long as one of them lives.
pub fn identity(location: &Location) -> Option<usize> {
    location.kind().map(|kind| std::ptr::from_ref(kind).addr())
}

/// A location with the same parts, and an identity of its own.
fn distinct(location: &Location) -> Location {
    Location::new(match location.kind() {
        None => LocationKind::Fused(Vec::new()),
        Some(&LocationKind::File { ref file, line, column }) => LocationKind::File { file: file.clone(), line, column },
        Some(LocationKind::Name(name, inner)) => LocationKind::Name(name.clone(), inner.clone()),
        Some(LocationKind::CallSite { callee, caller }) => {
            LocationKind::CallSite { callee: callee.clone(), caller: caller.clone() }
        }
        Some(LocationKind::Fused(parts)) => LocationKind::Fused(parts.clone()),
    })
}

/// Call it once each group has its region, and while the groups' own ops still stand.
pub(super) fn record(ir: &mut Ir, groups: &[Group], regions: &[Op]) {
    RECORD.with_borrow_mut(|record| {
        let Some(record) = record else { return };
        regions.iter().for_each(|&region| ir.set_location(region, distinct(ir.location(region))));
        let by_root: tilery_ir::HashMap<Op, Op> =
            groups.iter().map(|it| it.root).zip(regions.iter().copied()).collect();
        for (group, &region) in groups.iter().zip(regions) {
            let (rule, reason, advice) = words(ir, group.refusal.rule);
            let reader = group.refusal.reader.and_then(|root| Some(ir.location(*by_root.get(&root)?).clone()));
            let (dispatch, result) = (ir.location(region).clone(), ir.ty(ir.results(group.root)[0]).clone());
            record.push(Decision { dispatch, result, reader, rule, reason, advice });
        }
    });
}

const NOTHING_TO_GAIN: &str = "Fusing would be slower. Leave it.";
const RARELY_COSTS: &str =
    "This costs one more pass over the tensor. Simplify the expression if that shows in the time.";

/// The rule's name, the reason, and what a user can do.
fn words(ir: &Ir, rule: Rule) -> (&'static str, String, &'static str) {
    let limit = |most: usize, what: &str| format!("With it, the reader would pass a kernel's limit of {most} {what}.");
    let (name, reason, advice) = match rule {
        Rule::UsedOutside(user) => return used_outside(ir, user),
        Rule::ManyAccesses => {
            let reason =
                format!("The reader takes it in more than {MOST_ACCESSES} ways, and each would compute it anew.");
            return ("Read in many ways", reason, NOTHING_TO_GAIN);
        }
        Rule::ManyOps => return ("Kernel is full", limit(MOST_EVALUATIONS, "ops"), RARELY_COSTS),
        Rule::ManyInputs => {
            let reason = limit(MOST_INPUTS, "inputs (fewer if it has many results)");
            return ("Too many inputs", reason, "Stack small inputs into one tensor, or make them constants.");
        }
        Rule::ManyScalars => {
            let advice = "Fix dynamic sizes with --dim or --shape.";
            return ("Too many sizes", limit(MOST_SCALARS, "dynamic sizes and scalars"), advice);
        }
        Rule::NoElementRead => (
            "Not read by element",
            "No reader asks for its elements one by one: it is unused, or is the memory that a reader writes into.",
            "If only its shape matters, start the reader from an empty or filled tensor.",
        ),
        Rule::ReaderBears(Tolerance::Nothing) => (
            "Reader needs it in memory",
            "The reader updates this tensor in place, or is a serial loop over it, so all of it must be in memory first.",
            "Where the update covers most of the tensor, write it as a select or a concatenation, which fuse.",
        ),
        Rule::ReaderBears(Tolerance::Reshapes) => (
            "Reshape breaks the rows",
            "It reaches a matrix product, convolution or attention through a reshape that does not keep its rows whole, \
             so the reader could not load it in vectors.",
            "Reshape so that the new innermost size divides the old one.",
        ),
        Rule::ReaderBears(Tolerance::Padding) => (
            "Feeds a Winograd transform",
            "The reader transforms overlapping tiles for a Winograd convolution. It pads and slices on the way, but \
             would repeat any other work for each tile.",
            NOTHING_TO_GAIN,
        ),
        Rule::ReaderBears(_) => (
            "Feeds a contraction",
            "The reader is a matrix product, convolution, attention or Winograd transform, which reads each element many \
             times. It takes only slices, reshapes and transposes that keep rows whole on the way.",
            "If this dispatch only scales, pads or transposes, fold that into the weights or into the step before it. \
             Otherwise leave it: fusing would repeat work.",
        ),
        Rule::ReadsUpdated => (
            "Reads what is updated",
            "It reads part of a tensor that the reader updates in place. In one dispatch they would need a copy of it all.",
            NOTHING_TO_GAIN,
        ),
        Rule::ReadsOldState => (
            "Reads old state",
            "It takes a small part of a state that this call also updates. Reading it first spares a copy of all the state.",
            NOTHING_TO_GAIN,
        ),
        Rule::Configured => (
            "Configured by the program",
            "The program configures its last op or its reader, and a configured op drives a kernel's loops.",
            "Remove the configuration to let the compiler fuse them.",
        ),
        Rule::Irregular => (
            "Not computed by element",
            "Its last op cannot give one element at a time, as an insertion, scatter, sort, top-k, scan or loop cannot.",
            "Elementwise work fuses before such an op more often than after it; move it there if the result is the same.",
        ),
        Rule::RepeatedGather => (
            "Transpose is read repeatedly",
            "It moves the innermost axis, so its vectors are gathered element by element, and the reader would do that \
             more than once for each.",
            "Produce the tensor in the order in which it is read, or transpose after the reader.",
        ),
        Rule::SeveralReaders => (
            "Several readers",
            "More than one dispatch reads it. It is computed once and stored, where fusing would compute it in each.",
            "That is usual for a residual connection. If it is very cheap, compute it apart for each reader from other values.",
        ),
        Rule::AnchorNotInStep => (
            "Contraction is not read once",
            "It is a matrix product, convolution, attention or Winograd transform, and the reader does not take each \
             element exactly once: it reduces, broadcasts, slices or pads it.",
            "Put elementwise ops directly after the contraction, before that step, and they fuse into it.",
        ),
        Rule::SecondAnchor => (
            "Two contractions",
            "It is a matrix product, convolution, attention or Winograd transform, and the reader has one already. A kernel \
             has the loops of only one.",
            "Two products that are added can be written as one, on concatenated inputs and weights.",
        ),
        Rule::ReaderBarsAnchor => (
            "Reader cannot follow a contraction",
            "It is a matrix product, convolution, attention or Winograd transform, and the reader has a reduction, a \
             branch or results in different layouts, which cannot work on the vectors that it finishes.",
            "Put elementwise ops directly after the contraction, before that step, and they fuse into it.",
        ),
        Rule::CannotFollowAnchor => (
            "Cannot follow a contraction",
            "The reader is built around a matrix product, convolution or attention, and this has a reduction, a branch or \
             results in different layouts, which cannot run inside those loops.",
            RARELY_COSTS,
        ),
        Rule::ReductionRepeated => (
            "Reduction would be repeated",
            "It is a reduction that the reader takes in several ways, in a window or under a condition, so it would be \
             computed more than once for a row.",
            NOTHING_TO_GAIN,
        ),
        Rule::ReductionWithAnchor => (
            "Reduction beside a contraction",
            "It is a reduction, and the reader's loops are those of a matrix product, convolution or attention.",
            RARELY_COSTS,
        ),
        Rule::OtherRows => (
            "Reductions over other axes",
            "It is a reduction whose rows are not those that the reader's loops go through. A kernel has one kind of row.",
            "Reductions over the same axes, as in a norm or a softmax, share a kernel.",
        ),
        Rule::FewRows => (
            "Too few rows for the threads",
            "It is a large reduction into very few values. Fused, the reader's work could not be shared among threads.",
            NOTHING_TO_GAIN,
        ),
        Rule::AcrossRows => (
            "Read across its rows",
            "It is a reduction whose result the reader transposes, so each step of it would have to gather.",
            "Transpose before the reduction, or not at all.",
        ),
        Rule::Repeated => (
            "Work would be repeated",
            "The reader takes each element several times, as a broadcast, a window or a gather does, and would compute it \
             anew each time.",
            NOTHING_TO_GAIN,
        ),
        Rule::Tail => (
            "End of a contraction",
            "It is a matrix product, convolution or attention with the elementwise ops after it, which cost least in \
             its loops. A reader with loops of its own, such as a norm or a softmax, cannot run inside those.",
            "One tensor must go to memory between the two. Leave it.",
        ),
    };
    (name, reason.into(), advice)
}

fn used_outside(ir: &Ir, user: Op) -> (&'static str, String, &'static str) {
    let name = ir.name(user);
    let source = ir.location(user).label().map(|label| format!(" ({label})")).unwrap_or_default();
    let (rule, what, advice) = match name {
        _ if name == "hal.tensor.export" || ir.has(user, Traits::RETURN) => (
            "Result of the function",
            "the function returns it",
            "If the caller does not need it, drop it from the outputs.",
        ),
        "util.global.store" => ("Stored in a global", "a global keeps it", "State must be in memory. Leave it."),
        _ if name.contains("barrier") => ("Barrier", "a barrier takes it", "Remove the barrier to let it fuse."),
        _ if name.starts_with("flow.dispatch") => (
            "Reader was formed already",
            "its reader was a dispatch before fusion began",
            "If the program spells that dispatch out, move this op into it.",
        ),
        _ if ir.has(user, Traits::TERMINATOR) || ["scf", "cf"].contains(&ir.def(user).dialect()) => (
            "Crosses control flow",
            "it enters or leaves a loop or branch",
            "Nothing fuses across control flow. Move the op to its reader's side, or use a select for a cheap branch.",
        ),
        _ => (
            "Used by the host",
            "an op outside any dispatch uses it",
            "Checks of indices and sizes that come from data need this. Otherwise remove the read, trace or call.",
        ),
    };
    (rule, format!("It must be in memory, since {what}: {name}{source}."), advice)
}
