//! The switches in `rules/ID.toml`, as constants.

/// The switches that a rule's file may set, which `check::rules::Traits` explains.
const SWITCHES: [&str; 6] = [
    "routine",
    "raised",
    "situational",
    "decides-fate",
    "any-dialect",
    "syntax",
];
const TEXTS: [&str; 12] = [
    "beside", "severity", "strict", "summary", "sources", "why", "fix", "file", "renamed", "bad",
    "good", "heading",
];

pub fn constants() -> String {
    let mut constants = Vec::new();
    for path in std::fs::read_dir("rules")
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let rule: toml::Table = std::fs::read_to_string(&path).unwrap().parse().unwrap();
        let unknown = rule
            .keys()
            .find(|key| !SWITCHES.contains(&key.as_str()) && !TEXTS.contains(&key.as_str()));
        assert_eq!(unknown, None, "unknown key in {}", path.display());
        let switches = SWITCHES.map(|key| {
            format!(
                "{}: {}",
                key.replace('-', "_"),
                rule.get(key).is_some_and(|on| on.as_bool().unwrap())
            )
        });
        let heading = rule
            .get("heading")
            .map_or("Set-up", |heading| heading.as_str().unwrap());
        let name = path
            .file_stem()
            .unwrap()
            .to_string_lossy()
            .replace('-', "_");
        constants.push(format!(
            "pub const {name}: Traits = Traits {{ {}, heading: {heading:?} }};\n",
            switches.join(", ")
        ));
    }
    constants.sort();
    constants.concat()
}
