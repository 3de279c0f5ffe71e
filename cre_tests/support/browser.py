"""Finds the browser for the war room's tests. `make test` runs this first, so that a missing one is told early."""

import shutil
import sys

NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
ADVICE = (
    "The war room's tests need Chromium or Chrome. "
    "Debian: apt-get install chromium. macOS: brew install --cask google-chrome."
)


def find_chromium():
    return next(filter(None, map(shutil.which, NAMES)), None)


if __name__ == "__main__" and not find_chromium():
    sys.exit(ADVICE)
