//! The flags that limit what a module may use.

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

fn parse_bytes(text: &str) -> Result<usize, &'static str> {
    let (digits, unit) = text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
    let shift = match unit.to_ascii_uppercase().as_str() {
        "" => Some(0),
        "K" | "KIB" => Some(10),
        "M" | "MIB" => Some(20),
        "G" | "GIB" => Some(30),
        _ => None,
    };
    let bytes = digits.parse::<usize>().ok().zip(shift).and_then(|(count, shift)| count.checked_mul(1 << shift));
    bytes.ok_or("it must be a whole number of bytes, which may end in K, M or G for KiB, MiB or GiB")
}

impl Arguments {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.stack = self.max_stack.unwrap_or(limits.stack);
        (limits.memory, limits.instructions) = (self.max_memory, self.max_instructions);
        limits
    }
}
