"""A window on the desktop, through SDL, whose wheel needs nothing else installed."""

from __future__ import annotations

import os

from mpt_ros.errors import InputError
from mpt_ros.geometry.pose import Array

UNSEEN_DRIVERS = ("offscreen", "dummy")  # which SDL falls back to where there is no display


class Window:
    def __init__(self, title: str, size: tuple[int, int]) -> None:
        os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
        os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
        import pygame

        self._pygame = pygame
        no_display = InputError(
            f"There is no display to open a window on (DISPLAY is {os.environ.get('DISPLAY') or 'unset'}). "
            "Run this on a desktop, or record a video and give it to `mpt track --video`."
        )
        try:
            pygame.display.init()
            if pygame.display.get_driver() in UNSEEN_DRIVERS and not os.environ.get("SDL_VIDEODRIVER"):
                raise no_display
            pygame.display.set_caption(title)
            self._screen = pygame.display.set_mode(size, pygame.SCALED | pygame.RESIZABLE)
        except pygame.error as error:
            raise no_display from error

    def show(self, bgr: Array) -> bool:
        """Return whether it is still open: closing it, Q and Escape end it."""
        pygame = self._pygame
        self._screen.blit(pygame.image.frombuffer(bgr.tobytes(), bgr.shape[1::-1], "BGR"), (0, 0))
        pygame.display.flip()
        return not any(
            event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and event.key in (pygame.K_q, pygame.K_ESCAPE))
            for event in pygame.event.get()
        )

    def close(self) -> None:
        self._pygame.display.quit()
