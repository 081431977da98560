//! Why the driver gives up.

use crate::batch;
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
            batch::say(format!("minicc: error: {message}\n"));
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
