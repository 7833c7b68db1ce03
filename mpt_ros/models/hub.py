"""Readying the model hub's client."""

LONGEST_WAIT = 86_400  # s


def limit_hub_timeout() -> None:
    """A huge HF_HUB_ETAG_TIMEOUT means no limit, but from 25 days on it overflows the client's wait to connect."""
    from huggingface_hub import constants

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT)
