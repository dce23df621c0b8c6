from threading import Event

import pytest

from textattr.errors import InputError
from textattr.jobs import Job, stop_jobs


def finished(work):
    job = Job(work)
    assert job.wait(30)
    return job


def test_a_job_gives_its_result_and_keeps_the_reports_with_losses():
    def work(job):
        job.progress(0.1, "Reading")
        job.progress.part(0.5, 1)(0.5, "Training", {"loss": 2.0})
        return 7

    job = finished(work)
    assert (job.state, job.result, job.running) == ("done", 7, False)
    assert [(each.fraction, each.losses) for each in job.curve] == [(0.75, {"loss": 2.0})]
    assert job.seconds == job.seconds, "the clock stops with the job"


def test_cancel_stops_at_the_next_report_and_keeps_the_published_parts():
    started, resume = Event(), Event()

    def work(job):
        job.publish("first")
        started.set()
        resume.wait(30)
        job.progress(0.5, "Half")
        job.publish("second")

    job = Job(work)
    assert started.wait(30)
    assert not job.wait(0)
    job.cancel()
    assert job.cancelling
    resume.set()
    assert job.wait(30)
    assert (job.state, job.partial, job.result) == ("cancelled", ["first"], None)


def test_stopping_ends_the_jobs_that_report_and_does_not_wait_for_ever_for_the_rest():
    def reporting(job):
        while not release.wait(0.01):
            job.progress(0.5, "Working")

    release = Event()
    silent = Job(lambda _: release.wait(30))
    stop_jobs(0.01)
    assert silent.cancelling
    release.set()
    assert silent.wait(30)
    release.clear()
    jobs = [Job(reporting), Job(reporting)]
    stop_jobs(30)
    assert [job.state for job in jobs] == ["cancelled", "cancelled"]


def test_a_late_cancel_loses_nothing():
    job = finished(lambda _: 7)
    job.cancel()
    assert (job.state, job.result, job.cancelling) == ("done", 7, False)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (InputError("Too few ads. Add some."), "Too few ads. Add some."),
        (MemoryError(), "ran out of memory"),
        (KeyError("lift"), "KeyError"),
    ],
)
def test_a_failure_becomes_a_message(error, message):
    def work(_):
        raise error

    job = finished(work)
    assert job.state == "failed"
    assert message in job.error
