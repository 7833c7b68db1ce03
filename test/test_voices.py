import csv
import os
import shutil
import stat
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from mpt_ros.errors import InputError
from mpt_ros.identity.augment import across_a_room
from mpt_ros.identity.enrolment import enrol
from mpt_ros.identity.gallery import Gallery
from mpt_ros.identity.store import Store, read
from mpt_ros.identity.voiceprint import clean_name
from mpt_ros.models import catalogue, runtime
from mpt_ros.settings import VoiceSettings
from mpt_ros.simulation.voices import enrolment_speech, scene_speech

from helpers.commands import mpt, refusal, rows, running, succeeds
from helpers.ros import probe

DATA = Path(__file__).with_name("data")


def far(voice, seconds=4, start=0):
    return (
        across_a_room(scene_speech(voice)[start * 16000 : (start + seconds) * 16000], np.random.default_rng(start)) / 30
    )


def table(result):
    return list(csv.DictReader(result.stdout.splitlines()))


@pytest.fixture
def store(voices, tmp_path):
    return Store(shutil.copytree(voices, tmp_path / "voices"))


def test_known_voices_are_named_across_a_room_and_a_stranger_is_not(store):
    gallery = Gallery(store.load()[0], VoiceSettings())
    for voice, name in (("ljspeech", "left"), ("john", "right"), ("cori", "")):
        names = [gallery.identify(far(voice, start=start)).name for start in range(0, 20, 4)]
        assert set(names) <= {name, ""} and names.count(name) >= 4


def test_the_papers_recipe_is_available(store):
    prints = store.load()[0]
    assert prints[0].paper.means.shape == (16, 12)
    gallery = Gallery(prints, VoiceSettings(method="paper"))
    assert [gallery.identify(scene_speech(voice)[:64000]).name for voice in ("ljspeech", "john")] == ["left", "right"]


def test_enrolling_from_any_file_or_a_bag_adds_to_the_print(dialogue_bag, store, tmp_path):
    speech = soxr.resample(enrolment_speech("cori") / 20, 16000, 44100)
    soundfile.write(tmp_path / "a.ogg", np.stack([0 * speech, speech], axis=1)[:441000], 44100)
    soundfile.write(tmp_path / "b.flac", np.stack([speech, -speech], axis=1)[441000:], 44100)
    soundfile.write(tmp_path / "test.wav", far("cori"), 16000)
    for file in ("a.ogg", "b.flac"):
        succeeds("enroll", "Zoë", tmp_path / file, "--voices", store.folder)
    listed = {row["name"]: float(row["seconds"]) for row in table(succeeds("voices", "--voices", store.folder))}
    assert set(listed) == {"Zoë", "left", "right"} and 18 < listed["Zoë"] <= 25
    assert table(succeeds("identify", tmp_path / "test.wav", "--voices", store.folder))[0]["name"] == "Zoë"
    assert table(succeeds("identify", dialogue_bag, "--start", 4.2, "--voices", store.folder))[0]["name"] == "right"


def test_silence_noise_and_too_little_speech_are_refused_and_nothing_is_stored(tmp_path):
    for samples in (np.zeros(200000), np.random.default_rng(0).normal(0, 0.1, 200000), scene_speech("john")[:48000]):
        with pytest.raises(InputError, match="too little"):
            enrol(Store(tmp_path / "voices"), "anyone", [samples])
    (tmp_path / "notes.wav").write_text("no sound")
    assert "not a readable bag, video or audio file" in refusal(
        "enroll", "anyone", tmp_path / "notes.wav", "--voices", tmp_path / "voices"
    )
    assert not (tmp_path / "voices").exists()


def test_any_name_is_text_and_forgetting_deletes(store, tmp_path):
    model, names = store.load()[0][0], ["../x", "=1+1", "李雷", 'a, "b"', "/etc/passwd"]
    for name in names:
        store.update(clean_name(name), lambda *_, name=name: replace(model, name=name))
    assert [path.name for path in tmp_path.iterdir()] == ["voices"]
    listed = {row["name"] for row in table(succeeds("voices", "--voices", store.folder, "--forget", "left"))}
    assert listed == {"../x", "'=1+1", "李雷", 'a, "b"', "/etc/passwd", "right"}
    shutil.copy(next(store.folder.iterdir()), store.folder / "copy.voiceprint")
    for name in [*names, " right "]:
        store.forget(name)
    assert not list(store.folder.iterdir())
    assert clean_name("Zoe\u0308") == "Zoë"
    for name in ("", "  ", "a\0b", "x" * 65, "\u200b\u200d", "\ufeff \u2060", "\u3164", "\ufe0f"):
        with pytest.raises(InputError, match="can't be a name"):
            clean_name(name)


def test_a_voiceprint_is_private_small_and_free_of_pickles(voices):
    assert stat.S_IMODE(voices.stat().st_mode) == 0o700
    for path in voices.iterdir():
        assert stat.S_IMODE(path.stat().st_mode) == 0o600 and path.stat().st_size < 40_000
        with zipfile.ZipFile(path) as archive:
            assert not any(b"'|O'" in archive.read(member)[:128] for member in archive.namelist())


def test_a_failed_write_keeps_the_old_print(store, monkeypatch):
    before = {path: path.read_bytes() for path in store.folder.iterdir()}
    monkeypatch.setattr(np, "savez", lambda file, **_: (file.write(b"half"), 1 / 0))
    with pytest.raises(ZeroDivisionError):
        store.update("left", lambda old, _: old)
    assert {path: path.read_bytes() for path in store.folder.iterdir()} == before


def test_a_damaged_file_is_named_and_the_others_still_load(store, tmp_path):
    damaged = next(path for path in store.folder.iterdir() if read(path).name == "left")
    damaged.write_bytes(damaged.read_bytes()[:5000])
    soundfile.write(tmp_path / "test.wav", far("john"), 16000)
    result = mpt("identify", tmp_path / "test.wav", tmp_path / "absent.wav", "--voices", store.folder)
    assert f"{damaged} is damaged" in result.stderr and "absent.wav" in result.stderr and result.returncode == 2
    assert [row["name"] for row in table(result)] == ["right"]


def assert_it_names_john_alone(voice):
    gallery = Gallery([voice], VoiceSettings())
    assert (gallery.identify(far("john")).name, gallery.identify(far("cori")).name) == ("john", "")


@pytest.mark.parametrize(("number", "neural"), [(1, "embedding"), (2, "campplus")])
def test_a_print_of_each_format_opens_whole_names_its_owner_and_can_be_added_to(number, neural, tmp_path):
    stored = read(Path(shutil.copy(DATA / f"format-{number}.voiceprint", tmp_path)))
    assert set(stored.embeddings) == {"levelled", "timbre", neural}
    assert_it_names_john_alone(stored)
    renewed = enrol(Store(tmp_path), "john", [scene_speech("john")[: 8 * 16000]])
    assert set(renewed.embeddings) == {*stored.embeddings, "campplus"} and renewed.seconds > stored.seconds + 4


def test_a_print_outlives_a_change_of_background_model():
    stored = read(DATA / "format-2.voiceprint")
    embeddings = {
        key: replace(a, model="ubm-older") if a.model.startswith("ubm") else a for key, a in stored.embeddings.items()
    }
    assert_it_names_john_alone(replace(stored, embeddings=embeddings))


def test_renaming_keeps_the_voice_and_replaces_nobody(store):
    before = store.load()[0][1]
    assert "enrolled already" in refusal("voices", "--voices", store.folder, "--rename", "right", "left")
    listed = table(succeeds("voices", "--voices", store.folder, "--rename", "right", "john"))
    assert [row["name"] for row in listed] == ["john", "left"] and store.load()[0][0].seconds == before.seconds
    assert_it_names_john_alone(store.load()[0][0])


def test_a_read_that_races_a_forget_says_nothing(store, monkeypatch):
    listed = store._files()
    store.forget("left")
    monkeypatch.setattr(store, "_files", lambda: listed)
    prints, faults = store.load()
    assert [voice.name for voice in prints] == ["right"] and not faults


def test_no_output_replaces_a_voiceprint_and_a_files_mode_is_kept(dialogue_bag, store, tmp_path):
    voiceprint = next(store.folder.iterdir())
    content = voiceprint.read_bytes()
    (tmp_path / "link.rttm").symlink_to(voiceprint)
    assert "voiceprint" in refusal("track", dialogue_bag, "--out", voiceprint)
    assert "voiceprint" in refusal("track", dialogue_bag, "--out", tmp_path / "t.csv", "--rttm", tmp_path / "link.rttm")
    outputs = tmp_path / "t.csv", tmp_path / "t.rttm"
    for path in outputs:
        path.touch(0o600)
    succeeds("track", dialogue_bag, "--out", outputs[0], "--rttm", outputs[1])
    assert all(path.stat().st_size and stat.S_IMODE(path.stat().st_mode) == 0o600 for path in outputs)
    assert voiceprint.read_bytes() == content


@pytest.fixture
def bare(tmp_path):
    """The variables of a machine whose hub has refused CAM++."""
    (tmp_path / "mpt_ros").mkdir()
    (tmp_path / f"mpt_ros/{catalogue.VOICE.file}.unavailable").touch()
    for model in set(catalogue.TRACKING) - {catalogue.VOICE}:
        if path := runtime.find(model):
            (tmp_path / "mpt_ros" / model.file).symlink_to(path)
    return os.environ | {"XDG_CACHE_HOME": str(tmp_path), "MPT_MODELS": ""}


def test_without_the_embedding_a_node_says_so_in_its_diagnostics_and_once_in_its_log(bare):
    with running("node", "speaker_id", env=bare, stderr=subprocess.PIPE, text=True) as node, probe() as ros:
        reports = ros.await_nodes("speaker_id")
        ros.until(lambda: len(reports) > 1)
    assert "CAM++ is absent" in reports[-1].status[0].message and node.stderr.read().count("CAM++") == 1


def test_without_the_embedding_it_says_so_once_and_still_names(bare, dialogue_bag, store, tmp_path):
    result = succeeds("track", dialogue_bag, "--out", tmp_path / "t.csv", "--voices", store.folder, env=bare)
    named = {(row["name"], float(row["y"]) > 0) for row in rows(tmp_path / "t.csv") if row["name"]}
    assert result.stderr.count("CAM++") == 1 and named and named <= {("left", True), ("right", False)}
    assert mpt("doctor", dialogue_bag, env=bare).stdout.count("CAM++ is absent") == 1
