import json
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"

BEES = "Honeybees dance to tell the hive where flowers are."
TIDES = "The Moon's gravity raises tides in the oceans."
CAFE = "The café in Zürich opens at nine — “sharp”."
NOTES = f"{BEES}\n\n{TIDES}\n\n{BEES}\n\n{CAFE}\n"


def jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
