use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const ABOUT: Description = Description {
    width: 413,
    height: 531,
    eyes: [[150, 244], [263, 245]],
    head_width: 250,
    is_full_frontal: true,
};

fn jpeg() -> Vec<u8> {
    (0..300).map(|nth| nth as u8).collect()
}

fn records() -> [Vec<u8>; 3] {
    Standard::ALL.map(|standard| standard.record(&jpeg(), &ABOUT).unwrap())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn each_record_gives_its_picture_back_and_none_does_when_cut_short() {
    for record in records() {
        assert_eq!(picture_in(&record).unwrap().unwrap(), jpeg());
        for length in 0..record.len() {
            assert!(!matches!(picture_in(&record[..length]), Some(Ok(_))));
        }
    }
}

#[test]
fn the_2011_header_has_each_field_in_its_place() {
    let fields = [
        "46414300 30333000 00000180 0001 00 0000",
        "0000016f ffffffffffffffffff 00 0000 0000 00",
        "0002 00 00 00 00 000000 0000 000000 000000",
        "01 c1 0107 00f5 0000  01 c2 0096 00f4 0000",
        "01 00 019d 0213 02 0003 00 01 0000012c",
    ];
    assert_eq!(hex(&records()[1][..84]), fields.concat().replace(' ', ""));
}

#[test]
fn an_older_passports_data_group_is_read_too() {
    let wrap = |inner: Vec<u8>, tag: &[u8]| {
        [tag, &[0x82], &(inner.len() as u16).to_be_bytes(), &inner].concat()
    };
    let tags: [&[u8]; 4] = [&[0x5F, 0x2E], &[0x7F, 0x60], &[0x7F, 0x61], &[0x75]];
    let group = tags.into_iter().fold(records()[0].clone(), wrap);
    assert_eq!(picture_in(&group).unwrap().unwrap(), jpeg());
}

#[test]
fn text_that_starts_with_a_records_tag_is_no_record() {
    assert!(picture_in(b"enrolled,id\n").is_none() && picture_in(b"user\n").is_none());
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn a_garbled_header_gives_an_error_or_a_part_of_the_record(
        nth in 0..3usize,
        changes in prop::collection::vec((0..90usize, any::<u8>()), 1..4),
    ) {
        let mut record = records()[nth].clone();
        changes.into_iter().for_each(|(at, byte)| record[at] = byte);
        if let Some(Ok(picture)) = picture_in(&record) {
            prop_assert!(picture.len() < record.len());
        }
    }
}
