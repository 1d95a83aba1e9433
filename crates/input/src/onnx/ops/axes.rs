//! Lists of axes that may be known only at run time. Their length, and so every rank, is fixed.

use crate::onnx::emit::Emitter;
use crate::onnx::node::{self, ensure};
use tilery_dialects::arith::IntPredicate;
use tilery_dialects::symbolic::Size;
use tilery_ir::Result;

/// Distinct axes, counted from the front.
pub struct Axes {
    entries: Vec<Size>,
    rank: usize,
}

impl Axes {
    pub fn new(e: &mut Emitter, given: &[Size], rank: usize) -> Result<Self> {
        if let Some(known) = given.iter().map(Size::as_constant).collect::<Option<Vec<i64>>>() {
            let entries = node::axes(&known, rank)?.into_iter().map(|axis| (axis as i64).into()).collect();
            return Ok(Self { entries, rank });
        }
        ensure!(given.len() <= rank, "it is given {} axes for {rank} dimensions", given.len());
        let (count, mut entries) = (rank as i64, Vec::<Size>::new());
        for axis in given {
            for (comparison, bound) in [(IntPredicate::Sge, -count), (IntPredicate::Slt, count)] {
                let is_within = e.compare(comparison, axis, &bound.into());
                e.require(is_within, &format!("an axis is out of range for {rank} dimensions"))?;
            }
            let axis = e.choose(axis, IntPredicate::Slt, &0.into(), &(axis.clone() + count), axis);
            for earlier in &entries {
                let differs = e.compare(IntPredicate::Ne, earlier, &axis);
                e.require(differs, "an axis is given twice")?;
            }
            entries.push(axis);
        }
        Ok(Self { entries, rank })
    }

    pub fn first(count: usize) -> Vec<Size> {
        (0..count as i64).map(Size::from).collect()
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn known(&self) -> Option<Vec<usize>> {
        self.entries.iter().map(|axis| axis.as_constant().map(|axis| axis as usize)).collect()
    }

    pub fn may_have(&self, axis: usize) -> bool {
        self.entries.iter().any(|entry| entry.as_constant().is_none_or(|entry| entry == axis as i64))
    }

    /// The one of `values`, which run beside the list, that belongs to `axis`.
    pub fn value_for(&self, e: &mut Emitter, axis: usize, values: &[Size], unlisted: &Size) -> Size {
        self.entries.iter().zip(values).fold(unlisted.clone(), |otherwise, (entry, value)| {
            e.choose(entry, IntPredicate::Eq, &(axis as i64).into(), value, &otherwise)
        })
    }

    pub fn if_listed(&self, e: &mut Emitter, axis: usize, listed: &Size, unlisted: &Size) -> Size {
        self.value_for(e, axis, &vec![listed.clone(); self.count()], unlisted)
    }

    /// The elements of `dims` before the first listed axis, along it, and after it.
    pub fn around_first(&self, e: &mut Emitter, dims: &[Size]) -> [Size; 3] {
        let split = |axis: usize| [Size::product(&dims[..axis]), dims[axis].clone(), Size::product(&dims[axis + 1..])];
        (1..dims.len()).fold(split(0), |otherwise, axis| {
            let (number, then) = (Size::from(axis as i64), split(axis));
            [0, 1, 2].map(|part| e.choose(&self.entries[0], IntPredicate::Eq, &number, &then[part], &otherwise[part]))
        })
    }

    /// For each axis, its place among those that are not listed, or -1.
    fn places(&self, e: &mut Emitter) -> Vec<Size> {
        let mut next = Size::from(0);
        let place = |axis| {
            let place = self.if_listed(e, axis, &(-1).into(), &next);
            next = self.if_listed(e, axis, &0.into(), &1.into()) + &next;
            place
        };
        (0..self.rank).map(place).collect()
    }

    /// `dims` without the listed axes.
    pub fn removed_from(&self, e: &mut Emitter, dims: &[Size]) -> Vec<Size> {
        let places = self.places(e);
        let size = |place: usize| {
            (place + 1..=place + self.count()).fold(dims[place].clone(), |otherwise, axis| {
                e.choose(&places[axis], IntPredicate::Eq, &(place as i64).into(), &dims[axis], &otherwise)
            })
        };
        (0..self.rank - self.count()).map(size).collect()
    }

    /// `dims` with a size of 1 at each of the listed axes.
    pub fn inserted_into(&self, e: &mut Emitter, dims: &[Size]) -> Vec<Size> {
        let places = self.places(e);
        let size = |(axis, place): (usize, &Size)| {
            (axis.saturating_sub(self.count())..dims.len().min(axis + 1)).fold(Size::from(1), |otherwise, from| {
                e.choose(place, IntPredicate::Eq, &(from as i64).into(), &dims[from], &otherwise)
            })
        };
        places.iter().enumerate().map(size).collect()
    }
}
