//! The error codes, which HIP and CUDA number alike. The text of a code is the whole message of the thread's last
//! failure, if that had the code.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use tilery_sim_core::{Error, ErrorKind};

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Clone)]
pub struct Failure(pub Code, pub String);

macro_rules! codes {
    ($($code:ident $number:literal $hip:literal $cuda:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Code { $($code = $number,)* }

        /// In HIP and in CUDA.
        pub fn names(code: c_int) -> Option<[&'static CStr; 2]> {
            match code {
                0 => Some([c"hipSuccess", c"CUDA_SUCCESS"]),
                $($number => Some([$hip, $cuda]),)*
                _ => None,
            }
        }
    };
}

codes! {
    InvalidValue 1 c"hipErrorInvalidValue" c"CUDA_ERROR_INVALID_VALUE",
    OutOfMemory 2 c"hipErrorOutOfMemory" c"CUDA_ERROR_OUT_OF_MEMORY",
    NotInitialized 3 c"hipErrorNotInitialized" c"CUDA_ERROR_NOT_INITIALIZED",
    InvalidConfiguration 9 c"hipErrorInvalidConfiguration" c"CUDA_ERROR_UNKNOWN",
    NoDevice 100 c"hipErrorNoDevice" c"CUDA_ERROR_NO_DEVICE",
    InvalidDevice 101 c"hipErrorInvalidDevice" c"CUDA_ERROR_INVALID_DEVICE",
    InvalidImage 200 c"hipErrorInvalidImage" c"CUDA_ERROR_INVALID_IMAGE",
    InvalidContext 201 c"hipErrorInvalidContext" c"CUDA_ERROR_INVALID_CONTEXT",
    NoBinaryForGpu 209 c"hipErrorNoBinaryForGpu" c"CUDA_ERROR_NO_BINARY_FOR_GPU",
    Uncorrectable 214 c"hipErrorECCNotCorrectable" c"CUDA_ERROR_ECC_UNCORRECTABLE",
    InvalidPtx 218 c"hipErrorInvalidKernelFile" c"CUDA_ERROR_INVALID_PTX",
    UnsupportedPtxVersion 222 c"hipErrorUnknown" c"CUDA_ERROR_UNSUPPORTED_PTX_VERSION",
    InvalidHandle 400 c"hipErrorInvalidHandle" c"CUDA_ERROR_INVALID_HANDLE",
    NotFound 500 c"hipErrorNotFound" c"CUDA_ERROR_NOT_FOUND",
    NotReady 600 c"hipErrorNotReady" c"CUDA_ERROR_NOT_READY",
    IllegalAddress 700 c"hipErrorIllegalAddress" c"CUDA_ERROR_ILLEGAL_ADDRESS",
    LaunchTimeOut 702 c"hipErrorLaunchTimeOut" c"CUDA_ERROR_LAUNCH_TIMEOUT",
    MisalignedAddress 716 c"hipErrorUnknown" c"CUDA_ERROR_MISALIGNED_ADDRESS",
    LaunchFailure 719 c"hipErrorLaunchFailure" c"CUDA_ERROR_LAUNCH_FAILED",
    NotSupported 801 c"hipErrorNotSupported" c"CUDA_ERROR_NOT_SUPPORTED",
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
            ErrorKind::Misaligned => Code::MisalignedAddress,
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
pub fn text(code: c_int) -> Option<*const c_char> {
    let of_last =
        |last: &RefCell<LastFailure>| (code != 0 && last.borrow().code == code).then(|| last.borrow().text.as_ptr());
    LAST.try_with(of_last).ok().flatten()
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

/// Stores as much of a text as has room, and a zero.
pub unsafe fn give_text(place: *mut u8, room: usize, text: &str) -> Outcome {
    let bytes = text.bytes().take(room.saturating_sub(1)).chain([0]).take(room);
    // SAFETY: the caller has room for that many bytes.
    bytes.enumerate().try_for_each(|(index, byte)| unsafe { give(place.wrapping_add(index), byte) })
}

/// The first `N` bytes of a text, with zeros after it.
pub fn padded<const N: usize>(text: &str) -> [u8; N] {
    std::array::from_fn(|index| text.as_bytes().get(index).copied().unwrap_or(0))
}

pub unsafe fn take_text<'a>(start: *const c_char) -> Outcome<&'a CStr> {
    // SAFETY: the caller gives a text that ends in a zero, or null, which `take` refuses.
    unsafe { take(start).map(|_| CStr::from_ptr(start)) }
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
