//! A command buffer holds its push constants, so a loop's counter would have it recorded again on every trip, and the
//! length of a growing global on every call. Kernels read such scalars from a small buffer instead, which the host fills
//! before each run. A GPU keeps its push constants: launching a kernel costs more than recording it, and a buffer that the
//! host can fill is slow for a kernel to read. Only those for which Vulkan has no room go this way.

use tilery_abi::hal::MAX_DISPATCH_BINDINGS;
use tilery_dialects::arith::ArithBuilder;
use tilery_dialects::hal::executable as hal;
use tilery_dialects::hal::words;
use tilery_dialects::iree_gpu::VULKAN_PUSH_CONSTANTS;
use tilery_dialects::iree_tensor_ext::Access;
use tilery_dialects::target::Target;
use tilery_dialects::{iree_codegen, memref, stream, util, variants};
use tilery_ir::{Attr, Block, Builder, DYNAMIC, HashMap, HashSet, Ir, Op, Result, SymbolTable, Traits, Type, Value};
use tilery_passes::Pass;

pub static PASS_LOOP_SCALARS_IN_MEMORY: Pass = Pass::new(
    "tilery-pass-loop-scalars-in-memory",
    "Makes kernels read the scalars that change in a loop or a global from a buffer, so that commands are recorded once",
    |ir, module, _| {
        let symbols = SymbolTable::new(ir, module);
        if variants::include_vulkan(ir, module) {
            let moved = excess_scalars(ir, module, &symbols)?;
            move_scalars(ir, module, &symbols, &moved);
            drop_last_constants(ir, module, &symbols, &moved);
        } else if !Target::of(ir, module).is_gpu() {
            let moved = changing_scalars(ir, module, &symbols);
            move_scalars(ir, module, &symbols, &moved);
        }
        Ok(())
    },
);

/// For each export, which of its scalars move. All its dispatches must then agree.
type Moved = HashMap<Op, Vec<bool>>;

fn export_of(ir: &Ir, symbols: &SymbolTable, dispatch: Op) -> Option<Op> {
    symbols.resolve(ir, ir.attr(dispatch, "entry_point")?)
}

/// Those that end beyond the push constants that every Vulkan device has.
fn excess_scalars(ir: &Ir, module: Op, symbols: &SymbolTable) -> Result<Moved> {
    let mut moved = Moved::default();
    for dispatch in ir.find_all(module, &stream::CMD_DISPATCH) {
        let mut end = 0;
        let is_beyond = |&scalar: &Value| {
            end += words::count(ir.ty(scalar)).unwrap_or(0);
            end > VULKAN_PUSH_CONSTANTS
        };
        let flags: Vec<bool> = ir.port(dispatch, "uniform_operands").iter().map(is_beyond).collect();
        let Some(export) = export_of(ir, symbols, dispatch).filter(|_| flags.contains(&true)) else { continue };
        if !can_take_binding(ir, export) {
            let message = format!(
                "this dispatch takes {end} words of scalars, of which Vulkan pushes {VULKAN_PUSH_CONSTANTS}, \
                 and its kernel cannot take a binding for the rest"
            );
            return Err(ir.error(dispatch, message).help("split the operation into several with fewer operands"));
        }
        moved.insert(export, flags);
    }
    Ok(moved)
}

/// The scalars that have moved must be the last.
fn drop_last_constants(ir: &mut Ir, module: Op, symbols: &SymbolTable, moved: &Moved) {
    for dispatch in ir.find_all(module, &stream::CMD_DISPATCH) {
        let Some((&export, flags)) = export_of(ir, symbols, dispatch).and_then(|it| moved.get_key_value(&it)) else {
            continue;
        };
        let kept = ir.port(dispatch, "uniform_operands")[..flags.partition_point(|&moves| !moves)].to_vec();
        let count: usize = kept.iter().filter_map(|&scalar| words::count(ir.ty(scalar))).sum();
        ir.set_port(dispatch, "uniform_operands", &kept);
        for export in variants::in_each_variant(ir, export) {
            ir.set_attr(export, "constants", Attr::index(count as i64));
        }
    }
}

fn changing_scalars(ir: &Ir, module: Op, symbols: &SymbolTable) -> Moved {
    let functions: Vec<Op> = ir.iter_ops(ir.body(module)).filter(|&op| ir.has(op, Traits::FUNCTION)).collect();
    let looping: HashSet<Block> = functions.iter().flat_map(|&function| blocks_in_loops(ir, function)).collect();
    let variables = ir.iter_ops(ir.body(module)).filter(|&op| ir.is(op, &util::GLOBAL) && util::is_mutable(ir, op));
    let changing =
        Changing { looping, variables: variables.filter_map(|op| ir.symbol_name(op)).map(String::from).collect() };
    let executes: Vec<Op> =
        functions.iter().flat_map(|&function| ir.find_all(function, &stream::CMD_EXECUTE)).collect();

    let mut moved = Moved::default();
    for &execute in executes.iter().filter(|&&op| changing.may_matter_to(ir, op)) {
        let dispatches = ir.find_all(execute, &stream::CMD_DISPATCH);
        let dispatches: Vec<(Op, Op)> =
            dispatches.into_iter().filter_map(|op| Some((op, export_of(ir, symbols, op)?))).collect();
        // Whatever also changes sizes has the commands recorded again in any case.
        let sizes = dispatches.iter().flat_map(|&(dispatch, export)| {
            let counts = variants::in_each_variant(ir, export).into_iter().filter_map(|op| ir.child_blocks(op).next());
            let args = counts.flat_map(move |count| ir.args(count).iter().zip(ir.port(dispatch, "workload")));
            let used = args.filter(|(arg, _)| !ir.uses(**arg).is_empty());
            used.map(|(_, value)| value).chain(ir.port(dispatch, "resource_lengths")).copied()
        });
        let of_sizes = changing.roots(ir, sizes.collect());
        for (dispatch, export) in dispatches.into_iter().filter(|&(_, export)| can_take_binding(ir, export)) {
            let scalars = ir.port(dispatch, "uniform_operands");
            for (position, &scalar) in scalars.iter().enumerate() {
                if !changing.roots(ir, vec![scalar]).is_subset(&of_sizes) {
                    let flags = moved.entry(export).or_default();
                    flags.resize(flags.len().max(scalars.len()), false);
                    flags[position] = true;
                }
            }
        }
    }
    moved
}

fn move_scalars(ir: &mut Ir, module: Op, symbols: &SymbolTable, moved: &Moved) {
    let mut changed = HashSet::default();
    for execute in ir.find_all(module, &stream::CMD_EXECUTE) {
        let mut buffers: HashMap<Vec<Value>, [Value; 3]> = HashMap::default();
        for dispatch in ir.find_all(execute, &stream::CMD_DISPATCH) {
            let Some((&export, flags)) =
                export_of(ir, symbols, dispatch).and_then(|export| moved.get_key_value(&export))
            else {
                continue;
            };
            let mut scalars = ir.port(dispatch, "uniform_operands").to_vec();
            if changed.insert(export) {
                for export in variants::in_each_variant(ir, export) {
                    read_from_binding(ir, export, &ir.types(&scalars), flags);
                }
            }
            let (mut b, mut stored) = (Builder::before(ir, execute), Vec::new());
            for (scalar, _) in scalars.iter_mut().zip(flags).filter(|(_, moves)| **moves) {
                let ty = b.ty(*scalar).clone();
                stored.push(std::mem::replace(scalar, b.number(0.0, &ty)));
            }
            let range = *buffers.entry(stored).or_insert_with_key(|stored| filled_buffer(&mut b, stored));
            ir.set_port(dispatch, "uniform_operands", &scalars);
            for (port, value) in ["resources", "resource_offsets", "resource_lengths"].into_iter().zip(range) {
                ir.set_port(dispatch, port, &[ir.port(dispatch, port), &[value]].concat());
            }
            let accesses = [ir.array_attr(dispatch, "resource_accesses"), &[Access::ReadOnly as i64]].concat();
            ir.set_attr(dispatch, "resource_accesses", Attr::i64_array(accesses));
        }
    }
}

/// The blocks from a loop's header to a branch back to it.
fn blocks_in_loops(ir: &Ir, function: Op) -> HashSet<Block> {
    let blocks = tilery_ir::reverse_postorder(ir, ir.regions(function)[0]);
    let order: HashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
    let (mut predecessors, mut back_edges) = (HashMap::<Block, Vec<Block>>::default(), Vec::new());
    for &block in &blocks {
        for &successor in ir.successors(ir.terminator(block)) {
            predecessors.entry(successor).or_default().push(block);
            back_edges.extend((order[&successor] <= order[&block]).then_some((block, successor)));
        }
    }
    let members = |(last, header): (Block, Block)| {
        let (mut members, mut pending) = (HashSet::from_iter([header]), vec![last]);
        while let Some(block) = pending.pop() {
            if members.insert(block) {
                pending.extend(predecessors.get(&block).into_iter().flatten());
            }
        }
        members
    };
    back_edges.into_iter().flat_map(members).collect()
}

/// Where the scalars that differ from one run of some commands to the next come from.
struct Changing {
    looping: HashSet<Block>,
    variables: HashSet<String>,
}

impl Changing {
    fn may_matter_to(&self, ir: &Ir, execute: Op) -> bool {
        !self.variables.is_empty() || ir.block_of(execute).is_some_and(|block| self.looping.contains(&block))
    }

    /// What the values are computed from, by arithmetic, that is defined in a loop or held by a mutable global.
    fn roots(&self, ir: &Ir, mut pending: Vec<Value>) -> HashSet<Value> {
        let (mut seen, mut roots) = (HashSet::default(), HashSet::default());
        while let Some(value) = pending.pop() {
            let is_in_loop = ir.defining_block(value).is_some_and(|block| self.looping.contains(&block));
            let load = ir.produced_by(value, &util::GLOBAL_LOAD);
            // Branches carry the values of globals as the arguments of blocks.
            let is_merged =
                ir.producer(value).is_none() && ir.defining_block(value).is_some_and(|block| !is_entry(ir, block));
            let is_variable = load.is_some_and(|load| self.variables.contains(util::global_name(ir, load)))
                || (is_merged && !self.variables.is_empty());
            match ir.producer(value).filter(|&op| ["arith", "math"].contains(&ir.def(op).dialect())) {
                Some(op) => pending.extend(ir.operands(op).iter().filter(|&&operand| seen.insert(operand))),
                None if is_in_loop || is_variable => {
                    roots.insert(value);
                }
                None => {}
            }
        }
        roots
    }
}

fn is_entry(ir: &Ir, block: Block) -> bool {
    ir.region_of(block).is_some_and(|region| ir.blocks(region)[0] == block)
}

fn kernel_of(ir: &Ir, export: Op) -> Option<Op> {
    ir.find_symbol(hal::inner_module(ir, ir.parent(export)?)?, ir.symbol_name(export)?)
}

fn can_take_binding(ir: &Ir, export: Op) -> bool {
    let has_room = ir.int_attr(export, "bindings").is_some_and(|count| (count as usize) < MAX_DISPATCH_BINDINGS);
    // The specializations of a kernel share one interface.
    let is_alone = ir.attr(export, iree_codegen::CONDITION_ATTR).is_none();
    has_room
        && is_alone
        && variants::in_each_variant(ir, export).into_iter().all(|export| kernel_of(ir, export).is_some())
}

/// The other push constants keep their ordinals.
fn read_from_binding(ir: &mut Ir, export: Op, scalars: &[Type], moves: &[bool]) {
    let by_word = scalars.iter().zip(moves).flat_map(|(ty, &moves)| vec![moves; words::count(ty).unwrap_or(0)]);
    let ordinals: Vec<i64> = by_word.zip(0..).filter_map(|(moves, ordinal)| moves.then_some(ordinal)).collect();
    let binding = ir.int_attr(export, "bindings").unwrap_or_default();
    ir.set_attr(export, "bindings", Attr::index(binding + 1));
    if let Some(count) = ir.str_attr(export, "tilery.flops").map(|count| count_from_binding(count, moves)) {
        ir.set_attr(export, "tilery.flops", count.as_str());
    }
    for load in ir.find_all(kernel_of(ir, export).expect("it was found before"), &hal::CONSTANT_LOAD) {
        if let Some(place) = ordinals.iter().position(|&ordinal| Some(ordinal) == ir.int_attr(load, "ordinal")) {
            let mut b = Builder::before(ir, load);
            let (count, place) = (b.index(ordinals.len() as i64), b.index(place as i64));
            let memory = hal::binding_subspan(&mut b, binding as usize, Type::memref([DYNAMIC], Type::I32), &[count]);
            let word = memref::load(&mut b, memory, place);
            ir.replace_op(load, &[word]);
        }
    }
}

/// In a profile's count of operations, `w2` is the third of the push constants and `m0` the first scalar in memory.
fn count_from_binding(count: &str, moves: &[bool]) -> String {
    let factor = |text: &str| match text.strip_prefix('w').and_then(|position| moves.get(..=position.parse().ok()?)) {
        Some([earlier @ .., true]) => format!("m{}", earlier.iter().filter(|&&moves| moves).count()),
        _ => text.to_string(),
    };
    let term = |text: &str| text.split('*').map(factor).collect::<Vec<_>>().join("*");
    count.split('+').map(term).collect::<Vec<_>>().join("+")
}

/// A resource with the scalars' words, its offset and its length.
fn filled_buffer(b: &mut Builder, scalars: &[Value]) -> [Value; 3] {
    let words: Vec<Value> = scalars.iter().flat_map(|&scalar| words::split(b, scalar)).collect();
    let length = b.index(4 * words.len() as i64);
    let buffer = b.op(&stream::RESOURCE_ALLOC).operand(length).value(stream::resource());
    for (word, place) in words.into_iter().zip(0..) {
        let offset = b.index(4 * place);
        b.op(&stream::RESOURCE_STORE).operands(&[word, buffer, offset]).build();
    }
    [buffer, b.index(0), length]
}
