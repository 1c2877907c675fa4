//! The id and name in the PDF417 barcode of a North American license (the AAMVA standard).
//!
//! A header is followed by one element a line, each with a three-letter code. The header's offsets
//! are not used, since scanners add and drop control characters.

/// What the header begins with, since 2000 and before. The issuer's six digits follow.
const FILE_TYPES: [&str; 2] = ["ANSI ", "AAMVA"];
/// How far into a barcode its file type may be, past the separators and a scanner's own prefix.
const HEADER_WITHIN: usize = 24;

/// The rest of the barcode, such as the address and the date of birth, is not kept.
#[derive(Clone, Debug, PartialEq)]
pub struct License {
    pub id: String,
    /// Given names first. Empty if the barcode has none.
    pub name: String,
}

impl License {
    /// Whether a barcode could start with these one or two characters.
    pub fn may_begin(text: &str) -> bool {
        matches!(text, "@" | "@\n")
    }

    pub fn is_barcode(text: &str) -> bool {
        after_file_type(text).is_some()
    }

    pub fn parse(text: &str) -> Option<Self> {
        let mut lines = after_file_type(text)?.split(char::is_control);
        let first = first_element(lines.next()?);
        let elements: Vec<&str> = first.into_iter().chain(lines).collect();
        let element = |code: &str| {
            let value = elements.iter().find_map(|line| {
                let bare = line.strip_prefix("DL").or(line.strip_prefix("ID"));
                bare.unwrap_or(line).strip_prefix(code)
            });
            value.map(str::trim).filter(|value| !value.is_empty())
        };
        let part = |code| element(code).filter(|name| !is_placeholder(name));
        let name = match part("DCS").or(part("DAB")) {
            Some(family) => {
                let given = part("DAC").or(part("DCT"));
                let suffix = part("DCU").or(part("DAE"));
                words(
                    [given, part("DAD"), Some(family), suffix]
                        .into_iter()
                        .flatten(),
                )
            }
            // The first version has one element: FAMILY,GIVEN,MIDDLE.
            None => {
                let whole = part("DAA").unwrap_or_default();
                let (family, given) = whole.split_once([',', '$']).unwrap_or((whole, ""));
                words([given, family].into_iter())
            }
        };
        let id = element("DAQ")?.to_owned();
        Some(Self { id, name })
    }
}

fn after_file_type(text: &str) -> Option<&str> {
    FILE_TYPES.iter().find_map(|file_type| {
        let (before, after) = text.split_once(file_type)?;
        let has_issuer = after.get(..6)?.bytes().all(|b| b.is_ascii_digit());
        (before.len() <= HEADER_WITHIN && has_issuer).then_some(after)
    })
}

/// The header's line goes on with ten characters for each subfile, such as `DL00410278`, and then
/// the first element.
fn first_element(header: &str) -> Option<&str> {
    let mut rest = header.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_subfile = |entry: &str| entry.bytes().skip(2).all(|b| b.is_ascii_digit());
    while rest.get(..10).is_some_and(is_subfile) {
        rest = &rest[10..];
    }
    (!rest.is_empty()).then_some(rest)
}

/// What the standard has an issuer write for a name that there is not, or that it does not know.
fn is_placeholder(name: &str) -> bool {
    ["NONE", "UNAVL", "UNAVAIL"].contains(&name.to_uppercase().as_str())
}

fn words<'a>(parts: impl Iterator<Item = &'a str>) -> String {
    let words = parts.flat_map(|part| part.split([',', '$', ' ']));
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Made up. Its Ys and line ends would answer every question of an enrollment.
    pub const SCAN: &str = "@\n\x1e\rANSI 636999100002DL00410099ZZ01400008DLDAQY7654321\nDCSYARROW\n\
        DDEN\nDACYVETTE\nDADNONE\nDBB01021990\nDAYGRY\nDAIYORK\nDCGUSA\rZZZZAY\r";

    fn read(text: &str) -> Option<(String, String)> {
        License::parse(text).map(|license| (license.id, license.name))
    }

    #[test]
    fn each_version_gives_the_number_and_the_name() {
        for (barcode, id, name) in [
            (SCAN, "Y7654321", "YVETTE YARROW"),
            (
                "@\n\x1e\rANSI 636999030001ID00310060IDDCSDE LA CRUZ\nDCTANA,MARIA \nDCUJR\nDAQ0012 \r",
                "0012",
                "ANA MARIA DE LA CRUZ JR",
            ),
            (
                "@\n\x1c\rAAMVA6369990101DL00290040DLDAAOAK,JO,B\nDAQA-1\r",
                "A-1",
                "JO B OAK",
            ),
            ("]L0@\nANSI 636999090001DL00310020\nDLDAQ77\n", "77", ""),
        ] {
            assert_eq!(read(barcode), Some((id.into(), name.into())));
        }
    }

    #[test]
    fn a_barcode_cut_short_is_still_known_for_one_and_an_id_is_not() {
        for end in 0..SCAN.find("DAQ").unwrap() + 4 {
            assert_eq!(read(&SCAN[..end]), None);
        }
        assert!(License::is_barcode(&SCAN[..20]));
        assert!(!License::is_barcode("ANSI 12é45678") && !License::is_barcode("D1234567"));
    }
}
