"""A cache of experiment results, so that a run can resume and text edits need no recomputation.

An entry is keyed by an experiment's texts and settings, but not by the code: after changing a
measure, a distortion or the tree search, delete `build/replication`.
"""

import json
import sys
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

from textnature.storage.writing import replace_file

CACHE_DIRECTORY = Path(__file__).parents[2] / "build" / "replication"


def load_or_compute(name: str, inputs: object, compute: Callable[[], object]) -> Any:
    """Return the result of `compute` after a JSON round trip. `inputs` is the cache key."""
    path = CACHE_DIRECTORY / f"{name}-{sha256(json.dumps(inputs).encode()).hexdigest()[:16]}.json"
    if not path.exists():
        print(f"Computing {name}", file=sys.stderr)
        content = json.dumps(compute())
        with replace_file(path) as temporary_path:
            temporary_path.write_text(content)
    return json.loads(path.read_bytes())
