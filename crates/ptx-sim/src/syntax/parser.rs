//! Reads the directives and statements of a PTX module.

use super::tokens::Tokens;
use super::{Function, Operand, Parsed, Space, Statement, Text, Type, Variable, Written, at_line, invalid};
use crate::{Error, ErrorKind};

/// A bound on what a damaged text can make the loader allocate.
const LARGEST_VARIABLE: u32 = 1 << 30;

pub(crate) fn parse(source: &str) -> Parsed<Text<'_>> {
    let mut tokens = Tokens::new(source);
    tokens.module().map_err(|error| at_line(tokens.line, error))
}

fn number<'a>(word: &str) -> Option<Operand<'a>> {
    let digits = |text: &str, radix| u64::from_str_radix(text.trim_end_matches('U'), radix).ok();
    Some(match word.split_at_checked(2).unwrap_or(("", "")) {
        ("0f" | "0F", bits) if bits.len() == 8 => Operand::Single(digits(bits, 16)? as u32),
        ("0d" | "0D", bits) if bits.len() == 16 => Operand::Double(f64::from_bits(digits(bits, 16)?)),
        ("0x" | "0X", rest) => Operand::Integer(digits(rest, 16)?),
        ("0b" | "0B", rest) => Operand::Integer(digits(rest, 2)?),
        _ if word.contains('.') => Operand::Double(word.parse().ok()?),
        _ => Operand::Integer(digits(word, if word.starts_with('0') { 8 } else { 10 })?),
    })
}

fn space(directive: &str) -> Option<Space> {
    if directive == ".reg" { Some(Space::Register) } else { Space::named(directive.strip_prefix('.')?) }
}

impl<'a> Tokens<'a> {
    fn module(&mut self) -> Parsed<Text<'a>> {
        let mut text = Text::default();
        self.expect(".version")?;
        text.version = self.read("a version", |word| {
            word.split_once('.').and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()))
        })?;
        self.expect(".target")?;
        text.sm = self.read("sm_NN", |word| word.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok())?;
        if self.eat(",") {
            self.expect("debug")?;
        }
        if !(self.eat(".address_size") && self.eat("64")) {
            return Err(Error::new(ErrorKind::UnsupportedArch, "the simulator needs '.address_size 64'"));
        }
        while !self.next.is_empty() {
            let is_extern = self.eat(".extern");
            _ = self.eat(".visible") || self.eat(".weak") || self.eat(".common");
            if matches!(self.next, ".entry" | ".func") {
                text.functions.extend(self.function()?);
            } else if !self.skip_annotation()? {
                text.variables.extend(self.variables()?.into_iter().map(|one| Variable { is_extern, ..one }));
            }
        }
        Ok(text)
    }

    /// Skips what only a debugger or an optimiser reads.
    fn skip_annotation(&mut self) -> Parsed<bool> {
        let end = match self.next {
            ".file" | ".loc" => {
                self.skip_line();
                return Ok(true);
            }
            ".pragma" => ";",
            ".section" => "}",
            _ => return Ok(false),
        };
        while self.next != end && !self.take().is_empty() {}
        self.expect(end).map(|()| true)
    }

    fn list<T>(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(end) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("',' or '{end}'")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn count(&mut self) -> Parsed<u32> {
        self.read("a count", |word| u32::try_from(number(word)?.number(64).ok()?).ok())
    }

    fn sizes(&mut self) -> Parsed<[u32; 3]> {
        let mut sizes = [self.count()?, 1, 1];
        for size in &mut sizes[1..] {
            if self.eat(",") {
                *size = self.count()?;
            }
        }
        Ok(sizes)
    }

    fn parameters(&mut self) -> Parsed<Vec<Variable<'a>>> {
        let parameter = |tokens: &mut Self| {
            tokens.expect(".param")?;
            let (bits, alignment) = tokens.element()?;
            // What a pointer promises about its target.
            if tokens.eat(".ptr") {
                _ = tokens.read("a state space", space);
                tokens.alignment()?;
            }
            tokens.variable(Space::Param, bits, alignment)
        };
        if self.eat("(") { self.list(")", parameter) } else { Ok(Vec::new()) }
    }

    /// None for a declaration.
    fn function(&mut self) -> Parsed<Option<Function<'a>>> {
        let mut function = Function { is_kernel: self.take() == ".entry", ..Function::default() };
        function.results = self.parameters()?;
        function.name = self.name()?;
        function.parameters = self.parameters()?;
        while !self.eat("{") {
            if self.eat(";") {
                return Ok(None);
            } else if self.eat(".maxntid") {
                function.largest_block = Some(self.sizes()?);
            } else if self.eat(".reqntid") {
                function.required_block = Some(self.sizes()?);
            } else if self.eat(".minnctapersm") || self.eat(".maxnreg") {
                self.count()?;
            } else if !self.eat(".noreturn") && !self.skip_annotation()? {
                return Err(self.expected("the function's body"));
            }
        }
        function.body = self.body()?;
        Ok(Some(function))
    }

    fn body(&mut self) -> Parsed<Vec<Statement<'a>>> {
        let (mut body, mut depth) = (Vec::new(), 0);
        loop {
            if self.eat("{") {
                depth += 1;
                body.push(Statement::Open);
            } else if self.eat("}") {
                if depth == 0 {
                    return Ok(body);
                }
                depth -= 1;
                body.push(Statement::Close);
            } else if !self.next.starts_with('.') {
                body.push(self.statement()?);
            } else if !self.skip_annotation()? {
                body.extend(self.variables()?.into_iter().map(Statement::Variable));
            }
        }
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        let (line, mut guard) = (self.line, None);
        if self.eat("@") {
            let value = !self.eat("!");
            guard = Some((self.name()?, value));
        }
        let name = self.name()?;
        Ok(if guard.is_some() || !self.eat(":") {
            Statement::Instruction(Written { line, guard, opcode: name, operands: self.list(";", Self::operand)? })
        } else if self.eat(".branchtargets") {
            Statement::Targets(name, self.list(";", Self::name)?)
        } else {
            Statement::Label(name)
        })
    }

    fn alignment(&mut self) -> Parsed<Option<u32>> {
        let read = |word: &str| word.parse().ok().filter(|bytes: &u32| bytes.is_power_of_two() && *bytes <= 1 << 16);
        self.eat(".align").then(|| self.read("an alignment", read)).transpose()
    }

    /// The bits of a variable's elements, and its alignment.
    fn element(&mut self) -> Parsed<(u32, u32)> {
        let alignment = self.alignment()?;
        let bits = self.read("a type", |word| Type::named(word.strip_prefix('.')?))?.register_bits();
        Ok((bits, alignment.unwrap_or(bits.div_ceil(8))))
    }

    fn variables(&mut self) -> Parsed<Vec<Variable<'a>>> {
        let space = self.read("a variable or a function", space)?;
        let (bits, alignment) = self.element()?;
        self.list(";", |tokens| tokens.variable(space, bits, alignment))
    }

    fn variable(&mut self, space: Space, bits: u32, alignment: u32) -> Parsed<Variable<'a>> {
        let (line, name, mut numbered, mut bytes) = (self.line, self.name()?, None, bits / 8);
        if self.eat("<") {
            numbered = Some(self.count()?);
            self.expect(">")?;
        }
        while self.eat("[") {
            bytes = bytes.saturating_mul(if self.next == "]" { 0 } else { self.count()? });
            self.expect("]")?;
        }
        let values = match self.eat("=") {
            true if self.eat("{") => self.list("}", Self::scalar)?,
            true => vec![self.scalar()?],
            false => Vec::new(),
        };
        let initialized = u32::try_from(values.len()).unwrap_or(u32::MAX).saturating_mul(bits / 8);
        let bytes = if bytes == 0 { initialized } else { bytes };
        if bytes > LARGEST_VARIABLE || initialized > bytes {
            return Err(invalid(format!("'{name}' is too large, or has more values than elements")));
        }
        if initialized > 0 && !matches!(space, Space::Global | Space::Const) {
            return Err(invalid(format!("'{name}' has values, which only global and constant variables can")));
        }
        Ok(Variable { line, space, name, bits, bytes, alignment, numbered, is_extern: false, values })
    }

    fn operand(&mut self) -> Parsed<Operand<'a>> {
        Ok(if self.eat("{") {
            Operand::List(self.list("}", Self::scalar)?)
        } else if self.eat("(") {
            Operand::List(self.list(")", Self::scalar)?)
        } else if self.eat("[") {
            let address = self.scalar()?;
            self.expect("]")?;
            Operand::Address(Box::new(address))
        } else {
            self.scalar()?
        })
    }

    fn constant(&mut self) -> Parsed<Operand<'a>> {
        Ok(match (self.eat("-"), self.read("a number", number)?) {
            (true, Operand::Integer(value)) => Operand::Integer(value.wrapping_neg()),
            (true, Operand::Single(bits)) => Operand::Single(bits ^ 1 << 31),
            (true, Operand::Double(value)) => Operand::Double(-value),
            (_, constant) => constant,
        })
    }

    fn scalar(&mut self) -> Parsed<Operand<'a>> {
        if self.next.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
            return self.constant();
        } else if self.eat("!") {
            return Ok(Operand::Not(self.name()?));
        }
        let name = self.name()?;
        Ok(if self.eat("|") {
            Operand::Both(name, self.name()?)
        } else if self.eat("+") || self.next == "-" {
            Operand::Offset(name, self.constant()?.number(64)?)
        } else {
            Operand::Name(name)
        })
    }
}
