//! `padlog ui`.

use std::process::ExitCode;

use super::Call;
use crate::api::Api;
use crate::error::Result;
use crate::host;
use crate::web::browser::{self, Opener};
use crate::web::owner::{self, Role};
use crate::workspace::Notice;

#[derive(clap::Args)]
#[command(after_help = "\
It serves on loopback until Ctrl-C. If this store's UI is running already, it prints that URL.

Examples:
  padlog ui
  padlog ui --no-open --port 8080")]
pub struct Serve {
    /// The port [default: the same for each launch, if it is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the URL
    #[arg(long)]
    no_open: bool,
    /// Where to open it: auto, browser or cmux
    #[arg(long, value_name = "WHERE", default_value = "auto")]
    open: Opener,
}

impl Serve {
    pub fn run(self, call: &Call) -> Result<ExitCode> {
        let context = host::context(None)?;
        let opener = (!self.no_open).then_some(self.open);
        let (lasting, local_dir) =
            Api::open(&context).map(|api| (api.lasting_directory(), api.local_dir()))?;
        super::change_directory(lasting)?;
        match owner::take_role(&local_dir)? {
            Role::Follower(url) => {
                call.ui.show_text("url", &format!("{url}\n"))?;
                call.ui.notify(&Notice::Hint(
                    "this store's UI is running already, at that address".into(),
                ));
                open(&url, opener, call.ui.clone());
            }
            Role::Owner(ownership) => crate::web::serve(context, ownership, self.port, |url| {
                call.ui.show_text("url", &format!("{url}\n"))?;
                let url = url.to_owned();
                let ui = call.ui.clone();
                std::thread::spawn(move || open(&url, opener, ui));
                Ok(())
            })?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn open(url: &str, opener: Option<Opener>, ui: super::Ui) {
    if opener.is_some_and(|opener| !browser::open(url, opener)) {
        ui.notify(&Notice::Hint("no browser could be started; open the URL yourself".into()));
    }
}
