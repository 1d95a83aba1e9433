//! JSON objects, read one level at a time. No tree is built, and a repeated key is not lost.

use crate::error::{Result, error};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;

/// Keys with the text of their values, in order.
pub struct Object<'a>(pub Vec<(String, &'a str)>);

impl<'a> Object<'a> {
    pub fn get<T: Deserialize<'a>>(&self, key: &str) -> Result<T> {
        let mut values = self.0.iter().filter(|member| member.0 == key);
        match (values.next(), values.next()) {
            (Some((_, text)), None) => serde_json::from_str(text).map_err(|_| error!("its \"{key}\" is malformed")),
            (None, _) => Err(error!("it has no \"{key}\"")),
            _ => Err(error!("it has \"{key}\" twice")),
        }
    }
}

pub fn object(text: &str) -> Result<Object<'_>> {
    serde_json::from_str(text).map_err(|why| error!("it is not a JSON object: {why}"))
}

pub fn string(text: &str) -> String {
    serde_json::to_string(text).expect("any text can be written as JSON")
}

impl<'a> Deserialize<'a> for Object<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Object<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = members.next_entry::<String, &RawValue>()? {
            self.0.push((key, value.get()));
        }
        Ok(self)
    }
}
