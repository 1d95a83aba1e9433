//! Loops. A body is built for its first trip, and again with less known each time that it changes a carried form.

use super::form::{Arrival, Extent, Form, Joiner};
use super::{Emitter, Item, Tensor};
use crate::onnx::node::bail;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::scf;
use tilery_dialects::symbolic::{Size, Symbol};
use tilery_dialects::tensor::Slice;
use tilery_ir::{Block, InsertPoint, Result, Type, Value};

/// What one trip gives.
pub struct Trip {
    pub carried: Vec<Item>,
    /// Each is stacked with those of the other trips, from the last trip to the first if it is marked.
    pub rows: Vec<(Tensor, bool)>,
    /// An `i1` that ends the loop early.
    pub goes_on: Option<Value>,
}

/// A body that keeps the forms of what it carries.
struct Settled {
    /// The forms of the stacked rows, with whether each is still to be reversed.
    stacks: Vec<(Form, bool)>,
    yielded: Vec<Value>,
    /// Absent if the loop is counted.
    goes_on: Option<Value>,
}

enum Attempt {
    Settled(Settled),
    Widened(Vec<Form>),
}

impl Emitter<'_> {
    /// Runs `body`, which gets the number of the trip and the carried items, at most `limit` times, and not at all
    /// unless the `i1` `starts` holds. Returns the last carried items and the stacked rows.
    pub fn repeat(
        &mut self,
        limit: Option<&Size>,
        starts: Option<Value>,
        inits: &[Item],
        mut body: impl FnMut(&mut Self, &Size, Vec<Item>) -> Result<Trip>,
    ) -> Result<(Vec<Item>, Vec<Tensor>)> {
        let starts = starts.unwrap_or_else(|| self.b.constant(true));
        let trips = limit.map(|limit| self.trips(limit, starts));
        let mut inits = inits.to_vec();
        let mut forms: Vec<Form> = inits.iter().cloned().map(Form::Fixed).collect();
        let (block, settled) = loop {
            let block = self.b.new_block(&[Type::Index]);
            let attempt = self.inside(block, |e| {
                let counter = e.new_counter(e.b.args(block)[0], trips.as_ref());
                let carried = e.rebuild(&forms, &mut Arrival::Arguments);
                let trip = body(e, &counter, carried)?;
                let mut known = forms.clone();
                for ((form, init), next) in known.iter_mut().zip(&mut inits).zip(&trip.carried) {
                    if let (Form::Fixed(first), Item::Maybe(..)) = (form, next) {
                        e.drop_placeholder(init, next);
                        *first = init.clone();
                    }
                }
                let joined = Joiner::new(e, &[block]).all(&known, &trip.carried)?;
                if joined != forms {
                    return Ok(Attempt::Widened(joined));
                }
                e.settle(&forms, trip, &counter, trips.as_ref()).map(Attempt::Settled)
            })?;
            match attempt {
                Attempt::Settled(settled) => break (block, settled),
                Attempt::Widened(joined) => forms = joined,
            }
            self.b.erase_block(block);
        };

        forms.extend(settled.stacks.iter().map(|(form, _)| form.clone()));
        let firsts = self.flatten(&forms, &inits)?;
        let trips = trips.map(|trips| self.index(&trips));
        let results = match (settled.goes_on, trips) {
            (None, Some(trips)) => self.for_loop(block, trips, &firsts, &settled.yielded),
            (goes_on, _) => {
                self.while_loop(block, trips, [starts, goes_on.unwrap_or(starts)], &firsts, &settled.yielded)
            }
        };
        let mut carried = self.rebuild(&forms, &mut Arrival::Results(results.iter()));
        let stacked = |(item, &(_, is_reversed)): (Item, &(Form, bool))| {
            let rows = if let Item::Stack(stack) = &item { self.stacked(stack)? } else { item.tensor()?.clone() };
            Ok(if is_reversed { self.last_to_first(&rows) } else { rows })
        };
        let stacks = carried.split_off(inits.len()).into_iter().zip(&settled.stacks).map(stacked);
        Ok((carried, stacks.collect::<Result<_>>()?))
    }

    fn trips(&mut self, limit: &Size, starts: Value) -> Size {
        let (zero, starts) = (Size::from(0), self.b.cast(&arith::EXTUI, starts, &Type::I64));
        let (starts, limit) = (self.size_of(starts), self.at_least(limit, &zero));
        self.choose(&starts, IntPredicate::Ne, &zero, &limit, &zero)
    }

    /// Ends a body: its rows go into further carried values.
    fn settle(&mut self, forms: &[Form], trip: Trip, counter: &Size, trips: Option<&Size>) -> Result<Settled> {
        let goes_on = trip.goes_on.unwrap_or_else(|| self.b.constant(true));
        let trips = trips.filter(|_| self.b.constant_int(goes_on).is_some_and(|holds| holds != 0));
        let (mut stacks, mut yielded) = (Vec::new(), self.flatten(forms, &trip.carried)?);
        for (row, is_reversed) in trip.rows {
            let (row, block) = (self.refreshed(&row), self.block());
            let shared: Vec<Option<Size>> =
                row.dims.iter().map(|size| self.is_seen_outside(size, &[block]).then(|| size.clone())).collect();
            let whole: Option<Vec<Size>> = [trips.cloned()].into_iter().chain(shared.clone()).collect();
            let form = [match whole {
                Some(dims) => Form::Tensor(row.element, dims.into_iter().map(Extent::Known).collect()),
                None => Form::Stack(row.element, shared),
            }];
            let (next, is_reversed) = match self.rebuild(&form, &mut Arrival::Arguments).remove(0) {
                Item::Stack(stack) => (Item::Stack(self.push(stack, &row)?), is_reversed),
                Item::Tensor(rows) => {
                    let place = if is_reversed { &rows.dims[0] - counter - 1 } else { counter.clone() };
                    (self.with_row(&rows, &place, &row).into(), false)
                }
                other => bail!("it cannot stack rows in {}", other.kind()),
            };
            yielded.extend(self.flatten(&form, &[next])?);
            stacks.extend(form.map(|form| (form, is_reversed)));
        }
        Ok(Settled { stacks, yielded, goes_on: trips.is_none().then_some(goes_on) })
    }

    fn for_loop(&mut self, body: Block, trips: Value, firsts: &[Value], yielded: &[Value]) -> Vec<Value> {
        let (bounds, types) = ([self.b.index(0), trips, self.b.index(1)], self.b.types(firsts));
        let body = self.yielding(body, yielded);
        let op = self.b.op(&scf::FOR).operands(&bounds).operands(firsts).results(types).region(body).build();
        self.b.results(op).to_vec()
    }

    fn while_loop(
        &mut self,
        body: Block,
        trips: Option<Value>,
        [starts, goes_on]: [Value; 2],
        firsts: &[Value],
        yielded: &[Value],
    ) -> Vec<Value> {
        let (zero, one, counter) = (self.b.index(0), self.b.index(1), self.b.args(body)[0]);
        let next = self.b.at(InsertPoint::End(body)).binary(&arith::ADDI, counter, one);
        let after = self.yielding(body, &[&[goes_on, next], yielded].concat());
        let inits = [&[starts, zero], firsts].concat();
        let types = self.b.types(&inits);
        let before = self.b.region(&types, |b, args| {
            let condition = trips.map_or(args[0], |trips| {
                let is_early = b.cmpi(IntPredicate::Slt, args[1], trips);
                b.binary(&arith::ANDI, args[0], is_early)
            });
            b.op(&scf::CONDITION).operand(condition).operands(&args[1..]).build();
        });
        let op = self.b.op(&scf::WHILE).operands(&inits).results(types[1..].to_vec());
        let op = op.region(before).region(after).build();
        self.b.results(op)[1..].to_vec()
    }

    fn new_counter(&mut self, counter: Value, trips: Option<&Size>) -> Size {
        let counter = self.new_size(Symbol::Value(counter));
        // The bound of a loop that makes no trip would prove anything.
        if let Some(trips) = trips.filter(|trips| !trips.is(0)) {
            self.learn_upper_bound(&counter, trips.clone() - 1);
        }
        counter
    }

    /// Reverses the first axis.
    fn last_to_first(&mut self, rows: &Tensor) -> Tensor {
        let mut window = Slice::whole(&rows.dims);
        (window.offsets[0], window.strides[0]) = (rows.dims[0].clone() - 1, (-1).into());
        self.slice(rows, &window)
    }
}
