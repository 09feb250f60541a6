//! JSON as JavaScript writes it.

use std::borrow::Cow;

/// Replaces each escaped half of a surrogate pair that lacks its other half with U+FFFD. JSON allows
/// one, and cutting a string in the middle of an emoji leaves one, but no Rust string can hold it.
pub fn well_formed(json: &[u8]) -> Cow<'_, [u8]> {
    let unit_at = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut mended = Cow::Borrowed(json);
    let mut at = 0;
    while let Some(escape) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += escape;
        at += match (unit_at(at), unit_at(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => 12,
            (Some(0xd800..=0xdfff), _) => {
                mended.to_mut()[at..at + 6].copy_from_slice(b"\\ufffd");
                6
            }
            _ => 2,
        };
    }
    mended
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_reads_as_lossy_utf_16_does(
            units in prop::collection::vec(prop::sample::select(vec![0x5c, 0x75, 0xe9, 0xd83d, 0xde00]), 0..8),
        ) {
            let escaped = |unit: &u16| match unit {
                0x5c => "\\\\".to_owned(),
                0x75 => "u".to_owned(),
                _ => format!("\\u{unit:04X}"),
            };
            let json = format!("\"{}\"", units.iter().map(escaped).collect::<String>());
            let read: String = serde_json::from_slice(&super::well_formed(json.as_bytes())).unwrap();
            prop_assert_eq!(read, String::from_utf16_lossy(&units));
        }
    }
}
