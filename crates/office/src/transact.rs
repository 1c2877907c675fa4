//! The store's transactions, with the office's errors.

use store::{Access, Gallery, Role, Transaction};

use crate::Result;
use crate::rules::access;

/// A gallery that is yet to start reads as an empty one.
pub fn read<T: Default>(
    gallery: &mut Gallery,
    work: impl FnOnce(&mut Transaction) -> Result<T>,
) -> Result<T> {
    gallery.read(|t| must_be_current(t).and_then(|()| work(t)))
}

/// Fails if there is no gallery.
pub fn run<T>(
    gallery: &mut Gallery,
    access: Access,
    work: impl FnOnce(&mut Transaction) -> Result<T>,
) -> Result<T> {
    gallery.require(access, |t| must_be_current(t).and_then(|()| work(t)))
}

/// The same, for a supervisor alone.
pub fn supervised<T>(
    gallery: &mut Gallery,
    access: Access,
    work: impl FnOnce(&mut Transaction) -> Result<T>,
) -> Result<T> {
    run(gallery, access, |t| {
        must_supervise(t).and_then(|()| work(t))
    })
}

fn must_be_current(t: &Transaction) -> Result<()> {
    let mut login = t.address.login.iter();
    Ok(login.try_for_each(|login| access::must_be_current(login, &t.settings().logins))?)
}

pub fn must_supervise(t: &mut Transaction) -> Result<()> {
    must_supervise_or_be(t, &[Role::Supervisor])
}

/// A system account must be a supervisor's, and a login must have one of the `roles`.
pub fn must_supervise_or_be(t: &mut Transaction, roles: &[Role]) -> Result<()> {
    if let Some(login) = &t.address.login {
        return Ok(access::must_have_role(login, roles)?);
    }
    let supervisors = supervisors(t)?;
    Ok(access::must_supervise(&t.address.account, &supervisors)?)
}

/// Until a gallery of an earlier format has one named, the account that started it stands in.
pub fn supervisors(t: &mut Transaction) -> Result<Vec<String>> {
    match t.settings().supervisors.clone() {
        named if named.is_empty() => Ok(Vec::from_iter(store::audit::creator(t)?)),
        named => Ok(named),
    }
}

/// The name of the token at work, if one is.
pub fn token<'a>(t: &Transaction<'a>) -> Option<&'a str> {
    let login = t.address.login.as_ref();
    login
        .filter(|login| !login.role.is_person())
        .map(|login| login.name.as_str())
}

/// For work that passes over a damaged record, and goes on with the others.
pub fn unless_damaged<T>(read: Result<T, impl Into<crate::Error>>) -> Result<Option<T>> {
    match read.map_err(Into::into) {
        Err(error) if error.damaged_person().is_some() => Ok(None),
        read => read.map(Some),
    }
}
