"""`python -m texturefind.cli`."""

from . import main

main()
