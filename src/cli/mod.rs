//! The command line: arguments, choosing devices, and printing. One file a command.

mod commands;
mod connect;
mod globals;
mod logging;
mod output;
mod sim_args;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use commands::*;
use globals::Globals;

/// Enroll people under a nine-light dome, and recognize them in any lighting.
#[derive(Parser)]
#[command(
    name = "ninelight",
    version,
    after_help = "Example:\n  ninelight demo\n\n\
                  Exit codes: 0 done, 1 error, 2 wrong usage, 3 refused."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    globals: Globals,
}

/// Each command's help is on its own `Args`.
#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Booth(booth::Args),
    Enroll(enroll::Args),
    Identify(identify::Args),
    Verify(verify::Args),
    Liveness(liveness::Args),
    Replay(replay::Args),
    Gallery(gallery::Args),
    Review(review::Args),
    Queue(queue::Args),
    Report(report::Args),
    Serve(serve::Args),
    Access(access::Args),
    Rig(rig::Args),
    Calibrate(calibrate::Args),
    Devices(devices::Args),
    Doctor(doctor::Args),
    Light(light::Args),
    Firmware(firmware::Args),
    Eval(eval::Args),
    Design(design::Args),
    Inspect(inspect::Args),
    Bench(bench::Args),
    Models(models::Args),
    Completions(manual::Completions),
    Man(manual::Man),
}

/// How a command ended, once it has said why.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Exit {
    Done = 0,
    Failed = 1,
    Refused = 3,
}

/// Runs the `ninelight` program on this process's arguments.
pub fn run() -> ExitCode {
    let Cli { command, globals } = Cli::parse();
    match command {
        Command::Booth(_) => logging::to_booth_file(globals.verbose),
        Command::Serve(_) => logging::to_journal(globals.verbose),
        _ => logging::to_standard_error(globals.verbose),
    }
    let ended = match command {
        Command::Demo(args) => demo::run(args, &globals),
        Command::Booth(args) => booth::run(args, &globals),
        Command::Enroll(args) => enroll::run(args, &globals),
        Command::Identify(args) => identify::run(args, &globals),
        Command::Verify(args) => verify::run(args, &globals),
        Command::Liveness(args) => liveness::run(args, &globals),
        Command::Replay(args) => replay::run(args, &globals),
        Command::Gallery(args) => gallery::run(args, &globals),
        Command::Review(args) => review::run(args, &globals),
        Command::Queue(args) => queue::run(args, &globals),
        Command::Report(args) => report::run(args, &globals),
        Command::Serve(args) => serve::run(args, &globals),
        Command::Access(args) => access::run(args, &globals),
        Command::Rig(args) => rig::run(args, &globals),
        Command::Calibrate(args) => calibrate::run(args, &globals),
        Command::Devices(args) => devices::run(args, &globals),
        Command::Doctor(args) => doctor::run(args, &globals),
        Command::Light(args) => light::run(args, &globals),
        Command::Firmware(args) => firmware::run(args, &globals),
        Command::Eval(args) => eval::run(args, &globals),
        Command::Design(args) => design::run(args, &globals),
        Command::Inspect(args) => inspect::run(args, &globals),
        Command::Bench(args) => bench::run(args, &globals),
        Command::Models(args) => models::run(args, &globals),
        Command::Completions(args) => args.run(),
        Command::Man(args) => args.run(),
    };
    let exit = ended.unwrap_or_else(|error| {
        output::note(format_args!("error: {error:#}"));
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_help_has_an_example_that_parses() {
        fn check(command: &clap::Command) {
            let help = command
                .get_after_help()
                .map(ToString::to_string)
                .unwrap_or_default();
            let examples: Vec<&str> = help
                .lines()
                .filter_map(|line| line.trim().strip_prefix("ninelight "))
                .collect();
            assert!(
                !examples.is_empty(),
                "`{}` has no example",
                command.get_name()
            );
            for example in examples {
                // Whatever is quoted is one word, and a redirection or a remark ends the command.
                let unquoted: Vec<&str> = example.split(['"', '\'']).step_by(2).collect();
                let unquoted = unquoted.join("text");
                let words = unquoted
                    .split(['>', '|', '#'])
                    .next()
                    .unwrap()
                    .split("  ")
                    .next()
                    .unwrap()
                    .split_whitespace();
                if let Err(error) = Cli::try_parse_from(["ninelight"].into_iter().chain(words)) {
                    panic!("ninelight {example}: {error}");
                }
            }
            command.get_subcommands().for_each(check);
        }
        check(&Cli::command());
    }
}
