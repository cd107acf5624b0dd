"""Fixed limits on what a request may hold. `Settings` has those that a host can change."""

MOST_RESULTS = 1000
MOST_PAGE_ITEMS = 1000
MOST_SHOTS = 16
MOST_JSON_BYTES = 1_000_000
MOST_NAME_CHARACTERS = 255
MOST_METADATA_BYTES = 64_000
MOST_METADATA_DEPTH = 8
MOST_FILTER_FIELDS = 32
MOST_FILTER_CHOICES = 500
MOST_ZIP_FILES = 200_000
MOST_ZIP_EXPANSION = 2
"""A ZIP may unpack to this many times the limit on its own size."""
MOST_MANIFEST_BYTES = 100_000_000
