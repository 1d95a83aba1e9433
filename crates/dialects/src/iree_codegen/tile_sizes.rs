//! An op's tile sizes, by level.

use crate::iree_gpu;
use tilery_ir::definition::{AttrKind, attr};
use tilery_ir::parse::Parser;
use tilery_ir::print::Printer;
use tilery_ir::{Attr, Attrs, Dialect, Ir, Op, ParametricDef, Result};

const LEVELS: AttrKind = AttrKind::Custom(parse_levels, print_levels);

pub static LOWERING_CONFIG_LEVEL: ParametricDef =
    ParametricDef::new("iree_codegen.lowering_config_level", "The tile sizes and the order of loops at one level")
        .params(&[attr("level", AttrKind::Custom(parse_level, print_level))])
        .format("`` $level")
        .enclosed();

pub static LOWERING_CONFIG_LEVELS: ParametricDef =
    ParametricDef::new("iree_codegen.lowering_config_levels", "Levels of tiling, from the outermost")
        .params(&[attr("levels", LEVELS)])
        .format("`` $levels")
        .enclosed();

pub static LOWERING_CONFIG: ParametricDef =
    ParametricDef::new("iree_codegen.lowering_config", "An op's tile sizes, by level")
        .params(&[attr("tile_sizes", LEVELS)])
        .format("`<` `tile_sizes` `=` $tile_sizes `>`");

pub static CPU_LOWERING_CONFIG: ParametricDef =
    ParametricDef::new("iree_cpu.lowering_config", "An op's tile sizes, by the names of their levels")
        .params(&[attr("config", AttrKind::Custom(parse_named_levels, print_named_levels))])
        .format("`<` $config `>`");

/// The levels of an `#iree_cpu.lowering_config`, from the outermost.
pub const CPU_LEVELS: [&str; 6] = [
    "distribution",
    "cache_parallel",
    "cache_reduction",
    "vector_common_parallel",
    "vector_reduction",
    "vector_inner_parallel",
];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TilingLevel {
    /// By loop. 0 leaves the loop whole.
    pub sizes: Vec<i64>,
    /// The loops from the outermost, or nothing for the op's own order.
    pub interchange: Vec<i64>,
    /// The loops whose size is a multiple of the processor's scalable vector length.
    pub scalable: Vec<i64>,
}

impl TilingLevel {
    fn read(level: &Attr) -> Option<Self> {
        let level = level.as_dict()?;
        let list = |name| level.get(name).and_then(Attr::to_ints).unwrap_or_default();
        Some(Self { sizes: list("sizes"), interchange: list("interchange"), scalable: list("scalable") })
    }

    fn stored(&self) -> Attr {
        let lists = [("sizes", &self.sizes), ("interchange", &self.interchange), ("scalable", &self.scalable)];
        let with = |level: Attrs, (name, list): (_, &Vec<i64>)| level.with(name, Attr::i64_array(list.iter().copied()));
        lists.into_iter().fold(Attrs::default(), with).into()
    }
}

impl From<Vec<i64>> for TilingLevel {
    fn from(sizes: Vec<i64>) -> Self {
        Self { sizes, ..Self::default() }
    }
}

/// IREE's `LoweringConfigAttrInterface`: what passes ask of a configuration, whichever attribute holds it.
pub trait LoweringConfigAttr {
    /// From the outermost, which is that of workgroups. `None` for an attribute that is no configuration.
    fn tiling_levels(&self) -> Option<Vec<TilingLevel>>;

    /// The name of the transform sequence that is to be applied to the op.
    fn lowering_strategy(&self) -> Option<&str>;
}

impl LoweringConfigAttr for Attr {
    fn tiling_levels(&self) -> Option<Vec<TilingLevel>> {
        if let Some(config) = self.as_instance(&LOWERING_CONFIG) {
            return config.get("tile_sizes")?.as_array()?.iter().map(TilingLevel::read).collect();
        }
        if let Some(entries) = iree_gpu::entries(self) {
            let level = |name| entries.get(name).and_then(Attr::to_ints).unwrap_or_default().into();
            return Some(iree_gpu::LEVELS.map(level).into());
        }
        let entries = cpu_entries(self)?;
        let level = |name| TilingLevel::read(entries.get(name)?.as_instance(&LOWERING_CONFIG_LEVEL)?.get("level")?);
        Some(CPU_LEVELS.into_iter().map(|name| level(name).unwrap_or_default()).collect())
    }

    fn lowering_strategy(&self) -> Option<&str> {
        cpu_entries(self).or(iree_gpu::entries(self))?.str("lowering_strategy")
    }
}

/// The entries of an `#iree_cpu.lowering_config`.
pub fn cpu_entries(config: &Attr) -> Option<&Attrs> {
    config.as_instance(&CPU_LOWERING_CONFIG)?.get("config")?.as_dict()
}

pub fn lowering_config(levels: &[Vec<i64>]) -> Attr {
    lowering_config_of_levels(&levels.iter().cloned().map(TilingLevel::from).collect::<Vec<_>>())
}

pub fn lowering_config_of_levels(levels: &[TilingLevel]) -> Attr {
    LOWERING_CONFIG.attr(Attrs::default().with("tile_sizes", Attr::array(levels.iter().map(TilingLevel::stored))))
}

/// The levels of the op's `lowering_config`.
pub fn tiling_levels(ir: &Ir, op: Op) -> Option<Vec<TilingLevel>> {
    ir.attr(op, "lowering_config")?.tiling_levels()
}

/// The sizes of each level of the op's `lowering_config`.
pub fn tile_sizes(ir: &Ir, op: Op) -> Option<Vec<Vec<i64>>> {
    Some(tiling_levels(ir, op)?.into_iter().map(|level| level.sizes).collect())
}

/// The one parameter of the instance of `def` that comes next, by its name or by an alias.
fn parse_instance(parser: &mut Parser, def: &'static ParametricDef) -> Result<Attr> {
    let (start, attr) = (parser.offset(), parser.attribute()?);
    let value = attr.as_instance(def).and_then(|instance| instance.get(def.params[0].name));
    value.cloned().ok_or_else(|| parser.error_at(start, format!("expected a list or an #{}", def.name)))
}

fn parse_levels(parser: &mut Parser) -> Result<Attr> {
    if parser.at("#") {
        return parse_instance(parser, &LOWERING_CONFIG_LEVELS);
    }
    if parser.eat("<") {
        let levels = parser.delimited("[", "]", parse_level)?;
        return parser.expect(">").map(|()| Attr::array(levels));
    }
    parser.delimited("[", "]", parse_level).map(Attr::array)
}

fn print_levels(printer: &mut Printer, levels: &Attr) {
    printer.delimited("[", "]", levels.as_array().unwrap_or_default(), print_level);
}

/// `[4, [8]]`, `{sizes = [4, 8], interchange = [1, 0]}` or `<tile_sizes = [4, 8]>`.
fn parse_level(parser: &mut Parser) -> Result<Attr> {
    if parser.at("#") {
        return parse_instance(parser, &LOWERING_CONFIG_LEVEL);
    }
    let form = [("{", "sizes", "}"), ("<", "tile_sizes", ">")].into_iter().find(|(open, ..)| parser.eat(open));
    if let Some((_, key, _)) = form {
        parser.expect(key)?;
        parser.expect("=")?;
    }
    let mut level = TilingLevel::default();
    parser.delimited("[", "]", |parser| {
        let is_scalable = parser.eat("[");
        level.scalable.extend(is_scalable.then_some(level.sizes.len() as i64));
        level.sizes.push(parser.integer()?);
        if is_scalable { parser.expect("]") } else { Ok(()) }
    })?;
    if let Some((.., close)) = form {
        if parser.eat(",") {
            parser.expect("interchange")?;
            parser.expect("=")?;
            level.interchange = parser.delimited("[", "]", Parser::integer)?;
        }
        parser.expect(close)?;
    }
    Ok(level.stored())
}

fn print_level(printer: &mut Printer, level: &Attr) {
    let level = TilingLevel::read(level).unwrap_or_default();
    if !level.interchange.is_empty() {
        printer.raw("{sizes = ");
    }
    printer.delimited("[", "]", (0..).zip(&level.sizes), |printer, (position, size)| {
        if level.scalable.contains(&position) { printer.raw(format_args!("[{size}]")) } else { printer.raw(size) }
    });
    if !level.interchange.is_empty() {
        printer.delimited(", interchange = [", "]}", &level.interchange, Printer::raw);
    }
}

fn parse_named_levels(parser: &mut Parser) -> Result<Attr> {
    let mut entries = Attrs::default();
    if !parser.at(">") {
        parser.separated(|parser| {
            let (start, name) = (parser.offset(), parser.word_or_string()?);
            if entries.get(&name).is_some() {
                return Err(parser.error_at(start, format!("'{name}' is given twice")));
            }
            parser.expect("=")?;
            let value = match CPU_LEVELS.contains(&name.as_str()) {
                true => LOWERING_CONFIG_LEVEL.attr(Attrs::default().with("level", parse_level(parser)?)),
                false => parser.attribute()?,
            };
            entries.set(name, value);
            Ok(())
        })?;
    }
    Ok(entries.into())
}

fn print_named_levels(printer: &mut Printer, entries: &Attr) {
    printer.separated(entries.as_dict().into_iter().flat_map(Attrs::iter), |printer, (name, value)| {
        printer.word_or_string(name);
        printer.raw(" = ");
        let level = value.as_instance(&LOWERING_CONFIG_LEVEL).and_then(|level| level.get("level"));
        match level.filter(|_| CPU_LEVELS.contains(&name)) {
            Some(level) => print_level(printer, level),
            None => printer.attribute(value),
        }
    });
}

pub(super) fn part() -> Dialect {
    let attrs = vec![&LOWERING_CONFIG_LEVEL, &LOWERING_CONFIG_LEVELS, &LOWERING_CONFIG, &CPU_LOWERING_CONFIG];
    Dialect { attrs, ..Dialect::default() }
}
