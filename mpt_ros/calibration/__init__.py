"""Comparing what the array hears with what the camera sees, to find a wrong layout or wrong stamps."""
