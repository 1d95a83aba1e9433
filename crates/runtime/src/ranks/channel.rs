//! A group of ranks.

use super::world::{Intent, SPLIT, World, has_joined, with_world};
use crate::error::{Result, ensure};
use tilery_abi::collective::{FROM_LAUNCHER, NO_COLOR};

pub struct Channel {
    /// Equal on all its ranks, and unlike that of other channels.
    pub(super) id: u64,
    /// The rank in the world of each of its ranks.
    pub(super) members: Vec<usize>,
    pub rank: usize,
}

/// FNV-1a.
fn hash(seed: u64, bytes: &[u8]) -> u64 {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    seed.to_le_bytes().iter().chain(bytes).fold(0xcbf2_9ce4_8422_2325, step)
}

/// Whether it holds on every rank, each of which must ask. A process that has made no channel answers for itself.
pub fn on_all_ranks(holds: bool) -> Result<bool> {
    if !has_joined() {
        return Ok(holds);
    }
    let all = with_world(|world| Ok(Channel { id: 0, members: (0..world.count()).collect(), rank: world.rank() }))?;
    Ok(all.split(holds.into(), 0)?.is_some_and(|alike| holds && alike.count() == all.count()))
}

impl Channel {
    /// The channel of all ranks. A module may say which rank it expects to be, and of how many.
    pub fn of_all(group: &[u8], rank: i32, count: i32) -> Result<Self> {
        with_world(|world| {
            let fits = |asked: i32, found: usize| asked == FROM_LAUNCHER || asked as usize == found;
            ensure!(
                fits(rank, world.rank()) && fits(count, world.count()),
                "the module must be rank {rank} of {count}, but this process is rank {} of {}",
                world.rank(),
                world.count()
            );
            let id = hash(world.count_channel(hash(0, group)), group);
            Ok(Self { id, members: (0..world.count()).collect(), rank: world.rank() })
        })
    }

    pub fn count(&self) -> usize {
        self.members.len()
    }

    /// `None` for a rank that joins no part.
    pub fn split(&self, color: i32, key: i32) -> Result<Option<Self>> {
        let own = [color, key].map(i32::to_le_bytes);
        let mut all = vec![own; self.count()];
        with_world(|world| {
            self.agree(world, Intent { operation: SPLIT, channel: self.id, ..Intent::default() })?;
            let places = all.iter_mut().map(|pair| pair.as_flattened_mut()).collect();
            self.exchange(world, &|_| own.as_flattened(), places);
            Ok(())
        })?;
        // A module's ranks are few, and this spares the runtime a sort.
        let (mut members, mut keys, mut rank) = (Vec::new(), Vec::new(), 0);
        for (other, [_, other_key]) in all.iter().enumerate().filter(|(_, pair)| pair[0] == own[0]) {
            let other_key = i32::from_le_bytes(*other_key);
            let place = keys.partition_point(|&earlier| earlier <= other_key);
            keys.insert(place, other_key);
            members.insert(place, self.members[other]);
            rank += usize::from((other_key, other) < (key, self.rank));
        }
        let id = members.iter().fold(self.id, |id, &member| hash(id, &(member as u64).to_le_bytes()));
        Ok((color != NO_COLOR).then_some(Self { id, members, rank }))
    }

    fn others(&self) -> impl Iterator<Item = usize> {
        (0..self.count()).filter(|&other| other != self.rank)
    }

    /// Fails on every rank unless all have this intent.
    pub(super) fn agree(&self, world: &mut World, intent: Intent) -> Result<()> {
        let peers: Vec<_> = self.others().map(|other| (self.members[other], [intent; 2])).collect();
        world.agree(&peers)?.into_iter().collect()
    }

    /// Sends each other rank its `part`, and fills its place with what it sends. This rank's own place is left alone.
    pub(super) fn exchange<'a>(&self, world: &mut World, part: &dyn Fn(usize) -> &'a [u8], places: Vec<&mut [u8]>) {
        let sends: Vec<_> = self.others().map(|other| (self.members[other], part(other))).collect();
        let mut receives: Vec<_> = self.members.iter().copied().zip(places).collect();
        receives.retain(|&(member, _)| member != self.members[self.rank]);
        world.exchange(&sends, &mut receives);
    }
}
