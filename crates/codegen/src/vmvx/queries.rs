//! Answers `iree_codegen.query_tile_sizes`.

use super::{flag_operand, type_flag};
use crate::kernel;
use tilery_abi::vmvx::{Microkernel, flags};
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::encoding::ProductRole;
use tilery_dialects::iree_codegen::{QUERY_TILE_SIZES, UKERNEL_GENERIC};
use tilery_dialects::target::Target;
use tilery_ir::{Attr, Builder, Op, Result, Type, Value};
use tilery_passes::Pass;

pub static RESOLVE_TILE_SIZE_QUERIES: Pass = Pass::new(
    "tilery-codegen-resolve-tile-size-queries",
    "Asks VMVX's microkernels for tile sizes at run time, or else takes them from the target's registers",
    |ir, root, _| {
        kernel::for_each_function(ir, root, |ir, function| {
            for query in ir.find_all(function, &QUERY_TILE_SIZES) {
                let sizes = answer(&mut Builder::before(ir, query), query)?;
                ir.replace_op(query, &sizes);
            }
            Ok(())
        })
    },
);

fn answer(b: &mut Builder, query: Op) -> Result<Vec<Value>> {
    let ty = b.attr(query, "tensor_type").and_then(Attr::as_type).expect("the verifier checks it").clone();
    let Some(role) = ProductRole::of(&ty).filter(|_| ty.rank() == 2 && b.results(query).len() == 2) else {
        let error = b.error(query, "tile sizes are known only for the two axes of an operand of a matrix product");
        return Err(error
            .help("give the type an #iree_encoding.encoding with operand_index, op_type = matmul and element_types"));
    };
    let target = Target::of(b, query);
    let is_known = matches!(role.types, [Type::F32, Type::F32, Type::F32] | [Type::I8, Type::I8, Type::I32]);
    if let Some(factors) = type_flag(&role.types[0]).filter(|_| is_known && target.has_vmvx_microkernels()) {
        let given =
            flag_operand(b, flags::QUERY_ANY_TILE | factors << flags::QUERY_TYPE_SHIFT | (role.operand as u32 + 1));
        let args = [b.index(ty.shape()[0]), b.index(ty.shape()[1]), given];
        let call = b.op(&UKERNEL_GENERIC).operands(&args).attr("u_kernel_fn_name", Microkernel::QueryTileSizes.name());
        let call = call.results([Type::Index, Type::Index]).build();
        return Ok(b.results(call).to_vec());
    }
    let (rows, columns) = target.register_tile(role.types[2].storage_bytes().unwrap_or(4).max(1));
    Ok([[rows, 1], [columns, 1], [rows, columns]][role.operand].map(|size| b.index(size)).into())
}
