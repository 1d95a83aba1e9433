//! Compiles MLIR's declarative assembly formats into trees that the parser and printer walk.
//!
//! Understood: `` `literal` ``, `$variable`, `type($x)`, `functional-type($a, $b)`, `attr-dict`,
//! `attr-dict-with-keyword`, `custom<Name>(..)`, `struct(..)`, `( .. $anchor^ .. )?` with an optional
//! `: ( .. )` before the `?`, and the spacing literals ``` `` ``` and `` ` ` ``.

pub(crate) enum Element {
    Literal(&'static str),
    Variable(&'static str),
    Types(&'static str),
    FunctionalType(&'static str, &'static str),
    AttrDict { keyword: bool },
    Custom(&'static str, Vec<&'static str>),
    Struct(Vec<&'static str>),
    Optional { anchor: &'static str, then: Vec<Element>, otherwise: Vec<Element> },
}

pub(crate) struct Format {
    pub elements: Vec<Element>,
    /// Every name that the format spells out.
    pub mentioned: Vec<&'static str>,
}

impl Format {
    /// Panics on a malformed format, which is a fault in the definition of `owner`.
    pub fn compile(owner: &'static str, text: &'static str) -> Self {
        let mut compiler = Compiler { owner, rest: text, mentioned: Vec::new(), anchor: None };
        let elements = compiler.sequence();
        assert!(compiler.rest.is_empty(), "the format of {owner} has a stray `)`");
        Self { elements, mentioned: compiler.mentioned }
    }
}

struct Compiler {
    owner: &'static str,
    rest: &'static str,
    mentioned: Vec<&'static str>,
    anchor: Option<&'static str>,
}

impl Compiler {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) {
        assert!(self.eat(token), "the format of {} lacks `{token}` before: {}", self.owner, self.rest);
    }

    fn word(&mut self) -> &'static str {
        let end = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        word
    }

    /// `$name`, perhaps wrapped in `type(..)` or `ref(..)`.
    fn variable(&mut self) -> &'static str {
        if self.eat("type(") || self.eat("ref(") {
            let name = self.variable();
            self.expect(")");
            return name;
        }
        self.expect("$");
        let name = self.word();
        self.mentioned.push(name);
        name
    }

    fn arguments(&mut self) -> Vec<&'static str> {
        let mut names = Vec::new();
        while !self.eat(")") {
            names.push(self.variable());
            self.eat(",");
        }
        names
    }

    fn sequence(&mut self) -> Vec<Element> {
        let mut elements = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() || self.rest.starts_with(')') {
                return elements;
            }
            let first_mention = self.mentioned.len();
            elements.push(self.element());
            if self.eat("^") {
                self.anchor = self.mentioned.get(first_mention).copied();
            }
        }
    }

    fn element(&mut self) -> Element {
        if self.eat("`") {
            let (literal, rest) = self.rest.split_once('`').expect("a closing backquote");
            self.rest = rest;
            Element::Literal(literal)
        } else if self.eat("attr-dict") {
            Element::AttrDict { keyword: self.eat("-with-keyword") }
        } else if self.eat("functional-type(") {
            let names = self.arguments();
            Element::FunctionalType(names[0], names[1])
        } else if self.eat("struct(") {
            Element::Struct(self.arguments())
        } else if self.eat("custom<") {
            let name = self.word();
            self.expect(">(");
            Element::Custom(name, self.arguments())
        } else if self.eat("(") {
            self.optional_group()
        } else if self.rest.starts_with("type(") {
            Element::Types(self.variable())
        } else {
            Element::Variable(self.variable())
        }
    }

    fn optional_group(&mut self) -> Element {
        let outer_anchor = self.anchor.take();
        let then = self.sequence();
        self.expect(")");
        let anchor = self.anchor.take().unwrap_or_else(|| panic!("a group in the format of {} has no `^`", self.owner));
        let mut otherwise = Vec::new();
        if self.eat(":") {
            self.expect("(");
            otherwise = self.sequence();
            self.expect(")");
        }
        self.expect("?");
        self.anchor = outer_anchor;
        Element::Optional { anchor, then, otherwise }
    }
}
