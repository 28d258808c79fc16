//! Tables as people and spreadsheets save them.

use ordain_syntax::{Diagnostic, Source};
use ordain_table::Table;

const NAMES: &[&str] = &["name", "size", "homePort"];

fn read(text: &str) -> Result<Table, Vec<Diagnostic>> {
    Table::read(&Source::new("t.csv", text), NAMES)
}

fn brief(errors: &[Diagnostic]) -> String {
    let brief = |e: &Diagnostic| match e.line().zip(e.column()) {
        Some((line, column)) => format!("{} {line}:{column}", e.code()),
        None => e.message().to_owned(),
    };
    errors.iter().map(brief).collect::<Vec<_>>().join(", ")
}

/// `wanted` is each column's cells, with `_` for an empty one, or else the errors.
#[track_caller]
fn check(text: &str, wanted: &str) {
    let found = match read(text) {
        Ok(table) => {
            let show = |name: &&str| {
                let column = table.column(name)?;
                let cells: Vec<_> =
                    (0..table.len()).map(|r| column.text(r).unwrap_or("_")).collect();
                Some(format!("{name}={}", cells.join("/")))
            };
            NAMES.iter().filter_map(show).collect::<Vec<_>>().join(" ")
        }
        Err(errors) => brief(&errors),
    };
    assert_eq!(found, wanted, "{text:?}");
}

/// `wanted` is the numbers of the column `size`, or else its errors.
#[track_caller]
fn check_numbers(text: &str, wanted: &str) {
    let mut errors = Vec::new();
    let numbers = read(text).unwrap().column("size").unwrap().numbers(&mut errors);
    let numbers: Vec<_> = numbers.iter().map(|n| n.map_or("_".into(), |n| n.to_string())).collect();
    let found = if errors.is_empty() { numbers.join(" ") } else { brief(&errors) };
    assert_eq!(found, wanted, "{text:?}");
}

#[test]
fn saved_forms_read_the_same() {
    for text in [
        "name,size\na,1\nb,2\n",
        "name;size\r\na;1\r\nb;2",
        "name\tsize\ra\t1\rb\t2\r\x1a",
        "name | size\na | 1\nb | 2\n",
        "sep=;\nname;size\na;1\nb;2\n",
        "\u{feff}\"name\",\"size\"\n\"a\",\"1\"\n\"\",\"\"\n\"b\",\"2\"\n",
        " NAME ,\u{a0}Size\n  \" a \" , 1\u{a0}\nb,\t\"2\"\n",
        "\n\nsize,name\n\n1,a\n,\n , \n2,b\n\n",
        ",name,size,,\n,a,1,,\n,b,2\n",
        "Ships\nname,size\na,1\nb,2\n",
        "Name,\n,\nname,size\na,1\nb,2\n",
        "Ships, by name, size and port, 1836\n\nname;size\na;1\nb;2\n",
        "\"Ships\nname,size\na,1\nb,2\n",
        "```csv\nname,size\na,1\nb,2\n```\n",
        "Year,1836\nname,size\na,1\nb,2\n",
        "# name, size, homePort\nname,size\na,1\n# c,3\n#\n#,\n# ,4\nb,2\n# too,many,\"cells\n",
        "name,size\n\"# Europe, west\",\na,1\nb,2\n",
        "name,# notes,size,_todo,_size\na,x,1,y,9\n,only a note,,,\nb,,2\n",
        "# Ships\n# notes;name;size\nx;a;1\n# y;c;3\n;b;2\n",
        "#,name,size\n1,a,1\n2,b,2\n",
    ] {
        check(text, "name=a/b size=1/2");
    }
}

#[test]
fn headers() {
    check("", "");
    check(" \n;;;\n", "");
    check("name,size", "name= size=");
    check("Home Port\na\n", "homePort=a");
    check("Ships\nhome_port\nname\n", "homePort=name");
    check("name,size\nname,size\n", "name=name size=size");
    check("name,sise,Name\n", "unknown-column 1:6, bad-table 1:11");
    check("nmae,sise\nname,1\n", "unknown-column 1:1, unknown-column 1:6");
    check("Ships\nfoo;bar\nsize;1,5\nb;2,5\n", "unknown-column 2:1, unknown-column 2:5");
    check("foo,bar\nsize,x\na,b\n", "unknown-column 1:1, unknown-column 1:5");
    check("name,foo\nsize\n", "unknown-column 1:6");
    check("a,1,x\nname,size,homePort\nz,2,y\n", "bad-table 1:1");
    assert_eq!(read("name,sise\n").unwrap_err()[0].hints(), ["did you mean `size`?"]);
}

#[test]
fn an_exact_header_wins_and_a_shared_spelling_is_unknown() {
    let read = |text| Table::read(&Source::new("t.csv", text), &["ap", "AP"]);
    assert_eq!(read("AP,ap\n1,2").unwrap().column("ap").unwrap().text(0), Some("2"));
    assert_eq!(brief(&read("Ap\n1").unwrap_err()), "unknown-column 1:1");
}

#[test]
fn cells() {
    check("name,size\na\n,2\n", "name=a/_ size=_/2");
    check("name\nNA\nNone\n's-Hertogenbosch \n'a'\n", "name=NA/None/'s-Hertogenbosch/'a'");
    check("name\n'=1\n'\n' a '\n", "name==1// a ");
    check("name\n\"a,\"\"b\"\"\r\nc\"\n5\" gun\n", "name=a,\"b\"\nc/5\" gun");
    check("name\n\"Iron\" Duke\n", "name=\"Iron\" Duke");
    check("name,size\na,1,5\n\"b,2\n\"c\",3\n\"d", "bad-table 2:5, bad-table 3:1, bad-table 5:1");
    check(",name\n0,a\n", "bad-table 2:1");
}

#[test]
fn totals_are_not_data() {
    check("name,size\na,1\nb,2\nTotal,3", "bad-table 4:1");
    check("name,size\na,1\nb,2\nTotal,4", "name=a/b/Total size=1/2/4");
    check("name,size\na,1\nb,2\n\"Total\",3", "name=a/b/Total size=1/2/3");
}

#[test]
fn numbers_that_speak_for_themselves() {
    for (cell, wanted) in [
        ("+12", "12"),
        ("−0,125", "-0.125"),
        ("0.125", "0.125"),
        ("1234.567", "1234.567"),
        (".5", "0.5"),
        ("1,234E+05", "123400"),
        ("5e−1", "0.5"),
        ("37,172,386", "37172386"),
        ("37.172.386", "37172386"),
        ("3,71,72,386", "37172386"),
        ("1.234,567", "1234.567"),
        ("1,234.567", "1234.567"),
        ("1 234,567", "1234.567"),
        ("1\u{a0}234", "1234"),
        ("1\u{202f}234", "1234"),
        ("-1'234.5", "-1234.5"),
    ] {
        check_numbers(&format!("name\tsize\na\t{cell}"), wanted);
    }
}

#[test]
fn the_decimal_mark_follows_the_evidence() {
    check_numbers("name,size\na,1.234\nb,", "1.234 _");
    check_numbers("name;size\na;1,234", "1.234");
    check_numbers("name;size\na;1.234\nb;0.5", "1.234 0.5");
    check_numbers("name;size\na;1.001\nb;0,5", "1001 0.5");
    check_numbers("name;size\n34,53;1.234", "1234");
    check_numbers("name,size\n34.53,\"-1,234\"", "-1234");
    check_numbers("name,size\n\"34,53\",1.234", "1234");
    check_numbers("name,size\n\"1,2\",1.234\n\"1,2,3\",1", "1.234 1");
    check_numbers("size\n\"1,234\"\n\"37,172,386\"", "1234 37172386");
    check_numbers("name;size\na;1.234", "ambiguous-number 2:3");
    check_numbers("name\tsize\na\t+1.234", "ambiguous-number 2:3");
    check_numbers("name,size\na,\"1,234\"", "ambiguous-number 2:4");
    check_numbers("name;size;homePort\n1.5;1.234;1,5", "ambiguous-number 2:5");
    check_numbers("name;size\na;1,5\nb;2.5\nc;3,5", "ambiguous-number 3:3");
}

#[test]
fn what_is_not_a_number_gets_advice() {
    for (cells, advice) in [
        (&["NaN", "-inf", "1e999"][..], "finite"),
        (&["#N/A", "#DIV/0!"], "failed"),
        (&["%", "a%"], "percentage"),
        (&["$5", "5 €"], "currency"),
        (&["(5)", "5-"], "minus"),
        (&["1,23,4", "12 34", "1.2.3", "0,123,456", "1,234.5,6", "1 234,567.8"], "groups"),
        (&["NA", "-", ".", "e5", "1e", "--1", "1e+-1", "0x10", "'"], "leave the cell empty"),
    ] {
        for cell in cells {
            let mut errors = Vec::new();
            let table = read(&format!("name;size\na;{cell}")).unwrap();
            assert_eq!(table.column("size").unwrap().numbers(&mut errors), [None], "{cell}");
            assert_eq!(brief(&errors), "bad-cell 2:3");
            assert!(errors[0].hints()[0].contains(advice), "{}", errors[0]);
        }
    }
}

#[test]
fn booleans_and_choices() {
    let mut errors = Vec::new();
    let table = read("name,size\nTRUE,ab\nNo,AB\nWAHR,ÉTÉ\n0,\nmaybe,Ab").unwrap();
    let bools = table.column("name").unwrap().bools(&mut errors);
    assert_eq!(bools, [Some(true), Some(false), Some(true), Some(false), None]);
    let choices = table.column("size").unwrap().choices(&["AB", "ab", "été"], &mut errors);
    assert_eq!(choices, [Some(1), Some(0), Some(2), None, None]);
    assert_eq!(brief(&errors), "bad-cell 6:1, bad-cell 6:7");
}

#[test]
fn errors_stop_at_twenty() {
    for (rows, last) in [(20, "bad-cell 21:1"), (25, "5 more errors in column `size`")] {
        let mut errors = Vec::new();
        let table = read(&format!("size\n{}", "x\n".repeat(rows))).unwrap();
        table.column("size").unwrap().numbers(&mut errors);
        assert_eq!((errors.len(), brief(&errors[errors.len() - 1..])), (rows.min(21), last.into()));
    }
}

#[test]
fn places_reach_inside_cells() {
    let text = "name,size\r\n\"\"\"\",1\r\n \" '=\"\"é\"\"\r\nfault \",2\r\nplain fault";
    let table = read(text).unwrap();
    let (name, error) = (table.column("name").unwrap(), || Diagnostic::error("x", "x"));
    let marked = |diagnostic: Diagnostic| &text[diagnostic.range().unwrap()];
    for row in [1, 2] {
        let start = name.text(row).unwrap().find("fault").unwrap();
        assert_eq!(marked(name.locate_within(row, start..usize::MAX, error())), "fault");
    }
    assert_eq!(marked(name.locate(1, error())), "'=\"\"é\"\"\r\nfault");
    assert_eq!(marked(table.locate_row(2, error())), "plain fault");
    assert_eq!(brief(&[table.column("size").unwrap().locate(2, error())]), "x 5:12");
    assert_eq!(name.locate(3, error()).file(), Some("t.csv"));
}

#[test]
fn an_ambiguous_number_is_told_two_spellings_that_load() {
    for (cell, thousands, decimals, value) in [
        ("14,500", "14500", "14,5", "14.5"),
        ("10,000", "10000", "10", "10"),
        ("-1.234", "-1234", "-1.2340", "-1.234"),
    ] {
        let (table, mut errors) = (|cell| format!("name\tsize\na\t{cell}"), Vec::new());
        read(&table(cell)).unwrap().column("size").unwrap().numbers(&mut errors);
        let spellings: Vec<_> = errors[0].hints()[0].split('`').skip(1).step_by(2).collect();
        assert_eq!(spellings, [thousands, decimals]);
        check_numbers(&table(thousands), thousands);
        check_numbers(&table(decimals), value);
    }
}

#[test]
fn comments_do_not_hide_the_header_or_the_data() {
    check(&format!("{}name,size\na,1", "# licence\n".repeat(200)), "name=a size=1");
    check("# nothing yet\n", "");
    check("# notes,name\n", "name=");
    check("name,sise\na,1\n# old,name\n", "unknown-column 1:6");
    check("size,name\n1,# a\n", "name=# a size=1");
    let table = Table::read(&Source::new("t.csv", "_a,_b\n1,2"), &["_a", "b"]).unwrap();
    assert!(table.column("_a").is_some() && table.column("b").is_none());
}

#[test]
fn a_row_that_may_be_commented_out_loads_with_a_warning() {
    let text = "name,size\n#b,2\n'#c,3\n'# d,4\n\"#e\",5";
    check(text, "name=#b/#c/# d/#e size=2/3/4/5");
    assert_eq!(brief(read(text).unwrap().warnings()), "doubtful-comment 2:1, doubtful-comment 5:2");
    let many = read(&format!("name\n{}", "#fff\n".repeat(30))).unwrap();
    assert!(many.warnings().len() == 21 && !many.warnings().iter().any(Diagnostic::is_error));
}

#[test]
fn three_places_in_whole_numbers_are_thousands_or_an_error() {
    for (text, wanted) in [
        ("name,size\na,1.500\nb,12.000", "ambiguous-number 2:3, ambiguous-number 3:3"),
        ("name;size\na;1,500", "ambiguous-number 2:3"),
        ("name,size\n0.5,1.500", "ambiguous-number 2:5"),
        ("name,size\na,1.500\nb,2.5", "ambiguous-number 2:3"),
        ("name,size\na,1.500\nb,1.200.000", "[1500.0, 1200000.0]"),
        ("name;size\n0,5;1.500", "[1500.0]"),
        ("name,size\na,12.000\nb,1500.000", "[12.0, 1500.0]"),
    ] {
        let mut errors = Vec::new();
        let numbers = read(text).unwrap().column("size").unwrap().whole_numbers(&mut errors);
        let numbers = format!("{:?}", numbers.into_iter().flatten().collect::<Vec<_>>());
        assert_eq!(if errors.is_empty() { numbers } else { brief(&errors) }, wanted, "{text:?}");
    }
}

#[test]
fn a_percentage_is_told_both_of_its_spellings() {
    for (cell, points, fraction) in [("25%", "25", "0.25"), ("-1,1 %", "-1.1", "-0.011")] {
        let (table, mut errors) = (read(&format!("name;size\na;{cell}")).unwrap(), Vec::new());
        table.column("size").unwrap().numbers(&mut errors);
        let spellings: Vec<_> = errors[0].hints()[0].split('`').skip(1).step_by(2).collect();
        assert_eq!(spellings, [points, "%", fraction]);
    }
}
