"""Who is speaking, where, and what they said, from a microphone array, a camera and TF."""

from pkgutil import extend_path

# The generated `msg` and `srv` packages live in the install prefix, apart from a source tree.
__path__ = extend_path(__path__, __name__)
