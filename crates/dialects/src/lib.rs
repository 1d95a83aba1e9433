//! The definitions of every op, attribute and type, and the helpers that build and read them.
//!
//! Internal to Tilery. Nothing here transforms a program beyond folding or lowering one op at a time.

pub mod access;
pub mod affine;
pub mod amdgpu;
pub mod arith;
pub mod bits;
pub mod bufferization;
pub mod cf;
pub mod check;
pub mod chlo;
pub mod complex;
pub mod composite;
pub mod control;
mod cpu_features;
pub mod emitc;
pub mod encoding;
pub mod flow;
pub mod func;
pub mod function;
pub mod globals;
pub mod gpu;
pub mod hal;
pub mod hints;
pub mod imports;
pub mod io_parameters;
pub mod iree_codegen;
pub mod iree_gpu;
pub mod iree_tensor_ext;
pub mod linalg;
pub mod linalg_ext;
pub mod llvm;
pub mod lowering;
pub mod math;
pub mod memref;
pub mod ml_program;
pub mod nvgpu;
pub mod parameter;
pub mod pdl;
pub mod placement;
pub mod quant;
pub mod rocm;
pub mod scf;
pub mod sdy;
pub mod sharing;
pub mod smt;
pub mod stablehlo;
pub mod stream;
pub mod string;
pub mod symbolic;
pub mod target;
pub mod tensor;
pub mod thread;
pub mod tosa;
pub mod transform;
pub mod util;
pub mod variants;
pub mod vector;
pub mod vm;
pub mod vmvx;
pub mod winograd;

use std::sync::LazyLock;
use tilery_ir::Registry;

/// Every dialect.
pub fn registry() -> &'static Registry {
    static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
        Registry::new([
            // One per line, in alphabetical order.
            affine::dialect(),
            amdgpu::dialect(),
            arith::dialect(),
            bufferization::dialect(),
            cf::dialect(),
            check::dialect(),
            chlo::dialect(),
            complex::dialect(),
            emitc::dialect(),
            encoding::dialect(),
            flow::dialect(),
            func::dialect(),
            gpu::dialect(),
            hal::dialect(),
            io_parameters::dialect(),
            iree_tensor_ext::dialect(),
            iree_codegen::dialect(),
            iree_gpu::dialect(),
            linalg::dialect(),
            linalg_ext::dialect(),
            llvm::dialect(),
            math::dialect(),
            memref::dialect(),
            ml_program::dialect(),
            nvgpu::dialect(),
            pdl::dialect(),
            quant::dialect(),
            rocm::dialect(),
            scf::dialect(),
            sdy::dialect(),
            smt::dialect(),
            stablehlo::dialect(),
            stream::dialect(),
            tensor::dialect(),
            tosa::dialect(),
            transform::dialect(),
            util::dialect(),
            vector::dialect(),
            vm::dialect(),
            winograd::dialect(),
        ])
    });
    &REGISTRY
}

/// Declares op definitions, and a list `$list` of them all.
macro_rules! define_ops {
    ($list:ident: $($(#[$doc:meta])* $name:ident = $def:expr;)*) => {
        $($(#[$doc])* pub static $name: tilery_ir::OpDef = $def;)*
        pub(crate) static $list: &[&tilery_ir::OpDef] = &[$(&$name),*];
    };
}
pub(crate) use define_ops;
