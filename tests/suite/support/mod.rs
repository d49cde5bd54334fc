//! What the tests share: a host with callers on it, and the real binary.

pub mod binary;
pub mod contract;
pub mod plain_host;
pub mod proxy;
pub mod pty;
pub mod site;
pub mod user;
pub mod work;

use std::time::Duration;

/// Long enough that only a fault runs into it.
const PATIENCE: Duration = Duration::from_secs(30);

pub async fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let found = async {
        loop {
            match look() {
                Some(found) => return found,
                None => tokio::time::sleep(Duration::from_millis(20)).await,
            }
        }
    };
    tokio::time::timeout(PATIENCE, found).await.expect("it never came about")
}
