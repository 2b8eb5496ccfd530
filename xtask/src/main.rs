//! Development tasks, run as `cargo xtask TASK`.

mod bench;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let matches =
        clap::Command::new("cargo xtask").subcommand_required(true).subcommand(bench::command()).get_matches();
    matches.subcommand_matches("bench").map_or(Ok(()), bench::run)
}
