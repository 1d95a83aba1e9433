//! The instructions that update one tile, and the elements that each has in its lanes.

use tilery_dialects::iree_codegen::{InnerTile, InnerTileDesc, TileInstruction};
use tilery_dialects::vector;
use tilery_ir::{AffineExpr, Builder, Ir, Op, Value};

/// All of them are written out, so more would take too long to compile.
pub(super) const MOST_INSTRUCTIONS: i64 = 1024;

/// For each lane of a register, the place of its element in a dense tile.
pub(super) type Places = Vec<i64>;

pub(super) struct Grid<'a> {
    kind: &'a dyn InnerTileDesc,
    native: Option<&'a dyn TileInstruction>,
    pub tiles: Vec<InnerTile>,
    /// Each register of the outputs, with the number of its operand.
    pub sums: Vec<(usize, Places)>,
    /// Each instruction's registers: the places of its inputs, and its outputs' numbers among the sums.
    instructions: Vec<(Vec<Places>, Vec<usize>)>,
}

/// Every point that differs from `origin` only along `loops`, of which the last varies fastest.
pub(super) fn points(origin: &[i64], loops: &[usize], sizes: &[i64]) -> Vec<Vec<i64>> {
    loops.iter().fold(vec![origin.to_vec()], |points, &dim| {
        let moved = |point: &Vec<i64>, step| [&point[..dim], &[step], &point[dim + 1..]].concat();
        points.iter().flat_map(|point| (0..sizes[dim]).map(move |step| moved(point, step))).collect()
    })
}

fn places(tile: &InnerTile, points: &[Vec<i64>]) -> Places {
    let place = |point: &Vec<i64>| {
        let point: Vec<AffineExpr> = point.iter().map(|&position| AffineExpr::constant(position)).collect();
        let along = |axis: &AffineExpr| axis.substitute(&point).as_constant().expect("constants fold");
        tile.axes.iter().fold(0, |place, (size, axis)| place * size + along(axis))
    };
    points.iter().map(place).collect()
}

impl<'a> Grid<'a> {
    /// For the target of `op`. `None` if it would take too many instructions, or the tiles have no fixed size.
    pub fn new(ir: &Ir, op: Op, kind: &'a dyn InnerTileDesc, tiles: Vec<InnerTile>) -> Option<Self> {
        let sizes: Vec<i64> = kind.loops().into_iter().map(|(size, _)| size).collect();
        let registers: Vec<Vec<usize>> = (0..tiles.len()).map(|operand| kind.register_loops(operand)).collect();
        let across: Vec<usize> = (0..sizes.len()).filter(|dim| !registers.concat().contains(dim)).collect();
        let count = across.iter().try_fold(1_i64, |count, &dim| count.checked_mul(sizes[dim]))?;
        if count > MOST_INSTRUCTIONS || sizes.iter().any(|&size| size < 1) {
            return None;
        }
        let (inputs, mut sums, mut instructions) = (kind.operand_counts().0, Vec::new(), Vec::new());
        for origin in points(&vec![0; sizes.len()], &across, &sizes) {
            let register = |operand: usize| places(&tiles[operand], &points(&origin, &registers[operand], &sizes));
            let number_of = |operand: usize| {
                let sum = (operand, register(operand));
                sums.iter().position(|known| *known == sum).unwrap_or_else(|| {
                    sums.push(sum);
                    sums.len() - 1
                })
            };
            let outputs = (inputs..tiles.len()).map(number_of).collect();
            instructions.push(((0..inputs).map(register).collect(), outputs));
        }
        let native = kind.instruction().filter(|instruction| instruction.is_available(ir, op));
        Some(Self { kind, native, tiles, sums, instructions })
    }

    pub fn is_native(&self) -> bool {
        self.native.is_some()
    }

    pub fn instruction_count(&self) -> i64 {
        self.instructions.len() as i64
    }

    /// Updates the registers of [`Self::sums`] by one tile of each input, from which `read` fills a register.
    pub fn update(&self, b: &mut Builder, sums: &mut [Value], read: impl Fn(&mut Builder, usize, &[i64]) -> Value) {
        let mut filled = tilery_ir::HashMap::default();
        for (inputs, outputs) in &self.instructions {
            let fill = |(operand, places)| {
                *filled.entry((operand, places)).or_insert_with(|| read(b, operand, &Vec::clone(places)))
            };
            let factors: Vec<Value> = inputs.iter().enumerate().map(fill).collect();
            let old: Vec<Value> = outputs.iter().map(|&number| sums[number]).collect();
            let new = match self.native {
                Some(instruction) => instruction.issue(b, &[factors, old].concat()),
                None => self.emulate(b, &factors, old),
            };
            outputs.iter().zip(new).for_each(|(&number, sum)| sums[number] = sum);
        }
    }

    fn emulate(&self, b: &mut Builder, factors: &[Value], sums: Vec<Value>) -> Vec<Value> {
        let lanes = b.ty(sums[0]).shape()[0];
        let steps = b.ty(factors[0]).shape()[0] / lanes;
        (0..steps).fold(sums, |sums, step| {
            let chosen: Vec<i64> = (0..lanes).map(|lane| lane * steps + step).collect();
            let parts: Vec<Value> = factors.iter().map(|&factor| pick(b, factor, &chosen)).collect();
            self.kind.update(b, &[parts, sums].concat())
        })
    }
}

pub(super) fn pick(b: &mut Builder, source: Value, lanes: &[i64]) -> Value {
    if lanes.iter().copied().eq(0..b.ty(source).shape()[0]) {
        source
    } else {
        vector::shuffle(b, source, source, lanes)
    }
}
