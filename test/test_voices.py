import csv
import shutil
import stat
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
from mpt_ros.settings import VoiceSettings
from mpt_ros.simulation.voices import enrolment_speech, scene_speech

from helpers.commands import mpt, refusal, succeeds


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
    assert "Give WAV, FLAC or Ogg" in refusal(
        "enroll", "anyone", tmp_path / "notes.wav", "--voices", tmp_path / "voices"
    )
    assert not (tmp_path / "voices").exists()


def test_any_name_is_text_and_forgetting_deletes(store, tmp_path):
    model, names = store.load()[0][0], ["../x", "=1+1", "李雷", 'a, "b"', "/etc/passwd"]
    for name in names:
        store.update(clean_name(name), lambda _, name=name: replace(model, name=name))
    assert [path.name for path in tmp_path.iterdir()] == ["voices"]
    listed = {row["name"] for row in table(succeeds("voices", "--voices", store.folder, "--forget", "left"))}
    assert listed == {"../x", "'=1+1", "李雷", 'a, "b"', "/etc/passwd", "right"}
    shutil.copy(next(store.folder.iterdir()), store.folder / "copy.voiceprint")
    for name in [*names, " right "]:
        store.forget(name)
    assert not list(store.folder.iterdir())
    assert clean_name("Zoe\u0308") == "Zoë"
    for name in ("", "  ", "a\0b", "x" * 65):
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
        store.update("left", lambda old: old)
    assert {path: path.read_bytes() for path in store.folder.iterdir()} == before


def test_a_damaged_file_is_named_and_the_others_still_load(store, tmp_path):
    damaged = next(path for path in store.folder.iterdir() if read(path).name == "left")
    damaged.write_bytes(damaged.read_bytes()[:5000])
    soundfile.write(tmp_path / "test.wav", far("john"), 16000)
    result = mpt("identify", tmp_path / "test.wav", tmp_path / "absent.wav", "--voices", store.folder)
    assert f"{damaged} is damaged" in result.stderr and "absent.wav" in result.stderr and result.returncode == 2
    assert [row["name"] for row in table(result)] == ["right"]


def test_a_print_of_format_1_opens_and_outlives_a_change_of_background_model():
    stored = read(Path(__file__).with_name("data") / "format-1.voiceprint")
    embeddings = {
        key: replace(a, model="ubm-older") if a.model.startswith("ubm") else a for key, a in stored.embeddings.items()
    }
    for voice in (stored, replace(stored, embeddings=embeddings)):
        gallery = Gallery([voice], VoiceSettings())
        assert (gallery.identify(far("john")).name, gallery.identify(far("cori")).name) == ("john", "")
