//! The fusion rules. A block is walked from its end: an op joins the group of its users if computing it there,
//! element by element, repeats no real work. Otherwise it starts a group, and its result goes to memory.

use super::decisions::{Refusal, Rule};
use super::masks;
use crate::workgroups::MOST_BINDINGS;
use tilery_dialects::access::{self, Access, Loops};
use tilery_dialects::iree_codegen::{self, Recipe, is_steered};
use tilery_dialects::linalg::{self, Attention, Generic, View};
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::{flow, globals, linalg_ext, tensor, util, winograd};
use tilery_ir::{Block, DYNAMIC, HashMap, HashSet, Ir, Op, Value};

/// Bounds on one kernel's size, and on its bindings and scalar arguments.
pub(super) const MOST_EVALUATIONS: usize = 96;
pub(super) const MOST_INPUTS: usize = 24;
pub(crate) const MOST_SCALARS: usize = 32;
pub(super) const MOST_ACCESSES: usize = 3;
/// Rows so few that they cannot be shared among threads are fused only up to this many elements in all.
const MOST_SERIAL_ELEMENTS: i64 = 1 << 15;
const FEWEST_PARALLEL_ROWS: i64 = 4;
const SHORTEST_LONG_ROW: i64 = 8;

pub(crate) struct Group {
    pub root: Op,
    /// Why the root joined no other group.
    pub(super) refusal: Refusal,
    /// The root first, and then backwards.
    pub members: Vec<Op>,
    /// The loops that the group's reductions depend on. They go outermost, so each reduction runs once.
    rows: Option<Loops>,
    loops: Loops,
    has_anchor: bool,
    /// The ops that the anchor computes in its own way, if it is the last of an attention.
    interior: Vec<Op>,
    /// Whether an op in it cannot work on the vectors that an anchor finishes.
    bars_anchor: bool,
    evaluations: usize,
    inputs: HashSet<Value>,
    scalars: HashSet<Size>,
}

/// What a reader can bear to have computed on the way.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Tolerance {
    Nothing,
    /// Only other names for memory, since anything else would break up the rows.
    Reshapes,
    Strides,
    Padding,
    /// Transposes that break up the rows, whose vectors must be put together element by element.
    Gathers,
    Arithmetic,
}

#[derive(Clone, PartialEq)]
struct Demand {
    group: usize,
    result: usize,
    access: Access,
    tolerance: Tolerance,
}

pub(crate) fn find(ir: &Ir, shapes: &mut Shapes, block: Block) -> Vec<Group> {
    // An elementwise op is cheaper as a contraction's tail than inside a reduction, so tails are settled first.
    let tails = Finder::new(ir, shapes, HashSet::default(), false).run(block);
    let settled = tails.iter().filter(|group| group.has_anchor).map(|group| group.root).collect();
    Finder::new(ir, shapes, settled, true).run(block)
}

struct Finder<'a> {
    ir: &'a Ir,
    shapes: &'a mut Shapes,
    forced_roots: HashSet<Op>,
    fuses_reductions: bool,
    groups: Vec<Group>,
    demands: HashMap<Op, Vec<Demand>>,
    /// The ops that will leave the block for one or more groups.
    grouped: HashSet<Op>,
    /// The ops that each attention so far would rather compute than read.
    masks: HashSet<Op>,
    /// The reshapes that joined no group. Their sources stay out for the same reason.
    lone_reshapes: HashMap<Op, Refusal>,
}

impl<'a> Finder<'a> {
    fn new(ir: &'a Ir, shapes: &'a mut Shapes, forced_roots: HashSet<Op>, fuses_reductions: bool) -> Self {
        let (groups, demands, grouped, masks, lone_reshapes) = Default::default();
        Self { ir, shapes, forced_roots, fuses_reductions, groups, demands, grouped, masks, lone_reshapes }
    }

    fn run(mut self, block: Block) -> Vec<Group> {
        let ir = self.ir;
        for op in ir.ops(block).into_iter().rev().filter(|&op| is_reshape(ir, op) || needs_dispatch(ir, op)) {
            let mut demands = self.demands.remove(&op).unwrap_or_default();
            if demands.first().is_some_and(|demand| self.groups[demand.group].interior.contains(&op)) {
                // Attention computes each of its steps once, however many others read it.
                demands.truncate(1);
            }
            match self.refusal(op, block, &demands) {
                None => demands.iter().for_each(|demand| self.join(op, demand)),
                Some(refusal) if is_reshape(ir, op) => _ = self.lone_reshapes.insert(op, refusal),
                Some(refusal) => self.start_group(op, refusal),
            }
        }
        self.groups.reverse();
        self.groups
    }

    fn start_group(&mut self, root: Op, refusal: Refusal) {
        let access = Access::of_result(self.ir.ty(stored_by(self.ir, root)).shape());
        self.groups.push(Group {
            root,
            refusal,
            members: Vec::new(),
            rows: None,
            loops: access.enclosing,
            has_anchor: false,
            interior: Vec::new(),
            bars_anchor: false,
            evaluations: 0,
            inputs: HashSet::default(),
            scalars: HashSet::default(),
        });
        self.join(root, &Demand { group: self.groups.len() - 1, result: 0, access, tolerance: Tolerance::Arithmetic });
    }

    /// Why `op`, in `block`, cannot be computed by those who make `demands` of it.
    fn refusal(&mut self, op: Op, block: Block, demands: &[Demand]) -> Option<Refusal> {
        let ir = self.ir;
        let uses = ir.results(op).iter().flat_map(|&result| ir.uses(result));
        let mut users = uses.map(|used| ir.ancestor_in(used.op, block).unwrap_or(used.op));
        if let Some(user) = users.find(|user| !self.grouped.contains(user)) {
            let outside = Refusal { rule: Rule::UsedOutside(user), reader: None };
            return Some(self.lone_reshapes.get(&user).copied().unwrap_or(outside));
        }
        if demands.is_empty() {
            return Some(Refusal { rule: Rule::NoElementRead, reader: None });
        }
        let reader = demands[0].group;
        let tail = self.forced_roots.contains(&op).then_some((Rule::Tail, Some(reader)));
        let Group { rows, has_anchor, .. } = self.groups[reader];
        let feeds_reduction = rows.is_some() && !has_anchor && demands.iter().all(|it| it.group == reader);
        let (rule, group) = tail.filter(|_| feeds_reduction).or_else(|| self.may_join(op, demands).err()).or(tail)?;
        Some(Refusal { rule, reader: group.map(|group| self.groups[group].root) })
    }

    /// If not, the rule against it, and the group that this is about.
    fn may_join(&mut self, op: Op, demands: &[Demand]) -> Result<(), (Rule, Option<usize>)> {
        let ir = self.ir;
        if self.groups[demands[0].group].interior.contains(&op) {
            return Ok(());
        }
        if is_steered(ir, op) {
            // It must drive its kernel's loops, which only an anchor does from inside a group.
            require(access::is_anchor(ir, op), Rule::Configured).map_err(|rule| (rule, None))?;
        }
        let scalars = scalars_of(ir, self.shapes, op);
        let is_mask =
            self.masks.contains(&op) && demands.iter().all(|demand| !self.groups[demand.group].interior.is_empty());
        let fits = |demand: &Demand| {
            let group = &self.groups[demand.group];
            let count = demands.iter().filter(|other| other.group == demand.group).count();
            let most_inputs = MOST_INPUTS.min(MOST_BINDINGS.saturating_sub(ir.results(group.root).len()));
            let inputs = group.inputs.len() + ir.operands(op).len() + ir.captures(op).len();
            let needed = needed_tolerance(ir, op);
            // A reshape is not to blame for what the anchor behind it would refuse anyway.
            let is_heavy = needed > Tolerance::Strides || self.forced_roots.contains(&op);
            let borne =
                if demand.tolerance == Tolerance::Reshapes && is_heavy { Tolerance::Strides } else { demand.tolerance };
            require(is_mask || demand.tolerance >= needed, Rule::ReaderBears(borne))?;
            require(!reads_part_of_updated(ir, op, group.root), Rule::ReadsUpdated)?;
            require(!reads_part_of_old_state(ir, op), Rule::ReadsOldState)?;
            require(count <= MOST_ACCESSES, Rule::ManyAccesses)?;
            require(group.evaluations + count <= MOST_EVALUATIONS, Rule::ManyOps)?;
            require(inputs <= most_inputs, Rule::ManyInputs)?;
            require(group.scalars.union(&scalars).count() <= MOST_SCALARS, Rule::ManyScalars)
        };
        let for_each = |check: &dyn Fn(&Demand) -> Result<(), Rule>| {
            demands.iter().try_for_each(|demand| check(demand).map_err(|rule| (rule, Some(demand.group))))
        };
        require(is_regular(ir, op), Rule::Irregular).map_err(|rule| (rule, None))?;
        for_each(&fits)?;
        match needed_tolerance(ir, op) {
            _ if is_mask => return Ok(()),
            Tolerance::Arithmetic => {}
            Tolerance::Gathers => return for_each(&|demand| require(!demand.access.repeats, Rule::RepeatedGather)),
            _ => return Ok(()),
        }
        if demands.iter().any(|demand| demand.group != demands[0].group) {
            return Err((Rule::SeveralReaders, None));
        }
        self.may_compute(op, demands).map_err(|rule| (rule, Some(demands[0].group)))
    }

    /// Whether the one group that makes all `demands` can do the arithmetic of `op` without repeating it.
    fn may_compute(&self, op: Op, demands: &[Demand]) -> Result<(), Rule> {
        let (ir, first, group) = (self.ir, &demands[0].access, &self.groups[demands[0].group]);
        if access::is_anchor(ir, op) {
            require(demands.len() == 1 && first.is_one_to_one(), Rule::AnchorNotInStep)?;
            require(!group.has_anchor, Rule::SecondAnchor)?;
            require(!is_steered(ir, group.root), Rule::Configured)?;
            return require(!group.bars_anchor, Rule::ReaderBarsAnchor);
        }
        require(!group.has_anchor || can_follow_anchor(ir, op), Rule::CannotFollowAnchor)?;
        let is_computed_once = |access: &Access| !access.repeats && access.loops() == access.enclosing;
        // A branch cannot compute a row's value once for the row, but it can use one that is needed outside it too.
        let is_outside = demands.iter().any(|demand| !demand.access.is_guarded);
        if access::is_reduction(ir, op) {
            let is_row = |Demand { access, .. }: &Demand| {
                !access.repeats && access.loops() == first.loops() && (is_outside || is_computed_once(access))
            };
            require(self.fuses_reductions && demands.iter().all(is_row), Rule::ReductionRepeated)?;
            self.may_have_rows(group, first.loops())?;
            return require(!self.is_read_across_rows(op, &demands[0]), Rule::AcrossRows);
        }
        let is_hoisted = |access: &Access| !access.repeats && is_prefix(access.loops(), group.loops);
        let is_row = |access: &Access| {
            !access.repeats
                && is_outside
                && self.fuses_reductions
                && self.may_have_rows(group, access.loops()).is_ok()
                && follows_reduction(ir, op, 4)
        };
        let is_cheap =
            |Demand { access, .. }: &Demand| is_computed_once(access) || is_hoisted(access) || is_row(access);
        require(demands.iter().all(is_cheap), Rule::Repeated)
    }

    /// Whether the group's vectors would run across the long rows of `op`, which would then gather at every step.
    fn is_read_across_rows(&self, op: Op, demand: &Demand) -> bool {
        let (group, ir) = (&self.groups[demand.group], self.ir);
        let shapes = [stored_by(ir, group.root), ir.results(op)[demand.result]].map(|tensor| ir.ty(tensor).shape());
        let [Some(vectors), Some(rows)] = shapes.map(access::vector_axis) else { return false };
        demand.access.loops() == group.loops
            && shapes[1][rows] >= SHORTEST_LONG_ROW
            && demand.access.axes[rows] >> vectors.min(63) & 1 == 0
    }

    fn may_have_rows(&self, group: &Group, rows: Loops) -> Result<(), Rule> {
        let shape = self.ir.ty(stored_by(self.ir, group.root)).shape();
        let count = |loops: Loops| {
            let mut sizes = shape.iter().enumerate().filter(|(axis, _)| *axis < 64 && loops >> axis & 1 == 1);
            sizes.try_fold(1i64, |count, (_, &size)| (size != DYNAMIC).then(|| count.saturating_mul(size)))
        };
        let is_parallel_enough = rows == group.loops
            || count(rows).is_none_or(|rows| rows >= FEWEST_PARALLEL_ROWS)
            || count(group.loops).is_some_and(|elements| elements <= MOST_SERIAL_ELEMENTS);
        require(!group.has_anchor, Rule::ReductionWithAnchor)?;
        require(rows & !group.loops == 0 && group.rows.is_none_or(|known| known == rows), Rule::OtherRows)?;
        require(is_parallel_enough, Rule::FewRows)
    }

    fn join(&mut self, op: Op, demand: &Demand) {
        let (ir, group) = (self.ir, &mut self.groups[demand.group]);
        self.grouped.insert(op);
        if group.members.last() != Some(&op) {
            group.members.push(op);
        }
        group.evaluations += 1;
        group.inputs.retain(|input| !ir.results(op).contains(input));
        let is_anchor = access::is_anchor(ir, op);
        group.has_anchor |= is_anchor;
        if let Some(attention) = attention_of(ir, op) {
            self.masks.extend(masks::of(ir, &attention));
            group.interior.extend(attention.interior);
        }
        group.scalars.extend(scalars_of(ir, self.shapes, op));
        group.bars_anchor |= !can_follow_anchor(ir, op);
        if !is_anchor && access::is_reduction(ir, op) {
            group.rows = Some(demand.access.loops());
        }
        let scalars = ir.operands(op).iter().copied().chain(ir.captures(op));
        group.inputs.extend(scalars.filter(|&value| !ir.ty(value).is_tensor() && ir.constant_of(value).is_none()));
        let reads = match in_place_source(ir, op).filter(|_| op == group.root) {
            Some(source) => {
                group.inputs.insert(ir.get(op, "dest"));
                vec![(source, demand.access.clone())]
            }
            None => demand.access.through(ir, self.shapes, op, demand.result),
        };
        for (value, access) in reads {
            let Some(producer) = ir.producer(value) else {
                group.inputs.insert(value);
                continue;
            };
            if !super::is_free(ir, producer) {
                group.inputs.insert(value);
            }
            if !is_reshape(ir, producer) && !needs_dispatch(ir, producer) {
                continue;
            }
            let tolerance = tolerance_of(ir, self.shapes, op, value, demand.tolerance);
            let next = Demand { group: demand.group, result: ir.position(value), access, tolerance };
            let known = self.demands.entry(producer).or_default();
            if !known.contains(&next) {
                known.push(next);
            }
        }
    }
}

fn require(holds: bool, rule: Rule) -> Result<(), Rule> {
    if holds { Ok(()) } else { Err(rule) }
}

/// Whether `op` takes a part of a tensor that `update` changes in place. In one dispatch, they would need a copy of it all.
fn reads_part_of_updated(ir: &Ir, op: Op, update: Op) -> bool {
    let dest = ir.is(update, &tensor::INSERT_SLICE).then(|| ir.get(update, "dest"));
    let unshaped = |value: Value| {
        let source = |&value: &Value| ir.produced_by(value, &flow::TENSOR_RESHAPE).map(|op| ir.operand(op, 0));
        std::iter::successors(Some(value), source).last()
    };
    let is_partly_read = |&whole: &Value| {
        let [part, all] = [ir.results(op)[0], whole].map(|tensor| ir.ty(tensor).element_count());
        let mut read = ir.operands(op).iter().copied().chain(ir.captures(op));
        part.zip(all).is_none_or(|(part, all)| part <= all / 4) && read.any(|read| unshaped(read) == unshaped(whole))
    };
    dest.iter().chain(linalg_ext::updated_in_place(ir, update)).any(is_partly_read)
}

/// What an insertion into a global's tensor inserts, if nothing else reads that tensor. Its kernel then computes the
/// source alone, straight into its place.
fn in_place_source(ir: &Ir, op: Op) -> Option<Value> {
    let dest = ir.is(op, &tensor::INSERT_SLICE).then(|| ir.get(op, "dest"))?;
    let is_unread = ir.uses(dest).iter().all(|used| used.op == op || ir.is(used.op, &tensor::DIM));
    let source = ir.get(op, "source");
    (is_unread && source != dest && ir.produced_by(dest, &util::GLOBAL_LOAD).is_some()).then_some(source)
}

/// The tensor whose elements the kernel of `root` goes through.
fn stored_by(ir: &Ir, root: Op) -> Value {
    in_place_source(ir, root).unwrap_or(ir.results(root)[0])
}

/// `None` too if the program configures one of its steps as a kernel of another kind.
fn attention_of(ir: &Ir, op: Op) -> Option<Attention> {
    let attention = access::is_anchor(ir, op).then(|| Attention::of(ir, op))??;
    let is_other = matches!(iree_codegen::stated_recipe(ir, op), Some(Recipe::Cpu(name)) if name != iree_codegen::ATTENTION_PIPELINE);
    // VMVX's microkernels do its products sooner than bytecode would, though the scores then go through memory.
    // A GPU has no kernel for the whole.
    let target = tilery_dialects::target::Target::of(ir, op);
    let prefers_products = target.is_gpu() || (!is_steered(ir, op) && target.has_vmvx_microkernels());
    (!is_other && !prefers_products && !attention.interior.iter().any(|&step| is_steered(ir, step)))
        .then_some(attention)
}

/// Whether `op` takes a small part of a global's value that is also updated. Its readers may have to wait for the update,
/// which would then need a copy of it all.
fn reads_part_of_old_state(ir: &Ir, op: Op) -> bool {
    let Some(part) = ir.ty(ir.results(op)[0]).element_count() else { return false };
    let is_old_state = |whole: Value| {
        let updates = |user: Op| {
            (ir.is(user, &tensor::INSERT_SLICE) && ir.get(user, "dest") == whole)
                || linalg_ext::updated_in_place(ir, user).contains(&whole)
        };
        ir.ty(whole).is_tensor()
            && ir.ty(whole).element_count().is_none_or(|all| part <= all / 4)
            && ir.uses(whole).iter().any(|used| updates(used.op))
            && globals::is_state(ir, whole)
    };
    ir.operands(op).iter().copied().chain(ir.captures(op)).any(is_old_state)
}

/// Outside an anchor's own loops, attention's steps would be computed again for each column of its result.
fn interior_of(ir: &Ir, op: Op) -> Vec<Op> {
    attention_of(ir, op).map_or(Vec::new(), |attention| attention.interior)
}

/// The sizes and other scalars that a dispatch may need as arguments in order to compute `op`.
pub(crate) fn scalars_of(ir: &Ir, shapes: &mut Shapes, op: Op) -> HashSet<Size> {
    let mut found = HashSet::default();
    for op in interior_of(ir, op).into_iter().chain([op]) {
        for value in [ir.operands(op), ir.results(op), &ir.captures(op)].concat() {
            if ir.ty(value).is_tensor() {
                found.extend(shapes.dims(ir, value).into_iter().filter(|size| size.as_constant().is_none()));
            }
            let scalar = ir.produced_by(value, &linalg::FILL).map_or(value, |fill| ir.operand(fill, 0));
            if !ir.ty(scalar).is_tensor() && ir.constant_of(scalar).is_none() {
                found.insert(if ir.ty(scalar).is_index() { shapes.size(ir, scalar) } else { Size::symbol(scalar) });
            }
        }
    }
    found
}

/// What `op`, whose own reader bears `inherited`, bears for its operand `value`.
fn tolerance_of(ir: &Ir, shapes: &mut Shapes, op: Op, value: Value, inherited: Tolerance) -> Tolerance {
    if ir.is(op, &tensor::INSERT_SLICE) && ir.get(op, "dest") == value {
        return Tolerance::Nothing;
    }
    if ir.is(op, &linalg_ext::SERIAL) || linalg_ext::updated_in_place(ir, op).contains(&value) {
        return Tolerance::Nothing;
    }
    // Integers, such as positions, are cheap to compute one at a time.
    if linalg_ext::is_structured(ir, op) && !ir.ty(value).element().is_float() {
        return Tolerance::Arithmetic;
    }
    if ir.is(op, &winograd::INPUT) {
        return Tolerance::Padding;
    }
    if access::is_anchor(ir, op) {
        return Tolerance::Strides;
    }
    if inherited < Tolerance::Arithmetic && ir.is(op, &flow::TENSOR_RESHAPE) {
        let (from, to) = (shapes.dims(ir, value), shapes.dims(ir, ir.result(op)));
        let row = |sizes: &[Size]| sizes.iter().rev().find(|size| !size.is(1)).cloned();
        if row(&from).zip(row(&to)).is_some_and(|(from, to)| from.exact_div(&to).is_none()) {
            return Tolerance::Reshapes;
        }
    }
    inherited
}

fn needed_tolerance(ir: &Ir, op: Op) -> Tolerance {
    let is_strided = View::of(ir, op).map(|view| view.map.results.iter().all(|expr| expr.is_linear()));
    let breaks_rows = View::of(ir, op).is_some_and(|View { source, map }| {
        let axes = [source, ir.result(op)].map(|tensor| ir.ty(tensor).shape().iter().rposition(|&size| size != 1));
        matches!(axes, [Some(from), Some(to)] if map.uses_dim(to) && !map.results[from].uses_dim(to))
    });
    if is_reshape(ir, op) {
        Tolerance::Reshapes
    } else if linalg::PackedWeights::of(ir, op).is_some() {
        // A contraction unpacks its weights as it reads them.
        Tolerance::Reshapes
    } else if breaks_rows {
        Tolerance::Gathers
    } else if ir.is(op, &tensor::EXTRACT_SLICE) || is_strided == Some(true) {
        Tolerance::Strides
    } else if ir.is(op, &tensor::PAD) || ir.is(op, &tensor::CONCAT) || is_strided.is_some() {
        Tolerance::Padding
    } else {
        Tolerance::Arithmetic
    }
}

fn is_reshape(ir: &Ir, op: Op) -> bool {
    ir.is(op, &flow::TENSOR_RESHAPE)
}

fn needs_dispatch(ir: &Ir, op: Op) -> bool {
    let defs = [
        &linalg::GENERIC,
        &tensor::EXTRACT_SLICE,
        &tensor::INSERT_SLICE,
        &tensor::PAD,
        &tensor::CONCAT,
        &tensor::FROM_ELEMENTS,
    ];
    defs.iter().any(|def| ir.is(op, def)) || ir.def(op).dialect() == "tilery" || linalg_ext::is_structured(ir, op)
}

/// Whether any one element of the op's results can be computed alone.
fn is_regular(ir: &Ir, op: Op) -> bool {
    !ir.is(op, &tensor::INSERT_SLICE)
        && !linalg_ext::is_structured(ir, op)
        && (!ir.is(op, &linalg::GENERIC) || Generic::of(ir, op).is_regular())
}

/// Whether the op takes a vector for each of its elements, and has all its results in one place.
fn can_follow_anchor(ir: &Ir, op: Op) -> bool {
    let is_straight = ir.descendants(op).into_iter().all(|inner| ir.regions(inner).is_empty());
    let is_in_step = |generic: Generic| {
        generic.is_elementwise() && generic.output_maps().iter().all(|map| *map == generic.output_maps()[0])
    };
    is_straight && (!ir.is(op, &linalg::GENERIC) || is_in_step(Generic::of(ir, op)))
}

/// Whether `some` are the outermost of `all`.
fn is_prefix(some: Loops, all: Loops) -> bool {
    some & !all == 0 && (some == 0 || (all & !some).trailing_zeros() > some.ilog2())
}

/// Whether a reduction is at most `depth` producers before `op`.
fn follows_reduction(ir: &Ir, op: Op, depth: usize) -> bool {
    let tensors = ir.operands(op).iter().filter(|&&value| ir.ty(value).is_tensor());
    let mut producers = tensors.filter_map(|&value| ir.producer(value)).filter(|&op| !access::is_anchor(ir, op));
    depth > 0 && producers.any(|op| access::is_reduction(ir, op) || follows_reduction(ir, op, depth - 1))
}
