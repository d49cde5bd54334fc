//! What a piece of text means. A theme decides how each meaning looks.

/// The foreground of a piece of text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Tone {
    #[default]
    Plain,
    /// Secondary information.
    Muted,
    /// Furniture: line numbers, rules, separators.
    Faint,
    Strong,
    Emphasis,
    Struck,
    Code,
    Heading,
    Link,
    Quote,
    Accent,
    /// A key to press.
    Key,
    Good,
    Warn,
    Bad,
    /// A character that has been made visible.
    Mark,
    Added,
    Removed,
    Moved,
    /// A participant's name. Any number will do: it wraps round the theme's name colours.
    Person(u8),
    Border,
    BorderFocus,
}

/// The background of a row or of a piece of text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wash {
    /// Whatever is already there.
    #[default]
    None,
    Selected,
    Added,
    Removed,
    AddedWord,
    RemovedWord,
    Moved,
    /// A search hit.
    Match,
    /// The header and the hint bar.
    Bar,
    /// The attention line.
    Alert,
    /// Overlays and forms.
    Panel,
}
