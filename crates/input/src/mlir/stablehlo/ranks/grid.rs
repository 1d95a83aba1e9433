//! The replicas and partitions of a program, and the channels between them.

use super::super::Lowered;
use tilery_dialects::arith::{ArithBuilder, IntPredicate};
use tilery_dialects::stablehlo::collective::{ALL_GATHER, ALL_REDUCE, COLLECTIVE_PERMUTE, REDUCE_SCATTER};
use tilery_dialects::{cf, flow, util};
use tilery_ir::{Attr, Builder, HashSet, InsertPoint, Ir, Op, Type, Value, ensure};

const REPLICAS: &str = "mhlo.num_replicas";
const PARTITIONS: &str = "mhlo.num_partitions";
/// A `send_recv` names a rank in 16 bits.
pub(super) const MOST_RANKS: i64 = 0xFFFF;

/// The rank of a device is `replica * partitions + partition`.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    module: Op,
    pub replicas: i64,
    pub partitions: i64,
}

/// What the numbers in an op's groups stand for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numbering {
    /// Each partition has its own groups.
    Replicas,
    /// Each replica has its own groups.
    Partitions,
    /// A group has all partitions of its replicas.
    WholeReplicas,
    Ranks,
}

impl Numbering {
    fn of(ir: &Ir, op: Op) -> Self {
        let handle = ir.attr(op, "channel_handle").map(ToString::to_string).unwrap_or_default();
        let number = handle.rsplit_once("handle").and_then(|(_, rest)| rest.split([',', '>']).next());
        let has_channel = number.and_then(|text| text.trim_matches([' ', '=']).parse::<i64>().ok()) > Some(0);
        match (has_channel, [&ALL_GATHER, &ALL_REDUCE, &REDUCE_SCATTER].contains(&ir.def(op))) {
            (_, true) if ir.attr(op, "use_global_device_ids").is_some() => Self::Ranks,
            (false, _) => Self::Replicas,
            (true, true) => Self::WholeReplicas,
            (true, false) => Self::Partitions,
        }
    }
}

/// The rows of an op's groups or pairs, without the -1 that pads a short group.
fn rows(ir: &Ir, op: Op) -> Option<Vec<Vec<i64>>> {
    let table = ir.attr(op, "replica_groups").or(ir.attr(op, "source_target_pairs"))?.as_dense()?;
    let (width, numbers) = (*table.ty().shape().get(1)? as usize, table.ints()?);
    Some(numbers.chunks(width.max(1)).map(|row| row.iter().copied().filter(|&id| id != -1).collect()).collect())
}

impl Grid {
    /// If the module does not say how many devices it has, it has those that it names, and `least_partitions`.
    pub fn of(ir: &mut Ir, op: Op, least_partitions: i64) -> Lowered<Self> {
        let module = ir.enclosing_symbol_table(op).ok_or("it is in no module")?;
        let stated = [REPLICAS, PARTITIONS].map(|name| ir.int_attr(module, name));
        let (mut replicas, mut partitions, mut ranks) = (1, least_partitions, 1);
        for op in if stated.contains(&None) { ir.descendants(module) } else { Vec::new() } {
            let Some(last) = rows(ir, op).and_then(|rows| rows.concat().into_iter().max()) else { continue };
            let count = match Numbering::of(ir, op) {
                Numbering::Replicas | Numbering::WholeReplicas => &mut replicas,
                Numbering::Partitions => &mut partitions,
                Numbering::Ranks => &mut ranks,
            };
            *count = last.saturating_add(1).max(*count);
        }
        let replicas = stated[0].or(stated[1].map(|given| replicas.max(ranks / given.max(1)))).unwrap_or(replicas);
        let partitions = stated[1].unwrap_or(partitions.max(ranks / replicas.max(1)));
        let fits = replicas > 0 && partitions > 0 && replicas.saturating_mul(partitions) <= MOST_RANKS;
        ensure!(fits, "a program has 1 to {MOST_RANKS} devices, not {replicas} replicas of {partitions} partitions");
        if replicas * partitions > 1 {
            // The ops that showed it are lowered one by one.
            ir.set_attr(module, REPLICAS, Attr::i32(replicas as i32));
            ir.set_attr(module, PARTITIONS, Attr::i32(partitions as i32));
        }
        Ok(Self { module, replicas, partitions })
    }

    pub fn ranks(self) -> i64 {
        self.replicas * self.partitions
    }

    /// The groups of a collective, or the pairs of a permutation, as ranks.
    pub fn groups_of(self, ir: &Ir, op: Op) -> Lowered<Vec<Vec<i64>>> {
        let (numbering, mut rows) = (Numbering::of(ir, op), rows(ir, op).unwrap_or_default());
        let (count, noun) = match numbering {
            Numbering::Replicas | Numbering::WholeReplicas => (self.replicas, "replica"),
            Numbering::Partitions => (self.partitions, "partition"),
            Numbering::Ranks => (self.ranks(), "device"),
        };
        if let Some(stray) = rows.concat().into_iter().find(|id| !(0..count).contains(id)) {
            return Err(format!("it names {noun} {stray}, but the module has {count}"));
        }
        let are_distinct = |ids: Vec<i64>| ids.iter().collect::<HashSet<_>>().len() == ids.len();
        if ir.is(op, &COLLECTIVE_PERMUTE) {
            ensure!(rows.iter().all(|pair| pair.len() == 2), "each of its pairs needs a source and a target");
            let side = |side: usize| rows.iter().map(|pair| pair[side]).collect();
            ensure!(are_distinct(side(0)) && are_distinct(side(1)), "a {noun} sends or receives twice");
        } else {
            rows.retain(|row| !row.is_empty());
            rows.extend(rows.is_empty().then(|| (0..count).collect()));
            ensure!(are_distinct(rows.concat()), "a {noun} is in its groups twice");
        }
        Ok(self.as_ranks(numbering, &rows))
    }

    pub fn as_ranks(self, numbering: Numbering, rows: &[Vec<i64>]) -> Vec<Vec<i64>> {
        let partitions = self.partitions;
        let scaled = |row: &[i64], step: i64, start: i64| row.iter().map(|id| id * step + start).collect::<Vec<_>>();
        let groups = |row: &Vec<i64>| {
            let by_partition = (0..partitions).map(|partition| scaled(row, partitions, partition));
            match numbering {
                Numbering::Replicas => by_partition.collect(),
                Numbering::WholeReplicas => vec![by_partition.flatten().collect()],
                Numbering::Partitions => {
                    (0..self.replicas).map(|replica| scaled(row, 1, replica * partitions)).collect()
                }
                Numbering::Ranks => vec![row.clone()],
            }
        };
        rows.iter().flat_map(groups).collect()
    }

    /// The channel of all ranks.
    pub fn world(self, b: &mut Builder) -> Value {
        self.channel(b, &[(0..self.ranks()).collect()])
    }

    pub fn rank(self, b: &mut Builder) -> Value {
        let world = self.world(b);
        b.op(&flow::CHANNEL_RANK).operand(world).value(Type::Index)
    }

    /// The channel of this rank's group, which is split off once, when the module starts.
    pub fn channel(self, b: &mut Builder, groups: &[Vec<i64>]) -> Value {
        let is_world = groups[0].iter().copied().eq(0..self.ranks());
        let spelled = groups.iter().map(|group| group.iter().map(|rank| format!("_{rank}")).collect::<String>());
        let name = format!("__ranks{}", if is_world { String::new() } else { spelled.collect::<Vec<_>>().join("_") });
        if b.find_symbol(self.module, &name).is_none() {
            let start = InsertPoint::start(b, b.body(self.module));
            let b = &mut b.at(start);
            let global = util::global(b, &name, flow::channel(), None);
            b.set_attr(global, "sym_visibility", "private");
            util::initializer(b, |b| {
                let world = self.checked_world(b);
                let channel = if is_world { world } else { split(b, world, groups) };
                util::store_global(b, &name, channel);
            });
        }
        util::load_global(b, &name, flow::channel())
    }

    fn checked_world(self, b: &mut Builder) -> Value {
        let (world, ranks) = (b.op(&flow::CHANNEL_DEFAULT).value(flow::channel()), self.ranks());
        let (count, wanted) = (b.op(&flow::CHANNEL_COUNT).operand(world).value(Type::Index), b.index(ranks));
        let fits = b.cmpi(IntPredicate::Eq, count, wanted);
        cf::assert(b, fits, format!("the program is for {ranks} devices; start it with mpirun -n {ranks}"));
        world
    }
}

fn split(b: &mut Builder, world: Value, groups: &[Vec<i64>]) -> Value {
    let rank = b.op(&flow::CHANNEL_RANK).operand(world).value(Type::Index);
    let colors = groups.iter().zip(0..).flat_map(|(group, color)| group.iter().map(move |&member| (member, color)));
    let color = look_up(b, rank, colors, 0);
    let key = look_up(b, rank, groups.iter().flat_map(|group| group.iter().copied().zip(0..)), 0);
    b.op(&flow::CHANNEL_SPLIT).operands(&[world, color, key]).value(flow::channel())
}

/// The index that the table has for `key`.
pub(super) fn look_up(b: &mut Builder, key: Value, table: impl IntoIterator<Item = (i64, i64)>, default: i64) -> Value {
    let start = b.index(default);
    table.into_iter().filter(|&(_, value)| value != default).fold(start, |otherwise, (known, value)| {
        let (known, value) = (b.index(known), b.index(value));
        let is_it = b.cmpi(IntPredicate::Eq, key, known);
        b.select(is_it, value, otherwise)
    })
}
