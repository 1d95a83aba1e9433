//! Reads the operands and options of StableHLO's matrix ops, and of the custom calls that JAX prints for LAPACK's and
//! XLA's routines. A call's layouts only say how LAPACK wants its memory: the values are those of the tensors.

use super::matrices::{Batch, Matrix};
use super::triangular::{self, System};
use super::{Lowered, householder, jacobi};
use crate::formula::{Site, Term};
use crate::mlir::checked;
use tilery_dialects::symbolic;
use tilery_dialects::{arith, complex, stablehlo};
use tilery_ir::{Attr, Attrs, Builder, Op, Type, ensure};

pub(super) const LAPACK: &str =
    "potrf, trsm, getrf, gtsv, geqrf, geqp3, orgqr, ormqr, syevd, gesdd, gesvd and their complex forms, as *_ffi";

/// The results, each with its rank beyond the batch.
type Results<'s> = Lowered<Vec<(Matrix<'s>, usize)>>;

pub(super) struct Routine {
    /// Each operand's rank beyond the batch.
    ranks: &'static [usize],
    compute: for<'s> fn(&[Matrix<'s>], &Attrs) -> Results<'s>,
}

impl Routine {
    pub(super) fn named(name: &str) -> Option<Self> {
        let lapack = name.strip_prefix("lapack_").and_then(|name| name.strip_prefix(['s', 'd', 'c', 'z']));
        let routine = |ranks, compute| Some(Self { ranks, compute });
        match lapack.and_then(|name| name.strip_suffix("_ffi")).ok_or(name) {
            Err("stablehlo.cholesky") => routine(&[2], cholesky),
            Err("stablehlo.triangular_solve") => routine(&[2, 2], triangular_solve),
            Ok("potrf") => routine(&[2], potrf),
            Ok("trsm") => routine(&[2, 2], trsm),
            Ok("getrf") => routine(&[2], |m, _| Ok(triangular::lu(&m[0]).into_iter().zip([2, 1, 0]).collect())),
            Err("LuDecomposition") => routine(&[2], lu_and_permutation),
            Ok("gtsv") => routine(&[1, 1, 1, 2], gtsv),
            Ok("geqrf") | Err("Qr") => {
                routine(&[2], |m, _| Ok(householder::qr(&m[0]).into_iter().zip([2, 1]).collect()))
            }
            Ok("geqp3") => routine(&[2, 1], geqp3),
            Ok("orgqr" | "ungqr") | Err("ProductOfElementaryHouseholderReflectors") => routine(&[2, 1], orgqr),
            Ok("ormqr" | "unmqr") => routine(&[2, 1, 2], ormqr),
            Ok("syevd" | "heevd") => routine(&[2], syevd),
            Err("Eigh") => routine(&[2], eigh),
            Ok("gesdd" | "gesvd") => routine(&[2], gesdd),
            _ => None,
        }
    }

    pub(super) fn lower(&self, b: &mut Builder, op: Op) -> Lowered {
        // Operands after these give the results' shapes, which follow from the others'.
        let shapes = b.attr(op, "indices_of_shape_operands").and_then(Attr::as_dense).map_or(0, |list| list.len());
        let (count, options) = (self.ranks.len(), options(b, op));
        ensure!(b.operands(op).len().checked_sub(shapes) == Some(count), "it needs {count} operands");
        let operands = b.operands(op)[..count].to_vec();
        let rank = b.ty(operands[0]).rank().saturating_sub(self.ranks[0]);
        let outer = symbolic::dims(b, operands[0])[..rank].to_vec();
        for (number, (&operand, own)) in operands.iter().zip(self.ranks).enumerate() {
            let (ty, sizes) = (b.ty(operand), symbolic::dims(b, operand));
            ensure!(ty.is_tensor() && ty.rank() == rank + own, "operand #{number} needs {} axes", rank + own);
            let is_number = |ty: &Type| complex::part_type(ty).unwrap_or(ty.clone()).element().is_float();
            ensure!(number > 0 || is_number(ty), "it is not defined on {}", ty.element());
            checked::same_shape(b, &sizes[..rank], &outer, "the operands differ in their batch");
        }
        let site = Site::new(b);
        let batch = Batch::new(&site, &outer);
        let given: Vec<Matrix> = operands.iter().map(|&operand| batch.import(operand)).collect();
        let element = given[0].element_type();
        let is_narrow = element.bits() < Some(32);
        let widened = given.into_iter().map(|m| if is_narrow { m.map(|i, j| m.at(i, j).widened()) } else { m });
        let results = (self.compute)(&widened.collect::<Vec<_>>(), &options)?;
        let narrowed = |m: Matrix<'_>, rank| match is_narrow && m.element_type().is_float() {
            true => m.map(|i, j| m.at(i, j).rounded_to(&element)).export(rank),
            false => m.export(rank),
        };
        Ok(results.into_iter().map(|(m, rank)| narrowed(m, rank)).collect())
    }
}

fn options(b: &Builder, op: Op) -> Attrs {
    let config = ["mhlo.backend_config", "backend_config"].into_iter().find_map(|name| b.attr(op, name)?.as_dict());
    config.unwrap_or(b.attrs(op)).clone()
}

/// One of LAPACK's options, which are letters.
fn letter(options: &Attrs, name: &str, known: &str) -> Lowered<char> {
    let given = options.int(name).and_then(|code| known.chars().find(|&letter| letter as i64 == code));
    given.ok_or_else(|| format!("its backend_config needs '{name}' to be the code of one of the letters {known}"))
}

fn expect_square(a: &Matrix) {
    a.batch.expect_equal(&a.rows, &a.columns, "the matrix is not square");
}

fn expect_one_type(operands: &[Matrix]) -> Lowered<()> {
    ensure!(operands.iter().all(|m| m.element_type() == operands[0].element_type()), "its operands differ in type");
    Ok(())
}

fn cholesky<'s>(m: &[Matrix<'s>], options: &Attrs) -> Results<'s> {
    expect_square(&m[0]);
    let [factor, failure] = triangular::cholesky(&m[0], options.int("lower") == Some(1));
    Ok(vec![(factor.map(|i, j| factor.at(i, j).unless(failure.only().above(0), f64::NAN)), 2)])
}

fn potrf<'s>(m: &[Matrix<'s>], options: &Attrs) -> Results<'s> {
    expect_square(&m[0]);
    let is_lower = letter(options, "uplo", "LU")? == 'L';
    let [factor, failure] = triangular::cholesky(&m[0], is_lower);
    let is_untouched = |i: Term<'s>, j| if is_lower { i.below(j) } else { i.above(j) };
    Ok(vec![(factor.map(|i, j| factor.at(i, j).unless(is_untouched(i, j), m[0].at(i, j))), 2), (failure, 0)])
}

fn solve<'s>(m: &[Matrix<'s>], system: System) -> Results<'s> {
    expect_one_type(m)?;
    expect_square(&m[0]);
    let shared = if system.is_left { &m[1].rows } else { &m[1].columns };
    m[0].batch.expect_equal(&m[0].rows, shared, "the right-hand side does not fit the matrix");
    Ok(vec![(triangular::solve(&m[0], &m[1], system), 2)])
}

fn triangular_solve<'s>(m: &[Matrix<'s>], options: &Attrs) -> Results<'s> {
    let [is_left, is_lower, has_unit_diagonal] =
        ["left_side", "lower", "unit_diagonal"].map(|name| options.int(name) == Some(1));
    let case = options.get("transpose_a").and_then(stablehlo::case_of);
    let (transposes, conjugates) = (case != Some("NO_TRANSPOSE"), case == Some("ADJOINT"));
    solve(m, System { is_left, is_lower, has_unit_diagonal, transposes, conjugates })
}

fn trsm<'s>(m: &[Matrix<'s>], options: &Attrs) -> Results<'s> {
    let transpose = letter(options, "trans_x", "NTC")?;
    let system = System {
        is_left: letter(options, "side", "LR")? == 'L',
        is_lower: letter(options, "uplo", "LU")? == 'L',
        has_unit_diagonal: letter(options, "diag", "UN")? == 'U',
        transposes: transpose != 'N',
        conjugates: transpose == 'C',
    };
    solve(m, system)
}

/// XLA numbers rows from 0, and also gives their order after all the exchanges.
fn lu_and_permutation<'s>(m: &[Matrix<'s>], _: &Attrs) -> Results<'s> {
    let ([lu, from_one, _], batch) = (triangular::lu(&m[0]), m[0].batch);
    let pivots = from_one.map(|_, k| from_one.get(k) - 1);
    let unchanged = batch.vector(&lu.rows, |i| i.cast(&arith::INDEX_CAST, &Type::I32));
    let [order] = batch.repeat(&pivots.columns, [unchanged], |k, [order]| {
        [order.map(|_, i| {
            let other = pivots.get(k).cast(&arith::INDEX_CAST, &Type::Index);
            order.get(i).unless(i.equals(other), order.get(k)).unless(i.equals(k), order.get(other))
        })]
    });
    Ok(vec![(lu, 2), (pivots, 1), (order, 1)])
}

fn gtsv<'s>(m: &[Matrix<'s>], _: &Attrs) -> Results<'s> {
    expect_one_type(m)?;
    m[..3]
        .iter()
        .for_each(|band| band.batch.expect_equal(&band.columns, &m[3].rows, "a diagonal has the wrong length"));
    Ok(triangular::solve_tridiagonal([&m[0], &m[1], &m[2]], &m[3]).into_iter().zip([1, 1, 1, 2, 0]).collect())
}

fn geqp3<'s>(m: &[Matrix<'s>], _: &Attrs) -> Results<'s> {
    ensure!(m[1].element_type() == Type::I32, "its pivots must be i32");
    m[0].batch.expect_equal(&m[0].columns, &m[1].columns, "there is not one pivot for each column");
    Ok(householder::pivoted_qr(&m[0], &m[1]).into_iter().zip([2, 1, 1]).collect())
}

fn expect_reflections(m: &[Matrix]) -> Lowered<()> {
    let (batch, count) = (m[0].batch, &m[1].columns);
    let stored = batch.smaller(&batch.smaller(&m[0].rows, &m[0].columns), count);
    batch.expect_equal(&stored, count, "the matrix holds fewer reflections than there are taus");
    expect_one_type(m)
}

fn orgqr<'s>(m: &[Matrix<'s>], _: &Attrs) -> Results<'s> {
    expect_reflections(m)?;
    Ok(vec![(householder::orthogonal_factor(&m[0], &m[1], &m[0].columns), 2)])
}

fn ormqr<'s>(m: &[Matrix<'s>], options: &Attrs) -> Results<'s> {
    expect_reflections(m)?;
    let [is_left, is_adjoint] = ["left", "transpose"].map(|name| options.int(name) == Some(1));
    let flip = |c: &Matrix<'s>| if is_left { c.clone() } else { c.adjoint() };
    let other = flip(&m[2]);
    other.batch.expect_equal(&other.rows, &m[0].rows, "the matrix does not fit the reflections");
    Ok(vec![(flip(&householder::apply(&m[0], &m[1], other, is_adjoint == is_left)), 2)])
}

fn syevd<'s>(m: &[Matrix<'s>], options: &Attrs) -> Results<'s> {
    expect_square(&m[0]);
    Ok(jacobi::eigh(&m[0], letter(options, "uplo", "LU")? == 'L').into_iter().zip([2, 1, 0]).collect())
}

/// XLA's options are numbers between commas, of which the first says whether the triangle is the lower one.
fn eigh<'s>(m: &[Matrix<'s>], options: &Attrs) -> Results<'s> {
    expect_square(&m[0]);
    let is_lower = !options.str("backend_config").ok_or("it has no backend_config")?.starts_with('0');
    Ok(jacobi::eigh(&m[0], is_lower).into_iter().zip([2, 1]).collect())
}

fn gesdd<'s>(m: &[Matrix<'s>], options: &Attrs) -> Results<'s> {
    let (a, batch, is_full) = (&m[0], m[0].batch, letter(options, "mode", "ASN")? == 'A');
    // A wide matrix is decomposed as its adjoint, whose factors are its own in the other order.
    let is_wide = batch.index(&a.rows).below(batch.index(&a.columns));
    let least = batch.smaller(&a.rows, &a.columns);
    let most = &(&a.rows + &a.columns) - &least;
    let tall = batch.matrix(&most, &least, |i, j| is_wide.chooses(|| a.at(j, i).conj(), || a.at(i, j)));
    let [values, long, short, failure] = jacobi::svd(&tall, if is_full { &most } else { &least });
    let [width, height] = if is_full { [&a.rows, &a.columns] } else { [&least; 2] };
    let left = batch.matrix(&a.rows, width, |i, j| is_wide.chooses(|| short.at(i, j), || long.at(i, j)));
    let right = batch.matrix(height, &a.columns, |i, j| is_wide.chooses(|| long.at(j, i), || short.at(j, i)).conj());
    Ok(vec![(a.clone(), 2), (values, 1), (left, 2), (right, 2), (failure, 0)])
}
