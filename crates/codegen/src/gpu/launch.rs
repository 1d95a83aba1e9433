//! The threads of a kernel's workgroups.

use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::iree_codegen::{self, Workers};
use tilery_dialects::iree_gpu::Gpu;
use tilery_dialects::target::Target;
use tilery_dialects::{gpu, scf};
use tilery_ir::{Attr, Attrs, Builder, Ir, Op, Result, Value};

/// What a function without a GPU as its target may have.
const MOST_THREADS: i64 = 1024;
const USUAL_SUBGROUP_SIZE: i64 = 32;

#[derive(Clone, Debug)]
pub(crate) struct Launch {
    /// Along x, y and z.
    pub size: [i64; 3],
    pub subgroup_size: i64,
    /// Whether its threads form whole subgroups of that size, which can reduce across their lanes.
    pub has_subgroups: bool,
}

/// The sizes that a `translation_info` states, on the op or around it.
pub(super) fn stated_sizes(ir: &Ir, holder: Op) -> (Option<Vec<i64>>, Option<i64>) {
    let stated = |name: &'static str| {
        let around = std::iter::once(holder).chain(ir.ancestors(holder));
        around.filter_map(move |op| iree_codegen::translation(ir, op)?.get(name))
    };
    let size = stated("workgroup_size").filter_map(Attr::to_ints).find(|size| !size.is_empty());
    (size, stated("subgroup_size").filter_map(Attr::as_int).find(|&size| size > 0))
}

impl Launch {
    /// That of a function or a step, if its target can do it.
    pub fn of(ir: &Ir, holder: Op) -> Result<Self> {
        let (size, subgroup_size) = stated_sizes(ir, holder);
        Self::checked(ir, holder, &size.unwrap_or_default(), subgroup_size)
    }

    pub(super) fn checked(ir: &Ir, holder: Op, size: &[i64], subgroup_size: Option<i64>) -> Result<Self> {
        let (gpu, size) = (Target::of(ir, holder).gpu, [0, 1, 2].map(|axis| size.get(axis).copied().unwrap_or(1)));
        let most = gpu.as_ref().map_or(MOST_THREADS, Gpu::max_threads);
        let limits = gpu.as_ref().map_or(vec![most; 3], Gpu::max_workgroup_sizes);
        let threads = size.into_iter().fold(1, i64::saturating_mul);
        if threads > most || size.iter().zip(&limits).any(|(size, limit)| !(1..=*limit).contains(size)) {
            let error = ir.error(holder, format!("its workgroup_size {size:?} is more than its target can run"));
            return Err(error.help(format!("give at most {most} threads in all, and {limits:?} along the axes")));
        }
        let subgroup_size = subgroup_size.unwrap_or(gpu.as_ref().map_or(USUAL_SUBGROUP_SIZE, Gpu::subgroup_size));
        let choices = gpu.as_ref().map_or(vec![4, 8, 16, 32, 64, 128], Gpu::subgroup_size_choices);
        if !choices.contains(&subgroup_size) {
            let error = ir.error(holder, format!("its subgroup_size is {subgroup_size}, which its target lacks"));
            return Err(error.help(format!("give one of {choices:?}, or none")));
        }
        let has_subgroups = threads % subgroup_size == 0 && gpu.is_none_or(|gpu| gpu.has_subgroup_arithmetic());
        Ok(Self { size, subgroup_size, has_subgroups })
    }

    /// As parameters of a `translation_info`.
    pub(super) fn to_attrs(&self) -> Attrs {
        Attrs::default().with("workgroup_size", Attr::i64_array(self.size)).with("subgroup_size", self.subgroup_size)
    }

    pub fn threads(&self) -> i64 {
        self.size.iter().product()
    }

    /// The thread's number among all of its workgroup. Those of a subgroup are neighbours.
    pub fn thread_id(&self, b: &mut Builder) -> Value {
        let zero = b.index(0);
        (0..3).rev().filter(|&axis| self.size[axis] > 1).fold(zero, |outer, axis| {
            let (id, size) = (gpu::thread_id_along(b, axis, self.size[axis]), b.index(self.size[axis]));
            let before = b.binary(&arith::MULI, outer, size);
            b.binary(&arith::ADDI, before, id)
        })
    }

    /// How many threads come to `op` together: a subgroup within a loop over those, and else the workgroup.
    pub(super) fn team_at(&self, ir: &Ir, op: Op) -> i64 {
        let is_over_subgroups = |outer: Op| iree_codegen::workers_of(ir, outer) == Some(Workers::Subgroups);
        if ir.ancestors(op).any(|outer| outer != op && is_over_subgroups(outer)) {
            self.subgroup_size
        } else {
            self.threads()
        }
    }

    /// The thread's number within such a team.
    pub(super) fn number_in(&self, b: &mut Builder, team: i64) -> Value {
        let (id, size) = (self.thread_id(b), b.index(team));
        if team == self.threads() { id } else { b.binary(&arith::REMUI, id, size) }
    }

    pub(super) fn require_subgroups(&self, ir: &Ir, op: Op) -> Result<()> {
        if self.has_subgroups {
            return Ok(());
        }
        let reason = match self.threads() % self.subgroup_size {
            0 => "its target promises no size for them".into(),
            _ => format!("{} threads make no whole subgroups of {}", self.threads(), self.subgroup_size),
        };
        let error = ir.error(op, format!("shares out its work among subgroups, but {reason}"));
        Err(error.help("share it among threads, or change the workgroup_size"))
    }
}

/// Whether the op is a loop whose trips go to subgroups or threads.
pub(super) fn is_shared_loop(ir: &Ir, op: Op) -> bool {
    matches!(iree_codegen::workers_of(ir, op), Some(Workers::Subgroups | Workers::Threads))
}

/// Whether threads may do different things in it.
pub(super) fn tells_threads_apart(ir: &Ir, function: Op) -> bool {
    let is_for_threads = |op: Op| {
        is_shared_loop(ir, op) || (matches!(ir.def(op).dialect(), "gpu" | "nvgpu") && !ir.is(op, &gpu::BARRIER))
    };
    ir.descendants(function).into_iter().any(is_for_threads)
}

pub(super) fn is_in_loop(ir: &Ir, op: Op) -> bool {
    ir.ancestors(op).any(|outer| ir.is(outer, &scf::FOR) || ir.is(outer, &scf::WHILE))
}

/// Drivers count the threads along x in 32 bits, and the workgroups along y and z in 16, whatever the target states.
pub(crate) fn most_workgroups(ir: &Ir, function: Op) -> Option<[i64; 3]> {
    let launch = super::is_configured(ir, function).then(|| Launch::of(ir, function))?.ok()?;
    let stated = Target::of(ir, function).gpu.and_then(|gpu| gpu.max_workgroup_counts().first().copied());
    let along_x = (i64::from(u32::MAX) / launch.threads()).min(stated.unwrap_or(i64::MAX));
    Some([along_x, u16::MAX.into(), u16::MAX.into()])
}
