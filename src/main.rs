fn main() -> std::process::ExitCode {
    cronlint::cli::main()
}
