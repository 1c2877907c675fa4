//! The checks: their names, their limits, and what to say when one fails.

use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Framing,
    HeadSize,
    HeadPosition,
    EyeDistance,
    Pose,
    EyesOpen,
    MouthClosed,
    EvenLight,
    Exposure,
    Focus,
    Glare,
    Color,
    BackgroundLight,
    BackgroundPlain,
}

struct Entry {
    name: &'static str,
    label: &'static str,
    limits: RangeInclusive<f32>,
    unit: &'static str,
    fault: &'static str,
    remedy: &'static str,
    photo_remedy: &'static str,
}

impl std::str::FromStr for Check {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|check| check.name() == name);
        known.ok_or_else(|| format!("choose {}", Self::ALL.map(Self::name).join(", ")))
    }
}

impl Check {
    pub const ALL: [Self; 14] = [
        Self::Framing,
        Self::HeadSize,
        Self::HeadPosition,
        Self::EyeDistance,
        Self::Pose,
        Self::EyesOpen,
        Self::MouthClosed,
        Self::EvenLight,
        Self::Exposure,
        Self::Focus,
        Self::Glare,
        Self::Color,
        Self::BackgroundLight,
        Self::BackgroundPlain,
    ];

    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        self.entry().name
    }

    pub fn label(self) -> &'static str {
        self.entry().label
    }

    /// The values that pass.
    pub fn limits(self) -> RangeInclusive<f32> {
        self.entry().limits
    }

    /// As it is written after a value.
    pub fn unit(self) -> &'static str {
        self.entry().unit
    }

    pub fn fault(self) -> &'static str {
        self.entry().fault
    }

    /// For someone who is in the seat.
    pub fn remedy(self) -> &'static str {
        self.entry().remedy
    }

    /// For a picture from a file, which cannot be taken again.
    pub fn photo_remedy(self) -> &'static str {
        self.entry().photo_remedy
    }

    /// Whether it concerns where the head lies in the picture, and how large.
    pub fn is_geometry(self) -> bool {
        use Check::*;
        matches!(self, Framing | HeadSize | HeadPosition | EyeDistance | Pose)
    }

    fn entry(self) -> Entry {
        match self {
            Self::Framing => Entry {
                name: "framing",
                label: "whole head",
                limits: 0.0..=3.0,
                unit: "%",
                fault: "the picture is cut too tight around the head for its frame, so it has a filled edge",
                remedy: "leave more room around the head",
                photo_remedy: "use the uncropped photo, or scan more of it",
            },
            Self::HeadSize => Entry {
                name: "head_size",
                label: "head size",
                limits: 60.0..=90.0,
                unit: "%",
                fault: "the head is cut off, or the wrong size",
                remedy: "show the whole head, from crown to chin",
                photo_remedy: "use a photo of the whole head, from crown to chin",
            },
            Self::HeadPosition => Entry {
                name: "head_position",
                label: "head position",
                limits: 50.0..=70.0,
                unit: "%",
                fault: "the eyes are too high or too low in the portrait",
                remedy: "bring the face to the middle",
                photo_remedy: "use a photo with room above the head and below the chin",
            },
            Self::EyeDistance => Entry {
                name: "eye_distance",
                label: "eye distance",
                limits: 90.0..=f32::MAX,
                unit: " px",
                fault: "too few pixels lie between the eyes",
                remedy: "come closer, or use a sharper camera or scan",
                photo_remedy: "use the original photo, or scan it at a higher resolution",
            },
            Self::Pose => Entry {
                name: "pose",
                label: "facing the camera",
                limits: 0.0..=12.0,
                unit: "°",
                fault: "the head is turned",
                remedy: "face the camera squarely",
                photo_remedy: "use a photo taken from the front",
            },
            Self::EyesOpen => Entry {
                name: "eyes_open",
                label: "eyes open",
                limits: 34.0..=f32::MAX,
                unit: "",
                fault: "an eye is closed or hidden",
                remedy: "open both eyes, and look at the camera",
                photo_remedy: "use a photo with both eyes open",
            },
            Self::MouthClosed => Entry {
                name: "mouth_closed",
                label: "mouth closed",
                limits: 50.0..=100.0,
                unit: "",
                fault: "the mouth is open",
                remedy: "close the lips",
                photo_remedy: "use a photo with the lips closed",
            },
            Self::EvenLight => Entry {
                name: "even_light",
                label: "even light",
                limits: 65.0..=100.0,
                unit: "%",
                fault: "one side of the face is in shadow",
                remedy: "light both sides alike; in the dome, run `ninelight doctor`",
                photo_remedy: "use an evenly lit photo",
            },
            Self::Exposure => Entry {
                name: "exposure",
                label: "exposure",
                limits: 24.0..=96.0,
                unit: "%",
                fault: "the face is too dark or too bright",
                remedy: "change the light or the exposure",
                photo_remedy: "use a better exposed photo, or scan it again",
            },
            Self::Focus => Entry {
                name: "focus",
                label: "focus",
                limits: 52.0..=f32::MAX,
                unit: "",
                fault: "the portrait is not sharp",
                remedy: "hold still, and check the focus",
                photo_remedy: "use a sharper photo",
            },
            Self::Glare => Entry {
                name: "glare",
                label: "no glare",
                limits: 0.0..=12.0,
                unit: "%",
                fault: "there is glare on the face",
                remedy: "tilt glasses down or take them off, and blot shiny skin",
                photo_remedy: "use a photo without glare",
            },
            Self::Color => Entry {
                name: "color",
                label: "natural color",
                limits: 5.0..=50.0,
                unit: "",
                fault: "the skin's color is missing or unnatural",
                remedy: "use a color camera, and set its white balance",
                photo_remedy: "use a color photo, or scan it in color",
            },
            Self::BackgroundLight => Entry {
                name: "background_light",
                label: "light background",
                limits: 55.0..=100.0,
                unit: "%",
                fault: "the background is dark",
                remedy: "use a light backdrop, and light it",
                photo_remedy: "use a photo with a light background",
            },
            Self::BackgroundPlain => Entry {
                name: "background_plain",
                label: "plain background",
                limits: 0.0..=10.0,
                unit: "%",
                fault: "the background is not plain",
                remedy: "use a plain backdrop, with no shadow on it",
                photo_remedy: "use a photo with a plain background",
            },
        }
    }
}
