//! What a model says about itself, none of which bears on its results.

use super::wire::{Field, Fields};
use super::{Dim, Graph};
use tilery_ir::Result;

#[derive(Debug, Default)]
pub struct Metadata {
    pub producer: String,
    pub domain: String,
    pub description: String,
    pub graph_name: String,
    pub graph_description: String,
    pub version: i64,
    /// The author's own keys and values.
    pub properties: Vec<(String, String)>,
    /// Of the dimensions of its inputs.
    pub dim_names: Vec<String>,
}

fn text(field: Field) -> Result<String> {
    Ok(String::from_utf8_lossy(field.bytes()?).into_owned())
}

/// The texts under these two numbers.
fn two_texts(message: Field, numbers: [u64; 2]) -> Result<(String, String)> {
    let (mut fields, mut texts) = (message.message()?, <[String; 2]>::default());
    while let Some((number, field)) = fields.next()? {
        if let Some(place) = numbers.iter().position(|&wanted| wanted == number) {
            texts[place] = text(field)?;
        }
    }
    Ok(texts.into())
}

impl Metadata {
    pub fn read(file: &[u8]) -> Result<Self> {
        let (mut fields, mut found) = (Fields::of_file(file), Self::default());
        while let Some((number, field)) = fields.next()? {
            match number {
                2 => found.producer = text(field)?,
                4 => found.domain = text(field)?,
                5 => found.version = field.int()?,
                6 => found.description = text(field)?,
                7 => {
                    (found.graph_name, found.graph_description) = two_texts(field, [2, 10])?;
                    let dims = Graph::read(field.message()?, 0)?.inputs.into_iter().filter_map(|input| input.dims);
                    let name = |dim| if let Dim::Named(name) = dim { Some(name.to_string()) } else { None };
                    found.dim_names = dims.flatten().filter_map(name).collect();
                }
                14 => found.properties.push(two_texts(field, [1, 2])?),
                _ => {}
            }
        }
        Ok(found)
    }
}
