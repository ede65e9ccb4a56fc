"""Commands for people who work on the course. The package never imports them."""
