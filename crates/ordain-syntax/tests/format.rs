//! The formatter's style, and that it is stable and keeps the meaning.

use std::path::Path;

use ordain_syntax::{Reporter, Source, encode_like, format, parse_file};

fn formatted(text: &str) -> String {
    format(&Source::new("a.ord", text)).unwrap_or_else(|errors| panic!("{text}\n{errors:?}"))
}

#[track_caller]
fn check(written: &str, wanted: &str) {
    assert_eq!(formatted(written), wanted);
    assert_eq!(formatted(wanted), wanted);
}

#[test]
fn spaces_follow_the_role_of_a_token() {
    check("fn f (x :[ number ])=x [0]- -1%2^ - x", "fn f(x: [number]) = x[0] - -1 % 2 ^ -x\n");
    check("rule r{x+=5 %;log-x;log (a)*2}", "rule r { x += 5%; log -x; log (a) * 2 }\n");
    check("rule r{x=limit-1;if(a){ }}", "rule r { x = limit - 1; if (a) {} }\n");
    check(
        "rule r{every[a]limit-1{x=if (a,1,2)}}",
        "rule r { every [a] limit -1 { x = if(a, 1, 2) } }\n",
    );
    check(
        "kind K{a:int in 0 .. was b,p:parent K ?,c:decimal (2)in.. 1;key (a , p)}",
        "kind K { a: int in 0.. was b, p: parent K?, c: decimal(2) in ..1; key(a, p) }\n",
    );
    check(r#"migrate"1.1"{x=1}"#, "migrate \"1.1\" { x = 1 }\n");
    check(r#"enum E{a  was"b c",d}"#, "enum E { a was \"b c\", d }\n");
    check("const A=1 .x+a . b", "const A = 1 .x + a.b\n");
    check(r#"const A="a  {x+"{ 1 }"} # b""#, "const A = \"a  {x+\"{ 1 }\"} # b\"\n");
}

#[test]
fn lines_are_indented_by_what_they_belong_to() {
    let wanted = "\
rule r {
  Nation
    # why
    where a and
    b {
    x = max(1,
      min(2,
      3))
    # last
  }
  if a
  {
    y = [
      [
        1,
      ],
      f(2,
        3),
    ]
  } else { Pop {
    z = 1
  } }
}
";
    check(&wanted.lines().map(|line| format!("\t{}\n", line.trim())).collect::<String>(), wanted);
}

#[test]
fn collections_matches_and_transfers_are_laid_out() {
    check(
        "kind K{a:mutual  set K;b:[ int ]=[1];c:int  by G=0 in 0 ..most}",
        "kind K { a: mutual set K; b: [int] = [1]; c: int by G = 0 in 0..most }\n",
    );
    check("on K.c [ g ]changed{}", "on K.c[g] changed {}\n");
    check(
        "rule r{transfer(a)*2 from b [g]to c;transfer -1 from b to c;transfer (a,b)}",
        "rule r { transfer (a) * 2 from b[g] to c; transfer -1 from b to c; transfer(a, b) }\n",
    );
    check("const A=match(x){1,-2=>-1;else=>0}", "const A = match (x) { 1, -2 => -1; else => 0 }\n");
    let wanted = "\
fn f(x: number) {
  let a = max(1, match x {
    1,
      2 => 3
    -1 =>
      4
    else => 5
  })
  -a
}
";
    check(&wanted.lines().map(|line| format!("{}\n", line.trim())).collect::<String>(), wanted);
}

#[test]
fn content_and_actions_are_laid_out() {
    check(r#"Building"Mint"was"Old"{cost=1}"#, "Building \"Mint\" was \"Old\" { cost = 1 }\n");
    check(r#"disable B"a";extend B"b"{}"#, "disable B \"a\"; extend B \"b\" {}\n");
    check("const A=b . allowed (it)and super (1)", "const A = b.allowed(it) and super(1)\n");
    check(
        "kind K{held  a:set B;stat s (f:K):int}",
        "kind K { held a: set B; stat s(f: K): int }\n",
    );
    check(
        "modifier m on every K where(a)unique{s+=50 %if x;s-=1 if(a)or b;title(t)+u}",
        "modifier m on every K where (a) unique { s += 50% if x; s -= 1 if (a) or b; title (t) + u }\n",
    );
    check(
        r#"action a (n:int from[1],m:int from-1..2)on K{require(x)or y else"no";weight(1)+2}"#,
        "action a(n: int from [1], m: int from -1..2) on K { require (x) or y else \"no\"; weight (1) + 2 }\n",
    );
    check("rule r{take a (1);take any of a,b}", "rule r { take a(1); take any of a, b }\n");
    let wanted = "\
content B {
  fn f(x: number) =
    x > 0
    else \"no\"
  modifier on K
    where a {
    s += 1
  }
}
action a on K
  where b {
  require x
    else \"no\"
  take any of a,
    b
}
";
    check(&wanted.lines().map(|line| format!("{}\n", line.trim())).collect::<String>(), wanted);
}

#[test]
fn blank_lines_are_single_and_never_at_the_edge_of_a_block() {
    check("\n\nrule r {\n\n  a = 1\n\n\n  b = 2  \n\n}\n\n\n", "rule r {\n  a = 1\n\n  b = 2\n}\n");
    check(" \n", "");
    check("  #only  ", "#only\n");
}

#[test]
fn comments_line_up_by_their_width_on_screen() {
    check(
        "const 税 = 1 # a\nconst LONG = 2# b\n\nconst C = 3        # c",
        "const 税 = 1     # a\nconst LONG = 2   # b\n\nconst C = 3   # c\n",
    );
}

#[test]
fn line_endings_and_encodings_are_kept() {
    check("rule r {\r\nx=1\n\r\n\r\ny=2\r}", "rule r {\r\n  x = 1\r\n\r\n  y = 2\r\n}\r\n");
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().map(|c| c as u8).collect(),
        |text| text.into(),
    ];
    for encode in encodings {
        let bytes = encode("const é=1");
        let text = format(&Source::decode("a.ord", &bytes).unwrap()).unwrap();
        assert_eq!(encode_like(&bytes, &text), encode("const é = 1\n"));
    }
}

#[test]
fn syntax_errors_are_refused() {
    let errors = format(&Source::new("a.ord", "rule r {\n  x = \n}\nconst A = \"")).unwrap_err();
    assert_eq!(errors.iter().map(|error| error.line()).collect::<Vec<_>>(), [Some(2), Some(4)]);
    assert!(format(&Source::new("a.ord", format!("const A = {}", "(".repeat(100_000)))).is_err());
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Returns the syntax tree without its spans, and the code that each `# allow` covers. Returns
/// `None` if the text has a syntax error.
fn meaning(text: &str) -> Option<(String, Vec<(String, String)>)> {
    let mut reporter = Reporter::new(vec![Source::new("a.ord", text)]);
    let parsed = parse_file(0, 256, &mut reporter);
    let tree = format!("{:?}", parsed.tree);
    let tree = tree.split("Span {").map(|part| part.split_once('}').map_or(part, |(_, rest)| rest));
    let allows = parsed.allows.iter();
    let allows =
        allows.map(|allow| (allow.code.text.to_string(), squeezed(&text[allow.covers.range()])));
    (reporter.errors() == 0).then(|| (tree.collect(), allows.collect()))
}

/// The rules, scripts and formulas of the language's test cases, each as a rules file.
fn samples() -> Vec<String> {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../ordain/tests/language/cases");
    let mut files: Vec<_> = cases.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    let mut samples = Vec::new();
    for line in
        files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect::<String>().lines()
    {
        let written = match line.split_at_checked(2) {
            Some(("--", _)) => {
                samples.push(String::new());
                continue;
            }
            Some(("> ", statement)) => format!("setup {{\n{statement}\n}}\n"),
            Some(("? ", query)) => {
                format!("fn f() = {}\n", query.rsplit_once(" => ").map_or(query, |it| it.0))
            }
            _ if line.starts_with('@') => continue,
            _ => format!("{line}\n"),
        };
        samples.last_mut().into_iter().for_each(|sample| *sample += &written);
    }
    samples.retain(|sample| meaning(sample).is_some());
    samples
}

struct Random(u64);

impl Random {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        choices[(self.0 >> 33) as usize % choices.len()]
    }

    /// Randomly changes the whitespace between tokens and, if `breaks` is set, adds line breaks and
    /// comments. The result may parse differently, or not at all.
    fn respace(&mut self, text: &str, breaks: bool) -> String {
        let mut out = String::new();
        for line in text.lines() {
            let (code, rest) = line.split_at(line.find(['"', '#']).unwrap_or(line.len()));
            out += self.pick(&["", " ", "\t\t"]);
            for c in code.chars() {
                if "()[]{},;: ".contains(c) {
                    out += self.pick(&["", "", " ", "\t ", "\u{a0}"]);
                }
                out.push(c);
                if breaks && "([{,;".contains(c) {
                    out += self.pick(&[
                        "",
                        "",
                        " ",
                        "\n",
                        "\r\n\n\n",
                        " # allow(unused)\n",
                        "\n# allow(a)\n",
                    ]);
                }
            }
            out += rest;
            out += "\n";
        }
        out
    }
}

#[test]
fn formatting_is_stable_and_keeps_the_meaning_of_every_case_however_it_is_spaced() {
    let (samples, mut random, mut tried) = (samples(), Random(1), 0);
    assert!(samples.len() > 200, "{}", samples.len());
    for sample in &samples {
        assert_eq!(formatted(&random.respace(sample, false)), formatted(sample));
        let variants = (0..6).map(|_| random.respace(sample, true));
        for text in variants.chain([sample.clone()]) {
            let Some(meant) = meaning(&text) else { continue };
            let result = formatted(&text);
            assert_eq!(meaning(&result), Some(meant), "{text}\n{result}");
            assert_eq!(squeezed(&result), squeezed(&text));
            assert_eq!(formatted(&result), result);
            tried += 1;
        }
    }
    assert!(tried > 5 * samples.len(), "{tried}");
}
