"""The war room: one page, as a report or live."""
