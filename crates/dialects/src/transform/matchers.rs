//! The ops of tuning specs: those that test a program's ops, go from one to another, and annotate them.

use super::{HANDLE, HANDLE_OR_PARAM, NAMED_SEQUENCE, NAMES, PARAM, VALUES, YIELD};
use crate::function;
use crate::linalg::MAPS;
use tilery_ir::definition::{
    AttrKind, AttrSpec, Directive, Port, Verdict, attr, many, one, optional, optional_attr, same_as,
};
use tilery_ir::parse::{OpState, Parser};
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Ir, Op, OpDef, Result, Traits, ensure};

const OF_OP: &[Port] = &[one("operand_handle", HANDLE)];
const OF_VALUE: &[Port] = &[one("operand_handle", VALUES)];

const PRODUCT_ATTRS: &[AttrSpec] = &[
    attr("lhs_type", AttrKind::Type),
    attr("rhs_type", AttrKind::Type),
    attr("output_type", AttrKind::Type),
    optional_attr("indexing_maps", MAPS),
];
const PRODUCT_FORMAT: &str = "$operand_handle `,` `lhs_type` `=` $lhs_type `,` `rhs_type` `=` $rhs_type `,` `output_type` \
    `=` $output_type (`,` `indexing_maps` `=` $indexing_maps^)? attr-dict `:` type($operand_handle) `->` type($batch_dims)";

const fn dims(name: &'static str) -> Port {
    one(name, same_as("batch_dims"))
}

const SYMBOLS: AttrKind = AttrKind::Such("an array of symbols", |list| {
    list.as_array().is_some_and(|list| list.iter().all(|entry| entry.as_symbol().is_some()))
});

/// As MLIR numbers them.
const PREDICATES: &[&str] = &["eq", "ne", "lt", "le", "gt", "ge"];
const PREDICATE: AttrKind = AttrKind::Custom(
    |parser| Ok(Attr::i32(parser.one_of(PREDICATES)? as i32)),
    |printer, case| printer.raw(predicate_name(case).unwrap_or("eq")),
);

pub fn predicate_name(case: &Attr) -> Option<&'static str> {
    PREDICATES.get(usize::try_from(case.as_int()?).ok()?).copied()
}

crate::define_ops! { OPS:
    FOREACH_MATCH = OpDef::new("transform.foreach_match", "Runs, on each op, the action of the first matcher that accepts it")
        .operands(&[one("root", HANDLE), many("forwarded_inputs", HANDLE_OR_PARAM)])
        .results(&[one("updated", HANDLE), many("forwarded_outputs", HANDLE_OR_PARAM)])
        .attrs(&[
            optional_attr("restrict_root", AttrKind::Unit),
            optional_attr("flatten_results", AttrKind::Unit),
            attr("matchers", SYMBOLS),
            attr("actions", SYMBOLS),
        ])
        .directives(&[
            Directive { name: "Entries", parse: parse_entries, print: print_entries },
            Directive { name: "Types", parse: parse_types, print: print_types },
        ])
        .format("(`restrict_root` $restrict_root^)? (`flatten_results` $flatten_results^)? `in` $root \
                 (`,` $forwarded_inputs^)? custom<Entries>($matchers, $actions) attr-dict `:` custom<Types>()")
        .verify(verify_foreach_match);
    CONSTANT = OpDef::new("transform.param.constant", "A parameter that holds one attribute")
        .attrs(&[attr("value", AttrKind::Any)])
        .results(&[one("param", PARAM)])
        .format("$value attr-dict `->` type($param)");
    ANNOTATE = OpDef::new("transform.annotate", "Sets an attribute on ops")
        .operands(&[one("target", HANDLE), optional("param", PARAM)])
        .attrs(&[attr("name", AttrKind::Str)])
        .format("$target $name attr-dict (`=` $param^)? `:` type($target) (`,` type($param)^)?");
    PRINT = OpDef::new("transform.print", "Writes ops to standard error")
        .operands(&[optional("target", HANDLE)])
        .attrs(&[optional_attr("name", AttrKind::Str), optional_attr("skip_regions", AttrKind::Unit)])
        .format("$target attr-dict (`:` type($target)^)?");

    GET_OPERAND = OpDef::new("transform.get_operand", "Operands of ops, by position")
        .operands(&[one("target", HANDLE)])
        .attrs(&[attr("raw_position_list", AttrKind::I64Array)])
        .results(&[one("result", VALUES)])
        .format("$target $raw_position_list attr-dict `:` functional-type($target, $result)");
    GET_RESULT = OpDef::new("transform.get_result", "Results of ops, by position")
        .operands(&[one("target", HANDLE)])
        .attrs(&[attr("raw_position_list", AttrKind::I64Array)])
        .results(&[one("result", VALUES)])
        .format("$target $raw_position_list attr-dict `:` functional-type($target, $result)");
    GET_DEFINING_OP = OpDef::new("transform.get_defining_op", "The ops that give values")
        .operands(&[one("target", VALUES)])
        .results(&[one("result", HANDLE)])
        .format("$target attr-dict `:` functional-type($target, $result)");
    GET_PRODUCER = OpDef::new("transform.get_producer_of_operand", "The ops that give one operand of ops")
        .operands(&[one("target", HANDLE)])
        .attrs(&[attr("operand_number", AttrKind::I64)])
        .results(&[one("producer", HANDLE)])
        .format("$target `[` $operand_number `]` attr-dict `:` functional-type($target, $producer)");
    GET_PARENT_OP = OpDef::new("transform.get_parent_op", "The nearest ops of some kind around ops")
        .operands(&[one("target", HANDLE)])
        .attrs(&[
            optional_attr("isolated_from_above", AttrKind::Unit),
            optional_attr("allow_empty_results", AttrKind::Unit),
            optional_attr("op_name", AttrKind::Str),
            optional_attr("deduplicate", AttrKind::Unit),
            optional_attr("nth_parent", AttrKind::I64),
        ])
        .results(&[one("parent", HANDLE)])
        .format("$target attr-dict `:` functional-type($target, $parent)");

    OPERATION_NAME = OpDef::new("transform.match.operation_name", "Accepts an op of one of these names")
        .operands(OF_OP)
        .attrs(&[attr("op_names", NAMES)])
        .format("$operand_handle $op_names attr-dict `:` type($operand_handle)");
    COMPARE = OpDef::new("transform.match.param.cmpi", "Accepts integers that compare so with others")
        .operands(&[one("param", PARAM), one("reference", same_as("param"))])
        .attrs(&[attr("predicate", PREDICATE)])
        .format("$predicate $param `,` $reference attr-dict `:` type($param)")
        .verify(|ir, op| {
            ensure!(ir.attr(op, "predicate").and_then(predicate_name).is_some(), "has an unknown predicate");
            Ok(())
        });
    HAS_NO_LOWERING_CONFIG = OpDef::new("transform.iree.match.has_no_lowering_config", "Accepts an op that is not configured")
        .operands(OF_OP)
        .format("$operand_handle attr-dict `:` type($operand_handle)");
    CAST_COMPATIBLE_TYPE = OpDef::new("transform.iree.match.cast_compatible_type", "Accepts a value that could be cast to a type")
        .operands(OF_VALUE)
        .attrs(&[attr("target_type", AttrKind::Type)])
        .format("$operand_handle `=` $target_type attr-dict `:` type($operand_handle)");
    DIM_BOUNDS = OpDef::new("transform.iree.match.dim_bounds", "Accepts a value with a size within bounds")
        .operands(OF_VALUE)
        .attrs(&[attr("dim", AttrKind::I64), optional_attr("lower_bound", AttrKind::I64), optional_attr("upper_bound", AttrKind::I64)])
        .format("$operand_handle `[` $dim `]` `,` (`umin` `=` $lower_bound^):(`none`)? `,` \
                 (`umax` `=` $upper_bound^):(`none`)? attr-dict `:` type($operand_handle)");
    DIM_IS_MULTIPLE_OF = OpDef::new("transform.iree.match.dim_is_multiple_of", "Accepts a value with a size that a number divides")
        .operands(OF_VALUE)
        .attrs(&[attr("dim", AttrKind::I64), attr("size", AttrKind::I64)])
        .format("$operand_handle `[` $dim `]` `,` $size attr-dict `:` type($operand_handle)");
    DIMS_EQUAL = OpDef::new("transform.iree.match.dims_equal", "Accepts exactly these sizes, where -1 is any")
        .operands(&[one("dimension_sizes", PARAM)])
        .attrs(&[attr("expected_values", AttrKind::I64Array)])
        .format("$dimension_sizes `,` $expected_values attr-dict `:` type($dimension_sizes)");
    CONTRACTION = OpDef::new("transform.iree.match.contraction", "Accepts a matrix product, and gives its sizes")
        .operands(OF_OP)
        .attrs(PRODUCT_ATTRS)
        .results(&[one("batch_dims", PARAM), dims("m_dims"), dims("n_dims"), dims("k_dims")])
        .format(PRODUCT_FORMAT);
    CONVOLUTION = OpDef::new("transform.iree.match.convolution", "Accepts a convolution, and gives its sizes")
        .operands(OF_OP)
        .attrs(PRODUCT_ATTRS)
        .results(&[
            one("batch_dims", PARAM),
            dims("output_image_dims"),
            dims("output_channel_dims"),
            dims("filter_dims"),
            dims("input_channel_dims"),
            dims("depth_dims"),
            dims("strides"),
            dims("dilations"),
        ])
        .format(PRODUCT_FORMAT);
    ATTENTION = OpDef::new("transform.iree.match.attention", "Accepts the last product of an attention, and gives its sizes")
        .operands(OF_OP)
        .attrs(&[
            attr("query_type", AttrKind::Type),
            attr("key_type", AttrKind::Type),
            attr("value_type", AttrKind::Type),
            attr("output_type", AttrKind::Type),
            attr("indexing_maps", MAPS),
        ])
        .results(&[one("batch_dims", PARAM), dims("m_dims"), dims("n_dims"), dims("k1_dims"), dims("k2_dims")])
        .format("$operand_handle `,` `query_type` `=` $query_type `,` `key_type` `=` $key_type `,` `value_type` `=` \
                 $value_type `,` `output_type` `=` $output_type `,` `indexing_maps` `=` $indexing_maps attr-dict `:` \
                 type($operand_handle) `->` type($batch_dims)");
    ONLINE_ATTENTION = OpDef::new("transform.iree.match.online_attention", "Accepts the last product of an attention without a mask")
        .operands(OF_OP)
        .attrs(&[
            attr("query_type", AttrKind::Type),
            attr("key_type", AttrKind::Type),
            attr("value_type", AttrKind::Type),
            attr("scale_type", AttrKind::Type),
            attr("output_type", AttrKind::Type),
            attr("max_type", AttrKind::Type),
            attr("sum_type", AttrKind::Type),
            attr("indexing_maps", MAPS),
        ])
        .results(&[one("batch_dims", PARAM), dims("m_dims"), dims("n_dims"), dims("k1_dims"), dims("k2_dims")])
        .format("$operand_handle `,` `query_type` `=` $query_type `,` `key_type` `=` $key_type `,` `value_type` `=` \
                 $value_type `,` `scale_type` `=` $scale_type `,` `output_type` `=` $output_type `,` `max_type` `=` \
                 $max_type `,` `sum_type` `=` $sum_type `,` `indexing_maps` `=` $indexing_maps attr-dict `:` \
                 type($operand_handle) `->` type($batch_dims)");
    REGIONS = OpDef::new("transform.iree.match.regions", "Accepts an op with the body of the one it holds")
        .with(Traits::ISOLATED.and(Traits::SINGLE_BLOCK))
        .operands(OF_OP)
        .regions(&["region"])
        .implicit_terminator(&YIELD)
        .format("$operand_handle attr-dict `:` type($operand_handle) $region")
        .verify(|ir, op| {
            ensure!(ir.child_blocks(op).flat_map(|block| ir.iter_ops(block)).count() == 2, "needs exactly one op to match");
            Ok(())
        });
    DAG = OpDef::new("transform.iree.match.cast_compatible_dag_from_root", "Accepts the last op of a graph like the one it holds")
        .with(Traits::ISOLATED.and(Traits::SINGLE_BLOCK))
        .operands(OF_OP)
        .results(&[many("values", VALUES)])
        .regions(&["region"])
        .implicit_terminator(&YIELD)
        .format("$operand_handle attr-dict-with-keyword $region `:` functional-type($operand_handle, $values)")
        .verify(|ir, op| {
            ensure!(ir.results(op).len() == 2, "gives two handles: the graph's inputs and its outputs");
            ensure!(ir.child_blocks(op).flat_map(|block| ir.iter_ops(block)).count() > 1, "needs at least one op to match");
            Ok(())
        });

    KERNEL = OpDef::new("transform.tilery.match.kernel", "Accepts the root of a kernel with these loop nests, and gives them")
        .operands(OF_OP)
        .attrs(&[attr("nests", function::DICTIONARIES)])
        .results(&[many("ops", HANDLE)])
        .format("$operand_handle $nests attr-dict `:` functional-type($operand_handle, $ops)")
        .verify(|ir, op| {
            let count = ir.attr(op, "nests").and_then(Attr::as_array).map_or(0, <[Attr]>::len);
            ensure!(ir.results(op).len() == count, "needs a result for each of its {count} loop nests");
            Ok(())
        });
    TARGET = OpDef::new("transform.tilery.match.target", "Accepts an op that is compiled for a CPU with these registers")
        .operands(OF_OP)
        .attrs(&[
            optional_attr("architecture", AttrKind::Str),
            optional_attr("vector_bytes", AttrKind::I64),
            optional_attr("vector_registers", AttrKind::I64),
        ])
        .format("$operand_handle attr-dict `:` type($operand_handle)");
}

/// The matcher and the action of each entry of a `foreach_match`.
pub fn entries(ir: &Ir, op: Op) -> impl Iterator<Item = (&Attr, &Attr)> {
    let list = |name| ir.attr(op, name).and_then(Attr::as_array).unwrap_or_default();
    list("matchers").iter().zip(list("actions"))
}

/// The sequence that `op` names.
pub fn sequence(ir: &Ir, op: Op, reference: &Attr) -> Option<Op> {
    let mut path = reference.as_symbol_path()?.iter();
    let found = path.try_fold(ir.enclosing_symbol_table(op)?, |table, name| ir.find_symbol(table, name));
    found.filter(|&found| ir.is(found, &NAMED_SEQUENCE))
}

fn verify_foreach_match(ir: &Ir, op: Op) -> Verdict {
    let count = |name| ir.attr(op, name).and_then(Attr::as_array).map(<[Attr]>::len);
    ensure!(count("matchers") == count("actions"), "needs an action for each matcher");
    let signature = |name: &Attr| {
        let found =
            sequence(ir, op, name).ok_or_else(|| format!("refers to {name}, which is no transform.named_sequence"));
        found.map(|found| function::signature(ir, found))
    };
    for (matcher, action) in entries(ir, op) {
        let (first, second, given) = (signature(matcher)?, signature(action)?, ir.types(ir.operands(op)));
        let takes_them = first.inputs.len() == given.len()
            && first.inputs.iter().zip(&given).all(|(wanted, given)| super::are_of_one_kind(wanted, given));
        ensure!(takes_them, "passes {given:?} to {matcher}, which takes {:?}", first.inputs);
        let (yielded, wanted) = (&first.results, &second.inputs);
        let fits =
            yielded.len() == wanted.len() && yielded.iter().zip(wanted).all(|(a, b)| super::are_of_one_kind(a, b));
        ensure!(fits, "passes the results of {matcher}, {yielded:?}, to {action}, which takes {wanted:?}");
        let forwarded = ir.types(&ir.results(op)[1..]);
        ensure!(second.results == forwarded, "needs {action} to give {forwarded:?}, but it gives {:?}", second.results);
    }
    Ok(())
}

fn parse_entries(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let entry = |parser: &mut Parser| {
        let matcher = parser.attr_of_kind(AttrKind::Symbol)?;
        parser.expect("->")?;
        Ok((matcher, parser.attr_of_kind(AttrKind::Symbol)?))
    };
    let entries = if parser.at("@") { parser.separated(entry)? } else { Vec::new() };
    let (matchers, actions): (Vec<Attr>, Vec<Attr>) = entries.into_iter().unzip();
    state.attrs.set("matchers", Attr::array(matchers));
    state.attrs.set("actions", Attr::array(actions));
    Ok(())
}

fn print_entries(printer: &mut Printer, op: Op, _: &[&'static str]) {
    for (position, (matcher, action)) in entries(printer.ir, op).enumerate() {
        printer.raw(if position == 0 { "" } else { "," });
        printer.newline();
        printer.raw(format_args!("    {matcher} -> {action}"));
    }
}

fn parse_types(parser: &mut Parser, state: &mut OpState, _: &[&'static str]) -> Result<()> {
    let (inputs, results) = parser.functional_type()?;
    for (first, rest, types) in [("root", "forwarded_inputs", inputs), ("updated", "forwarded_outputs", results)] {
        state.add_types(first, types.iter().take(1).cloned());
        state.add_types(rest, types.into_iter().skip(1));
    }
    Ok(())
}

fn print_types(printer: &mut Printer, op: Op, _: &[&'static str]) {
    let ir = printer.ir;
    printer.space();
    printer.functional_type(&ir.types(ir.operands(op)), &ir.types(ir.results(op)));
}
