"""Users' text and numbers, made safe and readable for a page."""

import math
import re
from html import escape

import streamlit as st

_SIGNS = re.compile(r"[!-/:-@\[-`{-~]")


def md(text: object) -> str:
    """Text for wherever Streamlit reads Markdown: labels, alerts, captions and tooltips.

    A backslash does not stop links, emoji codes and arrows from being recognised. A word joiner,
    which shows as nothing, does.
    """
    escaped = _SIGNS.sub(r"\\\g<0>", " ".join(str(text).split()))
    return re.sub(r"(\\[:@<]|\\-(?=\\[->])|\\>(?=\\=)|www)(?=\S)", "\\1\u2060", escaped)


def show_text(text: object, style: str = "") -> None:
    """A paragraph exactly as typed. `style` may be "lead" (the answer), "strong" or "muted"."""
    st.html(f'<p class="ta-text {style}" dir="auto">{escape(str(text))}</p>')


def percent(value: float, signed: bool = True) -> str:
    """0.123 is "+12%", 0.034 is "+3.4%", and NaN is a dash."""
    if not math.isfinite(value):
        return "–"
    digits = 1 if abs(value) < 0.0995 else 0
    return f"{value:{'+' * signed},.{digits}%}".replace("-", "−")


def file_stem(*parts: str) -> str:
    """A name that any system accepts for a download."""
    name = re.sub(r"-(?=[, ]|$)", " off", " ".join(parts).lower())  # "CA-" must differ from "CA"
    return "-".join(re.findall(r"\w+", name))[:120]


def without_options(message: object) -> str:
    """A message of the library's, less its hints at command-line options."""
    return re.sub(r" \(--[a-z][-a-z,; ]*\)", "", str(message))
