//! What the call log costs the local host's writes.

use std::time::{Duration, Instant};

use anyhow::Result;
use futures::future::try_join_all;
use roomwatch::{
    client::{Client, RoomClient, Seat, SeatSource},
    host::{self, Options, Running},
    protocol::*,
};
use serde_json::json;

use crate::{
    report::figure,
    rooms::{prose, say, send},
};

const SLICE: Duration = Duration::from_millis(1_200);
const SLICES: usize = 12;

/// Five agents in each of ten rooms.
async fn agents(host: &Running) -> Result<Vec<RoomClient>> {
    let client = Client::default();
    let origin = Origin::parse(&host.origin())?;
    let seated = async |address: Address, write| {
        let answer = send(&client.room(Seat::anonymous(address.clone()))?, write).await?;
        anyhow::Ok(client.room(Seat::granted(address, &answer, SeatSource::Demo))?)
    };
    let mut agents = Vec::new();
    for _ in 0..10 {
        let about = "Load".into();
        let display_name = "operator".into();
        let create = Write::CreateRoom { about, display_name, password: None, config: json!({}) };
        let operator =
            seated(Address { origin: origin.clone(), slug: "new".into() }, create).await?;
        for _ in 0..5 {
            let join = Write::Join { display_name: None, invite: None, password: None };
            agents.push(seated(operator.seat.address.clone(), join).await?);
        }
    }
    Ok(agents)
}

async fn rate(agents: &[RoomClient]) -> Result<f64> {
    let started = Instant::now();
    let message = prose(0, 300);
    let load = async |agent| {
        let mut count = 0_u32;
        while started.elapsed() < SLICE {
            say(agent, &message).await?;
            count += 1;
        }
        anyhow::Ok(count)
    };
    let count: u32 = try_join_all(agents.iter().map(load)).await?.into_iter().sum();
    Ok(f64::from(count) / started.elapsed().as_secs_f64())
}

pub async fn measure() -> Result<()> {
    let mut hosts = Vec::new();
    for logs_calls in [true, false] {
        let folder = tempfile::tempdir()?;
        let data = Some(folder.path().into());
        let options = Options { data, logs_calls, message_caps: false, ..Options::default() };
        let running = host::start(options).await?;
        hosts.push((agents(&running).await?, 0.0, running, folder));
    }
    // Turn about, so that both meet the same noise.
    for slice in 0..SLICES {
        for place in [slice % 2, 1 - slice % 2] {
            let (agents, mean, ..) = &mut hosts[place];
            *mean += rate(agents).await? / SLICES as f64;
        }
    }
    let with = hosts[0].1;
    let without = hosts[1].1;
    let cost = (1.0 - with / without) * 100.0;
    let result = format!("{with:.0} a second with it, {without:.0} without: {cost:.1}%");
    figure("the call log's cost in durable writes", result, "at most 5%", cost <= 5.0);
    Ok(())
}
