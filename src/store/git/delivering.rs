//! A commit of a clone, as the version that an agent delivers.

use std::path::Path;

use anyhow::anyhow;

use super::{Clones, clone_at};
use crate::{
    protocol::{Payload, Sha256},
    writes::artifacts,
};

/// The contract wants an https address. This name is reserved, so it can be nobody's.
const NO_REMOTE: &str = "https://local.invalid/repository";

impl Clones {
    /// It names no file, so its SHA-256 is that of the commit object, which fixes all the rest.
    pub fn version_of(folder: &Path, revision: &str) -> anyhow::Result<Payload> {
        let id = Self::commit_named(folder, revision)?;
        let repository = clone_at(folder)?;
        let bytes =
            repository.bytes(&id).map_err(|why| anyhow!("that commit cannot be read: {why}"))?;
        let origin = repository.0.config().and_then(|it| it.get_string("remote.origin.url")).ok();
        let address = origin.and_then(|url| web_address(url.trim()));
        let address = address.as_deref().unwrap_or(NO_REMOTE);
        Ok(artifacts::external(address, id.as_str(), None, Sha256::of(bytes).as_str())?)
    }
}

/// A remote's URL as https, without any user name, password or query.
fn web_address(remote: &str) -> Option<String> {
    let url = match remote.split_once(':') {
        Some((_, rest)) if rest.starts_with("//") => url::Url::parse(remote),
        Some((host, path)) if host.len() > 1 && !host.contains('/') => {
            url::Url::parse(&format!("ssh://{host}/{}", path.trim_start_matches('/')))
        }
        _ => return None,
    };
    let url = url.ok()?;
    let port = url.port().filter(|_| url.scheme() == "https");
    let port = port.map(|port| format!(":{port}")).unwrap_or_default();
    Some(format!("https://{}{port}{}", url.host_str()?, url.path()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_is_named_without_its_credentials() {
        let named = Some("https://git.example/team/app.git".to_owned());
        assert_eq!(web_address("git@git.example:team/app.git"), named);
        assert_eq!(web_address("ssh://git@git.example:2222/team/app.git"), named);
        assert_eq!(web_address("https://me:secret@git.example/team/app.git?key=1"), named);
        assert_eq!(web_address("/srv/app.git"), None);
        assert_eq!(web_address("file:///srv/app.git"), None);
    }
}
