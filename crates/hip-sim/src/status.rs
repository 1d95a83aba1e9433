//! HIP's error codes. The text of a code is the whole message of the thread's last failure, if that had the code.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use tilery_amdgpu_sim::{Error, ErrorKind};

pub type Outcome<T = ()> = Result<T, Failure>;

pub struct Failure(pub Code, pub String);

macro_rules! codes {
    ($($code:ident $number:literal $name:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Code { $($code = $number,)* }

        pub fn name(code: c_int) -> *const c_char {
            let name: &CStr = match code {
                0 => c"hipSuccess",
                $($number => $name,)*
                _ => c"hipErrorUnknown",
            };
            name.as_ptr()
        }
    };
}

codes! {
    InvalidValue 1 c"hipErrorInvalidValue",
    OutOfMemory 2 c"hipErrorOutOfMemory",
    InvalidConfiguration 9 c"hipErrorInvalidConfiguration",
    NoDevice 100 c"hipErrorNoDevice",
    InvalidDevice 101 c"hipErrorInvalidDevice",
    InvalidImage 200 c"hipErrorInvalidImage",
    NoBinaryForGpu 209 c"hipErrorNoBinaryForGpu",
    InvalidHandle 400 c"hipErrorInvalidHandle",
    NotFound 500 c"hipErrorNotFound",
    NotReady 600 c"hipErrorNotReady",
    IllegalAddress 700 c"hipErrorIllegalAddress",
    LaunchTimeOut 702 c"hipErrorLaunchTimeOut",
    LaunchFailure 719 c"hipErrorLaunchFailure",
    NotSupported 801 c"hipErrorNotSupported",
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Failure {
        Failure(self, message.into())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error.kind {
            ErrorKind::InvalidCodeObject => Code::InvalidImage,
            ErrorKind::UnsupportedArch => Code::NoBinaryForGpu,
            ErrorKind::InvalidLaunch => Code::InvalidConfiguration,
            ErrorKind::OutOfMemory => Code::OutOfMemory,
            ErrorKind::OutOfBounds => Code::IllegalAddress,
            ErrorKind::Endless => Code::LaunchTimeOut,
            _ => Code::LaunchFailure,
        };
        code.because(error.message)
    }
}

#[derive(Default)]
struct LastFailure {
    code: c_int,
    text: CString,
    is_unread: bool,
}

thread_local!(static LAST: RefCell<LastFailure> = RefCell::default());

/// Makes a failure of a panic.
pub fn guarded(body: impl FnOnce() -> Outcome) -> Outcome {
    let panicked = |_| Err(Code::LaunchFailure.because("internal error in Tilery's simulator; please report it"));
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(panicked)
}

/// Runs the body of a function, which must not unwind into its caller.
pub fn code_of(body: impl FnOnce() -> Outcome) -> c_int {
    let Err(Failure(code, message)) = guarded(body) else { return 0 };
    let text = CString::new(message.replace('\0', " ")).unwrap_or_default();
    // A thread that is ending may still free memory.
    _ = LAST.try_with(|last| last.replace(LastFailure { code: code as c_int, text, is_unread: true }));
    code as c_int
}

/// It lasts until the thread's next failure.
pub fn text(code: c_int) -> *const c_char {
    let of_last =
        |last: &RefCell<LastFailure>| (code != 0 && last.borrow().code == code).then(|| last.borrow().text.as_ptr());
    LAST.try_with(of_last).ok().flatten().unwrap_or_else(|| name(code))
}

pub fn take_last() -> c_int {
    LAST.with_borrow_mut(|last| if std::mem::take(&mut last.is_unread) { last.code } else { 0 })
}

/// Stores a result where the caller asked for it.
pub unsafe fn give<T>(place: *mut T, value: T) -> Outcome {
    if place.is_null() {
        return Err(Code::InvalidValue.because("the pointer to a result is null"));
    }
    // SAFETY: the caller's promise.
    unsafe { place.write_unaligned(value) };
    Ok(())
}

pub unsafe fn take<T>(place: *const T) -> Outcome<T> {
    if place.is_null() {
        return Err(Code::InvalidValue.because("the pointer to an argument is null"));
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { place.read_unaligned() })
}

pub fn unsupported(what: &str) -> Outcome {
    Err(Code::NotSupported.because(format!("the simulator has no {what}")))
}
