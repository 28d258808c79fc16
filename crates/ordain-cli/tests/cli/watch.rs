//! `run --watch`.

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStderr, ChildStdout, Stdio};

use crate::sandbox::Sandbox;
use crate::workbooks::{book, goods};

struct Watched {
    game: Sandbox,
    child: Child,
    prints: Lines<BufReader<ChildStdout>>,
    notes: Lines<BufReader<ChildStderr>>,
    last_print: String,
}

impl Watched {
    fn start(game: Sandbox, options: &str) -> Self {
        let mut command = game.command(&format!("run g --watch {options}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let prints = BufReader::new(child.stdout.take().unwrap()).lines();
        let notes = BufReader::new(child.stderr.take().unwrap()).lines();
        Self { game, child, prints, notes, last_print: String::new() }
    }

    #[track_caller]
    fn notes(&mut self, words: &str) -> &mut Self {
        assert!(self.notes.any(|line| line.unwrap().contains(words)));
        self
    }

    /// Asserts that the next line of standard output is `line`. Repeats of the previous line are
    /// skipped, since on a busy machine one edit may be noticed twice.
    #[track_caller]
    fn prints(&mut self, line: &str) -> &mut Self {
        let mut lines = self.prints.by_ref().map(Result::unwrap);
        self.last_print = lines.find(|next| *next != self.last_print).unwrap();
        assert_eq!(self.last_print, line);
        self
    }

    /// Replaces a file by renaming, so that the watcher sees one change however slowly the test
    /// runs.
    fn edit(&mut self, file: &str, text: &str) -> &mut Self {
        std::fs::write(self.game.path("edited"), text).unwrap();
        std::fs::rename(self.game.path("edited"), self.game.path(file)).unwrap();
        self
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn towns() -> Sandbox {
    Sandbox::game("kind T { n: int }\nrule r { T { n += 1 } }").with("g/data/T.csv", "n\n10")
}

#[test]
fn edited_rules_keep_the_world_and_a_bad_edit_keeps_the_rules() {
    let mut run = Watched::start(Sandbox::game("global n: int\nrule r { n += 1 }"), "--print n");
    run.prints("1").edit("g/rules.ord", "global n: int\nrule r { m += 10 }");
    run.notes("Keeping the old rules").edit("g/rules.ord", "global n: int\nrule r { n += 10 }");
    run.prints("11");
}

#[test]
fn edited_data_starts_a_new_world_once_the_game_is_sound() {
    let game = towns().with("script", "T { n *= 2 }");
    let mut run = Watched::start(game, "--apply script --ticks 1 --print [tick,sum(T,n)]");
    run.prints("[1,21]").edit("g/data/T.csv", "n\n20").prints("[1,41]");
    run.edit("g/data/T.csv", "n,m\n30,5").notes("unknown column");
    run.edit("g/rules.ord", "kind T { n: int; m: int }\nrule r { T { n += m } }").prints("[1,65]");
}

#[test]
fn a_workbook_that_is_saved_again_starts_a_new_world() {
    let game = goods("world.xlsx").with("saved", book("patch.xlsx"));
    let (saved, table) = (game.path("saved"), game.path("g/data/Good.xlsx"));
    let mut run = Watched::start(game, "--print count(Good)");
    run.prints("3");
    std::fs::rename(saved, table).unwrap();
    run.prints("2");
}

#[test]
fn an_edit_that_keeps_the_length_and_the_time_is_noticed() {
    let game = towns().with("edited", "n\n20");
    let (edited, table) = (game.path("edited"), game.path("g/data/T.csv"));
    let time = table.metadata().unwrap().modified().unwrap();
    std::fs::File::options().write(true).open(&edited).unwrap().set_modified(time).unwrap();
    let mut run = Watched::start(game, "--print sum(T,n)");
    run.prints("11");
    std::fs::rename(edited, table).unwrap();
    run.prints("21");
}

#[test]
fn an_edited_table_of_content_keeps_the_world() {
    let game =
        Sandbox::game("content B { n: int }\nglobal total: int\nrule r { total += sum(B, n) }");
    let mut run = Watched::start(game.with("g/data/B.csv", "name,n\na,1"), "--print total");
    run.prints("1").edit("g/data/B.csv", "name,n\nb,10\na,100").prints("111");
}

#[test]
fn edited_data_ends_a_long_run_and_starts_another() {
    let rules = "kind T { n: int }\nrule r { if tick == 1 { log sum(T, n) } }";
    let mut run = Watched::start(towns().with("g/rules.ord", rules), "--ticks 1000000000000");
    run.notes("[tick 1] 10").edit("g/data/T.csv", "n\n20").notes("[tick 1] 20");
}

#[test]
fn edited_data_leaves_a_loaded_world_as_it_is() {
    let game = towns();
    game.out("run g --save s");
    let mut run = Watched::start(game, "--load s --print sum(T,n)");
    run.prints("12").edit("g/data/T.csv", "n\n20").notes("from a save").prints("13");
}

#[test]
fn a_runs_own_export_is_no_edit_and_cannot_be_its_data() {
    let mut run = Watched::start(towns(), "--export g/out --print [tick,sum(T,n)]");
    run.prints("[1,11]").edit("g/rules.ord", "kind T { n: int }").prints("[2,11]");
    Sandbox::game("").run("run g --watch --export g/data").exits(1).notes("next run's input");
}

#[test]
fn files_that_the_loader_ignores_keep_the_world() {
    let mut run = Watched::start(towns(), "--print [tick,sum(T,n)]");
    run.prints("[1,11]");
    for junk in ["data/~$T.csv", "data/._T.csv", ".#a.ord", "data/T.csv~", "other.toml"] {
        run.edit(&format!("g/{junk}"), "junk");
    }
    run.edit("g/rules.ord", "kind T { n: int }").prints("[2,11]");
}

#[test]
fn a_folder_that_moves_in_or_out_is_an_edit() {
    let game = towns().with("more/a.ord", "rule more { T { n += 100 } }");
    let (outside, inside, data) = (game.path("more"), game.path("g/more"), game.path("g/data"));
    let mut run = Watched::start(game, "--print [tick,sum(T,n)]");
    run.prints("[1,11]");
    std::fs::rename(&outside, &inside).unwrap();
    run.prints("[2,112]");
    std::fs::rename(&inside, &outside).unwrap();
    run.prints("[3,113]");
    std::fs::rename(data, outside.join("data")).unwrap();
    run.prints("[1,0]");
}

#[test]
fn a_tick_that_a_limit_stops_is_undone() {
    let rules = |spins: u32| {
        format!(
            "global a: int = 100\nglobal b: int
             rule pay {{ a -= 10 }}
             rule spin {{ if tick > 1 {{ repeat {spins} {{ b += 0 }} }} }}
             rule receive {{ b += 10 }}"
        )
    };
    let options = "--limit work=100000 --ticks 2 --print [tick,a,b]";
    let mut run = Watched::start(Sandbox::game(&rules(1_000_000)), options);
    run.notes("Went back to the world after tick 1").edit("g/rules.ord", &rules(1));
    run.prints("[3,70,30]");
}
