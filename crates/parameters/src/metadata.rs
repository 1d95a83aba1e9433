//! What a file says about itself.

use crate::{GgufValue, gguf, json};

/// A value in a file's metadata.
#[derive(Clone, Debug, PartialEq)]
pub enum Metadatum {
    Text(String),
    /// A number or an array. GGUF and IRPA keep it exactly, and safetensors as JSON text.
    Gguf(GgufValue),
}

impl Metadatum {
    /// Whether a key says how a file is laid out, and so is false of any other file.
    pub fn is_about_layout(key: &str) -> bool {
        [gguf::ALIGNMENT_KEY, gguf::PART_KEY, gguf::PARTS_KEY, gguf::TENSORS_KEY].contains(&key)
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// Text as it is, and anything else as JSON.
    pub fn to_text(&self) -> String {
        self.as_text().map_or_else(|| self.to_json(), str::to_owned)
    }

    /// NaN and the infinities become strings.
    pub fn to_json(&self) -> String {
        match self {
            Self::Text(text) => json::string(text),
            Self::Gguf(value) => value.to_json(),
        }
    }
}

impl From<&str> for Metadatum {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Metadatum {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}
