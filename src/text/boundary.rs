//! What lies inside a project. CI runs cronlint on strangers' branches, whose links may point at any file of the runner.

use super::path;
use super::walk::NEVER_ENTERED;
use std::path::{Path, PathBuf};

/// The kernel's own limit on links in one path.
pub const MOST_LINKS: usize = 40;

pub struct Boundary<'p> {
    project: &'p str,
    /// The same directory without links, as the targets of links are spelt.
    real: String,
}

impl<'p> Boundary<'p> {
    pub fn of(project: &'p str) -> Boundary<'p> {
        let real = destination(Path::new(&format!("{project}/")));
        Boundary {
            project,
            real: real.to_string_lossy().trim_end_matches('/').into(),
        }
    }

    /// The path by which the project knows a place. `None` if that lies outside.
    pub fn inside(&self, target: &str) -> Option<String> {
        let rest = path::below(&self.real, target).or(path::below(self.project, target))?;
        // `.git/config` holds the token of a CI run, and `.terraform` holds state.
        if rest.split('/').any(|name| NEVER_ENTERED.contains(&name)) {
            return None;
        }
        Some(path::join(self.project, rest))
    }

    pub fn holds(&self, place: &Path) -> bool {
        self.inside(&destination(place).to_string_lossy()).is_some()
    }
}

/// Where an absolute path finally leads. Nothing need exist there, so the answer is the same on every machine.
pub fn destination(place: &Path) -> PathBuf {
    let mut place = place.to_owned();
    for _ in 0..MOST_LINKS {
        if let Ok(real) = place.canonicalize() {
            return real;
        }
        let Some((directory, name)) = place.parent().zip(place.file_name()) else {
            break;
        };
        let directory = directory
            .canonicalize()
            .unwrap_or_else(|_| directory.to_owned());
        let Ok(target) = place.read_link() else {
            return directory.join(name);
        };
        place = super::filter::absolute(&directory, &target);
    }
    place
}

/// The nearest directory that holds a `.git`.
pub fn repository_of(place: &Path) -> Option<&Path> {
    place
        .ancestors()
        .find(|directory| directory.join(".git").exists())
}

/// Whether an absolute path lies in a repository by its name, while a link takes it out of that repository.
pub fn leaves_its_repository(place: &Path) -> bool {
    let Some(top) = place.parent().and_then(repository_of) else {
        return false;
    };
    let has_link = place
        .ancestors()
        .take_while(|above| *above != top)
        .any(Path::is_symlink);
    has_link && !Boundary::of(&top.to_string_lossy()).holds(place)
}

#[cfg(test)]
mod tests {
    use super::Boundary;

    #[test]
    fn neighbours_and_the_data_of_tools_lie_outside() {
        let boundary = Boundary::of("/no/such/project");
        assert_eq!(
            boundary.inside("/no/such/project/a/b").as_deref(),
            Some("/no/such/project/a/b")
        );
        assert_eq!(boundary.inside("/no/such/project-two/a"), None);
        assert_eq!(boundary.inside("/no/such/project/.git/config"), None);
    }
}
