//! Makes the pictures in `screenshots/`: `cargo test --features screenshots --test suite screenshots -- --ignored`.

mod picture;

use std::path::Path;

use roomwatch::config::Config;

use super::*;

/// Lets what is read in the background arrive, which has no one sign on every screen.
const SETTLING: std::time::Duration = std::time::Duration::from_millis(700);

fn shoot(name: &str, theme: &str, scene: &str, size: (u16, u16), stage: impl Fn(&mut Window)) {
    let user = User::new().configured(&format!("theme = \"{theme}\""));
    let mut window = user.run(&["demo", scene], size);
    stage(window.sees("q quit").sees_no("Reading the room"));
    std::thread::sleep(SETTLING);
    let frame = window.frame_where("a whole frame", |_| true);
    let config = Config::load(&user.path(".config/roomwatch")).unwrap();
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("screenshots/{name}.png"));
    std::fs::write(file, picture::png(&frame, &config.theme_for(false))).unwrap();
}

#[test]
#[ignore = "rewrites screenshots/, and needs the font DejaVu Sans Mono"]
fn screenshots() {
    let dashboard = |window: &mut Window| _ = window.sees("You owe a review").press("3");
    shoot("dashboard", "dark", "release", WIDE, dashboard);
    shoot("light", "light", "release", WIDE, dashboard);
    shoot("small", "dark", "release", SMALL, |window| _ = window.sees("You owe a review"));
    shoot("review", "dark", "release", WIDE, |window| {
        window.sees("You owe a review").press("3").press(ENTER).sees("a approve");
    });
    shoot("code", "dark", "release", WIDE, |window| {
        window.sees("You owe a review").press("3").press("j").press(ENTER).sees("Nothing deletes");
    });
    shoot("stalls", "dark", "abandoned-turn", (140, 30), |window| _ = window.press("7"));
    shoot("timeline", "dark", "release", (140, 30), |window| _ = window.press("8"));
    shoot("rooms", "dark", "fleet", WIDE, |window| _ = window.sees("outage-review"));
}
