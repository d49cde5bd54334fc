//! Questions to the person who runs a command.

use std::io::{self, IsTerminal, Write as _};

use anyhow::{Context as _, anyhow, bail};

use super::context::Context;
use crate::{
    protocol::{DisplayName, Secret},
    store,
    text::{self, Line, Tone},
};

const WIDTH: usize = 78;

#[derive(clap::Args)]
pub struct Consent {
    /// Go ahead without asking
    #[arg(long, short)]
    yes: bool,
}

impl Consent {
    /// For a command that never asks.
    pub const GIVEN: Self = Self { yes: true };

    /// The answer in lower case.
    pub fn ask(&self, question: &str) -> anyhow::Result<String> {
        Ok(if self.yes { "y".to_owned() } else { line(question)?.to_lowercase() })
    }

    pub fn is_given(&self, question: &str) -> anyhow::Result<bool> {
        Ok(matches!(self.ask(&format!("{question} [y/N] "))?.as_str(), "y" | "yes"))
    }

    /// The name to take a seat under. One that the user gives or types is remembered.
    pub fn my_name(
        &self,
        context: &Context,
        given: Option<&DisplayName>,
    ) -> anyhow::Result<MyName> {
        let from_env = std::env::var("GRP_DISPLAY_NAME").ok().filter(|it| !it.trim().is_empty());
        let (name, chosen) = if let Some(name) = given {
            (name.clone(), true)
        } else if let Some(name) = from_env {
            (name.parse().map_err(|why| anyhow!("GRP_DISPLAY_NAME: {why}"))?, false)
        } else if let Some(name) = context.store.my_name()? {
            (name, false)
        } else {
            let offered = store::grp_profile_name().unwrap_or_default();
            match self.yes || !io::stdin().is_terminal() {
                true => (offered, false),
                false => (ask_name(offered)?, true),
            }
        };
        Ok(MyName { name, chosen })
    }
}

pub struct MyName {
    pub name: DisplayName,
    chosen: bool,
}

impl MyName {
    /// Once it has been used. The seat matters more, so a failure is only reported.
    pub fn remember(&self, context: &Context) {
        if self.chosen
            && let Err(error) = context.store.remember_my_name(&self.name)
        {
            super::output::note(format!("{error:#}"));
        }
    }
}

fn ask_name(offered: DisplayName) -> anyhow::Result<DisplayName> {
    loop {
        let answer = line(&format!("Your name, as others will address you [{offered}]: "))?;
        match answer.parse() {
            Ok(name) => return Ok(name),
            Err(_) if answer.is_empty() => return Ok(offered),
            Err(why) => super::output::note(why),
        }
    }
}

/// A paragraph on stderr, ahead of a question.
pub fn explain(paragraph: &str) -> io::Result<()> {
    let rows = Line::of(paragraph, Tone::Plain).wrap(WIDTH);
    let text: String = rows.iter().map(|row| format!("{}\n", row.text().trim_end())).collect();
    writeln!(io::stderr(), "{text}")
}

/// Lines on stderr that are not to be wrapped, such as those with a URL.
pub fn state(lines: impl IntoIterator<Item = String>) -> io::Result<()> {
    let text: String = lines.into_iter().map(|it| format!("{}\n", text::visible(&it))).collect();
    writeln!(io::stderr(), "{text}")
}

fn line(question: &str) -> anyhow::Result<String> {
    write!(io::stderr(), "{}", text::visible(question))?;
    let mut answer = String::new();
    if io::stdin().read_line(&mut answer)? == 0 {
        writeln!(io::stderr())?;
        bail!("no answer came, so nothing was done; --yes goes ahead without asking");
    }
    Ok(answer.trim().to_owned())
}

pub fn secret(prompt: &str) -> anyhow::Result<Option<Secret>> {
    let secret =
        rpassword::prompt_password(prompt).context("cannot ask for a secret without a terminal")?;
    Ok((!secret.is_empty()).then(|| Secret::new(secret)))
}

/// How a command ends when the answer was no.
pub fn declined() -> anyhow::Result<std::process::ExitCode> {
    super::output::note("nothing was sent or saved");
    Ok(std::process::ExitCode::SUCCESS)
}
