//! How a lane's items are shared out among the rows that there is room for.

use super::lanes::{Item, Kind, Lane};

/// One row of a lane.
pub(super) struct Track<'a> {
    /// The first track has none: it bears the lane's name, and its messages.
    pub title: Option<&'static str>,
    /// Later ones are drawn over earlier ones.
    pub items: Vec<&'a Item>,
    /// No two items overlap, so each can have its name written on it.
    pub roomy: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Density {
    /// The most tracks for a lane's actions, and again for its reviews. With none, they share.
    depth: usize,
    /// Whether that shared track is one of its own.
    apart: bool,
    /// A blank row comes before each lane.
    pub spaced: bool,
}

impl Density {
    const LEAST: Self = Self { depth: 0, apart: false, spaced: false };

    /// The most generous with which all lanes fit.
    pub fn fitting(lanes: &[&Lane], rows: usize) -> Self {
        let choices = [(6, true), (3, true), (2, true), (2, false), (1, false), (0, false)];
        let fits = |density: &Self| {
            let heights =
                lanes.iter().map(|lane| density.tracks(lane).len() + usize::from(density.spaced));
            heights.sum::<usize>() <= rows
        };
        let mut choices =
            choices.into_iter().map(|(depth, spaced)| Self { depth, apart: true, spaced });
        choices.find(fits).unwrap_or(Self::LEAST)
    }

    pub fn tracks(self, lane: &Lane) -> Vec<Track<'_>> {
        let mut tracks = vec![Track { title: None, items: Vec::new(), roomy: false }];
        for item in &lane.spans {
            let title = match item.kind {
                _ if !self.apart => None,
                Kind::Turn | Kind::Message | Kind::Refusal => None,
                _ if self.depth == 0 => Some("work"),
                Kind::Action => Some("holds"),
                _ => Some("reviews"),
            };
            let has_ended = |last: &&Item| last.until.is_some_and(|until| until <= item.from);
            let is_free = |track: &Track| track.roomy && track.items.last().is_none_or(has_ended);
            let mut alike = tracks.iter().enumerate().filter(|(_, track)| track.title == title);
            let free = alike.clone().find(|(_, track)| is_free(track));
            let last = || alike.nth(if title.is_some() { self.depth.max(1) - 1 } else { 0 });
            match free.or_else(last).map(|(index, track)| (index, is_free(track))) {
                Some((index, roomy)) => {
                    tracks[index].roomy = roomy;
                    tracks[index].items.push(item);
                }
                None => tracks.push(Track { title, items: vec![item], roomy: true }),
            }
        }
        tracks.sort_by_key(|track| track.title);
        for track in &mut tracks {
            track.items.sort_by_key(|item| item.kind);
        }
        tracks
    }
}
