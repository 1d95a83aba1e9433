//! Gives a module's symbols names that C and C++ take.

use tilery_ir::HashSet;

/// The keywords and the names of libc that have an underscore inside and small letters, but do not end in `_t`.
const RESERVED: &str = "aligned_alloc and_eq at_quick_exit co_await co_return co_yield const_cast dynamic_cast \
    explicit_bzero fd_mask fd_set free_sized math_errhandling not_eq on_exit or_eq posix_memalign quick_exit rand_r \
    reinterpret_cast secure_getenv static_assert static_cast strerror_r strtok_r thread_local typeof_unqual u_char \
    u_int u_long u_short va_arg va_copy va_end va_list va_start xor_eq";

/// The letters and digits of `text`, with one underscore for each run of anything else. It starts with a letter.
pub fn identifier(text: &str) -> String {
    let joined = words(text);
    if joined.starts_with(|c: char| c.is_ascii_alphabetic()) { joined } else { format!("m{joined}") }
}

fn words(text: &str) -> String {
    let words: Vec<&str> = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("_")
}

pub struct Names(HashSet<String>);

impl Default for Names {
    fn default() -> Self {
        Self::new()
    }
}

impl Names {
    pub fn new() -> Self {
        let support = crate::SUPPORT_HEADER.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        Self(support.chain(RESERVED.split(' ')).map(String::from).collect())
    }

    /// Keeps a name that is given from outside from being chosen.
    pub fn reserve(&mut self, name: &str) {
        self.0.insert(name.into());
    }

    /// Whether `text` goes into a name as it is. Such texts should choose first.
    pub fn is_plain(text: &str) -> bool {
        words(text) == text
    }

    /// `PREFIX_TEXT`, with `_2`, `_3` and so on if that is taken.
    pub fn choose(&mut self, prefix: &str, text: &str) -> String {
        let own = words(text);
        let mut stem = format!("{}_{}", identifier(prefix), if own.is_empty() { "unnamed" } else { &own });
        // Macros make these names in the support header, and the next are for libc's types and macros.
        if stem.starts_with("tilery_vm_") || stem.starts_with("tilery_value_") {
            stem.insert_str(0, "m_");
        }
        if stem.ends_with("_t") || !stem.contains(|c: char| c.is_ascii_lowercase()) {
            stem += "_vm";
        }
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        std::iter::once(stem.clone()).chain(numbered).find(|name| self.0.insert(name.clone())).expect("one is free")
    }
}
