fn main() -> std::process::ExitCode {
    plan_doctor::run()
}
