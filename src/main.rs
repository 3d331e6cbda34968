//! The `idlegrid` command.

fn main() -> std::process::ExitCode {
    idlegrid::Program::new().main()
}
