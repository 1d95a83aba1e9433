//! Where a buffer's elements lie in the memory that it is a view of, as polynomials.

use super::layout::Layout;
use super::views::permutation;
use crate::symbolic::{Shapes, Size};
use crate::tensor::imported::reassociation;
use crate::tensor::{Slice, kept_axes};
use tilery_ir::{DYNAMIC, Ir, Op, Value};

#[derive(Clone, PartialEq)]
pub struct View {
    /// The binding or allocation, or any other buffer whose origin does not show.
    pub root: Value,
    /// In elements from the start of the root's memory.
    pub offset: Size,
    pub sizes: Vec<Size>,
    pub strides: Vec<Size>,
}

pub fn row_major_strides(sizes: &[Size]) -> Vec<Size> {
    (0..sizes.len()).map(|axis| Size::product(&sizes[axis + 1..])).collect()
}

/// The buffer whose memory the op's first result is in, if it is another view of that.
pub fn viewed(ir: &Ir, op: Op) -> Option<Value> {
    let is_view = super::views::is_view(ir, op)
        || super::strided::STRIDED_OPS.contains(&ir.def(op))
        || matches!(ir.name(op), "iree_codegen.extract_strided_metadata" | "builtin.unrealized_conversion_cast");
    let is_buffer = |values: &[Value]| values.first().is_some_and(|&value| ir.ty(value).is_memref());
    (is_view && is_buffer(ir.operands(op)) && is_buffer(ir.results(op))).then(|| ir.operand(op, 0))
}

/// The first buffer in the chain of views that ends in `buffer`.
pub fn root_of(ir: &Ir, buffer: Value) -> Value {
    std::iter::successors(Some(buffer), |&view| viewed(ir, ir.producer(view)?)).last().unwrap_or(buffer)
}

impl View {
    /// `None` if the program does not state it, as for an argument of dynamic size.
    pub fn of(ir: &Ir, shapes: &mut Shapes, buffer: Value) -> Option<Self> {
        let shape = ir.ty(buffer).shape();
        let mut view = match ir.producer(buffer).filter(|&op| viewed(ir, op).is_some()) {
            Some(op) => Self::through(ir, shapes, op)?,
            None => Self::of_root(ir, shapes, buffer)?,
        };
        for (size, &stated) in view.sizes.iter_mut().zip(shape).filter(|(_, stated)| **stated != DYNAMIC) {
            *size = stated.into();
        }
        (view.sizes.len() == shape.len()).then_some(view)
    }

    pub fn address(&self, indices: &[Size]) -> Size {
        indices.iter().zip(&self.strides).fold(self.offset.clone(), |address, (index, stride)| address + index * stride)
    }

    /// How many elements of the memory it takes to hold the last one.
    pub fn extent(&self) -> Size {
        if self.sizes.iter().any(|size| size.is(0)) {
            return 0.into();
        }
        self.address(&self.sizes.iter().map(|size| size.clone() - 1).collect::<Vec<_>>()) + 1
    }

    fn of_root(ir: &Ir, shapes: &mut Shapes, root: Value) -> Option<Self> {
        let (ty, layout) = (ir.ty(root), Layout::of(ir.ty(root))?);
        let stated = ir.producer(root).and_then(|op| match ir.name(op) {
            "memref.alloc" | "memref.alloca" => Some(ir.port(op, "dynamicSizes")),
            "hal.interface.binding.subspan" | "stream.binding.subspan" => Some(ir.port(op, "dynamic_dims")),
            _ => None,
        });
        let is_open = layout.offset == DYNAMIC || layout.strides.contains(&DYNAMIC);
        if stated.map_or(0, <[Value]>::len) != ty.dynamic_dim_count() || (is_open && stated.is_none()) {
            return None;
        }
        // Where the type of new memory leaves its layout open, it is dense and starts at the first byte.
        let sizes = shapes.mixed(ir, ty.shape(), stated.unwrap_or_default());
        let mut strides = vec![Size::from(1); sizes.len()];
        for axis in (0..sizes.len()).rev() {
            if layout.strides[axis] != DYNAMIC {
                strides[axis] = layout.strides[axis].into();
            } else if axis + 1 < sizes.len() {
                strides[axis] = &strides[axis + 1] * &sizes[axis + 1];
            }
        }
        Some(Self { root, offset: if layout.offset == DYNAMIC { 0 } else { layout.offset }.into(), sizes, strides })
    }

    fn through(ir: &Ir, shapes: &mut Shapes, op: Op) -> Option<Self> {
        let (source, shape) = (ir.operand(op, 0), ir.ty(ir.results(op)[0]).shape());
        if ir.name(op) == "memref.reinterpret_cast" {
            let Slice { mut offsets, sizes, strides } = Slice::of(ir, shapes, op);
            return Some(Self { root: root_of(ir, source), offset: offsets.remove(0), sizes, strides });
        }
        if ir.name(op).ends_with("extract_strided_metadata") {
            return Some(Self { root: root_of(ir, source), offset: 0.into(), sizes: Vec::new(), strides: Vec::new() });
        }
        let from = Self::of(ir, shapes, source)?;
        let with_axes = |offset, axes: Vec<(Size, Size)>| {
            let (sizes, strides) = axes.into_iter().unzip();
            Some(Self { root: from.root, offset, sizes, strides })
        };
        let axes = match ir.name(op) {
            "memref.cast" | "memref.assume_alignment" => return Some(from),
            // All of the memory, as other elements of the same width.
            "builtin.unrealized_conversion_cast" => {
                let widths = [source, ir.results(op)[0]].map(|buffer| ir.ty(buffer).element().storage_bytes());
                return with_axes(0.into(), vec![(from.extent(), 1.into())]).filter(|_| widths[0] == widths[1]);
            }
            "memref.subview" => {
                let slice = Slice::of(ir, shapes, op);
                let kept = kept_axes(ir.array_attr(op, "static_sizes"), shape)?.into_iter();
                let axes = kept.map(|axis| (slice.sizes[axis].clone(), &from.strides[axis] * &slice.strides[axis]));
                return with_axes(from.address(&slice.offsets), axes.collect());
            }
            "memref.transpose" => {
                let axis = |axis: usize| (from.sizes[axis].clone(), from.strides[axis].clone());
                permutation(ir, op).into_iter().map(axis).collect()
            }
            "memref.collapse_shape" => {
                let merge = |group: Vec<usize>| {
                    let last = group.iter().copied().rfind(|&axis| ir.ty(source).shape()[axis] != 1);
                    let size = Size::product(group.iter().map(|&axis| &from.sizes[axis]));
                    (size, from.strides[last.unwrap_or(group[0])].clone())
                };
                reassociation(ir, op).into_iter().map(merge).collect()
            }
            "memref.expand_shape" => {
                let sizes = shapes.mixed_port(ir, op, "output_shape");
                let mut strides = vec![Size::from(1); sizes.len()];
                for (group, stride) in reassociation(ir, op).into_iter().zip(&from.strides) {
                    for (place, &axis) in group.iter().enumerate() {
                        strides[axis] = Size::product(group[place + 1..].iter().map(|&inner| &sizes[inner])) * stride;
                    }
                }
                sizes.into_iter().zip(strides).collect()
            }
            "memref.reshape" if !shape.contains(&DYNAMIC) => {
                let sizes: Vec<Size> = shape.iter().map(|&size| size.into()).collect();
                sizes.iter().cloned().zip(row_major_strides(&sizes)).collect()
            }
            _ => return None,
        };
        with_axes(from.offset.clone(), axes)
    }
}
