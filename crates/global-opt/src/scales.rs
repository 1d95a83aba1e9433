//! Exporters often scale the queries and the keys before they multiply them. Scaling the scores instead lets
//! attention read both where they are, which for a shared or cached key saves a copy of it.

use crate::simplify::simplify;
use crate::views;
use tilery_dialects::iree_codegen::is_steered;
use tilery_dialects::linalg::{self, Attention, Generic, View};
use tilery_dialects::{arith, symbolic};
use tilery_ir::{AffineMap, Builder, InsertPoint, Ir, Op, Type};
use tilery_passes::Pass;

pub static SINK_ATTENTION_SCALES: Pass = Pass::new(
    "tilery-sink-attention-scales",
    "Moves a uniform scale of attention's queries or keys onto its scores",
    |ir, root, _| {
        let found: Vec<Op> = ir
            .find_all(root, &linalg::GENERIC)
            .into_iter()
            .filter_map(|op| Some(Attention::of(ir, op)?.scores))
            .collect();
        for scores in found {
            for side in 0..2 {
                while sink_scale(ir, scores, side).is_some() {
                    simplify(&mut Builder::before(ir, scores), scores);
                }
            }
        }
        Ok(())
    },
);

fn sink_scale(ir: &mut Ir, scores: Op, side: usize) -> Option<()> {
    let product = Generic::of(ir, scores);
    let scaling = ir
        .produced_by(*product.inputs.get(side)?, &linalg::GENERIC)
        .filter(|&op| ir.results(op).len() == 1 && !is_steered(ir, op))?;
    let scaled = Some(Generic::of(ir, scaling)).filter(Generic::is_elementwise)?;
    let (args, step) = (ir.args(ir.body(scaling)).to_vec(), ir.producer(linalg::yielded(ir, scaling)[0])?);
    let is_uniform = |input: usize| scaled.maps[input].results.iter().all(|expr| expr.as_constant().is_some());
    let [data] = (0..scaled.inputs.len()).filter(|&input| !is_uniform(input)).collect::<Vec<_>>()[..] else {
        return None;
    };
    // The scaling's body moves to the scores, so it must be in their type.
    (ir.ty(args[data]) == ir.ty(ir.result(scores)).element()).then_some(())?;
    let is_factor = (ir.is(step, &arith::MULF) && ir.operands(step).contains(&args[data]))
        || (ir.is(step, &arith::DIVF) && ir.operand(step, 0) == args[data]);
    let has_nothing_else = ir.uses(args[data]).len() == 1
        && ir.uses(args[scaled.inputs.len()]).is_empty()
        && ir.find_all(scaling, &linalg::INDEX_OP).is_empty();
    (is_factor && has_nothing_else && ir.captures(scaling).iter().all(|&value| !ir.ty(value).is_tensor()))
        .then_some(())?;

    let map = scaled.maps[data].compose(&scaled.output_maps()[0].inverse()?);
    map.results.iter().all(|expr| expr.is_linear()).then_some(())?;
    let product = views::read_through(ir, &product, side, &View { source: scaled.inputs[data], map })?;
    views::update(ir, scores, &product);

    let (result, point, location) = (ir.result(scores), InsertPoint::after(ir, scores), ir.location(scaling).clone());
    let (ty, sizes): (Type, _) = (ir.ty(result).clone(), symbolic::dims(ir, result));
    let (mut b, rank) = (Builder::new(ir, point, location), sizes.len());
    let mut moved = Generic::with_loops(rank, 0).output(views::empty(&mut b, ty, &sizes), AffineMap::identity(rank));
    for (input, (value, map)) in scaled.operands().take(scaled.inputs.len()).enumerate() {
        moved = if input == data {
            moved.input(result, AffineMap::identity(rank))
        } else {
            moved.input(value, AffineMap::new(rank, map.results.clone()))
        };
    }
    let body = b.regions(scaling)[0];
    let body = b.clone_region(body, &mut Default::default());
    let after = moved.build_with(&mut b, body);
    ir.replace_uses_if(result, ir.result(after), |_, used| used.op != after);
    ir.erase_if_dead(scaling);
    Some(())
}
