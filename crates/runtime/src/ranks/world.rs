//! This process among its ranks: how they agree on each step, and how one leaves without the others waiting for ever.
//!
//! Before data moves, the ranks that take part send each other an [`Intent`]. A rank that fails or ends sends a last
//! one to all, which is what any rank that still waits for it then receives.

use super::launch;
use super::mpi::{Mpi, Tag};
use crate::error::{Error, Result, ensure, error};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fmt, thread};
use tilery_abi::collective::Operation;

/// What an intent has in the place of an operation's code.
pub const SPLIT: u64 = 1 << 32;
const ENDED: u64 = 2 << 32;
const FAILED: u64 = 3 << 32;
/// How long a rank that has failed lets the others report it, before it exits and the launcher ends them.
const GRACE: Duration = Duration::from_secs(2);

/// What a rank is about to do with another.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Intent {
    pub operation: u64,
    pub channel: u64,
    pub bytes: u64,
    /// The root of a broadcast or a reduce, or which ways a pair of ranks sends.
    pub roles: u64,
}

type Message = [u8; 32];

impl Intent {
    fn encode(self) -> Message {
        let words = [self.operation, self.channel, self.bytes, self.roles].map(u64::to_le_bytes);
        std::array::from_fn(|index| words[index / 8][index % 8])
    }

    fn decode(message: &Message) -> Self {
        let [operation, channel, bytes, roles] = [0, 1, 2, 3].map(|at| u64::from_le_bytes(message.as_chunks().0[at]));
        Self { operation, channel, bytes, roles }
    }

    fn is_last(self) -> bool {
        self.operation >= ENDED
    }
}

impl fmt::Display for Intent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(Operation { kind, reduction, element }) =
            u32::try_from(self.operation).ok().and_then(Operation::from_code)
        else {
            return f.write_str("a split of a channel");
        };
        write!(f, "{} of {} {}", kind.word(), self.bytes / element.bytes() as u64, element.word())?;
        if kind.reduces() { write!(f, " ({})", reduction.word()) } else { Ok(()) }
    }
}

pub struct World {
    /// Absent without a launcher, when there is one rank.
    mpi: Option<Mpi>,
    /// The ranks whose last intent has come.
    gone: Vec<bool>,
    /// The last intent that this rank sent.
    farewell: Option<u64>,
    /// The group of each channel that was made so far, and how often.
    made: Vec<(u64, u64)>,
}

static WORLD: Mutex<Option<Result<World>>> = Mutex::new(None);

fn lock() -> MutexGuard<'static, Option<Result<World>>> {
    WORLD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Loads MPI the first time.
pub fn with_world<T>(work: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
    work(lock().get_or_insert_with(World::join).as_mut().map_err(|error| error.clone())?)
}

pub fn has_joined() -> bool {
    matches!(*lock(), Some(Ok(_)))
}

/// Tells the other ranks that this one has fallen out of step with them.
pub fn give_up() {
    if let Some(Ok(world)) = &mut *lock() {
        world.leave(FAILED);
    }
}

/// For a process that is about to exit with an error, perhaps before it has met the other ranks.
pub fn abandon_ranks() {
    if !has_joined() {
        launch::ask_to_end_job();
    }
}

extern "C" fn at_exit() {
    // If a thread is still in a collective, the launcher sees an exit without MPI's end, and ends the job.
    if let Ok(mut guard) = WORLD.try_lock()
        && let Some(Ok(world)) = &mut *guard
    {
        world.end();
    }
}

impl World {
    fn join() -> Result<Self> {
        let mpi = launch::launched_rank().map(|_| Mpi::start()).transpose()?;
        if mpi.is_some() {
            // SAFETY: the function lives as long as the process, and does not unwind.
            unsafe { libc::atexit(at_exit) };
        }
        Ok(Self { gone: vec![false; mpi.as_ref().map_or(1, |mpi| mpi.count)], mpi, farewell: None, made: Vec::new() })
    }

    pub fn rank(&self) -> usize {
        self.mpi.as_ref().map_or(0, |mpi| mpi.rank)
    }

    pub fn count(&self) -> usize {
        self.gone.len()
    }

    /// How many channels of this group were made before, which tells those of different contexts apart.
    pub fn count_channel(&mut self, group: u64) -> u64 {
        if self.made.iter().all(|made| made.0 != group) {
            self.made.push((group, 0));
        }
        let made = self.made.iter_mut().find(|made| made.0 == group);
        made.map_or(0, |(_, count)| std::mem::replace(count, *count + 1))
    }

    /// Neither list may have this rank.
    pub fn exchange(&mut self, sends: &[(usize, &[u8])], receives: &mut [(usize, &mut [u8])]) {
        self.mpi.iter_mut().for_each(|mpi| mpi.exchange(Tag::Data, sends, receives));
    }

    /// Tells each peer the first of its intents, and says for each whether it has answered with the second.
    pub fn agree(&mut self, peers: &[(usize, [Intent; 2])]) -> Result<Vec<Result<()>>> {
        let Some(mpi) = self.mpi.as_mut().filter(|_| !peers.is_empty()) else { return Ok(Vec::new()) };
        let is_in_step = self.farewell.is_none() && peers.iter().all(|&(peer, _)| !self.gone[peer]);
        ensure!(is_in_step, "the ranks are out of step since an earlier failure; start them all again");
        ensure!(!mpi.has_ended(), "MPI was already finalized");
        let told: Vec<Message> = peers.iter().map(|(_, [told, _])| told.encode()).collect();
        let mut heard = vec![Message::default(); peers.len()];
        let ranks = || peers.iter().map(|&(peer, _)| peer);
        let sends: Vec<_> = ranks().zip(told.iter().map(|message| &message[..])).collect();
        let mut receives: Vec<_> = ranks().zip(heard.iter_mut().map(|message| &mut message[..])).collect();
        mpi.exchange(Tag::Intent, &sends, &mut receives);
        let rank = mpi.rank;
        let answer = |(&(peer, [_, wanted]), heard): (&(usize, [Intent; 2]), &Message)| {
            let heard = Intent::decode(heard);
            self.gone[peer] = heard.is_last();
            if heard == wanted { Ok(()) } else { Err(disagreement((rank, wanted), (peer, heard))) }
        };
        Ok(peers.iter().zip(&heard).map(answer).collect())
    }

    fn leave(&mut self, farewell: u64) {
        let Some(mpi) = self.mpi.as_mut().filter(|mpi| self.farewell.is_none() && !mpi.has_ended()) else { return };
        self.farewell = Some(farewell);
        let message = Intent { operation: farewell, ..Intent::default() }.encode();
        let sends: Vec<_> = (0..mpi.count).filter(|&peer| peer != mpi.rank).map(|peer| (peer, &message[..])).collect();
        mpi.exchange(Tag::Intent, &sends, &mut []);
    }

    fn end(&mut self) {
        self.leave(ENDED);
        let Some(mpi) = self.mpi.as_mut().filter(|mpi| mpi.is_ours_to_end() && !mpi.has_ended()) else { return };
        if self.farewell == Some(FAILED) {
            _ = thread::Builder::new().spawn(|| {
                thread::sleep(GRACE);
                // SAFETY: the process is already exiting, and only waits for the other ranks.
                unsafe { libc::_exit(1) }
            });
        }
        // MPI may only end once every message is received.
        for (peer, gone) in self.gone.iter_mut().enumerate() {
            while !*gone && peer != mpi.rank {
                let mut message = Message::default();
                mpi.exchange(Tag::Intent, &[], &mut [(peer, &mut message)]);
                *gone = Intent::decode(&message).is_last();
            }
        }
        mpi.end();
    }
}

fn disagreement((rank, wanted): (usize, Intent), (peer, heard): (usize, Intent)) -> Error {
    match heard.operation {
        FAILED => error!("rank {peer} has failed, so rank {rank} cannot finish its {wanted}"),
        ENDED => error!("rank {peer} has ended without taking part in the {wanted} of rank {rank}"),
        _ if (heard.operation, heard.bytes) != (wanted.operation, wanted.bytes) => {
            error!("the ranks disagree: rank {rank} has come to {wanted}, but rank {peer} to {heard}")
        }
        _ if heard.channel != wanted.channel => error!(
            "ranks {rank} and {peer} have come to {wanted} on different channels; \
             every rank must make its contexts, and its calls, in the same order"
        ),
        _ => error!("ranks {rank} and {peer} disagree on which of them sends in {wanted}"),
    }
}
