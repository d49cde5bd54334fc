//! Many rooms on one host.

use super::*;

#[tokio::test]
async fn every_room_is_asked_for_its_needs_before_much_else_is_asked() {
    const ROOMS: usize = 40;
    let [first, ..] = room(json!({})).await;
    let proxy = Proxy::before(&first.origin).await;
    proxy.hide_extensions();
    let client = Client::default();
    let mut seats = Vec::new();
    for _ in 0..ROOMS {
        let me = first.create(json!({ "about": "One of many" })).await;
        seats.push(client.room(seat_of(&me, &proxy.origin)).unwrap());
    }
    let began = std::time::Instant::now();
    let follow = |seat| Follower::start(seat, Focus::default(), None);
    let followers: Vec<_> = seats.into_iter().map(follow).collect();
    for follower in &followers {
        follower.known().await.unwrap();
    }
    // A burst of 32, and 25 a second from then on, however slow this machine is.
    let asked = proxy.seen("GET /api/rooms/").len();
    assert!(asked <= 33 + began.elapsed().as_millis() as usize / 40, "{asked}");
    let requests = proxy.seen("GET /api/rooms/");
    let is_first_read = |line: &str| !line.contains('?') && line.matches('/').count() == 3;
    let last = requests.iter().rposition(|it| is_first_read(&it.line)).unwrap();
    assert!(last < 2 * ROOMS, "{last}");
}
