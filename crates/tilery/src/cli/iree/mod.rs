//! IREE's spellings of flags, so that its users' command lines keep working. docs/from-iree.md lists these tables.

pub mod compiler;
mod runner;

pub use runner::respell_runner_flags;

use super::report;

pub struct Flag<M> {
    /// Without dashes, and with spaces between them. A `*` ends a prefix.
    names: &'static str,
    /// What the manual calls its value. Empty for a switch.
    value: &'static str,
    /// `None` if it has no effect.
    pub meaning: Option<M>,
    /// What it is in Tilery, or why it has no effect.
    text: &'static str,
}

const fn flag<M>(names: &'static str, value: &'static str, meaning: M, text: &'static str) -> Flag<M> {
    Flag { names, value, meaning: Some(meaning), text }
}

const fn idle<M>(names: &'static str, value: &'static str, reason: &'static str) -> Flag<M> {
    Flag { names, value, meaning: None, text: reason }
}

/// The first row that has the name.
fn find<M>(table: &'static [Flag<M>], name: &str) -> Option<&'static Flag<M>> {
    let matches = |known: &str| known.strip_suffix('*').map_or(known == name, |prefix| name.starts_with(prefix));
    table.iter().find(|flag| flag.names.split(' ').any(matches))
}

impl<M> Flag<M> {
    pub fn takes_value(&self) -> bool {
        !self.value.is_empty()
    }

    pub fn warn_of_no_effect(&self, name: &str) {
        match self.text {
            "" => report::warning(&format!("--{name} has no effect in Tilery")),
            reason => report::warning(&format!("--{name} has no effect: {reason}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str = "| IREE's flag | In Tilery |\n|---|---|\n";

    fn rows<M>(table: &'static [Flag<M>]) -> String {
        let row = |flag: &Flag<M>| {
            for name in flag.names.split(' ') {
                assert!(std::ptr::eq(find(table, name).unwrap(), flag), "an earlier row hides {name}");
            }
            let value = if flag.value.is_empty() { String::new() } else { format!("={}", flag.value) };
            let names: Vec<String> = flag.names.split(' ').map(|name| format!("`--{name}{value}`")).collect();
            let text = match (&flag.meaning, flag.text) {
                (Some(_), text) => text.into(),
                (None, "") => "No effect".into(),
                (None, reason) => format!("No effect: {reason}"),
            };
            format!("| {} | {text} |\n", names.join(", "))
        };
        table.iter().map(row).collect()
    }

    #[test]
    fn the_manual_has_both_tables() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/from-iree.md");
        let page = std::fs::read_to_string(path).unwrap();
        let parts: Vec<&str> = page.split(HEADER).collect();
        assert_eq!(parts.len(), 3);
        let mut expected = parts[0].to_string();
        for (part, rows) in parts[1..].iter().zip([rows(compiler::FLAGS), rows(runner::FLAGS)]) {
            expected.extend([HEADER, &rows]);
            expected.extend(part.split_inclusive('\n').skip_while(|line| line.starts_with('|')));
        }
        if std::env::var_os("TILERY_BLESS").is_some() {
            return std::fs::write(path, expected).unwrap();
        }
        assert!(page == expected, "docs/from-iree.md is out of date; TILERY_BLESS=1 rewrites its tables");
    }
}
