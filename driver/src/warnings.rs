//! The `-W` switches, among them those of gcc's for which minicc has no warning.

use crate::error::Result;
use minicc_frontend::Warnings;

/// gcc's other warnings for C. Makefiles switch these on as a matter of course, and that is no mistake.
const NEVER_GIVEN: &str = include_str!("gcc-warnings.txt");

/// Each switch is what follows `-W`. A probe for one passes `-Werror`, and needs it to fail if the
/// name is unknown.
pub fn apply(switches: &[String], warnings: &mut Warnings) -> Result {
    let is_strict = switches.iter().rfind(|it| it.trim_start_matches("no-") == "error");
    let is_strict = is_strict.is_some_and(|last| last == "error");
    for switch in switches {
        // A level, as in `-Wformat=2`, only says how keen a warning is.
        let plain = match switch.rsplit_once('=') {
            Some((name, "0")) => format!("no-{name}"),
            Some((name, level)) if level.parse::<u32>().is_ok() => name.into(),
            _ => switch.clone(),
        };
        // As in gcc, switching off a warning that does not exist is harmless.
        if warnings.apply(&plain)
            || plain.starts_with("no-")
            || is_known_to_gcc(&plain)
            || warnings.silent
        {
            continue;
        }
        let message = format!("unknown warning option '-W{switch}'");
        if is_strict {
            return Err(message.into());
        }
        eprintln!("minicc: warning: {message}");
    }
    Ok(())
}

fn is_known_to_gcc(switch: &str) -> bool {
    let name = switch.trim_start_matches("error=").split('=').next();
    NEVER_GIVEN.split_whitespace().any(|known| Some(known) == name)
}
