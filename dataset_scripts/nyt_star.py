"""NYT with the last word of each entity: save it as Parquet (its terms rule out pushing it)."""

from hf_relex.corpora.publishing import main

if __name__ == "__main__":
    main("nyt_star")
