//! A GPU as a target, and its form as attributes.

use super::vulkan::VULKAN_BACKEND;
use super::{CUDA, MMA_LAYOUT, Mma, VULKAN};
use crate::hal::executable::TARGET;
use crate::target::{Architecture, Target};
use tilery_ir::definition::{AttrKind, Verdict, attr, optional_attr};
use tilery_ir::parse::Parser;
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Parametric, ParametricDef, Result, ensure};

/// The name of the [`GPU_TARGET`] in an executable target's configuration.
pub const TARGET_INFO: &str = "iree_codegen.target_info";

/// Words between bars, stored as one string.
const BITS: AttrKind = AttrKind::Custom(parse_bits, |printer, bits| printer.raw(bits.as_str().unwrap_or_default()));
const MMAS: AttrKind = AttrKind::Custom(parse_mmas, print_mmas);
/// A list that is kept as it is written, since nothing here reads it.
const UNREAD: AttrKind = AttrKind::Custom(
    |parser| Ok(parser.balanced()?.into()),
    |printer, text| printer.raw(text.as_str().unwrap_or_default()),
);

pub static TARGET_WGP: ParametricDef =
    ParametricDef::new("iree_gpu.target_wgp", "The features and limits of the unit that runs a workgroup")
        .params(&[
            attr("compute", BITS),
            attr("storage", BITS),
            attr("subgroup", BITS),
            optional_attr("dot", BITS),
            optional_attr("mma", MMAS),
            optional_attr("scaled_mma", UNREAD),
            attr("subgroup_size_choices", AttrKind::I64Array),
            attr("max_workgroup_sizes", AttrKind::I64Array),
            attr("max_thread_count_per_workgroup", AttrKind::I64),
            attr("max_workgroup_memory_bytes", AttrKind::I64),
            attr("max_workgroup_counts", AttrKind::I64Array),
            optional_attr("max_load_instruction_bits", AttrKind::I64),
            optional_attr("simds_per_wgp", AttrKind::I64),
            optional_attr("vgpr_space_bits", AttrKind::I64),
            optional_attr("dma_sizes", AttrKind::I64Array),
            optional_attr("workgroup_memory_bank_count", AttrKind::I64),
            optional_attr("extra", AttrKind::Dict),
        ])
        .format(
            "`<` struct($compute, $storage, $subgroup, $dot, $mma, $scaled_mma, $subgroup_size_choices, \
             $max_workgroup_sizes, $max_thread_count_per_workgroup, $max_workgroup_memory_bytes, $max_workgroup_counts, \
             $max_load_instruction_bits, $simds_per_wgp, $vgpr_space_bits, $dma_sizes, $workgroup_memory_bank_count, \
             $extra) `>`",
        )
        .verify(verify_limits);

pub static TARGET_CHIP: ParametricDef = ParametricDef::new("iree_gpu.target_chip", "The size of one product")
    .params(&[
        attr("wgp_count", AttrKind::I64),
        optional_attr("sku", AttrKind::Str),
        optional_attr("memory_bandwidth_tbps", AttrKind::Any),
        optional_attr("perf_tflops", AttrKind::Dict),
        optional_attr("extra", AttrKind::Dict),
    ])
    .format("`<` struct($wgp_count, $sku, $memory_bandwidth_tbps, $perf_tflops, $extra) `>`");

pub static GPU_TARGET: ParametricDef =
    ParametricDef::new("iree_gpu.target", "A GPU's architecture, features and limits")
        .params(&[
            attr("arch", AttrKind::Str),
            attr("features", AttrKind::Str),
            attr("wgp", AttrKind::Stripped(&TARGET_WGP)),
            optional_attr("chip", AttrKind::Stripped(&TARGET_CHIP)),
        ])
        .format("`<` struct($arch, $features, $wgp, $chip) `>`");

pub(super) static ATTRS: &[&ParametricDef] = &[&GPU_TARGET, &TARGET_WGP, &TARGET_CHIP];

fn parse_bits(parser: &mut Parser) -> Result<Attr> {
    let mut words = vec![parser.word()?];
    while parser.eat("|") {
        words.push(parser.word()?);
    }
    Ok(words.join("|").into())
}

fn parse_mmas(parser: &mut Parser) -> Result<Attr> {
    parser.delimited("[", "]", |parser| parser.attr_of_kind(AttrKind::Stripped(&MMA_LAYOUT))).map(Attr::array)
}

fn print_mmas(printer: &mut Printer, list: &Attr) {
    let each = |printer: &mut Printer, mma| printer.attr_of_kind(AttrKind::Stripped(&MMA_LAYOUT), mma);
    printer.delimited("[", "]", list.as_array().unwrap_or_default(), each);
}

fn verify_limits(params: &Attrs) -> Verdict {
    let list = |name| params.get(name).and_then(Attr::to_ints).unwrap_or_default();
    let is_subgroup = |&size: &i64| (1..=128).contains(&size) && size.count_ones() == 1;
    let choices = list("subgroup_size_choices");
    ensure!(!choices.is_empty() && choices.iter().all(is_subgroup), "needs subgroup sizes that are powers of two");
    for name in ["max_workgroup_sizes", "max_workgroup_counts"] {
        ensure!(list(name).len() == 3 && list(name).iter().all(|&most| most > 0), "needs three positive {name}");
    }
    for name in ["max_thread_count_per_workgroup", "max_workgroup_memory_bytes"] {
        ensure!((1..=1 << 30).contains(&params.int(name).unwrap_or(0)), "needs a positive {name}");
    }
    Ok(())
}

/// An executable target for a GPU. All that is known of it is in its configuration, so a program may state any of it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Gpu {
    /// Such as `rocm-hsaco-fb`.
    pub format: String,
    /// It has a [`TARGET_INFO`].
    pub configuration: Attrs,
}

impl std::fmt::Debug for Gpu {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} as {}", self.target_id(), self.format)
    }
}

impl Gpu {
    fn info(&self, name: &str) -> Option<&Attr> {
        self.configuration.get(TARGET_INFO)?.as_instance(&GPU_TARGET)?.get(name)
    }

    fn limit(&self, name: &str) -> Option<&Attr> {
        self.info("wgp")?.as_instance(&TARGET_WGP)?.get(name)
    }

    /// Such as `gfx942`.
    pub fn arch(&self) -> &str {
        self.info("arch").and_then(Attr::as_str).unwrap_or_default()
    }

    /// Such as `+sramecc,-xnack`.
    pub fn features(&self) -> &str {
        self.info("features").and_then(Attr::as_str).unwrap_or_default()
    }

    /// Such as `gfx942:sramecc+:xnack-`.
    pub fn target_id(&self) -> String {
        self.with_feature_suffixes(self.arch())
    }

    /// The product, such as `mi300x`, if the target is one.
    pub fn sku(&self) -> Option<&str> {
        self.info("chip")?.as_instance(&TARGET_CHIP)?.get("sku")?.as_str()
    }

    /// As `--target` spells it.
    pub fn name(&self) -> String {
        self.with_feature_suffixes(self.sku().unwrap_or(self.arch()))
    }

    /// Whether code for `other` runs wherever code for this does.
    pub fn includes(&self, other: &Self) -> bool {
        let has = |feature: &str| self.features().split(',').any(|own| own == feature);
        self.arch() == other.arch() && other.features().split_terminator(',').all(has)
    }

    fn backend(&self) -> &'static str {
        match self.architecture() {
            Architecture::Spirv => VULKAN_BACKEND,
            Architecture::Nvptx => CUDA,
            _ => "rocm",
        }
    }

    fn architecture(&self) -> Architecture {
        if self.is_vulkan() {
            Architecture::Spirv
        } else if self.is_cuda() {
            Architecture::Nvptx
        } else {
            Architecture::AmdGpu
        }
    }

    pub fn is_amd(&self) -> bool {
        self.architecture() == Architecture::AmdGpu
    }

    /// Whether an executable target without a [`TARGET_INFO`] allows this GPU. It may name a `target_arch`.
    pub(crate) fn fits(&self, target: &Parametric) -> bool {
        let arch = target.get("configuration").and_then(|entries| entries.as_dict()?.str("target_arch"));
        target.get("backend").and_then(Attr::as_str) == Some(self.backend())
            && arch.is_none_or(|name| Self::named(name).is_some_and(|named| self.includes(&named)))
    }

    fn with_feature_suffixes(&self, base: &str) -> String {
        if self.is_vulkan() {
            return VULKAN.into();
        } else if self.is_cuda() {
            return base.into();
        }
        let suffix = |feature: &str| Some(format!(":{}{}", feature.get(1..)?, feature.get(..1)?));
        std::iter::once(base.to_string()).chain(self.features().split(',').filter_map(suffix)).collect()
    }

    /// The lanes of a subgroup, unless a kernel asks for another of the target's choices.
    pub fn subgroup_size(&self) -> i64 {
        self.subgroup_size_choices().first().copied().unwrap_or(1)
    }

    pub fn subgroup_size_choices(&self) -> Vec<i64> {
        self.limit("subgroup_size_choices").and_then(Attr::to_ints).unwrap_or_default()
    }

    /// Whether a kernel may count on the size of its subgroups, and reduce across their lanes.
    pub fn has_subgroup_arithmetic(&self) -> bool {
        let bits = self.limit("subgroup").and_then(Attr::as_str).filter(|_| !self.is_vulkan());
        bits.is_some_and(|bits| bits.split('|').any(|bit| bit == "arithmetic"))
    }

    /// The most threads along x, y and z.
    pub fn max_workgroup_sizes(&self) -> Vec<i64> {
        self.limit("max_workgroup_sizes").and_then(Attr::to_ints).unwrap_or_default()
    }

    pub fn max_threads(&self) -> i64 {
        self.limit("max_thread_count_per_workgroup").and_then(Attr::as_int).unwrap_or(1)
    }

    pub fn max_workgroup_memory_bytes(&self) -> i64 {
        self.limit("max_workgroup_memory_bytes").and_then(Attr::as_int).unwrap_or(0)
    }

    pub fn max_workgroup_counts(&self) -> Vec<i64> {
        self.limit("max_workgroup_counts").and_then(Attr::to_ints).unwrap_or_default()
    }

    /// The banks of workgroup memory, each four bytes wide.
    pub fn banks(&self) -> i64 {
        self.limit("workgroup_memory_bank_count").and_then(Attr::as_int).unwrap_or(32)
    }

    /// How many units run workgroups, if the target is one product.
    pub fn workgroup_processors(&self) -> Option<i64> {
        self.info("chip")?.as_instance(&TARGET_CHIP)?.get("wgp_count")?.as_int()
    }

    /// Its matrix instructions that we can issue, the best of each type first.
    pub fn mmas(&self) -> Vec<Mma> {
        self.limit("mma").and_then(Attr::as_array).unwrap_or_default().iter().filter_map(Mma::of).collect()
    }

    pub fn to_attr(&self) -> Attr {
        let params = Attrs::default().with("backend", self.backend()).with("format", self.format.as_str());
        TARGET.attr(params.with("configuration", self.configuration.clone()))
    }

    /// `None` unless the executable target is a GPU's.
    pub(crate) fn from_attr(target: &Parametric) -> Option<Self> {
        let configuration = target.get("configuration")?.as_dict()?.clone();
        configuration.get(TARGET_INFO)?.as_instance(&GPU_TARGET)?;
        let gpu = Self { format: target.get("format")?.as_str()?.to_string(), configuration };
        (target.get("backend")?.as_str()? == gpu.backend()).then_some(gpu)
    }
}

impl From<Gpu> for Target {
    fn from(gpu: Gpu) -> Self {
        let architecture = gpu.architecture();
        Self { gpu: Some(gpu), ..Self::new(architecture, [""; 0]) }
    }
}
