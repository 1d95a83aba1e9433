//! Makes a call change its globals all at once or not at all, and lets it update them in place.
//!
//! A call loads each mutable global once, at its start, and stores it when it returns. Between the two only an update in
//! place can show, so assertions that could fail after one are checked before any work. Where that cannot be done,
//! copy-on-write keeps the old bytes.

mod accesses;
pub(crate) mod branches;
mod early_checks;
mod promote;
mod reads_first;
mod rehearsal;
pub(crate) mod updates;

pub(crate) use accesses::SIMPLIFY_GLOBAL_ACCESSES;
pub(crate) use early_checks::CHECK_BEFORE_UPDATES;
pub(crate) use promote::PROMOTE_GLOBALS;
pub(crate) use reads_first::READ_BEFORE_UPDATES;
