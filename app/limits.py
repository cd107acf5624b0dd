"""Fixed limits on what a request may hold. `Settings` has those that a host can change."""

MAX_RESULTS = 1000
MAX_PAGE_ITEMS = 1000
MAX_SHOTS = 16
MAX_JSON_BYTES = 1_000_000
MAX_SILENT_SECONDS = 120
MAX_NAME_CHARACTERS = 255
MAX_METADATA_BYTES = 64_000
MAX_METADATA_DEPTH = 8
MAX_FILTER_FIELDS = 32
MAX_FILTER_CHOICES = 500
MAX_ZIP_FILES = 200_000
MAX_ZIP_EXPANSION = 2
"""A ZIP may unpack to this many times the limit on its own size."""
MAX_MANIFEST_BYTES = 100_000_000
MAX_MANIFEST_ROWS = 500_000
MAX_MANIFEST_COLUMNS = 1000
MAX_MANIFEST_VALUES = 6_000_000
"""Filled cells of a sheet, or values in a JSON manifest."""
