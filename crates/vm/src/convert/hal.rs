//! Turns `hal` ops into calls of the imports of the same names.

use super::emit::{Emitter, register_type};
use Arg::*;
use std::collections::BTreeMap;
use tilery_abi::hal::*;
use tilery_dialects::hal::{self, channel, host};
use tilery_dialects::vm;
use tilery_ir::definition::TypeRule;
use tilery_ir::{Attr, Attrs, Builder, HashMap, Ir, Mapping, Op, OpDef, SymbolTable, Type, Value};

/// Where one argument of an import comes from.
enum Arg {
    Port(&'static str),
    /// A count, passed as an `i32`. One that does not fit becomes the largest, which the runtime refuses.
    Narrow(&'static str),
    /// The port's value if that is a slot of the binding table, or else 0.
    Slot(&'static str),
    /// The port's value if that is a buffer, or else null.
    Direct(&'static str),
    Int(u32),
    Long(i64),
    IntAttr(&'static str),
    /// The first for a staging buffer, and else the second.
    IfStaging(u32, u32),
    /// The bytes of an attribute.
    Bytes(&'static str),
    /// The bytes of an attribute of the binary that `target` names.
    OfBinary(&'static str),
    Null(fn() -> Type),
    /// One tuple for each value of the port.
    List(&'static str, &'static [Arg]),
}

/// Mapped for a while, and accessed in any order.
const USAGE_MAPPING: u32 = 0x900_0000;

const QUEUE: Arg = Long(ANY_QUEUE);
const NO_FLAGS: Arg = Long(0);
const START: Arg = Long(0);
const NO_WAIT: Arg = Null(|| vm::ref_to(host::fence()));
const MEMORY: Arg = Int(MEMORY_DEVICE_LOCAL);
const DENSE: Arg = Int(ENCODING_DENSE_ROW_MAJOR);
const SHAPE: Arg = List("shape", &[Port("shape")]);
const ONLY_TRY: Arg = Int(1);
const READ_ACCESS: Arg = Int(1);
const PATTERN_BYTES: Arg = Int(4);
const LAUNCHERS: Arg = Int(tilery_abi::collective::FROM_LAUNCHER as u32);
const NO_TIMEOUT: Arg = Int(u32::MAX);

#[rustfmt::skip]
static CALLS: &[(&OpDef, &[Arg])] = &[
    (&host::DEVICES_GET, &[IntAttr("index")]),
    (&host::DEVICE_ALLOCATOR, &[Port("device")]),
    (&host::DEVICE_QUERY, &[Port("device"), Bytes("category"), Bytes("key")]),
    (&host::QUEUE_READ, &[
        Port("device"), QUEUE, NO_WAIT, Port("signal"), Port("file"), START, Port("buffer"), START, Port("length"),
        NO_FLAGS,
    ]),
    (&host::QUEUE_COPY, &[
        Port("device"), QUEUE, NO_WAIT, Port("signal"), Port("source"), Port("source_offset"), Port("target"),
        Port("target_offset"), Port("length"), NO_FLAGS,
    ]),
    (&host::QUEUE_EXECUTE_INDIRECT, &[
        Port("device"), QUEUE, NO_WAIT, Port("signal"), Port("commands"), NO_FLAGS,
        List("bindings", &[Port("bindings"), START, Long(WHOLE_BUFFER)]),
    ]),
    (&host::ALLOCATOR_ALLOCATE, &[
        Port("allocator"), QUEUE, IfStaging(MEMORY_HOST_STAGING, MEMORY_DEVICE_LOCAL),
        IfStaging(USAGE_DEFAULT | USAGE_MAPPING, USAGE_DEFAULT), Port("size"),
    ]),
    (&host::ALLOCATOR_IMPORT, &[
        Port("allocator"), ONLY_TRY, QUEUE, MEMORY, Int(USAGE_DEFAULT | USAGE_IMMUTABLE), Port("data"), START,
        Port("length"),
    ]),
    (&host::FILE_FROM_MEMORY, &[Port("device"), QUEUE, READ_ACCESS, Port("data"), START, Port("length"), Int(0)]),
    (&host::BUFFER_SUBSPAN, &[Port("buffer"), Port("offset"), Port("length")]),
    (&host::BUFFER_LENGTH, &[Port("buffer")]),
    (&host::BUFFER_LOAD, &[Port("buffer"), Port("offset"), IntAttr("length")]),
    (&host::BUFFER_STORE, &[Port("value"), Port("buffer"), Port("offset"), Int(4)]),
    (&host::BUFFER_VIEW_CREATE, &[Port("buffer"), START, Port("length"), IntAttr("element_type"), DENSE, SHAPE]),
    (&host::BUFFER_VIEW_ASSERT, &[Port("view"), Bytes("message"), IntAttr("element_type"), DENSE, SHAPE]),
    (&host::BUFFER_VIEW_TRACE, &[Bytes("key"), List("views", &[Port("views")])]),
    (&host::BUFFER_VIEW_BUFFER, &[Port("view")]),
    (&host::BUFFER_VIEW_RANK, &[Port("view")]),
    (&hal::BUFFER_VIEW_DIM, &[Port("buffer_view"), IntAttr("index")]),
    (&host::EXECUTABLE_CREATE, &[Port("device"), QUEUE, OfBinary("format"), OfBinary("data"), Null(vm::buffer)]),
    (&host::EXECUTABLE_LOOKUP_FUNCTION, &[Port("executable"), Bytes("name")]),
    (&host::COMMAND_BUFFER_CREATE, &[
        Port("device"), Int(COMMAND_BUFFER_REUSABLE), Int(COMMAND_CATEGORIES_ALL), QUEUE, IntAttr("binding_capacity"),
    ]),
    (&host::FINALIZE, &[Port("commands")]),
    (&host::EXECUTION_BARRIER, &[Port("commands"), Int(BARRIER_SOURCE_STAGES), Int(BARRIER_TARGET_STAGES), NO_FLAGS]),
    (&host::BEGIN_DEBUG_GROUP, &[Port("commands"), Port("label")]),
    (&host::END_DEBUG_GROUP, &[Port("commands")]),
    (&host::FILL_BUFFER, &[
        Port("commands"), Direct("target"), Port("target_offset"), Port("length"), Slot("target"), Port("pattern"),
        PATTERN_BYTES, NO_FLAGS,
    ]),
    (&host::COPY_BUFFER, &[
        Port("commands"), Slot("source"), Slot("target"), Direct("source"), Port("source_offset"), Direct("target"),
        Port("target_offset"), Port("length"), NO_FLAGS,
    ]),
    (&host::DISPATCH, &[
        Port("commands"), Port("executable"), Port("function"), Narrow("x"), Narrow("y"), Narrow("z"), NO_FLAGS,
        List("constants", &[Port("constants")]),
        List("bindings", &[Int(0), Slot("bindings"), Direct("bindings"), Port("offsets"), Port("lengths")]),
    ]),
    (&channel::CREATE, &[Port("device"), QUEUE, NO_FLAGS, Null(vm::buffer), Bytes("group"), LAUNCHERS, LAUNCHERS]),
    (&channel::SPLIT, &[Port("channel"), Port("color"), Port("key"), NO_FLAGS]),
    (&channel::RANK_AND_COUNT, &[Port("channel")]),
    (&channel::COLLECTIVE, &[
        Port("commands"), Port("channel"), IntAttr("op"), Port("param"), Slot("send"), Slot("recv"), Direct("send"),
        Direct("recv"), Port("send_offset"), Port("send_length"), Port("recv_offset"), Port("recv_length"),
        Port("element_count"),
    ]),
    (&host::FENCE_CREATE, &[Port("device"), NO_FLAGS]),
    (&host::FENCE_AWAIT, &[NO_TIMEOUT, NO_FLAGS, List("fences", &[Port("fences")])]),
];

impl Arg {
    fn ty(&self, def: &OpDef) -> Type {
        match *self {
            Port(name) => match def.operands.iter().find(|port| port.name == name).map(|port| port.rule) {
                Some(TypeRule::Exactly(ty)) => register_type(&ty()).expect("a register can hold it"),
                _ => panic!("{} has no operand {name} of one type", def.name),
            },
            Narrow(_) | Slot(_) | Int(_) | IntAttr(_) | IfStaging(..) => Type::I32,
            Long(_) => Type::I64,
            Direct(_) => vm::ref_to(host::buffer()),
            Bytes(_) | OfBinary(_) => vm::buffer(),
            Null(ty) => ty(),
            List(_, [only]) => only.ty(def),
            List(_, parts) => Type::Tuple(parts.iter().map(|part| part.ty(def)).collect::<Vec<_>>().into()),
        }
    }
}

/// The imports that were called so far.
pub(super) struct Imports {
    /// Those that the program declares itself, by name.
    pub external: HashMap<String, Op>,
    symbols: SymbolTable,
    declarations: BTreeMap<&'static str, Attrs>,
}

impl Imports {
    pub fn new(ir: &Ir, module: Op) -> Self {
        Self { external: HashMap::default(), symbols: SymbolTable::new(ir, module), declarations: BTreeMap::new() }
    }

    /// Builds the call for `op`, whose results are held as `results`. `None` unless it stands for an import.
    pub fn call(&mut self, e: &mut Emitter, op: Op, values: &Mapping, mut results: Vec<Type>) -> Option<Vec<Value>> {
        let &(def, args) = CALLS.iter().find(|(def, _)| e.is(op, def))?;
        // The import itself tells of failure with a null buffer.
        let reports_success = def == &host::ALLOCATOR_IMPORT;
        results.drain(..usize::from(reports_success));

        let (mut operands, mut segments) = (Vec::new(), Vec::new());
        for arg in args {
            let (size, parts) = match *arg {
                List(port, parts) => (e.port(op, port).len() as i64, parts),
                _ => (vm::FIXED, std::slice::from_ref(arg)),
            };
            for index in 0..size.unsigned_abs() as usize {
                operands.extend(parts.iter().map(|part| self.argument(e, op, values, part, index)));
            }
            segments.push((size, arg.ty(def)));
        }
        self.declarations.entry(def.name).or_insert_with(|| declaration(def, &segments, &results));
        let call = match segments.iter().all(|&(size, _)| size == vm::FIXED) {
            true => e.op(&vm::CALL),
            false => e.op(&vm::CALL_VARIADIC).attrs(vm::segment_attrs(segments)),
        };
        let call = call.attr("callee", Attr::symbol(def.name)).operands(&operands).results(results).build();
        let mut results = e.results(call).to_vec();
        if reports_success {
            results.insert(0, e.emit("cmp.nz.ref", &results));
        }
        Some(results)
    }

    fn argument(&self, e: &mut Emitter, op: Op, values: &Mapping, arg: &Arg, index: usize) -> Value {
        let operand = |e: &Emitter, port: &str| values.get(e.port(op, port)[index]);
        let is_slot = |e: &Emitter, port: &str| *e.ty(operand(e, port)) == Type::I32;
        match *arg {
            Port(port) => operand(e, port),
            Slot(port) if is_slot(e, port) => operand(e, port),
            Direct(port) if !is_slot(e, port) => operand(e, port),
            Narrow(port) => match e.constant_int(e.get(op, port)) {
                Some(known) => e.int(u32::try_from(known).map_or(-1, i64::from), Type::I32),
                None => {
                    let most = e.int(u32::MAX.into(), Type::I64);
                    let count = e.emit("min.i64.u", &[operand(e, port), most]);
                    e.emit("trunc.i64.i32", &[count])
                }
            },
            Slot(_) => e.int(0, Type::I32),
            Int(value) => e.int(value.into(), Type::I32),
            IfStaging(staging, other) => {
                let value = if e.attr(op, host::STAGING_ATTR).is_some() { staging } else { other };
                e.int(value.into(), Type::I32)
            }
            Long(value) => e.int(value, Type::I64),
            IntAttr(name) => e.int(e.int_attr(op, name).unwrap_or_default(), Type::I32),
            Direct(_) | Null(_) => {
                let ty = arg.ty(e.def(op));
                e.op(vm::instruction("const.ref.zero")).value(ty)
            }
            Bytes(name) => inline_bytes(e, op, name),
            OfBinary(name) => {
                let binary = e.attr(op, "target").and_then(|target| self.symbols.resolve(e, target));
                inline_bytes(e, binary.expect("a verified reference resolves"), name)
            }
            List(..) => unreachable!("lists do not nest"),
        }
    }

    /// Has an import of another module declared.
    pub fn require(&mut self, name: &'static str, ty: Type) {
        self.declarations.entry(name).or_insert_with(|| Attrs::default().with("function_type", ty));
    }

    pub fn declare(self, b: &mut Builder) {
        for (name, attrs) in self.declarations {
            let body = b.new_region();
            let import = b
                .op(&vm::IMPORT)
                .attr("sym_name", name)
                .attr("sym_visibility", "private")
                .attrs(attrs)
                .region(body)
                .build();
            let of_parameters = tilery_abi::parameters::Function::from_name(name);
            let signature = of_parameters.map_or_else(|| provided(name).signature, |function| function.signature());
            debug_assert_eq!(crate::bytecode::signature_string(b, import), signature, "{name}");
        }
    }
}

fn inline_bytes(e: &mut Emitter, holder: Op, name: &str) -> Value {
    let value = e.attr(holder, name).expect("the attribute is required").clone();
    e.rodata(value)
}

fn provided(name: &str) -> &'static Import {
    Function::from_name(&name["hal.".len()..]).expect("the op is named after an import").import()
}

fn declaration(def: &OpDef, segments: &[(i64, Type)], results: &[Type]) -> Attrs {
    let inputs = segments.iter().map(|(_, ty)| ty.clone()).collect();
    let mut attrs = Attrs::default().with("function_type", Type::function(inputs, results.to_vec()));
    if segments.iter().any(|&(size, _)| size != vm::FIXED) {
        let variadic = Attrs::default().with("vm.variadic", Attr::Unit);
        let parameters =
            segments.iter().map(|&(size, _)| if size == vm::FIXED { Attrs::default() } else { variadic.clone() });
        attrs.set("arg_attrs", Attr::array(parameters));
    }
    let import = provided(def.name);
    if import.minimum_version > 0 {
        attrs.set("minimum_version", Attr::i32(import.minimum_version as i32));
    }
    if import.function == Function::FenceAwait {
        attrs.set("vm.yield", Attr::Unit);
    }
    attrs
}
