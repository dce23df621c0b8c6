"""Home: what textattr does, and the ways in."""

from textattr.ui.shell import link, page

with page("Home", heading="Which wording works, whoever the ad is by"):
    link("Data", "Load ads")
