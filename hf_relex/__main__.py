"""`python -m hf_relex`, which `accelerate launch -m hf_relex` runs."""

from hf_relex.cli.main import main

if __name__ == "__main__":
    main()
