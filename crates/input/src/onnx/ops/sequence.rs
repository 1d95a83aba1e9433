//! Sequences and optionals.

use super::{Lowering, OnnxOp, row};
use crate::onnx::element::Element;
use crate::onnx::emit::{Emitter, Item, Stack, Tensor, Trip};
use crate::onnx::node::{self, Node, bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::Size;
use tilery_dialects::tensor;
use tilery_ir::{Error, Result};

type Inputs<'i> = &'i [Option<Item>];

const fn item_op(name: &'static str, since: i64, lower: fn(&mut Emitter, &Node, Inputs) -> Result<Item>) -> OnnxOp {
    row(name, since, Lowering::Items(lower))
}

const ONE_RANK: &str = "With a run-time length or position, the tensors of the sequence must have one rank.";

pub const OPS: &[OnnxOp] = &[
    item_op("Identity", 1, |_, _, inputs| input(inputs, 0).cloned()),
    item_op("SequenceEmpty", 11, |_, n, _| Ok(Item::List(n.element("dtype")?.unwrap_or(Element::F32), Vec::new())))
        .with("dtype"),
    item_op("SequenceConstruct", 11, |_, n, _| {
        let entries = n.alike_from(0)?;
        Ok(Item::List(entries[0].element, entries.into_iter().cloned().collect()))
    }),
    item_op("SequenceLength", 11, |e, _, inputs| {
        Ok(e.list_of_sizes(&[length(input(inputs, 0)?)?], Element::I64, &[]).into())
    }),
    item_op("SequenceAt", 11, |e, n, inputs| {
        let sequence = input(inputs, 0)?;
        let index = position(e, n.input(1)?, &length(sequence)?, 1)?;
        entry(e, sequence, &index).map(Item::from)
    })
    .limited(ONE_RANK),
    item_op("SequenceInsert", 11, insert).limited(ONE_RANK),
    item_op("SequenceErase", 11, erase).limited(ONE_RANK),
    item_op("SplitToSequence", 11, split)
        .with("axis keepdims")
        .limited("As in ONNX Runtime, `keepdims` also applies if `split` is the constant 1."),
    item_op("ConcatFromSequence", 11, concat).with("axis new_axis"),
    item_op("Optional", 15, |_, _, inputs| Ok(input(inputs, 0).map_or(Item::Absent, Item::clone))).with("type"),
    item_op("OptionalHasElement", 15, |e, _, inputs| {
        let is_full = match input(inputs, 0).unwrap_or(&Item::Absent) {
            Item::Maybe(is_full, _) => *is_full,
            other => e.b.constant(*other != Item::Absent),
        };
        Ok(e.list(&[is_full], Element::Bool, &[]).into())
    }),
    item_op("OptionalGetElement", 15, |e, _, inputs| content(e, input(inputs, 0)?)),
];

/// Up to this many parts are built one by one.
pub const LONGEST_LIST: i64 = 64;

fn input(inputs: Inputs<'_>, index: usize) -> Result<&Item> {
    inputs.get(index).and_then(Option::as_ref).ok_or_else(|| Error::new(format!("its input {index} is missing")))
}

/// What an optional holds. It must not be empty.
pub fn content(e: &mut Emitter, optional: &Item) -> Result<Item> {
    const EMPTY: &str =
        "the value is an empty optional, or a zero that a branch gives in place of a tensor of another rank";
    match optional {
        Item::Absent => bail!("{EMPTY}"),
        Item::Maybe(is_full, content) => e.require(*is_full, EMPTY).map(|()| (**content).clone()),
        full => Ok(full.clone()),
    }
}

pub fn length(sequence: &Item) -> Result<Size> {
    match sequence {
        Item::List(_, entries) => Ok((entries.len() as i64).into()),
        Item::Stack(stack) => Ok(stack.length.clone()),
        other => bail!("it needs a sequence where it is given {}", other.kind()),
    }
}

fn as_stack(e: &mut Emitter, sequence: &Item) -> Result<Stack> {
    match sequence {
        Item::List(_, entries) if entries.is_empty() => bail!("the sequence is empty"),
        Item::List(_, entries) => e.stack_of(entries),
        Item::Stack(stack) => Ok(stack.clone()),
        other => bail!("it needs a sequence where it is given {}", other.kind()),
    }
}

/// Counts a negative position from the end. At least `room` entries must follow it.
fn position(e: &mut Emitter, given: &Tensor, length: &Size, room: i64) -> Result<Size> {
    let given = e.single(given, "the position")?;
    let given = e.sizes(&given)?.remove(0);
    let message = format!("the position is out of range for a sequence of length {}", e.describe(length));
    e.require_at_most(&-length.clone(), &given, &message)?;
    e.require_at_most(&given, &(length.clone() - room), &message)?;
    Ok(e.choose(&given, IntPredicate::Slt, &0.into(), &(length + &given), &given))
}

/// The index is below the length.
pub fn entry(e: &mut Emitter, sequence: &Item, index: &Size) -> Result<Tensor> {
    if let (Item::List(_, entries), Some(index)) = (sequence, index.as_constant()) {
        return Ok(e.refreshed(&entries[index as usize]));
    }
    let stack = as_stack(e, sequence)?;
    Ok(e.entry(&stack, index))
}

pub fn appended(e: &mut Emitter, sequence: &Item, entry: &Tensor) -> Result<Item> {
    let (element, longer) = match sequence {
        Item::List(element, entries) => {
            (*element, Item::List(*element, [entries, std::slice::from_ref(entry)].concat()))
        }
        _ => {
            let stack = as_stack(e, sequence)?;
            let element = stack.rows.element;
            (element, if element == entry.element { Item::Stack(e.push(stack, entry)?) } else { Item::Absent })
        }
    };
    ensure!(element == entry.element, "it cannot add {} to a sequence of {element}", entry.element);
    Ok(longer)
}

fn insert(e: &mut Emitter, n: &Node, inputs: Inputs) -> Result<Item> {
    let sequence = input(inputs, 0)?;
    let (end, longer) = (length(sequence)?, appended(e, sequence, n.input(1)?)?);
    let index = n.optional(2).map_or(Ok(end.clone()), |given| position(e, given, &end, 0))?;
    match (longer, index.as_constant()) {
        (longer, _) if e.decide(IntPredicate::Eq, &index, &end) == Some(true) => Ok(longer),
        (Item::List(element, mut entries), Some(index)) => {
            entries[index as usize..].rotate_right(1);
            Ok(Item::List(element, entries))
        }
        (longer, _) => {
            let (stack, index, last, one) = (as_stack(e, &longer)?, e.index(&index), e.index(&end), e.b.index(1));
            Ok(Item::Stack(e.reordered(&stack, end + 1, |b, at| {
                let (is_early, is_new) = (b.cmpi(IntPredicate::Slt, at, index), b.cmpi(IntPredicate::Eq, at, index));
                let before = b.binary(&arith::SUBI, at, one);
                let old = b.select(is_early, at, before);
                b.select(is_new, last, old)
            })))
        }
    }
}

fn erase(e: &mut Emitter, n: &Node, inputs: Inputs) -> Result<Item> {
    let sequence = input(inputs, 0)?;
    let end = length(sequence)?;
    e.require_at_most(&1.into(), &end, "the sequence is empty")?;
    let last = end.clone() - 1;
    let index = n.optional(1).map_or(Ok(last.clone()), |given| position(e, given, &end, 1))?;
    if let (Item::List(element, entries), Some(index)) = (sequence, index.as_constant()) {
        return Ok(Item::List(*element, [&entries[..index as usize], &entries[index as usize + 1..]].concat()));
    }
    let stack = as_stack(e, sequence)?;
    if index == last {
        return Ok(Item::Stack(Stack { length: last, ..stack }));
    }
    let (index, one) = (e.index(&index), e.b.index(1));
    Ok(Item::Stack(e.reordered(&stack, last, |b, at| {
        let (is_early, next) = (b.cmpi(IntPredicate::Slt, at, index), b.binary(&arith::ADDI, at, one));
        b.select(is_early, at, next)
    })))
}

/// The size that all of a list's entries are known to be.
fn common_size(e: &Emitter, list: &Tensor) -> Option<i64> {
    let sizes = e.filler(list).map_or_else(|| e.dense(list)?.ints(), |filler| Some(vec![filler.as_int()?]))?;
    sizes.first().copied().filter(|first| (0..1 << 31).contains(first) && sizes.iter().all(|size| size == first))
}

fn split(e: &mut Emitter, n: &Node, _: Inputs) -> Result<Item> {
    const UNCOVERED: &str = "its parts do not add up to its input";
    let x = n.input(0)?;
    let axis = n.axis(0, x.rank())?;
    let (whole, zero, one) = (&x.dims[axis], Size::from(0), Size::from(1));
    let given = n.optional(1);
    ensure!(given.is_none_or(|given| given.rank() <= 1), "'split' must be a number or a list");
    let list = given.filter(|given| given.rank() == 1);
    let step = match given.filter(|_| list.is_none()) {
        Some(step) => e.sizes(step)?.remove(0),
        None => one.clone(),
    };
    // The standard ignores `keepdims` beside `split`, but PyTorch writes `unbind` with both.
    let keeps_axis = list.is_some() || step != one || n.flag("keepdims", true)?;
    e.require_at_most(&one, &step, "the size of its parts must be positive")?;
    let count = list.map_or_else(|| e.ceil_div(whole, &step), |list| list.dims[0].clone());
    let is_short = count.as_constant().is_some_and(|count| count <= LONGEST_LIST);
    let common = list.map_or(step.is(1).then_some(1), |list| common_size(e, list));
    if let Some(size) = common.filter(|_| !is_short) {
        let covers = e.compare(IntPredicate::Eq, &(count.clone() * size), whole);
        e.require(covers, UNCOVERED)?;
        let parts = e.regroup(x, axis..axis + 1, &[count, size.into()][..1 + usize::from(keeps_axis)]);
        let order: Vec<usize> = [axis].into_iter().chain((0..parts.rank()).filter(|&other| other != axis)).collect();
        return Ok(Item::Stack(Stack::of_rows(e.transpose(&parts, &order))));
    }
    let cut = |e: &mut Emitter, index: &Size, offset: &Size, sequence: &Item| -> Result<(Size, Item)> {
        let size = match list {
            Some(list) if index.as_constant().is_some() => e.sizes(list)?.remove(index.static_or_dynamic() as usize),
            Some(list) => {
                let index = e.index(index);
                let size = tensor::extract(&mut e.b, list.value, &[index]);
                let size = e.list(&[size], list.element, &[]);
                e.sizes(&size)?.remove(0)
            }
            None => e.at_most(&step, &(whole - offset)),
        };
        e.require_at_most(&zero, &size, "the size of a part is negative")?;
        e.require_at_most(&size, &(whole - offset), "its parts are larger than its input")?;
        let part = e.narrow(x, axis, offset.clone(), size.clone());
        let part = if keeps_axis { part } else { e.regroup(&part, axis..axis + 1, &[]) };
        Ok((offset + &size, appended(e, sequence, &part)?))
    };
    let empty = Item::List(x.element, Vec::new());
    let (total, parts) = if is_short {
        let next = |(offset, parts): (Size, Item), index: i64| cut(e, &index.into(), &offset, &parts);
        (0..count.static_or_dynamic()).try_fold((zero.clone(), empty), next)?
    } else {
        let scalar = |e: &mut Emitter, size: Size| Item::from(e.list_of_sizes(&[size], Element::I64, &[]));
        let inits = [scalar(e, zero.clone()), empty];
        let (mut carried, _) = e.repeat(Some(&count), None, &inits, |e, index, carried| {
            let offset = e.sizes(carried[0].tensor()?)?.remove(0);
            let (offset, parts) = cut(e, index, &offset, &carried[1])?;
            Ok(Trip { carried: vec![scalar(e, offset), parts], rows: Vec::new(), goes_on: None })
        })?;
        (e.sizes(carried[0].tensor()?)?.remove(0), carried.remove(1))
    };
    if list.is_some() {
        let covers = e.compare(IntPredicate::Eq, &total, whole);
        e.require(covers, UNCOVERED)?;
    }
    Ok(parts)
}

fn concat(e: &mut Emitter, n: &Node, inputs: Inputs) -> Result<Item> {
    let (sequence, adds_axis) = (input(inputs, 0)?, n.flag("new_axis", false)?);
    e.require_at_most(&1.into(), &length(sequence)?, "the sequence is empty")?;
    let axis = |rank: usize| node::axis(n.required_int("axis")?, rank + usize::from(adds_axis));
    let joined = if let Item::List(_, entries) = sequence {
        let (axis, rank) = (axis(entries[0].rank())?, entries[0].rank());
        ensure!(entries.iter().all(|entry| entry.rank() == rank), "the tensors of its sequence differ in rank");
        let part = |entry| {
            let entry = e.refreshed(entry);
            if adds_axis { e.with_unit_axes(&entry, &[axis]) } else { entry }
        };
        let parts: Vec<Tensor> = entries.iter().map(part).collect();
        e.concat(&parts.iter().collect::<Vec<_>>(), axis)?
    } else {
        let stack = as_stack(e, sequence)?;
        let axis = axis(stack.sizes.len())?;
        match adds_axis {
            true => e.stacked(&stack).map(|rows| e.first_axis_to(&rows, axis))?,
            false => e.concatenated(&stack, axis)?,
        }
    };
    Ok(joined.into())
}
