//! Makes the pictures in `screenshots/`: `cargo test --features screenshots --test suite screenshots -- --ignored`.

mod picture;

use std::path::Path;

use roomwatch::config::{Config, Theme};

use super::*;

/// Lets what is read in the background arrive, which has no one sign on every screen.
const SETTLING: std::time::Duration = std::time::Duration::from_millis(700);

const ANIMATED: (u16, u16) = (120, 30);

fn start(theme: &str, scene: &str, size: (u16, u16)) -> (Window, Theme) {
    let user = User::new().configured(&format!("theme = \"{theme}\""));
    let mut window = user.run(&["demo", scene], size);
    window.sees("quit").sees_no("Reading the room");
    (window, Config::load(&user.path(".config/roomwatch")).unwrap().theme_for(false))
}

fn settled(window: &Window) -> vt100::Screen {
    std::thread::sleep(SETTLING);
    window.frame_where("a whole frame", |_| true)
}

fn save(name: &str, picture: Vec<u8>) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("screenshots/{name}.png"));
    std::fs::write(file, picture).unwrap();
}

fn shoot(name: &str, theme: &str, scene: &str, size: (u16, u16), stage: impl Fn(&mut Window)) {
    let (mut window, theme) = start(theme, scene, size);
    stage(&mut window);
    save(name, picture::png(&settled(&window), &theme));
}

/// A code change is read and approved, and then a document is read.
fn animate() {
    let (mut window, theme) = start("dark", "release", ANIMATED);
    let mut screens = vec![(settled(window.sees("You owe a review")), 30)];
    let keys =
        [("J", 25), ("]", 12), ("]", 12), ("]", 12), ("a", 30), (YES, 15), ("J", 30), ("]", 20)];
    for (key, tenths) in keys {
        screens.push((settled(window.press(key)), tenths));
    }
    save("demo", picture::animation(&screens, &theme));
}

#[test]
#[ignore = "rewrites screenshots/, and needs the font DejaVu Sans Mono"]
fn screenshots() {
    animate();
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
