"""Train the reference recipes whose data's terms allow it, and push each as OWNER/hf-relex-<recipe>."""

import argparse
import sys
from pathlib import Path

from transformers import AutoModel

from hf_relex.cli.main import main as run_command
from hf_relex.cli.training import read_recipe
from hf_relex.corpora.catalog import CORPORA
from hf_relex.models.errors import InputError
from hf_relex.models.hub import HubRepository
from hf_relex.training.publishing import push_trained
from hf_relex.training.run_folder import RunFolder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("owner", help="a user or an organisation on the Hub")
    parser.add_argument("names", nargs="*", metavar="recipe", help="default: all but those marked `# Not run`")
    parser.add_argument("--recipes_dir", type=Path, default=Path(__file__).parent / "recipes")
    parser.add_argument("--runs_dir", type=Path, default=Path("runs"), help="a run that is finished here is reused")
    parser.add_argument("--data_dir", help="a folder with one folder for each corpus (default: $HF_RELEX_CORPORA)")
    parser.add_argument("--public", dest="private", action="store_false", default=None, help="default: private")
    parser.add_argument("--dry_run", action="store_true", help="only list what would be published")
    args = parser.parse_intermixed_args()
    try:
        recipes = choose(args.recipes_dir, args.names)
        targets = {path: HubRepository(f"{args.owner}/hf-relex-{path.stem}", args.private) for path in recipes}
        for recipe, repository in targets.items():
            print(f"{recipe.stem}: to {repository.repo_id}")
            if not args.dry_run:
                repository.prepare()
        for recipe, repository in {} if args.dry_run else targets.items():
            publish(recipe, args.runs_dir / recipe.stem, args.data_dir, repository)
    except InputError as error:
        sys.exit(f"error: {error}")


def choose(folder: Path, names: list[str]) -> list[Path]:
    recipes = {path.stem: path for path in sorted(folder.glob("*.yaml"))}
    if unknown := [name for name in names if name not in recipes]:
        raise InputError(f"there is no recipe {unknown[0]} (found: {', '.join(recipes)})")
    chosen = []
    for name in names or recipes:
        corpus = CORPORA.get(read_recipe(recipes[name]).get("dataset_name", ""))
        if corpus is None or corpus.research_only:
            terms = corpus.terms if corpus else "The terms of its data are not known"
            if names:
                raise InputError(f"{name} may not be published. {terms}")
            print(f"{name}: skipped. {terms}")
        elif not names and "# Not run" in recipes[name].read_text("utf-8"):
            print(f"{name}: skipped. It is marked `# Not run`: name it to include it")
        else:
            chosen.append(recipes[name])
    return chosen


def publish(recipe: Path, run: Path, data_dir: str | None, repository: HubRepository) -> None:
    if not RunFolder(run).is_finished():
        command = "train-acnn" if "acnn" in recipe.stem else "train-spo"
        run_command([command, str(recipe), "--output_dir", str(run), *(["--data_dir", data_dir] if data_dir else [])])
    push_trained(AutoModel.from_pretrained(run, trust_remote_code=False), repository, run)
    print(f"{recipe.stem}: published")


if __name__ == "__main__":
    main()
