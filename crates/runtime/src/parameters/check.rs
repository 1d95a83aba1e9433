//! Holds the parameters that were given against a module's manifest.

use super::convert::Conversion;
use super::entry::{Data, Entry, Name, Scopes};
use super::manifest::{Manifest, Need};
use super::problems::{Fault, Problem};
use std::collections::BTreeMap;
use tilery_abi::hal::element::{BOOLEAN, INTEGER, SIGNED, UNSIGNED};
use tilery_parameters::{Element, TensorType};

/// Returns the entries that must be converted, as the module sees them. With `scan`, all their values are tried.
pub fn check(manifest: &Manifest, given: &Scopes, scan: bool) -> Result<Scopes, Vec<Problem>> {
    let mut needs: BTreeMap<Name, Vec<&Need>> = BTreeMap::new();
    manifest.0.iter().for_each(|need| needs.entry(need.name()).or_default().push(need));
    let (mut converted, mut problems) = (Scopes::default(), Vec::new());
    for name in manifest.0.iter().map(Need::name) {
        let Some(needs) = needs.remove(&name) else { continue };
        let outcome = match given.get(name) {
            Some(entry) => fit(entry, &needs, scan),
            None => Err(Fault::Missing { wanted: needs[0].to_string() }),
        };
        match outcome {
            Ok(entry) => entry.into_iter().for_each(|entry| converted.insert(name, entry)),
            Err(fault) => problems.push(Problem::new(name, fault)),
        }
    }
    if problems.is_empty() { Ok(converted) } else { Err(problems) }
}

/// `needs` are those of one parameter. One with no type, or a vector of bytes, fits any type of its length.
fn fit(entry: &Entry, needs: &[&Need], scan: bool) -> Result<Option<Entry>, Fault> {
    let misshapen = |need: &Need| Fault::Misshapen(difference(entry, need));
    let has_layout = |ty: &&TensorType| kind(ty.element).is_some() && !(is_byte(ty.element) && ty.shape.len() == 1);
    let Some(found) = entry.ty.as_ref().filter(has_layout) else {
        let is_quantised = entry.ty.as_ref().is_some_and(|ty| kind(ty.element).is_none());
        let fits = |need: &Need| has_length(need, entry.length()) && (!is_quantised || takes_blocks(need));
        return needs.iter().find(|need| !fits(need)).map_or(Ok(None), |need| Err(misshapen(need)));
    };
    let typed = || needs.iter().copied().filter_map(|need| Some((need, need.element?)));
    let has_shape = |need: &Need| has_shape(need, &found.shape);
    // A module that takes it as it is may also see its bytes as something else.
    let takes_as_it_is = |(need, element): (&Need, Element)| {
        (is_alike(element, found.element) && has_shape(need)) || (is_byte(element) && need.shape.is_none())
    };
    if typed().any(takes_as_it_is) {
        return needs
            .iter()
            .find(|need| !has_length(need, entry.length()))
            .map_or(Ok(None), |need| Err(misshapen(need)));
    }
    let Some((first, wanted)) = typed().next() else { return Ok(None) };
    if let Some((need, _)) = typed().find(|&(need, element)| element != wanted || !has_shape(need)) {
        return Err(misshapen(need));
    }
    let conversion = Conversion::between(found.element, wanted).ok_or_else(|| misshapen(first))?;
    let inexact =
        |why| Fault::Inexact { text: format!("is {found} in {}, and {why}", entry.place()), found: conversion.from };
    if let (true, Data::Bytes(bytes)) = (scan, &entry.data) {
        conversion.try_on(bytes.passing().bytes()).map_err(inexact)?;
    }
    entry.converted(conversion).map(Some).map_err(inexact)
}

fn kind(element: Element) -> Option<u8> {
    if let Element::Plain(code) = element { Some((code >> 24) as u8) } else { None }
}

fn is_integer(element: Element) -> bool {
    matches!(kind(element), Some(INTEGER | SIGNED | UNSIGNED))
}

fn is_byte(element: Element) -> bool {
    is_integer(element) && element.block() == (1, 1)
}

/// GGUF has no booleans, so its bytes stand for them.
fn is_alike(wanted: Element, found: Element) -> bool {
    wanted.matches(found) || (kind(wanted) == Some(BOOLEAN) && is_byte(found))
}

/// A program unpacks quantised blocks from integers.
fn takes_blocks(need: &Need) -> bool {
    need.element.is_none_or(is_integer)
}

/// Sizes of 1 do not move any element, and formats differ in whether they keep them.
fn has_shape(need: &Need, found: &[usize]) -> bool {
    let Some(wanted) = &need.shape else { return true };
    let agree = |wanted: &[Option<usize>], found: &[usize]| {
        wanted.len() == found.len() && wanted.iter().zip(found).all(|(size, &found)| size.unwrap_or(found) == found)
    };
    let long_wanted: Vec<_> = wanted.iter().copied().filter(|&size| size != Some(1)).collect();
    agree(wanted, found) || agree(&long_wanted, &found.iter().copied().filter(|&size| size != 1).collect::<Vec<_>>())
}

fn has_length(need: &Need, length: usize) -> bool {
    need.fixed_type().is_none_or(|ty| ty.byte_length().is_ok_and(|wanted| wanted == length))
}

/// Follows the parameter's name.
fn difference(entry: &Entry, need: &Need) -> String {
    let (place, length, wanted) = (entry.place(), entry.length(), need.fixed_type());
    let bytes = wanted.as_ref().and_then(|ty| ty.byte_length().ok());
    let bytes = bytes.map_or(String::new(), |bytes| format!(" ({bytes} bytes)"));
    match &entry.ty {
        None => format!("must be {need}{bytes}, but in {place} it has {length} bytes and no type"),
        Some(found @ TensorType { element: Element::Blocks(_), .. }) => {
            format!("must be {need}{bytes}, but in {place} it is {found}: {length} bytes of quantised blocks")
        }
        Some(found) => {
            let is_transposed = |ty: TensorType| ty.shape != found.shape && ty.shape.iter().rev().eq(&found.shape);
            let remark = if wanted.is_some_and(is_transposed) { ", which looks transposed" } else { "" };
            format!("must be {need}, but in {place} it is {found}{remark}")
        }
    }
}
