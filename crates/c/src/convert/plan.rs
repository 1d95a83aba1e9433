//! Decides which members of a module reach C, and what they are called there.

use crate::names::{Names, identifier};
use crate::{INCLUDE, SYMBOL, text};
use tilery_dialects::function::signature;
use tilery_dialects::{emitc, vm};
use tilery_ir::{HashMap, HashSet, Ir, Op, Result, SymbolTable, Type, reverse_postorder};

pub const DEINIT_FUNCTION: &str = "__deinit";

/// A module that imports come from.
pub struct Provider {
    pub module: String,
    /// Such as `struct m_state`.
    pub state: String,
    /// The member of the setup that points to its state.
    pub member: String,
}

pub struct Plan {
    symbols: SymbolTable,
    pub state: String,
    pub setup: String,
    pub init: String,
    pub deinit: String,
    pub guard: String,
    /// Without those that start and end a state.
    pub exports: Vec<Op>,
    pub initializer: Option<Op>,
    pub deinitializer: Option<Op>,
    /// The functions, imports and constant bytes that an export can reach, in their order.
    pub used: Vec<Op>,
    /// The functions that may be part of a cycle of calls.
    pub recursive: HashSet<Op>,
    pub providers: Vec<Provider>,
    pub names: HashMap<Op, String>,
    /// For each `vm.rodata`, the array of its bytes.
    pub arrays: HashMap<Op, String>,
    pub global_bytes: usize,
    pub global_refs: usize,
}

impl Plan {
    pub fn new(ir: &Ir, module: Op, name: &str) -> Result<Self> {
        let (members, mut names) = (ir.ops(ir.body(module)), Names::new());
        for &member in &members {
            check_member(ir, member)?;
            ir.str_attr(member, SYMBOL).into_iter().for_each(|symbol| names.reserve(symbol));
        }
        let counts = ir.attr(module, "ordinal_counts").and_then(|counts| counts.as_instance(&vm::ORDINAL_COUNTS));
        let count = |name| counts.and_then(|counts| counts.get(name)?.as_int()).unwrap_or_default() as usize;
        let mut plan = Self {
            symbols: SymbolTable::new(ir, module),
            state: names.choose(name, "state"),
            setup: names.choose(name, "setup"),
            init: names.choose(name, "state_init"),
            deinit: names.choose(name, "state_deinit"),
            guard: names.choose(name, "h_included"),
            exports: Vec::new(),
            initializer: None,
            deinitializer: None,
            used: Vec::new(),
            recursive: HashSet::default(),
            providers: Vec::new(),
            names: HashMap::default(),
            arrays: HashMap::default(),
            global_bytes: count("global_bytes"),
            global_refs: count("global_refs"),
        };
        let roots = plan.find_exports(ir, &members)?;
        plan.find_used(ir, &members, roots);
        plan.choose_names(ir, name, names)?;
        Ok(plan)
    }

    pub fn state_type(&self) -> Type {
        emitc::pointer(emitc::opaque(&self.state))
    }

    /// What the attribute of a verified op refers to.
    pub fn target(&self, ir: &Ir, op: Op, attribute: &str) -> Op {
        ir.attr(op, attribute).and_then(|name| self.symbols.resolve(ir, name)).expect("a verified reference resolves")
    }

    /// `None` for an import that takes no state.
    pub fn provider(&self, ir: &Ir, import: Op) -> Option<&Provider> {
        let (module, _) = ir.symbol_name(import)?.split_once('.').filter(|_| ir.attr(import, INCLUDE).is_none())?;
        self.providers.iter().find(|provider| provider.module == module)
    }

    /// Returns the exported functions.
    fn find_exports(&mut self, ir: &Ir, members: &[Op]) -> Result<Vec<Op>> {
        let (mut seen, mut roots) = (HashSet::default(), Vec::new());
        for &export in members.iter().filter(|&&op| ir.is(op, &vm::EXPORT)) {
            let (name, function) = (export_name(ir, export), self.target(ir, export, "function_ref"));
            if !seen.insert(name) {
                return Err(ir.error(export, format!("the name '{name}' is exported twice")));
            }
            let is_bare = signature(ir, function).inputs.is_empty() && signature(ir, function).results.is_empty();
            match name {
                vm::INIT_FUNCTION | DEINIT_FUNCTION if !is_bare => {
                    return Err(ir.error(export, format!("{name} can have neither arguments nor results")));
                }
                vm::INIT_FUNCTION => self.initializer = Some(function),
                DEINIT_FUNCTION => self.deinitializer = Some(function),
                _ => self.exports.push(export),
            }
            roots.push(function);
        }
        Ok(roots)
    }

    fn find_used(&mut self, ir: &Ir, members: &[Op], mut pending: Vec<Op>) {
        let (mut callers, mut open_calls) = (HashMap::<Op, Vec<Op>>::default(), HashMap::<Op, usize>::default());
        while let Some(member) = pending.pop() {
            if open_calls.contains_key(&member) {
                continue;
            }
            let before = pending.len();
            let blocks =
                if ir.is(member, &vm::FUNC) { reverse_postorder(ir, ir.regions(member)[0]) } else { Vec::new() };
            for op in blocks.into_iter().flat_map(|block| ir.iter_ops(block)) {
                let attribute = match ir.name(op) {
                    "vm.const.ref.rodata" => "rodata",
                    "vm.import.resolved" => "import",
                    name if name.starts_with("vm.call") => "callee",
                    _ => continue,
                };
                pending.push(self.target(ir, op, attribute));
            }
            pending[before..].iter().for_each(|&callee| callers.entry(callee).or_default().push(member));
            open_calls.insert(member, pending.len() - before);
        }
        self.used = members.iter().copied().filter(|member| open_calls.contains_key(member)).collect();

        // What is left after peeling off leaves lies on a cycle, or leads to one.
        let mut leaves: Vec<Op> = self.used.iter().copied().filter(|member| open_calls[member] == 0).collect();
        while let Some(leaf) = leaves.pop() {
            for caller in callers.get(&leaf).into_iter().flatten() {
                open_calls.entry(*caller).and_modify(|count| *count -= 1);
                leaves.extend(Some(caller).filter(|caller| open_calls[caller] == 0));
            }
        }
        self.recursive =
            self.used.iter().copied().filter(|op| open_calls[op] > 0 && callers.contains_key(op)).collect();
    }

    /// Names that other files use come first, and of those the ones that need no change.
    fn choose_names(&mut self, ir: &Ir, name: &str, mut names: Names) -> Result<()> {
        let mut public: Vec<(Op, &str, &str)> =
            self.exports.iter().map(|&op| (op, name, export_name(ir, op))).collect();
        for &import in self.used.iter().filter(|&&op| ir.is(op, &vm::IMPORT)) {
            let full_name = ir.symbol_name(import).unwrap_or_default();
            let Some((module, function)) = full_name.split_once('.') else {
                let error = ir.error(import, format!("@{full_name} is declared, but not defined"));
                return Err(error.help("give it a body, or name the module that it comes from, as in @module.function"));
            };
            if ir.attr(import, INCLUDE).is_none() && self.provider(ir, import).is_none() {
                if identifier(module) == identifier(name) {
                    let message = format!("@{full_name} comes from a module with the name that this one has in C");
                    return Err(ir.error(import, message).help("choose another name for the output"));
                }
                let (state, member) = (names.choose(module, "state"), names.choose(module, "module"));
                self.providers.push(Provider { module: module.into(), state: format!("struct {state}"), member });
            }
            match ir.str_attr(import, SYMBOL) {
                Some(symbol) => drop(self.names.insert(import, symbol.into())),
                None => public.push((import, module, function)),
            }
        }
        public.sort_by_key(|(_, _, own)| !Names::is_plain(own));
        self.names.extend(public.into_iter().map(|(op, prefix, own)| (op, names.choose(prefix, own))));
        for &member in &self.used {
            let own = ir.symbol_name(member).unwrap_or_default();
            if ir.is(member, &vm::FUNC) {
                self.names.insert(member, names.choose(name, &format!("func_{own}")));
            } else if ir.is(member, &vm::RODATA) {
                self.names.insert(member, names.choose(name, &format!("rodata_{own}")));
                let given = ir.str_attr(member, SYMBOL).map(String::from);
                self.arrays.insert(member, given.unwrap_or_else(|| names.choose(name, &format!("bytes_{own}"))));
            }
        }
        Ok(())
    }
}

pub fn export_name(ir: &Ir, export: Op) -> &str {
    ir.str_attr(export, "export_name").unwrap_or_default()
}

fn check_member(ir: &Ir, member: Op) -> Result<()> {
    let is_identifier = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    if ir.attr(member, SYMBOL).is_some_and(|symbol| !symbol.as_str().is_some_and(is_identifier)) {
        return Err(ir.error(member, format!("'{SYMBOL}' must be a string that is a name in C")));
    }
    if ir.attr(member, INCLUDE).is_some_and(|header| !header.as_str().is_some_and(text::can_be_included)) {
        return Err(ir.error(member, format!("'{INCLUDE}' must be a string that #include can spell")));
    }
    if ir.is(member, &vm::INITIALIZER) || ir.attr(member, "initial_value").is_some_and(|value| value.bits() != Some(0))
    {
        let error = ir.error(member, "this has yet to become a part of __init");
        return Err(error.help("run iree-vm-transformation-pipeline first"));
    }
    Ok(())
}
