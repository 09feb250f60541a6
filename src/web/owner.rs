//! One server for each store and OS user. The owner holds a kernel lock, so a killed one is gone
//! at once, and tells later launches its URL over a private socket.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::error::{Code, Error, Result};
use crate::model::digest::sha256;

const PATIENCE: Duration = Duration::from_secs(5);
const ASK_URL: u8 = b'u';
const ASK_STOP: u8 = b's';

pub enum Role {
    Owner(Ownership),
    /// Another process serves at this URL.
    Follower(String),
}

pub struct Ownership {
    listener: UnixListener,
    socket: PathBuf,
    _lock: File,
}

/// `store` is any path that names the store.
pub fn take_role(store: &Path) -> Result<Role> {
    negotiate(store, ASK_URL).map_err(unreachable_owner)
}

/// Stops the server of `store`, if there is one, and waits until it has gone.
pub fn stop(store: &Path) -> Result<()> {
    negotiate(store, ASK_STOP).map(drop).map_err(unreachable_owner)
}

fn negotiate(store: &Path, question: u8) -> io::Result<Role> {
    let stem = private_directory()?.join(&sha256(store.as_os_str().as_encoded_bytes())[..32]);
    let socket = stem.with_extension("socket");
    let lock = File::create(stem.with_extension("lock"))?;
    let started = Instant::now();
    while lock.try_lock().is_err() {
        // The owner may still be starting, or already ending.
        match ask(&socket, question) {
            Ok(url) if !url.is_empty() => return Ok(Role::Follower(url)),
            _ if started.elapsed() > PATIENCE => return Err(ErrorKind::TimedOut.into()),
            _ => std::thread::sleep(Duration::from_millis(20)),
        }
    }
    let _ = fs::remove_file(&socket);
    Ok(Role::Owner(Ownership { listener: UnixListener::bind(&socket)?, socket, _lock: lock }))
}

/// Not under `TMPDIR`, which differs between an agent's sandbox and a terminal, nor in the
/// store, whose path may be too long for a socket.
fn private_directory() -> io::Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let path = PathBuf::from(format!("/tmp/padlog-{user}"));
    let _ = DirBuilder::new().mode(0o700).create(&path);
    let found = fs::symlink_metadata(&path)?;
    if found.is_dir() && found.uid() == user && found.mode() & 0o077 == 0 {
        Ok(path)
    } else {
        Err(io::Error::other(format!(
            "{} is not a directory that only you can use",
            path.display()
        )))
    }
}

fn ask(socket: &Path, question: u8) -> io::Result<String> {
    let mut stream = UnixStream::connect(socket)?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.write_all(&[question])?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer).map(|_| answer)
}

fn unreachable_owner(error: io::Error) -> Error {
    Error::new(
        Code::UiFailed,
        format!("cannot reach or replace this store's `padlog ui`: {error}"),
        "resume or end that process, and run the command again",
    )
}

impl Ownership {
    /// A browser keeps drafts by port, so each launch for a store tries the same ones. They lie
    /// below those that the system hands out, and the last, 0, is any free one.
    pub(super) fn preferred_ports(&self) -> Vec<u16> {
        let hash = crc32fast::hash(self.socket.as_os_str().as_encoded_bytes());
        let first = 20_000 + (hash % 10_000) as u16;
        vec![first, first + 1, first + 2, 0]
    }

    /// Gives `url` to each launch that asks, and returns when one asks us to stop.
    pub(super) async fn answer(&self, url: &str) -> io::Result<()> {
        self.listener.set_nonblocking(true)?;
        let listener = tokio::net::UnixListener::from_std(self.listener.try_clone()?)?;
        loop {
            let (mut stream, _) = listener.accept().await?;
            match tokio::time::timeout(Duration::from_secs(1), stream.read_u8()).await {
                Ok(Ok(ASK_STOP)) => return Ok(()),
                Ok(Ok(ASK_URL)) => drop(stream.write_all(url.as_bytes()).await),
                _ => {}
            }
        }
    }
}

impl Drop for Ownership {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.socket);
    }
}
