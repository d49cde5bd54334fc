//! Sends a terminal what has changed between two frames.
//!
//! Terminals disagree on the width of a letter that is several code points, such as a flag. A row
//! that has or had one is cleared and sent whole, with the cursor placed again after each such letter.

use std::io::{self, Write};

use crossterm::{cursor::MoveTo, queue, terminal};
use ratatui::{
    backend::{Backend, CrosstermBackend},
    buffer::{Buffer, Cell},
};

use crate::text;

fn is_compound(cell: &Cell) -> bool {
    cell.symbol().len() > 1 && cell.symbol().chars().nth(1).is_some()
}

/// Both are of the same whole rows.
pub fn send(output: impl Write, old: &Buffer, new: &Buffer) -> io::Result<()> {
    let mut backend = CrosstermBackend::new(output);
    let width = usize::from(new.area.width).max(1);
    let mut sent_whole = Vec::new();
    for (y, (was, row)) in
        (new.area.y..).zip(old.content.chunks(width).zip(new.content.chunks(width)))
    {
        if !was.iter().chain(row).any(is_compound) || was == row {
            continue;
        }
        sent_whole.push(y);
        queue!(backend, MoveTo(0, y), terminal::Clear(terminal::ClearType::CurrentLine))?;
        let after = |&x: &usize| Some(x + text::width(row.get(x)?.symbol()).max(1));
        let starts = std::iter::successors(Some(0), after).take_while(|&x| x < width);
        let cells: Vec<_> = starts.map(|x| (x as u16, y, &row[x])).collect();
        for run in cells.split_inclusive(|(.., cell)| is_compound(cell)) {
            backend.draw(run.iter().copied())?;
        }
    }
    backend.draw(old.diff_iter(new).filter(|(_, y, _)| !sent_whole.contains(y)))
}
