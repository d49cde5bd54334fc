//! Reading the terminal, on a thread of its own, so that the time between keys is theirs and not
//! that of the frames.

use std::{io, thread::JoinHandle, time::Instant};

use crossterm::event::{Event, KeyEvent};
use tokio::sync::mpsc;

use super::arrival::Arrivals;

#[derive(Debug, PartialEq)]
#[cfg_attr(not(unix), expect(dead_code, reason = "a Windows console tells only of events"))]
pub enum Heard {
    Event(Event),
    /// Characters that came faster than anyone types.
    Burst(String),
    /// A key of another alphabet, and what the same keys would be on a US keyboard.
    NotLatin {
        typed: KeyEvent,
        by_position: KeyEvent,
    },
    /// The terminal's answer to the query for its background colour.
    Background {
        light: bool,
    },
    /// The terminal has gone.
    Nothing,
}

pub struct Input {
    batches: mpsc::UnboundedReceiver<Vec<Heard>>,
    resizes: platform::Resizes,
    reader: Option<(platform::Stop, JoinHandle<()>)>,
}

impl Input {
    pub fn start() -> io::Result<Self> {
        let resizes = platform::Resizes::listen()?;
        let (stop, mut reader) = platform::open()?;
        let (sender, batches) = mpsc::unbounded_channel();
        let thread = std::thread::spawn(move || {
            let mut arrivals = Arrivals::default();
            while let Ok(Some(heard)) = reader.next() {
                if sender.send(arrivals.sort(heard.into_iter(), Instant::now())).is_err() {
                    break;
                }
            }
        });
        Ok(Self { batches, resizes, reader: Some((stop, thread)) })
    }

    /// Everything that has been typed so far.
    pub async fn next(&mut self) -> Vec<Heard> {
        let mut heard = tokio::select! {
            biased;
            resize = self.resizes.next() => return vec![Heard::Event(resize)],
            heard = self.batches.recv() => heard.unwrap_or_else(|| vec![Heard::Nothing]),
        };
        while let Ok(more) = self.batches.try_recv() {
            heard.extend(more);
        }
        heard
    }

    /// Returns once nothing here is reading the terminal.
    pub fn stop(&mut self) {
        if let Some((stop, thread)) = self.reader.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}

#[cfg(unix)]
mod platform {
    use std::{
        io,
        os::{fd::AsRawFd, unix::net::UnixStream},
        time::Duration,
    };

    use crossterm::event::Event;
    use filedescriptor::{POLLIN, pollfd};
    use rustix::io::Errno;
    use tokio::signal::unix::{Signal, SignalKind, signal};

    use super::{super::decoder::Decoder, Heard};

    /// How long the rest of a sequence may take. Nobody presses Esc and another key this quickly.
    const WAIT: Duration = Duration::from_millis(60);

    /// Dropping it ends the reading.
    pub type Stop = UnixStream;

    pub struct Reader {
        stopped: UnixStream,
        decoder: Decoder,
    }

    pub fn open() -> io::Result<(Stop, Reader)> {
        let (stop, stopped) = UnixStream::pair()?;
        Ok((stop, Reader { stopped, decoder: Decoder::default() }))
    }

    impl Reader {
        /// What comes next, together, or `None` once it has been stopped or the terminal has gone.
        pub fn next(&mut self) -> io::Result<Option<Vec<Heard>>> {
            let files = [io::stdin().as_raw_fd(), self.stopped.as_raw_fd()];
            let mut buffer = [0; 4096];
            loop {
                let mut files = files.map(|fd| pollfd { fd, events: POLLIN, revents: 0 });
                // Unlike the system's own `poll`, this takes a terminal on macOS too.
                match filedescriptor::poll(&mut files, self.decoder.is_in_doubt().then_some(WAIT)) {
                    Ok(0) => return Ok(Some(self.decoder.give_up())),
                    Ok(_) if files[1].revents != 0 => return Ok(None),
                    Ok(_) => {}
                    Err(filedescriptor::Error::Poll(why) | filedescriptor::Error::Io(why))
                        if why.kind() == io::ErrorKind::Interrupted =>
                    {
                        continue;
                    }
                    Err(why) => return Err(io::Error::other(why)),
                }
                let heard = match rustix::io::read(io::stdin(), &mut buffer) {
                    Ok(0) => return Ok(None),
                    Ok(count) => self.decoder.take(&buffer[..count]),
                    Err(Errno::INTR | Errno::AGAIN) => continue,
                    Err(why) => return Err(why.into()),
                };
                if !heard.is_empty() {
                    return Ok(Some(heard));
                }
            }
        }
    }

    pub struct Resizes(Signal);

    impl Resizes {
        pub fn listen() -> io::Result<Self> {
            signal(SignalKind::window_change()).map(Self)
        }

        pub async fn next(&mut self) -> Event {
            self.0.recv().await;
            let (columns, rows) = crossterm::terminal::size().unwrap_or_default();
            Event::Resize(columns, rows)
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use std::{io, time::Duration};

    use crossterm::event::{self, Event, EventStream};
    use futures::{StreamExt, stream::TakeUntil};
    use tokio::{runtime::Handle, sync::oneshot};

    use super::Heard;

    const MOST_AT_ONCE: usize = 4096;

    /// Dropping it ends the reading.
    pub type Stop = oneshot::Sender<()>;

    pub struct Reader {
        events: TakeUntil<EventStream, oneshot::Receiver<()>>,
        runtime: Handle,
    }

    pub fn open() -> io::Result<(Stop, Reader)> {
        // This opens crossterm's reader, and fails where a new stream would panic.
        event::poll(Duration::ZERO)?;
        let (stop, stopped) = oneshot::channel();
        Ok((
            stop,
            Reader { events: EventStream::new().take_until(stopped), runtime: Handle::current() },
        ))
    }

    impl Reader {
        pub fn next(&mut self) -> io::Result<Option<Vec<Heard>>> {
            let Some(first) = self.runtime.block_on(self.events.next()) else { return Ok(None) };
            let mut heard = vec![Heard::Event(first?)];
            while heard.len() < MOST_AT_ONCE && event::poll(Duration::from_micros(100))? {
                heard.push(Heard::Event(event::read()?));
            }
            Ok(Some(heard))
        }
    }

    /// A console tells of them among its keys.
    pub struct Resizes;

    impl Resizes {
        pub fn listen() -> io::Result<Self> {
            Ok(Self)
        }

        pub async fn next(&mut self) -> Event {
            std::future::pending().await
        }
    }
}
