"""Train ACNN: accelerate launch train_scripts/train_acnn.py [RECIPE.yaml] [options]"""

import sys

from hf_relex.cli.main import main

if __name__ == "__main__":
    main(["train-acnn", *sys.argv[1:]])
