"""Writes each target's seeds and dictionary into corpus/, from the examples, tests and manual."""

import csv
import hashlib
import json
import random
import re
import zipfile
from pathlib import Path

CORPUS = Path(__file__).resolve().parent / "corpus"
ROOT = CORPUS.parent.parent
NEXT_FILE = "\f"

# What a word processor or a spreadsheet leaves behind, and numbers at the edges of their types.
ODDITIES = ["\ufeff", "\r\n", "\u00a0", "“", "”", "\u2212", "é", "国", "\x1b", NEXT_FILE]
ODDITIES += ["1e308", "5e-324", "2147483647", "4294967295", "9007199254740992", "1000000000"]


def texts(*patterns):
    paths = [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]
    assert paths, f"nothing matches {patterns}"
    return [path.read_text(encoding="utf-8") for path in paths]


def text(path):
    return texts(path)[0]


def realm():
    """The rules, the tables and the crowd script of the language tests' world."""
    rest, crowd = text("crates/ordain/tests/language/worlds/realm.txt").split("@crowd\n")
    declarations, *data = rest.split("@data ")
    return declarations, [table.split("\n", 1) for table in data], crowd


def rules():
    declarations, _, crowd = realm()
    world = f"{declarations}setup {{\n{crowd}}}\n"
    for cases in texts("crates/ordain/tests/language/cases/*.txt"):
        for case in cases.split("\n--- ")[1:]:
            title, _, case = case.partition("\n")
            case = re.sub(r"(?m)^@mod.*", NEXT_FILE, case)
            case = re.sub(r"(?m)^@data.*(\n[^@>?\f].*)*|^@.*| #!.*", "", case)
            case = re.sub(r"(?m)^\? (.*) =>.*", r'> log "{\1}"', case)
            case = re.sub(
                r"(?m)(^> .*\n?)+", lambda it: f"rule r{it.start()} {{\n{it[0]}}}\n", case
            )
            yield (world if "[realm]" in title else "") + re.sub(r"(?m)^> ", "", case)
    yield from texts(
        "crates/ordain-cli/template/*.ord", "crates/ordain/tests/library/fixtures/*.ord"
    )


def formulas(dialect):
    lines = text(f"crates/ordain/tests/formulas/cases/{dialect}.jsonl").splitlines()
    return [json.loads(line)["formula"] for line in lines]


def globe():
    yield from formulas("globe")
    yield from re.findall(
        r'(?m)^(?:update|join|split) = "(.+)"', text("examples/globe/islands.toml")
    )


def abilities():
    for table in texts(
        "examples/fleet/ships.csv", "crates/ordain-fleet/tests/fleet/cases/ships.csv"
    ):
        header, *rows = table.splitlines()
        yield from (ship["abilities"] or "" for ship in csv.DictReader([header, *rows]))
        for first in range(1, len(rows), 3):
            yield "\n".join([header, rows[0], *rows[first : first + 3], NEXT_FILE + "2 fighter"])


def maps():
    yield from texts("crates/ordain-conquest/tests/cases/*.map")
    for xml in texts("crates/ordain-conquest/tests/cases/*.xml"):
        yield re.sub(r">\s+<", "><", xml)
        yield re.sub(r"(?s)<coordinates>.*?</coordinates>|<!--.*?-->|\n +", "", xml)
    state = json.loads(text("examples/conquest/isles-state.json"))
    game = json.loads(text("crates/ordain-conquest/tests/cases/save-1.json"))["game"]
    cards = [[name, "red"] for name in list(state["territories"])[:3]]
    moves = [
        {"move": "trade", "cards": [0, 1, 2]},
        {"move": "deploy", "territory": 0, "armies": 3},
        {"move": "attack", "from": 0, "to": 5, "rolls": "once"},
        {"move": "bombard", "from": 2, "to": 6, "rolls": {"down-to": 1}},
        {"move": "advance", "armies": 1},
        {"move": "fortify", "from": 1, "to": 0, "armies": 2},
        {"move": "end-turn"},
    ]
    begun = {
        "hands": [cards, [], []],
        "has_attacked": False,
        "has_conquered": False,
        "advance": None,
    }
    conquering = {"hands": [[], cards, []], "advance": ["Glacier", "Northport"]}
    for saved in [{}, {"game": game | begun}, {"game": game | conquering}]:
        yield NEXT_FILE.join(json.dumps(it, separators=",:") for it in [state | saved, *moves])


def models():
    for model in texts(
        "crates/ordain-globe/tests/globe/cases/*.toml", "examples/globe/islands.toml"
    ):
        model = re.sub(r"(?m)^#.*\n", "", model)
        yield from [model, model + NEXT_FILE + "\0\0\1"]


def tables():
    data = [f"data/{kind}.csv\n{rows}" for kind, rows in realm()[1]]
    nations, provinces = data[:2]
    manifest = "ordain.toml\n" + text("examples/realm/ordain.toml")
    mod = "mod/ordain.toml\n" + text("examples/mods/long-peace/ordain.toml")
    more = [
        "data/Stock.csv\nnation,good,amount\nFrance,grain,1.5",
        "data/Office.csv\nid,rank,above,isOpen,seat\n7,1,,yes,1\n3,2.5,1,no,",
    ]
    packages = [
        data,
        ["data/Good.tsv\ngoodId\tbasePrice\ngrain\t1.5\n"],
        [
            'data/Office.json\n[{"id": 7, "rank": 1.5, "above": null, "isOpen": true},'
            ' {"rank": "2", "above": 1.5, "seat": []}]'
        ],
        [nations, data[-1], *more],
        [manifest + "[limits]\nwork = 1e6\n"],
        [
            manifest,
            nations,
            mod,
            "mod/data/Nation.csv\nnationId,money,ally\nFrance,5,none\nPeru,,France\n",
        ],
        [nations, provinces, "locale/fr.ftl\n" + text("examples/realm/locale/fr.ftl")],
        ['data/Good.csv\nsep=;\r\nPrices\r\nGood Id;Base Price\r\n"\'=a";1.234,5\r\nb;2\r\n'],
    ]
    return [NEXT_FILE.join(files) for files in packages + [[table] for table in data]]


def workbook_parts(path: Path) -> bytes:
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return NEXT_FILE.encode().join(
            name.encode() + b"\n" + archive.read(name) for name in archive.namelist()
        )


def workbooks() -> list[bytes]:
    paths = (ROOT / "crates/ordain/tests/fixtures/workbooks").iterdir()
    return [workbook_parts(path) for path in paths if path.suffix != ".py" and path.stem != "large"]


def save_bodies():
    return [(ROOT / "crates/ordain/tests/library/fixtures/format-1.save").read_bytes()[20:-16]]


def choices():
    return [random.Random(seed).randbytes(1500) for seed in range(8)]


def write(target, seeds, *pages):
    """The dictionary is the short pieces of code on the target's pages of the manual."""
    (CORPUS / target).mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        seed = seed if isinstance(seed, bytes) else seed.encode()
        (CORPUS / target / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    code = [
        piece for page in pages for piece in re.findall(r"`([^`\n]+)`", text(f"docs/{page}.md"))
    ]
    words = {word.encode() for word in code + re.findall(r"\w+\(?", " ".join(code)) + ODDITIES}
    lines = [
        '"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n'
        for word in sorted(words)
        if len(word) < 32
    ]
    (CORPUS / f"{target}.dict").write_text("".join(lines))


write("abilities", abilities(), "fleet")
write("evaluators", choices())
write("host", choices())
write("globe", globe(), "globe", "functions")
write("map", maps(), "conquest")
write("model", models(), "globe")
write("rules", rules(), "language", "collections", "modding", "functions")
write("save", save_bodies())
write("silvertree", formulas("silvertree"), "silvertree")
write("tables", tables(), "data")
write("workbook", workbooks(), "data")
