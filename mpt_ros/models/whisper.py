"""Speech recognition with Whisper (Radford et al., 2023), for the examples and the demo. No node uses it."""

from __future__ import annotations

from importlib.util import find_spec

import numpy as np
from numpy.typing import ArrayLike

from mpt_ros.errors import InputError
from mpt_ros.models.hub import limit_hub_timeout

DEFAULT_MODEL = "openai/whisper-base"
RATE = 16_000  # Hz
PEAK = 0.5  # of full scale, to which each utterance is brought
TOKENS_A_SECOND = 10  # more than anyone speaks, so that Whisper can't go on repeating itself


class Whisper:
    def __init__(self, model: str = DEFAULT_MODEL, language: str | None = None) -> None:
        """`model` is a Hugging Face name or a folder. With no `language`, that is guessed for each utterance."""
        if not (find_spec("transformers") and find_spec("torch")):
            raise InputError("The recogniser is not installed. Run `make install EXTRAS=transcribe`.")
        limit_hub_timeout()
        import transformers

        transformers.logging.set_verbosity_error()
        try:
            self._processor = transformers.WhisperProcessor.from_pretrained(model)
            self._model = transformers.WhisperForConditionalGeneration.from_pretrained(model)
        except OSError as error:
            raise InputError(f"Can't load {model}. Check its name and the network, or name a folder.") from error
        self._language = language
        try:
            self.transcribe(np.ones(RATE // 2))  # which also makes the first real one quicker
        except ValueError as error:
            raise InputError(f"{model} doesn't take the language {language}. Give a plain code, such as en.") from error

    def transcribe(self, samples: ArrayLike) -> str:
        """Take up to 30 s of 16 kHz mono, such as an utterance's samples."""
        speech = np.asarray(samples)
        if not speech.any():
            return ""
        features = self._processor(speech * PEAK / np.abs(speech).max(), sampling_rate=RATE, return_tensors="pt")
        most_tokens = TOKENS_A_SECOND * (len(speech) // RATE + 1)
        tokens = self._model.generate(features.input_features, language=self._language, max_new_tokens=most_tokens)
        return str(self._processor.batch_decode(tokens, skip_special_tokens=True)[0]).strip()
