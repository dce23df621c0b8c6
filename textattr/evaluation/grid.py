"""Runs a study's trials, on this machine or on a cluster."""

from collections.abc import Callable
from contextlib import closing
from threading import Event

from textattr import cluster
from textattr.corpus import Corpus
from textattr.errors import Cancelled, InputError
from textattr.evaluation.holdout import check_splittable
from textattr.evaluation.plan import Plan, Trial
from textattr.evaluation.results import Results
from textattr.evaluation.study import Study
from textattr.evaluation.trials import Bench, Result, run_trial
from textattr.methods.registry import lookup
from textattr.progress import SILENT, Progress, Update
from textattr.threads import one_blas_thread


@one_blas_thread()
def run_study(
    corpus: Corpus,
    plan: Plan | None = None,
    *,
    scheduler: str | None = None,
    progress: Progress = SILENT,
    on_result: Callable[[Study], None] | None = None,
) -> Study:
    """Train every method on every split, and measure its lexicons on the held-out ads.

    `on_result` gets the study so far after each training. A method that fails is listed in
    `Study.failures`, and the others go on.
    """
    plan = plan or Plan(ngrams=corpus.sizes)
    progress(0.0, "Setting test ads aside")
    check_splittable(corpus, plan.seed, plan.seeds)
    trials, stopped = plan.trials, Event()
    done: dict[Trial, Result] = {}
    failed: dict[Trial, str] = {}

    def report(_: Update | None = None) -> None:
        """Trainings report through here too, so that a cancel reaches them midway."""
        if stopped.is_set():
            raise Cancelled
        count = len(done) + len(failed)
        progress(count / len(trials), f"Trained {count} of {len(trials)} models")

    bench = Bench(corpus, plan, Progress(report))
    corpora = {sizes: bench.sized(sizes) for sizes in plan.sizes}
    with closing(cluster.run_tasks(run_trial, bench, trials, scheduler)) as outcomes:
        try:
            for trial, outcome in outcomes:
                if isinstance(outcome, Cancelled):
                    raise outcome
                if isinstance(outcome, Exception):
                    failed[trial] = _explain(trial, outcome)
                else:
                    done[trial] = outcome
                study = Study(Results(corpus, corpora, plan, dict(done), dict(failed)))
                if on_result:
                    on_result(study)
                report()
        finally:
            stopped.set()
    if not done:
        raise InputError(f"No method finished. {failed[trials[0]]}")
    return study


def _explain(trial: Trial, error: Exception) -> str:
    cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return f"{lookup(trial.method).label} failed: {' '.join(cause.split())}"
