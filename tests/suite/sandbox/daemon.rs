//! `git daemon` on loopback, serving `origin.git`.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

use super::{Sandbox, wait_until};

pub struct Daemon {
    child: Child,
    address: SocketAddr,
    place: Sandbox,
}

impl Daemon {
    /// It becomes the `origin` of each of `clones`.
    pub fn start(clones: &[Sandbox]) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        for clone in clones {
            clone.git(&["remote", "set-url", "origin", &format!("git://{address}/origin.git")]);
        }
        Self { child: listen(&clones[0], address), address, place: clones[0].clone() }
    }

    pub fn stop(&mut self) {
        // Git removes its locks on this signal, as it does when a host shuts down.
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::TERM);
        let _ = self.child.wait();
    }

    pub fn start_again(&mut self) {
        self.child = listen(&self.place, self.address);
    }

    /// Each connection from now on waits this long for its answer.
    pub fn delay(&self, seconds: f32) {
        std::fs::write(self.place.beside("delay"), seconds.to_string()).unwrap();
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        kill_group(&mut self.child);
    }
}

fn listen(place: &Sandbox, address: SocketAddr) -> Child {
    let hook = place.beside("access-hook");
    let delay = place.beside("delay").display().to_string();
    place.script(&hook, &format!("[ ! -e '{delay}' ] || sleep \"$(cat '{delay}')\""));
    let port = format!("--port={}", address.port());
    let base = format!("--base-path={}", place.beside("").display());
    let hook = format!("--access-hook={}", hook.display());
    let arguments = [
        "daemon",
        "--listen=127.0.0.1",
        &port,
        &base,
        &hook,
        "--export-all",
        "--enable=receive-pack",
        "--reuseaddr",
    ];
    let mut command = place.command("git", &arguments);
    let child = command.stderr(Stdio::null()).process_group(0).spawn().unwrap();
    wait_until(|| TcpStream::connect(address).is_ok());
    child
}

pub fn kill_group(child: &mut Child) {
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    let _ = child.wait();
}
