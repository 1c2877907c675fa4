//! One case: the page on which it is decided, and the report that is printed.

use std::sync::Arc;

use axum::extract::{Path, State};
use jiff::Timestamp;
use maud::{Markup, html};
use office::cases::{self, CaseFile, Side};
use office::looks::Look;
use store::{CaseKind, CaseNumber, PersonId};

use super::pictures::{self, View};
use super::record::{self, Record};
use super::ruling_forms::{self, Draft};
use super::session::Examiner;
use super::{layout, words};
use crate::app::{App, AppState};
use crate::lock::lock;
use crate::problem::{Problem, Result};

pub struct CasePage {
    file: CaseFile,
    /// The applicant's, and the other person's if there is one.
    records: Vec<Record>,
    rarity: String,
}

pub async fn page(
    State(app): AppState,
    examiner: Examiner,
    Path(number): Path<CaseNumber>,
) -> Result<Markup> {
    let page = CasePage::load(&app, &examiner, number).await?;
    Ok(page.to_decide(&examiner, &Draft::default(), None))
}

pub async fn report(
    State(app): AppState,
    examiner: Examiner,
    Path(number): Path<CaseNumber>,
) -> Result<Markup> {
    let page = CasePage::load(&app, &examiner, number).await?;
    let content = html! {
        div.title {
            (page.heading())
            a.screen href={ "/cases/" (number) } { "Back to the case" }
            button #print .screen.primary type="button" { "Print" }
        }
        p.quiet { "Report made by " bdi { (examiner.login.name) } ", " (words::when(Some(Timestamp::now()))) }
        div.report {
            (page.faces())
            (page.score())
            section.card { h2 { "Ruling" } (ruling_forms::standing(&page.file)) }
            section.card { h2 { "Notes" } (ruling_forms::notes(&page.file)) }
        }
        (page.background())
        script src="/case.js" {}
    };
    Ok(layout::page(
        &format!("Report on case {number}"),
        Some(&examiner),
        content,
    ))
}

impl CasePage {
    pub async fn load(app: &Arc<App>, examiner: &Examiner, number: CaseNumber) -> Result<Self> {
        let viewer = examiner.clone();
        let load = app.office(Some(&examiner.login), move |gallery, app| {
            let file = cases::file(gallery, number)?;
            let mut records = vec![Record::load(gallery, &file.case.id)?];
            if file.case.other != file.case.id && file.on_file.enrollment.is_some() {
                records.push(Record::load(gallery, &file.case.other)?);
            }
            viewer.record(gallery, &Look::at_case(&file.case))?;
            let rarity = words::rarity(*lock(&app.thresholds), file.case.score);
            Ok(Self {
                file,
                records,
                rarity,
            })
        });
        load.await
    }

    /// With what was typed, and why it was not taken, if a form is being sent back.
    pub fn to_decide(
        &self,
        examiner: &Examiner,
        draft: &Draft,
        problem: Option<&Problem>,
    ) -> Markup {
        let number = self.file.case.number;
        let content = html! {
            div.title { (self.heading()) a href={ "/cases/" (number) "/report" } { "Case report" } }
            (layout::alert(problem))
            div.case {
                section #viewer .card aria-label="The two faces" { (controls()) (self.faces()) }
                div {
                    (self.score())
                    (ruling_forms::forms(&self.file, examiner, draft))
                }
            }
            (self.background())
            script src="/case.js" {}
        };
        layout::page(&format!("Case {number}"), Some(examiner), content)
    }

    fn heading(&self) -> Markup {
        let case = &self.file.case;
        html! {
            div {
                h1 { "Case " (case.number) " " span.tag { (words::state(case.state)) } }
                p { (words::grounds(case)) ". Opened " (words::when(Some(case.opened))) ", at " (case.booth) "." }
            }
        }
    }

    fn sides(&self) -> [(&'static str, &PersonId, &Side); 2] {
        let CaseFile {
            case,
            applicant,
            on_file,
            ..
        } = &self.file;
        [
            ("Applicant", &case.id, applicant),
            ("On file", &case.other, on_file),
        ]
    }

    fn faces(&self) -> Markup {
        html! {
            div.faces {
                @for (label, id, side) in self.sides() {
                    div.frame {
                        @match &side.enrollment {
                            Some(one) => img src=(pictures::address(id, one.number, View::Aligned)) alt={ "The face: " (label) } draggable="false";,
                            None => p { "Erased or damaged" },
                        }
                    }
                }
                @for (label, id, side) in self.sides() {
                    p.caption {
                        strong { (label) } " " (words::person(id))
                        @if let Some(one) = &side.enrollment {
                            " " (record::standing(one.state))
                            @if let Some(details) = &one.details {
                                br;
                                @if let Some(name) = &details.name { bdi { (name) } ", " }
                                (words::when(Some(details.enrolled)))
                            }
                        }
                    }
                }
            }
        }
    }

    fn score(&self) -> Markup {
        html! {
            section.card {
                h2 { "Score " (format!("{:.2}", self.file.case.score)) }
                p { (self.rarity) }
                p.quiet {
                    @if self.file.case.kind == CaseKind::Renewal {
                        "Age, illness or a poor old photo can lower an honest person's score."
                    } @else {
                        "Twins and relatives are no strangers, and this face was compared with everyone on file."
                    }
                }
            }
        }
    }

    /// The other cases and every capture, of both people.
    fn background(&self) -> Markup {
        let mut others = Vec::from_iter(self.records.iter().flat_map(|record| &record.cases));
        others.retain(|(case, _)| case.number != self.file.case.number);
        others.sort_by_key(|(case, _)| case.number);
        others.dedup_by_key(|(case, _)| case.number);
        let compared = |record: &Record| {
            let sides = self
                .sides()
                .into_iter()
                .filter(|(_, id, _)| **id == record.id);
            Vec::from_iter(sides.filter_map(|(.., side)| Some(side.enrollment.as_ref()?.number)))
        };
        html! {
            section { h2 { "Other cases and rulings" } (record::cases(&others)) }
            div.records {
                @for record in &self.records {
                    section {
                        h2 { "Every enrollment of " (words::person(&record.id)) }
                        (record.captures(&compared(record)))
                    }
                }
            }
        }
    }
}

/// case.js hands each slider's value to the style sheet, under its name.
fn controls() -> Markup {
    let slider = |name: &str, label: &str, [least, most, start]: [u32; 3]| {
        html! { label.(name) { (label) input type="range" name=(name) min=(least) max=(most) value=(start) step="2"; } }
    };
    html! {
        div.controls {
            fieldset {
                legend.unseen { "View" }
                @for (view, label) in [("side", "Side by side"), ("overlay", "Overlay"), ("wipe", "Wipe")] {
                    label { input type="radio" name="view" value=(view) checked[view == "side"]; (label) }
                }
            }
            (slider("mix", "Mix", [0, 100, 50]))
        }
        div.controls {
            (slider("zoom", "Zoom", [100, 400, 100]))
            (slider("across", "Across", [0, 100, 50]))
            (slider("down", "Down", [0, 100, 50]))
        }
    }
}
