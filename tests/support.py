"""What many tests use: the command as users run it, and the bundled sample."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "mathkg" / "sample"
SHARED_DATA = ROOT.parent / "shared" / "data"
COMMAND = [sys.executable, "-m", "mathkg"]


def mathkg(*arguments, check=True, **options):
    """Run the command in a process of its own."""
    result = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)
    assert not check or result.returncode == 0, result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result


def read_jsonl(text):
    return [json.loads(line) for line in text.splitlines()]


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def sample_records(name="documents"):
    return read_jsonl((SAMPLE / f"{name}.jsonl").read_text(encoding="utf-8"))
