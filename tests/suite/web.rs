//! The UI's server: who owns it, and whom it answers. `tests/node` drives the page in a browser.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, Stream, assert_has};

pub struct Server {
    stream: Stream,
    url: String,
    host: String,
    bearer: String,
}

impl Server {
    pub fn start(repo: &Sandbox) -> Self {
        let stream = repo.follow(&["ui", "--no-open"]);
        let url = stream.line();
        let (host, capability) = url.strip_prefix("http://").unwrap().split_once("/#cap=").unwrap();
        assert!(host.starts_with("127.0.0.1:") && capability.len() == 64);
        Self {
            host: host.into(),
            bearer: format!("Host: {host}\r\nAuthorization: Bearer {capability}"),
            stream,
            url,
        }
    }

    /// The status and the whole response.
    fn send(&self, line: &str, headers: &str, body: &str) -> (u16, String) {
        let mut socket = TcpStream::connect(&self.host).unwrap();
        let request = format!(
            "{line} HTTP/1.1\r\n{headers}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
            body.len()
        );
        let _ = socket.write_all(request.as_bytes());
        let mut response = Vec::new();
        let _ = socket.read_to_end(&mut response);
        let response = String::from_utf8_lossy(&response).into_owned();
        (response[9..12].parse().unwrap(), response)
    }

    pub fn call(&self, line: &str, body: Value) -> (u16, Value) {
        let (status, response) = self.send(line, &self.bearer, &body.to_string());
        (status, serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap())
    }
}

#[test]
fn only_this_origin_with_the_capability_is_answered() {
    let repo = Sandbox::with_plan();
    let server = Server::start(&repo);
    let (host, bearer) = (format!("Host: {}", server.host), &server.bearer);
    for (status, headers) in [
        (200, bearer.clone()),
        (200, format!("{bearer}\r\nOrigin: http://{}", server.host)),
        (401, host.clone()),
        (401, format!("{host}\r\nAuthorization: Bearer guess")),
        (403, bearer.replace("127.0.0.1", "example.test")),
        (403, format!("{bearer}\r\nOrigin: http://example.test")),
        (403, format!("{bearer}\r\nOrigin: null")),
    ] {
        assert_eq!(server.send("GET /api/pads", &headers, "").0, status, "{headers}");
    }
    assert_has(
        &server.send("GET /", &host, "").1,
        &["200 OK", "default-src 'none'; script-src 'self';"],
    );
    assert_eq!(server.send("POST /api/pads", bearer, &" ".repeat(6_100_001)).0, 413);
    let capability = server.url.rsplit('=').next().unwrap();
    assert_eq!(
        repo.shell(&format!("grep -rls {capability} .. /tmp/padlog-$(id -u)/*.lock || true")).ok(),
        ""
    );
}

#[test]
fn writes_follow_the_rules_and_are_the_dashboards() {
    let repo = Sandbox::with_plan();
    let server = Server::start(&repo);
    let replace = |revision| {
        server.call("POST /api/pad/replace", json!({"id": 1, "text": "new", "revision": revision}))
    };
    assert_eq!(replace(1).0, 200);
    assert_eq!((replace(1).0, &replace(1).1["error"]["code"]), (409, &json!("stale_revision")));
    repo.minute(0).ok("task gone");
    assert_eq!(server.call("POST /api/audits", json!({"session": "anna"})).1["run_id"], "anna");
    assert_eq!(repo.session("bob").json("status")["sessions"], json!([]), "anna is not revived");
    for history in ["pad history 1", "audit history"] {
        assert_eq!(repo.json(history)[0]["actor"], "human/dashboard");
    }
}

#[test]
fn only_the_repositorys_own_files_are_served() {
    let repo = Sandbox::new();
    repo.write(".gitignore", ".env\n");
    repo.write(".env", "private");
    repo.write("../outside", "private");
    repo.shell("ln -s ../outside out; ln -s .env in").ok();
    let server = Server::start(&repo);
    assert_eq!(
        server.call("GET /api/source?file=README.md&line=1", json!(null)).1["lines"],
        json!(["hello"])
    );
    for file in
        ["../outside", "out", "in", ".env", ".git/config", repo.beside("outside").to_str().unwrap()]
    {
        assert_eq!(
            server.call(&format!("GET /api/source?file={file}"), json!(null)).0,
            404,
            "{file}"
        );
    }
}

#[test]
fn a_store_has_one_owner_until_it_ends() {
    let repo = Sandbox::with_plan();
    let other = repo.worktree("other");
    for signal in ["KILL", "INT", "TERM", "HUP"] {
        let mut server = Server::start(&repo);
        assert_eq!(other.ok("dashboard --no-open --port 1").trim_end(), server.url);
        repo.shell(&format!("kill -{signal} {}", server.stream.child.id())).ok();
        assert_eq!(server.stream.child.wait().unwrap().success(), signal != "KILL");
    }
    let mut server = Server::start(&other);
    repo.ok("deinit --purge --yes");
    assert!(server.stream.child.wait().unwrap().success());
}

#[test]
fn cmux_is_used_when_it_answers_and_the_browser_otherwise() {
    let repo = Sandbox::new();
    let server = Server::start(&repo);
    let (bin, log) = (repo.beside("tmp"), repo.beside("opened"));
    for program in ["cmux", "xdg-open", "open"] {
        repo.script(&bin.join(program), &format!("echo \"$*\" > {}", log.display()));
    }
    let plain = repo.with("PATH", &bin);
    let in_cmux = plain.with("CMUX_WORKSPACE_ID", "w").with("CMUX_SOCKET_PATH", &bin);
    for (place, option, start) in
        [(&in_cmux, "auto", "new-pane"), (&in_cmux, "browser", "http"), (&plain, "cmux", "http")]
    {
        place.ok(&format!("ui --open={option}"));
        let opened = std::fs::read_to_string(&log).unwrap();
        assert!(opened.starts_with(start) && opened.contains(&server.url), "{opened}");
    }
}

#[test]
fn each_launch_takes_the_same_port_and_another_if_that_is_taken() {
    let repo = Sandbox::new();
    let first = Server::start(&repo).host;
    assert_eq!(Server::start(&repo).host, first);
    let _squatter = std::net::TcpListener::bind(&first).unwrap();
    assert_ne!(Server::start(&repo).host, first);
}

#[test]
fn a_question_waits_until_its_work_is_done_and_the_dashboard_is_no_agent() {
    let repo = Sandbox::new();
    let (anna, bob) = (repo.session("anna"), repo.session("bob"));
    anna.ok("journal add question which-port");
    anna.ok("claim src/**");
    assert_eq!(bob.run("claim src/main.rs").code, 1);
    let server = Server::start(&repo);
    let attention = || server.call("GET /api/attention", json!(null)).1;
    assert_eq!(attention()["overlaps"][0]["path"], "src/main.rs");
    assert_eq!(attention()["questions"][0]["entry"]["text"], "which-port");

    assert_eq!(server.call("POST /api/ping", json!({"name": "anna", "text": "8080"})).0, 200);
    assert_eq!(attention()["questions"][0]["replies"][0]["text"], "8080");
    let peers = bob.json("status")["sessions"].clone();
    assert_eq!((peers.as_array().unwrap().len(), &peers[0]["name"]), (1, &json!("anna")));

    anna.ok("done");
    assert_eq!([&attention()["questions"], &attention()["overlaps"]], [&json!([]); 2]);
}

#[test]
fn only_a_worktree_of_this_repository_can_be_looked_from() {
    let (repo, stranger) = (Sandbox::new(), Sandbox::new());
    let (server, other) = (Server::start(&repo), Server::start(&stranger));
    let root = |server: &Server| {
        server.call("GET /api/worktrees", json!(null)).1["items"][0]["path"].clone()
    };
    let facts_in = |root: Value| {
        server.call(&format!("GET /api/facts?worktree={}", root.as_str().unwrap()), json!(null)).0
    };
    assert_eq!([facts_in(root(&server)), facts_in(root(&other))], [200, 400]);
}
