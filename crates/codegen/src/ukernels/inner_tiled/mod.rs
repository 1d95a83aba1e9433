//! Lowers `inner_tiled` to the instruction that its kind names, or to plain arithmetic where the target lacks that.

mod grid;
mod in_memory;
mod on_vectors;

use grid::Grid;
use tilery_dialects::hal::executable as hal;
use tilery_dialects::iree_codegen::{self, INNER_TILED, OUTER_LOOPS_ATTR, Recipe, TILES_ATTR, UkernelLevel};
use tilery_dialects::linalg::{self, Generic};
use tilery_dialects::target::Target;
use tilery_dialects::{func, iree_gpu};
use tilery_ir::{Attr, Attrs, Builder, Ir, Op, Result};
use tilery_passes::Pass;

pub(crate) static LOWER_INNER_TILED: Pass = Pass::new(
    "iree-codegen-lower-inner-tiled",
    "Has each inner_tiled use the instruction that its kind names, or plain arithmetic if the target lacks it",
    |ir, root, _| {
        for op in ir.find_all(root, &INNER_TILED) {
            if ir.operands(op).iter().all(|&operand| ir.ty(operand).is_tensor()) {
                iree_codegen::generalize_inner_tiled(ir, op)?;
            }
        }
        let mut marked = ir.descendants(root);
        marked.retain(|&op| ir.attr(op, TILES_ATTR).is_some());
        marked.into_iter().try_for_each(|op| lower_on_tensors(ir, op))?;
        // Microkernels and their callees are among a variant's functions.
        match &ir.find_all(root, &hal::VARIANT)[..] {
            [] => on_vectors::lower_all(ir, root),
            variants => variants.iter().try_for_each(|&variant| on_vectors::lower_all(ir, variant)),
        }
    },
);

/// `op` is a generic, or the call that stood for it while the program was optimised.
fn lower_on_tensors(ir: &mut Ir, op: Op) -> Result<()> {
    let outer_loops = ir.int_attr(op, OUTER_LOOPS_ATTR).and_then(|count| usize::try_from(count).ok());
    let found = iree_codegen::marked_tiles(ir, op).filter(|_| super::has_loops(ir, op)).zip(outer_loops);
    let Some(((kind, tiles), outer_loops)) = found.filter(|(_, count)| *count <= Generic::of(ir, op).loops()) else {
        let error = ir.error(op, format!("its {TILES_ATTR} does not fit its operands"));
        return Err(error.help("write it as an iree_codegen.inner_tiled"));
    };
    ir.remove_attr(op, TILES_ATTR);
    let generic = Generic::of(ir, op);
    let function = ir.ancestors(op).find(|&outer| ir.is(outer, &func::FUNC));
    let recipe = function.and_then(|function| iree_codegen::recipe(ir, function));
    let has_usual_pipeline = matches!(recipe, None | Some(Recipe::Cpu(_)));
    let mmas = Target::of(ir, op).gpu.map_or(Vec::new(), |gpu| gpu.mmas());
    let is_open = recipe.is_none() && ir.attr(op, "lowering_config").is_none();
    if let Some(mma) = kind.subgroup_instruction().filter(|&mma| is_open && mmas.contains(mma)) {
        ir.set_attr(op, "lowering_config", iree_gpu::lowering_config(Attrs::default().with("mma_kind", mma.to_attr())));
    }
    let grid = Grid::new(ir, op, &*kind, tiles).filter(|grid| grid.is_native() && has_usual_pipeline);
    if let Some((grid, module)) = grid.zip(ir.enclosing_symbol_table(op)) {
        let outer_axes = |map: &tilery_ir::AffineMap| {
            map.results.iter().map_while(|axis| axis.as_dim().filter(|&dim| dim < outer_loops)).collect()
        };
        let axes: Vec<Vec<usize>> = generic.maps.iter().map(outer_axes).collect();
        let name = in_memory::define(&mut Builder::before(ir, op), module, &grid, &axes, outer_loops);
        let strided = axes.iter().map(|axes| Attr::array(0..axes.len() as i64));
        ir.set_attr(op, "strided_dims", Attr::array(strided));
        // The passes for compiled microkernels share out its outer loops, and pass their sizes.
        ir.set_attr(op, iree_codegen::UKERNEL_ATTR, iree_codegen::ukernel_descriptor(&name, UkernelLevel::Bitcode));
    } else if ir.is(op, &linalg::GENERIC) {
        ir.remove_attr(op, OUTER_LOOPS_ATTR);
    } else {
        let new = generic.build(&mut Builder::before(ir, op), |b, elements| kind.update(b, elements));
        iree_codegen::copy_steering(ir, op, new);
        let results = ir.results(new).to_vec();
        ir.replace_op(op, &results);
    }
    Ok(())
}
