//! Development tasks, run as `cargo xtask TASK`.

mod bench;
mod crosscheck;
mod reference;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let tasks =
        [bench::command(), crosscheck::command(), clap::Command::new("reference").about("Print docs/reference.md")];
    match clap::Command::new("cargo xtask").subcommand_required(true).subcommands(tasks).get_matches().subcommand() {
        Some(("bench", matches)) => bench::run(matches),
        Some(("crosscheck", matches)) => crosscheck::run(matches),
        _ => {
            print!("{}", reference::text());
            Ok(())
        }
    }
}
