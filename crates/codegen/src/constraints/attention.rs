//! Attention: a workgroup's queries, a block of keys, the register tile, and the heads that go together.

use super::search::Choices;
use super::term::Term;
use super::{Given, Space, longest};
use crate::emit::gcd;
use tilery_dialects::linalg::{Attention, Contraction};

const LAYOUT: &str = "a workgroup's queries, a block of keys, and the register tile with the heads that go together";
pub(crate) const MOST_LOCAL_ELEMENTS: i64 = 1 << 20;
pub(crate) const LARGEST_REGISTER_TILE: i64 = 2048;
pub(crate) const MOST_HEADS_TOGETHER: i64 = 16;
/// Rows are copied in vectors of four times a tile's queries.
const MOST_TILE_QUERIES: i64 = super::WIDEST_VECTOR / 4;
/// With at least so many queries, heads never go together.
const MANY_QUERIES: i64 = 16;

pub(super) fn describe(space: &mut Space, Given { ir, shapes, target, kernel }: Given) -> Option<()> {
    let op = kernel.anchor(ir, shapes)?;
    let attention = Attention::of(ir, op)?;
    let (scores, sizes) = (Contraction::of(ir, attention.scores)?, attention.output.generic.loop_sizes(ir, shapes));
    let (queries, keys) = (attention.query_loop, attention.key_loop);
    let row =
        longest(ir, &scores.generic.loop_sizes(ir, shapes)[scores.k[0]]) + longest(ir, &sizes[attention.value_loop]);
    let (lanes, registers) = ((target.vector_bytes / 4) as i64, target.vector_registers as i64);

    space.open(op, &sizes, 3, LAYOUT);
    let widths = Choices::of([1, 2, 3, 4].map(|vectors| vectors * lanes));
    let tile_queries = space.knob("tile_queries", [2, queries], [1, MOST_TILE_QUERIES], widths);
    let tile_keys = space.knob("tile_keys", [2, keys], [1, LARGEST_REGISTER_TILE], Choices::of([2, 3, 4, 5, 6, 8, 12]));
    let shares = Choices::tiles(&sizes[queries], [16, 768], &tile_queries);
    let share = space.knob("workgroup_queries", [0, queries], [1, MOST_LOCAL_ELEMENTS], shares);
    let blocks = Choices::tiles(&sizes[keys], [32, 1024], &tile_keys);
    let block = space.knob("block_keys", [1, keys], [1, MOST_LOCAL_ELEMENTS], blocks);

    let mut together = Term::from(1);
    for dim in attention.output.result_loops().into_iter().filter(|dim| ![queries, attention.value_loop].contains(dim))
    {
        space.part().levels[0][dim] = 1;
        let factor = sizes[dim].terms().iter().fold(0, |common, (_, factor)| gcd(common, *factor));
        let may_be_few = sizes[queries].as_constant().is_none_or(|count| count < MANY_QUERIES);
        let groups = (1..=if may_be_few { MOST_HEADS_TOGETHER / 2 } else { 1 }).filter(|group| factor % group == 0);
        let name = format!("heads_{dim}");
        let group = space.knob(&name, [2, dim], [0, MOST_HEADS_TOGETHER], Choices::of(groups)).or_one();
        let message = format!("{name} is {{}}, but must divide {factor} to leave no head over");
        space.require(group.divides(factor), message, &[&group]);
        together = together * group;
    }
    let message = format!("{{}} heads go together, of at most {MOST_HEADS_TOGETHER}");
    space.require(together.at_most(MOST_HEADS_TOGETHER), message, &[&together]);

    let local = (share + &tile_queries) * row + block * (tile_queries.clone() + row);
    let message = format!("a workgroup needs {{}} elements of local memory, of at most {MOST_LOCAL_ELEMENTS}");
    space.require(local.at_most(MOST_LOCAL_ELEMENTS), message, &[&local]);
    let tile = tile_keys.clone() * &tile_queries;
    let message = format!("the register tile has {{}} scores, of at most {LARGEST_REGISTER_TILE}");
    space.require(tile.at_most(LARGEST_REGISTER_TILE), message, &[&tile]);

    space.advice.push(((tile_keys + 1) * tile_queries).at_most((registers - 1) * lanes));
    Some(())
}
