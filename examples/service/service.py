"""A service that decides one document at a time, and keeps what a week's review needs."""

import json
import threading
import uuid
from pathlib import Path
from typing import Any

from fastapi import FastAPI

import fieldscore


def make_app(policy_file: str, week: Path) -> FastAPI:
    app, policy, lock = FastAPI(), fieldscore.Policy.load(policy_file), threading.Lock()
    (week / "documents").mkdir(parents=True, exist_ok=True)

    @app.post("/decide")
    def decide(request: dict[str, Any]) -> dict[str, Any]:
        name = uuid.uuid4().hex
        decision = policy.decide(request["prediction"], request["text"], id=name)
        (week / "documents" / f"{name}.txt").write_text(request["text"], encoding="utf-8")
        with lock, (week / "routed.jsonl").open("a", encoding="utf-8") as log:
            log.write(json.dumps(decision.to_dict()) + "\n")
        return {"id": name, "review": [address for address, each in decision.answers.items() if not each.accept]}

    return app
