//! Computes 3x3 convolutions with fewer multiplications (Lavin and Gray, 2015), where an estimate says that the
//! transforms and the larger weights cost less than is saved.

use crate::constants::ConstantExprs;
use crate::views;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::iree_codegen::is_steered;
use tilery_dialects::linalg::{self, Contraction, Generic, Tiling};
use tilery_dialects::symbolic::{self, Shapes, Size};
use tilery_dialects::target::Target;
use tilery_dialects::variants;
use tilery_dialects::{flow, tensor, winograd};
use tilery_ir::{AffineExpr, AffineMap, Builder, Dense, Ir, Op, Type, Value};
use tilery_passes::Pass;

pub static CONVERT_TO_WINOGRAD: Pass = Pass::new(
    "iree-linalg-ext-convert-conv2d-to-winograd",
    "Turns 3x3 convolutions with constant filters into Winograd transforms and matrix products, where that is faster",
    |ir, root, _| {
        let (constants, target) = (ConstantExprs::new(ir, root), variants::packing_target(ir, root));
        for op in ir.find_all(root, &linalg::GENERIC) {
            let Some(convolution) = Convolution::of(ir, &constants, op) else { continue };
            if let Some(tile) = convolution.best_tile(&target).filter(|_| !target.is_vmvx() && !target.is_gpu()) {
                let result = convolution.build(&mut Builder::before(ir, op), tile);
                ir.replace_op(op, &[result]);
            }
        }
        Ok(())
    },
);

/// The filter transform for tiles of 2 outputs, at the points 0, ±1 and infinity.
const FILTER_2: [[f64; 3]; 4] = [[1.0, 0.0, 0.0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0.0, 0.0, 1.0]];

/// That for tiles of 4: the powers of each finite point, over the product of its distances from the others.
fn filter_4() -> Vec<[f64; 3]> {
    let [near, far] = winograd::BALANCED_POINTS;
    let points = [0.0, near, -near, far, -far];
    let row = |&point: &f64| {
        let distances: f64 = points.iter().filter(|&&other| other != point).map(|other| point - other).product();
        [1.0, point, point * point].map(|power| power / distances)
    };
    points.iter().map(row).chain([[0.0, 0.0, 1.0]]).collect()
}

/// In cycles of one core: fetching a weight from memory, and transforming one point of one channel.
const WEIGHT_COST: f64 = 1.0;
const POINT_COST: f64 = 0.6;
/// With fewer multiplications for each transformed number that they read or write, the products wait for memory.
const FEWEST_PRODUCTS_PER_POINT: f64 = 20.0;
/// An image's side when it is known only at run time.
const ASSUMED_SIDE: i64 = 32;

/// A channels-last convolution of f32 with a constant 3x3 filter and no stride, dilation or groups.
struct Convolution {
    image: Value,
    filter: Value,
    /// From `[row, column, channel, feature]` to the filter's axes.
    filter_map: AffineMap,
    init: Value,
    /// `[batch, height, width, channel]` of the image and of the result, which may have more axes or fewer.
    image_sizes: Vec<Size>,
    sizes: Vec<Size>,
    channels: i64,
    features: i64,
}

impl Convolution {
    fn of(ir: &Ir, constants: &ConstantExprs, op: Op) -> Option<Self> {
        let contraction = Contraction::of(ir, op).filter(|_| !is_steered(ir, op))?;
        let (Tiling { lhs, rhs, batch, m, n }, generic) = (contraction.tiling()?, &contraction.generic);
        let (sizes, dim) = (generic.loop_sizes(ir, &mut Shapes::default()), AffineExpr::dim);
        let long = |dims: &[usize]| dims.iter().copied().filter(|&dim| !sizes[dim].is(1)).collect::<Vec<_>>();
        let (m, k, batch) = (long(&m), long(&contraction.k), long(&batch));
        let ((&[ref images @ .., y, x], &[row, column, channel]), []) = ((&m[..], &k[..]), &batch[..]) else {
            return None;
        };
        let windows = [dim(y) + dim(row), dim(x) + dim(column), dim(channel)];
        let expected = images.iter().map(|&image| dim(image)).chain(windows);
        let mut image_sizes = symbolic::dims(ir, generic.inputs[lhs]);
        // A filter of one frame of a video has a loop of one step.
        let stepping = |old: usize| if sizes[old].is(1) { AffineExpr::constant(0) } else { dim(old) };
        let image_map = generic.maps[lhs].compose(&AffineMap::new(sizes.len(), (0..sizes.len()).map(stepping)));
        let read = image_map.results.iter().zip(&image_sizes).filter(|(_, size)| !size.is(1));
        let is_window = read.map(|(expr, _)| expr.clone()).eq(expected);
        image_sizes.retain(|size| !size.is(1));
        let count = Size::product(images.iter().map(|&image| &sizes[image]));
        let is_plain = is_window
            && images.iter().zip(&image_sizes).all(|(&image, size)| sizes[image] == *size)
            && sizes[row].is(3)
            && sizes[column].is(3)
            && ir.operands(op).iter().all(|&value| *ir.ty(value).element() == Type::F32)
            && sizes[channel].as_constant().and(sizes[n].as_constant()).is_some()
            && long(&generic.maps[rhs].as_projection()?).len() == 4
            && constants.is_constant(generic.inputs[rhs])
            && !constants.is_constant(generic.inputs[lhs]);
        let renamed = |old: usize| {
            [row, column, channel, n].iter().position(|&known| known == old).map_or(AffineExpr::constant(0), dim)
        };
        is_plain.then(|| Self {
            image: generic.inputs[lhs],
            filter: generic.inputs[rhs],
            filter_map: generic.maps[rhs].compose(&AffineMap::new(4, (0..generic.loops()).map(renamed))),
            init: generic.outputs[0],
            image_sizes: [
                std::slice::from_ref(&count),
                &image_sizes[images.len()..images.len() + 2],
                &[sizes[channel].clone()],
            ]
            .concat(),
            sizes: vec![count, sizes[y].clone(), sizes[x].clone(), sizes[n].clone()],
            channels: sizes[channel].static_or_dynamic(),
            features: sizes[n].static_or_dynamic(),
        })
    }

    fn best_tile(&self, target: &Target) -> Option<i64> {
        let [batch, height, width] = [(0, 1), (1, ASSUMED_SIDE), (2, ASSUMED_SIDE)]
            .map(|(axis, assumed)| self.sizes[axis].as_constant().unwrap_or(assumed) as f64);
        let (weights, products_per_cycle) = ((self.channels * self.features) as f64, target.vector_bytes as f64 / 2.0);
        (weights >= FEWEST_PRODUCTS_PER_POINT * (self.channels + self.features) as f64).then_some(())?;
        // Fetching weights and multiplying overlap, though not fully.
        let per_weight = |uses: f64| {
            (uses / products_per_cycle).max(WEIGHT_COST) + 0.3 * (uses / products_per_cycle).min(WEIGHT_COST)
        };
        let cost = |tile: i64| {
            let (tiles, points) = (
                batch * (height / tile as f64).ceil() * (width / tile as f64).ceil(),
                ((tile + 2) * (tile + 2)) as f64,
            );
            points * (weights * per_weight(tiles) + tiles * (self.channels + self.features) as f64 * POINT_COST)
        };
        let tile = if cost(4) <= cost(2) { 4 } else { 2 };
        (cost(tile) < 0.85 * 9.0 * weights * per_weight(batch * height * width)).then_some(tile)
    }

    fn build(&self, b: &mut Builder, tile: i64) -> Value {
        let (points, zero) = (Size::from(tile + 2), b.number(0.0, &Type::F32));
        let [rows, columns] = [1, 2].map(|axis| {
            let (size, divisor) = (self.sizes[axis].materialize(b), b.index(tile));
            let count = b.binary(&arith::CEILDIVUI, size, divisor);
            Shapes::default().size(b, count)
        });
        let shape =
            |channels: i64| [&self.sizes[0], &rows, &columns, &points, &points, &channels.into()].map(Size::clone);
        let (present, image) = (&self.image_sizes, flow::reshape(b, self.image, &self.image_sizes));
        let missing = |axis: usize, tiles: &Size| tiles.clone() * tile + 2 - &present[axis];
        let padded = pad_with_zeros(b, image, [0.into(), missing(1, &rows), missing(2, &columns), 0.into()]);
        let output = tensor::empty(b, &shape(self.channels), Type::F32);
        let data = winograd::build(b, &winograd::INPUT, padded, output);

        let (filter, sums) = (self.transformed_filter(b, tile), linalg::filled(b, zero, &shape(self.features)));
        let product = Generic::with_loops(6, 1)
            .input(data, AffineMap::projection(7, [0, 1, 2, 3, 4, 6]))
            .input(filter, AffineMap::projection(7, [3, 4, 6, 5]))
            .output(sums, AffineMap::projection(7, 0..6))
            .value(b, multiply_add);
        let (ty, sizes, output) =
            (b.ty(self.init).clone(), symbolic::dims(b, self.init), tensor::empty(b, &self.sizes, Type::F32));
        let result = winograd::build(b, &winograd::OUTPUT, product, output);
        let result = flow::reshape_to(b, result, ty.clone(), &sizes);
        if linalg::is_zero(b, self.init) {
            return result;
        }
        let (same, output) = (AffineMap::identity(sizes.len()), views::empty(b, ty, &sizes));
        let sum = Generic::with_loops(sizes.len(), 0)
            .input(result, same.clone())
            .input(self.init, same.clone())
            .output(output, same);
        sum.value(b, |b, args| b.binary(&arith::ADDF, args[0], args[1]))
    }

    /// `[point row, point column, channel, feature]`.
    fn transformed_filter(&self, b: &mut Builder, tile: i64) -> Value {
        let (rows, points) = (if tile == 2 { FILTER_2.to_vec() } else { filter_4() }, tile + 2);
        let pairs = rows.iter().flat_map(|down| rows.iter().map(move |across| (down, across)));
        let factors = pairs.flat_map(|(down, across)| down.iter().flat_map(move |y| across.iter().map(move |x| y * x)));
        let bits = factors.map(|factor| u64::from((factor as f32).to_bits()));
        let table = b.constant(Dense::from_bits(Type::tensor([points, points, 3, 3], Type::F32), bits));
        let ordered = linalg::elementwise(
            b,
            &[(self.filter, self.filter_map.clone())],
            &[3, 3, self.channels, self.features].map(Size::from),
            Type::F32,
            |_, args| args[0],
        );
        let zero = b.number(0.0, &Type::F32);
        let sums = linalg::filled(b, zero, &[points, points, self.channels, self.features].map(Size::from));
        Generic::with_loops(4, 2)
            .input(table, AffineMap::projection(6, [0, 1, 4, 5]))
            .input(ordered, AffineMap::projection(6, [4, 5, 2, 3]))
            .output(sums, AffineMap::projection(6, 0..4))
            .value(b, multiply_add)
    }
}

fn multiply_add(b: &mut Builder, args: &[Value]) -> Value {
    let product = b.binary(&arith::MULF, args[0], args[1]);
    b.binary(&arith::ADDF, args[2], product)
}

/// Adds zeros after the image, to the padding that it has already if that is zeros too.
fn pad_with_zeros(b: &mut Builder, image: Value, extra: [Size; 4]) -> Value {
    let is_growth = extra.iter().all(|amount| amount.as_constant().is_some_and(|amount| amount >= 0));
    let earlier = b
        .produced_by(image, &tensor::PAD)
        .filter(|&pad| is_growth && linalg::is_zero(b, tensor::padding_value(b, pad)));
    let amounts =
        |port: &str| earlier.map_or(vec![Size::default(); 4], |pad| Shapes::default().mixed_port(b, pad, port));
    let (low, high): (_, Vec<Size>) =
        (amounts("low"), amounts("high").iter().zip(&extra).map(|(old, new)| old + new).collect());
    let (source, zero) = (earlier.map_or(image, |pad| b.get(pad, "source")), b.number(0.0, &Type::F32));
    tensor::pad(b, source, &low, &high, zero)
}
