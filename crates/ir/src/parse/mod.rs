//! Reads MLIR text, in custom and generic form.

mod affine;
mod alias;
mod attribute;
mod cursor;
mod declarative;
mod dense;
mod operation;
mod scope;
mod state;
mod types;

pub use scope::{Argument, Operand};
pub use state::OpState;

use crate::{Attr, Blob, HashMap, InsertPoint, Ir, Location, Module, Registry, Result, Type, builtin};
use std::sync::Arc;

#[derive(Clone, Copy, Default)]
pub struct ParseOptions {
    pub allow_unregistered: bool,
    /// The lines of the file before the text, when that is one part of a split file.
    pub lines_before: u32,
}

/// A cursor in the text and the IR built so far. Custom directives use its public methods.
pub struct Parser<'a> {
    pub ir: Ir,
    text: &'a str,
    /// Always at the start of a token, or at the end.
    offset: usize,
    file: Arc<str>,
    line_starts: Vec<usize>,
    options: ParseOptions,
    registry: &'a Registry,
    depth: usize,
    scopes: scope::Scopes<'a>,
    default_dialects: Vec<&'static str>,
    attr_aliases: HashMap<&'a str, (Attr, alias::Expansion)>,
    type_aliases: HashMap<&'a str, (Type, alias::Expansion)>,
    /// What the alias that is being defined takes from others.
    borrowed: alias::Expansion,
    /// Locations may name an alias that is defined further down: the op and where its `loc` starts.
    deferred_locations: Vec<(crate::Op, usize)>,
    resources: HashMap<String, Blob>,
}

/// Parses without verifying. Unless the text is exactly one `module`, its ops are wrapped in one.
pub fn parse_module(registry: &Registry, text: &str, file: &str, options: ParseOptions) -> Result<Module> {
    let mut parser = Parser::new(registry, text, file, options);
    let Module { ir, root } = Module::new(Location::UNKNOWN);
    parser.ir = ir;
    let body = parser.ir.body(root);
    parser.read_resources()?;
    parser.scopes.enter(true);
    while parser.offset < parser.text.len() {
        if !parser.alias_definition()? {
            parser.operation(InsertPoint::End(body))?;
        }
    }
    parser.leave_scope()?;
    parser.resolve_deferred_locations()?;
    let root = match parser.ir.ops(body)[..] {
        [only] if parser.ir.is(only, &builtin::MODULE) => only,
        _ => root,
    };
    Ok(Module::extract(&parser.ir, root))
}

/// Parses a text that is one attribute. A type is an attribute too.
pub fn parse_attribute(registry: &Registry, text: &str) -> Result<Attr> {
    let mut parser = Parser::new(registry, text, "<attribute>", ParseOptions::default());
    let attr = parser.attribute()?;
    if parser.offset < text.len() { Err(parser.expected("the end of the text")) } else { Ok(attr) }
}

impl<'a> Parser<'a> {
    fn new(registry: &'a Registry, text: &'a str, file: &str, options: ParseOptions) -> Self {
        let mut parser = Self {
            ir: Ir::default(),
            text,
            offset: 0,
            file: file.into(),
            line_starts: std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
            options,
            registry,
            depth: 0,
            scopes: scope::Scopes::default(),
            default_dialects: Vec::new(),
            attr_aliases: HashMap::default(),
            type_aliases: HashMap::default(),
            borrowed: alias::Expansion::default(),
            deferred_locations: Vec::new(),
            resources: HashMap::default(),
        };
        parser.advance(if text.starts_with('\u{feff}') { 3 } else { 0 });
        parser
    }

    fn resolve_deferred_locations(&mut self) -> Result<()> {
        for (op, offset) in std::mem::take(&mut self.deferred_locations) {
            self.offset = offset;
            let location = self.location()?;
            self.ir.set_location(op, location);
        }
        Ok(())
    }
}
