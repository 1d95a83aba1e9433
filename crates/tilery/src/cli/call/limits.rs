//! The flags that limit what a module may use.

use tilery_compiler::parse_bytes;
use tilery_runtime::Limits;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The most bytes for the frames of running functions, such as 512K [default: 64M]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    max_stack: Option<usize>,
    /// The most bytes that the module may have allocated at a time, such as 2G [default: no limit]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    max_memory: Option<usize>,
    /// The most bytecode instructions in each call, and in the initializer [default: no limit]
    #[arg(long, value_name = "N")]
    max_instructions: Option<u64>,
}

impl Arguments {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.stack = self.max_stack.unwrap_or(limits.stack);
        (limits.memory, limits.instructions) = (self.max_memory, self.max_instructions);
        limits
    }
}
