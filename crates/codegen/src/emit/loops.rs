//! Loops, vector loops with their tails, branches, and tiles.

use super::index::Truth;
use super::{Emitter, LARGEST, Lanes};
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::hal::executable as hal;
use tilery_dialects::scf;
use tilery_dialects::symbolic::Size;
use tilery_dialects::vector::{self, CombiningKind};
use tilery_ir::{Block, InsertPoint, Region, Type, Value};

/// A loop's body: from the position and the values carried so far to the next ones.
pub(crate) type Body<'f, 'a> = &'f mut dyn FnMut(&mut Emitter<'a>, Size, &[Value]) -> Vec<Value>;
pub(crate) type Branch<'f, 'a> = &'f mut dyn FnMut(&mut Emitter<'a>) -> Vec<Value>;
/// The body of a nest of loops, which gets a position for each.
pub(crate) type NestBody<'f, 'a> = &'f mut dyn FnMut(&mut Emitter<'a>, &[Size], &[Value]) -> Vec<Value>;

impl<'a> Emitter<'a> {
    pub(super) fn new_body(&mut self, args: &[Type]) -> (Region, Block) {
        let region = self.b.new_region();
        (region, self.b.append_block(region, args))
    }

    /// Ends `block` with `values`, spreading those that `types` wants as vectors.
    fn yield_as(&mut self, block: Block, values: &[Value], types: &[Type]) {
        let mut b = self.b.at(InsertPoint::End(block));
        let convert = |(&value, ty): (&Value, &Type)| match b.ty(value) == ty {
            true => value,
            false => vector::broadcast(&mut b, value, ty.shape()[0] as usize),
        };
        let values: Vec<Value> = values.iter().zip(types).map(convert).collect();
        scf::yield_values(&mut b, &values);
    }

    /// Runs `body` for the positions from 0 up to `count`.
    pub fn for_each(&mut self, count: &Size, inits: &[Value], body: Body<'_, 'a>) -> Vec<Value> {
        match count.as_constant() {
            Some(..=0) => return inits.to_vec(),
            Some(1) => return body(self, 0.into(), inits),
            _ => {}
        }
        let bounds = [self.index(&0.into()), self.index(count), self.index(&1.into())];
        let (types, last) = (self.b.types(inits), self.range(count).1 - 1);
        let (region, block) = self.new_body(&[&[Type::Index], &types[..]].concat());
        let args = self.b.args(block).to_vec();
        let next = self.scoped(InsertPoint::End(block), false, |e| {
            let position = e.symbol(args[0], (0, last.max(0)));
            body(e, position, &args[1..])
        });
        self.yield_as(block, &next, &types);
        let op = self.b.op(&scf::FOR).operands(&bounds).operands(inits).results(types).region(region).build();
        self.b.results(op).to_vec()
    }

    /// As [`Emitter::for_each`], with `factor` copies of the body in each round.
    pub fn for_each_unrolled(&mut self, count: &Size, factor: i64, inits: &[Value], body: Body<'_, 'a>) -> Vec<Value> {
        let rounds = self.div(count, &factor.into());
        let carried = self.for_each(&rounds, inits, &mut |e, round, carried| {
            (0..factor).fold(carried.to_vec(), |carried, copy| body(e, round.clone() * factor + copy, &carried))
        });
        let done = rounds * factor;
        self.for_each(&(count - &done), &carried, &mut |e, rest, carried| body(e, rest + &done, carried))
    }

    /// Covers `count` rows with tiles of `full` rows and then with lower ones; `body` gets each one's first row and
    /// height. If `known` is given, what is left after the full tiles is either nothing or what it would leave.
    pub fn for_row_tiles(
        &mut self,
        count: &Size,
        full: i64,
        known: Option<i64>,
        body: &mut dyn FnMut(&mut Self, &Size, i64),
    ) {
        let mut heights = known.map_or(vec![full, full * 2 / 3, 1], |rows| vec![full, rows % full]);
        heights.retain(|&height| height > 0);
        heights.dedup();
        let mut done = Size::default();
        for height in heights {
            let tiles = self.div(&(count - &done), &height.into());
            self.for_each(&tiles, &[], &mut |e, number, _| {
                body(e, &(number * height + &done), height);
                Vec::new()
            });
            done = done + tiles * height;
        }
    }

    /// One loop for each of `counts`, the first outermost.
    pub fn for_nest(&mut self, counts: &[Size], inits: &[Value], body: NestBody<'_, 'a>) -> Vec<Value> {
        let Some((count, inner)) = counts.split_first() else { return body(self, &[], inits) };
        self.for_each(count, inits, &mut |e, position, carried| {
            e.for_nest(inner, carried, &mut |e, rest, carried| {
                body(e, &[std::slice::from_ref(&position), rest].concat(), carried)
            })
        })
    }

    /// Runs `build` on `count` lanes, of which the first `active` are in use. It gets the lanes' numbers.
    pub fn with_lanes<T>(
        &mut self,
        count: usize,
        active: Option<&Size>,
        build: impl FnOnce(&mut Self, Size) -> T,
    ) -> T {
        let mask = active.map(|active| {
            let active = self.index(active);
            vector::create_mask(&mut self.b, active, count)
        });
        self.scoped(self.b.point, false, |e| {
            let step = vector::step(&mut e.b, count);
            e.scopes.last_mut().expect("just opened").lanes = Some(Lanes { count, step, mask });
            let lane = e.symbol(step, (0, count as i64 - 1));
            build(e, lane)
        })
    }

    /// Runs `body` on `width` positions at a time. Carried values are vectors of that width, whose lanes past
    /// the end stay as they were.
    pub fn for_vectors(&mut self, count: &Size, width: i64, inits: &[Value], body: Body<'_, 'a>) -> Vec<Value> {
        if width <= 1 {
            return self.for_each(count, inits, body);
        }
        let rounds = self.div(count, &width.into());
        let carried = self.for_each(&rounds, inits, &mut |e, round, carried| {
            e.with_lanes(width as usize, None, |e, lane| body(e, round * width + lane, carried))
        });
        let done = rounds * width;
        self.for_tail(&(count - &done), width, &carried, &mut |e, lane, carried| body(e, lane + &done, carried))
    }

    /// As [`Emitter::for_vectors`], for fewer positions than `width`.
    pub fn for_tail(&mut self, rest: &Size, width: i64, carried: &[Value], body: Body<'_, 'a>) -> Vec<Value> {
        match rest.as_constant() {
            Some(..=0) => return carried.to_vec(),
            _ if width <= 1 => return carried.to_vec(),
            Some(1) if carried.is_empty() => return body(self, 0.into(), &[]),
            Some(rest) if carried.is_empty() => {
                return self.with_lanes(rest as usize, None, |e, lane| body(e, lane, &[]));
            }
            _ => {}
        }
        let has_tail = self.less(&0.into(), rest);
        let mut tail = |e: &mut Self| {
            e.with_lanes(width as usize, Some(rest), |e, lane| {
                let (next, mask) = (body(e, lane, carried), e.lanes().and_then(|lanes| lanes.mask));
                let keep = |(&new, &old): (&Value, &Value)| {
                    let new = e.spread(new, width as usize);
                    e.b.select(mask.expect("the tail is masked"), new, old)
                };
                next.iter().zip(carried).map(keep).collect()
            })
        };
        // The tail reads nothing that is invalid outside it, so work can still be hoisted out of it.
        match has_tail {
            Truth::AtRunTime(condition) => self.branch(condition, false, &mut tail, &mut |_| carried.to_vec()),
            Truth::Known(_) => tail(self),
        }
    }

    /// An `scf.if` on a scalar condition. A result is a vector if either side makes it one.
    pub fn branch(
        &mut self,
        condition: Value,
        guards: bool,
        then: Branch<'_, 'a>,
        otherwise: Branch<'_, 'a>,
    ) -> Vec<Value> {
        let sides = [self.new_body(&[]), self.new_body(&[])];
        let first = self.scoped(InsertPoint::End(sides[0].1), guards, |e| then(e));
        let second = self.scoped(InsertPoint::End(sides[1].1), guards, |e| otherwise(e));
        let wider = |(&a, &b): (&Value, &Value)| self.b.ty(if self.b.ty(a).is_vector() { a } else { b }).clone();
        let types: Vec<Type> = first.iter().zip(&second).map(wider).collect();
        self.yield_as(sides[0].1, &first, &types);
        self.yield_as(sides[1].1, &second, &types);
        let op = self.b.op(&scf::IF).operand(condition).results(types).region(sides[0].0).region(sides[1].0).build();
        self.b.results(op).to_vec()
    }

    /// `then` where each pair's first index is less than its second, and `otherwise` elsewhere. `then` reads
    /// memory only where it is chosen; `otherwise` does too if there is one pair.
    pub fn where_less(
        &mut self,
        pairs: &[(Size, Size)],
        then: Branch<'_, 'a>,
        otherwise: Branch<'_, 'a>,
    ) -> Vec<Value> {
        let (mut uniform, mut varying) = (None, None);
        for (lhs, rhs) in pairs {
            match self.less(lhs, rhs) {
                Truth::Known(true) => {}
                Truth::Known(false) => return otherwise(self),
                Truth::AtRunTime(holds) => {
                    let all = if self.b.ty(holds).is_vector() { &mut varying } else { &mut uniform };
                    *all = Some(all.map_or(holds, |others| self.b.binary(&arith::ANDI, others, holds)));
                }
            }
        }
        match (uniform, varying) {
            (None, None) => then(self),
            (Some(condition), None) => self.branch(condition, true, then, otherwise),
            (_, Some(mut chosen)) => {
                if let Some(condition) = uniform {
                    let both = self.unify(&[condition, chosen]);
                    chosen = self.b.apply(&arith::ANDI, &both);
                }
                let ones = self.b.ty(chosen).clone();
                let ones = self.b.int(1, &ones);
                let others = self.b.binary(&arith::XORI, chosen, ones);
                let (first, second) = (self.in_lanes(chosen, then), self.in_lanes(others, otherwise));
                let blend = |(&first, &second): (&Value, &Value)| {
                    let operands = self.unify(&[chosen, first, second]);
                    self.b.select(operands[0], operands[1], operands[2])
                };
                first.iter().zip(&second).map(blend).collect()
            }
        }
    }

    /// As [`Emitter::where_less`], for code that gives no values.
    pub fn when_less(&mut self, pairs: &[(Size, Size)], then: &mut dyn FnMut(&mut Self)) {
        let mut then = |e: &mut Self| {
            then(e);
            Vec::new()
        };
        self.where_less(pairs, &mut then, &mut |_| Vec::new());
    }

    /// Runs `build` with only the `chosen` lanes active, and not at all if there is none.
    fn in_lanes(&mut self, chosen: Value, build: Branch<'_, 'a>) -> Vec<Value> {
        let lanes = self.lanes().expect("a condition varies only in a vector loop");
        let mask = lanes.mask.map_or(chosen, |mask| self.b.binary(&arith::ANDI, mask, chosen));
        let any = vector::reduction(&mut self.b, CombiningKind::Or, mask);
        let types = std::cell::RefCell::new(Vec::new());
        let mut narrowed = |e: &mut Self| {
            e.scopes.last_mut().expect("a branch is a scope").lanes = Some(Lanes { mask: Some(mask), ..lanes });
            let values = build(e);
            types.replace(e.b.types(&values));
            values
        };
        self.branch(any, true, &mut narrowed, &mut |e| types.borrow().iter().map(|ty| e.zero(ty)).collect())
    }

    /// A position of which nothing is known, to learn what holds for all of them. No code may come to use it.
    pub fn any_position(&mut self) -> Size {
        let value = hal::workgroup_id(&mut self.b, 0);
        self.symbol(value, (0, LARGEST))
    }

    /// The first position and the length of tile number `tile` along an axis of `size`. A `width` of 0 is all of it.
    pub fn tile(&mut self, size: &Size, width: i64, tile: &Size) -> (Size, Size) {
        if width == 0 || self.range(size).1 <= width {
            return (0.into(), size.clone());
        }
        let start = tile.clone() * width;
        if size.exact_div(&width.into()).is_some() {
            return (start, width.into());
        }
        let length = self.min(&width.into(), &(size - &start));
        (start, self.assume(length, 0, width))
    }

    pub fn tile_count(&mut self, size: &Size, width: i64) -> Size {
        if width == 0 || self.range(size).1 <= width { 1.into() } else { self.ceil_div(size, width) }
    }
}
