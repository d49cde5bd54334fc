//! `cargo bench [-- NAME…]`: the release binary in a pty, against a host in another process.
//! Each figure is printed beside its target, and beside its peer's from the same run.

mod aged;
mod agent;
mod calls;
mod desk;
mod headless;
mod host;
mod inbox;
mod keys;
mod launch;
mod link;
mod load;
mod months;
mod peers;
#[path = "../../tests/suite/support/pty.rs"]
mod pty;
mod report;
mod rooms;
mod runner;
mod search;
mod tools;
mod watcher;

use rooms::{Served, Sizes};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let names: Vec<_> = std::env::args().skip(1).filter(|name| !name.starts_with('-')).collect();
    let wanted = |name: &str| names.is_empty() || names.iter().any(|it| it == name);
    let host = Served::start()?;
    aged::measure(wanted).await?;
    if ["launch", "keys", "headless", "load"].into_iter().any(wanted) {
        let sizes = Sizes::fill(&host).await?;
        if wanted("launch") {
            launch::measure(&host, &sizes).await?;
        }
        if wanted("headless") {
            headless::measure(&host, &sizes).await?;
        }
        if wanted("load") {
            load::measure(&host, &sizes).await?;
        }
        // Last of these, since it adds work to the rooms.
        if wanted("keys") {
            keys::measure(&host, &sizes).await?;
        }
    }
    if wanted("calls") {
        calls::measure().await?;
    }
    if wanted("inbox") {
        inbox::measure(&host).await?;
    }
    if wanted("run") {
        runner::measure(&host).await?;
    }
    if wanted("desk") {
        desk::measure(&host).await?;
    }
    if wanted("code") {
        desk::code::measure(&host).await?;
    }
    if wanted("tools") {
        tools::measure(&host).await?;
    }
    if wanted("months") {
        months::measure().await?;
    }
    if wanted("search") {
        search::measure(&host).await?;
    }
    if wanted("host") {
        host::measure(&host).await?;
    }
    Ok(())
}
