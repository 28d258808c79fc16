//! Parses test cases. Each piece of source is padded with blank lines, so that its line numbers
//! match those of the case file.

#[derive(Clone, Default)]
pub struct Case {
    pub name: String,
    pub line: usize,
    pub rules: Vec<String>,
    pub data: Vec<(String, String)>,
    /// For each mod: its name followed by those of its dependencies, the index of its first entry
    /// in `rules`, and the index of its first table in `data`.
    pub mods: Vec<(Vec<String>, usize, usize)>,
    /// A script that makes the world large enough for the batch evaluator to take over.
    pub crowd: Option<String>,
    pub seed: u64,
    pub work: Option<u64>,
    pub steps: Vec<(usize, Step)>,
    pub pins: Vec<Pin>,
}

#[derive(Clone)]
pub enum Step {
    Script(String),
    Value { formula: String, wanted: Option<String> },
    Offers { entity: String, wanted: String },
    Take { entity: String, action: String, args: Vec<String>, wanted: String },
    Tick(u64),
    Says(String),
    Reload,
}

/// A diagnostic or a fault that is expected on a line.
#[derive(Clone)]
pub struct Pin {
    pub line: usize,
    /// `fault`, or a severity and a code.
    pub kind: String,
    pub pieces: Vec<String>,
}

pub fn parse(text: &str, world: impl Fn(&str) -> String) -> Vec<Case> {
    let lines: Vec<_> = (1..).zip(text.lines()).collect();
    let cases = lines.chunk_by(|_, (_, next)| !next.starts_with("--- "));
    let cases = cases.filter_map(|lines| {
        let (line, title) = (lines[0].0, lines[0].1.strip_prefix("--- ")?);
        let mut case = Case { name: title.into(), line, ..Case::default() };
        if let Some((_, name)) = title.strip_suffix(']').and_then(|title| title.rsplit_once('[')) {
            case.read((1..).zip(world(name).lines()));
        }
        case.read(lines[1..].iter().copied());
        Some(case)
    });
    cases.collect()
}

/// Turns the examples of a manual page into cases. An example with declarations is a game. Any
/// other is a script that runs in the page's first game.
pub fn parse_manual(page: &str) -> Vec<Case> {
    const DECLARATIONS: [&str; 8] =
        ["kind", "enum", "global", "const", "fn", "rule", "effect", "content"];
    let lines: Vec<_> = (1..).zip(page.lines()).collect();
    let mut cases: Vec<Case> = Vec::new();
    for block in lines.chunk_by(|_, (_, next)| !next.starts_with("```")) {
        let [(line, "```ordain"), body @ ..] = block else { continue };
        let declares = |text: &str| DECLARATIONS.contains(&text.split(' ').next().unwrap());
        let is_game = body.iter().any(|(_, text)| declares(text));
        let rules = cases.first().filter(|_| !is_game).map(|first| first.rules.clone());
        let mut case = Case {
            name: "example".into(),
            line: *line,
            rules: rules.unwrap_or_default(),
            ..Case::default()
        };
        let as_case = |text: &str| {
            let ticks = text.strip_prefix("# After tick ").map(|count| count.trim_end_matches(':'));
            match (ticks, text.strip_prefix("# ")) {
                (Some(ticks), _) => format!("@tick {ticks}"),
                (_, Some(note)) if let Some(said) = note.strip_prefix("It says: ") => {
                    format!("@says {said}")
                }
                (_, Some(note)) if let Some(asked) = note.strip_prefix("Offers of ") => {
                    format!("@offers {asked}")
                }
                (_, Some("In a mod:")) => "@mod example".into(),
                (_, Some(result)) if result.contains(" => ") => format!("? {result}"),
                _ if is_game => text.replace("# warning ", "#! warning "),
                _ => format!("> {}", text.replace("# fault:", "#! fault:")),
            }
        };
        let body: Vec<_> = body.iter().map(|(line, text)| (*line, as_case(text))).collect();
        case.read(body.iter().map(|(line, text)| (*line, text.as_str())));
        cases.push(case);
    }
    cases
}

/// Appends `text` to `source`, after enough line breaks to put it on line `line`.
fn place(source: &mut String, line: usize, text: &str) {
    *source += &"\n".repeat(line - 1 - source.matches('\n').count());
    *source += text;
}

impl Case {
    fn read<'a>(&mut self, lines: impl Iterator<Item = (usize, &'a str)>) {
        let mut section = "file";
        self.rules.push(String::new());
        for (line, text) in lines {
            let text = self.take_pins(line, text);
            if let Some(statement) = text.strip_prefix("> ") {
                self.add_statement(line, statement);
            } else if let Some(question) = text.strip_prefix("? ") {
                let (written, wanted) = question.rsplit_once(" => ").unzip();
                let mut formula = String::new();
                place(&mut formula, line, written.unwrap_or(question));
                self.steps.push((line, Step::Value { formula, wanted: wanted.map(String::from) }));
            } else if let Some(directive) = text.strip_prefix('@') {
                let (word, rest) = directive.split_once(' ').unwrap_or((directive, ""));
                section = word;
                self.obey(line, word, rest);
            } else if section == "data" {
                self.data.last_mut().unwrap().1 += &format!("{text}\n");
            } else if section == "crowd" {
                *self.crowd.get_or_insert_default() += &format!("{text}\n");
            } else {
                place(self.rules.last_mut().unwrap(), line, text);
            }
        }
    }

    fn take_pins<'a>(&mut self, line: usize, text: &'a str) -> &'a str {
        let mut parts = text.split(" #! ");
        let code = parts.next().unwrap();
        for pin in parts {
            let (kind, pieces) = pin.split_once(": ").expect("a pin is `kind: piece`");
            let pieces = pieces.split(" | ").map(String::from).collect();
            self.pins.push(Pin { line, kind: kind.into(), pieces });
        }
        code.trim_end()
    }

    /// Adds a statement to the case. Statements on consecutive lines form one script.
    fn add_statement(&mut self, line: usize, statement: &str) {
        if !matches!(self.steps.last(), Some((last, Step::Script(_))) if last + 1 == line) {
            self.steps.push((line, Step::Script(String::new())));
        }
        if let Some((last, Step::Script(script))) = self.steps.last_mut() {
            *last = line;
            place(script, line, statement);
        }
    }

    fn obey(&mut self, line: usize, word: &str, rest: &str) {
        let number = || rest.parse().unwrap_or_else(|_| panic!("line {line} needs a number"));
        match word {
            "file" => self.rules.push(String::new()),
            "data" => self.data.push((rest.into(), String::new())),
            "mod" => {
                self.mods.push((
                    rest.split(' ').map(String::from).collect(),
                    self.rules.len(),
                    self.data.len(),
                ));
                self.rules.push(String::new());
            }
            "crowd" => {}
            "seed" => self.seed = number(),
            "work" => self.work = Some(number()),
            "tick" => self.steps.push((line, Step::Tick(number()))),
            "says" => self.steps.push((line, Step::Says(rest.into()))),
            "offers" | "take" => {
                let (asked, wanted) = rest.split_once(" =>").expect("a result follows `=>`");
                let (mut parts, wanted) =
                    (asked.split("; ").map(String::from), wanted.trim().into());
                let entity = parts.next().unwrap();
                let step = match parts.next() {
                    Some(action) => Step::Take { entity, action, args: parts.collect(), wanted },
                    None => Step::Offers { entity, wanted },
                };
                self.steps.push((line, step));
            }
            "reload" => self.steps.push((line, Step::Reload)),
            _ => panic!("line {line}: unknown directive `@{word}`"),
        }
    }
}
