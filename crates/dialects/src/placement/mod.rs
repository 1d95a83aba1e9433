//! The devices that a program names, and on which of them each tensor and each piece of work is.

mod analysis;
mod devices;

pub use analysis::Placement;
pub use devices::{Devices, promise};

use tilery_ir::{Ir, Op};

/// On an op, a function or a global: the device that it belongs on.
pub const AFFINITY_ATTR: &str = "stream.affinity";
/// On placed work, commands and allocations: the device's place in the host's list. Absent means 0.
pub const DEVICE_ATTR: &str = "tilery.device";
/// On work that a barrier follows.
pub const BARRIER_ATTR: &str = "tilery.barrier";

pub fn device_of(ir: &Ir, op: Op) -> usize {
    ir.int_attr(op, DEVICE_ATTR).map_or(0, |device| device as usize)
}

/// Leaves the first device unsaid.
pub fn set_device(ir: &mut Ir, op: Op, device: usize) {
    if device != 0 {
        ir.set_attr(op, DEVICE_ATTR, device as i64);
    }
}
