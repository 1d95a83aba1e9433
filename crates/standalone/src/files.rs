//! Writes `NAME.h` and `NAME.c`.

use crate::typed::Function;
use crate::{Model, features, support};
use std::fmt::Write;
use tilery_c::{Names, SUPPORT_HEADER_NAME, identifier};
use tilery_dialects::target::Target;
use tilery_dialects::{emitc, stream, vm};
use tilery_ir::{Error, HashSet, Ir, Op, Result};

const THREADS: &str = include_str!("../support/threads.h");
const CORE: &str = concat!(
    include_str!("../support/cpu.h"),
    "\n",
    include_str!("../support/blocks.h"),
    "\n",
    include_str!("../support/tilery_kernel.h"),
    "\n",
    include_str!("../support/core.h")
);
const HEAP: &str = include_str!("../support/heap.h");

/// Bounds on the model's struct, which the C compiler checks: its fixed part, a global, and a `tilery_block`.
const STRUCT_BYTES: [usize; 3] = [1024, 16, 64];

/// What the model's object file defines.
pub struct Symbols<'a> {
    /// By ordinal.
    pub kernels: &'a [String],
    pub weights: &'a str,
    /// The most bytes of local memory that a workgroup needs.
    pub local_memory: usize,
}

/// What the symbols of the object file of the model `name` start with. No name of a typed function does.
pub fn symbol_prefix(name: &str) -> String {
    format!("{}__", identifier(name))
}

struct Writer<'a> {
    model: &'a Model,
    symbols: &'a Symbols<'a>,
    /// What the names of macros start with.
    capitals: String,
    /// What the names of the host code start with.
    host: String,
    ty: String,
    init: String,
    deinit: String,
    functions: Vec<String>,
    struct_bytes: usize,
}

impl Model {
    /// The texts of `NAME.h` and `NAME.c`, once the host code in `root` has been through the vm pipeline.
    pub fn to_c(&self, ir: &mut Ir, root: Op, name: &str, target: &Target, symbols: &Symbols) -> Result<[String; 2]> {
        let (prefix, mut names) = (identifier(name), Names::new());
        let words =
            [THREADS, CORE, HEAP].into_iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.for_each(|word| names.reserve(word));
        let [ty, init, deinit] = ["model", "init", "deinit"].map(|own| names.choose(name, own));
        let functions = self.exports.iter().map(|export| names.choose(name, &export.name)).collect();
        let blocks = self.views + self.slots.values().sum::<usize>();
        let struct_bytes = STRUCT_BYTES[0] + STRUCT_BYTES[1] * self.globals + STRUCT_BYTES[2] * blocks;
        let struct_bytes = struct_bytes.next_multiple_of(stream::ALIGNMENT as usize);
        let (capitals, host) = (prefix.to_uppercase(), format!("host_{prefix}"));
        let writer = Writer { model: self, symbols, capitals, host, ty, init, deinit, functions, struct_bytes };

        let (architecture, is_right) = (target.architecture.name(), features::condition(target.architecture));
        let mut source = format!(
            "/* Written by Tilery. */\n#include \"{name}.h\"\n
#if !{is_right}\n#error \"the model's kernels are for {architecture}: compile it with another --target\"\n#endif\n
{CORE}\n{}\n",
            if self.uses_heap { HEAP } else { "" }
        );
        // A shared library exports only what the header declares.
        let host = host_code(ir, root, &writer.host)?;
        _ = writeln!(source, "#pragma GCC visibility push(hidden)\n{host}#pragma GCC visibility pop");
        source += &writer.lifecycle(target, &symbol_prefix(name));
        for (number, function) in writer.functions().enumerate() {
            source += "\n";
            source += &function.definition(&format!("{}_run{number}", writer.host), "tilery_finish_call");
        }
        Ok([writer.header(), source])
    }
}

/// The C of the `vm.module`, after the functions through which it launches kernels.
fn host_code(ir: &mut Ir, root: Op, name: &str) -> Result<String> {
    let mut text = String::new();
    for import in ir.find_all(root, &vm::IMPORT) {
        let own = ir.symbol_name(import).and_then(|name| name.strip_prefix(support::MODULE)?.strip_prefix('.'));
        let Some(own) = own.map(String::from) else {
            let error = ir
                .error(import, format!("@{} is declared, but not defined", ir.symbol_name(import).unwrap_or_default()));
            return Err(error.help("give it a body: a model in C cannot call other modules"));
        };
        let symbol = format!("{}_{own}", support::MODULE);
        if let Some(count) = own.strip_prefix(support::DISPATCH).and_then(|count| count.parse::<usize>().ok()) {
            let list = |ty: &str| (0..count).map(|index| format!("{ty}w{index}")).collect::<Vec<_>>().join(", ");
            _ = writeln!(
                text,
                "__attribute__((noinline, unused))\nstatic tilery_status {symbol}({}) {{",
                list("int64_t ")
            );
            _ = writeln!(
                text,
                "  const int64_t words[] = {{{}}};\n  return tilery_launch_kernel(words, {count});\n}}\n",
                list("")
            );
        }
        ir.set_attr(import, tilery_c::SYMBOL, symbol);
        ir.set_attr(import, tilery_c::INCLUDE, SUPPORT_HEADER_NAME);
    }
    tilery_c::lower(ir, root, Some(name))?;
    ir.find_all(root, &emitc::INCLUDE).into_iter().for_each(|include| ir.erase(include));
    let mut bytes = text.into_bytes();
    for (_, file) in tilery_c::files(ir, root) {
        let written = tilery_c::write_file(ir, file, &mut bytes);
        written.map_err(|error| error.downcast().unwrap_or_else(|other| Error::new(other.to_string())))?;
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

impl Writer<'_> {
    fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        let exports = self.model.exports.iter().zip(&self.functions);
        exports.map(|(export, name)| Function { export, name: name.clone(), model: &self.ty })
    }

    fn header(&self) -> String {
        let Self { model, capitals, ty, init, deinit, .. } = self;
        let (local, slots) = (self.symbols.local_memory, model.slots.iter());
        let planned = model.scratch_bytes + slots.map(|(capacity, &count)| capacity * count as i64).sum::<i64>();
        let bytes = stream::ALIGNMENT as usize + self.struct_bytes + planned as usize + local;
        let (mut macros, uses_heap) = (HashSet::default(), u8::from(model.uses_heap));
        let functions: String = self.functions().map(|function| function.declaration(&mut macros) + "\n").collect();
        format!(
            "/* Written by Tilery. */
#ifndef {ty}_h_included
#define {ty}_h_included

#include <stdbool.h>

#include \"{SUPPORT_HEADER_NAME}\"

#ifdef __cplusplus
extern \"C\" {{
#endif

{THREADS}
/* The memory that {init} needs, at any alignment, and how much more for each thread after the first. */
#define {capitals}_MEMORY_BYTES {bytes}
#define {capitals}_THREAD_BYTES {local}
/* Whether calls use malloc as well. */
#define {capitals}_USES_HEAP {uses_heap}

/* One instance with its own state, for one call at a time. */
typedef struct {ty} {ty};

/* Starts a model in `memory`, which it uses until {deinit}. `threads` may be null. */
tilery_status {init}({ty} **model, void *memory, size_t size, const tilery_threads *threads);
/* Frees what the model has on the heap. `model` may be null. */
void {deinit}({ty} *model);

{functions}#ifdef __cplusplus
}}
#endif

#endif
"
        )
    }

    fn lifecycle(&self, target: &Target, private: &str) -> String {
        let Self { model, capitals, host, ty, init, deinit, struct_bytes, .. } = self;
        let Symbols { kernels, weights, .. } = self.symbols;
        let declarations: String = kernels.iter().map(|kernel| format!("extern tilery_kernel {kernel};\n")).collect();
        let table: String = kernels.iter().map(|kernel| format!("  {kernel},\n")).collect();
        let (mut slots, mut blocks) = (String::new(), model.views);
        for (capacity, count) in &model.slots {
            _ = writeln!(slots, "  tilery_add_slots(core, model->blocks + {blocks}, {count}, {capacity});");
            blocks += count;
        }
        let trim = |wholly| {
            if model.uses_heap { format!("  tilery_trim_heap(&model->core, {wholly});\n") } else { String::new() }
        };
        let (trim_unused, trim_all, checks) = (trim(0), trim(1), features::checks(target));
        let (blocks, scratch_bytes, weight_bytes) = (blocks.max(1), model.scratch_bytes, model.weights.size());
        format!(
            "
{declarations}extern const unsigned char {weights}[];
static tilery_kernel *const {private}kernels[] = {{\n{table}  NULL}};
/* Large weights may lie too far away for an address in an instruction. */
static const unsigned char *const volatile {private}weights_address = {weights};

struct {ty} {{
  tilery_core core;
  {host}_state host;
  tilery_block blocks[{blocks}];
}};
typedef char {private}fits[sizeof({ty}) <= {struct_bytes} ? 1 : -1];

static void tilery_finish_call({ty} *model) {{
  tilery_forget_values(model->core.slots);
{trim_unused}}}

tilery_status {init}({ty} **result, void *memory, size_t size, const tilery_threads *threads) {{
  tilery_status status = tilery_check_memory(memory, size, threads, {capitals}_MEMORY_BYTES, {capitals}_THREAD_BYTES);
  {ty} *model;
  tilery_core *core;
  if (!result) return tilery_failure(TILERY_INVALID_ARGUMENT, \"a pointer is null\");
  *result = NULL;
  if (status.code != TILERY_OK) return status;
{checks}  model = ({ty} *)memset(tilery_align(memory), 0, sizeof *model);
  core = &model->core;
  if (threads) core->threads = *threads;
  core->kernels = {private}kernels;
  core->views = model->blocks;
  core->local_bytes = {capitals}_THREAD_BYTES;
  core->rest = (unsigned char *)model + {struct_bytes};
  core->weights = tilery_block_over({private}weights_address, {weight_bytes});
  core->scratch = tilery_carve(core, {scratch_bytes});
{slots}  status = {host}_state_init(&model->host, NULL);
  if (status.code != TILERY_OK) return status;
  status = {host}_start(&model->host, TILERY_HANDLE(core), TILERY_HANDLE(&core->scratch), TILERY_HANDLE(&core->weights));
  tilery_finish_call(model);
  if (status.code == TILERY_OK) *result = model;
  else {deinit}(model);
  return status;
}}

void {deinit}({ty} *model) {{
  if (!model) return;
  {host}_state_deinit(&model->host);
{trim_all}}}
"
        )
    }
}
