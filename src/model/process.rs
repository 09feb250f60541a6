//! What Linux says of a process in `/proc/PID/stat`.

#[cfg_attr(not(target_os = "linux"), expect(dead_code))]
pub struct Stat {
    pub name: String,
    pub parent: u32,
    /// Its controlling terminal, with its session.
    pub terminal: Option<String>,
    pub started: String,
    pub is_zombie: bool,
}

impl Stat {
    pub fn parse(stat: &[u8]) -> Option<Self> {
        let stat = String::from_utf8_lossy(stat);
        // The name is in parentheses, and may hold any of its own.
        let (name, fields) = stat.split_once('(')?.1.rsplit_once(") ")?;
        let fields: Vec<_> = fields.split(' ').collect();
        let [state, parent, _, session, terminal, .., started] = *fields.get(..20)? else {
            return None;
        };
        Some(Self {
            name: name.to_owned(),
            parent: parent.parse().ok()?,
            terminal: (terminal != "0").then(|| format!("{terminal} {session}")),
            started: started.to_owned(),
            is_zombie: state == "Z",
        })
    }
}
