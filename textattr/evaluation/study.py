"""A study: section 4 of the attribution paper on one set of ads, as tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from textattr.errors import InputError
from textattr.evaluation import overlap
from textattr.evaluation.ablations import ablation_table, describe_ablation
from textattr.evaluation.curve import Curve, learning_curve
from textattr.evaluation.measures import directed
from textattr.evaluation.plan import Plan, Trial
from textattr.evaluation.results import Results, branded_share
from textattr.evaluation.statistics import corpus_statistics
from textattr.evaluation.trials import Shown
from textattr.evaluation.uncertainty import combine
from textattr.evaluation.verdict import Verdict, judge
from textattr.importance import Importance
from textattr.notebook import notebook_html
from textattr.text.ngrams import Sizes, format_sizes, parse_sizes

MEASURES = ("log_odds", "informativeness", "directed_informativeness")
Ngrams = str | int | Sizes | None


@dataclass(frozen=True, eq=False)
class Study:
    """Measures are means over the splits that have finished. Lexicons and maps are those of the
    first split. Where `ngrams` is left out, it is the plan's."""

    results: Results

    @property
    def plan(self) -> Plan:
        return self.results.plan

    @property
    def finished(self) -> bool:
        return len(self.results.done) + len(self.results.failed) == len(self.plan.trials)

    @property
    def failures(self) -> list[str]:
        return sorted(set(self.results.failed.values()))

    @cached_property
    def table(self) -> pd.DataFrame:
        """Tables 1 to 3: a row for each method, n-gram range and class.

        Each of `MEASURES` has a 95% interval, `_low` to `_high`. `stability` is the share of a
        lexicon that stays when ads and seed change, `seed_stability` when only the seed does.
        """
        cells = [(method, sizes) for method in self.plan.methods for sizes in self.plan.sizes]
        table = pd.DataFrame([row for cell in cells for row in self._rows(*cell)])
        first = ["method", "ngrams", "class", *MEASURES, "brand_share"]
        return table.reindex(columns=[*first, *(name for name in table if name not in first)])

    @cached_property
    def verdict(self) -> Verdict:
        return judge(self.results)

    @cached_property
    def ablations(self) -> pd.DataFrame:
        return ablation_table(self.results)

    @cached_property
    def curve(self) -> Curve | None:
        return learning_curve(self.results)

    @property
    def findings(self) -> list[str]:
        """The verdict, each ablation and the learning curve, in a sentence each."""
        ablations = [describe_ablation(row) for _, row in self.ablations.iterrows()]
        return [self.verdict.sentence, *ablations, *([self.curve.advice] if self.curve else [])]

    def lexicon(self, method: str, ngrams: Ngrams = None) -> pd.DataFrame:
        ranked = self._shown(method, ngrams).ranked
        return ranked[ranked["rank"] <= self.plan.top].drop(columns="column").reset_index(drop=True)

    def side_by_side(self, first: str, second: str, ngrams: Ngrams = None) -> pd.DataFrame:
        return overlap.side_by_side(
            self.results, *(self._shown(m, ngrams) for m in (first, second))
        )

    def overlap(self, ngrams: Ngrams = None) -> pd.DataFrame:
        return overlap.overlap_matrix(self.results, self._sizes(ngrams))

    def importance(self, method: str, ngrams: Ngrams = None) -> Importance:
        """For Figure 3: `study.importance("ca").map(text)`."""
        fit = self._shown(method, ngrams).fit
        return Importance.of(self.results.corpora[self._sizes(ngrams)], fit)

    def disagreements(self, methods: Sequence[str], ngrams: Ngrams = None) -> pd.DataFrame:
        """The ads on which the methods' maps differ most."""
        fits = [self._shown(method, ngrams).fit for method in methods]
        return overlap.disagreements(self.results.corpora[self._sizes(ngrams)], fits)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Everything that has a result, by the name of its sheet in an export."""
        shown = {sizes: overlap.first_split(self.results, sizes) for sizes in self.plan.sizes}
        lexicons = {
            (method, format_sizes(sizes)): self.lexicon(method, sizes)
            for sizes, methods in shown.items()
            for method in methods
        }
        overlaps = {(format_sizes(sizes),): self.overlap(sizes).reset_index() for sizes in shown}
        notes = [*self.findings, *self.failures]
        if not self.finished:
            notes.append("The study was stopped early, so these results are partial.")
        if self.results.corpus.ads.synthetic:
            notes.append("These ads are synthetic.")
        tables = {
            "measures": self.table,
            "findings": pd.DataFrame({"finding": notes}),
            "standings": self.verdict.standings,
            "ablations": self.ablations,
            "learning curve": self.curve.table if self.curve else pd.DataFrame(),
            "lexicons": stack(lexicons, "method", "ngrams"),
            "overlap": stack(overlaps, "ngrams"),
            "corpus": corpus_statistics(self.results.corpus),
        }
        return {name: table for name, table in tables.items() if len(table)}

    def __repr__(self) -> str:
        return f"<Study: {self.verdict.sentence}>"

    def _repr_html_(self) -> str:
        table = self.table.loc[:, :"brand_share"]
        shown = table.to_html(index=False, float_format="{:.3g}".format)
        return notebook_html(shown, [*self.findings, *self.failures])

    def _sizes(self, ngrams: Ngrams) -> Sizes:
        return self.plan.ngrams if ngrams is None else parse_sizes(ngrams)

    def _shown(self, method: str, ngrams: Ngrams) -> Shown:
        sizes = self._sizes(ngrams)
        shown = overlap.first_split(self.results, sizes)
        if method not in shown:
            raise InputError(
                f"This study has no lexicon of {method!r} for n-grams {format_sizes(sizes)}. "
                "Pick a method and sizes from its table."
            )
        return shown[method]

    def _rows(self, method: str, sizes: Sizes) -> list[dict[str, object]]:
        results = self.results
        splits = list(results.splits(method, sizes).values())
        twins = [
            results.done.get(Trial(method, sizes, 0, reseeded=again)) for again in (False, True)
        ]
        rows = []
        for index, name in enumerate(results.corpus.outcome.classes if splits else ()):
            odds = np.array([result.log_odds[index] for result in splits])
            gain = np.array([result.informativeness[index] for result in splits])
            row: dict[str, object] = {
                "method": method,
                "ngrams": format_sizes(sizes),
                "class": name,
            }
            for measure, values in zip(MEASURES, (odds, gain, directed(odds, gain)), strict=True):
                row |= combine(values, results.clusters).columns(measure)
            lists = [result.lexicons[index] for result in splits]
            row["brand_share"] = branded_share(lists)
            row["stability"] = overlap.stability([set(each) for each in lists])
            reseeded = [set(result.lexicons[index]) for result in twins if result]
            rows.append(row | {"seed_stability": overlap.stability(reseeded), "seeds": len(splits)})
        return rows


def stack(tables: dict, *names: str) -> pd.DataFrame:
    """One table of many, with their keys, which are tuples, as its first columns."""
    if not tables:
        return pd.DataFrame()
    return pd.concat(tables, names=list(names)).reset_index(list(names)).reset_index(drop=True)
