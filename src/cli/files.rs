//! Finding, reading and writing the files that commands name.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::args::CaseArgs;
use super::console::{Console, Exit};
use crate::diagnostic::words::{closest, counted};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::{Decoded, InputFile, Rigour, guess_warning};
use crate::limits;
use crate::options::Options;
use crate::solve::{Adviser, Case, Spec};

static PROBLEMS: Dir = include_dir!("$CARGO_MANIFEST_DIR/problems");

/// The name and text of each problem that is built into the binary.
pub fn bundled() -> impl Iterator<Item = (&'static str, &'static str)> {
    PROBLEMS.files().filter_map(|file| Some((file.path().to_str()?.strip_suffix(".maze")?, file.contents_utf8()?)))
}

pub fn cannot(verb: &str, path: &Path, error: &io::Error) -> Diagnostic {
    let reason = if path.is_dir() { "it is a folder, and a file is needed".to_string() } else { error.to_string() };
    Diagnostic::error(Code::File, format!("cannot {verb} {}: {reason}", path.display()))
}

pub fn read_spec_file(path: &Path) -> Result<Decoded, Diagnostic> {
    let mut bytes = Vec::new();
    // UTF-16 takes two bytes a character; the parser holds the text itself to the limit.
    let read = File::open(path).and_then(|file| file.take(2 * limits::SPEC_BYTES as u64 + 8).read_to_end(&mut bytes));
    read.map(|_| Decoded::new(bytes)).map_err(|error| cannot("read", path, &error))
}

/// A spec's text, from a file or else from the bundled problems.
pub struct SpecText {
    pub name: String,
    pub text: String,
    warning: Option<Diagnostic>,
}

impl SpecText {
    pub fn find(path: &Path, console: &Console) -> Result<Self, Exit> {
        let name = path.display().to_string();
        if let Some((_, text)) = bundled().find(|(bundled, _)| *bundled == name && !path.is_file()) {
            return Ok(SpecText { name: format!("{name}.maze"), text: text.to_string(), warning: None });
        }
        let file = read_spec_file(path).map_err(|mut error| {
            if !path.exists()
                && let Some(near) = bundled_name_like(path)
            {
                error = error.advise(format!("the bundled problem is called `{near}`"));
            }
            console.fail(&error)
        })?;
        Ok(SpecText { warning: file.is_guess.then(|| guess_warning(&name, file.encoding)), name, text: file.text })
    }

    /// The spec with one more declaration.
    pub fn with_line(&self, line: &str) -> SpecText {
        SpecText { name: self.name.clone(), text: format!("{}\n{line}\n", self.text), warning: None }
    }

    /// Checks the spec, and reports whatever is found.
    pub fn load(&self, settings: &[(String, String)], options: &Options, console: &Console) -> Result<Spec, Exit> {
        let loaded = self.load_quietly(settings);
        let is_strict = options.rigour == Rigour::Strict;
        let mut ended = Ok(());
        for diagnostic in self.warning.iter().chain(loaded.as_ref().map_or_else(|errors| &errors[..], Spec::warnings)) {
            let diagnostic = if is_strict { diagnostic.clone().made_strict() } else { diagnostic.clone() };
            let exit = console.fail(&diagnostic);
            ended = ended.and(if diagnostic.is_error() { Err(exit) } else { Ok(()) });
        }
        ended.and(loaded.map_err(|_| Exit::Error))
    }

    pub fn load_quietly(&self, settings: &[(String, String)]) -> Result<Spec, Vec<Diagnostic>> {
        Spec::load_with(
            &self.name,
            &self.text,
            &settings.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect::<Vec<_>>(),
        )
    }
}

/// The `.maze` files among `paths` and anywhere below those that are folders, in order.
pub fn spec_paths(paths: &[PathBuf], console: &Console) -> Result<Vec<PathBuf>, Exit> {
    fn add_folder(folder: &Path, found: &mut Vec<PathBuf>) -> io::Result<()> {
        let mut entries = std::fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_key(std::fs::DirEntry::path);
        for entry in entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
            if entry.file_type()?.is_dir() {
                add_folder(&entry.path(), found)?;
            } else if entry.path().extension().is_some_and(|extension| extension == "maze") {
                found.push(entry.path());
            }
        }
        Ok(())
    }
    let mut found = Vec::new();
    for path in paths {
        let before = found.len();
        let listed = if path.is_dir() {
            add_folder(path, &mut found)
        } else {
            found.extend([path.clone()]);
            Ok(())
        };
        let fault = listed
            .err()
            .map(|error| error.to_string())
            .or((found.len() == before).then(|| "it holds no .maze file".to_string()));
        if let Some(fault) = fault {
            return Err(console
                .fail(&Diagnostic::error(Code::File, format!("cannot use the folder {}: {fault}", path.display()))));
        }
    }
    Ok(found)
}

pub struct Input {
    pub files: Vec<InputFile<'static>>,
    /// Some of it comes from a terminal, or from a pipe: reading may have to wait.
    pub may_block: bool,
    pub is_typed: bool,
}

/// An input that has been read whole, so that it can be gone through again.
pub struct KeptInput(Vec<(String, Vec<u8>)>);

impl Input {
    /// The input of `spec`. One that reads nothing must not wait for standard input.
    pub fn of(spec: &Spec, paths: &[PathBuf], console: &Console) -> Result<Self, Exit> {
        let standard = [PathBuf::from("-")];
        match (&spec.program.input, paths.iter().find(|path| **path != standard[0])) {
            (Some(_), _) => {
                let mut input = Input { files: vec![], may_block: false, is_typed: false };
                let paths = if paths.is_empty() { &standard } else { paths };
                paths.iter().try_for_each(|path| input.open(path, console))?;
                Ok(input)
            }
            (None, None) => Ok(Self::of_text("nothing", "")),
            (None, Some(path)) => {
                let message = format!("the spec has no `input` block, so nothing would read {}", path.display());
                let help = "leave the file out, or replace the spec's own grid with `input { read grid }`";
                Err(console.fail(&Diagnostic::error(Code::InputLeftOver, message).advise(help)))
            }
        }
    }

    fn open(&mut self, path: &Path, console: &Console) -> Result<(), Exit> {
        if path == Path::new("-") {
            self.files.push(InputFile { name: "stdin".to_string(), bytes: Box::new(io::stdin()) });
            self.may_block |= !stdin_is_file();
            self.is_typed |= io::stdin().is_terminal();
            return Ok(());
        }
        let file = File::open(path)
            .and_then(|file| if path.is_dir() { Err(io::ErrorKind::IsADirectory.into()) } else { Ok(file) });
        let file = file.map_err(|error| console.fail(&cannot("read", path, &error)))?;
        self.files.push(InputFile { name: path.display().to_string(), bytes: Box::new(file) });
        self.may_block |= !path.is_file();
        Ok(())
    }

    fn of_text(name: &str, text: &str) -> Self {
        let file = InputFile { name: name.to_string(), bytes: Box::new(io::Cursor::new(text.to_string())) };
        Input { files: vec![file], may_block: false, is_typed: false }
    }

    pub fn name(&self) -> String {
        self.files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>().join(" and ")
    }

    pub fn keep(self, console: &Console) -> Result<KeptInput, Exit> {
        let read = |mut file: InputFile| {
            let mut bytes = Vec::new();
            let read = file.bytes.read_to_end(&mut bytes);
            read.map_err(|error| console.fail(&cannot("read", file.name.as_ref(), &error)))?;
            Ok((file.name, bytes))
        };
        self.files.into_iter().map(read).collect::<Result<_, _>>().map(KeptInput)
    }
}

impl KeptInput {
    pub fn files(&self) -> Vec<InputFile<'_>> {
        self.0.iter().map(|(name, bytes)| InputFile { name: name.clone(), bytes: Box::new(&bytes[..]) }).collect()
    }
}

fn stdin_is_file() -> bool {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    handle.and_then(|handle| File::from(handle).metadata()).is_ok_and(|metadata| metadata.is_file())
}

/// The one case that `explain`, `show`, `play` and `graph` look at.
pub fn chosen_case<'s>(
    spec: &'s Spec,
    args: &CaseArgs,
    options: &'s Options,
    console: &Console,
) -> Result<Case<'s>, Exit> {
    let mut input = Input::of(spec, &args.input, console)?;
    if let Some(example) =
        spec.program.examples.first().filter(|_| args.input.is_empty() && spec.program.input.is_some())
    {
        let mut first = [0];
        let mut piped = input.files.remove(0);
        if input.is_typed || piped.bytes.read(&mut first).is_ok_and(|count| count == 0) {
            console.note("no input was given, so this is the spec's first example");
            input = Input::of_text("the example", &example.input);
        } else {
            input
                .files
                .push(InputFile { name: piped.name, bytes: Box::new(io::Cursor::new(first).chain(piped.bytes)) });
        }
    }
    let mut cases = spec.cases_in(input.files, options);
    cases.reader.is_typed = input.is_typed;
    for count in 0..args.case {
        let case = cases.next().ok_or_else(|| {
            console.usage(&format!("there is no case {}: the input holds {}", args.case, counted(count, "case")))
        })?;
        cases.take_remarks().iter().for_each(|remark| console.report(remark));
        let case = case.map_err(|stop| console.stopped(&stop, "the case"))?;
        if count + 1 == args.case {
            Adviser::new(&spec.program).advise(&case.instance).iter().for_each(|advice| console.report(advice));
            return Ok(case);
        }
    }
    Err(console.usage("cases count from 1"))
}

/// Replaces a file all at once, so that a failure leaves what was there.
pub fn write_whole(path: &Path, bytes: &[u8], console: &Console) -> Result<(), Exit> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
    let write = || -> io::Result<()> {
        let old = target.metadata().ok();
        // A device or a pipe cannot be replaced, and has nothing to lose.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return File::options().write(true).open(&target)?.write_all(bytes);
        }
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut file = tempfile::Builder::new().prefix(".mazec").make_in(folder, |path| File::create_new(path))?;
        file.write_all(bytes)?;
        old.map_or(Ok(()), |old| file.as_file().set_permissions(old.permissions()))?;
        file.as_file().sync_all()?;
        file.persist(&target).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error| console.fail(&cannot("write", path, &error)))
}

fn bundled_name_like(path: &Path) -> Option<&'static str> {
    let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or("");
    let names = || bundled().map(|(name, _)| name);
    names().find(|name| *name == stem).or_else(|| closest(stem, names()))
}
