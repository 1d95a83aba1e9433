//! Vulkan's loader, its validation layers, and its errors in words.

use ash::{Entry, vk};
use std::env;
use std::ffi::{CStr, c_void};
use std::io::{self, Write};
use std::sync::{Mutex, OnceLock, PoisonError};
use tilery_runtime::driver::error;
use tilery_runtime::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
pub const NO_DRIVER: &str = "Vulkan finds no device; install your GPU's Vulkan driver, or mesa-vulkan-drivers";

/// The first that the validation layers have made.
static COMPLAINT: OnceLock<String> = OnceLock::new();

/// It is never destroyed, since the GPUs stay open until the process ends.
pub struct Instance {
    pub api: ash::Instance,
    _loader: Entry,
}

impl Instance {
    pub fn shared(validates: bool) -> Result<&'static Self> {
        static SHARED: [Mutex<Option<&Instance>>; 2] = [const { Mutex::new(None) }; 2];
        let mut shared = SHARED[usize::from(validates)].lock().unwrap_or_else(PoisonError::into_inner);
        let instance = shared.map_or_else(|| Self::new(validates).map(|made| &*Box::leak(Box::new(made))), Ok)?;
        Ok(*shared.insert(instance))
    }

    fn new(validates: bool) -> Result<Self> {
        let loader = load()?;
        let application = vk::ApplicationInfo::default().engine_name(c"Tilery").api_version(vk::API_VERSION_1_3);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let extensions = [ash::ext::debug_utils::NAME.as_ptr(), ash::ext::validation_features::NAME.as_ptr()];
        let mut checks = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validates {
            info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions).push_next(&mut checks);
        }
        // SAFETY: all that the description points to outlives the call.
        let api = unsafe { loader.create_instance(&info, None) }.map_err(|code| match code {
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => error(NO_DRIVER),
            vk::Result::ERROR_LAYER_NOT_PRESENT => {
                error("Vulkan's validation layers are asked for, but missing; install vulkan-validationlayers")
            }
            other => failure("start", other),
        })?;
        if validates {
            type Severity = vk::DebugUtilsMessageSeverityFlagsEXT;
            let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                .message_severity(Severity::WARNING | Severity::ERROR)
                .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                .pfn_user_callback(Some(hear));
            let utilities = ash::ext::debug_utils::Instance::new(&loader, &api);
            // SAFETY: the extension is enabled, and any thread may call the function.
            unsafe { utilities.create_debug_utils_messenger(&info, None) }.to("report what it validates")?;
        }
        Ok(Self { api, _loader: loader })
    }
}

fn load() -> Result<Entry> {
    match env::var_os("TILERY_VULKAN").filter(|path| !path.is_empty()) {
        // SAFETY: the user vouches for the library.
        Some(path) => unsafe { Entry::load_from(&path) }
            .map_err(|why| error(format!("TILERY_VULKAN names {}, which is no Vulkan loader: {why}", path.display()))),
        // SAFETY: it is the system's.
        None => unsafe { Entry::load() }
            .map_err(|why| error(format!("Vulkan's loader is missing ({why}); install libvulkan1 and a driver"))),
    }
}

unsafe extern "system" fn hear(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: Vulkan gives a valid structure, whose message ends in a zero.
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default().to_string_lossy();
    // No call may follow that could fail with it.
    _ = writeln!(io::stderr(), "{message}");
    _ = COMPLAINT.set(message.into());
    vk::FALSE
}

/// Fails once the validation layers have said anything.
pub fn validated() -> Result<()> {
    COMPLAINT.get().map_or(Ok(()), |message| Err(error(format!("Vulkan's validation layers report: {message}"))))
}

fn failure(action: &str, code: vk::Result) -> Error {
    let why = match code {
        vk::Result::ERROR_DEVICE_LOST => {
            "the GPU was lost, as when a kernel faults or runs for too long, or the driver is reset; start the program again"
        }
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => "the GPU has no memory left",
        vk::Result::ERROR_OUT_OF_HOST_MEMORY => "the host has no memory left",
        _ => "the driver refuses",
    };
    error(format!("Vulkan cannot {action} ({code:?}): {why}"))
}

/// The result of a call of Vulkan.
pub trait Outcome<T> {
    /// Says what the call was to do.
    fn to(self, action: &str) -> Result<T>;
}

impl<T> Outcome<T> for Result<T, vk::Result> {
    fn to(self, action: &str) -> Result<T> {
        self.map_err(|code| failure(action, code))
    }
}

#[test]
fn a_lost_device_and_exhausted_memory_are_put_in_words() {
    let words = |code| failure("run commands", code).to_string();
    assert!(
        words(vk::Result::ERROR_DEVICE_LOST)
            .starts_with("Vulkan cannot run commands (ERROR_DEVICE_LOST): the GPU was lost")
    );
    assert!(words(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY).ends_with("the GPU has no memory left"));
}
