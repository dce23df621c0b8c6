"""How results show in a notebook."""

from collections.abc import Iterable
from html import escape

# Without these classes, Jupyter typesets the middle of "$49 to $120" as mathematics.
NO_MATHS = "tex2jax_ignore mathjax_ignore"


def notebook_html(tables: str, notes: Iterable[str] = ()) -> str:
    """Plain-text `notes` above the markup of `tables`."""
    paragraphs = "".join(f"<p>{escape(note)}</p>" for note in notes)
    return f'<div class="{NO_MATHS}">{paragraphs}{tables}</div>'
