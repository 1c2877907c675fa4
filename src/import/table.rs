//! Listing people from a CSV file, as spreadsheets save it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use csv::StringRecord;

use super::dates::DateColumn;
use super::listing::{Entry, Listing, applicant};
use office::Applicant;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header may lie, under a title.
const MOST_TITLE_ROWS: usize = 50;
/// Some four million people.
const MOST_MEGABYTES: u64 = 256;

#[derive(Debug, thiserror::Error)]
pub enum TableError {
    #[error("it cannot be read ({0}); check the name and its permissions")]
    Unreadable(#[from] io::Error),
    #[error("it is past the limit of {MOST_MEGABYTES} MB; split it")]
    TooLarge,
    #[error("it is not a CSV file; name a folder of photos, or save the list as \"CSV UTF-8\"")]
    NotText,
    #[error("line {0} is not UTF-8 text; save the list as \"CSV UTF-8\"")]
    NotUtf8(usize),
    #[error("no row names the columns id and photo; put that header above the people")]
    NoHeader,
    #[error("two columns are named {0}; rename one")]
    TwoColumns(&'static str),
    #[error("a quotation mark on line {0} is never closed; close or remove it")]
    OpenQuote(u64),
}

struct Columns {
    id: usize,
    photo: usize,
    name: Option<usize>,
    enrolled: Option<usize>,
    count: usize,
}

pub(super) fn read(file: &Path) -> Result<Listing, TableError> {
    let (header, rows) = rows(&text(file)?)?;
    let columns = Columns::of(&header)?;
    let dates = DateColumn::new(rows.iter().filter_map(|row| cell(row, columns.enrolled)));
    let folder = file.parent().unwrap_or(file);
    let entry = |row: &StringRecord| Entry {
        photo: cell(row, Some(columns.photo)).map_or(file.into(), |name| photo_in(folder, name)),
        line: Some(line(row)),
        applicant: columns.applicant(row, &dates),
    };

    let mut remarks = Vec::from_iter(dates.remark());
    let used = [
        Some(columns.id),
        Some(columns.photo),
        columns.name,
        columns.enrolled,
    ];
    let unused = (0..header.len()).filter(|&nth| !used.contains(&Some(nth)));
    let unused: Vec<&str> = unused.filter_map(|nth| cell(&header, Some(nth))).collect();
    if !unused.is_empty() {
        remarks.push(format!(
            "Only the columns id, photo, name and enrolled are read, and not {unused:?}"
        ));
    }
    Ok(Listing {
        entries: rows.iter().map(entry).collect(),
        remarks,
    })
}

/// UTF-8, or the UTF-16 that a byte order mark announces.
fn text(file: &Path) -> Result<String, TableError> {
    let (limit, mut bytes) = (MOST_MEGABYTES << 20, Vec::new());
    let file = File::open(file)?;
    if file.metadata()?.len() >= limit || file.take(limit).read_to_end(&mut bytes)? as u64 == limit
    {
        return Err(TableError::TooLarge);
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
        (text, _, true) if text.contains('\0') => Err(TableError::NotText),
        (text, _, true) => {
            let sound = text.lines().take_while(|line| !line.contains('\u{FFFD}'));
            Err(TableError::NotUtf8(sound.count() + 1))
        }
    }
}

/// The header, and the rows below it that hold anything. The separator is the one that gives a header.
fn rows(text: &str) -> Result<(StringRecord, Vec<StringRecord>), TableError> {
    for separator in SEPARATORS {
        let text = without_spaces_before_quotes(text, separator.into());
        let mut reader = csv::ReaderBuilder::new();
        reader
            .delimiter(separator)
            .has_headers(false)
            .flexible(true);
        // Reading from a string, with rows of any length, cannot fail.
        let mut rows = reader.from_reader(text.as_bytes()).into_records().flatten();
        let is_header = |row: &StringRecord| {
            ["id", "photo"]
                .iter()
                .all(|name| named(row, name).next().is_some())
        };
        let Some(mut header) = rows.by_ref().take(MOST_TITLE_ROWS).find(is_header) else {
            continue;
        };
        let mut filled = Vec::new();
        for mut row in rows {
            if has_open_quote(&row, &text) {
                return Err(TableError::OpenQuote(line(&row)));
            }
            row.trim();
            filled.extend((!row.as_slice().is_empty()).then_some(row));
        }
        header.trim();
        return Ok((header, filled));
    }
    Err(TableError::NoHeader)
}

/// A quote opens a cell only at its very start, and people type a space before it. What lies
/// between quotes is left as it is.
fn without_spaces_before_quotes(text: &str, separator: char) -> String {
    let mut parts: Vec<&str> = text.split('"').collect();
    for outside in parts.iter_mut().step_by(2) {
        let trimmed = outside.trim_end_matches(' ');
        if trimmed.ends_with(separator) {
            *outside = trimmed;
        }
    }
    parts.join("\"")
}

/// The csv crate lets an open quote take the rows after it into one cell, with no error. Such a
/// cell, quoted again, is not what the `text` has.
fn has_open_quote(row: &StringRecord, text: &str) -> bool {
    let source = &text[row.position().map_or(0, |start| start.byte() as usize)..];
    let is_written = |cell: &str| source.contains(&format!("\"{}\"", cell.replace('"', "\"\"")));
    let is_open = |cell: &str| !is_written(cell.trim_end_matches(' ')) && !is_written(cell);
    row.iter().filter(|cell| cell.contains('\n')).any(is_open)
}

fn named(header: &StringRecord, name: &str) -> impl Iterator<Item = usize> {
    (0..header.len()).filter(move |&nth| header[nth].trim().eq_ignore_ascii_case(name))
}

fn line(row: &StringRecord) -> u64 {
    row.position().map_or(0, csv::Position::line)
}

/// `None` if it is empty. `="007"` and `'007` are how exports keep a spreadsheet from dropping zeros.
fn cell(row: &StringRecord, column: Option<usize>) -> Option<&str> {
    let text = row.get(column?)?;
    let quoted = text
        .strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'));
    let is_digits = |rest: &&str| rest.bytes().all(|byte| byte.is_ascii_digit());
    let marked = text.strip_prefix('\'').filter(is_digits);
    Some(quoted.or(marked).unwrap_or(text)).filter(|text| !text.is_empty())
}

/// A list made on Windows has backslashes.
fn photo_in(folder: &Path, name: &str) -> PathBuf {
    folder.join(name.replace('\\', "/"))
}

impl Columns {
    fn of(header: &StringRecord) -> Result<Self, TableError> {
        let find = |name| match named(header, name).collect::<Vec<_>>()[..] {
            [_, _, ..] => Err(TableError::TwoColumns(name)),
            ref found => Ok(found.first().copied()),
        };
        Ok(Self {
            id: find("id")?.ok_or(TableError::NoHeader)?,
            photo: find("photo")?.ok_or(TableError::NoHeader)?,
            name: find("name")?,
            enrolled: find("enrolled")?,
            count: header.len(),
        })
    }

    fn applicant(&self, row: &StringRecord, dates: &DateColumn) -> Result<Applicant, String> {
        if row.iter().skip(self.count).any(|cell| !cell.is_empty()) {
            return Err("the row has more cells than the header; put quotes around any text that holds the separator".into());
        }
        let id = cell(row, Some(self.id)).unwrap_or_default();
        if is_reformatted_number(id) {
            return Err(format!(
                "a spreadsheet has reformatted or rounded the id to {id}; format that column as text, and fill it in again"
            ));
        }
        let id = id.parse().map_err(|error| format!("{error}"))?;
        cell(row, Some(self.photo)).ok_or("the row names no photo; fill that in")?;
        let name = cell(row, self.name);
        if let Some(name) = name.filter(|name| is_no_name(name)) {
            return Err(format!(
                "{name:?} is in the name column; check that the row has all its cells"
            ));
        }
        let name = name.map(|name| name.replace('\u{A0}', " ").parse());
        let enrolled = cell(row, self.enrolled).map(|date| dates.read(date));
        Ok(Applicant {
            name: name.transpose().map_err(|error| format!("{error}"))?,
            enrolled: enrolled.transpose()?,
            ..applicant(id)
        })
    }
}

/// Such as 1.23457E+11, 123.0 or 1,234.
fn is_reformatted_number(id: &str) -> bool {
    let has_mark = id.to_uppercase().contains("E+") || id.ends_with(".0") || id.contains(',');
    has_mark && id.replace(',', "").parse::<f64>().is_ok()
}

/// A date that has slipped a column, or a spreadsheet's error such as #N/A.
fn is_no_name(text: &str) -> bool {
    let has = |kind: fn(char) -> bool| text.contains(kind);
    text.starts_with('#') || (has(char::is_numeric) && !has(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn notes(people: &str) -> Result<Vec<String>, TableError> {
        let (_, rows) = rows(&format!("id,photo,note\n{people}"))?;
        Ok(rows.iter().map(|row| row[2].to_owned()).collect())
    }

    #[test]
    fn quotes_are_read_as_spreadsheets_write_them_and_as_people_type_them() {
        for (cell, note) in [
            (r#""Smith, ""Jo""""#, r#"Smith, "Jo""#),
            (r#" "Smith, ""Jo""" "#, r#"Smith, "Jo""#),
            ("\"one\ntwo, three, four\n\" ", "one\ntwo, three, four"),
            (r#" """#, ""),
            (r#"5'11""#, r#"5'11""#),
        ] {
            let notes = notes(&format!("A,a.jpg,{cell}\nB,b.jpg,next\n"));
            assert_eq!(notes.unwrap(), [note, "next"]);
        }
    }

    #[test]
    fn an_open_quote_never_swallows_the_people_below_it() {
        for below in ["B,b.jpg", "B,b.jpg,\"x, y\"\n", "B,b.jpg,\"\"\nC,c.jpg,\n"] {
            let notes = notes(&format!("A,a.jpg,\"tall\n{below}"));
            assert!(matches!(notes, Err(TableError::OpenQuote(2))), "{below}");
        }
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn whatever_a_csv_writer_writes_is_read_back(
            notes in prop::collection::vec("[aé,;|\" \n]{0,12}", 1..4),
            separator in prop::sample::select(&SEPARATORS[..]),
        ) {
            let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
            writer.write_record(["id", "note", "photo"]).unwrap();
            for note in &notes {
                writer.write_record(["A", note, "a.jpg"]).unwrap();
            }
            let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
            let (_, rows) = rows(&text).unwrap();
            prop_assert!(rows.iter().map(|row| &row[1]).eq(notes.iter().map(|note| note.trim())));
        }
    }
}
