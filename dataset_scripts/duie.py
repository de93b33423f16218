"""DuIE: save it as Parquet (its terms rule out pushing it)."""

from hf_relex.corpora.publishing import main

if __name__ == "__main__":
    main("duie")
