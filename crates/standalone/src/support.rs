//! Calls of the functions in `support/`. All that they take and return are `i64`s.

use std::collections::BTreeMap;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::{func, util};
use tilery_ir::{Builder, InsertPoint, Ir, Op, SymbolTable, Type, Value};

/// The module from which the functions are imported.
pub(crate) const MODULE: &str = "tilery_model";
/// With the number of arguments after it, the name of a function that launches a kernel.
pub(crate) const DISPATCH: &str = "dispatch";

/// What the program is told when it starts, in this order. The last two are blocks.
#[derive(Clone, Copy)]
pub(crate) enum Address {
    Core,
    Scratch,
    Weights,
}

pub(crate) struct Support {
    /// How many arguments and results each has.
    used: BTreeMap<String, (usize, usize)>,
    /// The global of each [`Address`].
    pub globals: [String; 3],
}

impl Support {
    pub fn new(ir: &mut Ir, module: Op, symbols: &mut SymbolTable) -> Self {
        let mut b = Builder::new(ir, InsertPoint::start(ir, ir.body(module)), ir.location(module).clone());
        let globals = ["__core", "__scratch", "__weights"].map(|stem| {
            let global = util::global(&mut b, "", Type::I64, None);
            symbols.insert(&mut b, global, stem)
        });
        Self { used: BTreeMap::new(), globals }
    }

    pub fn address(&self, b: &mut Builder, which: Address) -> Value {
        util::load_global(b, &self.globals[which as usize], Type::I64)
    }

    pub fn run(&mut self, b: &mut Builder, name: &str, args: &[Value]) {
        self.call(b, name, args, &[]);
    }

    pub fn ask(&mut self, b: &mut Builder, name: &str, args: &[Value]) -> Value {
        self.call(b, name, args, &[Type::I64])[0]
    }

    fn call(&mut self, b: &mut Builder, name: &str, args: &[Value], results: &[Type]) -> Vec<Value> {
        self.used.insert(name.into(), (args.len(), results.len()));
        let args: Vec<Value> = args.iter().map(|&arg| widened(b, arg)).collect();
        func::call(b, &format!("{MODULE}.{name}"), &args, results)
    }

    pub fn uses(&self, name: &str) -> bool {
        self.used.contains_key(name)
    }

    pub fn declare(&self, ir: &mut Ir, module: Op) {
        let mut b = Builder::new(ir, InsertPoint::start(ir, ir.body(module)), ir.location(module).clone());
        for (name, &(args, results)) in &self.used {
            let (ty, body) = (Type::function(vec![Type::I64; args], vec![Type::I64; results]), b.new_region());
            let declaration = b.op(&func::FUNC).attr("sym_name", format!("{MODULE}.{name}")).attr("function_type", ty);
            declaration.attr("sym_visibility", "private").region(body).build();
        }
    }
}

/// Resources and buffer views are left as they are, since they all become `i64`s in the end.
fn widened(b: &mut Builder, value: Value) -> Value {
    match b.ty(value) {
        Type::Index => b.cast(&arith::INDEX_CAST, value, &Type::I64),
        Type::Int(..) => b.cast(&arith::EXTUI, value, &Type::I64),
        _ => value,
    }
}
