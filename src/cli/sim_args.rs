//! The flags that set up the simulator's scene.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use crate::sim::{Lamp, Paper, Plant, Seat, Sitter};
use vision::Direction;
use vision::yale_b;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Simulator options (with --sim)")]
pub struct SimArgs {
    /// Who sits in the dome: any id, for the generated person of that id, or a Yale B person's folder
    #[arg(long, global = true, value_name = "WHO", hide_short_help = true)]
    sim_sitter: Option<String>,

    /// What is in the seat, in place of what the command expects
    #[arg(long, global = true, value_name = "WHAT", hide_short_help = true)]
    sim_seat: Option<SeatKind>,

    /// Shine a lamp from outside the dome, from this direction in degrees
    #[arg(long, global = true, value_name = "POLAR,AROUND", value_parser = lamp, hide_short_help = true)]
    pub sim_lamp: Option<Lamp>,

    /// Plant a fault, such as dead:3 or fidget@6; `--sim-fault list` names them all
    #[arg(long, global = true, value_name = "FAULT", hide_short_help = true)]
    pub sim_fault: Vec<Plant>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum SeatKind {
    Person,
    Print,
    CurvedPrint,
    GlossyPrint,
    CrumpledPrint,
    CutOutEyes,
    Screen,
    Replay,
    Empty,
    Target,
    Card,
}

fn lamp(text: &str) -> Result<Lamp, &'static str> {
    let degrees = |text: &str| text.trim().parse().ok().filter(|d: &f32| d.abs() <= 360.0);
    let angles = text.split_once(',');
    let direction = angles.and_then(|(a, b)| Some(Direction::from_polar(degrees(a)?, degrees(b)?)));
    Ok(Lamp {
        direction: direction.ok_or("give two angles in degrees, like 40,-90")?,
        strength: 1.0,
    })
}

impl SimArgs {
    pub fn seat(&self, expected: Seat) -> Result<Seat> {
        let sitter = match (&self.sim_sitter, &expected) {
            (Some(who), _) if who.contains('/') => {
                let person = yale_b::Person::read(Path::new(who))?.with_context(|| {
                    format!("{who:?} holds no Yale B pictures; name one person's folder")
                })?;
                Sitter::Replayed(Arc::new(person))
            }
            (Some(who), _) => Sitter::named(who),
            (None, Seat::Person(sitter)) => sitter.clone(),
            (None, _) => Sitter::named(""),
        };
        Ok(match self.sim_seat {
            None if self.sim_sitter.is_none() => expected,
            None | Some(SeatKind::Person) => Seat::Person(sitter),
            Some(SeatKind::Print) => Seat::Print(sitter, Paper::MATTE),
            Some(SeatKind::CurvedPrint) => Seat::Print(sitter, Paper::CURVED),
            Some(SeatKind::GlossyPrint) => Seat::Print(sitter, Paper::GLOSSY),
            Some(SeatKind::CrumpledPrint) => Seat::Print(sitter, Paper::CRUMPLED),
            Some(SeatKind::CutOutEyes) => Seat::CutOut(sitter),
            Some(SeatKind::Replay) => Seat::Replay(sitter, 0),
            Some(SeatKind::Screen) => Seat::Screen(sitter),
            Some(SeatKind::Empty) => Seat::Empty,
            Some(SeatKind::Target) => Seat::Target,
            Some(SeatKind::Card) => Seat::GrayCard,
        })
    }
}
