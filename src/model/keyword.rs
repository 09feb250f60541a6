//! Enumerated values that people type. They ignore case, and `-` equals `_`.

use crate::error::{Code, Error, Result};

/// Defines an enum with its spellings: the first is canonical, the rest are accepted.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident, $noun:literal {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal $(| $alias:literal)*),+ $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $name { $($(#[$variant_meta])* $variant),+ }

        impl $name {
            #[allow(dead_code, reason = "not every kind of value is ever listed")]
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word),+ }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::error::Error;

            fn from_str(typed: &str) -> Result<Self, Self::Err> {
                let choices = [$((Self::$variant, &[$word $(, $alias)*][..])),+];
                $crate::model::keyword::choose($noun, typed, &choices)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.serialize_str(self.as_str())
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "string", "enum": [$($word),+] })
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use keywords;

pub fn choose<T: Copy>(noun: &str, typed: &str, choices: &[(T, &[&str])]) -> Result<T> {
    let plain = |byte: u8| match byte {
        b'-' | b' ' => b'_',
        _ => byte.to_ascii_lowercase(),
    };
    let is_typed = |word: &&str| word.bytes().map(plain).eq(typed.trim().bytes().map(plain));
    match choices.iter().find(|(_, words)| words.iter().any(is_typed)) {
        Some((value, _)) => Ok(*value),
        None => {
            let words: Vec<_> = choices.iter().map(|(_, words)| words[0]).collect();
            Err(Error::new(
                Code::BadValue,
                format!("unknown {noun} \"{typed}\" (expected {})", words.join(", ")),
                "run the command again with one of those values",
            ))
        }
    }
}
