//! Writes MLIR text, in custom and generic form. What it writes parses back to the same IR.

mod attribute;
mod declarative;
mod names;
mod operation;

use crate::{Attr, Blob, HashMap, Ir, Location, Op, Type};
use std::fmt::{self, Write as _};
use std::io;

#[derive(Clone, Copy, Default)]
pub struct PrintOptions {
    /// The generic form, which also works on IR that fails verification.
    pub generic: bool,
    pub locations: bool,
    /// Leaves out the data of large constants. Such text does not parse back.
    pub elide_large_constants: bool,
}

/// The text so far. Custom directives use its public methods.
pub struct Printer<'a> {
    pub ir: &'a Ir,
    text: String,
    options: PrintOptions,
    indent: usize,
    /// The next element follows without a space.
    glued: bool,
    names: names::Names,
    default_dialect: &'static str,
    /// Large constants, written after the ops so that those stay readable.
    resources: Vec<Blob>,
    resource_numbers: HashMap<Blob, usize>,
}

pub fn write_op(ir: &Ir, op: Op, options: PrintOptions, out: &mut dyn io::Write) -> io::Result<()> {
    let mut printer = Printer::new(ir, options);
    printer.names.assign(ir, op);
    printer.operation(op);
    writeln!(out, "{}", printer.text)?;
    if printer.resources.is_empty() || options.elide_large_constants {
        return Ok(());
    }
    out.write_all(b"\n{-#\n  dialect_resources: {\n    builtin: {")?;
    for (number, blob) in printer.resources.iter().enumerate() {
        write!(out, "{}\n      blob{number}: \"0x40000000", if number == 0 { "" } else { "," })?;
        for chunk in blob.chunks(1 << 16) {
            let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
            out.write_all(&chunk.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect::<Vec<u8>>())?;
        }
        out.write_all(b"\"")?;
    }
    out.write_all(b"\n    }\n  }\n#-}\n")
}

pub fn op_to_string(ir: &Ir, op: Op, options: PrintOptions) -> String {
    let mut bytes = Vec::new();
    write_op(ir, op, options, &mut bytes).expect("writing to memory cannot fail");
    String::from_utf8(bytes).expect("the printer writes UTF-8")
}

impl<'a> Printer<'a> {
    fn new(ir: &'a Ir, options: PrintOptions) -> Self {
        Self {
            ir,
            text: String::new(),
            options,
            indent: 0,
            glued: false,
            names: names::Names { is_generic: options.generic, ..Default::default() },
            default_dialect: "builtin",
            resources: Vec::new(),
            resource_numbers: HashMap::default(),
        }
    }

    /// Writes exactly this.
    pub fn raw(&mut self, text: impl fmt::Display) {
        self.glued = false;
        write!(self.text, "{text}").expect("writing to a string cannot fail");
    }

    /// A space, unless a space or an opening bracket came last.
    pub fn space(&mut self) {
        if !std::mem::take(&mut self.glued) && !self.text.ends_with([' ', '(', '[', '<', '{']) {
            self.text.push(' ');
        }
    }

    /// A keyword or punctuation, spaced as MLIR's formats space it.
    pub fn literal(&mut self, literal: &str) {
        let after_punctuation = self.text.ends_with([',', ':', '=']) || self.text.ends_with("->");
        match literal {
            "" => return self.glued = true,
            " " => return self.space(),
            "," | ")" | "]" | ">" | "}" => {}
            "(" | "[" | "<" | "{" if !after_punctuation => {}
            _ => self.space(),
        }
        self.raw(literal);
    }

    pub fn newline(&mut self) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n("  ", self.indent));
    }

    /// Writes the items with `, ` between them.
    pub fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut each: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.raw(", ");
            }
            each(self, item);
        }
    }

    pub fn delimited<T>(
        &mut self,
        open: &str,
        close: &str,
        items: impl IntoIterator<Item = T>,
        each: impl FnMut(&mut Self, T),
    ) {
        self.raw(open);
        self.separated(items, each);
        self.raw(close);
    }
}

macro_rules! display_by_printer {
    ($($ty:ty => $method:ident),*) => {$(
        impl fmt::Display for $ty {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                let ir = Ir::default();
                let mut printer = Printer::new(&ir, PrintOptions::default());
                printer.$method(self);
                f.pad(&printer.text)
            }
        }
    )*};
}

display_by_printer!(Type => ty, Attr => attribute, Location => location);

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Attr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
