//! A likely duplicate, or a renewal whose face is not the one on file: both faces side by side.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use store::{Case, CaseKind, CaseNumber, Standing};

use super::Sitting;
use crate::booth::CaseFace;
use crate::tui::widgets::painter::Painter;
use crate::tui::widgets::record::{Captioned, draw_pair, ruling_on};
use crate::tui::widgets::theme::{BAD, CAUTION, Keys, badge};

pub struct SideBySide {
    pub case: Case,
    /// An earlier ruling on this face.
    ruling: Option<CaseNumber>,
    on_file: Option<CaseFace>,
}

impl SideBySide {
    pub fn new(case: Case, ruling: Option<CaseNumber>) -> Box<Self> {
        Box::new(Self {
            case,
            ruling,
            on_file: None,
        })
    }

    /// Only with both faces on screen, and never against a ruling.
    pub fn may_override(&self) -> bool {
        self.on_file.is_some() && self.ruling.is_none()
    }

    fn is_renewal(&self) -> bool {
        self.case.kind == CaseKind::Renewal
    }

    pub fn fetched(&mut self, case: CaseNumber, [_, on_file]: [CaseFace; 2]) {
        if case == self.case.number {
            self.on_file = Some(on_file);
        }
    }

    pub fn keys(&self) -> Keys {
        let overriding = if self.is_renewal() {
            "vouch: same person"
        } else {
            "vouch: different people"
        };
        let mut keys = vec![("Enter", "serve the next")];
        keys.extend(self.may_override().then_some(("o", overriding)));
        keys.push(("r", "retake"));
        keys
    }

    pub fn question(&self) -> &'static str {
        match self.is_renewal() {
            true => "How do you know that this is the same person? A reviewer still decides.",
            false => "How do you know that these are different people? A reviewer still decides.",
        }
    }

    fn heading(&self) -> Vec<Line<'static>> {
        let state = self.on_file.as_ref().and_then(|face| face.state);
        let (style, label, finding) = match (self.ruling, state) {
            (Some(case), _) => (
                BAD,
                "RULED AGAINST",
                format!("Case {case} went against this face. No override undoes that"),
            ),
            _ if self.is_renewal() => (
                CAUTION,
                "NOT VERIFIED",
                "This face does not match the record to renew".into(),
            ),
            (_, None | Some(Standing::Stands)) => (
                CAUTION,
                "LIKELY DUPLICATE",
                "This face is on file under another id".into(),
            ),
            _ => (
                CAUTION,
                "LIKELY DUPLICATE",
                "This face was stopped here before".into(),
            ),
        };
        let (score, case) = (self.case.score.max(0.0), self.case.number);
        let score = self
            .ruling
            .map_or(format!(" (score {score:.2})"), |_| String::new());
        let outcome = match self.case.is_open() {
            true => format!("Referred: no card until a reviewer decides case {case}."),
            false => "Refused: no card.".into(),
        };
        let label = Span::styled(format!(" {label} "), badge(style));
        let mut lines = vec![
            Line::from_iter([label, Span::raw(format!(" {finding}{score}."))]),
            Line::raw(outcome),
        ];
        lines.extend(self.on_file.as_ref().and_then(ruling_on));
        lines
    }

    pub fn draw(&self, frame: &mut Frame, area: Rect, painter: &mut Painter, sitting: &Sitting) {
        let on_file = match &self.on_file {
            Some(face) => Captioned::on_file(&self.case.other, face),
            None => Captioned {
                title: self.case.other.to_string(),
                name: "…",
                portrait: None,
            },
        };
        let now = Captioned {
            title: format!("Now: {}", sitting.visit.applicant.id),
            name: match &sitting.visit.applicant.name {
                Some(name) => name.as_str(),
                None if self.is_renewal() => on_file.name,
                None => "(no name)",
            },
            portrait: sitting.capture().map(|capture| &capture.portrait),
        };
        draw_pair(frame, area, painter, self.heading(), [now, on_file]);
    }
}
