"""The synthetic sample ads that ship with textattr."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from textattr.errors import InputError

if TYPE_CHECKING:
    from textattr.reading import Ads, Roles, Table


def dashboard_root() -> Path:
    """The folder with app.py and sample_data/: in the package if installed, else beside it."""
    package = Path(__file__).resolve().parent
    installed = package / "_dashboard"
    return installed if installed.is_dir() else package.parent


@dataclass(frozen=True)
class Sample:
    """One sample. `example` is an ad to show: its headline, a line break, and its description."""

    key: str
    title: str
    description: str
    example: str
    segment: str

    @property
    def path(self) -> Path:
        return dashboard_root() / "sample_data" / f"synthetic_{self.key}_ads.csv"

    @property
    def truth_path(self) -> Path:
        return dashboard_root() / "sample_data" / f"synthetic_{self.key}_truth.csv"


SAMPLES = {
    sample.key: sample
    for sample in (
        Sample(
            key="real_estate",
            title="Real estate (synthetic)",
            description="A popular agency and an unpopular town take the credit and the blame "
            "that belong to the wording.",
            example="Larkhollow Realty - Spacious Homes in Dunmarrow\n"
            "Renovated homes with lake views. Price on request. Click here.",
            segment="market",
        ),
        Sample(
            key="apparel",
            title="Apparel (synthetic)",
            description="Strong brands like to say “designer” and “official”, which do nothing. "
            "Offers and a few adjectives do the work.",
            example="Velmora Designer Dresses - Free Shipping\n"
            "Flattering linen dresses. Exclusions apply. Shop now!",
            segment="department",
        ),
        Sample(
            key="jobs",
            title="Jobs (synthetic)",
            description="Pay, hours and hurdles move clicks, whichever recruiter places the ad.",
            example="Hirovia Driver Careers - Weekly Pay\n"
            "Join our global team. Night shifts. No experience needed.",
            segment="sector",
        ),
    )
}


def sample_table(key: str) -> "Table":
    """A sample as it is read from its file, under the sample's title."""
    from textattr.reading import read_table  # The catalogue alone should not wait for pandas.

    if key not in SAMPLES:
        raise InputError(f"There is no sample {key!r}. Choose from {', '.join(SAMPLES)}.")
    return replace(read_table(SAMPLES[key].path), name=SAMPLES[key].title)


def load_sample(key: str, roles: "Roles | None" = None) -> "Ads":
    """A sample's ads, marked as synthetic. Roles that are left out are recognised."""
    from textattr.reading import Roles, prepare_ads

    return replace(prepare_ads(sample_table(key), roles or Roles()), synthetic=True)
