"""WebNLG with the last word of each entity: save it as Parquet or push it to the Hub."""

from hf_relex.corpora.publishing import main

if __name__ == "__main__":
    main("webnlg_star")
