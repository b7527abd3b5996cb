/// It takes memory in huge pages, where the system's allocator spent half of a large `run` in page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    mirstep::main()
}
