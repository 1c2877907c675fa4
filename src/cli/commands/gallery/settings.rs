//! `gallery create`, `rekey`, `supervisors`, `consent` and `card-checks`: what an office sets up.

use anyhow::{Context, Result, bail, ensure};
use office::rules::card;
use office::settings;
use serde::Serialize;

use super::common::name_damaged;
use crate::cli::{Exit, Globals};
use store::{ConsentWords, Gallery, Language, Wording};
use vision::portrait::Check;

#[derive(Serialize)]
#[serde(untagged)]
enum Line<'a> {
    Created {
        gallery: &'a str,
        practice: bool,
        key: String,
    },
    Rekeyed {
        key: String,
        retired: String,
    },
    CardCheck {
        check: &'a str,
        required: bool,
    },
    Supervisor {
        account: &'a str,
    },
}

pub fn create(globals: &Globals) -> Result<Exit> {
    let mut gallery = Gallery::new(globals.gallery_address()?);
    gallery.create()?;
    let (place, key) = (
        gallery.address().to_string(),
        gallery.address().key_file.display(),
    );
    let kind = if globals.sim {
        "practice gallery"
    } else {
        "gallery"
    };
    globals.report(
        &Line::Created {
            gallery: &place,
            practice: globals.sim,
            key: key.to_string(),
        },
        format_args!("Started an empty {kind} at {place}. Its key is {key}: keep a copy."),
    )?;
    Ok(Exit::Done)
}

pub fn rekey(globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.existing_gallery()?;
    let done = settings::rekey(&mut gallery)?;
    let (key, retired) = (gallery.address().key_file.display(), done.retired.display());
    globals.report(
        &Line::Rekeyed { key: key.to_string(), retired: retired.to_string() },
        format_args!(
            "Changed the key. Copy {key} to every other booth, and to your key backup.\n\
             The old key still opens earlier backups and copies, and is kept for them in {retired}.\n\
             Make a new backup, then delete those and that file."
        ),
    )?;
    name_damaged(&done.damaged);
    done.wipe?;
    Ok(Exit::Done)
}

/// List or change the system accounts that may decide, withdraw, erase, export, restore and rekey
///
/// The account that started the gallery is the first. This guards against mistakes: it does not stop someone who
/// can read the key file and brings a program of their own, nor one who can use a supervisor's account.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight gallery supervisors\n  \
    ninelight gallery supervisors --add manager")]
pub struct Supervisors {
    /// Name a supervisor; may be repeated
    #[arg(long, value_name = "ACCOUNT", value_parser = account)]
    add: Vec<String>,

    /// Remove one; may be repeated
    #[arg(long, value_name = "ACCOUNT", value_parser = account)]
    remove: Vec<String>,
}

fn account(typed: &str) -> Result<String, &'static str> {
    let name = typed.trim();
    let is_plain =
        (1..=256).contains(&name.len()) && !name.contains(|c: char| c.is_control() || c == ',');
    is_plain
        .then(|| name.into())
        .ok_or("give one account's name, as `id -un` prints it")
}

impl Supervisors {
    pub fn run(&self, globals: &Globals) -> Result<Exit> {
        let mut gallery = globals.open_gallery()?;
        let before = settings::supervisors(&mut gallery)?;
        for name in &self.remove {
            ensure!(
                before.contains(name),
                "{name} is not a supervisor; check the spelling"
            );
        }
        if !self.add.is_empty() || !self.remove.is_empty() {
            settings::change_supervisors(&mut gallery, &self.add, &self.remove)?;
        }
        let names = settings::supervisors(&mut gallery)?;
        for name in &names {
            globals.report(&Line::Supervisor { account: name }, name)?;
        }
        Ok(Exit::Done)
    }
}

/// List or set the words that ask for consent and about the lights, for every booth
///
/// The first language is the usual one. Each record keeps the words that were read for it.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight gallery consent\n  \
    ninelight gallery consent es --words \"¿Acepta que guardemos fotos de su cara?\"")]
#[command(group = clap::ArgGroup::new("change").requires("language").multiple(true))]
pub struct Wordings {
    /// The language to change, such as es
    #[arg(requires = "change")]
    language: Option<Language>,

    /// The question to read out in that language
    #[arg(long, value_name = "TEXT", group = "change")]
    words: Option<ConsentWords>,

    /// The question whether the lights may flash
    #[arg(long, value_name = "TEXT", group = "change")]
    flashes: Option<ConsentWords>,

    /// The question whether they may change slowly, for someone who says no to that
    #[arg(long, value_name = "TEXT", group = "change")]
    gentle: Option<ConsentWords>,

    /// Stop offering that language
    #[arg(long, group = "change", conflicts_with_all = ["words", "flashes", "gentle"])]
    remove: bool,
}

impl Wordings {
    pub fn run(self, globals: &Globals) -> Result<Exit> {
        let mut gallery = globals.open_gallery()?;
        if let Some(language) = self.language {
            let old = settings::get(&mut gallery)?
                .wordings
                .into_iter()
                .find(|old| old.is_in(&language));
            let (words, flashes, gentle) = old.map_or((None, None, None), |old| {
                (Some(old.words), old.flashes, old.gentle)
            });
            let words = self.words.or(words).with_context(|| {
                format!("the office has no wording in {language}; set one with --words")
            })?;
            let (flashes, gentle) = (self.flashes.or(flashes), self.gentle.or(gentle));
            settings::change_wordings(&mut gallery, |wordings| {
                let at = wordings.iter().position(|old| old.is_in(&language));
                let old = at.map_or(wordings.len()..wordings.len(), |at| at..at + 1);
                wordings.splice(
                    old,
                    (!self.remove).then_some(Wording {
                        language,
                        words,
                        flashes,
                        gentle,
                    }),
                );
            })?;
        }
        for wording in settings::wordings(&mut gallery)? {
            let lights = wording.flashes.iter().chain(&wording.gentle);
            let lights: String = lights.map(|question| format!("\n    {question}")).collect();
            globals.report(
                &wording,
                format_args!("{}: {}{lights}", wording.language, wording.words),
            )?;
        }
        Ok(Exit::Done)
    }
}

/// List or change the checks that a portrait must pass to be given out for a card
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight gallery card-checks\n  \
    ninelight gallery card-checks --add eye_distance --remove mouth_closed")]
pub struct CardChecks {
    /// Require a check; may be repeated
    #[arg(long, value_name = "CHECK")]
    add: Vec<Check>,

    /// Stop requiring one; may be repeated
    #[arg(long, value_name = "CHECK")]
    remove: Vec<Check>,
}

impl CardChecks {
    pub fn run(&self, globals: &Globals) -> Result<Exit> {
        if let Some(both) = self.add.iter().find(|check| self.remove.contains(check)) {
            bail!("{} is both added and removed; choose one", both.name());
        }
        let mut gallery = globals.open_gallery()?;
        if !self.add.is_empty() || !self.remove.is_empty() {
            settings::change_card_checks(&mut gallery, &self.add, &self.remove)?;
        }
        let checks = card::required(&settings::get(&mut gallery)?);
        for one in Check::ALL {
            let (check, required) = (one.name(), checks.contains(&one));
            let word = if required { "required" } else { "not required" };
            globals.report(
                &Line::CardCheck { check, required },
                format_args!("{check:<17} {word}"),
            )?;
        }
        Ok(Exit::Done)
    }
}
