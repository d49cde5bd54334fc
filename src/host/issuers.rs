//! Who signed a mandate, and whether they have revoked it. The rest of its checks are rules.
//!
//! A key comes from the mandate's own `did:key`, or from an issuer that the operator named. Nothing
//! that a caller sends is ever fetched.

use std::{sync::Arc, time::Duration};

use anyhow::{Context, ensure};
use http::{StatusCode, header::CACHE_CONTROL};
use serde::Deserialize;
use tokio::{sync::Mutex, time::Instant};
use url::Url;

use super::rules::{Mandate, Refusal, Ruling, issuer_name};
use crate::protocol::{DISCOVERY_PATH, Jwk, Lenient, Secret, receipt::Jws};

const TYPE: &str = "grp-mandate+jwt";
const MANDATE_BYTES: usize = 16 << 10;
const DOCUMENT_BYTES: usize = 1 << 20;
const FETCH_TIME: Duration = Duration::from_secs(5);
/// For how many seconds a document is relied on: if it does not say, and at most.
const USUAL_AGE: u64 = 60;
const GREATEST_AGE: u64 = 300;
/// An issuer that did not answer is left alone for this long.
const RESPITE: Duration = Duration::from_secs(2);

/// One that the operator trusts.
#[derive(Clone, Debug)]
pub struct Issuer {
    name: String,
    http: reqwest::Client,
    known: Arc<Mutex<Option<Known>>>,
}

#[derive(Debug)]
struct Known {
    /// None if it could not be read.
    published: Option<Arc<Published>>,
    until: Instant,
}

#[derive(Debug, Deserialize)]
struct Published {
    keys: Lenient<Jwk>,
    #[serde(default)]
    revocations: Vec<Revocation>,
}

#[derive(Debug, Deserialize)]
struct Revocation {
    jti: String,
}

impl Issuer {
    pub fn new(url: &Url) -> reqwest::Result<Self> {
        let http = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .timeout(FETCH_TIME)
            .build()?;
        Ok(Self { name: issuer_name(url.as_str()).into(), http, known: Arc::default() })
    }

    async fn published(&self) -> Option<Arc<Published>> {
        let mut known = self.known.lock().await;
        if known.as_ref().is_none_or(|known| known.until <= Instant::now()) {
            let fetched = self.fetch().await.inspect_err(|error| {
                tracing::warn!(issuer = self.name, "cannot read its keys: {error:#}");
            });
            let (published, age) = fetched.ok().unzip();
            *known = Some(Known { published, until: Instant::now() + age.unwrap_or(RESPITE) });
        }
        known.as_ref()?.published.clone()
    }

    /// Its document, and for how long that holds.
    async fn fetch(&self) -> anyhow::Result<(Arc<Published>, Duration)> {
        let mut response = self.http.get(format!("{}{DISCOVERY_PATH}", self.name)).send().await?;
        ensure!(response.status() == StatusCode::OK, "it answered {}", response.status());
        let caching = response.headers().get_all(CACHE_CONTROL).iter();
        let directives = caching.filter_map(|it| it.to_str().ok()).flat_map(|it| it.split(','));
        let ages = directives.filter_map(|it| match it.trim().to_ascii_lowercase().as_str() {
            "no-store" | "no-cache" => Some(0),
            other => other.strip_prefix("max-age=")?.parse().ok(),
        });
        let age = Duration::from_secs(ages.min().unwrap_or(USUAL_AGE).min(GREATEST_AGE));
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend(chunk);
            ensure!(body.len() <= DOCUMENT_BYTES, "its document is over 1 MiB");
        }
        let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&body);
        Ok((serde_json::from_slice(body).context("its document is malformed")?, age))
    }
}

/// The mandate, if its issuer signed it.
pub async fn open_mandate(text: &Secret, issuers: &[Issuer]) -> Ruling<Mandate> {
    let malformed = |why: String| Refusal::unauthorized("mandate.malformed", why);
    let jws = Some(text.expose().trim()).filter(|text| text.len() <= MANDATE_BYTES);
    let jws = jws.and_then(|text| Jws::parse(text, TYPE).ok()).ok_or_else(|| {
        malformed(format!("a mandate is a compact JWS of at most 16 KiB: EdDSA, typ {TYPE}"))
    })?;
    let mut mandate = Mandate::from_claims(&jws.payload).map_err(malformed)?;
    let key = if let Some(encoded) = mandate.iss.strip_prefix("did:key:") {
        key_in_did(encoded).filter(|_| jws.kid == mandate.iss)
    } else {
        let url = Url::parse(&mandate.iss).ok();
        let name = url.as_ref().map(|url| issuer_name(url.as_str()));
        let issuer = issuers.iter().find(|issuer| name == Some(&issuer.name));
        let issuer = issuer.ok_or_else(|| {
            Refusal::unauthorized(
                "mandate.issuer_untrusted",
                "this host does not trust that issuer",
            )
            .hint("use a did:key, or ask the operator to run serve with --trust-issuer")
        })?;
        let published = issuer.published().await.ok_or_else(|| {
            let message = "the issuer's keys and revocations cannot be read just now";
            Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "mandate.issuer_unreachable", message)
        })?;
        mandate.iss.clone_from(&issuer.name);
        mandate.revoked = published.revocations.iter().any(|it| it.jti == mandate.jti);
        jws.key_among(&published.keys).ok()
    };
    key.and_then(|key| jws.check(&key).ok()).map(|()| mandate).ok_or_else(|| {
        let message = "the mandate is not signed by the issuer's key that its kid names";
        Refusal::unauthorized("mandate.signature_invalid", message)
    })
}

/// `z` marks base 58, and the two bytes mark an Ed25519 key.
fn key_in_did(encoded: &str) -> Option<[u8; 32]> {
    let bytes = bs58::decode(encoded.strip_prefix('z')?).into_vec().ok()?;
    bytes.strip_prefix(&[0xed, 0x01])?.try_into().ok()
}
