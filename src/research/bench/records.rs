//! Timing the gallery itself, with many whole records and many booths. No face is matched.

use std::cell::Cell;
use std::time::{Duration, Instant};

use image::RgbImage;
use rayon::prelude::*;
use serde::Serialize;

use super::timing::resident_bytes;
use office::directory::{self, Directory};
use office::erase::{self, Evidence};
use office::rules::admission::Likenesses;
use office::{Applicant, NewCapture, Query, Request, Result, enroll, templates};
use store::tables::persons;
use store::tables::scan::{self, Cursor};
use store::{CaptureKind, Consent, Gallery, PersonId, Transaction, Wording, audit, backup};
use vision::matching::{LitPicture, StoredTemplate};
use vision::picture::Plane;
use vision::portrait::Portrait;

/// As long as the joint matcher's.
const CODE_BYTES: usize = 150;
/// Kilobytes of records saved in one transaction while the gallery is filled.
const BATCH_KB: usize = 32_000;
/// How often each quick operation is timed, for its median.
const REPEATS: usize = 9;
const SCREENFUL: usize = 50;
const SHORTLIST: usize = 12;
const SAVES_A_BOOTH: usize = 4;

pub struct RecordsBench {
    pub people: usize,
    /// The size of each record: half is its template, and half its pictures.
    pub kilobytes: usize,
}

/// One timing, or one size.
#[derive(Serialize)]
pub struct Figure {
    pub name: &'static str,
    pub value: f64,
    pub unit: &'static str,
}

fn milliseconds(name: &'static str, time: Duration) -> Figure {
    let (value, unit) = (time.as_secs_f64() * 1e3, "ms");
    Figure { name, value, unit }
}

/// The median time of `repeats` calls, each given its number.
fn timed<T, E: Into<office::Error>>(
    name: &'static str,
    repeats: usize,
    mut work: impl FnMut(usize) -> Result<T, E>,
) -> Result<Figure> {
    let time = |nth| {
        let start = Instant::now();
        work(nth).map(|_| start.elapsed()).map_err(Into::into)
    };
    let times = (0..repeats).map(time).collect::<Result<_>>()?;
    Ok(milliseconds(name, quantile(times, 0.5)))
}

fn quantile(mut times: Vec<Duration>, share: f64) -> Duration {
    times.sort();
    times[((times.len() - 1) as f64 * share).round() as usize]
}

/// Multiplying by an odd number is one to one, and scatters the ids as license numbers are.
fn id(person: usize) -> PersonId {
    let text = format!("D{:010}", (person as u32).wrapping_mul(2_654_435_761));
    text.parse().expect("a letter and digits are an id")
}

impl RecordsBench {
    fn record(&self, person: usize) -> Request {
        let half = self.kilobytes * 512;
        let plane = Plane::from_fn(64, half / 64, |x, y| ((x * y + person) % 251) as f32);
        let template = StoredTemplate {
            version: 0,
            template: vec![person as u8; half],
            code: vec![person as u8; CODE_BYTES],
        };
        let (consent, light) = (Consent::to(&Wording::default(), false), None);
        let pictures = vec![LitPicture { plane, light }];
        let mut applicant = Applicant::new(id(person), Some(consent));
        applicant.name = format!("Given{} Family{}", person % 997, person % 1009)
            .parse()
            .ok();
        let mut capture = NewCapture::new(CaptureKind::Sweep, pictures, template);
        capture.portrait = Some(Portrait {
            image: RgbImage::new(7, 9),
            eye_distance: 2.0,
        });
        Request::new(applicant, capture)
    }

    /// Saves everyone, calling `done` with the number in each batch.
    pub fn fill(&self, gallery: &mut Gallery, done: impl Fn(usize)) -> Result<()> {
        let batch = (BATCH_KB / self.kilobytes).clamp(1, 5000);
        for first in (0..self.people).step_by(batch) {
            let people = (first..self.people.min(first + batch)).into_par_iter();
            let records: Vec<_> = people.map(|person| self.record(person)).collect();
            done(enroll::save_unsearched(gallery, &records)?);
        }
        Ok(())
    }

    /// What a booth or an operator waits for.
    pub fn everyday(&self, gallery: &mut Gallery) -> Result<Vec<Figure>> {
        let (address, mut cursor) = (gallery.address().clone(), Cursor::default());
        let mut open = |_| {
            let changes = scan::codes(&mut Gallery::new(address.clone()), Cursor::default(), drop);
            changes.map(|reached| cursor = reached)
        };
        let (first_opening, opening) =
            (timed("first_open", 1, &mut open)?, timed("open", 3, open)?);
        let someone = |nth: usize| id(nth * 7919 % self.people);
        let shortlist = |nth| {
            (0..SHORTLIST)
                .map(|at| someone(nth * SHORTLIST + at))
                .collect::<Vec<_>>()
        };
        let (mut directory, everyone) = (Directory::default(), Query::new(""));
        let name = |nth: usize| Query::new(&format!("family{}", 101 + nth));
        let first_ever = timed("first_search_ever", 1, |nth| {
            directory::search(gallery, &name(nth))
        })?;
        let mut page = |query: &Query| directory.page(gallery, query, 0, SCREENFUL);
        let mut figures = vec![
            first_opening,
            opening,
            first_ever,
            timed("screen", REPEATS, |_| page(&everyone))?,
            timed("screen_first_search", 1, |nth| page(&name(nth)))?,
            timed("screen_next_search", REPEATS, |nth| page(&name(nth)))?,
        ];
        figures.extend([
            timed("templates", REPEATS, |nth| {
                gallery.read(|t| shortlist(nth).iter().try_for_each(|id| fetch(t, id)))
            })?,
            timed("search", 1, |nth| directory::search(gallery, &name(nth)))?,
            timed("list", 1, |_| directory::search(gallery, &everyone))?,
            timed("enroll", REPEATS, |nth| {
                save(gallery, &self.record(self.people + nth), &mut cursor)
            })?,
            timed("erase", REPEATS, |nth| {
                erase::erase(gallery, &id(self.people + nth), Evidence::Erase)
            })?,
        ]);
        Ok(figures)
    }

    /// What runs at night. The backup goes to a temporary file, which is deleted.
    pub fn nightly(&self, gallery: &mut Gallery) -> Result<Vec<Figure>> {
        let folder = tempfile::tempdir().map_err(store::Error::file(std::env::temp_dir()))?;
        let before = resident_bytes().unwrap_or_default();
        let peak = Cell::new(before);
        let watch = |done: usize, _| {
            if done.is_multiple_of(64) {
                peak.set(peak.get().max(resident_bytes().unwrap_or_default()));
            }
        };
        Ok(vec![
            timed("backup", 1, |_| {
                backup::create(gallery, &folder.path().join("backup"), &watch)
            })?,
            Figure {
                name: "backup_memory",
                value: (peak.get() - before) as f64 / 1e6,
                unit: "MB",
            },
            timed("verify", 1, |_| audit::verify(gallery))?,
        ])
    }

    /// Booths that all save at once, each as fast as it can, on a connection of its own.
    pub fn crowded(&self, gallery: &mut Gallery, booths: usize) -> Result<Vec<Figure>> {
        let cursor = scan::codes(gallery, Cursor::default(), drop)?;
        let connect = |_| {
            let mut booth = Gallery::new(gallery.address().clone());
            booth.must_exist().map(|()| booth)
        };
        let booths = (0..booths)
            .map(connect)
            .collect::<store::Result<Vec<_>>>()?;
        let work = |(number, mut booth): (usize, Gallery)| {
            let (first, mut cursor) = (self.people + REPEATS + number * SAVES_A_BOOTH, cursor);
            let one = |person| {
                let (record, start) = (self.record(person), Instant::now());
                Ok((save(&mut booth, &record, &mut cursor)?, start.elapsed()))
            };
            (first..first + SAVES_A_BOOTH)
                .map(one)
                .collect::<Result<Vec<_>>>()
        };
        let start = Instant::now();
        let saves = std::thread::scope(|scope| {
            let started = booths
                .into_iter()
                .enumerate()
                .map(|booth| scope.spawn(move || work(booth)));
            let ended = started
                .collect::<Vec<_>>()
                .into_iter()
                .map(|booth| booth.join());
            ended
                .map(|saves| saves.expect("a booth does not panic"))
                .collect::<Result<Vec<_>>>()
        })?;
        let (waits, saves): (Vec<_>, Vec<_>) = saves.into_iter().flatten().unzip();
        let (waits, count) = (waits.concat(), saves.len() as f64);
        let figure = |name, value, unit| Figure { name, value, unit };
        Ok(vec![
            figure("saves", count / start.elapsed().as_secs_f64(), "a second"),
            figure("tries", waits.len() as f64 / count, "a save"),
            milliseconds("lock_wait", quantile(waits.clone(), 0.5)),
            milliseconds("lock_wait_99", quantile(waits, 0.99)),
            milliseconds("slowest_save", quantile(saves, 1.0)),
        ])
    }
}

/// Reads a person's template as a search does.
fn fetch(t: &mut Transaction, id: &PersonId) -> Result<()> {
    let record = persons::load(t, id)?;
    record
        .standing()
        .try_for_each(|one| templates::stored(t, &record, &one.record).map(drop))
}

/// Saves as a booth does, but for the search itself. Gives each try's wait for the locks.
fn save(gallery: &mut Gallery, record: &Request, cursor: &mut Cursor) -> Result<Vec<Duration>> {
    let (mut waits, mut for_retry) = (Vec::new(), Duration::ZERO);
    loop {
        *cursor = scan::codes(gallery, *cursor, drop)?;
        let saved = enroll::save(
            gallery,
            record,
            &Likenesses {
                searched: *cursor,
                ..Likenesses::default()
            },
        )?;
        waits.push(for_retry + gallery.lock_wait());
        let asked = Instant::now();
        gallery.set_retry_lock(saved.is_none());
        for_retry = asked.elapsed();
        if saved.is_some() {
            return Ok(waits);
        }
    }
}
