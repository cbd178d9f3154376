"""Reading pictures on this machine: which engine, and a cache of what it saw."""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fieldscore.documents.ocr import progress, rapid, tesseract
from fieldscore.documents.runs import Run, Word

_VERSION = 1  # Of what the cache holds. Raise it when pictures are drawn or read in another way.


@dataclass(frozen=True)
class Ocr:
    choice: str | None = None  # The option `ocr`.
    uses_cache: bool = True
    shows_progress: bool = True

    @property
    def is_off(self) -> bool:
        return self.choice == "off"

    @property
    def _languages(self) -> str | None:
        """Tesseract's, if it is the engine."""
        engine, _, languages = (self.choice or "").partition(":")
        return (languages or "eng") if engine == "tesseract" else None

    @property
    def lack(self) -> str | None:
        """What the user must do to have OCR, if there is none."""
        if self.is_off:
            return "Leave out --ocr off"
        is_there = self._languages or (find_spec("rapidocr") and find_spec("onnxruntime"))
        return None if is_there else 'Install the extra "ocr"'

    @property
    def remedy(self) -> str:
        """What may help with a page that was read poorly."""
        return "If its script is the cause, name its languages, as in --ocr tesseract:heb+eng. Or use --send images"

    def can_write(self, text: str) -> bool:
        """Whether the engine knows this text's letters, but for a stray one."""
        unknown = () if self._languages else set(text) - rapid.alphabet()
        return 50 * sum(text.count(each) for each in unknown if each.isalpha()) <= len(text)

    def read(self, image: Any) -> list[Run]:
        """The runs in an RGB image, in pixels. A logo that is on every page is read once."""
        if all(low == high for low, high in image.getextrema()):
            return []

        def look() -> list[Run]:
            if self.shows_progress:
                progress.show()
            return tesseract.read(image, self._languages) if self._languages else rapid.read(image)

        content = f"{image.size}".encode() + hashlib.sha256(image.tobytes()).digest()
        return self.remembered(content, look)

    def remembered(self, content: bytes, look: Callable[[], list[Run]]) -> list[Run]:
        """What `look` gives, from the cache if this engine has seen this content."""
        engine = tesseract.version(self._languages) if self._languages else rapid.version()
        if not self.uses_cache or (folder := _private_folder()) is None:
            return look()
        path = folder / f"{hashlib.sha256(f'{_VERSION} {engine} '.encode() + content).hexdigest()}.json"
        with suppress(OSError, ValueError, TypeError):
            return [Run([Word(*word) for word in words], *rest) for words, *rest in json.loads(path.read_bytes())]
        runs = look()
        with suppress(OSError):  # A full disk costs only time.
            with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
                json.dump(runs, file)
            os.replace(file.name, path)
        return runs


def _private_folder() -> Path | None:
    """The cache's folder, or None if it cannot be made or is somebody else's."""
    from platformdirs import user_cache_dir

    folder = Path(os.environ.get("TYPED_EXTRACTION_CACHE") or user_cache_dir("typed-extraction")).expanduser() / "ocr"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        folder.chmod(0o700)
        return None if hasattr(os, "geteuid") and folder.stat().st_uid != os.geteuid() else folder
    except OSError:
        return None
