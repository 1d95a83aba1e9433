//! Holds the parameters that were given against a module's manifest.

use super::convert::Conversion;
use super::entry::{Data, Entry, Name, Scopes};
use super::manifest::Manifest;
use super::problems::{Fault, Problem};
use std::collections::HashMap;
use tilery_parameters::{Element, Fit, Need, TensorType};

/// Returns the entries that must be converted, as the module sees them. With `scan`, all their values are tried.
pub fn check(manifest: &Manifest, given: &Scopes, scan: bool) -> Result<Scopes, Vec<Problem>> {
    let mut needs: HashMap<Name, Vec<&Need>> = HashMap::new();
    manifest.0.iter().for_each(|need| needs.entry(Name::of(need)).or_default().push(need));
    let (mut converted, mut problems) = (Scopes::default(), Vec::new());
    for name in manifest.0.iter().map(Name::of) {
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

/// `needs` are those of one parameter.
fn fit(entry: &Entry, needs: &[&Need], scan: bool) -> Result<Option<Entry>, Fault> {
    let misshapen = |need: &Need| Fault::Misshapen(difference(entry, need));
    let (first, wanted, found) = match (Fit::of(entry.ty.as_ref(), entry.length(), needs), &entry.ty) {
        (Fit::Converted(first, wanted), Some(found)) => (first, wanted, found),
        (Fit::Unfit(need), _) => return Err(misshapen(need)),
        _ => return Ok(None),
    };
    let conversion = Conversion::between(found.element, wanted).ok_or_else(|| misshapen(first))?;
    let inexact =
        |why| Fault::Inexact { text: format!("is {found} in {}, and {why}", entry.place()), found: conversion.from };
    if let (true, Data::Bytes(bytes)) = (scan, &entry.data) {
        conversion.try_on(bytes.passing().bytes()).map_err(inexact)?;
    }
    entry.converted(conversion).map(Some).map_err(inexact)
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
