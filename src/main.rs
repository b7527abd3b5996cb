fn main() -> std::process::ExitCode {
    mirstep::main()
}
