//! The `tilery` program.

fn main() -> std::process::ExitCode {
    tilery::cli::main(std::env::args_os().collect()).into()
}
