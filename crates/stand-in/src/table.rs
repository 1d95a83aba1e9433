//! Turns a list of names, arguments and bodies into the functions of a C library.

/// Defines each function with an attribute, and `symbol`, which finds them by name. `$enter` gets a function's name
/// before its body runs, and `$others` are functions of the caller's that give no code.
#[macro_export]
macro_rules! define_table {
    (
        #[$attribute:meta] $enter:expr, [$($others:ident),*];
        $($name:ident($($argument:ident: $ty:ty),*) => $body:expr;)+
    ) => {
        $(
            #[$attribute]
            #[allow(non_snake_case, unused_unsafe, clippy::too_many_arguments, clippy::macro_metavars_in_unsafe)]
            unsafe extern "C" fn $name($($argument: $ty),*) -> i32 {
                let enter: fn(&str) -> $crate::status::Outcome = $enter;
                $crate::status::code_of(|| {
                    enter(stringify!($name))?;
                    // SAFETY: the caller keeps the library's rules for this function.
                    unsafe { $body }
                })
            }
        )+

        /// The address of a function, as a shared library would give it.
        pub fn symbol(name: &str) -> Option<*const std::ffi::c_void> {
            Some(match name {
                $(stringify!($name) => $name as *const std::ffi::c_void,)+
                $(stringify!($others) => $others as *const std::ffi::c_void,)*
                _ => return None,
            })
        }
    };
}
