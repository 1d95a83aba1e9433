//! The collectives, as exchanges between pairs of ranks.

use super::Channel;
use super::reduce::reduce;
use super::world::{Intent, World, with_world};
use crate::error::{Result, ensure, error};
use crate::memory::{Buffer, Region};
use std::ops::Range;
use std::sync::Arc;
use tilery_abi::collective::{Kind, NO_RANK, Operation, Reduction};

/// The bytes from each rank that are combined at a time, which bounds the memory that a reduction needs.
const CHUNK: usize = 512 << 10;
/// Up to this many bytes, every rank reduces all of them, which saves a round of messages.
const SMALL: usize = 8 << 10;

#[derive(Clone)]
pub struct Collective {
    channel: Arc<Channel>,
    pub operation: Operation,
    /// The ranks that this one sends to and receives from, where the operation names any.
    to: Option<usize>,
    from: Option<usize>,
    element_count: u64,
}

impl Collective {
    pub fn new(channel: Arc<Channel>, code: u32, param: u32, element_count: u64) -> Result<Self> {
        let operation = Operation::from_code(code).ok_or_else(|| error!("there is no collective {code:#x}"))?;
        let name = operation.kind.word();
        ensure!(!operation.kind.reduces() || operation.reduction != Reduction::None, "{name} needs a reduction");
        let [to, from] = match operation.kind {
            Kind::SendRecv => [param & NO_RANK, param >> 16].map(|half| Some(half).filter(|&half| half != NO_RANK)),
            Kind::Send | Kind::Reduce => [Some(param), None],
            Kind::Recv | Kind::Broadcast => [None, Some(param)],
            _ => [None, None],
        }
        .map(|rank| rank.map(|rank| rank as usize));
        let last = to.max(from).unwrap_or(0);
        ensure!(last < channel.count(), "{name} names rank {last}, but its channel has {}", channel.count());
        Ok(Self { channel, operation, to, from, element_count })
    }

    pub fn has_source(&self) -> bool {
        match self.operation.kind {
            Kind::Broadcast => self.from == Some(self.channel.rank),
            kind => kind != Kind::Recv,
        }
    }

    pub fn has_target(&self) -> bool {
        match self.operation.kind {
            Kind::Reduce => self.to == Some(self.channel.rank),
            kind => kind != Kind::Send,
        }
    }

    /// Whatever can fail on this rank alone is done before the others are told to go ahead.
    pub fn run(
        &self,
        source: Option<Region>,
        target: Option<Region>,
        allocate: &mut dyn FnMut(usize) -> Result<Buffer>,
    ) -> Result<()> {
        let bytes = self.check_lengths(source.map(Region::len), target.map(Region::len))?;
        let copy = source.filter(|source| target.is_some_and(|target| source.overlaps(target))).map(
            |source| -> Result<Buffer> {
                let copy = allocate(source.len())?;
                copy.whole().writable()?.copy_from(source);
                Ok(copy)
            },
        );
        let copy = copy.transpose()?;
        let source = copy.as_ref().map(Buffer::whole).or(source).map_or(&[][..], Region::bytes);
        let scratch =
            allocate(if self.operation.kind.reduces() { self.channel.count() * bytes.min(CHUNK) } else { 0 })?;
        let intent =
            Intent { operation: self.operation.code().into(), channel: self.channel.id, bytes: bytes as u64, roles: 0 };
        let (target, scratch) = (target.map(Region::writable).transpose()?, scratch.whole().writable()?);
        let run = |target: &mut [u8]| {
            scratch.edit(|scratch| with_world(|world| self.exchange(world, intent, source, target, scratch)))
        };
        match target {
            Some(target) => target.edit(run),
            None => run(&mut []),
        }
    }

    /// Returns the bytes that each rank gives.
    fn check_lengths(&self, source: Option<usize>, target: Option<usize>) -> Result<usize> {
        let (Operation { kind, element, .. }, ranks) = (self.operation, self.channel.count());
        let (source, target) = (source.or(target).unwrap_or(0), target.or(source).unwrap_or(0));
        let (name, width) = (kind.word(), element.bytes());
        let fits = match kind {
            Kind::AllGather => source.checked_mul(ranks) == Some(target),
            Kind::ReduceScatter => target.checked_mul(ranks) == Some(source),
            Kind::AllToAll => source == target && source.is_multiple_of(ranks * width),
            _ => source == target,
        };
        let (given, wanted, plural) = (source / width, target / width, if ranks == 1 { "" } else { "s" });
        ensure!(
            fits,
            "{name} cannot turn {given} elements into {wanted} on {ranks} rank{plural}; \
             start as many ranks as the program was written for, with mpirun -n"
        );
        // IREE's compiler counts the result of an all_gather, and its runtime the source.
        let counted = (self.element_count as usize).saturating_mul(width);
        ensure!(
            counted == target || (kind == Kind::AllGather && counted == source),
            "{name} of {} elements is given a range of {target} bytes",
            self.element_count
        );
        Ok(source)
    }

    fn exchange(
        &self,
        world: &mut World,
        intent: Intent,
        source: &[u8],
        target: &mut [u8],
        scratch: &mut [u8],
    ) -> Result<()> {
        let (channel, kind) = (&*self.channel, self.operation.kind);
        if matches!(kind, Kind::Send | Kind::Recv | Kind::SendRecv) {
            return self.send_recv(world, intent, source, target);
        }
        let root = self.to.or(self.from).unwrap_or(0);
        channel.agree(world, Intent { roles: root as u64, ..intent })?;
        let (rank, ranks, width) = (channel.rank, channel.count(), self.operation.element.bytes());
        let whole = intent.bytes as usize;
        let share = |rank: usize| {
            let start = |rank: usize| (whole / width * rank / ranks) * width;
            start(rank)..start(rank + 1)
        };
        let of_root = |rank: usize| 0..if rank == root { whole } else { 0 };
        match kind {
            Kind::AllGather | Kind::AllToAll => {
                let part = |rank: usize| if kind == Kind::AllGather { source } else { &source[share(rank)] };
                let places = self.places(target, &|_| part(rank).len());
                channel.exchange(world, &part, places);
                target[rank * part(rank).len()..][..part(rank).len()].copy_from_slice(part(rank));
            }
            Kind::Broadcast => {
                channel.exchange(world, &|_| source, self.places(target, &|rank| of_root(rank).len()));
                target[..source.len()].copy_from_slice(source);
            }
            Kind::Reduce => self.reduce_shares(world, &of_root, source, target, scratch),
            Kind::ReduceScatter => self.reduce_shares(world, &share, source, target, scratch),
            _ if whole <= SMALL => self.reduce_shares(world, &|_| 0..whole, source, target, scratch),
            _ => {
                let mut places = self.places(target, &|rank| share(rank).len());
                let own = std::mem::take(&mut places[rank]);
                self.reduce_shares(world, &share, source, own, scratch);
                channel.exchange(world, &|_| own, places);
            }
        }
        Ok(())
    }

    /// A run of `bytes` for each rank, one after another.
    fn places<'a>(&self, mut bytes: &'a mut [u8], length: &dyn Fn(usize) -> usize) -> Vec<&'a mut [u8]> {
        (0..self.channel.count()).map(|rank| bytes.split_off_mut(..length(rank)).unwrap_or_default()).collect()
    }

    /// Each rank combines its `share` of the sources of all into `target`.
    fn reduce_shares(
        &self,
        world: &mut World,
        share: &dyn Fn(usize) -> Range<usize>,
        source: &[u8],
        target: &mut [u8],
        scratch: &mut [u8],
    ) {
        let (rank, ranks) = (self.channel.rank, self.channel.count());
        let longest = (0..ranks).map(|rank| share(rank).len()).max().unwrap_or(0);
        for step in 0..longest.div_ceil(CHUNK) {
            let part = |rank: usize| source[share(rank)].chunks(CHUNK).nth(step).unwrap_or_default();
            let length = part(rank).len();
            self.channel.exchange(world, &part, self.places(scratch, &|_| length));
            if length > 0 {
                let mut parts: Vec<&[u8]> = scratch.chunks(length).take(ranks).collect();
                parts[rank] = part(rank);
                reduce(self.operation, &parts, &mut target[step * CHUNK..][..length]);
            }
        }
    }

    /// Only the one or two peers take part.
    fn send_recv(&self, world: &mut World, intent: Intent, source: &[u8], target: &mut [u8]) -> Result<()> {
        let (rank, members) = (self.channel.rank, &self.channel.members);
        let is_to_itself = self.to == Some(rank);
        ensure!(is_to_itself == (self.from == Some(rank)), "a rank that sends to itself must receive from itself");
        if is_to_itself {
            target.copy_from_slice(source);
            return Ok(());
        }
        // A send meets a receive, so the three kinds count as one.
        let operation = Operation { kind: Kind::SendRecv, ..self.operation }.code().into();
        let with_roles = |sends: bool, receives: bool| Intent {
            operation,
            roles: u64::from(sends) | u64::from(receives) << 1,
            ..intent
        };
        let peers = self.to.into_iter().chain(self.from.filter(|_| self.from != self.to)).map(|peer| {
            let (sends, receives) = (self.to == Some(peer), self.from == Some(peer));
            (members[peer], [with_roles(sends, receives), with_roles(receives, sends)])
        });
        let answers = world.agree(&peers.collect::<Vec<_>>())?;
        // A peer that has agreed is waiting for its data, even if the other has not.
        let agreed =
            |peer: Option<usize>, answer: Option<&Result<()>>| peer.filter(|_| answer.is_some_and(Result::is_ok));
        if self.from.is_none() {
            target.fill(0);
        }
        let send = agreed(self.to, answers.first()).map(|peer| (members[peer], source));
        let mut receive = agreed(self.from, answers.last()).map(|peer| (members[peer], target));
        world.exchange(send.as_slice(), receive.as_mut_slice());
        answers.into_iter().collect()
    }
}
