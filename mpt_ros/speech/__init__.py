"""Each talker's own audio, and their utterances."""
