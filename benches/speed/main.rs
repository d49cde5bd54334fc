//! `cargo bench`: each figure beside its target.

mod host;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    for host::Figure { measure, result, target, met } in host::measure().await? {
        println!(
            "{measure}\n  {result}\n  target: {target} ({})",
            if met { "met" } else { "MISSED" }
        );
    }
    Ok(())
}
