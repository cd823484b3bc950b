use std::process::ExitCode;
pub fn run(_: crate::session::Session, _: super::console::Color) -> ExitCode {
    ExitCode::SUCCESS
}
