"""The Markdown report, as a CommonMark parser with GitHub's tables reads it."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ansible_collections.podspec.core.plugins.module_utils._report.markdown import markdown_of
from ansible_collections.podspec.core.plugins.module_utils._report.result_document import document_of

# The environments of `make matrix` collect this file, but lack the parser.
MarkdownIt = pytest.importorskip("markdown_it").MarkdownIt

OUR_TAGS = {
    "p",
    "strong",
    "code",
    "h3",
    "ul",
    "li",
    "details",
    "summary",
    "pre",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
}
PIECES = [
    *"`*_|\\<>[]()#@&!~$:-+=. \n",
    "```",
    "<img src=x>",
    "</details>",
    "a",
    "1",
    "www.a.com",
    "@team",
    ":x:",
    "&lt;",
]


def result_of(names, text):
    rows = [
        {"kind": "Deployment", "namespace": "shop", "name": name, "action": "changed", "fields": [text(name)]}
        | {"findings": [{"code": "downtime", "message": text(name)}]}
        for name in names
    ]
    diffs = [
        {"after_header": name, "before": "a: 1\n", "after": f"a: {' '.join(text(name).split())}\n"} for name in names
    ]
    return {"workloads": rows, "diff": diffs, "plan_id": "abcdef0123456789"}


class Rendered(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.open, self.prose, self.text = [], [], "", ""
        self.feed(MarkdownIt().enable(["table", "strikethrough"]).render(markdown))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, text):
        self.text += text
        self.prose += " " if "code" in self.open else text


def squeezed(text):
    return "".join(text.split())


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip))
@example("see @team, #12 and https://example.com")
def test_any_text_stays_text(text):
    shown = Rendered(markdown_of(document_of(result_of([text], lambda _name: text), text, [text], True)))
    plain = Rendered(markdown_of(document_of(result_of(["a"], lambda _name: "b"), "c", ["d"], True)))
    assert set(shown.tags) <= OUR_TAGS
    assert [tag for tag in shown.tags if tag != "code"] == [tag for tag in plain.tags if tag != "code"]
    assert not re.search(r"[@#$]|www\.a|://|:x:", shown.prose)
    # The title, the finding with its object, the note, the diff with its object, and two cells.
    assert squeezed(shown.text).replace("`", "").count(squeezed(text).replace("`", "")) >= 8


def test_a_large_plan_fits_in_a_comment_and_says_what_it_left_out():
    names = [f"app-{number}" for number in range(2000)]
    markdown = markdown_of(document_of(result_of(names, lambda name: f"{name[4:]} {'é' * 90}"), "Plan", [], True))
    assert 60_000 < len(markdown.encode()) <= 65_536
    assert markdown.splitlines()[0].endswith(
        "2000 objects: 2000 would change. Findings: 2000 downtime. Plan abcdef0123456789."
    )
    left_out = re.search(r"Left out .*: (\d+) of 2000 findings, (\d+) of 2000 diffs", markdown)
    shown = Rendered(markdown)
    assert [shown.tags.count(tag) + int(count) for tag, count in zip(("li", "pre"), left_out.groups())] == [2000, 2000]


def test_the_same_change_and_the_same_finding_are_given_once():
    result = result_of([f"app-{number}" for number in range(500)], lambda _name: "the same")
    for row in result["workloads"]:
        row["findings"][0]["message"] = f"The container {row['name']} stops."
    shown = Rendered(markdown_of(document_of(result, "Plan", [], True)))
    assert (shown.tags.count("li"), shown.tags.count("pre"), shown.tags.count("tr")) == (1, 1, 501)
