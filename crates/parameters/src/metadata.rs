//! What a file says about itself.

/// A value in a file's metadata.
#[derive(Clone, Debug, PartialEq)]
pub enum Metadatum {
    Text(String),
}

impl Metadatum {
    pub fn as_text(&self) -> Option<&str> {
        let Self::Text(text) = self;
        Some(text)
    }

    /// For the formats that hold only text.
    pub fn to_text(&self) -> String {
        let Self::Text(text) = self;
        text.clone()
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
