//! The issuer, number and name in the PDF417 barcode of a North American license (AAMVA).
//!
//! A header lists the subfiles with their lengths, and each subfile has one element a line, under a
//! three-letter code. The lengths show a lost or doubled key. The header's offsets are not used,
//! since scanners add and drop the control characters that come before it.

use unicode_normalization::UnicodeNormalization;

/// What the header begins with, since 2000 and before. The issuer's six digits follow.
const FILE_TYPES: [&str; 2] = ["ANSI ", "AAMVA"];
/// Elements that every recent card has. Three of them mark a barcode that has lost its header.
const USUAL_CODES: [&str; 22] = [
    "DAC", "DAD", "DAG", "DAI", "DAJ", "DAK", "DAQ", "DAU", "DAY", "DBA", "DBB", "DBC", "DBD",
    "DCA", "DCB", "DCD", "DCF", "DCG", "DCS", "DDE", "DDF", "DDG",
];

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum BarcodeError {
    #[error("the license barcode came with Caps Lock on. Turn it off, and scan again")]
    CapsLock,
    #[error("the license barcode is damaged or was cut short. Scan it again, or type the id")]
    Damaged,
    #[error("only part of a license barcode came. Scan it again, or type the id")]
    Partial,
    #[error("the license barcode has no line ends. Set the scanner to send them, or type the id")]
    NoLineEnds,
    #[error("the license barcode holds no number. Type the id")]
    NoNumber,
}

/// The rest of the barcode, such as the address and the date of birth, is not kept.
#[derive(Clone, Debug, PartialEq)]
pub struct License {
    /// The six digits that stand for a state or a province.
    pub issuer: String,
    /// Unique only among its issuer's.
    pub number: String,
    /// Given names first. Empty if the barcode has none.
    pub name: String,
    family_name: String,
}

impl License {
    pub fn parse(text: &str) -> Result<Self, BarcodeError> {
        let text = text.replace("\r\n", "\n");
        let Some(header) = after_file_type(&text) else {
            return Err(match after_file_type(&text.to_ascii_uppercase()) {
                Some(_) => BarcodeError::CapsLock,
                None if text.starts_with('@') => BarcodeError::Damaged,
                None => BarcodeError::Partial,
            });
        };
        let subfile = license_subfile(header).ok_or_else(|| {
            let is_one_line = !header.trim_end().contains(char::is_control);
            match is_one_line && header.contains("DBB") {
                true => BarcodeError::NoLineEnds,
                false => BarcodeError::Damaged,
            }
        })?;
        let element = |code: &str| {
            let mut lines = subfile.split(char::is_control);
            let value = lines.find_map(|line| line.strip_prefix(code));
            value.map(str::trim).filter(|value| !value.is_empty())
        };
        // The first version may have only this element: FAMILY,GIVEN,MIDDLE,SUFFIX.
        let whole = Vec::from_iter(element("DAA").unwrap_or_default().split([',', '$']));
        let part = |codes: &[&str], place: usize| {
            let value = codes.iter().find_map(|code| element(code));
            words(value.or(whole.get(place).copied()).unwrap_or_default())
        };
        let family_name = part(&["DCS", "DAB"], 0);
        let name = [
            part(&["DAC", "DCT"], 1),
            part(&["DAD"], 2),
            family_name.clone(),
            part(&["DCU", "DAE"], 3),
        ];
        let number = element("DAQ").filter(|number| !is_placeholder(number));
        Ok(Self {
            issuer: header[..6].to_owned(),
            number: number.ok_or(BarcodeError::NoNumber)?.to_owned(),
            name: Vec::from_iter(name.into_iter().filter(|part| !part.is_empty())).join(" "),
            family_name,
        })
    }

    /// The id for a card whose number is that of someone else's record.
    pub fn id_with_issuer(&self) -> String {
        format!("{}-{}", self.issuer, self.number)
    }

    /// Whether this name could be the card's. Cards drop accents, and cut long names short.
    pub fn may_name(&self, name: &str) -> bool {
        let letters = |text: &str| -> String {
            let letters = text.nfkd().filter(|c| c.is_alphabetic());
            letters.flat_map(char::to_uppercase).collect()
        };
        letters(name).contains(&letters(&self.family_name))
    }
}

/// Whether this is a license's barcode or part of one, sound or not.
pub fn is_barcode(text: &str) -> bool {
    let text = text.to_ascii_uppercase();
    after_file_type(&text).is_some() || usual_codes_in(&text) >= 3
}

/// Whether the last character ends a subfile, where the scanner tells that from a line's end.
pub fn is_terminated(text: &str) -> bool {
    let text = text.to_ascii_uppercase();
    let is_only_subfile = |header: &str| subfiles(header).is_some_and(|(all, _)| all.len() == 1);
    after_file_type(&text)
        .is_some_and(|rest| rest.contains('\n') && rest.ends_with('\r') && is_only_subfile(rest))
}

/// Whether `text` is more of the barcode that stopped after `start`.
pub fn continues(start: &str, text: &str) -> bool {
    let whole = format!("{start}{text}");
    let has_lines = text.trim_end().contains(char::is_control) && usual_codes_in(text) > 0;
    has_lines || License::parse(start).is_err() && License::parse(&whole).is_ok()
}

fn usual_codes_in(text: &str) -> usize {
    let lines = text.split(char::is_control).skip(1);
    let has = |code: &&&str| lines.clone().any(|line| line.starts_with(**code));
    USUAL_CODES.iter().filter(has).count()
}

fn after_file_type(text: &str) -> Option<&str> {
    FILE_TYPES.iter().find_map(|file_type| {
        let (_, after) = text.split_once(file_type)?;
        number(after.get(..6)?).map(|_| after)
    })
}

fn number(digits: &str) -> Option<usize> {
    let is_digits = digits.bytes().all(|b| b.is_ascii_digit());
    digits.parse().ok().filter(|_| is_digits)
}

/// Each subfile's type and length, and the text that follows the header.
fn subfiles(header: &str) -> Option<(Vec<(&str, usize)>, &str)> {
    // The issuer's own version follows the standard's, from the second on.
    let at = if number(header.get(6..8)?)? < 2 {
        8
    } else {
        10
    };
    let (mut all, mut rest) = (Vec::new(), header.get(at + 2..)?);
    for _ in 0..number(header.get(at..at + 2)?)? {
        number(rest.get(2..6)?)?;
        all.push((rest.get(..2)?, number(rest.get(6..10)?)?));
        rest = &rest[10..];
    }
    Some((all, rest.trim_start_matches(char::is_control)))
}

/// The elements of the license or id card, if every subfile is as long as the header says.
fn license_subfile(header: &str) -> Option<String> {
    let (subfiles, rest) = subfiles(header)?;
    let (mut rest, mut found) = (Vec::from_iter(rest.chars()), None);
    // Some scanners, and most pastes, leave off the last terminator.
    if !rest.last()?.is_control() {
        rest.push('\r');
    }
    for (place, &(kind, length)) in subfiles.iter().enumerate() {
        let subfile = String::from_iter(rest.get(..length)?);
        rest.drain(..length);
        let elements = subfile.strip_prefix(kind)?.strip_suffix(char::is_control)?;
        // A scanner's own Enter must not make up for a lost character.
        let is_last = place + 1 == subfiles.len();
        if is_last && elements.ends_with(char::is_control) && !subfile.ends_with("\n\r") {
            return None;
        }
        if ["DL", "ID", "EN"].contains(&kind) {
            found.get_or_insert(elements.to_owned());
        }
    }
    found
}

/// What the standard has an issuer write for something that there is not, or that it does not know.
fn is_placeholder(value: &str) -> bool {
    ["NONE", "UNAVL", "UNAVAIL"].contains(&value.to_uppercase().as_str())
}

fn words(names: &str) -> String {
    let words = names.split([',', '$', ' ']);
    Vec::from_iter(words.filter(|word| !word.is_empty() && !is_placeholder(word))).join(" ")
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Made up. Its Ys and line ends would answer every question of an enrollment.
    pub const SCAN: &str = "@\n\x1e\rANSI 636999100002DL00410081ZZ01220007DLDAQY7654321\nDCSYARROW\n\
        DDEN\nDACYVETTE\nDADNONE\nDBB01021990\nDAYGRY\nDAIYORK\nDCGUSA\rZZZZAY\r";

    /// A sound barcode with these elements. `header` runs from the file type to the subfiles' count.
    pub fn barcode(header: &str, elements: &str) -> String {
        let (offset, length) = (header.len() + 14, elements.chars().count() + 3);
        format!("@\n\x1e\r{header}DL{offset:04}{length:04}DL{elements}\r")
    }

    #[test]
    fn each_version_gives_the_number_and_the_name() {
        let (first, third) = ("AAMVA6369990101", "ANSI 636999030001");
        for (header, elements, name) in [
            (
                third,
                "DCSDE LA CRUZ\nDCTANA,MARÍA \nDCUJR\nDAQA-1 ",
                "ANA MARÍA DE LA CRUZ JR",
            ),
            (third, "DAQA-1\nDCSOAK\nDCTJO,NONE\nDCUNONE\n", "JO OAK"),
            (third, "DAQA-1\nDCSNONE\nDACJO\nDADunavl", "JO"),
            (third, "DAQA-1", ""),
            (first, "DAAOAK,JO,B,III\nDAQA-1", "JO B OAK III"),
            (first, "DAAOAK$JO$NONE\nDAESR\nDAQA-1", "JO OAK SR"),
        ] {
            let license = License::parse(&format!("]L0{}", barcode(header, elements))).unwrap();
            assert_eq!(
                [&license.issuer, &license.number, &license.name],
                ["636999", "A-1", name]
            );
        }
        assert_eq!(License::parse(SCAN).unwrap().name, "YVETTE YARROW");
    }

    #[test]
    fn a_lost_or_doubled_character_never_changes_what_is_read() {
        let short = barcode("ANSI 636999090001", "DAQY7654321\nDCSYARROW\nDACYVETTE");
        for (scan, suffix) in [(SCAN, ""), (&short, ""), (&short, "\r"), (&short, "\n")] {
            for scan in [scan.to_owned(), scan.replace('\n', "\r")] {
                let right = License::parse(&format!("{scan}{suffix}")).unwrap();
                for at in 0..scan.len() {
                    for (before, after) in [(at, at + 1), (at + 1, at)] {
                        let text = format!("{}{}{suffix}", &scan[..before], &scan[after..]);
                        let read = License::parse(&text);
                        assert!(read.is_err() || read == Ok(right.clone()), "{text:?}");
                        assert!(read.is_ok() || text.starts_with('@') || is_barcode(&text));
                    }
                }
            }
        }
    }

    #[test]
    fn each_fault_is_named() {
        let no_number = barcode("ANSI 636999090001", "DAQNONE\nDCSOAK");
        for (text, error) in [
            (SCAN.to_lowercase(), BarcodeError::CapsLock),
            (SCAN.replace("765", "75"), BarcodeError::Damaged),
            (SCAN[..60].into(), BarcodeError::Damaged),
            (SCAN[50..].into(), BarcodeError::Partial),
            (SCAN.replace(char::is_control, ""), BarcodeError::NoLineEnds),
            (no_number, BarcodeError::NoNumber),
        ] {
            assert!(is_barcode(&text));
            assert_eq!(License::parse(&text), Err(error));
        }
        assert!(!is_barcode("ANSI 12é45678") && !is_barcode("DAB1234\rDAYTON\r"));
    }
}
