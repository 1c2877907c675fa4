//! `gallery create`, `rekey`, `supervisors` and `consent`: what an office sets up.

use anyhow::{Result, ensure};
use serde_json::json;

use super::common::name_damaged;
use crate::cli::{Exit, Globals, output};
use crate::gallery::{ConsentWords, Gallery, Language, Wording};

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
        &json!({"gallery": place, "practice": globals.sim, "key": key.to_string()}),
        format_args!("Started an empty {kind} at {place}. Its key is {key}: keep a copy."),
    )?;
    Ok(Exit::Done)
}

pub fn rekey(globals: &Globals) -> Result<Exit> {
    let mut gallery = globals.existing_gallery()?;
    let done = gallery.rekey()?;
    let (key, retired) = (gallery.address().key_file.display(), done.retired.display());
    globals.report(
        &json!({"key": key.to_string(), "retired": retired.to_string()}),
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
/// While none is named, any account may. This guards against mistakes: it does not stop someone who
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
        let before = gallery.supervisors()?;
        for name in &self.remove {
            ensure!(
                before.contains(name),
                "{name} is not a supervisor; check the spelling"
            );
        }
        if !self.add.is_empty() || !self.remove.is_empty() {
            gallery.change_supervisors(&self.add, &self.remove)?;
        }
        let names = gallery.supervisors()?;
        for name in &names {
            globals.report(&json!({"account": name}), name)?;
        }
        if names.is_empty() {
            output::note(
                "No supervisor is named, so any account that has the key may do anything.",
            );
        }
        Ok(Exit::Done)
    }
}

/// List or set the words that ask for consent, for every booth
///
/// The first language is the usual one. Each record keeps the words that were read for it.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ninelight gallery consent\n  \
    ninelight gallery consent es --words \"¿Acepta que guardemos fotos de su cara?\"")]
#[command(group = clap::ArgGroup::new("change").requires("language"))]
pub struct Wordings {
    /// The language to change, such as es
    #[arg(requires = "change")]
    language: Option<Language>,

    /// The question to read out in that language
    #[arg(long, value_name = "TEXT", group = "change")]
    words: Option<ConsentWords>,

    /// Stop offering that language
    #[arg(long, group = "change")]
    remove: bool,
}

impl Wordings {
    pub fn run(self, globals: &Globals) -> Result<Exit> {
        let mut gallery = globals.open_gallery()?;
        if let Some(language) = self.language {
            let is_set = gallery
                .own_wordings()?
                .iter()
                .any(|old| old.is_in(&language));
            ensure!(
                is_set || !self.remove,
                "the office has no wording in {language} to remove"
            );
            gallery.change_wordings(|wordings| {
                let at = wordings.iter().position(|old| old.is_in(&language));
                let old = at.map_or(wordings.len()..wordings.len(), |at| at..at + 1);
                wordings.splice(old, self.words.map(|words| Wording { language, words }));
            })?;
        }
        for wording in gallery.wordings()? {
            globals.report(
                &wording,
                format_args!("{}: {}", wording.language, wording.words),
            )?;
        }
        Ok(Exit::Done)
    }
}
