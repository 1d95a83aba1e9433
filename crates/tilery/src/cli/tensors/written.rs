//! A value as the command line spells it, with a path that need not be UTF-8.

use clap_lex::OsStrExt;
use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;

#[derive(Clone)]
pub struct Written {
    /// All of it, or the part before the `@` of its file.
    pub text: String,
    pub file: Option<TensorFile>,
}

/// `PATH`, or `PATH.npz:ARRAY`.
#[derive(Clone)]
pub struct TensorFile {
    pub path: PathBuf,
    pub array: Option<String>,
}

impl From<OsString> for Written {
    fn from(word: OsString) -> Self {
        let (text, path) = match (word.strip_prefix("@"), word.split_once("=@")) {
            (Some(path), _) => (String::new(), path),
            (None, Some((text, path))) => (format!("{}=", text.display()), path),
            (None, None) => return Self { text: word.display().to_string(), file: None },
        };
        let mut file = TensorFile { path: path.into(), array: None };
        if let Some((stem, array)) = path.split_once(".npz:").filter(|_| !file.path.exists()) {
            let mut path = stem.to_owned();
            path.push(".npz");
            file = TensorFile { path: path.into(), array: Some(array.display().to_string()) };
        }
        Self { text, file: Some(file) }
    }
}

impl Written {
    /// Without the name that its text starts with.
    pub fn with_text(&self, text: &str) -> Self {
        Self { text: text.into(), file: self.file.clone() }
    }

    /// Whether it is just this text.
    pub fn is(&self, text: &str) -> bool {
        self.file.is_none() && self.text == text
    }
}

impl TensorFile {
    pub fn has_extension(&self, wanted: &str) -> bool {
        self.path.extension().is_some_and(|extension| extension == wanted)
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)?;
        self.file.iter().try_for_each(|file| write!(f, "@{}", file.path.display()))
    }
}
