"""Print the CPU seconds that one checkout takes on the `longlist` family with Opus's run.

    python benchmarks/longlist_family.py CHECKOUT DATA_DIR

It scores in memory, with `coerce` and the whole summary. A first, untimed call loads the libraries and language data.
"""

import importlib
import json
import sys
import time
import warnings
from pathlib import Path

RUN = "predictions/longlist/benchmarks/results/claude_opus48_full_current_ocr_v2"


def main(checkout: Path, data: Path) -> None:
    sys.path.insert(0, str(checkout))
    fieldscore = importlib.import_module("fieldscore")
    if not Path(str(fieldscore.__file__)).is_relative_to(checkout):
        sys.exit(f"{checkout} is not a checkout of this package.")
    warnings.simplefilter("ignore", fieldscore.InputWarning)
    cases = fieldscore.load_cases("longlist", data_dir=data)
    predictions = [
        {"id": f"longlist/{path.name.partition('_ocr_')[0]}", "prediction": {"rows": json.loads(path.read_bytes())}}
        for path in sorted((data / RUN).glob("*_predicted.json"))
    ]

    def seconds() -> float:
        start = time.process_time()
        result = fieldscore.score(predictions, cases, coerce=True, date_order="mdy")
        result.summary()
        return time.process_time() - start

    seconds()
    print(seconds())


if __name__ == "__main__":
    main(*(Path(each).resolve() for each in sys.argv[1:]))
