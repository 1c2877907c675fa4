//! Learning which token a request carries.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use office::rules::access::must_have_role;
use store::{Login, Role};

use crate::app::App;
use crate::problem::{Problem, Result};

/// A token of any scope.
pub struct Token(pub Login);

pub struct LicensingToken(pub Login);

impl FromRequestParts<Arc<App>> for Token {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let refused = |detail| Problem::new(StatusCode::UNAUTHORIZED, detail);
        let given = request.headers.get(header::AUTHORIZATION);
        let given = given.and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, token)) = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        else {
            return Err(refused("Send a token, as `Authorization: Bearer TOKEN`."));
        };
        let login = office::logins::of_token(&app.logins().await?, token.trim()).cloned();
        login.map(Self).ok_or_else(|| {
            refused("The token is unknown, or was revoked. Ask a supervisor for one.")
        })
    }
}

impl FromRequestParts<Arc<App>> for LicensingToken {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let Token(login) = Token::from_request_parts(request, app).await?;
        must_have_role(&login, &[Role::Licensing]).map_err(office::Error::from)?;
        Ok(Self(login))
    }
}
