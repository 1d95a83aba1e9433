//! The cheapest way to an element of a binding.

use super::Amd;
use crate::translate::Translator;
use crate::translate::emitter::{Scalar, Ty, Val};
use crate::translate::gpu::Element;

/// A load or store can itself add less than this to its address.
const NEAR_BYTES: i128 = 4096;

impl Amd<'_> {
    /// A load adds 32 bits of each lane's own to a base that the lanes share, so that form needs no wide arithmetic.
    pub(super) fn base_and_word(&self, translator: &mut Translator, element: Element) -> Option<Val> {
        let Element { base, ty, index, is_masked } = element;
        let (facts, shift) = (translator.facts(index), (ty.bits() / 8).trailing_zeros());
        if (is_masked && !facts.is_natural()) || facts.most << shift > i32::MAX.into() {
            return None;
        }
        let (word, byte, out) = (translator.low_word(index), Ty::of(Scalar::Int(8)), &mut translator.out);
        let mut bytes = out.with_int("shl nuw nsw", &word, shift.into());
        // LLVM would take a constant that is too large for the instruction out of the word, and add it in 64 bits.
        let addend = i128::from(facts.addend) << shift;
        let near = Some(addend % NEAR_BYTES)
            .filter(|&near| facts.varies && addend >= NEAR_BYTES && near <= facts.least << shift);
        if let Some(near) = near {
            let far = out.with_int("sub", &bytes, near as i64);
            bytes = self.opaque(out, &far);
        }
        let offset = out.cast("zext", &bytes, Scalar::Int(64));
        let address = out.address(base, byte, &offset);
        Some(near.map_or(address.clone(), |near| out.address(&address, byte, &Ty::I64.int(near as i64))))
    }
}
