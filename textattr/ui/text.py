"""Users' text, made safe for a page."""

import re
from html import escape

import streamlit as st

_SIGNS = re.compile(r"[!-/:-@\[-`{-~]")
_RECOGNISED = re.compile(r"[:@](?=\S)|www(?=\.)|(?<!\S)(?=(?:<->|<-|->|--|[<>~]=)(?!\S))", re.I)


def md(text: object) -> str:
    """Text for wherever Streamlit reads Markdown: labels, alerts, captions and tooltips.

    A backslash does not stop links, emoji codes and arrows from being recognised. A word joiner,
    which shows as nothing, does.
    """
    unrecognisable = _RECOGNISED.sub("\\g<0>\u2060", " ".join(str(text).split()))
    return _SIGNS.sub(r"\\\g<0>", unrecognisable)


def show_text(text: object, style: str = "") -> None:
    """A paragraph exactly as typed. `style` may be "lead" (the answer), "strong" or "muted"."""
    st.html(f'<p class="ta-text {style}" dir="auto">{escape(str(text))}</p>')


def file_stem(*parts: str) -> str:
    """A name that any system accepts for a download."""
    name = re.sub(r"-(?=[, ]|$)", " off", " ".join(parts).lower())  # "CA-" must differ from "CA"
    return "-".join(re.findall(r"\w+", name))[:120]


def without_options(message: object) -> str:
    """A message of the library's, less its hints at command-line options."""
    return re.sub(r" \(--[a-z][-a-z,; ]*\)", "", str(message))
