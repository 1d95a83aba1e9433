//! StableHLO's ops for complex numbers, random numbers, Fourier transforms and triangular matrices.

use super::case_of;
use super::syntax::{DIRECTIVES, parse_case, print_case};
use crate::complex::{of_parts, part_type};
use crate::tensor::imported::may_be_equal;
use tilery_ir::definition::{AttrKind, Directive, Port, TENSOR, TypeRule, Verdict, attr, many, one, optional_attr};
use tilery_ir::{DYNAMIC, Ir, Op, OpDef, Traits, Type, ensure};

const TRANSFORMS: &[&str] = &["FFT", "IFFT", "RFFT", "IRFFT"];
const TRANSPOSES: &[&str] = &["NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"];
const DISTRIBUTIONS: &[&str] = &["UNIFORM", "NORMAL"];
const ALGORITHMS: &[&str] = &["DEFAULT", "THREE_FRY", "PHILOX"];

const FLOATS: TypeRule = TypeRule::Such("a tensor of floats", |ty| ty.is_tensor() && ty.element().is_float());
const NUMBERS: TypeRule =
    TypeRule::Such("a tensor of floats or complex numbers", |ty| ty.is_tensor() && real(ty).element().is_float());
const RESULT: &[Port] = &[one("result", TENSOR)];

/// A function type, or the result's type alone.
const COMPLEX_TYPE: Directive = Directive {
    name: "ComplexType",
    parse: |parser, state, _| {
        let (operands, results) = match parser.at("(") {
            true => parser.functional_type()?,
            false => parser.ty().map(|ty| (vec![real(&ty); 2], vec![ty]))?,
        };
        state.add_types("operands", operands);
        state.add_types("result", results);
        Ok(())
    },
    print: |printer, op, _| {
        let (operands, results) = (printer.ir.types(printer.ir.operands(op)), printer.ir.types(printer.ir.results(op)));
        printer.space();
        match operands.iter().all(|ty| *ty == real(&results[0])) {
            true => printer.ty(&results[0]),
            false => printer.functional_type(&operands, &results),
        }
    },
};

const fn part(name: &'static str, summary: &'static str) -> OpDef {
    const OPERANDS: &[Port] = &[many("operands", NUMBERS)];
    let def = OpDef::new(name, summary).pure().operands(OPERANDS).results(RESULT).directives(DIRECTIVES);
    def.format("$operands attr-dict `:` custom<Types>()").verify(|ir, op| {
        ensure!(ir.operands(op).len() == 1, "needs one operand");
        gives(ir, op, &real(ir.ty(ir.operand(op, 0))))
    })
}

crate::define_ops! { OPS:
    REAL = part("stablehlo.real", "The real part of each element");
    IMAG = part("stablehlo.imag", "The imaginary part of each element");
    COMPLEX = OpDef::new("stablehlo.complex", "Complex numbers from their parts")
        .pure()
        .operands(&[many("operands", FLOATS)])
        .results(RESULT)
        .format("$operands attr-dict `:` custom<ComplexType>()")
        .directives(&[COMPLEX_TYPE])
        .verify(|ir, op| {
            ensure!(ir.operands(op).len() == 2, "needs two operands");
            ir.operands(op).iter().try_for_each(|&part| gives(ir, op, &of_parts(ir.ty(part))))
        });
    FFT = OpDef::new("stablehlo.fft", "A discrete Fourier transform along the last axes")
        .pure()
        .operands(&[one("operand", NUMBERS)])
        .results(RESULT)
        .attrs(&[
            attr("fft_type", AttrKind::Custom(|parser| parse_case(parser, "fft_type", TRANSFORMS), print_case)),
            attr("fft_length", AttrKind::I64Array),
        ])
        .format("$operand `,` `type` `=` $fft_type `,` `length` `=` $fft_length attr-dict `:` \
                 functional-type($operand, $result)")
        .verify(verify_fft);
    CHOLESKY = OpDef::new("stablehlo.cholesky", "The triangular factor of positive definite matrices")
        .pure()
        .operands(&[many("operands", NUMBERS)])
        .results(RESULT)
        .attrs(&[optional_attr("lower", AttrKind::Bool)])
        .format("$operands (`,` `lower` `=` $lower^)? attr-dict `:` custom<Types>()")
        .directives(DIRECTIVES)
        .verify(|ir, op| {
            ensure!(ir.operands(op).len() == 1, "needs one operand");
            square_size(ir.ty(ir.operand(op, 0)))?;
            gives(ir, op, ir.ty(ir.operand(op, 0)))
        });
    TRIANGULAR_SOLVE = OpDef::new("stablehlo.triangular_solve", "Solves systems whose matrices are triangular")
        .pure()
        .operands(&[one("a", NUMBERS), one("b", NUMBERS)])
        .results(RESULT)
        .attrs(&[
            attr("left_side", AttrKind::Bool),
            attr("lower", AttrKind::Bool),
            attr("unit_diagonal", AttrKind::Bool),
            attr("transpose_a", AttrKind::Any),
        ])
        .verify(verify_triangular_solve);
    RNG = OpDef::new("stablehlo.rng", "New random numbers each time that it runs")
        .with(Traits::ERASABLE)
        .operands(&[many("operands", TENSOR)])
        .results(RESULT)
        .attrs(&[attr(
            "rng_distribution",
            AttrKind::Custom(|parser| parse_case(parser, "rng_distribution", DISTRIBUTIONS), print_case),
        )])
        .format("custom<Triple>() `distribution` `=` $rng_distribution attr-dict `:` functional-type($operands, $result)")
        .directives(&[TRIPLE])
        .verify(verify_rng);
    RNG_BIT_GENERATOR = OpDef::new("stablehlo.rng_bit_generator", "Random bits from a state, and the next state")
        .pure()
        .operands(&[one("initial_state", TENSOR)])
        .results(&[many("results", TENSOR)])
        .attrs(&[attr(
            "rng_algorithm",
            AttrKind::Custom(|parser| parse_case(parser, "rng_algorithm", ALGORITHMS), print_case),
        )])
        .format("$initial_state `,` `algorithm` `=` $rng_algorithm attr-dict `:` \
                 functional-type($initial_state, $results)")
        .verify(|ir, op| {
            case(ir, op, "rng_algorithm", ALGORITHMS)?;
            ensure!(ir.results(op).len() == 2, "needs a state and the bits as its results");
            ensure!(ir.ty(ir.results(op)[1]).has_static_shape(), "needs a result of static shape");
            gives(ir, op, ir.ty(ir.operand(op, 0)))
        });
}

/// Three operands, each with a comma after it.
const TRIPLE: Directive = Directive {
    name: "Triple",
    parse: |parser, state, _| {
        (0..3).try_for_each(|_| {
            state.add_operands("operands", [parser.operand()?]);
            parser.expect(",")
        })
    },
    print: |printer, op, _| {
        printer.space();
        printer.values(printer.ir.operands(op));
        printer.raw(',');
    },
};

fn real(ty: &Type) -> Type {
    part_type(ty).unwrap_or(ty.clone())
}

fn gives(ir: &Ir, op: Op, wanted: &Type) -> Verdict {
    super::verify::gives(wanted, ir.ty(ir.result(op)))
}

fn case<'a>(ir: &'a Ir, op: Op, name: &str, cases: &[&str]) -> Result<&'a str, String> {
    let given = ir.attr(op, name).and_then(case_of).filter(|case| cases.contains(case));
    given.ok_or_else(|| format!("needs '{name}' to be among {}", cases.join(", ")))
}

/// The number of elements in the spectrum of a real signal.
pub fn spectrum_length(signal: i64) -> i64 {
    if signal == 0 { 0 } else { signal / 2 + 1 }
}

fn verify_fft(ir: &Ir, op: Op) -> Verdict {
    let (kind, source) = (case(ir, op, "fft_type", TRANSFORMS)?, ir.ty(ir.operand(op, 0)));
    let lengths = ir.array_attr(op, "fft_length");
    let fits = (1..=source.rank().min(3)).contains(&lengths.len()) && lengths.iter().all(|&length| length >= 0);
    ensure!(fits, "needs one to three lengths, for the last axes of {source}");
    ensure!(matches!(*real(source).element(), Type::F32 | Type::F64), "needs numbers of f32 or f64");
    let mut shape = [&source.shape()[..source.rank() - lengths.len()], lengths].concat();
    let signal = real(source).with_shape(&*shape);
    shape[source.rank() - 1] = spectrum_length(lengths[lengths.len() - 1]);
    let (operand, result) = match kind {
        "RFFT" => (signal.clone(), of_parts(&signal).with_shape(shape)),
        "IRFFT" => (of_parts(&signal).with_shape(shape), signal),
        _ => (of_parts(&signal), of_parts(&signal)),
    };
    ensure!(may_be_equal(&operand, source), "needs {operand} as its operand, but has {source}");
    gives(ir, op, &result)
}

fn square_size(matrices: &Type) -> Result<i64, String> {
    match *matrices.shape() {
        [.., rows, columns] if rows == columns || rows.min(columns) == DYNAMIC => Ok(rows.max(columns)),
        _ => Err(format!("needs square matrices, but has {matrices}")),
    }
}

fn verify_triangular_solve(ir: &Ir, op: Op) -> Verdict {
    case(ir, op, "transpose_a", TRANSPOSES)?;
    let (a, b) = (ir.ty(ir.operand(op, 0)), ir.ty(ir.operand(op, 1)));
    let size = square_size(a)?;
    let own = if ir.int_attr(op, "left_side") == Some(1) { [size, DYNAMIC] } else { [DYNAMIC, size] };
    let wanted = a.with_shape([&a.shape()[..a.rank() - 2], &own].concat());
    ensure!(may_be_equal(&wanted, b), "needs {wanted} as its right-hand side, but has {b}");
    gives(ir, op, b)
}

fn verify_rng(ir: &Ir, op: Op) -> Verdict {
    let (types, result) = (ir.types(ir.operands(op)), ir.ty(ir.result(op)));
    let [first, second, shape] = &types[..] else { return Err("needs three operands".into()) };
    ensure!(*first == result.with_shape([]) && first == second, "needs two single {} first", result.element());
    let is_shape = shape.element().is_int_or_index() && shape.shape() == [result.rank() as i64];
    ensure!(is_shape, "needs {} integers as its shape", result.rank());
    let is_uniform = case(ir, op, "rng_distribution", DISTRIBUTIONS)? == "UNIFORM";
    ensure!(result.element().is_float() || (is_uniform && result.element().is_int()), "cannot draw {result}");
    Ok(())
}
