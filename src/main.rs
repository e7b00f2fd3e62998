//! The `mazec` command.

#[path = "native/allocator.rs"]
mod allocator;

#[global_allocator]
static ALLOCATOR: allocator::Recycling = allocator::Recycling;

fn main() -> std::process::ExitCode {
    mazec::cli_main()
}
