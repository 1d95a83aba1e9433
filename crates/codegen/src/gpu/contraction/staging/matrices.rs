//! Registers for NVIDIA's tensor cores, read with `ldmatrix`. Each 32 bits of one are a tile of 8 lines of 16 bytes.

use super::Operand;
use crate::emit::Emitter;
use crate::gpu::contraction::plan::digit;
use crate::gpu::contraction::product::DEPTH;
use tilery_dialects::symbolic::Size;
use tilery_dialects::{nvgpu, vector};
use tilery_ir::Value;

const LINES: i64 = 8;
const MOST_TILES: i64 = 4;

impl Operand<'_> {
    /// This lane's register for each of the team's instructions at a step of the block that starts at `slot`.
    pub(super) fn matrices(&self, e: &mut Emitter, memory: Value, slot: &Size, step: i64) -> Vec<Value> {
        let (own, thread, depth) = (self.own(), &self.place.thread, self.plan.instruction.sizes[DEPTH]);
        let [across, deep] = self.plan.instruction.layouts[self.side];
        let (tiles, held) = (across.outer * deep.outer, (across.held() * deep.held()) as usize);
        // The line whose address this lane gives, of the tile that its place among the eights of lanes selects.
        let mut line = [
            self.plan.team_offset(e, thread, self.side)
                + digit(e, thread, LINES, across.outer) * (LINES * own.interleave),
            digit(e, thread, LINES * across.outer, deep.outer) * (depth / deep.outer) + step * depth,
        ];
        let (axis, stride) = if own.read.is_along_depth { (0, own.interleave) } else { (1, 1) };
        line[axis] = digit(e, thread, 1, LINES) * stride + &line[axis];

        let mut registers = Vec::new();
        for number in (0..own.count).step_by((MOST_TILES / tiles) as usize) {
            let (count, first) = ((MOST_TILES / tiles).min(own.count - number), own.position(number, 0));
            let later = digit(e, thread, LINES * tiles, count) * (own.position(number + 1, 0) - first);
            let address = e.index(&(self.address(&[later + &line[0] + first, line[1].clone()]) + slot));
            let all = nvgpu::ldmatrix(&mut e.b, memory, address, count * tiles, !own.read.is_along_depth);
            registers.extend((0..count as usize).map(|part| match count {
                1 => all,
                _ => vector::extract_strided_slice(&mut e.b, all, part * held, held),
            }));
        }
        registers
    }
}
