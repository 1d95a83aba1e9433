//! Which builtins there are. Each is made of the templates in `builtins/`, with a value for every `$WORD`.

use tilery_dialects::iree_gpu::Mma;
use tilery_ir::Type;

const ARGMAX: &str = include_str!("../builtins/argmax.ll");
const MULTI_MMA: &str = include_str!("../builtins/multi_mma.ll");
const MATMUL: &str = include_str!("../builtins/matmul.mlir");
const MATMUL_PATTERN: &str = include_str!("../builtins/matmul_pattern.mlir");
const DATA_TILED_MATMUL: &str = include_str!("../builtins/data_tiled_matmul.mlir");
const DATA_TILED_PATTERN: &str = include_str!("../builtins/data_tiled_pattern.mlir");
const SPECIALIZATION_PATTERN: &str = include_str!("../builtins/specialization_pattern.mlir");
const TUNING_SPEC: &str = include_str!("../builtins/tuning_spec.mlir");

/// The instructions that each architecture's microkernels use, that of f16 first.
const ARCHITECTURES: [(&str, [&str; 3]); 2] = [
    ("gfx942", ["MFMA_F32_16x16x16_F16", "MFMA_F32_16x16x16_BF16", "MFMA_I32_16x16x32_I8"]),
    ("gfx950", ["MFMA_F32_16x16x32_F16", "MFMA_F32_16x16x32_BF16", "MFMA_I32_16x16x64_I8"]),
];

/// A subgroup's instructions along each side. Then the least side of a product that repays packing for that tile, and
/// the least result that has enough of those tiles as it is.
const TILES: [(i64, i64, i64); 2] = [(2, 128, 64 * 64), (4, 512, 256 * 256)];

pub(crate) const UKERNEL_PREFIX: &str = "iree_uk_amdgpu_";
pub(crate) const MULTI_MMA_NAME: &str = "iree_uk_amdgpu_multi_mma_mfma_i32_16x16x32_i8";
pub(crate) const MULTI_MMA_INTRINSIC: &str = "MFMA_I32_16x16x32_I8";
/// The most instructions' sums that it keeps in one subgroup's registers.
pub(crate) const MULTI_MMA_MOST_SUMS: i64 = 32;

/// What an argmax makes of a row with a NaN.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Nans {
    /// The maximum is NaN, and the position is that of the greatest number before the first.
    EndSearch,
    /// The first one is the maximum.
    Win,
    AreSkipped,
}

impl Nans {
    pub const ALL: [Self; 3] = [Self::EndSearch, Self::Win, Self::AreSkipped];

    /// `None` for types that no microkernel has.
    pub fn argmax_name(self, element: &Type, position: &Type) -> Option<String> {
        let suffix = ["", "_nan_first", "_nan_skipped"][self as usize];
        let has_types = ELEMENTS.iter().any(|(known, _)| known == element) && POSITIONS.contains(position);
        has_types.then(|| format!("{UKERNEL_PREFIX}argmax_{element}{position}{suffix}"))
    }
}

/// Each with its name in LLVM.
const ELEMENTS: [(Type, &str); 3] = [(Type::F16, "half"), (Type::BF16, "bfloat"), (Type::F32, "float")];
const POSITIONS: [Type; 2] = [Type::I32, Type::I64];

/// A part of a builtin. Those of one name follow each other in its text.
pub(crate) struct Part {
    pub builtin: String,
    template: &'static str,
    words: Vec<(&'static str, String)>,
}

impl Part {
    pub fn text(&self) -> String {
        let fill = |text: String, (word, value): &(&str, String)| text.replace(&format!("${word}"), value);
        self.words.iter().fold(self.template.into(), fill)
    }
}

macro_rules! words {
    ($($word:ident = $value:expr),* $(,)?) => { vec![$((stringify!($word), $value.to_string())),*] };
}

pub(crate) fn parts() -> Vec<Part> {
    let words = words![NAME = MULTI_MMA_NAME, MOST_SUMS = MULTI_MMA_MOST_SUMS];
    let mut parts = vec![Part { builtin: format!("{MULTI_MMA_NAME}.ll"), template: MULTI_MMA, words }];
    for (element, spelled) in &ELEMENTS {
        for position in &POSITIONS {
            parts.extend(Nans::ALL.map(|nans| argmax(element, spelled, position, nans)));
        }
    }
    for (arch, intrinsics) in ARCHITECTURES {
        let mmas = intrinsics.map(|name| Mma::named(name).expect("we can issue it"));
        let words = words![INTRINSIC = mmas[0].name, STEPS = 64 / mmas[0].sizes[2]];
        parts.push(Part { builtin: format!("iree_default_tuning_spec_{arch}.mlir"), template: TUNING_SPEC, words });
        for mma in &mmas {
            parts.extend(TILES.into_iter().flat_map(|tile| products(arch, mma, tile)));
        }
        for [factor, sum] in mmas.map(|mma| [mma.factor, mma.sum]).into_iter().chain([[Type::F32, Type::F32]]) {
            parts.extend([("matmul", "k, n"), ("transposed_matmul", "n, k")].map(|(form, rhs)| Part {
                builtin: format!("specialization_patterns_{arch}.mlir"),
                template: SPECIALIZATION_PATTERN,
                words: words![NAME = format!("{form}_{factor}"), FACTOR = factor, SUM = sum, RHS = rhs],
            }));
        }
    }
    parts
}

fn argmax(element: &Type, spelled: &str, position: &Type, nans: Nans) -> Part {
    let name = nans.argmax_name(element, position).expect("these are its types");
    let [widen, narrow] = if *element == Type::F32 { ["bitcast"; 2] } else { ["fpext", "fptrunc"] };
    let words = words![
        NAME = name,
        ELEMENT = spelled,
        POSITION = position,
        WIDEN = widen,
        NARROW = narrow,
        SHORTEN = if *position == Type::I64 { "bitcast" } else { "trunc" },
        NAN_IS_MAXIMUM = nans != Nans::AreSkipped,
        NAN_ENDS_SEARCH = nans == Nans::EndSearch,
    ];
    Part { builtin: format!("{name}.ll"), template: ARGMAX, words }
}

/// The plain and the data-tiled microkernel of one instruction and tile, and the pattern of each.
fn products(arch: &str, mma: &Mma, (count, least_side, least_area): (i64, i64, i64)) -> Vec<Part> {
    let (side, depth, piece) = (32 * count, mma.sizes[2], 128 / i64::from(mma.factor.bits().unwrap_or(8)));
    let forms = [("matmul", MATMUL, MATMUL_PATTERN), ("dt_matmul", DATA_TILED_MATMUL, DATA_TILED_PATTERN)];
    let of_form = |(form, function, pattern): (&str, &'static str, &'static str)| {
        let file = format!("{UKERNEL_PREFIX}{form}_{}.mlir", mma.factor);
        let words = words![
            NAME = format!("{form}_{side}x{side}_{}_{arch}", mma.factor),
            FILE = file,
            ARCH = arch,
            INTRINSIC = mma.name,
            FACTOR = mma.factor,
            SUM = mma.sum,
            ZERO = if mma.sum.is_float() { "0.0" } else { "0" },
            COUNT = count,
            SIDE = side,
            DEPTH = depth,
            RUN = depth / 4,
            PIECE = piece,
            BLOCK = 4 * piece,
            LEAST_SIDE = least_side,
            LEAST_AREA = least_area,
        ];
        let patterns =
            Part { builtin: format!("ukernel_patterns_{arch}.mlir"), template: pattern, words: words.clone() };
        [Part { builtin: file, template: function, words }, patterns]
    };
    forms.into_iter().flat_map(of_form).collect()
}
