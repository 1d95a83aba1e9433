//! `tilery params create`

use super::needs::Consumer;
use super::output::Output;
use super::{printable, some_of};
use crate::cli::tensors::{self, TensorFile, Written, file, literal};
use crate::cli::{Failure, Result, files};
use clap::builder::{OsStringValueParser, TypedValueParser};
use std::ffi::OsString;
use std::io;
use tilery_ir::HashSet;
use tilery_npy as npy;
use tilery_parameters::{Data, Element, Fit, Format, Item, Need, Splat, TensorType};
use tilery_runtime::{ElementType, Tensor};

#[derive(clap::Args)]
pub struct Arguments {
    /// As in w=@w.npy, "b=2xf32=1 2", z=64x64xf16 for zeros, or r=64x64xf16=@raw.bin
    #[arg(value_name = "NAME=VALUE", value_parser = OsStringValueParser::new().try_map(parse_named))]
    #[arg(required_unless_present_any = ["splat", "module"])]
    values: Vec<(String, Written)>,
    /// One number repeated, as in w=4096x4096xf32=0.5, which takes no room in an .irpa file but cannot be written to
    #[arg(long, value_name = "NAME=VALUE", value_parser = OsStringValueParser::new().try_map(parse_named))]
    splat: Vec<(String, Written)>,
    #[command(flatten)]
    consumer: Consumer,
    #[command(flatten)]
    output: Output,
}

fn parse_named(word: OsString) -> Result<(String, Written), &'static str> {
    let whole = Written::from(word);
    let named = whole.text.split_once('=').filter(|(name, _)| !name.is_empty());
    named.map(|(name, value)| (name.into(), whole.with_text(value))).ok_or("write NAME=VALUE, as in w=@w.npy")
}

/// The error is a phrase about one value.
type Reading<T> = Result<T, Box<dyn std::error::Error>>;

pub fn execute(arguments: &Arguments) -> Result<()> {
    let format = arguments.output.format()?;
    let given = || arguments.values.iter().chain(&arguments.splat);
    let sources = given().filter_map(|(_, value)| Some(&*value.file.as_ref()?.path));
    for source in sources.chain(arguments.consumer.module.as_deref()) {
        files::check_output(arguments.output.path(), source)?;
    }
    let needs = arguments.consumer.needs()?;
    let (mut items, mut names) = (Vec::new(), HashSet::default());
    for (number, (name, text)) in given().enumerate() {
        let is_splat = number >= arguments.values.len();
        let item = given_item(name, text, is_splat, needs.as_deref());
        items.push(item.map_err(|why| Failure::new(format!("the parameter '{name}': {why}")))?);
        if !names.insert(name) {
            return Err(Failure::usage(format!("the parameter '{name}' is given twice")));
        }
    }

    let needs = needs.as_deref().unwrap_or_default();
    let written: HashSet<&String> = needs.iter().filter(|need| need.writes).map(|need| &need.key).collect();
    for (need, ty) in needs.iter().filter_map(|need| Some((need, need.fixed_type()?))) {
        if names.insert(&need.key) {
            let zeros = Data::Splat(Splat::new(&[0], ty.byte_length()?)?);
            let is_stored = format != Format::Irpa || written.contains(&need.key);
            items.push(Item::new(&need.key, ty, if is_stored { spelled_out(zeros) } else { zeros }));
        }
    }
    let open: Vec<String> = needs.iter().filter(|need| names.insert(&need.key)).map(|need| need.key.clone()).collect();
    if let Some(first) = open.first() {
        let message = format!("the module does not fix the size of {}", some_of(&open));
        return Err(Failure::new(message).help(format!("give each a type, as in {}=4x8xf32", printable(first))));
    }
    arguments.output.write(&items, Vec::new())
}

fn spelled_out(data: Data) -> Data {
    if matches!(data, Data::Splat(_)) { Data::produced(data.length(), move |out| data.write_to(out)) } else { data }
}

fn given_item(name: &str, text: &Written, is_splat: bool, needs: Option<&[Need]>) -> Reading<Item<'static>> {
    let uses: Vec<&Need> = needs.unwrap_or_default().iter().filter(|need| need.key == name).collect();
    if needs.is_some() && uses.is_empty() {
        return Err("the module needs none of that name".into());
    }
    let (ty, data) = read(name, text, uses.iter().find_map(|need| need.fixed_type()))?;
    if let Fit::Converted(need, _) | Fit::Unfit(need) = Fit::of(Some(&ty), data.length(), &uses) {
        return Err(format!("it is {ty}, but the module needs {need}").into());
    }
    if is_splat && !matches!(data, Data::Splat(_)) {
        return Err("a splat is one number".into());
    }
    Ok(Item::new(name, ty, if is_splat { data } else { spelled_out(data) }))
}

/// Reads `@file.npy`, `TYPE=@file`, `TYPE=NUMBERS` or `TYPE`; or `NUMBERS` alone, in the type `needed`.
fn read(name: &str, value: &Written, needed: Option<TensorType>) -> Reading<(TensorType, Data<'static>)> {
    let text = value.text.as_str();
    if let Some(file) = value.file.as_ref().filter(|_| text.is_empty()) {
        return read_file(name, file, needed, false);
    }
    let (ty, numbers): (TensorType, _) = match text.split_once('=') {
        Some((type_text, numbers)) => (type_text.parse()?, numbers),
        None if tensors::is_bare_file(text) => return Err(format!("to read a file, write @{text}").into()),
        None if text.contains('x') || text.parse::<Element>().is_ok() => (text.parse()?, ""),
        None => (needed.ok_or(format!("'{text}' needs a type, as in \"2x2xf32=1 2 3 4\""))?, text),
    };
    if let Some(file) = &value.file {
        return match numbers {
            "" => read_file(name, file, Some(ty), true),
            _ => Err(format!("'{text}' is not a type, as in 2x2xf32=@file").into()),
        };
    }
    let length = ty.byte_length()?;
    let data = match element_type(ty.element) {
        _ if numbers.trim().is_empty() => Data::Splat(Splat::new(&[0], length)?),
        None => return Err(format!("blocks of {} can only be zeros, or come from a file", ty.element).into()),
        Some(element) => match literal::parse(element, &[], numbers) {
            Ok(one) => Data::Splat(Splat::new(&packed(&one.bytes().repeat(ty.element.block().0), ty.element), length)?),
            Err(_) => {
                let bytes = packed(literal::parse(element, &ty.shape, numbers)?.bytes(), ty.element);
                Data::produced(length, move |out| out.write_all(&bytes))
            }
        },
    };
    Ok((ty, data))
}

pub fn element_type(element: Element) -> Option<ElementType> {
    element.to_string().parse().ok()
}

/// A tensor gives each element a byte or more. In a file, those of two and four bits share bytes.
fn packed(bytes: &[u8], element: Element) -> Vec<u8> {
    let (count, _) = element.block();
    let (bits, mask) = (8 / count, u8::MAX >> (8 - 8 / count));
    let byte = |group: &[u8]| group.iter().enumerate().map(|(place, value)| (value & mask) << (place * bits)).sum();
    bytes.chunks(count).map(byte).collect()
}

/// `is_stated` says that the user gave the type, so that the file may be raw bytes.
fn read_file(
    name: &str,
    source: &TensorFile,
    wanted: Option<TensorType>,
    is_stated: bool,
) -> Reading<(TensorType, Data<'static>)> {
    let (bytes, path) = (file::map(&source.path)?, source.path.display());
    let stated = wanted.clone().filter(|_| is_stated);
    if let Some(ty) = stated.clone().filter(|_| !bytes.starts_with(npy::MAGIC)) {
        let length = ty.byte_length()?;
        file::check_raw(&source.path, &bytes, &ty.to_string(), length)?;
        return Ok((ty, Data::produced(length, move |out| out.write_all(&bytes))));
    }
    let (wanted, mut rest) = (wanted.and_then(|ty| element_type(ty.element)), &bytes[..]);
    if !bytes.starts_with(npy::MAGIC) || source.array.is_some() {
        let tensor = file::decode(source, bytes.clone(), name, wanted)?;
        let ty = TensorType { element: tensor.element_type().to_string().parse()?, shape: tensor.shape().into() };
        let (length, element) = (ty.byte_length()?, ty.element);
        return Ok((ty, Data::produced(length, move |out| out.write_all(&packed(tensor.bytes(), element)))));
    }
    let layout =
        npy::read_layout(&mut rest, Some(bytes.len() as u64), wanted).map_err(|why| format!("{path}: {why}"))?;
    let ty = TensorType { element: layout.element_type.to_string().parse()?, shape: layout.shape.clone() };
    if let Some(stated) = stated.filter(|stated| stated.shape != ty.shape || !stated.element.matches(ty.element)) {
        return Err(format!("{path} holds {ty}, not {stated}").into());
    }
    let (length, start, element) = (ty.byte_length()?, bytes.len() - rest.len(), ty.element);
    if layout.is_plain() && element.block().0 == 1 {
        let end = Some(start + length).filter(|&end| end <= bytes.len());
        let end = end.ok_or_else(|| format!("{path}: the file is truncated"))?;
        return Ok((ty, Data::produced(length, move |out| out.write_all(&bytes[start..end]))));
    }
    let path = path.to_string();
    let rearranged = move |out: &mut dyn io::Write| {
        let tensor: Tensor = npy::read(&mut &bytes[..], None, wanted)
            .map_err(|why| io::Error::other(tilery_ir::Error::new(format!("{path}: {why}"))))?;
        out.write_all(&packed(tensor.bytes(), element))
    };
    Ok((ty, Data::produced(length, rearranged)))
}
