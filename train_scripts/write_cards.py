"""Write each finished run's card anew: as its README.md, and as model_cards/<name of its folder>.md."""

import argparse
from pathlib import Path

from hf_relex.models.errors import InputError
from hf_relex.training.card import write_card


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a finished run's folder")
    parser.add_argument("--cards_dir", type=Path, default=Path(__file__).parents[1] / "model_cards")
    args = parser.parse_args()
    args.cards_dir.mkdir(parents=True, exist_ok=True)
    try:
        for run in args.runs:
            (args.cards_dir / f"{run.resolve().name}.md").write_text(write_card(run), "utf-8")
    except (InputError, OSError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
