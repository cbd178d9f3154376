"""Sizes past which a user's file is refused and a model's answer is scored invalid or failed.

Each is far above real use: the benchmark's longest list has under 100 items and its longest case is under 1 MB.
"""

MAX_LIST_ITEMS = 10_000
MAX_LINE_ITEMS = 5_000  # Pairing holds a gold-by-answer matrix, which at this size takes 200 MB.
MAX_WORDED_TEXT = 1_000_000  # Characters. A longer text is compared as it stands: its words take 30 times its size.
MAX_SCHEMA_DEPTH = 32
MAX_SCHEMA_FIELDS = 100_000
MAX_LINE_BYTES = 32 * 2**20
MAX_LINE_PARTS = 2_000_000  # Its arrays, objects and keys. Parsed, a line of `{},` takes 25 times its size.
MAX_NESTING = 200  # Of JSON and YAML. It is also where jiter stops.
MAX_FILE_BYTES = 64 * 2**20  # For what is read whole: a JSON document, a CSV file, an unpacked workbook.
MAX_FILE_RECORDS = 2_000_000  # Of a JSON document.
MAX_PARQUET_BYTES = 256 * 2**20  # Unpacked.
MAX_CELLS = 5_000_000  # Of a sheet, and the arrays and objects of a JSON document.
MAX_COLUMNS = 16_384  # As many as Excel has.
MAX_SCHEMA_BYTES = 4 * 2**20
MAX_SCHEMA_NODES = 500_000  # Values in a schema once its `$ref`s or YAML aliases are expanded.
MAX_DOCUMENT_BYTES = 256 * 2**20  # Of a file in `--documents`.
MAX_DOCUMENT_CHARACTERS = 20_000_000
MAX_PAGES = 2_000
MAX_IMAGE_PIXELS = 120_000_000  # Of one page. Decoded, it takes 480 MB.
MAX_WEBP_PIXELS = 48_000_000  # Its decoder holds four copies.
