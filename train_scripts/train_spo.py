"""Train the SPO tagger: accelerate launch train_scripts/train_spo.py [RECIPE.yaml] [options]"""

import sys

from hf_relex.cli.main import main

if __name__ == "__main__":
    main(["train-spo", *sys.argv[1:]])
