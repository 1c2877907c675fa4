//! Checking a photo against one record.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, FromRequest, Path, Request, State};
use axum::http::StatusCode;
use office::error::NotFound;
use office::looks::{self, Look};
use serde::Serialize;
use store::PersonId;
use utoipa::ToSchema;
use vision::liveness::{Liveness, Unchecked};
use vision::matching::{Probe, Recognition, Unusable};
use vision::picture::{self, PictureError};

use super::bodies::Picture;
use super::token::LicensingToken;
use crate::app::{App, AppState};
use crate::limits;
use crate::problem::{Problem, Result};

#[derive(Serialize, ToSchema)]
pub struct Verification {
    verified: bool,
    /// Always `not_checked`: one picture cannot show it.
    liveness: &'static str,
    /// `match`, `unknown`, or `unusable` if the picture has no face to compare.
    decision: &'static str,
    /// The id, if it is verified.
    id: Option<String>,
    /// The one record that was compared.
    candidates: Vec<Candidate>,
    /// The score that a match needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    threshold: Option<f32>,
    /// Why the picture is unusable.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Candidate {
    id: String,
    score: f32,
    embedding: Option<f32>,
    subspace: Option<f32>,
}

/// Check a photo against a person's record
///
/// The answer goes in the audit trail. The photo is not kept.
#[utoipa::path(
    post, path = "/v1/people/{id}/verify", tag = "people", operation_id = "verify_photo",
    params(("id" = String, Path, description = "Whom the photo is said to show")),
    request_body(content = Picture, content_type = "application/octet-stream", description = "A picture file of up to 16 MB and 50 megapixels"),
    responses((status = 200, description = "The answer, whether yes or no", body = Verification), (status = "default", description = "A refusal or a failure", body = Problem, content_type = "application/problem+json"))
)]
pub async fn verify(
    State(app): AppState,
    LicensingToken(login): LicensingToken,
    Path(id): Path<String>,
    request: Request,
) -> Result<Json<Verification>> {
    let id: PersonId = id.parse()?;
    let probe = probe_of(request, &app).await?;
    let compared = app.office(Some(&login), move |gallery, app| {
        if !office::people::is_enrolled(gallery, &id)? {
            return Err(NotFound::NotEnrolled(id).into());
        }
        app.index.refresh()?;
        let answer = Verification::new(match probe {
            Ok(probe) => Ok(app.index.recognize(&probe, Some(&id))?),
            Err(unusable) => Err(unusable),
        });
        let is_verified = answer.verified;
        looks::record(gallery, &[Look::Verification { id, is_verified }])?;
        Ok(answer)
    });
    Ok(Json(compared.await?))
}

async fn probe_of(mut request: Request, app: &Arc<App>) -> Result<Result<Probe, Unusable>> {
    // Before the body is read, so that the bodies in memory are few.
    let heavy = app.heavy()?;
    DefaultBodyLimit::max(limits::PICTURE_BYTES).apply(&mut request);
    let body = Bytes::from_request(request, &()).await;
    let body = body.map_err(|refusal| Problem::new(refusal.status(), refusal.body_text()))?;
    let app = Arc::clone(app);
    let probe = heavy.run(move || {
        let image = picture::from_bytes(&body, "The body".as_ref(), limits::PICTURE_MEGAPIXELS);
        image.map(|image| (app.make_probe)(image, &app.matcher))
    });
    probe.await?.map_err(|error| match error {
        PictureError::TooLarge { .. } => {
            let most = limits::PICTURE_MEGAPIXELS;
            let detail =
                format!("The picture is past the limit of {most} megapixels. Scale it down.");
            Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
        }
        error => Problem::new(StatusCode::UNPROCESSABLE_ENTITY, error),
    })
}

impl Verification {
    fn new(found: Result<Recognition<PersonId>, Unusable>) -> Self {
        let id = found.as_ref().ok().and_then(Recognition::matched);
        let candidates = found
            .iter()
            .flat_map(|found| &found.candidates)
            .map(|one| Candidate {
                id: one.key.to_string(),
                score: one.score,
                embedding: one.parts.embedding,
                subspace: one.parts.subspace,
            });
        Self {
            verified: id.is_some(),
            liveness: Liveness::NotChecked(Unchecked::OnePicture).name(),
            decision: match (&found, id) {
                (Err(_), _) => "unusable",
                (_, Some(_)) => "match",
                (_, None) => "unknown",
            },
            id: id.map(ToString::to_string),
            candidates: candidates.collect(),
            threshold: found.as_ref().ok().map(|found| found.threshold),
            reason: found.as_ref().err().map(ToString::to_string),
        }
    }
}
