//! The overlays that are open: first those that fill the body, and over them the dialogs.

use super::{
    Drawn, Edit, Narrowing, Overlay, Page, Picker, Placement, Question, ReaderIntent, Scroller,
    Topic,
    finder::Finder,
    invitations::Invitations,
    options::{OptionReader, OptionsRead},
    prompt::Prompt,
};
use crate::{
    app::{
        background::Background, commands::SAY, context::Context, desk::Desk, form::Form,
        intent::Intent,
    },
    config::Key,
    protocol::{ActionId, ArtifactId, VersionId},
    writes::DraftId,
};

macro_rules! overlays {
    ($($kind:ident,)*) => {
        pub enum AnyOverlay {
            $($kind(Box<$kind>),)*
        }

        impl AnyOverlay {
            pub fn get(&self) -> &dyn Overlay {
                match self {
                    $(Self::$kind(overlay) => &**overlay,)*
                }
            }

            fn get_mut(&mut self) -> &mut dyn Overlay {
                match self {
                    $(Self::$kind(overlay) => &mut **overlay,)*
                }
            }
        }

        $(impl From<$kind> for AnyOverlay {
            fn from(overlay: $kind) -> Self {
                Self::$kind(Box::new(overlay))
            }
        })*
    };
}

overlays! {
    Page,
    Invitations,
    Desk,
    OptionReader,
    Form,
    Question,
    Picker,
    Prompt,
    Finder,
}

impl AnyOverlay {
    fn fills_body(&self) -> bool {
        self.get().placement() == Placement::Body
    }

    fn replaces(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Desk(_), Self::Desk(_)) => true,
            (Self::Page(new), Self::Page(old)) => {
                matches!(new.topic, Topic::Agents { .. })
                    && matches!(old.topic, Topic::Agents { .. } | Topic::Agent(_))
            }
            _ => false,
        }
    }
}

#[derive(Default)]
pub struct Overlays {
    stack: Vec<AnyOverlay>,
    /// Words to go to in what was last opened, once its text is there.
    pub sought: Option<String>,
    /// It outlasts the reader of options, since a ballot may be cast later.
    pub options_read: OptionsRead,
    /// The work whose review was last answered, so that the next review is the one after it.
    pub answered: Option<ActionId>,
}

impl Overlays {
    /// One that fills the body goes beneath the dialogs, or what is being typed would turn into commands.
    pub fn open(&mut self, overlay: AnyOverlay) {
        self.sought = None;
        self.stack.retain(|other| !overlay.replaces(other));
        let first_dialog = self.stack.iter().position(|other| !other.fills_body());
        let at = first_dialog.filter(|_| overlay.fills_body()).unwrap_or(self.stack.len());
        self.stack.insert(at, overlay);
    }

    /// Closes what is open within the topmost, or else that.
    pub fn close(&mut self) {
        if !self.top_mut().is_some_and(|overlay| overlay.close_part()) {
            self.stack.pop();
        }
    }

    pub fn pop(&mut self) -> Option<AnyOverlay> {
        self.stack.pop()
    }

    pub fn clear(&mut self) {
        self.stack.clear();
    }

    pub fn close_forms_of(&mut self, drafts: &[DraftId]) {
        self.stack
            .retain(|it| !matches!(it, AnyOverlay::Form(form) if drafts.contains(&form.draft_id)));
    }

    /// Closes the desk if it is open on that version's round, and then returns its artifact.
    pub fn close_desk_on(&mut self, version: &VersionId) -> Option<ArtifactId> {
        let desk =
            self.desk().filter(|it| it.round.as_ref().is_some_and(|it| it.version == *version))?;
        let artifact = desk.artifact.clone();
        self.answered = desk.round.as_ref().map(|round| round.action.clone());
        self.stack.retain(|overlay| !matches!(overlay, AnyOverlay::Desk(_)));
        Some(artifact)
    }

    pub fn take_question(&mut self) -> Option<Question> {
        self.question()?;
        let AnyOverlay::Question(question) = self.stack.pop()? else { return None };
        Some(*question)
    }

    /// Lowest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &dyn Overlay> + ExactSizeIterator {
        self.stack.iter().map(AnyOverlay::get)
    }

    pub fn top(&self) -> Option<&dyn Overlay> {
        self.stack.last().map(AnyOverlay::get)
    }

    pub fn top_mut(&mut self) -> Option<&mut dyn Overlay> {
        self.stack.last_mut().map(AnyOverlay::get_mut)
    }

    /// The one that has taken the place of the panes.
    pub fn body(&self) -> Option<&dyn Overlay> {
        self.stack.iter().rfind(|overlay| overlay.fills_body()).map(AnyOverlay::get)
    }

    pub fn body_mut(&mut self) -> Option<&mut dyn Overlay> {
        self.stack.iter_mut().rfind(|overlay| overlay.fills_body()).map(AnyOverlay::get_mut)
    }

    pub fn has_dialog(&self) -> bool {
        self.stack.last().is_some_and(|overlay| !overlay.fills_body())
    }

    pub fn is_catching_up(&self) -> bool {
        self.top().is_some_and(Overlay::is_catching_up)
    }

    pub fn shows_invitations(&self) -> bool {
        self.stack.iter().any(|overlay| matches!(overlay, AnyOverlay::Invitations(_)))
    }

    /// The page that fills the body.
    pub fn page(&self) -> Option<&Page> {
        let AnyOverlay::Page(page) = self.stack.iter().rfind(|it| it.fills_body())? else {
            return None;
        };
        Some(page)
    }

    /// The open desk, whatever is over it.
    pub fn desk(&self) -> Option<&Desk> {
        self.stack
            .iter()
            .find_map(|it| if let AnyOverlay::Desk(desk) = it { Some(&**desk) } else { None })
    }

    pub fn desk_mut(&mut self) -> Option<&mut Desk> {
        self.stack.iter_mut().find_map(|overlay| match overlay {
            AnyOverlay::Desk(desk) => Some(&mut **desk),
            _ => None,
        })
    }

    pub fn options(&self) -> Option<&OptionReader> {
        self.stack.iter().find_map(|overlay| match overlay {
            AnyOverlay::OptionReader(options) => Some(&**options),
            _ => None,
        })
    }

    pub fn options_mut(&mut self) -> Option<&mut OptionReader> {
        self.stack.iter_mut().find_map(|overlay| match overlay {
            AnyOverlay::OptionReader(options) => Some(&mut **options),
            _ => None,
        })
    }

    /// Topmost first.
    pub fn forms(&self) -> impl Iterator<Item = &Form> {
        self.stack.iter().rev().filter_map(|overlay| match overlay {
            AnyOverlay::Form(form) => Some(&**form),
            _ => None,
        })
    }

    pub fn forms_mut(&mut self) -> impl Iterator<Item = &mut Form> {
        self.stack.iter_mut().filter_map(|overlay| match overlay {
            AnyOverlay::Form(form) => Some(&mut **form),
            _ => None,
        })
    }

    /// This and the four below give only one that has the keys.
    pub fn form(&self) -> Option<&Form> {
        if let AnyOverlay::Form(form) = self.stack.last()? { Some(form) } else { None }
    }

    pub fn form_mut(&mut self) -> Option<&mut Form> {
        if let AnyOverlay::Form(form) = self.stack.last_mut()? { Some(form) } else { None }
    }

    pub fn question(&self) -> Option<&Question> {
        if let AnyOverlay::Question(it) = self.stack.last()? { Some(it) } else { None }
    }

    pub fn question_mut(&mut self) -> Option<&mut Question> {
        if let AnyOverlay::Question(it) = self.stack.last_mut()? { Some(it) } else { None }
    }

    pub fn prompt(&self) -> Option<&Prompt> {
        if let AnyOverlay::Prompt(it) = self.stack.last()? { Some(it) } else { None }
    }

    /// The topmost thing that moves.
    pub fn scroller(&mut self) -> Option<Scroller<'_>> {
        self.stack.iter_mut().rev().find_map(|overlay| overlay.get_mut().scroller())
    }

    pub fn edit(&mut self, edit: Edit) -> Intent {
        let used = self.top_mut().and_then(|overlay| overlay.edit(&edit));
        used.unwrap_or_else(|| match edit {
            Edit::Key(key) => Intent::Remark(format!("`{}` does nothing here.", Key::from(key))),
            Edit::Text(_) if self.has_dialog() => Intent::Remark("This takes no text.".to_owned()),
            Edit::Text(_) => Intent::plan(|scene| {
                let say = scene.cx.key_of(&SAY);
                Ok(Intent::Remark(format!(
                    "Nothing here takes pasted text. {say} starts a message."
                )))
            }),
            Edit::NextField { .. } | Edit::InEditor => Intent::Nothing,
        })
    }

    pub fn tell_reader(&mut self, intent: ReaderIntent) {
        if let Some(reader) = self.body_mut().and_then(|body| body.reader_mut()) {
            intent.apply(reader);
        }
    }

    pub fn follow(&mut self, cx: &Context, background: &mut Background) {
        for overlay in &mut self.stack {
            overlay.get_mut().follow(cx, background);
        }
        if let Some(words) = self.sought.take()
            && let Some(body) = self.body_mut()
        {
            if let Some(text) = body.searched() {
                text.narrow(Narrowing::Search, &words);
            }
            let (found, goes_on) =
                body.searched().map(|it| it.find(Some(true))).unwrap_or_default();
            self.sought = (found != Some(true) && !goes_on).then_some(words);
        }
    }

    /// Takes what a frame showed of each, by its place in the stack.
    pub fn take_drawn(&mut self, drawn: Vec<(usize, Drawn)>) {
        for (at, drawn) in drawn {
            let Some(overlay) = self.stack.get_mut(at) else { continue };
            overlay.get_mut().take_drawn(drawn);
            if let AnyOverlay::OptionReader(options) = overlay {
                options.note_progress(&mut self.options_read);
            }
        }
    }
}
