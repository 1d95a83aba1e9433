//! The few functions of an MPI library that move bytes, in the ABI of Open MPI or of MPICH.

use super::launch;
use crate::error::{Result, ensure, error};
use std::ffi::{CStr, CString, c_int, c_void};
use std::time::{Duration, Instant};
use std::{mem, ptr, thread};

const LIBRARY_VARIABLE: &str = "TILERY_MPI";
const OPEN_MPI_NAMES: [&str; 2] = ["libmpi.so.40", "libmpi.so"];
const MPICH_NAMES: [&str; 3] = ["libmpich.so.12", "libmpi.so.12", "libmpi.so"];
const MPICH_WORLD: Handle = 0x4400_0000;
const MPICH_BYTE: Handle = 0x4c00_010d;
const THREAD_SERIALIZED: c_int = 2;
/// MPI counts in an `int`, so longer runs of bytes go as several messages.
const LONGEST_MESSAGE: usize = 1 << 30;
/// How long a wait keeps its core, unless others need it, before it sleeps between looks.
const PATIENCE: Duration = Duration::from_millis(20);
const NAP: Duration = Duration::from_micros(50);

/// A pointer for Open MPI. MPICH's `int` is its low half, in a register and in little-endian memory.
type Handle = usize;
type Transfer = unsafe extern "C" fn(*const u8, c_int, Handle, c_int, c_int, Handle, *mut Handle) -> c_int;
type Flag = unsafe extern "C" fn(*mut c_int) -> c_int;
type Query = unsafe extern "C" fn(Handle, *mut c_int) -> c_int;

/// Messages of one tag arrive in the order in which they were sent.
#[derive(Clone, Copy)]
pub enum Tag {
    Intent,
    Data,
}

pub struct Mpi {
    pub rank: usize,
    pub count: usize,
    /// A copy of the world's communicator, so that our messages never meet the embedder's.
    ranks: Handle,
    byte: Handle,
    send: Transfer,
    receive: Transfer,
    test: unsafe extern "C" fn(*mut Handle, *mut c_int, *mut [u64; 8]) -> c_int,
    finalized: Flag,
    /// Absent if the embedder started MPI, and so ends it.
    finalize: Option<unsafe extern "C" fn() -> c_int>,
}

struct Library(*mut c_void);

impl Library {
    fn open() -> Result<Self> {
        let chosen = std::env::var(LIBRARY_VARIABLE).ok().filter(|path| !path.is_empty());
        let usual = if launch::is_by_mpich() { &MPICH_NAMES[..] } else { &OPEN_MPI_NAMES };
        let names = chosen.as_deref().map_or(usual.to_vec(), |path| vec![path]);
        for name in names.iter().filter_map(|&name| CString::new(name).ok()) {
            // SAFETY: the name ends in a zero. The library is never closed. Open MPI's plug-ins need its symbols.
            let library = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL) };
            if !library.is_null() {
                return Ok(Self(library));
            }
        }
        Err(error!(
            "this process is one rank of an MPI job, but no MPI library could be loaded as {}; \
             install the launcher's MPI, or set {LIBRARY_VARIABLE} to the path of its library",
            names.join(" or ")
        ))
    }

    fn address(&self, name: &CStr) -> Option<Handle> {
        // SAFETY: the library is open, and the name ends in a zero.
        Some(unsafe { libc::dlsym(self.0, name.as_ptr()) } as Handle).filter(|&address| address != 0)
    }

    /// `F` must be the type of a pointer to that function.
    unsafe fn function<F>(&self, name: &CStr) -> Result<F> {
        let address = self.address(name).ok_or_else(|| error!("the MPI library lacks {}", name.to_string_lossy()))?;
        // SAFETY: as the caller promises.
        Ok(unsafe { mem::transmute_copy(&address) })
    }
}

fn check(status: c_int) -> Result<()> {
    ensure!(status == 0, "MPI failed with the code {status}");
    Ok(())
}

impl Mpi {
    /// Returns when every rank has come here.
    pub fn start() -> Result<Self> {
        let library = Library::open()?;
        let (world, byte) = match library.address(c"ompi_mpi_comm_world").zip(library.address(c"ompi_mpi_byte")) {
            Some(handles) => handles,
            None if library.address(c"MPIR_Dup_fn").is_some() => (MPICH_WORLD, MPICH_BYTE),
            None => return Err(error!("the MPI library is neither Open MPI nor MPICH; set {LIBRARY_VARIABLE} to one")),
        };
        type Start = unsafe extern "C" fn(*mut c_void, *mut c_void, c_int, *mut c_int) -> c_int;
        type Duplicate = unsafe extern "C" fn(Handle, *mut Handle) -> c_int;
        let (mut was_started, mut level, mut rank, mut count, mut ranks) = (0, 0, 0, 0, 0);
        // SAFETY: the types are those of the MPI standard, and each pointer is to a local that is large enough.
        unsafe {
            check(library.function::<Flag>(c"MPI_Initialized")?(&mut was_started))?;
            if was_started == 0 {
                let none = ptr::null_mut();
                check(library.function::<Start>(c"MPI_Init_thread")?(none, none, THREAD_SERIALIZED, &mut level))?;
            }
            check(library.function::<Duplicate>(c"MPI_Comm_dup")?(world, &mut ranks))?;
            check(library.function::<Query>(c"MPI_Comm_rank")?(ranks, &mut rank))?;
            check(library.function::<Query>(c"MPI_Comm_size")?(ranks, &mut count))?;
            let (rank, count) = (rank as usize, count as usize);
            ensure!(
                launch::launched_rank() == Some(rank) && launch::launched_count().is_none_or(|all| all == count),
                "the MPI library is not the launcher's, and finds only {count} of its ranks; \
                 set {LIBRARY_VARIABLE} to the path of the right one"
            );
            Ok(Self {
                rank,
                count,
                ranks,
                byte,
                send: library.function(c"MPI_Isend")?,
                receive: library.function(c"MPI_Irecv")?,
                test: library.function(c"MPI_Test")?,
                finalized: library.function(c"MPI_Finalized")?,
                finalize: Some(library.function(c"MPI_Finalize")?).filter(|_| was_started == 0),
            })
        }
    }

    /// Sends and receives all at once, and returns when all is done. Both ends must know each length.
    pub fn exchange(&mut self, tag: Tag, sends: &[(usize, &[u8])], receives: &mut [(usize, &mut [u8])]) {
        let incoming = receives
            .iter_mut()
            .map(|(peer, bytes)| (self.receive, *peer, bytes.as_mut_ptr().cast_const(), bytes.len()));
        let outgoing = sends.iter().map(|(peer, bytes)| (self.send, *peer, bytes.as_ptr(), bytes.len()));
        let mut requests = Vec::new();
        for (transfer, peer, start, length) in incoming.chain(outgoing) {
            for offset in (0..length).step_by(LONGEST_MESSAGE) {
                let (length, mut request) = (LONGEST_MESSAGE.min(length - offset) as c_int, 0);
                // SAFETY: the bytes stay borrowed until the request has ended, below.
                end_unless_done(unsafe {
                    transfer(
                        start.add(offset),
                        length,
                        self.byte,
                        peer as c_int,
                        tag as c_int,
                        self.ranks,
                        &mut request,
                    )
                });
                requests.push(request);
            }
        }
        // MPI's own wait spins, which would starve a rank that shares the core.
        let began = Instant::now();
        for mut request in requests {
            let (mut has_ended, mut status) = (0, [0; 8]);
            loop {
                // SAFETY: the request is live, and either library's status fits.
                end_unless_done(unsafe { (self.test)(&mut request, &mut has_ended, &mut status) });
                match tag {
                    _ if has_ended != 0 => break,
                    // Data only follows intents, so the peer is there, and a transfer may need our help.
                    Tag::Intent if began.elapsed() > PATIENCE => thread::sleep(NAP),
                    _ => thread::yield_now(),
                }
            }
        }
    }

    pub fn has_ended(&self) -> bool {
        let mut has_ended = 0;
        // SAFETY: this may be called at any time.
        unsafe { (self.finalized)(&mut has_ended) };
        has_ended != 0
    }

    pub fn is_ours_to_end(&self) -> bool {
        self.finalize.is_some()
    }

    pub fn end(&mut self) {
        // SAFETY: no request is live, and it is called once.
        self.finalize.take().inspect(|finalize| _ = unsafe { finalize() });
    }
}

/// MPI ends the job itself unless the embedder told it not to. Returning would leave it writing to freed memory.
fn end_unless_done(status: c_int) {
    if let Err(error) = check(status) {
        eprintln!("error: {error}");
        std::process::abort();
    }
}
