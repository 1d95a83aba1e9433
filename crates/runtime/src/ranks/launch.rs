//! What a launcher tells its processes through their environment, which needs no MPI to read.

/// Each list has the variable of Open MPI, and then that of MPICH and Slurm.
const RANK: [&str; 3] = ["OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"];
const COUNT: [&str; 2] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"];
const COUNT_HERE: [&str; 2] = ["OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"];

fn number(variables: &[&str]) -> Option<usize> {
    variables.iter().find_map(|name| std::env::var(name).ok()?.parse().ok())
}

/// This process's rank, if a launcher of MPI programs started it.
pub fn launched_rank() -> Option<usize> {
    number(&RANK)
}

pub(super) fn launched_count() -> Option<usize> {
    number(&COUNT)
}

pub(super) fn is_by_mpich() -> bool {
    number(&RANK[..1]).is_none() && number(&RANK[1..2]).is_some()
}

/// Open MPI's launcher ends a job when one of its processes fails. MPICH's must be asked to, on the descriptor that
/// it has handed down, or the other ranks would wait for ever for this one to start MPI.
pub(super) fn ask_to_end_job() {
    const REQUEST: &[u8] = b"cmd=abort exitcode=1\n";
    if let Some(launcher) = number(&["PMI_FD"]).filter(|_| is_by_mpich()) {
        // The launcher drops any message that it has not yet passed on.
        std::thread::sleep(std::time::Duration::from_millis(500));
        // SAFETY: it only reads the request.
        unsafe { libc::send(launcher as libc::c_int, REQUEST.as_ptr().cast(), REQUEST.len(), 0) };
    }
}

/// How many of the `cores` that this process may use are its own, given the other ranks on the machine.
pub fn share_of_cores(cores: usize) -> usize {
    let Some(ranks) = number(&COUNT_HERE).filter(|&ranks| ranks > 1) else { return cores };
    // A launcher may have bound each rank to some of the cores that the first process has.
    let shared = match (bound_cores(0), bound_cores(1)) {
        (Some(own), Some(all)) if own < all => all,
        _ => cores,
    };
    (shared / ranks).clamp(1, cores)
}

#[cfg(target_os = "linux")]
fn bound_cores(process: libc::pid_t) -> Option<usize> {
    // SAFETY: zeros are an empty set, and the call is told its size.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        (libc::sched_getaffinity(process, size_of_val(&set), &mut set) == 0).then(|| libc::CPU_COUNT(&set) as usize)
    }
}

#[cfg(not(target_os = "linux"))]
fn bound_cores(_: i32) -> Option<usize> {
    None
}
