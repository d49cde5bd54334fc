//! A program in a real pty, read through a terminal emulator. The benchmark uses it too.

use std::{
    io::{Read, Write},
    num::NonZeroU16,
    sync::{Arc, Condvar, Mutex},
    time::{Duration, Instant},
};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

/// Only a broken program takes this long; no test measures time.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Output {
    pub parser: vt100::Parser,
    /// Every byte that the program has written.
    pub bytes: Vec<u8>,
    /// When the last of them arrived.
    pub at: Instant,
}

pub struct Pty {
    pub child: Box<dyn Child + Send + Sync>,
    pub master: Box<dyn MasterPty + Send>,
    writer: Box<dyn Write + Send>,
    output: Arc<(Mutex<Output>, Condvar)>,
}

fn size((cols, rows): (u16, u16)) -> (PtySize, NonZeroU16, NonZeroU16) {
    let positive = |cells| NonZeroU16::new(cells).expect("a terminal has at least one cell");
    (PtySize { rows, cols, ..PtySize::default() }, positive(rows), positive(cols))
}

impl Pty {
    /// The size is in columns and rows.
    pub fn spawn(command: CommandBuilder, columns_and_rows: (u16, u16)) -> Self {
        let (size, rows, columns) = size(columns_and_rows);
        let pair = native_pty_system().openpty(size).unwrap();
        let parser = vt100::Parser::new(rows, columns, 0);
        let output = Output { parser, bytes: Vec::new(), at: Instant::now() };
        let output = Arc::new((Mutex::new(output), Condvar::new()));
        let mut reader = pair.master.try_clone_reader().unwrap();
        let shared = output.clone();
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let at = Instant::now();
                let mut output = shared.0.lock().unwrap();
                output.parser.process(&buffer[..count]);
                output.bytes.extend_from_slice(&buffer[..count]);
                output.at = at;
                shared.1.notify_all();
            }
        });
        let child = pair.slave.spawn_command(command).unwrap();
        Self { child, writer: pair.master.take_writer().unwrap(), master: pair.master, output }
    }

    pub fn send(&mut self, keys: &str) {
        self.writer.write_all(keys.as_bytes()).unwrap();
    }

    pub fn resize(&self, columns_and_rows: (u16, u16)) {
        let (size, rows, columns) = size(columns_and_rows);
        self.output.0.lock().unwrap().parser.set_size(rows, columns);
        self.master.resize(size).unwrap();
    }

    pub fn look<T>(&self, at: impl FnOnce(&Output) -> T) -> T {
        at(&self.output.0.lock().unwrap())
    }

    pub fn screen(&self) -> String {
        self.look(Output::text)
    }

    /// When the output that made `ready` true arrived, or `None` if none did in time.
    pub fn within(&self, patience: Duration, ready: impl Fn(&Output) -> bool) -> Option<Instant> {
        let (output, changed) = &*self.output;
        let (output, wait) =
            changed.wait_timeout_while(output.lock().unwrap(), patience, |it| !ready(it)).unwrap();
        (!wait.timed_out()).then_some(output.at)
    }

    #[track_caller]
    pub fn until(&self, what: &str, ready: impl Fn(&Output) -> bool) -> Instant {
        match self.within(PATIENCE, ready) {
            Some(at) => at,
            None => panic!("never saw {what}. The screen:\n{}", self.screen()),
        }
    }

    #[track_caller]
    pub fn see(&self, text: &str) -> Instant {
        self.until(&format!("{text:?}"), |output| output.text().contains(text))
    }
}

impl Output {
    /// A line for each row of the screen.
    pub fn text(&self) -> String {
        let screen = self.parser.screen();
        screen.rows(0, screen.size().1.get()).collect::<Vec<_>>().join("\n")
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.child.kill().ok();
            self.child.wait().ok();
        }
    }
}
