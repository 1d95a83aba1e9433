//! What `#rocm.ukernel_provider` does: turns ops that ask for its microkernels into calls, and supplies their code.

use crate::builtins::BITCODE_UKERNELS;
use crate::catalog::{MULTI_MMA_INTRINSIC, MULTI_MMA_MOST_SUMS, MULTI_MMA_NAME, Nans, UKERNEL_PREFIX};
use crate::product;
use crate::targets::holders;
use tilery_codegen::cooperative;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::hal::external::object;
use tilery_dialects::iree_codegen::{self, UKERNEL_OBJECTS_ATTR, UKERNEL_PROVIDER_ATTR, UkernelLevel};
use tilery_dialects::iree_gpu::{Gpu, TiledMma};
use tilery_dialects::linalg::Generic;
use tilery_dialects::{rocm, symbolic, tensor};
use tilery_ir::{AffineMap, Attr, Attrs, Blob, Builder, Dense, Ir, Op, Result, Type, Value};
use tilery_passes::Pass;

pub(crate) static CALL_BITCODE_UKERNELS: Pass = Pass::new(
    "tilery-rocm-call-bitcode-ukernels",
    "Has each workgroup call the built-in argmax or multi_mma that an op asks for on one tile, and attaches its code",
    |ir, root, _| {
        for (holder, gpu) in holders(ir, root).into_iter().filter(|(_, gpu)| has_provider(gpu)) {
            keep_layouts(ir, holder).into_iter().try_for_each(|op| iree_codegen::generalize_inner_tiled(ir, op))?;
            for op in ir.descendants(holder) {
                if let Some(name) = ir.is_live(op).then(|| requested_builtin(ir, op)).flatten().map(String::from) {
                    call(ir, &gpu, op, &name)?;
                }
            }
        }
        Ok(())
    },
);

pub(crate) static LOWER_BITCODE_UKERNELS: Pass = Pass::new(
    "iree-codegen-lower-bitcode-ukernels",
    "Turns each op that asks for a compiled microkernel into a ukernel.generic, as its target's provider says or plainly",
    |ir, root, _| {
        CALL_BITCODE_UKERNELS.apply(ir, root)?;
        tilery_codegen::WRAP_BITCODE_UKERNELS.apply(ir, root)
    },
);

pub static KEEP_DATA_LAYOUTS: Pass = Pass::new(
    "tilery-rocm-keep-data-layouts",
    "Notes the kind of each inner_tiled that asks for the built-in multi_mma, which needs it once the op is a generic",
    |ir, root, _| {
        keep_layouts(ir, root);
        Ok(())
    },
);

/// On an op that asks for the multi_mma: its `data_tiled_mma_layout`.
pub(crate) const LAYOUT_ATTR: &str = "rocm.data_layout";

/// The tensor provider stands for both, since a target names only one.
pub(crate) fn has_provider(gpu: &Gpu) -> bool {
    gpu.configuration.get(UKERNEL_PROVIDER_ATTR).is_some_and(rocm::is_ukernel_provider)
}

/// A program that lists objects may have microkernels of its own under such names.
fn requested_builtin(ir: &Ir, op: Op) -> Option<&str> {
    let (name, UkernelLevel::Bitcode) = iree_codegen::requested_ukernel(ir, op)? else { return None };
    let is_known = || BITCODE_UKERNELS.members().any(|builtin| builtin.name.strip_suffix(".ll") == Some(name));
    (name.starts_with(UKERNEL_PREFIX) && (is_known() || iree_codegen::ukernel_objects(ir, op).is_empty()))
        .then_some(name)
}

/// Returns the ops.
fn keep_layouts(ir: &mut Ir, root: Op) -> Vec<Op> {
    let mut ops = ir.find_all(root, &iree_codegen::INNER_TILED);
    ops.retain(|&op| {
        requested_builtin(ir, op) == Some(MULTI_MMA_NAME)
            && ir.attr(op, "permutations").is_none()
            && ir.operands(op).iter().all(|&operand| ir.ty(operand).is_tensor())
    });
    for &op in &ops {
        ir.attr(op, "kind").cloned().into_iter().for_each(|kind| ir.set_attr(op, LAYOUT_ATTR, kind));
    }
    ops
}

/// The counts that the multi_mma is passed, if it can compute this layout on this GPU.
pub(crate) fn multi_mma_counts(gpu: &Gpu, layout: &Attr) -> Option<[i64; 5]> {
    let TiledMma { mma, data_tiling, .. } = TiledMma::of(layout)?;
    let tiling = data_tiling.filter(|_| mma.name == MULTI_MMA_INTRINSIC && gpu.mmas().contains(&mma))?;
    let ([m, n, k], [subgroups_m, subgroups_n, subgroups_k]) = (tiling.intrinsics, tiling.subgroups);
    let [along_m, along_n, along_k] = &tiling.interleaving;
    let fits = along_m.is_empty()
        && along_n.is_empty()
        && (k == 1 || (k <= 8 && along_k.contains(&0) && along_k.contains(&1)))
        && m * n <= MULTI_MMA_MOST_SUMS
        && subgroups_k == 1
        && subgroups_m * subgroups_n * gpu.subgroup_size() <= gpu.max_threads();
    fits.then_some([m, subgroups_m, n, subgroups_n, k])
}

fn call(ir: &mut Ir, gpu: &Gpu, op: Op, name: &str) -> Result<()> {
    let code = BITCODE_UKERNELS.named(&format!("{name}.ll"), ir, op)?;
    let counts = ir.attr(op, LAYOUT_ATTR).and_then(|layout| multi_mma_counts(gpu, layout));
    let counts = counts.filter(|_| {
        name == MULTI_MMA_NAME && ir.attr(op, LAYOUT_ATTR).is_some_and(|layout| product::is_data_tiled(ir, op, layout))
    });
    let (shared_loops, subgroups) = match counts {
        Some([_, subgroups_m, _, subgroups_n, _]) => (2, subgroups_m * subgroups_n),
        None => {
            let rows = argmax_rows(ir, op, name).ok_or_else(|| {
                let error = ir.error(op, format!("{name} cannot compute this op on {}", gpu.arch()));
                error.help("remove the descriptor, and let --gpu-ukernels choose the ops")
            })?;
            (rows, 1)
        }
    };
    let tile = cooperative::share_out(ir, op, shared_loops, [subgroups * gpu.subgroup_size(), gpu.subgroup_size()])?;
    let b = &mut Builder::before(ir, tile);
    let (call, results) = match counts {
        Some(counts) => multi_mma(b, tile, counts),
        None => argmax(b, tile, name),
    };
    let text = code.text().into_bytes();
    let data =
        Dense::new(Type::vector([text.len() as i64], Type::I8), Blob::new(text)).expect("a byte for each element");
    b.set_attr(call, UKERNEL_OBJECTS_ATTR, Attr::array([object(&code.name, data.into())]));
    b.set_attr(call, "fn_def_attrs", Attrs::default().with("vm.import.module", "rocm"));
    b.replace_op(tile, &results);
    Ok(())
}

/// The number of loops over rows, if the op has the operands that the argmax of this name takes.
fn argmax_rows(ir: &Ir, op: Op, name: &str) -> Option<usize> {
    let generic = cooperative::has_loops(ir, op).then(|| Generic::of(ir, op))?;
    let (&[input], &[maxima, positions]) = (&generic.inputs[..], &generic.outputs[..]) else { return None };
    let (rows, [element, maximum, position]) =
        (generic.loops().checked_sub(1)?, [input, maxima, positions].map(|value| ir.ty(value).element()));
    let by_row = AffineMap::projection(rows + 1, 0..rows);
    let has_name = Nans::ALL.iter().any(|nans| nans.argmax_name(element, position).as_deref() == Some(name));
    (has_name && element == maximum && generic.maps == [AffineMap::identity(rows + 1), by_row.clone(), by_row])
        .then_some(rows)
}

/// The call, and the values for the op's results.
fn argmax(b: &mut Builder, op: Op, name: &str) -> (Op, Vec<Value>) {
    let Generic { inputs, mut outputs, .. } = Generic::of(b, op);
    let length = symbolic::dims(b, inputs[0]).pop().expect("it has a row");
    if length.as_constant().is_some_and(|length| length > 0) {
        outputs.iter_mut().for_each(|output| *output = tensor::empty_like(b, *output));
    }
    let gives_maximum = !b.uses(b.results(op)[0]).is_empty();
    let others = [length.materialize(b), b.constant(gives_maximum)];
    // A maximum that is not written needs no memory of its own.
    let (unwritten, written) = outputs.split_at(usize::from(!gives_maximum));
    let read = vec![inputs[0]; 1 + unwritten.len()];
    let call = iree_codegen::ukernel_generic(b, name, [&read, written, &others], Some(&[vec![], vec![], vec![]]));
    (call, [unwritten, b.results(call)].concat())
}

fn multi_mma(b: &mut Builder, op: Op, counts: [i64; 5]) -> (Op, Vec<Value>) {
    let Generic { inputs, outputs, .. } = Generic::of(b, op);
    let depth = symbolic::dims(b, inputs[0])[1].materialize(b);
    let mut others = vec![b.cast(&arith::INDEX_CAST, depth, &Type::I32)];
    others.extend(counts.map(|count| b.int(count, &Type::I32)));
    let dense = [vec![], vec![], vec![]];
    let call = iree_codegen::ukernel_generic(b, MULTI_MMA_NAME, [&inputs, &outputs, &others], Some(&dense));
    (call, b.results(call).to_vec())
}
