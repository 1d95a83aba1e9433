//! Where a memref's elements lie, and what each view makes of that. The results are exactly MLIR's.

use std::sync::Arc;
use tilery_ir::{Attr, DYNAMIC, Shaped, Type};

/// In elements. Any number may be [`DYNAMIC`].
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub strides: Vec<i64>,
    pub offset: i64,
}

fn times(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

fn plus(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

fn is_layout(attr: &Attr) -> bool {
    matches!(attr, Attr::Strided(_) | Attr::Map(_))
}

fn written_layout(ty: &Type) -> Option<&Attr> {
    let written = ty.shaped()?.extras.iter().find(|extra| is_layout(extra));
    written.filter(|layout| !layout.as_map().is_some_and(|map| map.is_identity()))
}

pub fn memory_space(ty: &Type) -> Option<&Attr> {
    ty.shaped()?.extras.iter().find(|extra| !is_layout(extra))
}

/// A memref that has no memory space yet, in this one.
pub fn with_memory_space(ty: Type, space: Option<&Attr>) -> Type {
    let (Some(shaped), Some(space)) = (ty.shaped(), space) else { return ty };
    let extras = shaped.extras.iter().chain([space]).cloned().collect();
    Type::MemRef(Arc::new(Shaped { extras, ..shaped.clone() }))
}

/// Whether the type promises dense rows that start at offset 0.
pub fn is_identity(ty: &Type) -> bool {
    written_layout(ty).is_none()
}

/// The memref with the identity layout, and the tensor, that have the shape and the element of `ty`.
pub fn identity_type(ty: &Type) -> Type {
    Type::memref(ty.shape(), ty.element().clone())
}

pub fn tensor_type(ty: &Type) -> Type {
    Type::tensor(ty.shape(), ty.element().clone())
}

/// The memref of this shape and element that any strided buffer can be cast to.
pub fn fully_dynamic_type(ty: &Type) -> Type {
    Layout { strides: vec![DYNAMIC; ty.rank()], offset: DYNAMIC }.given_to(ty)
}

/// `buffer` in another shape of the same rank, as after a cast.
pub fn cast_type(buffer: &Type, shaped: &Type) -> Type {
    buffer.with_shape(shaped.shape())
}

/// The most exact type that buffers of both types, which have one shape, can be cast to.
pub fn common_type(a: &Type, b: &Type) -> Type {
    match (Layout::of(a), Layout::of(b)) {
        _ if a == b => a.clone(),
        (Some(first), Some(second)) => {
            let shared = |(&a, &b): (&i64, &i64)| if a == b { a } else { DYNAMIC };
            let strides = first.strides.iter().zip(&second.strides).map(shared).collect();
            Layout { strides, offset: shared((&first.offset, &second.offset)) }.given_to(a)
        }
        _ => fully_dynamic_type(a),
    }
}

/// Whether every buffer of the type `from` has the layout of `to`.
pub fn always_fits(from: &Type, to: &Type) -> bool {
    let (Some(found), Some(wanted)) = (Layout::of(from), Layout::of(to)) else { return from == to };
    let entries = found.strides.iter().zip(&wanted.strides).chain([(&found.offset, &wanted.offset)]);
    match is_identity(to) {
        true => is_identity(from) || (found == wanted && !wanted.strides.contains(&DYNAMIC)),
        false => entries.into_iter().all(|(found, wanted)| found == wanted || *wanted == DYNAMIC),
    }
}

impl Layout {
    /// `None` for an affine map, or for strides that do not suit the rank.
    pub fn of(ty: &Type) -> Option<Self> {
        match written_layout(ty) {
            None => Some(Self { strides: dense_strides(ty.shape(), 1), offset: 0 }),
            Some(Attr::Strided(layout)) if layout.0.len() == ty.rank() => {
                Some(Self { strides: layout.0.clone(), offset: layout.1 })
            }
            Some(_) => None,
        }
    }

    /// The memref with this layout, and the shape, element and memory space of `ty`.
    pub fn given_to(self, ty: &Type) -> Type {
        let mut extras = vec![Attr::Strided(Arc::new((self.strides, self.offset)))];
        extras.extend(memory_space(ty).filter(|_| ty.is_memref()).cloned());
        Type::MemRef(Arc::new(Shaped { shape: ty.shape().to_vec(), element: ty.element().clone(), extras }))
    }

    /// Whether one buffer of `shape` could have both layouts. The stride of a unit axis means nothing.
    pub fn may_equal(&self, other: &Self, shape: &[i64]) -> bool {
        let fits = |a: i64, b: i64| a == b || a == DYNAMIC || b == DYNAMIC;
        let strides_fit = |(axis, &size): (usize, &i64)| size == 1 || fits(self.strides[axis], other.strides[axis]);
        fits(self.offset, other.offset) && shape.iter().enumerate().all(strides_fit)
    }

    /// Of a window, of which the axes `kept` remain.
    pub fn sliced(&self, offsets: &[i64], steps: &[i64], kept: &[usize]) -> Self {
        let skipped = offsets.iter().zip(&self.strides).map(|(&offset, &stride)| times(offset, stride));
        let strides = kept.iter().map(|&axis| times(self.strides[axis], steps[axis])).collect();
        Self { strides, offset: skipped.fold(self.offset, plus) }
    }

    /// After each axis is split into its group of the axes of `expanded`.
    pub fn expanded(&self, groups: &[Vec<usize>], expanded: &[i64]) -> Self {
        let split = |(group, &stride): (&Vec<usize>, &i64)| {
            dense_strides(&group.iter().map(|&axis| expanded[axis]).collect::<Vec<_>>(), stride)
        };
        let mut strides: Vec<i64> = groups.iter().zip(&self.strides).flat_map(split).collect();
        strides.resize(expanded.len(), 1);
        Self { strides, offset: self.offset }
    }

    /// After each group of the axes of `shape` is merged; `None` if a group has gaps. With `surely`, also if it may.
    pub fn collapsed(&self, groups: &[Vec<usize>], shape: &[i64], surely: bool) -> Option<Self> {
        let merge = |group: &Vec<usize>| {
            let long: Vec<usize> = group.iter().copied().filter(|&axis| shape[axis] != 1).collect();
            let adjoins = |pair: &[usize]| match (self.strides[pair[0]], times(self.strides[pair[1]], shape[pair[1]])) {
                (DYNAMIC, _) | (_, DYNAMIC) => !surely,
                (outer, inner) => outer == inner,
            };
            let last = long.last().copied().unwrap_or(group[0]);
            let stride = if shape[last] == DYNAMIC && last != group[0] { DYNAMIC } else { self.strides[last] };
            long.windows(2).all(adjoins).then_some(stride)
        };
        Some(Self { strides: groups.iter().map(merge).collect::<Option<_>>()?, offset: self.offset })
    }
}

fn dense_strides(shape: &[i64], innermost: i64) -> Vec<i64> {
    let mut strides = vec![innermost; shape.len()];
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = if shape[axis] == 0 { DYNAMIC } else { times(strides[axis], shape[axis]) };
    }
    strides
}
