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
}

impl Check {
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

    pub fn remedy(self) -> &'static str {
        self.entry().remedy
    }

    fn entry(self) -> Entry {
        match self {
            Self::Framing => Entry {
                name: "framing",
                label: "whole head",
                limits: 0.0..=3.0,
                unit: "%",
                fault: "the picture is cut too tight around the head, so the portrait has a filled edge",
                remedy: "leave more room around the head",
            },
            Self::HeadSize => Entry {
                name: "head_size",
                label: "head size",
                limits: 60.0..=90.0,
                unit: "%",
                fault: "the head is cut off, or the wrong size",
                remedy: "show the whole head, from crown to chin",
            },
            Self::HeadPosition => Entry {
                name: "head_position",
                label: "head position",
                limits: 50.0..=70.0,
                unit: "%",
                fault: "the eyes are too high or too low in the portrait",
                remedy: "bring the face to the middle",
            },
            Self::EyeDistance => Entry {
                name: "eye_distance",
                label: "eye distance",
                limits: 90.0..=f32::MAX,
                unit: " px",
                fault: "too few pixels lie between the eyes",
                remedy: "come closer, or use a sharper camera or scan",
            },
            Self::Pose => Entry {
                name: "pose",
                label: "facing the camera",
                limits: 0.0..=12.0,
                unit: "°",
                fault: "the head is turned",
                remedy: "face the camera squarely",
            },
            Self::EyesOpen => Entry {
                name: "eyes_open",
                label: "eyes open",
                limits: 34.0..=f32::MAX,
                unit: "",
                fault: "an eye is closed or hidden",
                remedy: "open both eyes, and look at the camera",
            },
            Self::MouthClosed => Entry {
                name: "mouth_closed",
                label: "mouth closed",
                limits: 50.0..=100.0,
                unit: "",
                fault: "the mouth is open",
                remedy: "close the lips",
            },
            Self::EvenLight => Entry {
                name: "even_light",
                label: "even light",
                limits: 65.0..=100.0,
                unit: "%",
                fault: "one side of the face is in shadow",
                remedy: "light both sides alike; in the dome, run `ninelight doctor`",
            },
            Self::Exposure => Entry {
                name: "exposure",
                label: "exposure",
                limits: 24.0..=96.0,
                unit: "%",
                fault: "the face is too dark or too bright",
                remedy: "change the light or the exposure",
            },
            Self::Focus => Entry {
                name: "focus",
                label: "focus",
                limits: 52.0..=f32::MAX,
                unit: "",
                fault: "the portrait is not sharp",
                remedy: "hold still, and check the focus",
            },
            Self::Glare => Entry {
                name: "glare",
                label: "no glare",
                limits: 0.0..=12.0,
                unit: "%",
                fault: "there is glare on the face",
                remedy: "tilt glasses down or take them off, and blot shiny skin",
            },
            Self::Color => Entry {
                name: "color",
                label: "natural color",
                limits: 5.0..=50.0,
                unit: "",
                fault: "the skin's color is missing or unnatural",
                remedy: "use a color camera, and set its white balance",
            },
            Self::BackgroundLight => Entry {
                name: "background_light",
                label: "light background",
                limits: 55.0..=100.0,
                unit: "%",
                fault: "the background is dark",
                remedy: "use a light backdrop, and light it",
            },
            Self::BackgroundPlain => Entry {
                name: "background_plain",
                label: "plain background",
                limits: 0.0..=10.0,
                unit: "%",
                fault: "the background is not plain",
                remedy: "use a plain backdrop, with no shadow on it",
            },
        }
    }
}
