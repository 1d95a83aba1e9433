//! What every translator of a GPU thread's code knows: the shape of the launch, and the bounds of integers.

mod facts;

pub use facts::{Facts, Knowledge};

use crate::gpu;
use crate::hal::executable::UPPER_BOUND;
use crate::iree_gpu::Gpu;
use tilery_ir::{Ir, Op, Result};

/// The shape in which a kernel is launched.
#[derive(Clone, Copy)]
pub struct Launch {
    pub workgroup_size: [i64; 3],
    pub subgroup_size: i64,
    /// Along each axis, no dispatch has more.
    most_workgroups: [i64; 3],
}

impl Launch {
    pub fn of(ir: &Ir, export: Op, gpu: &Gpu) -> Result<Self> {
        let sizes = ir.attr(export, "workgroup_size").map_or(Some(Vec::new()), |sizes| sizes.to_ints());
        let fits = |sizes: &Vec<i64>| {
            let threads = sizes.iter().fold(1, |all: i64, &size| all.saturating_mul(size));
            sizes.len() <= 3 && sizes.iter().all(|&size| size > 0) && threads <= gpu.max_threads()
        };
        let sizes = sizes.filter(fits).ok_or_else(|| {
            let (most, arch) = (gpu.max_threads(), gpu.arch());
            ir.error(
                export,
                format!("{arch} needs a workgroup_size of three positive sizes and at most {most} threads"),
            )
        })?;
        let subgroup_size = ir.int_attr(export, "subgroup_size").filter(|&size| size != 0);
        let (subgroup_size, choices) = (subgroup_size.unwrap_or(gpu.subgroup_size()), gpu.subgroup_size_choices());
        if !choices.contains(&subgroup_size) {
            let error = ir.error(export, format!("{} has no subgroups of {subgroup_size} lanes", gpu.arch()));
            let choices: Vec<String> = choices.iter().map(i64::to_string).collect();
            return Err(error.help(format!("choose from: {}", choices.join(", "))));
        }
        let most_workgroups = |axis: usize| {
            let blocks = ir.blocks(ir.regions(export)[0]);
            let stated =
                if let [only] = blocks { ir.constant_int(ir.operand(ir.terminator(*only), axis)) } else { None };
            stated.unwrap_or(i64::MAX).clamp(1, i32::MAX.into())
        };
        Ok(Self {
            workgroup_size: std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1)),
            subgroup_size,
            most_workgroups: std::array::from_fn(most_workgroups),
        })
    }

    pub fn threads(&self) -> i64 {
        self.workgroup_size.iter().product()
    }

    /// The axis and the bounds of an op that gives an id or a count.
    pub fn place(&self, ir: &Ir, op: Op) -> (usize, Facts) {
        let is_thread = ir.is(op, &gpu::THREAD_ID);
        let named = gpu::AXES.iter().position(|&axis| ir.str_attr(op, "dimension") == Some(axis));
        let axis = named.unwrap_or_else(|| ir.int_attr(op, "dimension").unwrap_or_default() as usize);
        let stated = ir.int_attr(op, UPPER_BOUND).unwrap_or(i64::MAX).max(1);
        let count = if is_thread { self.workgroup_size[axis] } else { self.most_workgroups[axis].min(stated) };
        let least = i64::from(ir.name(op).ends_with("count"));
        (axis, Facts { varies: is_thread, ..Facts::between(least, least + count - 1) })
    }
}
