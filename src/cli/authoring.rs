//! `mazec fmt`, `new`, `problems` and `completions`.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::CommandFactory;

use super::args::{Cli, FmtArgs, NewArgs};
use super::console::{Console, Ended, Exit};
use super::files::{bundled, cannot, read_spec_file, spec_paths, write_whole};
use crate::diagnostic::words::{clip, closest};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::{Decoded, guess_warning};

/// Each template is a bundled problem that shows one way to begin.
const TEMPLATES: [(&str, &str); 4] =
    [("inline", "first-maze"), ("judge", "vanishing-stones"), ("state", "keys-and-doors"), ("gridless", "water-jugs")];

pub fn fmt(args: &FmtArgs, console: &Console) -> Ended {
    let format_one = |path: &PathBuf| {
        let (is_piped, mut bytes) = (path == Path::new("-"), Vec::new());
        let file = if is_piped {
            std::io::stdin()
                .read_to_end(&mut bytes)
                .map(|_| Decoded::new(bytes))
                .map_err(|error| cannot("read", path, &error))
        } else {
            read_spec_file(path)
        };
        let file = file.map_err(|error| console.fail(&error))?;
        if file.is_guess {
            console.report(&guess_warning(&path.display().to_string(), file.encoding));
        }
        let text = crate::format(&path.display().to_string(), &file.text)
            .map_err(|errors| errors.iter().fold(Exit::Error, |_, error| console.fail(error)))?;
        match (text == file.text.replace("\r\n", "\n"), args.check) {
            // A wrong guess does no harm as long as the same bytes go back out.
            (_, false) if is_piped && file.is_guess => console.write_bytes(&saved_alike(&file, &text, path, console)?),
            (_, false) if is_piped => console.write(&text),
            (true, _) => Ok(()),
            (false, true) => console.line(&format!("{} is not formatted", path.display())).and(Err(Exit::Error)),
            (false, false) => write_whole(path, &saved_alike(&file, &text, path, console)?, console),
        }
    };
    spec_paths(&args.paths, console)?.iter().map(format_one).fold(Ok(()), Result::and).and(console.flush())
}

pub fn saved_alike(file: &Decoded, text: &str, path: &Path, console: &Console) -> Result<Vec<u8>, Exit> {
    file.encode_alike(text).ok_or_else(|| {
        let message = format!("saving {} as {} could change its text", path.display(), file.encoding.name());
        console.fail(&Diagnostic::error(Code::File, message).advise("it is left as it was; save it as UTF-8 first"))
    })
}

fn find_bundled(name: &str, console: &Console) -> Result<&'static str, Exit> {
    let wanted = TEMPLATES
        .iter()
        .find(|(template, _)| *template == name)
        .map_or(name.trim_end_matches(".maze"), |(_, problem)| problem);
    bundled().find(|(name, _)| *name == wanted).map(|(_, text)| text).ok_or_else(|| {
        let guess =
            closest(name, TEMPLATES.iter().map(|(template, _)| *template).chain(bundled().map(|(name, _)| name)))
                .map_or(String::new(), |near| format!("did you mean `{near}`? "));
        console.usage(&format!("no bundled problem is called `{name}`; {guess}`mazec problems` lists them"))
    })
}

pub fn new(args: &NewArgs, console: &Console) -> Ended {
    let (text, mut path) = (find_bundled(&args.from, console)?, args.name.clone().into_os_string());
    if args.name.extension().is_none_or(|extension| extension != "maze") {
        path.push(".maze");
    }
    let path = PathBuf::from(path);
    if path.symlink_metadata().is_ok() {
        return Err(console.fail(
            &Diagnostic::error(Code::File, format!("{} already exists", path.display())).advise("choose another name"),
        ));
    }
    write_whole(&path, text.as_bytes(), console)?;
    console.line(&format!("wrote {0}; try `mazec show {0}` and `mazec test {0}`", path.display()))
}

pub fn problems(name: Option<&str>, console: &Console) -> Ended {
    if let Some(name) = name {
        return console.write(find_bundled(name, console)?);
    }
    bundled().try_for_each(|(name, text)| {
        let header = text.lines().next().unwrap_or("").trim_start_matches("// ");
        console
            .line(&format!("{name:<20} {}", clip(header.split_inclusive(". ").next().unwrap_or(header).trim_end(), 98)))
    })
}

pub fn completions(shell: clap_complete::Shell, console: &Console) -> Ended {
    // Into a buffer, since the generator panics on a write error.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mazec", &mut script);
    console.write(&String::from_utf8_lossy(&script))
}
