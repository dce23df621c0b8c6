"""The synthetic spend log that ships with textattr."""

from pathlib import Path

from textattr.samples import dashboard_root


def sample_files() -> tuple[Path, Path, Path]:
    """The spend, labels and categories, in the order that `classify` takes them."""
    folder = dashboard_root() / "sample_data" / "verticals"
    return (
        folder / "synthetic_spend.csv",
        folder / "synthetic_labels.csv",
        folder / "synthetic_categories.csv",
    )
