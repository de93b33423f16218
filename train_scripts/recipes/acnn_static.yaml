# ACNN on the word-piece vectors of bert-base-uncased. Every setting is the default.
dataset_name: semeval
output_dir: runs/acnn_static
