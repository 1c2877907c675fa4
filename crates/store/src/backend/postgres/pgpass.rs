//! PostgreSQL's password file: lines of `host:port:database:user:password`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// The first matching line's password. As in `psql`, a file that others can read is ignored.
pub fn look_up(file: &Path, login: &[String; 4]) -> Option<String> {
    let about = fs::metadata(file).ok()?;
    if !about.is_file() || about.permissions().mode() & 0o077 != 0 {
        return None;
    }
    password_in(&fs::read_to_string(file).ok()?, login)
}

fn password_in(text: &str, login: &[String; 4]) -> Option<String> {
    text.lines().map(fields).find_map(|fields| {
        let fits = |(field, wanted): (&String, &String)| field == "*" || field == wanted;
        let password = fields.get(login.len())?;
        fields.iter().zip(login).all(fits).then(|| password.clone())
    })
}

/// Splits at colons. A backslash makes the next character plain.
fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field) = (Vec::new(), String::new());
    let mut chars = line.chars();
    while let Some(c) = chars.next() {
        match c {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(chars.next().unwrap_or(c)),
            _ => field.push(c),
        }
    }
    fields.push(field);
    fields
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    #[test]
    fn any_password_is_found_past_comments_and_other_lines() {
        let login = ["db", "5432", "office", "booth"].map(String::from);
        let check = |(noise, password): (String, String)| {
            let escaped = password.replace('\\', r"\\").replace(':', r"\:");
            let text = format!("#{noise}\r\n\ndb:1:*:*:no\n*:5432:*:booth:{escaped}\r\n*:*:*:*:no");
            prop_assert_eq!(password_in(&text, &login), Some(password));
            Ok(())
        };
        let text = r"[a:*\\é ]{0,12}";
        seeded(300).run(&(text, text), check).unwrap();
    }
}
