"""Reads README.md and docs/: their blocks, sections, links and code words."""

import re
from collections import namedtuple

from support import ROOT

PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^( *)(```|~~~)(\w*)[^\n]*\n(.*?)^ *\2$", re.M | re.S)
INDENTED = re.compile(r"(?<=\n\n)(?:(?:    |\t).*\n)+")

Block = namedtuple("Block", "kind text")


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose_of(page):
    return FENCED.sub("", text_of(page))


def blocks_of(page):
    """An indented block has no kind, and comes after the fenced ones."""
    return ([Block(kind, text) for _, _, kind, text in FENCED.findall(text_of(page))]
            + [Block("", text) for text in INDENTED.findall(prose_of(page))])


def section_of(page, heading):
    """What stands under a heading of the second level, with its subsections."""
    return text_of(page).split(f"\n## {heading}\n")[1].split("\n## ")[0]


def anchors_of(page):
    """As GitHub makes them."""
    return [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose_of(page), re.M)]


def code_words(text):
    """The words of code spans, and the keys that TOML blocks set."""
    spans = re.findall(r"`([^`\n]+)`", text.replace("```", ""))
    toml = "".join(block for _, _, kind, block in FENCED.findall(text) if kind == "toml")
    keys = re.findall(r"([\w.]+) =", toml) + re.findall(r"^\[+([\w.]+)\]", toml, re.M)
    return set(re.findall(r"[\w-]+", " ".join(spans + keys)))


def first_cells(text):
    """For each row of a table, the code spans in its first cell."""
    return [re.findall(r"`([^`]+)`", cell) for cell in re.findall(r"^\| (.*?) \|", text, re.M)]
