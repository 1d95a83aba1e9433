//! Splits wide vectors over threads. Of a vector of `n` lanes, each of a team of `t` threads gets a run of `n / t`, rounded
//! up, so their loads are neighbours. Scalars stay the same in all of them, and so does control flow.

use super::{Launch, Pipeline, reduce};
use crate::kernel::{self, Kernel};
use crate::lower::{self, tile};
use crate::memory;
use crate::select::ceil_div;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::{iree_codegen, scf, vector};
use tilery_ir::{Attr, Attrs, Builder, InsertPoint, Ir, Op, Result, Type, Value};
use tilery_passes::{Pass, cse, remove_dead_ops};

pub static VECTOR_DISTRIBUTE: Pass = Pass::new(
    "iree-llvmgpu-vector-distribute",
    "Gives each thread some lanes of the vectors of its subgroup or workgroup, and has them reduce those together",
    |ir, root, _| kernel::for_each_function(ir, root, distribute_all),
);

pub(super) fn distribute_all(ir: &mut Ir, function: Op) -> Result<()> {
    let mut holders = tile::holders(ir, function);
    holders.retain(|&holder| Pipeline::VectorDistribute.is_named_by(ir, holder));
    if holders.is_empty() {
        return Ok(());
    }
    if holders.iter().any(|&it| Kernel::of(ir, it).is_some() || !ir.find_all(it, &iree_codegen::TILE).is_empty()) {
        lower::GENERIC_VECTORIZATION.apply(ir, function)?;
    }
    memory::MATERIALIZE_VECTOR_MASKING.apply(ir, function)?;
    memory::VECTOR_TRANSFER_LOWERING.apply(ir, function)?;
    for holder in holders {
        distribute(ir, holder)?;
        // Its vectors are now those of one thread.
        Pipeline::Distribute.write(ir, holder, Attrs::default());
    }
    remove_dead_ops(ir, function);
    cse(ir, function);
    Ok(())
}

/// How the vectors of one op are shared.
#[derive(Clone, Copy)]
struct Share<'l> {
    launch: &'l Launch,
    team: i64,
    /// The lanes of the whole vector.
    whole: i64,
}

impl Share<'_> {
    fn own(self) -> i64 {
        ceil_div(self.whole, self.team)
    }

    /// Whether the last threads have lanes beyond the vector's end.
    fn is_padded(self) -> bool {
        self.own() * self.team > self.whole
    }

    fn first_lane(self, b: &mut Builder) -> Value {
        let (number, own) = (self.launch.number_in(b, self.team), b.index(self.own()));
        b.binary(&arith::MULI, number, own)
    }

    /// How many of the first `count` lanes are this thread's or later ones.
    fn left_of(self, b: &mut Builder, count: Value) -> Value {
        let first = self.first_lane(b);
        b.binary(&arith::SUBI, count, first)
    }

    /// This thread's lanes that the vector has.
    fn within(self, b: &mut Builder) -> Value {
        let whole = b.index(self.whole);
        let left = self.left_of(b, whole);
        vector::create_mask(b, left, self.own() as usize)
    }
}

fn lanes_of(ty: &Type) -> Option<i64> {
    ty.is_vector().then(|| ty.element_count().unwrap_or(0))
}

fn distribute(ir: &mut Ir, holder: Op) -> Result<()> {
    let launch = Launch::of(ir, holder)?;
    let share = |op: Op| {
        let whole = ir.operands(op).iter().chain(ir.results(op)).find_map(|&value| lanes_of(ir.ty(value)));
        (op, Share { launch: &launch, team: launch.team_at(ir, op), whole: whole.unwrap_or(0) })
    };
    let mut ops = Vec::from_iter(ir.descendants(holder).into_iter().map(share));
    ops.iter().try_for_each(|&(op, share)| check(ir, op, share))?;
    for &(op, Share { team, .. }) in &ops {
        let args = ir.child_blocks(op).flat_map(|block| ir.args(block));
        for value in Vec::from_iter(ir.results(op).iter().chain(args).copied()) {
            if let Some(whole) = lanes_of(ir.ty(value)) {
                ir.set_type(value, ir.ty(value).with_shape([ceil_div(whole, team)]));
            }
        }
    }
    // Accesses read the counts of their masks as those were.
    ops.sort_by_key(|&(op, _)| ir.is(op, &vector::CREATE_MASK));
    ops.into_iter().for_each(|(op, share)| rewrite(&mut Builder::before(ir, op), op, share));
    Ok(())
}

/// Refuses what is neither done lane by lane, nor rewritten here.
fn check(ir: &Ir, op: Op, share: Share) -> Result<()> {
    const OF_VECTORS: [&str; 10] = [
        "broadcast",
        "step",
        "create_mask",
        "reduction",
        "load",
        "store",
        "maskedload",
        "maskedstore",
        "gather",
        "scatter",
    ];
    let is_flat =
        ir.operands(op).iter().chain(ir.results(op)).all(|&it| !ir.ty(it).is_vector() || ir.ty(it).rank() == 1);
    let team_of = |value: Value| {
        let definer = ir.producer(value).or_else(|| ir.first_op(ir.defining_block(value)?));
        definer.map(|definer| share.launch.team_at(ir, definer))
    };
    let is_from_own_team = |&value: &Value| {
        let is_argument = ir.producer(value).is_none()
            && ir
                .defining_block(value)
                .and_then(|it| ir.block_owner(it))
                .is_some_and(|it| ir.def(it).dialect() != "scf");
        !ir.ty(value).is_vector() || (!is_argument && team_of(value) == Some(share.team))
    };
    let is_known = match ir.name(op).split_once('.').unwrap_or_default() {
        _ if share.whole == 0 && ir.has(op, tilery_ir::Traits::TERMINATOR) => true,
        ("gpu", name) => name == "barrier",
        ("scf", _) => iree_codegen::workers_of(ir, op) != Some(iree_codegen::Workers::Threads),
        _ if share.whole == 0 => {
            ir.is_erasable(op)
                || ["memref.store", "cf.assert", "iree_codegen.workgroup_count_hint"].contains(&ir.name(op))
        }
        ("arith", "constant") => ir.attr(op, "value").and_then(Attr::as_dense).is_some_and(|dense| dense.is_splat()),
        ("arith" | "math", _) => true,
        ("vector", name) => OF_VECTORS.contains(&name),
        _ => false,
    };
    if is_known && is_flat && ir.operands(op).iter().all(is_from_own_team) {
        return Ok(());
    }
    let error = ir.error(op, format!("this '{}' cannot be shared among threads by VectorDistribute", ir.name(op)));
    Err(error
        .help("use vectors of one axis that are loaded, computed lane by lane, reduced and stored by the same threads"))
}

fn rewrite(b: &mut Builder, op: Op, share: Share) {
    match b.name(op) {
        "memref.store" => {
            let (number, zero) = (share.launch.number_in(b, share.team), b.index(0));
            let is_first = b.cmpi(IntPredicate::Eq, number, zero);
            b.point = InsertPoint::after(b, op);
            scf::if_then(b, is_first, |b| b.ir.move_op(op, b.point));
        }
        "arith.constant" if share.whole > 0 => {
            let element = b.attr(op, "value").and_then(Attr::as_dense).expect("it is checked").element(0);
            let splat = element.splat_to(b.ty(b.result(op)));
            b.set_attr(op, "value", splat);
        }
        "vector.step" => {
            let (first, own) = (share.first_lane(b), b.result(op));
            let element = b.ty(own).element().clone();
            let first = b.cast(&arith::INDEX_CAST, first, &element);
            let first = vector::broadcast(b, first, share.own() as usize);
            b.point = InsertPoint::after(b, op);
            let numbers = b.binary(&arith::ADDI, own, first);
            let sum = b.producer(numbers);
            b.replace_uses_if(own, numbers, |_, used| Some(used.op) != sum);
        }
        "vector.create_mask" => {
            let left = share.left_of(b, b.operand(op, 0));
            b.set_operand(op, 0, left);
        }
        "vector.reduction" => {
            if share.is_padded() {
                let within = share.within(b);
                memory::reduce_only(b, op, within);
            }
            reduce::across_team(b, op, share.launch, share.team);
        }
        "vector.gather" | "vector.scatter" => narrow_mask(b, op, share),
        "vector.load" | "vector.store" | "vector.maskedload" | "vector.maskedstore" => access_run(b, op, share),
        _ => {}
    }
}

fn narrow_mask(b: &mut Builder, op: Op, share: Share) {
    if share.is_padded() {
        let within = share.within(b);
        let both = b.binary(&arith::ANDI, b.get(op, "mask"), within);
        b.set_port(op, "mask", &[both]);
    }
}

/// A mask would have each element moved by itself, so a thread whose lanes are all in use does without one.
fn access_run(b: &mut Builder, op: Op, share: Share) {
    let (mut indices, first, own) = (b.port(op, "indices").to_vec(), share.first_lane(b), share.own());
    if let Some(last) = indices.last_mut() {
        *last = b.binary(&arith::ADDI, *last, first);
    }
    b.set_port(op, "indices", &indices);
    let (whole, is_masked) = (b.index(share.whole), b.is(op, &vector::MASKED_LOAD) || b.is(op, &vector::MASKED_STORE));
    let count = match is_masked.then(|| b.produced_by(b.get(op, "mask"), &vector::CREATE_MASK)) {
        None if !share.is_padded() => return,
        None => whole,
        Some(None) => return narrow_mask(b, op, share),
        Some(Some(mask)) if share.is_padded() => b.binary(&arith::MINSI, b.operand(mask, 0), whole),
        Some(Some(mask)) => b.operand(mask, 0),
    };
    let (base, types) = (b.get(op, "base"), b.types(b.results(op)));
    let data = match types.first() {
        None => b.get(op, "valueToStore"),
        Some(_) if is_masked => b.get(op, "pass_thru"),
        Some(ty) => b.number(0.0, ty),
    };
    let (left, all) = (share.left_of(b, count), b.index(own));
    let is_full = b.cmpi(IntPredicate::Sge, left, all);
    let is_all_or_none = own == 1 || b.constant_int(count).is_some_and(|count| count % own == 0);
    let place = [&[base], &indices[..]].concat();
    let full = |b: &mut Builder| {
        let plain = match types.is_empty() {
            true => b.op(&vector::STORE).operand(data).operands(&place).build(),
            false => b.op(&vector::LOAD).operands(&place).results(types.clone()).build(),
        };
        b.results(plain).to_vec()
    };
    let partial = |b: &mut Builder| {
        if is_all_or_none {
            return vec![data; types.len()];
        }
        let mask = vector::create_mask(b, left, own as usize);
        let def = if types.is_empty() { &vector::MASKED_STORE } else { &vector::MASKED_LOAD };
        let masked = b.op(def).operands(&place).operands(&[mask, data]).results(types.clone()).build();
        b.results(masked).to_vec()
    };
    let results = scf::if_else(b, is_full, &types, full, partial);
    b.replace_op(op, &results);
}
