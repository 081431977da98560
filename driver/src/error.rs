//! Why the driver gives up.

use crate::messages;
use std::fmt::Display;
use std::path::Path;

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// Diagnostics that point into the source have already been printed.
    Reported,
    Message(String),
}

impl Error {
    pub fn report(&self) {
        if let Error::Message(message) = self {
            messages::say(format!("minicc: error: {message}\n"));
        }
    }
}

impl<T: Display> From<T> for Error {
    fn from(message: T) -> Self {
        Error::Message(message.to_string())
    }
}

/// For `map_err`: says what could not be done, and to which file.
pub fn cannot<'a>(verb: &'a str, path: &'a Path) -> impl Fn(std::io::Error) -> Error + 'a {
    move |error| format!("cannot {verb} '{}': {error}", path.display()).into()
}

/// The error for an option that nothing knows. It offers the nearest of the `known`.
pub fn unknown_option(typed: &str, known: impl Iterator<Item = String>) -> Error {
    /// A slip of the fingers changes about one letter in this many.
    const LETTERS_PER_SLIP: usize = 4;
    let (name, value) = typed.split_at(typed.find('=').unwrap_or(typed.len()));
    let name = name.strip_prefix('-').filter(|it| it.starts_with('-')).unwrap_or(name);
    let nearest = known
        .filter(|it| it != name && it.len().abs_diff(name.len()) <= it.len() / LETTERS_PER_SLIP)
        .map(|it| (strsim::osa_distance(&it.to_lowercase(), &name.to_lowercase()), it))
        .filter(|(distance, it)| *distance <= it.len() / LETTERS_PER_SLIP)
        .min();
    let hint = nearest.map(|(_, it)| format!("; did you mean '{it}{value}'?"));
    format!("unknown option '{typed}'{}", hint.unwrap_or_default()).into()
}
