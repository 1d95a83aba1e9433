//! Runs an op of the tables: fetches its sources, calls its kernel and stores the results.

use super::dpp::Dpp;
use super::op::{Context, Inputs, Kernel, MOST_SOURCES, Outputs};
use super::operand::{Destination, Rest, Source, Staging, is_ieee, mask_of};
use crate::wave::{EXEC, LANES, Registers, Wave};

/// One call of the kernel.
#[derive(Clone)]
pub struct Pass {
    pub sources: Vec<Source>,
    pub destination: Option<Destination>,
}

pub struct Lanewise {
    pub kernel: Kernel,
    pub first: Pass,
    /// For the high halves of a packed op.
    pub second: Option<Pass>,
    /// The scalar pair that takes a comparison's result or a carry.
    pub mask: Option<u16>,
    pub sets_exec: bool,
    pub dpp: Option<Dpp>,
    pub clamp: bool,
    pub variant: u8,
}

/// The bit of the mode that `s_set_gpr_idx_on` sets.
const INDEXING: u32 = 1 << 27;

impl Lanewise {
    fn passes(&self) -> impl Iterator<Item = &Pass> {
        std::iter::once(&self.first).chain(&self.second)
    }

    pub fn reads(&self) -> Vec<Registers> {
        let merged = self.first.destination.filter(|destination| destination.rest == Rest::Kept);
        let sources = self.passes().flat_map(|pass| &pass.sources).filter_map(Source::registers);
        sources.chain(merged.as_ref().map(Destination::registers)).collect()
    }

    pub fn writes(&self) -> Vec<Registers> {
        let masks = self.mask.into_iter().chain(self.sets_exec.then_some(EXEC)).map(|first| first..first + 2);
        self.passes().filter_map(|pass| pass.destination.as_ref()).map(Destination::registers).chain(masks).collect()
    }

    #[inline]
    pub fn execute(&self, wave: &mut Wave) {
        if wave.mode & INDEXING == 0 {
            self.run(wave, &self.first, self.second.as_ref());
        } else {
            let m0 = wave.m0();
            self.run(wave, &self.first.indexed(m0), self.second.as_ref().map(|pass| pass.indexed(m0)).as_ref());
        }
    }

    fn run(&self, wave: &mut Wave, first: &Pass, second: Option<&Pass>) {
        let lanes = self.dpp.as_ref().map_or(wave.exec(), |dpp| dpp.writers(wave.exec()));
        let mut outputs = Outputs { words: [[0; LANES]; 2], flags: [0; LANES] };
        self.compute(wave, first, &mut outputs);
        if let Some(second) = second {
            let mut high = Outputs { words: [[0; LANES]; 2], flags: [0; LANES] };
            self.compute(wave, second, &mut high);
            first.store(wave, &mut outputs, lanes);
            return second.store(wave, &mut high, lanes);
        }
        first.store(wave, &mut outputs, lanes);
        if let Some(register) = self.mask {
            let mask = mask_of(&outputs.flags) & lanes;
            wave.set_pair(register, mask);
            if self.sets_exec {
                wave.set_exec(mask);
            }
        }
    }

    fn compute(&self, wave: &Wave, pass: &Pass, outputs: &mut Outputs) {
        let mut staging: [Staging; MOST_SOURCES] = Default::default();
        let context = Context { lane: 0, clamp: self.clamp, ieee: is_ieee(wave), variant: self.variant };
        let mut inputs = Inputs { sources: [[&[0; LANES]; 2]; MOST_SOURCES], context };
        let mut dpp = self.dpp.as_ref();
        for ((source, staging), words) in pass.sources.iter().zip(&mut staging).zip(&mut inputs.sources) {
            *words = source.fetch(wave, dpp.take(), staging);
        }
        (self.kernel)(&inputs, outputs);
    }
}

impl Pass {
    fn store(&self, wave: &mut Wave, outputs: &mut Outputs, lanes: u64) {
        if let Some(destination) = &self.destination {
            destination.store(wave, &mut outputs.words, lanes);
        }
    }

    /// With M0's index added to the vector registers that M0 chooses.
    #[cold]
    fn indexed(&self, m0: u32) -> Pass {
        let offset = |operand: usize| if m0 >> 12 >> operand & 1 == 0 { 0 } else { m0 as u16 & 0xff };
        let mut pass = self.clone();
        for (operand, source) in pass.sources.iter_mut().enumerate().filter(|(_, source)| source.is_vector()) {
            source.code += offset(operand);
        }
        if let Some(destination) = &mut pass.destination {
            destination.register += offset(3);
        }
        pass
    }
}
