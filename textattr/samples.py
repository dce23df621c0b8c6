"""The synthetic sample ads that ship with textattr."""

from dataclasses import dataclass
from pathlib import Path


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
