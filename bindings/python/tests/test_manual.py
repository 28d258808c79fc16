import doctest
import re

import ordain


def test_the_guide_says_what_happens(root, monkeypatch):
    monkeypatch.chdir(root)
    blocks = re.findall(r"```pycon\n(.*?)```", (root / "docs/python.md").read_text(), re.DOTALL)
    guide = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, "python.md", None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(guide)
    assert (results.failed, results.attempted > 10) == (0, True)


def test_docstrings_say_what_happens():
    results = doctest.testmod(ordain)
    assert (results.failed, results.attempted > 4) == (0, True)
