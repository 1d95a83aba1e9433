//! Converts each stream op into calls of the support functions.

use crate::interface::Export;
use crate::plan::{Place, Plan};
use crate::support::{Address, DISPATCH, Support};
use crate::weights::{self, Weights};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::hal::{executable, host, words};
use tilery_dialects::iree_codegen;
use tilery_dialects::{cf, function, stream};
use tilery_ir::{Builder, DYNAMIC, HashMap, Ir, Mapping, Op, Result, SymbolTable, Type, Value};

pub(crate) struct Converter<'a> {
    symbols: &'a SymbolTable,
    plan: &'a Plan,
    support: &'a mut Support,
    /// The block that an export is given for a result, by the function and the result's position.
    results: HashMap<(Op, usize), Value>,
    /// The block that each `stream.tensor.export` fills.
    destinations: HashMap<Op, Value>,
    ordinals: HashMap<Op, usize>,
    /// The exports of executables, by ordinal.
    pub kernels: Vec<Op>,
    pub weights: Weights,
    /// How many blocks describe constants.
    pub views: usize,
}

fn number(b: &mut Builder, value: usize) -> Value {
    b.int(value as i64, &Type::I64)
}

impl<'a> Converter<'a> {
    pub fn new(symbols: &'a SymbolTable, plan: &'a Plan, support: &'a mut Support) -> Self {
        let (results, destinations, ordinals, kernels, weights) = Default::default();
        Self { symbols, plan, support, results, destinations, ordinals, kernels, weights, views: 0 }
    }

    /// Turns the tensor results of an export into arguments.
    pub fn take_results(&mut self, ir: &mut Ir, export: &Export) {
        let (function, entry) = (export.function, ir.body(export.function));
        let (tensors, scalars): (Vec<usize>, Vec<usize>) =
            (0..export.outputs.len()).partition(|&index| export.outputs[index].ty.is_tensor());
        self.results.extend(tensors.iter().map(|&index| ((function, index), ir.add_arg(entry, Type::I64))));
        for end in function::returns(ir, function) {
            let returned = ir.operands(end).to_vec();
            let destination = |&index: &usize| Some((ir.producer(returned[index])?, self.results[&(function, index)]));
            self.destinations.extend(tensors.iter().filter_map(destination));
            ir.set_operands(end, &scalars.iter().map(|&index| returned[index]).collect::<Vec<_>>());
        }
        let results = scalars.iter().map(|&index| export.outputs[index].ty.clone()).collect();
        function::set_signature(ir, function, ir.types(ir.args(entry)), results);
    }

    /// Users go first, while it shows where their resources come from.
    pub fn convert_all(&mut self, ir: &mut Ir, ops: &[Op]) -> Result<()> {
        let order =
            [&stream::TENSOR_IMPORT, &stream::RESOURCE_SUBVIEW, &stream::RESOURCE_CONSTANT, &stream::RESOURCE_ALLOC];
        let mut ops: Vec<Op> = ops.iter().copied().filter(|&op| ir.def(op).dialect() == "stream").collect();
        ops.sort_by_key(|&op| (order.iter().position(|def| ir.is(op, def)), ir.is(op, &stream::TENSOR_DIM)));
        for op in ops {
            match self.convert(&mut Builder::before(ir, op), op)? {
                Some(value) => ir.replace_op(op, &[value]),
                None => ir.erase(op),
            }
        }
        Ok(())
    }

    fn convert(&mut self, b: &mut Builder, op: Op) -> Result<Option<Value>> {
        let operands = b.operands(op).to_vec();
        Ok(match b.name(op) {
            "stream.cmd.execute" => {
                b.ops(b.body(op)).into_iter().try_for_each(|command| self.command(b, command))?;
                None
            }
            "stream.resource.size" => Some(self.size(b, operands[0])),
            "stream.resource.load" => Some(self.load(b, op)?),
            "stream.tensor.dim" => {
                let axis = b.int_attr(op, "index").unwrap_or_default() as usize;
                Some(self.dim(b, operands[0], axis))
            }
            "stream.tensor.import" => Some(self.import(b, op)),
            "stream.tensor.export" => {
                self.export(b, op);
                None
            }
            _ if b.results(op).len() == 1 && b.is_unused(op) => None,
            "stream.resource.alloc" => Some(self.allocate(b, op)),
            "stream.resource.subview" => {
                let location = self.locate(b, b.result(op));
                Some(self.view(b, location, operands[2]))
            }
            "stream.resource.constant" => {
                let (offset, size) = (self.weights.add(b, op), weights::size_of(b, op));
                let (location, size) =
                    ([self.support.address(b, Address::Weights), number(b, offset)], number(b, size));
                Some(self.view(b, location, size))
            }
            name => {
                return Err(b
                    .error(op, format!("'{name}' is not a command yet"))
                    .help("run the stream pipeline first"));
            }
        })
    }

    /// A block and an offset in it.
    fn locate(&mut self, b: &mut Builder, resource: Value) -> [Value; 2] {
        if let Some(subview) = b.produced_by(resource, &stream::RESOURCE_SUBVIEW) {
            return self.locate_at(b, b.get(subview, "source"), b.get(subview, "offset"));
        }
        match b.producer(resource).and_then(|alloc| Some((b.parent(alloc)?, self.plan.places.get(&alloc)?))) {
            Some((_, &Place::Scratch(offset))) => [self.support.address(b, Address::Scratch), b.index(offset)],
            Some((function, &Place::Result(index))) => [self.results[&(function, index)], b.index(0)],
            _ => [resource, b.index(0)],
        }
    }

    fn locate_at(&mut self, b: &mut Builder, resource: Value, offset: Value) -> [Value; 2] {
        let [block, start] = self.locate(b, resource);
        [block, b.binary(&arith::ADDI, start, offset)]
    }

    fn size(&mut self, b: &mut Builder, resource: Value) -> Value {
        let made = |def, port| b.produced_by(resource, def).map(|op| b.get(op, port));
        made(&stream::RESOURCE_ALLOC, "size").or(made(&stream::RESOURCE_SUBVIEW, "length")).unwrap_or_else(|| {
            let size = self.support.ask(b, "size", &[resource]);
            b.cast(&arith::INDEX_CAST, size, &Type::Index)
        })
    }

    fn load(&mut self, b: &mut Builder, op: Op) -> Result<Value> {
        let (resource, offset, ty) = (b.get(op, "source"), b.get(op, "offset"), b.ty(b.result(op)).clone());
        let bytes = words::count(&ty).and(ty.storage_bytes());
        let bytes = bytes.ok_or_else(|| b.error(op, format!("the host cannot read {ty} from a tensor")))?;
        let (size, bytes) = (self.size(b, resource), b.index(bytes as i64));
        // The offset may come from data.
        let (room, starts_inside) = (b.binary(&arith::SUBI, size, offset), b.cmpi(IntPredicate::Ule, offset, size));
        let has_room = b.cmpi(IntPredicate::Ule, bytes, room);
        let is_inside = b.binary(&arith::ANDI, starts_inside, has_room);
        cf::assert(b, is_inside, "an element lies outside its tensor");
        let [block, offset] = self.locate_at(b, resource, offset);
        let bits = self.support.ask(b, "load", &[block, offset, bytes]);
        Ok(words::join(b, &[bits], &ty))
    }

    fn dim(&mut self, b: &mut Builder, view: Value, axis: usize) -> Value {
        let axis = number(b, axis);
        let size = self.support.ask(b, "dim", &[view, axis]);
        b.cast(&arith::INDEX_CAST, size, &Type::Index)
    }

    /// Types and static sizes are right by the C signature.
    fn import(&mut self, b: &mut Builder, op: Op) -> Value {
        let (view, name) = (b.get(op, "source"), b.str_attr(op, "name").unwrap_or("a tensor").to_string());
        for (axis, wanted) in dynamic_dims(b, op) {
            let given = self.dim(b, view, axis);
            let is_equal = b.cmpi(IntPredicate::Eq, given, wanted);
            cf::assert(b, is_equal, format!("{name} has the wrong size along axis {axis}"));
        }
        view
    }

    fn export(&mut self, b: &mut Builder, op: Op) {
        let (block, size) = (self.destinations[&op], b.get(op, "size"));
        for (axis, size) in dynamic_dims(b, op) {
            let axis = number(b, axis);
            self.support.run(b, "set_dim", &[block, axis, size]);
        }
        if !stream::encoding(b, op).has_static_shape() {
            self.support.run(b, "allocate_result", &[block, size]);
        }
        let ([source, from], start) = (self.locate(b, b.get(op, "source")), number(b, 0));
        if source != block {
            self.support.run(b, "copy", &[block, start, source, from, size]);
        }
    }

    fn allocate(&mut self, b: &mut Builder, op: Op) -> Value {
        let (core, size) = (self.support.address(b, Address::Core), b.get(op, "size"));
        let Place::Slot(capacity) = self.plan.places[&op] else {
            return self.support.ask(b, "allocate", &[core, size]);
        };
        let capacity = b.index(capacity);
        self.support.ask(b, "take_slot", &[core, capacity, size])
    }

    fn view(&mut self, b: &mut Builder, [block, offset]: [Value; 2], size: Value) -> Value {
        let args = [self.support.address(b, Address::Core), number(b, self.views), block, offset, size];
        self.views += 1;
        self.support.ask(b, "view", &args)
    }

    fn command(&mut self, b: &mut Builder, op: Op) -> Result<()> {
        b.loc = b.location(op).clone();
        if b.is(op, &stream::CMD_DISPATCH) {
            return self.dispatch(b, op);
        }
        let target = self.locate_at(b, b.get(op, "target"), b.get(op, "target_offset"));
        let (name, source) = if b.is(op, &stream::CMD_FILL) {
            ("fill", vec![b.get(op, "pattern")])
        } else {
            ("copy", self.locate_at(b, b.get(op, "source"), b.get(op, "source_offset")).into())
        };
        self.support.run(b, name, &[&target[..], &source, &[b.get(op, "length")]].concat());
        Ok(())
    }

    fn dispatch(&mut self, b: &mut Builder, op: Op) -> Result<()> {
        let export = b.attr(op, "entry_point").and_then(|reference| self.symbols.resolve(b, reference));
        let export = export.filter(|&export| b.is(export, &executable::EXPORT));
        let export = export.ok_or_else(|| b.error(op, "the executable has no interface yet"))?;
        let (core, ranges, mut constants) =
            (self.support.address(b, Address::Core), stream::bound_ranges(b, op), Vec::new());
        for scalar in b.port(op, "uniform_operands").to_vec() {
            let ty = b.ty(scalar);
            words::count(ty).ok_or_else(|| b.error(op, format!("a kernel cannot be passed {ty}")))?;
            constants.extend(words::split(b, scalar));
        }
        let wanted = ["constants", "bindings"].map(|name| b.int_attr(export, name).unwrap_or_default() as usize);
        if wanted != [constants.len(), ranges.len()] {
            return Err(
                b.error(op, format!("the kernel takes {} words of scalars and {} bindings", wanted[0], wanted[1]))
            );
        }
        let (workload, mut offers) = (b.port(op, "workload").to_vec(), Vec::new());
        for export in iree_codegen::specializations(b, export) {
            let ordinal = *self.ordinals.entry(export).or_insert_with(|| {
                self.kernels.push(export);
                self.kernels.len() - 1
            });
            offers.push((export, [vec![number(b, ordinal)], workgroup_counts(b, op, export)?].concat()));
        }
        let launch = iree_codegen::select_specialization(b, &workload, offers);
        let fixed = [vec![core], launch, vec![number(b, constants.len())]];
        let bindings = ranges.iter().flat_map(|range| self.locate_at(b, range.resource, range.offset));
        let args: Vec<Value> = fixed.into_iter().flatten().chain(constants).chain(bindings).collect();
        self.support.run(b, &format!("{DISPATCH}{}", args.len()), &args);
        Ok(())
    }
}

/// Of an import or an export, with their axes.
fn dynamic_dims(ir: &Ir, op: Op) -> Vec<(usize, Value)> {
    let shape = stream::encoding(ir, op).shape();
    (0..shape.len()).filter(|&axis| shape[axis] == DYNAMIC).zip(ir.port(op, "dims").iter().copied()).collect()
}

fn workgroup_counts(b: &mut Builder, dispatch: Op, export: Op) -> Result<Vec<Value>> {
    let (workload, mut mapping) = (b.port(dispatch, "workload"), Mapping::default());
    let block = match *b.blocks(b.regions(export)[0]) {
        [block] if b.args(block).len() == workload.len() => block,
        _ => return Err(b.error(dispatch, "the export needs a count of one block that takes this workload")),
    };
    if b.iter_ops(block).any(|op| b.is(op, &host::DEVICES_GET)) {
        return Err(b.error(export, "C output has no device for a count to ask").help("count from the workload alone"));
    }
    mapping.insert_all(b.args(block), workload);
    for op in b.ops(block) {
        if !b.is(op, &executable::RETURN) {
            b.clone_op(op, &mut mapping);
        }
    }
    Ok(mapping.get_all(b.operands(b.terminator(block))))
}
