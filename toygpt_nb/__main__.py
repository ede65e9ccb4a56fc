"""python -m toygpt_nb is the toygpt-nb command."""

from .cli import main

raise SystemExit(main())
