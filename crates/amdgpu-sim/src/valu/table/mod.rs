//! Every op that works lane by lane, by its opcode in VOP3: VOPC from 0, VOP2 from 0x100, VOP1 from 0x140,
//! and VOP3P from 0x380.

mod compare;
mod convert;
mod divide;
mod float;
mod integer;
mod packed;

use super::op::{Op, op};
use crate::Arch;

pub fn find(opcode: u16, arch: Arch) -> Option<Op> {
    [compare::find, integer::find, float::find, divide::find, convert::find, packed::find]
        .into_iter()
        .find_map(|find| find(opcode, arch))
}

pub fn copy() -> Op {
    op!(mov_b32(a: U32) -> U32 => a)
}
