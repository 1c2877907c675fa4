//! Adding, removing and recognizing the server's people and tokens.
//!
//! They are part of the sealed settings, so whoever lacks the gallery's key cannot add one.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use sha2::{Digest, Sha256};
use store::audit::{self, Action};
use store::{Access, Gallery, Login, LoginName, Role};
use unicode_normalization::UnicodeNormalization;

use crate::error::{Conflict, NotFound, SetupError};
use crate::rules::access::folded;
use crate::{Result, settings, transact};

/// In characters.
const PASSWORD_LENGTHS: std::ops::RangeInclusive<usize> = 8..=1024;
/// Lets a secret scanner know a token that has leaked.
const TOKEN_PREFIX: &str = "ninelight_";

pub fn list(gallery: &mut Gallery) -> Result<Vec<Login>> {
    Ok(settings::get(gallery)?.logins)
}

/// For a supervisor. Gives the token, which cannot be shown again.
pub fn add_token(gallery: &mut Gallery, name: &LoginName, scope: Role) -> Result<String> {
    let token = format!("{TOKEN_PREFIX}{}", hex::encode(rand::random::<[u8; 32]>()));
    add(gallery, name, scope, token_hash(&token))?;
    Ok(token)
}

/// For a supervisor.
pub fn add_person(
    gallery: &mut Gallery,
    name: &LoginName,
    role: Role,
    password: &str,
) -> Result<()> {
    if !PASSWORD_LENGTHS.contains(&password.chars().count()) {
        return Err(SetupError::PasswordLength(PASSWORD_LENGTHS).into());
    }
    add(gallery, name, role, password_hash(password))
}

fn add(gallery: &mut Gallery, name: &LoginName, role: Role, hash: String) -> Result<()> {
    transact::supervised(gallery, Access::Start, |t| {
        if let Some(taken) = named(&t.settings().logins, name.as_str()) {
            return Err(Conflict::LoginExists(taken.name.clone()).into());
        }
        let (name, added) = (name.clone(), t.now()?);
        audit::log(t, Action::Settings, &format!("access: {name} as {role}"))?;
        t.settings_mut().logins.push(Login {
            name,
            role,
            added,
            hash,
        });
        Ok(())
    })
}

/// For a supervisor. Every server refuses that person or token from its next request on.
pub fn remove(gallery: &mut Gallery, name: &LoginName) -> Result<()> {
    settings::change(gallery, |settings| {
        let login = named(&settings.logins, name.as_str()).cloned();
        let login = login.ok_or_else(|| NotFound::NoLogin(name.clone()))?;
        settings.logins.retain(|other| *other != login);
        Ok(format!("access: {} removed", login.name))
    })
}

pub fn of_token<'a>(logins: &'a [Login], token: &str) -> Option<&'a Login> {
    let hash = token_hash(token);
    logins
        .iter()
        .find(|login| !login.role.is_person() && login.hash == hash)
}

/// Slow on purpose, and as slow for a name that no one has.
pub fn of_password<'a>(logins: &'a [Login], name: &str, password: &str) -> Option<&'a Login> {
    let Some(login) = named(logins, name).filter(|login| login.role.is_person()) else {
        std::hint::black_box(password_hash(password));
        return None;
    };
    let hash = PasswordHash::new(&login.hash).ok()?;
    let checked = Argon2::default().verify_password(composed(password).as_bytes(), &hash);
    checked.ok().map(|()| login)
}

fn named<'a>(logins: &'a [Login], name: &str) -> Option<&'a Login> {
    logins
        .iter()
        .find(|login| folded(login.name.as_str()) == folded(name))
}

/// Keyboards differ in how they send an accent.
fn composed(typed: &str) -> String {
    typed.nfc().collect()
}

fn password_hash(password: &str) -> String {
    let hash = Argon2::default().hash_password(composed(password).as_bytes());
    hash.expect("the default parameters are valid").to_string()
}

/// A token is too random to guess, so its hash need not be slow.
fn token_hash(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}
