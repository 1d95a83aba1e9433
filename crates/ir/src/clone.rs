//! Copies ops within an arena or between arenas.

use crate::{Attrs, Block, Builder, HashMap, InsertPoint, Ir, Location, Op, Region, Value, builtin};

/// From originals to their copies. A value that is not mapped stands for itself.
#[derive(Clone, Default)]
pub struct Mapping {
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
}

impl Mapping {
    pub fn insert(&mut self, from: Value, to: Value) {
        self.values.insert(from, to);
    }

    pub fn insert_all(&mut self, from: &[Value], to: &[Value]) {
        self.values.extend(from.iter().copied().zip(to.iter().copied()));
    }

    pub fn contains(&self, value: Value) -> bool {
        self.values.contains_key(&value)
    }

    pub fn get(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    pub fn get_all(&self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|&value| self.get(value)).collect()
    }
}

/// Copies structure first and operands afterwards, since a use may precede its definition in the text.
struct Copier<'a> {
    /// `None` when the source is the target.
    source: Option<&'a Ir>,
    target: &'a mut Ir,
    mapping: &'a mut Mapping,
    copied: Vec<(Op, Op)>,
}

impl Copier<'_> {
    fn source(&self) -> &Ir {
        self.source.unwrap_or(self.target)
    }

    fn op(&mut self, op: Op) -> Op {
        let source = self.source();
        let (results, regions) = (source.results(op).to_vec(), source.regions(op).to_vec());
        let (def, types, attrs) = (source.def(op), source.types(&results), source.attrs(op).clone());
        let copy = self.target.new_op(def, types, attrs, self.source().location(op).clone());
        self.mapping.insert_all(&results, self.target.results(copy));
        self.copied.push((op, copy));
        for region in regions {
            let region = self.region(region);
            self.target.attach_region(copy, region);
        }
        copy
    }

    fn region(&mut self, region: Region) -> Region {
        let copy = self.target.new_region();
        let blocks = self.source().blocks(region).to_vec();
        for block in blocks {
            let args = self.source().args(block).to_vec();
            let new_block = self.target.append_block(copy, &self.source().types(&args));
            self.mapping.insert_all(&args, self.target.args(new_block));
            self.mapping.blocks.insert(block, new_block);
            for op in self.source().ops(block) {
                let op = self.op(op);
                self.target.move_op(op, InsertPoint::End(new_block));
            }
        }
        copy
    }

    fn connect(self) {
        for &(op, copy) in &self.copied {
            let source = self.source.unwrap_or(self.target);
            let operands = self.mapping.get_all(source.operands(op));
            let blocks = &self.mapping.blocks;
            let successors: Vec<Block> =
                source.successors(op).iter().map(|block| *blocks.get(block).unwrap_or(block)).collect();
            self.target.set_operands(copy, &operands);
            self.target.set_successors(copy, &successors);
        }
    }
}

impl Ir {
    fn copy_op(&mut self, source: Option<&Ir>, op: Op, mapping: &mut Mapping) -> Op {
        let mut copier = Copier { source, target: self, mapping, copied: Vec::new() };
        let copy = copier.op(op);
        copier.connect();
        copy
    }

    /// A copy that belongs to no op yet.
    pub fn clone_region(&mut self, region: Region, mapping: &mut Mapping) -> Region {
        let mut copier = Copier { source: None, target: self, mapping, copied: Vec::new() };
        let copy = copier.region(region);
        copier.connect();
        copy
    }
}

impl Builder<'_> {
    /// Inserts a deep copy of `op`, and maps its results.
    pub fn clone_op(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let copy = self.copy_op(None, op, mapping);
        self.ir.move_op(copy, self.point);
        copy
    }

    /// Inserts a deep copy of an op from another arena. `mapping` must cover the outer values that it uses.
    pub fn import_op(&mut self, source: &Ir, op: Op, mapping: &mut Mapping) -> Op {
        let copy = self.copy_op(Some(source), op, mapping);
        self.ir.move_op(copy, self.point);
        copy
    }
}

/// An arena and its outermost op.
pub struct Module {
    pub ir: Ir,
    pub root: Op,
}

impl Module {
    /// An empty `builtin.module`.
    pub fn new(location: Location) -> Self {
        let mut ir = Ir::default();
        let root = ir.new_op(&builtin::MODULE, Vec::new(), Attrs::default(), location);
        let region = ir.new_region();
        ir.append_block(region, &[]);
        ir.attach_region(root, region);
        Self { ir, root }
    }

    /// Copies an isolated op into an arena of its own. Ids and use lists there depend only on the op's text.
    pub fn extract(source: &Ir, op: Op) -> Self {
        let mut ir = Ir::default();
        let root = ir.copy_op(Some(source), op, &mut Mapping::default());
        Self { ir, root }
    }

    /// Builds at the end of the root's body.
    pub fn builder(&mut self) -> Builder<'_> {
        let point = InsertPoint::End(self.ir.body(self.root));
        Builder::new(&mut self.ir, point, Location::UNKNOWN)
    }
}
