//! Finding the mistakes in a rig file, each with its line and a remedy.

use toml_edit::{Document, Item};

use super::mistake::{Mistake, explain, line_at};
use super::ranges::RANGES;
use super::{Backdrop, Channel, Rig, Timing};

const FORMAT: i64 = 1;
pub(super) const MAX_LIGHTS: usize = 1000;
/// Two lights nearer than this take the same picture.
const SAME_DIRECTION_DEGREES: f32 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Files,
    Board,
}

pub(super) fn parse(text: &str, purpose: Purpose) -> Result<Rig, Vec<Mistake>> {
    let document = Document::parse(text).map_err(|e| vec![explain(text, e.span(), e.message())])?;
    let mut review = Review {
        text,
        root: document.as_item(),
        mistakes: Vec::new(),
    };
    review.format();
    review.verdict()?;
    let rig: Rig = toml::from_str(text).map_err(|e| vec![explain(text, e.span(), e.message())])?;
    review.ranges();
    review.settings(&rig);
    review.lights(&rig, purpose);
    if purpose == Purpose::Board {
        review.backdrop(&rig);
    }
    review.calibration(&rig);
    review.verdict()?;
    Ok(rig)
}

struct Review<'a> {
    text: &'a str,
    root: &'a Item,
    mistakes: Vec<Mistake>,
}

impl<'a> Review<'a> {
    fn verdict(&mut self) -> Result<(), Vec<Mistake>> {
        self.mistakes.sort_by_key(|mistake| mistake.line);
        match self.mistakes.is_empty() {
            true => Ok(()),
            false => Err(std::mem::take(&mut self.mistakes)),
        }
    }

    /// The tables at a dotted path: one for a `[section]`, several for `[[light]]`.
    fn sections(&self, path: &str) -> Vec<&'a Item> {
        let found = path
            .split('.')
            .try_fold(self.root, |item, key| item.get(key));
        found.map_or(Vec::new(), elements)
    }

    /// The line of a key in the `nth` section of a name, or of the section if the key is left out.
    fn line(&self, path: &str, nth: usize, key: &str) -> usize {
        let section = self.sections(path).get(nth).copied();
        let item = section.map(|section| section.get(key).unwrap_or(section));
        line_at(self.text, item.and_then(Item::span))
    }

    fn note(&mut self, line: usize, problem: impl Into<String>, remedy: impl Into<String>) {
        self.mistakes.push(Mistake::new(line, problem, remedy));
    }

    /// Comes first, since a newer format's keys would only look like typing mistakes.
    fn format(&mut self) {
        let item = self.root.get("format");
        let line = line_at(self.text, item.and_then(Item::span));
        match item.and_then(Item::as_integer) {
            Some(FORMAT) => {}
            Some(newer) if newer > FORMAT => self.note(
                line,
                format!("format {newer} is newer than this program reads"),
                "upgrade ninelight",
            ),
            _ => self.note(
                line,
                "`format` is missing, or is not a known number without quotes",
                format!("put `format = {FORMAT}` above the first section"),
            ),
        }
        if self
            .sections("light")
            .len()
            .max(self.sections("calibration.light").len())
            > MAX_LIGHTS
        {
            let problem = format!("there are more than {MAX_LIGHTS} lights");
            self.note(1, problem, "remove some");
        }
    }

    fn ranges(&mut self) {
        for &(path, key, low, high) in RANGES {
            let sections = self.sections(path);
            // The reader would take a bare list of values for a section, which nothing here could check.
            if let Some(list) = sections.iter().find(|section| !section.is_table_like()) {
                let line = line_at(self.text, list.span());
                self.note(
                    line,
                    format!("`{path}` is a list"),
                    "write it as a section, with a key for each value",
                );
                return;
            }
            let values = sections.iter().filter_map(|section| section.get(key));
            for value in values.flat_map(elements) {
                let number = value.as_float().or(value.as_integer().map(|n| n as f64));
                if let Some(number) = number.filter(|number| !(low..=high).contains(number)) {
                    self.note(
                        line_at(self.text, value.span()),
                        format!("`{key}` is {number}, which is out of range"),
                        format!("use {low} to {high}"),
                    );
                }
            }
        }
    }

    fn settings(&mut self, rig: &Rig) {
        let (camera, timing) = (&rig.camera, rig.timing);
        let (interval, least) = (timing.switch_interval_ms, Timing::MIN_SWITCH_INTERVAL_MS);
        if !(least..=10_000).contains(&interval) {
            let fault = match interval < least {
                true => "unsafe: more than three flashes a second can cause seizures",
                false => "out of range",
            };
            self.note(
                self.line("timing", 0, "switch_interval_ms"),
                format!("`switch_interval_ms` is {interval}, which is {fault}"),
                format!("use {least} to 10000"),
            );
        }
        if ![50, 60].contains(&camera.mains_hz) {
            let problem = format!("`mains_hz` is {}", camera.mains_hz);
            self.note(self.line("camera", 0, "mains_hz"), problem, "use 50 or 60");
        }
        let texts = [
            ("board", "port", Some(&rig.board.port)),
            ("camera", "name", Some(&camera.name)),
            ("records", "booth", rig.records.booth.as_ref()),
            ("calibration", "id", rig.calibration.as_ref().map(|c| &c.id)),
        ];
        for (section, key, text) in texts {
            let garbled = |c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER;
            if text.is_some_and(|t| t.trim().is_empty() || t.len() > 255 || t.contains(garbled)) {
                self.note(
                    self.line(section, 0, key),
                    format!("`{key}` is empty, too long or not plain text"),
                    "use one line of up to 255 bytes, and save the file as UTF-8",
                );
            }
        }
        // What follows compares settings, which only makes sense once each is in range.
        if !self.mistakes.is_empty() {
            return;
        }
        let frame_ms = 1000.0 / camera.fps;
        if let Some([width, height]) = camera.crop
            && (width > camera.width || height > camera.height)
        {
            self.note(
                self.line("camera", 0, "crop"),
                format!(
                    "the crop is larger than the {}x{} frame",
                    camera.width, camera.height
                ),
                "remove `crop`, then run `ninelight calibrate sphere --save`",
            );
        }
        if camera.exposure_ms > frame_ms {
            self.note(
                self.line("camera", 0, "exposure_ms"),
                format!("the exposure is longer than a frame at {} fps", camera.fps),
                format!("set `exposure_ms` to at most {}", frame_ms.floor()),
            );
        }
        for (key, ms) in [
            ("settle_ms", timing.settle_ms),
            ("frame_timeout_ms", timing.frame_timeout_ms),
        ] {
            if (ms as f32) < frame_ms {
                self.note(
                    self.line("timing", 0, key),
                    format!("`{key}` is {ms}, which is unsafe: less than one frame"),
                    format!("use at least {}", frame_ms.ceil()),
                );
            }
        }
    }

    fn lights(&mut self, rig: &Rig, purpose: Purpose) {
        if rig.lights.is_empty() {
            self.note(
                self.text.lines().count(),
                "the rig has no lights",
                "add a [[light]] section with `channel`, `polar` and `around`",
            );
        }
        for (nth, light) in rig.lights.iter().enumerate() {
            let (earlier, channel) = (&rig.lights[..nth], light.channel);
            if let Some(first) = earlier.iter().position(|other| other.channel == channel) {
                let first = self.line("light", first, "channel");
                self.note(
                    self.line("light", nth, "channel"),
                    format!("channel {channel} is already used on line {first}"),
                    "give each light its own channel",
                );
            }
            let mut apart = earlier
                .iter()
                .map(|l| l.direction.degrees_to(light.direction));
            let twin = apart.position(|degrees| degrees < SAME_DIRECTION_DEGREES);
            if let (Some(twin), Purpose::Board) = (twin, purpose) {
                let twin = earlier[twin].channel;
                self.note(
                    self.line("light", nth, "polar"),
                    format!("light {channel} has the same direction as light {twin}"),
                    "correct its `polar` and `around`, or remove it",
                );
            }
        }
        let beyond = rig.lights.iter().position(|l| !l.channel.is_on_board());
        if let (Some(nth), Purpose::Board) = (beyond, purpose) {
            let (count, most) = (rig.lights.len(), Channel::ON_BOARD);
            let problem = match count > most.into() {
                true => format!("the rig has {count} lights"),
                false => format!("a light is on channel {}", rig.lights[nth].channel),
            };
            self.note(
                self.line("light", nth, "channel"),
                format!("{problem}, but the board has {most} channels"),
                format!("keep at most {most} lights, on channels 1 to {most}"),
            );
        }
    }

    fn backdrop(&mut self, rig: &Rig) {
        let Some(Backdrop { channel }) = rig.backdrop else {
            return;
        };
        let fault = if !channel.is_on_board() {
            "the board does not have"
        } else if rig.lights.iter().any(|light| light.channel == channel) {
            "a light uses"
        } else {
            return;
        };
        self.note(
            self.line("backdrop", 0, "channel"),
            format!("the backdrop is on channel {channel}, which {fault}"),
            format!(
                "give it a free channel up to {}, or remove [backdrop]",
                Channel::ON_BOARD
            ),
        );
    }

    fn calibration(&mut self, rig: &Rig) {
        const REMEDY: &str = "remove this section, then run `ninelight calibrate`";
        let Some(calibration) = &rig.calibration else {
            return;
        };
        if let Some(response) = &calibration.response
            && (response.light.len() < 2 || !response.light.is_sorted_by(|a, b| a < b))
        {
            let line = self.line("calibration.response", 0, "light");
            self.note(line, "the tone curve does not rise", REMEDY);
        }
        for (nth, light) in calibration.lights.iter().enumerate() {
            let channel = light.channel;
            let fault = if calibration.lights[..nth]
                .iter()
                .any(|l| l.channel == channel)
            {
                "is calibrated twice"
            } else if rig.lights.iter().all(|l| l.channel != channel) {
                "is calibrated, but is not one of the rig's lights"
            } else if light.polar.is_some() != light.around.is_some() {
                "has only one of `polar` and `around`"
            } else {
                continue;
            };
            let line = self.line("calibration.light", nth, "channel");
            self.note(line, format!("light {channel} {fault}"), REMEDY);
        }
    }
}

/// The members of an array, or else the item itself.
fn elements(item: &Item) -> Vec<&Item> {
    match item.is_array() || item.is_array_of_tables() {
        true => (0..).map_while(|nth: usize| item.get(nth)).collect(),
        false => vec![item],
    }
}
