//! The encoding that states where each element lies.

use crate::access::reshape_groups;
use crate::symbolic::Size;
use tilery_ir::definition::{AttrKind, attr};
use tilery_ir::{AffineAtom, AffineExpr, AffineMap, AffineOperator, Attr, Attrs, DYNAMIC, ParametricDef, Type};

pub static LAYOUT: ParametricDef = ParametricDef::new("tilery.layout", "A map from a tensor's axes to the stored ones")
    .params(&[attr("map", AttrKind::Any)])
    .format("`<` $map `>`")
    .verify(|params| match params.get("map").and_then(Attr::as_map).and_then(Layout::from_map) {
        Some(_) => Ok(()),
        None => Err(format!(
            "needs an affine map that has each axis once: as `d`, or as `d floordiv N` and `d mod N` with N up to \
             {WIDEST_TILE}"
        )),
    });

const WIDEST_TILE: i64 = 1 << 12;

/// What a stored axis holds of one of the tensor's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Whole,
    /// The number of a tile of this many elements. The last tile is padded.
    Tiles(i64),
    /// The position within such a tile.
    Within(i64),
}

/// Each stored axis, outermost first: the tensor's axis, and the part of that.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout(pub Vec<(usize, Part)>);

impl Layout {
    /// The layout of a tensor of this type. It has none, and is dense, if tiles would be counted at run time or if
    /// its elements have no plain zero to pad with.
    pub fn of(ty: &Type) -> Option<Self> {
        let layout = Self::from_attr(super::of(ty)?).filter(|layout| layout.rank() == ty.rank())?;
        let is_known = |&(axis, part): &(usize, Part)| part == Part::Whole || ty.shape()[axis] != DYNAMIC;
        (layout.0.iter().all(is_known) && ty.element().is_scalar()).then_some(layout)
    }

    pub fn from_attr(encoding: &Attr) -> Option<Self> {
        Self::from_map(encoding.as_instance(&LAYOUT)?.get("map")?.as_map()?)
    }

    fn from_map(map: &AffineMap) -> Option<Self> {
        let stored_axis = |expr: &AffineExpr| match expr.terms() {
            [(AffineAtom::Binary(operator, sides), 1)] => {
                let tile = sides[1].as_constant().filter(|tile| (2..=WIDEST_TILE).contains(tile))?;
                let part = if *operator == AffineOperator::Mod { Part::Within(tile) } else { Part::Tiles(tile) };
                Some((sides[0].as_dim()?, part))
            }
            _ => Some((expr.as_dim()?, Part::Whole)),
        };
        let layout = Self(map.results.iter().map(stored_axis).collect::<Option<_>>()?);
        let sorted = layout.in_source_order();
        let is_complete = |(axis, parts): (usize, &[(usize, Part)])| match *parts {
            [(own, Part::Whole)] => own == axis,
            [(own, Part::Tiles(outer)), (_, Part::Within(inner))] => own == axis && outer == inner,
            _ => false,
        };
        let is_valid = sorted.chunk_by(|one, other| one.0 == other.0).enumerate().all(is_complete);
        (is_valid && layout.map() == *map).then_some(layout)
    }

    pub fn rank(&self) -> usize {
        self.0.iter().filter(|(_, part)| !matches!(part, Part::Within(_))).count()
    }

    /// The stored axes as a reshape of the padded tensor has them.
    pub fn in_source_order(&self) -> Vec<(usize, Part)> {
        let mut sorted = self.0.clone();
        sorted.sort();
        sorted
    }

    pub fn map(&self) -> AffineMap {
        let index = |&(axis, part): &(usize, Part)| match part {
            Part::Whole => AffineExpr::dim(axis),
            Part::Tiles(tile) => AffineExpr::dim(axis).floor_div(tile),
            Part::Within(tile) => AffineExpr::dim(axis).modulo(tile),
        };
        AffineMap::new(self.rank(), self.0.iter().map(index))
    }

    pub fn attr(&self) -> Attr {
        LAYOUT.attr(Attrs::default().with("map", self.map()))
    }

    pub fn stored_sizes(&self, sizes: &[Size]) -> Vec<Size> {
        let size = |&(axis, part): &(usize, Part)| match part {
            Part::Whole => sizes[axis].clone(),
            Part::Tiles(tile) => ((sizes[axis].static_or_dynamic() as u64).div_ceil(tile as u64) as i64).into(),
            Part::Within(tile) => tile.into(),
        };
        self.0.iter().map(size).collect()
    }

    /// The elements that are added after each axis of a tensor of this shape.
    pub fn padding(&self, shape: &[i64]) -> Vec<i64> {
        let mut padding = vec![0; shape.len()];
        for &(axis, part) in &self.0 {
            if let Part::Tiles(tile) = part {
                padding[axis] = (-shape[axis]).rem_euclid(tile);
            }
        }
        padding
    }

    /// The layout in which a tensor of the sizes `from` has the bytes that its reshape `to` has in this one.
    pub fn before_reshape(&self, from: &[Size], to: &[Size]) -> Option<Self> {
        let is_kept = |&(axis, part): &(usize, Part)| part != Part::Whole || !to[axis].is(1);
        let stored: Vec<(usize, Part)> = self.0.iter().copied().filter(is_kept).collect();
        // What takes the place of each of those.
        let mut replaced = vec![Vec::new(); stored.len()];
        for (sources, results) in reshape_groups(from, to) {
            let sources: Vec<usize> = sources.filter(|&axis| !from[axis].is(1)).collect();
            let results: Vec<usize> = results.filter(|&axis| stored.iter().any(|own| own.0 == axis)).collect();
            if let (&[source], &[result]) = (&sources[..], &results[..]) {
                (from[source] == to[result]).then_some(())?;
                for (place, &(_, part)) in stored.iter().enumerate().filter(|(_, own)| own.0 == result) {
                    replaced[place].push((source, part));
                }
            } else if !sources.is_empty() || !results.is_empty() {
                let run: Vec<(usize, Part)> = results.iter().map(|&axis| (axis, Part::Whole)).collect();
                let place = stored.windows(run.len().max(1)).position(|window| window == run)?;
                replaced[place].extend(sources.iter().map(|&axis| (axis, Part::Whole)));
            }
        }
        let units = (0..from.len()).filter(|&axis| from[axis].is(1)).map(|axis| (axis, Part::Whole));
        Some(Self(units.chain(replaced.concat()).collect()))
    }
}
