//! The time, as front ends pass it in.

use jiff::Timestamp;

#[derive(Clone, Copy, Debug)]
pub enum Clock {
    System,
    Fixed(Timestamp),
}

impl Clock {
    /// The time as the file system stamps it, which no setting moves.
    pub fn file_time(self) -> Timestamp {
        Timestamp::now()
    }

    /// The time in whole milliseconds, which is the precision that the store keeps.
    pub fn now(self) -> Timestamp {
        let now = match self {
            Self::System => Timestamp::now(),
            Self::Fixed(time) => time,
        };
        Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
    }
}
