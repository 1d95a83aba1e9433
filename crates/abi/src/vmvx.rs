//! VMVX executables: modules of bytecode whose exports are kernels, and the microkernels that those may import.

use crate::isa::Op;

pub const FORMAT: &str = "vmvx-bytecode-fb";
/// What a module for VMVX records as its architecture, and the module that microkernels come from.
pub const NAME: &str = "vmvx";

/// A kernel runs one workgroup. It takes local memory, the constants, a list of the bindings, and then x, y and z of
/// the workgroup's id, of its size, and of the count of workgroups.
pub const KERNEL_SIGNATURE: &str = "0rrriiiiiiiii_v";

/// In a kernel's reflection: its bytes of local memory, in whole pages.
pub const LOCAL_MEMORY_KEY: &str = "local_memory";
pub const CONSTANT_COUNT_KEY: &str = "constant_count";
pub const BINDING_COUNT_KEY: &str = "binding_count";
/// The polynomial that counts its operations.
pub const FLOPS_KEY: &str = "tilery.flops";

/// A matrix is given as a buffer, an offset and two strides, all in elements. Sizes come last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Microkernel {
    /// Of elements of so many bytes.
    Copy(u8),
    Fill,
    /// Does to each element, of 32 bits, what this instruction does.
    Unary(Op),
    Binary(Op),
    /// Cuts a matrix into tiles, each of which then lies in one piece.
    Pack,
    Unpack,
    /// Multiplies one packed matrix by the transpose of another.
    Product,
    QueryTileSizes,
}

const MICROKERNELS: &[(&str, Microkernel)] = {
    use Microkernel::*;
    &[
        ("vmvx.abs.2d.f32", Unary(Op::AbsF32)),
        ("vmvx.add.2d.f32", Binary(Op::AddF32)),
        ("vmvx.add.2d.i32", Binary(Op::AddI32)),
        ("vmvx.and.2d.i32", Binary(Op::AndI32)),
        ("vmvx.ceil.2d.f32", Unary(Op::CeilF32)),
        ("vmvx.copy.2d.x16", Copy(2)),
        ("vmvx.copy.2d.x32", Copy(4)),
        ("vmvx.copy.2d.x64", Copy(8)),
        ("vmvx.copy.2d.x8", Copy(1)),
        ("vmvx.ctlz.2d.i32", Unary(Op::CtlzI32)),
        ("vmvx.div.2d.f32", Binary(Op::DivF32)),
        ("vmvx.divs.2d.i32", Binary(Op::DivI32S)),
        ("vmvx.divu.2d.i32", Binary(Op::DivI32U)),
        ("vmvx.exp.2d.f32", Unary(Op::ExpF32)),
        ("vmvx.fill.2d.x32", Fill),
        ("vmvx.floor.2d.f32", Unary(Op::FloorF32)),
        ("vmvx.log.2d.f32", Unary(Op::LogF32)),
        ("vmvx.mmt4d", Product),
        ("vmvx.mul.2d.f32", Binary(Op::MulF32)),
        ("vmvx.mul.2d.i32", Binary(Op::MulI32)),
        ("vmvx.neg.2d.f32", Unary(Op::NegF32)),
        ("vmvx.or.2d.i32", Binary(Op::OrI32)),
        ("vmvx.pack", Pack),
        ("vmvx.query_tile_sizes.2d", QueryTileSizes),
        ("vmvx.rsqrt.2d.f32", Unary(Op::RsqrtF32)),
        ("vmvx.shl.2d.i32", Binary(Op::ShlI32)),
        ("vmvx.shrs.2d.i32", Binary(Op::ShrI32S)),
        ("vmvx.shru.2d.i32", Binary(Op::ShrI32U)),
        ("vmvx.sub.2d.f32", Binary(Op::SubF32)),
        ("vmvx.sub.2d.i32", Binary(Op::SubI32)),
        ("vmvx.unpack", Unpack),
        ("vmvx.xor.2d.i32", Binary(Op::XorI32)),
    ]
};

impl Microkernel {
    pub fn named(name: &str) -> Option<Self> {
        MICROKERNELS.iter().find(|row| row.0 == name).map(|row| row.1)
    }

    /// Empty if there is no such microkernel.
    pub fn name(self) -> &'static str {
        MICROKERNELS.iter().find(|row| row.1 == self).map_or("", |row| row.0)
    }

    pub fn signature(self) -> &'static str {
        match self {
            Self::Copy(_) | Self::Unary(_) => "0rIIIrIIIII_v",
            Self::Fill => "0irIIII_v",
            Self::Binary(_) => "0rIIIrIIIrIIIII_v",
            Self::Pack => "0rIIIrIIIIIIIIIIi_v",
            Self::Unpack => "0rIIIrIIIIIIIIIi_v",
            Self::Product => "0rIIrIIrIIIIIiiii_v",
            Self::QueryTileSizes => "0IIi_II",
        }
    }
}

/// The last argument of the microkernels for matrix products.
pub mod flags {
    /// The bits that give the type of elements, or for a query the operand's number from 1.
    pub const TYPE_MASK: u32 = 0xFF;
    pub const F32: u32 = 1;
    /// A product of these has sums of i32.
    pub const I8: u32 = 2;
    pub const I32: u32 = 3;

    /// In packing: each tile is transposed, or the grid of tiles is.
    pub const TRANSPOSE_INNER: u32 = 0x100;
    pub const TRANSPOSE_OUTER: u32 = 0x200;

    /// A product adds to its result.
    pub const ACCUMULATE: u32 = 0x100;
    /// A product may have tiles of any size. IREE's runtime needs to be told.
    pub const ANY_TILES: u32 = 0x200;

    /// A query has the type of the product's factors this many bits up.
    pub const QUERY_TYPE_SHIFT: u32 = 8;
    /// Tilery's own bit in a query: the module works with tiles of any size. IREE's runtime does not read it.
    pub const QUERY_ANY_TILE: u32 = 1 << 16;
}
