//! Ends the program on a signal without leaving temporary files.

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Once, mpsc};
use std::{fs, thread};
use tilery_files::temporary;

static IS_LEFT_TO_COMMAND: AtomicBool = AtomicBool::new(false);

pub fn prepare() {
    // Once this is caught, a write beyond the limit on file sizes is an error, as one to a full disk is.
    _ = signal_hook::flag::register(SIGXFSZ, Arc::default());
    temporary::set_watch(|| {
        static STARTED: Once = Once::new();
        STARTED.call_once(watch);
    });
}

/// From now on the command listens for SIGINT and SIGTERM itself.
pub fn leave_to_command() {
    IS_LEFT_TO_COMMAND.store(true, Ordering::Relaxed);
}

/// Dies of the signal, so that a shell knows why.
pub fn end(signal: c_int) {
    temporary::remove_all(|| _ = emulate_default_handler(signal));
}

/// If the thread cannot start, signals keep their usual effect.
fn watch() {
    let (listening, is_listening) = mpsc::channel::<()>();
    let listen = move || {
        let ignored = ignored_signals();
        let wanted = [SIGHUP, SIGINT, SIGTERM].into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
        let Ok(mut signals) = Signals::new(wanted) else { return };
        drop(listening);
        signals
            .forever()
            .filter(|&signal| signal == SIGHUP || !IS_LEFT_TO_COMMAND.load(Ordering::Relaxed))
            .for_each(end);
    };
    _ = thread::Builder::new().spawn(listen);
    _ = is_listening.recv();
}

/// A bit for each signal that `nohup` or a shell has switched off. Where the system does not tell, SIGHUP is left alone.
fn ignored_signals() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.unwrap_or(1 << (SIGHUP - 1))
}
