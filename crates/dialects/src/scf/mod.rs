//! The `scf` dialect: loops and conditions that hold their bodies as regions.

pub mod parallel;
pub(crate) mod syntax;

use tilery_ir::definition::{ANY, AttrKind, I1, INDEX, Port, TypeRule, Verdict, attr, many, one, same_as};
use tilery_ir::{Builder, Dialect, Ir, Op, OpDef, Region, Traits, Type, Value, ensure};

const fn structured(name: &'static str, summary: &'static str) -> OpDef {
    const RESULTS: &[Port] = &[many("results", ANY)];
    OpDef::new(name, summary).with(Traits::RECURSIVE_EFFECTS).results(RESULTS).directives(syntax::DIRECTIVES)
}

crate::define_ops! { OPS:
    FOR = structured("scf.for", "A counted loop that carries values from one trip to the next")
        .with(Traits::SINGLE_BLOCK.and(Traits::LOOP))
        .operands(&[
            one("lowerBound", TypeRule::Such("an integer or index", Type::is_int_or_index)),
            one("upperBound", same_as("lowerBound")),
            one("step", same_as("lowerBound")),
            many("initArgs", same_as("results")),
        ])
        .regions(&["region"])
        .implicit_terminator(&YIELD)
        .format("custom<For>() attr-dict")
        .verify(verify_for)
        .fold(fold_for);
    IF = structured("scf.if", "Runs one of two regions")
        .with(Traits::SINGLE_BLOCK)
        .operands(&[one("condition", I1)])
        .regions(&["thenRegion", "elseRegion"])
        .implicit_terminator(&YIELD)
        .format("$condition custom<Results>() $thenRegion (`else` $elseRegion^)? attr-dict")
        .verify(verify_if)
        .fold(|b, op| {
            let taken = b.constant_int(b.operand(op, 0))?;
            Some(inline_region(b, b.regions(op)[usize::from(taken == 0)], &[]))
        });
    WHILE = structured("scf.while", "A loop whose first region decides whether its second runs")
        // It may never end.
        .with(Traits::SINGLE_BLOCK.and(Traits::LOOP).and(Traits::MAY_TRAP))
        .operands(&[many("inits", ANY)])
        .regions(&["before", "after"])
        .format("custom<While>() `do` $after attr-dict-with-keyword")
        .verify(verify_while);
    INDEX_SWITCH = structured("scf.index_switch", "Runs the region that an index chooses")
        .with(Traits::SINGLE_BLOCK)
        .operands(&[one("arg", INDEX)])
        .attrs(&[attr("cases", AttrKind::I64Array)])
        .regions(&["defaultRegion", "caseRegions"])
        .variadic_regions()
        .implicit_terminator(&YIELD)
        .format("$arg attr-dict (`->` type($results)^)? custom<Cases>($cases) `default` $defaultRegion")
        .verify(verify_index_switch)
        .fold(|b, op| {
            let chosen = b.constant_int(b.operand(op, 0))?;
            let case = b.array_attr(op, "cases").iter().position(|&case| case == chosen);
            Some(inline_region(b, b.regions(op)[case.map_or(0, |case| case + 1)], &[]))
        });
    EXECUTE_REGION = structured("scf.execute_region", "Runs a region, which may have many blocks, once")
        .regions(&["region"])
        .format("custom<Results>() $region attr-dict")
        .verify(|ir, op| yields_results(ir, op, ir.regions(op)[0], &[]))
        .fold(|b, op| {
            let region = b.regions(op)[0];
            // A step of a kernel holds the configuration of its contents.
            let is_configured = b.attr(op, "translation_info").is_some();
            (b.blocks(region).len() == 1 && !is_configured).then(|| inline_region(b, region, &[]))
        });
    CONDITION = OpDef::new("scf.condition", "Goes on to a while loop's second region, or leaves the loop")
        .terminator()
        .parents(&["scf.while"])
        .operands(&[one("condition", I1), many("args", ANY)])
        .format("`(` $condition `)` attr-dict ($args^ `:` type($args))?");
    YIELD = OpDef::new("scf.yield", "Gives a region's values to the op around it")
        .terminator()
        .parents(&["scf.for", "scf.if", "scf.while", "scf.index_switch", "scf.execute_region"])
        .operands(&[many("results", ANY)])
        .format("attr-dict ($results^ `:` type($results))?");
}

pub(crate) fn dialect() -> Dialect {
    Dialect { ops: [OPS, parallel::PARALLEL_OPS].concat(), ..Dialect::default() }
}

pub fn yield_values(b: &mut Builder, values: &[Value]) -> Op {
    b.op(&YIELD).operands(values).build()
}

fn yielding_region(b: &mut Builder, args: &[Type], body: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>) -> Region {
    b.region(args, |b, args| {
        let values = body(b, args);
        yield_values(b, &values);
    })
}

/// `body` gets the counter and the carried values, and returns the next carried values.
pub fn for_loop(
    b: &mut Builder,
    lower: Value,
    upper: Value,
    step: Value,
    inits: &[Value],
    body: impl FnOnce(&mut Builder, Value, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let args = b.types(&[&[lower], inits].concat());
    let region = yielding_region(b, &args, |b, args| body(b, args[0], &args[1..]));
    let op = b.op(&FOR).operands(&[lower, upper, step]).operands(inits).results(args[1..].to_vec());
    let op = op.region(region).build();
    b.results(op).to_vec()
}

pub fn if_else(
    b: &mut Builder,
    condition: Value,
    types: &[Type],
    then: impl FnOnce(&mut Builder) -> Vec<Value>,
    otherwise: impl FnOnce(&mut Builder) -> Vec<Value>,
) -> Vec<Value> {
    let (then, otherwise) = (yielding_region(b, &[], |b, _| then(b)), yielding_region(b, &[], |b, _| otherwise(b)));
    let op = b.op(&IF).operand(condition).results(types.to_vec()).region(then).region(otherwise).build();
    b.results(op).to_vec()
}

pub fn if_then(b: &mut Builder, condition: Value, then: impl FnOnce(&mut Builder)) -> Op {
    let then = yielding_region(b, &[], |b, _| {
        then(b);
        Vec::new()
    });
    b.op(&IF).operand(condition).region(then).build()
}

/// `before` returns whether to go on and the values for `after`, which are also the loop's results.
pub fn while_loop(
    b: &mut Builder,
    inits: &[Value],
    before: impl FnOnce(&mut Builder, &[Value]) -> (Value, Vec<Value>),
    after: impl FnOnce(&mut Builder, &[Value]) -> Vec<Value>,
) -> Vec<Value> {
    let mut results = Vec::new();
    let before = b.region(&b.types(inits), |b, args| {
        let (condition, forwarded) = before(b, args);
        results = b.types(&forwarded);
        b.op(&CONDITION).operand(condition).operands(&forwarded).build();
    });
    let after = yielding_region(b, &results, after);
    let op = b.op(&WHILE).operands(inits).results(results).region(before).region(after).build();
    b.results(op).to_vec()
}

/// Moves a region of at most one block to the builder's place, and returns what it yields.
fn inline_region(b: &mut Builder, region: Region, args: &[Value]) -> Vec<Value> {
    match b.blocks(region).first() {
        Some(&block) => b.ir.inline_block(block, b.point, args),
        None => Vec::new(),
    }
}

/// Removes a loop that makes no trip, or exactly one.
fn fold_for(b: &mut Builder, op: Op) -> Option<Vec<Value>> {
    let (bounds, inits) = (&b.operands(op)[..3], b.port(op, "initArgs").to_vec());
    if bounds[0] == bounds[1] {
        return Some(inits);
    }
    let span = i128::from(b.constant_int(bounds[1])?) - i128::from(b.constant_int(bounds[0])?);
    if span <= 0 {
        return Some(inits);
    }
    let args = [&bounds[..1], &inits].concat();
    (span <= b.constant_int(bounds[2])?.into()).then(|| inline_region(b, b.regions(op)[0], &args))
}

fn takes(ir: &Ir, region: Region, wanted: &[Type]) -> Verdict {
    let &entry = ir.blocks(region).first().ok_or("has an empty region")?;
    let args = ir.types(ir.args(entry));
    ensure!(args == wanted, "needs its region to take {wanted:?}, but it takes {args:?}");
    Ok(())
}

fn yields(ir: &Ir, region: Region, wanted: &[Type]) -> Verdict {
    for last in ir.blocks(region).iter().map(|&block| ir.terminator(block)) {
        if ir.successors(last).is_empty() {
            ensure!(ir.is(last, &YIELD), "needs its region to end in scf.yield, not {}", ir.name(last));
            let given = ir.types(ir.operands(last));
            ensure!(given == wanted, "needs its region to yield {wanted:?}, but it yields {given:?}");
        }
    }
    Ok(())
}

/// Checks a region of one block that ends in `terminator`.
pub(crate) fn verify_yields(ir: &Ir, region: Region, args: &[Type], terminator: &OpDef, wanted: &[Type]) -> Verdict {
    takes(ir, region, args)?;
    let last = ir.terminator(ir.blocks(region)[0]);
    let fits = ir.is(last, terminator) && ir.types(ir.operands(last)) == wanted;
    ensure!(fits, "needs its region to end in {} of {wanted:?}", terminator.name);
    Ok(())
}

fn yields_results(ir: &Ir, op: Op, region: Region, args: &[Type]) -> Verdict {
    takes(ir, region, args)?;
    yields(ir, region, &ir.types(ir.results(op)))
}

fn verify_for(ir: &Ir, op: Op) -> Verdict {
    let (inits, results) = (ir.port(op, "initArgs").len(), ir.results(op).len());
    ensure!(inits == results, "carries {inits} values, but has {results} results");
    ensure!(ir.attr(op, "unsignedCmp").is_none(), "compares its bounds as unsigned, which is not supported");
    // The step has the counter's type, and the carried values follow it.
    yields_results(ir, op, ir.regions(op)[0], &ir.types(&ir.operands(op)[2..]))
}

fn verify_if(ir: &Ir, op: Op) -> Verdict {
    yields_results(ir, op, ir.regions(op)[0], &[])?;
    if ir.blocks(ir.regions(op)[1]).is_empty() {
        ensure!(ir.results(op).is_empty(), "has results, so it needs an else region");
        return Ok(());
    }
    yields_results(ir, op, ir.regions(op)[1], &[])
}

fn verify_while(ir: &Ir, op: Op) -> Verdict {
    let (inits, results) = (ir.types(ir.operands(op)), ir.types(ir.results(op)));
    takes(ir, ir.regions(op)[0], &inits)?;
    let last = ir.terminator(ir.body(op));
    ensure!(ir.is(last, &CONDITION), "needs its first region to end in scf.condition, not {}", ir.name(last));
    let forwarded = ir.types(ir.port(last, "args"));
    ensure!(forwarded == results, "needs scf.condition to pass {results:?}, but it passes {forwarded:?}");
    takes(ir, ir.regions(op)[1], &results)?;
    yields(ir, ir.regions(op)[1], &inits)
}

fn verify_index_switch(ir: &Ir, op: Op) -> Verdict {
    let mut cases = ir.array_attr(op, "cases").to_vec();
    let regions = ir.regions(op).len() - 1;
    ensure!(cases.len() == regions, "has {} cases, but {regions} regions for them", cases.len());
    cases.sort_unstable();
    if let Some(pair) = cases.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(format!("has the case {} twice", pair[0]));
    }
    ir.regions(op).iter().try_for_each(|&region| yields_results(ir, op, region, &[]))
}
