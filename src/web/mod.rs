//! The web UI's server: loopback only, one owner for each store and user, and no state of its own.

mod assets;
pub mod browser;
mod guard;
pub mod owner;
mod routes;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use tokio::signal::unix::{SignalKind, signal};

use self::guard::Guard;
use self::owner::Ownership;
use crate::api;
use crate::error::{Code, Error, Result};
use crate::model::identity::{Caller, DASHBOARD};
use crate::workspace::Context;

/// Serves until a signal or `deinit --purge` stops it. `ready` gets the URL.
pub fn serve(
    context: Context,
    ownership: Ownership,
    port: Option<u16>,
    ready: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    let ports = port.map_or_else(|| ownership.preferred_ports(), |port| vec![port]);
    let failed = |error: std::io::Error| {
        Error::new(
            Code::UiFailed,
            format!("cannot serve on 127.0.0.1:{}: {error}", ports[0]),
            "choose another --port, or leave it out for a free one",
        )
    };
    let addresses: Vec<SocketAddr> =
        ports.iter().map(|port| (Ipv4Addr::LOCALHOST, *port).into()).collect();
    let listener = TcpListener::bind(&addresses[..]).map_err(failed)?;
    listener.set_nonblocking(true).map_err(failed)?;
    let guard = Guard {
        port: listener.local_addr().map_err(failed)?.port(),
        capability: api::random_id()? + &api::random_id()?,
    };
    let url = format!("http://127.0.0.1:{}/#cap={}", guard.port, guard.capability);
    let context =
        Context { caller: Caller::Named(DASHBOARD.into()), processes: Vec::new(), ..context };
    let app = guard.protect(routes::api(context).merge(assets::routes()));

    // Dropping the runtime waits for any write that is under way.
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
    runtime.block_on(async {
        let [interrupt, terminate, hangup] =
            [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()]
                .map(|kind| signal(kind).map_err(failed));
        let mut interrupt = interrupt?;
        let mut terminate = terminate?;
        let mut hangup = hangup?;
        let listener = tokio::net::TcpListener::from_std(listener).map_err(failed)?;
        ready(&url)?;
        tokio::select! {
            served = axum::serve(listener, app) => served.map_err(failed),
            answered = ownership.answer(&url) => answered.map_err(failed),
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
            _ = hangup.recv() => Ok(()),
        }
    })
}
