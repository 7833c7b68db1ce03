"""A message is never appended to a progress bar."""

import io
import logging

from tqdm import tqdm

from mpt_ros.io.progress import cleared_for_messages


def printed(monkeypatch, delay, disable=False):
    stream = io.StringIO()
    log = logging.getLogger("mpt_ros")
    monkeypatch.setattr(log, "handlers", [logging.StreamHandler(stream)])
    progress = tqdm(total=2, file=stream, delay=delay, mininterval=0, leave=False, disable=disable)
    with progress, cleared_for_messages(progress):
        progress.update()
        log.warning("corrected")
    return stream.getvalue()


def test_a_message_gets_a_line_of_its_own(monkeypatch):
    text = printed(monkeypatch, delay=0)
    assert "50%" in text and "corrected" in text.splitlines()


def test_a_bar_that_is_not_due_yet_stays_hidden(monkeypatch):
    assert printed(monkeypatch, delay=60) == "corrected\n"


def test_a_worker_whose_bar_is_disabled_still_gives_its_messages(monkeypatch):
    assert printed(monkeypatch, delay=0, disable=True) == "corrected\n"
