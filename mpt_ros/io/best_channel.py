"""Which of a recording's channels has a person's speech best."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import binary_dilation

from mpt_ros.cues import RATE
from mpt_ros.geometry.pose import Array
from mpt_ros.models.speech import WINDOW, speech_in

EXCERPTS = 6  # from all over the recording, by which the channels are judged
EXCERPT = 5 * RATE // WINDOW  # windows
SILENT_BELOW = 1e-5  # of a playback channel's greatest power
FEWEST_WITH_PLAYBACK = 3  # channels, among which one that isn't named may be taken for the playback
UNHEARD = 0.2  # the share of the others' speech during which such a channel is silent, as no microphone is
ECHO = 10  # windows around the playback, which makes 0.3 s
NEARLY_AS_MUCH = 0.8  # of the most speech that any channel has


def best_speech(channels: Array, playback: int | None) -> Array:
    """Return the clearest of the (channels, samples) that have the speech, less the spans in which the robot plays."""
    count = channels.shape[1] // WINDOW
    if len(channels) == 1 or not count:
        return channels[0]
    windows = channels[:, : count * WINDOW].reshape(len(channels), count, WINDOW)
    powers = np.einsum("cws,cws->cw", windows, windows)
    is_silent = powers <= SILENT_BELOW * powers.max(axis=1, keepdims=True)
    starts = np.linspace(0, max(count - EXCERPT, 0), EXCERPTS).astype(int)
    excerpts = starts[:, None] + np.arange(EXCERPT)
    judged = np.unique(excerpts.clip(max=count - 1))
    is_speech = np.array([speech_in(channel[judged].ravel()) for channel in windows])

    is_playback = np.arange(len(channels)) == playback
    if len(channels) >= FEWEST_WITH_PLAYBACK and not is_playback.any():
        is_heard = is_speech.sum(axis=0) >= FEWEST_WITH_PLAYBACK - 1
        is_playback = (is_silent[:, judged] & is_heard).sum(axis=1) > UNHEARD * is_heard.sum()
    amounts = np.where(is_playback, -1, is_speech.sum(axis=1))
    loud, quiet = np.percentile(powers, [90, 10], axis=1)
    best = int(np.where(amounts >= NEARLY_AS_MUCH * amounts.max(), loud / (quiet + 1e-12), -1).argmax())
    is_playing = (~is_silent[is_playback & is_speech.any(axis=1)]).any(axis=0)
    return windows[best, ~binary_dilation(is_playing, iterations=ECHO)].ravel()
