//! Reading a tensor between its elements.

use crate::onnx::emit::Tensor;
use crate::onnx::emit::point::{Flag, Int, Point};
use crate::onnx::emit::scalar::{AT_LEAST, AT_MOST, LESS, Real};
use tilery_dialects::math;
use tilery_dialects::symbolic::Size;

#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    Nearest,
    Linear,
    /// Keys's cubic, with its coefficient.
    Cubic(f64),
}

/// What lies beyond the ends of an axis.
#[derive(Clone, Copy)]
pub enum Border {
    Zeros,
    Edge,
    /// The axis is mirrored at the centres of its end elements, or else at their outer sides.
    Mirror {
        at_centres: bool,
    },
}

/// An element that takes part in a sample, along one axis.
#[derive(Clone, Copy)]
pub struct Tap<'f> {
    pub position: Int<'f>,
    pub weight: Real<'f>,
    /// Absent if it always is.
    pub is_inside: Option<Flag<'f>>,
}

impl Filter {
    /// The distance from which on weights are zero.
    pub fn reach(self) -> i64 {
        if let Self::Cubic(_) = self { 2 } else { 1 }
    }

    /// How far each tap lies after the element at or below the coordinate.
    pub fn offsets(self) -> Vec<f64> {
        (1 - self.reach()..=self.reach()).map(|offset| offset as f64).collect()
    }

    pub fn weight(self, distance: Real) -> Real {
        let distance = distance.abs();
        let Self::Cubic(a) = self else { return (1.0 - distance).max(0.0) };
        let near = (distance * (a + 2.0) - (a + 3.0)) * distance * distance + 1.0;
        let far = (((distance - 5.0) * distance + 8.0) * distance - 4.0) * a;
        distance.when(AT_MOST, 1.0, near, distance.when(AT_LEAST, 2.0, 0.0, far))
    }

    /// The taps around `coordinate` on an axis of `size`. The nearest of two is the even one.
    pub fn taps<'f>(self, p: &Point<'f>, coordinate: Real<'f>, size: &Size, border: Border) -> Vec<Tap<'f>> {
        // An infinity would have no fraction.
        const FAR: f64 = (1 << 30) as f64;
        let (coordinate, size) = (coordinate.max(-FAR).min(FAR), p.length(size));
        if self == Self::Nearest {
            return vec![border.tap(coordinate.apply(&math::ROUNDEVEN), p.number(1.0), size)];
        }
        let below = coordinate.floor();
        let tap = |offset: f64| border.tap(below + offset, self.weight(coordinate - below - offset), size);
        self.offsets().into_iter().map(tap).collect()
    }
}

impl Border {
    fn tap<'f>(self, position: Real<'f>, weight: Real<'f>, size: Real<'f>) -> Tap<'f> {
        let is_inside = matches!(self, Self::Zeros).then(|| position.is(AT_LEAST, 0.0) & position.is(LESS, size));
        let mut position = position;
        if let Self::Mirror { at_centres } = self {
            let period = if at_centres { ((size - 1.0) * 2.0).max(1.0) } else { size * 2.0 };
            let forward = position - (position / period).floor() * period;
            position = forward.min(period - forward - if at_centres { 0.0 } else { 1.0 });
        }
        Tap { position: position.max(0.0).min(size - 1.0).index(), weight, is_inside }
    }
}

/// The weighted elements of `x` at `outer` and the taps of the axes after those, folded by `combine`.
pub fn blend<'f>(
    p: &Point<'f>,
    x: &Tensor,
    outer: &[Int<'f>],
    axes: &[Vec<Tap<'f>>],
    combine: fn(Real<'f>, Real<'f>) -> Real<'f>,
) -> Real<'f> {
    let Some((taps, rest)) = axes.split_first() else { return p.read(x, outer) };
    let term = |tap: &Tap<'f>| {
        let weighted = blend(p, x, &[outer, &[tap.position]].concat(), rest, combine) * tap.weight;
        tap.is_inside.map_or(weighted, |is_inside| is_inside.real(weighted, 0.0))
    };
    taps.iter().map(term).reduce(combine).expect("a filter has taps")
}
