//! A host that is not ours, and says no more than the contract promises.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

pub struct PlainHost {
    child: Child,
    pub token: String,
    answers: Lines<BufReader<ChildStdout>>,
}

impl PlainHost {
    /// With the room's address.
    pub fn start(mode: &str) -> (Self, String) {
        let path =
            std::env::var_os("GRP_PLAIN_HOST").expect("GRP_PLAIN_HOST must name plain_host.py");
        let mut python = Command::new("python3");
        python.args(["-c", include_str!("plain_host.py")]).arg(path).arg(mode);
        let mut child = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
        let greeting = answers.next().expect("the plain host did not start").unwrap();
        let (url, token) = greeting.split_once(' ').unwrap();
        (Self { child, token: token.to_owned(), answers }, url.to_owned())
    }

    #[track_caller]
    pub fn run(&mut self, python: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{python}").unwrap();
        assert_eq!(self.answers.next().expect(python).unwrap(), "ok");
    }
}

impl Drop for PlainHost {
    fn drop(&mut self) {
        _ = (self.child.kill(), self.child.wait());
    }
}
