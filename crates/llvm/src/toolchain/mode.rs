//! The options of LLVM that AMD's GPUs need. Options belong to the process, so they take turns with other targets.
//!
//! For AMD's GPUs, machine CSE lets a select use the condition code that was set for the branch before it, and a later
//! pass of LLVM 22 deletes the instruction that set it. No form of the IR prevents that, so they go without that pass.
//! That leaves copies of constants, in which LLVM 22's peephole pass would cut 64 bits to 32, so they go without that too.
#![allow(unsafe_code)]

use super::api::Api;
use std::ffi::CStr;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

struct State {
    is_for_amd: bool,
    holders: usize,
}

static STATE: Mutex<State> = Mutex::new(State { is_for_amd: false, holders: 0 });
static RELEASED: Condvar = Condvar::new();

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While one lives, LLVM's options stay as they are.
pub(super) struct Mode(());

impl Mode {
    pub fn hold(api: &Api, is_for_amd: bool) -> Self {
        let is_taken = |state: &mut State| state.is_for_amd != is_for_amd && state.holders > 0;
        let mut state = RELEASED.wait_while(state(), is_taken).unwrap_or_else(PoisonError::into_inner);
        if state.is_for_amd != is_for_amd {
            let options = match is_for_amd {
                true => [c"tilery", c"-disable-machine-cse=true", c"-disable-peephole=true"],
                false => [c"tilery", c"-disable-machine-cse=false", c"-disable-peephole=false"],
            };
            // SAFETY: the strings are static, and only holders run the back end, which alone reads those options.
            unsafe { (api.parse_options)(options.len() as _, options.map(CStr::as_ptr).as_ptr(), c"".as_ptr()) };
        }
        *state = State { is_for_amd, holders: state.holders + 1 };
        Self(())
    }
}

impl Drop for Mode {
    fn drop(&mut self) {
        state().holders -= 1;
        RELEASED.notify_all();
    }
}
